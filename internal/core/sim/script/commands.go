package script

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"mvdan.cc/sh/v3/syntax"

	"github.com/glasslog/glasslog/internal/core/order"
)

const maxPipeline = 16

func errorAt(pos syntax.Pos, cause error) *Error { return &Error{Line: int(pos.Line()), Cause: cause} }

func unsupported(pos syntax.Pos, what string) *Error {
	return errorAt(pos, fmt.Errorf("the lab language has no %s", what))
}

func readPipeline(statement *syntax.Stmt) (Pipeline, *Error) {
	// The parser nests a pipeline to the left, so this finds its commands last first.
	var stages []*syntax.Stmt
	for {
		switch {
		case statement.Negated:
			return Pipeline{}, unsupported(statement.Position, `"!"`)
		case statement.Background:
			return Pipeline{}, unsupported(statement.Position, `"&": lab produce and lab consume run in the background by themselves`)
		}
		pair, ok := statement.Cmd.(*syntax.BinaryCmd)
		if !ok {
			break
		}
		if pair.Op != syntax.Pipe {
			return Pipeline{}, unsupported(pair.OpPos, fmt.Sprintf("%q: put each command on a line of its own", pair.Op.String()))
		}
		if stages = append(stages, pair.Y); len(stages) >= maxPipeline {
			return Pipeline{}, errorAt(pair.OpPos, fmt.Errorf("a pipeline may have at most %d commands", maxPipeline))
		}
		statement = pair.X
	}
	pipeline := Pipeline{Line: int(statement.Position.Line())}
	for _, stage := range slices.Backward(append(stages, statement)) {
		command, err := readCommand(stage)
		if err != nil {
			return Pipeline{}, err
		}
		pipeline.Commands = append(pipeline.Commands, command)
	}
	return pipeline, nil
}

func readCommand(statement *syntax.Stmt) (Command, *Error) {
	call, ok := statement.Cmd.(*syntax.CallExpr)
	switch {
	case statement.Cmd == nil:
		return Command{}, errorAt(statement.Position, errors.New("a redirection needs a command"))
	case !ok:
		return Command{}, unsupported(statement.Position, construct(statement.Cmd))
	case len(call.Assigns) > 0:
		return Command{}, unsupported(statement.Position, "variables")
	}
	command := Command{Line: int(statement.Position.Line())}
	for _, word := range call.Args {
		arg, err := readWord(word)
		if err != nil {
			return Command{}, err
		}
		command.Args = append(command.Args, arg)
	}
	if command.takesCondition() {
		return command, command.restoreOperators(call.Args, statement.Redirs)
	}
	for _, redirect := range statement.Redirs {
		if err := command.redirect(redirect); err != nil {
			return Command{}, err
		}
	}
	return command, nil
}

func construct(command syntax.Command) string {
	switch command.(type) {
	case *syntax.ForClause, *syntax.WhileClause:
		return "loops"
	case *syntax.IfClause, *syntax.CaseClause, *syntax.TestClause:
		return "conditionals: see lab expect and lab until"
	case *syntax.FuncDecl:
		return "functions"
	case *syntax.DeclClause, *syntax.LetClause, *syntax.ArithmCmd:
		return "variables"
	case *syntax.Subshell, *syntax.Block:
		return "subshells or groups of commands"
	}
	return "compound commands"
}

func (c *Command) redirect(r *syntax.Redirect) *Error {
	if r.N != nil {
		return unsupported(r.Pos(), fmt.Sprintf("%q: only <, > and << redirect", r.N.Value+r.Op.String()))
	}
	target, err := readWord(r.Word)
	if err != nil {
		return err
	}
	switch {
	case target == "":
		return errorAt(r.Pos(), fmt.Errorf("%s needs a name after it", r.Op))
	case r.Op == syntax.RdrOut && c.Output == "":
		c.Output = target
	case r.Op == syntax.RdrIn && c.Input == "" && c.Here == nil:
		c.Input = target
	case r.Op == syntax.Hdoc && c.Input == "" && c.Here == nil:
		body, err := readHere(r)
		c.Here = &body
		return err
	case r.Op == syntax.RdrOut || r.Op == syntax.RdrIn || r.Op == syntax.Hdoc:
		return errorAt(r.Pos(), errors.New("a command can have only one input and one output"))
	default:
		return unsupported(r.Pos(), fmt.Sprintf("%q: only <, > and << redirect", r.Op.String()))
	}
	return nil
}

func (c *Command) takesCondition() bool {
	return len(c.Args) >= 2 && c.Args[0] == "lab" && (c.Args[1] == "expect" || c.Args[1] == "until")
}

// restoreOperators puts back among the arguments what the parser took for redirections:
// to a shell, "a >= 10" writes to a file named "=".
func (c *Command) restoreOperators(words []*syntax.Word, redirects []*syntax.Redirect) *Error {
	type piece struct {
		at   uint
		text string
	}
	var pieces []piece
	for i, word := range words {
		pieces = append(pieces, piece{word.Pos().Offset(), c.Args[i]})
	}
	for _, r := range redirects {
		text, err := readWord(r.Word)
		if err != nil {
			return err
		}
		operator := r.Op.String()
		if r.N != nil {
			operator = r.N.Value + operator
		}
		if r.Word.Pos().Offset() == r.OpPos.Offset()+uint(len(r.Op.String())) {
			pieces = append(pieces, piece{r.OpPos.Offset(), operator + text})
		} else {
			pieces = append(pieces, piece{r.OpPos.Offset(), operator}, piece{r.Word.Pos().Offset(), text})
		}
	}
	order.Sort(pieces, func(a, b piece) int { return cmp.Compare(a.at, b.at) })
	c.Args = c.Args[:0]
	for _, p := range pieces {
		c.Args = append(c.Args, p.text)
	}
	return nil
}
