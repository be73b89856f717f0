package site

import (
	"bytes"
	_ "embed"
	"fmt"
	"html/template"

	"github.com/glasslog/glasslog/internal/app/words"
	"github.com/glasslog/glasslog/internal/course"
	"github.com/glasslog/glasslog/internal/reference"
)

//go:embed page.html
var pageSource string

var pageTemplate = template.Must(template.New("page").Funcs(template.FuncMap{"prose": prose}).Parse(pageSource))

// page is what page.html is filled in from: the text that shows until the wasm takes over. It
// is there in every language, and preferences.js picks one.
type page struct {
	*site
	Title   course.Text // nil on the home page
	Summary course.Text
	Lesson  *course.Lesson
}

type link struct {
	Address string
	Label   course.Text
	Title   course.Text
	Summary course.Text
	Heading course.Text // of the chapter that begins here, if one does
}

func (p page) render() ([]byte, error) {
	var html bytes.Buffer
	err := pageTemplate.Execute(&html, p)
	return html.Bytes(), err
}

// say words a phrase in every language.
func say(phrase words.Phrase) course.Text {
	said := course.Text{}
	for _, language := range course.Languages {
		said[language] = words.Language(language).Say(phrase)
	}
	return said
}

// about words something of a lesson in every language.
func about(lesson *course.Lesson, word func(words.Language, *course.Lesson) string) course.Text {
	said := course.Text{}
	for _, language := range course.Languages {
		said[language] = word(words.Language(language), lesson)
	}
	return said
}

// prose is a lesson's own markup, less the figures that only a run can give.
func prose(html string) template.HTML {
	return template.HTML(course.WithoutFigures(html)) //nolint:gosec // the lesson's loader lets no script through
}

func (page) Words() map[string]course.Text {
	return map[string]course.Text{
		"Headline": say(words.Headline), "Introduction": say(words.Introduction),
		"Loading": say(words.LoadingBroker), "Once": say(words.LoadedOnce), "CannotGoOn": say(words.CannotGoOn),
	}
}

func (p page) TabTitle(language string) string {
	if p.Title == nil {
		return "glasslog"
	}
	return fmt.Sprintf("%s · glasslog", p.Title[language])
}

func (p page) Chapter() course.Text {
	return about(p.Lesson, words.Language.ChapterOf)
}

// Sections are the links of the header.
func (p page) Sections() []link {
	links := []link{{Address: p.address(""), Title: say(words.Course)}}
	for _, section := range appPages {
		if section.path == "sandbox/" || section.path == reference.Root {
			links = append(links, link{Address: p.address(section.path), Title: say(section.title)})
		}
	}
	return links
}

// Contents are the links of the home page.
func (p page) Contents() []link {
	var links []link
	for i, lesson := range p.lessons {
		entry := link{Address: p.address(lessonPath(lesson)), Label: about(&lesson, words.Language.LabelOf), Title: lesson.Title, Summary: lesson.Summary}
		if i == 0 || lesson.Chapter != p.lessons[i-1].Chapter {
			entry.Heading = about(&lesson, words.Language.ChapterOf)
		}
		links = append(links, entry)
	}
	return links
}

func (p page) Base() string      { return p.base }
func (p page) Build() string     { return p.version }
func (p page) Policy() string    { return policy }
func (p page) Scripts() []string { return p.linksTo(".js", preferencesFile, bootFile) }
func (p page) EngineBytes() int  { return len(p.files[p.assets[engineFile]].data) }

// Link is the address of an asset. It is empty for the engine in a build without the wasm.
func (p page) Link(name string) string {
	if p.assets[name] == "" {
		return ""
	}
	return p.address(p.assets[name])
}
