//go:build long

package e2e

import (
	"net/url"
	"strings"
	"syscall"
	"testing"

	"github.com/chromedp/chromedp/kb"
)

func TestEveryViewOfTheConsoleWorksAndLooksRight(t *testing.T) {
	n, p := shop(t)
	n.tool("", "topics", "--create", "--topic", "audit."+strings.Repeat("long-name.", 6), "--replica-assignment", "2,1")
	n.tool(strings.Repeat("hot:v\n", 2000), "console-producer", "--topic", "orders", "--property", "parse.key=true", "--property", "key.separator=:")
	n.tool("", "consumer-groups", "--reset-offsets", "--group", "nightly", "--topic", "orders", "--to-offset", "20", "--execute")

	p.open("console/?open=orders-0")
	p.wantMarkupAsText("#stage .group li")
	p.inspect("console-cluster")
	evaluate[bool](p, `document.querySelector('[data-ruler="orders-0"]').focus(), true`)
	p.keys(kb.Home)
	p.await(`[data-ruler="orders-0"]:focus .cell[data-on="0"]`)
	p.click("#show-table")
	p.await(`#stage [data-table="processes"]`)
	p.inspect("console-tables")
	p.leaveBy(`[data-partition="orders-0"] [data-do="pick"][data-on="1"]`)
	p.wantIn("#value", "\n  \"item\": \"tea\"")
	p.inspect("console-record")

	p.leaveBy(`nav [href="/console/topics"]`)
	p.inspect("console-topics")
	p.paste("#field-name", "refunds")
	p.paste("#field-settings", "cleanup.policy=compact\nmin.insync.replicas=3")
	p.leaveBy("#create")
	p.wantIn("#done", "The topic was created.")
	p.inspect("console-topic")
	p.paste("#field-count", "4")
	p.leaveBy("#review-growth")
	p.inspect("console-grow")
	p.leaveBy("#confirm")
	p.wantText("#figure-partitions dd", "4")
	p.paste("#field-value", "3600000")
	p.leaveBy("#review-setting")
	p.inspect("console-configure")
	p.leaveBy("#confirm")
	p.wantIn(`[data-table="settings"]`, "3600000 1 hour")

	p.leaveBy("#tab-records")
	p.paste("#field-key", markup)
	p.paste("#field-value", "one\n"+markup)
	p.paste("#field-headers", "<i>="+markup)
	p.leaveBy("#produce")
	p.leaveBy("#done a")
	p.wantText("#value pre", "one\n"+markup)
	p.wantMarkupAsText("#headers")
	p.open("console/records?topic=orders&as=json")
	p.paste("#field-text", "user-3")
	p.leaveBy("#search")
	p.wantIn("#summary", "7 found in 2,121 offsets")
	p.inspect("console-records")

	p.leaveBy(`nav [href="/console/groups"]`)
	p.wantMarkupAsText("#list")
	p.inspect("console-groups")
	p.open("console/group?group=" + url.QueryEscape("billing"+markup))
	p.wantMarkupAsText(`[data-table="members"]`)
	p.inspect("console-group")
	p.open("console/group?group=nightly")
	p.leaveBy("#preview")
	p.wantIn("#effect", "read again: 60")
	p.inspect("console-reset")
	p.leaveBy("#confirm")
	p.wantText("#figure-lag dd", "2,121")

	p.open("console/rehearse")
	p.inspect("console-rehearse")
	n.kill(2)
	p.open("console/health")
	p.awaitText("#risks", "Partitions refuse writes")
	p.inspect("console-health")
	p.open("console/?open=orders-0&show=key")
	p.inspect("console-failover")

	p.open("console/topic?topic=refunds")
	p.leaveBy("#delete")
	p.inspect("console-delete")
	p.paste("#field-sure", "refunds")
	p.leaveBy("#confirm")
	p.wantIn("#done", "The topic was deleted.")

	// The choices outlast the page, and are the course's too.
	p.click(".theme.system", ".theme.light")
	p.speak("zh-CN")
	for _, path := range []string{"console/health", "sandbox/"} {
		p.open(path)
		p.await(`html:lang(zh-CN)[data-theme="dark"]`)
	}

	// A page whose own node hangs says that it is stale, and goes on once the node does.
	p.open("console/")
	signal := func(s syscall.Signal) {
		if err := n.processes[0].Process.Signal(s); err != nil {
			t.Fatal(err)
		}
	}
	signal(syscall.SIGSTOP)
	p.await("#silent:not([hidden])")
	p.wantText("#figure-brokers dd", "2/3")
	signal(syscall.SIGCONT)
	n.start(2)
	p.awaitText("#figure-brokers dd", "3/3")
	p.await("#silent[hidden]")
}
