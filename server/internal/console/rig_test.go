package console_test

import (
	"context"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/net/html"

	"github.com/glasslog/glasslog/internal/core/host"
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/server/client"
	"github.com/glasslog/glasslog/server/internal/auth"
	"github.com/glasslog/glasslog/server/internal/console"
	"github.com/glasslog/glasslog/server/internal/console/survey"
	"github.com/glasslog/glasslog/server/internal/loop"
	"github.com/glasslog/glasslog/server/servertest"
)

// rig is real nodes, and the console of the first.
type rig struct {
	testing.TB
	*servertest.Cluster
	console *console.Console
	admin   *client.Admin
	// older is the address of a node that is to pass for one of a build without the console.
	older atomic.Value
	// remote, if set, stands in for the console.
	remote func(method, target string, form url.Values) *httptest.ResponseRecorder
}

const root = "/console/"

type course struct{ http.Handler }

func (course) Asset(name string) string                    { return "/assets/" + name }
func (course) Lesson(id, _ string) (address, title string) { return "/lessons/" + id + "/", id }

func newRig(t testing.TB, brokers int, settings ...string) *rig {
	r := &rig{TB: t, Cluster: servertest.Start(t, brokers, settings...)}
	own := []proto.Node{{ID: 1, Address: r.Addrs()[0]}}
	r.console = console.New(console.Options{Home: survey.Home{Brokers: own, Controllers: own}, Course: course{}, As: func(_ *auth.Principal, l *loop.Loop) host.Env {
		return mixedBuilds{l, &r.older}
	}})
	t.Cleanup(r.console.Close)
	var err error
	r.admin, err = client.NewAdmin(client.Options{Bootstrap: r.Addrs()})
	r.check(err)
	t.Cleanup(r.admin.Close)
	return r
}

type mixedBuilds struct {
	*loop.Loop
	older *atomic.Value
}

func (m mixedBuilds) Dial(address string, broken func(error)) host.Conn {
	return olderConn{m.Loop.Dial(address, broken), m, address}
}

type olderConn struct {
	host.Conn
	env     mixedBuilds
	address string
}

func (c olderConn) Send(request proto.Request, reply func(proto.Response)) {
	if c.env.older.Load() == c.address && strings.HasPrefix(request.API().Name, "observe_") {
		c.env.After(0, func() { reply(proto.Refuse(request, proto.UnsupportedVersion.Status("unknown api"))) })
		return
	}
	c.Conn.Send(request, reply)
}

func (r *rig) check(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

// patience ends a wait that would otherwise never end.
func (r *rig) patience() context.Context {
	ctx, cancel := context.WithTimeout(r.Context(), time.Minute)
	r.Cleanup(cancel)
	return ctx
}

func (r *rig) create(topic string, partitions, replicas int32, settings map[string]string) {
	r.Helper()
	r.check(r.admin.CreateTopic(r.Context(), client.NewTopic{Name: topic, Partitions: partitions, ReplicationFactor: replicas, Settings: settings}))
}

func (r *rig) producer(settings map[string]string) *client.Producer {
	p, err := client.NewProducer(client.Options{Bootstrap: r.Addrs(), Settings: settings})
	r.check(err)
	r.Cleanup(func() {
		ended, cancel := context.WithCancel(context.Background())
		cancel()
		_ = p.Close(ended) // all has been flushed
	})
	return p
}

func (r *rig) write(p *client.Producer, count int, record func(i int) client.Record) {
	r.Helper()
	for i := range count {
		r.check(p.SendAsync(r.Context(), record(i), func(_ client.Receipt, err error) {
			if err != nil {
				r.Error(err)
			}
		}))
	}
	r.check(p.Flush(r.Context()))
}

// reply is a page as a browser would have it.
type reply struct {
	*httptest.ResponseRecorder
	rig      *rig
	document *html.Node
}

func (r *rig) send(method, target string, form url.Values) *httptest.ResponseRecorder {
	if !strings.HasPrefix(target, root) {
		target = root + target
	}
	if r.remote != nil {
		return r.remote(method, target, form)
	}
	request := httptest.NewRequestWithContext(auth.With(r.Context(), new(auth.Authority).Stranger()), method, target, strings.NewReader(form.Encode()))
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	response := httptest.NewRecorder()
	r.console.ServeHTTP(response, request)
	return response
}

func (r *rig) parse(response *httptest.ResponseRecorder) reply {
	if response.Code == http.StatusSeeOther {
		return r.get(response.Header().Get("Location"))
	}
	document, err := html.Parse(strings.NewReader(response.Body.String()))
	r.check(err)
	return reply{response, r, document}
}

func (r *rig) get(target string) reply { return r.parse(r.send(http.MethodGet, target, nil)) }

func (r *rig) post(target string, fields ...string) reply {
	form := url.Values{}
	for pair := range slices.Chunk(fields, 2) {
		form.Set(pair[0], pair[1])
	}
	return r.parse(r.send(http.MethodPost, target, form))
}

// await asks for a page until an element has all the texts.
func (r *rig) await(target, id string, texts ...string) reply {
	r.Helper()
	poll, deadline := time.NewTicker(50*time.Millisecond), time.After(time.Minute)
	defer poll.Stop()
	for {
		page := r.get(target)
		got := page.text(id)
		if !slices.ContainsFunc(texts, func(text string) bool { return !strings.Contains(got, text) }) {
			return page
		}
		select {
		case <-poll.C:
		case <-deadline:
			r.Fatalf("#%s of %s lacks some of %q. The page says: %s", id, target, texts, page.text("main"))
		}
	}
}

func attribute(n *html.Node, name string) string {
	for _, a := range n.Attr {
		if a.Key == name {
			return a.Val
		}
	}
	return ""
}

// find gives the element with that id or, for a table, that name.
func (p reply) find(id string) *html.Node {
	for n := range p.document.Descendants() {
		if attribute(n, "id") == id || "table "+attribute(n, "data-table") == id {
			return n
		}
	}
	return &html.Node{}
}

func textOf(n *html.Node) string {
	var texts []string
	for d := range n.Descendants() {
		if d.Type == html.TextNode {
			texts = append(texts, d.Data)
		}
	}
	return strings.Join(texts, " ")
}

func (p reply) text(id string) string { return textOf(p.find(id)) }

// rows gives the cells of a table's body.
func (p reply) rows(table string) (rows [][]string) {
	for n := range p.find("table " + table).Descendants() {
		if n.Data == "tr" && n.Parent.Data == "tbody" {
			var cells []string
			for cell := range n.ChildNodes() {
				cells = append(cells, textOf(cell))
			}
			rows = append(rows, cells)
		}
	}
	return rows
}

func (p reply) want(status int, id string, texts ...string) reply {
	p.rig.Helper()
	for _, text := range texts {
		if p.Code != status || !strings.Contains(p.text(id), text) {
			p.rig.Errorf("want status %d and %q in #%s. The status is %d, and the page says: %s", status, text, id, p.Code, p.text("main"))
		}
	}
	return p
}

// confirm answers a page's question with yes, and with these further fields.
func (p reply) confirm(typed ...string) reply {
	p.rig.Helper()
	form := p.find("question")
	var fields []string
	for n := range form.Descendants() {
		if n.Data == "input" {
			fields = append(fields, attribute(n, "name"), attribute(n, "value"))
		}
	}
	if len(fields) == 0 {
		p.rig.Fatalf("nothing is asked: %s", p.text("main"))
	}
	return p.rig.post(attribute(form, "action"), append(fields, typed...)...)
}
