package controller

import (
	"slices"

	"github.com/glasslog/glasslog/internal/core/event"
	"github.com/glasslog/glasslog/internal/core/metadata"
	"github.com/glasslog/glasslog/internal/core/proto"
)

// A move is all in the partition's record, so a new controller carries on with it unasked.

func moving(p *metadata.Partition) bool { return len(p.Adding)+len(p.Removing) > 0 }

func (ch *change) reassignPartitions(request *proto.ReassignPartitionsRequest) *proto.ReassignPartitionsResponse {
	response := &proto.ReassignPartitionsResponse{Status: checkCount(len(request.Partitions), maxPartitions, "partitions")}
	if response.Failed() {
		return response
	}
	mentions := tally(request.Partitions, func(r proto.Reassignment) proto.TopicPartition { return r.TopicPartition })
	for _, r := range request.Partitions {
		var status proto.Status
		topic := ch.image.Topic(r.Topic)
		switch p := topic.Partition(r.Partition); {
		case topic == nil:
			status = proto.UnknownTopicOrPartition.Status("Unable to find a topic named %s.", clip(r.Topic))
		case p == nil:
			status = proto.UnknownTopicOrPartition.Status("Unable to find partition %s:%d.", r.Topic, r.Partition)
		case mentions[r.TopicPartition] > 1:
			status = proto.InvalidRequest.Status("The request names %s more than once.", r.TopicPartition)
		case r.Cancel && len(r.Replicas) > 0:
			status = proto.InvalidRequest.Status("Give %s either replicas or cancel, not both.", r.TopicPartition)
		case r.Cancel:
			status = ch.cancelMove(topic, p)
		default:
			status = ch.startMove(topic, p, r.Replicas)
		}
		ch.noteRefusal(request, r.TopicPartition.String(), status)
		response.Partitions = append(response.Partitions, proto.PartitionResult{TopicPartition: r.TopicPartition, Status: status})
	}
	return response
}

// startMove also replaces a move under way, and a cancel then returns to the replicas before both.
func (ch *change) startMove(topic *metadata.Topic, p *metadata.Partition, target []proto.NodeID) proto.Status {
	if status := ch.checkReplicas(target); status.Failed() {
		return status
	}
	draft := *p
	draft.Removing = sortedSet(without(p.Replicas, target...))
	draft.Adding = sortedSet(slices.Concat(p.Adding, without(target, p.Replicas...)))
	draft.Replicas = slices.Concat(target, draft.Removing)
	switch {
	case sameReplicas(&draft, p):
	case moving(&draft):
		ch.emit(event.ReassignmentStarted{Partition: nameOf(topic, p), Target: target, Adding: draft.Adding, Removing: draft.Removing})
	default: // only the order changes
		ch.emit(event.ReassignmentEnded{Partition: nameOf(topic, p), Replicas: target})
	}
	ch.holdOver(topic, p, ch.election(topic, &draft), event.Reassigned)
	return proto.Status{}
}

func (ch *change) cancelMove(topic *metadata.Topic, p *metadata.Partition) proto.Status {
	if !moving(p) {
		return proto.Status{Code: proto.NoReassignmentInProgress}
	}
	e := ch.election(topic, endMove(p, p.Adding))
	if needs(p, p.Adding) && !e.unclean {
		return proto.InvalidReplicaAssignment.Status(
			"Unable to revert partition assignment for %s:%d because it would require an unclean leader election.", topic.Name, p.Partition)
	}
	ch.emit(event.ReassignmentEnded{Partition: nameOf(topic, p), Replicas: e.from.Replicas, Cancelled: true})
	ch.holdOver(topic, p, e, event.Reassigned)
	return proto.Status{}
}

// needs reports whether committed records may be held by none but these replicas.
func needs(p *metadata.Partition, replicas []proto.NodeID) bool {
	switch {
	case len(p.ISR) > 0:
		return len(without(p.ISR, replicas...)) == 0
	case len(p.ELR) > 0:
		return len(without(p.ELR, replicas...)) == 0
	}
	return len(without(p.LastKnownELR, replicas...)) < len(p.LastKnownELR)
}

// arrived reports whether p's move can end: every new replica is in sync, and those that stay
// make up the minimum ISR by themselves.
func (ch *change) arrived(topic *metadata.Topic, p *metadata.Partition) bool {
	if !moving(p) || p.Leader == proto.NoNode {
		return false
	}
	staying := without(p.ISR, p.Removing...)
	awaited := without(without(p.Adding, p.Removing...), staying...)
	return len(awaited) == 0 && len(staying) >= min(ch.policyOf(topic).minISR, len(p.Replicas)-len(p.Removing))
}

// endMove returns p without a move and without some replicas, for an election to start from.
func endMove(p *metadata.Partition, leaving []proto.NodeID) *metadata.Partition {
	next := *p
	next.Adding, next.Removing = nil, nil
	next.Replicas, next.ISR = without(p.Replicas, leaving...), without(p.ISR, leaving...)
	next.ELR, next.LastKnownELR = without(p.ELR, leaving...), without(p.LastKnownELR, leaving...)
	if slices.Contains(leaving, p.Leader) {
		next.Leader = proto.NoNode
	}
	return &next
}

func sameReplicas(a, b *metadata.Partition) bool {
	return slices.Equal(a.Replicas, b.Replicas) && slices.Equal(a.Adding, b.Adding) && slices.Equal(a.Removing, b.Removing)
}
