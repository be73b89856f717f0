package world

import (
	"slices"

	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/record"
)

// Shipment is a producer's batch as it leaves for a machine.
type Shipment struct {
	proto.TopicPartition
	To   string
	Acks proto.Acks
	// Copied is the copy of Sent that a leader will write its offsets into.
	Sent, Copied record.Batch
}

// loadProduce returns the broker's own copy of a request, since a leader writes into batches.
func (p *packet) loadProduce(sent *proto.ProduceRequest) *proto.ProduceRequest {
	copied := *sent
	copied.Partitions = make([]proto.ProducePartition, len(sent.Partitions))
	for i, partition := range sent.Partitions {
		batch := slices.Clone(partition.Batch)
		copied.Partitions[i] = proto.ProducePartition{TopicPartition: partition.TopicPartition, Batch: batch}
		p.carry(batch)
		if observe := p.conn.client.OnBatch; observe != nil {
			observe(Shipment{partition.TopicPartition, p.conn.out.to.name, sent.Acks, partition.Batch, batch})
		}
	}
	return &copied
}

// loadResponse returns a response as its receiver gets it, with bytes in place of spans.
func (p *packet) loadResponse(sent proto.Response) (proto.Response, error) {
	switch sent := sent.(type) {
	case *proto.FetchResponse:
		copied := &proto.FetchResponse{}
		*copied = *sent
		copied.Partitions = slices.Clone(sent.Partitions)
		for i := range copied.Partitions {
			if err := p.loadBatches(&copied.Partitions[i].Batches); err != nil {
				return nil, err
			}
		}
		return copied, nil
	case *proto.ReplicaFetchResponse:
		copied := &proto.ReplicaFetchResponse{}
		*copied = *sent
		copied.Partitions = slices.Clone(sent.Partitions)
		for i := range copied.Partitions {
			if err := p.loadBatches(&copied.Partitions[i].Batches); err != nil {
				return nil, err
			}
		}
		return copied, nil
	}
	return sent, nil
}

func (p *packet) loadBatches(b *proto.Batches) error {
	if span := b.Span; span.Len > 0 {
		data, err := span.File.Bytes(span.Pos, span.Len)
		if err != nil {
			return err
		}
		*b = proto.Batches{Bytes: data}
	}
	p.carry(b.Bytes)
	return nil
}

func (p *packet) carry(batches []byte) {
	p.payload += len(batches)
	if len(batches) >= record.HeaderSize {
		p.digest = p.digest*31 + record.Batch(batches).CRC() + uint32(len(batches))
	}
}
