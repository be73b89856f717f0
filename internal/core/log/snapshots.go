package log

import (
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"slices"
	"strconv"
	"strings"

	"github.com/glasslog/glasslog/internal/core/disk"
	"github.com/glasslog/glasslog/internal/core/kbin"
	"github.com/glasslog/glasslog/internal/core/producers"
	"github.com/glasslog/glasslog/internal/core/record"
)

// A producer snapshot is the state before an offset, up to which the log was synced.
const (
	snapshotSuffix  = ".producers"
	snapshotMagic   = "GLPS"
	snapshotVersion = 1
)

// capture is the content of a snapshot's file.
type capture struct {
	offset record.Offset
	data   []byte
}

// origin is where a replay begins.
type origin struct {
	offset    record.Offset
	lastAbort record.Offset // the marker that the abort index must reach
	producers *producers.State
	stored    bool
}

func encodeProducers(offset, lastAbort record.Offset, state *producers.State) []byte {
	w := kbin.Writer(snapshotMagic)
	w.Int32(snapshotVersion)
	w.Int64(int64(offset))
	w.Int64(int64(lastAbort))
	state.Encode(&w)
	return binary.BigEndian.AppendUint32(w, crc32.Checksum(w, castagnoli))
}

func (st store) snapshotName(offset record.Offset) string {
	return fmt.Sprintf("%s/%020d%s", st.dir, offset, snapshotSuffix)
}

// readSnapshot returns an origin that is not stored if the file is damaged.
func (st store) readSnapshot(offset record.Offset) (origin, error) {
	name := st.snapshotName(offset)
	data, err := disk.ReadFile(st.fs, name)
	end := len(data) - crc32.Size
	if err != nil || end < len(snapshotMagic) || string(data[:len(snapshotMagic)]) != snapshotMagic ||
		crc32.Checksum(data[:end], castagnoli) != binary.BigEndian.Uint32(data[end:]) {
		return origin{}, err
	}
	r := kbin.NewReader(data[len(snapshotMagic):end])
	if version := r.Int32(); version != snapshotVersion {
		return origin{}, fmt.Errorf("%s has version %d, and this glasslog reads version %d", name, version, snapshotVersion)
	}
	o := origin{offset: record.Offset(r.Int64()), lastAbort: record.Offset(r.Int64())}
	o.producers, err = producers.Decode(r)
	o.stored = err == nil && o.offset == offset
	return o, nil
}

// listSnapshots returns their offsets in order, and removes the drafts that a crash left.
func (st store) listSnapshots() ([]record.Offset, error) {
	entries, err := st.fs.List(st.dir)
	var offsets []record.Offset
	for _, entry := range entries {
		digits, isSnapshot := strings.CutSuffix(entry.Name, snapshotSuffix)
		if offset, err := strconv.ParseUint(digits, 10, 63); isSnapshot && len(digits) == 20 && err == nil {
			offsets = append(offsets, record.Offset(offset))
		}
		if err == nil && strings.HasSuffix(entry.Name, snapshotSuffix+disk.TempSuffix) {
			err = st.fs.Remove(st.dir + "/" + entry.Name)
		}
	}
	return offsets, err
}

// removeSnapshots is durable when it returns.
func (st store) removeSnapshots(doomed func(record.Offset) bool) error {
	offsets, err := st.listSnapshots()
	if err != nil || !slices.ContainsFunc(offsets, doomed) {
		return err
	}
	for _, offset := range offsets {
		if doomed(offset) {
			if err := st.fs.Remove(st.snapshotName(offset)); err != nil {
				return err
			}
		}
	}
	return st.fs.SyncDir(st.dir)
}

// forgetDerived durably removes all that was derived from the log.
func (st store) forgetDerived() error {
	if err := st.removeSnapshots(func(record.Offset) bool { return true }); err != nil {
		return err
	}
	return st.removeAborts()
}

func (st store) removeAborts() error {
	if err := st.fs.Remove(st.dir + abortsFile); err != nil {
		return err
	}
	return st.fs.SyncDir(st.dir)
}
