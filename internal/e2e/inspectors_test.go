package e2e

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	cdpbrowser "github.com/chromedp/cdproto/browser"
	"github.com/chromedp/chromedp"

	"github.com/glasslog/glasslog/internal/codec"
	"github.com/glasslog/glasslog/internal/core/shell"
)

// mishaps loses three records under acks=1, and then duplicates, repeats and skips others.
const mishaps = `kafka-topics.sh --create --topic orders --replica-assignment 1:2:3
lab consume billing --topic orders --group billing --work 20ms --config auto.offset.reset=earliest
lab produce shop --topic orders --count 8 --rate 2 --keys a,b,c --config acks=1
lab wait 5s
lab hold 1 2; lab hold 1 3
lab produce shop --topic orders --count 3 --keys a,b,c --config acks=1
lab until ledger.acked == 11
lab kill 1; lab heal
lab until ledger.lost == 3
lab produce till --topic orders --count 2 --config enable.idempotence=false
lab drop 2 till --api produce
lab wait 2s
lab consume audit --topic orders --group audit --commit before --crash-at 9 --config auto.offset.reset=earliest
lab wait 5s`

// choose picks an option of a select, as the keyboard or a finger would.
func (p *page) choose(selector, value string) {
	p.t.Helper()
	evaluate[bool](p, fmt.Sprintf(`{ const e = document.querySelector(%q); e.value = %q; e.dispatchEvent(new Event("change", {bubbles: true})) }`, selector, value))
	p.settle()
}

func (p *page) fill(selector, text string) {
	p.t.Helper()
	p.paste(selector, text)
	p.enter()
	p.settle()
}

// wantWithin needs an element to be in sight, inside a box that scrolls.
func (p *page) wantWithin(selector, box string) {
	p.t.Helper()
	edges := func(of string) [2]float64 {
		return evaluate[[2]float64](p, fmt.Sprintf(`(r => [r.top, r.bottom])(document.querySelector(%q).getBoundingClientRect())`, of))
	}
	if inner, outer := edges(selector), edges(box); inner[0] < outer[0]-1 || inner[1] > outer[1]+1 {
		p.t.Errorf("%s spans %v, and %s only %v", selector, inner, box, outer)
	}
}

func TestOneClickLeadsFromAFateToItsCauses(t *testing.T) {
	p := openSite(t, "sandbox/")
	p.run(mishaps)
	p.click("#ledger-lost")
	p.wantText("#story-title:focus", "Record shop-9")
	p.wantIn("#chain-lost", "broker 1 sends to broker 2 is held", "acks=1 waits for no follower", "fenced broker 1", "Broker 2 leads", "It is lost")
	p.wantWithin("#chain-lost", "#panel")
	p.wantIn("#story-copies", "its broker is down")
	p.wantCount(`#chain-lost a[target="_blank"][href="/reference/settings/#broker.session.timeout.ms"]`, 1)
	p.inspect("story")

	// A link of the chain leads to its moment, and the chain stays.
	p.click("#chain-lost li:nth-child(4) .when")
	p.wantText("#ledger-unavailable", "11")
	p.wantCount("#chain-lost .later", 3)
	p.wantIn("#present-note:not([hidden])", "the run's present")
	p.click("#tab-why")
	if list := p.text("#why"); !strings.Contains(list, "A fault struck broker 1") || strings.Contains(list, "are lost") {
		t.Errorf("at the kill, the Why list is:\n%s", list)
	}
	p.click("#tab-story", "#chain-lost li:last-child .when", `.cell.lost[data-on="10"]`)
	p.wantText("#story-title", "Record shop-11")
	p.wantIn("#chain-lost", "It is lost")
	p.click("#story-close")
	p.wantCount("#tab-story, #panel", 0)
}

func TestTheInspectorsByKeyboard(t *testing.T) {
	p := openSite(t, "sandbox/")
	p.run(mishaps)
	hash := p.text("#hash")
	for fate, link := range map[string]string{"duplicated": "enable.idempotence is off", "repeated": "stored it again", "skipped": "A fault struck audit"} {
		evaluate[bool](p, `document.querySelector("#why-`+fate+`").focus(), true`)
		p.enter()
		p.settle()
		p.wantIn("#chain-"+fate, link)
	}
	p.tabAndEnter("#story-close")
	p.wantCount("#tab-terminal:focus", 1)

	p.click("#tab-why")
	p.wantWithin("#why-routine", "#why")
	const election = `[...document.querySelectorAll("#why li")].find(li => li.textContent.includes("Broker 2 leads orders-0")).id`
	line := "#" + evaluate[string](p, election)
	p.tabAndEnter(line + " .ask")
	p.wantIn(line+" .chain", "its process was killed", "no heartbeat for 9 s")
	p.wantCount(line+` .ask:focus[aria-expanded="true"]`, 1)
	p.wantWithin(line+" .chain", "#why")
	p.photograph("why-unfolded")
	p.inspect("why")
	if strings.Contains(p.text("#why"), "__consumer_offsets") {
		t.Error("the list has routine events before it is asked for them")
	}
	p.tabAndEnter("#why-routine")
	p.wantIn("#why", "__consumer_offsets")

	p.click("#tab-records")
	p.wantCount(`[data-table="browsed"] tbody tr`, 12)
	p.inspect("records")
	p.fill("#records-filter", "TILL-2")
	p.wantText(`[data-table="browsed"] tbody th`, "9\n11")
	p.fill("#records-offset", "ten")
	p.wantIn("#records-status", `"ten" is not`)
	p.fill("#records-offset", " 10 ")
	p.tabAndEnter(`[data-table="browsed"] button`)
	p.wantText("#story-title:focus", "Record till-2")
	p.wantCount(`[data-table="copies"] tbody tr`, 4)

	// A field shows what the browser is set to, whoever set it.
	p.click("#tab-records")
	p.choose("#records-replica", "3")
	p.choose("#records-topic", "__consumer_offsets")
	p.choose("#records-partition", "7")
	p.choose("#records-topic", "orders")
	if got := evaluate[string](p, `[...document.querySelectorAll(".fields [data-field]")].map(e => e.value).join()`); got != "orders,0,-1,,TILL-2" {
		t.Errorf("the fields hold %s", got)
	}

	p.click("#tab-charts")
	p.wantIn("#charts-model", "A model")
	p.wantCount(".plot path", 7)
	p.inspect("charts")
	p.tabAndEnter("#charts-table")
	p.wantCount(".charts table", 3)
	p.audit("charts as tables")
	p.wantText("#hash", hash)
}

// downloaded presses a button, and returns the path of the file that the browser then saves.
func (p *page) downloaded(button, name string) string {
	p.t.Helper()
	dir := p.t.TempDir()
	if _, err := chromedp.CallBrowser(p.ctx, cdpbrowser.SetDownloadBehavior, cdpbrowser.SetDownloadBehaviorParams{
		Behavior: cdpbrowser.SetDownloadBehaviorBehaviorAllow, BrowserContextID: chromedp.FromContext(p.ctx).BrowserContextID, DownloadPath: dir,
	}); err != nil {
		p.t.Fatal(err)
	}
	p.click(button)
	// A file gets its name once it is whole.
	path, poll, limit := filepath.Join(dir, name), time.Tick(20*time.Millisecond), time.After(patience)
	for {
		if info, err := os.Stat(path); err == nil && info.Size() > 0 {
			return path
		}
		select {
		case <-poll:
		case <-limit:
			p.t.Fatalf("the browser saved no %s", name)
		}
	}
}

func TestMarkupStaysTextInTheInspectorsAndASegmentDownloads(t *testing.T) {
	p := openSite(t, "sandbox/")
	p.run(`kafka-topics.sh --create --topic t --replica-assignment 1:2
printf '<u>h</u>:<u>x</u>\t<u>k</u>\t<img src=x>\n' | kafka-console-producer.sh --topic t --property parse.key=true --property parse.headers=true
lab produce p --topic t --count 300 --config compression.type=gzip --config batch.size=400
lab consume c --topic t --group '<u>g</u>' --config auto.offset.reset=earliest --config 'client.id=<u>c</u>'
lab wait 10s`)
	p.click("#tab-why")
	p.wantIn("#why", "Group <u>g</u> begins a rebalance, because <u>c</u>-")
	p.click("#tab-records", "#records-first")
	p.wantIn(`[data-table="browsed"]`, `"<u>k</u>"`, `"<img src=x>"`, "<u>h</u>=<u>x</u>")
	p.fill("#records-offset", "<u>o</u>")
	p.wantIn("#records-status", "<u>o</u>")
	p.wantCount("u, img", 0)
	p.click(`[data-table="browsed"] button`)
	p.wantIn(".story", `key "<u>k</u>", value "<img src=x>"`, "Group <u>g</u> committed")
	p.wantCount("u, img", 0)

	p.click("#tab-files")
	p.choose("#files-broker", "2")
	p.wantIn("#files-command", "/var/lib/kafka/2/t-0/00000000000000000000.log")
	p.wantIn("#files-dump", "headerKeys: [<u>h</u>] key: <u>k</u> payload: <img src=x>")
	p.wantCount("u, img", 0)
	p.inspect("files")
	shown := p.text("#files-dump")
	for !evaluate[bool](p, `document.querySelector("#files-later").ariaDisabled === "true"`) {
		p.click("#files-later")
		shown += p.text("#files-dump")
	}

	// This is what `glasslog dump-log` runs.
	path := p.downloaded("#files-download", "00000000000000000000.log")
	var printed, complaints strings.Builder
	dumpLog, _ := shell.Find("dump-log")
	exit := dumpLog.Run(&shell.Session{
		Stdout: &printed, Stderr: &complaints, Codecs: codec.All, Open: func(name string) (io.ReadCloser, error) { return os.Open(name) },
	}, []string{"--files", path, "--print-data-log"})
	if exit != 0 || strings.Count(shown, "| offset: ") != 301 || !strings.HasSuffix(printed.String(), "offset: 0\n"+shown) {
		t.Errorf("dump-log exits %d: %s\nIt prints:\n%s\nThe page shows:\n%s", exit, &complaints, &printed, shown)
	}
}
