package sim

import (
	"cmp"
	"slices"
	"strings"

	"github.com/glasslog/glasslog/internal/core/config"
	"github.com/glasslog/glasslog/internal/core/metadata"
	"github.com/glasslog/glasslog/internal/core/order"
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/record"
	"github.com/glasslog/glasslog/internal/core/sim/logindex"
	"github.com/glasslog/glasslog/internal/core/view"
)

// View returns a picture of the present moment.
func (l *Lab) View(window view.Window) view.Cluster {
	c := l.cluster()
	picture := view.Cluster{
		AtMs:     c.elapsed().Milliseconds(),
		Groups:   c.groups(),
		Messages: c.world.Messages(c.origin),
		Flows:    c.world.Flows(),
		Links:    c.world.Faults(),
		Ledger:   c.ledger.Figures(),
	}
	for _, a := range c.actors {
		picture.Processes = append(picture.Processes, a.view())
	}
	others := window.Others
	for _, topic := range c.image.Topics() {
		settings := c.image.Layers(c.static, proto.NoNode, topic.Name).ForTopic()
		t := view.Topic{Name: topic.Name, Partitions: make([]view.Partition, 0, len(topic.Partitions))}
		for number := range topic.Partitions {
			p, _ := c.partition(proto.TopicPartition{Topic: topic.Name, Partition: int32(number)})
			v, end := p.view(settings)
			switch at := slices.IndexFunc(window.Chosen, func(chosen view.Position) bool { return chosen.TopicPartition == p.name }); {
			case at >= 0:
				p.include(&v, window.Chosen[at].Offset, end, window.Records)
			case window.Others <= 0 || others > 0 && end > 0 && !proto.IsInternalTopic(topic.Name):
				p.include(&v, view.Tail, end, window.Records)
				others--
			}
			t.Partitions = append(t.Partitions, v)
		}
		picture.Topics = append(picture.Topics, t)
	}
	return picture
}

// partitionIn is a partition of a cluster.
type partitionIn struct {
	*metadata.Partition
	name    proto.TopicPartition
	cluster *cluster
}

func (c *cluster) partition(tp proto.TopicPartition) (partitionIn, bool) {
	p := c.image.Topic(tp.Topic).Partition(tp.Partition)
	return partitionIn{p, tp, c}, p != nil
}

// files is the leader's log on its disk or, without a leader, the longest.
func (p partitionIn) files() *logindex.Index {
	if leader := p.cluster.broker(p.Leader); leader != nil {
		return leader.log(p.name)
	}
	var longest *logindex.Index
	for _, id := range p.Replicas {
		if log := p.cluster.broker(id).log(p.name); longest == nil || log.End() > longest.End() {
			longest = log
		}
	}
	return longest
}

// live is the leader's account of its log, if it runs and has that open.
func (p partitionIn) live() (view.Replica, bool) {
	if leader := p.cluster.broker(p.Leader); leader != nil {
		return leader.live(p.name)
	}
	return view.Replica{}, false
}

// log gives the leader's offsets or, without a live leader, the highest of any replica.
func (p partitionIn) log() view.Replica {
	if r, led := p.live(); led {
		return r
	}
	var highest view.Replica
	for _, id := range p.Replicas {
		r := p.cluster.broker(id).replica(p.name)
		highest.Start, highest.End = max(highest.Start, r.Start), max(highest.End, r.End)
		highest.Cleaned = max(highest.Cleaned, r.Cleaned)
		highest.LastStable = max(highest.LastStable, r.LastStable)
		highest.HighWatermark = max(highest.HighWatermark, r.HighWatermark)
	}
	return highest
}

// view gives the partition without its records, and the highest log end of its replicas.
func (p partitionIn) view(settings *config.Topic) (v view.Partition, end record.Offset) {
	v = view.Partition{
		TopicPartition: p.name,
		Leader:         p.Leader,
		LeaderEpoch:    p.LeaderEpoch,
		ISR:            slices.Clone(p.ISR),
		ELR:            slices.Clone(p.ELR),
		MinISR:         p.MinISR(settings),
	}
	if log, led := p.live(); led {
		v.HighWatermark, v.Unstable = log.HighWatermark, log.LastStable < log.HighWatermark
	} else {
		v.HighWatermark = p.log().HighWatermark
	}
	v.Replicas = make([]view.Replica, 0, len(p.Replicas))
	for _, id := range p.Replicas {
		r := p.cluster.broker(id).replica(p.name)
		v.Replicas, end = append(v.Replicas, r), max(end, r.End)
	}
	order.Sort(v.Replicas, func(a, b view.Replica) int { return cmp.Compare(a.Broker, b.Broker) })
	return v, end
}

// include adds the records at count offsets, which begin at from unless they would pass the end.
func (p partitionIn) include(v *view.Partition, from, end record.Offset, count int) {
	if count <= 0 {
		return
	}
	if from != view.Tail { // retention may have passed it
		from = max(from, slices.MinFunc(v.Replicas, func(a, b view.Replica) int { return cmp.Compare(a.Start, b.Start) }).Start)
	}
	if last := end - record.Offset(count); from == view.Tail || from > last {
		from = last
	}
	v.From, v.Until = max(0, from), from+record.Offset(count)
	for i := range v.Replicas {
		r := &v.Replicas[i]
		r.Records = p.records(r.Broker, max(r.Start, v.From), min(r.End, v.Until))
	}
}

// records returns what a replica holds at offsets in [from, to).
func (p partitionIn) records(broker proto.NodeID, from, to record.Offset) []view.Record {
	var records []view.Record
	judge := p.cluster.ledger.Judge(p.name)
	for _, stored := range p.cluster.broker(broker).log(p.name).From(from) {
		for r, err := range stored.Records(p.cluster.codecs) {
			if err != nil || r.Offset >= to {
				return records
			}
			if r.Offset < from {
				continue
			}
			if marker, ok := stored.Marker(); ok {
				records = append(records, view.Record{Offset: r.Offset, Epoch: stored.LeaderEpoch(), Marker: true, Aborted: !marker.Commit})
				continue
			}
			verdict := judge(stored.Batch, r)
			records = append(records, view.Record{
				Offset: r.Offset, Epoch: stored.LeaderEpoch(),
				Key: forScreen(r.Key), HasKey: r.Key != nil, Value: forScreen(r.Value),
				Confirmed: verdict.Confirmed, Lost: verdict.Lost, Aborted: verdict.Aborted, Tombstone: r.Value == nil,
				ID: verdict.Label, Open: verdict.Open, Duplicated: verdict.Duplicated,
			})
		}
	}
	return records
}

func forScreen(data []byte) string {
	const most = 48
	if len(data) > most {
		return strings.ToValidUTF8(string(data[:most]), "") + "…"
	}
	return strings.ToValidUTF8(string(data), "\uFFFD")
}
