// Package api is the HTTP interface of the Worker. docs/worker.md describes it.
//
// It keeps no state: a reply is a function of the request. Every reply but the demo page is
// JSON, and every run is capped so that it fits in a Worker's 128 MB.
package api

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/url"
	"strconv"

	"github.com/glasslog/glasslog/internal/core/record"
	"github.com/glasslog/glasslog/internal/core/sim"
)

const (
	defaultSeed    = 1 // as in `glasslog sim`
	maxScriptBytes = 64 << 10
	maxDrainBytes  = 4 << 20
	maxEvents      = 500_000
	maxStoredBytes = 16 << 20
	maxHeapBytes   = 40 << 20
)

type server struct {
	codecs  record.Codecs
	lessons fs.FS
	listing json.RawMessage
}

// Handler answers all under /api/. The lessons are folders, as package load reads them. The
// listing is what `glasslog lessons list --json` prints: a Worker keeps nothing between requests,
// and loading every lesson would take each a second.
func Handler(codecs record.Codecs, lessons fs.FS, listing json.RawMessage) http.Handler {
	s := server{codecs, lessons, listing}
	routes := http.NewServeMux()
	route := func(method, path string, answer http.HandlerFunc) {
		routes.HandleFunc(method+" "+path, answer)
		routes.HandleFunc(path, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Allow", method)
			refuse(w, http.StatusMethodNotAllowed, "method_not_allowed", "use "+method)
		})
	}
	route(http.MethodPost, "/api/run", s.run)
	route(http.MethodGet, "/api/lessons", s.list)
	route(http.MethodPost, "/api/lessons/{id}/check", s.check)
	route(http.MethodGet, "/api/{$}", demo)
	route(http.MethodGet, "/api/demo.js", demo)
	route(http.MethodGet, "/api/demo.css", demo)
	routes.HandleFunc("/", func(w http.ResponseWriter, _ *http.Request) {
		refuse(w, http.StatusNotFound, "not_found", "there is no such route: use POST /api/run, GET /api/lessons or POST /api/lessons/ID/check")
	})
	return routes
}

func (s server) newLab(seed uint64, events int64, guard func() error) *sim.Lab {
	return sim.New(sim.Options{
		Seed:   seed,
		Codecs: s.codecs,
		Limits: sim.Limits{ScriptBytes: maxScriptBytes, Events: events, Bytes: maxStoredBytes},
		Yield:  guard,
	})
}

// input reads a request's script and its seed, which is nil if it gives none. If it cannot, it has replied.
func input(w http.ResponseWriter, r *http.Request) (script string, seed *uint64, ok bool) {
	script, err := readScript(r)
	if errors.Is(err, errTooLarge) {
		refuse(w, http.StatusRequestEntityTooLarge, "script_too_large", err.Error())
	} else if err != nil {
		refuse(w, http.StatusBadRequest, "bad_script", "reading the script: "+err.Error())
	} else if seed, err = seedOf(r.URL.RawQuery); err != nil {
		refuse(w, http.StatusBadRequest, "bad_seed", err.Error())
	}
	return script, seed, err == nil
}

func (s server) run(w http.ResponseWriter, r *http.Request) {
	script, seed, ok := input(w, r)
	if !ok {
		return
	}
	lab := s.newLab(*cmp.Or(seed, new(uint64(defaultSeed))), maxEvents, heapGuard(maxHeapBytes))
	_, err := lab.Run(script)
	result := lab.Result()
	if err != nil {
		status, why := explain(err)
		reply(w, status, failure{Result: &result, Error: why})
		return
	}
	reply(w, http.StatusOK, result)
}

var errTooLarge = fmt.Errorf("a script may hold at most %d bytes", maxScriptBytes)

func readScript(r *http.Request) (string, error) {
	if r.ContentLength > maxScriptBytes {
		return "", errTooLarge
	}
	script, err := io.ReadAll(io.LimitReader(r.Body, maxScriptBytes+1))
	if len(script) > maxScriptBytes {
		// Behind wrangler's proxy, a body left half read fails the next request.
		_, _ = io.CopyN(io.Discard, r.Body, maxDrainBytes)
		return "", errTooLarge
	}
	return string(script), err
}

// seedOf refuses any other parameter, since a misspelt one would run the default seed unnoticed.
func seedOf(query string) (*uint64, error) {
	values, err := url.ParseQuery(query)
	if err != nil {
		return nil, fmt.Errorf("the query must be seed=N: %w", err)
	}
	if len(values) == 0 {
		return nil, nil
	}
	if len(values) > 1 || len(values["seed"]) != 1 {
		return nil, errors.New("the only parameter is seed, given once")
	}
	seed, err := strconv.ParseUint(values.Get("seed"), 10, 64)
	if err != nil {
		return nil, fmt.Errorf("seed %.40q is not a whole number from 0 to 18446744073709551615", values.Get("seed"))
	}
	return &seed, nil
}

// failure is the reply to anything but a whole run. If a run began, it has that run's fields too.
type failure struct {
	*sim.Result
	Error problem `json:"error"`
}

type problem struct {
	Code    string `json:"code"`
	Message string `json:"message"`
	Line    int    `json:"line,omitempty"`
}

func explain(err error) (status int, why problem) {
	if unmet, ok := errors.AsType[*sim.ExpectError](err); ok {
		return http.StatusUnprocessableEntity, problem{"expect_failed", err.Error(), unmet.Line}
	}
	line := 0
	if mistake, ok := errors.AsType[*sim.ScriptError](err); ok {
		line = mistake.Line
	}
	if errors.Is(err, sim.ErrLimit) {
		return http.StatusUnprocessableEntity, problem{"limit_exceeded", err.Error(), line}
	}
	return http.StatusBadRequest, problem{"bad_script", err.Error(), line}
}

func refuse(w http.ResponseWriter, status int, code, message string) {
	reply(w, status, failure{Error: problem{Code: code, Message: message}})
}

func reply(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json; charset=utf-8")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.WriteHeader(status)
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(body) // it fails only if the caller has gone
}
