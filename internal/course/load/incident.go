package load

import (
	"slices"
	"strings"

	"github.com/glasslog/glasslog/internal/course"
)

type incidentPlan struct {
	Symptoms []scalar
	Trial    scalar
	Goals    []goalPlan
	Decoys   []scalar
	Causes   []causePlan
}

type causePlan struct {
	ID                     scalar
	Setup, Trial, Solution scalar
	Symptoms               []scalar
	Wrong                  []scalar
	Goals                  []goalPlan
}

// incident makes each cause a challenge, out of what all share and what is its own.
func (f *folder) incident(p *incidentPlan, setup scalar) *course.Incident {
	if len(p.Causes) < 2 {
		f.mistake(planFile, 1, "an incident needs at least two causes")
	}
	shared := course.Step{Goals: f.repairGoals("goal", p.Goals), Hints: f.hints("hints")}
	sharedSetup, sharedTrial := f.varyingScript(setup), f.varyingScript(p.Trial)
	incident := &course.Incident{Alert: f.block("alert", finalFigures), SharedGoals: len(shared.Goals)}
	for _, c := range p.Causes {
		id := f.id("step", c.ID)
		key := "causes." + id + "."
		task := f.task(c.ID, &taskPlan{Setup: c.Setup, Trial: c.Trial, Solution: c.Solution, Wrong: c.Wrong})
		task.Setup = sharedSetup + task.Setup
		if task.Trial == "" {
			task.Trial = sharedTrial
		}
		repair := course.Step{
			ID: id, Kind: course.Challenge, Task: task,
			Goals:   slices.Concat(shared.Goals, f.repairGoals(id+" goal", c.Goals)),
			Hints:   slices.Concat(shared.Hints, f.hints(key+"hints")),
			Outcome: f.block(key+"explanation", finalFigures),
		}
		if len(repair.Goals) == 0 {
			f.mistake(planFile, c.ID.line, "cause %s needs goals, its own or the incident's", id)
		}
		symptoms := f.conditions(c.ID, slices.Concat(p.Symptoms, c.Symptoms))
		incident.Causes = append(incident.Causes, course.Cause{Symptoms: symptoms, Repair: repair})
		incident.Suspects = append(incident.Suspects, course.Suspect{ID: id, Name: f.inline(key+"name", noFigures)})
	}
	for _, decoy := range p.Decoys {
		id := f.id("step", decoy)
		incident.Suspects = append(incident.Suspects, course.Suspect{ID: id, Name: f.inline("decoys."+id, noFigures)})
	}
	slices.SortFunc(incident.Suspects, func(a, b course.Suspect) int { return strings.Compare(a.ID, b.ID) })
	return incident
}

// repairGoals are each judged on their own, at the end of the trial.
func (f *folder) repairGoals(scope string, plans []goalPlan) []course.Goal {
	var goals []course.Goal
	for _, p := range plans {
		if scope != "goal" && f.lines["goal/"+p.ID.value] > 0 {
			f.mistake(planFile, p.ID.line, "the incident already has a goal %q", p.ID.value)
		}
		id := f.id(scope, p.ID)
		goals = append(goals, course.Goal{
			ID: id, Text: f.inline("goals."+id, noFigures), When: f.trialConditions(p.ID, p.When), Anytime: true, AtEnd: true,
			Missed: f.missed("missed." + id),
		})
	}
	return goals
}
