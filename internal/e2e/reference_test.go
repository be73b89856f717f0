package e2e

import "testing"

func TestTheReference(t *testing.T) {
	p := openSite(t, "reference/errors/#NOT_ENOUGH_REPLICAS")
	inView := func(id string) {
		t.Helper()
		p.until(`(e => e.id === "` + id + `" && Math.abs(e.getBoundingClientRect().top - 16) < 2)(document.activeElement)`)
	}
	inView("NOT_ENOUGH_REPLICAS")
	p.click(`#NOT_ENOUGH_REPLICAS .see a`)
	inView("min.insync.replicas")

	p.paste("#reference-search", " Retention MS")
	p.awaitText("article:first-child .name", "retention.ms")
	p.wantIn("article:first-child", "604800000 (7 days)")
	p.click(`article:first-child .see a`)
	inView("log.retention.ms")
	p.wantValue("#reference-search", "")

	p.click(`.top a[href="/reference/"]`)
	p.paste("#reference-search", "get-offsets")
	p.await("#kafka-get-offsets")
	p.click("#kafka-get-offsets button")
	p.awaitText("#scrollback .output", "orders:2:")

	p.open("reference/glossary/#%3Cu%3Ex")
	p.awaitText("#reference-status", `no entry named "<u>x"`)
	p.click(`nav a[href="/reference/partitioner/"]`)
	p.paste("#keys", "order-1001\n<u>k</u>\n")
	p.awaitText("#placements th", "<u>k</u>")
	p.wantText("#placements tbody tr:first-child td", "297523878\n0\n6\nmoves")
	p.paste("#after", "0")
	p.awaitText("#moved.failure", "from 1 to")
	p.wantCount("u", 0)
}

func TestAPlanOpensInTheSandbox(t *testing.T) {
	p := openSite(t, "planner/")
	p.wantText("#plan-partitions, #plan-disk", "6\n10.89 TB")
	p.wantIn("#plan-model", "scaled down")
	p.inspect("planner")
	p.paste("#retention", "7")
	p.awaitText("#retention-problem", "its unit")
	p.wantCount("#open-plan", 0)
	p.paste("#retention", "2 h")
	p.paste("#peak", "50")
	p.paste("#speed", "8")
	p.awaitText("#plan .listing", "--partitions 12 ")
	p.click("#open-plan")
	p.awaitText("#scrollback .output", "runs the plan at full size")
	p.wantCount("#scrollback .failure", 0)
	p.run("lab expect group.workers.members == 12; lab expect ledger.processed > 80")
	p.wantCount("#scrollback .failure", 0)
	evaluate[bool](p, "history.back(), true")
	p.awaitText("#plan-partitions", "12")
}
