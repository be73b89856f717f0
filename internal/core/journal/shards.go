package journal

import (
	"maps"
	"math"
	"slices"
	"unicode/utf16"

	"github.com/glasslog/glasslog/internal/core/config"
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/replica"
)

// PartitionFor gives the partition whose leader coordinates a group or transactional id.
// It is Kafka's rule: the absolute value of Java's String.hashCode, modulo the count.
func PartitionFor(key string, partitions int) int32 {
	var hash int32
	for _, unit := range utf16.Encode([]rune(key)) {
		hash = 31*hash + int32(unit)
	}
	if hash == math.MinInt32 {
		return 0
	}
	return max(hash, -hash) % int32(partitions)
}

// Shards holds a state for each partition of one topic that this broker leads.
type Shards[S State] struct {
	set      *replica.Set
	topic    string
	journals map[int32]*Journal
}

// NewShards calls open for an empty state whenever the broker begins to lead a partition
// of topic, and then loads the partition into it.
func NewShards[S State](set *replica.Set, topic string, open func(*Journal) S) *Shards[S] {
	s := &Shards[S]{set: set, topic: topic, journals: map[int32]*Journal{}}
	timeout := config.Layers{Static: set.Static}.ForBroker().Groups.CommitTimeout
	set.Host(topic, func(r *replica.Replica) replica.Tenant {
		j := &Journal{env: set.Env, self: set.Self, replica: r, epoch: r.Epoch(), timeout: timeout, began: set.Env.Now()}
		j.state = open(j)
		s.journals[r.Name().Partition] = j
		j.env.After(0, j.load)
		return &tenant{j, func() { delete(s.journals, r.Name().Partition) }}
	})
	return s
}

type tenant struct {
	*Journal
	forget func()
}

func (t *tenant) Resigned() {
	t.forget()
	t.Journal.Resigned()
}

// For returns the state that holds key, or NOT_COORDINATOR, or COORDINATOR_LOAD_IN_PROGRESS.
func (s *Shards[S]) For(key string) (S, proto.Status) {
	var none S
	topic := s.set.Image().Topic(s.topic)
	if topic == nil || len(topic.Partitions) == 0 {
		return none, proto.Status{Code: proto.NotCoordinator}
	}
	switch j := s.journals[PartitionFor(key, len(topic.Partitions))]; {
	case j == nil:
		return none, proto.Status{Code: proto.NotCoordinator}
	case !j.loaded:
		return none, proto.Status{Code: proto.CoordinatorLoadInProgress}
	default:
		return j.state.(S), proto.Status{}
	}
}

// Loaded returns the states that are ready, by partition, and whether that is all of them.
func (s *Shards[S]) Loaded() (states []S, all bool) {
	for _, partition := range slices.Sorted(maps.Keys(s.journals)) {
		if j := s.journals[partition]; j.loaded {
			states = append(states, j.state.(S))
		}
	}
	return states, len(states) == len(s.journals)
}
