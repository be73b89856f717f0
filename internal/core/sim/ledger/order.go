package ledger

// lanes sorts a source's records by key. Order matters only within a lane.
type lanes struct {
	byKey map[laneKey]int32
	keys  []laneKey
	sizes []int32
}

type laneKey struct {
	null bool
	key  string
}

// place is a record's lane, and how many records of that lane were made before it.
type place struct {
	lane, rank int32
}

func (k *lanes) add(key []byte) (at place, isNew bool) {
	lane, known := k.byKey[laneKey{key == nil, string(key)}]
	if !known {
		if k.byKey == nil {
			k.byKey = map[laneKey]int32{}
		}
		name := laneKey{key == nil, string(key)}
		lane = int32(len(k.sizes))
		k.byKey[name], k.keys, k.sizes = lane, append(k.keys, name), append(k.sizes, 0)
	}
	k.sizes[lane]++
	return place{lane, k.sizes[lane] - 1}, !known
}

func (k *lanes) key(lane int32) []byte {
	if k.keys[lane].null {
		return nil
	}
	return []byte(k.keys[lane].key)
}

// order watches a sequence of distinct records for those that come ahead of an earlier one.
// For each lane it keeps the ranks not yet known to have done so, which always rise.
type order map[laneID]*[]rankRange

type laneID struct {
	source *Source
	lane   int32
}

type rankRange struct{ from, to int32 }

// see takes the next record and returns how many more records now prove to have overtaken one.
func (o order) see(i ID) (overtakers int64) {
	at := i.entry().place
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
