package txn

import (
	"reflect"
	"testing"

	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/record"
	"github.com/glasslog/glasslog/internal/fuzztest"
)

// What is read is written and read again with no change.
func FuzzTransactionRecords(f *testing.F) {
	for _, state := range []*State{
		{Previous: record.NoProducer},
		{Producer: record.Producer{ID: 7, Epoch: 2}, Phase: Ongoing, Partitions: []proto.TopicPartition{{Topic: "a"}, {Topic: "b", Partition: 3}}},
		nil,
	} {
		r := Entry{"w", state}.record()
		f.Add(r.Key, r.Value)
	}
	f.Fuzz(func(t *testing.T, key, value []byte) {
		var e Entry
		var err error
		if fuzztest.Within(t, 100*len(value), func() { e, err = Decode(key, value) }); err != nil {
			return
		}
		if e.State != nil && e.State.Phase == Empty {
			e.State.Partitions = nil // which that phase does not store
		}
		written := e.record()
		if again, err := Decode(written.Key, written.Value); err != nil || !reflect.DeepEqual(again, e) {
			t.Fatalf("%+v came back as %+v, %v", e.State, again.State, err)
		}
	})
}
