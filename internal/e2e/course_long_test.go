//go:build long

package e2e

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/glasslog/glasslog/internal/course"
)

// TestEveryLessonThroughThePage takes the course as a learner does, reading it in each language or
// only in GLASSLOG_LANGUAGE. If GLASSLOG_READER names a directory, it saves there the page's text at every step
// and a few pictures, for a reader who is to see nothing else.
func TestEveryLessonThroughThePage(t *testing.T) {
	_, all := siteParts(t)
	for _, path := range []string{"", "serve/"} {
		name := cmp.Or(strings.Trim(path, "/"), "home")
		t.Run(name, func(t *testing.T) {
			r := newReader(t, path, name)
			r.read(name, "main")
			r.picture("page")
		})
	}
	for _, lesson := range all {
		name, path := fmt.Sprintf("%02d-%s", lesson.Number, lesson.ID), "lessons/"+lesson.ID+"/"
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			if lesson.Incident == nil {
				r := newReader(t, path, name)
				for i := range lesson.Steps {
					r.take(&lesson.Steps[i])
				}
				r.await(`[data-step="end"]`)
				r.read("end", "#step-title, #guide > .stack")
				r.wantDone(&lesson)
				return
			}
			r := newReader(t, "serve/", name)
			for n := range uint64(len(lesson.Incident.Causes)) {
				r.open(fmt.Sprintf("%s?seed=%d", path, lesson.Seed+n))
				r.resolve(lesson.Incident.Cause(lesson.Seed+n), n)
			}
			r.wantDone(&lesson)
		})
	}
}

// reader is a page that is read in each language as it goes, since playing costs more than reading.
type reader struct {
	*page
	dir, name string // of its files, if they are wanted
	languages []string
	texts     map[string]string
	pictured  map[string]bool
	printed   string // the terminal, as last read
}

func newReader(t *testing.T, path, name string) *reader {
	r := &reader{
		page: openSite(t, path), dir: os.Getenv("GLASSLOG_READER"), name: name,
		languages: slices.Clone(course.Languages), texts: map[string]string{}, pictured: map[string]bool{},
	}
	if chosen := os.Getenv("GLASSLOG_LANGUAGE"); chosen != "" {
		if !slices.Contains(r.languages, chosen) {
			t.Fatalf("GLASSLOG_LANGUAGE must be one of %v", r.languages)
		}
		r.languages = []string{chosen}
	}
	t.Cleanup(func() {
		for language, text := range r.texts {
			r.save(language, name+".txt", []byte(text))
		}
	})
	return r
}

func (r *reader) save(language, file string, data []byte) {
	if r.dir == "" {
		return
	}
	dir := filepath.Join(r.dir, language)
	if err := errors.Join(os.MkdirAll(dir, 0o755), os.WriteFile(filepath.Join(dir, file), data, 0o644)); err != nil {
		r.t.Error(err)
	}
}

// keep adds what look finds in each language. It starts with the one that it last left the page in.
func (r *reader) keep(look func(language string) string) {
	for _, language := range r.languages {
		if evaluate[string](r.page, "document.documentElement.lang") != language {
			r.speak(language)
		}
		r.texts[language] += look(language)
	}
	slices.Reverse(r.languages)
}

func (r *reader) visible(selector string) string {
	return evaluate[string](r.page, fmt.Sprintf(
		`[...document.querySelectorAll(%q)].map(e => e.innerText).join("\n").replace(/\n{2,}/g, "\n").trim()`, selector))
}

// read keeps the text of a part of the page. Nothing in the guide may be unfilled or cut off.
func (r *reader) read(heading, selector string) {
	r.keep(func(language string) string {
		text := r.visible(selector)
		if strings.Contains(text, "{{") || strings.Contains(text, "%!") {
			r.t.Errorf("%s: something is not filled in:\n%s", heading, text)
		}
		if evaluate[bool](r.page, `[...document.querySelectorAll(".guide")].some(e => e.scrollWidth > e.clientWidth)`) {
			r.t.Errorf("%s in %s: the guide is too wide for its column", heading, language)
		}
		return fmt.Sprintf("\n===== %s =====\n%s\n", heading, text)
	})
}

// readLab keeps what has been added to the terminal, the ledger and the latest decisions.
func (r *reader) readLab() {
	const most = 3000
	now := r.text("#scrollback pre")
	added := []rune(strings.TrimSpace(strings.TrimPrefix(now, r.printed)))
	if len(added) > most {
		added = append([]rune("[…]"), added[len(added)-most:]...)
	}
	r.printed = now
	r.keep(func(string) string {
		why := evaluate[string](r.page, `[...document.querySelectorAll("#why li")].slice(-6).map(e => e.innerText.replace(/\s+/g, " ")).join("\n")`)
		return fmt.Sprintf("--- terminal ---\n%s\n--- ledger ---\n%s\n--- the end of the Why list ---\n%s\n",
			string(added), strings.Join(strings.Fields(r.visible(".ledger")), " "), why)
	})
}

// picture takes the first of each name.
func (r *reader) picture(name string) {
	if r.dir == "" || r.pictured[name] {
		return
	}
	r.pictured[name] = true
	file := fmt.Sprintf("%s-%d-%s.png", r.name, len(r.pictured), name)
	r.keep(func(language string) string {
		png, err := chromedp.Run(r.ctx, chromedp.FullScreenshot(100))
		if err != nil {
			r.t.Fatal(err)
		}
		r.save(language, file, png)
		return "[picture: " + file + "]\n"
	})
}

func (r *reader) take(step *course.Step) {
	r.await(fmt.Sprintf("[data-step=%q]", step.ID))
	r.settle()
	part := "#step-title, #guide > .stack"
	if len(r.texts) == 0 {
		part = "#guide" // the rest is the same on every step
	}
	r.read("step: "+step.ID, part)
	if step.Kind == course.Predict {
		r.picture("predict")
	}
	switch step.Kind {
	case course.Predict:
		r.click("#choice-" + step.ID + "-" + step.Choices[0].ID)
	case course.Act:
		r.act(step)
	case course.Explain:
		r.picture("explain")
	case course.Compare:
		r.click("#compare-" + step.ID)
		r.await("#comparison-outcome")
		r.read("after playing both runs", "#comparison, #comparison-outcome")
		r.picture("compare")
	case course.Challenge:
		r.challenge(step)
	}
	r.click("#next")
}

func (r *reader) act(step *course.Step) {
	r.readHints("#hint-"+step.ID, len(step.Hints))
	for _, action := range step.Actions {
		r.click("#action-" + step.ID + "-" + action.ID)
	}
	r.read("after pressing the buttons", ".goals")
	r.readLab()
	if open := r.text(".goals li:not(.met)"); open != "" {
		r.t.Fatalf("step %s: not met: %s", step.ID, open)
	}
}

func (r *reader) readHints(button string, presses int) {
	for range presses {
		r.click(button)
	}
	if presses > 0 {
		r.read("after asking for every hint", "#help .box")
	}
}

func (r *reader) challenge(step *course.Step) {
	r.keep(func(string) string {
		return fmt.Sprintf("--- in the editor ---\n%s\n--- folded away ---\n%s\n",
			evaluate[string](r.page, `document.querySelector("#answer").value`), r.text(".action details pre"))
	})
	r.click("#check-" + step.ID)
	r.await(`#verdict[data-passed="false"] #replay-` + step.ID)
	r.read("after checking the script unchanged", ".goals, #verdict")
	r.readHints("#hint-"+step.ID, len(step.Hints)+1)
	r.paste("#answer", step.Task.Solution)
	r.click("#check-" + step.ID)
	r.read("after checking the solution", ".goals, #verdict")
	r.wantCount(`#verdict[data-passed="true"]`, 1)
	r.picture("challenge")
}

func (r *reader) resolve(cause *course.Cause, n uint64) {
	r.await("#alert")
	r.printed = ""
	r.read(fmt.Sprint("incident, cause ", n+1), "#guide")
	r.enterCommands("ps")
	r.readLab()
	r.picture("start")
	r.click("#check-repair")
	r.await("#verdict .failure")
	r.readHints("#hint", len(cause.Repair.Hints)+1)
	r.click("#suspect-"+cause.Repair.ID, "#diagnose")
	r.enterCommands(cause.Repair.Task.Solution)
	r.readLab()
	r.click("#check-repair")
	r.wantCount("#explanation", 1)
	r.read("resolved", "#guide")
	r.picture("resolved")
}

func (r *reader) wantDone(lesson *course.Lesson) {
	r.click(".brand")
	r.wantCount(fmt.Sprintf(`.chapter .done a[href="/lessons/%s/"]`, lesson.ID), 1)
}

func TestEverySolutionPassesInWorkerd(t *testing.T) {
	url := startWorker(t)
	all, err := allLessons()
	if err != nil {
		t.Fatal(err)
	}
	for _, lesson := range all {
		status, body := askWorker(t, http.MethodPost, url+"/api/lessons/"+lesson.ID+"/check", lesson.Graded(lesson.Seed).Task.Solution)
		if status != http.StatusOK || !strings.HasPrefix(body, `{"passed":true`) {
			t.Errorf("%s: got %d %.500s", lesson.ID, status, body)
		}
	}
}
