package logindex

import "slices"

// keptWhole is how many of the latest batches are always listed.
const keptWhole = 512

// thin forgets most of the older batches, whose entries can outweigh their bytes. It keeps those at
// the edges of each segment and epoch, and all that are not durable: only From needs the others.
func (x *Index) thin() {
	if x.added < max(2*keptWhole, len(x.batches)/2) {
		return
	}
	x.added = 0
	until := min(len(x.batches)-keptWhole, x.search(x.Durable())) - 1
	if until <= 0 {
		return
	}
	alike := func(a, b Stored) bool { return a.segment == b.segment && a.LeaderEpoch() == b.LeaderEpoch() }
	var edges []Stored
	for i, b := range x.batches[:until] {
		if i == 0 || !alike(b, x.batches[i-1]) || !alike(b, x.batches[i+1]) {
			edges = append(edges, b)
		}
	}
	x.wholeFrom = max(x.wholeFrom, x.batches[until].BaseOffset())
	x.batches = slices.Concat(edges, x.batches[until:])
}

// restore lists every batch again. It takes as many new ones as half of them to thin them again.
func (x *Index) restore() {
	x.batches = nil
	x.readOn()
	x.added = 0
}
