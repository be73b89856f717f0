package lessons_test

import (
	"fmt"
	"maps"
	"slices"
	"sync"
	"testing"

	"github.com/glasslog/glasslog/internal/course"
	"github.com/glasslog/glasslog/internal/course/check"
	"github.com/glasslog/glasslog/internal/course/load"
	"github.com/glasslog/glasslog/lessons"
)

// seeds is how many each lesson is played on, from its own up. The long tag raises it.
var seeds uint64 = 2

var loaded = sync.OnceValues(func() ([]course.Lesson, error) { return load.All(lessons.Files) })

// all also holds both languages to the same steps and placeholders, since the loader does.
func all(t *testing.T) []course.Lesson {
	t.Helper()
	all, err := loaded()
	if err != nil {
		t.Fatal(err)
	}
	return all
}

func TestEveryLessonDoesAsItsTextSays(t *testing.T) {
	for _, lesson := range all(t) {
		for n := range seeds {
			t.Run(fmt.Sprintf("%s/%d", lesson.ID, n), func(t *testing.T) {
				t.Parallel()
				var missing evidence
				if n == 0 { // the seed that the learner has
					missing = owed(lesson.Covers)
				}
				if report := check.Lesson(&lesson, n, missing.witness); report.Err != nil {
					t.Error(report.Err)
				}
				for s, mechanism := range missing {
					t.Errorf("it claims %s, but no run of it shows %+v", mechanism, s)
				}
			})
		}
	}
}

func TestTheCourseHasItsShape(t *testing.T) {
	want := slices.Concat([]course.Genre{course.Opening}, slices.Repeat([]course.Genre{course.PlainLesson}, 24), slices.Repeat([]course.Genre{course.OnCall}, 3))
	if len(all(t)) != len(want) {
		t.Fatalf("there are %d folders, want %d", len(all(t)), len(want))
	}
	chapters := map[int]course.Text{}
	for i, lesson := range all(t) {
		if lesson.Number != i || lesson.Kind != want[i] {
			t.Errorf("%s is %s %d, want %s %d", lesson.ID, lesson.Kind, lesson.Number, want[i], i)
		}
		if title, seen := chapters[lesson.Chapter]; seen && !maps.Equal(title, lesson.ChapterTitle) {
			t.Errorf("%s calls its chapter %v, and the lesson before it %v", lesson.ID, lesson.ChapterTitle, title)
		}
		chapters[lesson.Chapter] = lesson.ChapterTitle
		if lesson.Kind == course.PlainLesson {
			checkRhythm(t, &lesson)
		}
	}
}

func checkRhythm(t *testing.T, lesson *course.Lesson) {
	for _, kind := range []course.Kind{course.Predict, course.Act, course.Explain, course.Compare, course.Challenge} {
		if !slices.ContainsFunc(lesson.Steps, func(step course.Step) bool { return step.Kind == kind }) {
			t.Errorf("%s has no %s step", lesson.ID, kind)
		}
	}
	for _, step := range lesson.Steps {
		if step.Task != nil && (len(step.Hints) < 2 || step.Task.Seeds < 2) {
			t.Errorf("%s: a challenge needs graded hints and several seeds, but has %d and %d", lesson.ID, len(step.Hints), step.Task.Seeds)
		}
	}
}
