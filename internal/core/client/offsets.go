package client

import (
	"slices"

	"github.com/glasslog/glasslog/internal/core/host"
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/record"
)

// ListOffsets asks each partition's leader, and gives one result per query, in order. A
// partition that does not exist, or still has no leader at the timeout, fails alone.
func (a *Admin) ListOffsets(queries []proto.ListOffsetsPartition, done func([]proto.ListOffsetsResult, error)) {
	queries = slices.Clone(queries)
	s := &leaderSearch[proto.ListOffsetsResult]{
		done: done,
		request: func(indexes []int) proto.Request {
			return &proto.ListOffsetsRequest{Partitions: pickAll(queries, indexes)}
		},
		result: func(response proto.Response, at int) (proto.ListOffsetsResult, proto.Status) {
			result := response.(*proto.ListOffsetsResponse).Partitions[at]
			return result, result.Status
		},
		failed: func(tp proto.TopicPartition, status proto.Status) proto.ListOffsetsResult {
			return proto.ListOffsetsResult{TopicPartition: tp, Status: status, Offset: record.NoOffset, Timestamp: -1, LeaderEpoch: record.NoEpoch}
		},
	}
	for _, query := range queries {
		s.queries = append(s.queries, query.TopicPartition)
	}
	s.run(a)
}

// DeleteRecords moves log starts up, and gives its results as ListOffsets does.
func (a *Admin) DeleteRecords(wanted []proto.DeleteBefore, done func([]proto.DeleteRecordsResult, error)) {
	wanted = slices.Clone(wanted)
	s := &leaderSearch[proto.DeleteRecordsResult]{
		done: done,
		request: func(indexes []int) proto.Request {
			return &proto.DeleteRecordsRequest{TimeoutMs: int32(a.cluster.requestTimeout.Milliseconds()), Partitions: pickAll(wanted, indexes)}
		},
		result: func(response proto.Response, at int) (proto.DeleteRecordsResult, proto.Status) {
			result := response.(*proto.DeleteRecordsResponse).Partitions[at]
			return result, result.Status
		},
		failed: func(tp proto.TopicPartition, status proto.Status) proto.DeleteRecordsResult {
			return proto.DeleteRecordsResult{PartitionResult: proto.PartitionResult{TopicPartition: tp, Status: status}, LowWatermark: record.NoOffset}
		},
	}
	for _, before := range wanted {
		s.queries = append(s.queries, before.TopicPartition)
	}
	s.run(a)
}

func pickAll[T any](all []T, indexes []int) []T {
	picked := make([]T, len(indexes))
	for at, i := range indexes {
		picked[at] = all[i]
	}
	return picked
}

// leaderSearch works in rounds: it finds the leaders of the open queries, then asks them.
type leaderSearch[R any] struct {
	admin   *Admin
	queries []proto.TopicPartition
	request func(indexes []int) proto.Request
	// result picks one query's part of a response.
	result func(response proto.Response, at int) (R, proto.Status)
	failed func(proto.TopicPartition, proto.Status) R

	results  []R
	open     []int // indexes of the queries for the next round
	rounds   int
	asking   int
	deadline host.Time
	done     func([]R, error)
}

func (s *leaderSearch[R]) run(a *Admin) {
	s.admin, s.deadline, s.results = a, a.env.Now().Add(a.timeout), make([]R, len(s.queries))
	for i := range s.queries {
		s.open = append(s.open, i)
	}
	s.findLeaders(a.env.Now())
}

func (s *leaderSearch[R]) findLeaders(notBefore host.Time) {
	var topics []string
	for _, i := range s.open {
		topics = append(topics, s.queries[i].Topic)
	}
	slices.Sort(topics)
	request := &proto.MetadataRequest{Topics: slices.Compact(topics)}
	c := &call{request: request, broker: proto.NoNode, deadline: s.deadline, retryAt: notBefore}
	start(s.admin, c, func(response *proto.MetadataResponse, err error) {
		switch {
		case err == nil:
			s.askLeaders(response)
		case s.rounds > 0 && !s.admin.closed:
			s.done(s.results, nil)
		default:
			s.done(nil, err)
		}
	})
}

func (s *leaderSearch[R]) askLeaders(metadata *proto.MetadataResponse) {
	s.rounds++
	s.admin.cluster.apply(metadata)
	var leaders []proto.NodeID
	byLeader := map[proto.NodeID][]int{}
	open := s.open
	s.open = nil
	for _, i := range open {
		tp := s.queries[i]
		switch partitions := s.admin.cluster.partitions(tp.Topic); {
		case tp.Partition < 0 || int(tp.Partition) >= len(partitions):
			s.fail(i, proto.UnknownTopicOrPartition.Status("Partition %s does not exist.", tp), false)
		case partitions[tp.Partition].Leader == proto.NoNode:
			s.fail(i, proto.Status{Code: proto.LeaderNotAvailable}, true)
		default:
			leader := partitions[tp.Partition].Leader
			if byLeader[leader] == nil {
				leaders = append(leaders, leader)
			}
			byLeader[leader] = append(byLeader[leader], i)
		}
	}
	s.asking = len(leaders)
	for _, leader := range leaders {
		s.ask(leader, byLeader[leader])
	}
	s.endRound()
}

func (s *leaderSearch[R]) ask(leader proto.NodeID, indexes []int) {
	c := &call{request: s.request(indexes), broker: leader, once: true, deadline: s.deadline}
	start(s.admin, c, func(response proto.Response, err error) {
		for at, i := range indexes {
			status := proto.StatusOf(err, proto.NetworkException)
			if err == nil {
				s.results[i], status = s.result(response, at)
			}
			if status.Failed() {
				s.fail(i, status, status.Code.Retriable())
			}
		}
		s.asking--
		s.endRound()
	})
}

func (s *leaderSearch[R]) fail(i int, status proto.Status, again bool) {
	s.results[i] = s.failed(s.queries[i], status)
	if again {
		s.open = append(s.open, i)
	}
}

func (s *leaderSearch[R]) endRound() {
	switch env := s.admin.env; {
	case s.asking > 0:
	case len(s.open) == 0:
		s.done(s.results, nil)
	default:
		s.findLeaders(env.Now().Add(adminBackoff.after(env, s.rounds)))
	}
}
