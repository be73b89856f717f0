package transport

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"net"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/glasslog/glasslog/internal/codec"
	"github.com/glasslog/glasslog/internal/core/disk"
	"github.com/glasslog/glasslog/internal/core/host"
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/server/internal/auth"
	"github.com/glasslog/glasslog/server/internal/osdisk"
	"github.com/glasslog/glasslog/server/internal/wire"
)

const patience = 20 * time.Second

// rig is a server with a broker whose calls the test answers.
type rig struct {
	*testing.T
	server   *Server
	calls    chan host.Call
	warnings chan string
}

func (r *rig) Handle(call host.Call) { r.calls <- call }

func newRig(t *testing.T, adjust func(*Limits)) *rig { return newRigUnder(t, nil, adjust) }

func newRigUnder(t *testing.T, authority *auth.Authority, adjust func(*Limits)) *rig {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	r := &rig{T: t, calls: make(chan host.Call, 1024), warnings: make(chan string, 1024)}
	limits := LimitsFor(math.MaxInt)
	if adjust != nil {
		adjust(&limits)
	}
	r.server = Serve(listener, Options{
		Broker: Machine{
			Handler:  r,
			Post:     func(input func()) bool { input(); return true },
			PostTurn: func(input, over func()) bool { input(); over(); return true },
		},
		Codecs: codec.All, Limits: limits, Authority: authority,
		Warn: func(message string, args ...any) { r.warnings <- fmt.Sprintln(message, args) },
	})
	t.Cleanup(func() {
		r.server.Close()
		for len(r.calls) > 0 {
			(<-r.calls).Hangup()
		}
		if held := r.server.held.Load(); held != 0 {
			t.Errorf("%d bytes are still counted", held)
		}
	})
	return r
}

func receive[T any](t testing.TB, from <-chan T) (value T) {
	t.Helper()
	select {
	case value = <-from:
	case <-time.After(patience):
		t.Fatalf("no %T came", value)
	}
	return value
}

func contains(t testing.TB, got any, want string) {
	t.Helper()
	if !strings.Contains(fmt.Sprint(got), want) {
		t.Errorf("got %v, want %q", got, want)
	}
}

// peer is a raw connection to the rig.
type peer struct {
	*testing.T
	net.Conn
	frames *frameReader
}

func (r *rig) connect(opening string) *peer {
	socket, err := net.Dial("tcp", r.server.listener.Addr().String())
	if err != nil {
		r.Fatal(err)
	}
	watchdog := time.AfterFunc(patience, func() { socket.Close() })
	r.Cleanup(func() { watchdog.Stop(); socket.Close() })
	p := &peer{r.T, socket, newFrameReader(socket, wire.MaxResponseBytes, patience)}
	p.write([]byte(opening))
	return p
}

const hello = wire.Magic + "\x01"

func (p *peer) write(data []byte) {
	p.Helper()
	if _, err := p.Write(data); err != nil {
		p.Fatal(err)
	}
}

func frameOf(id uint64, api string, body any) []byte {
	frame, err := new(wire.Encoder).Encode(wire.Header{ID: id, API: api, Raw: true}, body, wire.MaxRequestBytes)
	if err != nil {
		panic(err)
	}
	for _, batches := range frame.Batches {
		frame.Head = append(frame.Head, batches.Bytes...)
	}
	return frame.Head
}

func (p *peer) send(id uint64, request proto.Request) {
	p.write(frameOf(id, request.API().Name, request))
}

func (p *peer) next() wire.Frame {
	p.Helper()
	data, _, err := p.frames.next()
	if err != nil {
		p.Fatal(err)
	}
	frame, err := wire.Parse(data)
	if err != nil {
		p.Fatal(err)
	}
	return frame
}

func (p *peer) expectEnd() {
	p.Helper()
	if _, _, err := p.frames.next(); !errors.Is(err, io.EOF) {
		p.Errorf("got %v, want the end", err)
	}
}

func (p *peer) expectFarewell(want string) {
	p.Helper()
	frame := p.next()
	contains(p, frame.Refusal(), want)
	p.expectEnd()
}

// expectService shows that a new caller is served.
func (r *rig) expectService() {
	r.Helper()
	p := r.connect(hello)
	defer p.Close()
	p.send(99, &proto.MetadataRequest{})
	receive(r, r.calls).Reply(&proto.MetadataResponse{})
	if id := p.next().ID; id != 99 {
		r.Errorf("response %d", id)
	}
}

func TestResponsesOvertakeAndOutliveAHalfClose(t *testing.T) {
	r := newRig(t, nil)
	p := r.connect(hello)
	p.send(1, &proto.FetchRequest{})
	p.send(2, &proto.ProduceRequest{Acks: proto.AcksNone})
	p.send(3, &proto.MetadataRequest{})
	if err := p.Conn.(*net.TCPConn).CloseWrite(); err != nil {
		t.Fatal(err)
	}
	fetch, oneWay, metadata := receive(t, r.calls), receive(t, r.calls), receive(t, r.calls)
	metadata.Reply(&proto.MetadataResponse{})
	first := p.next().ID
	fetch.Reply(&proto.FetchResponse{})
	if second := p.next().ID; first != 3 || second != 1 {
		t.Errorf("got %d, then %d", first, second)
	}
	oneWay.Reply(nil)
	p.expectEnd()
}

func TestBadRequestsLeaveTheConnectionOpen(t *testing.T) {
	r := newRig(t, nil)
	p := r.connect(hello)
	p.write(frameOf(1, "nope", &proto.Status{}))
	p.send(2, &proto.DescribeQuorumRequest{})
	for _, want := range []string{`unknown api "nope"`, "go to a controller, and this node is not one"} {
		frame := p.next()
		contains(t, frame.Refusal(), want)
	}
	p.send(3, &proto.RaftRequest{})
	p.expectFarewell("raft requests go to a controller")
}

func TestBrokenStreamsAreToldWhyAndClosed(t *testing.T) {
	r := newRig(t, func(l *Limits) { l.Stall = time.Second })
	for stream, want := range map[string]string{
		wire.Magic + "\x02":             "protocol version 2 is not supported",
		hello + "\x7f\xff\xff\xff more": "above the limit of 104857600",
		hello + "\x00\x00\x00\x01\xc1":  "malformed frame: expected a map",
		hello + "\x00\x00\x00\x09\x80":  "did not arrive within 1s",
	} {
		r.connect(stream).expectFarewell(want)
		contains(t, receive(t, r.warnings), want)
	}
	r.expectService()
}

func TestOtherProtocolsAndSilenceAreClosed(t *testing.T) {
	r := newRig(t, nil)
	for stream, want := range map[string]string{"GET ": "speaks HTTP", "\x16\x03\x01\x02": "speaks TLS"} {
		r.connect(stream).expectEnd()
		contains(t, receive(t, r.warnings), want)
	}
	r = newRig(t, func(l *Limits) { l.Handshake = 10 * time.Millisecond })
	r.connect("").expectEnd()
	contains(t, receive(t, r.warnings), "did not name its protocol in time")
}

func TestConnectionLimit(t *testing.T) {
	r := newRig(t, func(l *Limits) { l.Connections, l.NodeConnections = 1, 0 })
	r.connect(hello)
	r.connect("").expectFarewell("limit of 1 connections")
}

func TestClientsCannotKeepNodesOut(t *testing.T) {
	r := newRig(t, func(l *Limits) { l.Connections, l.NodeConnections, l.Trial = 1, 2, patience })
	served := func(request proto.Request) {
		r.connect(hello).send(1, request)
		receive(t, r.calls).Reply(request.API().NewResponse())
	}
	served(&proto.ReplicaFetchRequest{})
	served(&proto.MetadataRequest{}) // the node has not taken the client's place
	late := r.connect(hello)
	late.send(1, &proto.MetadataRequest{})
	late.expectFarewell("limit of 1 connections")
	served(&proto.ReplicaFetchRequest{}) // in place of the late one, which has not closed
	r.connect("").expectFarewell("limit of 1 connections")
}

func TestASilentCallerPastTheLimitIsClosed(t *testing.T) {
	r := newRig(t, func(l *Limits) { l.Connections, l.Trial = 0, 200*time.Millisecond })
	r.connect(hello)
	contains(t, receive(t, r.warnings), "limit of 0 connections")
}

func TestReadingPausesAtTheInFlightLimit(t *testing.T) {
	r := newRig(t, func(l *Limits) { l.InFlight = 2 })
	p := r.connect(hello)
	p.write(bytes.Repeat(frameOf(1, "fetch", &proto.FetchRequest{}), 3))
	first, second := receive(t, r.calls), receive(t, r.calls)
	r.expectService() // its call would not be next if the third fetch had got through
	first.Reply(&proto.FetchResponse{})
	third := receive(t, r.calls)
	if _, ok := third.Request().(*proto.FetchRequest); !ok {
		t.Errorf("got %T", third.Request())
	}
	second.Hangup()
	third.Hangup()
}

func TestClaimedLengthTakesNoMemory(t *testing.T) {
	r := newRig(t, nil)
	r.connect(hello + string(binary.BigEndian.AppendUint32(nil, wire.MaxRequestBytes)) + "\x80")
	for r.server.held.Load() == 0 {
		r.expectService()
	}
	r.expectService()
	if held := r.server.held.Load(); held > 4*bufferBytes {
		t.Errorf("%d bytes are held", held)
	}
}

func TestCallerThatNeverReadsIsDropped(t *testing.T) {
	big := &proto.FetchResponse{Partitions: []proto.FetchResult{{Batches: proto.Batches{Bytes: make([]byte, 16<<20)}}}}
	for want, adjust := range map[string]func(*Limits){
		"does not read its responses":             func(l *Limits) { l.Stall = time.Second },
		"connection has queued more than its lim": func(l *Limits) { l.ConnectionBytes = 40 << 20 },
		"node has queued more than its limit":     func(l *Limits) { l.NodeBytes = 40 << 20 },
	} {
		t.Run(want, func(t *testing.T) {
			r := newRig(t, adjust)
			r.connect(hello).write(bytes.Repeat(frameOf(1, "fetch", &proto.FetchRequest{}), 4))
			for _, call := range []host.Call{receive(t, r.calls), receive(t, r.calls), receive(t, r.calls), receive(t, r.calls)} {
				call.Reply(big)
			}
			r.expectService()
			contains(t, receive(t, r.warnings), want)
		})
	}
}

func TestFullNodeStillServesSmallRequests(t *testing.T) {
	r := newRig(t, func(l *Limits) { l.NodeBytes, l.Patience = 0, 0 })
	p := r.connect(hello)
	p.send(1, &proto.ProduceRequest{Partitions: []proto.ProducePartition{{Batch: make([]byte, 1<<20)}}})
	p.expectFarewell("try again later")
	r.expectService()
}

// dial runs an Outbound with a mutex standing for its loop, and sends it one request.
func dial(t *testing.T, address net.Addr, request proto.Request) (<-chan proto.Response, <-chan error) {
	var turn sync.Mutex
	post := func(input func()) bool { turn.Lock(); defer turn.Unlock(); input(); return true }
	responses, broken := make(chan proto.Response, 1), make(chan error, 1)
	c := NewOutbound(address.String(), post, func(err error) { broken <- err })
	c.Send(request, func(response proto.Response) { responses <- response })
	var running sync.WaitGroup
	running.Go(c.Run)
	t.Cleanup(func() { post(c.Close); running.Wait() })
	return responses, broken
}

func TestSpansAndBytesArriveInOrder(t *testing.T) {
	content := make([]byte, 3<<20)
	_, _ = rand.NewChaCha8([32]byte{}).Read(content)
	files, err := osdisk.Open(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	file, err := files.Create("segment")
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	if _, direct := file.(rangeSender); !direct || file.Append(content) != nil {
		t.Fatal("the file cannot be written, or sent without a copy")
	}
	sizes := []int{100, 10, chunkBytes + 5, 0, 2 * bufferBytes, 70_000, minSendfileBytes - 1}
	response, at := &proto.FetchResponse{}, 0
	for i, size := range sizes {
		batches := proto.Batches{Bytes: content[at : at+size]}
		if i%2 == 0 {
			batches = proto.Batches{Span: disk.Span{File: file, Pos: int64(at), Len: size}}
		}
		response.Partitions, at = append(response.Partitions, proto.FetchResult{Batches: batches}), at+size
	}
	r, request := newRig(t, nil), &proto.FetchRequest{Partitions: make([]proto.FetchPartition, len(sizes))}
	responses, _ := dial(t, r.server.listener.Addr(), request)
	receive(t, r.calls).Reply(response)
	at = 0
	for i, result := range receive(t, responses).(*proto.FetchResponse).Partitions {
		if !bytes.Equal(result.Batches.Bytes, content[at:at+sizes[i]]) {
			t.Errorf("partition %d differs", i)
		}
		at += sizes[i]
	}

	if err := file.Truncate(200); err != nil {
		t.Fatal(err)
	}
	_, broken := dial(t, r.server.listener.Addr(), request)
	receive(t, r.calls).Reply(response)
	contains(t, receive(t, broken), "ended inside a frame")
}

func TestWrongResponsesBreakTheConnection(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	request := &proto.ProduceRequest{Acks: proto.AcksAll, Partitions: make([]proto.ProducePartition, 1)}
	refusal := proto.InvalidRequest.Status("go away")
	for want, stream := range map[string][]byte{
		"above the limit":    []byte("HTTP/1.1 400 Bad Request\r\n"),
		"malformed response": {0, 0, 0, 1, 0xc0},
		"awaits no response": frameOf(2, "produce", &proto.ProduceResponse{}),
		"answered as":        frameOf(1, "fetch", &proto.FetchResponse{}),
		"0 results for 1":    frameOf(1, "produce", &proto.ProduceResponse{}),
		"go away":            frameOf(0, "", &refusal),
	} {
		_, broken := dial(t, listener.Addr(), request)
		socket, err := listener.Accept()
		if err != nil {
			t.Fatal(err)
		}
		(&peer{T: t, Conn: socket}).write(stream)
		contains(t, receive(t, broken), want)
		socket.Close()
	}
	listener.Close()
	_, broken := dial(t, listener.Addr(), request)
	contains(t, receive(t, broken), "connection refused")
}
