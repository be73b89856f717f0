package sim

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"github.com/glasslog/glasslog/internal/core/config"
)

// flags reads the arguments of a verb or a text tool.
type flags struct{ *pflag.FlagSet }

func newFlags() flags {
	set := pflag.NewFlagSet("", pflag.ContinueOnError)
	set.SetOutput(io.Discard)
	return flags{set}
}

// parse expects exactly that many arguments beside the flags.
func (f flags) parse(args []string, plain int) error { return f.parseBetween(args, plain, plain) }

func (f flags) parseBetween(args []string, least, most int) error {
	switch err := f.Parse(args); {
	case errors.Is(err, pflag.ErrHelp):
		return errUsage
	case err != nil:
		return err
	case f.NArg() > most:
		return fmt.Errorf("%w: %q is one too many", errUsage, f.Arg(most))
	case f.NArg() < least:
		return errUsage
	}
	return nil
}

func (f flags) number(target *int, name string, least, most int) {
	f.Func(name, "", func(text string) (err error) {
		*target, err = parseNumber(text, least, most)
		return err
	})
}

func (f flags) duration(target *time.Duration, name string) {
	f.Func(name, "", func(text string) (err error) {
		*target, err = parseDuration(text)
		return err
	})
}

// settings adds a flag such as --config, and returns where its values go.
func (f flags) settings(name string) config.Values {
	values := config.Values{}
	f.Func(name, "", func(text string) error {
		key, value, ok := strings.Cut(text, "=")
		if !ok {
			return errors.New("it must be KEY=VALUE")
		}
		values[strings.TrimSpace(key)] = value
		return nil
	})
	return values
}

func parseNumber(text string, least, most int) (int, error) {
	n, err := strconv.ParseInt(text, 10, 64)
	switch {
	case n > int64(most):
		return 0, overLimit("%s is more than %d", text, most)
	case err != nil || n < int64(least):
		return 0, fmt.Errorf("%q is not a whole number from %d to %d", text, least, most)
	}
	return int(n), nil
}

func parseDuration(text string) (time.Duration, error) {
	d, err := time.ParseDuration(strings.ToLower(text))
	switch {
	case err != nil || d < 0:
		return 0, fmt.Errorf("%q is not a duration such as 200ms, 45s, 5m or 3h", text)
	case d > maxTime:
		return 0, errTooLong
	}
	return d, nil
}

func (f flags) bytes(target *int64, name string, most int64) {
	f.Func(name, "", func(text string) (err error) {
		*target, err = parseBytes(text, most)
		return err
	})
}

var byteUnits = map[string]int64{"": 1, "b": 1, "kb": 1e3, "mb": 1e6, "gb": 1e9, "kib": 1 << 10, "mib": 1 << 20, "gib": 1 << 30}

func parseBytes(text string, most int64) (int64, error) {
	suffix := strings.TrimLeft(text, "0123456789")
	unit, known := byteUnits[strings.ToLower(suffix)]
	n, err := strconv.ParseInt(strings.TrimSuffix(text, suffix), 10, 64)
	switch {
	case known && n > most/unit:
		return 0, overLimit("%s is more than %d bytes", text, most)
	case !known || err != nil:
		return 0, fmt.Errorf("%q is not a size such as 500, 64KiB, 10MB or 1GiB", text)
	}
	return n * unit, nil
}

// choice adds a flag that takes one of a few words.
func (f flags) choice(name string, set func(string), words ...string) {
	f.Func(name, "", func(text string) error {
		if text = strings.ToLower(text); !slices.Contains(words, text) {
			return fmt.Errorf("it must be one of %s", strings.Join(words, ", "))
		}
		set(text)
		return nil
	})
	f.Lookup(name).Annotations = map[string][]string{choicesKey: words}
}

// atMostOne refuses flags that contradict each other.
func (f flags) atMostOne(names ...string) error {
	given := slices.DeleteFunc(names, func(name string) bool { return !f.Changed(name) })
	if len(given) > 1 {
		return fmt.Errorf("give --%s or --%s, not both", given[0], given[1])
	}
	return nil
}

// needs refuses any of the dependent flags that comes without the one it modifies.
func (f flags) needs(name string, dependent ...string) error {
	if at := slices.IndexFunc(dependent, f.Changed); at >= 0 && !f.Changed(name) {
		return fmt.Errorf("--%s needs --%s", dependent[at], name)
	}
	return nil
}
