package backup

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"time"

	"github.com/glasslog/glasslog/internal/core/config"
	"github.com/glasslog/glasslog/internal/core/metadata"
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/record"
)

const (
	// patience is how long rounds may go on failing, which is ample for an election.
	patience   = time.Minute
	retryPause = 200 * time.Millisecond

	fetchBytes      = 4 << 20
	fetchPartitions = 1000
	topicsPerAsk    = 500
)

type backup struct {
	cluster  Cluster
	archive  *archiveWriter
	progress func(copiedBytes int64)
	bytes    int64
	known    map[proto.PartitionID]*source

	// Of the present round.
	metadata *proto.MetadataResponse
	sources  []*source
	cutAt    time.Time
	thinned  *source
}

// Write copies a running cluster to w.
//
// A round takes a cut and copies up to it. Compaction may meanwhile remove a record because of a later
// one beyond the cut, and the key would be missing. So a round that meets any gap is followed by another,
// which has only the newest records to copy.
func Write(cluster Cluster, w io.Writer, progress func(copiedBytes int64)) (*Manifest, error) {
	archive, err := newArchiveWriter(w)
	if err != nil {
		return nil, err
	}
	b := &backup{cluster: cluster, archive: archive, progress: progress, known: map[proto.PartitionID]*source{}}
	for failing := time.Duration(0); ; {
		began, before := time.Now(), b.bytes
		manifest, err := b.round()
		if err == nil {
			return manifest, archive.finish(manifest)
		}
		// Time that went into copying is not held against a round.
		if failing += retryPause; b.bytes == before {
			failing += time.Since(began)
		}
		if !passing(err) || failing > patience {
			return nil, err
		} else if err := sleep(cluster, retryPause); err != nil {
			return nil, err
		}
	}
}

func (b *backup) round() (*Manifest, error) {
	if err := b.cut(); err != nil {
		return nil, err
	}
	manifest, err := b.manifest()
	if err != nil {
		return nil, err
	}
	b.thinned = nil
	// The coordinators' topics go first, as they are the likeliest to be compacted soon.
	internal := func(s *source) bool { return proto.IsInternalTopic(s.Topic) }
	ordered := append(where(b.sources, internal), where(b.sources, func(s *source) bool { return !internal(s) })...)
	for some := range slices.Chunk(ordered, fetchPartitions) {
		if err := b.copy(some); err != nil {
			return nil, err
		}
	}
	if b.thinned != nil {
		return nil, unsettled("%s is compacted or deleted faster than it can be copied", b.thinned.TopicPartition)
	}
	// A fetch goes by name, so it may have read a later topic of that name.
	after, err := b.describe()
	if err != nil {
		return nil, err
	}
	remaining := map[proto.UUID]bool{}
	for _, topic := range after.Topics {
		remaining[topic.ID] = true
	}
	if slices.ContainsFunc(b.metadata.Topics, func(topic proto.TopicMetadata) bool { return !remaining[topic.ID] }) {
		return nil, unsettled("topics keep being deleted")
	}
	return manifest, nil
}

func (b *backup) copy(sources []*source) error {
	for {
		if sources = where(sources, func(s *source) bool { return s.next < s.End }); len(sources) == 0 {
			return nil
		}
		err := askLeaders(b, sources, func(led []*source) proto.Request {
			request := &proto.FetchRequest{MaxBytes: fetchBytes}
			for _, s := range led {
				request.Partitions = append(request.Partitions, proto.FetchPartition{
					TopicPartition: s.TopicPartition, Offset: s.next, MaxBytes: fetchBytes, LeaderEpoch: new(s.LeaderEpoch),
				})
			}
			return request
		}, func(led []*source, response *proto.FetchResponse) error {
			for i := range response.Partitions {
				if err := b.take(led[i], &response.Partitions[i], i == 0); err != nil {
					return err
				}
			}
			return nil
		})
		if err != nil {
			return err
		}
		b.progress(b.bytes)
	}
}

// take stores what a fetch gave below the cut. Only the first partition of a fetch is sure of room in it.
func (b *backup) take(s *source, result *proto.FetchResult, first bool) error {
	if result.Code == proto.OffsetOutOfRange {
		return unsettled("%s is deleted faster than it can be copied", s.TopicPartition)
	} else if err := errors.Join(s.check(result.Status), result.Batches.Check()); err != nil {
		return err
	}
	batches, size := result.Batches.Bytes, 0
	if len(batches) == 0 && first {
		if result.HighWatermark < s.End {
			return unsettled("the leader of %s has gone back from offset %d", s.TopicPartition, s.End)
		}
		s.next, b.thinned = s.End, s
	}
	for size < len(batches) && s.next < s.End {
		batch := record.Batch(batches[size:])
		if batch.BaseOffset() > s.next || record.Offset(batch.Count()) < batch.NextOffset()-batch.BaseOffset() {
			b.thinned = s
		}
		if batch.BaseOffset() >= s.End {
			s.next = s.End
			break
		}
		size += batch.Size()
		s.next, s.copiedEnd, s.copiedEpoch = batch.NextOffset(), batch.NextOffset(), batch.LeaderEpoch()
	}
	if size == 0 {
		return nil
	}
	b.bytes += int64(size)
	return b.archive.add(recordsName(s.id, record.Batch(batches).BaseOffset()), batches[:size])
}

func (b *backup) manifest() (*Manifest, error) {
	m := &Manifest{ClusterID: b.metadata.ClusterID, Time: b.cutAt.UTC().Truncate(time.Millisecond)}
	// This also fails for a user who is not shown every topic.
	defaults, err := b.settings(proto.NoNode, metadata.ClusterResource)
	if err != nil {
		return nil, err
	}
	m.Defaults = from(defaults[0], proto.ClusterSource)
	for _, broker := range b.metadata.Brokers {
		described, err := b.settings(broker.ID, proto.Resource{Type: proto.BrokerResource, Name: strconv.Itoa(int(broker.ID))})
		if err != nil {
			return nil, err
		}
		m.Brokers = append(m.Brokers, Broker{broker.ID, from(described[0], proto.BrokerSource), givenAtStart(described[0])})
	}
	for topics := range slices.Chunk(b.metadata.Topics, topicsPerAsk) {
		var resources []proto.Resource
		for _, topic := range topics {
			resources = append(resources, metadata.TopicResource(topic.Name))
		}
		described, err := b.settings(proto.NoNode, resources...)
		if err != nil {
			return nil, err
		}
		for i, topic := range topics {
			t := Topic{Name: topic.Name, ID: topic.ID.String(), Settings: from(described[i], proto.TopicSource), Inherited: from(described[i], proto.StaticSource)}
			for _, p := range topic.Partitions {
				s := b.known[proto.PartitionID{TopicID: topic.ID, Partition: p.Partition}]
				if s.End < s.next {
					return nil, unsettled("the leader of %s has gone back from offset %d", s.TopicPartition, s.next)
				}
				t.Partitions = append(t.Partitions, s.Partition)
			}
			m.Topics = append(m.Topics, t)
		}
	}
	return m, nil
}

func (b *backup) settings(broker proto.NodeID, resources ...proto.Resource) ([]proto.DescribedResource, error) {
	response, err := ask[*proto.DescribeConfigsResponse](b, broker, &proto.DescribeConfigsRequest{Resources: resources})
	if err != nil {
		return nil, err
	}
	for _, described := range response.Resources {
		if described.Failed() {
			return nil, fmt.Errorf("reading the settings of %s %q: %w", described.Type, described.Name, described.Err())
		}
	}
	return response.Resources, nil
}

func from(described proto.DescribedResource, source proto.ConfigSource) config.Values {
	values := config.Values{}
	for _, entry := range described.Configs {
		if entry.Source == source {
			values[entry.Name] = entry.Value
		}
	}
	return values
}

// givenAtStart includes the start-up settings that a dynamic one hides.
func givenAtStart(described proto.DescribedResource) config.Values {
	values := config.Values{}
	for _, entry := range described.Configs {
		for _, synonym := range entry.Synonyms {
			if synonym.Source == proto.StaticSource {
				values[synonym.Name] = synonym.Value
			}
		}
	}
	return values
}
