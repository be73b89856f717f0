package e2e

import (
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"testing"

	"github.com/chromedp/chromedp/kb"

	"github.com/glasslog/glasslog/internal/codec"
	"github.com/glasslog/glasslog/internal/core/sim"
	"github.com/glasslog/glasslog/internal/site"
)

func TestWrittenSiteWorksOnAPlainServerUnderASubPath(t *testing.T) {
	assets, all := siteParts(t)
	root := t.TempDir()
	if err := site.Write(filepath.Join(root, "learn", "kafka"), assets, all, "/learn/kafka/"); err != nil {
		t.Fatal(err)
	}
	server := httptest.NewServer(http.FileServer(http.Dir(root)))
	t.Cleanup(server.Close)
	p := newPage(t, server.URL+"/learn/kafka/")
	p.open("")
	p.click("#language", `a[href="/learn/kafka/lessons/lost-write/"]`)
	p.await(`[data-partition="orders-0"]`)
	evaluate[bool](p, "history.back(), true")
	p.await("#showcase")

	p.open("lessons/lost-write/")
	p.awaitText("h1", "已确认的消息")
	if stored := evaluate[string](p, "Object.keys(localStorage).join() + sessionStorage.length + document.cookie"); stored != "glasslog.language0" {
		t.Errorf("the browser holds %q, want only the language", stored)
	}
}

func TestMarkupShowsAsText(t *testing.T) {
	p := openSite(t, "sandbox/?seed=%3Cu%3Ex%3C/u%3E")
	p.wantIn(".guide .failure", `"<u>x</u>"`)
	p.run(`kafka-topics.sh --bootstrap-server b:9092 --create --topic t --partitions 1
printf '<u>k</u>|<img src=x>\n' | kafka-console-producer.sh --bootstrap-server b:9092 \
  --topic t --property parse.key=true --property key.separator='|'
kafka-console-consumer.sh --bootstrap-server b:9092 --topic t --from-beginning --property print.key=true
kafka-topics.sh --bootstrap-server b:9092 --create --topic '<u>t</u>'`)
	p.run(`'<u>c</u>'`)
	p.wantText(".cell .caption", "<u>k</u>\n<u>k</u>\n<u>k</u>")
	p.wantIn("#scrollback .output", "<u>k</u>\t<img src=x>")
	p.wantIn("#scrollback .failure", "<u>c</u>")
	p.wantIn("#why", "<u>t</u>")
	p.wantCount("u, img", 0)
}

func TestSandboxExamples(t *testing.T) {
	p := openSite(t, "sandbox/")
	p.click("#action-0", "#action-1", "#action-2", "#action-3", "#action-4")
	p.wantText("#ledger-acked", "10")
	p.wantIn("#scrollback .output", "shop-10", "PartitionCount: 3")
	p.wantCount(".tile.risk", 3)
	p.inspect("sandbox")
	p.click("#action-5")
	p.wantCount(".tile.risk", 0)
	p.wantCount("#scrollback .failure", 0)
	p.wantCount(`[data-broker="2"] .synced`, 0)
	p.run("lab wait 40s") // the page cache writes back
	p.wantCount(".synced", 3)

	p.open("sandbox/?seed=7")
	p.run(`lab cluster --brokers 9
kafka-topics.sh --bootstrap-server b:9092 --create --topic 'a.rather.long.topic.name.for.a.narrow.screen.v1' --partitions 24
lab produce 'shop' --topic a.rather.long.topic.name.for.a.narrow.screen.v1 --rate 500 --key 订单-1001
lab consume billing --topic a.rather.long.topic.name.for.a.narrow.screen.v1
lab delay 2 1 200ms
lab isolate 3
lab wait 25s`)
	p.wantCount("#scrollback .failure", 0)
	p.wantCount(".nodes .broker", 9)
	p.inspect("crowded")
}

func TestPlayingIsLabWait(t *testing.T) {
	p := openSite(t, "sandbox/?seed=3")
	p.run("lab produce shop --topic orders --rate 20")
	p.click("#play")
	p.until(`document.querySelector("#ledger-acked").textContent >= 10`)
	p.enter() // on the button, which a growing stage may move from under a click
	p.await(`#play[aria-label="Play"]`)
	p.wantCount("#scrollback .command", 2)

	lab := sim.New(sim.Options{Seed: 3, Codecs: codec.All})
	if _, err := lab.Run(p.text("#scrollback .command")); err != nil {
		t.Fatal(err)
	}
	p.wantText("#hash", lab.TraceHash())
}

func TestAMessageMovesWithSimulatedTime(t *testing.T) {
	p := openSite(t, "sandbox/")
	p.run("lab delay 1 controller 10s\nlab wait 4s")
	const place = `document.querySelector(".messages circle").cx.baseVal.value`
	before := evaluate[float64](p, place)
	p.run("lab wait 1s")
	if after := evaluate[float64](p, place); after <= before {
		t.Errorf("a message from broker 1 to the controller went from x=%v to x=%v", before, after)
	}
	p.click("#step")
	p.wantIn("#scrollback .command", "lab wait 1s\nlab step 1")
}

func TestALongCommandCanBeStoppedAndRecalled(t *testing.T) {
	const endless = "lab produce shop --topic orders --rate 100\nlab wait 100h\nlab kill 1"
	p := openSite(t, "sandbox/")
	p.paste("#command", endless)
	p.enter()
	p.until(`document.querySelector("#ledger-acked").textContent > 0`) // it is drawn while it runs
	p.click("#stop")
	p.wantIn("#scrollback .failure", "Stopped.", "did not run: 1")
	p.wantCount(".nodes .failure", 0)

	p.run("lab expect ledger.acked == 0")
	p.wantIn("#scrollback .failure", "Expected ledger.acked == 0, but ledger.acked is")
	p.keys(kb.ArrowUp + kb.ArrowUp)
	if got := evaluate[string](p, "document.activeElement.value"); got != endless {
		t.Errorf("two steps back, the prompt holds %q", got)
	}
}
