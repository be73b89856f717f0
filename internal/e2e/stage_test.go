package e2e

import (
	"fmt"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

func (p *page) focusOn(selector string) {
	p.t.Helper()
	evaluate[bool](p, fmt.Sprintf("document.querySelector(%q).focus(), true", selector))
}

func (p *page) strike(keys ...string) {
	p.t.Helper()
	for _, key := range keys {
		p.keys(key)
		p.settle()
	}
}

func TestStageFaultsByClickAndKey(t *testing.T) {
	p := openSite(t, "sandbox/")
	p.run(`lab cluster --brokers 5 --controllers 3
kafka-topics.sh --create --topic orders --replica-assignment 1:2:3:4:5
lab produce shop --topic orders --rate 2 --keys a,b,c --config acks=1
lab wait 3s`)
	p.click("#process-2", "#fault-kill")
	p.wantCount(`#fault-kill[aria-disabled="true"]`, 1)
	p.wantIn("#milestone", "broker 2", "killed")
	p.focusOn("#process-2")
	p.strike(kb.ArrowRight, "f", kb.ArrowRight, "i", kb.ArrowRight)
	p.focusOn("#fault-peer")
	p.strike(kb.ArrowDown, kb.ArrowDown, kb.ArrowDown, kb.ArrowDown, kb.Tab, "o")
	p.wantIn("#scrollback .command", "lab kill 2\nlab freeze 3\nlab isolate 4\nlab hold 5 1")
	p.run("lab wait 50s")
	p.wantCount("#process-2.failure, #process-3.frozen, #process-4.isolated, #process-5.lagging", 4)
	p.wantIn(`[data-broker="5"]`, "behind the leader")
	p.inspect("faults")

	p.click("#fault-close")
	at := evaluate[[2]float64](p, `{
		const line = document.querySelector('.links [data-on="1 5"] path');
		line.scrollIntoView({block: "center"});
		const middle = line.getPointAtLength(line.getTotalLength() / 2).matrixTransform(line.getScreenCTM());
		[middle.x, middle.y] }`)
	p.do("clicking a link", chromedp.MouseClickXY(at[0], at[1]))
	p.click("#fault-delay", "#fault-heal")
	p.wantIn("#scrollback .command", "lab delay 1 5 500ms\nlab heal")
	p.wantCount(".links .risk, .isolated", 0)
}

func TestStageGroupsTransactionsAndTable(t *testing.T) {
	p := openSite(t, "sandbox/")
	p.run(`kafka-topics.sh --create --topic orders --partitions 1
lab consume bill --topic orders --group billing --members 2 --config auto.commit.interval.ms=20000 --config auto.offset.reset=earliest
lab produce a --topic orders --count 2 --keys a,b
lab until offset.billing.orders-0.committed == 2
lab produce b --topic orders --count 1 --key a --tombstones
lab wait 1s
lab produce c --topic orders --count 2 --key c --txn --abort
lab wait 1s
lab produce d --topic orders --count 1 --key d --txn
lab wait 1s
lab produce e --topic orders --count 9 --key e --txn --hang-at 3
lab wait 1s`)
	for class, want := range map[string]int{"tombstone": 1, "aborted": 2, "marker": 2, "open": 3} {
		p.wantCount(`[data-broker="1"] .cell.`+class, want)
	}
	p.wantIn(".transactions", "last stable offset 8")
	p.wantIn(`[data-reader="billing"]`, "committed 2", "position 11", "9 would repeat", "lag 9")
	p.wantIn(`[data-group="billing"]`, "Stable", "orders 0", "no partitions")
	p.click(`[data-broker="2"] .cell[data-on="1"]`)
	p.wantCount(".cell.selected", 3)
	p.strike(kb.ArrowRight)
	p.wantIn("#picked", "offset 2", "tombstone")
	p.inspect("transactions")

	p.wantCount(".tile", 0)
	p.click("#show-internal")
	p.await("#tile-__consumer_offsets-0")
	p.click("#show-internal", "#show-table", "#show-key")
	p.wantText(`[data-table="readers"] td:nth-child(n+4)`, "11\n2\n9\n9")
	p.wantCount(`[data-table="records"] tbody tr`, 11)
	p.inspect("table")
}

func TestStageZoomsAndPans(t *testing.T) {
	p := openSite(t, "sandbox/")
	p.run(`kafka-topics.sh --create --topic orders --partitions 60
lab produce shop --topic orders --partition 7 --count 20000 --key-count 5
lab consume c --topic orders --group billing --members 12
lab until ledger.acked == 20000
lab wait 10s`)
	const card = `[data-partition="orders-7"] `
	p.await(card + `.cell[data-on="19999"]`)
	p.click(card + `[data-on="start"]`)
	p.wantCount(card+`.cell[data-on="0"]`, 3)
	p.click(card + ".whole input")
	p.wantIn(card+".offset", "999")
	p.click(card + `[data-on="out"]`)
	p.inspect("zoom")
	p.focusOn(card + ".lanes")
	p.strike("-", "-", "-", "-", "-")
	p.wantCount(card+".cell", 0)
	p.wantCount(card+`[data-on="out"][aria-disabled="true"]`, 1)
	p.photograph("whole-log")
}

func TestStageShowsOnAPhoneWhatAButtonDid(t *testing.T) {
	p := openSite(t, "lessons/lost-write/")
	p.do("resizing", chromedp.EmulateViewport(390, 844))
	p.settle()
	p.click("#choice-predict-all")
	p.next("write")
	inSight := func(selector string) {
		t.Helper()
		p.until(fmt.Sprintf(`(e => (r => e.contains(document.elementFromPoint(r.x + r.width/2, r.y + r.height/2)))(e.getBoundingClientRect()))(document.querySelector(%q))`, selector))
	}
	p.click("#action-write-hold")
	inSight("#process-1")
	p.click("#action-write-produce")
	inSight(`[data-broker="1"] .cell`)
	inSight("#action-write-produce")
	p.wantIn("#sheet", "confirmed 10")
	p.photograph("sheet")
	p.click("#sheet-close")
	p.wantCount("#sheet", 0)
}

func TestStageFoldsHealthyPartitionsAndShowsWhereRecordsFlow(t *testing.T) {
	p := openSite(t, "sandbox/")
	p.run(`kafka-topics.sh --create --topic orders --partitions 6
lab consume bill --topic orders --group billing --members 3 --work 150ms
lab wait 5s
lab produce shop --topic orders --rate 20 --key-count 30 --hot whale --share 50
lab wait 20s`)
	p.wantCount(".partition", 4)
	p.wantCount(".partition [data-broker]", 4)
	p.wantCount(`.tile .share[width="100%"]`, 1)
	p.wantIn(".tile .lag", "lag ")
	p.wantCount(".flows path", 2)
	p.inspect("partitions")
	p.click(`[data-partition="orders-1"] .legend`)
	p.wantCount(`[data-partition="orders-1"] [data-broker]`, 3)
	p.run("lab stop shop\nlab kill bill-1; lab kill bill-2; lab kill bill-3\nlab wait 2s")
	p.wantCount(".flows path", 0)
}

func TestStageShowsStragglersCutsAndDuplicates(t *testing.T) {
	p := openSite(t, "sandbox/")
	p.run(`kafka-topics.sh --create --topic orders --replica-assignment 1:2:3
lab produce shop --topic orders --count 3 --keys a,b,c
lab wait 1s
lab produce shop --topic orders --count 1 --resend
lab wait 1s
lab hold 1 2; lab hold 1 3
lab produce hasty --topic orders --count 4 --key d --config acks=1
lab wait 8s`)
	p.wantCount(`[data-broker="1"] .cell.duplicate`, 2)
	p.wantCount(".ring", 2)
	p.wantIn(`[data-broker="2"]`, "behind for 8 s; limit 30 s")
	p.inspect("stragglers")
	p.run("lab kill 1\nlab heal\nlab wait 12s\nlab start 1\nlab wait 5s")
	p.wantCount(".ring", 0)
	p.wantCount(`[data-broker="1"] .cut rect`, 2)
	p.wantIn(`[data-broker="1"]`, "truncated offsets 4 to 7")
	p.photograph("cut")
	p.run("lab wait 20s")
	p.wantCount(".cut", 0)
}
