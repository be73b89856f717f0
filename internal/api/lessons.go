package api

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"slices"

	"github.com/glasslog/glasslog/internal/course"
	"github.com/glasslog/glasslog/internal/course/load"
)

func (s server) list(w http.ResponseWriter, _ *http.Request) { reply(w, http.StatusOK, s.listing) }

type verdict struct {
	Passed bool          `json:"passed"`
	Goals  []goalVerdict `json:"goals"`
	Seed   uint64        `json:"seed"`
	Script string        `json:"script,omitempty"`
	Output string        `json:"output"`
}

type goalVerdict struct {
	ID    string         `json:"id"`
	Text  course.HTML    `json:"text"`
	Met   bool           `json:"met"`
	Unmet []course.Unmet `json:"unmet,omitempty"`
}

func (s server) check(w http.ResponseWriter, r *http.Request) {
	answer, given, ok := input(w, r)
	if !ok {
		return
	}
	id := r.PathValue("id")
	folders, err := fs.ReadDir(s.lessons, ".")
	if err != nil || !slices.ContainsFunc(folders, func(f fs.DirEntry) bool { return f.IsDir() && f.Name() == id }) {
		refuse(w, http.StatusNotFound, "no_such_lesson", fmt.Sprintf("there is no lesson %.40q: GET /api/lessons lists them", id))
		return
	}
	lesson, err := load.One(s.lessons, id)
	if err != nil {
		refuse(w, http.StatusInternalServerError, "bad_lesson", err.Error())
		return
	}
	seed := *cmp.Or(given, &lesson.Seed)
	step := lesson.Graded(seed)
	// A share for each seed stops a costly answer in its first run.
	events, guard := maxEvents/int64(max(1, step.Task.Seeds)), heapGuard(maxHeapBytes)
	result := course.Grade(&step, answer, seed, func(seed uint64) course.Lab { return s.newLab(seed, events, guard) })
	if result.Err != nil {
		status, why := explain(result.Err)
		if errors.Is(result.Err, course.ErrSetup) || errors.Is(result.Err, course.ErrTrial) {
			why.Line = 0 // it is no line of the answer
		}
		reply(w, status, failure{Error: why})
		return
	}
	v := verdict{Passed: result.Passed, Seed: result.Seed, Output: result.Output}
	if lesson.Incident == nil {
		v.Script = result.Script
	}
	for i, goal := range step.Goals {
		v.Goals = append(v.Goals, goalVerdict{goal.ID, goal.Text.WithoutFigures(), result.Met[i], result.Unmet[i]})
	}
	reply(w, http.StatusOK, v)
}
