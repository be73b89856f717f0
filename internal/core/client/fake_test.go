package client_test

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/glasslog/glasslog/internal/codec"
	"github.com/glasslog/glasslog/internal/core/client"
	"github.com/glasslog/glasslog/internal/core/config"
	"github.com/glasslog/glasslog/internal/core/event"
	"github.com/glasslog/glasslog/internal/core/host"
	"github.com/glasslog/glasslog/internal/core/host/hosttest"
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/record"
)

const latency = time.Millisecond

// fake is three scripted brokers, "b1" to "b3", that share one log per partition.
type fake struct {
	*hosttest.Env
	t      testing.TB
	topics map[string][]*fakePartition
	listed []proto.NodeID // the brokers in metadata
	dead   map[proto.NodeID]bool
	conns  []*fakeConn
	seen   []*fakeCall
	// script sees each request first, and returns true if it has dealt with it.
	script func(*fakeCall) bool
}

type fakePartition struct {
	leader  proto.NodeID
	epoch   record.Epoch
	batches []record.Batch
}

type fakeConn struct {
	*fake
	broker proto.NodeID
	broken func(error)
	closed bool
}

type fakeCall struct {
	*fakeConn
	request proto.Request
	reply   func(proto.Response)
}

// newFake makes topic "t", whose partitions are led by brokers 1, 2, 3, 1...
func newFake(t testing.TB, partitions int) *fake {
	f := &fake{Env: hosttest.New(1), t: t, topics: map[string][]*fakePartition{}}
	f.listed, f.dead = []proto.NodeID{1, 2, 3}, map[proto.NodeID]bool{}
	f.grow("t", partitions)
	f.Dialer = func(address string, broken func(error)) host.Conn {
		c := &fakeConn{fake: f, broker: proto.NodeID(address[1] - '0'), broken: broken}
		f.conns = append(f.conns, c)
		if f.dead[c.broker] {
			c.hangUp()
		}
		return c
	}
	return f
}

func tp(partition int32) proto.TopicPartition {
	return proto.TopicPartition{Topic: "t", Partition: partition}
}

func (f *fake) grow(topic string, partitions int) {
	for i := len(f.topics[topic]); i < partitions; i++ {
		f.topics[topic] = append(f.topics[topic], &fakePartition{leader: proto.NodeID(i%3 + 1)})
	}
}

func (f *fake) partition(n int32) *fakePartition { return f.topics["t"][n] }

func (f *fake) kill(broker proto.NodeID) {
	f.dead[broker] = true
	for _, c := range f.conns {
		if c.broker == broker {
			c.hangUp()
		}
	}
}

func (p *fakePartition) elect(leader proto.NodeID) { p.leader, p.epoch = leader, p.epoch+1 }

func (p *fakePartition) end() record.Offset {
	if len(p.batches) == 0 {
		return 0
	}
	return p.batches[len(p.batches)-1].NextOffset()
}

func (p *fakePartition) append(b record.Batch) record.Offset {
	b = slices.Clone(b)
	b.Stamp(p.end(), p.epoch)
	p.batches = append(p.batches, b)
	return b.BaseOffset()
}

// write appends one batch with a record for each word.
func (p *fakePartition) write(words string) {
	var builder record.Builder
	for word := range strings.FieldsSeq(words) {
		builder.Add(record.Record{Value: []byte(word)})
	}
	b, _ := builder.Build(record.None, nil)
	p.append(b)
}

func (p *fakePartition) words() string {
	var words []string
	for _, b := range p.batches {
		for r, err := range b.Records(codec.All) {
			if err != nil {
				return err.Error()
			}
			words = append(words, string(r.Value))
		}
	}
	return strings.Join(words, " ")
}

func (c *fakeConn) Close() { c.closed = true }

func (c *fakeConn) hangUp() {
	c.After(latency, func() {
		if !c.closed {
			c.closed = true
			c.broken(errors.New("connection refused or reset"))
		}
	})
}

func (c *fakeConn) Send(request proto.Request, reply func(proto.Response)) {
	call := &fakeCall{c, request, reply}
	c.After(latency, func() {
		if !c.dead[c.broker] {
			c.seen = append(c.seen, call)
			if c.script == nil || !c.script(call) {
				call.serve()
			}
		}
	})
}

func (c *fakeCall) answer(response proto.Response) {
	c.After(latency, func() {
		if !c.closed && !c.dead[c.broker] {
			c.reply(response)
		}
	})
}

func (c *fakeCall) serve() {
	response := c.carryOut()
	if fetched, ok := response.(*proto.FetchResponse); ok &&
		!slices.ContainsFunc(fetched.Partitions, func(r proto.FetchResult) bool { return r.Failed() || r.Batches.Len() > 0 }) {
		request := c.request.(*proto.FetchRequest)
		c.After(time.Duration(request.MaxWaitMs)*time.Millisecond, func() { c.answer(c.carryOut()) })
	} else if proto.OneWay(c.request) {
		c.answer(nil)
	} else {
		c.answer(response)
	}
}

// refuse fails every partition of a produce request.
func (c *fakeCall) refuse(code proto.ErrorCode) {
	response := &proto.ProduceResponse{}
	for _, p := range c.request.(*proto.ProduceRequest).Partitions {
		response.Partitions = append(response.Partitions,
			proto.ProduceResult{TopicPartition: p.TopicPartition, Status: proto.Status{Code: code}, BaseOffset: -1})
	}
	c.answer(response)
}

func (c *fakeCall) lead(tp proto.TopicPartition, epoch *record.Epoch) (*fakePartition, proto.Status) {
	switch p := c.topics[tp.Topic][tp.Partition]; {
	case p.leader != c.broker:
		return nil, proto.Status{Code: proto.NotLeaderOrFollower}
	case epoch != nil && *epoch != p.epoch:
		return nil, proto.Status{Code: proto.FencedLeaderEpoch}
	default:
		return p, proto.Status{}
	}
}

func (c *fakeCall) carryOut() proto.Response {
	switch request := c.request.(type) {
	case *proto.MetadataRequest:
		return c.metadata(request)
	case *proto.ProduceRequest:
		return c.produce(request)
	case *proto.FetchRequest:
		return c.fetch(request)
	case *proto.ListOffsetsRequest:
		response := &proto.ListOffsetsResponse{}
		for _, q := range request.Partitions {
			p, status := c.lead(q.TopicPartition, q.LeaderEpoch)
			result := proto.ListOffsetsResult{TopicPartition: q.TopicPartition, Status: status}
			if p != nil && q.Timestamp == proto.LatestTimestamp {
				result.Offset = p.end()
			}
			response.Partitions = append(response.Partitions, result)
		}
		return response
	case *proto.OffsetForLeaderEpochRequest:
		response := &proto.OffsetForLeaderEpochResponse{}
		for _, q := range request.Partitions {
			p, status := c.lead(q.TopicPartition, q.LeaderEpoch)
			result := proto.EpochResult{TopicPartition: q.TopicPartition, Status: status}
			for i := 0; p != nil && i < len(p.batches) && p.batches[i].LeaderEpoch() <= q.Epoch; i++ {
				result.EpochEnd = proto.EpochEnd{Epoch: p.batches[i].LeaderEpoch(), EndOffset: p.batches[i].NextOffset()}
			}
			response.Partitions = append(response.Partitions, result)
		}
		return response
	}
	return c.request.API().NewResponse()
}

func (f *fake) metadata(request *proto.MetadataRequest) *proto.MetadataResponse {
	response := &proto.MetadataResponse{}
	for _, id := range f.listed {
		response.Brokers = append(response.Brokers, proto.Node{ID: id, Address: fmt.Sprint("b", id)})
	}
	for _, name := range request.Topics {
		topic := proto.TopicMetadata{Name: name}
		if f.topics[name] == nil {
			topic.Code = proto.UnknownTopicOrPartition
		}
		for i, p := range f.topics[name] {
			topic.Partitions = append(topic.Partitions, proto.PartitionMetadata{Partition: int32(i), Leader: p.leader, LeaderEpoch: p.epoch})
		}
		response.Topics = append(response.Topics, topic)
	}
	return response
}

func (c *fakeCall) produce(request *proto.ProduceRequest) proto.Response {
	response := &proto.ProduceResponse{}
	for _, q := range request.Partitions {
		if _, err := q.Check(codec.All); err != nil {
			c.t.Errorf("the producer sent a bad batch: %v", err)
		}
		p, status := c.lead(q.TopicPartition, nil)
		result := proto.ProduceResult{TopicPartition: q.TopicPartition, Status: status, BaseOffset: -1}
		if p != nil && !p.judge(q.Batch, &result) {
			result.BaseOffset = p.append(q.Batch)
		}
		response.Partitions = append(response.Partitions, result)
	}
	return response
}

func (c *fakeCall) fetch(request *proto.FetchRequest) proto.Response {
	response := &proto.FetchResponse{}
	for _, q := range request.Partitions {
		p, status := c.lead(q.TopicPartition, q.LeaderEpoch)
		result := proto.FetchResult{TopicPartition: q.TopicPartition, Status: status}
		if p != nil && q.Offset > p.end() {
			result.Code = proto.OffsetOutOfRange
		}
		for i := 0; p != nil && i < len(p.batches) && result.Batches.Len() < int(q.MaxBytes); i++ {
			if p.batches[i].NextOffset() > q.Offset {
				result.Batches.Bytes = append(result.Batches.Bytes, p.batches[i]...)
			}
		}
		response.Partitions = append(response.Partitions, result)
	}
	return response
}

// onProduce scripts the produce requests, which it numbers from 1.
func (f *fake) onProduce(script func(n int, call *fakeCall)) {
	n := 0
	f.script = func(call *fakeCall) bool {
		_, ok := call.request.(*proto.ProduceRequest)
		if ok {
			n++
			script(n, call)
		}
		return ok
	}
}

func requests[R proto.Request](f *fake) (found []R) {
	for _, call := range f.seen {
		if request, ok := call.request.(R); ok {
			found = append(found, request)
		}
	}
	return found
}

func events[E event.Event](f *fake) (found []E) {
	for _, e := range f.Events {
		if e, ok := e.(E); ok {
			found = append(found, e)
		}
	}
	return found
}

func (f *fake) expectQuiet() {
	f.t.Helper()
	if f.Timers() > 0 || slices.ContainsFunc(f.conns, func(c *fakeConn) bool { return !c.closed }) {
		f.t.Errorf("%d timers or a connection are left", f.Timers())
	}
}

// settings reads "name=value name=value".
func settings(text string) config.Values {
	return maps.Collect(func(yield func(string, string) bool) {
		for pair := range strings.FieldsSeq(text) {
			name, value, _ := strings.Cut(pair, "=")
			yield(name, value)
		}
	})
}

func options() client.Options {
	return client.Options{Bootstrap: []string{"b1", "b2"}, Codecs: codec.All}
}

func equal[T comparable](t testing.TB, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func expectError(t testing.TB, err error, code proto.ErrorCode, text string) {
	t.Helper()
	if coded, ok := errors.AsType[*proto.Error](err); !ok || coded.Code != code || !strings.Contains(err.Error(), text) {
		t.Errorf("got error %#v, want %s with %q", err, code, text)
	}
}
