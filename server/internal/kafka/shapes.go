package kafka

import (
	"net"
	"slices"
	"strconv"
	"strings"

	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/record"
)

// results returns a function that hands out a response's items in order. The engine can refuse
// a request as a whole, which most of Kafka's responses can only say item by item: then each
// is a blank with that status.
func results[R any, P interface {
	*R
	proto.Response
}](whole proto.Status, items []R) func() R {
	return func() (item R) {
		if whole.Failed() {
			*P(&item).Outcome() = whole
			return item
		}
		item, items = items[0], items[1:]
		return item
	}
}

// each maps a slice, and never gives nil, which some of Kafka's arrays would send as null.
func each[A, B any](items []A, convert func(A) B) []B {
	converted := make([]B, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}

// byTopic nests a flat list under its topics, in the order in which they first appear.
func byTopic[R, P, T any](items []R, partition func(R) (topic string, nested P), topic func(string, []P) T) []T {
	var names []string
	nested := map[string][]P{}
	for _, item := range items {
		name, p := partition(item)
		if nested[name] == nil {
			names = append(names, name)
		}
		nested[name] = append(nested[name], p)
	}
	return each(names, func(name string) T { return topic(name, nested[name]) })
}

// distinct keeps the first of the items that share a key, so that a short request cannot draw
// a huge response by repeating itself.
func distinct[T any, K comparable](items []T, key func(T) K) []T {
	seen := map[K]bool{}
	return slices.DeleteFunc(items, func(item T) bool {
		repeated := seen[key(item)]
		seen[key(item)] = true
		return repeated
	})
}

func named(topic string, partition int32) proto.TopicPartition {
	return proto.TopicPartition{Topic: topic, Partition: partition}
}

func allNamed(topic string, partitions []int32) []proto.TopicPartition {
	return each(partitions, func(p int32) proto.TopicPartition { return named(topic, p) })
}

func nodeIDs(ids []int32) []proto.NodeID {
	return each(ids, func(id int32) proto.NodeID { return proto.NodeID(id) })
}

func numbers(ids []proto.NodeID) []int32 {
	return each(ids, func(id proto.NodeID) int32 { return int32(id) })
}

// epoch reads Kafka's -1 as absent.
func epoch(value int32) *record.Epoch {
	if value < 0 {
		return nil
	}
	return new(record.Epoch(value))
}

// figure is value, or Kafka's -1 after an error.
func figure[N ~int16 | ~int32 | ~int64](status proto.Status, value N) N {
	if status.Failed() {
		return -1
	}
	return value
}

func text(s *string) string {
	if s == nil {
		return ""
	}
	return *s
}

func nullable(s string) *string {
	if s == "" {
		return nil
	}
	return &s
}

// message is a status's text, cut so that it fits any version's string.
func message(status proto.Status) *string {
	const limit = 2000
	if !status.Failed() {
		return nil
	}
	words := status.Err().Error()
	return new(strings.ToValidUTF8(words[:min(len(words), limit)], ""))
}

func hostPort(address string) (string, int32) {
	host, digits, _ := net.SplitHostPort(address)
	port, err := strconv.ParseUint(digits, 10, 16)
	if err != nil {
		return "", -1
	}
	return host, int32(port)
}
