package e2e

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
)

// markup would add an element or an attribute if it were taken for HTML, in text or in an attribute.
const markup = `"><i data-x='1'>é</i>`

// shop is a cluster with orders whose keys, values, group and client have markup in them.
func shop(t *testing.T) (*nodes, *page) {
	n := startNodes(t)
	n.tool("", "topics", "--create", "--topic", "orders", "--replica-assignment", "2:3:1,3:1:2,1:2:3", "--config", "retention.ms=86400000")
	var orders strings.Builder
	for i := range 120 {
		fmt.Fprintf(&orders, "user-%d|{\"order\":%d,\"item\":\"tea\"}\n", i%17, i)
	}
	orders.WriteString(markup + "|" + markup + "\n")
	n.tool(orders.String(), "console-producer", "--topic", "orders", "--property", "parse.key=true", "--property", "key.separator=|")
	n.consume("orders", "billing"+markup, "app"+markup)
	return n, newPage(t, "http://"+n.webs[0]+"/")
}

// leaveBy clicks, and waits for the page that this leads to.
func (p *page) leaveBy(selector string) {
	p.t.Helper()
	p.await(selector)
	if _, err := chromedp.RunResponse(p.ctx, chromedp.Func(func(context.Context, *chromedp.Target) error {
		p.press(selector)
		return nil
	})); err != nil {
		p.t.Fatalf("following %s: %v", selector, err)
	}
}

func (p *page) wantMarkupAsText(selector string) {
	p.t.Helper()
	p.awaitText(selector, markup)
	p.wantCount("i, [data-x]", 0)
}

func TestTheConsoleWatchesAFailoverAndThenRehearsesThatCluster(t *testing.T) {
	n, p := shop(t)
	p.open("console")
	p.click("#tile-orders-0")
	const lane = `[data-partition="orders-0"] [data-broker="%d"] `
	p.await(fmt.Sprintf(lane+".badge.leader", 2))
	p.await(fmt.Sprintf(lane+".cell", 3))
	p.wantMarkupAsText("#stage .group li")
	p.wantMarkupAsText("#why")
	p.wantCount(`[data-do="aim"], [data-do="run"], #faults`, 0)
	evaluate[bool](p, `document.querySelector("#show-key").focus(), true`)

	n.kill(2)
	p.awaitText(`[data-process="2"].failure`, "no answer")
	p.await(fmt.Sprintf(lane+".badge.leader", 3))
	p.awaitText("#why", "The controller fenced broker 2")
	p.awaitText("#why", "Broker 3 leads orders-0 in epoch 1")
	p.wantText("#figure-brokers dd", "2/3")
	p.wantText("#figure-offline dd", "0")
	p.wantText("#show-key:focus", "Legend") // the page was changed in place
	p.click("#" + evaluate[string](p, `[...document.querySelectorAll("#why > div > ol > li")].find(li => li.textContent.includes("leads orders-0")).querySelector(".ask").id`))
	p.awaitText("#why .chain", "The controller fenced broker 2")
	p.awaitText("#stage .group", "Stable") // under a new coordinator, if that was broker 2
	p.audit("the console after a failover")

	p.leaveBy(`nav [href="/console/health"]`)
	p.wantIn("#risks", "A broker is out of service", "Partitions are under-replicated", "orders-0: ISR {3, 1} of {2, 3, 1}")
	p.wantIn(`#risks a[href="/lessons/slow-follower/"]`, "Whom does acks=all wait for?")
	p.audit("the health page")

	p.leaveBy("#rehearse")
	p.await("#hash")
	p.settle()
	p.wantCount("#arrival", 0)
	p.wantMarkupAsText("#stage .group h3")
	p.run(`kafka-topics.sh --describe --topic orders
		lab powercut 2; lab until partition.orders-0.leader == 3; lab expect topic.orders.records == 0`)
	p.wantIn("#scrollback", "--controllers 3", "durability=safe", "retention.ms=86400000", "Replicas: 2,3,1", "Replicas: 3,1,2")
	p.wantCount("#scrollback .failure", 0)
	p.awaitText(`[data-process="2"]`, "power cut")

	// The course's service worker now has the whole origin in its scope.
	p.until("navigator.serviceWorker.controller")
	p.open("console/records?topic=orders")
	p.wantMarkupAsText(`[data-table="rows"]`)
	p.paste("#field-value", "half typed")
	n.tool("written after the failover\n", "console-producer", "--topic", "orders")
	p.awaitText(`[data-table="rows"] tbody tr:first-child`, "written after the failover")
	if typed := evaluate[string](p, "document.activeElement.value"); typed != "half typed" {
		t.Errorf("the field has %q after an update", typed)
	}
	p.audit("the records page")
	kept := must(chromedp.Run(p.ctx, chromedp.Evaluate[[]string](
		`caches.keys().then(names => Promise.all(names.map(async name => (await caches.open(name)).keys()))).then(all => all.flat().map(r => r.url))`, chromedp.EvalAwaitPromise)))(t)
	if len(kept) == 0 || slices.ContainsFunc(kept, func(address string) bool { return strings.Contains(address, "/console") }) {
		t.Errorf("the service worker keeps %q", kept)
	}
	if answered := evaluate[[]string](p, `performance.getEntries().filter(e => e.name.includes("/console") && e.transferSize === 0 && e.decodedBodySize > 0).map(e => e.name)`); len(answered) > 0 {
		t.Errorf("these did not come from the network: %q", answered)
	}
}
