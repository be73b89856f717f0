package shell

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/glasslog/glasslog/internal/core/config"
	"github.com/glasslog/glasslog/internal/properties"
)

// maxFileBytes bounds the files that are read whole.
const maxFileBytes = properties.MaxBytes

func (s *Session) readFile(name string) ([]byte, error) { return s.readUpTo(name, maxFileBytes) }

func (s *Session) readUpTo(name string, limit int) ([]byte, error) {
	file, err := s.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, int64(limit)+1))
	if err == nil && len(data) > limit {
		err = fmt.Errorf("%s is larger than the limit of %d bytes", name, limit)
	}
	return data, err
}

// settingFlags is the flags that give one group of settings, as files or as KEY=VALUE.
type settingFlags struct {
	o     *options
	files []string
	pairs []string
}

// gather reads the files, then lets the pairs override them. Values keep their spaces,
// as a separator may be one.
func (f settingFlags) gather(s *Session) (config.Values, error) {
	values := config.Values{}
	for _, flag := range f.files {
		if !f.o.has(flag) {
			continue
		}
		name := f.o.flags.Lookup(flag).Value.String()
		data, err := s.readFile(name)
		if err != nil {
			return nil, fmt.Errorf("Cannot read --%s: %w", flag, err)
		}
		parsed, err := properties.Parse(data)
		if err != nil {
			return nil, fmt.Errorf("Cannot read --%s %s: %w", flag, name, err)
		}
		maps.Copy(values, parsed)
	}
	for _, flag := range f.pairs {
		pairs := f.o.flags.Lookup(flag).Value.(interface{ GetSlice() []string }).GetSlice()
		if err := addPairs(values, flag, pairs); err != nil {
			return nil, err
		}
	}
	return values, nil
}

// gatherClient is gather for the settings of a command's client.
func (f settingFlags) gatherClient(s *Session) (config.Values, error) {
	values, err := f.gather(s)
	if err != nil || s.Secure == nil {
		return values, err
	}
	return s.Secure(values)
}

// settings declares a group's flags. Kafka has renamed them over time, so each has several names.
func (o *options) settings(what string, files, pairs []string) settingFlags {
	for _, name := range files {
		o.text(name, "a properties `FILE` of "+what+" settings")
	}
	for _, name := range pairs {
		o.repeated(name, "a "+what+" setting, as `KEY=VALUE`; may be repeated")
	}
	return settingFlags{o, files, pairs}
}

func addPairs(values config.Values, flag string, pairs []string) error {
	for _, pair := range pairs {
		name, value, found := strings.Cut(pair, "=")
		if name = strings.TrimSpace(name); !found || name == "" {
			return misuse("Invalid argument of option --%s: '%s' is not in the form key=value", flag, excerpt(pair))
		}
		values[name] = value
	}
	return nil
}

// withDefaults fills in what values leaves unset.
func withDefaults(values, defaults config.Values) config.Values {
	merged := maps.Clone(defaults)
	maps.Copy(merged, values)
	return merged
}

// property is one setting of a line reader or a formatter, and the field it fills: a *bool or
// a *[]byte.
type property struct {
	name  string
	field any
}

func applyProperties(what string, values config.Values, known []property) error {
	for _, given := range values.List() {
		at := slices.IndexFunc(known, func(p property) bool { return p.name == given.Name })
		if at < 0 {
			return fmt.Errorf("Unknown %s property: %s (the known ones are %s)", what, excerpt(given.Name), propertyNames(known))
		}
		switch field := known[at].field.(type) {
		case *[]byte:
			*field = []byte(given.Value)
		case *bool:
			word := strings.ToLower(strings.TrimSpace(given.Value))
			if word != "true" && word != "false" {
				return fmt.Errorf("Invalid value %s for property %s: Expected value to be either true or false", excerpt(given.Value), given.Name)
			}
			*field = word == "true"
		}
	}
	return nil
}

func propertyNames(known []property) string {
	names := make([]string, len(known))
	for i, p := range known {
		names[i] = p.name
	}
	return strings.Join(names, ", ")
}
