package host

import (
	"slices"
	"testing"
)

func TestEachMixesInlineAndLaterSteps(t *testing.T) {
	var ran []int
	var resume func()
	ended := 0
	Each(5, func(i int, next func()) {
		if ran = append(ran, i); i%2 == 0 {
			resume = next
		} else {
			next()
		}
	}, func() { ended++ })
	for _, want := range [][]int{{0}, {0, 1, 2}, {0, 1, 2, 3, 4}} {
		if !slices.Equal(ran, want) || ended != 0 {
			t.Fatalf("ran %v and ended %d times, want %v and no end", ran, ended, want)
		}
		resume()
	}
	if ended != 1 {
		t.Errorf("ended %d times", ended)
	}
}
