package transport

import (
	"bytes"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"

	"github.com/glasslog/glasslog/internal/core/disk"
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/server/internal/osdisk"
)

func writeOf(content []byte) *proto.ProduceRequest {
	return &proto.ProduceRequest{Acks: proto.AcksAll, Partitions: []proto.ProducePartition{{Batch: content}}}
}

func TestOnlySpentWritesAreOverwritten(t *testing.T) {
	const size = 2 * minLoanBytes
	filled := func(b byte) []byte { return bytes.Repeat([]byte{b}, size) }
	r := newRig(t, nil)
	p := r.connect(hello)
	p.send(1, &proto.SyncGroupRequest{Assignments: []proto.MemberAssignment{{Assignment: filled('a')}}})
	sync := receive(t, r.calls)
	kept := sync.Request().(*proto.SyncGroupRequest).Assignments[0].Assignment
	sync.Reply(&proto.SyncGroupResponse{})

	p.send(2, writeOf(filled('b')))
	waiting := receive(t, r.calls)
	p.send(3, writeOf(filled('c')))
	spent := receive(t, r.calls)
	spent.Spent()
	p.send(4, writeOf(filled('d')))
	last := receive(t, r.calls)

	batch := func(request proto.Request) []byte { return request.(*proto.ProduceRequest).Partitions[0].Batch }
	if !bytes.Equal(kept, filled('a')) || !bytes.Equal(batch(waiting.Request()), filled('b')) || !bytes.Equal(batch(last.Request()), filled('d')) {
		t.Error("bytes that the broker may still use were overwritten")
	}
	if bytes.Equal(batch(spent.Request()), filled('c')) {
		t.Error("the memory of a spent write was not used again")
	}
	waiting.Hangup()
	spent.Hangup()
	last.Hangup()
}

func TestASpentWriteNoLongerPausesReading(t *testing.T) {
	r := newRig(t, func(l *Limits) { l.PauseBytes = minLoanBytes })
	p := r.connect(hello)
	p.send(1, writeOf(make([]byte, 2*minLoanBytes)))
	p.send(2, &proto.MetadataRequest{})
	write := receive(t, r.calls)
	write.Spent()
	receive(t, r.calls).Reply(&proto.MetadataResponse{})
	if id := p.next().ID; id != 2 {
		t.Errorf("response %d", id)
	}
	write.Hangup()
}

func TestAVolatileSpanIsCopiedOrFails(t *testing.T) {
	dir, content := t.TempDir(), bytes.Repeat([]byte("0123456789"), copyBytes/4)
	must(t, os.WriteFile(filepath.Join(dir, "segment"), content, 0o600))
	files, err := osdisk.Open(dir)
	must(t, err)
	file, err := files.Open("segment")
	must(t, err)
	watched := watchedFile{file, new(atomic.Bool)}
	span := disk.Span{File: watched, Pos: 3, Len: len(content) - 3, Volatile: true}
	response := &proto.FetchResponse{Partitions: []proto.FetchResult{{Batches: proto.Batches{Span: span}}}}

	r, request := newRig(t, nil), &proto.FetchRequest{Partitions: make([]proto.FetchPartition, 1)}
	responses, _ := dial(t, r.server.listener.Addr(), request)
	receive(t, r.calls).Reply(response)
	got := receive(t, responses).(*proto.FetchResponse).Partitions[0].Batches.Bytes
	if !bytes.Equal(got, content[3:]) || watched.direct.Load() {
		t.Errorf("%d bytes came, and sendfile is %v", len(got), watched.direct.Load())
	}

	must(t, file.Close()) // as a log does before it cuts
	_, broken := dial(t, r.server.listener.Addr(), request)
	receive(t, r.calls).Reply(response)
	contains(t, receive(t, broken), "closed it")
}
