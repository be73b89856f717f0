// Package complete suggests how a command in the terminal may go on.
//
// Every suggestion comes from one of the engine's tables or from the picture of the run. The
// package knows nothing of the browser.
package complete

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/glasslog/glasslog/internal/core/config"
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/shell"
	"github.com/glasslog/glasslog/internal/core/sim"
	"github.com/glasslog/glasslog/internal/core/view"
)

// Result is the ways in which a text may go on.
type Result struct {
	Kept string // the text before the part that is being completed
	// Choices replace that part. One that ends a word ends with a space.
	Choices []string
}

// Common is the text, taken as far as all the choices agree.
func (r Result) Common() string {
	common := r.Choices[0]
	for _, choice := range r.Choices[1:] {
		for !strings.HasPrefix(choice, common) {
			_, size := utf8.DecodeLastRuneInString(common)
			common = common[:len(common)-size]
		}
	}
	return r.Kept + common
}

// Text completes the last word of text.
func Text(text string, cluster view.Cluster) Result {
	words, word := split(text)
	part, all := line{words, cluster}.next(word)
	all = slices.DeleteFunc(all, func(choice string) bool { return !strings.HasPrefix(choice, part) })
	slices.Sort(all)
	return Result{Kept: strings.TrimSuffix(text, part), Choices: slices.Compact(all)}
}

// split gives the whole words of the last command, and the one that is being typed.
func split(text string) (words []string, word string) {
	command := strings.ReplaceAll(text, "\\\n", "  ")
	command = command[strings.LastIndexAny(command, "\n;|")+1:]
	at := strings.LastIndexAny(command, " \t") + 1
	words = strings.Fields(command[:at])
	if len(words) > 0 && words[0] == "$" {
		words = words[1:]
	}
	return words, command[at:]
}

// line is a command so far.
type line struct {
	words   []string
	cluster view.Cluster
}

// next gives the end of word that is to be completed, and all that could stand there.
func (l line) next(word string) (part string, all []string) {
	if len(l.words) == 0 {
		programs := []string{"lab", "help"}
		for _, tool := range sim.TextTools() {
			programs = append(programs, tool.Name)
		}
		for _, c := range shell.Commands {
			programs = append(programs, c.Program())
		}
		return word[strings.LastIndexAny(word, `/\`)+1:], ended(programs, " ")
	}
	if command, ok := shell.Find(l.words[0]); ok {
		flags, actions := command.Syntax()
		if len(l.words) > 1 {
			actions = nil
		}
		return l.argument(word, command.Name, flags, func([]string) []string { return ended(actions, " ") })
	}
	verbs := sim.Verbs()
	var names []string
	for _, v := range verbs {
		names = append(names, v.Name)
	}
	switch {
	case l.words[0] == "help" && len(l.words) == 1:
		for _, c := range shell.Commands {
			names = append(names, c.Name)
		}
		return word, ended(slices.Concat(names, settingNames(config.TopicScope), settingNames(config.StaticScope),
			settingNames(config.ProducerScope), settingNames(config.ConsumerScope)), " ")
	case l.words[0] == "logs" && len(l.words) == 1:
		return word, ended(processes(l.cluster), " ")
	case l.words[0] != "lab":
		return word, nil
	case len(l.words) == 1:
		return word, ended(append(names, "help"), " ")
	}
	at := slices.Index(names, l.words[1])
	if at < 0 {
		return word, nil
	}
	v := verbs[at]
	return l.argument(word, v.Name, v.Flags, func(given []string) []string { return l.operand(v, given[1:], word) })
}

// argument completes a flag, a flag's value or, through operand, a word that is neither.
func (l line) argument(word, command string, flags []shell.Flag, operand func(given []string) []string) (part string, all []string) {
	var plain []string
	var open *shell.Flag // the flag that awaits its value
	for _, given := range l.words[1:] {
		at := slices.IndexFunc(flags, func(f shell.Flag) bool { return f.Name == given })
		switch {
		case at >= 0 && flags[at].Value != "":
			open = &flags[at]
		case open != nil:
			open = nil
		case !strings.HasPrefix(given, "--"):
			plain = append(plain, given)
		}
	}
	if !strings.HasPrefix(word, "-") {
		if open != nil {
			return l.value(command, *open, word)
		}
		if all = operand(plain); all != nil {
			return word, all
		}
	}
	for _, flag := range flags {
		// Unasked, a flag is not offered twice, or Tab could add it for ever.
		if word != "" || !slices.Contains(l.words, flag.Name) {
			all = append(all, flag.Name+" ")
		}
	}
	return word, all
}

// operand reads a verb's usage to learn what comes after the words given.
func (l line) operand(v sim.Verb, given []string, word string) []string {
	usage, _, _ := strings.Cut(v.Arguments, "--")
	forms := strings.Fields(strings.NewReplacer("(WHO | ", "", ")", "", "(", "", "[", "").Replace(usage))
	if slices.Contains(forms, "CONDITION") {
		switch len(given) {
		case 0, 2:
			return figures(word, l.cluster)
		case 1:
			return ended([]string{"==", "!=", "<", "<=", ">", ">="}, " ")
		}
		return nil
	}
	if len(given) >= len(forms) {
		return nil
	}
	switch form := forms[len(given)]; form {
	case "WHO", "FROM", "TO":
		return ended(processes(l.cluster), " ")
	case strings.ToLower(form):
		return []string{form + " "}
	}
	return []string{} // the learner's to choose, and no flag yet
}

func (l line) value(command string, flag shell.Flag, word string) (part string, all []string) {
	if scope := l.scope(command, flag.Name); scope != 0 {
		return setting(scope, word, flag.Name == "--delete-config")
	}
	all = flag.Choices
	switch flag.Name {
	case "--topic", "--to", "--topic-list":
		all = topics(l.cluster)
	case "--group":
		all = groups(l.cluster)
	case "--broker", "--broker-list":
		all = processes(l.cluster, view.Broker)
	case "--from":
		all = processes(l.cluster, view.Producer)
	case "--entity-type":
		all = []string{string(proto.TopicResource) + "s", string(proto.BrokerResource) + "s"}
	case "--entity-name":
		if all = topics(l.cluster); slices.Contains(l.words, "brokers") {
			all = processes(l.cluster, view.Broker)
		}
	case "--bootstrap-server":
		all = []string{"localhost:9092"}
	case "--api":
		for _, api := range proto.APIs {
			all = append(all, api.Name)
		}
	case "--error":
		for _, code := range proto.ErrorCodes() {
			if code != proto.NoError {
				all = append(all, code.String())
			}
		}
	}
	return word, ended(all, " ")
}

// scope says whose settings a flag takes, if it takes any.
func (l line) scope(command, flag string) config.Scope {
	has := func(word string) bool { return slices.Contains(l.words, word) }
	switch flag {
	case "--producer-config":
		return config.ProducerScope
	case "--config", "--producer-property", "--consumer-property", "--command-property":
		switch command {
		case "topics":
			return config.TopicScope
		case "cluster":
			return config.StaticScope
		case "consume", "console-consumer":
			return config.ConsumerScope
		}
		return config.ProducerScope
	case "--add-config", "--delete-config":
		switch {
		case has("--broker-defaults") || has("--entity-default"):
			return config.ClusterScope
		case has("--broker") || has("brokers"):
			return config.BrokerScope
		}
		return config.TopicScope
	}
	return 0
}

// setting completes the last of k1=v1,k2=v2.
func setting(scope config.Scope, word string, nameAlone bool) (part string, all []string) {
	part = word[strings.LastIndexAny(word, `,'"`)+1:]
	name, value, named := strings.Cut(part, "=")
	switch s, err := config.Find(scope, name); {
	case nameAlone:
		return part, ended(settingNames(scope), " ")
	case !named:
		return part, ended(settingNames(scope), "=")
	case err != nil:
		return value, nil
	default:
		return value, ended(s.Offered(), " ")
	}
}

func settingNames(scope config.Scope) (names []string) {
	for _, s := range config.Settings(scope) {
		if !s.Refused() {
			names = append(names, s.Name)
		}
	}
	return names
}

func ended(words []string, end string) (all []string) {
	for _, word := range words {
		all = append(all, word+end)
	}
	return all
}
