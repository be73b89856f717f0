//go:build benchweb

package e2e

import (
	"bytes"
	"compress/gzip"
	"flag"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"testing"
	"testing/fstest"
	"time"

	cdppage "github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/performance"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"

	"github.com/glasslog/glasslog/internal/course"
	"github.com/glasslog/glasslog/internal/site"
)

var minutes = flag.Int("minutes", 60, "simulated minutes of BenchmarkMemory")

// busyRun has keys, so that every partition is written all the time, and a group that reads it all.
const busyRun = `kafka-topics.sh --create --topic orders --partitions 12 --config retention.ms=300000 --config segment.ms=60000
lab produce shop --topic orders --rate 1000 --key-count 100
lab consume billing --topic orders --group billing
lab wait 10s`

// probes run before each page's own scripts. They note when a lesson can be used, and keep the wasm's memory.
const probes = `{
	window.painted = () => new Promise(done => requestAnimationFrame(() => setTimeout(() => done(performance.now()))));
	window.usable = new Promise(done => new MutationObserver((_, observer) => {
		if (document.querySelector('.page main:not([data-busy="true"]) #cluster')) {
			observer.disconnect();
			done(painted());
		}
	}).observe(document, {subtree: true, childList: true, attributes: true}));
	const instantiate = WebAssembly.instantiateStreaming;
	WebAssembly.instantiateStreaming = (...args) => instantiate(...args).then(wasm => (window.memory = wasm.instance.exports.mem, wasm));
}`

func verdict(b *testing.B, passed bool, format string, args ...any) {
	word := "PASS"
	if !passed {
		word = "FAIL"
		b.Fail()
	}
	fmt.Printf("\n%s  %s\n", word, fmt.Sprintf(format, args...))
}

// benchPage is a tab on the site as `make build` packs it.
func benchPage(b *testing.B) (*page, []course.Lesson) {
	fresh, all := siteParts(b)
	assets := maps.Clone(fresh.(fstest.MapFS))
	assets["app.wasm.gz"] = &fstest.MapFile{Data: gzippedWasm(b)}
	handler, err := site.Handler(assets, all, "/")
	if err != nil {
		b.Fatal(err)
	}
	server := httptest.NewServer(handler)
	b.Cleanup(server.Close)
	p := newPage(b, server.URL+"/")
	if _, err := chromedp.Call(p.ctx, cdppage.AddScriptToEvaluateOnNewDocument, cdppage.AddScriptToEvaluateOnNewDocumentParams{Source: probes}); err != nil {
		b.Fatal(err)
	}
	p.open("sandbox/")
	p.awaitOfflineCopy()
	return p, all
}

func awaited[T any](p *page, promise string) T {
	p.t.Helper()
	value, err := chromedp.Run(p.ctx, chromedp.Evaluate[T](promise, chromedp.EvalAwaitPromise))
	if err != nil {
		p.t.Fatalf("%s: %v", promise, err)
	}
	return value
}

// cpuMs is the time that the tab's main thread has spent running. Other programs hardly affect it.
func (p *page) cpuMs() float64 {
	if _, err := chromedp.Call(p.ctx, performance.Enable, performance.EnableParams{}); err != nil {
		p.t.Fatal(err)
	}
	result, err := chromedp.Call(p.ctx, performance.GetMetrics, struct{}{})
	if err != nil {
		p.t.Fatal(err)
	}
	for _, metric := range result.Metrics {
		if metric.Name == "ThreadTime" {
			return 1000 * metric.Value
		}
	}
	p.t.Fatal("Chromium reports no ThreadTime")
	return 0
}

func BenchmarkSize(b *testing.B) {
	p, _ := benchPage(b)
	client := http.Client{Transport: &http.Transport{DisableCompression: true}}
	reply, err := client.Get(evaluate[string](p, "new URL(document.documentElement.dataset.engine, location).href"))
	if err != nil {
		b.Fatal(err)
	}
	defer reply.Body.Close()
	sent, err := io.ReadAll(reply.Body)
	if err != nil {
		b.Fatal(err)
	}
	var wasm []byte
	if unpacker, err := gzip.NewReader(bytes.NewReader(sent)); err == nil {
		wasm, _ = io.ReadAll(unpacker)
	}
	verdict(b, len(sent) <= mostWasmBytes, "size: the server sends %d bytes of wasm (at most %d)", len(sent), mostWasmBytes)
	verdict(b, bytes.HasPrefix(wasm, []byte("\x00asm")), "compressed: they are gzip, of %d bytes of WebAssembly", len(wasm))
}

func BenchmarkCachedLoad(b *testing.B) {
	const mostMs = 1500
	p, all := benchPage(b)
	var times, cpu []float64
	var slowest string
	for _, lesson := range all {
		if lesson.Incident != nil {
			continue
		}
		before := p.cpuMs()
		p.do("opening "+lesson.ID, chromedp.Navigate(p.base+"lessons/"+lesson.ID+"/"))
		took := awaited[float64](p, "usable")
		spent := p.cpuMs()
		if spent > before { // a new process counts from zero
			spent -= before
		}
		if times, cpu = append(times, took), append(cpu, spent); took == slices.Max(times) {
			slowest = lesson.ID
		}
	}
	slices.Sort(times)
	slices.Sort(cpu)
	verdict(b, slices.Max(times) <= mostMs, "cached load: the slowest of %d lessons, %s, is usable after %.0f ms (at most %d); median %.0f ms; CPU median %.0f ms, most %.0f ms",
		len(times), slowest, slices.Max(times), mostMs, times[len(times)/2], cpu[len(cpu)/2], slices.Max(cpu))
}

func BenchmarkPlay(b *testing.B) {
	const seconds, leastRate, leastPace = 10, 50, 0.95
	p, _ := benchPage(b)
	p.run(busyRun)
	p.click("#tab-why")
	p.press("#play")
	// A frame counts only if it shows another moment than the one before.
	watch := func(seconds int) [2]float64 {
		return awaited[[2]float64](p, fmt.Sprintf(`new Promise(done => {
			const clock = () => parseFloat(document.querySelector("#clock").textContent), began = performance.now(), first = clock();
			let frames = 0, last = first;
			const look = () => {
				const now = clock(), took = (performance.now() - began) / 1000;
				frames += now !== last, last = now;
				took < %d ? requestAnimationFrame(look) : done([frames / took, (now - first) / took]);
			};
			requestAnimationFrame(look);
		})`, seconds))
	}
	watch(5) // V8 optimises what runs often
	before := p.cpuMs()
	seen := watch(seconds)
	rate, pace := seen[0], seen[1]
	verdict(b, rate >= leastRate && pace >= leastPace, "play: %.1f frames/s (at least %d) at %.2f× real time (at least %.2f); CPU %.1f ms a frame",
		rate, leastRate, pace, leastPace, (p.cpuMs()-before)/(rate*seconds))
}

func BenchmarkScrub(b *testing.B) {
	const scrubs, mostMs = 20, 100
	p, _ := benchPage(b)
	p.run(busyRun + "\nlab wait 50s")
	p.click("#tab-why")
	var times []float64
	before := p.cpuMs()
	for i := range scrubs {
		times = append(times, awaited[float64](p, fmt.Sprintf(`new Promise(done => {
			const slider = document.querySelector("#scrub"), began = performance.now();
			new MutationObserver((_, observer) => {
				observer.disconnect();
				done(painted().then(now => now - began));
			}).observe(document.querySelector("#clock"), {subtree: true, childList: true, characterData: true});
			slider.value = %d;
			slider.dispatchEvent(new Event("input", {bubbles: true}));
		})`, 50+i*397%900)))
	}
	slices.Sort(times)
	verdict(b, slices.Max(times) <= mostMs, "scrub: the slowest of %d is painted after %.0f ms (at most %d); median %.0f ms; CPU %.0f ms each",
		scrubs, slices.Max(times), mostMs, times[scrubs/2], (p.cpuMs()-before)/scrubs)
}

func BenchmarkMemory(b *testing.B) {
	const mostMB = 300
	p, _ := benchPage(b)
	p.run(busyRun)
	var most, wasm float64
	began := time.Now()
	for minute := range *minutes {
		p.run("lab wait 1m")
		heap, err := chromedp.Call(p.ctx, runtime.GetHeapUsage, struct{}{})
		if err != nil {
			b.Fatal(err)
		}
		wasm = evaluate[float64](p, "memory.buffer.byteLength") / 1e6
		most = max(most, wasm+(heap.TotalSize+heap.EmbedderHeapUsedSize)/1e6)
		if testing.Verbose() {
			b.Logf("minute %d: %.0f MB, after %s", minute+1, most, time.Since(began).Round(time.Second))
		}
	}
	p.wantCount("#scrollback .failure", 0)
	p.run(fmt.Sprintf("lab expect ledger.processed >= %d", *minutes*60_000))
	verdict(b, most < mostMB && p.text("#scrollback .failure") == "", "memory: %d simulated minutes take %.0f MB (under %d), of which the wasm's is %.0f MB; they ran in %s",
		*minutes, most, mostMB, wasm, time.Since(began).Round(time.Second))
}

func BenchmarkIdleHour(b *testing.B) {
	const hours, mostMs = 3, 2000
	p, _ := benchPage(b)
	p.run("kafka-topics.sh --create --topic t --partitions 3") // so that each broker fetches from both others
	var times []int64
	for range hours {
		began := time.Now()
		p.run("lab wait 1h")
		times = append(times, time.Since(began).Milliseconds())
	}
	verdict(b, slices.Max(times) <= mostMs, "idle hour: %d in a row, each typed into the terminal, took %v ms (at most %d)", hours, times, mostMs)
}
