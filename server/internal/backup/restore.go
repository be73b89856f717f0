package backup

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/glasslog/glasslog/internal/core/broker"
	"github.com/glasslog/glasslog/internal/core/config"
	"github.com/glasslog/glasslog/internal/core/datadir"
	"github.com/glasslog/glasslog/internal/core/disk"
	"github.com/glasslog/glasslog/internal/core/log"
	"github.com/glasslog/glasslog/internal/core/metadata"
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/quorum"
	"github.com/glasslog/glasslog/internal/core/record"
	"github.com/glasslog/glasslog/server/internal/recovery"
)

const (
	// maxPartitions is above a cluster's limit, since topics may come and go during a backup.
	maxPartitions = 200_000
	// maxProducerID leaves out ids that a client has made up, which could use up the range.
	maxProducerID = 1 << 62
)

// Target is the cluster that a backup becomes.
type Target struct {
	// Node gets every record. The Others start empty and copy theirs from it.
	Node   proto.Node
	Others []proto.Node
}

// reader checks the records of a backup, and passes them on.
type reader struct {
	next       map[proto.PartitionID]record.Offset
	producerID record.ProducerID // the highest
	store      func(id proto.PartitionID, batches []byte, next record.Offset) error
}

// Check reads all of a backup, and fails unless Restore would take it.
func Check(r io.Reader) (*Manifest, error) {
	rd := &reader{store: func(proto.PartitionID, []byte, record.Offset) error { return nil }}
	manifest, _, err := rd.read(r, Target{Node: proto.Node{ID: 1}})
	return manifest, err
}

// Restore makes the empty directory files that of a new cluster's first node.
func Restore(r io.Reader, files disk.FS, target Target, random *rand.Rand) (manifest *Manifest, err error) {
	logs := map[proto.PartitionID]*log.Builder{}
	open := func(id proto.PartitionID) (l *log.Builder, err error) {
		if l = logs[id]; l == nil {
			l, err = log.NewBuilder(files, fmt.Sprintf("%s.%d.restoring", id.TopicID, id.Partition))
			logs[id] = l
		}
		return l, err
	}
	rd := &reader{store: func(id proto.PartitionID, batches []byte, next record.Offset) error {
		l, err := open(id)
		if err != nil {
			return err
		}
		return l.Append(batches, next)
	}}
	origin := quorum.Origin{
		ClusterID: proto.NewUUID(random), Founder: proto.Voter{Node: target.Node, DirectoryID: proto.NewUUID(random)}, Seats: target.Others,
	}
	err = datadir.Build(files, target.Node.ID, origin.Founder.DirectoryID, func() (err error) {
		var image *metadata.Image
		if manifest, image, err = rd.read(r, target); err != nil {
			return err
		}
		for _, topic := range manifest.Topics {
			for number, p := range topic.Partitions {
				id := image.Topic(topic.Name).Partitions[number].PartitionID
				l, err := open(id)
				if err == nil {
					err = l.Finish(proto.TopicPartition{Topic: topic.Name, Partition: id.Partition}, id.TopicID, p.Start, p.End)
				}
				if err != nil {
					return err
				}
				delete(logs, id)
			}
		}
		for _, deleted := range logs {
			if err := deleted.Discard(); err != nil {
				return err
			}
		}
		// The topics keep their ids, so the old cluster would take these logs for its own and cut them.
		if err := broker.Rehome(files, origin.ClusterID); err != nil {
			return err
		}
		image.Cluster.ID = origin.ClusterID
		origin.State = metadata.Encode(image.Snapshot())
		return quorum.Install(files, origin.Log(), "")
	})
	return manifest, err
}

func (rd *reader) read(r io.Reader, target Target) (*Manifest, *metadata.Image, error) {
	rd.next = map[proto.PartitionID]record.Offset{}
	manifest, err := readArchive(r, rd.records)
	if err != nil {
		return nil, nil, err
	}
	image, err := rd.image(manifest, target)
	if err != nil {
		return nil, nil, fmt.Errorf("its %s cannot be used: %w", manifestName, err)
	}
	return manifest, image, nil
}

func (rd *reader) records(name string, batches []byte) error {
	id, ok := parseRecordsName(name)
	if !ok {
		return fmt.Errorf("%w: it has an entry %.80q", errDamaged, name)
	} else if err := record.CheckStored(batches); err != nil {
		return fmt.Errorf("%w: %s: %w", errDamaged, name, err)
	}
	next, known := rd.next[id]
	if !known && len(rd.next) >= maxPartitions {
		return fmt.Errorf("it has more than %d partitions", maxPartitions)
	}
	for rest := batches; len(rest) > 0; {
		batch := record.Batch(rest)
		if batch.BaseOffset() < next {
			return fmt.Errorf("%w: %s: offset %d comes after %d", errDamaged, name, batch.BaseOffset(), next-1)
		}
		if producer := batch.Producer().ID; producer < maxProducerID {
			rd.producerID = max(rd.producerID, producer)
		}
		next, rest = batch.NextOffset(), rest[batch.Size():]
	}
	rd.next[id] = next
	return rd.store(id, batches, next)
}

func parseRecordsName(name string) (proto.PartitionID, bool) {
	parts := strings.Split(name, "/")
	if len(parts) != 4 || parts[0] != recordsDir {
		return proto.PartitionID{}, false
	}
	topic, topicErr := proto.ParseUUID(parts[1])
	number, numberErr := strconv.ParseUint(parts[2], 10, 31)
	return proto.PartitionID{TopicID: topic, Partition: int32(number)}, topicErr == nil && numberErr == nil
}

// image is the metadata that the new cluster starts with, but for its id.
func (rd *reader) image(m *Manifest, target Target) (image *metadata.Image, err error) {
	image = metadata.NewImage()
	apply := func(r metadata.Record) {
		if err == nil {
			err = image.Apply(r)
		}
	}
	configure := func(resource proto.Resource, scope config.Scope, layers ...config.Values) {
		values := config.Values{}
		for _, layer := range layers {
			maps.Copy(values, layer)
		}
		values, refusal := config.Check(scope, values)
		if err = errors.Join(err, refusal); len(values) > 0 {
			apply(metadata.Record{Configs: &metadata.Configs{Resource: resource, Values: values.List()}})
		}
	}
	apply(metadata.Record{ProducerIDs: recovery.UnusedProducerIDs(rd.producerID, time.Now())})
	configure(metadata.ClusterResource, config.ClusterScope, m.Defaults, config.Values{config.PauseSetting: "true"})
	for _, other := range target.Others {
		apply(metadata.Record{Broker: recovery.Awaited(other)})
	}
	for _, was := range m.Brokers {
		if _, refusal := config.Check(config.BrokerScope, was.Settings); refusal != nil || target.Has(was.ID) {
			configure(metadata.BrokerResource(was.ID), config.BrokerScope, was.Settings)
		}
	}
	placed := 0
	for _, topic := range m.Topics {
		id, idErr := proto.ParseUUID(topic.ID)
		if idErr != nil || image.TopicByID(id) != nil || len(topic.Partitions) == 0 {
			return nil, fmt.Errorf("topic %.80q needs an id of its own and a partition", topic.Name)
		}
		apply(metadata.Record{Topic: &metadata.TopicName{Name: topic.Name, ID: id}})
		// Without what it inherited, a topic that was to be kept for ever could expire under the defaults.
		configure(metadata.TopicResource(topic.Name), config.TopicScope, topic.Inherited, topic.Settings)
		for number, p := range topic.Partitions {
			state := &metadata.Partition{
				PartitionID: proto.PartitionID{TopicID: id, Partition: int32(number)},
				Leader:      proto.NoNode, Replicas: target.replicas(p.Replicas, placed), ELR: []proto.NodeID{target.Node.ID},
			}
			var epochErr error
			state.LeaderEpoch, epochErr = recovery.UnusedEpoch(p.LeaderEpoch)
			if epochErr != nil || p.Start < 0 || p.Start > p.End || p.End < rd.next[state.PartitionID] {
				return nil, fmt.Errorf("the offsets or the epoch of partition %d of %.80q cannot be right", number, topic.Name)
			}
			if placed++; placed > maxPartitions {
				return nil, fmt.Errorf("it has more than %d partitions", maxPartitions)
			}
			apply(metadata.Record{Partition: state})
		}
	}
	return image, err
}

// Has reports whether a node is one of the target's.
func (t Target) Has(id proto.NodeID) bool {
	return id == t.Node.ID || slices.ContainsFunc(t.Others, func(other proto.Node) bool { return other.ID == id })
}

// replicas always includes the node with the records. The rest, and the preferred leader, take turns.
func (t Target) replicas(count, turn int) []proto.NodeID {
	ids := []proto.NodeID{t.Node.ID}
	for i := range min(count-1, len(t.Others)) {
		ids = append(ids, t.Others[(turn+i)%len(t.Others)].ID)
	}
	slices.Sort(ids)
	return append(ids[turn%len(ids):], ids[:turn%len(ids)]...)
}
