package load

import (
	"errors"
	"path"
	"strings"

	"github.com/glasslog/glasslog/internal/core/sim"
)

// script returns a lab script that is written in place or in the .lab file named there. It ends
// with a new line, so that scripts can be joined.
func (f *folder) script(s scalar) string {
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
	if mistake, ok := errors.AsType[*sim.ScriptError](sim.Check(script)); ok {
		f.mistake(file, firstLine+mistake.Line-1, "%v", mistake.Cause)
	}
	if script = strings.TrimRight(script, "\n"); script == "" {
		return ""
	}
	return script + "\n"
}

func (f *folder) conditions(owner scalar, when []scalar) []string {
	if len(when) == 0 {
		f.mistake(planFile, owner.line, "%s needs at least one condition", owner.value)
	}
	var conditions []string
	for _, condition := range when {
		if _, err := sim.New(sim.Options{}).Holds(condition.value); err != nil {
			f.mistake(planFile, condition.line, "%v", err)
		}
		conditions = append(conditions, condition.value)
	}
	return conditions
}

// checkFigure asks an empty lab, which refuses a misspelt figure but not an absent topic.
func (f *folder) checkFigure(file string, line int, figure string) {
	if _, err := sim.New(sim.Options{}).Figure(figure); err != nil {
		f.mistake(file, line, "%v", err)
	}
}
