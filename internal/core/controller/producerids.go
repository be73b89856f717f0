package controller

import (
	"github.com/glasslog/glasslog/internal/core/event"
	"github.com/glasslog/glasslog/internal/core/metadata"
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/record"
)

const producerIDBlock = 1000

// allocateProducerIDs gives out the next block. One whose reply is lost is never used.
func (ch *change) allocateProducerIDs(request *proto.AllocateProducerIDsRequest) *proto.AllocateProducerIDsResponse {
	response := &proto.AllocateProducerIDsResponse{}
	if _, response.Status = ch.checkBroker(request.Broker, request.Epoch); response.Failed() {
		return response
	}
	response.First, response.Count = ch.image.ProducerIDs.Next, producerIDBlock
	next := response.First + record.ProducerID(response.Count)
	ch.write(metadata.Record{ProducerIDs: &metadata.ProducerIDs{Next: next}})
	ch.emit(event.ProducerIDsAllocated{Broker: request.Broker, First: response.First, Last: next - 1})
	return response
}
