package course

import (
	"strconv"
	"strings"
)

// GrowthPrefix makes a figure mean how much it has grown since a challenge's trial began.
const GrowthPrefix = "trial."

// Figures lists the operands of a condition that are not numbers.
func Figures(condition string) []string {
	var figures []string
	for _, operand := range strings.FieldsFunc(condition, func(r rune) bool { return strings.ContainsRune("=!<> ", r) }) {
		if _, err := strconv.ParseInt(operand, 10, 64); err != nil {
			figures = append(figures, operand)
		}
	}
	return figures
}

// trialLab is a lab that also knows the figures with GrowthPrefix.
type trialLab struct {
	Lab
	before map[string]int64 // nil until the trial begins
}

// begin notes where the figures that a step speaks of stand.
func (l *trialLab) begin(step *Step) error {
	var figures []string
	text := step.Outcome[English]
	for _, goal := range step.Goals {
		for _, condition := range goal.When {
			figures = append(figures, Figures(condition)...)
		}
		text += goal.Missed[English]
	}
	for _, p := range Placeholders(text) {
		figures = append(figures, p.Figure)
	}
	l.before = map[string]int64{}
	for _, figure := range figures {
		if name, grows := strings.CutPrefix(figure, GrowthPrefix); grows {
			n, err := l.Lab.Figure(name)
			if err != nil {
				return err
			}
			l.before[name] = max(n, 0) // what does not exist yet starts from nothing
		}
	}
	return nil
}

func (l *trialLab) Figure(name string) (int64, error) {
	name, grows := strings.CutPrefix(name, GrowthPrefix)
	n, err := l.Lab.Figure(name)
	if grows && n >= 0 {
		n -= l.before[name]
	}
	return n, err
}

func (l *trialLab) Holds(condition string) (bool, error) {
	if !strings.Contains(condition, GrowthPrefix) {
		return l.Lab.Holds(condition)
	}
	for _, figure := range Figures(condition) {
		if !strings.HasPrefix(figure, GrowthPrefix) {
			continue
		}
		n, err := l.Figure(figure)
		if err != nil || l.before == nil {
			return false, err
		}
		condition = strings.Replace(condition, figure, strconv.FormatInt(n, 10), 1)
	}
	return l.Lab.Holds(condition)
}

// Unmet is a condition that does not hold, with its figures as they stand.
type Unmet struct {
	Condition string           `json:"condition"`
	Figures   map[string]int64 `json:"figures"`
}

func (u Unmet) String() string {
	var facts []string
	for _, figure := range Figures(u.Condition) {
		facts = append(facts, figure+" is "+strconv.FormatInt(u.Figures[figure], 10))
	}
	return u.Condition + " (" + strings.Join(facts, ", ") + ")"
}

// Failing lists the conditions that do not hold in a lab.
func Failing(lab Lab, conditions []string) []Unmet {
	var failing []Unmet
	for _, condition := range conditions {
		if holds, _ := lab.Holds(condition); holds { // one in error does not hold
			continue
		}
		unmet := Unmet{condition, map[string]int64{}}
		for _, figure := range Figures(condition) {
			unmet.Figures[figure], _ = lab.Figure(figure)
		}
		failing = append(failing, unmet)
	}
	return failing
}
