package shell

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/pflag"
)

// usageError is a mistake in a command's arguments.
type usageError string

func (e usageError) Error() string { return string(e) }

func misuse(format string, args ...any) error { return usageError(fmt.Sprintf(format, args...)) }

// options is a command's flags, with the rules and messages of Kafka's tools.
type options struct {
	flags   *pflag.FlagSet
	args    []string
	refusal map[string]string
	actions []string
}

func newOptions(args []string) *options {
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	flags.SetOutput(io.Discard)
	flags.SortFlags = false
	return &options{flags: flags, args: args, refusal: map[string]string{}}
}

// The backquoted word in a flag's help names its value.

func (o *options) flag(name, help string) *bool { return o.flags.Bool(name, false, help) }

func (o *options) text(name, help string) *string { return o.flags.String(name, "", help) }

// repeated declares a flag that may be given many times.
func (o *options) repeated(name, help string) *[]string { return o.flags.StringArray(name, nil, help) }

// number declares a decimal flag. One that is absent reads 0: see has.
func (o *options) number(name string, least, most int64, help string) *int64 {
	n := new(int64)
	o.flags.Func(name, help, func(text string) (err error) {
		*n, err = parseNumber(text, least, most)
		return err
	})
	return n
}

func parseNumber(text string, least, most int64) (int64, error) {
	n, err := strconv.ParseInt(strings.TrimSpace(text), 10, 64)
	if err != nil || n < least || n > most {
		return 0, fmt.Errorf("'%s' is not a whole number from %d to %d", excerpt(text), least, most)
	}
	return n, nil
}

// refuse declares flags that Kafka has and glasslog lacks, so that using one says why.
func (o *options) refuse(reason string, names ...string) {
	for _, name := range names {
		o.flags.Bool(name, false, "")
		o.flags.Lookup(name).Hidden = true
		o.refusal[name] = reason
	}
}

// optionalValue lets a flag stand alone for a value, while "--flag other" still works.
func (o *options) optionalValue(name, value string) {
	at := slices.Index(o.args, "--"+name)
	if at >= 0 && (at == len(o.args)-1 || strings.HasPrefix(o.args[at+1], "--")) {
		o.args = slices.Clone(o.args)
		o.args[at] += "=" + value
	}
}

func (o *options) parse() error {
	if slices.Contains(o.args, "--help") {
		return errHelp
	}
	var problem error
	err := o.flags.ParseAll(o.args, func(flag *pflag.Flag, value string) error {
		problem = o.set(flag, value)
		return problem
	})
	switch {
	case problem != nil:
		return problem
	case errors.Is(err, pflag.ErrHelp):
		return errHelp
	case err != nil:
		return usageError(excerpt(err.Error()))
	case o.flags.NArg() > 0:
		return misuse("Unexpected argument '%s'", excerpt(o.flags.Arg(0)))
	}
	return nil
}

func (o *options) set(flag *pflag.Flag, value string) error {
	if reason, refused := o.refusal[flag.Name]; refused {
		return fmt.Errorf("Option --%s is not supported: %s", flag.Name, reason)
	}
	if next, ok := strings.CutPrefix(value, "--"); ok && o.flags.Lookup(next) != nil {
		return misuse("flag needs an argument: --%s", flag.Name)
	}
	switch kind := flag.Value.Type(); {
	case kind == "bool" && value != "true":
		return misuse("Option --%s takes no argument", flag.Name)
	case flag.Changed && kind != "bool" && kind != "stringArray":
		return misuse("Found multiple arguments for option --%s, but you asked for only one", flag.Name)
	}
	if err := flag.Value.Set(value); err != nil {
		return misuse("Invalid argument of option --%s: %v", flag.Name, err)
	}
	flag.Changed = true
	return nil
}

func (o *options) help() string {
	const switchValues = "[=true|false]" // which pflag offers, and set refuses
	return strings.ReplaceAll(o.flags.FlagUsagesWrapped(120), switchValues, strings.Repeat(" ", len(switchValues)))
}

// has reports whether any of the flags was given.
func (o *options) has(names ...string) bool { return o.count(names...) > 0 }

func (o *options) count(names ...string) int {
	given := 0
	for _, name := range names {
		if o.flags.Changed(name) {
			given++
		}
	}
	return given
}

func (o *options) require(names ...string) error {
	for _, name := range names {
		if !o.has(name) {
			return misuse(`Missing required argument "[%s]"`, name)
		}
	}
	return nil
}

// exclude fails if the flag was given with any of the others.
func (o *options) exclude(name string, others ...string) error {
	for _, other := range others {
		if o.has(name) && o.has(other) {
			return misuse(`Option "[%s]" can't be used with option "[%s]"`, name, other)
		}
	}
	return nil
}

// items splits a comma-separated list and drops its blanks.
func items(list string) []string {
	var all []string
	for item := range strings.SplitSeq(list, ",") {
		if item = strings.TrimSpace(item); item != "" {
			all = append(all, item)
		}
	}
	return all
}
