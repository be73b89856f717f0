package replica

import (
	"bytes"
	"cmp"
	"errors"
	"maps"

	"github.com/glasslog/glasslog/internal/core/disk"
	"github.com/glasslog/glasslog/internal/core/host"
	"github.com/glasslog/glasslog/internal/core/order"
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/record"
)

const (
	watermarksFile    = "watermarks.json"
	watermarksVersion = 1
)

type watermarks struct {
	Version    int         `json:"version"`
	Partitions []watermark `json:"partitions"`
}

type watermark struct {
	TopicID   string        `json:"topic_id"`
	Partition int32         `json:"partition"`
	Offset    record.Offset `json:"offset"`
	// End is where the log ended, if it was synced and closed.
	End record.Offset `json:"end,omitempty"`
}

// readWatermarks returns what it can. A watermark that starts too low hides records until
// the ISR has fetched again, and loses none, so a damaged file is no reason to stay down.
func readWatermarks(fs disk.FS) (found map[proto.PartitionID]watermark, unsound bool) {
	found = map[proto.PartitionID]watermark{}
	var saved watermarks
	if err := disk.ReadJSON(fs, watermarksFile, watermarksVersion, &saved); err != nil {
		return found, errors.Is(err, disk.ErrUnsound)
	}
	for _, w := range saved.Partitions {
		if id, err := proto.ParseUUID(w.TopicID); err == nil {
			found[proto.PartitionID{TopicID: id, Partition: w.Partition}] = w
		}
	}
	return found, false
}

func (s *Set) saveWatermarks(replicas []*Replica, done func()) {
	saved := watermarks{Version: watermarksVersion}
	for _, id := range order.Sorted(maps.Keys(s.savedWatermarks), comparePartitionIDs) {
		if !s.released(id.TopicID, id.Partition) {
			saved.Partitions = append(saved.Partitions, s.savedWatermarks[id])
		}
	}
	for _, r := range replicas {
		w := watermark{TopicID: r.state.TopicID.String(), Partition: r.name.Partition, Offset: r.highWatermark}
		if r.closed {
			w.End = r.log.Synced()
		}
		saved.Partitions = append(saved.Partitions, w)
	}
	s.watermarksChanged, s.savingWatermarks = false, true
	s.Env.Go(host.JobSync, func() error { return disk.WriteJSON(s.FS, watermarksFile, saved) }, func(err error) {
		s.savingWatermarks = false
		if err != nil {
			s.watermarksChanged = true
			s.writeFailed(err)
		}
		done()
	})
}

func comparePartitionIDs(a, b proto.PartitionID) int {
	return cmp.Or(bytes.Compare(a.TopicID[:], b.TopicID[:]), cmp.Compare(a.Partition, b.Partition))
}
