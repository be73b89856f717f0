package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/glasslog/glasslog/internal/course"
)

// enterCommands is run for a page whose terminal is no tab.
func (p *page) enterCommands(script string) {
	p.t.Helper()
	before := p.text("#scrollback")
	p.paste("#command", strings.TrimSpace(script))
	p.enter()
	p.until(fmt.Sprintf("document.querySelector('#scrollback').textContent !== %q", before))
	p.settle()
}

func (p *page) travel(steps int, toStep string) {
	p.t.Helper()
	evaluate[bool](p, fmt.Sprintf("history.go(%d), true", steps))
	p.await(fmt.Sprintf("[data-step=%q]", toStep))
	p.settle()
}

// importProgress hands the page a file, as its chooser would.
func (p *page) importProgress(content, outcome string) {
	p.t.Helper()
	evaluate[bool](p, fmt.Sprintf(`{
		const input = document.querySelector("#import-progress"), chosen = new DataTransfer();
		chosen.items.add(new File([%q], "progress.json"));
		input.files = chosen.files;
		input.dispatchEvent(new Event("change")) }`, content))
	p.awaitText("#imported", outcome)
}

func (p *page) stored(key string) string {
	return evaluate[string](p, fmt.Sprintf("localStorage.getItem(%q) ?? ''", key))
}

func TestAStepsAddressRebuildsItsRun(t *testing.T) {
	p := openSite(t, "lessons/lost-write/?step=explain")
	p.wantText("#ledger-lost", "10")
	p.wantCount("#reveal .badge", 0) // nothing was predicted

	p.click(`.progress a[href$="=predict"]`)
	p.await(`[data-step="predict"]`)
	p.settle()
	p.wantText("#ledger-sent", "0")
	p.click("#choice-predict-none")
	p.travel(-1, "explain")
	p.wantText("#ledger-lost", "10")
	p.wantIn("#reveal", "You were right")

	p.open("lessons/lost-write/?step=crash")
	p.run("lab heal\nlab wait 1s") // which puts the goal out of reach
	p.click("#action-crash-kill", "#action-crash-release")
	p.wantCount(".goals .met", 0)
	p.click("#redo", "#action-crash-kill", "#action-crash-release")
	p.next("explain")
	p.wantIn("#reveal", "You were right")

	p.open("lessons/lost-write/?step=<b>x")
	p.wantIn(`[data-step="predict"] [role="alert"]`, "no step “<b>x”")
}

func TestProgressIsKeptExportedAndImported(t *testing.T) {
	p := openSite(t, "lessons/lost-write/?step=challenge")
	step := lessonCalled(t, "lost-write").Step("challenge")
	p.click("#check-challenge")
	failed := p.text("#hash")
	p.click("#replay-challenge")
	p.wantText("#hash", failed)
	for range len(step.Hints) + 1 {
		p.click("#hint-challenge")
	}
	p.click("#play-solution-challenge")
	p.wantIn(".banner", "the solution")
	p.wantText("#ledger-acked", "20")
	p.wantText("#tally", fmt.Sprintf("0 of %d done", numberedLessons(t)))

	p.paste("#answer", step.Task.Solution)
	p.open("lessons/lost-write/?step=challenge")
	p.click("#check-challenge")
	p.wantIn("#verdict", "Passed")
	p.wantIn("#tally", "1 of")
	p.next("end")
	hash := p.text("#hash")
	p.click("#to-sandbox")
	p.until(`location.pathname === "/sandbox/"`)
	p.awaitText("#hash", hash)

	p.click("#tally")
	evaluate[bool](p, `URL.createObjectURL = blob => (blob.text().then(text => window.exported = text), "#"),
		HTMLAnchorElement.prototype.click = () => {}, true`)
	p.click("#export-progress")
	p.until("window.exported")
	exported := evaluate[string](p, "window.exported")

	p = openSite(t, "lessons/offsets/?step=create")
	p.click(".brand")
	before := p.stored("glasslog.progress")
	p.importProgress("lab kill 1", "not a progress file")
	p.importProgress(exported[:len(exported)/2], "cut short")
	p.importProgress(`{"glasslog_progress": 2}`, "newer glasslog")
	if after := p.stored("glasslog.progress"); after != before {
		t.Errorf("refused files changed the progress to %s", after)
	}
	p.importProgress("\uFEFF"+strings.ReplaceAll(exported, "\n", "\r\n"), "has been added")
	p.wantIn("#tally", "1 of")
	p.wantIn(`.chapter a[href="/lessons/lost-write/"]`, "Done")
	p.wantIn(`.chapter a[href="/lessons/offsets/"]`, "Begun")
}

func TestTheHomePagesClusterFailsOver(t *testing.T) {
	p := openSite(t, "")
	p.click("#showcase-fault")
	p.awaitText(`#showcase [data-broker="2"] .badge`, "Leader")
	p.wantIn("#showcase-figures", "lost 0")
	p.click("#showcase-pause")
	p.inspect("home")
}

func TestAnIncidentShowsOnlyAnAlertAndATerminal(t *testing.T) {
	_, all := siteParts(t)
	lesson := &all[len(all)-1]
	cause := lesson.Incident.Cause(lesson.Seed)
	p := openSite(t, fmt.Sprintf("lessons/%s/?seed=%d", lesson.ID, lesson.Seed))
	p.await("#alert")
	p.wantCount("#stage, .ledger, .transport, .inspectors, #scrollback .command", 0)
	p.click("#suspect-"+lesson.Incident.Cause(lesson.Seed+1).Repair.ID, "#diagnose", "#check-repair")
	p.wantIn("#diagnosis", "does not fit")
	p.wantIn("#verdict", "Not repaired")
	p.wantCount("#scrollback .command", 0)
	p.enterCommands(cause.Repair.Task.Solution)
	p.click("#check-repair")
	p.wantIn("#verdict", "Now name the cause")
	p.inspect("incident")
	p.tabAndEnter("#suspect-"+cause.Repair.ID, "#diagnose")
	p.await("#stage #cluster")

	p.click("#another-cause")
	p.await("#alert")
	if seed := evaluate[uint64](p, `Number(new URLSearchParams(location.search).get("seed"))`); lesson.Incident.Cause(seed) == cause {
		t.Errorf("seed %d has the same cause", seed)
	}
}

func lessonCalled(t testing.TB, id string) *course.Lesson {
	t.Helper()
	_, all := siteParts(t)
	for i := range all {
		if all[i].ID == id {
			return &all[i]
		}
	}
	t.Fatalf("no lesson %s", id)
	return nil
}

func numberedLessons(t *testing.T) (n int) {
	_, all := siteParts(t)
	for _, lesson := range all {
		if lesson.Kind == course.PlainLesson {
			n++
		}
	}
	return n
}
