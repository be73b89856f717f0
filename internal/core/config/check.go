package config

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
)

// maxValueBytes bounds a value, so that no setting can bloat the metadata log.
const maxValueBytes = 32767

// Check returns values in their canonical spelling, or an error naming the first setting that
// the scope does not accept. Spaces around names and values, and the case of booleans and
// choices, make no difference.
func Check(scope Scope, values Values) (Values, error) {
	checked := Values{}
	for _, name := range slices.Sorted(maps.Keys(values)) {
		s, err := Find(scope, name)
		if err != nil {
			return nil, err
		}
		text := strings.TrimSpace(values[name])
		if len(text) > maxValueBytes {
			return nil, fmt.Errorf("the value of %s is longer than %d bytes", s.Name, maxValueBytes)
		}
		canonical, problem := s.parse(text)
		if problem != "" {
			return nil, refuse("Invalid value %s for configuration %s: %s", show(text), s.Name, problem)
		}
		if earlier, ok := checked[s.Name]; ok && earlier != canonical {
			return nil, fmt.Errorf("%s is given twice, as %s and as %s", s.Name, show(earlier), show(canonical))
		}
		checked[s.Name] = canonical
	}
	return checked, nil
}

// Find returns the setting of that name, or says why the scope does not accept it.
func Find(scope Scope, name string) (*Setting, error) {
	name = strings.TrimSpace(name)
	s := scope.section().named[name]
	switch {
	case s == nil:
		return nil, refuse("Unknown %s config name: %s%s", scope.owner(), show(name), hint(scope, name))
	case s.Refused():
		return nil, refuse("Unsupported %s config %s: %s", scope.owner(), name, s.Refusal)
	case s.Scope&scope != 0:
		return s, nil
	case s.ReadOnly():
		return nil, refuse("Cannot update these configs dynamically: [%s]", name)
	}
	return nil, refuse("Broker-level %s cannot be altered: all brokers must agree on it, so set it as the cluster's default", name)
}

// hint points from a near miss to the name that was probably meant.
func hint(scope Scope, name string) string {
	for _, s := range scope.section().accepted {
		if strings.EqualFold(s.Name, name) || s.Counterpart != "" && s.Counterpart == name {
			return " (did you mean " + s.Name + "?)"
		}
	}
	if s := topicSection.named[name]; s != nil && s.Counterpart != "" && scope&perBroker != 0 {
		return " (did you mean " + s.Counterpart + "?)"
	}
	return ""
}

// refuse is fmt.Errorf for messages that keep Kafka's capitals.
func refuse(format string, args ...any) error { return fmt.Errorf(format, args...) }

// show fits a user's text into a one-line message.
func show(text string) string {
	const most = 200
	if len(text) > most {
		text = text[:most] + "..."
	}
	if quoted := strconv.Quote(text); text == "" || quoted[1:len(quoted)-1] != text {
		return quoted
	}
	return text
}

func (s *Setting) parse(text string) (canonical, problem string) {
	if s.parser != nil {
		return s.parser(text)
	}
	if s.Type != List {
		return s.parseItem(text)
	}
	var items []string
	for item := range strings.SplitSeq(text, ",") {
		if item, problem = s.parseItem(strings.TrimSpace(item)); problem != "" {
			return "", problem
		}
		items = append(items, item)
	}
	return strings.Join(slices.Compact(items), ","), ""
}

func (s *Setting) parseItem(text string) (canonical, problem string) {
	matches := func(choice string) bool { return strings.EqualFold(choice, text) }
	if slices.ContainsFunc(s.RefusedValues, matches) {
		return "", s.Refusal
	}
	if choice, ok := s.Aliases[text]; ok {
		return choice, ""
	}
	switch s.Type {
	case Short, Int, Long:
		return s.parseNumber(text)
	case Double:
		return s.parseDouble(text)
	case Boolean:
		if !matches("true") && !matches("false") {
			return "", "Expected value to be either true or false"
		}
		return strings.ToLower(text), ""
	case String, List:
	}
	if len(s.Choices) == 0 || s.alsoValid != nil && s.alsoValid(text) {
		return text, ""
	}
	if i := slices.IndexFunc(s.Choices, matches); i >= 0 {
		return s.Choices[i], ""
	}
	return "", "String must be one of: " + strings.Join(s.Choices, ", ")
}

func (s *Setting) parseNumber(text string) (canonical, problem string) {
	// Out of range, ParseInt gives the nearest bound, which the messages below then name.
	n, err := strconv.ParseInt(text, 10, 64)
	switch {
	case errors.Is(err, strconv.ErrSyntax):
		return "", "Not a number of type " + strings.ToUpper(string(s.Type))
	case n < s.Min:
		return "", fmt.Sprintf("Value must be at least %d", s.Min)
	case n > s.largest() || err != nil:
		return "", fmt.Sprintf("Value must be no more than %d", s.largest())
	}
	return strconv.FormatInt(n, 10), ""
}

// largest is the highest value that a number may take.
func (s *Setting) largest() int64 {
	switch {
	case s.Max != 0:
		return s.Max
	case s.Type == Short:
		return math.MaxInt16
	case s.Type == Int:
		return math.MaxInt32
	}
	return math.MaxInt64
}
