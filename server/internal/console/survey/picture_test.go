package survey

import (
	"testing"

	"github.com/glasslog/glasslog/internal/core/record"
	"github.com/glasslog/glasslog/internal/core/view"
)

func TestAReplicaIsNotShownWithRecordsThatItMayLack(t *testing.T) {
	var rows []Row // the leader's: three in epoch 0, and three in epoch 1
	for offset := range record.Offset(6) {
		rows = append(rows, Row{Record: record.Record{Offset: offset}, Epoch: record.Epoch(offset / 3)})
	}
	for name, c := range map[string]struct {
		replica view.Replica
		records int
		unread  record.Offset
	}{
		"in step":        {view.Replica{End: 6, Epochs: []record.EpochStart{{}, {Epoch: 1, Start: 3}}}, 6, 0},
		"behind":         {view.Replica{Start: 1, End: 2, Epochs: []record.EpochStart{{}}}, 1, 0},
		"the old leader": {view.Replica{End: 5, HighWatermark: 2, Epochs: []record.EpochStart{{}}}, 3, 2},
		"the same, dead": {view.Replica{End: 5, HighWatermark: 2}, 2, 3},
	} {
		if share(&c.replica, rows); len(c.replica.Records) != c.records || c.replica.Unread != c.unread {
			t.Errorf("%s: %d records and %d unread, want %d and %d", name, len(c.replica.Records), c.replica.Unread, c.records, c.unread)
		}
	}
}
