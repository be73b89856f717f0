// Package eventlog writes a node's events and warnings to slog without ever holding up the
// caller, and without flooding the log.
//
// Of each message only the first few in a period are written. One line at the period's end
// counts the rest, so a broker that loses a thousand partitions takes a dozen lines.
package eventlog

import (
	"context"
	"fmt"
	"log/slog"
	"maps"
	"reflect"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode"

	"github.com/glasslog/glasslog/internal/core/event"
)

const (
	linesPerPeriod = 10
	period         = 10 * time.Second
	queuedLines    = 1024
)

// Log is safe for concurrent use.
type Log struct {
	handler slog.Handler
	lines   chan slog.Record
	closing chan struct{}
	writer  sync.WaitGroup

	mutex    sync.Mutex
	tallies  map[string]*tally
	warnings map[string]int64
}

type tally struct {
	level            slog.Level
	written, omitted int
}

// New starts a log. It must be closed, once.
func New(logger *slog.Logger) *Log {
	l := &Log{
		handler:  logger.Handler(),
		lines:    make(chan slog.Record, queuedLines),
		closing:  make(chan struct{}),
		tallies:  map[string]*tally{},
		warnings: map[string]int64{},
	}
	l.writer.Go(l.run)
	return l
}

// Event logs an event under its kind, with its fields.
func (l *Log) Event(e event.Event) {
	l.add(levelOf(e), e.Kind(), func(line *slog.Record) {
		for field, value := range reflect.ValueOf(e).Fields() {
			shown := value.Interface()
			if named, ok := shown.(fmt.Stringer); ok {
				shown = named.String()
			}
			line.Add(snakeCase(field.Name), shown)
		}
	})
}

// Warn logs a warning. Its message must be a constant, with all that varies in args.
func (l *Log) Warn(message string, args ...any) {
	l.mutex.Lock()
	l.warnings[message]++
	l.mutex.Unlock()
	l.Say(slog.LevelWarn, message, args...)
}

// Say is Warn at any level, for what is not to be counted among the Warnings.
func (l *Log) Say(level slog.Level, message string, args ...any) {
	l.add(level, message, func(line *slog.Record) { line.Add(args...) })
}

// Warnings counts the calls of Warn by message, whether or not they were written.
func (l *Log) Warnings() map[string]int64 {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	return maps.Clone(l.warnings)
}

// Close writes what is queued.
func (l *Log) Close() {
	close(l.closing)
	l.writer.Wait()
}

func (l *Log) add(level slog.Level, message string, fill func(*slog.Record)) {
	if !l.handler.Enabled(context.Background(), level) {
		return
	}
	l.mutex.Lock()
	defer l.mutex.Unlock()
	// Levels are counted apart, so that routine elections cannot hide an unclean one.
	key := level.String() + " " + message
	t := l.tallies[key]
	if t == nil {
		t = &tally{level: level}
		l.tallies[key] = t
	}
	if t.written == linesPerPeriod || len(l.lines) == cap(l.lines) {
		t.omitted++
		return
	}
	t.written++
	line := slog.NewRecord(time.Now(), level, message, 0)
	fill(&line)
	l.lines <- line
}

func (l *Log) run() {
	ticker := time.NewTicker(period)
	defer ticker.Stop()
	for {
		select {
		case line := <-l.lines:
			l.write(line)
		case <-ticker.C:
			l.endPeriod()
		case <-l.closing:
			for len(l.lines) > 0 {
				l.write(<-l.lines)
			}
			l.endPeriod()
			return
		}
	}
}

func (l *Log) endPeriod() {
	l.mutex.Lock()
	tallies := l.tallies
	l.tallies = map[string]*tally{}
	l.mutex.Unlock()
	for _, key := range slices.Sorted(maps.Keys(tallies)) {
		if t := tallies[key]; t.omitted > 0 {
			_, message, _ := strings.Cut(key, " ")
			line := slog.NewRecord(time.Now(), t.level, message, 0)
			line.Add("lines_omitted", t.omitted)
			l.write(line)
		}
	}
}

func (l *Log) write(line slog.Record) {
	_ = l.handler.Handle(context.Background(), line) // there is nowhere else to report it
}

func levelOf(e event.Event) slog.Level {
	warn := false
	switch e := e.(type) {
	case event.CompactionFailed, event.DiskFailed, event.DamageFound, event.RepairDelayed:
		return slog.LevelError
	case event.MemberRemoved:
		warn = e.Cause != event.RemovalLeft && e.Cause != event.RemovalReplaced
	case event.MarkerWritten, event.ProducersExpired, event.TransactionCompleted:
		return slog.LevelDebug
	case event.TransactionDecided:
		if e.Cause == event.DecisionAsked {
			return slog.LevelDebug
		}
		warn = e.Cause == event.DecisionTimedOut
	case event.LeaderElected:
		warn = e.Rule.Unclean()
	case event.LogTruncated:
		warn = e.HighWatermark > e.To
	case event.BrokerFenced:
		warn = e.Cause != event.ControlledShutdown
	case event.LeaderLost:
		warn = e.Cause != event.ControlledShutdown
	case event.FileIgnored, event.LogShortened, event.FollowerLagging, event.TailCut, event.WriteUnconfirmed, event.ReplicaSetAside, event.ControllerUnreachable:
		warn = true
	}
	if warn {
		return slog.LevelWarn
	}
	return slog.LevelInfo
}

// snakeCase turns MinISR into min_isr.
func snakeCase(name string) string {
	var out strings.Builder
	afterLower := false
	for _, c := range name {
		if afterLower && unicode.IsUpper(c) {
			out.WriteByte('_')
		}
		afterLower = unicode.IsLower(c)
		out.WriteRune(unicode.ToLower(c))
	}
	return out.String()
}
