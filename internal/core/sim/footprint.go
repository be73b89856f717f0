package sim

import "github.com/glasslog/glasslog/internal/core/event"

// What the engine's own structures take, roughly.
const (
	replicaBytes       = 4096 // in a broker, its disk and every node's metadata
	pendingRecordBytes = 192  // in a producer, beside the key and value
	jobBytes           = 192  // a record that awaits its handler
	mapEntryBytes      = 96
)

// footprint estimates the memory of the engine's machines, which the world cannot see.
type footprint struct {
	bytes  int64
	topics map[string]topicSize
}

type topicSize struct{ partitions, replicas int32 }

func (f *footprint) observe(e event.Event) {
	switch e := e.(type) {
	case event.TopicCreated:
		f.resize(e.Topic, topicSize{e.Partitions, e.ReplicationFactor})
	case event.TopicGrown:
		f.resize(e.Topic, topicSize{e.To, f.topics[e.Topic].replicas})
	case event.TopicDeleted:
		f.resize(e.Topic, topicSize{})
	}
}

func (f *footprint) resize(topic string, size topicSize) {
	if f.topics == nil {
		f.topics = map[string]topicSize{}
	}
	f.bytes += size.bytes() - f.topics[topic].bytes()
	f.topics[topic] = size
}

func (s topicSize) bytes() int64 { return int64(s.partitions) * int64(s.replicas) * replicaBytes }
