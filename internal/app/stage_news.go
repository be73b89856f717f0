package app

import (
	"reflect"
	"slices"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/glasslog/glasslog/internal/app/session"
	"github.com/glasslog/glasslog/internal/app/words"
	"github.com/glasslog/glasslog/internal/core/event"
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/view"
)

// newsworthy are the kinds of event that a screen reader is told of.
var newsworthy = []string{
	"fault_injected", "process_started", "process_stopped", "process_halted", "link_held", "link_delayed", "healed",
	"topic_created", "broker_fenced", "leader_elected", "leader_lost", "isr_changed", "log_truncated", "rebalance_completed", "member_removed",
}

// latestNews words the latest milestone of a run, and any loss.
func latestNews(l words.Language, picture session.Picture) string {
	var text string
	for _, entry := range slices.Backward(picture.Events) {
		if slices.Contains(newsworthy, entry.Event.Kind()) && !aboutInternal(entry.Event) {
			text, _ = l.Event(entry)
			break
		}
	}
	if lost := picture.Cluster.Ledger.Lost; lost > 0 {
		text += " " + l.Say(words.LostSoFar, lost)
	}
	return text
}

func aboutInternal(e event.Event) bool {
	fields := reflect.ValueOf(e)
	if topic := fields.FieldByName("Topic"); topic.Kind() == reflect.String {
		return proto.IsInternalTopic(topic.String())
	}
	partition := fields.FieldByName("Partition")
	return partition.Kind() == reflect.Struct && proto.IsInternalTopic(partition.FieldByName("Topic").String())
}

// sheet is the lab as a phone shows it once a guide's button has been pressed: over the lower
// half of the screen, turned to what the button changed.
type sheet struct {
	open    bool
	waiting bool // for the button's commands to end
	before  view.Cluster
	oldNews string
}

// phone agrees with stage.css.
const phone = "(max-width: 899px)"

// showEffect is called when the button with that id has queued commands.
func (w *workbench) showEffect(id string) {
	if !app.Window().Call("matchMedia", phone).Get("matches").Bool() {
		return
	}
	w.scene.sheet = sheet{open: true, waiting: true, before: w.picture.Cluster, oldNews: w.scene.news}
	w.afterDrawing("#"+id, func(button app.Value) { button.Call("scrollIntoView", map[string]any{"block": "nearest"}) })
}

// effect is the selector of the part of the lab in which the latest commands show.
func (w *workbench) effect() string {
	before, now := w.scene.sheet.before, w.picture.Cluster
	lines := w.session.Shown().Transcript()
	nodeStruck := slices.ContainsFunc(before.Processes, func(was view.Process) bool {
		is, _ := processNamed(now, was.Name)
		return !isClient(was) && (is.State != was.State || is.Isolated != was.Isolated)
	})
	switch n := len(lines); {
	case n > 0 && (lines[n-1].Output != "" || lines[n-1].Err != nil):
		return ".inspectors"
	case nodeStruck || len(now.Links) > len(before.Links) || len(now.Topics) == 0:
		return "#cluster"
	}
	return "#rulers"
}

// sheetHeader sums the run up above the sheet.
func (w *workbench) sheetHeader() app.UI {
	s := &w.scene.sheet
	if !s.open {
		return app.Div().Class("slot")
	}
	if s.waiting && !w.session.Busy() {
		s.waiting, w.scene.news = false, latestNews(w.Language, w.picture)
		effect := w.effect()
		w.afterDrawing(effect, func(part app.Value) {
			// Scrolling the part into view would also move the page under the sheet.
			lab, header := part.Call("closest", ".lab"), app.Window().GetElementByID("sheet")
			edge, to := "top", header.Call("getBoundingClientRect").Get("bottom").Float()+6
			if effect == ".inspectors" {
				edge, to = "bottom", lab.Call("getBoundingClientRect").Get("bottom").Float()
			}
			lab.Call("scrollBy", 0, part.Call("getBoundingClientRect").Get(edge).Float()-to)
		})
	}
	figures := w.picture.Cluster.Ledger
	return app.Div().ID("sheet").Class("sheet").Body(
		app.Strong().Text(w.say(words.SheetFigures, words.Clock(w.picture.Cluster.AtMs), figures.Sent, figures.Acked, figures.Lost)),
		w.button("sheet-close", true, func() { s.open = false }).Class("link").Text(w.say(words.CloseFaults)),
		app.P().Text(only(w.scene.news != s.oldNews, w.scene.news)),
	)
}
