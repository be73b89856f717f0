package survey

import (
	"context"
	"slices"

	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/view"
)

// holding names one broker's replica of a partition.
type holding struct {
	proto.TopicPartition
	broker proto.NodeID
}

func (s *Surveyor) holdings(ctx context.Context, c *Cluster, answers map[member]*proto.ObserveResponse,
	metadata *proto.MetadataResponse, disks []*proto.DescribeLogDirsResponse,
) map[holding]*proto.ObservedReplica {
	held := map[holding]*proto.ObservedReplica{}
	for i, broker := range c.Brokers {
		if answer := answers[member{broker.ID, false}]; answer != nil {
			for _, topic := range answer.Topics {
				for i, r := range topic.Replicas {
					held[holding{proto.TopicPartition{Topic: topic.Name, Partition: r.Partition}, broker.ID}] = &topic.Replicas[i]
				}
			}
		} else if broker.Older {
			s.askOlderLeader(ctx, broker, metadata, disks[i], held)
		}
	}
	return held
}

// askOlderLeader gets from a broker of an older build what any client can: where the logs that it
// leads start and end, and their sizes.
func (s *Surveyor) askOlderLeader(ctx context.Context, broker Node, metadata *proto.MetadataResponse,
	disk *proto.DescribeLogDirsResponse, held map[holding]*proto.ObservedReplica,
) {
	var starts, ends proto.ListOffsetsRequest
	for _, topic := range metadata.Topics {
		for _, p := range topic.Partitions {
			if tp := (proto.TopicPartition{Topic: topic.Name, Partition: p.Partition}); p.Leader == broker.ID {
				starts.Partitions = append(starts.Partitions, proto.ListOffsetsPartition{TopicPartition: tp, Timestamp: proto.EarliestTimestamp})
				ends.Partitions = append(ends.Partitions, proto.ListOffsetsPartition{TopicPartition: tp, Timestamp: proto.LatestTimestamp})
			}
		}
	}
	first, err := ask[*proto.ListOffsetsResponse](ctx, s.client, glance, broker.Address, &starts)
	if err != nil {
		return
	}
	last, err := ask[*proto.ListOffsetsResponse](ctx, s.client, glance, broker.Address, &ends)
	if err != nil {
		return
	}
	for i, start := range first.Partitions {
		if end := last.Partitions[i]; !start.Failed() && !end.Failed() {
			held[holding{start.TopicPartition, broker.ID}] = &proto.ObservedReplica{Start: start.Offset, End: end.Offset, HighWatermark: end.Offset, LastStable: end.Offset}
		}
	}
	if disk != nil {
		for _, size := range disk.Partitions {
			if r := held[holding{size.TopicPartition, broker.ID}]; r != nil {
				r.Bytes = size.Bytes
			}
		}
	}
}

// assemble joins the controller's word on each partition to its replicas' own.
func assemble(described []proto.TopicMetadata, held map[holding]*proto.ObservedReplica, settings map[string]*Settings, before *Cluster) []Topic {
	topics := make([]Topic, 0, len(described))
	for _, d := range described {
		if d.Failed() {
			continue
		}
		topic := Topic{Topic: view.Topic{Name: d.Name, Partitions: make([]view.Partition, len(d.Partitions))}, ID: d.ID, Placement: d.Partitions, Settings: settings[d.Name]}
		var earlier []view.Partition
		if t := before.Topic(d.Name); t != nil && t.ID == d.ID {
			earlier = t.Partitions
		}
		for i, placed := range d.Partitions {
			p := &topic.Partitions[i]
			*p = view.Partition{
				TopicPartition: proto.TopicPartition{Topic: d.Name, Partition: placed.Partition},
				Leader:         placed.Leader, LeaderEpoch: placed.LeaderEpoch, ISR: placed.ISR, ELR: placed.ELR, MinISR: 1,
				Replicas: make([]view.Replica, 0, len(placed.Replicas)),
			}
			if topic.Settings != nil {
				p.MinISR = min(topic.Settings.MinISR, len(placed.Replicas))
			}
			for _, id := range slices.Sorted(slices.Values(placed.Replicas)) {
				r := view.Replica{Broker: id, Unknown: true}
				if observed := held[holding{p.TopicPartition, id}]; observed != nil {
					r = replicaOf(id, observed)
				} else if i < len(earlier) && !before.Broker(id).Older {
					r = lastHeard(earlier[i], r)
				}
				p.Replicas = append(p.Replicas, r)
			}
			settle(p)
		}
		topics = append(topics, topic)
	}
	return topics
}

func replicaOf(broker proto.NodeID, o *proto.ObservedReplica) view.Replica {
	r := view.Replica{
		Broker: broker, Start: o.Start, End: o.End, HighWatermark: o.HighWatermark, LastStable: o.LastStable,
		Synced: o.Synced, Cleaned: o.Cleaned, Bytes: o.Bytes, Epochs: o.Epochs,
	}
	for _, s := range o.Stragglers {
		r.Stragglers = append(r.Stragglers, view.Straggler(s))
	}
	return r
}

func lastHeard(earlier view.Partition, unknown view.Replica) view.Replica {
	for _, r := range earlier.Replicas {
		if r.Broker == unknown.Broker {
			r.Stragglers = nil
			return r
		}
	}
	return unknown
}

// settle gives a partition its log's watermark, and keeps its unknown replicas from stretching the ruler.
func settle(p *view.Partition) {
	log := Log(p)
	p.HighWatermark, p.Unstable = log.HighWatermark, log.Broker == p.Leader && log.LastStable < log.HighWatermark
	for i := range p.Replicas {
		if r := &p.Replicas[i]; r.Unknown {
			r.Start, r.End = log.Start, log.Start
		}
	}
}
