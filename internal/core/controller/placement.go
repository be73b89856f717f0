package controller

import (
	"slices"

	"github.com/glasslog/glasslog/internal/core/proto"
)

// place gives count partitions their replicas. Each round of partitions has every broker in
// service lead one, followed by the next in the ring. The ring is shuffled between rounds,
// so that a failed broker's load spreads over the rest. Fenced brokers only make up numbers.
func (ch *change) place(count, factor int) ([][]proto.NodeID, proto.Status) {
	var live, fenced []proto.NodeID
	for _, broker := range ch.image.Brokers() {
		if broker.Fenced {
			fenced = append(fenced, broker.ID)
		} else {
			live = append(live, broker.ID)
		}
	}
	const unable = "Unable to replicate the partition %d time(s): "
	if len(live) == 0 {
		return nil, proto.InvalidReplicationFactor.Status(unable+"All brokers are currently fenced.", factor)
	} else if total := len(live) + len(fenced); factor > total {
		return nil, proto.InvalidReplicationFactor.Status(unable+
			"The target replication factor of %d cannot be reached because only %d broker(s) are registered.", factor, factor, total)
	}
	start := ch.random.IntN(len(live))
	assignment := make([][]proto.NodeID, count)
	for i := range assignment {
		if i > 0 && i%len(live) == 0 {
			ch.random.Shuffle(len(live), func(a, b int) { live[a], live[b] = live[b], live[a] })
		}
		for r := range factor {
			ring := live
			if r >= len(live) {
				ring = fenced
			}
			assignment[i] = append(assignment[i], ring[(start+i+r)%len(ring)])
		}
	}
	return assignment, proto.Status{}
}

const includes = "The manual partition assignment includes "

func (s *state) checkReplicas(replicas []proto.NodeID) proto.Status {
	invalid := proto.InvalidReplicaAssignment.Status
	if len(replicas) == 0 {
		return invalid(includes + "an empty replica list.")
	}
	for at, id := range replicas {
		if s.image.Broker(id) == nil {
			return invalid(includes+"broker %d, but no such broker is registered.", id)
		} else if slices.Contains(replicas[:at], id) {
			return invalid(includes+"the broker %d more than once.", id)
		}
	}
	return proto.Status{}
}

// checkAssignment checks a manual assignment of the partitions from number first on.
func (s *state) checkAssignment(assignment [][]proto.NodeID, first, factor int) proto.Status {
	invalid := proto.InvalidReplicaAssignment.Status
	for i, replicas := range assignment {
		if status := s.checkReplicas(replicas); status.Failed() {
			return status
		}
		if len(replicas) != factor {
			return invalid(includes+"a partition with %d replica(s), but this is not consistent with previous "+
				"partitions, which have %d replica(s).", len(replicas), factor)
		}
		if !slices.ContainsFunc(replicas, s.image.Active) {
			return invalid("All brokers specified in the manual partition assignment for partition %d "+
				"are fenced or in controlled shutdown.", first+i)
		}
	}
	return proto.Status{}
}

// assign returns the replicas of count new partitions: manual, if that is given and sound.
func (ch *change) assign(manual [][]proto.NodeID, first, count, factor int) ([][]proto.NodeID, proto.Status) {
	switch total := ch.partitions + ch.created; {
	case count > maxPartitionsPerRequest-ch.created:
		return nil, proto.PolicyViolation.Status(
			"Excessively large number of partitions per request. The limit is %d.", maxPartitionsPerRequest)
	case count > ch.maxPartitions-total:
		return nil, proto.PolicyViolation.Status(
			"The cluster has %d partitions, and %d more would pass its limit of %d.", total, count, ch.maxPartitions)
	case len(manual) > 0:
		return manual, ch.checkAssignment(manual, first, factor)
	}
	return ch.place(count, factor)
}
