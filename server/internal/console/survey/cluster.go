package survey

import (
	"slices"
	"strings"

	"github.com/glasslog/glasslog/internal/core/event"
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/record"
	"github.com/glasslog/glasslog/internal/core/view"
)

// Cluster is one moment of a cluster, as far as one user may see it. Nothing changes it once
// it is made.
type Cluster struct {
	AtMs                 int64
	Brokers, Controllers []Node  // by id
	Topics               []Topic // by name
	Groups               []view.Group
	// Coordinators has every group, also those past mostGroups, which Groups leaves out.
	Coordinators map[string]proto.NodeID
	// Defaults are the settings that were changed for the whole cluster while it ran. They are
	// nil if they could not be read.
	Defaults []proto.ConfigValue

	Events    []event.Entry
	EventKeys []string
	// Abridged says that some kind of event has been more frequent than Events can hold.
	Abridged bool

	// Trouble is why no broker has told of the topics.
	Trouble error
}

// Node is a broker or a controller.
type Node struct {
	proto.Node
	// Silence is why it gave no answer, or nil.
	Silence error
	// Older says that its build tells neither of followers' offsets nor of events.
	Older bool
	// Serving says that a broker answers clients, or that a controller is the active one.
	Serving bool
	Fenced  bool
	// DiskBytes and FreeBytes are of a broker's volume. DiskBytes is 0 if they are not known.
	DiskBytes, FreeBytes int64
}

// Topic is a topic with its replicas' state. That of a silent broker is the last that was heard.
type Topic struct {
	view.Topic
	ID        proto.UUID
	Placement []proto.PartitionMetadata
	Settings  *Settings // nil if they could not be read
}

// Broker finds a broker. One that is not known has not answered.
func (c *Cluster) Broker(id proto.NodeID) Node {
	if at := slices.IndexFunc(c.Brokers, func(n Node) bool { return n.ID == id }); at >= 0 {
		return c.Brokers[at]
	}
	return Node{Node: proto.Node{ID: id}, Silence: refusal(proto.BrokerNotAvailable, "Broker %d is not known.", id)}
}

// Topic finds a topic, or gives nil.
func (c *Cluster) Topic(name string) *Topic {
	if at, found := slices.BinarySearchFunc(c.Topics, name, func(t Topic, name string) int { return strings.Compare(t.Name, name) }); found {
		return &c.Topics[at]
	}
	return nil
}

// Partition finds a partition, or gives nil.
func (c *Cluster) Partition(tp proto.TopicPartition) *view.Partition {
	if t := c.Topic(tp.Topic); t != nil && tp.Partition >= 0 && int(tp.Partition) < len(t.Partitions) {
		return &t.Partitions[tp.Partition]
	}
	return nil
}

// Led reports whether a partition has a leader that answers.
func (c *Cluster) Led(p *view.Partition) bool {
	return p.Leader != proto.NoNode && c.Broker(p.Leader).Silence == nil
}

// Lag is how far a commit is below the high watermark, if that is known.
func (c *Cluster) Lag(commit view.Position) (lag record.Offset, known bool) {
	p := c.Partition(commit.TopicPartition)
	if p == nil || Log(p).Unknown {
		return 0, false
	}
	return max(0, p.HighWatermark-commit.Offset), true
}

// Log is the leader's replica or, if nothing is known of that, the longest.
func Log(p *view.Partition) view.Replica {
	longest := view.Replica{Unknown: true}
	for _, r := range p.Replicas {
		switch {
		case r.Unknown:
		case r.Broker == p.Leader:
			return r
		case longest.Unknown || r.End > longest.End:
			longest = r
		}
	}
	return longest
}

// Length counts the offsets that a consumer can read in a partition.
func Length(p *view.Partition) int64 { return int64(max(0, p.HighWatermark-Log(p).Start)) }
