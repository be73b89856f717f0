package quorum

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"

	"go.etcd.io/raft/v3/raftpb"
	protobuf "google.golang.org/protobuf/proto"

	"github.com/glasslog/glasslog/internal/core/disk"
)

// The log is one file: the magic, the version and then frames, each synced before the next
// is begun. The first frame holds a snapshot and arrives by a rename, so only a later one,
// and only the last, can be torn. A frame is the payload's length and CRC, a CRC of those
// two and the frame's position, and the payload.
const (
	directory       = "__metadata"
	fileName        = directory + "/quorum.log"
	magic           = "GLMQ"
	formatVersion   = 1
	fileHeaderSize  = len(magic) + 4
	frameHeaderSize = 12
)

var (
	castagnoli = crc32.MakeTable(crc32.Castagnoli)
	errDamaged = errors.New(fileName + " is damaged")
)

// write is what one frame makes durable. Its entries replace any from the same index on.
type write struct {
	snapshot *raftpb.Snapshot
	entries  []*raftpb.Entry
	hard     *raftpb.HardState
}

// encodeWrite uses the message that raft itself defines for a write to storage.
func encodeWrite(w write) []byte {
	return marshal(&raftpb.Message{
		Type: raftpb.MsgStorageAppend.Enum(), Snapshot: w.snapshot, Entries: w.entries,
		Term: w.hard.Term, Vote: w.hard.Vote, Commit: w.hard.Commit,
	})
}

func decodeWrite(payload []byte) (write, error) {
	var m raftpb.Message
	err := protobuf.Unmarshal(payload, &m)
	return write{m.Snapshot, m.Entries, &raftpb.HardState{Term: m.Term, Vote: m.Vote, Commit: m.Commit}}, err
}

func marshal(m *raftpb.Message) []byte {
	data, err := protobuf.Marshal(m)
	if err != nil {
		panic(fmt.Sprintf("a raft message must encode: %v", err))
	}
	return data
}

func appendFrame(to []byte, pos int64, payload []byte) []byte {
	to = binary.BigEndian.AppendUint32(to, uint32(len(payload)))
	to = binary.BigEndian.AppendUint32(to, crc32.Checksum(payload, castagnoli))
	to = binary.BigEndian.AppendUint32(to, headerSum(to[len(to)-8:], pos))
	return append(to, payload...)
}

// headerSum covers the position, so that bytes inside a payload do not pass for a frame.
func headerSum(header []byte, pos int64) uint32 {
	return crc32.Update(uint32(pos), castagnoli, header[:8])
}

// frameAt returns the payload of the frame at pos, if all of it is there and sound.
func frameAt(data []byte, pos int) ([]byte, bool) {
	frame := data[pos:]
	if len(frame) < frameHeaderSize || binary.BigEndian.Uint32(frame[8:]) != headerSum(frame, int64(pos)) {
		return nil, false
	}
	size := int64(binary.BigEndian.Uint32(frame))
	if size == 0 || size > int64(len(frame)-frameHeaderSize) {
		return nil, false
	}
	payload := frame[frameHeaderSize:][:size]
	return payload, binary.BigEndian.Uint32(frame[4:]) == crc32.Checksum(payload, castagnoli)
}

// contents is what a file holds. There are no writes if there is no file.
type contents struct {
	writes        []write
	appendedBytes int64
	tornBytes     int64
}

func parse(data []byte) (contents, error) {
	var found contents
	if len(data) < fileHeaderSize || !bytes.HasPrefix(data, []byte(magic)) {
		return found, fmt.Errorf("%w: it does not start as a metadata log does", errDamaged)
	}
	if version := binary.BigEndian.Uint32(data[len(magic):]); version != formatVersion {
		return found, fmt.Errorf("%s has format %d, and this glasslog reads format %d", fileName, version, formatVersion)
	}
	pos := fileHeaderSize
	for payload, ok := frameAt(data, pos); ok; payload, ok = frameAt(data, pos) {
		w, err := decodeWrite(payload)
		if err != nil {
			return found, fmt.Errorf("%w at byte %d: %w", errDamaged, pos, err)
		}
		if len(found.writes) > 0 {
			found.appendedBytes += int64(len(payload))
		}
		found.writes = append(found.writes, w)
		pos += frameHeaderSize + len(payload)
	}
	if len(found.writes) == 0 || found.writes[0].snapshot == nil {
		return found, fmt.Errorf("%w: its snapshot cannot be read", errDamaged)
	}
	for later := pos + 1; later < len(data); later++ {
		if _, ok := frameAt(data, later); ok {
			return found, fmt.Errorf("%w at byte %d, before a sound write at byte %d", errDamaged, pos, later)
		}
	}
	found.tornBytes = int64(len(data) - pos)
	return found, nil
}

// logFile is the file's blocking operations, for one job at a time.
type logFile struct {
	fs   disk.FS
	file disk.File
}

func (f *logFile) open() (contents, error) {
	data, err := disk.ReadFile(f.fs, fileName)
	if errors.Is(err, fs.ErrNotExist) {
		return contents{}, nil
	} else if err != nil {
		return contents{}, err
	}
	found, err := parse(data)
	if err != nil {
		return contents{}, err
	}
	if f.file, err = f.fs.Open(fileName); err != nil {
		return contents{}, err
	}
	if found.tornBytes > 0 {
		if err := f.file.Truncate(int64(len(data)) - found.tornBytes); err != nil {
			return contents{}, err
		}
	}
	// The last write may be in the page cache only. If its fsync failed, another would not send it.
	const lastWriteBytes = 4 << 20
	end := int64(len(data)) - found.tornBytes
	from := max(end-lastWriteBytes, 0)
	if err := f.fs.Overwrite(fileName, from, data[from:end]); err != nil && !errors.Is(err, disk.ErrFull) {
		return contents{}, err
	}
	return found, errors.Join(f.file.Sync(), f.fs.SyncDir(directory))
}

func (f *logFile) create(payload []byte) error {
	if err := f.fs.Mkdir(directory); err != nil {
		return err
	}
	if err := f.fs.SyncDir("."); err != nil {
		return err
	}
	return f.replace(payload)
}

func fileOf(payload []byte) []byte {
	data := binary.BigEndian.AppendUint32([]byte(magic), formatVersion)
	return appendFrame(data, int64(len(data)), payload)
}

// replace starts the file afresh with a write that holds a snapshot.
func (f *logFile) replace(payload []byte) (err error) {
	if err := f.close(nil); err != nil {
		return err
	}
	if err := disk.WriteFile(f.fs, fileName, fileOf(payload)); err != nil {
		return err
	}
	f.file, err = f.fs.Open(fileName)
	return err
}

func (f *logFile) append(payload []byte) error {
	if err := f.file.Append(appendFrame(nil, f.file.Size(), payload)); err != nil {
		return err
	}
	return f.file.Sync()
}

// close appends last, if there is one, and closes the file.
func (f *logFile) close(last []byte) (err error) {
	if f.file == nil {
		return nil
	}
	if last != nil {
		err = f.append(last)
	}
	err = errors.Join(err, f.file.Close())
	f.file = nil
	return err
}
