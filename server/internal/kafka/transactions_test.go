package kafka_test

import (
	"encoding/hex"
	"slices"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/record"
)

type producer struct {
	*conn
	name     *string
	id       int64
	epoch    int16
	sequence int32
}

func (c *conn) producer(version int16, name *string) *producer {
	c.t.Helper()
	got := ok[*kmsg.InitProducerIDResponse](c, version, &kmsg.InitProducerIDRequest{
		TransactionalID: name, TransactionTimeoutMillis: 60_000, ProducerID: -1, ProducerEpoch: -1,
	})
	return &producer{conn: c, name: name, id: got.ProducerID, epoch: got.ProducerEpoch}
}

func (p *producer) write(topic string, records int) {
	p.t.Helper()
	batch := plain(slices.Repeat([]int64{time.Now().UnixMilli()}, records)...)
	batch.SetProducer(record.Producer{ID: record.ProducerID(p.id), Epoch: record.ProducerEpoch(p.epoch)}, p.sequence, p.name != nil)
	p.sequence += int32(records)
	request := production(topic, 0, batch)
	request.TransactionID = p.name
	ok[*kmsg.ProduceResponse](p.conn, 9, request)
}

func (p *producer) adding(topic string) *kmsg.AddPartitionsToTxnRequest {
	return &kmsg.AddPartitionsToTxnRequest{
		TransactionalID: *p.name, ProducerID: p.id, ProducerEpoch: p.epoch,
		Topics: []kmsg.AddPartitionsToTxnRequestTopic{{Topic: topic, Partitions: []int32{0}}},
	}
}

func (p *producer) addingGroup(group string) *kmsg.AddOffsetsToTxnRequest {
	return &kmsg.AddOffsetsToTxnRequest{TransactionalID: *p.name, ProducerID: p.id, ProducerEpoch: p.epoch, Group: group}
}

func (p *producer) ending(commit bool) *kmsg.EndTxnRequest {
	return &kmsg.EndTxnRequest{TransactionalID: *p.name, ProducerID: p.id, ProducerEpoch: p.epoch, Commit: commit}
}

// transact writes in one transaction, and returns once its marker can be read.
func (p *producer) transact(topic string, records int, commit bool) {
	p.t.Helper()
	end := p.end(topic) + int64(records) + 1
	ok[*kmsg.AddPartitionsToTxnResponse](p.conn, 3, p.adding(topic))
	p.write(topic, records)
	ok[*kmsg.EndTxnResponse](p.conn, 3, p.ending(commit))
	ok[*kmsg.FetchResponse](p.conn, 12, fetching(topic, end-1, patience))
}

func (c *conn) activeProducers(topic string) []kmsg.DescribeProducersResponseTopicPartitionActiveProducer {
	request := &kmsg.DescribeProducersRequest{Topics: []kmsg.DescribeProducersRequestTopic{{Topic: topic, Partitions: []int32{0}}}}
	return ok[*kmsg.DescribeProducersResponse](c, 0, request).Topics[0].Partitions[0].ActiveProducers
}

func TestForgottenProducerCarriesOn(t *testing.T) {
	c := coordinator(t, "producer.id.expiration.ms=200", "producer.id.expiration.check.interval.ms=50")
	p := c.producer(4, nil)
	p.write("t", 7)
	for len(c.activeProducers("t")) > 0 {
		continue // the connection's deadline bounds this
	}
	p.write("t", 3)
	equal(c, "the end", c.end("t"), 10)
}

func TestAbortAddsOneMarker(t *testing.T) {
	c := coordinator(t)
	p := c.producer(4, new("id"))
	p.transact("t", 10, false)
	equal(c, "the producer", c.activeProducers("t")[0].LastSequence, 9)
	c.eachVersion(kmsg.ListOffsets, func(version int16, what string) {
		equal(c, what, []int64{c.offsetAt(version, "t", -1, 0)[0], c.offsetAt(version, "t", -1, 1)[0]}, []int64{11, 11})
	})
	c.eachVersion(kmsg.Fetch, func(version int16, what string) {
		request := fetching("t", 5, 0)
		equal(c, what, ok[*kmsg.FetchResponse](c, version, request).Topics[0].Partitions[0].AbortedTransactions, nil)
		request.IsolationLevel = 1
		equal(c, what, ok[*kmsg.FetchResponse](c, version, request).Topics[0].Partitions[0].AbortedTransactions,
			[]kmsg.FetchResponseTopicPartitionAbortedTransaction{{ProducerID: p.id}})
	})
}

func TestMarkersAreKafkas(t *testing.T) {
	c := coordinator(t)
	p := c.producer(4, new("id"))
	p.transact("t", 1, true)
	p.transact("t", 1, false)
	records := c.records(ok[*kmsg.FetchResponse](c, 12, fetching("t", 0, 0)))
	var got []string
	for _, marker := range []record.Record{records[1], records[3]} {
		got = append(got, hex.EncodeToString(marker.Key), hex.EncodeToString(marker.Value))
	}
	equal(c, "markers", got, []string{"00000001", "000000000000", "00000000", "000000000000"})
}

// fenced returns a producer whose id another has taken, and the code by which a version says so.
func (c *conn) fenced(name string, version, knownSince int16) (*producer, proto.ErrorCode) {
	old := c.producer(4, &name)
	c.producer(4, &name)
	if version < knownSince {
		return old, proto.InvalidProducerEpoch
	}
	return old, proto.ProducerFenced
}

func TestFencingAtEveryVersion(t *testing.T) {
	c := coordinator(t)
	c.eachVersion(kmsg.InitProducerID, func(version int16, name string) {
		first, second := c.producer(version, &name), c.producer(version, &name)
		equal(c, name, []int64{second.id, int64(second.epoch)}, []int64{first.id, int64(first.epoch + 1)})
		equal(c, name+" without a name", c.producer(version, nil).id != first.id, true)
		if old, want := c.fenced(name, version, 4); version >= 3 {
			expect[*kmsg.InitProducerIDResponse](c, want, version, &kmsg.InitProducerIDRequest{
				TransactionalID: &name, TransactionTimeoutMillis: 60_000, ProducerID: old.id, ProducerEpoch: old.epoch,
			})
		}
	})
	c.eachVersion(kmsg.AddPartitionsToTxn, func(version int16, name string) {
		ok[*kmsg.AddPartitionsToTxnResponse](c, version, c.producer(4, &name).adding("t"))
		old, want := c.fenced(name, version, 2)
		expect[*kmsg.AddPartitionsToTxnResponse](c, want, version, old.adding("t"))
	})
	c.eachVersion(kmsg.AddOffsetsToTxn, func(version int16, name string) {
		ok[*kmsg.AddOffsetsToTxnResponse](c, version, c.producer(4, &name).addingGroup("g"))
		old, want := c.fenced(name, version, 2)
		expect[*kmsg.AddOffsetsToTxnResponse](c, want, version, old.addingGroup("g"))
	})
	c.eachVersion(kmsg.EndTxn, func(version int16, name string) {
		p := c.producer(4, &name)
		ok[*kmsg.AddPartitionsToTxnResponse](c, 3, p.adding("t"))
		ok[*kmsg.EndTxnResponse](c, version, p.ending(true))
		old, want := c.fenced(name, version, 2)
		expect[*kmsg.EndTxnResponse](c, want, version, old.ending(true))
	})
}

func TestTransactionalOffsetsAtEveryVersion(t *testing.T) {
	c := coordinator(t)
	c.eachVersion(kmsg.TxnOffsetCommit, func(version int16, name string) {
		p := c.producer(4, &name)
		ok[*kmsg.AddOffsetsToTxnResponse](c, 3, p.addingGroup(name))
		ok[*kmsg.TxnOffsetCommitResponse](c, version, &kmsg.TxnOffsetCommitRequest{
			TransactionalID: name, Group: name, ProducerID: p.id, ProducerEpoch: p.epoch, Generation: -1,
			Topics: []kmsg.TxnOffsetCommitRequestTopic{{Topic: "t", Partitions: []kmsg.TxnOffsetCommitRequestTopicPartition{{Offset: 4}}}},
		})
		equal(c, name+" while open", c.committed(6, name, 0), []string{"0:-1:"})
		ok[*kmsg.EndTxnResponse](c, 3, p.ending(true))
		equal(c, name, c.committed(7, name, 0), []string{"0:4:"})
	})
}
