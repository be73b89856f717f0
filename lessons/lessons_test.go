package lessons_test

import (
	"fmt"
	"testing"

	"github.com/glasslog/glasslog/internal/course"
	"github.com/glasslog/glasslog/internal/course/check"
	"github.com/glasslog/glasslog/internal/course/load"
	"github.com/glasslog/glasslog/lessons"
)

// seeds is how many each lesson is played on, from its own up. The long tag raises it.
var seeds uint64 = 2

// all also holds both languages to the same keys and placeholders, since the loader does.
func all(t *testing.T) []course.Lesson {
	t.Helper()
	loaded, err := load.All(lessons.Files)
	if err != nil || len(loaded) == 0 {
		t.Fatalf("%d lessons: %v", len(loaded), err)
	}
	return loaded
}

func TestEveryLessonDoesAsItsTextSays(t *testing.T) {
	for _, lesson := range all(t) {
		for n := range seeds {
			t.Run(fmt.Sprintf("%s/%d", lesson.ID, n), func(t *testing.T) {
				t.Parallel()
				if report := check.Lesson(&lesson, n); report.Err != nil {
					t.Error(report.Err)
				}
			})
		}
	}
}
