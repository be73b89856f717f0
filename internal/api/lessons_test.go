package api

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/glasslog/glasslog/internal/core/sim"
	"github.com/glasslog/glasslog/internal/course"
	"github.com/glasslog/glasslog/internal/course/load"
	"github.com/glasslog/glasslog/lessons"
)

func askFor[T any](t *testing.T, method, target, body string) (reply T) {
	t.Helper()
	w := ask(method, target, body)
	if err := json.Unmarshal(w.Body.Bytes(), &reply); err != nil || w.Code != http.StatusOK {
		t.Fatalf("%s: got %d %.500s (%v)", target, w.Code, w.Body, err)
	}
	return reply
}

// One at a time, as in a Worker, since the cap on memory is the whole process's.
func TestEverySolutionPassesWithinTheCaps(t *testing.T) {
	all, err := load.All(lessons.Files)
	if err != nil {
		t.Fatal(err)
	}
	for _, lesson := range all {
		if task := lesson.Listing().Task; task["zh-CN"] == "" || strings.Contains(task["en"], "{{") {
			t.Errorf("%s is listed with the task %q", lesson.ID, task)
		}
		seeds := 1
		if lesson.Incident != nil {
			seeds = len(lesson.Incident.Causes)
		}
		for seed := lesson.Seed; seed < lesson.Seed+uint64(seeds); seed++ {
			t.Run(fmt.Sprint(lesson.ID, "/", seed), func(t *testing.T) {
				target := fmt.Sprintf("/api/lessons/%s/check?seed=%d", lesson.ID, seed)
				v := askFor[verdict](t, "POST", target, lesson.Graded(seed).Task.Solution)
				if !v.Passed || len(v.Goals) == 0 || (v.Script == "") != (lesson.Incident != nil) {
					t.Errorf("got %+v", v)
				}
			})
		}
	}
}

func TestAFailedCheckGivesTheRunToReplay(t *testing.T) {
	const answer = "\uFEFFlab produce payments --topic payments --count 10 --config acks=1 \r\n"
	v := askFor[verdict](t, "POST", "/api/lessons/lost-write/check?seed=9", answer)
	last := v.Goals[len(v.Goals)-1]
	if v.Passed || v.Seed != 9 || last.Met || !slices.ContainsFunc(last.Unmet, func(u course.Unmet) bool { return u.Figures["client.payments.lost"] == 10 }) {
		t.Errorf("got %+v", v)
	}
	if run := askFor[sim.Result](t, "POST", "/api/run?seed=9", v.Script); run.Ledger.Lost != 10 {
		t.Errorf("the replay ends with %+v", run.Ledger)
	}
}
