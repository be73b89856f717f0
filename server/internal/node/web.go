package node

import (
	"crypto/tls"
	"fmt"
	"log"
	"log/slog"
	"net"
	"net/http"
	"strings"
	"sync"
	"time"

	"golang.org/x/net/netutil"
)

const (
	readyzLimit    = 2 * time.Second
	webConnections = 1024
)

// Web is an HTTP listener, with limits on what its callers can hold.
type Web struct {
	listener net.Listener
	tls      *tls.Config // nil for plain HTTP
	server   *http.Server
	serving  sync.WaitGroup
}

// ListenWeb binds the address that --http gave.
func ListenWeb(address string, mayExpose bool) (*Web, error) {
	listener, err := listen("--http", address, 0, mayExpose)
	if err != nil {
		return nil, err
	}
	return &Web{listener: listener}, nil
}

// Addr is where this machine reaches the listener.
func (w *Web) Addr() string { return localAddress(w.listener) }

// Serve starts answering requests.
func (w *Web) Serve(handler http.Handler, logger *slog.Logger) { w.serve(handler, logger.Warn) }

// complaints passes net/http's on under one message, so that a node's log can bound their number.
type complaints func(message string, args ...any)

func (warn complaints) Write(line []byte) (int, error) {
	warn("an HTTP connection failed", "cause", strings.TrimSpace(string(line)))
	return len(line), nil
}

func (w *Web) serve(handler http.Handler, warn complaints) {
	w.server = &http.Server{
		Handler:        handler,
		ReadTimeout:    10 * time.Second,
		WriteTimeout:   5 * time.Minute, // the course's engine, over a slow link
		IdleTimeout:    time.Minute,
		MaxHeaderBytes: 64 << 10,
		ErrorLog:       log.New(warn, "", 0),
	}
	listener := netutil.LimitListener(w.listener, webConnections)
	if w.tls != nil {
		listener = tls.NewListener(listener, w.tls)
	}
	w.serving.Go(func() {
		_ = w.server.Serve(listener) // it retries until Close
	})
}

// Close drops the listener and its connections.
func (w *Web) Close() {
	if w.server != nil {
		_ = w.server.Close() // nothing is left to do if it fails
	}
	_ = w.listener.Close()
	w.serving.Wait()
}

// access is what a route asks of its caller.
type access uint8

const (
	public   access = iota // nothing
	sameSite               // a host name of this node's, and no other site behind the request
	loggedIn               // that and, if there are users, a login
	watcher                // that and the right to read the cluster
)

type route struct {
	pattern string
	access  access
	handler http.Handler
}

func (g *Group) routeTable(guard *guard, pages http.Handler) []route {
	console := g.console(pages)
	table := []route{
		{"GET /healthz", public, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "ok") })},
		{"GET /readyz", public, http.HandlerFunc(g.readyz)},
		{"GET /metrics", watcher, g.metrics()},
		{"GET " + loginPath, sameSite, http.HandlerFunc(guard.showLogin)},
		{"POST " + loginPath, sameSite, http.HandlerFunc(guard.logIn)},
		{"POST " + logoutPath, sameSite, http.HandlerFunc(guard.logOut)},
		{consolePath, loggedIn, console},
		{consolePath + "/", loggedIn, console},
	}
	if pages != nil {
		table = append(table, route{"/", public, pages})
	}
	return table
}

func (g *Group) routes(pages http.Handler) http.Handler {
	mux, guard := http.NewServeMux(), g.newGuard()
	for _, r := range g.routeTable(guard, pages) {
		mux.Handle(r.pattern, guard.protect(r.access, r.handler))
	}
	return mux
}
