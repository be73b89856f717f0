package lessons_test

import (
	"os"
	"regexp"
	"testing"
	"testing/fstest"

	"github.com/glasslog/glasslog/internal/course/check"
	"github.com/glasslog/glasslog/internal/course/load"
)

// The manual gives each example as its lesson.yaml and then its en.yaml.
func TestTheManualsExamplesPlay(t *testing.T) {
	manual, err := os.ReadFile("../docs/authoring.md")
	if err != nil {
		t.Fatal(err)
	}
	blocks := regexp.MustCompile("(?s)```yaml\r?\n(.*?)```").FindAllSubmatch(manual, -1)
	files := fstest.MapFS{}
	for i, name := range []string{"lesson", "incident"} {
		files[name+"/lesson.yaml"] = &fstest.MapFile{Data: blocks[2*i][1]}
		files[name+"/en.yaml"] = &fstest.MapFile{Data: blocks[2*i+1][1]}
		files[name+"/zh-CN.yaml"] = files[name+"/en.yaml"]
	}
	loaded, err := load.All(files)
	if err != nil {
		t.Fatal(err)
	}
	for _, lesson := range loaded {
		for n := range seeds {
			if report := check.Lesson(&lesson, n); report.Err != nil {
				t.Error(report.Err)
			}
		}
	}
}
