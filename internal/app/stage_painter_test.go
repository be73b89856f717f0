package app

import (
	"slices"
	"testing"
	"time"
)

func TestASlowFrameIsFollowedByOneThatDrawsNoPart(t *testing.T) {
	for step, want := range map[time.Duration][]int{16 * time.Millisecond: {1, 1, 1, 1}, 30 * time.Millisecond: {1, 0, 1, 0}} {
		var p painter
		frame := func(at time.Duration) (drawn int) {
			p.beginAt(time.Unix(0, 0).Add(at), true)
			for _, name := range []string{"a", "b", "c", "d"} {
				if p.turn(name) {
					drawn++
				}
			}
			return drawn
		}
		frame(0)
		var got []int
		for at := time.Second; len(got) < len(want); at += step {
			got = append(got, frame(at))
		}
		if !slices.Equal(got, want) {
			t.Errorf("with frames of %s, the parts drawn are %v", step, got)
		}
	}
}
