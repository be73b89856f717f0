// Package consumerproto encodes what consumers tell each other through their coordinator, byte
// for byte as Kafka's ConsumerProtocol does, so that any client can share a group with any other.
//
// Each version only appends to the one before, so a later one than LatestVersion is read as
// far as it is known. Decoded values share memory with the input.
package consumerproto

import (
	"fmt"
	"slices"

	"github.com/glasslog/glasslog/internal/core/kbin"
	"github.com/glasslog/glasslog/internal/core/order"
	"github.com/glasslog/glasslog/internal/core/proto"
)

// ProtocolType marks a group whose members are consumers.
const ProtocolType = "consumer"

// LatestVersion is the one that Kafka 4.1 writes.
const LatestVersion = 3

// Subscription is a member's metadata in JoinGroup.
type Subscription struct {
	Version  int16
	Topics   []string
	UserData []byte
	// Owned, from version 1, is what the member keeps reading during the rebalance.
	Owned []proto.TopicPartition
	// Generation, from version 2, is the one in which it got Owned, or NoGeneration.
	Generation proto.Generation
	Rack       string // from version 3
}

// Assignment is a member's share in SyncGroup. All versions have the same fields.
type Assignment struct {
	Version    int16
	Partitions []proto.TopicPartition
	UserData   []byte
}

// Encode writes the fields that s.Version has, with topics and partitions in order.
func (s Subscription) Encode() []byte {
	var w kbin.Writer
	w.Int16(min(s.Version, LatestVersion))
	w.Count(len(s.Topics))
	for _, topic := range slices.Sorted(slices.Values(s.Topics)) {
		w.Text(topic)
	}
	w.OptionalBytes(s.UserData)
	if s.Version >= 1 {
		writePartitions(&w, s.Owned)
	}
	if s.Version >= 2 {
		w.Int32(int32(s.Generation))
	}
	if s.Version >= 3 {
		w.OptionalText(s.Rack)
	}
	return w
}

// DecodeTopics reads no more of a subscription than all versions share. A coordinator needs no
// more, and so does not depend on what a client makes of the rest.
func DecodeTopics(data []byte) ([]string, error) {
	r := kbin.NewReader(data)
	s := readVersionZero(r)
	return s.Topics, check("subscription", 0, r)
}

func readVersionZero(r *kbin.Reader) Subscription {
	s := Subscription{Version: r.Int16(), Generation: proto.NoGeneration}
	for n := r.Count(); n > 0 && r.Err() == nil; n-- {
		s.Topics = append(s.Topics, r.Text())
	}
	s.UserData = r.Bytes()
	return s
}

// DecodeSubscription is the reverse of Subscription.Encode.
func DecodeSubscription(data []byte) (Subscription, error) {
	r := kbin.NewReader(data)
	s := readVersionZero(r)
	if s.Version == 1 && r.Left() == 0 {
		s.Version = 0 // kafka-go sends version 0 under the number 1
	}
	if s.Version >= 1 {
		s.Owned = readPartitions(r)
	}
	if s.Version >= 2 {
		s.Generation = proto.Generation(r.Int32())
	}
	if s.Version >= 3 {
		s.Rack = r.Text()
	}
	if err := check("subscription", s.Version, r); err != nil {
		return Subscription{}, err
	}
	return s, nil
}

// Encode writes the partitions in order.
func (a Assignment) Encode() []byte {
	var w kbin.Writer
	w.Int16(min(a.Version, LatestVersion))
	writePartitions(&w, a.Partitions)
	w.OptionalBytes(a.UserData)
	return w
}

// DecodeAssignment is the reverse of Assignment.Encode. No bytes at all, which a coordinator
// gives a member that the leader passed over, are an assignment of nothing.
func DecodeAssignment(data []byte) (Assignment, error) {
	if len(data) == 0 {
		return Assignment{}, nil
	}
	r := kbin.NewReader(data)
	a := Assignment{Version: r.Int16(), Partitions: readPartitions(r), UserData: r.Bytes()}
	if err := check("assignment", a.Version, r); err != nil {
		return Assignment{}, err
	}
	return a, nil
}

func check(what string, version int16, r *kbin.Reader) error {
	if version < 0 {
		return fmt.Errorf("unsupported consumer %s version %d", what, version)
	}
	if err := r.Err(); err != nil {
		return fmt.Errorf("malformed consumer %s: %w", what, err)
	}
	return nil
}

func writePartitions(w *kbin.Writer, partitions []proto.TopicPartition) {
	var topics [][]proto.TopicPartition
	for _, tp := range order.Sorted(slices.Values(partitions), proto.ComparePartitions) {
		if len(topics) == 0 || topics[len(topics)-1][0].Topic != tp.Topic {
			topics = append(topics, nil)
		}
		topics[len(topics)-1] = append(topics[len(topics)-1], tp)
	}
	w.Count(len(topics))
	for _, topic := range topics {
		w.Text(topic[0].Topic)
		w.Count(len(topic))
		for _, tp := range topic {
			w.Int32(tp.Partition)
		}
	}
}

func readPartitions(r *kbin.Reader) (partitions []proto.TopicPartition) {
	for topics := r.Count(); topics > 0 && r.Err() == nil; topics-- {
		topic := r.Text()
		for n := r.Count(); n > 0 && r.Err() == nil; n-- {
			partitions = append(partitions, proto.TopicPartition{Topic: topic, Partition: r.Int32()})
		}
	}
	return partitions
}
