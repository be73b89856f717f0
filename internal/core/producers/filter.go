package producers

import (
	"cmp"
	"slices"

	"github.com/glasslog/glasslog/internal/core/order"
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/record"
)

// Filter picks out the batches of one fetch result that hold nothing for a reader.
// The zero value hides only markers, which is read_uncommitted.
type Filter struct {
	ahead    []proto.AbortedTxn // by first offset
	aborting map[record.ProducerID]bool
}

// NewFilter returns the filter for a result that lists these transactions.
func NewFilter(aborted []proto.AbortedTxn) Filter {
	return Filter{ahead: order.Sorted(slices.Values(aborted), func(a, b proto.AbortedTxn) int {
		return cmp.Compare(a.FirstOffset, b.FirstOffset)
	})}
}

// Hides reports whether a batch is a marker or was aborted. It must be shown all of the
// result's batches, verified and in order.
func (f *Filter) Hides(batch record.Batch) bool {
	for ; len(f.ahead) > 0 && f.ahead[0].FirstOffset <= batch.LastOffset(); f.ahead = f.ahead[1:] {
		if f.aborting == nil {
			f.aborting = map[record.ProducerID]bool{}
		}
		f.aborting[f.ahead[0].ProducerID] = true
	}
	if batch.Control() {
		if _, ends := batch.Marker(); ends {
			delete(f.aborting, batch.Producer().ID)
		}
		return true
	}
	return batch.Transactional() && f.aborting[batch.Producer().ID]
}
