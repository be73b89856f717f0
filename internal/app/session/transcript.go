package session

import (
	"slices"
	"strings"
	"time"

	"github.com/glasslog/glasslog/internal/course"
)

// A transcript keeps the end of what was said, as a terminal's scrollback does.
const (
	keptLines       = 300
	keptOutputBytes = 64 << 10 // of one command
)

// Line is one command and what came of it.
type Line struct {
	Command string // empty if the failure came between commands
	Output  string
	Cut     int // bytes dropped from the start of Output
	Err     error
	Skipped int // commands after the failed one that did not run
	// Malformed means that Command is a whole script, none of which ran.
	Malformed bool
}

type transcript struct {
	lines  []Line
	unread []byte        // printed by the last command, and not yet in its line
	waited time.Duration // if above zero, the last line is a wait of this length that may grow
}

func (t *transcript) copy() []Line {
	t.flush()
	return slices.Clone(t.lines)
}

// endWait makes the next wait a line of its own.
func (t *transcript) endWait() { t.waited = 0 }

func (t *transcript) command(c course.Command) {
	if c.Wait > 0 && t.waited > 0 {
		t.waited += c.Wait
		t.last().Command = waitCommand(t.waited)
		return
	}
	t.waited = c.Wait
	t.add(Line{Command: strings.TrimSpace(c.Text)})
}

func (t *transcript) add(line Line) {
	t.flush()
	t.lines = append(t.lines[max(0, len(t.lines)+1-keptLines):], line)
}

func (t *transcript) last() *Line { return &t.lines[len(t.lines)-1] }

// Write takes what the last command prints.
func (t *transcript) Write(text []byte) (int, error) {
	t.unread = append(t.unread, text...)
	if len(t.unread) > keptOutputBytes {
		t.flush()
	}
	return len(text), nil
}

func (t *transcript) flush() {
	if len(t.unread) == 0 {
		return
	}
	line := t.last()
	line.Output += string(t.unread)
	t.unread = nil
	if extra := len(line.Output) - keptOutputBytes; extra > 0 {
		line.Output = strings.Clone(strings.ToValidUTF8(line.Output[extra:], ""))
		line.Cut += extra
	}
}

// refuse notes a script that did not run at all.
func (t *transcript) refuse(script string, err error) {
	t.endWait()
	t.add(Line{Command: strings.TrimSpace(script[:min(len(script), keptOutputBytes)]), Err: err, Malformed: true})
}

func (t *transcript) fail(err error, skipped int) {
	if len(t.lines) == 0 || t.last().Err != nil {
		t.add(Line{})
	}
	t.last().Err, t.last().Skipped = err, skipped
	t.endWait()
}
