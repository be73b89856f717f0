package course

import (
	"time"

	"github.com/glasslog/glasslog/internal/core/sim"
	"github.com/glasslog/glasslog/internal/core/sim/script"
)

// Command is one top-level command of a lab script.
type Command struct {
	Text string
	Line int           // where it starts in the script
	Wait time.Duration // above zero if the command is a plain `lab wait`
}

// Commands splits a script, so that a caller can look at the lab between commands or spread a
// wait over frames. A malformed script comes back whole, for the lab to refuse.
func Commands(text string) []Command {
	pipelines, fault := script.Parse(text)
	if fault != nil || sim.Check(text) != nil {
		return []Command{{Text: text, Line: 1}}
	}
	commands := make([]Command, len(pipelines))
	for i, pipeline := range pipelines {
		commands[i] = Command{Text: pipeline.String(), Line: pipeline.Line, Wait: waitOf(pipeline)}
	}
	return commands
}

func waitOf(pipeline script.Pipeline) time.Duration {
	c := pipeline.Commands[0]
	if len(pipeline.Commands) > 1 || c.Input != "" || c.Output != "" || c.Here != nil {
		return 0
	}
	if len(c.Args) != 3 || c.Args[0] != "lab" || c.Args[1] != "wait" {
		return 0
	}
	wait, err := time.ParseDuration(c.Args[2])
	if err != nil {
		return 0 // the lab says what is wrong with it
	}
	return max(wait, 0)
}
