package kafka_test

import (
	"encoding/binary"
	"fmt"
	"io"
	"net"
	"reflect"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/glasslog/glasslog/internal/codec"
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/record"
	"github.com/glasslog/glasslog/server/servertest"
)

// patience bounds a wait that should end long before, even on a busy machine.
const patience = time.Minute

// conn speaks Kafka's protocol with nothing but kmsg, so that a test says every byte.
type conn struct {
	t        *testing.T
	address  string
	socket   net.Conn
	clientID *string
	sent     int32
}

func broker(t *testing.T, settings ...string) *conn {
	t.Parallel()
	return dial(t, servertest.Start(t, 1, append(settings, "durability=kafka")...).Addrs()[0])
}

func dial(t *testing.T, address string) *conn {
	socket, err := net.Dial("tcp", address)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = socket.Close() })
	_ = socket.SetDeadline(time.Now().Add(patience))
	return &conn{t: t, address: address, socket: socket, clientID: new("test")}
}

func (c *conn) another() *conn { return dial(c.t, c.address) }

func (c *conn) frame(version int16, request kmsg.Request) []byte {
	request.SetVersion(version)
	formatter := kmsg.NewRequestFormatter()
	if c.clientID != nil {
		formatter = kmsg.NewRequestFormatter(kmsg.FormatterClientID(*c.clientID))
	}
	c.sent++
	return formatter.AppendRequest(nil, request, c.sent)
}

func (c *conn) write(data []byte) {
	c.t.Helper()
	if _, err := c.socket.Write(data); err != nil {
		c.t.Fatal(err)
	}
}

// read returns the next response's correlation id and the rest of its frame.
func (c *conn) read() (int32, []byte) {
	c.t.Helper()
	var size [4]byte
	_, err := io.ReadFull(c.socket, size[:])
	frame := make([]byte, binary.BigEndian.Uint32(size[:]))
	if err == nil {
		_, err = io.ReadFull(c.socket, frame)
	}
	if err != nil {
		c.t.Fatalf("reading a response: %v", err)
	}
	return int32(binary.BigEndian.Uint32(frame)), frame[4:]
}

// send returns a function that reads the response, which must be the connection's next.
func send[R kmsg.Response](c *conn, version int16, request kmsg.Request) func() R {
	c.t.Helper()
	c.write(c.frame(version, request))
	id, response := c.sent, request.ResponseKind()
	return func() R {
		c.t.Helper()
		got, body := c.read()
		if response.IsFlexible() && request.Key() != kmsg.ApiVersions.Int16() {
			body = body[1:]
		}
		// Encoding it again shows that nothing was left over, or read as what it is not.
		if err := response.ReadFrom(body); err != nil || got != id || string(response.AppendTo(nil)) != string(body) {
			c.t.Fatalf("%s v%d: response %d to request %d does not decode (%v): %x", kmsg.NameForKey(request.Key()), version, got, id, err, body)
		}
		return response.(R)
	}
}

func call[R kmsg.Response](c *conn, version int16, request kmsg.Request) R {
	c.t.Helper()
	return send[R](c, version, request)()
}

// firstError finds a failure anywhere in a response.
func firstError(v reflect.Value) proto.ErrorCode {
	switch v.Kind() {
	case reflect.Pointer:
		return firstError(v.Elem())
	case reflect.Slice:
		for i := range v.Len() {
			if code := firstError(v.Index(i)); code != proto.NoError {
				return code
			}
		}
	case reflect.Struct:
		for field, value := range v.Fields() {
			if field.Name == "ErrorCode" && value.Int() != 0 {
				return proto.ErrorCode(value.Int())
			} else if code := firstError(value); code != proto.NoError {
				return code
			}
		}
	default:
	}
	return proto.NoError
}

// expect makes a request until it ends in the code wanted, or in one that is not worth a retry.
func expect[R kmsg.Response](c *conn, want proto.ErrorCode, version int16, request kmsg.Request) R {
	c.t.Helper()
	for {
		response := call[R](c, version, request)
		if code := firstError(reflect.ValueOf(response)); code == want {
			return response
		} else if !code.Retriable() || c.sent > 100_000 {
			c.t.Fatalf("%s v%d gave %s, want %s: %+v", kmsg.NameForKey(request.Key()), version, code, want, response)
		}
	}
}

func ok[R kmsg.Response](c *conn, version int16, request kmsg.Request) R {
	c.t.Helper()
	return expect[R](c, proto.NoError, version, request)
}

// eachVersion runs test for every version of an API that the broker advertises.
func (c *conn) eachVersion(key kmsg.Key, test func(version int16, unique string)) {
	c.t.Helper()
	for _, api := range ok[*kmsg.ApiVersionsResponse](c, 0, &kmsg.ApiVersionsRequest{}).ApiKeys {
		if api.ApiKey != key.Int16() {
			continue
		}
		for version := api.MinVersion; version <= api.MaxVersion; version++ {
			test(version, fmt.Sprintf("%s-%d", key.Name(), version))
		}
		return
	}
	c.t.Fatalf("%s is not advertised", key.Name())
}

func (c *conn) expectClosed() {
	c.t.Helper()
	if rest, err := io.ReadAll(c.socket); err != nil || len(rest) > 0 {
		c.t.Errorf("want the connection closed, got %x and %v", rest, err)
	}
}

func equal[T any](c *conn, what string, got, want T) {
	c.t.Helper()
	if !reflect.DeepEqual(got, want) {
		c.t.Errorf("%s: got %+v, want %+v", what, got, want)
	}
}

func creation(topic string, partitions int32) *kmsg.CreateTopicsRequest {
	return &kmsg.CreateTopicsRequest{Topics: []kmsg.CreateTopicsRequestTopic{{Topic: topic, NumPartitions: partitions, ReplicationFactor: -1}}}
}

func (c *conn) create(topic string, partitions int32) [16]byte {
	c.t.Helper()
	return ok[*kmsg.CreateTopicsResponse](c, 7, creation(topic, partitions)).Topics[0].TopicID
}

// batchAt holds one record for each timestamp.
func batchAt(compression record.Compression, timestamps ...int64) record.Batch {
	var builder record.Builder
	for _, timestamp := range timestamps {
		builder.Add(record.Record{Timestamp: timestamp, Value: fmt.Append(nil, timestamp)})
	}
	batch, err := builder.Build(compression, codec.All)
	if err != nil {
		panic(err)
	}
	return batch
}

func plain(timestamps ...int64) record.Batch { return batchAt(record.None, timestamps...) }

func production(topic string, partition int32, batch record.Batch) *kmsg.ProduceRequest {
	return &kmsg.ProduceRequest{Acks: -1, TimeoutMillis: 30_000, Topics: []kmsg.ProduceRequestTopic{{
		Topic: topic, Partitions: []kmsg.ProduceRequestTopicPartition{{Partition: partition, Records: batch}},
	}}}
}

func (c *conn) produce(topic string, batch record.Batch) int64 {
	c.t.Helper()
	return ok[*kmsg.ProduceResponse](c, 9, production(topic, 0, batch)).Topics[0].Partitions[0].BaseOffset
}

func fetching(topic string, offset int64, wait time.Duration) *kmsg.FetchRequest {
	request, partition := kmsg.NewPtrFetchRequest(), kmsg.NewFetchRequestTopicPartition()
	partition.FetchOffset, partition.PartitionMaxBytes = offset, 1<<20
	request.MaxWaitMillis, request.MinBytes = int32(wait.Milliseconds()), 1
	request.Topics = []kmsg.FetchRequestTopic{{Topic: topic, Partitions: []kmsg.FetchRequestTopicPartition{partition}}}
	return request
}

func (c *conn) records(response *kmsg.FetchResponse) (records []record.Record) {
	c.t.Helper()
	for data := response.Topics[0].Partitions[0].RecordBatches; len(data) > 0; {
		batch, rest, err := record.Next(data)
		if err != nil || batch.Verify() != nil {
			c.t.Fatalf("a fetched batch is not whole: %v", err)
		}
		for r, err := range batch.Records(codec.All) {
			if err != nil {
				c.t.Fatal(err)
			}
			records = append(records, r)
		}
		data = rest
	}
	return records
}

func (c *conn) timestamps(response *kmsg.FetchResponse) (timestamps []int64) {
	c.t.Helper()
	for _, r := range c.records(response) {
		timestamps = append(timestamps, r.Timestamp)
	}
	return timestamps
}

// offsetAt returns the offset and timestamp found.
func (c *conn) offsetAt(version int16, topic string, timestamp int64, isolation int8) [2]int64 {
	c.t.Helper()
	found := ok[*kmsg.ListOffsetsResponse](c, version, &kmsg.ListOffsetsRequest{
		ReplicaID: -1, IsolationLevel: isolation,
		Topics: []kmsg.ListOffsetsRequestTopic{{Topic: topic, Partitions: []kmsg.ListOffsetsRequestTopicPartition{{CurrentLeaderEpoch: -1, Timestamp: timestamp}}}},
	}).Topics[0].Partitions[0]
	return [2]int64{found.Offset, found.Timestamp}
}

func (c *conn) end(topic string) int64 { return c.offsetAt(7, topic, -1, 0)[0] }
