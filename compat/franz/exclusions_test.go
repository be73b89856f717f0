package franz

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// exclusion is why a test need not pass.
type exclusion struct {
	leftOut bool // otherwise it runs, and must skip itself
	reason  string
}

// exclusions is exclusions.txt, by the name of the test.
type exclusions map[string]exclusion

func parseExclusions(text string) (exclusions, error) {
	all, heading := exclusions{}, exclusion{}
	for i, line := range strings.Split(strings.TrimPrefix(text, "\uFEFF"), "\n") {
		line = strings.TrimSpace(line)
		kind, reason, isHeading := strings.Cut(line, ":")
		_, repeated := all[line]
		switch {
		case line == "" || line[0] == '#':
		case isHeading && kind != "skips" && kind != "left out":
			return nil, fmt.Errorf(`line %d: %q is neither "skips" nor "left out"`, i+1, kind)
		case isHeading:
			heading = exclusion{leftOut: kind == "left out", reason: strings.TrimSpace(reason)}
		case heading.reason == "":
			return nil, fmt.Errorf("line %d: %s has no reason", i+1, line)
		case repeated:
			return nil, fmt.Errorf("line %d: %s is listed twice", i+1, line)
		default:
			all[line] = heading
		}
	}
	return all, nil
}

// toRun returns the tests that are not left out. It fails if one that is left out does not exist.
func (e exclusions) toRun(tests []string) ([]string, error) {
	for _, name := range slices.Sorted(maps.Keys(e)) {
		if e[name].leftOut && !slices.Contains(tests, name) {
			return nil, fmt.Errorf("%s is left out, but there is no such test", name)
		}
	}
	return slices.DeleteFunc(slices.Clone(tests), func(name string) bool { return e[name].leftOut }), nil
}
