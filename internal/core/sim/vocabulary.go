package sim

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/glasslog/glasslog/internal/core/event"
	"github.com/glasslog/glasslog/internal/core/shell"
)

// MaxBrokers is the most that lab cluster takes.
const MaxBrokers = maxBrokers

// MaxScriptBytes is the longest script that a lab takes by default.
const MaxScriptBytes = 1 << 20

// choicesKey names the annotation in which a flag lists its values.
const choicesKey = "choices"

// Verb describes one of the lab's own commands, or a text tool.
type Verb struct {
	Name, Arguments, Summary string
	Flags                    []shell.Flag
}

// Verbs lists the lab's own commands.
func Verbs() []Verb {
	described := make([]Verb, len(verbs))
	for i, v := range verbs {
		described[i] = Verb{v.name, v.arguments, v.summary, v.flags()}
	}
	return described
}

// flags lists every flag that the verb takes, by name.
func (v verb) flags() (all []shell.Flag) {
	f := newFlags()
	_, _ = v.compile(f, nil) // it declares its flags before it misses its arguments
	f.VisitAll(func(flag *pflag.Flag) {
		name := "--" + flag.Name
		about, own := flagHelp[v.name+" "+name]
		if !own {
			about = flagHelp[name]
		}
		if flag.NoOptDefVal == "" {
			about.value = cmp.Or(about.value, "VALUE")
		}
		all = append(all, shell.Flag{Name: name, Value: about.value, Help: about.help, Choices: flag.Annotations[choicesKey]})
	})
	return all
}

// TextTools lists the commands that a script has beside Kafka's and the lab's.
func TextTools() (described []Verb) {
	for _, name := range slices.Sorted(maps.Keys(textTools)) {
		described = append(described, Verb{Name: name, Arguments: toolHelp[name].value, Summary: toolHelp[name].help})
	}
	return described
}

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
