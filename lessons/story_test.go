package lessons_test

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/glasslog/glasslog/internal/course"
	"github.com/glasslog/glasslog/internal/course/load"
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

// The prose around a figure assumes its value, so these pin what the learner reads.
func TestWhatTheLearnerReads(t *testing.T) {
	for _, c := range []struct {
		lesson, right string
		sentences     []string
		printed       []string
	}{
		{"offsets", "shared-kept",
			[]string{"first read returned 2 records. The second returned 2.", "still holds 2 records"},
			[]string{
				"Partition:6|Offset:0|order-1001|created", "Partition:8|Offset:0|key1|hello",
				"PartitionCount: 12", "retention.ms=604800000 sensitive=false", "00000000000000000000.log",
				"payload: created", "already exists", "replication factor of 4",
			}},
		{"lost-write", "none",
			[]string{
				"10 records were confirmed. 10 of them are gone.", "Broker 2 was still in the ISR",
				"log held 0 records", "had read 0 records", "It stood at 0,", "from 10 records to 0.",
			}, nil},
	} {
		lesson := lessonNamed(t, c.lesson)
		player := course.NewPlayer(lesson, newLab(lesson.Seed))
		output, err := player.Run(lesson.Solution())
		if right := player.Right(lesson.Step("predict")); err != nil || right != c.right {
			t.Errorf("%s: choice %q came true, want %q (%v)", c.lesson, right, c.right, err)
		}
		var page []string
		for _, step := range steps(lesson, course.Explain) {
			page = append(page, strings.Fields(player.Fill(step.Outcome[course.English]+" "+step.Body[course.English]))...)
		}
		contains(t, strings.Join(page, " "), c.sentences)
		contains(t, output, c.printed)
	}
}

func contains(t *testing.T, text string, parts []string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("no %q in:\n%s", part, text)
		}
	}
}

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

func TestTheManualsExamplePlays(t *testing.T) {
	manual, err := os.ReadFile("../docs/authoring.md")
	if err != nil {
		t.Fatal(err)
	}
	blocks := regexp.MustCompile("(?s)```yaml\r?\n(.*?)```").FindAllSubmatch(manual, -1)
	loaded, err := load.All(fstest.MapFS{
		"small/lesson.yaml": {Data: blocks[0][1]},
		"small/en.yaml":     {Data: blocks[1][1]},
		"small/zh-CN.yaml":  {Data: blocks[1][1]},
	})
	if err != nil {
		t.Fatal(err)
	}
	player := course.NewPlayer(&loaded[0], newLab(1))
	run(t, player, loaded[0].Solution())
	contains(t, player.Fill(loaded[0].Step("explain").Body[course.English]), []string{"ends at offset 3."})
}
