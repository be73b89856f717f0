package e2e

import (
	"github.com/chromedp/chromedp"
)

// tryTheDemo runs the page's own script, and then has a lesson's starter and solution graded.
func (p *page) tryTheDemo() {
	p.t.Helper()
	p.do("opening the demo", chromedp.Navigate(p.base+"api/"))
	p.await(`option[value="lost-write"]`)
	p.click("#send")
	p.awaitText("#reply", `"lost": 10`)
	evaluate[bool](p, `(target => (target.value = "lost-write", target.dispatchEvent(new Event("change"))))(document.querySelector("#target"))`)
	p.click("#send")
	p.awaitText("#status", "HTTP 200 · not passed")
	p.paste("#script", "echo '<img src=x>'\n"+lessonCalled(p.t, "lost-write").Step("challenge").Task.Solution)
	p.click("#send")
	p.awaitText("#status", "HTTP 200 · passed")
	p.wantIn("#reply", "<img src=x>")
	p.wantIn("#curl", "/api/lessons/lost-write/check")
}
