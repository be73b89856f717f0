package e2e

import (
	"fmt"
	"testing"

	"github.com/chromedp/chromedp/kb"
)

// tabTo presses Tab until the focus is on what the selector names. Every stop must show the focus.
func (p *page) tabTo(selector string) {
	p.t.Helper()
	const mostStops = 120
	for range mostStops {
		if evaluate[bool](p, fmt.Sprintf("document.activeElement.matches(%q)", selector)) {
			return
		}
		p.keys(kb.Tab)
		if hidden := evaluate[string](p, `(e => {
			const ringed = e => e && (s => s.outlineStyle !== "none" || s.boxShadow !== "none")(getComputedStyle(e));
			return e === document.body || ringed(e) || ringed(e.parentElement) ? "" : e.outerHTML.slice(0, 200);
		})(document.activeElement)`); hidden != "" {
			p.t.Errorf("the focus does not show on %s", hidden)
		}
	}
	p.t.Fatalf("Tab does not reach %s", selector)
}

func (p *page) tabAndEnter(selectors ...string) {
	p.t.Helper()
	for _, selector := range selectors {
		p.tabTo(selector)
		p.enter()
		p.settle()
	}
}

func TestPlayingByKeyboardAlone(t *testing.T) {
	p := openSite(t, "lessons/lost-write/")
	p.tabAndEnter(".skip", "#choice-predict-none", "#next", "#action-write-hold", "#action-write-produce", "#next")
	p.await(`[data-step="crash"]`)
	p.wantText("#ledger-acked", "10")

	p.tabTo("[data-process]")
	for !evaluate[bool](p, `document.activeElement.id === "process-1"`) {
		p.strike(kb.ArrowRight)
	}
	p.strike("k", "h")
	p.wantIn("#scrollback .command", "lab kill 1\nlab heal")

	p.tabTo("[data-ruler]")
	p.strike(kb.ArrowRight, kb.ArrowRight)
	p.wantIn("#picked", "offset 1,")

	before := p.text(".clock")
	p.tabAndEnter("#play")
	p.until(fmt.Sprintf(`document.querySelector(".clock").textContent !== %q`, before))
	p.enter()
	p.await(`#play[aria-label="Play"]`)
}

func TestTheThemeIsKeptAndMotionCanBeReduced(t *testing.T) {
	p := openSite(t, "sandbox/")
	ground := func() string { return evaluate[string](p, "getComputedStyle(document.body).backgroundColor") }
	light := ground()
	p.tabAndEnter("#theme", "#theme")
	dark := ground()
	p.open("sandbox/")
	if now := ground(); dark == light || now != dark {
		t.Errorf("the ground was %s, then %s, and after a reload is %s", light, dark, now)
	}

	p.run("lab delay 1 controller 10s\nlab wait 4s")
	const place = `document.querySelector(".messages circle").cx.baseVal.value`
	p.prefer("prefers-reduced-motion", "reduce")
	p.run("lab wait 100ms")
	before := evaluate[float64](p, place)
	p.run("lab wait 1s")
	if after := evaluate[float64](p, place); after != before {
		t.Errorf("with reduced motion, a message went from x=%v to x=%v", before, after)
	}
}
