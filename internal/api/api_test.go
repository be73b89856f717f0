package api

import (
	"encoding/json"
	"errors"
	"net/http"
	"net/http/httptest"
	"runtime"
	"strings"
	"testing"

	"github.com/glasslog/glasslog/internal/codec"
	"github.com/glasslog/glasslog/internal/core/sim"
	"github.com/glasslog/glasslog/lessons"
)

const script = `kafka-topics.sh --bootstrap-server localhost:9092 --create --topic t --partitions 2
lab produce p --topic t --count 5
lab until ledger.acked >= 5
`

func ask(method, target, body string) *httptest.ResponseRecorder {
	w := httptest.NewRecorder()
	Handler(codec.All, lessons.Files, nil).ServeHTTP(w, httptest.NewRequest(method, target, strings.NewReader(body)))
	return w
}

func TestRunGivesTheSimulatorsResult(t *testing.T) {
	for _, c := range []struct {
		query, body string
		seed        uint64
	}{
		{"", script, 1},
		{"?seed=18446744073709551615", script, 1<<64 - 1},
		{"?seed=7", "\uFEFF" + strings.ReplaceAll(script, "\n", " \r\n\r\n"), 7},
	} {
		lab := sim.New(sim.Options{Seed: c.seed, Codecs: codec.All})
		if _, err := lab.Run(script); err != nil {
			t.Fatal(err)
		}
		want, _ := json.Marshal(lab.Result())
		w := ask(http.MethodPost, "/api/run"+c.query, c.body)
		if w.Code != http.StatusOK || strings.TrimSpace(w.Body.String()) != string(want) {
			t.Errorf("%q: got %d %s, want %s", c.query, w.Code, w.Body, want)
		}
	}
}

func TestRefusalsNameTheirCause(t *testing.T) {
	const check = "/api/lessons/lost-write/check"
	for _, c := range []struct {
		method, target, body string
		status               int
		want                 problem // with a part of the message
	}{
		{"GET", "/api/run", "", 405, problem{"method_not_allowed", "POST", 0}},
		{"POST", "/api/walk", script, 404, problem{"not_found", "/api/run", 0}},
		{"POST", "/api/lessons", "", 405, problem{"method_not_allowed", "GET", 0}},
		{"GET", check, "", 405, problem{"method_not_allowed", "POST", 0}},
		{"POST", "/api/lessons/a%2Fb/check", "", 404, problem{"no_such_lesson", `"a/b"`, 0}},
		{"POST", check + "?seed=x", "", 400, problem{"bad_seed", `"x"`, 0}},
		{"POST", check, strings.Repeat("#", maxScriptBytes+1), 413, problem{"script_too_large", "65536", 0}},
		{"POST", check, "\nlab dance", 400, problem{"bad_script", "dance", 2}},
		{"POST", check, "lab produce q --topic logs --rate 100 --size 100000", 422, problem{"limit_exceeded", "the trial", 0}},
		{"POST", "/api/run?seed=-1", script, 400, problem{"bad_seed", `"-1"`, 0}},
		{"POST", "/api/run?seed=", script, 400, problem{"bad_seed", `""`, 0}},
		{"POST", "/api/run?seed=%zz", script, 400, problem{"bad_seed", "%zz", 0}},
		{"POST", "/api/run?Seed=2", script, 400, problem{"bad_seed", "only parameter", 0}},
		{"POST", "/api/run?seed=1&seed=2", script, 400, problem{"bad_seed", "once", 0}},
		{"POST", "/api/run", strings.Repeat("#", maxScriptBytes+1), 413, problem{"script_too_large", "65536", 0}},
		{"POST", "/api/run", "\nlab dance", 400, problem{"bad_script", "dance", 2}},
		{"POST", "/api/run", script + "lab expect ledger.acked == 6", 422, problem{"expect_failed", "ledger.acked", 4}},
		{"POST", "/api/run", script + "lab wait 500h", 422, problem{"limit_exceeded", "events", 4}},
		{"POST", "/api/run", script + "lab produce q --topic t --rate 100 --size 100000\nlab wait 1m", 422, problem{"limit_exceeded", "", 5}},
	} {
		w := ask(c.method, c.target, c.body)
		var got failure
		if err := json.Unmarshal(w.Body.Bytes(), &got); err != nil {
			t.Fatalf("%s: %v", w.Body, err)
		}
		e := got.Error
		if w.Code != c.status || e.Code != c.want.Code || e.Line != c.want.Line || !strings.Contains(e.Message, c.want.Message) {
			t.Errorf("%s %s: got %d %+v, want %d %+v", c.method, c.target, w.Code, e, c.status, c.want)
		}
		if c.status == 422 && c.target != check && (got.Result == nil || got.Ledger.Acked < 5) {
			t.Errorf("%s: the run so far is missing: %s", e.Code, w.Body)
		}
	}
}

func TestABodyOfUnknownLengthIsCappedToo(t *testing.T) {
	r := httptest.NewRequest(http.MethodPost, "/api/run", strings.NewReader(strings.Repeat("#", maxScriptBytes+1)))
	r.ContentLength = -1
	w := httptest.NewRecorder()
	Handler(codec.All, lessons.Files, nil).ServeHTTP(w, r)
	if w.Code != http.StatusRequestEntityTooLarge {
		t.Errorf("got %d %s", w.Code, w.Body)
	}
}

func TestHeapGuardCountsOnlyWhatIsHeld(t *testing.T) {
	runtime.GC()
	guard := heapGuard(4 << 20)
	held := make([]byte, 8<<20)
	if err := guard(); !errors.Is(err, sim.ErrLimit) {
		t.Errorf("holding 8 MiB: %v", err)
	}
	runtime.KeepAlive(held)
	if err := guard(); err != nil {
		t.Errorf("after letting go: %v", err)
	}
}
