package main

import (
	"encoding/json"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/glasslog/glasslog/internal/course"
	"github.com/glasslog/glasslog/lessons"
)

func TestSimExitCodesAndJSON(t *testing.T) {
	t.Parallel()
	const script = "kafka-topics.sh --bootstrap-server x:1 --create --topic t\nlab produce p --topic t --count 3\nlab wait 1s\n"
	for _, c := range []struct {
		last, complaint string
		exit            int
	}{
		{"lab expect ledger.acked == 3", "", 0},
		{"lab expect ledger.acked == 4", "line 4", 1},
		{"lab explode", "line 4", 2},
	} {
		p := launch(t, self(t), strings.NewReader(script+c.last), "sim", "--json", "--seed", "7", "-")
		p.expectExit(c.exit, c.complaint)
		var result map[string]any
		if err := json.Unmarshal([]byte(p.stdout.String()), &result); err != nil {
			t.Fatal(err)
		}
		for _, field := range []string{"trace_hash", "ledger", "sim_ms", "events", "output"} {
			if result[field] == nil {
				t.Errorf("%s: no %s in %v", c.last, field, result)
			}
		}
	}
	file := write(t, filepath.Join(t.TempDir(), "saved.lab"), "\uFEFF"+strings.ReplaceAll(script, "\n", "\r\n"))
	if got := run(t, "", "sim", file); got != "Created topic t.\n" {
		t.Errorf("got %q", got)
	}
}

func TestLessonsListAndCheck(t *testing.T) {
	t.Parallel()
	contains(t, run(t, "", "lessons", "list"), "lost-write")
	var listed []course.Listing
	if err := json.Unmarshal([]byte(run(t, "", "lessons", "list", "--json")), &listed); err != nil || len(listed) != 28 || listed[0].Title["zh-CN"] == "" {
		t.Errorf("got %v, %v", listed, err)
	}

	dir := filepath.Join(t.TempDir(), "mine")
	original, err := fs.Sub(lessons.Files, "offsets")
	if err != nil || os.CopyFS(dir, original) != nil {
		t.Fatal("cannot copy the lesson")
	}
	if got := run(t, "", "lessons", "check", dir, filepath.Dir(dir)); strings.Count(got, "ok   mine (") != 2 {
		t.Errorf("got %q", got)
	}
	plan, err := fs.ReadFile(original, "lesson.yaml")
	if err != nil {
		t.Fatal(err)
	}
	write(t, filepath.Join(dir, "lesson.yaml"), strings.ReplaceAll(string(plan), "when: [", "when: [ledger.acked < 0, "))
	start(t, "lessons", "check", dir).expectExit(exitFailure, "mine/lesson.yaml:")
	start(t, "lessons", "check", t.TempDir()).expectExit(exitFailure, "holds no lesson.yaml")
}

// `make test` builds the course's engine first; a plain `go test` on a fresh clone has none.
func TestLearnAndSite(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	learn, site := start(t, "learn", "--http", anyPort), start(t, "site", dir, "--base", "/sub/")
	if !hasCourse() {
		learn.expectExit(exitFailure, "make build")
		site.expectExit(exitFailure, "make build")
		return
	}
	if status, body := get(t, learn.await(`(http://\S+)/`)+"/"); status != http.StatusOK || !strings.Contains(body, ".wasm.gz") {
		t.Errorf("status %d:\n%s", status, body)
	}
	learn.signal(syscall.SIGINT).expectExit(0, "")
	site.expectExit(0, "")
	page, err := os.ReadFile(filepath.Join(dir, "index.html"))
	if err != nil {
		t.Fatal(err)
	}
	contains(t, string(page), `data-engine="/sub/assets/app-`)
}

func TestLearnServesAnInstructorsLessons(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	original, err := fs.Sub(lessons.Files, "start")
	if err != nil || os.CopyFS(filepath.Join(dir, "mine"), original) != nil {
		t.Fatal("cannot copy the lesson")
	}
	pages, err := handlerOf(dir)
	if err != nil {
		t.Fatal(err)
	}
	server := httptest.NewServer(pages)
	defer server.Close()
	for path, want := range map[string]int{"/lessons/mine/": http.StatusOK, "/lessons/start/": http.StatusNotFound} {
		if status, _ := get(t, server.URL+path); status != want {
			t.Errorf("%s gives %d, want %d", path, status, want)
		}
	}
	write(t, filepath.Join(dir, "mine", "en.yaml"), "title: [")
	start(t, "learn", "--http", anyPort, "--lessons", dir).expectExit(exitFailure, "mine/en.yaml:1: ")
}
