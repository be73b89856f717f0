package log

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/glasslog/glasslog/internal/core/disk"
	"github.com/glasslog/glasslog/internal/core/host"
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/record"
)

// Open creates a partition's log durably, or recovers it, in a job. All that the log then
// holds is synced. A flipped bit is left for OnDamage. Wider damage that it meets in data known
// to have been synced is an error that wraps ErrDamaged, and nothing is deleted.
// A directory that has no topic id is given this one.
func Open(env host.Env, fs disk.FS, tp proto.TopicPartition, id proto.UUID, options Options, codecs record.Codecs, done func(*Log, error)) {
	open(&Log{env: env, store: store{fs, tp.String(), defaultTuning}, codecs: codecs, options: options}, id, done)
}

func open(l *Log, id proto.UUID, done func(*Log, error)) {
	r, now := &recovery{store: l.store, expect: l.options.Expect, epoch: record.NoEpoch}, l.env.Now()
	var restored derivation
	l.env.Go(host.JobMaintain, func() error {
		err := r.run(id)
		if err == nil {
			restored, err = r.restore(r.segments, now)
		}
		if err != nil {
			err = errors.Join(err, closeFiles(r.segments))
		}
		return err
	}, func(err error) {
		if err != nil {
			done(nil, err)
			return
		}
		segments := make([]*segment, len(r.segments))
		for i, s := range r.segments {
			segments[i] = newSegment(s, l.env.Now())
		}
		l.setSegments(segments)
		l.bounds, l.damagedAtOpen, l.ignored = r.bounds, r.damaged, r.ignored
		l.derivation, l.pointAbsent = restored, !r.pointFound && r.pointStale
		l.synced, l.torn, l.pointStale = l.End(), r.torn, r.pointStale
		done(l, nil)
	})
}

// recovery is the job of Open. It changes no segment until it has judged them all.
type recovery struct {
	store
	point      []summary
	pointFound bool
	bounds     Bounds
	expect     Expectation
	epoch      record.Epoch // of the last batch so far

	segments   []snapshot // those to keep
	trusted    []int64    // for each, the bytes that were taken on the point's word
	torn       int64
	pointStale bool
	garbled    bool            // the torn tail is more than an incomplete batch
	damaged    []record.Offset // the segments with a flipped bit
	ignored    []string
}

func (r *recovery) run(id proto.UUID) error {
	if err := r.fs.Mkdir(r.dir); err != nil {
		return err
	}
	stored, present, err := readTopicID(r.fs, r.dir)
	if err != nil {
		return err
	}
	if !MayBelong(stored, id) {
		return fmt.Errorf("%s belongs to the topic with id %s, not %s", r.dir, stored, id)
	}
	if present && stored != id {
		r.ignored = append(r.ignored, r.dir+topicIDFile)
	}
	if r.point, r.pointFound, err = r.readPoint(); err != nil {
		return err
	}
	if !r.pointFound {
		r.expect = Expectation{} // The segments may be from elsewhere.
	}
	if r.bounds, err = r.readBounds(); errors.Is(err, disk.ErrUnsound) {
		r.ignored = append(r.ignored, r.dir+boundsFile)
		err = r.fs.Remove(r.dir + boundsFile)
	}
	if err != nil {
		return err
	}
	if err := r.recoverSwaps(); err != nil {
		return err
	}
	bases, err := r.listSegments()
	if err != nil {
		return err
	}
	if err := r.checkPresent(bases); err != nil {
		return err
	}
	if len(bases) == 0 {
		err = r.create()
	} else {
		err = r.recover(bases)
	}
	if err == nil {
		r.bounds, err = r.fitBounds(r.bounds, r.segments[len(r.segments)-1].end.next)
	}
	if err != nil {
		return err
	}
	if stored != id {
		err = writeTopicID(r.fs, r.dir, id)
	} else {
		err = r.fs.SyncDir(r.dir)
	}
	if err == nil && len(r.point) == 0 {
		err = r.fs.SyncDir(".")
	}
	if err == nil && r.pointStale {
		err = r.advancePoint()
	}
	return err
}

// checkPresent allows only the oldest segments to have gone, which is what retention does.
func (r *recovery) checkPresent(bases []record.Offset) error {
	for _, s := range r.point {
		if _, present := slices.BinarySearch(bases, s.base); !present && (len(bases) == 0 || s.base > bases[0]) {
			return damage(r.segmentName(s.base), s.start(), errors.New("the file is missing"))
		}
	}
	return nil
}

func (r *recovery) create() error {
	point, err := r.fs.Create(r.dir + pointFile)
	if err != nil {
		return err
	}
	if err := point.Close(); err != nil {
		return err
	}
	file, err := r.fs.Create(r.segmentName(0))
	if err == nil {
		r.segments, r.trusted = []snapshot{{summary: emptySummary(0), file: file}}, []int64{0}
	}
	return err
}

func (r *recovery) recover(bases []record.Offset) error {
	r.pointStale = !r.pointFound
	// Segments below this one were synced to their ends. Without a point that is assumed.
	unsure := record.Offset(-1)
	if !r.pointFound {
		unsure = bases[len(bases)-1]
	} else if len(r.point) > 0 {
		unsure = r.point[len(r.point)-1].base
	}
	for i, base := range bases {
		if i > 0 {
			previous := r.segments[i-1]
			if base < previous.end.next {
				return damage(r.segmentName(previous.base), previous.end, fmt.Errorf("it overlaps %s", r.segmentName(base)))
			}
			if base > previous.end.next && base > unsure {
				break // A roll leaves no gap, so the previous segment lost its last batches.
			}
		}
		torn, err := r.scan(base, base < unsure)
		if err != nil {
			return err
		}
		if torn {
			break
		}
	}
	if err := r.dropSegments(bases[len(r.segments):]); err != nil {
		return err
	}
	return r.syncKept()
}

// scan adds a segment, reading what lies beyond the recovery point.
func (r *recovery) scan(base record.Offset, synced bool) (torn bool, err error) {
	name := r.segmentName(base)
	s := snapshot{summary: emptySummary(base)}
	if i, listed := slices.BinarySearchFunc(r.point, base, byBase); listed {
		s.summary = r.point[i]
	}
	if s.file, err = r.fs.Open(name); err != nil {
		return false, err
	}
	r.trusted = append(r.trusted, s.end.pos)
	defer func() { r.segments = append(r.segments, s) }()
	size := s.file.Size()
	if size < s.end.pos {
		return false, damage(name, s.end, fmt.Errorf("it was synced up to there, but has only %d bytes", size))
	}
	w := r.walk(&s, s.end, batchWindow)
	w.limit, w.expect, w.epoch = mark{next: math.MaxInt64, pos: size}, r.expect, max(r.epoch, s.epochAt(s.end.next))
	defer func() { r.epoch = w.epoch }()
	for w.more() {
		batch, err := w.likeness()
		switch {
		case err == nil:
		case batch != nil && (synced || !w.couldBeTorn(batch)):
			if !slices.Contains(r.damaged, base) {
				r.damaged = append(r.damaged, base)
			}
		case errors.Is(err, ErrDamaged) && !synced:
			r.garbled = !errors.Is(err, record.ErrTorn)
			return true, nil
		default:
			return false, err
		}
		s.add(batch, r.indexInterval)
		w.skip(batch)
		r.pointStale = true
	}
	return false, nil
}

// couldBeTorn reports whether a write that was cut short can have left a batch one bit off. It
// spoils whole sectors, so only if the batch ends in zeros or a single byte of noise, and no batch follows.
func (w *walker) couldBeTorn(likeness record.Batch) bool {
	stored, err := w.peek(int(min(int64(len(likeness)+record.HeaderSize), w.limit.pos-w.at.pos)))
	if err != nil {
		return false
	}
	if next := stored[len(likeness):]; len(next) == record.HeaderSize && next.BaseOffset() == likeness.NextOffset() {
		return false
	}
	return bytes.HasPrefix(likeness, bytes.TrimRight(stored[:len(likeness)-1], "\x00"))
}

func (r *recovery) dropSegments(bases []record.Offset) error {
	for _, base := range slices.Backward(bases) {
		file, err := r.fs.Open(r.segmentName(base))
		if err != nil {
			return err
		}
		r.torn += file.Size()
		if err := errors.Join(file.Close(), r.removeSegment(base)); err != nil {
			return err
		}
	}
	return nil
}

// syncKept always syncs the last segment, as the process before may have died in truncating it.
func (r *recovery) syncKept() error {
	last := r.segments[len(r.segments)-1]
	if extra := last.file.Size() - last.end.pos; extra > 0 {
		r.torn += extra
		if r.garbled { // It may have been synced, and sound batches may follow.
			if _, err := r.keepDamaged(last.base, last.end, extra); unlessFull(err) != nil {
				return err
			}
		}
		if err := last.file.Truncate(last.end.pos); err != nil {
			return err
		}
	}
	for i, s := range r.segments {
		if err := r.rewrite(s, r.trusted[i]); unlessFull(err) != nil {
			return err
		}
		if s.end.pos > r.trusted[i] || s.base == last.base {
			if err := s.file.Sync(); err != nil {
				return err
			}
		}
	}
	return nil
}

// rewrite writes what lies beyond the recovery point once more. After a failed write-back the
// kernel shows pages that the device never got, and no fsync would send them again.
func (r *recovery) rewrite(s snapshot, from int64) error {
	const step = 1 << 20
	if !r.pointFound || slices.Contains(r.damaged, s.base) {
		return nil
	}
	for ; from < s.end.pos; from += step {
		var err error
		unread := s.file.Lend(from, int(min(step, s.end.pos-from)), func(data []byte) {
			err = r.fs.Overwrite(r.segmentName(s.base), from, data)
		})
		if err = cmp.Or(unread, err); err != nil {
			return err
		}
	}
	return nil
}

func (r *recovery) advancePoint() error {
	if err := r.savePoint(r.segments); errors.Is(err, disk.ErrFull) {
		return nil // A log on a full disk must open, or nothing could be deleted from it.
	} else if err != nil {
		return err
	}
	r.pointStale = false
	for i := range r.segments {
		r.segments[i].unsaved = nil
	}
	return nil
}
