package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/glasslog/glasslog/internal/codec"
	"github.com/glasslog/glasslog/internal/core/sim"
)

// lostWrite is a run in two parts. Between them the leader dies with records that only it has.
const (
	beforeTheKill = `kafka-topics.sh --create --topic orders --replica-assignment 1:2:3
lab produce early --topic orders --keys a,b,c --count 3
lab wait 2s
lab hold 1 2
lab hold 1 3
lab produce shop --topic orders --keys a,b,c --count 4 --config acks=1
lab wait 3s
`
	fromTheKill = "lab kill 1\nlab heal\nlab wait 12s\n"
)

func hashOf(t *testing.T, seed uint64, script string) string {
	t.Helper()
	lab := sim.New(sim.Options{Seed: seed, Codecs: codec.All})
	if _, err := lab.Run(script); err != nil {
		t.Fatal(err)
	}
	return lab.TraceHash()
}

// onTimeline presses keys with the focus on the timeline.
func (p *page) onTimeline(keys string, modifiers ...chromedp.Modifier) {
	p.t.Helper()
	evaluate[bool](p, `document.querySelector("#scrub").focus(), true`)
	p.do("typing", chromedp.KeyEvent(keys, chromedp.KeyModifiers(modifiers...)))
	p.settle()
}

// scrubTo clicks on the timeline, a fraction of the way along.
func (p *page) scrubTo(fraction float64) {
	p.t.Helper()
	at := evaluate[[2]float64](p, fmt.Sprintf(`(r => [r.x + r.width * %v, r.y + 9])(document.querySelector("#track").getBoundingClientRect())`, fraction))
	p.do("scrubbing", chromedp.MouseClickXY(at[0], at[1]))
	p.settle()
}

func TestRewindForkAndCompare(t *testing.T) {
	const seed = 5
	p := openSite(t, fmt.Sprintf("sandbox/?seed=%d", seed))
	p.run(beforeTheKill + fromTheKill)
	whole := hashOf(t, seed, beforeTheKill+fromTheKill)
	p.wantText("#hash", whole)
	p.wantText("#ledger-lost", "4")
	p.wantIn("#track", "hold", "kill 1", "2 elected")

	t.Log("rewinding, and playing the recording to the same hash")
	const place = `Math.round(document.querySelector("#step-back").getBoundingClientRect().y)`
	present := evaluate[int](p, place)
	p.onTimeline(kb.Home)
	if past := evaluate[int](p, place); past != present {
		t.Errorf("the buttons moved from under the pointer: from y=%d to y=%d", present, past)
	}
	p.wantText("#hash", hashOf(t, seed, ""))
	p.wantText("#ledger-sent", "0")
	p.wantIn("#when", "This is the past")
	p.scrubTo(0.5)
	p.wantText("#ledger-acked", "7")
	p.wantText("#ledger-lost", "0")
	p.click("#jump")
	p.await(`#scrub[aria-valuetext*="2 elected"]`)
	p.click("#present")
	p.wantText("#hash", whole)

	t.Log("replaying the same commands from the past, to the same hash")
	p.toTheKill()
	p.wantText("#hash", hashOf(t, seed, beforeTheKill))
	p.paste("#command", strings.TrimSpace(fromTheKill)) // not run, which waits for the terminal to differ
	p.enter()
	p.await(`#run-2[aria-pressed="true"]`)
	p.settle()
	p.wantText("#hash", whole)
	p.click("#compare-with-1")
	p.wantIn(".summary", "the same commands and the same events")
	p.click("#versus-close")

	t.Log("forking with another command")
	p.toTheKill()
	p.inspect("past")
	const spared = "lab heal\nlab wait 1s\nlab kill 1\nlab wait 12s\n"
	p.run(spared)
	p.wantText("#hash", hashOf(t, seed, beforeTheKill+spared))
	p.wantText("#ledger-lost", "0")
	p.click("#run-1")
	p.wantText("#hash", whole)

	p.click("#compare-with-3")
	p.wantText("#first-command .listing", "lab kill 1\nlab heal")
	p.wantText(`#endings .differs[data-figure="lost"]`, "4\n0")
	p.wantCount("#track .mark.parting", 1)
	p.inspect("versus")
	p.click("#first-command button")
	p.wantIn("#side-0 header", "7 confirmed", "0 lost")
	if left, right := p.text("#side-0 .cluster"), p.text("#side-1 .cluster"); !strings.Contains(left, "killed") || strings.Contains(right, "killed") {
		t.Errorf("where they part, only the left run has a broker killed, but they show:\n%s\n%s", left, right)
	}
	evaluate[bool](p, `(s => (s.selectedIndex = s.length - 1, s.dispatchEvent(new Event("change"))))(document.querySelector("#speed"))`)
	p.onTimeline(" ")
	p.awaitText("#side-0 header", "4 lost")
	p.await(`#play[aria-label="Play"]`) // the clock stops at the end of the longer run
}

// toTheKill goes by keyboard to the last moment before broker 1 is killed.
func (p *page) toTheKill() {
	p.t.Helper()
	p.onTimeline(kb.Home)
	for jumps := 0; !strings.Contains(p.text("#cluster"), "killed"); jumps++ {
		if jumps == 5 {
			p.t.Fatal("jumping does not reach the kill")
		}
		p.onTimeline(kb.ArrowRight, chromedp.ModifierShift)
	}
	p.onTimeline(kb.ArrowLeft)
}

func TestALessonsCompareStepOpensBothRuns(t *testing.T) {
	p := openSite(t, "lessons/lost-write/?step=compare")
	p.click("#compare-compare")
	p.wantText(".side h3:not(.mini-stage *)", p.text("#comparison thead th"))
	p.wantIn("#first-command", "acks=1", "acks=all")
	p.wantText(`#endings [data-figure="lost"]`, "10\n0")
	p.photograph("lesson-versus")
	p.click("#column-compare-0")
	p.wantCount(".versus", 0)
	p.click("#side-by-side-compare")
	p.wantCount(".side", 2)
}
