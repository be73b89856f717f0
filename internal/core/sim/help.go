package sim

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/glasslog/glasslog/internal/core/config"
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/shell"
)

// help lists the commands, or explains a command, a verb, a setting or an error.
func help(_ *pipelineRun, args []string, _ io.Reader, out io.Writer) error {
	if len(args) > 1 && args[0] == "lab" {
		args = args[1:]
	}
	switch {
	case len(args) == 0:
		writeOverview(out)
		return nil
	case len(args) > 1:
		return errors.New("give one name")
	case args[0] == "lab":
		writeHelp(out)
		return nil
	}
	if command, ok := shell.Find(args[0]); ok {
		command.Run(&shell.Session{Stdout: out, Stderr: out}, []string{"--help"})
		return nil
	}
	if at := slices.IndexFunc(verbs, func(v verb) bool { return v.name == args[0] }); at >= 0 {
		fmt.Fprintf(out, "%s\n    %s\n", verbs[at].usage(), verbs[at].summary)
		for _, flag := range verbs[at].flags() {
			fmt.Fprintf(out, "  %-28s %s\n", flag.Name+" "+flag.Value, flag.Help)
		}
		return nil
	}
	if tool, ok := toolHelp[args[0]]; ok {
		fmt.Fprintf(out, "%s %s\n    %s\n", args[0], tool.value, tool.help)
		return nil
	}
	for _, code := range proto.ErrorCodes() {
		if code != proto.NoError && strings.EqualFold(code.String(), args[0]) {
			fmt.Fprintf(out, "%s (error %d)\n    %v\n", code, code, &proto.Error{Code: code})
			return nil
		}
	}
	if !writeSetting(out, args[0]) {
		return fmt.Errorf("%q is none of Kafka's commands, the lab's verbs, the settings or the errors", args[0])
	}
	return nil
}

func writeOverview(out io.Writer) {
	fmt.Fprintln(out, "Kafka's commands, which need no --bootstrap-server here:")
	for _, c := range shell.Commands {
		fmt.Fprintf(out, "  %-29s %s\n", c.Program(), c.Summary)
	}
	var names []string
	for _, v := range verbs {
		names = append(names, v.name)
	}
	fmt.Fprintf(out, "The lab's verbs, as in lab kill 1:\n  %s\nThe shell's tools:\n  %s\n",
		strings.Join(names, " "), strings.Join(slices.Sorted(maps.Keys(textTools)), " "))
	fmt.Fprintln(out, "More on any command, verb, setting or error: help topics, help produce, help acks, help lab")
}

func writeSetting(out io.Writer, name string) (found bool) {
	for _, owner := range []struct {
		name  string
		scope config.Scope
	}{{"topic", config.TopicScope}, {"broker", config.StaticScope}, {"producer", config.ProducerScope}, {"consumer", config.ConsumerScope}} {
		for _, s := range config.Settings(owner.scope) {
			switch {
			case s.Name != name:
				continue
			case s.Refused():
				fmt.Fprintf(out, "%s (%s)\n    Refused: %s.\n", name, owner.name, s.Refusal)
			case s.Default == "":
				fmt.Fprintf(out, "%s (%s)\n    %s\n", name, owner.name, s.Help)
			default:
				fmt.Fprintf(out, "%s (%s, default %s)\n    %s\n", name, owner.name, s.Default, s.Help)
			}
			found = true
		}
	}
	return found
}
