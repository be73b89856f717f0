package e2e

import (
	"bytes"
	"compress/gzip"
	"context"
	"fmt"
	"io/fs"
	"net/http/httptest"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/fstest"

	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/chromedp"

	"github.com/glasslog/glasslog/internal/course"
	"github.com/glasslog/glasslog/internal/course/load"
	"github.com/glasslog/glasslog/internal/pack"
	"github.com/glasslog/glasslog/internal/site"
	"github.com/glasslog/glasslog/lessons"
	"github.com/glasslog/glasslog/static"
)

func findChromium(t testing.TB) string {
	t.Helper()
	names := []string{"chromium", "chromium-browser", "google-chrome"}
	if chosen := os.Getenv("GLASSLOG_CHROMIUM"); chosen != "" {
		names = []string{chosen}
	}
	for _, name := range names {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	t.Fatalf("Chromium is missing (looked for %s): install it, or set GLASSLOG_CHROMIUM to its path", strings.Join(names, ", "))
	return ""
}

// freshWasm is built from the source as it is now, the way that `make build` does it.
var freshWasm = sync.OnceValues(func() ([]byte, error) { return pack.Wasm("../..") })

// freshAssets is static.Files with that wasm.
var freshAssets = sync.OnceValues(func() (fs.FS, error) {
	wasm, err := freshWasm()
	if err != nil {
		return nil, err
	}
	var packed bytes.Buffer
	packer, _ := gzip.NewWriterLevel(&packed, gzip.BestSpeed)
	if _, err := packer.Write(wasm); err != nil {
		return nil, err
	}
	assets := fstest.MapFS{}
	names, _ := fs.Glob(static.Files, "*")
	for _, name := range names {
		data, err := fs.ReadFile(static.Files, name)
		if err != nil {
			return nil, err
		}
		assets[name] = &fstest.MapFile{Data: data}
	}
	err = packer.Close()
	assets["app.wasm.gz"] = &fstest.MapFile{Data: packed.Bytes()}
	return assets, err
})

var allLessons = sync.OnceValues(func() ([]course.Lesson, error) { return load.All(lessons.Files) })

func siteParts(t testing.TB) (fs.FS, []course.Lesson) {
	t.Helper()
	findChromium(t) // before the slow build
	assets, err := freshAssets()
	if err != nil {
		t.Fatal(err)
	}
	all, err := allLessons()
	if err != nil {
		t.Fatal(err)
	}
	return assets, slices.Clone(all)
}

// openSite serves the site as `glasslog learn` does, and opens a path of it.
func openSite(t *testing.T, path string) *page {
	t.Helper()
	assets, all := siteParts(t)
	handler, err := site.Handler(assets, all, "/")
	if err != nil {
		t.Fatal(err)
	}
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	p := newPage(t, server.URL+"/")
	p.open(path)
	return p
}

// browser is the one Chromium of this package. The first test that needs it starts it.
var browser struct {
	once sync.Once
	ctx  context.Context
	err  error
	stop func()
}

func TestMain(m *testing.M) {
	m.Run()
	if browser.stop != nil {
		browser.stop()
	}
}

func startBrowser(path string) {
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(path), chromedp.DisableGPU, chromedp.Flag("lang", "en-US"), chromedp.Flag("accept-lang", "en-US"),
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true))
	if os.Geteuid() == 0 {
		options = append(options, chromedp.NoSandbox) // Chromium refuses to start as root without it
	}
	ctx, stopBrowser := chromedp.NewExecAllocator(context.Background(), options...)
	ctx, closeTab := chromedp.NewContext(ctx)
	browser.ctx, browser.err = ctx, chromedp.Do(ctx)
	browser.stop = func() {
		closeTab()
		stopBrowser()
	}
}

// newPage opens a window with an empty profile. The test fails if the page logs an error,
// which a breach of its content security policy does, or asks for anything outside base.
func newPage(t testing.TB, base string) *page {
	t.Helper()
	path := findChromium(t)
	if browser.once.Do(func() { startBrowser(path) }); browser.err != nil {
		t.Fatalf("starting Chromium: %v", browser.err)
	}
	ctx, closeTab := chromedp.NewContext(browser.ctx, chromedp.WithNewBrowserContext(), chromedp.WithNewWindow(true))
	messages, requests := chromedp.Console(ctx), chromedp.Events(ctx, network.RequestWillBeSent)
	var watchers sync.WaitGroup
	watchers.Go(func() {
		for message, err := range messages {
			if err != nil {
				return
			}
			if message.IsException() || message.Type == "error" || strings.Contains(message.Text, "panic") {
				t.Errorf("the page's console: %s", message)
			}
		}
	})
	watchers.Go(func() {
		for request, err := range requests {
			if err != nil {
				return
			}
			if !strings.HasPrefix(request.Request.URL, base) {
				t.Errorf("the page asked for %s, outside %s", request.Request.URL, base)
			}
		}
	})
	t.Cleanup(func() {
		closeTab()
		watchers.Wait()
	})
	p := &page{t: t, ctx: ctx, base: base}
	p.do("setting the window's size", chromedp.EmulateViewport(1440, 900))
	return p
}

// browserHash runs a script in the sandbox's terminal and returns the trace hash shown.
func browserHash(t *testing.T, seed uint64, script string) string {
	t.Helper()
	p := openSite(t, fmt.Sprintf("sandbox/?seed=%d", seed))
	p.run(script)
	if failure := p.text("#scrollback .failure"); failure != "" {
		t.Fatalf("the script failed in the browser: %s", failure)
	}
	return p.text("#hash")
}
