package sim

import (
	"errors"
	"fmt"
	"time"

	"github.com/glasslog/glasslog/internal/core/client"
)

// Limits bound what a run may use. A zero field takes the default.
type Limits struct {
	// ScriptBytes bounds each script given to Run.
	ScriptBytes int
	// Events bounds the work of the whole run. Each record sent or read counts as an event too,
	// and so does each KiB that a command, a client or the network handles.
	Events int64
	// Bytes bounds the estimated memory of disks, messages, clients, the ledger, files and output.
	Bytes int64
}

var defaultLimits = Limits{ScriptBytes: MaxScriptBytes, Events: 50_000_000, Bytes: 512 << 20}

const (
	maxBrokers    = 9
	maxClients    = 64
	maxKeys       = 10_000
	maxRoutes     = 100
	maxCount      = 10_000_000
	maxRate       = 1_000_000
	maxRecordSize = 8 << 20
	maxBytes      = 1 << 40 // of a disk, or in a second
	minSpeed      = 1000
	maxTime       = 30 * 24 * time.Hour
)

// ErrLimit is wrapped by the error of a script that asks for too much.
var ErrLimit = errors.New("over the limit")

func overLimit(format string, args ...any) error {
	return fmt.Errorf("%w: %s", ErrLimit, fmt.Sprintf(format, args...))
}

// meter counts what a run uses outside its world.
type meter struct {
	work      int64 // as Limits.Events counts it
	nextYield int64
	piped     int64 // bytes held by the pipeline under way
}

const yieldEvery = 256

// spend counts the handling of some records and bytes.
func (m *meter) spend(records, bytes int) { m.work += int64(records + bytes>>10) }

func (l *Lab) checkLimits() error {
	limits := &l.options.Limits
	if l.meter.work > limits.Events {
		return overLimit("a run may have at most %d events", limits.Events)
	}
	used := l.files.bytes + l.meter.piped + int64(l.output.Len()+l.journal.text.Len())
	if l.touched {
		used += l.current.bytes()
	}
	if used > limits.Bytes {
		return overLimit("a run may hold at most %d bytes of disks, messages, records and output", limits.Bytes)
	}
	return nil
}

// yield lets the host breathe, if it is time to.
func (l *Lab) yield() error {
	if l.options.Yield == nil || l.meter.work < l.meter.nextYield {
		return nil
	}
	l.meter.nextYield = l.meter.work + yieldEvery
	if err := l.options.Yield(); err != nil {
		return fmt.Errorf("interrupted: %w", err)
	}
	return nil
}

// step makes the next event happen.
func (l *Lab) step() error {
	c := l.current
	if at, _ := c.world.Next(); at.Sub(c.origin) > maxTime {
		return errTooLong
	}
	if err := l.checkLimits(); err != nil {
		return err
	}
	c.witness.beforeStep()
	delivered := c.world.Delivered()
	c.world.Step()
	l.meter.spend(1, int(c.world.Delivered()-delivered))
	return c.verdict()
}

var errTooLong = overLimit("a run may last at most %d hours of simulated time", maxTime/time.Hour)

func (m *meter) spendOn(records []client.Incoming) {
	bytes := 0
	for i := range records {
		bytes += len(records[i].Key) + len(records[i].Value)
	}
	m.spend(len(records), bytes)
}
