package e2e

import (
	_ "embed"
	"fmt"
	"os"
	"path/filepath"
	"regexp"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
)

//go:embed layout.js
var layoutCheck string

// screens are a phone, the narrowest window with two columns, a laptop and a projector.
var screens = [][2]int64{{390, 844}, {1024, 768}, {1280, 800}, {1920, 1080}}

// inspect checks the view that the page shows. It must pass axe in both themes, and nothing may
// stick out, overlap or be cut off, on any screen in either language. The page is left in English.
func (p *page) inspect(name string) {
	p.t.Helper()
	for _, size := range screens {
		p.resize(size[0], size[1])
		for _, language := range []string{"zh-CN", "en"} {
			p.speak(language)
			if wide := evaluate[string](p, `[...document.querySelectorAll("html, .guide, .lab, .stage, .cluster, .partition, .transport")]
				.filter(e => e.scrollWidth > e.clientWidth || e.matches(".card") && e.scrollHeight > e.clientHeight)
				.map(e => e.className || e.tagName).join()`); wide != "" {
				p.t.Errorf("%s at %d px in %s: overflows: %s", name, size[0], language, wide)
			}
			for _, fault := range evaluate[[]string](p, layoutCheck) {
				p.t.Errorf("%s at %d px in %s: %s", name, size[0], language, fault)
			}
			p.photographAt(name, size[0], language)
		}
	}
	p.resize(1440, 900)
	p.audit(name)
}

// resize waits until the stage, if there is one, has been drawn for the new width.
func (p *page) resize(width, height int64) {
	p.t.Helper()
	p.do("resizing", chromedp.EmulateViewport(width, height))
	p.until(`(map => !map?.parentNode.clientWidth || Math.abs(map.width.baseVal.value + 28 - map.parentNode.clientWidth) <= 1)(document.querySelector(".cluster > svg"))`)
}

func (p *page) speak(language string) {
	p.t.Helper()
	evaluate[bool](p, fmt.Sprintf(`document.querySelector("#language:lang(%s)")?.click(), true`, language))
	p.await("html:lang(" + language + ") #language:not(:lang(" + language + "))")
	p.settle()
}

// prefer sets a media feature, as the reader's system would.
func (p *page) prefer(feature, value string) {
	p.t.Helper()
	media := emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{{Name: feature, Value: value}}}
	if _, err := chromedp.Call(p.ctx, emulation.SetEmulatedMedia, media); err != nil {
		p.t.Fatal(err)
	}
}

func (p *page) photographAt(name string, width int64, language string) {
	p.t.Helper()
	p.photograph(fmt.Sprintf("%s-%d-%s", name, width, language))
}

// photograph saves the page as NAME-dark.png and NAME-light.png, if GLASSLOG_SCREENSHOTS names a
// directory. GLASSLOG_VIEWS, a regular expression, picks among those names.
func (p *page) photograph(name string) {
	p.t.Helper()
	dir := os.Getenv("GLASSLOG_SCREENSHOTS")
	if dir == "" {
		return
	}
	wanted, err := regexp.Compile(os.Getenv("GLASSLOG_VIEWS"))
	if err != nil {
		p.t.Fatalf("GLASSLOG_VIEWS: %v", err)
	}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		p.t.Fatal(err)
	}
	defer p.prefer("prefers-color-scheme", "light")
	for _, theme := range []string{"dark", "light"} {
		if !wanted.MatchString(name + "-" + theme) {
			continue
		}
		p.prefer("prefers-color-scheme", theme)
		png, err := chromedp.Run(p.ctx, chromedp.FullScreenshot(100))
		if err == nil {
			err = os.WriteFile(filepath.Join(dir, name+"-"+theme+".png"), png, 0o644)
		}
		if err != nil {
			p.t.Fatal(err)
		}
	}
}
