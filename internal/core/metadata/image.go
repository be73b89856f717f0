package metadata

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/glasslog/glasslog/internal/core/config"
	"github.com/glasslog/glasslog/internal/core/order"
	"github.com/glasslog/glasslog/internal/core/proto"
)

// maxDeletions is how many deleted topics an image remembers. A broker that misses more
// keeps the older ones' directories, which costs space but never data.
const maxDeletions = 10_000

// Image is the state that a series of records gives. Only Apply changes it.
type Image struct {
	Cluster     Cluster
	ProducerIDs ProducerIDs

	brokers   []*Broker // by id
	byName    map[string]*Topic
	byID      map[proto.UUID]*Topic
	configs   map[proto.Resource]config.Values
	deletions []*TopicName // oldest first
	deleted   map[proto.UUID]bool
}

// Topic is a topic with its partitions, indexed by number.
type Topic struct {
	TopicName
	Partitions []*Partition
}

// NewImage returns the state before any record.
func NewImage() *Image {
	return &Image{
		byName:  map[string]*Topic{},
		byID:    map[proto.UUID]*Topic{},
		configs: map[proto.Resource]config.Values{},
		deleted: map[proto.UUID]bool{},
	}
}

// Broker returns a registered broker, or nil.
func (m *Image) Broker(id proto.NodeID) *Broker {
	if at, found := m.findBroker(id); found {
		return m.brokers[at]
	}
	return nil
}

func (m *Image) findBroker(id proto.NodeID) (int, bool) {
	return slices.BinarySearchFunc(m.brokers, id, func(b *Broker, id proto.NodeID) int {
		return cmp.Compare(b.ID, id)
	})
}

// Brokers returns the registered brokers by id. The slice is good until the next Apply.
func (m *Image) Brokers() []*Broker { return m.brokers }

// Active reports whether a broker is registered and not fenced.
func (m *Image) Active(id proto.NodeID) bool {
	b := m.Broker(id)
	return b != nil && !b.Fenced
}

// Topic returns a topic, or nil.
func (m *Image) Topic(name string) *Topic { return m.byName[name] }

// TopicByID returns a topic, or nil.
func (m *Image) TopicByID(id proto.UUID) *Topic { return m.byID[id] }

// Topics returns all topics by name.
func (m *Image) Topics() []*Topic {
	return order.Sorted(maps.Values(m.byName), func(a, b *Topic) int { return cmp.Compare(a.Name, b.Name) })
}

// Partition returns one of the topic's partitions, or nil. The topic may be nil too.
func (t *Topic) Partition(number int32) *Partition {
	if t == nil || number < 0 || int(number) >= len(t.Partitions) {
		return nil
	}
	return t.Partitions[number]
}

// Deleted reports whether a topic is known to have been deleted.
func (m *Image) Deleted(id proto.UUID) bool { return m.deleted[id] }

// Apply makes one record part of the image. An error means that the record does not follow
// from those before it, and leaves the image as it was.
func (m *Image) Apply(r Record) error {
	switch {
	case r.Cluster != nil:
		m.Cluster = *r.Cluster
	case r.Broker != nil && r.Broker.Unregistered:
		m.brokers = slices.DeleteFunc(m.brokers, func(b *Broker) bool { return b.ID == r.Broker.ID })
	case r.Broker != nil:
		at, found := m.findBroker(r.Broker.ID)
		if !found {
			m.brokers = slices.Insert(m.brokers, at, nil)
		}
		m.brokers[at] = r.Broker
	case r.Topic != nil:
		return m.addTopic(r.Topic)
	case r.Partition != nil:
		return m.setPartition(r.Partition)
	case r.Configs != nil:
		m.configs[r.Configs.Resource] = config.ValuesOf(r.Configs.Values)
	case r.ProducerIDs != nil:
		m.ProducerIDs = *r.ProducerIDs
	case r.Deletion != nil:
		m.deleteTopic(r.Deletion)
	default:
		return errors.New("a metadata record is of an unknown kind: a newer glasslog may have written it")
	}
	return nil
}

func (m *Image) addTopic(name *TopicName) error {
	if status := proto.CheckTopicName(name.Name); status.Failed() {
		return status.Err()
	}
	if m.byName[name.Name] != nil {
		return fmt.Errorf("the metadata creates topic %s twice", name.Name)
	}
	topic := &Topic{TopicName: *name}
	m.byName[name.Name], m.byID[name.ID] = topic, topic
	return nil
}

func (m *Image) setPartition(p *Partition) error {
	topic := m.byID[p.TopicID]
	switch {
	case topic.Partition(p.Partition) != nil:
		topic.Partitions[p.Partition] = p
	case topic != nil && int(p.Partition) == len(topic.Partitions):
		topic.Partitions = append(topic.Partitions, p)
	default:
		return fmt.Errorf("the metadata changes partition %d of topic %s, which does not exist", p.Partition, p.TopicID)
	}
	return nil
}

func (m *Image) deleteTopic(name *TopicName) {
	if topic := m.byID[name.ID]; topic != nil {
		delete(m.byID, topic.ID)
		delete(m.byName, topic.Name)
		delete(m.configs, TopicResource(topic.Name))
	}
	m.deleted[name.ID] = true
	m.deletions = append(m.deletions, name)
	if len(m.deletions) > maxDeletions {
		delete(m.deleted, m.deletions[0].ID)
		m.deletions = m.deletions[1:]
	}
}

// Snapshot returns records that rebuild the image from an empty one.
func (m *Image) Snapshot() []Record {
	records := []Record{{Cluster: new(m.Cluster)}, {ProducerIDs: new(m.ProducerIDs)}}
	for _, name := range m.deletions {
		records = append(records, Record{Deletion: name})
	}
	for _, broker := range m.brokers {
		records = append(records, Record{Broker: broker})
	}
	for _, topic := range m.Topics() {
		records = append(records, Record{Topic: &topic.TopicName})
		for _, partition := range topic.Partitions {
			records = append(records, Record{Partition: partition})
		}
	}
	for _, resource := range order.Sorted(maps.Keys(m.configs), compareResources) {
		records = append(records, Record{Configs: &Configs{Resource: resource, Values: m.configs[resource].List()}})
	}
	return records
}

func compareResources(a, b proto.Resource) int {
	return cmp.Or(cmp.Compare(a.Type, b.Type), cmp.Compare(a.Name, b.Name))
}
