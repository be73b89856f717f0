package course

// Incident is an alert and a terminal. The seed picks the cause, which the learner names and repairs.
type Incident struct {
	Alert  HTML    `json:"alert"`
	Causes []Cause `json:"causes"`
	// Suspects are what the learner may name: the causes and the decoys, in the order of their ids.
	Suspects []Suspect `json:"suspects"`
	// SharedGoals is how many of each repair's goals are common to all, and so give nothing away.
	SharedGoals int `json:"shared_goals"`
}

// Cause is one way for an incident to have come about.
type Cause struct {
	Symptoms []string `json:"symptoms"` // hold once the set-up has run
	// Repair is a challenge with the cause's id. Its set-up is the whole of the hidden one, and its
	// outcome is the explanation.
	Repair Step `json:"repair"`
}

// Suspect is a cause by name.
type Suspect struct {
	ID   string `json:"id"`
	Name HTML   `json:"name"`
}

// Cause is the one that a seed picks. Consecutive seeds pick each in turn.
func (i *Incident) Cause(seed uint64) *Cause { return &i.Causes[seed%uint64(len(i.Causes))] }

// Setup is the script that brings the cause about on a seed.
func (c *Cause) Setup(seed uint64) string { return Draw(c.Repair.Task.Setup, seed) }

// GradeRun judges a run that began with Setup, given as its lab's Script.
func (c *Cause) GradeRun(script string, seed uint64, newLab NewLab) Verdict {
	repair, task := c.Repair, *c.Repair.Task
	repair.Task, task.Setup = &task, ""
	return Grade(&repair, script, seed, newLab)
}
