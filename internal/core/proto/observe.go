package proto

import "github.com/glasslog/glasslog/internal/core/record"

// EventCursor is how far a caller has read one node's events.
type EventCursor struct {
	// StartedAtMs tells one life of the node from the next, whose serials begin again.
	StartedAtMs int64 `msgpack:"started_at_ms"`
	Serial      int64 `msgpack:"serial"`
}

// ObserveBrokerRequest asks a broker what it holds and what its node has decided. It is answered
// from memory, also while the broker is starting or has no controller.
type ObserveBrokerRequest struct {
	After EventCursor `msgpack:"after"`
	// Partitions, if any are given, asks for their replicas with their epochs, and for no others and no events.
	Partitions []TopicPartition `msgpack:"partitions,omitempty"`
	// Overrides asks for those of every topic, and for no replicas and no events.
	Overrides bool `msgpack:"overrides,omitempty"`
}

// ObserveControllerRequest is the same for a controller, which holds no replicas.
type ObserveControllerRequest struct {
	After EventCursor `msgpack:"after"`
}

// ObserveResponse is what one broker or controller knows.
type ObserveResponse struct {
	Status `msgpack:",inline"`
	// Serving says that a broker answers clients, or that a controller is the active one.
	Serving bool `msgpack:"serving"`
	// Offset is how much of the metadata log Brokers reflects.
	Offset      MetadataOffset   `msgpack:"offset"`
	Brokers     []ObservedBroker `msgpack:"brokers"`
	Controllers []Node           `msgpack:"controllers"`
	// Leader is the controller that a controller follows, or NoNode.
	Leader NodeID          `msgpack:"leader"`
	Topics []ObservedTopic `msgpack:"topics"`
	Events []ObservedEvent `msgpack:"events"`
	Cursor EventCursor     `msgpack:"cursor"`
}

// ObservedBroker is a registered broker, live or not.
type ObservedBroker struct {
	Node   `msgpack:",inline"`
	Fenced bool `msgpack:"fenced"`
}

// ObservedTopic is a broker's replicas of one topic.
type ObservedTopic struct {
	Name      string            `msgpack:"name"`
	Replicas  []ObservedReplica `msgpack:"replicas"`
	Overrides []ConfigValue     `msgpack:"overrides,omitempty"`
}

// ObservedReplica is one replica's own state.
type ObservedReplica struct {
	Partition     int32               `msgpack:"partition"`
	Start         record.Offset       `msgpack:"start,omitempty"`
	End           record.Offset       `msgpack:"end,omitempty"`
	HighWatermark record.Offset       `msgpack:"high_watermark,omitempty"`
	LastStable    record.Offset       `msgpack:"last_stable,omitempty"`
	Synced        record.Offset       `msgpack:"synced,omitempty"`
	Cleaned       record.Offset       `msgpack:"cleaned,omitempty"`
	Bytes         int64               `msgpack:"bytes,omitempty"`
	Epochs        []record.EpochStart `msgpack:"epochs,omitempty"`
	Stragglers    []Straggler         `msgpack:"stragglers,omitempty"`
}

// Straggler is a follower in the ISR that has been behind for a second or more.
type Straggler struct {
	Broker   NodeID `msgpack:"broker"`
	BehindMs int64  `msgpack:"behind_ms"`
	LimitMs  int64  `msgpack:"limit_ms"`
}

// ObservedEvent is one of a node's typed events.
type ObservedEvent struct {
	Serial int64  `msgpack:"serial"`
	AtMs   int64  `msgpack:"at_ms"`
	Kind   string `msgpack:"kind"`
	// Topic and Group are those that it names, if any.
	Topic string `msgpack:"topic,omitempty"`
	Group string `msgpack:"group,omitempty"`
	// Restricted says that it may name something else, such as a transactional id or a file.
	Restricted bool `msgpack:"restricted,omitempty"`
	// Fields is the event as a JSON object.
	Fields string `msgpack:"fields"`
}
