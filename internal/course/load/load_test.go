package load_test

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"
	"testing/fstest"

	"golang.org/x/text/encoding/unicode"

	"github.com/glasslog/glasslog/internal/course"
	"github.com/glasslog/glasslog/internal/course/load"
)

const plan = `format: 1
number: 7
setup: setup.lab
steps:
  - id: write
    kind: act
    actions:
      - id: send
        run: |
          lab produce p --topic t --count 1 --config acks=1
          lab wait 1s
    goals:
      - id: acked
        when: [ledger.acked >= 1]
  - id: compare
    kind: compare
    counter:
      from: acks=1
      to: acks=0
      rows: [{id: acked, figure: ledger.acked}]
      expect: [ledger.acked == 0]
`

const words = `chapter: Chapter
title: Title
summary: Summary
production: Advice
steps:
  write:
    title: Write
    body: |
      First *line*.

      Got {{ledger.acked@acked}} in ` + "`<topic>`" + `.
    actions: {send: Send}
    goals: {acked: Get **one**}
    hints: [Press it]
  compare:
    title: Compare
    body: Again
    original: One
    changed: Zero
    rows: {acked: Confirmed}
    outcome: Got {{ledger.acked}}
`

// sample is a sound lesson, with each file passed through change.
func sample(change func(file, text string) string) fstest.MapFS {
	files := fstest.MapFS{}
	for file, text := range map[string]string{
		"lesson.yaml": plan, "en.yaml": words, "zh-CN.yaml": words, "setup.lab": "# start\nlab cluster",
	} {
		files["demo/"+file] = &fstest.MapFile{Data: []byte(change(file, text))}
	}
	return files
}

func unchanged(_, text string) string { return text }

func mustLoad(t *testing.T, files fstest.MapFS) []course.Lesson {
	t.Helper()
	lessons, err := load.All(files)
	if err != nil {
		t.Fatal(err)
	}
	return lessons
}

func TestRendersAndSurvivesJSON(t *testing.T) {
	lesson := mustLoad(t, sample(unchanged))[0]
	write := lesson.Step("write")
	for got, want := range map[string]string{
		write.Body[course.Chinese]:          "<p>First <em>line</em>.</p>\n<p>Got {{ledger.acked@acked}} in <code>&lt;topic&gt;</code>.</p>",
		write.Goals[0].Text[course.English]: "Get <strong>one</strong>",
		lesson.Steps[1].Counter.Script():    "# start\nlab cluster\nlab produce p --topic t --count 1 --config acks=0\nlab wait 1s\n",
	} {
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	data, err := json.Marshal(lesson)
	if err != nil {
		t.Fatal(err)
	}
	back := course.Lesson{Lines: lesson.Lines}
	if err := json.Unmarshal(data, &back); err != nil || !reflect.DeepEqual(back, lesson) {
		t.Errorf("after JSON: %+v, %v\nwant %+v", back, err, lesson)
	}
}

func TestWrappedLinesKeepWordsApart(t *testing.T) {
	lesson := mustLoad(t, sample(func(_, text string) string {
		return strings.Replace(text, "First *line*.", "with\n      `one` 第一\n      第二", 1)
	}))[0]
	if body := lesson.Steps[0].Body; !strings.Contains(body[course.English], "with\n<code>") || !strings.Contains(body[course.Chinese], "第一第二") {
		t.Errorf("got %q", body)
	}
}

func TestMarkupStaysInert(t *testing.T) {
	for source, want := range map[string]string{
		"[x](/planner/?rate=5)":                  `<a href="../../planner/?rate=5">x</a>`,
		`[x](https://a.example/"onclick="x)`:     `<a href="https://a.example/%22onclick=%22x">x</a>`,
		`[x](https://a.example '"><script>')`:    `title="&quot;&gt;&lt;script&gt;"`,
		"&lt;script&gt; \\<b> `</code><script>`": "&lt;script&gt; &lt;b&gt; <code>&lt;/code&gt;&lt;script&gt;</code>",
	} {
		lesson := mustLoad(t, sample(func(_, text string) string { return strings.Replace(text, "*line*", source, 1) }))[0]
		if got := lesson.Steps[0].Body[course.English]; !strings.Contains(got, want) {
			t.Errorf("%s gives %s", source, got)
		}
	}
}

func TestFilesAsEditorsSaveThem(t *testing.T) {
	want := mustLoad(t, sample(unchanged))
	for name, save := range map[string]func(_, text string) string{
		"CRLF":        func(_, text string) string { return strings.ReplaceAll(text, "\n", "\r\n") },
		"BOM":         func(_, text string) string { return "\uFEFF" + text },
		"blank lines": func(_, text string) string { return text + "\n\n" },
		"UTF-16": func(_, text string) string {
			encoded, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
			return encoded
		},
	} {
		if got, err := load.All(sample(save)); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v, %v", name, got, err)
		}
	}
}

func TestMistakesNameFileAndLine(t *testing.T) {
	for _, c := range []struct{ file, old, new, want string }{
		{"lesson.yaml", "format: 1", "format: 2\nnovelty: x", "lesson.yaml:1: this glasslog reads `format: 1`"},
		{"lesson.yaml", "format: 1", "", "lesson.yaml:1: this glasslog reads `format: 1`, but the lesson names no format"},
		{"lesson.yaml", "number:", "numbre:", "lesson.yaml:2: field numbre not found"},
		{"lesson.yaml", "number: 7", `number: "7"`, "lesson.yaml:2: cannot unmarshal !!str `7` into int: write a whole number"},
		{"en.yaml", "Advice", "`acks` matters", "en.yaml:4: found character that cannot start any token: indent with spaces"},
		{"en.yaml", "Advice", "Advice: none", "en.yaml:4: mapping values are not allowed in this context: quote text"},
		{"lesson.yaml", "setup.lab", "nope.lab", "lesson.yaml:3: open demo/nope.lab"},
		{"lesson.yaml", "setup.lab", "../other/setup.lab", "lesson.yaml:3: ../other/setup.lab must be in the lesson's own folder"},
		{"lesson.yaml", "kind: act", "kind: do", `lesson.yaml:6: kind "do"`},
		{"lesson.yaml", "kind: act", "kind: explain", "lesson.yaml:5: a step of kind explain takes no actions"},
		{"lesson.yaml", "id: compare", "id: write", `lesson.yaml:15: step id "write" is used twice`},
		{"lesson.yaml", "[ledger.acked >= 1]", "[]", "lesson.yaml:13: acked needs at least one condition"},
		{"lesson.yaml", "ledger.acked >= 1", "ledger.akced >= 1", "lesson.yaml:14: "},
		{"lesson.yaml", "lab wait 1s", "lab wait 1s )", "lesson.yaml:11: "},
		{"lesson.yaml", "from: acks=1", "from: acks=2", "lesson.yaml:18: replacing"},
		{"setup.lab", "lab cluster", "lab cluster 'open", "setup.lab:2: "},
		{"zh-CN.yaml", "    changed: Zero\n", "", "zh-CN.yaml:15: steps.compare.changed is missing"},
		{"zh-CN.yaml", "[Press it]", "[Press it, Harder]", "zh-CN.yaml:14: nothing in the lesson uses steps.write.hints.2"},
		{"zh-CN.yaml", "Got {{ledger.acked}}", "Got {{ledger.lost}}", "zh-CN.yaml:21: steps.compare.outcome has the placeholders [ledger.lost]"},
		{"zh-CN.yaml", "Title", "\xb1\xea\xcc\xe2", "zh-CN.yaml:1: the file is not UTF-8"},
		{"en.yaml", "Summary", strings.Repeat("x", 300<<10), "en.yaml:1: the file is larger than 256 KiB"},
		{"en.yaml", words, "", "en.yaml:1: the file is empty"},
		{"en.yaml", "summary:", "title:", "en.yaml:3: title is already given on line 2"},
		{"en.yaml", "@acked", "@nope", `en.yaml:11: no act step has a goal "nope"`},
		{"en.yaml", "ledger.acked@", "ledger.akced@", "en.yaml:11: "},
		{"en.yaml", "@acked}}", "@acked}", "en.yaml:11: a placeholder must close"},
		{"en.yaml", "Got {{ledger.acked}}", "{{ledger.acked}}", "en.yaml:21: quote text that starts with a placeholder"},
		{"en.yaml", "Got {{ledger.acked@acked}}", "<script>alert(1)</script>", "en.yaml:11: HTML is not allowed"},
		{"en.yaml", "*line*", "<b onclick=alert(1)>x</b>", "en.yaml:9: HTML is not allowed"},
		{"en.yaml", "*line*", "[x](JavaScript:alert(1))", "en.yaml:9: a link must start with https://"},
		{"en.yaml", "*line*", "<javascript:alert(1)>", "en.yaml:9: a link must start with https://"},
		{"en.yaml", "*line*", "[x](//example.com/)", "en.yaml:9: a link must start with https://"},
		{"en.yaml", "*line*", "[x](data:text/html,x)", "en.yaml:9: a link must start with https://"},
		{"en.yaml", "*line*", "[x](/../up/)", "en.yaml:9: a link must start with https://"},
		{"setup.lab", "lab cluster", "lab cluster --config replica.lag.time.max.ms=5000", "en.yaml:1: a set-up sets replica.lag.time.max.ms"},
		{"en.yaml", "*line*", "![x](x.png)", "en.yaml:9: images are not allowed"},
	} {
		lessons, err := load.All(sample(func(file, text string) string {
			if file != c.file {
				return text
			}
			return strings.Replace(text, c.old, c.new, 1)
		}))
		if err == nil || lessons != nil || !strings.Contains(err.Error(), "demo/"+c.want) {
			t.Errorf("%s with %.40q: got %v, want %s", c.file, c.new, err, c.want)
		}
	}
}
