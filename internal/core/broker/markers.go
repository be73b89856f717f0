package broker

import (
	"fmt"

	"github.com/glasslog/glasslog/internal/core/host"
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/record"
	"github.com/glasslog/glasslog/internal/core/replica"
)

// verifyWithCoordinator makes one attempt to ask whether a transaction includes a partition.
func (b *Broker) verifyWithCoordinator(request *proto.VerifyTxnRequest, done func(proto.Status)) {
	node, status := b.coordinatorOf(proto.TransactionsTopic, request.TransactionalID)
	if status.Failed() {
		b.env.After(0, func() { done(status) })
		return
	}
	heard := func(_ *proto.VerifyTxnResponse, err error) {
		status := proto.StatusOf(err, proto.NetworkException)
		if status.Code == proto.LeaderNotAvailable { // a broker that is starting or stopping
			status.Code = proto.CoordinatorNotAvailable
		}
		done(status)
	}
	if node.ID == b.id {
		askSelf(b, request, heard)
		return
	}
	link := b.verifiers[node.ID]
	if link == nil || link.Address() != node.Address {
		if moved := link; moved != nil {
			b.env.After(0, func() { moved.Fail(fmt.Errorf("broker %d has moved to %s", node.ID, node.Address)) })
		}
		link = host.NewLink(b.env, node.Address)
		b.verifiers[node.ID] = link
	}
	host.Ask(link, request, b.settings.RequestTimeout, heard)
}

// lacksTransactionalID reports whether a request has a transactional batch, and no name by
// which to find its coordinator.
func (b *Broker) lacksTransactionalID(request *proto.ProduceRequest) bool {
	for i := range request.Partitions {
		p := &request.Partitions[i]
		if request.TransactionalID == "" && len(p.Batch) >= record.HeaderSize && p.Batch.Transactional() {
			if _, err := p.Check(b.options.Codecs); err == nil {
				return true
			}
		}
	}
	return false
}

func (b *Broker) writeMarkers(call host.Call, request *proto.WriteTxnMarkersRequest) {
	response := &proto.WriteTxnMarkersResponse{Markers: make([]proto.Status, len(request.Markers))}
	var writes []*replica.Write
	expired := false
	timer := b.env.After(b.settings.RequestTimeout, func() {
		expired = true
		for _, write := range writes {
			write.Abandon(proto.RequestTimedOut)
		}
	})
	// The extra count keeps the reply back until every marker has been tried.
	open := len(request.Markers) + 1
	step := func() {
		if open--; open == 0 {
			timer.Stop()
			call.Reply(response)
		}
	}
	for i, marker := range request.Markers {
		done := func(result proto.ProduceResult) {
			response.Markers[i] = result.Status
			step()
		}
		b.replicas.WhenOpen(marker.TopicPartition, func() {
			leader, status := b.replicas.Leader(marker.TopicPartition, nil)
			if expired {
				status = proto.Status{Code: proto.RequestTimedOut}
			}
			if status.Failed() {
				done(replica.FailedWrite(marker.TopicPartition, status))
			} else if write := leader.WriteMarker(marker, done); write != nil {
				writes = append(writes, write)
			}
		})
	}
	step()
}

// maxDescribedProducers keeps a short request from drawing a huge response.
const maxDescribedProducers = 200_000

func (b *Broker) describeProducers(request *proto.DescribeProducersRequest) *proto.DescribeProducersResponse {
	response := &proto.DescribeProducersResponse{}
	listed := 0
	for _, name := range request.Partitions {
		var described proto.PartitionProducers
		local, status := b.replicas.Leader(name, nil)
		if status.Code == proto.NotLeaderOrFollower && b.replicas.Replica(name) != nil {
			local, status = b.replicas.Replica(name), proto.Status{}
		}
		switch {
		case status.Failed():
		case listed >= maxDescribedProducers:
			status = proto.InvalidRequest.Status("The response already lists %d producers: ask about fewer partitions.", listed)
		default:
			described.Producers = local.Producers()
			listed += len(described.Producers)
		}
		described.TopicPartition, described.Status = name, status
		response.Partitions = append(response.Partitions, described)
	}
	return response
}
