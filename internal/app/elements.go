package app

import (
	"strings"

	"github.com/maxence-charriere/go-app/v10/pkg/app"
)

func span(class, text string) app.HTMLSpan { return app.Span().Class(class).Text(text) }

// only gives class if the condition holds.
func only(condition bool, class string) string {
	if condition {
		return class
	}
	return ""
}

// optional gives ui if the condition holds. go-app drops a nil child.
func optional(condition bool, ui app.UI) app.UI {
	if condition {
		return ui
	}
	return nil
}

// unseen is text for screen readers alone.
func unseen(text string) app.UI { return span("unseen", text) }

// listing shows lab commands. A flag has an element of its own, lest a line break at its dashes.
func listing(script string) app.UI {
	var parts []app.UI
	for word := range strings.SplitAfterSeq(strings.TrimSpace(script), " ") {
		if strings.HasPrefix(word, "--") && !strings.Contains(word, "\n") {
			parts = append(parts, app.Span().Text(strings.TrimSuffix(word, " ")), app.Text(" "))
		} else {
			parts = append(parts, app.Text(word))
		}
	}
	return app.Pre().Class("listing").Body(parts...)
}

// fold is a listing that opens on request.
func fold(summary, script string) app.UI {
	return app.Details().Body(app.Summary().Text(summary), listing(script))
}

// svg makes an SVG element. Attributes come as name and value in turn.
func svg(tag, class string, attributes ...any) app.HTMLElem {
	element := app.Elem(tag).XMLNS("http://www.w3.org/2000/svg").Class(class)
	for i := 0; i < len(attributes); i += 2 {
		element.Attr(attributes[i].(string), attributes[i+1])
	}
	return element
}

func icon(path string) app.UI {
	return svg("svg", "icon", "viewBox", "0 0 16 16", "aria-hidden", true).Body(svg("path", "", "d", path))
}

// columns estimates the width of text in Latin letters, of which an ideograph takes two.
func columns(text string) int {
	const firstWide = 0x2e80
	n := 0
	for _, r := range text {
		n++
		if r >= firstWide {
			n++
		}
	}
	return n
}

// shorten keeps the end of text, where keys and names tend to differ.
func shorten(text string, width int) string {
	if columns(text) <= width {
		return text
	}
	runes := []rune(text)
	runes = runes[max(0, len(runes)-width):]
	for len(runes) > 1 && columns(string(runes)) >= width {
		runes = runes[1:]
	}
	return "…" + string(runes)
}
