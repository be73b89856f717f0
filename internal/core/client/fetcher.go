package client

import (
	"fmt"
	"slices"

	"github.com/glasslog/glasslog/internal/core/event"
	"github.com/glasslog/glasslog/internal/core/producers"
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/record"
)

// query is a cursor as it stood when a request about it was made.
type query struct {
	*cursor
	movesThen int
	leader    proto.NodeID
	epoch     record.Epoch
}

// source is a leader that is ready, and what its partitions need next.
type source struct {
	peer                    *peer
	locate, validate, fetch []query
	// wait holds the fetch back. It would leave out a partition that is about to need one,
	// and could keep that waiting for the whole of fetch.max.wait.ms.
	wait bool
}

// sendRequests sends each leader what its partitions need, and fetches only if told to.
func (c *Consumer) sendRequests(fetch bool) {
	if c.group != nil {
		c.group.restore()
	}
	for _, topic := range c.wholeTopics() {
		if len(c.cluster.partitions(topic)) == 0 {
			c.cluster.refresh()
		}
	}
	for _, s := range c.sources() {
		if len(s.locate) > 0 {
			c.locate(s.peer, s.locate)
		}
		if len(s.validate) > 0 {
			c.validate(s.peer, s.validate)
		}
		if fetch && len(s.fetch) > 0 && !s.wait && !slices.Contains(c.fetching, s.peer) {
			c.fetch(s.peer, s.fetch)
		}
	}
}

func (c *Consumer) sources() (sources []source) {
	for _, cur := range c.cursors {
		if cur.fault != nil || cur.lookup.committed || cur.paused && cur.offset != record.NoOffset || !c.alarm.passed(cur.retryAt) {
			continue
		}
		leader, partition := c.cluster.leader(cur.TopicPartition)
		if leader == nil {
			continue
		}
		at := slices.IndexFunc(sources, func(s source) bool { return s.peer == leader })
		if at < 0 {
			at, sources = len(sources), append(sources, source{peer: leader})
		}
		s := &sources[at]
		if cur.asking != nil && cur.asking != leader {
			// The old leader may take a whole request timeout to say nothing.
			cur.asking, cur.moves = nil, cur.moves+1
		}
		if cur.asking != nil || !cur.empty() {
			s.wait = true
			continue
		}
		if id := c.cluster.topics[cur.Topic].ID; id != cur.topicID {
			if cur.topicID != (proto.UUID{}) {
				cur.readEpoch = record.NoEpoch // the topic was made again, and its epochs started over
			}
			cur.topicID = id
		}
		q := query{cur, cur.moves, partition.Leader, partition.LeaderEpoch}
		switch {
		case cur.offset == record.NoOffset:
			s.locate, s.wait = append(s.locate, q), true
		case cur.readEpoch > q.epoch:
			// The group has read from a later leader than this one, which would disown the position.
			c.cluster.refresh()
		case cur.readEpoch != record.NoEpoch && cur.checkedEpoch < q.epoch:
			s.validate, s.wait = append(s.validate, q), true
		default:
			s.fetch = append(s.fetch, q)
		}
	}
	return sources
}

// conclude deals with a reply: with its failures itself, and with the rest through accept.
func (c *Consumer) conclude(queries []query, err error, status func(i int) proto.Status, accept func(i int, q query)) {
	c.alarm.soon()
	for i, q := range queries {
		if q.moves != q.movesThen {
			continue
		}
		q.asking = nil
		outcome := proto.StatusOf(err, proto.NetworkException)
		if err == nil {
			outcome = status(i)
		}
		switch {
		case !outcome.Failed():
			q.failures = 0
			accept(i, q)
		case outcome.Code == proto.OffsetOutOfRange:
			c.resetByPolicy(q.cursor, q.offset, failure(outcome.Code, "Fetch position %d is out of range.", q.offset))
		case outcome.Code.Retriable() || outcome.Code == proto.BrokerNotAvailable:
			q.failures++
			q.retryAt = c.env.Now().Add(c.cluster.retry.after(c.env, q.failures))
			c.cluster.refresh()
		default:
			q.stop(q.offset, outcome.Err())
		}
	}
}

func (c *Consumer) locate(leader *peer, queries []query) {
	request := &proto.ListOffsetsRequest{ReadCommitted: c.config.ReadCommitted}
	for _, q := range queries {
		q.asking = leader
		request.Partitions = append(request.Partitions,
			proto.ListOffsetsPartition{TopicPartition: q.TopicPartition, Timestamp: q.lookup.edge, LeaderEpoch: &q.epoch})
	}
	ask(leader, request, c.config.RequestTimeout, func(response *proto.ListOffsetsResponse, err error) {
		c.conclude(queries, err, func(i int) proto.Status { return response.Partitions[i].Status }, func(i int, q query) {
			q.offset = response.Partitions[i].Offset
			if q.offset == record.NoOffset {
				q.lookup.edge = proto.LatestTimestamp // no record is recent enough
			} else if q.lookup.byPolicy {
				c.env.Emit(event.PositionReset{
					Partition: q.TopicPartition, From: q.lookup.from, To: q.offset, Policy: c.config.AutoOffsetReset,
				})
			}
		})
	})
}

// validate asks a new leader whether its log holds what was last read.
func (c *Consumer) validate(leader *peer, queries []query) {
	request := &proto.OffsetForLeaderEpochRequest{}
	for _, q := range queries {
		q.asking = leader
		request.Partitions = append(request.Partitions,
			proto.EpochQuery{TopicPartition: q.TopicPartition, Epoch: q.readEpoch, LeaderEpoch: &q.epoch})
	}
	ask(leader, request, c.config.RequestTimeout, func(response *proto.OffsetForLeaderEpochResponse, err error) {
		c.conclude(queries, err, func(i int) proto.Status { return response.Partitions[i].Status }, func(i int, q query) {
			c.validated(q, response.Partitions[i].EpochEnd)
		})
	})
}

func (c *Consumer) validated(q query, end proto.EpochEnd) {
	q.checkedEpoch = q.epoch
	if end.EndOffset >= q.offset {
		return
	}
	if end.EndOffset < 0 {
		c.resetByPolicy(q.cursor, q.offset, fmt.Errorf("%w: the leader does not know epoch %d", ErrTruncated, q.readEpoch))
		return
	}
	rewind := c.config.AutoOffsetReset != "none"
	c.env.Emit(event.TruncationNoticed{
		Partition: q.TopicPartition, Leader: q.leader, Position: q.offset, End: end.EndOffset, Rewound: rewind,
	})
	if !rewind {
		q.stop(end.EndOffset, fmt.Errorf("%w: the position is %d, but the log diverges from what was read at offset %d",
			ErrTruncated, q.offset, end.EndOffset))
		return
	}
	q.offset, q.readEpoch = end.EndOffset, end.Epoch
}

func (c *Consumer) fetch(leader *peer, queries []query) {
	// The first partitions can use up fetch.max.bytes, so they take turns at being first.
	first := c.env.Rand().IntN(len(queries))
	queries = slices.Concat(queries[first:], queries[:first])
	request := &proto.FetchRequest{
		MaxWaitMs:     clamp32(c.config.FetchMaxWait.Milliseconds()),
		MinBytes:      clamp32(c.config.FetchMinBytes),
		MaxBytes:      clamp32(c.config.FetchMaxBytes),
		Partitions:    make([]proto.FetchPartition, len(queries)),
		ReadCommitted: c.config.ReadCommitted,
	}
	for i, q := range queries {
		q.asking = leader
		request.Partitions[i] = proto.FetchPartition{
			TopicPartition: q.TopicPartition, Offset: q.offset,
			MaxBytes: clamp32(c.config.MaxPartitionFetchBytes), LeaderEpoch: &queries[i].epoch,
		}
	}
	c.fetching = append(c.fetching, leader)
	ask(leader, request, c.config.RequestTimeout+c.config.FetchMaxWait, func(response *proto.FetchResponse, err error) {
		c.fetching = slices.DeleteFunc(c.fetching, func(p *peer) bool { return p == leader })
		c.conclude(queries, err, func(i int) proto.Status { return response.Partitions[i].Status }, func(i int, q query) {
			q.checkedEpoch = q.epoch
			if batches := &response.Partitions[i].Batches; len(batches.Bytes) > 0 {
				// If some batch is bad, each is checked as it is reached, to save those before it.
				q.buffer = buffer{data: batches.Bytes, verified: batches.Check() == nil, filter: producers.NewFilter(response.Partitions[i].Aborted)}
				if !q.paused {
					c.buffered = append(c.buffered, q.cursor)
				}
			}
		})
	})
}
