package log

import (
	"testing"
)

func TestAReadThatIsVerifiedOnTheLoopIsShort(t *testing.T) {
	r := newRig(t, tuning{indexInterval: 300, pointInterval: 1 << 40, tailBatches: 100}, Options{})
	for _, size := range []int{3 << 20, 900 << 10, 900 << 10, 900 << 10} {
		r.must(r.Append(makeBatch(r.End(), 0, make([]byte, size), 0)))
	}
	if fresh, err := r.read(from(0)); err != nil || fresh.Next != 4 {
		t.Errorf("a read of fresh batches ends at %d: %v", fresh.Next, err)
	}
	r.env.Advance(TrustedFor)
	for _, want := range []Range{{From: 0, Until: 1}, {From: 1, Until: 3}, {From: 3, Until: 4}} {
		if slice, err := r.read(from(want.From)); err != nil || slice.Next != want.Until {
			t.Errorf("a read from %d ends at %d, want %d: %v", want.From, slice.Next, want.Until, err)
		}
	}
}
