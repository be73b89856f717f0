package kafka_test

import (
	"encoding/binary"
	"math/rand/v2"
	"runtime"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/server/internal/kafka"
)

// frameOf has a header with a null client id, and no tags.
func frameOf(key kmsg.Key, version int16, body string) []byte {
	frame := binary.BigEndian.AppendUint32(nil, uint32(10+len(body)))
	frame = binary.BigEndian.AppendUint16(frame, uint16(key))
	frame = binary.BigEndian.AppendUint16(frame, uint16(version))
	return append(frame, "\x00\x00\x00\x01\xff\xff"+body...)
}

func TestBadFramesCloseOnlyTheirConnection(t *testing.T) {
	c := broker(t)
	c.create("t", 1)
	waiting := send[*kmsg.FetchResponse](c, 12, fetching("t", 0, patience))
	for name, frame := range map[string][]byte{
		"an unknown API":         frameOf(999, 0, ""),
		"an API of brokers":      frameOf(kmsg.WriteTxnMarkers, 0, "\x00\x00\x00\x00"),
		"a version too new":      frameOf(kmsg.Fetch, 13, ""),
		"a version too old":      frameOf(kmsg.Fetch, 3, ""),
		"an empty frame":         {0, 0, 0, 0},
		"a frame over the limit": {0x7f, 0xff, 0xff, 0xff},
		"a count past the frame": frameOf(kmsg.Metadata, 1, "\x7f\xff\xff\xff"),
		"the same in Produce":    frameOf(kmsg.Produce, 3, "\xff\xff\xff\xff\x00\x00\x00\x01\x7f\xff\xff\xff"),
		"endless tags":           frameOf(kmsg.Metadata, 9, "\xff\xff\xff\xff\x07"),
		"a long name":            c.frame(9, joining(strings.Repeat("g", 40_000), "")),
		"a large request":        c.frame(0, &kmsg.DescribeGroupsRequest{Groups: make([]string, 2<<20)}),
	} {
		t.Run(name, func(t *testing.T) {
			bad := dial(t, c.address)
			bad.write(frame)
			bad.expectClosed()
		})
	}
	c.another().produce("t", plain(1))
	equal(c, "the fetch that waited", c.timestamps(waiting()), []int64{1})
}

func TestBadBatchesAreRefusedAlone(t *testing.T) {
	c := broker(t)
	c.create("t", 2)
	flipped := plain(1)
	flipped[len(flipped)-2] ^= 1
	for _, bad := range [][]byte{flipped, plain(1)[:30], nil} {
		request := production("t", 1, bad)
		request.Topics[0].Partitions = append(request.Topics[0].Partitions, kmsg.ProduceRequestTopicPartition{Records: plain(1)})
		got := call[*kmsg.ProduceResponse](c, 9, request).Topics[0].Partitions
		equal(c, "outcomes", []any{proto.ErrorCode(got[0].ErrorCode), got[0].BaseOffset, got[1].ErrorCode}, []any{proto.CorruptMessage, int64(-1), int16(0)})
	}
	equal(c, "stored", c.end("t"), 3)
}

// answerRefusing takes a frame, without its length, through the adapter, before a broker that
// refuses everything.
func answerRefusing(frame []byte) (kafka.Response, error) {
	refuse := func(request proto.Request) proto.Response {
		return proto.Refuse(request, proto.Status{Code: proto.InvalidRequest})
	}
	request, err := kafka.Parse(frame)
	if err != nil {
		return nil, err
	}
	if !request.IsProduce() {
		return request.Serve(refuse)
	}
	produce, err := request.Produce()
	if err != nil {
		return nil, err
	}
	return produce.Respond(refuse(&produce.Request))
}

func serveRefusing(frame []byte) (served bool) {
	_, err := answerRefusing(frame[4:])
	return err == nil
}

func TestArbitraryBodiesNeverPanic(t *testing.T) {
	random, served := rand.New(rand.NewPCG(1, 2)), map[kmsg.Key]bool{}
	for range 300_000 {
		// Small numbers make the counts and lengths that get furthest.
		body := make([]byte, random.IntN(60))
		for i := range body {
			body[i] = "\x00\x00\x00\x00\x00\x01\x01\x02\x02\xff"[random.IntN(10)]
		}
		if key := kmsg.Key(random.IntN(62)); serveRefusing(frameOf(key, int16(random.IntN(13)), string(body))) {
			served[key] = true
		}
	}
	if len(served) < 34 { // Metadata cannot word a refusal
		t.Errorf("only %d APIs got as far as a response", len(served))
	}
}

// The test does not run beside the others, whose allocations would count.
func TestCountsCostNoMoreThanTheirFrame(t *testing.T) {
	for _, frame := range [][]byte{
		frameOf(kmsg.Metadata, 1, "\x7f\xff\xff\xff"),
		frameOf(kmsg.CreateTopics, 0, "\x00\x10\x00\x00"+strings.Repeat("\x00", 1<<20)),
		frameOf(kmsg.Produce, 3, "\xff\xff\xff\xff\x00\x00\x00\x01\x00\x10\x00\x00"+strings.Repeat("\x00", 8<<20)),
	} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		served := serveRefusing(frame)
		runtime.ReadMemStats(&after)
		if took := after.TotalAlloc - before.TotalAlloc; served || took > 1<<20 {
			t.Errorf("a frame of %d bytes took %d, and was served: %t", len(frame), took, served)
		}
	}
}
