package clients

import (
	"context"
	"fmt"
	"strings"
	"time"
)

// driver works one client library. Each call makes its own client, and closes it.
type driver interface {
	createTopic(ctx context.Context, topic topic) error
	// produce returns once the records are confirmed.
	produce(ctx context.Context, topic topic, codec string, records []record) error
	// transact aborts one transaction and commits another. Where the client can, the first
	// carries abortedOffset for partition 0, and the second committedOffset for partition 1, in
	// the group that is named as the topic is.
	transact(ctx context.Context, topic topic, aborted, committed []record) error
	// consume is a member of the group that is named as the topic is. It commits what it reads
	// in the client's usual way, and leaves when ctx ends.
	consume(ctx context.Context, topic topic, as membership, read func(record)) error
}

const (
	abortedOffset   = 7
	committedOffset = 1
)

// library is a client, and what it can do.
type library struct {
	name string
	driver
	codecs []string
	// assignors are those that it shares with glasslog's consumer.
	assignors []string

	createsTopics, transacts, sendsOffsets bool
	// writable and readable, if set, take from a record what the client cannot express.
	writable, readable func(record) record
}

var (
	everyCodec    = []string{"none", "gzip", "snappy", "lz4", "zstd"} // in the order of their numbers
	bothAssignors = []string{"range", "cooperative-sticky"}
)

type topic struct {
	Brokers    []string
	Name       string
	Partitions int32
	Replicas   int16
}

type membership struct {
	// Name is the client id.
	Name string
	// Assignor is empty for the client's default.
	Assignor      string
	ReadCommitted bool
}

// record has a nil slice for null. One that is to be written has no Offset, and a Timestamp of 0
// leaves the time to the client.
type record struct {
	Partition  int32
	Offset     int64
	Timestamp  int64
	Key, Value []byte
	Headers    []header
}

type header struct {
	Key   string
	Value []byte
}

// String is how records are compared, so it leaves nothing out.
func (r record) String() string {
	text := fmt.Sprintf("%d@%d time=%d %s=%s", r.Partition, r.Offset, r.Timestamp, show(r.Key), show(r.Value))
	for _, h := range r.Headers {
		text += fmt.Sprintf(" %s:%s", h.Key, show(h.Value))
	}
	return text
}

// padding makes a batch worth compressing, as some clients do not otherwise.
var padding = strings.Repeat("pad ", 1000)

func show(data []byte) string {
	if data == nil {
		return "null"
	}
	return fmt.Sprintf("%q", strings.ReplaceAll(string(data), padding, "<padding>"))
}

var started = time.Now()

// sample has each kind of null and empty, and timestamps that go backwards.
func sample(partition int32, label string) []record {
	base := started.Add(-time.Minute).UnixMilli()
	long := []byte(label + padding)
	return []record{
		{Partition: partition, Timestamp: base + 2, Key: []byte("first"), Value: long,
			Headers: []header{{"trace", []byte("a")}, {"trace", []byte("b")}, {"empty", []byte{}}, {"null", nil}}},
		{Partition: partition, Timestamp: base, Value: []byte(label + " has no key")},
		{Partition: partition, Timestamp: base + 1, Key: []byte("tombstone")},
		{Partition: partition, Timestamp: base + 3, Key: []byte{}, Value: []byte{}},
		{Partition: partition, Timestamp: base + 3, Key: []byte("键"), Value: long},
	}
}

// each returns the records as change leaves them. A nil change changes nothing.
func each(records []record, change func(record) record) []record {
	var changed []record
	for _, r := range records {
		if change != nil {
			r = change(r)
		}
		changed = append(changed, r)
	}
	return changed
}

func nullIfEmpty(data []byte) []byte {
	if len(data) == 0 {
		return nil
	}
	return data
}
