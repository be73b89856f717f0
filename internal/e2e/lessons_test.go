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

func TestLesson1ByClicking(t *testing.T) {
	p := openSite(t, "")
	p.inspect("home")
	p.click(`a[href="/lessons/offsets/"]`, "#choice-predict-shared-kept")
	p.next("create")
	p.click("#action-create-small", "#action-create-large", "#action-create-describe", "#action-create-configs")
	p.wantCount(".tile", 18)
	p.wantIn("#scrollback .output", "PartitionCount: 12", "retention.ms=604800000")

	p.next("explain-create")
	p.next("write")
	p.click("#action-write-first", "#action-write-second", "#action-write-list", "#action-write-dump")
	p.wantText(".tile.filled strong", "6\n8")
	p.wantText(`[data-partition="orders.created.v1-6"] .cell .caption`, "order-1001\norder-1001\norder-1001")
	p.wantText(`[data-partition="orders.created.v1-8"] .cell .caption`, "key1\nkey1\nkey1")

	p.next("explain-files")
	p.next("read")
	p.click("#action-read-once")
	p.wantCount(".goals .met", 1)
	p.click("#action-read-again")
	p.wantIn("#scrollback .output", "Partition:6|Offset:0|order-1001|created", "Partition:8|Offset:0|key1|hello")
	p.inspect("offsets")
	p.next("explain")
	p.wantIn("#reveal", "You were right")
	p.click("#tile-order-event-3")
	p.wantCount(`[data-partition="order-event-3"]`, 1)

	p.next("refuse")
	p.click("#action-refuse-duplicate", "#action-refuse-four-copies")
	p.wantIn("#why", "TOPIC_ALREADY_EXISTS", "INVALID_REPLICATION_FACTOR")
	p.next("compare")
	p.click("#compare-compare")
	p.wantText(`[data-figure="console.read"] td`, "4\n0")
	p.next("challenge")
	p.meetChallenge("offsets")
	p.next("end")
	p.click(`a[href="/lessons/lost-write/"]`)
	p.await(`[data-partition="orders-0"]`)
	p.wantCount(".tile", 0)
}
