package load

import (
	"fmt"

	"go.yaml.in/yaml/v3"

	"github.com/glasslog/glasslog/internal/course"
)

// plan is lesson.yaml: all of a lesson but its words.
type plan struct {
	Format   int
	Kind     scalar
	Number   int
	Chapter  int
	Covers   []string
	Seed     uint64
	Setup    scalar
	Steps    []stepPlan
	Incident *incidentPlan
}

type stepPlan struct {
	ID   scalar
	Kind scalar

	Choices   []choicePlan
	SettledBy scalar `yaml:"settled_by"`
	Right     scalar

	Actions []actionPlan
	Goals   []goalPlan

	Reveals scalar
	Expect  []scalar

	Counter *counterPlan
	Task    *taskPlan
}

type choicePlan struct {
	ID   scalar
	When []scalar
}

type actionPlan struct {
	ID     scalar
	Run    scalar
	Prints []string
}

type goalPlan struct {
	ID      scalar
	When    []scalar
	Anytime bool
	AtEnd   bool `yaml:"at_end"`
}

type counterPlan struct {
	From, To scalar
	Rows     []rowPlan
	Expect   []scalar
}

type rowPlan struct {
	ID     scalar
	Figure scalar
}

type taskPlan struct {
	Setup, Starter, Trial, Solution scalar
	Wrong                           []scalar
	Seeds                           int
}

// scalar is a string that remembers the line on which its text starts.
type scalar struct {
	value string
	line  int
}

// UnmarshalYAML takes any scalar as it was written.
func (s *scalar) UnmarshalYAML(node *yaml.Node) error {
	if node.Kind != yaml.ScalarNode {
		return fmt.Errorf("line %d: expected text here; quote text that starts with [ or {", node.Line)
	}
	s.value, s.line = node.Value, node.Line
	if node.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0 {
		s.line++
	}
	return nil
}

// field says whether a step has a field that only some kinds take.
type field struct {
	name           string
	set            bool
	needed, usable bool
}

func (s *stepPlan) fields() []field {
	kind := course.Kind(s.Kind.value)
	only := func(name string, set, needed bool) field { return field{name, set, needed, needed} }
	return []field{
		only("choices", len(s.Choices) > 0, kind == course.Predict),
		only("settled_by", s.SettledBy.value != "", kind == course.Predict),
		only("actions", len(s.Actions) > 0, kind == course.Act),
		only("goals", len(s.Goals) > 0, kind == course.Act || kind == course.Challenge),
		only("counter", s.Counter != nil, kind == course.Compare),
		only("task", s.Task != nil, kind == course.Challenge),
		{name: "right", set: s.Right.value != "", usable: kind == course.Predict},
		{name: "expect", set: len(s.Expect) > 0, usable: kind == course.Explain},
		{name: "reveals", set: s.Reveals.value != "", usable: kind == course.Explain},
	}
}
