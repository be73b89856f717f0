package metrics

import "github.com/glasslog/glasslog/internal/core/replica"

// Fill is how near a disk is to refusing writes.
type Fill uint8

// The log, /readyz and the console go by these, and deploy/alerts.yml draws the same lines.
const (
	Roomy Fill = iota
	Filling
	Full
)

// fullBelow is the largest batch by default: with less room, writes are being refused.
const fullBelow = 1 << 20

// Room is how many bytes can be written before writes are refused, or the node halts.
func (s State) Room() int64 {
	if s.KeepsHeadroom {
		return max(s.Disk.Free-replica.Headroom(s.Disk.Total), 0)
	}
	return s.Disk.Free
}

// Fill judges the room. A disk of unknown size is Roomy.
func (s State) Fill() Fill {
	switch room := s.Room(); {
	case s.Disk.Total <= 0:
		return Roomy
	case room < fullBelow:
		return Full
	case room < s.Disk.Total/10:
		return Filling
	}
	return Roomy
}
