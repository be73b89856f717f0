package group

import (
	"bytes"
	"cmp"
	"fmt"

	"github.com/glasslog/glasslog/internal/core/kbin"
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/record"
)

// The versions that are written. A key's version is also its type.
const (
	offsetKeyVersion   = 1
	groupKeyVersion    = 2
	offsetValueVersion = 4 // the first flexible one, and the first with a topic id
	groupValueVersion  = 3
	topicIDTag         = 0
)

// Entry is one record of __consumer_offsets: a group's offset in one partition if IsOffset,
// and otherwise its membership. In a tombstone both Offset and Membership are nil.
type Entry struct {
	Group    string
	IsOffset bool
	proto.TopicPartition
	KeyVersion, ValueVersion int16

	Offset     *Offset
	Membership *Membership
}

// Offset is a committed offset as it is stored.
type Offset struct {
	Offset      record.Offset
	LeaderEpoch record.Epoch
	Metadata    string
	CommittedMs int64
	// TopicID tells the topic from a later one of the same name.
	TopicID proto.UUID
}

// Membership is a group as of its last completed rebalance.
type Membership struct {
	ProtocolType string
	Generation   proto.Generation
	Protocol     string
	Leader       string
	ChangedMs    int64
	Members      []Member
}

// Member is a member as it is stored.
type Member struct {
	proto.MemberName
	ClientID, ClientHost                 string
	RebalanceTimeoutMs, SessionTimeoutMs int32
	Subscription, Assignment             []byte
}

// offsetRecord is a tombstone if offset is nil.
func offsetRecord(group string, partition proto.TopicPartition, offset *Offset) record.Record {
	var key, value kbin.Writer
	key.Int16(offsetKeyVersion)
	key.Text(group)
	key.Text(partition.Topic)
	key.Int32(partition.Partition)
	if offset != nil {
		value.Int16(offsetValueVersion)
		value.Int64(int64(offset.Offset))
		value.Int32(int32(offset.LeaderEpoch))
		value.CompactText(offset.Metadata)
		value.Int64(offset.CommittedMs)
		value.Uvarint(1) // tagged fields
		value.Uvarint(topicIDTag)
		value.Uvarint(len(offset.TopicID))
		value = append(value, offset.TopicID[:]...)
	}
	return record.Record{Key: key, Value: value}
}

// groupRecord is a tombstone if membership is nil.
func groupRecord(group string, membership *Membership) record.Record {
	var key, value kbin.Writer
	key.Int16(groupKeyVersion)
	key.Text(group)
	if membership != nil {
		value.Int16(groupValueVersion)
		value.Text(membership.ProtocolType)
		value.Int32(int32(membership.Generation))
		value.OptionalText(membership.Protocol)
		value.OptionalText(membership.Leader)
		value.Int64(membership.ChangedMs)
		value.Count(len(membership.Members))
		for _, m := range membership.Members {
			value.Text(m.MemberID)
			value.OptionalText(m.InstanceID)
			value.Text(m.ClientID)
			value.Text(m.ClientHost)
			value.Int32(m.RebalanceTimeoutMs)
			value.Int32(m.SessionTimeoutMs)
			value.Bytes(m.Subscription)
			value.Bytes(m.Assignment)
		}
	}
	return record.Record{Key: key, Value: value}
}

// Decode reads one record of __consumer_offsets. The entry shares no memory with it.
func Decode(key, value []byte) (Entry, error) {
	k, v := kbin.NewReader(key), kbin.NewReader(value)
	e := Entry{KeyVersion: k.Int16()}
	if e.KeyVersion < 0 || e.KeyVersion > groupKeyVersion {
		return Entry{}, fmt.Errorf("a record's key is of type %d, which is neither an offset nor a classic group", e.KeyVersion)
	}
	e.Group, e.IsOffset = k.Text(), e.KeyVersion != groupKeyVersion
	if e.IsOffset {
		e.Topic, e.Partition = k.Text(), k.Int32()
	}
	if value != nil {
		switch e.ValueVersion = v.Int16(); {
		case v.Err() != nil:
		case e.IsOffset && (e.ValueVersion == offsetValueVersion || e.ValueVersion == offsetValueVersion-1):
			e.Offset = readOffset(v, e.ValueVersion)
		case !e.IsOffset && e.ValueVersion == groupValueVersion:
			e.Membership = readMembership(v)
		default:
			return Entry{}, fmt.Errorf("a record's value has version %d, which this glasslog cannot read", e.ValueVersion)
		}
	}
	if err := cmp.Or(k.Err(), v.Err()); err != nil {
		return Entry{}, fmt.Errorf("a record is neither an offset nor a group: %w", err)
	}
	return e, nil
}

func readOffset(r *kbin.Reader, version int16) *Offset {
	o := &Offset{Offset: record.Offset(r.Int64()), LeaderEpoch: record.Epoch(r.Int32())}
	if version < offsetValueVersion {
		o.Metadata, o.CommittedMs = r.Text(), r.Int64()
		return o
	}
	o.Metadata, o.CommittedMs = r.CompactText(), r.Int64()
	r.Tags(func(tag int, field *kbin.Reader) {
		if tag == topicIDTag {
			copy(o.TopicID[:], field.Raw(len(o.TopicID)))
		}
	})
	return o
}

func readMembership(r *kbin.Reader) *Membership {
	m := &Membership{
		ProtocolType: r.Text(), Generation: proto.Generation(r.Int32()),
		Protocol: r.Text(), Leader: r.Text(), ChangedMs: r.Int64(),
	}
	for count := r.Count(); count > 0 && r.Err() == nil; count-- {
		m.Members = append(m.Members, Member{
			MemberName: proto.MemberName{MemberID: r.Text(), InstanceID: r.Text()},
			ClientID:   r.Text(), ClientHost: r.Text(),
			RebalanceTimeoutMs: r.Int32(), SessionTimeoutMs: r.Int32(),
			Subscription: bytes.Clone(r.Bytes()), Assignment: bytes.Clone(r.Bytes()),
		})
	}
	return m
}
