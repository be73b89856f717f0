package course

import (
	"strings"
	"time"

	"mvdan.cc/sh/v3/syntax"
)

// Command is one top-level command of a lab script.
type Command struct {
	Text string
	Line int           // where it starts in the script
	Wait time.Duration // above zero if the command is a plain `lab wait`
}

// Commands splits a script, so that a caller can look at the lab between commands or spread a
// wait over frames. A script that does not parse comes back whole, for the lab to refuse.
func Commands(script string) []Command {
	script = strings.ReplaceAll(strings.TrimPrefix(script, "\uFEFF"), "\r\n", "\n")
	file, err := syntax.NewParser().Parse(strings.NewReader(script), "")
	if err != nil {
		return []Command{{Text: script, Line: 1}}
	}
	commands := make([]Command, len(file.Stmts))
	for i, stmt := range file.Stmts {
		// Cutting at the next command keeps a here-document with its own.
		end := uint(len(script))
		if i+1 < len(file.Stmts) {
			end = file.Stmts[i+1].Pos().Offset()
		}
		commands[i] = Command{
			Text: script[stmt.Pos().Offset():end],
			Line: int(stmt.Pos().Line()),
			Wait: waitOf(stmt),
		}
	}
	return commands
}

func waitOf(stmt *syntax.Stmt) time.Duration {
	call, ok := stmt.Cmd.(*syntax.CallExpr)
	if !ok || stmt.Background || stmt.Negated || len(stmt.Redirs)+len(call.Assigns) > 0 {
		return 0
	}
	if len(call.Args) != 3 || call.Args[0].Lit() != "lab" || call.Args[1].Lit() != "wait" {
		return 0
	}
	wait, err := time.ParseDuration(call.Args[2].Lit())
	if err != nil {
		return 0 // the lab says what is wrong with it
	}
	return max(wait, 0)
}
