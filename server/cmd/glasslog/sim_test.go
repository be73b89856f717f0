package main

import (
	"strings"
	"testing"

	"github.com/glasslog/glasslog/internal/share"
)

func TestSimTakesTheSeedOfAnExportedScript(t *testing.T) {
	t.Parallel()
	const script = "lab wait 1s\n"
	exported := share.Run{Seed: 7, Script: script}.File()
	seven, eight := run(t, script, "sim", "--json", "--seed", "7", "-"), run(t, script, "sim", "--json", "--seed", "8", "-")
	if got := run(t, exported, "sim", "--json", "-"); got != seven || seven == eight {
		t.Errorf("got %s, and with --seed 7 %s", got, seven)
	}
	if got := run(t, exported, "sim", "--json", "--seed", "8", "-"); got != eight {
		t.Errorf("--seed does not come before the file's: got %s, want %s", got, eight)
	}
	launch(t, self(t), strings.NewReader(strings.Replace(exported, "seed=7", "seed=x", 1)), "sim", "-").expectExit(2, "seed=x")
}
