// Package course holds lessons as plain data, and judges runs of them.
//
// A verdict is a function of a seed and a script alone, so the page, the tests and a replayed
// link all reach the same one. The package is part of the browser's wasm: package load does
// the parsing and rendering beforehand, and a Lesson travels to the page as JSON.
package course

import "strings"

// Format is the version of the lesson format, on disk and as JSON.
const Format = 1

// The languages that every lesson is written in.
const (
	English = "en"
	Chinese = "zh-CN"
)

// Languages lists the languages, the default first.
var Languages = []string{English, Chinese}

// Text is plain text by language. A page must escape it.
type Text map[string]string

// HTML is rendered markup by language, which holds no script. It may hold placeholders for
// Player.Fill. Bodies and hints are blocks; everything else is inline.
type HTML map[string]string

// Lesson is one folder of the course.
type Lesson struct {
	Format       int      `json:"format"`
	ID           string   `json:"id"` // the folder's name, safe in a URL
	Kind         Genre    `json:"kind"`
	Number       int      `json:"number"`
	Chapter      int      `json:"chapter"`
	ChapterTitle Text     `json:"chapter_title"`
	Title        Text     `json:"title"`
	Summary      Text     `json:"summary"`
	Covers       []string `json:"covers,omitempty"`
	Seed         uint64   `json:"seed"`
	Setup        string   `json:"setup"`
	Steps        []Step   `json:"steps"`
	Production   HTML     `json:"production"` // the closing box: what to do on a real cluster
	// Scaled says which timers and rates differ from a real cluster's.
	Scaled []HTML `json:"scaled,omitempty"`
	// Incident takes the place of Setup and Steps.
	Incident *Incident `json:"incident,omitempty"`
	// Lines says where lesson.yaml has each thing, by keys such as "step/ID" and "goal/ID".
	Lines map[string]int `json:"-"`
}

// Genre is what a folder is to the course. Only a plain lesson counts towards finishing it.
type Genre string

// The genres.
const (
	Opening     Genre = "opening"
	PlainLesson Genre = "lesson"
	OnCall      Genre = "incident"
)

// Closing names the box after a lesson's last step, so no step may have it as its id.
const Closing = "end"

// CheckedSeeds is how many seeds a thorough check plays a lesson on, or each cause of an incident.
const CheckedSeeds = 20

// Kind is what the learner does in a step.
type Kind string

// The kinds of step, in their usual order. A lesson may have several of each.
const (
	Predict   Kind = "predict"
	Act       Kind = "act"
	Explain   Kind = "explain"
	Compare   Kind = "compare"
	Challenge Kind = "challenge"
)

// Step is one screen of a lesson. Its Kind says which fields are set.
type Step struct {
	ID    string `json:"id"`
	Kind  Kind   `json:"kind"`
	Title Text   `json:"title"`
	Body  HTML   `json:"body"`

	Choices   []Choice `json:"choices,omitempty"`    // Predict
	SettledBy string   `json:"settled_by,omitempty"` // Predict: the goal at which the choices are judged
	Right     string   `json:"right,omitempty"`      // Predict: the choice that the text takes to come true

	Actions []Action `json:"actions,omitempty"` // Act: the buttons, in the order to press them
	Goals   []Goal   `json:"goals,omitempty"`   // Act and Challenge
	Hints   []HTML   `json:"hints,omitempty"`   // Act and Challenge, the gentlest first

	Reveals string   `json:"reveals,omitempty"` // Explain: the Predict step that it answers, if any
	Expect  []string `json:"expect,omitempty"`  // Explain: what the text takes to be so
	// Outcome says what happened: in an Explain step with Reveals, beside the prediction; in a
	// Compare step, after the runs; in a Challenge step, after a pass.
	Outcome HTML `json:"outcome,omitempty"`

	Counter *Counter `json:"counter,omitempty"` // Compare
	Task    *Task    `json:"task,omitempty"`    // Challenge
}

// Choice is one answer to a prediction. The run decides which is right.
type Choice struct {
	ID   string   `json:"id"`
	Text HTML     `json:"text"`
	When []string `json:"when"`
}

// Action is a button that runs lab commands. It carries its own waits.
type Action struct {
	ID     string   `json:"id"`
	Label  Text     `json:"label"`
	Script string   `json:"script"`
	Prints []string `json:"prints,omitempty"` // what the text takes to be in its output
}

// Goal is a state of the engine to bring about. It is met when all its conditions hold at once
// and every goal before it has been met, and then it stays met.
type Goal struct {
	ID   string   `json:"id"` // unique in the lesson
	Text HTML     `json:"text"`
	When []string `json:"when"`
	// Anytime takes the goal out of the order: it waits for no other, and none waits for it.
	Anytime bool `json:"anytime,omitempty"`
	// AtEnd judges a challenge's goal once, when its trial is over.
	AtEnd bool `json:"at_end,omitempty"`
	// Missed, if such a goal has it, says in words how a run ended that did not meet it.
	Missed HTML `json:"missed,omitempty"`
}

// Counter is a counter-run: the lesson so far, with From replaced by To.
type Counter struct {
	Base     string   `json:"base"` // the set-up and every earlier action
	From     string   `json:"from"`
	To       string   `json:"to"`
	Original Text     `json:"original"` // the heading of the unchanged run's column
	Changed  Text     `json:"changed"`  // the heading of the counter-run's column
	Rows     []Row    `json:"rows"`
	Expect   []string `json:"expect"` // what the text claims about the end of the counter-run
}

// Script is the whole counter-run, for a new lab.
func (c *Counter) Script() string { return strings.ReplaceAll(c.Base, c.From, c.To) }

// Row is a figure to show for both runs.
type Row struct {
	Label  Text   `json:"label"`
	Figure string `json:"figure"`
}

// Task is a challenge. Setup, the learner's answer and Trial run in turn, in a new lab.
// Setup and Trial may hold ranges for Draw.
type Task struct {
	Setup    string   `json:"setup"`
	Starter  string   `json:"starter"` // what the editor holds at first; it fails
	Trial    string   `json:"trial"`
	Solution string   `json:"solution"`
	Wrong    []string `json:"wrong"` // plausible answers and cheats, which must fail
	Seeds    int      `json:"seeds"` // how many consecutive seeds an answer must pass on
}

// Listing is a lesson as `glasslog lessons list --json` and the API give it.
type Listing struct {
	ID      string `json:"id"`
	Kind    Genre  `json:"kind"`
	Number  int    `json:"number"`
	Chapter int    `json:"chapter"`
	Title   Text   `json:"title"`
	Summary Text   `json:"summary"`
	// Task and Starter are those of the challenge that stands for it.
	Task    HTML   `json:"task"`
	Starter string `json:"starter"`
}

// Listing sums the lesson up.
func (l *Lesson) Listing() Listing {
	graded := l.Graded(l.Seed)
	return Listing{l.ID, l.Kind, l.Number, l.Chapter, l.Title, l.Summary, graded.Body.WithoutFigures(), graded.Task.Starter}
}

// Step returns the step with the given id, or nil.
func (l *Lesson) Step(id string) *Step {
	for i := range l.Steps {
		if l.Steps[i].ID == id {
			return &l.Steps[i]
		}
	}
	return nil
}

// Solution is the set-up and then every action, which together meet the goals of the Act steps.
func (l *Lesson) Solution() string { return l.Setup + l.ActionsBefore(len(l.Steps)) }

// ActionsBefore is the actions that lead from the set-up to the step with an index.
func (l *Lesson) ActionsBefore(index int) string {
	var script strings.Builder
	for _, step := range l.Steps[:index] {
		for _, action := range step.Actions {
			script.WriteString(action.Script)
		}
	}
	return script.String()
}
