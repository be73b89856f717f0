// Package console serves /console: a live cluster on the lab's own stage, with its topics,
// records, groups and risks. docs/console.md describes it for users.
//
// Pages are drawn here, so the console needs no wasm. A small script asks for the same page
// again each second and puts what has changed in place. No GET changes the cluster. The node's
// guard has checked each request's origin and login, and the nodes check its rights.
package console

import (
	"context"
	"embed"
	"net/http"
	"sync"
	"time"

	"github.com/glasslog/glasslog/internal/app/words"
	"github.com/glasslog/glasslog/internal/core/host"
	"github.com/glasslog/glasslog/server/internal/auth"
	"github.com/glasslog/glasslog/server/internal/console/survey"
	"github.com/glasslog/glasslog/server/internal/loop"
)

const (
	root = "/console/"

	policy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; font-src 'self'; " +
		"connect-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"

	// mostAtOnce pages are drawn together, and as many changes made. Others wait their turn.
	mostAtOnce   = 8
	longestQueue = 10 * time.Second
	mostUsers    = 32
	// idleUser is when the connections and the picture of a user who has gone are let go.
	idleUser = 10 * time.Minute
)

//go:embed console.css console.js
var assets embed.FS

// Route is a request that the console serves.
type Route struct {
	Method, Path string
	serve        func(*visit) error
}

// Routes are all of them. A POST says in its field "do" which change it asks for.
var Routes = []Route{
	{http.MethodGet, root, (*visit).clusterPage},
	{http.MethodGet, root + "topics", (*visit).topicsPage},
	{http.MethodPost, root + "topics", (*visit).createTopic},
	{http.MethodGet, root + "topic", (*visit).topicPage},
	{http.MethodPost, root + "topic", (*visit).changeTopic},
	{http.MethodGet, root + "records", (*visit).recordsPage},
	{http.MethodPost, root + "records", (*visit).produce},
	{http.MethodGet, root + "record", (*visit).recordPage},
	{http.MethodGet, root + "groups", (*visit).groupsPage},
	{http.MethodGet, root + "group", (*visit).groupPage},
	{http.MethodPost, root + "group", (*visit).changeGroup},
	{http.MethodGet, root + "health", (*visit).healthPage},
	{http.MethodGet, root + "rehearse", (*visit).rehearsePage},
}

// Course is the site beside the console, which lends it styles, fonts, lessons and the sandbox.
type Course interface {
	Asset(name string) (address string)
	Lesson(id, language string) (address, title string)
}

// Options are what a console needs of its node.
type Options struct {
	Home survey.Home
	// As gives a way to the nodes that has a principal's rights.
	As     func(*auth.Principal, *loop.Loop) host.Env
	Course Course
}

// Console is an http.Handler that must be closed. It does nothing until it is asked for a page.
type Console struct {
	Options
	*http.ServeMux

	mutex sync.Mutex
	users map[string]*user // nil once closed
}

type user struct {
	principal *auth.Principal
	surveyor  *survey.Surveyor
	seen      time.Time
	idle      *time.Timer
}

// New returns a console.
func New(options Options) *Console {
	c := &Console{Options: options, ServeMux: http.NewServeMux(), users: map[string]*user{}}
	turns := map[string]chan struct{}{http.MethodGet: make(chan struct{}, mostAtOnce), http.MethodPost: make(chan struct{}, mostAtOnce)}
	for _, route := range Routes {
		pattern := route.Method + " " + route.Path
		if route.Path == root {
			pattern += "{$}"
		}
		c.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) { c.serve(route, turns[route.Method], w, r) })
	}
	c.Handle("GET "+root+"assets/{name}", http.StripPrefix(root+"assets", http.FileServerFS(assets)))
	return c
}

// Close drops the console's connections.
func (c *Console) Close() {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	for name := range c.users {
		c.forget(name)
	}
	c.users = nil
}

func (c *Console) forget(name string) {
	c.users[name].idle.Stop()
	c.users[name].surveyor.Close()
	delete(c.users, name)
}

// surveyorOf gives nil once the console is closed.
func (c *Console) surveyorOf(p *auth.Principal) *survey.Surveyor {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.users == nil {
		return nil
	}
	name := p.Name()
	if u := c.users[name]; u != nil && !u.principal.Current() {
		c.forget(name)
	}
	if c.users[name] == nil {
		c.makeRoom()
		u := &user{principal: p, surveyor: survey.New(p, c.As, c.Home)}
		u.idle = time.AfterFunc(idleUser, func() {
			c.mutex.Lock()
			defer c.mutex.Unlock()
			if c.users[name] == u {
				c.forget(name)
			}
		})
		c.users[name] = u
	}
	u := c.users[name]
	u.seen = time.Now()
	u.idle.Reset(idleUser)
	return u.surveyor
}

func (c *Console) makeRoom() {
	if len(c.users) < mostUsers {
		return
	}
	var oldest *user
	for _, u := range c.users {
		if oldest == nil || u.seen.Before(oldest.seen) {
			oldest = u
		}
	}
	c.forget(oldest.principal.Name())
}

func (c *Console) serve(route Route, turn chan struct{}, w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Security-Policy", policy)
	w.Header().Set("Referrer-Policy", "same-origin")
	w.Header().Set("Cache-Control", "no-store")
	queue, cancel := context.WithTimeout(r.Context(), longestQueue)
	defer cancel()
	select {
	case turn <- struct{}{}:
	case <-queue.Done():
		http.Error(w, "the console is busy: try again in a moment", http.StatusServiceUnavailable)
		return
	}
	release := sync.OnceFunc(func() { <-turn })
	defer release()
	v := c.visit(w, r)
	v.run(route)
	release() // before a slow reader can keep it
	w.WriteHeader(v.status)
	_, _ = v.body.WriteTo(w) // the reader has gone
}

func (c *Console) visit(w http.ResponseWriter, r *http.Request) *visit {
	language := r.Header.Get("Accept-Language")
	if chosen, err := r.Cookie("glasslog-language"); err == nil {
		language = chosen.Value
	}
	r.Body = http.MaxBytesReader(w, r.Body, mostFormBytes)
	principal := auth.From(r.Context())
	return &visit{
		request: r, query: r.URL.Query(), l: words.Choose(language), course: c.Course, principal: principal, surveyor: c.surveyorOf(principal),
		header: w.Header(), status: http.StatusOK,
	}
}
