package app

import (
	"strconv"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/glasslog/glasslog/internal/app/cause"
	"github.com/glasslog/glasslog/internal/app/words"
	"github.com/glasslog/glasslog/internal/core/sim"
	"github.com/glasslog/glasslog/internal/core/view"
)

// openStory selects a record, here and on the stage, and takes the reader to its story.
func (w *workbench) openStory(ref view.RecordRef) {
	w.reveal(ref)
	w.followSelection()
	w.afterDrawing("#story-title", func(title app.Value) {
		title.Call("focus", map[string]any{"preventScroll": true})
		title.Call("closest", ".inspectors").Call("scrollIntoView", map[string]any{"block": "nearest"})
	})
}

// followSelection opens the story of a record that has just been selected, wherever that was, and
// goes back to the tab before once none is.
func (w *workbench) followSelection() {
	s := &w.inspecting
	if w.record == s.selected {
		return
	}
	if s.selected = w.record; w.record != nil && w.tab != storyTab {
		s.beforeStory, w.tab = w.tab, storyTab
	} else if w.record == nil && w.tab == storyTab {
		w.tab = s.beforeStory
	}
	w.afterDrawing("#panel:has(.story)", func(panel app.Value) {
		panel.Set("scrollTop", 0)
		// A click on a cell asks for its causes, which may be off the screen. An arrow key does not.
		if panel.Call("querySelector", ".chain").Truthy() && !app.Window().Get("document").Call("querySelector", ":focus-visible").Truthy() {
			panel.Call("scrollIntoView", map[string]any{"block": "nearest"})
		}
	})
}

func (w *workbench) storyPanel() app.UI {
	w.inspecting.story.refresh(w.session, *w.record, (*sim.Lab).Story)
	story := w.inspecting.story.value
	story.Ref = *w.record // a run that has crashed tells nothing
	var log cause.Log
	w.session.Shown().Inspect(func(lab *sim.Lab) { log.First, log.Events = lab.History() })
	t := w.teller()
	if t.clock = words.ExactClock; w.session.Past() {
		t.later = func(item cause.Item) bool {
			_, isStep := item.Event.(view.Step)
			return item.AtMs > w.picture.Cluster.AtMs || item.Index > w.picture.EventCount || !isStep && item.Index == w.picture.EventCount
		}
	}
	return w.listening().Body(drawStory(t, story, log, w.presentNote()))
}

// drawStory shows the chain of causes of each of a record's fates, its copies and its history.
func drawStory(t teller, story view.Story, log cause.Log, note app.UI) app.UI {
	l := t.l
	var sections []app.UI
	section := func(id string, heading words.Phrase, body ...app.UI) {
		sections = append(sections, app.Div().ID(id).Body(append([]app.UI{app.H4().Text(l.Say(heading))}, body...)...))
	}
	remark := func(shown bool, text words.Phrase) app.UI {
		return optional(shown, app.P().Class("label").Text(l.Say(text)))
	}
	for _, fate := range story.Fates {
		section("chain-"+string(fate), words.WhyItIs[fate], remark(story.Partial, words.StoryPartial), t.list(log.Explain(story.Steps, fate)).Class("chain"))
	}
	sections = append(sections, app.Div().ID("story-copies").Body(
		copiesTable(l, story.Copies), remark(len(story.Copies) == 0, words.StoryNoCopies), remark(story.Compacted, words.StoryCleaned)))
	section("story-history", words.StoryHistory,
		remark(!story.Followed, words.StoryUnknown), remark(story.Partial, words.StoryPartial), t.list(cause.Steps(story.Steps)))
	var content string
	if r := story.Row; r != nil && r.Marker {
		_, marker := fate(r.Record)
		content = l.Say(marker)
	} else if r != nil {
		content = l.Say(words.StoryContent, quotedOrNull(r.Key, r.HasKey), quotedOrNull(r.Value, !r.Tombstone))
	}
	return app.Div().Class("story").Body(
		app.Header().Class("row").Body(
			app.H3().ID("story-title").TabIndex(-1).Text(storyTitle(l, story.Ref)),
			span("label", content),
			control("reveal", "").ID("story-reveal").Class("link").Text(l.Say(words.StoryOnStage)),
			control("deselect", "").ID("story-close").Class("link").Text(l.Say(words.StoryClose)),
		),
		note,
		app.Div().Class("sections").Body(sections...),
	)
}

func storyTitle(l words.Language, ref view.RecordRef) string {
	switch {
	case ref.ID != "":
		return l.Say(words.StoryOfID, ref.ID)
	case ref.Offset < 0:
		return l.Say(words.StoryOfLost, ref.TopicPartition)
	}
	return l.Say(words.StoryOfPlace, ref.Offset, ref.TopicPartition)
}

func copiesTable(l words.Language, copies []view.Copy) app.UI {
	table := newStageTable(l, "copies", l.Say(words.StoryCopies), words.CopyColumns)
	for _, c := range copies {
		kept := words.CopyCached
		if c.Synced {
			kept = words.CopySynced
		}
		table.add(app.Text(strconv.Itoa(int(c.Broker))), c.TopicPartition, c.Offset, c.Epoch, listOf([]string{
			only(c.Leader, l.Say(words.Leader)), l.Say(kept), only(c.Visible, l.Say(words.CopyVisible)), only(!c.Up, l.Say(words.CopyDown)),
			only(c.Aborted, l.Say(words.RecordAborted)), only(c.Open, l.Say(words.RecordOpen)),
		}))
	}
	return table.draw()
}
