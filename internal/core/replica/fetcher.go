package replica

import (
	"maps"
	"slices"
	"time"

	"github.com/glasslog/glasslog/internal/core/host"
	"github.com/glasslog/glasslog/internal/core/order"
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/record"
)

// fetcher is the follower's side of a fetch session: one request at a time to one leader,
// for all the partitions that this broker copies from it.
type fetcher struct {
	set    *Set
	leader proto.NodeID
	link   *host.Link

	session, sequence int64
	subscriptions     map[proto.TopicPartition]*subscription
	moved             []*subscription
	forgotten         []proto.TopicPartition

	timer    host.Timer // of the next send
	syncs    int        // that the next send waits for
	fetching bool
	woken    bool
}

// subscription is a replica following one leader in one epoch.
type subscription struct {
	fetcher *fetcher
	replica *Replica
	epoch   record.Epoch
	// moved means that the leader has yet to hear this position, so whatever it sends for
	// the partition meanwhile answers an older one.
	moved bool
}

func (s *Set) fetcherFor(leader proto.NodeID) *fetcher {
	f := s.fetchers[leader]
	if f == nil {
		f = &fetcher{set: s, leader: leader, subscriptions: map[proto.TopicPartition]*subscription{}}
		f.startSession()
		s.fetchers[leader] = f
	}
	return f
}

func (f *fetcher) startSession() {
	f.set.sessions++
	f.session, f.sequence, f.forgotten = f.set.sessions, 0, nil
	for _, name := range order.Sorted(maps.Keys(f.subscriptions), proto.ComparePartitions) {
		f.subscriptions[name].move()
	}
}

func (f *fetcher) add(r *Replica) {
	r.following = &subscription{fetcher: f, replica: r, epoch: r.state.LeaderEpoch}
	f.subscriptions[r.name] = r.following
	r.following.move()
	f.sendAfter(0)
}

func (f *fetcher) remove(r *Replica) {
	r.following = nil
	delete(f.subscriptions, r.name)
	f.forgotten = append(f.forgotten, r.name)
	if len(f.subscriptions) == 0 {
		f.sendAfter(0)
	}
}

func (s *subscription) move() {
	if !s.moved {
		s.moved = true
		s.fetcher.moved = append(s.fetcher.moved, s)
	}
}

func (s *subscription) ended() bool { return s.replica.following != s }

func (f *fetcher) sendAfter(delay time.Duration) {
	if f.timer != nil {
		f.timer.Stop()
	}
	f.timer = f.set.Env.After(delay, f.send)
}

func (f *fetcher) send() {
	f.moved = slices.DeleteFunc(f.moved, (*subscription).ended)
	switch {
	case f.syncs > 0:
	case len(f.subscriptions) == 0:
		f.disconnect()
		delete(f.set.fetchers, f.leader)
	case f.fetching:
		f.wake()
	case !f.awaitSyncs():
		f.fetch()
	}
}

func (f *fetcher) disconnect() {
	if f.link != nil {
		f.link.Close()
		f.link = nil
	}
}

// awaitSyncs holds the next fetch back until each position in it is as durable as the
// settings demand, since the leader takes a position as a promise.
func (f *fetcher) awaitSyncs() bool {
	for _, s := range f.moved {
		if s.replica.owesSync() {
			f.syncs++
			s.replica.sync(func() {
				if f.syncs--; f.syncs == 0 {
					f.sendAfter(0)
				}
			})
		}
	}
	return f.syncs > 0
}

func (f *fetcher) newRequest() *proto.ReplicaFetchRequest {
	return &proto.ReplicaFetchRequest{Follower: f.set.Self, BrokerEpoch: f.set.epoch, Session: f.session}
}

// wake cuts the waiting fetch short, so that a new partition need not sit it out.
func (f *fetcher) wake() {
	if f.woken || len(f.moved) == 0 {
		return
	}
	f.woken = true
	request := f.newRequest()
	request.Wake = true
	f.link.Call(request, f.set.settings.ReplicaSocketTimeout, func(proto.Response, error) {})
}

func (f *fetcher) fetch() {
	settings := f.set.settings
	request := f.newRequest()
	request.Sequence, request.Forget = f.sequence, f.forgotten
	request.MaxWaitMs = int32(settings.ReplicaFetchWait.Milliseconds())
	request.MaxBytes = int32(settings.ReplicaFetchResponseMaxBytes)
	request.PartitionMaxBytes = int32(settings.ReplicaFetchMaxBytes)
	for _, s := range f.moved {
		r := s.replica
		s.moved = false
		request.Positions = append(request.Positions, proto.ReplicaPosition{
			TopicPartition: r.name, TopicID: r.state.TopicID, LeaderEpoch: s.epoch,
			Offset: r.log.End(), LastEpoch: r.log.LastEpoch(),
			LogStartOffset: r.log.Start(), Cleaned: r.log.Cleaned(),
		})
	}
	f.sequence++
	f.moved, f.forgotten = f.moved[:0], nil
	f.fetching, f.woken = true, false
	if f.link == nil {
		f.link = host.NewLink(f.set.Env, f.set.image.Broker(f.leader).Address)
	}
	host.Ask(f.link, request, settings.ReplicaFetchWait+settings.ReplicaSocketTimeout, f.received)
}

func (f *fetcher) received(response *proto.ReplicaFetchResponse, err error) {
	f.fetching = false
	if err != nil {
		f.disconnect() // the leader may come back at another address
		// A reply breaks off if one of its partitions is cut or deleted meanwhile, which should
		// not hold up the others. So only a session that never worked is followed by a pause.
		pause := f.set.settings.ReplicaFetchBackoff
		if f.sequence > 1 {
			pause = 0
		}
		f.startSession()
		f.sendAfter(pause)
		return
	}
	for i := range response.Partitions {
		result := &response.Partitions[i]
		if s := f.subscriptions[result.TopicPartition]; s != nil && !s.moved {
			s.replica.follow(result)
		}
	}
	f.sendAfter(0)
}
