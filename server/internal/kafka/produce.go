package kafka

import (
	"fmt"

	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/glasslog/glasslog/internal/core/kbin"
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/record"
)

const (
	// maxProduceItems bounds the topics and partitions of one request, together.
	maxProduceItems = 100_000
	// workPerItem is about what each of them takes to decode, serve and answer.
	workPerItem = 512

	firstBatchVersion = 3
	firstZstdVersion  = 7
)

// Production is a Produce request. Unlike the others it does not block, so that a connection
// can have several under way.
type Production struct {
	// Request is for the broker. It lacks the batches that this version cannot carry.
	Request proto.ProduceRequest
	from    *Request
	// asked is every partition, with a status if it was left out.
	asked []proto.ProduceResult
}

// Produce decodes a Produce request. Its batches share the frame.
func (r *Request) Produce() (*Production, error) {
	p := &Production{from: r}
	in := reader{kbin.NewReader(r.body), r.flexible}
	if r.version >= firstBatchVersion {
		p.Request.TransactionalID = in.text()
	}
	p.Request.Acks, p.Request.TimeoutMs = proto.Acks(in.Int16()), in.Int32()
	items, longest := 0, len(p.Request.TransactionalID)
	var short error
	more := func(left int) bool {
		if left <= 0 || in.Err() != nil || short != nil {
			return false
		}
		items++
		short = r.Reserve(workPerItem)
		return short == nil && items <= maxProduceItems
	}
	for topics := in.count(); more(topics); topics-- {
		topic := in.text()
		longest = max(longest, len(topic))
		for partitions := in.count(); more(partitions); partitions-- {
			p.add(named(topic, in.Int32()), in.bytes())
			in.skipTags()
		}
		in.skipTags()
	}
	in.skipTags()
	switch {
	case short != nil:
		return nil, short
	case items > maxProduceItems:
		return nil, fmt.Errorf("%s names more than the limit of %d topics and partitions", r, maxProduceItems)
	case in.Err() != nil:
		return nil, fmt.Errorf("%s is malformed: %w", r, in.Err())
	case longest > kbin.MaxString:
		return nil, fmt.Errorf("%s has a string above the limit of %d bytes", r, kbin.MaxString)
	case p.Request.Acks == proto.AcksNone && len(p.Request.Partitions) < len(p.asked):
		return nil, fmt.Errorf("%s under acks=0 has a batch that this version cannot carry", r)
	}
	return p, nil
}

func (p *Production) add(name proto.TopicPartition, batch record.Batch) {
	asked := proto.ProduceResult{TopicPartition: name}
	switch version := p.from.version; {
	case version < firstBatchVersion:
		asked.Code = proto.UnsupportedVersion
	case version < firstZstdVersion && len(batch) >= record.HeaderSize && batch.Compression() == record.Zstd:
		asked.Code = proto.UnsupportedCompressionType
	default:
		p.Request.Partitions = append(p.Request.Partitions, proto.ProducePartition{TopicPartition: name, Batch: batch})
	}
	p.asked = append(p.asked, asked)
}

// Respond words the broker's response.
func (p *Production) Respond(answer proto.Response) (Response, error) {
	if notServing(answer) {
		return nil, ErrUnavailable
	}
	stored := answer.(*proto.ProduceResponse)
	next := results(stored.Status, stored.Partitions)
	response := kmsg.NewPtrProduceResponse()
	response.Topics = byTopic(p.asked, func(asked proto.ProduceResult) (string, kmsg.ProduceResponseTopicPartition) {
		result := asked
		if !asked.Failed() {
			result = next()
		}
		out := kmsg.NewProduceResponseTopicPartition()
		out.Partition, out.ErrorCode, out.ErrorMessage = asked.Partition, p.from.code(result.Status), message(result.Status)
		out.BaseOffset = int64(figure(result.Status, result.BaseOffset))
		out.LogStartOffset = int64(figure(result.Status, result.LogStartOffset))
		if result.LogAppendTimeMs != 0 {
			out.LogAppendTime = result.LogAppendTimeMs
		}
		return asked.Topic, out
	}, func(topic string, partitions []kmsg.ProduceResponseTopicPartition) kmsg.ProduceResponseTopic {
		return kmsg.ProduceResponseTopic{Topic: topic, Partitions: partitions}
	})
	return p.from.respond(response), nil
}
