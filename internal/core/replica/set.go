package replica

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/glasslog/glasslog/internal/core/config"
	"github.com/glasslog/glasslog/internal/core/disk"
	"github.com/glasslog/glasslog/internal/core/event"
	"github.com/glasslog/glasslog/internal/core/host"
	"github.com/glasslog/glasslog/internal/core/log"
	"github.com/glasslog/glasslog/internal/core/metadata"
	"github.com/glasslog/glasslog/internal/core/order"
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/record"
)

// Options is what a Set needs from its broker.
type Options struct {
	Env    host.Env
	FS     disk.FS
	Self   proto.NodeID
	Static config.Values
	Codecs record.Codecs
	// AlterPartition makes one attempt to reach the controller.
	AlterPartition func(*proto.AlterPartitionRequest, func(*proto.AlterPartitionResponse, error))
	// VerifyTxn makes one attempt to ask a transaction's coordinator, and calls back later.
	VerifyTxn func(*proto.VerifyTxnRequest, func(proto.Status))
	// OnSettled is called when the last log that was being opened or removed is done.
	OnSettled func()
	// OnShortened is called when a log has lost records since the broker stopped cleanly.
	OnShortened func()
}

// Set is all the replicas of one broker.
type Set struct {
	Options
	image    *metadata.Image
	epoch    proto.BrokerEpoch
	settings *config.Broker
	topics   map[string]*config.Topic
	tenants  map[string]func(*Replica) Tenant

	// A partition's directory is in at most one of these three.
	replicas map[proto.TopicPartition]*Replica
	unopened map[proto.TopicPartition]proto.UUID
	busy     map[proto.TopicPartition][]func() // with what waits for its job to end

	unusable map[proto.TopicPartition]bool // unopened, and resting after an attempt that failed

	recompressing map[proto.TopicPartition][]recompression // with what waits behind the job

	feeds    map[proto.NodeID]*feed
	fetchers map[proto.NodeID]*fetcher
	sessions int64
	proposer proposer

	sending, receiving throttle
	room               room

	applicants int // that wait at all the leaders' gates

	savedWatermarks   map[proto.PartitionID]watermark // of logs not yet opened
	watermarksChanged bool
	savingWatermarks  bool

	closing func() // set by Close, to run when no job is left
}

// Stored is what a data directory holds of replicas.
type Stored struct {
	logs       []log.Found
	watermarks map[proto.PartitionID]watermark
	unsound    bool // the watermarks' file
}

// Load lists a data directory. It blocks, so it belongs in a job.
func Load(fs disk.FS) (stored Stored, err error) {
	stored.watermarks, stored.unsound = readWatermarks(fs)
	stored.logs, err = log.List(fs)
	return stored, err
}

// NewSet returns a set that opens nothing until it is given metadata.
func NewSet(options Options, stored Stored) *Set {
	s := &Set{
		Options:         options,
		image:           metadata.NewImage(),
		epoch:           proto.NoBrokerEpoch,
		settings:        config.Layers{Static: options.Static}.ForBroker(),
		replicas:        map[proto.TopicPartition]*Replica{},
		unopened:        map[proto.TopicPartition]proto.UUID{},
		busy:            map[proto.TopicPartition][]func(){},
		unusable:        map[proto.TopicPartition]bool{},
		tenants:         map[string]func(*Replica) Tenant{},
		recompressing:   map[proto.TopicPartition][]recompression{},
		feeds:           map[proto.NodeID]*feed{},
		fetchers:        map[proto.NodeID]*fetcher{},
		savedWatermarks: stored.watermarks,
	}
	s.proposer.set = s
	for _, found := range stored.logs {
		s.unopened[found.TopicPartition] = found.TopicID
	}
	if stored.unsound {
		s.Env.Emit(event.FileIgnored{Broker: s.Self, File: watermarksFile})
	}
	s.startUpkeep()
	return s
}

// Reset brings every replica in line with image, for the broker's registration under epoch.
// The caller may go on applying records to image, and must then call Refresh or Reset.
func (s *Set) Reset(image *metadata.Image, epoch proto.BrokerEpoch) {
	s.image, s.epoch = image, epoch
	s.settings = image.Layers(s.Static, s.Self, "").ForBroker()
	s.topics = map[string]*config.Topic{}
	names := order.Sorted(maps.Keys(s.unopened), proto.ComparePartitions)
	for _, r := range s.sorted() {
		names = append(names, r.name)
	}
	for _, topic := range image.Topics() {
		for _, p := range topic.Partitions {
			names = append(names, proto.TopicPartition{Topic: topic.Name, Partition: p.Partition})
		}
	}
	order.Sort(names, proto.ComparePartitions)
	s.Refresh(slices.Compact(names))
}

// Refresh brings some partitions in line with the image, after they or their topic changed.
func (s *Set) Refresh(names []proto.TopicPartition) {
	s.sending.review(s.Env, s.settings.LeaderThrottle)
	s.receiving.review(s.Env, s.settings.FollowerThrottle)
	for _, name := range names {
		delete(s.topics, name.Topic)
	}
	for _, name := range names {
		s.reconcile(name)
	}
}

// registered reports whether the image is about this incarnation of the broker. Roles given
// to an earlier one do not carry over, since the log may have lost its tail since.
func (s *Set) registered() bool {
	self := s.image.Broker(s.Self)
	return self != nil && self.Epoch == s.epoch
}

func (s *Set) topicSettings(topic string) *config.Topic {
	settings := s.topics[topic]
	if settings == nil {
		settings = s.image.Layers(s.Static, s.Self, topic).ForTopic()
		s.topics[topic] = settings
	}
	return settings
}

func (s *Set) sorted() []*Replica {
	return order.Sorted(maps.Values(s.replicas), func(a, b *Replica) int {
		return proto.ComparePartitions(a.name, b.name)
	})
}

// Image is the metadata that the set last acted on.
func (s *Set) Image() *metadata.Image { return s.image }

// Settled reports whether no log is being opened or removed.
func (s *Set) Settled() bool { return len(s.busy) == 0 }

// Replica returns an open replica, or nil.
func (s *Set) Replica(name proto.TopicPartition) *Replica { return s.replicas[name] }

// Leader returns the replica if it leads, in the given epoch if there is one.
func (s *Set) Leader(name proto.TopicPartition, epoch *record.Epoch) (*Replica, proto.Status) {
	state := s.image.Topic(name.Topic).Partition(name.Partition)
	r := s.replicas[name]
	fence := epoch != nil && *epoch != record.NoEpoch
	switch {
	case state == nil:
		return nil, proto.Status{Code: proto.UnknownTopicOrPartition}
	case fence && *epoch < state.LeaderEpoch:
		return nil, proto.Status{Code: proto.FencedLeaderEpoch}
	case fence && *epoch > state.LeaderEpoch:
		return nil, proto.Status{Code: proto.UnknownLeaderEpoch}
	case s.unusable[name] && state.Leader == s.Self:
		return nil, proto.KafkaStorageError.Status("Broker %d has no room to open the log of %s.", s.Self, name)
	case r == nil || r.leading == nil:
		return nil, proto.Status{Code: proto.NotLeaderOrFollower}
	}
	return r, proto.Status{}
}

func (s *Set) byID(id proto.PartitionID) *Replica {
	if topic := s.image.TopicByID(id.TopicID); topic != nil {
		return s.replicas[proto.TopicPartition{Topic: topic.Name, Partition: id.Partition}]
	}
	return nil
}

// DescribeLog says where a log ends, for an election that goes by the longest.
func (s *Set) DescribeLog(id proto.PartitionID) proto.ReplicaLog {
	described := proto.ReplicaLog{PartitionID: id}
	r := s.byID(id)
	if r == nil || r.paused {
		described.Code = proto.NotLeaderOrFollower
		return described
	}
	described.LeaderEpoch, described.LastEpoch, described.EndOffset = r.state.LeaderEpoch, r.log.LastEpoch(), r.log.End()
	return described
}

// writeFailed halts the broker, as Kafka does, unless durability=safe has it ride out a full disk.
func (s *Set) writeFailed(err error) {
	s.diskFailed(err, !s.settings.Safe || !errors.Is(err, disk.ErrFull))
}

func (s *Set) halt(err error) { s.diskFailed(err, true) }

func (s *Set) diskFailed(err error, halting bool) {
	s.Env.Emit(event.DiskFailed{Broker: s.Self, Error: err.Error(), Halting: halting})
	if halting {
		s.Env.Halt(fmt.Errorf("broker %d cannot use its data directory: %w", s.Self, err))
	}
}

// Close ends every role, syncs and closes the logs and saves the high watermarks.
// A nil error means that nothing appended is missing from the disk.
func (s *Set) Close(done func(error)) {
	replicas := s.sorted()
	var failure error
	s.closing = func() {
		s.saveWatermarks(replicas, func() { done(failure) })
	}
	for _, r := range replicas {
		s.closeReplica(r, true, func(err error) { failure = errors.Join(failure, err) })
	}
	s.settle()
}

// settle runs after each job that Settled or Close waits for.
func (s *Set) settle() {
	switch {
	case !s.Settled():
	case s.closing == nil:
		s.OnSettled()
	case !s.savingWatermarks:
		finish := s.closing
		s.closing = func() {}
		finish()
	}
}
