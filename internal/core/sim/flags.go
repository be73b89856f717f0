package sim

import (
	"errors"
	"fmt"
	"io"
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
func (f flags) parse(args []string, plain int) error {
	switch err := f.Parse(args); {
	case errors.Is(err, pflag.ErrHelp):
		return errUsage
	case err != nil:
		return err
	case f.NArg() > plain:
		return fmt.Errorf("%w: %q is one too many", errUsage, f.Arg(plain))
	case f.NArg() < plain:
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

// settings adds --config, and returns where its values go.
func (f flags) settings() config.Values {
	values := config.Values{}
	f.Func("config", "", func(text string) error {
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
