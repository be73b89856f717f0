package group

import (
	"reflect"
	"testing"

	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/record"
	"github.com/glasslog/glasslog/internal/fuzztest"
)

// What is read is written and read again with no change, but for its versions.
func FuzzGroupRecords(f *testing.F) {
	for _, r := range []record.Record{
		offsetRecord("g", proto.TopicPartition{Topic: "t"}, &Offset{Offset: 5, Metadata: "m", TopicID: proto.UUID{7}}),
		groupRecord("g", &Membership{Protocol: "range", Members: []Member{{ClientID: "c", Assignment: []byte{1}}}}),
		groupRecord("g", nil),
	} {
		f.Add(r.Key, r.Value)
	}
	f.Fuzz(func(t *testing.T, key, value []byte) {
		var e Entry
		var err error
		if fuzztest.Within(t, 100*len(value), func() { e, err = Decode(key, value) }); err != nil {
			return
		}
		write := func(e Entry) record.Record {
			if e.IsOffset {
				return offsetRecord(e.Group, e.TopicPartition, e.Offset)
			}
			return groupRecord(e.Group, e.Membership)
		}
		written := write(e)
		again, err := Decode(written.Key, written.Value)
		if err != nil || !reflect.DeepEqual(write(again), written) || !reflect.DeepEqual(again.Offset, e.Offset) {
			t.Fatalf("%+v came back as %+v, %v", e, again, err)
		}
	})
}
