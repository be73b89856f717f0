package e2e

import (
	"os"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
)

const axeFile = "axe/node_modules/axe-core/axe.min.js"

// A theme changes only colours, so the second needs only the rules that look at them.
var axeRules = [][2]string{
	{"dark", `["color-contrast", "link-in-text-block"]`},
	{"light", `["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa", "best-practice"]`},
}

// violations lists what axe-core finds serious or critical on the page, in either theme.
func (p *page) violations() []string {
	p.t.Helper()
	if !evaluate[bool](p, `"axe" in window`) {
		source, err := os.ReadFile(axeFile)
		if err != nil {
			p.t.Fatalf("axe-core is missing: run `npm ci` in internal/e2e/axe, as `make test` does: %v", err)
		}
		evaluate[bool](p, string(source)+"\n;true")
	}
	var all []string
	for _, rules := range axeRules {
		p.prefer("prefers-color-scheme", rules[0])
		found, err := chromedp.Run(p.ctx, chromedp.Evaluate[[]string](`axe.run({runOnly: `+rules[1]+`, resultTypes: ["violations"], preload: false})
			.then(result => result.violations.flatMap(rule => rule.nodes
				.filter(node => ["serious", "critical"].includes(node.impact)).slice(0, 3)
				.map(node => rule.id + " at " + node.target + ": " + node.failureSummary.replace(/\s+/g, " "))))`, chromedp.EvalAwaitPromise))
		if err != nil {
			p.t.Fatalf("running axe-core: %v", err)
		}
		for _, violation := range found {
			all = append(all, rules[0]+": "+violation)
		}
	}
	return all
}

// audit fails the test if the view, as it is now, has such a violation.
func (p *page) audit(name string) {
	p.t.Helper()
	for _, violation := range p.violations() {
		p.t.Errorf("%s, %s", name, violation)
	}
}

func TestInspectingFindsFaultsOfAccessAndLayout(t *testing.T) {
	p := openSite(t, "sandbox/")
	p.audit("empty sandbox")
	evaluate[bool](p, `document.querySelector("h1").style.color = "light-dark(#000, #222)",
		document.querySelector(".top").append(document.createElement("button")), true`)
	evaluate[bool](p, `document.querySelector(".brand").style.marginRight = "-60px",
		Object.assign(document.querySelector("h1").style, {width: "30px", overflow: "hidden", flex: "none"}), true`)
	found := strings.Join(append(p.violations(), evaluate[[]string](p, layoutCheck)...), "\n")
	for _, want := range []string{"dark: color-contrast at h1", "light: button-name", `"glasslog" overlaps "Course"`, `"Sandbox" is cut off`} {
		if !strings.Contains(found, want) {
			t.Errorf("the checks miss %q. They find:\n%s", want, found)
		}
	}
}
