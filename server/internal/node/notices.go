package node

import (
	"fmt"
	"log/slog"
	"time"

	"github.com/glasslog/glasslog/internal/core/broker"
	"github.com/glasslog/glasslog/server/internal/metrics"
)

const (
	// These are a little short of two and twelve looks, whose times jitter.
	progressInterval = 9 * time.Second
	diskInterval     = 59 * time.Second
)

func (s *sight) recovering() bool { return s.Broker != nil && s.Broker.Standing == broker.Recovering }
func (s *sight) moving() bool     { return s.Broker != nil && s.Broker.Moving > 0 }

// remarks are for /readyz, which needs no login, so they name no topic or path.
func (s *sight) remarks() (lines []string) {
	if s.recovering() {
		lines = append(lines, fmt.Sprintf("recovery has read %s", mebibytes(s.BytesRead)))
	}
	if s.moving() {
		lines = append(lines, fmt.Sprintf("moving %d of the partitions that it leads, with about %s left to copy", s.Broker.Moving, mebibytes(s.Broker.ToCopy)))
	}
	if s.Disk.Total > 0 {
		state := [...]string{metrics.Roomy: "has room", metrics.Filling: "is filling", metrics.Full: "is full"}[s.Fill()]
		lines = append(lines, fmt.Sprintf("the disk %s: %s of %s can still be written", state, mebibytes(s.Room()), mebibytes(s.Disk.Total)))
	}
	return lines
}

func mebibytes(n int64) string { return fmt.Sprintf("%.1f MiB", float64(n)/(1<<20)) }

// notices logs conditions that last, as against events: again and again while they hold, and once
// when they end.
type notices struct {
	say                func(level slog.Level, message string, args ...any)
	progressAt, diskAt time.Time
	unready            bool
	fill               metrics.Fill
}

func newNotices(say func(slog.Level, string, ...any), start time.Time) *notices {
	return &notices{say: say, progressAt: start}
}

func (n *notices) review(seen sight, now time.Time) {
	n.reviewDisk(seen, now)
	if n.unready && seen.Ready {
		n.unready = false
		n.say(slog.LevelInfo, "ready")
	}
	if now.Sub(n.progressAt) < progressInterval {
		return
	}
	n.progressAt, n.unready = now, !seen.Ready
	switch b := seen.Broker; {
	case seen.recovering():
		n.say(slog.LevelInfo, "recovering logs", "opened", b.OpenLogs, "of", b.OpenLogs+b.OpeningLogs, "read_bytes", seen.BytesRead)
	case !seen.Ready:
		n.say(slog.LevelWarn, "not ready", "cause", seen.unready)
	}
	if seen.moving() {
		n.say(slog.LevelInfo, "moving partitions", "partitions", seen.Broker.Moving, "remaining_bytes", seen.Broker.ToCopy)
	}
}

func (n *notices) reviewDisk(seen sight, now time.Time) {
	fill := seen.Fill()
	if fill == n.fill && (fill == metrics.Roomy || now.Sub(n.diskAt) < diskInterval) {
		return
	}
	n.fill, n.diskAt = fill, now
	figures := []any{"path", seen.Disk.Path, "writable_bytes", seen.Room(), "size_bytes", seen.Disk.Total}
	switch {
	case fill == metrics.Roomy:
		n.say(slog.LevelInfo, "the disk has room again", figures...)
	case fill == metrics.Filling:
		n.say(slog.LevelWarn, "the disk is filling: free some space, lower retention or move partitions away", figures...)
	case seen.KeepsHeadroom:
		n.say(slog.LevelError, "the disk is full: writes are refused until there is room, while reads and deletion go on", figures...)
	default:
		n.say(slog.LevelError, "the disk is full: the node will halt when a write fails", figures...)
	}
}
