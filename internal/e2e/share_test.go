package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/glasslog/glasslog/internal/core/sim"
	"github.com/glasslog/glasslog/internal/share"
)

// follow puts a fragment in the address bar of the open tab.
func (p *page) follow(fragment string) {
	p.t.Helper()
	evaluate[string](p, fmt.Sprintf("location.hash = %q", fragment))
}

// exported presses a button that downloads a file, and returns the file.
func (p *page) exported(button string) string {
	p.t.Helper()
	evaluate[bool](p, `URL.createObjectURL = blob => (window.saved = blob, "#"), HTMLAnchorElement.prototype.click = () => {}, true`)
	p.click(button)
	text, err := chromedp.Run(p.ctx, chromedp.Evaluate[string]("saved.text()", chromedp.EvalAwaitPromise))
	if err != nil {
		p.t.Fatal(err)
	}
	return text
}

func (p *page) importFile(text string) {
	p.t.Helper()
	evaluate[bool](p, fmt.Sprintf(`{
		const field = document.querySelector("#import-file"), chosen = new DataTransfer();
		chosen.items.add(new File([%q], "run.lab"));
		field.files = chosen.files;
		field.dispatchEvent(new Event("change")) }`, text))
}

func TestASharedRunOpensInAFreshProfile(t *testing.T) {
	p := openSite(t, "lessons/lost-write/?step=explain")
	p.run(`printf '<u>k</u>|<img src=x>\n' | kafka-console-producer.sh --topic orders --property parse.key=true --property key.separator='|'`)
	seed, hash := p.text("#seed"), p.text("#hash")
	p.click("#share")
	p.await("#sharing[open]")
	link, file := evaluate[string](p, `document.querySelector("#link").value`), p.exported("#export")
	p.click("#copy")
	p.until(`document.querySelector("#copied").textContent`)
	p.keys(kb.Escape)
	p.await("#sharing:empty")
	p.await("#share:focus")

	run, err := share.ReadFile(file, 0)
	if err != nil || fmt.Sprint(run.Seed) != seed || hashOf(t, run.Seed, file) != hash {
		t.Errorf("the exported file does not give seed %s and hash %s (%v):\n%s", seed, hash, err, file)
	}

	p = newPage(t, p.base)
	p.open(strings.TrimPrefix(link, p.base))
	p.awaitText("#arrival", "the same trace hash")
	p.wantText("#seed", seed)
	p.wantText("#hash", hash)
	p.wantText("#ledger-lost", "10")
	p.wantIn("#stage", "<u>k</u>")
	p.wantIn("#scrollback", "<img src=x>")
	p.wantCount("u, img", 0)

	t.Log("importing")
	p.click("#share")
	p.importFile("# glasslog run: format=1 engine=1 seed=9\nlab kill 1\nlab <u>dance</u>\n")
	p.awaitText("#import-refused", "line 3")
	p.paste("#import-text", "# glasslog run: format=1 engine=1 seed=<u>9</u>\nlab kill 1")
	p.click("#import")
	p.wantIn("#import-refused", "seed=<u>9</u>")
	p.wantCount("u", 0)
	p.wantText("#hash", hash)
	p.inspect("share")
	p.importFile("\uFEFF" + strings.ReplaceAll(file, "\n", "\r\n"))
	p.await(`#run-2[aria-pressed="true"]`)
	p.awaitText("#arrival", "the same trace hash")
	p.wantText("#hash", hash)
}

func TestOddLinks(t *testing.T) {
	const script = "lab kill 1\nlab wait 3s\n"
	run := share.Run{Seed: 3, Script: script, Engine: sim.Version, Hash: hashOf(t, 3, script), AtMs: new(int64(0))}
	sound := run.Fragment()

	p := openSite(t, "sandbox/#"+sound[:30]+"%"+sound[30:])
	p.wantIn("#arrival", "cannot be opened", `"%"`)
	p.audit("damaged link")
	p.photograph("damaged")
	for _, c := range [][2]string{
		{sound[:len(sound)-20], "end is missing"},
		{sound[:30] + "%zz" + sound[30:], `"%"`},
		{"run=7" + sound[5:], "format 7"},
		{sound[:30] + "<u>x</u>", `"<"`},
		{sound, "the same trace hash"},
	} {
		p.follow(c[0])
		p.awaitText("#arrival", c[1])
	}
	p.wantText("#clock", "0.000 s")
	p.wantIn("#when", "This is the past")

	t.Log("from an engine that played it differently")
	run.Engine, run.Hash, run.AtMs = sim.Version+1, hashOf(t, 4, script), nil
	p.follow(run.Fragment())
	p.awaitText("#arrival", "plays it differently")
	p.wantText("#hash", hashOf(t, 3, script))

	t.Log("with a script that would run for hours")
	p.follow(share.Run{Seed: 1, Script: "lab produce shop --topic orders --rate 100\nlab wait 700h\nlab kill 1\n"}.Fragment())
	p.until(`document.querySelector("#ledger-acked")?.textContent > 0`)
	p.click("#stop")
	p.wantIn("#arrival", "did not run to its end", "Stopped")
	p.run("lab expect broker.1.up == 1\necho usable")
	p.wantIn("#scrollback .output", "usable")
}
