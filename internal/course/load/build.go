package load

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/glasslog/glasslog/internal/course"
)

const maxSeeds = 20

var (
	idForm = regexp.MustCompile(`^[a-z0-9]+(-[a-z0-9]+)*$`)
	genres = []course.Genre{course.Opening, course.PlainLesson, course.OnCall}
	kinds  = []course.Kind{course.Predict, course.Act, course.Explain, course.Compare, course.Challenge}
)

// lesson reads the folder. numbered holds the folder that has taken each lesson number.
func (f *folder) lesson(numbered map[int]string) course.Lesson {
	p, ok := f.plan()
	if !ok || !f.readCatalogs() {
		return course.Lesson{}
	}
	if !idForm.MatchString(f.name) {
		f.mistake(planFile, 1, "name the folder with lower-case letters, digits and hyphens")
	}
	if other, taken := numbered[p.Number]; taken {
		f.mistake(planFile, 1, "number %d belongs to lesson %s", p.Number, other)
	}
	numbered[p.Number] = f.name
	for _, step := range p.Steps {
		if course.Kind(step.Kind.value) == course.Act {
			for _, goal := range step.Goals {
				f.goals = append(f.goals, goal.ID.value)
			}
		}
	}
	lesson := course.Lesson{
		Format: p.Format, ID: f.name, Number: p.Number, Chapter: p.Chapter, Covers: p.Covers, Seed: p.Seed,
		ChapterTitle: f.plain("chapter"),
		Title:        f.plain("title"),
		Summary:      f.plain("summary"),
		Production:   f.block("production", noFigures),
		Kind:         f.genre(&p),
		Scaled:       f.notes("scaled"),
		Lines:        f.lines,
	}
	f.lines["setup"] = p.Setup.line
	if p.Incident != nil {
		lesson.Incident = f.incident(p.Incident, p.Setup)
	} else {
		lesson.Setup = f.script(p.Setup)
	}
	for i := range p.Steps {
		lesson.Steps = append(lesson.Steps, f.step(&p.Steps[i], &lesson))
	}
	if len(f.mistakes) == 0 { // after a mistake, unused text is mostly its echo
		f.refuseUnusedText()
		f.refuseHiddenTimers(&lesson)
	}
	return lesson
}

func (f *folder) genre(p *plan) course.Genre {
	genre := cmp.Or(course.Genre(p.Kind.value), course.PlainLesson)
	switch {
	case !slices.Contains(genres, genre):
		f.mistake(planFile, p.Kind.line, "kind %q is not one of %v", genre, genres)
	case genre == course.OnCall && (p.Incident == nil || len(p.Steps) > 0):
		f.mistake(planFile, p.Kind.line, "an incident needs `incident`, and takes no steps")
	case genre != course.OnCall && p.Incident != nil:
		f.mistake(planFile, p.Kind.line, "`incident` needs `kind: incident`")
	case genre != course.OnCall && len(p.Steps) == 0:
		f.mistake(planFile, 1, "a lesson needs steps")
	}
	return genre
}

func (f *folder) plan() (p plan, ok bool) {
	source, err := f.read(planFile)
	if err != nil {
		f.mistake(planFile, 1, "%v", err)
		return p, false
	}
	// The version comes first, since a later format has fields that this one would refuse.
	var version struct{ Format int }
	if yaml.Unmarshal([]byte(source), &version) == nil && version.Format != course.Format {
		found := "names no format"
		if version.Format != 0 {
			found = fmt.Sprintf("has format %d", version.Format)
		}
		f.mistake(planFile, 1, "this glasslog reads `format: %d`, but the lesson %s", course.Format, found)
		return p, false
	}
	ok = f.decode(planFile, source, &p)
	return p, ok
}

// step builds the next step of a lesson that holds the steps before it.
func (f *folder) step(p *stepPlan, lesson *course.Lesson) course.Step {
	step := course.Step{ID: f.id("step", p.ID), Kind: course.Kind(p.Kind.value)}
	if !slices.Contains(kinds, step.Kind) {
		f.mistake(planFile, max(p.Kind.line, p.ID.line), "kind %q is not one of %v", step.Kind, kinds)
		return step
	}
	if step.ID == course.Closing {
		f.mistake(planFile, p.ID.line, "the id %q belongs to the closing box", step.ID)
	}
	for _, field := range p.fields() {
		if field.needed && !field.set {
			f.mistake(planFile, p.ID.line, "a step of kind %s needs %s", step.Kind, field.name)
		} else if field.set && !field.usable {
			f.mistake(planFile, p.ID.line, "a step of kind %s takes no %s", step.Kind, field.name)
		}
	}
	key := "steps." + step.ID + "."
	step.Title = f.plain(key + "title")
	step.Body = f.block(key+"body", anyFigures)
	if step.Kind == course.Act || step.Kind == course.Challenge {
		step.Hints = f.hints(key + "hints")
	}
	f.prediction(p, &step, lesson)
	for _, action := range p.Actions {
		id := f.id(step.ID+" action", action.ID)
		if action.Run.value == "" {
			f.mistake(planFile, action.ID.line, "an action needs run")
		}
		step.Actions = append(step.Actions,
			course.Action{ID: id, Label: f.plain(key + "actions." + id), Script: f.script(action.Run), Prints: action.Prints})
	}
	if len(p.Expect) > 0 {
		step.Expect = f.conditions(p.ID, p.Expect)
	}
	conditions := f.conditions
	if step.Kind == course.Challenge {
		conditions = f.trialConditions
	}
	for _, goal := range p.Goals {
		id := f.id("goal", goal.ID)
		if goal.AtEnd && step.Kind != course.Challenge {
			f.mistake(planFile, goal.ID.line, "only a challenge has an end for at_end")
		}
		step.Goals = append(step.Goals, course.Goal{
			ID: id, Text: f.inline(key+"goals."+id, anyFigures), When: conditions(goal.ID, goal.When),
			Anytime: goal.Anytime, AtEnd: goal.AtEnd,
		})
		if goal.AtEnd {
			step.Goals[len(step.Goals)-1].Missed = f.missed(key + "missed." + id)
		}
	}
	if p.Counter != nil {
		step.Counter = f.counter(p, lesson.Solution())
		step.Outcome = f.inline(key+"outcome", finalFigures)
	}
	if p.Task != nil {
		step.Task = f.task(p.ID, p.Task)
		step.Outcome = f.inline(key+"outcome", finalFigures)
	}
	return step
}

// prediction adds the choices of a Predict step, or the answer of the step that reveals one.
func (f *folder) prediction(p *stepPlan, step *course.Step, lesson *course.Lesson) {
	key := "steps." + step.ID + "."
	for _, choice := range p.Choices {
		id := f.id(step.ID+" choice", choice.ID)
		step.Choices = append(step.Choices,
			course.Choice{ID: id, Text: f.inline(key+"choices."+id, anyFigures), When: f.conditions(choice.ID, choice.When)})
	}
	if step.SettledBy = p.SettledBy.value; step.SettledBy != "" && !slices.Contains(f.goals, step.SettledBy) {
		f.mistake(planFile, p.SettledBy.line, "no act step has a goal %q", step.SettledBy)
	}
	if step.Right = p.Right.value; step.Right != "" && f.lines[step.ID+" choice/"+step.Right] == 0 {
		f.mistake(planFile, p.Right.line, "this step has no choice %q", step.Right)
	}
	if step.Reveals = p.Reveals.value; step.Reveals != "" {
		if asked := lesson.Step(step.Reveals); asked == nil || asked.Kind != course.Predict {
			f.mistake(planFile, p.Reveals.line, "no earlier predict step is called %q", step.Reveals)
		}
		step.Outcome = f.inline(key+"outcome", anyFigures)
	}
}

func (f *folder) counter(step *stepPlan, base string) *course.Counter {
	p, key := step.Counter, "steps."+step.ID.value+"."
	if p.From.value == "" || p.From.value == p.To.value || !strings.Contains(base, p.From.value) {
		f.mistake(planFile, max(p.From.line, step.ID.line),
			"replacing %q with %q changes nothing in the set-up and the earlier actions", p.From.value, p.To.value)
	}
	if len(p.Rows) == 0 {
		f.mistake(planFile, step.ID.line, "a counter-run needs rows")
	}
	counter := &course.Counter{
		Base: base, From: p.From.value, To: p.To.value,
		Original: f.plain(key + "original"), Changed: f.plain(key + "changed"),
		Expect: f.conditions(step.ID, p.Expect),
	}
	for _, row := range p.Rows {
		id := f.id(step.ID.value+" row", row.ID)
		f.checkFigure(planFile, max(row.Figure.line, row.ID.line), row.Figure.value)
		counter.Rows = append(counter.Rows, course.Row{Label: f.plain(key + "rows." + id), Figure: row.Figure.value})
	}
	return counter
}

func (f *folder) task(owner scalar, p *taskPlan) *course.Task {
	if p.Solution.value == "" || len(p.Wrong) == 0 {
		f.mistake(planFile, owner.line, "%s needs a solution and at least one wrong answer", owner.value)
	}
	if p.Seeds < 0 || p.Seeds > maxSeeds {
		f.mistake(planFile, owner.line, "seeds must be from 1 to %d", maxSeeds)
	}
	task := &course.Task{
		Setup: f.varyingScript(p.Setup), Starter: f.script(p.Starter), Trial: f.varyingScript(p.Trial),
		Solution: f.script(p.Solution), Seeds: max(p.Seeds, 1),
	}
	for i, wrong := range p.Wrong {
		f.lines[fmt.Sprintf("%s wrong/%d", owner.value, i)] = wrong.line
		task.Wrong = append(task.Wrong, f.script(wrong))
	}
	return task
}

// id checks that a name is well formed and new in its scope.
func (f *folder) id(scope string, id scalar) string {
	if !idForm.MatchString(id.value) {
		f.mistake(planFile, id.line, "%s id %q: use lower-case letters, digits and hyphens", scope, id.value)
	} else if f.lines[scope+"/"+id.value] > 0 {
		f.mistake(planFile, id.line, "%s id %q is used twice", scope, id.value)
	}
	f.lines[scope+"/"+id.value] = id.line
	return id.value
}
