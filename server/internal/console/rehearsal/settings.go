package rehearsal

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/glasslog/glasslog/internal/app/words"
	"github.com/glasslog/glasslog/internal/core/config"
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/server/internal/console/survey"
)

const minISR = "min.insync.replicas"

// carries reports whether a setting goes into the script. Only numbers, switches and fixed choices
// do, so that no path, address or secret can.
func (w *writer) carries(scope config.Scope, name string) bool {
	setting, err := config.Find(scope, name)
	switch {
	case err == nil && setting.Ignored:
		return false
	case err == nil && (len(setting.Choices) > 0 || setting.Type != config.String && setting.Type != config.List):
		return true
	}
	w.leftOut = append(w.leftOut, name)
	return false
}

// setAt gathers what the sources set. The first of them prevails.
func setAt(entries []proto.ConfigEntry, sources ...proto.ConfigSource) config.Values {
	values := config.Values{}
	for _, source := range slices.Backward(sources) {
		for _, entry := range entries {
			for _, synonym := range entry.Synonyms {
				if synonym.Source == source {
					values[synonym.Name] = synonym.Value
				}
			}
		}
	}
	return values
}

// startUp gives the flags for what all brokers have: start-up settings and the cluster's defaults.
func (w *writer) startUp() (flags []string) {
	ids := slices.Sorted(maps.Keys(w.Settings))
	if len(ids) == 0 {
		w.gap(words.GapBrokerSetup)
		return nil
	}
	values := setAt(w.Settings[ids[0]], proto.ClusterSource, proto.StaticSource)
	differing := map[string]bool{}
	for _, id := range ids[1:] {
		others := setAt(w.Settings[id], proto.ClusterSource, proto.StaticSource)
		for _, name := range slices.Concat(slices.Collect(maps.Keys(values)), slices.Collect(maps.Keys(others))) {
			if values[name] != others[name] {
				differing[name] = true
			}
		}
	}
	w.gapOf(words.GapStartUp, slices.Sorted(maps.Keys(differing)), ids[0])
	for _, name := range slices.Sorted(maps.Keys(values)) {
		if w.carries(config.StaticScope, name) {
			flags = append(flags, "--config", name+"="+values[name])
		}
	}
	return flags
}

// overrides copies what was set on one broker.
func (w *writer) overrides(id proto.NodeID) {
	values := setAt(w.Settings[id], proto.BrokerSource)
	for _, name := range slices.Sorted(maps.Keys(values)) {
		value := values[name]
		if strings.Contains(value, ",") {
			value = "[" + value + "]"
		}
		if w.carries(config.BrokerScope, name) {
			w.run("kafka-configs.sh", "--alter", "--entity-type", "brokers", "--entity-name", strconv.Itoa(w.place[id]+1), "--add-config", name+"="+value)
		}
	}
}

// topicSettings always names the minimum ISR, since a lab's default for it is not a server's.
func (w *writer) topicSettings(t survey.Topic) (flags []string) {
	if t.Settings == nil {
		return nil
	}
	for _, setting := range t.Settings.Overrides {
		if setting.Name != minISR && w.carries(config.TopicScope, setting.Name) {
			flags = append(flags, "--config", setting.Name+"="+setting.Value)
		}
	}
	return append(flags, "--config", minISR+"="+strconv.Itoa(t.Settings.MinISR))
}
