//go:build long

package e2e

import (
	"fmt"
	"testing"

	"github.com/glasslog/glasslog/internal/app/preset"
	"github.com/glasslog/glasslog/internal/core/sim"
)

func TestEveryPresetInTheBrowser(t *testing.T) {
	p := openSite(t, "sandbox/")
	for _, chosen := range preset.All {
		lab := sim.New(sim.Options{Seed: 1})
		if _, err := lab.Run(chosen.Script); err != nil {
			t.Fatal(err)
		}
		p.click("#preset-" + chosen.ID)
		if chosen.Live {
			p.until(fmt.Sprintf(`document.querySelector("#ledger-acked").textContent > %d`, lab.Ledger().Acked))
		} else {
			p.awaitText("#hash", lab.TraceHash())
		}
		p.wantCount("#scrollback .failure", 0)
		p.photograph("preset-" + chosen.ID)
	}
}
