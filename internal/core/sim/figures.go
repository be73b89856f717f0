package sim

import (
	"fmt"
	"maps"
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
}

var clientFields = fields[*labClient]{
	"sent":                   summed(func(s *ledger.Source) int64 { return s.Sent }),
	"acked":                  summed(func(s *ledger.Source) int64 { return s.Acked }),
	"failed":                 summed(func(s *ledger.Source) int64 { return s.Failed }),
	"unknown":                summed(func(s *ledger.Source) int64 { return s.Unknown }),
	"pending":                summed((*ledger.Source).Pending),
	"lost":                   summed((*ledger.Source).Lost),
	"read":                   func(c *labClient) int64 { return c.read },
	"processed":              func(c *labClient) int64 { return c.group.Processed },
	"processed_out_of_order": func(c *labClient) int64 { return c.group.ProcessedOutOfOrder },
	"repeated":               func(c *labClient) int64 { return c.group.Repeated },
	"skipped":                func(c *labClient) int64 { return c.group.Skipped },
	"up":                     func(c *labClient) int64 { return oneIf(c.up()) },
}

var consoleFields = fields[*console]{
	"reads":     func(c *console) int64 { return c.reads },
	"read":      func(c *console) int64 { return c.read },
	"last_read": func(c *console) int64 { return c.lastRead },
}

var brokerFields = fields[*brokerNode]{
	"up":    func(b *brokerNode) int64 { return oneIf(b.up()) },
	"ready": func(b *brokerNode) int64 { return oneIf(b.state == view.Running && !b.frozen() && b.broker.Ready()) },
}

// topicIn is a topic of a cluster.
type topicIn struct {
	*metadata.Topic
	cluster *cluster
}

var topicFields = fields[topicIn]{
	"partitions":         func(t topicIn) int64 { return int64(len(t.Partitions)) },
	"replication_factor": func(t topicIn) int64 { return int64(len(t.Partitions[0].Replicas)) },
	"records": func(t topicIn) (records int64) {
		for number := range t.Partitions {
			p, _ := t.cluster.partition(proto.TopicPartition{Topic: t.Name, Partition: int32(number)})
			log := p.log()
			records += int64(log.End - log.Start)
		}
		return records
	},
}

var partitionFields = fields[partitionIn]{
	"leader": func(p partitionIn) int64 { return int64(p.Leader) },
	"epoch":  func(p partitionIn) int64 { return int64(p.LeaderEpoch) },
	"isr":    func(p partitionIn) int64 { return int64(len(p.ISR)) },
	"elr":    func(p partitionIn) int64 { return int64(len(p.ELR)) },
	"hw":     func(p partitionIn) int64 { return int64(p.log().HighWatermark) },
	"end":    func(p partitionIn) int64 { return int64(p.log().End) },
	"start":  func(p partitionIn) int64 { return int64(p.log().Start) },
}

var replicaFields = fields[view.Replica]{
	"start":  func(r view.Replica) int64 { return int64(r.Start) },
	"end":    func(r view.Replica) int64 { return int64(r.End) },
	"hw":     func(r view.Replica) int64 { return int64(r.HighWatermark) },
	"synced": func(r view.Replica) int64 { return int64(r.Synced) },
}

func parseFigure(name string) (figure, error) {
	kind, rest, _ := strings.Cut(name, ".")
	// A topic's name may hold dots, but a field's does not.
	subject, field := cutLast(rest, ".")
	switch {
	case name == "topics":
		return func(c *cluster) int64 { return int64(len(c.image.Topics())) }, nil
	case kind == "events":
		return eventFigure(rest)
	case kind == "ledger":
		return ledgerFields.of(kind, rest, func(c *cluster) (*ledger.Ledger, bool) { return c.ledger, true })
	case kind == "console":
		return consoleFields.of(kind, rest, func(c *cluster) (*console, bool) { return &c.console, true })
	case kind == "client" && subject != "":
		return clientFields.of(kind, field, func(c *cluster) (*labClient, bool) {
			client := c.client(subject)
			return client, client != nil
		})
	case kind == "topic" && subject != "":
		return topicFields.of(kind, field, func(c *cluster) (topicIn, bool) {
			topic := c.image.Topic(subject)
			return topicIn{topic, c}, topic.Partition(0) != nil
		})
	case kind == "broker":
		if id, ok := parseIndex(subject); ok {
			return brokerFields.of(kind, field, func(c *cluster) (*brokerNode, bool) {
				b := c.broker(proto.NodeID(id))
				return b, b != nil
			})
		}
	case kind == "partition":
		if tp, ok := parsePartition(subject); ok {
			return partitionFields.of(kind, field, func(c *cluster) (partitionIn, bool) { return c.partition(tp) })
		}
	case kind == "replica":
		partition, broker := cutLast(subject, ".")
		tp, named := parsePartition(partition)
		if id, ok := parseIndex(broker); ok && named {
			return replicaFields.of(kind, field, func(c *cluster) (view.Replica, bool) { return c.replica(tp, proto.NodeID(id)) })
		}
	}
	return nil, fmt.Errorf("%q is neither a whole number nor a figure: ledger.FIELD, events.KIND, topics, topic.T.FIELD, "+
		"partition.T-N.FIELD, replica.T-N.BROKER.FIELD, broker.ID.FIELD, client.NAME.FIELD or console.FIELD", name)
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
