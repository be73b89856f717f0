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
	s := &offsetSearch{admin: a, queries: slices.Clone(queries), deadline: a.env.Now().Add(a.timeout), done: done}
	s.results = make([]proto.ListOffsetsResult, len(queries))
	for i := range queries {
		s.open = append(s.open, i)
	}
	s.findLeaders(a.env.Now())
}

// offsetSearch works in rounds: it finds the leaders of the open queries, then asks them.
type offsetSearch struct {
	admin    *Admin
	queries  []proto.ListOffsetsPartition
	results  []proto.ListOffsetsResult
	open     []int // indexes of the queries for the next round
	rounds   int
	asking   int
	deadline host.Time
	done     func([]proto.ListOffsetsResult, error)
}

func (s *offsetSearch) findLeaders(notBefore host.Time) {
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

func (s *offsetSearch) askLeaders(metadata *proto.MetadataResponse) {
	s.rounds++
	s.admin.cluster.apply(metadata)
	var leaders []proto.NodeID
	byLeader := map[proto.NodeID][]int{}
	open := s.open
	s.open = nil
	for _, i := range open {
		tp := s.queries[i].TopicPartition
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

func (s *offsetSearch) ask(leader proto.NodeID, indexes []int) {
	request := &proto.ListOffsetsRequest{}
	for _, i := range indexes {
		request.Partitions = append(request.Partitions, s.queries[i])
	}
	c := &call{request: request, broker: leader, once: true, deadline: s.deadline}
	start(s.admin, c, func(response *proto.ListOffsetsResponse, err error) {
		for at, i := range indexes {
			status := proto.StatusOf(err, proto.NetworkException)
			if err == nil {
				s.results[i], status = response.Partitions[at], response.Partitions[at].Status
			}
			if status.Failed() {
				s.fail(i, status, status.Code.Retriable())
			}
		}
		s.asking--
		s.endRound()
	})
}

func (s *offsetSearch) fail(i int, status proto.Status, again bool) {
	s.results[i] = proto.ListOffsetsResult{
		TopicPartition: s.queries[i].TopicPartition, Status: status,
		Offset: record.NoOffset, Timestamp: -1, LeaderEpoch: record.NoEpoch,
	}
	if again {
		s.open = append(s.open, i)
	}
}

func (s *offsetSearch) endRound() {
	switch env := s.admin.env; {
	case s.asking > 0:
	case len(s.open) == 0:
		s.done(s.results, nil)
	default:
		s.findLeaders(env.Now().Add(adminBackoff.after(env, s.rounds)))
	}
}
