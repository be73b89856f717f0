package swarm

import (
	"flag"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/glasslog/glasslog/internal/codec"
	"github.com/glasslog/glasslog/internal/core/sim"
)

var (
	seeds = flag.Uint64("seeds", 250, "how many seeds TestSeeds runs")
	whole = flag.Bool("whole", false, "do not shrink a script that fails")
)

func TestSeeds(t *testing.T) {
	report := Run(t.Context(), Options{First: 1, Count: *seeds, MaxViolations: 1, Whole: *whole})
	for _, v := range report.Violations {
		t.Fatalf("seed %d breaks the rule %s: %s\n%s", v.Seed, v.Kind, v.Detail, v.Script())
	}
	for _, b := range report.Branches {
		if b.Seeds == 0 {
			t.Errorf("in none of %d seeds does this happen: %s", report.Seeds, b.Name)
		}
	}
	if report.Excused*3 > report.Seeds {
		t.Errorf("%d of %d seeds have an excuse, so that too few are tested to the end", report.Excused, report.Seeds)
	}
}

func TestACaseIsAScriptThatReplays(t *testing.T) {
	for seed := range uint64(3) {
		made, _ := generate(seed, newReach())
		script := made.Script()
		// Auditing is only looking, and the journal has what lab verify did.
		unaudited := strings.NewReplacer("lab audit\n", "", "lab verify\n", "").Replace(made.lab.Script())
		for _, text := range []string{script, made.lab.Script(), unaudited} {
			lab := sim.New(sim.Options{Seed: seed, Codecs: codec.All})
			if _, err := lab.Run(text); err != nil || lab.TraceHash() != made.lab.TraceHash() {
				t.Fatalf("seed %d gives %s, not %s (%v):\n%s", seed, lab.TraceHash(), made.lab.TraceHash(), err, text)
			}
		}
	}
}

func TestAFailureShrinksToItsCause(t *testing.T) {
	cause := []string{"lab hold 1 2", "lab produce p --topic t --count 3 --config acks=1", "lab wait 1s", "lab kill 1"}
	c := Case{
		Seed:    1,
		Opening: []string{"lab audit", "kafka-topics.sh --create --topic t --replica-assignment 1:2:3"},
		Body: slices.Concat([]string{"lab consume c --topic t", "lab kill c", "lab start c"}, cause[:2],
			[]string{"lab delay 2 3 5ms"}, cause[2:], []string{"lab until events.log_reset == 1 --timeout 1s", "lab stop c"}),
		Closing: []string{"lab heal; lab wait 15s", "lab expect ledger.lost == 0"},
	}
	failed := replay(c)
	if failed.failure == nil || len(failed.Body) != len(c.Body) {
		t.Fatalf("the case must fail at its end: %+v", failed.failure)
	}
	if short := shrink(failed, c.Closing); !reflect.DeepEqual(short.Body, cause) {
		t.Errorf("it shrank to\n%s", short.Script())
	}
}
