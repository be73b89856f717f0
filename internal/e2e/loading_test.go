package e2e

import (
	"io/fs"
	"maps"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/fstest"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"

	"github.com/glasslog/glasslog/internal/course"
	"github.com/glasslog/glasslog/internal/site"
)

// host is a server whose site can be replaced or taken away. It forbids the browser's own cache,
// so that what works without it is the service worker's doing.
type host struct {
	site atomic.Pointer[http.Handler]
	url  string
}

const hostedAt = "/learn/kafka/"

func newHost(t *testing.T) *host {
	h := &host{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		handler := h.site.Load()
		if handler == nil {
			panic(http.ErrAbortHandler) // the connection breaks
		}
		if !strings.HasPrefix(r.URL.Path, hostedAt) {
			t.Errorf("the browser asked for %s, outside the site", r.URL.Path)
		}
		(*handler).ServeHTTP(uncached{w}, r)
	}))
	t.Cleanup(server.Close)
	h.url = server.URL + hostedAt
	return h
}

type uncached struct{ http.ResponseWriter }

func (w uncached) WriteHeader(status int) {
	w.Header().Set("Cache-Control", "no-store")
	w.ResponseWriter.WriteHeader(status)
}

func (w uncached) Unwrap() http.ResponseWriter { return w.ResponseWriter }

func (h *host) publish(handler http.Handler) { h.site.Store(&handler) }

func (h *host) goDown() { h.site.Store(nil) }

func hosted(t *testing.T, assets fs.FS, lessons []course.Lesson) http.Handler {
	t.Helper()
	handler, err := site.Handler(assets, lessons, hostedAt)
	if err != nil {
		t.Fatal(err)
	}
	return handler
}

// awaitOfflineCopy waits until the service worker holds the build that the page belongs to.
func (p *page) awaitOfflineCopy() {
	p.t.Helper()
	p.until(`navigator.serviceWorker.getRegistration().then(async r => window.kept = r?.active?.state === "activated" && !r.installing && !r.waiting &&
		(await caches.keys()).some(name => name.endsWith(document.documentElement.dataset.build))) && window.kept`)
	evaluate[bool](p, "delete window.kept")
}

// halting sends half of a body, and the rest once it may.
type halting struct {
	http.ResponseWriter
	left   int
	resume <-chan struct{}
}

func (w *halting) Write(data []byte) (int, error) {
	if w.left -= len(data); w.left < 0 {
		<-w.resume
	}
	return w.ResponseWriter.Write(data)
}

func TestALessonsTextShowsWhileTheWasmDownloads(t *testing.T) {
	assets, all := siteParts(t)
	engine, err := fs.ReadFile(assets, "app.wasm.gz")
	if err != nil {
		t.Fatal(err)
	}
	h, whole, resume := newHost(t), hosted(t, assets, all), make(chan struct{})
	finish := sync.OnceFunc(func() { close(resume) })
	defer finish()
	h.publish(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.HasSuffix(r.URL.Path, ".wasm.gz") {
			w = &halting{w, len(engine) / 2, resume}
		}
		whole.ServeHTTP(w, r)
	}))
	p := newPage(t, h.url)
	shown := func() string { return evaluate[string](p, "document.body.innerText") }

	for _, c := range []struct{ name, language, path, want, hidden string }{
		{"early-home", "zh-CN", "", "已确认的消息", "Can a confirmed"},
		{"early-home", "en", "", "Can a confirmed write vanish?", "已确认的消息"},
		{"early-lesson", "zh-CN", "lessons/lost-write/", "已确认的消息", "Can a confirmed"},
		{"early-lesson", "en", "lessons/lost-write/", "Can a confirmed write vanish?", "已确认的消息"},
	} {
		agent := emulation.SetUserAgentOverrideParams{UserAgent: "Chromium", AcceptLanguage: c.language}
		if _, err := chromedp.Call(p.ctx, emulation.SetUserAgentOverride, agent); err != nil {
			t.Fatal(err)
		}
		p.do("opening "+c.path, chromedp.Navigate(p.base+c.path))
		p.until(`document.querySelector("#download").position > 0.4`)
		if text := shown(); !strings.Contains(text, c.want) || strings.Contains(text, c.hidden) || !strings.Contains(text, " MB") {
			t.Errorf("halfway through the download, %q in %s shows:\n%s", c.path, c.language, text)
		}
		p.wantCount(".page", 0)
		for _, size := range screens {
			p.resize(size[0], size[1])
			p.photographAt(c.name, size[0], c.language)
		}
		p.audit(c.name)
	}
	early := p.text(`.early .prose[lang="en"]`)

	finish()
	p.await("#choice-predict-all")
	p.wantCount(".early", 0)
	p.wantIn("#guide", early)
}

func TestAFailedDownloadSaysSo(t *testing.T) {
	assets, all := siteParts(t)
	damaged := maps.Clone(assets.(fstest.MapFS))
	damaged["app.wasm.gz"] = &fstest.MapFile{Data: []byte("<html>a portal's login page</html>")}
	h := newHost(t)
	h.publish(hosted(t, damaged, all))
	p := newPage(t, h.url)
	p.do("opening a lesson", chromedp.Navigate(p.base+"lessons/lost-write/"))
	p.await("#failure:not([hidden])")
	p.wantIn("#failure", "Reload", "Error")
	p.wantIn(".early h1", "Can a confirmed write vanish?")
}

func TestOfflineAfterOneVisitAndThenAnUpdate(t *testing.T) {
	assets, all := siteParts(t)
	h := newHost(t)
	h.publish(hosted(t, assets, all))
	p := newPage(t, h.url)
	p.open("sandbox/")
	p.awaitOfflineCopy()

	h.goDown()
	p.open("lessons/lost-write/") // never seen before
	p.click("#choice-predict-all")
	p.next("write")
	p.click("#action-write-hold", "#action-write-produce")
	p.wantText("#ledger-acked", "10")

	// The next build has another engine, style and text.
	next := maps.Clone(assets.(fstest.MapFS))
	engine := append([]byte(nil), next["app.wasm.gz"].Data...)
	engine[4]++ // the time in gzip's header
	next["app.wasm.gz"] = &fstest.MapFile{Data: engine}
	next["next.css"] = &fstest.MapFile{Data: []byte("html { --build: next; }")}
	for i := range all {
		all[i].Title = course.Text{"en": "Revised", "zh-CN": "修订版"}
	}
	const engineAddress = "document.documentElement.dataset.engine"
	old := evaluate[string](p, engineAddress)
	wantNext := func() {
		t.Helper()
		p.wantText("h1", "Revised")
		style := evaluate[string](p, `getComputedStyle(document.documentElement).getPropertyValue("--build")`)
		if now := evaluate[string](p, engineAddress); now == old || style != "next" {
			t.Errorf("the page has the engine %s, as before %s, and the style %q", now, old, style)
		}
	}
	h.publish(hosted(t, next, all))
	p.open("lessons/lost-write/")
	wantNext()
	p.awaitOfflineCopy()

	h.goDown()
	p.open("lessons/offsets/")
	wantNext()
}
