package kafka

import (
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/record"
	"github.com/glasslog/glasslog/server/internal/wire"
)

const readCommitted = 1

// fetch declines every session, by answering with the session id 0.
func fetch(x *exchange, message kmsg.Request) Response {
	q := message.(*kmsg.FetchRequest)
	if q.SessionEpoch > 0 {
		response := kmsg.NewPtrFetchResponse()
		response.ErrorCode = int16(proto.FetchSessionIDNotFound)
		return x.respond(response)
	}
	request := &proto.FetchRequest{
		MaxWaitMs: q.MaxWaitMillis, MinBytes: q.MinBytes, MaxBytes: q.MaxBytes,
		ReadCommitted: q.IsolationLevel == readCommitted,
	}
	for _, topic := range q.Topics {
		for _, p := range topic.Partitions {
			request.Partitions = append(request.Partitions, proto.FetchPartition{
				TopicPartition: named(topic.Topic, p.Partition), Offset: record.Offset(p.FetchOffset),
				MaxBytes: p.PartitionMaxBytes, LeaderEpoch: epoch(p.CurrentLeaderEpoch),
			})
		}
	}
	fetched := ask[*proto.FetchResponse](x, request)
	next := results(fetched.Status, fetched.Partitions)

	var response Response
	w := &writer{x.header(), x.flexible}
	w.Int32(0) // throttle time
	if x.version >= 7 {
		w.Int16(0) // error
		w.Int32(0) // session
	}
	w.length(len(q.Topics))
	for _, topic := range q.Topics {
		w.text(topic.Topic)
		w.length(len(topic.Partitions))
		for _, p := range topic.Partitions {
			result := next()
			x.writeFetched(w, p.Partition, &result, request.ReadCommitted)
			if result.Batches.Len() > 0 {
				response = append(response, wire.Encoded{Head: w.Writer, Batches: []proto.Batches{result.Batches}})
				w.Writer = w.Writer[len(w.Writer):]
			}
			w.noTags()
		}
		w.noTags()
	}
	w.noTags()
	return append(response, wire.Encoded{Head: w.Writer}).sized()
}

// writeFetched writes a partition up to its batches.
func (x *exchange) writeFetched(w *writer, partition int32, result *proto.FetchResult, listAborted bool) {
	w.Int32(partition)
	w.Int16(x.code(result.Status))
	w.Int64(int64(figure(result.Status, result.HighWatermark)))
	w.Int64(int64(figure(result.Status, result.LastStableOffset)))
	if x.version >= 5 {
		w.Int64(int64(figure(result.Status, result.LogStartOffset)))
	}
	if listAborted {
		w.length(len(result.Aborted))
		for _, aborted := range result.Aborted {
			w.Int64(int64(aborted.ProducerID))
			w.Int64(int64(aborted.FirstOffset))
			w.noTags()
		}
	} else {
		w.length(-1)
	}
	if x.version >= 11 {
		w.Int32(-1) // no other replica to read from
	}
	w.length(result.Batches.Len()) // never null, which librdkafka cannot read
}
