package check_test

import (
	"fmt"
	"os"
	"path"
	"regexp"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/glasslog/glasslog/internal/course/check"
	"github.com/glasslog/glasslog/internal/course/load"
)

// manual has the examples of docs/authoring.md, which gives each as its lesson.yaml and then its en.yaml.
func manual(t *testing.T) fstest.MapFS {
	t.Helper()
	text, err := os.ReadFile("../../../docs/authoring.md")
	if err != nil {
		t.Fatal(err)
	}
	blocks := regexp.MustCompile("(?s)```yaml\r?\n(.*?)```").FindAllSubmatch(text, -1)
	files := fstest.MapFS{}
	for i, name := range []string{"first", "lag"} {
		files[name+"/lesson.yaml"] = &fstest.MapFile{Data: blocks[2*i][1]}
		files[name+"/en.yaml"] = &fstest.MapFile{Data: blocks[2*i+1][1]}
		files[name+"/zh-CN.yaml"] = files[name+"/en.yaml"]
	}
	return files
}

func mistakes(files fstest.MapFS, id string, offset uint64) error {
	lesson, err := load.One(files, id)
	if err != nil {
		return err
	}
	return check.Lesson(&lesson, offset, nil).Err
}

func TestTheManualsExamplesPass(t *testing.T) {
	for _, id := range []string{"first", "lag"} {
		for offset := range uint64(2) {
			if err := mistakes(manual(t), id, offset); err != nil {
				t.Error(err)
			}
		}
	}
}

func TestEachKindOfMistakeIsFoundAtItsLine(t *testing.T) {
	for _, c := range []struct{ file, old, new, at, want string }{
		{"first/lesson.yaml", "partition.t-0.hw >= 3", "topics >= 1", "id: stored", "met by doing nothing"},
		{"first/lesson.yaml", "partition.t-0.hw >= 3", "partition.t-0.hw >= 4", "id: stored", "partition.t-0.hw is 3"},
		{"first/lesson.yaml", "right: three", "right: two", "id: predict", "choice three comes true, not two"},
		{"first/lesson.yaml", "right: three", "right: four", "right:", `no choice "four"`},
		{"first/lesson.yaml", "end == 3", "end == 4", "id: predict", "no choice of step predict comes true"},
		{"first/lesson.yaml", "lab wait 1s", "lab kill 7", "id: send", "action send: line 2"},
		{"first/lesson.yaml", "        run: |", "        prints: [hello]\n        run: |", "id: send", `does not print "hello"`},
		{"first/lesson.yaml", "reveals: predict", "reveals: predict\n    expect: [ledger.lost > 0]", "id: explain", "ledger.lost is 0"},
		{"first/en.yaml", "partition.t-0.end@", "partition.t-1.end@", "id: explain", "a figure reads -1"},
		{"first/lesson.yaml", "[ledger.acked == 0]", "[ledger.acked == 1]", "id: compare", "the counter-run does not end with"},
		{"first/lesson.yaml", "[ledger.acked == 0]", "[ledger.lost == 0]", "id: compare", "the unchanged run meets"},
		{"first/lesson.yaml", "figure: ledger.acked", "figure: ledger.sent", "id: compare", "in both runs"},
		{"first/lesson.yaml", "ledger.acked >= 20", "ledger.acked >= 21", "id: challenge", "does not meet goal safe"},
		{"first/lesson.yaml", "--count 20]", "--count 20 --rate 5]", "wrong:", "this wrong answer passes"},
		{"first/lesson.yaml", "--count 20]", "--count 20; lab kill 7]", "wrong:", "this wrong answer does not run"},
		{"first/lesson.yaml", "--rate 10 --config acks=0", "--rate 10", "id: challenge", "the starter passes"},
		{"first/lesson.yaml", "id: compare", "id: end", "id: end", "belongs to the closing box"},
		{"first/lesson.yaml", "partition.t-0.hw", "trial.partition.t-0.hw", "id: stored", "trial"},
		{"lag/lesson.yaml", "lag >= 30", "lag >= 3000", "id: stopped", "does not bring about"},
		{"lag/lesson.yaml", "solution: lab heal", "solution: lab start app", "id: cut-off", "does not meet goal caught-up"},
		{"lag/lesson.yaml", "kind: incident", "kind: lesson", "kind:", "needs `kind: incident`"},
	} {
		files, id := manual(t), path.Dir(c.file)
		files[c.file].Data = []byte(strings.Replace(string(files[c.file].Data), c.old, c.new, 1))
		before, _, _ := strings.Cut(string(files[id+"/lesson.yaml"].Data), c.at)
		want := fmt.Sprintf(`(?m)^%s/lesson.yaml:%d: .*%s`, id, 1+strings.Count(before, "\n"), regexp.QuoteMeta(c.want))
		if err := mistakes(files, id, 0); err == nil || !regexp.MustCompile(want).MatchString(err.Error()) {
			t.Errorf("with %q: got %v, want %s", c.new, err, want)
		}
	}
}
