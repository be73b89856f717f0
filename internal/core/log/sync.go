package log

import (
	"errors"
	"slices"

	"github.com/glasslog/glasslog/internal/core/disk"
	"github.com/glasslog/glasslog/internal/core/host"
	"github.com/glasslog/glasslog/internal/core/record"
)

// syncer runs one round of fsyncs at a time, for all who asked before it began.
type syncer struct {
	synced     record.Offset
	namesDirty bool // a segment was created since the last round began
	running    *round
	waiting    []func(error) // for the next round
}

type round struct {
	end     record.Offset
	parts   []unsynced
	names   bool
	waiters []func(error)
}

type unsynced struct {
	segment *segment // for the loop alone
	file    disk.File
	extent
}

// Sync calls done, always later, once all that was appended so far is durable.
// After a failed fsync the log stays failed.
func (l *Log) Sync(done func(error)) {
	if l.closed {
		l.later(func() { done(ErrClosed) })
		return
	}
	l.sync(done)
}

func (l *Log) sync(done func(error)) {
	if l.running != nil && l.running.end == l.End() && !l.namesDirty {
		l.running.waiters = append(l.running.waiters, done)
		return
	}
	if l.waiting = append(l.waiting, done); len(l.waiting) == 1 && l.running == nil {
		l.later(l.startRound) // The inputs that are already queued get to share it.
	}
}

func (l *Log) startRound() {
	r := &round{end: l.End(), names: l.namesDirty, waiters: l.waiting}
	l.running, l.waiting, l.namesDirty = r, nil, false
	for _, s := range slices.Backward(l.segments) {
		if s.syncedPos < s.end.pos {
			r.parts = append(r.parts, unsynced{s, s.file, extent{s.syncedPos, s.end.pos}})
		} else if s != l.active() {
			break
		}
	}
	if l.failure != nil || len(r.parts) == 0 && !r.names {
		l.finishRound()
		return
	}
	st, parts, names := l.store, r.parts, r.names
	l.job(host.JobSync, func() error { return st.syncParts(parts, names) }, func(err error) {
		if err != nil {
			l.abandonRound(err)
			return
		}
		for _, part := range parts {
			part.segment.syncedPos = part.to
		}
		l.synced = r.end
		l.finishRound()
	})
}

func (st store) syncParts(parts []unsynced, names bool) error {
	for _, part := range slices.Backward(parts) {
		if err := part.file.Sync(); err != nil {
			return err
		}
	}
	if names {
		return st.fs.SyncDir(st.dir)
	}
	return nil
}

// abandonRound cuts off what was not synced. The kernel may have dropped those pages and yet go
// on showing them, and the next process would take them for durable.
func (l *Log) abandonRound(cause error) {
	_ = l.fail(cause) // finishRound hands it out.
	parts := l.running.parts
	l.job(host.JobMaintain, func() (err error) {
		for _, part := range parts {
			err = errors.Join(err, part.file.Truncate(part.from))
		}
		return err
	}, func(err error) {
		if err != nil {
			l.failure = errors.Join(l.failure, err)
		}
		l.finishRound()
	})
}

func (l *Log) finishRound() {
	waiters := l.running.waiters
	if l.running = nil; len(l.waiting) > 0 {
		l.later(l.startRound)
	}
	err := l.failure
	for _, done := range waiters {
		done(err)
	}
}
