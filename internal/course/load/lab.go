package load

import (
	"errors"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/glasslog/glasslog/internal/core/sim"
	"github.com/glasslog/glasslog/internal/course"
)

// script returns a lab script that is written in place or in the .lab file named there. It ends
// with a new line, so that scripts can be joined.
func (f *folder) script(s scalar) string { return f.checkedScript(s, sim.Check) }

// varyingScript is a script that may hold ranges.
func (f *folder) varyingScript(s scalar) string {
	return f.checkedScript(s, func(script string) error { return sim.Check(course.Draw(script, 0)) })
}

func (f *folder) checkedScript(s scalar, check func(string) error) string {
	script, file, firstLine := s.value, planFile, s.line
	if strings.HasSuffix(script, ".lab") && !strings.ContainsAny(script, " \n") {
		file, firstLine = script, 1
		if path.Base(file) != file {
			f.mistake(planFile, s.line, "%s must be in the lesson's own folder", file)
			return ""
		}
		var err error
		if script, err = f.read(file); err != nil {
			f.mistake(planFile, s.line, "%v", err)
		}
	}
	if mistake, ok := errors.AsType[*sim.ScriptError](check(script)); ok {
		f.mistake(file, firstLine+mistake.Line-1, "%v", mistake.Cause)
	}
	if script = strings.TrimRight(script, "\n"); script == "" {
		return ""
	}
	return script + "\n"
}

func (f *folder) conditions(owner scalar, when []scalar) []string {
	return f.checkedConditions(owner, when, func(condition string) string { return condition })
}

// trialConditions may also speak of growth during the trial.
func (f *folder) trialConditions(owner scalar, when []scalar) []string {
	return f.checkedConditions(owner, when, func(condition string) string { return growth.ReplaceAllString(condition, "$1") })
}

var growth = regexp.MustCompile(`(^|[ =<>])` + regexp.QuoteMeta(course.GrowthPrefix))

func (f *folder) checkedConditions(owner scalar, when []scalar, plain func(string) string) []string {
	if len(when) == 0 {
		f.mistake(planFile, owner.line, "%s needs at least one condition", owner.value)
	}
	var conditions []string
	for _, condition := range when {
		if _, err := f.lab.Holds(plain(condition.value)); err != nil {
			f.mistake(planFile, condition.line, "%v", err)
		}
		conditions = append(conditions, condition.value)
	}
	return conditions
}

// checkFigure asks an empty lab, which refuses a misspelt figure but not an absent topic.
func (f *folder) checkFigure(file string, line int, figure string) {
	if _, err := f.lab.Figure(figure); err != nil {
		f.mistake(file, line, "%v", err)
	}
}

var timer = regexp.MustCompile(`([a-z][a-z.]*\.ms|[a-z.]*segment\.bytes)=`)

// refuseHiddenTimers keeps a set-up from teaching a shortened timer as Kafka's own.
func (f *folder) refuseHiddenTimers(lesson *course.Lesson) {
	setups := []string{lesson.Setup}
	for _, step := range lesson.Steps {
		if step.Task != nil {
			setups = append(setups, step.Task.Setup)
		}
	}
	for _, match := range timer.FindAllStringSubmatch(strings.Join(setups, ""), -1) {
		for _, c := range f.catalogs {
			texts := slices.Collect(maps.Values(c.texts))
			if !slices.ContainsFunc(texts, func(text scalar) bool { return strings.Contains(text.value, match[1]) }) {
				f.mistake(c.file, c.lines["scaled"], "a set-up sets %s, which the text never names: add it to `scaled`", match[1])
			}
		}
	}
}
