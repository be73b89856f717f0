// Package progress is what a learner has done, as the browser keeps it and as a file to carry elsewhere.
package progress

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"maps"
	"slices"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Format is the version of the file.
const Format = 1

// MaxBytes is the size of the largest file that Read takes. A whole course needs about 20 KiB.
const MaxBytes = 1 << 20

// MaxAnswerBytes is the longest answer that is kept, so that all of them fit in a file.
const MaxAnswerBytes = 16 << 10

// The reasons for which Read refuses a file.
var (
	ErrTooLarge = errors.New("the file is too large to be progress")
	ErrForeign  = errors.New("the file is not progress")
	ErrDamaged  = errors.New("the file is damaged")
	ErrNewer    = errors.New("the file is of a later format")
)

// Record holds the lessons by id. It keeps those of any course, so that none is lost to a site
// that lacks it.
type Record map[string]Lesson

// Lesson is what has been done in one. Its maps are by step.
type Lesson struct {
	Done    bool              `json:"done,omitempty"`
	Step    string            `json:"step,omitempty"` // the one to go on from
	Choices map[string]string `json:"choices,omitempty"`
	Answers map[string]string `json:"answers,omitempty"`
	Passed  []string          `json:"passed,omitempty"` // challenges, or an incident's causes
}

type file struct {
	Format  int    `json:"glasslog_progress"`
	Lessons Record `json:"lessons"`
}

// File is what Read takes.
func (r Record) File() []byte {
	data, _ := json.MarshalIndent(file{Format, r}, "", "  ") // it holds only strings and flags
	return append(data, '\n')
}

// Read takes a file as File wrote it, or as an editor has saved it since.
func Read(data []byte) (Record, error) {
	if len(data) > MaxBytes {
		return nil, ErrTooLarge
	}
	data, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil {
		return nil, ErrDamaged
	}
	// Unmarshal reads on past a field of the wrong type, so a later format is known as such.
	var f file
	err = json.Unmarshal(data, &f)
	_, malformed := errors.AsType[*json.SyntaxError](err)
	switch {
	case f.Format > Format:
		return nil, ErrNewer
	case malformed && bytes.Contains(data, []byte("glasslog_progress")):
		return nil, ErrDamaged
	case f.Format < 1:
		return nil, ErrForeign
	case err != nil || f.Lessons == nil:
		return nil, ErrDamaged
	}
	return f.Lessons, nil
}

// Merge adds what another record has. Where both have something, r keeps its own.
func (r Record) Merge(other Record) {
	for id, theirs := range other {
		ours := r[id]
		ours.Done = ours.Done || theirs.Done
		ours.Step = cmp.Or(ours.Step, theirs.Step)
		ours.Choices = union(ours.Choices, theirs.Choices)
		ours.Answers = union(ours.Answers, theirs.Answers)
		ours.Passed = slices.Concat(ours.Passed, theirs.Passed)
		slices.Sort(ours.Passed)
		ours.Passed = slices.Compact(ours.Passed)
		r[id] = ours
	}
}

func union(ours, theirs map[string]string) map[string]string {
	if len(theirs) == 0 {
		return ours
	}
	all := maps.Clone(theirs)
	maps.Copy(all, ours)
	return all
}

// Choose notes a prediction.
func (l *Lesson) Choose(step, choice string) {
	l.Choices = union(map[string]string{step: choice}, l.Choices)
}

// Answer notes the script for a challenge, unless it is longer than MaxAnswerBytes.
func (l *Lesson) Answer(step, script string) {
	if len(script) <= MaxAnswerBytes {
		l.Answers = union(map[string]string{step: script}, l.Answers)
	}
}

// Pass notes a challenge that was passed, or a cause that was repaired.
func (l *Lesson) Pass(id string) {
	if !slices.Contains(l.Passed, id) {
		l.Passed = append(l.Passed, id)
	}
}
