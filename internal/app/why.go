package app

import (
	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/glasslog/glasslog/internal/app/cause"
	"github.com/glasslog/glasslog/internal/app/words"
	"github.com/glasslog/glasslog/internal/core/view"
)

const (
	whyPage   = 40 // lines, and as many more at each request
	mostAlike = 30 // of a folded line's events that it opens to
)

// whyList is the Why panel. It is a function of typed events and findings, wherever those come
// from. Its controls have no handlers of their own: see control and whyList.act.
type whyList struct {
	all   bool // routine events too
	extra int  // pages beyond the first
	open  map[string]bool
	// keys, if set, name the events by index, for a log in which the indexes do not last.
	keys []string

	// The lines are kept, since most frames bring no event. Edition counts the list's changes.
	edition  int
	log      cause.Log
	madeOf   whySource
	lines    []whyLine
	routine  int
	hasCause map[int]bool // by index
}

// whySource tells one list's events and findings from another's, within a run.
type whySource struct {
	events, findings int
	found            int64
	all              bool
}

// act handles a control that changes only the list, and reports whether it was one.
func (y *whyList) act(verb, object string) bool {
	switch verb {
	case "routine":
		y.all = !y.all
	case "earlier":
		y.extra++
	case "unfold":
		if y.open == nil {
			y.open = map[string]bool{}
		}
		y.open[object] = !y.open[object]
	default:
		return false
	}
	y.edition++
	return true
}

// update gives the list the events and findings up to the moment on show.
func (y *whyList) update(log cause.Log, findings []view.Finding) {
	source := whySource{events: log.End(), findings: len(findings), all: y.all}
	for _, f := range findings {
		source.found += f.Count + int64(f.Serial)
	}
	if source != y.madeOf {
		y.edition, y.log, y.madeOf = y.edition+1, log, source
		y.lines, y.routine = digest(log, findings, y.all)
	}
	if y.hasCause == nil || len(y.hasCause) > digestedEvents {
		y.hasCause = map[int]bool{}
	}
}

// draw lists the latest decisions in words, the newest last.
func (y *whyList) draw(t teller) app.HTMLDiv {
	l, shown := t.l, y.lines[max(0, len(y.lines)-whyPage*(1+y.extra)):]
	var items []app.UI
	for _, line := range shown {
		items = append(items, y.line(t, line))
	}
	if len(items) == 0 {
		items = append(items, app.Li().Class("label").Text(l.Say(words.NoEvents)))
	}
	routineLabel := l.Say(words.ShowRoutine, y.routine)
	if y.all {
		routineLabel = l.Say(words.HideRoutine)
	}
	return app.Div().ID("why").Class("why", "scroll").TabIndex(0).Role("region").Aria("label", l.Say(words.Why)).Body(app.Div().Body(
		control("earlier", "").ID("why-earlier").Class("link").Hidden(len(shown) == len(y.lines)).Text(l.Say(words.EarlierLines)),
		app.Ol().Class("told").Body(items...),
		control("routine", "").ID("why-routine").Class("link").Hidden(y.routine == 0).Text(routineLabel),
	))
}

func (y *whyList) line(t teller, line whyLine) app.UI {
	log, key := y.log, itemKey(line.Item)
	if y.keys != nil {
		key = y.keys[line.Index]
	}
	var controls, details []app.UI
	unfold := func(name, label string) bool {
		controls = append(controls, control("unfold", name).ID("unfold-"+name).Class("ask").Aria("expanded", y.open[name]).Text(label))
		return y.open[name]
	}
	if _, isFinding := line.Event.(view.Finding); !isFinding {
		if _, known := y.hasCause[line.Index]; !known {
			y.hasCause[line.Index] = len(log.Of(line.Index)) > 0
		}
		if y.hasCause[line.Index] && unfold(key, t.l.Say(words.AskWhy)) {
			details = append(details, app.P().Class("label").Text(t.l.Say(words.LedUpToIt)), t.list(log.Chain(line.Index)).Class("chain"))
		}
	}
	if n := len(line.alike); n > 0 && unfold(key+"-alike", t.l.Say(words.AlikeEvents, n)) {
		details = append(details, t.list(line.alike[:min(n, mostAlike)]).Class("alike"),
			optional(n > mostAlike, app.P().Class("label").Text(t.l.Say(words.AlikeOmitted, n-mostAlike))))
	}
	return t.item(line.Item, controls, details).ID("why-" + key)
}
