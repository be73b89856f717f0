package replica

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/glasslog/glasslog/internal/core/host"
	"github.com/glasslog/glasslog/internal/core/order"
	"github.com/glasslog/glasslog/internal/core/proto"
)

// feed is the leader's side of one follower's fetch session, over all their partitions.
type feed struct {
	set         *Set
	follower    proto.NodeID
	brokerEpoch proto.BrokerEpoch
	session     int64
	sequence    int64 // of the next request
	fetchedAt   host.Time

	cursors map[proto.TopicPartition]*cursor
	news    []*cursor // with something to tell, in turn, so that a busy one starves no other
	outside []*cursor // whose follower is not in the ISR

	waiting host.Call
	timer   host.Timer
	waking  bool
}

// ServeFollower handles a follower's fetch.
func (s *Set) ServeFollower(call host.Call, request *proto.ReplicaFetchRequest) {
	f := s.feedFor(request)
	switch {
	case f == nil || !request.Wake && request.Sequence != f.sequence:
		call.Reply(proto.Refuse(request, proto.Status{Code: proto.FetchSessionIDNotFound}))
	case request.Wake:
		f.answer()
		call.Reply(&proto.ReplicaFetchResponse{})
	default:
		f.answer()
		f.fetch(call, request)
	}
}

// feedFor returns the request's session, or nil if a later one has replaced it.
func (s *Set) feedFor(request *proto.ReplicaFetchRequest) *feed {
	if old := s.feeds[request.Follower]; old != nil {
		switch cmp.Or(cmp.Compare(request.BrokerEpoch, old.brokerEpoch), cmp.Compare(request.Session, old.session)) {
		case 0:
			return old
		case -1:
			return nil
		}
		for _, name := range order.Sorted(maps.Keys(old.cursors), proto.ComparePartitions) {
			old.forget(name)
		}
		old.answer()
	}
	f := &feed{
		set: s, follower: request.Follower, brokerEpoch: request.BrokerEpoch, session: request.Session,
		cursors: map[proto.TopicPartition]*cursor{},
	}
	s.feeds[request.Follower] = f
	return f
}

func (f *feed) fetch(call host.Call, request *proto.ReplicaFetchRequest) {
	f.sequence++
	f.fetchedAt = f.set.Env.Now()
	for _, name := range request.Forget {
		f.forget(name)
	}
	for _, position := range request.Positions {
		c := f.cursors[position.TopicPartition]
		if c == nil {
			c = &cursor{feed: f}
			f.cursors[position.TopicPartition] = c
		}
		c.move(position)
	}
	f.outside = slices.DeleteFunc(f.outside, func(c *cursor) bool {
		c.outside = c.replica != nil && !c.replica.inISR(f.follower)
		if c.outside {
			c.replica.considerJoining(c.follower)
		}
		return !c.outside
	})

	f.waiting = call
	if slices.ContainsFunc(f.news, (*cursor).urgent) {
		f.answer()
		return
	}
	f.timer = f.set.Env.After(time.Duration(request.MaxWaitMs)*time.Millisecond, f.answer)
}

func (f *feed) forget(name proto.TopicPartition) {
	if c := f.cursors[name]; c != nil {
		c.unbind()
		c.verdict = nil
		delete(f.cursors, name)
	}
}

// resume takes up a position that came before this broker knew that it leads.
func (f *feed) resume(name proto.TopicPartition) {
	if c := f.cursors[name]; c != nil && c.verdict == nil {
		c.move(c.position)
	}
}

// wake answers the waiting fetch once the inputs at hand, and their appends, are through.
func (f *feed) wake() {
	if f.waiting != nil && !f.waking {
		f.stopTimer()
		f.waking = true
		f.timer = f.set.Env.After(0, f.answer)
	}
}

func (f *feed) stopTimer() {
	if f.timer != nil {
		f.timer.Stop()
		f.timer = nil
	}
}

func (f *feed) answer() {
	call := f.waiting
	if call == nil {
		return
	}
	f.stopTimer()
	f.waiting, f.waking = nil, false
	request := call.Request().(*proto.ReplicaFetchRequest)
	response := &proto.ReplicaFetchResponse{}
	budget := &Budget{Left: min(int(request.MaxBytes), f.set.settings.FetchMaxBytes)}
	news := f.news
	f.news = nil
	host.Each(len(news), func(i int, next func()) {
		news[i].tell(int(request.PartitionMaxBytes), budget, response, next)
	}, func() { call.Reply(response) })
}
