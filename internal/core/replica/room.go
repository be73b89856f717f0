package replica

import (
	"fmt"
	"slices"
	"time"

	"github.com/glasslog/glasslog/internal/core/disk"
	"github.com/glasslog/glasslog/internal/core/host"
	"github.com/glasslog/glasslog/internal/core/proto"
)

// Under durability=safe, records stop short of the last tenth of the disk, or of maxHeadroom.
// That is left to the metadata log, checkpoints and recovery.
const (
	maxHeadroom = 128 << 20
	// A broker writes at most this fraction of the headroom between two looks at the disk, so
	// that several can share one.
	looksPerHeadroom = 32
	// A look holds for this long, since others write and delete too.
	lookLife = 250 * time.Millisecond
)

// Headroom is how much of a volume durability=safe keeps free of records.
func Headroom(total int64) int64 { return min(total/10, maxHeadroom) }

// room is what the last look at the disk found, less what has been written since.
type room struct {
	free, headroom int64
	untilLook      int64 // bytes
	expires        host.Time
}

// claimRoom returns an error that wraps disk.ErrFull unless the replica may grow by size.
func (r *Replica) claimRoom(size int) error {
	s, bytes := r.set, int64(size)
	if !s.settings.Safe {
		return nil
	}
	room := &s.room
	if now := s.Env.Now(); bytes > room.untilLook || now >= room.expires {
		// A disk that will not tell its size is written to until it fails.
		space, err := s.FS.Space()
		room.free, room.headroom, room.untilLook, room.expires = -1, 0, maxHeadroom, now.Add(lookLife)
		if err == nil && space.Total > 0 {
			room.free, room.headroom = space.Free, Headroom(space.Total)
			room.untilLook = room.headroom / looksPerHeadroom
		}
	}
	floor := room.headroom
	if proto.IsInternalTopic(r.name.Topic) {
		floor /= 2 // so that consumers can still commit what they read
	}
	if floor > 0 && room.free-bytes < floor {
		room.untilLook = 0 // so that writes resume as soon as there is room
		return fmt.Errorf("%w: %d bytes are free, and durability=safe keeps the last %d for metadata and recovery", disk.ErrFull, room.free, floor)
	}
	room.free, room.untilLook = room.free-bytes, room.untilLook-bytes
	return nil
}

// grow appends batches to the log if there is room.
func (r *Replica) grow(batches []byte) error {
	if err := r.claimRoom(len(batches)); err != nil {
		return err
	}
	return r.log.Append(batches)
}

// DescribeDir lists the open replicas of some topics, or of all if none is given.
func (s *Set) DescribeDir(topics []string) *proto.DescribeLogDirsResponse {
	space, _ := s.FS.Space() // on failure its sizes say that they are not known
	response := &proto.DescribeLogDirsResponse{Path: space.Path, TotalBytes: space.Total, UsableBytes: space.Free}
	topics = slices.Sorted(slices.Values(topics))
	for _, r := range s.sorted() {
		if _, wanted := slices.BinarySearch(topics, r.name.Topic); wanted || len(topics) == 0 {
			response.Partitions = append(response.Partitions, proto.ReplicaSize{TopicPartition: r.name, Bytes: r.log.Size()})
		}
	}
	return response
}
