package app

import (
	"strings"
	"testing"

	"github.com/glasslog/glasslog/internal/app/words"
	"github.com/glasslog/glasslog/internal/core/sim"
	"github.com/glasslog/glasslog/internal/core/view"
)

func TestEachFormWorksAsItOpensAndAgain(t *testing.T) {
	lab := sim.New(sim.Options{Seed: 1})
	for _, at := range []int{0, 1, 2, 3, 1, 2, 3} {
		f := formsFor(lab.View(view.Window{}), 7)[at]
		state := formState{typed: map[string]string{"brokers": "2", "durability": "safe"}}
		if seed, problem := state.check(words.English, f); problem != "" || (seed == 7) != (f.id == clusterForm) {
			t.Fatalf("the form %s has the seed %d and says %q", f.id, seed, problem)
		}
		printedBy(t, lab, state.script(f)+"\nlab wait 5s")
	}
	printedBy(t, lab, "lab wait 5s; lab expect topic.orders2.replication_factor == 2; lab expect client.shop2.acked > 0\n"+
		"lab expect group.billing.processed > 0; lab expect group.billing2.processed > 0")
}

func TestAFormSaysWhatIsWrong(t *testing.T) {
	forms := formsFor(view.Cluster{}, 1)
	for _, c := range []struct {
		form               int
		field, value, want string
	}{
		{0, seedField, "-1", "not a whole number"}, {0, settingsField, "\r\n nope=1 \r\n", "Unknown broker config name: nope"},
		{2, "rate", " ", "Fill in “Records a second”"}, {2, "name", "a; lab kill 1", `"a; lab kill 1" must be a letter`},
		{3, "work", "100", "not a duration"},
	} {
		state := formState{typed: map[string]string{c.field: c.value}}
		if _, problem := state.check(words.English, forms[c.form]); !strings.Contains(problem, c.want) {
			t.Errorf("%s %q gives %q, want %q", c.field, c.value, problem, c.want)
		}
	}
}
