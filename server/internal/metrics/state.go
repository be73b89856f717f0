package metrics

import (
	"cmp"
	"maps"
	"slices"
	"strconv"

	"github.com/glasslog/glasslog/internal/core/broker"
	"github.com/glasslog/glasslog/internal/core/disk"
	"github.com/glasslog/glasslog/internal/core/metadata"
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/replica"
)

// State is a node at one moment. A part is nil if the node lacks the role, or its loop did not
// answer in time.
type State struct {
	Ready         bool
	Disk          disk.Space
	KeepsHeadroom bool // it is a broker, under durability=safe when it last answered
	BytesRead     int64
	Warnings      map[string]int64
	Broker        *Broker
	Controller    *Controller
	Groups        *Groups
}

// Broker is the state of that role.
type Broker struct {
	broker.Health
	replica.Census
	Offset proto.MetadataOffset
}

// Controller is the state of that role.
type Controller struct {
	Offset  proto.MetadataOffset
	Cluster *Cluster // on the active controller
}

// Cluster is what the metadata says of the whole.
type Cluster struct {
	Partitions, Offline, NotPreferred int
	Brokers, Fenced                   int
}

// ClusterOf counts what an image holds.
func ClusterOf(image *metadata.Image) *Cluster {
	c := &Cluster{Brokers: len(image.Brokers())}
	for _, b := range image.Brokers() {
		if b.Fenced {
			c.Fenced++
		}
	}
	for _, topic := range image.Topics() {
		c.Partitions += len(topic.Partitions)
		for _, p := range topic.Partitions {
			if p.Leader == proto.NoNode {
				c.Offline++
			} else if p.Leader != p.Replicas[0] {
				c.NotPreferred++
			}
		}
	}
	return c
}

func (s State) collect(out sink) {
	out.gauge("glasslog_ready", "1 if the node can serve.")(one(s.Ready))
	out.counter("glasslog_disk_read_bytes_total", "Bytes read from files, other than by sendfile.")(s.BytesRead)
	if s.Disk.Total > 0 {
		out.gauge("glasslog_disk_size_bytes", "Size of the volume that holds the data directory.")(s.Disk.Total)
		out.gauge("glasslog_disk_free_bytes", "Free space on that volume.")(s.Disk.Free)
		out.gauge("glasslog_disk_writable_bytes", "Free space, less what durability=safe keeps back.")(s.Room())
	}
	warnings := out.counter("glasslog_warnings_total", "Warnings about connections, logins and requests, by their messages in the log.", "message")
	for message, count := range s.Warnings {
		warnings(count, message)
	}
	offset := out.gauge("glasslog_metadata_offset", "How much of the metadata log has been applied.", "role")
	if b := s.Broker; b != nil {
		offset(int64(b.Offset), "broker")
		b.collect(out)
	}
	if c := s.Controller; c != nil {
		offset(int64(c.Offset), "controller")
		out.gauge("glasslog_controller_active", "1 on the active controller.")(one(c.Cluster != nil))
		if c.Cluster != nil {
			c.Cluster.collect(out)
		}
	}
	if s.Groups != nil {
		s.Groups.collect(out)
	}
}

func (b *Broker) collect(out sink) {
	logs := out.gauge("glasslog_logs", "Replicas on this broker, by the state of their logs.", "state")
	logs(int64(b.OpenLogs), "open")
	logs(int64(b.OpeningLogs), "opening")
	logs(int64(b.Unusable), "unusable")
	out.gauge("glasslog_damaged_replicas", "Replicas with damage that is not repaired yet.")(int64(b.Damaged))
	out.gauge("glasslog_leader_partitions", "Partitions that this broker leads.")(int64(b.Leading))
	out.gauge("glasslog_under_replicated_partitions", "Partitions led here with a replica out of sync.")(int64(b.UnderReplicated))
	out.gauge("glasslog_under_min_isr_partitions", "Partitions led here that refuse acks=all writes.")(int64(b.UnderMinISR))
	out.gauge("glasslog_reassigning_partitions", "Partitions led here that are being moved.")(int64(b.Moving))
	out.gauge("glasslog_reassignment_remaining_bytes", "An estimate of what their new replicas have still to copy.")(b.ToCopy)
	lag := out.gauge("glasslog_follower_lag_records", "Offsets that a follower lacks, over the partitions led here.", "follower")
	for id, behind := range b.FollowerLag {
		lag(behind, strconv.Itoa(int(id)))
	}
	size := out.gauge("glasslog_log_size_bytes", "Size of a topic's replicas on this broker.", "topic")
	named, rest := largest(b.TopicBytes, maxTopics, cmp.Compare)
	for _, topic := range named {
		size(b.TopicBytes[topic], topic)
	}
	if len(named) < len(b.TopicBytes) {
		size(rest, other)
	}
}

func (c *Cluster) collect(out sink) {
	out.gauge("glasslog_partitions", "Partitions in the cluster.")(int64(c.Partitions))
	out.gauge("glasslog_offline_partitions", "Partitions with no leader.")(int64(c.Offline))
	out.gauge("glasslog_not_preferred_partitions", "Partitions led by other than their first replica.")(int64(c.NotPreferred))
	brokers := out.gauge("glasslog_brokers", "Registered brokers.", "state")
	brokers(int64(c.Brokers-c.Fenced), "active")
	brokers(int64(c.Fenced), "fenced")
}

// largest picks the keys of the highest values, and adds up the others. Ties go by tie, so that
// the same series are there from one scrape to the next.
func largest[K comparable](values map[K]int64, limit int, tie func(a, b K) int) (keys []K, rest int64) {
	keys = slices.Collect(maps.Keys(values))
	if len(keys) <= limit {
		return keys, 0
	}
	slices.SortFunc(keys, func(a, b K) int { return cmp.Or(cmp.Compare(values[b], values[a]), tie(a, b)) })
	for _, key := range keys[limit:] {
		rest += values[key]
	}
	return keys[:limit], rest
}

func one(holds bool) int64 {
	if holds {
		return 1
	}
	return 0
}
