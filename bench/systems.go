package main

import "context"

// system is something to measure, with the client that drives it.
type system struct {
	name  string
	kind  kind
	nodes int
	syncs bool // it syncs before it confirms
	// connect starts it, and returns the way to its topics. The limit has none.
	connect func(*trial) (broker, error)
}

type kind int

const (
	limitKind kind = iota
	peerKind
	glasslogKind
)

const (
	givenKafka  = "kafka"
	overMsgpack = "glasslog-msgpack-1"
)

var systems = []system{
	{name: "limit", kind: limitKind, nodes: 1},
	{name: "limit-sync", kind: limitKind, nodes: 1, syncs: true},
	{name: "kfake", kind: peerKind, nodes: 1, connect: connectKfake},
	{name: "jetstream-1", kind: peerKind, nodes: 1, connect: connectJetStream},
	{name: "jetstream-3", kind: peerKind, nodes: 3, connect: connectJetStream},
	{name: "glasslog-kafka-1", kind: glasslogKind, nodes: 1, connect: connectGlasslog},
	{name: overMsgpack, kind: glasslogKind, nodes: 1, connect: connectMsgpack},
	{name: "glasslog-safe-1", kind: glasslogKind, nodes: 1, syncs: true, connect: connectGlasslog},
	{name: "glasslog-kafka-3", kind: glasslogKind, nodes: 3, connect: connectGlasslog},
	{name: "glasslog-safe-3", kind: glasslogKind, nodes: 3, syncs: true, connect: connectGlasslog},
	{name: givenKafka, kind: peerKind, connect: connectGivenKafka},
}

func systemNames() (names []string) {
	for _, s := range systems {
		names = append(names, s.name)
	}
	return names
}

func glasslogWithFranz(s system) bool  { return s.kind == glasslogKind && s.name != overMsgpack }
func replicatedGlasslog(s system) bool { return s.kind == glasslogKind && s.nodes > 1 }

// broker is a running system, as its client sees it.
type broker interface {
	// createTopic returns once every partition has a leader and all its replicas.
	createTopic(topic string, partitions int) error
	// newProducer's callback hears of one record at a time, and of a partition's in the order sent.
	newProducer(topic string, lingers bool, confirmed func(partition int32, err error)) (producer, error)
	// newConsumer reads every partition from its start.
	newConsumer(topic string) (consumer, error)
}

type producer interface {
	// send waits only while the window is full. It may keep the value.
	send(ctx context.Context, partition int32, value []byte) error
	flush(ctx context.Context) error
	close()
}

type consumer interface {
	// poll waits for records, and stops at the first that each refuses.
	poll(ctx context.Context, each func(partition int32, value []byte) error) error
	close()
}
