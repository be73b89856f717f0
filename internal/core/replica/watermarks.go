package replica

import (
	"bytes"
	"cmp"
	"encoding/json"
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
}

// readWatermarks returns what it can. A watermark that starts too low hides records until
// the ISR has fetched again, and loses none, so a damaged file is no reason to stay down.
func readWatermarks(fs disk.FS) map[proto.PartitionID]record.Offset {
	offsets := map[proto.PartitionID]record.Offset{}
	var saved watermarks
	data, err := disk.ReadFile(fs, watermarksFile)
	if err != nil || json.Unmarshal(data, &saved) != nil || saved.Version != watermarksVersion {
		return offsets
	}
	for _, w := range saved.Partitions {
		if id, err := proto.ParseUUID(w.TopicID); err == nil {
			offsets[proto.PartitionID{TopicID: id, Partition: w.Partition}] = w.Offset
		}
	}
	return offsets
}

func (s *Set) saveWatermarks(replicas []*Replica, done func()) {
	saved := watermarks{Version: watermarksVersion}
	for _, id := range order.Sorted(maps.Keys(s.savedWatermarks), comparePartitionIDs) {
		if !s.released(id.TopicID, id.Partition) {
			saved.Partitions = append(saved.Partitions, watermark{id.TopicID.String(), id.Partition, s.savedWatermarks[id]})
		}
	}
	for _, r := range replicas {
		saved.Partitions = append(saved.Partitions, watermark{r.state.TopicID.String(), r.name.Partition, r.highWatermark})
	}
	s.watermarksChanged, s.savingWatermarks = false, true
	s.Env.Go(host.JobSync, func() error {
		data, err := json.Marshal(saved)
		if err != nil {
			return err
		}
		return disk.WriteFile(s.FS, watermarksFile, data)
	}, func(err error) {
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
