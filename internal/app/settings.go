package app

import (
	"slices"
	"strconv"
	"strings"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/glasslog/glasslog/internal/app/session"
	"github.com/glasslog/glasslog/internal/app/words"
	"github.com/glasslog/glasslog/internal/core/config"
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/sim"
	"github.com/glasslog/glasslog/internal/reference"
)

const settingsTab tab = "settings"

// settingsChoice outlives a look at another tab.
type settingsChoice struct{ owner, search string }

func (w *workbench) settingsPanel() app.UI {
	owners := ownersIn(w.picture.Cluster)
	chosen := owners[max(0, slices.IndexFunc(owners, func(o owner) bool { return o.id() == w.settings.owner }))]
	list := &settingsList{Bench: w, Language: w.Language, Owners: owners, Owner: chosen, Past: w.session.Past(), Run: w.session.Shown().Number}
	w.session.Shown().Inspect(func(lab *sim.Lab) { list.Entries = lab.Settings(chosen.scope, chosen.name) })
	return list
}

// settingsList is a component, so that playing does not draw it again while nothing in it changes.
type settingsList struct {
	app.Compo
	Bench    *workbench
	Language words.Language
	Owners   []owner
	Owner    owner
	Entries  []proto.ConfigEntry
	Past     bool
	Run      int // the number of the one on show

	ctx       app.Context // its own: that of a form ends when the row moves
	editing   string      // the name of the setting whose form is open
	draft     string
	changed   string // the name of the setting that outcome is about
	outcome   outcome
	changedIn *session.Run
}

func (s *settingsList) OnMount(ctx app.Context) {
	s.ctx = ctx
	s.Bench.Site.shelf.fetch(ctx)
}

func (s *settingsList) Render() app.UI {
	l, choice := s.Language, &s.Bench.settings
	var owners []offer
	for _, o := range s.Owners {
		owners = append(owners, offer{o.id(), o.title(l)})
	}
	query := reference.NewQuery(choice.search)
	var set, defaults []app.UI
	for _, entry := range s.Entries {
		setting := s.Owner.setting(entry.Name)
		switch help := s.Bench.Site.shelf.book.Help(setting.Name, setting.Help, string(l)); {
		case setting.Ignored || !query.Matches(entry.Name, help, setting.Help):
		case entry.Source != proto.DefaultSource:
			set = append(set, s.row(entry, setting, help))
		default:
			defaults = append(defaults, s.row(entry, setting, help))
		}
	}
	note := func(shown bool, p words.Phrase) app.UI { return optional(shown, app.P().Class("label").Text(l.Say(p))) }
	return app.Div().ID("settings").Class("settings").Body(
		app.Div().Class("row").Body(
			choose("settings-owner", s.Owner.id(), owners).Aria("label", l.Say(words.SettingsOf)).OnChange(func(_ app.Context, e app.Event) {
				_, choice.owner = fieldOf(e)
				s.editing, s.changed = "", ""
			}),
			textField("settings-search").Type("search").Value(choice.search).Aria("label", l.Say(words.SearchSettings)).Placeholder(l.Say(words.SearchSettings)).
				OnInput(func(_ app.Context, e app.Event) { _, choice.search = fieldOf(e); s.editing = "" }),
		),
		app.Div().Body(note(s.Past, words.LatestSettings), note(s.Owner.isClient(), words.ClientsKeep), note(len(set)+len(defaults) == 0, words.NoSuchSetting)),
		app.Ul().Body(append(set, defaults...)...),
	)
}

func (s *settingsList) row(entry proto.ConfigEntry, setting *config.Setting, help string) app.UI {
	l := s.Language
	source := l.SettingSource(entry.Source)
	if source == "" && entry.Value != setting.Default {
		source = l.Say(words.FromOthers)
	}
	notes := []string{help}
	if source != "" {
		notes = append(notes, l.SettingDefault(setting)+l.Say(words.FullStop))
	}
	var change, below app.UI
	switch {
	case s.Owner.isClient():
	case setting.ReadOnly():
		notes = append(notes, l.Say(words.OnlyAtStart))
	case setting.Scope&s.Owner.scope == 0:
		notes = append(notes, l.Say(words.OnlyForCluster))
	default:
		change = app.Button().Type("button").Class("link", "alter").Aria("expanded", s.editing == entry.Name).
			OnClick(func(app.Context, app.Event) { s.toggle(entry) }, app.EventScope(entry.Name, entry.Value)).
			Body(app.Text(l.Say(words.ChangeSetting)), unseen(" "+entry.Name))
	}
	if s.editing == entry.Name {
		below = s.editor(entry, setting)
	} else if s.changed == entry.Name && s.changedIn == s.Bench.session.Shown() {
		below = s.outcome.render("setting-outcome")
	}
	return app.Li().DataSet("setting", entry.Name).Body(
		app.Div().Class("head").Body(
			s.Bench.Site.referenceLink(reference.Settings, entry.Name, entry.Name),
			app.Samp().Text(entry.Value),
			span("label", only(entry.Value == "", l.Say(words.NoValue))+l.SettingGloss(setting, entry.Value)),
			span("badge", source), change,
		),
		app.P().Class("label").Text(strings.Join(notes, " ")),
		below,
	)
}

func (s *settingsList) toggle(entry proto.ConfigEntry) {
	if s.editing == entry.Name {
		s.closeEditor()
		return
	}
	s.editing, s.draft, s.changed, s.outcome = entry.Name, entry.Value, "", outcome{}
	s.Bench.afterDrawing("#setting-value", func(field app.Value) {
		field.Call("focus")
		field.Get("form").Call("scrollIntoView", map[string]any{"block": "nearest"})
	})
}

func (s *settingsList) closeEditor() {
	s.focusRow(s.editing)
	s.editing = ""
}

func (s *settingsList) focusRow(name string) {
	s.Bench.afterDrawing("[data-setting="+strconv.Quote(name)+"] .alter", func(button app.Value) { button.Call("focus") })
}

func (s *settingsList) editor(entry proto.ConfigEntry, setting *config.Setting) app.UI {
	l := s.Language
	label := l.Say(words.NewValueOf, entry.Name)
	var field app.UI = textField("setting-value").Aria("label", label).Value(entry.Value)
	if offered := setting.Offered(); len(offered) > 0 && setting.Type != config.List {
		field = choose("setting-value", s.draft, plainOffers(offered)).Aria("label", label)
	}
	return app.Form().OnInput(func(_ app.Context, e app.Event) { _, s.draft = fieldOf(e) }).OnSubmit(s.apply).Body(
		app.Div().Class("row").Body(
			field,
			app.Button().ID("setting-apply").Class("button", "primary").Text(l.Say(words.ApplySetting)),
			optional(s.Owner.sets(entry.Source), app.Button().ID("setting-unset").Type("button").Class("button").Text(l.Say(words.UnsetSetting)).
				OnClick(func(app.Context, app.Event) { s.run(s.Owner.unsetCommand(s.editing)) })),
			app.Button().Type("button").Class("link").Text(l.Say(words.CancelSetting)).OnClick(func(app.Context, app.Event) { s.closeEditor() }),
		),
		listing(s.Owner.setCommand(entry.Name, s.draft)),
		s.outcome.render("setting-outcome"),
	)
}

// apply refuses a bad value here, where the form can keep it for mending.
func (s *settingsList) apply(_ app.Context, e app.Event) {
	e.PreventDefault()
	if _, err := config.Check(s.Owner.scope, config.Values{s.editing: s.draft}); err != nil {
		s.outcome = outcome{err.Error(), true}
		return
	}
	s.run(s.Owner.setCommand(s.editing, s.draft))
}

func (s *settingsList) run(command string) {
	name := s.editing
	s.Bench.settings.owner = s.Owner.id()
	s.Bench.typeAndReport(command, func(result outcome) {
		s.ctx.Dispatch(func(app.Context) {
			s.editing, s.changed, s.outcome, s.changedIn = "", name, result, s.Bench.session.Shown()
			s.focusRow(name) // which has moved, if it is set now and was not
		})
	})
	s.Bench.changed()
}
