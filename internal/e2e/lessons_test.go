package e2e

import "testing"

func TestLesson5ByClicking(t *testing.T) {
	p := openSite(t, "lessons/lost-write/")
	p.wantCount(`#next[aria-disabled="true"]`, 1)
	p.click("#choice-predict-all")
	p.next("write")
	p.wantCount(`#next[aria-disabled="true"]`, 1)
	p.click("#hint-write", "#action-write-hold", "#action-write-produce")
	p.wantCount(".goals .met", 1)
	p.wantCount(`[data-broker="1"] .cell.unreplicated`, 10)
	p.wantCount(`[data-broker="2"] .cell`, 0)
	p.wantText(".partition .isr", "ISR 3 of 3, minimum 2")
	p.wantCount(".messages .held", 2)
	p.inspect("held")

	p.next("crash")
	p.click("#action-crash-kill", "#action-crash-release")
	p.next("explain")
	p.wantText("#ledger-acked", "10")
	p.wantText("#ledger-lost", "10")
	p.wantCount(`[data-broker="1"] .cell.lost`, 10)
	p.wantText(`[data-broker="1"] .badge`, "Down")
	p.wantText(`[data-broker="2"] .badge`, "Leader\nISR")
	p.wantText(".partition .isr", "ISR 2 of 3, minimum 2")
	p.wantIn("#reveal", "All ten", "Not this time", "10 of them are gone")
	p.wantIn("#why", "fenced broker 1: no heartbeat for 9 s", "Broker 2 leads orders-0 in epoch 1")
	p.wantIn("#scrollback .command", "lab hold 3 1\nlab wait 1s\n", "lab kill 1\nlab heal\nlab wait 12s")
	p.inspect("lost")

	p.next("return")
	p.click("#action-return-start")
	p.wantCount(".cell", 0)
	p.wantIn("#why", "Broker 1 cut offsets 0 to 9 from orders-0")
	p.next("explain-return")

	p.next("compare")
	p.click("#compare-compare")
	p.wantText(`[data-figure="ledger.acked"] td`, "10\n10")
	p.wantText(`[data-figure="ledger.lost"] td`, "10\n0")
	p.click("#column-compare-1")
	p.wantIn(".banner", "acks=all")
	p.wantText("#ledger-lost", "0")
	p.wantCount(".cell:not(.lost, .unreplicated)", 30)
	p.inspect("compare")
	p.click("#column-compare-0")
	p.wantText("#ledger-lost", "10")

	p.next("compare-zero")
	p.click("#compare-compare-zero")
	p.wantText(`[data-figure="ledger.unknown"] td`, "0\n10")
	p.next("challenge")
	p.meetChallenge("lost-write")
	p.next("end")

	p.click("#start-over")
	p.await(`[data-step="predict"]`)
	p.wantText("#ledger-sent", "0")
}

// meetChallenge checks that the starter fails and that the lesson's solution passes.
func (p *page) meetChallenge(id string) {
	p.t.Helper()
	p.click("#check-challenge")
	p.wantIn("#verdict", "Not yet")
	_, all := siteParts(p.t)
	for _, lesson := range all {
		if lesson.ID == id {
			p.paste("#answer", lesson.Step("challenge").Task.Solution)
		}
	}
	p.click("#check-challenge")
	p.wantIn("#verdict", "Passed")
	p.until(`document.querySelector("#verdict").getBoundingClientRect().bottom <= document.querySelector(".guide footer").getBoundingClientRect().top`)
	p.wantCount(".goals li:not(.met)", 0)
	p.inspect("challenge-" + id)
}
