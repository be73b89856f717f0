package log

import (
	"testing"
)

func TestOnlyAShortReadIsVerifiedOnTheLoop(t *testing.T) {
	r := newRig(t, tuning{indexInterval: 300, pointInterval: 1 << 40, tailBatches: 100}, Options{})
	for _, size := range []int{3 << 20, 100 << 10, 60 << 10, 60 << 10} {
		r.must(r.Append(makeBatch(r.End(), 0, make([]byte, size), 0)))
	}
	inline := func(want Range) (atOnce bool) {
		var slice Slice
		r.must(r.await(func(done func(error)) {
			r.Read(want, func(s Slice, err error) { slice = s; done(err) })
			atOnce = slice.Len > 0
		}))
		if slice.Next != r.End() {
			t.Errorf("a read from %d ends at %d", want.From, slice.Next)
		}
		return atOnce
	}
	if !inline(from(0)) {
		t.Error("a read of fresh batches took a job")
	}
	r.env.Advance(TrustedFor)
	if inline(from(0)) || inline(from(1)) || !inline(from(2)) {
		t.Errorf("reads of over %d bytes should take a job, and no others", inlineBytes)
	}
}
