package cause

import (
	"slices"

	"github.com/glasslog/glasslog/internal/core/event"
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/record"
)

// Of returns the indexes of the events that led straight to one. They all came before it.
func (l Log) Of(index int) []int {
	entry, past := l.At(index).Entry, l.Before(index)
	return either(past.ofController(entry), past.ofBroker(entry), past.ofProducer(entry), past.ofGroup(entry))
}

func (l Log) ofController(entry event.Entry) []int {
	switch e := entry.Event.(type) {
	case event.ControllerElected:
		return l.sinceLast(kind(e)).controllersStruck()
	case event.BrokerRegistered:
		started := l.last(is(func(s event.ProcessStarted) bool { return s.Who == nameOf(e.Broker) && !s.Thawed }))
		if e.Unclean && len(started) > 0 {
			return append(started, l.struck(nameOf(e.Broker), l.At(started[0]).AtMs)...)
		}
		return started
	case event.BrokerFenced:
		if e.Cause == event.SessionExpired || e.Cause == event.Unreachable {
			since := entry.AtMs - e.SessionTimeoutMs
			return either(l.struck(nameOf(e.Broker), since), l.cut(nameOf(e.Broker), anyController, since))
		}
		return l.named(e.Cause, proto.TopicPartition{}, e.Broker)
	case event.BrokerUnfenced:
		return l.sinceLast(is(func(u event.BrokerUnfenced) bool { return u == e })).recovery(e.Broker)
	case event.LeaderElected:
		causes := l.named(e.Cause, e.Partition, e.Previous)
		if e.Previous == proto.NoNode {
			return append(causes, l.leaderLost(e.Partition)...)
		}
		return causes
	case event.LeaderLost:
		return l.named(e.Cause, e.Partition, e.Previous)
	case event.ISRChanged:
		moved := proto.NoNode
		for _, broker := range slices.Concat(e.From, e.To) {
			if slices.Contains(e.From, broker) != slices.Contains(e.To, broker) {
				moved = broker
			}
		}
		return l.named(e.Cause, e.Partition, moved)
	case event.ReassignmentEnded:
		return l.reassignment(e.Partition)
	case event.MetadataTailCut:
		return l.crash(entry.Source)
	}
	return nil
}

// named finds the event that a controller's Cause stands for, in a change that concerns a broker.
func (l Log) named(c event.Cause, tp proto.TopicPartition, broker proto.NodeID) []int {
	switch c {
	case event.SessionExpired, event.Unreachable:
		return l.last(kind(event.BrokerFenced{}))
	case event.UncleanRestart:
		return l.last(kind(event.BrokerRegistered{}))
	case event.BrokerReturned:
		return l.last(kind(event.BrokerUnfenced{}))
	case event.ControlledShutdown:
		return l.last(is(func(f event.FaultInjected) bool { return f.Fault == event.Stop && f.Who == nameOf(broker) }))
	case event.LeaderProposed:
		return l.last(func(entry event.Entry) bool {
			out, _ := entry.Event.(event.FollowerLagging)
			in, _ := entry.Event.(event.FollowerCaughtUp)
			return out.Partition == tp && out.Follower == broker || in.Partition == tp && in.Follower == broker
		})
	case event.SettingChanged:
		return l.last(kind(event.ConfigChanged{}))
	case event.Reassigned:
		return l.reassignment(tp)
	}
	return nil
}

func (l Log) ofBroker(entry event.Entry) []int {
	switch e := entry.Event.(type) {
	case event.FollowerLagging:
		follower := nameOf(e.Follower)
		return append(l.parted(follower, entry.Source, entry.AtMs-e.BehindMs), l.slowDisk(follower)...)
	case event.FollowerCaughtUp:
		if left := l.leftISR(e.Partition, e.Follower); len(left) > 0 {
			return l.since(left[0]).recovery(e.Follower)
		}
		return l.last(is(func(r event.ReassignmentStarted) bool {
			return r.Partition == e.Partition && slices.Contains(r.Adding, e.Follower)
		}))
	case event.LogTruncated:
		return l.election(e.Partition)
	case event.LogReset:
		return l.deletion(e.Partition, e.OldEnd)
	case event.TailCut:
		return l.crash(nameOf(e.Broker))
	case event.DamageFound:
		return l.last(is(func(x event.BitFlipped) bool {
			return x.Partition == e.Partition && x.Broker == e.Broker && x.From < e.To && x.To > e.From
		}))
	case event.DamageRepaired:
		return l.damage(e.Partition, e.Broker, e.From)
	case event.RepairDelayed:
		return l.damage(e.Partition, e.Broker, e.From)
	case event.WriteRefused:
		if e.Code == proto.KafkaStorageError {
			return l.badDisk(entry.Source)
		}
		return l.ofWriteError(e.Partition, e.Code)
	case event.WriteUnconfirmed:
		if e.Code == proto.RequestTimedOut {
			return l.stalled(entry.Source, entry.AtMs)
		}
		return l.ofWriteError(e.Partition, e.Code)
	case event.ReplicaRemoved:
		return l.last(func(entry event.Entry) bool {
			moved, _ := entry.Event.(event.ReassignmentEnded)
			return moved.Partition == e.Partition || entry.Event == event.Event(event.TopicDeleted{Topic: e.Partition.Topic})
		})
	case event.RecordsDeleted:
		if e.Following {
			return l.deletion(e.Partition, e.To-1)
		}
	case event.CoordinatorLoaded:
		return l.last(is(func(x event.LeaderElected) bool { return x.Partition == e.Partition && x.Epoch == e.Epoch }))
	case event.DiskFailed:
		return l.badDisk(entry.Source)
	case event.ControllerUnreachable:
		return either(l.cut(entry.Source, anyController, entry.AtMs), l.sinceLast(kind(event.ControllerElected{})).controllersStruck())
	case event.ProcessHalted:
		return l.life(e.Who).last(from(e.Who, kind(event.DiskFailed{}, event.TransactionFailed{}, event.TruncationNoticed{})))
	case event.ProcessStopped:
		return l.life(e.Who).closing(e.Who)
	}
	return nil
}

func (l Log) damage(tp proto.TopicPartition, broker proto.NodeID, from record.Offset) []int {
	return l.last(is(func(e event.DamageFound) bool { return e.Partition == tp && e.Broker == broker && e.From == from }))
}

func (l Log) ofWriteError(tp proto.TopicPartition, code proto.ErrorCode) []int {
	switch code {
	case proto.NotEnoughReplicas, proto.NotEnoughReplicasAfterAppend:
		return l.last(is(func(c event.ISRChanged) bool { return c.Partition == tp }))
	case proto.NotLeaderOrFollower:
		return l.last(func(entry event.Entry) bool {
			elected, _ := entry.Event.(event.LeaderElected)
			lost, _ := entry.Event.(event.LeaderLost)
			return elected.Partition == tp || lost.Partition == tp
		})
	}
	return nil
}

// sinceLast leaves out the events before the latest that matches, if any does.
func (l Log) sinceLast(matches func(event.Entry) bool) Log {
	if found := l.last(matches); len(found) > 0 {
		return l.since(found[0])
	}
	return l
}

// life leaves out what happened before a process last started.
func (l Log) life(who string) Log {
	return l.sinceLast(is(func(s event.ProcessStarted) bool { return s.Who == who && !s.Thawed }))
}

// closing returns what made a process stop cleanly.
func (l Log) closing(who string) []int {
	return l.last(func(entry event.Entry) bool {
		threw, _ := entry.Event.(event.HandlerThrew)
		return threw.Who == who && !threw.Swallowed || entry.Event == event.Event(event.FaultInjected{Who: who, Fault: event.Stop})
	})
}

func (l Log) crash(who string) []int {
	return l.last(is(func(f event.FaultInjected) bool {
		return f.Who == who && (f.Fault == event.PowerCut || f.Fault == event.Wipe)
	}))
}

func (l Log) election(tp proto.TopicPartition) []int {
	return l.last(is(func(e event.LeaderElected) bool { return e.Partition == tp }))
}

// leaderLost returns the event that left a partition without a leader, if it still has none.
func (l Log) leaderLost(tp proto.TopicPartition) []int {
	return l.sinceLast(is(func(e event.LeaderElected) bool { return e.Partition == tp })).
		last(is(func(e event.LeaderLost) bool { return e.Partition == tp }))
}

// leftISR returns the change that took a broker out of an ISR, if it is still out.
func (l Log) leftISR(tp proto.TopicPartition, broker proto.NodeID) []int {
	return l.sinceLast(is(func(c event.ISRChanged) bool { return c.Partition == tp && slices.Contains(c.To, broker) })).
		last(is(func(c event.ISRChanged) bool {
			return c.Partition == tp && slices.Contains(c.From, broker) && !slices.Contains(c.To, broker)
		}))
}

func (l Log) reassignment(tp proto.TopicPartition) []int {
	return l.last(is(func(r event.ReassignmentStarted) bool { return r.Partition == tp }))
}

// deletion returns the first event that deleted an offset from the start of any replica.
func (l Log) deletion(tp proto.TopicPartition, offset record.Offset) []int {
	return l.first(func(entry event.Entry) bool {
		expired, _ := entry.Event.(event.SegmentsExpired)
		deleted, _ := entry.Event.(event.RecordsDeleted)
		return expired.Partition == tp && offset < expired.To || deleted.Partition == tp && offset < deleted.To
	})
}
