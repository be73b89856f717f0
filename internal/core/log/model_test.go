package log

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/glasslog/glasslog/internal/core/disk"
	"github.com/glasslog/glasslog/internal/core/host/hosttest"
	"github.com/glasslog/glasslog/internal/core/record"
)

var seeds = flag.Uint64("seeds", 120, "how many seeds the model test runs")

var (
	errInjected = errors.New("injected I/O error")
	errStruck   = errors.New("the process was ended")
)

// model drives a log with overlapping operations and faults, and compares it with a slice.
type model struct {
	random *rand.Rand
	disk   *disk.Memory
	mount  func(*disk.Memory) disk.FS
	env    *hosttest.Env
	log    *Log
	err    error

	batches []record.Batch // all that may be in the log, with some that retention took
	epoch   record.Epoch
	// What must be found after a crash: a start between these, and an end of at least
	// cached, or of durable if the power was cut. Or else an empty log at resetTo.
	minStart, maxStart record.Offset
	cached, durable    record.Offset
	resetTo            record.Offset

	changes int  // truncations, resets and closes begun
	owed    int  // callbacks not yet run
	faulty  bool // an I/O error was injected into this process
}

func TestModel(t *testing.T) {
	for seed := range *seeds {
		if err := runModel(seed, (*disk.Memory).Mount); err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
	}
}

type noDirSync struct{ disk.FS }

func (noDirSync) SyncDir(string) error { return nil }

func TestModelNoticesMissingDirectorySyncs(t *testing.T) {
	for seed := range uint64(5) {
		if runModel(seed, func(m *disk.Memory) disk.FS { return noDirSync{m.Mount()} }) != nil {
			return
		}
	}
	t.Fatal("the model passed on a disk that never syncs a directory")
}

func runModel(seed uint64, mount func(*disk.Memory) disk.FS) error {
	m := &model{random: rand.New(rand.NewPCG(seed, 0)), disk: disk.NewMemory(), mount: mount, resetTo: -1}
	actions := []struct {
		weight int
		run    func()
	}{
		{60, m.append}, {40, m.step}, {8, m.sync}, {24, m.read}, {8, m.lookUpTime}, {3, m.truncate},
		{1, m.reset}, {3, m.expire}, {1, m.strike}, {3, m.armCrash}, {1, m.armError}, {1, m.close},
		{1, m.disk.WriteBack}, {1, m.fillDisk},
		{10, m.lookUpAborted}, {2, m.checkProducers}, {2, m.harmDerived},
	}
	var deck []func()
	for _, action := range actions {
		deck = append(deck, slices.Repeat([]func(){action.run}, action.weight)...)
	}
	m.reopen()
	for i := 0; i < 600 && m.err == nil; i++ {
		deck[m.random.IntN(len(deck))]()
		if m.faulty && m.env.Halted == nil {
			m.env.Settle()
			m.cached = m.durable
			m.strike()
		}
		if m.env.Halted != nil {
			m.reopen()
		}
		m.checkFigures()
	}
	return m.err
}

func (m *model) failf(format string, args ...any) {
	if m.err == nil {
		m.err = fmt.Errorf(format, args...)
	}
}

// ok reports whether an operation succeeded. Only a fault excuses it if not.
func (m *model) ok(what string, err error) bool {
	if err != nil && !m.faulty && m.env.Halted == nil {
		m.failf("%s: %w", what, err)
	}
	return err == nil
}

func (m *model) step() {
	for range m.random.IntN(6) {
		m.env.Step()
	}
}

func (m *model) await(what string, start func(done func(error))) (ok bool) {
	finished := false
	start(func(err error) { finished, ok = true, m.ok(what, err) })
	for !finished && m.env.Step() {
		continue
	}
	if !finished && m.env.Halted == nil {
		m.failf("%s never finished", what)
	}
	return ok
}

func (m *model) offset() record.Offset {
	return m.log.Start() + record.Offset(m.random.Int64N(int64(m.log.End()-m.log.Start())+2))
}

func (m *model) append() {
	var fresh []record.Batch
	next := m.log.End()
	for range 1 + m.random.IntN(3) {
		if m.random.IntN(10) == 0 {
			next += record.Offset(m.random.IntN(5))
		}
		if m.random.IntN(12) == 0 {
			m.epoch += record.Epoch(1 + m.random.IntN(2))
		}
		timestamps := make([]int64, 1+m.random.IntN(3))
		for i := range timestamps {
			timestamps[i] = hosttest.Start.Millis() - 1000 + int64(next) + m.random.Int64N(40)
		}
		value := bytes.Repeat([]byte{byte(m.random.Uint32())}, m.random.IntN(60))
		fresh = append(fresh, m.byProducer(makeBatch(next, m.epoch, value, timestamps...)))
		next = fresh[len(fresh)-1].NextOffset()
	}
	err := m.log.Append(slices.Concat(fresh...))
	if err == nil || m.env.Halted != nil || m.log.failure != nil {
		m.batches = append(m.batches, fresh...)
	}
	if !errors.Is(err, disk.ErrFull) && m.ok("append", err) {
		m.cached = next
	}
}

func (m *model) sync() {
	end, changes := m.log.End(), m.changes
	m.owed++
	m.log.Sync(func(err error) {
		if m.owed--; m.ok("sync", err) && changes == m.changes && m.log.Synced() < end {
			m.failf("synced up to %d, want %d", m.log.Synced(), end)
		}
	})
}

func (m *model) truncate() {
	to := max(m.offset()-1, 0)
	if m.random.IntN(2) == 0 {
		to = max(to, m.log.End()-10)
	}
	if to < m.log.Start() {
		m.restartAt(to, m.log.Truncate)
		return
	}
	m.changes++
	kept := slices.DeleteFunc(slices.Clone(m.batches), func(b record.Batch) bool { return b.NextOffset() > to })
	end := record.Offset(0)
	if len(kept) > 0 {
		end = kept[len(kept)-1].NextOffset()
	}
	m.cached, m.durable = min(m.cached, end), min(m.durable, end)
	// Retention that is already under way may carry the start past to, which makes this a reset.
	m.resetTo, m.minStart = to, min(m.minStart, to)
	if m.await("truncate", func(done func(error)) { m.log.Truncate(to, done) }) {
		if m.log.End() > to {
			m.failf("the end is %d after a truncation to %d", m.log.End(), to)
		}
		m.batches, m.resetTo, m.minStart = kept, -1, min(m.minStart, m.log.Start())
		m.checkProducers()
	}
}

func (m *model) reset() { m.restartAt(record.Offset(m.random.IntN(200)), m.log.Reset) }

func (m *model) restartAt(start record.Offset, reset func(record.Offset, func(error))) {
	m.changes++
	m.cached, m.durable, m.resetTo = 0, 0, start
	if m.await("reset", func(done func(error)) { reset(start, done) }) {
		m.batches, m.minStart, m.maxStart, m.resetTo = nil, start, start, -1
		if m.log.Start() != start || m.log.End() != start {
			m.failf("the log spans [%d, %d) after a reset to %d", m.log.Start(), m.log.End(), start)
		}
	}
}

func (m *model) expire() {
	rule := Retention{Age: -1, Bytes: -1, Below: m.offset()}
	if m.random.IntN(2) == 0 {
		rule.Bytes = m.random.Int64N(4000)
	} else {
		rule.Age = time.Duration(m.random.IntN(1000)) * time.Millisecond
	}
	m.owed++
	m.log.DeleteExpired(rule, func(deleted Deleted, err error) {
		if m.owed--; m.ok("retention", err) && deleted.Segments > 0 {
			if m.minStart = m.log.Start(); m.minStart > rule.Below {
				m.failf("retention went up to %d, above %d", m.minStart, rule.Below)
			}
		}
	})
}

func (m *model) fillDisk() {
	if m.disk.SetCapacity(0); m.random.IntN(2) == 0 {
		m.disk.SetCapacity(m.disk.Used() + m.random.Int64N(1500))
	}
}

func (m *model) strike() {
	if m.env.Halted != nil {
		return
	}
	m.env.Halt(errStruck)
	switch m.random.IntN(4) {
	case 0:
		m.disk.Crash()
		return
	case 1:
		m.disk.PowerCut(nil)
	default:
		m.disk.PowerCut(m.random)
	}
	m.cached = m.durable
}

// arm has one of the next disk operations meet a fault.
func (m *model) arm(fault func() error) {
	left := m.random.IntN(30)
	m.disk.SetFault(func(op disk.Op, _ string) error {
		if op == disk.OpRead && m.random.IntN(8) != 0 {
			return nil
		}
		if left--; left >= 0 {
			return nil
		}
		m.disk.SetFault(nil)
		return fault()
	})
}

func (m *model) armCrash() {
	m.arm(func() error { m.strike(); return nil })
	[]func(){m.truncate, m.expire, m.append, m.append}[m.random.IntN(4)]()
}

func (m *model) armError() {
	m.arm(func() error { m.faulty = true; return errInjected })
}

func (m *model) close() {
	sync := m.random.IntN(2) == 0
	m.changes++
	if m.await("close", func(done func(error)) { m.log.Close(sync, done) }) {
		if m.owed != 0 || m.env.Jobs() != 0 || m.env.Timers() != 0 {
			m.failf("closed with %d callbacks, %d jobs and %d timers left", m.owed, m.env.Jobs(), m.env.Timers())
		}
		if sync {
			m.durable = m.cached
		}
	}
	if m.faulty {
		m.cached = m.durable
	}
	m.strike()
}

func (m *model) reopen() {
	if m.log != nil {
		m.maxStart = max(m.maxStart, m.log.Start())
	}
	if m.faulty {
		m.cached = m.durable
	}
	for m.log, m.owed, m.faulty = nil, 0, false; m.log == nil && m.err == nil; {
		m.env = hosttest.New(m.random.Uint64())
		if m.disk.SetFault(nil); m.random.IntN(3) == 0 {
			m.arm(func() error { m.strike(); return nil })
		}
		options := Options{SegmentBytes: 500 + m.random.Int64N(4000)}
		m.await("open", func(done func(error)) {
			l := &Log{env: m.env, store: store{m.mount(m.disk), orders.String(), small}, options: options}
			open(l, ordersID, func(l *Log, err error) { m.log = l; done(err) })
		})
	}
	if m.disk.SetFault(nil); m.err == nil {
		m.log.OnFailure(func(err error) { m.ok("background job", err) })
		m.checkRecovered()
		m.checkProducers()
	}
}
