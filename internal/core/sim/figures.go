package sim

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/glasslog/glasslog/internal/core/event"
	"github.com/glasslog/glasslog/internal/core/metadata"
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/sim/ledger"
	"github.com/glasslog/glasslog/internal/core/view"
)

// figure reads one number off a cluster, and changes nothing.
type figure func(*cluster) int64

// absent is every figure of a thing that does not exist.
const absent = -1

// fields are the figures of one kind of thing.
type fields[T any] map[string]func(T) int64

var ledgerFields = fields[*ledger.Ledger]{
	"sent":                   func(l *ledger.Ledger) int64 { return l.Histories().Sent },
	"acked":                  func(l *ledger.Ledger) int64 { return l.Histories().Acked },
	"failed":                 func(l *ledger.Ledger) int64 { return l.Histories().Failed },
	"unknown":                func(l *ledger.Ledger) int64 { return l.Histories().Unknown },
	"pending":                func(l *ledger.Ledger) int64 { return l.Histories().Pending },
	"processed":              func(l *ledger.Ledger) int64 { return l.Histories().Processed },
	"processed_out_of_order": func(l *ledger.Ledger) int64 { return l.Histories().ProcessedOutOfOrder },
	"repeated":               func(l *ledger.Ledger) int64 { return l.Histories().Repeated },
	"skipped":                func(l *ledger.Ledger) int64 { return l.Histories().Skipped },
	"lost":                   func(l *ledger.Ledger) int64 { return l.Figures().Lost },
	"unavailable":            func(l *ledger.Ledger) int64 { return l.Figures().Unavailable },
	"duplicated":             func(l *ledger.Ledger) int64 { return l.Figures().Duplicated },
	"reordered":              func(l *ledger.Ledger) int64 { return l.Figures().Reordered },
	"aborted":                func(l *ledger.Ledger) int64 { return l.Figures().Aborted },
	"processed_aborted":      func(l *ledger.Ledger) int64 { return l.Figures().ProcessedAborted },
}

var clientFields = fields[*labClient]{
	"number":                 func(c *labClient) int64 { return int64(c.number) },
	"up":                     func(c *labClient) int64 { return oneIf(c.up()) },
	"frozen":                 func(c *labClient) int64 { return oneIf(c.frozen()) },
	"halted":                 func(c *labClient) int64 { return oneIf(c.state == view.Halted) },
	"sent":                   func(c *labClient) int64 { return c.sender.Sent },
	"acked":                  func(c *labClient) int64 { return c.sender.Acked },
	"failed":                 func(c *labClient) int64 { return c.sender.Failed },
	"unknown":                func(c *labClient) int64 { return c.sender.Unknown },
	"pending":                func(c *labClient) int64 { return c.sender.Pending() },
	"lost":                   summed((*ledger.Source).Lost),
	"stored":                 summed((*ledger.Source).Stored),
	"latency_min_ms":         func(c *labClient) int64 { return c.latency.percentile(0) },
	"latency_mean_ms":        func(c *labClient) int64 { return c.latency.mean() },
	"latency_p99_ms":         func(c *labClient) int64 { return c.latency.percentile(99) },
	"latency_max_ms":         func(c *labClient) int64 { return c.latency.percentile(100) },
	"latency_last_ms":        func(c *labClient) int64 { return c.latency.last() },
	"read":                   func(c *labClient) int64 { return c.read },
	"processed":              func(c *labClient) int64 { return c.handled.Processed },
	"processed_out_of_order": func(c *labClient) int64 { return c.handled.ProcessedOutOfOrder },
	"repeated":               func(c *labClient) int64 { return c.handled.Repeated },
	"skipped":                func(c *labClient) int64 { return c.team.Skipped },
	"processed_aborted":      func(c *labClient) int64 { return c.team.ProcessedAborted() },
	"applied":                func(c *labClient) int64 { return c.team.applied },
	"commits":                func(c *labClient) int64 { return c.commits },
	"commit_failures":        func(c *labClient) int64 { return c.commitFailures },
	"revoked":                func(c *labClient) int64 { return c.revoked },
	"cached":                 func(c *labClient) int64 { return int64(len(c.cache)) },
	"assigned": func(c *labClient) int64 {
		if reader, ok := c.program.(*consuming); ok && reader.consumer != nil {
			return int64(len(reader.consumer.Assignment()))
		}
		return 0
	},
}

var databaseFields = fields[*database]{
	"rows":   func(d *database) int64 { return d.rows },
	"outbox": func(d *database) int64 { return int64(len(d.outbox)) },
}

var clusterFields = fields[*cluster]{
	"ms": func(c *cluster) int64 { return c.elapsed().Milliseconds() },
	"excused": func(c *cluster) int64 {
		if c.auditor == nil {
			return absent
		}
		return int64(c.auditor.Broken())
	},
	"unclean_elections": func(c *cluster) int64 { return c.history.uncleanElections },
	"offline":           overCluster(func(p partitionIn) int64 { return oneIf(p.Leader == proto.NoNode) }),
	"under_replicated":  overCluster(func(p partitionIn) int64 { return oneIf(len(p.ISR) < len(p.Replicas)) }),
}

var consoleFields = fields[*console]{
	"reads":     func(c *console) int64 { return c.reads },
	"read":      func(c *console) int64 { return c.read },
	"last_read": func(c *console) int64 { return c.lastRead },
}

var brokerFields = fields[*brokerNode]{
	"up":     func(b *brokerNode) int64 { return oneIf(b.up()) },
	"ready":  func(b *brokerNode) int64 { return oneIf(b.state == view.Running && !b.frozen() && b.broker.Ready()) },
	"fenced": func(b *brokerNode) int64 { return oneIf(!b.cluster.image.Active(b.node.ID)) },
	"leaders": func(b *brokerNode) int64 {
		return overCluster(func(p partitionIn) int64 { return oneIf(p.Leader == b.node.ID) })(b.cluster)
	},
	"replicas": func(b *brokerNode) int64 {
		return overCluster(func(p partitionIn) int64 { return oneIf(slices.Contains(p.Replicas, b.node.ID)) })(b.cluster)
	},
	"throttled": func(b *brokerNode) int64 {
		settings := b.cluster.image.Layers(b.cluster.static, b.node.ID, "").ForBroker()
		return oneIf(min(settings.LeaderThrottle, settings.FollowerThrottle) < math.MaxInt64)
	},
	"disk_used": func(b *brokerNode) int64 { return b.machine.Disk().Used() },
	"disk_free": func(b *brokerNode) int64 {
		if size := b.machine.Drive().Size; size > 0 {
			return max(0, size-b.machine.Disk().Used())
		}
		return absent
	},
}

// topicIn is a topic of a cluster.
type topicIn struct {
	*metadata.Topic
	cluster *cluster
}

var topicFields = fields[topicIn]{
	"partitions":         func(t topicIn) int64 { return int64(len(t.Partitions)) },
	"replication_factor": func(t topicIn) int64 { return int64(len(t.Partitions[0].Replicas)) },
	"records":            overTopic(func(p partitionIn) int64 { return int64(p.log().End - p.log().Start) }),
	"used":               overTopic(func(p partitionIn) int64 { return oneIf(p.log().End > 0) }),
	"bytes":              overTopic(partitionFields["bytes"]),
	"segments":           overTopic(partitionFields["segments"]),
}

func overTopic(read func(partitionIn) int64) func(topicIn) int64 {
	return func(t topicIn) (total int64) {
		for number := range t.Partitions {
			p, _ := t.cluster.partition(proto.TopicPartition{Topic: t.Name, Partition: int32(number)})
			total += read(p)
		}
		return total
	}
}

func overCluster(read func(partitionIn) int64) figure {
	return func(c *cluster) (total int64) {
		for _, topic := range c.image.Topics() {
			total += overTopic(read)(topicIn{topic, c})
		}
		return total
	}
}

var partitionFields = fields[partitionIn]{
	"leader":   func(p partitionIn) int64 { return int64(p.Leader) },
	"epoch":    func(p partitionIn) int64 { return int64(p.LeaderEpoch) },
	"isr":      func(p partitionIn) int64 { return int64(len(p.ISR)) },
	"elr":      func(p partitionIn) int64 { return int64(len(p.ELR)) },
	"hw":       func(p partitionIn) int64 { return int64(p.log().HighWatermark) },
	"end":      func(p partitionIn) int64 { return int64(p.log().End) },
	"start":    func(p partitionIn) int64 { return int64(p.log().Start) },
	"lso":      func(p partitionIn) int64 { return int64(p.log().LastStable) },
	"cleaned":  func(p partitionIn) int64 { return int64(p.log().Cleaned) },
	"replicas": func(p partitionIn) int64 { return int64(len(p.Replicas)) },
	"bytes":    func(p partitionIn) int64 { return p.files().Bytes() },
	"segments": func(p partitionIn) int64 { return int64(p.files().Segments()) },
	"stored":   func(p partitionIn) int64 { return p.files().Records() },
}

// replicaIn is one broker's copy of a partition.
type replicaIn struct {
	partitionIn
	broker *brokerNode
}

var replicaFields = fields[replicaIn]{
	"start":    func(r replicaIn) int64 { return int64(r.broker.replica(r.name).Start) },
	"end":      func(r replicaIn) int64 { return int64(r.broker.replica(r.name).End) },
	"hw":       func(r replicaIn) int64 { return int64(r.broker.replica(r.name).HighWatermark) },
	"synced":   func(r replicaIn) int64 { return int64(r.broker.replica(r.name).Synced) },
	"in_isr":   func(r replicaIn) int64 { return oneIf(slices.Contains(r.ISR, r.broker.node.ID)) },
	"in_elr":   func(r replicaIn) int64 { return oneIf(slices.Contains(r.ELR, r.broker.node.ID)) },
	"bytes":    func(r replicaIn) int64 { return r.broker.log(r.name).Bytes() },
	"flipped":  func(r replicaIn) int64 { return int64(r.broker.log(r.name).Flips()) },
	"segments": func(r replicaIn) int64 { return int64(r.broker.log(r.name).Segments()) },
	"stored":   func(r replicaIn) int64 { return r.broker.log(r.name).Records() },
}

// figureForms is how each kind of figure is written.
var figureForms = []string{
	"ledger.FIELD", "events.KIND", "cluster.FIELD", "topics", "topic.T.FIELD", "partition.T-N.FIELD", "replica.T-N.BROKER.FIELD",
	"broker.ID.FIELD", "group.G.FIELD", "offset.G.T-N.FIELD", "client.NAME.FIELD", "cache.NAME.KEY", "database.NAME.FIELD", "console.FIELD",
}

func parseFigure(name string) (figure, error) {
	kind, rest, _ := strings.Cut(name, ".")
	switch kind {
	case "topics":
		if name == kind {
			return func(c *cluster) int64 { return int64(len(c.image.Topics())) }, nil
		}
	case "events":
		return eventFigure(rest)
	case "ledger":
		return ledgerFields.of(kind, rest, func(c *cluster) (*ledger.Ledger, bool) { return c.ledger, true })
	case "cluster":
		return clusterFields.of(kind, rest, func(c *cluster) (*cluster, bool) { return c, true })
	case "console":
		return consoleFields.of(kind, rest, func(c *cluster) (*console, bool) { return &c.console, true })
	case "cache":
		if owner, key, ok := strings.Cut(rest, "."); ok {
			return func(c *cluster) int64 { return c.cached(owner, key) }, nil
		}
	}
	// A subject's name may hold dots, but a field's does not.
	if subject, field := cutLast(rest, "."); subject != "" {
		if read, err := subjectFigure(kind, subject, field); read != nil || err != nil {
			return read, err
		}
	}
	return nil, fmt.Errorf("%q is neither a whole number nor a figure: %s", name, strings.Join(figureForms, ", "))
}

// subjectFigure returns neither a figure nor an error for an unknown kind or a malformed subject.
func subjectFigure(kind, subject, field string) (figure, error) {
	switch kind {
	case "client":
		return clientFields.of(kind, field, func(c *cluster) (*labClient, bool) {
			client := c.client(subject)
			return client, client != nil
		})
	case "database":
		return databaseFields.of(kind, field, func(c *cluster) (*database, bool) {
			if client := c.client(subject); client != nil {
				return client.database, client.database != nil
			}
			return nil, false
		})
	case "group":
		return groupFields.of(kind, field, func(c *cluster) (groupIn, bool) { return groupIn{subject, c}, true })
	case "offset":
		if _, ok := parsePartition(subject); ok && strings.Contains(subject, ".") {
			return offsetFields.of(kind, field, func(c *cluster) (bookmark, bool) { return c.bookmark(subject) })
		}
	case "topic":
		return topicFields.of(kind, field, func(c *cluster) (topicIn, bool) {
			topic := c.image.Topic(subject)
			return topicIn{topic, c}, topic.Partition(0) != nil
		})
	case "broker":
		if id, ok := parseIndex(subject); ok {
			return brokerFields.of(kind, field, func(c *cluster) (*brokerNode, bool) {
				b := c.broker(proto.NodeID(id))
				return b, b != nil
			})
		}
	case "partition":
		if tp, ok := parsePartition(subject); ok {
			return partitionFields.of(kind, field, func(c *cluster) (partitionIn, bool) { return c.partition(tp) })
		}
	case "replica":
		partition, broker := cutLast(subject, ".")
		tp, named := parsePartition(partition)
		if id, ok := parseIndex(broker); ok && named {
			return replicaFields.of(kind, field, func(c *cluster) (replicaIn, bool) {
				p, exists := c.partition(tp)
				return replicaIn{p, c.broker(proto.NodeID(id))}, exists && slices.Contains(p.Replicas, proto.NodeID(id))
			})
		}
	}
	return nil, nil
}

// cached is the number of the record that a client's cache has for a key.
func (c *cluster) cached(name, key string) int64 {
	if owner := c.client(name); owner != nil {
		if number, ok := owner.cache[key]; ok {
			return number
		}
	}
	return absent
}

// of returns the figure that is a field of whatever find finds.
func (f fields[T]) of(kind, field string, find func(*cluster) (T, bool)) (figure, error) {
	read, ok := f[field]
	if !ok {
		return nil, fmt.Errorf("%s has no figure %q, only %s", kind, field, strings.Join(slices.Sorted(maps.Keys(f)), ", "))
	}
	return func(c *cluster) int64 {
		if thing, exists := find(c); exists {
			return read(thing)
		}
		return absent
	}, nil
}

func eventFigure(kind string) (figure, error) {
	var kinds []string
	for _, e := range event.All {
		if e.Kind() == kind {
			return func(c *cluster) int64 { return c.history.counts[kind] }, nil
		}
		kinds = append(kinds, e.Kind())
	}
	slices.Sort(kinds)
	return nil, fmt.Errorf("there is no kind of event %q, only %s", kind, strings.Join(kinds, ", "))
}

func parsePartition(text string) (proto.TopicPartition, bool) {
	topic, digits := cutLast(text, "-")
	number, ok := parseIndex(digits)
	return proto.TopicPartition{Topic: topic, Partition: number}, ok && topic != ""
}

func parseIndex(digits string) (int32, bool) {
	n, err := strconv.ParseUint(digits, 10, 31)
	return int32(n), err == nil
}

// cutLast cuts text at the last separator. Without one, all of it comes after.
func cutLast(text, separator string) (before, after string) {
	at := strings.LastIndex(text, separator)
	if at < 0 {
		return "", text
	}
	return text[:at], text[at+len(separator):]
}

func summed(figure func(*ledger.Source) int64) func(*labClient) int64 {
	return func(c *labClient) (total int64) {
		for _, source := range c.sources {
			total += figure(source)
		}
		return total
	}
}

func oneIf(holds bool) int64 {
	if holds {
		return 1
	}
	return 0
}
