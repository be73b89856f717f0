package replica

import (
	"testing"

	"github.com/glasslog/glasslog/internal/core/proto"
)

// Below the minimum ISR the watermark can stand still for days, while clients go on asking.
func TestWritesThatTimedOutAreNotKeptForTheWatermark(t *testing.T) {
	r := &Replica{leading: &leadership{}}
	var writes []*Write
	for range 3 {
		write := &Write{replica: r, base: 1, end: 1, done: func(proto.ProduceResult) {}}
		r.awaitWatermark(write)
		writes = append(writes, write)
	}
	writes[1].Abandon(proto.RequestTimedOut)
	writes[0].Abandon(proto.RequestTimedOut)
	if waiting := r.leading.waiting; len(waiting) != 1 || waiting[0] != writes[2] {
		t.Errorf("%d writes are kept, want only the last", len(waiting))
	}
}
