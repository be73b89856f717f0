package order

import (
	"math/rand/v2"
	"slices"
	"testing"
)

// Equal elements must end in the same places too, or a run would replay differently.
func TestTheResultsAreThoseOfSlices(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	byFirst := func(a, b [2]int) int { return a[0] - b[0] }
	for length := range 200 {
		all := make([][2]int, length)
		for i := range all {
			all[i] = [2]int{random.IntN(10), i}
		}
		if got := Sorted(slices.Values(all), byFirst); !slices.Equal(got, slices.SortedFunc(slices.Values(all), byFirst)) {
			t.Fatalf("Sorted gives %v", got)
		}
		want := slices.SortedStableFunc(slices.Values(all), byFirst)
		if Stable(all, byFirst); !slices.Equal(all, want) {
			t.Fatalf("Stable gives %v", all)
		}
	}
}
