//go:build long && linux && !race

package main

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/glasslog/glasslog/internal/codec"
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/record"
	"github.com/glasslog/glasslog/server/client"
)

// What memoryCap comes to, as docs/server.md has it.
const (
	cappedRequestBytes = 10_000_000
	cappedConnections  = 305
	cappedPartitions   = 4882
	many               = 280 // connections
)

var topicT = proto.TopicPartition{Topic: "t"}

func zeros(t *testing.T, compression record.Compression, records, size int) record.Batch {
	var builder record.Builder
	for range records {
		builder.Add(record.Record{Value: make([]byte, size), Timestamp: time.Now().UnixMilli()})
	}
	batch, err := builder.Build(compression, codec.All)
	if err != nil {
		t.Fatal(err)
	}
	return batch
}

func producing(batch record.Batch) *proto.ProduceRequest {
	return &proto.ProduceRequest{Acks: proto.AcksAll, TimeoutMs: 60_000, Partitions: []proto.ProducePartition{{TopicPartition: topicT, Batch: batch}}}
}

func kafkaProducing(partitions int, batch record.Batch) *kmsg.ProduceRequest {
	return &kmsg.ProduceRequest{Acks: -1, TimeoutMillis: 60_000, Topics: []kmsg.ProduceRequestTopic{
		{Topic: "t", Partitions: slices.Repeat([]kmsg.ProduceRequestTopicPartition{{Records: batch}}, partitions)},
	}}
}

func kafkaFetching(partitions int) *kmsg.FetchRequest {
	return &kmsg.FetchRequest{ReplicaID: -1, MaxWaitMillis: 60_000, MinBytes: 1, MaxBytes: 50 << 20, Topics: []kmsg.FetchRequestTopic{
		{Topic: "t", Partitions: slices.Repeat([]kmsg.FetchRequestTopicPartition{{PartitionMaxBytes: 50 << 20}}, partitions)},
	}}
}

func opened(frame []byte) []byte { return append([]byte(hello), frame...) }

func TestCappedFrames(t *testing.T) {
	c := startCapped(t)
	c.expectClosed(opened(prefixed(make([]byte, cappedRequestBytes+1))), "10000001 bytes is above the limit of 10000000")
	c.expectClosed(prefixed(make([]byte, cappedRequestBytes+2)), "10000002 bytes is above the limit of 10000000")
	c.expectClosed(opened(prefixed(append([]byte("\x81\xa4body"), bytes.Repeat([]byte{0x91}, 9<<20)...))), "nested more than 32 deep")
	c.expectClosed(kafkaFrame(0, &kmsg.DescribeGroupsRequest{Groups: make([]string, 1<<20)}), "above the limit of 2097152")
	c.expectClosed(kafkaFrame(5, &kmsg.DescribeGroupsRequest{Groups: []string{strings.Repeat("g", 1<<15)}}), "a string above the limit of 32767")
	c.expectClosed(kafkaFrame(7, kafkaProducing(100_001, nil)), "queued more than its limit of 20000000")
	s := c.dial(hello)
	for cause, frame := range map[string][]byte{
		"a list of 250001 items":       packed("metadata", object{"topics": make([]string, 250_001)}),
		"a string of 32768 bytes":      packed("metadata", object{"topics": []string{strings.Repeat("t", 1<<15)}}),
		"would take more memory":       packed("produce", object{"partitions": slices.Repeat([]object{{}}, 200_000)}),
		"members; the limit is 10000.": packed("metadata", object{"topics": make([]string, 10_001)}),
	} {
		_, err := s.call(frame)
		c.expectRefusal(err, cause)
	}
}

// Each request is within the limits on one frame, and together they are far more than the cap.
func TestCappedRequestsThatSwell(t *testing.T) {
	records := slices.Repeat([]object{{"key": "k"}}, 30_000)
	fetch := &proto.FetchRequest{MaxWaitMs: 60_000, MinBytes: 1, Partitions: slices.Repeat([]proto.FetchPartition{{TopicPartition: topicT}}, 10_000)}
	for name, frame := range map[string][]byte{
		"large frames":        opened(rawFrame(producing(zeros(t, record.None, 9, 1<<20)))),
		"many records":        opened(packed("produce", object{"partitions": []object{{"topic": "absent", "records": records}}})),
		"waiting fetches":     opened(rawFrame(fetch)),
		"Kafka, large frames": kafkaFrame(7, kafkaProducing(1, zeros(t, record.None, 9, 1<<20))),
		"Kafka, many items":   kafkaFrame(7, kafkaProducing(30_000, nil)),
		"Kafka, many names":   kafkaFrame(1, &kmsg.MetadataRequest{Topics: slices.Repeat([]kmsg.MetadataRequestTopic{{Topic: new("")}}, 250_000)}),
		"Kafka, fetches":      kafkaFrame(4, kafkaFetching(10_000)),
	} {
		t.Run(name, func(t *testing.T) {
			c := startCapped(t)
			c.crowd(100, "", func(s *socket) {
				_ = s.SetDeadline(time.Now().Add(15 * time.Second)) // a fetch that got in may wait for longer
				_, _ = s.exchange(frame)
			})()
		})
	}
}

func TestCappedDecompression(t *testing.T) {
	c := startCapped(t)
	for _, compression := range []record.Compression{record.Gzip, record.Snappy, record.LZ4, record.Zstd} {
		bomb := zeros(t, compression, 18, 1<<20)
		c.crowd(8, hello, func(s *socket) {
			response, err := s.ask(producing(bomb))
			if err == nil {
				err = response.(*proto.ProduceResponse).Partitions[0].Err()
			}
			c.expectRefusal(err, "expands to more than the limit of 10000000 bytes")
		})()
		c.crowd(8, "", func(s *socket) {
			response, err := s.askKafka(8, kafkaProducing(1, bomb))
			if err == nil {
				err = errors.New(*response.(*kmsg.ProduceResponse).Topics[0].Partitions[0].ErrorMessage)
			}
			c.expectRefusal(err, "expands to more than the limit of 10000000 bytes")
		})()
	}
}

func TestCappedConnections(t *testing.T) {
	c := startCapped(t)
	var held []*socket
	for len(held) < cappedConnections-1 {
		s := c.dial(hello)
		c.must(s.round()) // which brings its buffers to their full size
		held = append(held, s)
	}
	for _, opening := range []string{hello, string(kafkaFrame(0, &kmsg.ApiVersionsRequest{}))} {
		if _, err := io.ReadAll(c.dial(opening)); errors.Is(err, os.ErrDeadlineExceeded) {
			t.Error("a connection past the limit stays open")
		}
	}
	c.server.await("at its limit of 305 connections")
	held[0].Close()
	eventually(t, "room for a connection", func() bool { return c.dial(hello).round() == nil })
}

func TestCappedIdleTime(t *testing.T) {
	c := startCapped(t, "--config", "connections.max.idle.ms=3000")
	waiting := c.dial(hello)
	_, err := waiting.ask(&proto.FetchRequest{MaxWaitMs: 4000, MinBytes: 1, Partitions: []proto.FetchPartition{{TopicPartition: topicT}}})
	c.must(err)
	c.expectClosed([]byte(hello), "the connection was idle for 3s")
	c.expectClosed(kafkaFrame(0, &kmsg.ApiVersionsRequest{}), "the connection was idle for 3s")
	c.expectClosed(nil, "did not name its protocol in time")
	// The node's own connections and the Go client's have been idle as long.
	c.must(c.CreateTopic(c.ctx, client.NewTopic{Name: "later"}))
}

func TestCappedPartitions(t *testing.T) {
	c := startCapped(t, "--config", "durability=kafka")
	c.expectRefusal(c.CreateTopic(c.ctx, client.NewTopic{Name: "huge", Partitions: 10_001}), "The limit is 10000")
	c.must(c.CreateTopic(c.ctx, client.NewTopic{Name: "wide", Partitions: cappedPartitions - 2}))
	c.expectRefusal(c.CreateTopic(c.ctx, client.NewTopic{Name: "more"}), "would pass its limit of 4882")
	response, err := c.dial("").askKafka(4, &kmsg.CreateTopicsRequest{Topics: []kmsg.CreateTopicsRequestTopic{{Topic: "more", NumPartitions: 1, ReplicationFactor: 1}}})
	c.must(err)
	contains(t, *response.(*kmsg.CreateTopicsResponse).Topics[0].ErrorMessage, "would pass its limit of 4882")
	producer := c.producer()
	for partition := range int32(cappedPartitions - 2) {
		c.must(producer.SendAsync(c.ctx, client.Record{Topic: "wide", Partition: &partition}, nil))
	}
	c.must(producer.Flush(c.ctx))
	ends, err := c.EndOffsets(c.ctx, "wide")
	c.same("a record in each partition", ends, err, slices.Repeat([]int64{1}, cappedPartitions-2))

	// Each small request now draws a large response.
	c.crowd(50, hello, func(s *socket) {
		_, _ = s.Write(bytes.Repeat(rawFrame(&proto.MetadataRequest{AllTopics: true}), 20))
	})()
	c.server.await("queued more than its limit|closed a slow connection")
}

func TestCappedGroupsAndTransactions(t *testing.T) {
	c := startCapped(t, "--config", "offsets.topic.num.partitions=1", "--config", "transaction.state.log.num.partitions=1")
	c.must(c.SetGroupOffsets(c.ctx, "early", map[client.TopicPartition]int64{{Topic: "t"}: 0}), c.producer("transactional.id=early").InitTransactions(c.ctx))
	s, name := c.dial(hello), func(i int) string { return fmt.Sprintf("%030000d", i) }
	for cause, add := range map[string]func(i int) error{
		"limit of 9 MiB of groups": func(i int) error {
			return c.SetGroupOffsets(c.ctx, name(i), map[client.TopicPartition]int64{{Topic: "t"}: 0})
		},
		"ids of broker 1 take up the limit of 9 MiB": func(i int) error {
			_, err := s.call(packed("init_producer_id", object{"transactional_id": name(i), "producer_id": -1, "producer_epoch": -1}))
			return err
		},
	} {
		var err error
		for i := 0; err == nil && i < 1000; i++ {
			err = add(i)
		}
		c.expectRefusal(err, cause)
	}
	response, err := c.dial("").askKafka(2, &kmsg.JoinGroupRequest{
		Group: name(-1), SessionTimeoutMillis: 10_000, ProtocolType: "consumer", Protocols: []kmsg.JoinGroupRequestProtocol{{Name: "range", Metadata: make([]byte, 100<<10)}},
	})
	c.must(err)
	c.same("a Kafka client's join", proto.ErrorCode(response.(*kmsg.JoinGroupResponse).ErrorCode), nil, proto.PolicyViolation)
	c.must(c.SetGroupOffsets(c.ctx, "early", map[client.TopicPartition]int64{{Topic: "t"}: 1}))
}

func TestCappedClientsThatNeverRead(t *testing.T) {
	partitions := []object{{"topic": "t", "max_bytes": 50 << 20}}
	for name, kind := range map[string]struct {
		opening     string
		frame       []byte
		compression record.Compression
	}{
		"plain records":      {hello, packed("fetch", object{"partitions": partitions}), record.None},
		"compressed records": {hello, packed("fetch", object{"partitions": partitions}), record.Zstd},
		"raw batches":        {hello, rawFrame(&proto.FetchRequest{MaxBytes: 50 << 20, Partitions: []proto.FetchPartition{{TopicPartition: topicT, MaxBytes: 50 << 20}}}), record.None},
		"Kafka":              {"", kafkaFrame(4, kafkaFetching(1)), record.None},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := startCapped(t)
			s, batch := c.dial(hello), zeros(t, kind.compression, 1, 1e6)
			for range 30 {
				_, err := s.ask(producing(batch))
				c.must(err)
			}
			// A write fails only once the server has given the connection up.
			c.crowd(many, kind.opening, func(s *socket) {
				err := s.SetReadBuffer(4096)
				for frames := bytes.Repeat(kind.frame, 100); err == nil; {
					_, err = s.Write(frames)
				}
				if errors.Is(err, os.ErrDeadlineExceeded) {
					t.Error("a connection that never reads stays open")
				}
			})()
			c.server.await("does not read its responses")
		})
	}
}

func TestCappedClientsThatSendAByteASecond(t *testing.T) {
	for name, opening := range map[string]string{"msgpack": hello, "Kafka": ""} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := startCapped(t)
			frame := prefixed(make([]byte, cappedRequestBytes))
			dribble := func(after int) func(*socket) {
				return func(s *socket) {
					pace := time.NewTicker(time.Second)
					defer pace.Stop()
					_, err := s.Write(frame[:after])
					for ; err == nil; <-pace.C {
						_, err = s.Write([]byte{0})
					}
					if errors.Is(err, os.ErrDeadlineExceeded) {
						t.Error("a connection that sends a byte a second stays open")
					}
				}
			}
			fromTheStart, nearTheEnd := c.crowd(many/2, opening, dribble(4)), c.crowd(many/2, opening, dribble(len(frame)-1000))
			fromTheStart()
			nearTheEnd()
			c.server.await("closed a slow connection")
			c.server.await("did not arrive within 30s")
		})
	}
}
