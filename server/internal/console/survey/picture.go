package survey

import (
	"context"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/record"
	"github.com/glasslog/glasslog/internal/core/view"
	"github.com/glasslog/glasslog/server/internal/auth"
)

func controllerName(id proto.NodeID) string { return "controller" + strconv.Itoa(int(id)) }

// Picture is the cluster as the stage takes it, with all topics or only the one named.
func (c *Cluster) Picture(only string) view.Cluster {
	picture := view.Cluster{AtMs: c.AtMs}
	state := func(n Node) view.State {
		if n.Silence != nil {
			return view.Unreachable
		}
		return view.Running
	}
	for _, n := range c.Controllers {
		process := view.Process{Name: controllerName(n.ID), Role: view.Controller, State: state(n), Active: n.Serving}
		if len(c.Controllers) == 1 {
			process.Name = string(view.Controller)
		}
		picture.Processes = append(picture.Processes, process)
	}
	for _, n := range c.Brokers {
		process := view.Process{Name: strconv.Itoa(int(n.ID)), Role: view.Broker, State: state(n), Fenced: n.Fenced}
		if n.Silence == nil && !n.Serving {
			process.State = view.Starting
		}
		picture.Processes = append(picture.Processes, process)
	}
	for _, t := range c.Topics {
		if only == "" || t.Name == only {
			picture.Topics = append(picture.Topics, t.Topic)
		}
	}
	for _, g := range c.Groups {
		if only == "" || slices.Contains(TopicsOf(g), only) {
			picture.Groups = append(picture.Groups, g)
		}
	}
	return picture
}

// TopicsOf lists, in order, the topics in which a group has a commit or an assignment.
func TopicsOf(g view.Group) (topics []string) {
	for _, commit := range g.Committed {
		topics = append(topics, commit.Topic)
	}
	for _, m := range g.Members {
		for _, tp := range m.Partitions {
			topics = append(topics, tp.Topic)
		}
	}
	topics = slices.Compact(topics)
	slices.Sort(topics)
	return slices.Compact(topics)
}

// Detail adds to some partitions their replicas' epochs, and the records From up to Until. Those
// are read from the leader, so none is above the high watermark. For what cannot be had, the stage
// draws a bar.
func (s *Surveyor) Detail(ctx context.Context, c *Cluster, open []view.Partition) {
	ctx, cancel := context.WithTimeout(ctx, 2*time.Second) // a failover must not wait for the dead leader's records
	defer cancel()
	s.addEpochs(ctx, c, open)
	each(len(open), func(i int) {
		p := &open[i]
		reader := s.reader(c)
		p.From = max(p.From, Log(p).Start)
		if p.Until = min(p.Until, p.HighWatermark); !s.client.user.Can(auth.Read, auth.Topic, p.Topic) {
			p.Until = p.From
		}
		var rows []Row
		reached, _ := reader.read(ctx, p, p.From, p.Until, func(row Row) { rows = append(rows, row.cut(cellBytes)) })
		p.Until = min(p.Until, reached)
		for i := range p.Replicas {
			share(&p.Replicas[i], rows)
		}
	})
}

// share gives a replica the leader's records for as far as it is sure to have the same: where its
// epochs agree or, if it has not told them, below its own high watermark.
func share(r *view.Replica, rows []Row) {
	for _, row := range rows {
		switch {
		case row.Offset < r.Start || row.Offset >= r.End:
		case epochAt(r.Epochs, row.Offset) == row.Epoch || len(r.Epochs) == 0 && row.Offset < r.HighWatermark:
			r.Records = append(r.Records, row.onStage())
		default:
			r.Unread = r.End - row.Offset
			return
		}
	}
}

func (s *Surveyor) addEpochs(ctx context.Context, c *Cluster, open []view.Partition) {
	request := &proto.ObserveBrokerRequest{}
	for _, p := range open {
		request.Partitions = append(request.Partitions, p.TopicPartition)
	}
	if len(open) == 0 {
		return
	}
	each(len(c.Brokers), func(i int) {
		broker := c.Brokers[i]
		if broker.Silence != nil || broker.Older {
			return
		}
		answer, err := ask[*proto.ObserveResponse](ctx, s.client, glance, broker.Address, request)
		if err != nil {
			return
		}
		for _, topic := range answer.Topics {
			for _, observed := range topic.Replicas {
				if at := slices.Index(request.Partitions, proto.TopicPartition{Topic: topic.Name, Partition: observed.Partition}); at >= 0 {
					for j := range open[at].Replicas {
						if r := &open[at].Replicas[j]; r.Broker == broker.ID {
							r.Epochs = observed.Epochs
						}
					}
				}
			}
		}
	})
}

func epochAt(epochs []record.EpochStart, offset record.Offset) record.Epoch {
	epoch := record.NoEpoch
	for _, e := range epochs {
		if e.Start <= offset {
			epoch = e.Epoch
		}
	}
	return epoch
}

// cellBytes is how much of a key or a value the stage gets.
const cellBytes = 48

func (r Row) onStage() view.Record {
	text := func(data []byte, size int) string {
		if size > len(data) {
			return strings.ToValidUTF8(string(data), "") + "…"
		}
		return strings.ToValidUTF8(string(data), "\uFFFD")
	}
	stored := view.Record{Offset: r.Offset, Epoch: r.Epoch, Marker: r.Marker, Aborted: r.Aborted, Open: r.Open}
	if !r.Marker {
		stored.Key, stored.HasKey, stored.Value, stored.Tombstone = text(r.Key, r.KeyBytes), r.Key != nil, text(r.Value, r.ValueBytes), r.Value == nil
	}
	return stored
}
