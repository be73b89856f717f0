package config

import (
	"maps"
	"slices"

	"github.com/glasslog/glasslog/internal/core/proto"
)

// Values is settings by name, as text.
type Values map[string]string

// ValuesOf gathers a list of settings. The last of a name wins.
func ValuesOf(list []proto.ConfigValue) Values {
	values := make(Values, len(list))
	for _, c := range list {
		values[c.Name] = c.Value
	}
	return values
}

// List returns the settings by name.
func (v Values) List() []proto.ConfigValue {
	var list []proto.ConfigValue
	for _, name := range slices.Sorted(maps.Keys(v)) {
		list = append(list, proto.ConfigValue{Name: name, Value: v[name]})
	}
	return list
}

var sharedSettings = slices.DeleteFunc(slices.Clone(brokerSection.accepted), func(s *Setting) bool { return !s.Shared })

// Shared returns those of v that all nodes must agree on.
func (v Values) Shared() Values { return Values(nil).WithShared(v) }

// WithShared returns a copy of v whose shared settings are from's, and unset where from has none.
func (v Values) WithShared(from Values) Values {
	merged := make(Values, len(v))
	maps.Copy(merged, v)
	for _, s := range sharedSettings {
		delete(merged, s.Name)
		if text, ok := from[s.Name]; ok {
			merged[s.Name] = text
		}
	}
	return merged
}
