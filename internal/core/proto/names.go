package proto

import (
	"cmp"
	"encoding/base64"
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"strconv"
)

// NodeID names a broker or a controller.
type NodeID int32

// NoNode stands for "nobody", as in a partition without a leader.
const NoNode NodeID = -1

// BrokerEpoch names one registration of a broker. It rises with each restart.
type BrokerEpoch int64

// NoBrokerEpoch is the epoch of a broker that has not registered.
const NoBrokerEpoch BrokerEpoch = -1

// PartitionEpoch rises with every change to a partition's leader, replicas or ISR.
type PartitionEpoch int32

// MetadataOffset is a position in the controllers' metadata log. The first entry is above 0.
type MetadataOffset uint64

// Node is a broker or controller and where to reach it.
type Node struct {
	ID      NodeID `msgpack:"id"`
	Address string `msgpack:"address"`
}

// TopicPartition names one partition.
type TopicPartition struct {
	Topic     string `json:"topic" msgpack:"topic"`
	Partition int32  `json:"partition" msgpack:"partition"`
}

// String gives Kafka's form, which is also the name of the partition's directory.
func (tp TopicPartition) String() string {
	return tp.Topic + "-" + strconv.Itoa(int(tp.Partition))
}

// ComparePartitions orders partitions by topic, then number.
func ComparePartitions(a, b TopicPartition) int {
	return cmp.Or(cmp.Compare(a.Topic, b.Topic), cmp.Compare(a.Partition, b.Partition))
}

// UUID identifies a cluster, a topic, a data directory or one start of a process.
// The zero value means none.
type UUID [16]byte

// NewUUID draws an id whose text does not start with a dash, so it cannot pass for a flag.
func NewUUID(random *rand.Rand) UUID {
	for {
		var id UUID
		binary.BigEndian.PutUint64(id[:8], random.Uint64())
		binary.BigEndian.PutUint64(id[8:], random.Uint64())
		if !id.IsZero() && id.String()[0] != '-' {
			return id
		}
	}
}

// ParseUUID reads the form that String gives.
func ParseUUID(text string) (UUID, error) {
	raw, err := base64.RawURLEncoding.DecodeString(text)
	if err != nil || len(raw) != len(UUID{}) {
		return UUID{}, fmt.Errorf("%q is not an id of 22 base64 characters", text)
	}
	return UUID(raw), nil
}

// IsZero reports whether the id is unset.
func (id UUID) IsZero() bool { return id == UUID{} }

// String gives Kafka's form: 22 characters of URL-safe base64.
func (id UUID) String() string { return base64.RawURLEncoding.EncodeToString(id[:]) }

const maxTopicNameLength = 249

// CheckTopicName applies Kafka's rules, which also keep a name safe to use in a path.
func CheckTopicName(name string) Status {
	invalid := func(format string, args ...any) Status {
		return InvalidTopic.Status("Topic name is invalid: "+format, args...)
	}
	switch {
	case name == "":
		return invalid("the empty string is not allowed")
	case name == "." || name == "..":
		return invalid("'%s' is not allowed", name)
	case len(name) > maxTopicNameLength:
		return invalid("its length of %d is above the limit of %d", len(name), maxTopicNameLength)
	}
	for _, c := range []byte(name) {
		letter := c >= 'a' && c <= 'z' || c >= 'A' && c <= 'Z'
		if !letter && (c < '0' || c > '9') && c != '.' && c != '_' && c != '-' {
			return invalid("'%s' contains one or more characters other than ASCII alphanumerics, '.', '_' and '-'", name)
		}
	}
	return Status{}
}
