// Package order sorts as package slices does, with the same results. That one is compiled anew
// for each type of element, which adds about 6 KB to the gzipped wasm each time.
package order

import (
	"iter"
	"slices"
	"sort"
)

type by[E any] struct {
	all     []E
	compare func(a, b E) int
}

func (b *by[E]) Len() int           { return len(b.all) }
func (b *by[E]) Less(i, j int) bool { return b.compare(b.all[i], b.all[j]) < 0 }
func (b *by[E]) Swap(i, j int)      { b.all[i], b.all[j] = b.all[j], b.all[i] }

// Sort is slices.SortFunc.
func Sort[E any](all []E, compare func(a, b E) int) {
	if len(all) > 1 {
		sort.Sort(&by[E]{all, compare})
	}
}

// Stable is slices.SortStableFunc.
func Stable[E any](all []E, compare func(a, b E) int) {
	if len(all) > 1 {
		sort.Stable(&by[E]{all, compare})
	}
}

// Sorted is slices.SortedFunc.
func Sorted[E any](values iter.Seq[E], compare func(a, b E) int) []E {
	all := slices.Collect(values)
	Sort(all, compare)
	return all
}
