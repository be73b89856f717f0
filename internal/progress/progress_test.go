package progress_test

import (
	"errors"
	"os"
	"reflect"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/glasslog/glasslog/internal/progress"
)

func sample() progress.Record {
	lesson := progress.Lesson{Done: true, Step: "end"}
	lesson.Choose("predict", "all")
	lesson.Choose("predict", "none")
	lesson.Answer("challenge", "lab produce 支付 --config acks=all\n")
	lesson.Answer("challenge", strings.Repeat("#", progress.MaxAnswerBytes+1))
	lesson.Pass("challenge")
	lesson.Pass("challenge")
	return progress.Record{"lost-write": lesson, "offsets": {Step: "write"}}
}

// Learners have such files: every later version must read this one.
func TestFormat1AsEditorsSaveIt(t *testing.T) {
	data, err := os.ReadFile("testdata/format-1.json")
	if err != nil {
		t.Fatal(err)
	}
	golden := string(data)
	if got := string(sample().File()); got != golden {
		t.Errorf("File gives\n%s", got)
	}
	windows := strings.ReplaceAll(golden, "\n", "\r\n")
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(windows)
	for _, saved := range []string{golden, "\uFEFF" + windows, wide, "\n " + golden + "\n\n"} {
		if got, err := progress.Read([]byte(saved)); err != nil || !reflect.DeepEqual(got, sample()) {
			t.Errorf("%.20q: got %+v, %v", saved, got, err)
		}
	}
}

func TestRefusals(t *testing.T) {
	sound := string(sample().File())
	for text, want := range map[string]error{
		"":                         progress.ErrForeign,
		"lab kill 1":               progress.ErrForeign,
		`{"name": "other"}`:        progress.ErrForeign,
		`[1]`:                      progress.ErrForeign,
		sound[:len(sound)/2]:       progress.ErrDamaged,
		`{"glasslog_progress": 1}`: progress.ErrDamaged,
		strings.Replace(sound, "true", `"yes"`, 1):     progress.ErrDamaged,
		`{"lessons": [true], "glasslog_progress": 2}`:  progress.ErrNewer,
		sound + strings.Repeat(" ", progress.MaxBytes): progress.ErrTooLarge,
	} {
		if got, err := progress.Read([]byte(text)); got != nil || !errors.Is(err, want) {
			t.Errorf("%.60q: got %v, want %v", text, err, want)
		}
	}
}

func TestMergeLosesNothing(t *testing.T) {
	ours := progress.Record{
		"a": {Step: "two", Answers: map[string]string{"x": "ours"}, Passed: []string{"y"}},
		"b": {Done: true},
	}
	ours.Merge(progress.Record{
		"a": {Done: true, Step: "one", Answers: map[string]string{"x": "theirs", "y": "theirs"}, Passed: []string{"x", "y"}},
		"b": {Step: "one"},
		"c": {Done: true},
	})
	want := progress.Record{
		"a": {Done: true, Step: "two", Answers: map[string]string{"x": "ours", "y": "theirs"}, Passed: []string{"x", "y"}},
		"b": {Done: true, Step: "one"},
		"c": {Done: true},
	}
	if !reflect.DeepEqual(ours, want) {
		t.Errorf("got %+v", ours)
	}
}
