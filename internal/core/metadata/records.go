// Package metadata is the state that the controllers agree on and the brokers follow.
//
// The metadata log is a series of changes, each a list of records that apply together.
// A record states a thing whole, so a snapshot is simply a longer list. Records are stored:
// a tag keeps its name and meaning for good.
package metadata

import (
	"fmt"

	"github.com/vmihailenco/msgpack/v5"

	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/record"
)

// Record has exactly one field set. What it points to is never changed once applied.
type Record struct {
	Cluster     *Cluster     `msgpack:"cluster,omitempty"`
	Broker      *Broker      `msgpack:"broker,omitempty"`
	Topic       *TopicName   `msgpack:"topic,omitempty"`
	Partition   *Partition   `msgpack:"partition,omitempty"`
	Configs     *Configs     `msgpack:"configs,omitempty"`
	ProducerIDs *ProducerIDs `msgpack:"producer_ids,omitempty"`
	// Deletion removes a topic, and is remembered: a broker that was away deletes data only
	// on this evidence, never because a topic is missing.
	Deletion *TopicName `msgpack:"deletion,omitempty"`
}

// Cluster is the cluster's identity and the start-up settings of its active controller that
// every node must share.
type Cluster struct {
	ID     proto.UUID          `msgpack:"id"`
	Shared []proto.ConfigValue `msgpack:"shared"`
}

// Broker is a broker's latest registration.
type Broker struct {
	proto.Node  `msgpack:",inline"`
	Epoch       proto.BrokerEpoch `msgpack:"epoch"`
	DirectoryID proto.UUID        `msgpack:"directory_id"`
	Incarnation proto.UUID        `msgpack:"incarnation"`
	Machine     string            `msgpack:"machine"`
	Fenced      bool              `msgpack:"fenced"`
	// ShutDown keeps a late heartbeat from unfencing a broker that was told it may stop.
	ShutDown bool `msgpack:"shut_down,omitempty"`
	// Unregistered takes the broker out of the image. It is a field and not a kind of record,
	// so that a build which lacks it sees a fenced broker and goes on.
	Unregistered bool `msgpack:"unregistered,omitempty"`
}

// TopicName ties a name to an id, which a later topic of that name will not share.
type TopicName struct {
	Name string     `msgpack:"name"`
	ID   proto.UUID `msgpack:"id"`
}

// Partition says who holds a partition and who may lead it.
type Partition struct {
	proto.PartitionID `msgpack:",inline"`
	Leader            proto.NodeID         `msgpack:"leader"`
	LeaderEpoch       record.Epoch         `msgpack:"leader_epoch"`
	Epoch             proto.PartitionEpoch `msgpack:"epoch"`
	// Replicas has the preferred leader first.
	Replicas []proto.NodeID `msgpack:"replicas"`
	ISR      []proto.NodeID `msgpack:"isr"`
	// ELR holds replicas that left the ISR while it was below its minimum. The high
	// watermark stood still from then on, so they have every committed record.
	ELR          []proto.NodeID `msgpack:"elr,omitempty"`
	LastKnownELR []proto.NodeID `msgpack:"last_known_elr,omitempty"`
	// During a reassignment Replicas holds old and new alike. It was Replicas without Adding,
	// and will be Replicas without Removing. One that a replaced plan added is in both lists.
	Adding   []proto.NodeID `msgpack:"adding,omitempty"`
	Removing []proto.NodeID `msgpack:"removing,omitempty"`
}

// Configs is all the overrides of one resource, by name.
type Configs struct {
	proto.Resource `msgpack:",inline"`
	Values         []proto.ConfigValue `msgpack:"values"`
}

// ProducerIDs says that the ids below Next have been given out.
type ProducerIDs struct {
	Next record.ProducerID `msgpack:"next"`
}

// Encode gives the bytes of one change.
func Encode(records []Record) []byte {
	data, err := msgpack.Marshal(records)
	if err != nil {
		panic(fmt.Sprintf("metadata records must encode: %v", err))
	}
	return data
}

// Decode reads one change.
func Decode(data []byte) ([]Record, error) {
	var records []Record
	if err := msgpack.Unmarshal(data, &records); err != nil {
		return nil, fmt.Errorf("reading metadata records: %w", err)
	}
	return records, nil
}
