package app

import (
	"math"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/glasslog/glasslog/internal/core/record"
	"github.com/glasslog/glasslog/internal/core/view"
)

func TestRulerShowsTheLogEndAndOnlyOffsetsInTheWindow(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		width := rapid.IntRange(300, 1900).Draw(t, "width")
		start := record.Offset(rapid.IntRange(0, 1_000_000).Draw(t, "start"))
		end := start + record.Offset(rapid.IntRange(0, 100).Draw(t, "length"))
		stored := view.Record{HasKey: true, Key: rapid.String().Draw(t, "key")}
		r := newRuler(view.Partition{Replicas: []view.Replica{{Start: start, End: end, Records: []view.Record{stored}}}}, width, lens{})
		if r.from < start || end >= r.until() || int(end-r.from) > mostSlots(width) || r.slotWidth() < stackedSlot {
			t.Fatalf("ruler %+v", r)
		}
		if caption := r.caption(stored); columns(caption) > r.letters()+1 {
			t.Fatalf("%q does not fit %+v", caption, r)
		}
	})
}

func TestNodesStayInsideTheMapAndApart(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		width := rapid.IntRange(300, 1900).Draw(t, "width")
		var processes []view.Process
		for _, group := range []struct {
			role        view.Role
			least, most int
		}{{view.Controller, 1, 9}, {view.Broker, 1, 9}, {view.Producer, 0, 32}, {view.Consumer, 0, 32}} {
			for i := range rapid.IntRange(group.least, group.most).Draw(t, string(group.role)) {
				processes = append(processes, view.Process{Name: string(group.role) + strconv.Itoa(i), Role: group.role})
			}
		}
		l := arrange(processes, width)
		for i, p := range processes {
			a := l.boxes[p.Name]
			if a.width < 80 || a.x < a.width/2 || a.x+a.width/2 > float64(width) || a.y+a.height/2 > float64(l.height) {
				t.Fatalf("%s is at %+v", p.Name, a)
			}
			for _, q := range processes[:i] {
				if b := l.boxes[q.Name]; math.Abs(a.x-b.x) < (a.width+b.width)/2 && math.Abs(a.y-b.y) < (a.height+b.height)/2 {
					t.Fatalf("%s overlaps %s", p.Name, q.Name)
				}
			}
		}
	})
}

func TestHistoryKeepsTheDraft(t *testing.T) {
	var term terminal
	for _, script := range []string{"a", "b", "b"} {
		term.remember(script)
	}
	prompt, seen := "draft", []string{}
	for _, by := range []int{1, 1, 1, -1, -1, -1} {
		prompt = term.recall(prompt, by)
		seen = append(seen, prompt)
	}
	if got := strings.Join(seen, " "); got != "b a a b draft draft" {
		t.Errorf("the prompt held: %s", got)
	}
}
