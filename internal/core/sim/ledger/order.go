package ledger

// keyCycle is the keys of a source's records, which repeat once they run out. Records with
// one key form a lane, within which order matters.
type keyCycle struct {
	places []place
	sizes  []int // by lane: its places in one cycle
	lanes  map[laneKey]int
}

type laneKey struct {
	null bool
	key  string
}

// place is a record's lane, and how many records of that lane were sent before it.
type place struct {
	lane, rank int
}

func (k *keyCycle) add(key []byte) (isNew bool) {
	name := laneKey{null: key == nil, key: string(key)}
	lane, known := k.lanes[name]
	if !known {
		if k.lanes == nil {
			k.lanes = map[laneKey]int{}
		}
		lane = len(k.sizes)
		k.lanes[name], k.sizes = lane, append(k.sizes, 0)
	}
	k.places = append(k.places, place{lane, k.sizes[lane]})
	k.sizes[lane]++
	return !known
}

func (k *keyCycle) place(seq int) place {
	p := k.places[seq%len(k.places)]
	p.rank += seq / len(k.places) * k.sizes[p.lane]
	return p
}

// order watches a sequence of distinct records for those that come ahead of an earlier one.
// For each lane it keeps the ranks not yet known to have done so, which always rise.
type order map[laneID]*[]rankRange

type laneID struct {
	source *Source
	lane   int
}

type rankRange struct{ from, to int }

// see takes the next record and returns how many more records now prove to have overtaken one.
func (o order) see(i id) (overtakers int64) {
	at := i.source.keys.place(i.seq)
	lane := o[laneID{i.source, at.lane}]
	if lane == nil {
		lane = new([]rankRange)
		o[laneID{i.source, at.lane}] = lane
	}
	ranges := *lane
	for len(ranges) > 0 && ranges[len(ranges)-1].from > at.rank {
		last := ranges[len(ranges)-1]
		overtakers += int64(last.to - last.from)
		ranges = ranges[:len(ranges)-1]
	}
	if n := len(ranges); n > 0 && ranges[n-1].to == at.rank {
		ranges[n-1].to++
	} else {
		ranges = append(ranges, rankRange{at.rank, at.rank + 1})
	}
	*lane = ranges
	return overtakers
}
