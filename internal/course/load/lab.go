package load

import (
	"path"
	"strings"
)

// script returns a lab script that is written in place or in the .lab file named there. It ends
// with a new line, so that scripts can be joined.
func (f *folder) script(s scalar) string {
	script := s.value
	if strings.HasSuffix(script, ".lab") && !strings.ContainsAny(script, " \n") {
		file := script
		if path.Base(file) != file {
			f.mistake(planFile, s.line, "%s must be in the lesson's own folder", file)
			return ""
		}
		var err error
		if script, err = f.read(file); err != nil {
			f.mistake(planFile, s.line, "%v", err)
		}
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
		conditions = append(conditions, condition.value)
	}
	return conditions
}

func (f *folder) checkFigure(file string, line int, figure string) {}
