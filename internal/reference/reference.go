// Package reference is the form in which the reference section travels to the page, and its search.
//
// The package is part of the browser's wasm, but the text is not: package catalog makes it
// beforehand, and the page fetches it as JSON.
package reference

import (
	"slices"
	"strings"

	"github.com/glasslog/glasslog/internal/core/order"
	"github.com/glasslog/glasslog/internal/course"
)

// Section names a page of the reference.
type Section string

// The sections. Calculator has no entries.
const (
	Settings   Section = "settings"
	Errors     Section = "errors"
	Commands   Section = "commands"
	Glossary   Section = "glossary"
	Calculator Section = "partitioner"
)

// Sections lists them in the order of the page.
var Sections = []Section{Settings, Errors, Commands, Glossary, Calculator}

// Root is the reference's own path under the site's base.
const Root = "reference/"

// Path is the section's path under the site's base.
func (s Section) Path() string { return Root + string(s) + "/" }

// Book is all entries, section by section.
type Book []Entry

// Link names an entry.
type Link struct {
	Section Section `json:"section"`
	Anchor  string  `json:"anchor"`
}

// Entry is a setting, an error, a command or a term. All of it is plain text.
type Entry struct {
	Link
	Heading  course.Text `json:"heading,omitempty"` // of the entries that it is listed with
	Title    course.Text `json:"title,omitempty"`   // if it is not the anchor
	Meanings []Meaning   `json:"meanings"`
	Usage    string      `json:"usage,omitempty"`
	Flags    []Flag      `json:"flags,omitempty"`
	Example  string      `json:"example,omitempty"` // a whole lab script
	See      []Link      `json:"see,omitempty"`
}

// Meaning is a paragraph of an entry. A setting has one for each owner that knows its name.
type Meaning struct {
	Label course.Text   `json:"label,omitempty"`
	Text  course.Text   `json:"text"`
	Facts []course.Text `json:"facts,omitempty"`
}

// Flag is a command's flag, with the name of its value.
type Flag struct {
	Name string      `json:"name"`
	Help course.Text `json:"help"`
}

// Name is what the entry is called in a language.
func (e *Entry) Name(language string) string {
	if e.Title == nil {
		return e.Anchor
	}
	return e.Title[language]
}

// Find returns an entry, or nil.
func (b Book) Find(link Link) *Entry {
	for i := range b {
		if b[i].Link == link {
			return &b[i]
		}
	}
	return nil
}

// Help gives a setting's help in a language. The settings table has it in English alone.
func (b Book) Help(name, english, language string) string {
	if entry := b.Find(Link{Settings, name}); entry != nil {
		for _, meaning := range entry.Meanings {
			if meaning.Text[course.English] == english {
				return meaning.Text[language]
			}
		}
	}
	return english
}

// Query is the words that were searched for.
type Query []string

// maxQueryBytes is how much of a search is read.
const maxQueryBytes = 200

// separators lets "min insync", min.insync and MIN_INSYNC find the same.
var separators = strings.NewReplacer(".", " ", "_", " ", "-", " ")

// NewQuery reads a search.
func NewQuery(text string) Query {
	text = strings.ToValidUTF8(text[:min(len(text), maxQueryBytes)], "")
	return strings.Fields(separators.Replace(strings.ToLower(text)))
}

// Matches reports whether each word is in one of the texts.
func (q Query) Matches(texts ...string) bool {
	if len(q) == 0 {
		return true
	}
	all := strings.ToLower(strings.Join(texts, " "))
	return !slices.ContainsFunc(q, func(word string) bool { return !strings.Contains(all, word) })
}

// Search lists the entries that match in any language, of one section or, given none, of all.
// Those whose names match come first, the shortest name at the top.
func (b Book) Search(section Section, q Query) []*Entry {
	var named, others []*Entry
	for i := range b {
		switch e := &b[i]; {
		case section != "" && e.Section != section:
		case q.Matches(e.Anchor, e.Name(course.English), e.Name(course.Chinese)):
			named = append(named, e)
		case q.Matches(e.texts()...):
			others = append(others, e)
		}
	}
	if len(q) > 0 {
		order.Stable(named, func(a, b *Entry) int { return len(a.Anchor) - len(b.Anchor) })
	}
	return append(named, others...)
}

func (e *Entry) texts() []string {
	texts := []string{e.Anchor}
	for _, language := range course.Languages {
		texts = append(texts, e.Name(language))
		for _, meaning := range e.Meanings {
			texts = append(texts, meaning.Label[language], meaning.Text[language])
		}
		for _, flag := range e.Flags {
			texts = append(texts, flag.Name, flag.Help[language])
		}
	}
	return texts
}
