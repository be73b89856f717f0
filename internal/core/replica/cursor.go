package replica

import (
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/record"
)

// cursor is a follower's position in one partition of a feed.
//
// It is bound to a replica only while this broker leads in the very epoch that the follower
// named. Otherwise it rests, gets no data and counts for nothing, until the metadata reaches
// whichever of the two is behind. That fences by epoch without a round of errors and back-off.
type cursor struct {
	feed     *feed
	position proto.ReplicaPosition
	replica  *Replica
	follower *follower
	// verdict, once sent, takes the partition out of the session.
	verdict *proto.ReplicaFetchResult

	// knownStart is the highest log start that the follower has, or has been told of.
	knownStart record.Offset

	queued    bool // in feed.news
	outside   bool // in feed.outside
	throttled bool // waiting at the leader's throttle
}

func (c *cursor) move(position proto.ReplicaPosition) {
	c.unbind()
	c.position, c.verdict, c.knownStart = position, nil, position.LogStartOffset
	r := c.feed.set.replicas[position.TopicPartition]
	if r == nil || r.leading == nil || r.leading.epoch != position.LeaderEpoch || r.state.TopicID != position.TopicID {
		return
	}
	f := r.leading.follower(c.feed.follower)
	if f == nil {
		return
	}
	// A log that has diverged says nothing about how much of this one it holds.
	if c.verdict = r.judge(f.id, position); c.verdict != nil {
		c.notify()
		return
	}
	c.replica, c.follower, f.cursor = r, f, c
	f.brokerEpoch = c.feed.brokerEpoch
	f.noteFetch(position.Offset, r.log.End(), c.feed.fetchedAt)
	c.watchIfOutsideISR()
	c.notify()
	r.noteBounds(f, position)
	r.advance()
}

// judge returns nil if a follower's log is a prefix of the leader's, and otherwise what to tell it.
func (r *Replica) judge(follower proto.NodeID, position proto.ReplicaPosition) *proto.ReplicaFetchResult {
	if position.LastEpoch != record.NoEpoch && position.Offset >= r.log.Start() {
		end := r.log.EpochEnd(position.LastEpoch)
		if end.Epoch < position.LastEpoch || end.EndOffset < position.Offset {
			return &proto.ReplicaFetchResult{FetchResult: r.emptyResult(), Diverging: new(end)}
		}
	}
	status := r.checkRange(position.Offset)
	if position.Offset == r.log.Start() && !r.inISR(follower) && !r.knowsEpoch(position.LastEpoch) {
		// What it holds was deleted here, so nothing shows whether that was ever committed.
		status = proto.Status{Code: proto.OffsetOutOfRange}
	}
	if status.Failed() {
		verdict := &proto.ReplicaFetchResult{FetchResult: r.emptyResult()}
		verdict.Status = status
		return verdict
	}
	return nil
}

// knowsEpoch reports whether the log reaches back to an epoch, if there is one.
func (r *Replica) knowsEpoch(epoch record.Epoch) bool {
	epochs := r.log.Epochs()
	return epoch == record.NoEpoch || len(epochs) > 0 && epochs[0].Epoch <= epoch
}

func (c *cursor) unbind() {
	if c.follower != nil {
		c.follower.cursor = nil
	}
	c.replica, c.follower = nil, nil
}

func (c *cursor) watchIfOutsideISR() {
	if !c.outside && !c.replica.inISR(c.follower.id) {
		c.outside = true
		c.feed.outside = append(c.feed.outside, c)
	}
}

// urgent reports whether the follower has work to do. As in Kafka, a new high watermark
// alone waits for the fetch to run its time.
func (c *cursor) urgent() bool {
	if c.replica != nil && c.knownStart < c.replica.log.Start() {
		return true
	}
	return c.verdict != nil || c.replica != nil && c.position.Offset < c.replica.log.End() && !c.replica.withholds(c.follower)
}

func (c *cursor) notify() {
	if !c.queued {
		c.queued = true
		c.feed.news = append(c.feed.news, c)
	}
	if c.urgent() {
		c.feed.wake()
	}
	c.awaitThrottle()
}

// tell adds the partition's news to a response.
func (c *cursor) tell(maxBytes int, budget *Budget, response *proto.ReplicaFetchResponse, done func()) {
	c.queued = false
	add := func(result proto.ReplicaFetchResult) {
		response.Partitions = append(response.Partitions, result)
		if result.Failed() || result.Diverging != nil {
			c.feed.forget(result.TopicPartition)
		}
		done()
	}
	r := c.replica
	if c.verdict != nil {
		add(*c.verdict)
		return
	}
	if r == nil {
		done()
		return
	}
	c.knownStart = r.log.Start()
	until, inSync := r.log.End(), r.sending == nil || r.inISR(c.follower.id)
	if !inSync {
		maxBytes = int(min(int64(maxBytes), r.sending.slice()))
		if r.sending.exceeded() {
			until = c.position.Offset
		}
	}
	r.read(c.position.Offset, until, maxBytes, budget, func(result proto.FetchResult, next record.Offset) {
		if r.sending != nil {
			r.sending.count(result.Batches.Span.Len, inSync)
			c.awaitThrottle()
		}
		if result.Batches.Len() == 0 && c.urgent() {
			c.notify() // the reply is full: this partition goes early in the next
		}
		result.Batches.Span.Volatile = next > r.highWatermark
		add(proto.ReplicaFetchResult{FetchResult: result, CleanedEverywhere: r.cleanedEverywhere()})
	})
}
