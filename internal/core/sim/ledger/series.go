package ledger

import (
	"encoding/binary"
	"slices"
	"sort"
)

const (
	pageItems = 256
	// When more than mostOpen pages are open, all but the last keptOpen are packed.
	mostOpen, keptOpen = 16, 4
)

// row is an item as numbers, most of which should be close to those of the item before.
type row [6]int64

// packable is an item of a series.
type packable[T any] interface {
	row(*pointers) row
	from(row, pointers) T
}

// series is a list that keeps its older items packed into a few bytes each. The ledger has one item
// or more for every record of a run, and seldom looks back. The zero value is empty.
type series[T packable[T]] struct {
	pages []page[T]
	open  []int // the pages that are not packed
	len   int
}

type page[T packable[T]] struct {
	items    []T // nil while it is packed
	first    T
	packed   []byte
	pointers pointers
}

// pointers numbers what the items of a page point to.
type pointers []any

// number looks only at the latest few: listing one twice costs no more than its room.
func (p *pointers) number(to any) int64 {
	const lookBack = 8
	from := max(0, len(*p)-lookBack)
	if at := slices.Index((*p)[from:], to); at >= 0 {
		return int64(from + at)
	}
	*p = append(*p, to)
	return int64(len(*p) - 1)
}

// at returns an item to read or change. The pointer is good until the next add or tidy.
func (s *series[T]) at(i int) *T { return &s.items(i / pageItems)[i%pageItems] }

func (s *series[T]) last() *T { return s.at(s.len - 1) }

func (s *series[T]) items(number int) []T {
	p := &s.pages[number]
	if p.items == nil {
		*p, s.open = page[T]{items: p.unpack(make([]T, 0, pageItems))}, append(s.open, number)
	}
	return p.items
}

func (s *series[T]) add(item T) {
	number := s.len / pageItems
	if number == len(s.pages) {
		s.tidy()
		s.pages, s.open = append(s.pages, page[T]{items: []T{}}), append(s.open, number)
	}
	items := s.items(number)
	s.pages[number].items = append(items, item)
	s.len++
}

// cut keeps the first n items.
func (s *series[T]) cut(n int) {
	pages := (n + pageItems - 1) / pageItems
	s.pages, s.len = slices.Delete(s.pages, pages, len(s.pages)), n
	s.open = slices.DeleteFunc(s.open, func(number int) bool { return number >= pages })
	if n%pageItems > 0 {
		items := s.items(pages - 1)
		s.pages[pages-1].items = items[:n%pageItems]
	}
}

// all yields each item with its index, and leaves packed pages packed.
func (s *series[T]) all(yield func(int, T) bool) {
	var unpacked []T
	for number := range s.pages {
		items := s.pages[number].items
		if items == nil {
			unpacked = s.pages[number].unpack(unpacked[:0])
			items = unpacked
		}
		for i, item := range items {
			if !yield(number*pageItems+i, item) {
				return
			}
		}
	}
}

// search is sort.Search. It opens one page at most.
func (s *series[T]) search(holds func(T) bool) int {
	after := sort.Search(len(s.pages), func(number int) bool {
		if items := s.pages[number].items; items != nil {
			return holds(items[0])
		}
		return holds(s.pages[number].first)
	})
	if after == 0 {
		return 0
	}
	items := s.items(after - 1)
	return (after-1)*pageItems + sort.Search(len(items), func(i int) bool { return holds(items[i]) })
}

func (s *series[T]) tidy() {
	if len(s.open) <= mostOpen {
		return
	}
	s.open = slices.DeleteFunc(s.open, func(number int) bool {
		old := number < len(s.pages)-keptOpen
		if old {
			s.pages[number].pack()
		}
		return old
	})
}

// pack writes each item as a byte that says which numbers have changed, and then the changes.
func (p *page[T]) pack() {
	var before row
	packed := make([]byte, 0, 8*pageItems)
	for _, item := range p.items {
		now, flags := item.row(&p.pointers), len(packed)
		packed = append(packed, 0)
		for column := range now {
			if change := now[column] - before[column]; change != 0 {
				packed[flags] |= 1 << column
				packed = binary.AppendVarint(packed, change)
			}
		}
		before = now
	}
	p.first, p.packed, p.items = p.items[0], slices.Clone(packed), nil
}

func (p *page[T]) unpack(items []T) []T {
	var now row
	for rest := p.packed; len(rest) > 0; {
		flags := rest[0]
		rest = rest[1:]
		for column := range now {
			if flags&(1<<column) != 0 {
				change, size := binary.Varint(rest)
				now[column], rest = now[column]+change, rest[size:]
			}
		}
		items = append(items, p.first.from(now, p.pointers))
	}
	return items
}
