package preset

import (
	"slices"
	"strings"
	"testing"

	"github.com/glasslog/glasslog/internal/app/words"
	"github.com/glasslog/glasslog/internal/core/sim"
	"github.com/glasslog/glasslog/internal/core/view"
)

// shows is what each preset's title promises. A line that begins with "lab" goes on from its end.
var shows = map[string]string{
	"quiet":    "topic.orders.used == 3; ledger.acked == 16",
	"traffic":  "group.billing.members == 2; group.billing.idle == 0; ledger.processed > 40; lab wait 1m; group.billing.lag < 30",
	"lag":      "group.billing.lag > 10; lab wait 1m; group.billing.lag > 100; group.billing.members == 1",
	"failover": "partition.orders-0.leader == 2; cluster.under_replicated == 2; ledger.lost == 0",
	"transactions": "ledger.aborted == 3; partition.orders-0.lso < partition.orders-0.hw; client.careful.processed == 3; " +
		"client.hasty.processed == 8",
	"compaction": "partition.prices-0.end == 11; partition.prices-0.stored == 5",
	"sixty":      "topic.orders.partitions == 60; broker.9.leaders > 0; topic.orders.used > 50; ledger.processed > 0",
	"million":    "partition.orders-0.hw == 1000000",
}

func TestEachPresetShowsWhatItSays(t *testing.T) {
	if len(words.PresetNames) != len(All) {
		t.Errorf("%d presets have %d names", len(All), len(words.PresetNames))
	}
	for _, p := range All {
		t.Run(p.ID, func(t *testing.T) {
			if _, named := words.PresetNames[p.ID]; !named {
				t.Error("it has no name")
			}
			lab := sim.New(sim.Options{Seed: 1})
			if _, err := lab.Run(p.Script); err != nil {
				t.Fatal(err)
			}
			sending := slices.ContainsFunc(lab.View(view.Window{}).Processes, func(c view.Process) bool {
				return c.Role == view.Producer && c.State == view.Running
			})
			if sending != p.Live {
				t.Errorf("Live is %v, but a producer runs: %v", p.Live, sending)
			}
			for line := range strings.SplitSeq(shows[p.ID], "; ") {
				if !strings.HasPrefix(line, "lab ") {
					line = "lab expect " + line
				}
				if _, err := lab.Run(line); err != nil {
					t.Error(err)
				}
			}
		})
	}
}
