package audit

import (
	"hash/crc32"
	"slices"

	"github.com/glasslog/glasslog/internal/core/metadata"
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/record"
	"github.com/glasslog/glasslog/internal/core/view"
)

// partition is one partition of one topic id.
type partition struct {
	Log
	standing
	name    proto.TopicPartition
	state   *metadata.Partition
	checked map[proto.NodeID]record.Offset // how far each replica is known to agree
	deleted record.Offset                  // how far retention or a request has moved any log start
	gone    bool                           // its topic was deleted
}

// Follow takes note of a change of metadata.
func (a *Auditor) Follow() {
	image := a.cluster.Image()
	for _, p := range a.partitions {
		p.gone = p.gone || image.TopicByID(p.state.TopicID) == nil
	}
	for _, topic := range image.Topics() {
		compacted := a.cluster.Settings(topic.Name).ForTopic().Compact
		for number, state := range topic.Partitions {
			name := proto.TopicPartition{Topic: topic.Name, Partition: int32(number)}
			p := a.byName[name]
			if p == nil || p.gone {
				// What a client does cannot be tied to one of two topics with the same name.
				reborn := p != nil
				p = &partition{name: name, checked: map[proto.NodeID]record.Offset{}}
				p.reborn = reborn
				a.byName[name], a.partitions = p, append(a.partitions, p)
			}
			if p.compacted = p.compacted || compacted; p.state != state {
				p.state = state
				a.lookAtAll(p)
			}
		}
	}
}

// Agree notes a controller's image.
func (a *Auditor) Agree(controller proto.NodeID, offset proto.MetadataOffset, image *metadata.Image) {
	sum := crc32.ChecksumIEEE(metadata.Encode(image.Snapshot()))
	if earlier, known := a.agreed[offset]; known && earlier != sum {
		a.report(violation(Metadata, "controller %d has other metadata at offset %d than was committed", controller, offset))
	}
	a.agreed[offset] = sum
}

// Look checks a broker's replicas. It must follow each of that broker's inputs.
func (a *Auditor) Look(broker proto.NodeID) {
	for _, p := range a.partitions {
		if end := p.End(); !p.gone {
			if a.look(p, broker); p.End() > end {
				a.lookAtAll(p)
			}
		}
	}
}

func (a *Auditor) lookAtAll(p *partition) {
	for _, broker := range p.state.Replicas {
		a.look(p, broker)
	}
}

func (a *Auditor) look(p *partition, broker proto.NodeID) {
	r, open := a.cluster.Replica(broker, p.name)
	if !open || r.TopicID != p.state.TopicID {
		delete(p.checked, broker)
		return
	}
	if r.Start > r.LastStable || r.LastStable > r.HighWatermark || r.HighWatermark > r.End {
		a.report(violation(Bounds, "%s on broker %d has start %d, last stable offset %d, high watermark %d and end %d",
			p.name, broker, r.Start, r.LastStable, r.HighWatermark, r.End))
	}
	if p.broken {
		return
	}
	if v := a.compare(p, r); v != nil && !a.excuse(p, broker) {
		v.Detail = p.name.String() + ": " + v.Detail
		a.report(v)
	}
}

// compare holds a replica to what is committed, and adds to that what its watermark has passed.
func (a *Auditor) compare(p *partition, r view.Replica) *Violation {
	rule, until := Agreement, min(r.HighWatermark, p.End())
	// A broker opens its logs only once it has registered, so that the controller knows of any
	// unclean start by now.
	electable := slices.Contains(p.state.ISR, r.Broker) || slices.Contains(p.state.ELR, r.Broker)
	if electable {
		rule, until = Electable, p.End()
	}
	if r.End < until {
		return violation(rule, "broker %d could be elected, but ends at %d and %d is committed", r.Broker, r.End, until)
	}
	if from := max(min(p.checked[r.Broker], r.End), r.Start); from < until {
		if v := a.holds(p, r.Broker, from, until, rule); v != nil {
			return v
		}
	}
	if r.Start > p.End() {
		return violation(Agreement, "broker %d has deleted up to %d, and only %d is committed", r.Broker, r.Start, p.End())
	}
	if r.HighWatermark > p.End() {
		for _, stored := range a.cluster.Files(r.Broker, p.name).From(p.End()) {
			if stored.BaseOffset() >= r.HighWatermark {
				break
			}
			if v := p.Append(stored.Batch, a.codecs); v != nil {
				return v
			}
			until = p.End()
		}
	}
	if p.checked[r.Broker] = until; electable {
		p.repay(r.Broker)
	}
	return nil
}
