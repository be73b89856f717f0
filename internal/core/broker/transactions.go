package broker

import (
	"github.com/glasslog/glasslog/internal/core/host"
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/record"
	"github.com/glasslog/glasslog/internal/core/txn"
)

func (b *Broker) startTransactions() {
	b.transactions = txn.New(txn.Options{
		Replicas: b.replicas, Settings: b.settings.Transactions, MaxBytes: b.options.CoordinatorBytes,
		Allocate: b.allocateProducerIDs,
		WriteLocally: func(request *proto.WriteTxnMarkersRequest, done func(*proto.WriteTxnMarkersResponse, error)) {
			askSelf(b, request, done)
		},
	})
}

func (b *Broker) allocateProducerIDs(done func(first record.ProducerID, count int32)) {
	if b.stopped {
		return
	}
	request := &proto.AllocateProducerIDsRequest{Broker: b.id, Epoch: b.membership.epoch}
	ask(&b.controllers, b.controllers.session, request, b.settings.ControllerRequestTimeout, func(response *proto.AllocateProducerIDsResponse, err error) {
		if err != nil {
			b.controllers.retry(func() { b.allocateProducerIDs(done) })
			return
		}
		done(response.First, response.Count)
	})
}

func (b *Broker) serveTransaction(call host.Call) {
	switch request := call.Request().(type) {
	case *proto.InitProducerIDRequest:
		b.transactions.InitProducerID(request, func(response *proto.InitProducerIDResponse) { call.Reply(response) })
	case *proto.AddPartitionsToTxnRequest:
		b.transactions.AddPartitions(request, func(response *proto.AddPartitionsToTxnResponse) { call.Reply(response) })
	case *proto.AddOffsetsToTxnRequest:
		b.withOffsetsTopic(func() {
			b.transactions.AddOffsets(request, func(status proto.Status) { call.Reply(&proto.AddOffsetsToTxnResponse{Status: status}) })
		})
	case *proto.EndTxnRequest:
		b.transactions.End(request, func(status proto.Status) { call.Reply(&proto.EndTxnResponse{Status: status}) })
	case *proto.VerifyTxnRequest:
		b.transactions.Verify(request, func(status proto.Status) { call.Reply(&proto.VerifyTxnResponse{Status: status}) })
	}
}

// withOffsetsTopic tries to create the topic first, as a producer may name a group before
// anybody has looked for its coordinator.
func (b *Broker) withOffsetsTopic(then func()) {
	if b.image.Topic(proto.OffsetsTopic) != nil {
		then()
		return
	}
	create := &proto.CreateTopicsRequest{Topics: []proto.NewTopic{{Name: proto.OffsetsTopic}}}
	b.forward(proto.Enclose(create), b.settings.ControllerRequestTimeout, func(proto.Response, proto.Status) { then() })
}
