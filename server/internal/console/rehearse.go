package console

import (
	"strings"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	lab "github.com/glasslog/glasslog/internal/app"
	"github.com/glasslog/glasslog/internal/app/words"
	"github.com/glasslog/glasslog/internal/core/sim"
	"github.com/glasslog/glasslog/internal/share"
	"github.com/glasslog/glasslog/server/internal/console/rehearsal"
)

const mostScriptShown = 20_000

// rehearsePage gives way to the sandbox at once if it is asked to, unless there is something to say first.
func (v *visit) rehearsePage() error {
	if v.cluster.Trouble != nil {
		return v.cluster.Trouble
	}
	if v.query.Has("topic") {
		if _, err := v.topic(); err != nil {
			return err
		}
	}
	copied := rehearsal.Write(v.l, rehearsal.Source{Cluster: v.cluster, Settings: v.surveyor.BrokerSettings(v.ctx(), v.cluster), Topic: v.query.Get("topic")})
	run := share.Run{Seed: 1, Script: copied.Script, Engine: sim.Version}
	if v.query.Has("download") {
		return v.download("rehearsal.lab", []byte(run.File()))
	}
	var open, obstacle app.UI
	switch fragment := run.Fragment(); {
	case v.course.Asset("app.wasm.gz") == "":
		obstacle = app.P().ID("obstacle").Class("note", "risk").Text(v.say(words.NoSandbox))
	case len(fragment) > share.MaxFragmentBytes:
		obstacle = app.P().ID("obstacle").Class("note", "risk").Text(v.say(words.LinkTooLongToRehearse, words.Size(share.MaxFragmentBytes)))
	default:
		// The script follows this link. A redirect would put it in a header, where proxies allow a few kilobytes.
		open = link("/sandbox/#"+fragment, v.say(words.OpenInSandbox)).ID("open").Class("button", "primary").
			DataSet("follow", v.query.Has("open") && len(copied.Gaps) == 0)
	}
	var gaps []app.UI
	for _, gap := range copied.Gaps {
		gaps = append(gaps, app.Li().Text(gap))
	}
	shown := strings.ToValidUTF8(copied.Script[:min(len(copied.Script), mostScriptShown)], "")
	return v.draw(page{title: v.say(words.Rehearse), section: "rehearse", class: "narrow", address: v.here("open", "")},
		heading(app.H1().Text(v.say(words.Rehearse))),
		app.P().Text(v.say(words.RehearseLead)),
		obstacle,
		app.Div().Class("row").Body(open, link(v.here("download", "script"), v.say(words.DownloadLab)).ID("download").Class("button")),
		card(v.say(words.NotCarried), when(len(gaps) > 0, app.Ul().ID("gaps").Class("cases", "risk").Body(gaps...)), app.P().Text(v.say(words.AlwaysDiffers))),
		card(v.say(words.TheScript), app.Div().ID("script").TabIndex(0).Role("group").Aria("label", v.say(words.TheScript)).Body(lab.Listing(shown)),
			when(len(shown) < len(copied.Script), remark(v.say(words.ScriptCut)))),
	)
}
