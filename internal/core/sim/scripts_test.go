package sim_test

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/glasslog/glasslog/internal/codec"
	"github.com/glasslog/glasslog/internal/core/sim"
)

var seeds = flag.Uint64("seeds", 3, "how many seeds each script in testdata is run with")

func newLab(seed uint64) *sim.Lab { return sim.New(sim.Options{Seed: seed, Codecs: codec.All}) }

// run plays a script that must succeed, and shows how the run went if it does not.
func run(t testing.TB, lab *sim.Lab, script string) string {
	t.Helper()
	output, err := lab.Run(script)
	if err != nil {
		var story strings.Builder
		for _, entry := range lab.Events(lab.EventCount() - 40) {
			fmt.Fprintf(&story, "%8d ms %-11s %s %+v\n", entry.AtMs, entry.Source, entry.Event.Kind(), entry.Event)
		}
		t.Fatalf("%v\n%+v\nlast events:\n%soutput:\n%s", err, lab.Ledger(), story.String(), output)
	}
	return output
}

// eachScript calls test with every script in testdata.
func eachScript(t *testing.T, test func(t *testing.T, script string)) {
	names, err := filepath.Glob("testdata/*.lab")
	if err != nil || len(names) == 0 {
		t.Fatalf("no scripts in testdata: %v", err)
	}
	for _, name := range names {
		t.Run(strings.TrimSuffix(filepath.Base(name), ".lab"), func(t *testing.T) {
			script, err := os.ReadFile(name)
			if err != nil {
				t.Fatal(err)
			}
			test(t, string(script))
		})
	}
}

// TestScripts needs each script to exit 0 on every seed. A comment "#> TEXT" asks for TEXT in
// the output, after that of the comment before it.
func TestScripts(t *testing.T) {
	eachScript(t, func(t *testing.T, script string) {
		for seed := uint64(1); seed <= *seeds; seed++ {
			t.Run(fmt.Sprint("seed", seed), func(t *testing.T) {
				output := run(t, newLab(seed), script)
				rest := output
				for line := range strings.Lines(script) {
					if want, ok := strings.CutPrefix(line, "#> "); ok {
						if _, rest, ok = strings.Cut(rest, strings.TrimSpace(want)); !ok {
							t.Fatalf("the output lacks %q:\n%s", strings.TrimSpace(want), output)
						}
					}
				}
			})
		}
	})
}
