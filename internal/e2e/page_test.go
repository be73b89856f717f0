package e2e

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
)

// patience bounds each wait for the page, so that a test that cannot pass ends.
const patience = 2 * time.Minute

// page is a tab, used as a learner would use it.
type page struct {
	t    testing.TB
	ctx  context.Context
	base string
}

func (p *page) do(what string, steps ...chromedp.Action[chromedp.Void]) {
	p.t.Helper()
	ctx, cancel := context.WithTimeout(p.ctx, patience)
	defer cancel()
	if err := chromedp.Do(ctx, steps...); err != nil {
		p.t.Fatalf("%s: %v\nThe page says:\n%s", what, err, evaluate[string](p, "document.body.innerText"))
	}
}

func evaluate[T any](p *page, expression string) T {
	p.t.Helper()
	ctx, cancel := context.WithTimeout(p.ctx, patience)
	defer cancel()
	value, err := chromedp.Run(ctx, chromedp.Evaluate[T](expression))
	if err != nil {
		p.t.Fatalf("%s: %v", expression, err)
	}
	return value
}

func (p *page) until(condition string) {
	p.t.Helper()
	p.do("waiting for "+condition, chromedp.Func(func(ctx context.Context, _ *chromedp.Target) error {
		poll := time.NewTicker(20 * time.Millisecond)
		defer poll.Stop()
		for !evaluate[bool](p, "Boolean("+condition+")") {
			select {
			case <-poll.C:
			case <-ctx.Done():
				return ctx.Err()
			}
		}
		return nil
	}))
}

func (p *page) await(selector string) {
	p.t.Helper()
	p.until(fmt.Sprintf("document.querySelector(%q)", selector))
}

func (p *page) awaitText(selector, want string) {
	p.t.Helper()
	p.until(fmt.Sprintf("[...document.querySelectorAll(%q)].some(e => e.textContent.includes(%q))", selector, want))
}

func (p *page) open(path string) {
	p.t.Helper()
	p.do("opening "+path, chromedp.Navigate(p.base+path))
	p.await(".page")
	p.settle()
}

// settle waits until the page has drawn what came of the last input, and no command runs.
func (p *page) settle() {
	p.t.Helper()
	// go-app draws on a timer of its own, which is due within three frames.
	const frames = "new Promise(done => { let n = 3; const next = () => n-- ? requestAnimationFrame(next) : done(true); next() })"
	if _, err := chromedp.Run(p.ctx, chromedp.Evaluate[bool](frames, chromedp.EvalAwaitPromise)); err != nil {
		p.t.Fatal(err)
	}
	p.until(`!document.querySelector('[data-busy="true"]')`)
}

// press clicks with the mouse, and does not wait for what follows.
func (p *page) press(selector string) {
	p.t.Helper()
	p.await(selector + `:not([aria-disabled="true"])`)
	at := evaluate[[2]float64](p, fmt.Sprintf(`{
		const e = document.querySelector(%q);
		e.scrollIntoView({block: "center"});
		const r = e.getBoundingClientRect();
		[r.x + r.width/2, r.y + r.height/2] }`, selector))
	p.do("clicking "+selector, chromedp.MouseClickXY(at[0], at[1]))
}

func (p *page) click(selectors ...string) {
	p.t.Helper()
	for _, selector := range selectors {
		p.press(selector)
		p.settle()
	}
}

// next goes on to the step with the given id.
func (p *page) next(step string) {
	p.t.Helper()
	p.click("#next")
	p.await(fmt.Sprintf("[data-step=%q]", step))
}

// paste replaces the content of a field.
func (p *page) paste(selector, text string) {
	p.t.Helper()
	p.click(selector)
	evaluate[bool](p, "document.activeElement.select(), true")
	if _, err := chromedp.Call(p.ctx, input.InsertText, input.InsertTextParams{Text: text}); err != nil {
		p.t.Fatal(err)
	}
}

func (p *page) keys(keys string) {
	p.t.Helper()
	p.do("typing", chromedp.KeyEvent(keys))
}

// enter presses Enter as a keyboard does. chromedp.KeyEvent would go on to type a new line
// even where the page prevents that.
func (p *page) enter() {
	p.t.Helper()
	down := input.DispatchKeyEventParams{Type: input.DispatchKeyEventTypeKeyDown, Key: "Enter", Text: "\r", WindowsVirtualKeyCode: 13}
	if _, err := chromedp.Call(p.ctx, input.DispatchKeyEvent, down); err != nil {
		p.t.Fatal(err)
	}
}

// run pastes a script into the terminal and waits for its end.
func (p *page) run(script string) {
	p.t.Helper()
	p.click("#tab-terminal")
	before := p.text("#scrollback")
	p.paste("#command", strings.TrimSpace(script))
	p.enter()
	p.until(fmt.Sprintf("document.querySelector('#scrollback').textContent !== %q", before))
	p.settle()
}

// text joins the text of all that match, a line each.
func (p *page) text(selector string) string {
	p.t.Helper()
	return evaluate[string](p, fmt.Sprintf(`[...document.querySelectorAll(%q)].map(e => e.textContent).join("\n")`, selector))
}

func (p *page) wantText(selector, want string) {
	p.t.Helper()
	if got := p.text(selector); got != want {
		p.t.Errorf("%s says %q, want %q", selector, got, want)
	}
}

func (p *page) wantIn(selector string, parts ...string) {
	p.t.Helper()
	got := p.text(selector)
	for _, part := range parts {
		if !strings.Contains(got, part) {
			p.t.Errorf("%s lacks %q. It says:\n%s", selector, part, got)
		}
	}
}

func (p *page) wantCount(selector string, want int) {
	p.t.Helper()
	if got := evaluate[int](p, fmt.Sprintf("document.querySelectorAll(%q).length", selector)); got != want {
		p.t.Errorf("%d elements match %s, want %d", got, selector, want)
	}
}
