package controller

import (
	"slices"

	"github.com/glasslog/glasslog/internal/core/event"
	"github.com/glasslog/glasslog/internal/core/metadata"
	"github.com/glasslog/glasslog/internal/core/proto"
)

// allPartitions yields every partition, by topic name and number.
func (s *state) allPartitions(yield func(*metadata.Topic, *metadata.Partition) bool) {
	for _, topic := range s.image.Topics() {
		for _, p := range topic.Partitions {
			if !yield(topic, p) {
				return
			}
		}
	}
}

func nameOf(topic *metadata.Topic, p *metadata.Partition) proto.TopicPartition {
	return proto.TopicPartition{Topic: topic.Name, Partition: p.Partition}
}

func (ch *change) policyOf(topic *metadata.Topic) policy {
	pol, known := ch.policies[topic]
	if !known {
		settings := ch.layers(topic.Name).ForTopic()
		unclean := settings.UncleanElection && !ch.settings.CleanupPaused
		pol = policy{minISR: settings.MinInsyncReplicas, unclean: unclean, elr: ch.settings.ELR, safe: ch.settings.Safe}
		ch.policies[topic] = pol
	}
	return pol
}

// election returns one that, left as it is, elects only if p has no leader.
func (ch *change) election(topic *metadata.Topic, p *metadata.Partition) election {
	pol := ch.policyOf(topic)
	pol.minISR = min(pol.minISR, len(p.Replicas))
	return election{policy: pol, from: p, usable: ch.image.Active, isr: p.ISR, suspect: proto.NoNode, longest: proto.NoNode}
}

// hold runs an election, records any difference it makes, and reports whether the leader changed.
func (ch *change) hold(topic *metadata.Topic, e election, cause event.Cause) bool {
	return ch.holdOver(topic, e.from, e, cause)
}

// holdOver is hold for an election that may start from other replicas than those committed.
// It completes a move that the outcome allows to end.
func (ch *change) holdOver(topic *metadata.Topic, from *metadata.Partition, e election, cause event.Cause) bool {
	e.preferred = e.preferred || e.safe && e.from.Survivor() != proto.NoNode
	next, rule := e.run()
	// A lone replica may hold its records in a page cache only. It takes the lead, and its
	// first proposal says that it has synced.
	survivor := next.Survivor()
	unsynced := e.safe && survivor != proto.NoNode && (from.Leader != survivor || cause != event.LeaderProposed)
	if !unsynced && ch.arrived(topic, &next) {
		usable, leader := e.usable, next.Leader
		e = ch.election(topic, endMove(&next, next.Removing))
		e.usable = usable
		var handover event.Election
		if next, handover = e.run(); next.Leader != leader {
			rule, cause = handover, event.Reassigned
		}
		ch.emit(event.ReassignmentEnded{Partition: nameOf(topic, from), Replicas: next.Replicas})
	}
	name, moved := nameOf(topic, from), next.Leader != from.Leader
	regrouped := !slices.Equal(next.ISR, from.ISR) || !slices.Equal(next.ELR, from.ELR)
	// A leader proposes an unchanged ISR to void its earlier proposals.
	if !moved && !regrouped && slices.Equal(next.LastKnownELR, from.LastKnownELR) && sameReplicas(&next, from) && cause != event.LeaderProposed {
		return false
	}
	next.Epoch++
	// A new epoch is what makes the leader forget a removed follower, and fences its fetches.
	if next.LeaderEpoch = from.LeaderEpoch; moved || len(without(from.Replicas, next.Replicas...)) > 0 {
		next.LeaderEpoch++
	}
	ch.write(metadata.Record{Partition: &next})
	if regrouped {
		ch.emit(event.ISRChanged{Partition: name, From: from.ISR, To: next.ISR, ELR: next.ELR, MinISR: e.minISR, Cause: cause})
	}
	if moved && next.Leader == proto.NoNode {
		ch.emit(event.LeaderLost{Partition: name, Previous: from.Leader, ISR: next.ISR, ELR: next.ELR, Cause: cause})
	} else if moved {
		ch.emit(event.LeaderElected{
			Partition: name, Leader: next.Leader, Previous: from.Leader, Epoch: next.LeaderEpoch, Rule: rule, Cause: cause,
		})
	}
	return moved
}

func (ch *change) alterPartition(request *proto.AlterPartitionRequest) proto.Response {
	if _, status := ch.checkBroker(request.Broker, request.Epoch); status.Failed() {
		return proto.Refuse(request, status)
	}
	if status := checkCount(len(request.Partitions), maxPartitions, "partitions"); status.Failed() {
		return proto.Refuse(request, status)
	}
	response := &proto.AlterPartitionResponse{Partitions: make([]proto.Status, len(request.Partitions))}
	mentions := tally(request.Partitions, func(p proto.ISRProposal) proto.PartitionID { return p.PartitionID })
	for i, proposal := range request.Partitions {
		status := proto.Status{Code: proto.InvalidRequest, Message: "The request has more than one proposal for the partition."}
		if mentions[proposal.PartitionID] == 1 {
			status = ch.alterISR(request.Broker, proposal)
		}
		if status.Code == proto.NotController {
			ch.records, ch.events = nil, nil
			return proto.Refuse(request, status)
		}
		response.Partitions[i] = status
	}
	return response
}

func (ch *change) alterISR(leader proto.NodeID, proposal proto.ISRProposal) proto.Status {
	topic := ch.image.TopicByID(proposal.TopicID)
	switch p := topic.Partition(proposal.Partition); {
	case topic == nil:
		return proto.Status{Code: proto.UnknownTopicID}
	case p == nil:
		return proto.Status{Code: proto.UnknownTopicOrPartition}
	case proposal.LeaderEpoch > p.LeaderEpoch || proposal.PartitionEpoch > p.Epoch:
		return proto.NotController.Status("The broker knows a later state of %s than this controller.", nameOf(topic, p))
	case proposal.LeaderEpoch < p.LeaderEpoch:
		return proto.FencedLeaderEpoch.Status("The leader epoch is %d, not %d.", p.LeaderEpoch, proposal.LeaderEpoch)
	case leader != p.Leader:
		return proto.InvalidRequest.Status("The leader is %d, not %d.", p.Leader, leader)
	case proposal.PartitionEpoch < p.Epoch:
		return proto.InvalidUpdateVersion.Status("The partition epoch is %d, not %d.", p.Epoch, proposal.PartitionEpoch)
	default:
		isr, status := ch.checkISR(p, proposal.ISR)
		if !status.Failed() {
			e := ch.election(topic, p)
			e.isr = isr
			ch.hold(topic, e, event.LeaderProposed)
		}
		return status
	}
}

func (s *state) checkISR(p *metadata.Partition, members []proto.ISRMember) ([]proto.NodeID, proto.Status) {
	var isr []proto.NodeID
	for _, m := range members {
		if !slices.Contains(p.Replicas, m.Broker) || slices.Contains(isr, m.Broker) {
			return nil, proto.InvalidRequest.Status("Broker %d is not a replica, or is listed twice.", m.Broker)
		}
		isr = append(isr, m.Broker)
	}
	if !slices.Contains(isr, p.Leader) {
		return nil, proto.InvalidRequest.Status("The ISR must include the leader.")
	}
	for _, m := range members {
		// A leader need not have heard from a member to keep it: had that broker restarted,
		// it would have left the ISR and the partition epoch would have risen.
		kept := m.Epoch == proto.NoBrokerEpoch && slices.Contains(p.ISR, m.Broker)
		if !s.image.Active(m.Broker) {
			return nil, proto.IneligibleReplica.Status("Broker %d is fenced.", m.Broker)
		} else if epoch := s.image.Broker(m.Broker).Epoch; epoch != m.Epoch && !kept {
			return nil, proto.IneligibleReplica.Status("Broker %d has epoch %d, not %d.", m.Broker, epoch, m.Epoch)
		}
	}
	return isr, proto.Status{}
}

func (ch *change) electLeaders(request *proto.ElectLeadersRequest) *proto.ElectLeadersResponse {
	response := &proto.ElectLeadersResponse{Status: checkCount(len(request.Partitions), maxPartitions, "partitions")}
	if response.Failed() {
		return response
	}
	if request.AllPartitions {
		for topic, p := range ch.allPartitions {
			if status := ch.elect(topic, p, request.Unclean, event.Requested); status.Code != proto.ElectionNotNeeded {
				ch.noteRefusal(request, nameOf(topic, p).String(), status)
				response.Partitions = append(response.Partitions, proto.PartitionResult{TopicPartition: nameOf(topic, p), Status: status})
			}
		}
		return response
	}
	outcomes := map[proto.TopicPartition]proto.Status{}
	for _, name := range request.Partitions {
		status, repeated := outcomes[name]
		if !repeated {
			status = ch.electByName(name, request.Unclean)
			outcomes[name] = status
			if status.Code != proto.ElectionNotNeeded {
				ch.noteRefusal(request, name.String(), status)
			}
		}
		response.Partitions = append(response.Partitions, proto.PartitionResult{TopicPartition: name, Status: status})
	}
	return response
}

func (ch *change) electByName(name proto.TopicPartition, unclean bool) proto.Status {
	topic := ch.image.Topic(name.Topic)
	switch p := topic.Partition(name.Partition); {
	case topic == nil:
		return proto.UnknownTopicOrPartition.Status("No such topic as %s", clip(name.Topic))
	case p == nil:
		return proto.UnknownTopicOrPartition.Status("No such partition as %s", name)
	default:
		return ch.elect(topic, p, unclean, event.Requested)
	}
}

// elect holds an unclean election or else a preferred one, whatever the topic's setting.
func (ch *change) elect(topic *metadata.Topic, p *metadata.Partition, unclean bool, cause event.Cause) proto.Status {
	if unclean && p.Leader != proto.NoNode || !unclean && p.Leader == p.Replicas[0] {
		return proto.Status{Code: proto.ElectionNotNeeded}
	}
	e := ch.election(topic, p)
	e.unclean, e.preferred = unclean, !unclean
	switch {
	case ch.hold(topic, e, cause):
		return proto.Status{}
	case unclean:
		return proto.Status{Code: proto.EligibleLeadersNotAvailable}
	default:
		return proto.Status{Code: proto.PreferredLeaderNotAvailable}
	}
}

// rebalance returns each partition to its preferred leader, if that is in sync.
func (ch *change) rebalance() {
	for topic, p := range ch.allPartitions {
		ch.elect(topic, p, false, event.PeriodicCheck)
	}
}

// checkLeaderless is what makes unclean.leader.election.enable act on a partition that had
// no leader already when it was set. It also ends a move that a lower minimum ISR has freed.
func (ch *change) checkLeaderless() {
	for topic, p := range ch.allPartitions {
		if p.Leader == proto.NoNode || moving(p) {
			ch.hold(topic, ch.election(topic, p), event.PeriodicCheck)
		}
	}
}
