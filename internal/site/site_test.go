package site

import (
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/glasslog/glasslog/internal/course"
)

var oneLesson = []course.Lesson{{ID: "offsets"}}

func assets(engine string) fstest.MapFS {
	files := fstest.MapFS{"a.css": {Data: []byte("p{}")}, "b.css": {Data: []byte("i{mask:url(icon.svg)}")}, bootFile: {Data: []byte(";")}, preferencesFile: {Data: []byte(";")}, "icon.svg": {Data: []byte("<svg/>")}}
	if engine != "" {
		files[engineFile] = &fstest.MapFile{Data: []byte(engine)}
	}
	return files
}

func ask(t *testing.T, files fs.FS, base, method, target string) *httptest.ResponseRecorder {
	t.Helper()
	handler, err := Handler(files, oneLesson, base)
	if err != nil {
		t.Fatal(err)
	}
	reply := httptest.NewRecorder()
	handler.ServeHTTP(reply, httptest.NewRequest(method, target, nil))
	return reply
}

func TestRoutes(t *testing.T) {
	for target, want := range map[string]int{
		"/k/": 200, "/k/sandbox/?seed=2": 200, "/k/lessons/offsets/": 200, "/k/offline.js": 200,
		"/k": 302, "/k/sandbox": 302, "/": 404, "/sandbox/": 404, "/k/lessons/nope/": 404, "/k/../k/": 404,
	} {
		reply := ask(t, assets("wasm"), "k", http.MethodGet, target)
		if reply.Code != want || !strings.Contains(reply.Header().Get("Content-Security-Policy"), "default-src 'none'") {
			t.Errorf("%s: status %d, want %d; headers %v", target, reply.Code, want, reply.Header())
		}
	}
	if reply := ask(t, assets("wasm"), "", http.MethodPost, "/"); reply.Code != http.StatusMethodNotAllowed {
		t.Errorf("POST: status %d", reply.Code)
	}
}

func TestWrittenSiteIsTheServedOneAndHoldsAllItLinksTo(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "new")
	if err := Write(dir, assets("wasm"), oneLesson, " /a/b "); err != nil {
		t.Fatal(err)
	}
	html, err := os.ReadFile(filepath.Join(dir, "lessons", "offsets", indexFile))
	if err != nil {
		t.Fatal(err)
	}
	links := regexp.MustCompile(`(?:src|href|data-engine|data-lessons)="([^"]*assets/[^"]*)"`).FindAllStringSubmatch(string(html), -1)
	if len(links) != 7 {
		t.Fatalf("the page links to %d files, want 7:\n%s", len(links), html)
	}
	for _, link := range links {
		name := strings.TrimPrefix(link[1], "/a/b/")
		written, err := os.ReadFile(filepath.Join(dir, name))
		served := ask(t, assets("wasm"), "/a/b/", http.MethodGet, link[1])
		if err != nil || len(written) == 0 || served.Body.String() != string(written) {
			t.Errorf("%s: written and served differ (%v)", link[1], err)
		}
		if !strings.Contains(served.Header().Get("Cache-Control"), "immutable") {
			t.Errorf("%s is not cached", link[1])
		}
	}
}

func TestANewEngineGetsANewAddress(t *testing.T) {
	page := func(engine string) string { return ask(t, assets(engine), "", http.MethodGet, "/").Body.String() }
	if page("old") == page("new") {
		t.Error("the page does not change with the engine")
	}
}

func TestALessonsPageHoldsItsOpeningInEveryLanguage(t *testing.T) {
	handler, err := Handler(assets("wasm"), []course.Lesson{{
		ID: "a", Title: course.Text{"en": "<One>", "zh-CN": "一"},
		Steps: []course.Step{{Body: course.HTML{"en": "<p>{{ledger.sent}} sent</p>", "zh-CN": "<p>已发送</p>"}}},
	}}, "/")
	if err != nil {
		t.Fatal(err)
	}
	reply := httptest.NewRecorder()
	handler.ServeHTTP(reply, httptest.NewRequest(http.MethodGet, "/lessons/a/", nil))
	for _, want := range []string{`data-chinese="一 · glasslog">&lt;One&gt; · glasslog</title>`, `lang="en"><p>… sent</p>`, `lang="zh-CN"><p>已发送</p>`} {
		if !strings.Contains(reply.Body.String(), want) {
			t.Errorf("the page lacks %s:\n%s", want, reply.Body)
		}
	}
}

func TestPageWithoutTheEngineSaysHowToBuildIt(t *testing.T) {
	html := ask(t, assets(""), "", http.MethodGet, "/").Body.String()
	if !strings.Contains(html, "make build") || strings.Contains(html, "boot-") {
		t.Errorf("the page:\n%s", html)
	}
}

func TestRefusalsNameTheCauseAndWriteNothing(t *testing.T) {
	for _, c := range []struct{ engine, id, base, want string }{
		{"wasm", "a", "https://example.org/k/", "not a plain URL path"},
		{"wasm", "a", "/a/../b/", "not a plain URL path"},
		{"wasm", "a", "/a?b", "not a plain URL path"},
		{"wasm", "../a", "/", "cannot name a directory"},
		{strings.Repeat("x", maxFileBytes+1), "a", "/", "25 MiB"},
	} {
		dir := t.TempDir()
		err := Write(dir, assets(c.engine), []course.Lesson{{ID: c.id}}, c.base)
		if left, _ := os.ReadDir(dir); err == nil || !strings.Contains(err.Error(), c.want) || len(left) > 0 {
			t.Errorf("base %q, id %q: got %v and %d files, want %q", c.base, c.id, err, len(left), c.want)
		}
	}
}

func TestStylesAreOneFileThatFindsTheOtherAssets(t *testing.T) {
	s, err := build(assets("wasm"), oneLesson, "/")
	if err != nil {
		t.Fatal(err)
	}
	want := "p{}i{mask:url(" + filepath.Base(s.assets["icon.svg"]) + ")}"
	if got := string(s.files[s.assets["style.css"]].data); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
