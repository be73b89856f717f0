package cause

import (
	"slices"

	"github.com/glasslog/glasslog/internal/core/event"
	"github.com/glasslog/glasslog/internal/core/proto"
)

func (l Log) ofProducer(entry event.Entry) []int {
	switch e := entry.Event.(type) {
	case event.BatchRetried:
		causes := either(l.refusal(entry, e.Partition, e.Error), l.parted(entry.Source, nameOf(e.Broker), entry.AtMs-momentMs))
		if e.Error == proto.RequestTimedOut.String() {
			return either(causes, l.stalled(nameOf(e.Broker), entry.AtMs))
		}
		return causes
	case event.DeliveryFailed:
		if e.Cause == event.DeliveryDropped {
			return l.last(from(entry.Source, kind(event.TransactionFailed{})))
		}
		return either(l.refusal(entry, e.Partition, e.Error), l.leaderLost(e.Partition),
			l.cut(entry.Source, anyBroker, entry.AtMs-momentMs), l.life(entry.Source).last(from(entry.Source, retryOf(e.Partition))))
	case event.DuplicateDropped:
		return l.last(retryOf(e.Partition))
	case event.SequencesRestarted:
		return l.last(from(entry.Source, is(func(f event.DeliveryFailed) bool { return f.Partition == e.Partition })))
	case event.TransactionDecided:
		if e.Cause == event.DecisionTimedOut { // a lab's transactional id is its client's name, unless it is set
			return append(l.struck(e.TransactionalID, entry.AtMs-e.OpenMs), l.cut(e.TransactionalID, anyBroker, entry.AtMs)...)
		}
	case event.TransactionCompleted:
		return l.decision(e.TransactionalID)
	case event.MarkerDelayed:
		return append(l.decision(e.TransactionalID), l.ofWriteError(e.Partition, e.Code)...)
	case event.TransactionRefused:
		if e.Code == proto.ProducerFenced || e.Code == proto.InvalidProducerEpoch {
			return l.fencing(e.TransactionalID)
		}
	case event.TransactionFailed:
		if e.Fatal {
			return l.life(entry.Source).fencing(e.TransactionalID)
		}
	}
	return nil
}

func retryOf(tp proto.TopicPartition) func(event.Entry) bool {
	return is(func(r event.BatchRetried) bool { return r.Partition == tp })
}

// refusal returns the answer with an error that a producer has just acted on.
func (l Log) refusal(reaction event.Entry, tp proto.TopicPartition, code string) []int {
	return l.life(reaction.Source).last(func(entry event.Entry) bool {
		switch e := entry.Event.(type) {
		case event.WriteRefused:
			return e.Partition == tp && e.Code.String() == code
		case event.WriteUnconfirmed:
			return e.Partition == tp && e.Code.String() == code
		case event.RefusalInjected:
			return e.From == reaction.Source && e.Code.String() == code
		}
		return false
	})
}

func (l Log) decision(transactionalID string) []int {
	return l.last(is(func(d event.TransactionDecided) bool { return d.TransactionalID == transactionalID }))
}

// fencing returns what last put a transactional id's producer out of date.
func (l Log) fencing(id string) []int {
	return l.last(func(entry event.Entry) bool {
		claimed, _ := entry.Event.(event.TransactionalIDClaimed)
		decided, _ := entry.Event.(event.TransactionDecided)
		return claimed.TransactionalID == id && claimed.TakenOver ||
			decided.TransactionalID == id && (decided.Cause == event.DecisionTimedOut || decided.Cause == event.DecisionFenced)
	})
}

func (l Log) ofGroup(entry event.Entry) []int {
	switch e := entry.Event.(type) {
	case event.MemberRemoved:
		return l.ofRemoval(e, entry.AtMs)
	case event.RebalanceStarted:
		switch e.Cause {
		case event.RebalanceRemoved:
			return l.removal(e.Group, e.Member)
		case event.RebalanceJoined:
			client := event.MemberName(e.Member)
			return l.last(func(entry event.Entry) bool {
				lost, _ := entry.Event.(event.PartitionsRevoked)
				return entry.Source == client && lost.Lost || entry.Event == event.Event(event.ProcessStarted{Who: client})
			})
		}
	case event.GenerationFormed:
		return l.rebalance(e.Group, e.Generation)
	case event.RebalanceCompleted:
		return l.rebalance(e.Group, e.Generation)
	case event.PartitionsAssigned:
		return l.rebalance(e.Group, e.Generation)
	case event.PartitionsRevoked:
		if e.Lost {
			return l.expulsion(e.Group, entry.Source)
		}
		return either(l.life(entry.Source).closing(entry.Source), l.rebalancing(e.Group))
	case event.CommitRefused:
		return either(l.removal(e.Group, e.Member), l.rebalancing(e.Group))
	case event.CommitFailed:
		answer := l.life(entry.Source).last(func(before event.Entry) bool {
			refused, _ := before.Event.(event.CommitRefused)
			injected, _ := before.Event.(event.RefusalInjected)
			return refused.Group == e.Group && refused.Code.String() == e.Error || injected.From == entry.Source && injected.Code.String() == e.Error
		})
		if e.Error == proto.UnknownMemberID.String() {
			return either(l.expulsion(e.Group, entry.Source), answer)
		}
		if e.Error == proto.CoordinatorNotAvailable.String() || e.Error == proto.RequestTimedOut.String() {
			answer = either(answer, l.life(entry.Source).last(from(entry.Source, kind(event.CoordinatorLost{}))))
		}
		return either(answer, l.cut(entry.Source, anyBroker, entry.AtMs-momentMs))
	case event.CoordinatorLost:
		return l.parted(entry.Source, nameOf(e.Broker), entry.AtMs-momentMs)
	case event.PositionReset:
		if e.From < 0 {
			return l.last(is(func(r event.OffsetsRemoved) bool { return r.Topic == e.Partition.Topic }))
		}
		return either(l.deletion(e.Partition, e.From), l.election(e.Partition))
	case event.TruncationNoticed:
		return l.election(e.Partition)
	case event.OffsetsRemoved:
		if !e.Expired {
			return l.last(is(func(d event.TopicDeleted) bool { return d.Topic == e.Topic }))
		}
	}
	return nil
}

func (l Log) ofRemoval(e event.MemberRemoved, atMs int64) (causes []int) {
	for _, client := range l.clientsBehind(e.Group, e.Member) {
		life := l.life(client)
		overdue := life.sinceLast(from(client, kind(event.PartitionsAssigned{}))).last(from(client, kind(event.PollOverdue{})))
		switch e.Cause {
		case event.RemovalLeft:
			causes = append(causes, either(overdue, life.closing(client))...)
		case event.RemovalSession, event.RemovalNoJoin, event.RemovalNoSync:
			// It fell silent up to a timeout ago, or before the rebalance that its restart set off.
			since := atMs - e.TimeoutMs - momentMs
			causes = append(causes, either(l.struck(client, since), overdue, l.cut(client, anyBroker, since))...)
		}
	}
	return causes
}

// clientsBehind returns the process that a member id is named after. If the id is named after
// none, as a static member's is, it may be any of the group's.
func (l Log) clientsBehind(group, member string) (clients []string) {
	name := event.MemberName(member)
	for _, entry := range l.Events {
		if started, ok := entry.Event.(event.ProcessStarted); ok && started.Who == name {
			return []string{name}
		}
		if a, ok := entry.Event.(event.PartitionsAssigned); ok && a.Group == group && !slices.Contains(clients, entry.Source) {
			clients = append(clients, entry.Source)
		}
	}
	if slices.Contains(clients, name) {
		return []string{name}
	}
	return clients
}

func (l Log) removal(group, member string) []int {
	return l.last(is(func(r event.MemberRemoved) bool { return r.Group == group && r.Member == member }))
}

// expulsion returns what has put a client out of its group since it was last assigned partitions.
func (l Log) expulsion(group, client string) []int {
	l = l.life(client).sinceLast(from(client, kind(event.PartitionsAssigned{})))
	return either(l.last(from(client, kind(event.PollOverdue{}))),
		l.last(is(func(r event.MemberRemoved) bool { return r.Group == group && event.MemberName(r.Member) == client })))
}

// rebalance returns what began the rebalance that led to a generation, and the last eviction
// that it waited for.
func (l Log) rebalance(group string, generation proto.Generation) []int {
	started := l.last(is(func(s event.RebalanceStarted) bool { return s.Group == group && s.Generation == generation-1 }))
	if len(started) == 0 {
		return nil
	}
	l = l.since(started[0])
	if formed := l.first(is(func(f event.GenerationFormed) bool { return f.Group == group })); len(formed) > 0 {
		l = l.Before(formed[0])
	}
	return append(started, l.last(is(func(r event.MemberRemoved) bool { return r.Group == group }))...)
}

// rebalancing returns what began a group's rebalance, if that is under way.
func (l Log) rebalancing(group string) []int {
	return l.sinceLast(is(func(c event.RebalanceCompleted) bool { return c.Group == group })).
		last(is(func(s event.RebalanceStarted) bool { return s.Group == group }))
}
