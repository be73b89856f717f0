package osdisk

import (
	"sync/atomic"
	"time"

	"github.com/glasslog/glasslog/internal/core/disk"
)

// Meter measures the use of one disk.
type Meter struct {
	// OnSync, if set before the disk is shared, is told how long each sync of a file took.
	OnSync func(time.Duration)
	read   atomic.Int64
}

// MeterOf returns the meter of a disk that Open gave.
func MeterOf(files disk.FS) *Meter { return &files.(*directory).meter }

// BytesRead leaves out what sendfile read.
func (m *Meter) BytesRead() int64 { return m.read.Load() }

func (m *Meter) synced(began time.Time) {
	if m.OnSync != nil {
		m.OnSync(time.Since(began))
	}
}
