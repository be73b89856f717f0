//go:build long

package e2e

import (
	"fmt"
	"testing"

	"github.com/glasslog/glasslog/internal/app/preset"
	"github.com/glasslog/glasslog/internal/core/sim"
)

func TestEveryPresetInTheBrowser(t *testing.T) {
	p := openSite(t, "sandbox/")
	for _, chosen := range preset.All {
		lab := sim.New(sim.Options{Seed: 1})
		if _, err := lab.Run(chosen.Script); err != nil {
			t.Fatal(err)
		}
		p.click("#preset-" + chosen.ID)
		if chosen.Live {
			p.until(fmt.Sprintf(`document.querySelector("#ledger-acked").textContent > %d`, lab.Ledger().Acked))
		} else {
			p.awaitText("#hash", lab.TraceHash())
		}
		p.wantCount("#scrollback .failure", 0)
		p.photograph("preset-" + chosen.ID)
	}
}

func TestTheSandboxsViewsByKeyboard(t *testing.T) {
	p := openSite(t, "sandbox/")
	p.tabAndEnter("#preset-quiet", "#form-producer")
	p.paste("#field-settings", "acks=1")
	p.tabAndEnter("#form-submit")
	p.until(`document.querySelector("#ledger-acked").textContent > 16`)
	p.tabAndEnter("#play", "#tab-settings")
	p.choose("#settings-owner", "Producer shop2")
	p.awaitText(`[data-setting="enable.idempotence"]`, "follows from other settings")
	p.wantCount("#settings .alter", 0)
	p.inspect("forms")

	p.choose("#settings-owner", "Broker 2")
	p.tabTo("#settings-search")
	p.keys("log.cleanup.policy")
	p.until(`document.querySelectorAll("#settings li").length === 1`)
	p.tabAndEnter("#settings .alter")
	p.paste("#setting-value", "compact, delete")
	p.enter()
	p.awaitText("#settings .badge", "set on this broker")
	p.wantText("#settings samp", "compact,delete")

	p.click("#tab-terminal")
	p.paste("#command", "lab expect events.")
	p.tab()
	p.inspect("completion")
}

func TestTheReferencesViews(t *testing.T) {
	p := openSite(t, "reference/")
	p.inspect("reference")
	for name, search := range map[string]string{"settings": "compression", "commands": "reassign", "errors": "replicas", "glossary": "leader"} {
		p.click(`.reference nav a[href="/reference/` + name + `/"]`)
		p.await(`article[data-section="` + name + `"]`)
		p.paste("#reference-search", search)
		p.await("#entries > .see")
		p.inspect("reference-" + name)
	}
	p.open("reference/partitioner/")
	p.inspect("calculator")
	p.open("planner/?peak=100000000&speed=100&size=100MB&retention=3650d&outage=3650d&headroom=0&brokers=1000")
	p.wantCount("#plan .warning", 3)
	p.inspect("planner-at-its-limits")
}
