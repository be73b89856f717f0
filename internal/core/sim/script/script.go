// Package script reads the small part of the shell's language that lab scripts use.
//
// A script is a list of pipelines of simple commands. Quoting, comments, continuations, <, >
// and here-documents work as in bash. Nothing is expanded and nothing nests: all the rest of
// the shell's language is refused by name. The package knows no command but the two whose
// conditions would otherwise read as redirections, and how tutorials print Kafka's.
package script

import (
	"errors"
	"fmt"
	"io"
	"runtime"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	"mvdan.cc/sh/v3/syntax"
)

// Pipeline is one or more commands, each reading what the one before it wrote.
type Pipeline struct {
	Line     int
	Commands []Command
}

// Command is a program's name and arguments, with its redirections.
type Command struct {
	Line   int
	Args   []string // never empty
	Input  string   // the file after <
	Output string   // the file after >
	Here   *string  // a here-document
}

// Error is a fault in a script's text.
type Error struct {
	Line  int
	Cause error
}

func (e *Error) Error() string { return fmt.Sprintf("line %d: %v", e.Line, e.Cause) }

// Parse reads a whole script.
func Parse(text string) ([]Pipeline, *Error) {
	text, _, err := transform.String(unicode.BOMOverride(transform.Nop), text)
	if err != nil {
		return nil, &Error{Line: 1, Cause: err}
	}
	text, typed, fault := mend(tidy(text))
	if fault != nil {
		return nil, fault
	}
	source := &shallowReader{rest: text, line: 1}
	file, err := syntax.NewParser().Parse(source, "")
	if err != nil {
		return nil, describe(err, source)
	}
	pipelines := make([]Pipeline, len(file.Stmts))
	for i, statement := range file.Stmts {
		if pipelines[i], fault = readPipeline(statement); fault != nil {
			return nil, fault
		}
		if lines, ok := typed[pipelines[i].Line]; ok {
			pipelines[i].Commands[0].Here = &lines
		}
	}
	return pipelines, nil
}

// tidy ends every line with a bare newline, since neither a carriage return nor a trailing
// space shows in an editor.
func tidy(text string) string {
	var tidied strings.Builder
	for line := range strings.Lines(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)) {
		tidied.WriteString(strings.TrimRight(line, " \t\n"))
		tidied.WriteByte('\n')
	}
	return tidied.String()
}

func describe(err error, source *shallowReader) *Error {
	if source.tooDeep {
		return &Error{Line: source.line, Cause: errNested}
	}
	if parse, ok := errors.AsType[syntax.ParseError](err); ok {
		return &Error{Line: int(parse.Pos.Line()), Cause: errors.New(parse.Text)}
	}
	if language, ok := errors.AsType[syntax.LangError](err); ok {
		return unsupported(language.Pos, language.Feature)
	}
	return &Error{Line: source.line, Cause: err}
}

var errNested = errors.New("nested commands are not part of the lab language")

// shallowReader feeds the parser a little at a time, and stops once the parser has recursed
// deeply. The parser has no bound of its own, and a stack overflow cannot be recovered from.
type shallowReader struct {
	rest    string
	line    int
	tooDeep bool
}

func (r *shallowReader) Read(p []byte) (int, error) {
	const maxFrames, portion = 400, 64
	var frame [1]uintptr
	if runtime.Callers(maxFrames, frame[:]) > 0 {
		r.tooDeep = true
		return 0, errNested
	}
	if r.rest == "" {
		return 0, io.EOF
	}
	n := copy(p[:min(len(p), portion)], r.rest)
	r.line += strings.Count(r.rest[:n], "\n")
	r.rest = r.rest[n:]
	return n, nil
}
