package ledger

import (
	"math/rand/v2"
	"slices"
	"sort"
	"testing"

	"github.com/glasslog/glasslog/internal/core/record"
)

// actsAsASlice does the same to a series and to a slice. Make gives an item that has a key.
func actsAsASlice[T interface {
	packable[T]
	comparable
}](t *testing.T, make func(r *rand.Rand, key int) T, keyOf func(T) int) {
	r := rand.New(rand.NewPCG(1, 2))
	var s series[T]
	var want []T
	for range 40 {
		for range r.IntN(8 * pageItems) {
			item := make(r, 3*len(want))
			s.add(item)
			want = append(want, item)
		}
		for range r.IntN(30) {
			i, key := r.IntN(len(want)), r.IntN(3*len(want)+6)-3
			want[i] = make(r, 3*i)
			*s.at(i) = want[i]
			found := sort.Search(len(want), func(i int) bool { return keyOf(want[i]) >= key })
			if got := s.search(func(item T) bool { return keyOf(item) >= key }); got != found {
				t.Fatalf("searching for %d gives %d, want %d", key, got, found)
			}
		}
		if s.tidy(); r.IntN(3) == 0 {
			n := len(want) - r.IntN(min(len(want), 6*pageItems))
			if r.IntN(2) == 0 {
				n -= n % pageItems
			}
			s.cut(n)
			want = want[:n]
		}
		var got []T
		for _, item := range s.all {
			got = append(got, item)
		}
		if !slices.Equal(got, want) || s.len != len(want) {
			t.Fatalf("the series has %d items and the slice %d, or they differ", len(got), len(want))
		}
	}
	if len(s.pages) < 4*mostOpen || len(s.open) > mostOpen+1 {
		t.Errorf("%d of %d pages are open", len(s.open), len(s.pages))
	}
}

func TestAPackedSeriesActsAsASlice(t *testing.T) {
	t.Run("entries", func(t *testing.T) {
		actsAsASlice(t, func(r *rand.Rand, key int) entry {
			flag := func() bool { return r.IntN(2) == 0 }
			return entry{place{r.Int32(), int32(key)}, r.Int32N(3), r.Int32N(3), r.Int32(), flag(), flag(), flag(), flag()}
		}, func(e entry) int { return int(e.rank) })
	})
	t.Run("marks", func(t *testing.T) {
		actsAsASlice(t, func(r *rand.Rand, key int) mark {
			return mark{record.Offset(key), record.Offset(r.Int64()), record.Epoch(r.Int32N(3) - 1), r.Uint32()}
		}, func(m mark) int { return int(m.base) })
	})
	t.Run("runs", func(t *testing.T) {
		sources, transactions := make([]Source, 20), []*transaction{nil, {}, {}}
		actsAsASlice(t, func(r *rand.Rand, key int) run {
			return run{record.Offset(key), ID{&sources[r.IntN(20)], r.Int()}, r.Int32(), transactions[r.IntN(3)]}
		}, func(r run) int { return int(r.offset) })
	})
}
