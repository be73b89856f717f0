// Package catalog writes the reference section.
//
// Settings, errors and commands come from the engine's own tables, so none can be missing or
// out of date. The files here add their Chinese, examples, advice and the glossary.
package catalog

import (
	"bytes"
	"cmp"
	"embed"
	"errors"
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/shell"
	"github.com/glasslog/glasslog/internal/core/sim"
	"github.com/glasslog/glasslog/internal/course"
	"github.com/glasslog/glasslog/internal/reference"
)

//go:embed *.yaml
var files embed.FS

// note is a paragraph written for the reference.
type note struct {
	Name   string // an error's, or a term's anchor
	Title  [2]string
	En, Zh string
	See    []string // the anchors of other entries
}

// writer holds the files, and notes what they lack.
type writer struct {
	chinese          map[string]string // by the English
	examples         map[string]string // by anchor
	advice, glossary []note

	book         reference.Book
	untranslated []string
	used         map[string]bool // of chinese
}

// Book makes every entry. Help that has no Chinese stays English.
func Book() (reference.Book, error) {
	w, err := newWriter()
	if err != nil {
		return nil, err
	}
	err = w.write()
	return w.book, err
}

func newWriter() (*writer, error) {
	w := &writer{used: map[string]bool{}}
	return w, errors.Join(
		read("zh-CN.yaml", &w.chinese), read("examples.yaml", &w.examples),
		read("advice.yaml", &w.advice), read("glossary.yaml", &w.glossary),
	)
}

func read(name string, into any) error {
	data, err := files.ReadFile(name)
	if err != nil {
		return err
	}
	decoder := yaml.NewDecoder(bytes.NewReader(data))
	decoder.KnownFields(true)
	if err := decoder.Decode(into); err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return nil
}

func (w *writer) write() error {
	w.settings()
	w.errorCodes()
	w.commands()
	for _, term := range w.glossary {
		w.book = append(w.book, reference.Entry{
			Link:  reference.Link{Section: reference.Glossary, Anchor: term.Name},
			Title: both(term.Title[0], term.Title[1]),
		})
	}
	return errors.Join(w.annotate(w.advice), w.annotate(w.glossary))
}

func both(english, chinese string) course.Text {
	return course.Text{course.English: english, course.Chinese: chinese}
}

// translated adds the Chinese to a sentence from one of the engine's tables.
func (w *writer) translated(english string) course.Text {
	if w.used[english] = true; w.chinese[english] == "" {
		w.untranslated = append(w.untranslated, english)
	}
	return both(english, cmp.Or(w.chinese[english], english))
}

// sentence is translated for help that the table has without a capital or a full stop.
func (w *writer) sentence(english string) course.Text {
	return both(strings.ToUpper(english[:1])+english[1:]+".", w.translated(english)[course.Chinese]+"。")
}

// annotate adds each note to the entry that it names. No two entries share an anchor.
func (w *writer) annotate(notes []note) error {
	for _, n := range notes {
		var found []*reference.Entry
		for _, anchor := range append([]string{n.Name}, n.See...) {
			at := slices.IndexFunc(w.book, func(e reference.Entry) bool { return e.Anchor == anchor })
			if at < 0 {
				return fmt.Errorf("the note on %s names %s, which the reference does not have", n.Name, anchor)
			}
			found = append(found, &w.book[at])
		}
		entry := found[0]
		entry.Meanings = append(entry.Meanings, reference.Meaning{Text: both(n.En, n.Zh)})
		for _, other := range found[1:] {
			entry.See = append(entry.See, other.Link)
		}
	}
	return nil
}

func (w *writer) errorCodes() {
	codes := slices.DeleteFunc(proto.ErrorCodes(), func(code proto.ErrorCode) bool { return code == proto.NoError })
	slices.SortFunc(codes, func(a, b proto.ErrorCode) int { return strings.Compare(a.String(), b.String()) })
	for _, code := range codes {
		retry := both("Not retriable", "不可重试")
		if code.Retriable() {
			retry = both("Retriable: the same request can succeed later", "可重试：同样的请求稍后可能成功")
		}
		w.book = append(w.book, reference.Entry{
			Link: reference.Link{Section: reference.Errors, Anchor: code.String()},
			Meanings: []reference.Meaning{{
				Text:  w.translated((&proto.Error{Code: code}).Error()),
				Facts: []course.Text{both(fmt.Sprintf("Code %d", code), fmt.Sprintf("错误码 %d", code)), retry},
			}},
		})
	}
}

func (w *writer) commands() {
	add := func(heading course.Text, anchor, title, usage, summary string, flags []shell.Flag) {
		entry := reference.Entry{
			Link: reference.Link{Section: reference.Commands, Anchor: anchor}, Heading: heading, Title: both(title, title),
			Meanings: []reference.Meaning{{Text: w.sentence(summary)}}, Usage: usage, Example: w.examples[anchor],
		}
		for _, flag := range flags {
			entry.Flags = append(entry.Flags, reference.Flag{Name: strings.TrimSpace(flag.Name + " " + flag.Value), Help: w.translated(flag.Help)})
		}
		w.book = append(w.book, entry)
	}
	for _, c := range shell.Commands {
		flags, _ := c.Syntax()
		add(both("Kafka's commands", "Kafka 的命令"), "kafka-"+c.Name, c.Program(), "", c.Summary, flags)
	}
	for _, v := range sim.Verbs() {
		add(both("The lab's commands", "lab 命令"), "lab-"+v.Name, "lab "+v.Name, strings.TrimSpace("lab "+v.Name+" "+v.Arguments), v.Summary, v.Flags)
	}
	for _, tool := range sim.TextTools() {
		add(both("The shell's tools", "shell 工具"), tool.Name, tool.Name, strings.TrimSpace(tool.Name+" "+tool.Arguments), tool.Summary, nil)
	}
}
