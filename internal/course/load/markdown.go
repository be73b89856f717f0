package load

import (
	"bytes"
	"regexp"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/text"

	"github.com/glasslog/glasslog/internal/course"
)

// markdowns leave raw HTML out of what they render. The CJK extension keeps a wrapped line of
// Chinese from gaining a space, but would join English words where a line begins with markup.
var markdowns = map[string]goldmark.Markdown{
	course.English: goldmark.New(goldmark.WithExtensions(extension.Table)),
	course.Chinese: goldmark.New(goldmark.WithExtensions(extension.Table, extension.CJK)),
}

// ownPage matches the address of one of the site's pages, from its root.
var ownPage = regexp.MustCompile(`^/([a-z0-9-]+/)*([?#][\w.=&#%-]*)?$`)

// render turns Markdown into HTML: blocks, or if inline the inside of one paragraph.
func (f *folder) render(c *catalog, source scalar, inline bool) string {
	file, markdown := c.file, markdowns[c.language]
	data := []byte(source.value)
	document := markdown.Parser().Parse(text.NewReader(data))
	// The walk returns only the errors of its function, which has none.
	_ = ast.Walk(document, func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if why := refusal(node, data); entering && why != "" {
			line := source.line + bytes.Count(data[:max(node.Pos(), 0)], []byte("\n"))
			f.mistake(file, line, "%s", why)
		}
		if link, ok := node.(*ast.Link); ok && !entering && ownPage.Match(link.Destination) {
			// A lesson's page is two levels down, whatever path the site is published under.
			link.Destination = append([]byte("../.."), link.Destination...)
		}
		return ast.WalkContinue, nil
	})
	var html strings.Builder
	if err := markdown.Renderer().Render(&html, data, document); err != nil {
		f.mistake(file, source.line, "%v", err)
	}
	rendered := strings.TrimSpace(html.String())
	if !inline {
		return rendered
	}
	if document.ChildCount() != 1 || document.FirstChild().Kind() != ast.KindParagraph {
		f.mistake(file, source.line, "this text must be one paragraph")
	}
	return strings.TrimSuffix(strings.TrimPrefix(rendered, "<p>"), "</p>")
}

// refusal says why a piece of markup is not allowed, or "". Dropping it would hide an author's
// `<topic>` without a word.
func refusal(node ast.Node, source []byte) string {
	var address string
	switch node := node.(type) {
	case *ast.RawHTML, *ast.HTMLBlock:
		return "HTML is not allowed: put text with < in backticks"
	case *ast.Image:
		return "images are not allowed"
	case *ast.Link:
		if ownPage.Match(node.Destination) {
			return ""
		}
		address = string(node.Destination)
	case *ast.AutoLink:
		address = string(node.URL(source))
	default:
		return ""
	}
	if address = strings.ToLower(address); strings.HasPrefix(address, "https://") || strings.HasPrefix(address, "http://") {
		return ""
	}
	return "a link must start with https:// or http://, or be one of the site's pages, such as /sandbox/"
}
