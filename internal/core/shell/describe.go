package shell

import (
	"slices"

	"github.com/spf13/pflag"
)

// Flag describes one of a command's flags.
type Flag struct {
	Name    string // with its dashes
	Value   string // what its value is called, or "" for a switch
	Help    string
	Choices []string // the only values, if they are few
}

// Program is the name that Kafka gives the command.
func (c Command) Program() string { return "kafka-" + c.Name + ".sh" }

// Syntax gives the flags that the command accepts, and the words that choose its action, if any.
func (c Command) Syntax() (flags []Flag, actions []string) {
	o := newOptions([]string{"--help"})
	_ = c.run(&Session{}, o) // it declares its flags, and then stops at --help
	o.flags.VisitAll(func(flag *pflag.Flag) {
		if !flag.Hidden {
			value, help := pflag.UnquoteUsage(flag)
			flags = append(flags, Flag{Name: "--" + flag.Name, Value: value, Help: help})
		}
	})
	return flags, slices.Clone(o.actions)
}
