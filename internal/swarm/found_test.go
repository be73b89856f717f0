package swarm

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/glasslog/glasslog/internal/codec"
	"github.com/glasslog/glasslog/internal/core/sim"
	"github.com/glasslog/glasslog/internal/share"
)

// These scripts once failed, each on its own seed. Those that fail on any seed are in the simulator's testdata.
func TestScriptsThatOnceFailed(t *testing.T) {
	names, err := filepath.Glob("testdata/*.lab")
	if err != nil || len(names) == 0 {
		t.Fatalf("no scripts in testdata: %v", err)
	}
	for _, name := range names {
		text, err := os.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		run, err := share.ReadFile(string(text), 1)
		if err == nil {
			_, err = sim.New(sim.Options{Seed: run.Seed, Codecs: codec.All}).Run(run.Script)
		}
		if err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
}
