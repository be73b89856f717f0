// Package load reads lesson folders into course.Lesson values. docs/authoring.md describes
// the format.
//
// It reports every mistake that it can find, each with its file and line, and returns no lesson
// unless all are sound. The HTML that it renders holds no script.
package load

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/glasslog/glasslog/internal/core/sim"
	"github.com/glasslog/glasslog/internal/course"
)

const (
	planFile     = "lesson.yaml"
	maxFileBytes = 256 << 10
)

// All reads each folder at the top of files as a lesson, and sorts the lessons by number.
func All(files fs.FS) ([]course.Lesson, error) {
	entries, err := fs.ReadDir(files, ".")
	if err != nil {
		return nil, fmt.Errorf("list the lessons: %w", err)
	}
	var lessons []course.Lesson
	var mistakes []error
	numbered := map[int]string{}
	lab := sim.New(sim.Options{})
	for _, entry := range entries {
		if !entry.IsDir() || strings.HasPrefix(entry.Name(), ".") {
			continue
		}
		f := newFolder(files, entry.Name(), lab)
		lesson := f.lesson(numbered)
		lessons = append(lessons, lesson)
		mistakes = append(mistakes, f.mistakes...)
	}
	if len(mistakes) > 0 {
		return nil, errors.Join(mistakes...)
	}
	slices.SortFunc(lessons, func(a, b course.Lesson) int { return cmp.Compare(a.Number, b.Number) })
	return lessons, nil
}

// One reads the lesson in one folder at the top of files.
func One(files fs.FS, id string) (course.Lesson, error) {
	f := newFolder(files, id, sim.New(sim.Options{}))
	lesson := f.lesson(map[int]string{})
	return lesson, errors.Join(f.mistakes...)
}

func newFolder(files fs.FS, name string, lab *sim.Lab) *folder {
	return &folder{files: files, name: name, lab: lab, lines: map[string]int{}}
}

// folder is one lesson being read.
type folder struct {
	files    fs.FS
	name     string
	lab      *sim.Lab // an empty one, to ask about figures
	catalogs []*catalog
	lines    map[string]int // of the ids in use, each after the name of its scope
	goals    []string       // of Act steps: the ones that a placeholder may name
	mistakes []error
}

func (f *folder) mistake(file string, line int, format string, args ...any) {
	err := fmt.Errorf("%s:%d: %s", path.Join(f.name, file), max(line, 1), fmt.Sprintf(format, args...))
	if !slices.ContainsFunc(f.mistakes, func(known error) bool { return known.Error() == err.Error() }) {
		f.mistakes = append(f.mistakes, err)
	}
}

// read returns a text file as UTF-8, with no byte order mark and with Unix line ends.
func (f *folder) read(file string) (string, error) {
	opened, err := f.files.Open(path.Join(f.name, file))
	if err != nil {
		return "", err
	}
	defer opened.Close()
	decoded := transform.NewReader(opened, unicode.BOMOverride(transform.Nop))
	data, err := io.ReadAll(io.LimitReader(decoded, maxFileBytes+1))
	switch {
	case err != nil:
		return "", err
	case len(data) > maxFileBytes:
		return "", fmt.Errorf("the file is larger than %d KiB", maxFileBytes>>10)
	case !utf8.Valid(data):
		return "", errors.New("the file is not UTF-8: save it as UTF-8")
	}
	return string(bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n"))), nil
}

var yamlLine = regexp.MustCompile(`(?s)^(?:yaml: )?line (\d+): (.*?)(?: in type \S+)?$`)

// yamlAdvice gives the usual causes of the parser's more obscure messages.
var yamlAdvice = map[string]string{
	"cannot start any token":         "indent with spaces, not tabs, and quote text that starts with a backtick, @ or %",
	"mapping values are not allowed": "quote text that holds `: `, and follow each key's colon with an ordinary space",
	"` into int":                     "write a whole number, without quotes",
	"` into uint":                    "write a whole number, without quotes",
}

// decode parses YAML into out, refusing unknown fields, and reports whether it could.
func (f *folder) decode(file, source string, out any) bool {
	decoder := yaml.NewDecoder(strings.NewReader(source))
	decoder.KnownFields(true)
	err := decoder.Decode(out)
	if err == nil {
		return true
	}
	messages := []string{err.Error()}
	if many, ok := errors.AsType[*yaml.TypeError](err); ok {
		messages = many.Errors
	} else if errors.Is(err, io.EOF) {
		messages = []string{"the file is empty"}
	}
	for _, message := range messages {
		line := 1
		if match := yamlLine.FindStringSubmatch(message); match != nil {
			line, _ = strconv.Atoi(match[1])
			message = match[2]
		}
		for obscure, advice := range yamlAdvice {
			if strings.Contains(message, obscure) {
				message += ": " + advice
			}
		}
		f.mistake(file, line, "%s", message)
	}
	return false
}
