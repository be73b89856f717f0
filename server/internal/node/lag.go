package node

import (
	"context"
	"time"

	"github.com/glasslog/glasslog/internal/core/broker"
	"github.com/glasslog/glasslog/internal/core/group"
	"github.com/glasslog/glasslog/internal/core/host"
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/record"
	"github.com/glasslog/glasslog/server/internal/metrics"
)

const (
	// lagLimit is how long a scrape waits for the leaders.
	lagLimit       = 2 * time.Second
	offsetsPerTurn = 2000
)

type watermarks = map[proto.TopicPartition]record.Offset

// groupsWithEnds returns the groups that the node coordinates and the ends of what they read, or
// nil if its loop is stuck.
func (n *node) groupsWithEnds() *metrics.Groups {
	ctx, cancel := context.WithTimeout(context.Background(), lookLimit+lagLimit)
	defer cancel()
	m := n.broker
	groups := readOnLoop(ctx, m, func(done func(*metrics.Groups)) { tallyGroups(m, done) })
	if groups == nil {
		return nil
	}
	wanted := map[proto.TopicPartition]bool{}
	for _, tally := range groups.All {
		for _, committed := range tally.Committed {
			wanted[committed.TopicPartition] = true
		}
	}
	if ends := readOnLoop(ctx, m, func(done func(*watermarks)) { n.findEnds(wanted, done) }); ends != nil {
		groups.Ends = *ends
	}
	return groups
}

// tallyGroups runs on the broker's loop, a turn at a time, so that requests get through meanwhile.
func tallyGroups(m *machine, done func(*metrics.Groups)) {
	groups, coordinator := &metrics.Groups{}, broker.GroupsOf(m.engine.(*broker.Broker))
	var names []string
	if coordinator != nil {
		names = group.Names(coordinator)
	}
	var turn func()
	turn = func() {
		for work := 0; len(names) > 0 && work < offsetsPerTurn; names = names[1:] {
			if tally, here := group.TallyOf(coordinator, names[0]); here {
				groups.All, work = append(groups.All, tally), work+1+len(tally.Committed)
			}
		}
		if len(names) > 0 {
			m.loop.Post(turn)
			return
		}
		done(groups)
	}
	turn()
}

// findEnds runs on the broker's loop. It asks only leaders, since a follower that is cut off would
// make any lag look small, and over links of its own, since a timeout fails all that a link carries.
func (n *node) findEnds(partitions map[proto.TopicPartition]bool, done func(*watermarks)) {
	m := n.broker
	image := broker.ImageOf(m.engine.(*broker.Broker))
	requests := map[proto.NodeID]*proto.ListOffsetsRequest{}
	for name := range partitions {
		if p := image.Topic(name.Topic).Partition(name.Partition); p != nil && image.Active(p.Leader) {
			if requests[p.Leader] == nil {
				requests[p.Leader] = &proto.ListOffsetsRequest{}
			}
			r := requests[p.Leader]
			r.Partitions = append(r.Partitions, proto.ListOffsetsPartition{TopicPartition: name, Timestamp: proto.LatestTimestamp})
		}
	}
	ends, owed := watermarks{}, len(requests)+1
	take := func(response proto.Response) {
		if listed, ok := response.(*proto.ListOffsetsResponse); ok {
			for _, p := range listed.Partitions {
				if !p.Failed() {
					ends[p.TopicPartition] = p.Offset
				}
			}
		}
		if owed--; owed == 0 {
			done(&ends)
		}
	}
	for leader, request := range requests {
		if leader == n.ID {
			call := &localCall{request: request}
			call.finish = func() { take(call.response) }
			m.Handle(call)
			continue
		}
		link := host.NewLink(m.loop, image.Broker(leader).Address)
		link.Call(request, lagLimit, func(response proto.Response, _ error) { // a metric counts what stays unknown
			link.Close()
			take(response)
		})
	}
	take(nil)
}
