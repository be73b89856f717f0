package lessons_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/glasslog/glasslog/internal/codec"
	"github.com/glasslog/glasslog/internal/core/sim"
	"github.com/glasslog/glasslog/internal/course"
)

func lessonNamed(t *testing.T, id string) *course.Lesson {
	t.Helper()
	loaded := all(t)
	i := slices.IndexFunc(loaded, func(l course.Lesson) bool { return l.ID == id })
	if i < 0 {
		t.Fatalf("no lesson %s", id)
	}
	return &loaded[i]
}

func newLab(seed uint64) course.Lab { return sim.New(sim.Options{Seed: seed, Codecs: codec.All}) }

func TestSkippingPartOfTheFaultFails(t *testing.T) {
	lesson := lessonNamed(t, "lost-write")
	for skipped, unmet := range map[string]string{
		"lab hold 3 1\n": "confirmed",
		"lab produce checkout --topic orders --count 10 --config acks=1\n": "confirmed",
		"lab kill 1\n":  "killed",
		"lab start 1\n": "truncated",
	} {
		player := course.NewPlayer(lesson, newLab(lesson.Seed))
		_, err := player.Run(strings.Replace(lesson.Solution(), skipped, "", 1))
		if player.Met(unmet) || player.Met("truncated") {
			t.Errorf("without %q, goal %s or the last is met (%v)", skipped, unmet, err)
		}
	}
}
