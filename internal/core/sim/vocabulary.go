package sim

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/glasslog/glasslog/internal/core/config"
	"github.com/glasslog/glasslog/internal/core/event"
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/shell"
)

// MaxBrokers is the most that lab cluster takes.
const MaxBrokers = maxBrokers

// MaxScriptBytes is the longest script that a lab takes by default.
const MaxScriptBytes = 1 << 20

// choicesKey names the annotation in which a flag lists its values.
const choicesKey = "choices"

// Verb describes one of the lab's own commands. Its flags have no Help.
type Verb struct {
	Name, Arguments, Summary string
	Flags                    []shell.Flag
}

// Verbs lists the lab's own commands.
func Verbs() []Verb {
	described := make([]Verb, len(verbs))
	for i, v := range verbs {
		described[i] = Verb{Name: v.name, Arguments: v.arguments, Summary: v.summary}
		f := newFlags()
		f.SortFlags = false
		_, _ = v.compile(f, nil) // it declares its flags before it misses its arguments
		f.VisitAll(func(flag *pflag.Flag) {
			value := "VALUE"
			if flag.NoOptDefVal != "" {
				value = ""
			}
			described[i].Flags = append(described[i].Flags, shell.Flag{Name: "--" + flag.Name, Value: value, Choices: flag.Annotations[choicesKey]})
		})
	}
	return described
}

// TextTools lists the commands that a script has beside Kafka's and the lab's.
func TextTools() []string { return slices.Sorted(maps.Keys(textTools)) }

// FigureForm is how one kind of figure is written, such as topic.T.FIELD.
type FigureForm struct {
	Form   string
	Fields []string // what its last part may be
}

// FigureForms lists every kind of figure.
func FigureForms() []FigureForm {
	known := map[string][]string{
		"ledger": ledgerFields.names(), "cluster": clusterFields.names(), "topic": topicFields.names(),
		"partition": partitionFields.names(), "replica": replicaFields.names(), "broker": brokerFields.names(),
		"group": groupFields.names(), "offset": offsetFields.names(), "client": clientFields.names(),
		"database": databaseFields.names(), "console": consoleFields.names(),
	}
	for _, e := range event.All {
		known["events"] = append(known["events"], e.Kind())
	}
	slices.Sort(known["events"])
	forms := make([]FigureForm, len(figureForms))
	for i, form := range figureForms {
		kind, _, _ := strings.Cut(form, ".")
		forms[i] = FigureForm{form, known[kind]}
	}
	return forms
}

func (f fields[T]) names() []string { return slices.Sorted(maps.Keys(f)) }

// Settings gives all that is set for a topic on a broker. Either may be left out, as "" or
// proto.NoNode. The caller must not change the result.
func (l *Lab) Settings(broker proto.NodeID, topic string) config.Layers {
	c := l.cluster()
	return c.image.Layers(c.static, broker, topic)
}

// help lists the commands, or explains a command, a verb or a setting.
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
		verbs[at].writeHelp(out)
		return nil
	}
	if !writeSetting(out, args[0]) {
		return fmt.Errorf("%q is none of Kafka's commands, the lab's verbs or the settings", args[0])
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
	fmt.Fprintf(out, "The lab's verbs, as in lab kill 1:\n  %s\nFor text and files:\n  %s\n", strings.Join(names, " "), strings.Join(TextTools(), " "))
	fmt.Fprintln(out, "More on any command, verb or setting: help topics, help produce, help acks, help lab")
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
