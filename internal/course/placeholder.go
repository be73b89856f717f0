package course

import (
	"strconv"
	"strings"
)

// Placeholder is `{{FIGURE}}` or `{{FIGURE@GOAL}}` in a lesson's text: a figure as it is now,
// or as it was when the goal was met.
type Placeholder struct {
	Figure string
	Goal   string
}

// Placeholders lists those in text, in order.
func Placeholders(text string) []Placeholder {
	var found []Placeholder
	fill(text, func(p Placeholder) (int64, bool) {
		found = append(found, p)
		return 0, false
	})
	return found
}

// WithoutFigures is the text for a place that has no run to fill it from.
func WithoutFigures(text string) string {
	return replace(text, func(Placeholder) string { return "…" })
}

// WithoutFigures is the function of that name, in every language.
func (h HTML) WithoutFigures() HTML {
	plain := HTML{}
	for language, html := range h {
		plain[language] = WithoutFigures(html)
	}
	return plain
}

// fill replaces each placeholder with its value, or with a question mark while it has none.
func fill(text string, value func(Placeholder) (int64, bool)) string {
	return replace(text, func(p Placeholder) string {
		if n, ok := value(p); ok {
			return strconv.FormatInt(n, 10)
		}
		return "?"
	})
}

func replace(text string, with func(Placeholder) string) string {
	var filled strings.Builder
	for {
		before, rest, _ := strings.Cut(text, "{{")
		inside, after, closed := strings.Cut(rest, "}}")
		if !closed {
			return filled.String() + text
		}
		figure, goal, _ := strings.Cut(inside, "@")
		filled.WriteString(before)
		filled.WriteString(with(Placeholder{strings.TrimSpace(figure), strings.TrimSpace(goal)}))
		text = after
	}
}

// fillFrom fills text from the present state of a lab.
func fillFrom(lab Lab, text HTML) HTML {
	filled := HTML{}
	for language, html := range text {
		filled[language] = fill(html, func(p Placeholder) (int64, bool) {
			n, err := lab.Figure(p.Figure)
			return n, err == nil
		})
	}
	return filled
}

// Markup lists the texts of a step that may hold placeholders.
func (s *Step) Markup() []HTML {
	texts := append([]HTML{s.Body, s.Outcome}, s.Hints...)
	for _, choice := range s.Choices {
		texts = append(texts, choice.Text)
	}
	for _, goal := range s.Goals {
		texts = append(texts, goal.Text)
	}
	return texts
}
