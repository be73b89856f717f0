package producers

import (
	"bytes"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"github.com/glasslog/glasslog/internal/core/host"
	"github.com/glasslog/glasslog/internal/core/kbin"
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/record"
)

func who(id, epoch int) record.Producer {
	return record.Producer{ID: record.ProducerID(id), Epoch: record.ProducerEpoch(epoch)}
}

func data(p record.Producer, sequence int32, count int, transactional bool) record.Batch {
	var builder record.Builder
	for range count {
		builder.Add(record.Record{Timestamp: math.MaxInt64 / 2})
	}
	batch, err := builder.Build(record.None, nil)
	if err != nil {
		panic(err)
	}
	batch.SetProducer(p, sequence, transactional)
	return batch
}

func marker(p record.Producer, commit bool) record.Batch {
	return record.NewMarker(p, record.Marker{Commit: commit, CoordinatorEpoch: 3}, 0)
}

// emptied is a batch as compaction leaves it.
func emptied(batch record.Batch) record.Batch {
	clear(batch[record.HeaderSize-4 : record.HeaderSize])
	return batch[:record.HeaderSize]
}

// partition gives batches their offsets.
type partition struct {
	State
	end     record.Offset
	now     host.Time
	aborted []Aborted
}

func (p *partition) add(batches ...record.Batch) {
	for _, batch := range batches {
		batch.Stamp(p.end, 0)
		if aborted, ok := p.Apply(batch, p.now); ok {
			p.aborted = append(p.aborted, aborted)
		}
		p.end = batch.NextOffset()
	}
}

func TestCheck(t *testing.T) {
	var p partition
	p.add(data(who(1, 5), 10, 2, false), data(who(2, 0), math.MaxInt32-1, 2, false), data(who(3, 0), math.MaxInt32, 3, false),
		data(who(4, 0), 0, 1, true), data(who(5, 0), 0, 1, true), marker(who(5, 1), false), data(who(6, 0), 0, 1, true), marker(who(6, 0), true))
	for name, tc := range map[string]struct {
		batch record.Batch
		want  proto.ErrorCode
	}{
		"next":                       {data(who(1, 5), 12, 1, false), proto.NoError},
		"gap":                        {data(who(1, 5), 13, 1, false), proto.OutOfOrderSequenceNumber},
		"overlap":                    {data(who(1, 5), 11, 2, false), proto.OutOfOrderSequenceNumber},
		"zero again":                 {data(who(1, 5), 0, 1, false), proto.OutOfOrderSequenceNumber},
		"old epoch":                  {data(who(1, 4), 12, 1, false), proto.InvalidProducerEpoch},
		"new epoch from zero":        {data(who(1, 6), 0, 1, false), proto.NoError},
		"new epoch carrying on":      {data(who(1, 6), 12, 1, false), proto.OutOfOrderSequenceNumber},
		"wrap between batches":       {data(who(2, 0), 0, 1, false), proto.NoError},
		"wrap inside a batch":        {data(who(3, 0), 2, 1, false), proto.NoError},
		"unknown":                    {data(who(9, 7), 99, 1, false), proto.NoError},
		"plain in a transaction":     {data(who(4, 0), 1, 1, false), proto.InvalidTxnState},
		"fenced by a marker":         {data(who(5, 0), 1, 1, true), proto.InvalidProducerEpoch},
		"zero after a fence":         {data(who(5, 1), 0, 1, true), proto.NoError},
		"one after a fence":          {data(who(5, 1), 1, 1, true), proto.OutOfOrderSequenceNumber},
		"carrying on after a commit": {data(who(6, 0), 1, 1, true), proto.NoError},
		"a coordinator's":            {data(who(6, 0), record.NoSequence, 1, true), proto.NoError},
		"a coordinator's, fenced":    {data(who(5, 0), record.NoSequence, 1, true), proto.InvalidProducerEpoch},
	} {
		if got := p.Check(tc.batch); got.Code != tc.want {
			t.Errorf("%s: got %s, want %s", name, got.Code, tc.want)
		}
	}
	for want, got := range map[proto.ErrorCode]proto.Status{
		proto.NoError:                      p.CheckMarker(who(5, 1), record.Marker{CoordinatorEpoch: 3}),
		proto.InvalidProducerEpoch:         p.CheckMarker(who(5, 0), record.Marker{CoordinatorEpoch: 3}),
		proto.TransactionCoordinatorFenced: p.CheckMarker(who(5, 1), record.Marker{CoordinatorEpoch: 2}),
	} {
		if got.Code != want {
			t.Errorf("a marker got %s, want %s", got.Code, want)
		}
	}
}

func TestTheLastFiveBatchesAreKnownAgain(t *testing.T) {
	var p partition
	for i := range int32(6) {
		p.add(data(who(1, 0), 2*i, 2, false))
	}
	for i := range int32(7) {
		stored, ok := p.Duplicate(data(who(1, 0), 2*i, 2, false))
		if ok != (i >= 1 && i <= 5) || ok && stored.Base != record.Offset(2*i) {
			t.Errorf("batch %d: got %+v, %t", i, stored, ok)
		}
	}
	p.add(data(who(2, 0), record.NoSequence, 1, true))
	for _, other := range []record.Batch{data(who(1, 0), 10, 1, false), data(who(1, 1), 10, 2, false), data(who(2, 0), record.NoSequence, 1, true)} {
		if stored, ok := p.Duplicate(other); ok {
			t.Errorf("another batch was taken for %+v", stored)
		}
	}
}

func TestTheAppendPathDoesNotAllocate(t *testing.T) {
	var p partition
	batch := data(who(1, 0), 0, 1, true)
	p.add(batch, batch, batch, batch, batch)
	sequence := int32(0)
	if n := testing.AllocsPerRun(100, func() {
		sequence++
		batch.SetProducer(who(1, 0), sequence, true)
		_, duplicate := p.Duplicate(batch)
		if status := p.Check(batch); duplicate || status.Failed() {
			t.Fatal("the batch was refused")
		}
		p.Apply(batch, 0)
	}); n != 0 {
		t.Errorf("%v allocations for each batch", n)
	}
}

func TestCompactedBatches(t *testing.T) {
	var p partition
	p.add(emptied(data(who(1, 0), 7, 3, true)), emptied(marker(who(2, 4), false)), marker(who(3, 0), false))
	want := map[record.ProducerID]record.Offset{1: 2, 2: 3, 3: 4}
	if p.LastStable(p.end) != p.end || p.aborted != nil || !reflect.DeepEqual(p.LastBatches(), want) {
		t.Errorf("stable %d, aborted %v, last batches %v", p.LastStable(p.end), p.aborted, p.LastBatches())
	}
	if p.Check(data(who(1, 0), 10, 1, true)).Code != proto.NoError || p.CheckEpoch(who(2, 3)).Code != proto.InvalidProducerEpoch {
		t.Error("an empty batch lost its sequence or epoch")
	}
}

func TestExpiryGoesByTheBrokersClockAndSparesTransactions(t *testing.T) {
	p := partition{now: 10}
	p.add(data(who(1, 0), 0, 1, false), data(who(2, 0), 0, 1, true), data(who(3, 0), 0, 1, false))
	p.now = 20
	p.add(data(who(3, 0), 1, 1, false))
	if p.Expire(9) != 0 || p.Expire(15) != 1 || p.Knows(1) || !p.Knows(2) || !p.Knows(3) {
		t.Errorf("left %+v", p.Describe())
	}
}

func TestTheIdlestProducerMakesRoom(t *testing.T) {
	var p partition
	p.add(data(who(0, 0), 0, 1, true))
	for id := 1; id < Max; id++ {
		p.add(data(who(id, 0), 0, 1, false))
	}
	p.add(data(who(1, 0), 1, 1, false), data(who(Max, 0), 0, 1, false))
	if len(p.entries) != Max || !p.Knows(0) || !p.Knows(1) || p.Knows(2) {
		t.Fatalf("%d producers are left, or the wrong one went", len(p.entries))
	}
	for id := 1; id < Max; id++ {
		p.add(data(who(Max+id, 0), 0, 1, true))
	}
	if p.Check(data(who(1, 0), 0, 1, true)).Code != proto.PolicyViolation || p.Check(data(who(0, 0), 1, 1, true)).Code != proto.NoError {
		t.Error("the limit on open transactions is not applied to new ones alone")
	}
}

func TestAReplayKeepsFewEndedTransactionsAndErrsLow(t *testing.T) {
	var p partition
	for range maxEnded + 10 {
		p.add(data(who(1, 0), 0, 1, true), marker(who(1, 0), true))
	}
	if len(p.ended) != maxEnded || p.LastStable(3) != 0 || p.LastStable(p.end-1) != p.end-2 {
		t.Errorf("%d spans; stable at %d and %d", len(p.ended), p.LastStable(3), p.LastStable(p.end-1))
	}
}

// Random transactions are compared with a plain list of their spans.
func TestLastStableFilterAndEncoding(t *testing.T) {
	for seed := range uint64(50) {
		random := rand.New(rand.NewPCG(seed, 0))
		var p partition
		var log []record.Batch
		var spans []ended
		hidden, open := map[record.Offset]bool{}, map[int][]record.Offset{}
		for range 100 {
			id, commit := random.IntN(4), random.IntN(2) == 0
			batch := data(who(id, 0), 0, 1+random.IntN(2), true)
			if random.IntN(3) > 0 {
				open[id] = append(open[id], p.end)
			} else {
				batch, hidden[p.end] = marker(who(id, 0), commit), true
				for _, offset := range open[id] {
					spans, hidden[offset] = append(spans, ended{offset, p.end}), !commit
				}
				delete(open, id)
			}
			p.add(batch)
			log = append(log, batch)
		}
		for _, offsets := range open {
			spans = append(spans, ended{offsets[0], p.end})
		}
		restored := roundTrip(t, &p.State)
		for watermark := range p.end + 1 {
			want := watermark
			for _, span := range spans {
				if span.marker >= watermark {
					want = min(want, span.first)
				}
			}
			if p.Commit(watermark); p.LastStable(watermark) != want || restored.LastStable(watermark) != want {
				t.Fatalf("seed %d: stable at %d under watermark %d, want %d", seed, p.LastStable(watermark), watermark, want)
			}
		}
		var listed []proto.AbortedTxn
		log = log[random.IntN(len(log)):]
		for _, a := range p.aborted {
			if a.Last >= log[0].BaseOffset() {
				listed = append(listed, proto.AbortedTxn{ProducerID: a.ProducerID, FirstOffset: a.First})
			}
		}
		filter := NewFilter(listed)
		if i := slices.IndexFunc(log, func(b record.Batch) bool { return filter.Hides(b) != hidden[b.BaseOffset()] }); i >= 0 {
			t.Fatalf("seed %d: the filter is wrong about offset %d", seed, log[i].BaseOffset())
		}
	}
}

func roundTrip(t *testing.T, s *State) *State {
	var first, second kbin.Writer
	s.Encode(&first)
	restored, err := Decode(kbin.NewReader(first))
	if err != nil {
		t.Fatal(err)
	}
	if restored.Encode(&second); !bytes.Equal(first, second) || !reflect.DeepEqual(restored.Describe(), s.Describe()) {
		t.Fatal("the state changed in encoding")
	}
	if _, err := Decode(kbin.NewReader(first[:len(first)-1])); err == nil {
		t.Fatal("a short encoding was taken")
	}
	return restored
}
