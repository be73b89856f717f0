package app

import (
	"slices"
	"testing"

	"github.com/glasslog/glasslog/internal/core/config"
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/sim"
	"github.com/glasslog/glasslog/internal/core/view"
)

func settingOf(t *testing.T, lab *sim.Lab, o owner, name string) proto.ConfigEntry {
	t.Helper()
	entries := lab.Settings(o.scope, o.name)
	at := slices.IndexFunc(entries, func(e proto.ConfigEntry) bool { return e.Name == name })
	if at < 0 {
		t.Fatalf("%s has no %s", o.id(), name)
	}
	return entries[at]
}

func TestASettingIsSetAndUnsetByItsCommands(t *testing.T) {
	lab := sim.New(sim.Options{Seed: 1})
	printedBy(t, lab, "kafka-topics.sh --create --topic t")
	owners := ownersIn(lab.View(view.Window{}))
	for i, name := range []string{"cleanup.policy", "log.cleanup.policy", "log.cleanup.policy"} { // the topic, the cluster and broker 1
		o := owners[i]
		output := printedBy(t, lab, o.setCommand(name, " compact, delete "))
		if got := settingOf(t, lab, o, name); got.Value != "compact,delete" || !o.sets(got.Source) {
			t.Errorf("%s has %+v after %q", o.id(), got, output)
		}
		output = printedBy(t, lab, o.unsetCommand(name))
		if got := settingOf(t, lab, o, name); got.Value != "delete" || o.sets(got.Source) {
			t.Errorf("%s has %+v after %q", o.id(), got, output)
		}
	}
}

func TestAClientsSettingsAreThoseInForce(t *testing.T) {
	lab := sim.New(sim.Options{Seed: 1})
	printedBy(t, lab, "lab produce p --topic t --rate 1 --config acks=1 --config linger.ms=100000; lab consume c --topic t")
	p, c := owner{config.ProducerScope, "p"}, owner{config.ConsumerScope, "c"}
	for _, want := range []struct {
		owner       owner
		name, value string
		given       bool
	}{
		{p, "acks", "1", true}, {p, "batch.size", "16384", false}, {p, "enable.idempotence", "false", false},
		{p, "delivery.timeout.ms", "130000", false}, {c, "client.id", "c", true}, {c, "enable.auto.commit", "false", false},
	} {
		if got := settingOf(t, lab, want.owner, want.name); got.Value != want.value || (got.Source != proto.DefaultSource) != want.given {
			t.Errorf("got %+v, want %+v", got, want)
		}
	}
	for _, o := range ownersIn(lab.View(view.Window{})) {
		for _, entry := range lab.Settings(o.scope, o.name) {
			if o.setting(entry.Name) == nil {
				t.Errorf("the table has no %s for %s", entry.Name, o.id())
			}
		}
	}
}
