package app

import (
	"strconv"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/glasslog/glasslog/internal/core/sim"
	"github.com/glasslog/glasslog/internal/core/view"
)

// listening is the outermost element of a panel, which hears all its controls and fields.
func (w *workbench) listening() app.HTMLDiv {
	return app.Div().OnClick(w.inspectorClicked).OnChange(w.inspectorChanged)
}

// inspectorClicked handles the controls of the ledger and the inspectors.
func (w *workbench) inspectorClicked(ctx app.Context, e app.Event) {
	s, verb, object := &w.inspecting, nearest(e, "data-do"), nearest(e, "data-on")
	if nearest(e, "aria-disabled") == "true" {
		verb = ""
	}
	number, _ := strconv.ParseInt(object, 10, 64)
	switch verb {
	case "fate":
		w.explainFate(view.Fate(object))
	case "finding":
		w.explainFinding(int(number))
	case "event":
		w.session.ShowEvent(int(number))
		w.keepLineInFocus(e)
	case "moment":
		w.session.ScrubTo(number)
		w.keepLineInFocus(e)
	case "record":
		w.openStory(s.records.rowNamed(object))
	case "reveal":
		w.reveal(*w.record)
	case "deselect":
		w.record = nil
		w.afterDrawing(`.tab[aria-pressed="true"]`, func(handle app.Value) { handle.Call("focus") })
	case "records":
		s.records.turn(object)
		w.showOffset()
	case "files":
		s.files.turn(object)
	case "download":
		w.downloadFile()
	case "chart-table":
		s.chartsAsTable = !s.chartsAsTable
	default:
		if !s.why.act(verb, object) {
			ctx.PreventUpdate()
			return
		}
		w.keepLineInFocus(e)
	}
	w.changed()
}

// keepLineInFocus follows a control of the Why list, whose lines shift as the list changes.
func (w *workbench) keepLineInFocus(e app.Event) {
	if !e.Get("target").Call("closest", "#why").Truthy() {
		return
	}
	selector := "#why [data-do=" + strconv.Quote(nearest(e, "data-do")) + "][data-on=" + strconv.Quote(nearest(e, "data-on")) + "]:not([hidden])"
	w.afterDrawing("#why", func(list app.Value) {
		pressed := list.Call("querySelector", selector)
		if !pressed.Truthy() {
			list.Call("focus")
			return
		}
		pressed.Call("focus")
		if line := pressed.Call("closest", "li"); line.Truthy() {
			line.Call("scrollIntoView", map[string]any{"block": "nearest"})
		}
	})
}

func (w *workbench) explainFinding(serial int) {
	var findings []view.Finding
	w.session.Shown().Inspect(func(lab *sim.Lab) { findings = lab.Findings() })
	for _, f := range findings {
		if f.Serial == serial {
			w.openStory(f.Example)
		}
	}
}

// inspectorChanged handles the fields of Records and Files.
func (w *workbench) inspectorChanged(_ app.Context, e app.Event) {
	field, value := nearest(e, "data-field"), e.Get("target").Get("value").String()
	if w.tab == filesTab {
		w.inspecting.files.change(field, value)
	} else {
		w.inspecting.records.change(field, value)
		w.showOffset()
	}
	w.changed()
}

// showOffset puts the offset into its field, which go-app would not empty.
func (w *workbench) showOffset() {
	app.Window().GetElementByID("records-offset").Set("value", w.inspecting.records.typed)
}

func chooser(panel, field, label string, offers []offer, chosen string) app.UI {
	return labelled(label, choose(panel+"-"+field, chosen, offers).Attr("data-field", field))
}

// turnButton turns a panel's page.
func turnButton(panel, to, label string, enabled bool) app.UI {
	return control(panel, to).ID(panel+"-"+to).Class("turn").Aria("disabled", !enabled).Text(label)
}
