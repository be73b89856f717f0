package controller

import (
	"fmt"
	"slices"
	"strings"

	"github.com/glasslog/glasslog/internal/core/config"
	"github.com/glasslog/glasslog/internal/core/proto"
)

// editLists gives the new value of each list setting that changes adds to or takes from.
// As in Kafka, one that has no override starts from its built-in default.
func editLists(scope config.Scope, old config.Values, changes proto.ConfigChanges) ([]proto.ConfigValue, error) {
	var edited []proto.ConfigValue
	for i, change := range slices.Concat(changes.Append, changes.Subtract) {
		setting, err := config.Find(scope, change.Name)
		if err != nil {
			return nil, err
		}
		if setting.Type != config.List {
			return nil, fmt.Errorf("items cannot be added to or taken from %s, because it is not a list", setting.Name)
		}
		current, overridden := old[setting.Name]
		if !overridden {
			current = setting.Default
		}
		given := listItems(change.Value)
		sorted := slices.Sorted(slices.Values(given))
		items := slices.DeleteFunc(listItems(current), func(item string) bool {
			_, found := slices.BinarySearch(sorted, item)
			return found
		})
		if i < len(changes.Append) {
			items = append(items, given...)
		}
		edited = append(edited, proto.ConfigValue{Name: setting.Name, Value: strings.Join(items, ",")})
	}
	return edited, nil
}

func listItems(value string) []string {
	return strings.FieldsFunc(value, func(c rune) bool { return c == ',' || c == ' ' })
}
