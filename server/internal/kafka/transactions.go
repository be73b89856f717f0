package kafka

import (
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/record"
)

func producer(id int64, epoch int16) record.Producer {
	return record.Producer{ID: record.ProducerID(id), Epoch: record.ProducerEpoch(epoch)}
}

func transaction(name string, id int64, epoch int16) proto.Transaction {
	return proto.Transaction{TransactionalID: name, Producer: producer(id, epoch)}
}

func initProducerID(x *exchange, q *kmsg.InitProducerIDRequest) *kmsg.InitProducerIDResponse {
	request := &proto.InitProducerIDRequest{TransactionalID: text(q.TransactionalID), TransactionTimeoutMs: q.TransactionTimeoutMillis}
	if q.ProducerID != -1 {
		request.Current = new(producer(q.ProducerID, q.ProducerEpoch))
	}
	r := &proto.InitProducerIDResponse{Status: proto.Status{Code: proto.InvalidRequest}}
	emptyName := q.TransactionalID != nil && *q.TransactionalID == ""
	if !emptyName && (q.ProducerID == -1) == (q.ProducerEpoch == -1) {
		r = ask[*proto.InitProducerIDResponse](x, request)
	}
	return &kmsg.InitProducerIDResponse{
		ErrorCode: x.code(r.Status), ProducerID: int64(figure(r.Status, r.ID)), ProducerEpoch: int16(figure(r.Status, r.Epoch)),
	}
}

func addPartitionsToTxn(x *exchange, q *kmsg.AddPartitionsToTxnRequest) *kmsg.AddPartitionsToTxnResponse {
	request := &proto.AddPartitionsToTxnRequest{Transaction: transaction(q.TransactionalID, q.ProducerID, q.ProducerEpoch)}
	for _, topic := range q.Topics {
		request.Partitions = append(request.Partitions, allNamed(topic.Topic, topic.Partitions)...)
	}
	added := ask[*proto.AddPartitionsToTxnResponse](x, request)
	next := results(added.Status, added.Partitions)
	response := kmsg.NewPtrAddPartitionsToTxnResponse()
	for _, topic := range q.Topics {
		out := kmsg.AddPartitionsToTxnResponseTopic{Topic: topic.Topic}
		for _, p := range topic.Partitions {
			out.Partitions = append(out.Partitions, kmsg.AddPartitionsToTxnResponseTopicPartition{Partition: p, ErrorCode: x.code(next().Status)})
		}
		response.Topics = append(response.Topics, out)
	}
	return response
}

func addOffsetsToTxn(x *exchange, q *kmsg.AddOffsetsToTxnRequest) *kmsg.AddOffsetsToTxnResponse {
	request := &proto.AddOffsetsToTxnRequest{Transaction: transaction(q.TransactionalID, q.ProducerID, q.ProducerEpoch), Group: q.Group}
	return &kmsg.AddOffsetsToTxnResponse{ErrorCode: x.code(ask[*proto.AddOffsetsToTxnResponse](x, request).Status)}
}

func endTxn(x *exchange, q *kmsg.EndTxnRequest) *kmsg.EndTxnResponse {
	request := &proto.EndTxnRequest{Transaction: transaction(q.TransactionalID, q.ProducerID, q.ProducerEpoch), Commit: q.Commit}
	return &kmsg.EndTxnResponse{ErrorCode: x.code(ask[*proto.EndTxnResponse](x, request).Status)}
}

func txnOffsetCommit(x *exchange, q *kmsg.TxnOffsetCommitRequest) *kmsg.TxnOffsetCommitResponse {
	request := &proto.TxnOffsetCommitRequest{
		Transaction: transaction(q.TransactionalID, q.ProducerID, q.ProducerEpoch),
		Membership:  membership(q.Group, q.Generation, q.MemberID, q.InstanceID),
	}
	for _, topic := range q.Topics {
		for _, p := range topic.Partitions {
			request.Commits = append(request.Commits, commit(topic.Topic, p.Partition, p.Offset, p.LeaderEpoch, p.Metadata))
		}
	}
	committed := ask[*proto.TxnOffsetCommitResponse](x, request)
	next := results(committed.Status, committed.Partitions)
	response := kmsg.NewPtrTxnOffsetCommitResponse()
	for _, topic := range q.Topics {
		out := kmsg.TxnOffsetCommitResponseTopic{Topic: topic.Topic}
		for _, p := range topic.Partitions {
			out.Partitions = append(out.Partitions, kmsg.TxnOffsetCommitResponseTopicPartition{Partition: p.Partition, ErrorCode: x.code(next().Status)})
		}
		response.Topics = append(response.Topics, out)
	}
	return response
}

func describeProducers(x *exchange, q *kmsg.DescribeProducersRequest) *kmsg.DescribeProducersResponse {
	var names []proto.TopicPartition
	for _, topic := range q.Topics {
		names = append(names, allNamed(topic.Topic, topic.Partitions)...)
	}
	names = distinct(names, func(name proto.TopicPartition) proto.TopicPartition { return name })
	described := ask[*proto.DescribeProducersResponse](x, &proto.DescribeProducersRequest{Partitions: names})
	next := results(described.Status, described.Partitions)
	topics := byTopic(names, func(name proto.TopicPartition) (string, kmsg.DescribeProducersResponseTopicPartition) {
		r := next()
		return name.Topic, kmsg.DescribeProducersResponseTopicPartition{
			Partition: name.Partition, ErrorCode: x.code(r.Status), ErrorMessage: message(r.Status), ActiveProducers: each(r.Producers, activeProducer),
		}
	}, func(topic string, partitions []kmsg.DescribeProducersResponseTopicPartition) kmsg.DescribeProducersResponseTopic {
		return kmsg.DescribeProducersResponseTopic{Topic: topic, Partitions: partitions}
	})
	return &kmsg.DescribeProducersResponse{Topics: topics}
}

func activeProducer(p proto.ProducerState) kmsg.DescribeProducersResponseTopicPartitionActiveProducer {
	return kmsg.DescribeProducersResponseTopicPartitionActiveProducer{
		ProducerID: int64(p.ID), ProducerEpoch: int32(p.Epoch), LastSequence: p.LastSequence, LastTimestamp: p.LastTimestamp,
		CoordinatorEpoch: int32(p.CoordinatorEpoch), CurrentTxnStartOffset: int64(p.TransactionStart),
	}
}
