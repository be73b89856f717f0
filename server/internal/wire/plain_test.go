package wire

import (
	"slices"
	"testing"

	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/record"
)

func TestPlainFetchDropsAbortedRecords(t *testing.T) {
	producer := record.Producer{ID: 7}
	var data []byte
	for i, commit := range []bool{false, true, false} {
		var builder record.Builder
		builder.Add(record.Record{Value: []byte("value")})
		batch, err := builder.Build(record.None, nil)
		if err != nil {
			t.Fatal(err)
		}
		batch.SetProducer(producer, int32(i), true)
		batch.Stamp(record.Offset(2*i), 0)
		marker := record.NewMarker(producer, record.Marker{Commit: commit}, 0)
		marker.Stamp(batch.NextOffset(), 0)
		data = slices.Concat(data, batch, marker)
	}
	plain, err := Plain(&proto.FetchRequest{ReadCommitted: true, Partitions: []proto.FetchPartition{{}}},
		&proto.FetchResponse{Partitions: []proto.FetchResult{{
			Batches: proto.Batches{Bytes: data}, Aborted: []proto.AbortedTxn{{ProducerID: 7, FirstOffset: 0}, {ProducerID: 7, FirstOffset: 4}},
		}}}, nil, MaxPlainBytes)
	if err != nil {
		t.Fatal(err)
	}
	if got := plain.Partitions[0]; len(got.Records) != 1 || got.Records[0].Offset != 2 || got.NextOffset != 6 {
		t.Errorf("got %+v up to %d", got.Records, got.NextOffset)
	}
}
