package replica

import (
	"math"

	"github.com/glasslog/glasslog/internal/core/host"
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/record"
)

// checkRecords applies the topic's rules for keys and timestamps, in Kafka's words.
func (r *Replica) checkRecords(sum record.Summary) proto.Status {
	if r.settings.Compact && sum.MissingKeys {
		return proto.InvalidRecord.Status("Compacted topic cannot accept message without key in topic partition %s", r.name)
	}
	if r.settings.LogAppendTime {
		return proto.Status{}
	}
	now := r.set.Env.Now().Millis()
	earliest, latest := now-r.settings.TimestampBeforeMs, now+min(r.settings.TimestampAfterMs, math.MaxInt64-now)
	timestamp, at := sum.MinTimestamp, sum.MinAt
	if timestamp >= earliest {
		if timestamp, at = sum.MaxTimestamp, sum.MaxAt; timestamp <= latest {
			return proto.Status{}
		}
	}
	return proto.InvalidTimestamp.Status("Timestamp %d of message with offset %d is out of range. The timestamp should be within [%d, %d]",
		timestamp, at, earliest, latest)
}

// recompression is a produced batch that waits for its own job or for an earlier batch's.
type recompression struct {
	partition *proto.ProducePartition
	then      func()
}

// Recompress puts a batch into the codec that its topic demands, in a job, and then calls
// then, keeping the order of calls for each partition. As a rule there is nothing to do, and
// then runs at once. A batch that a leader would refuse is left as it is.
func (s *Set) Recompress(p *proto.ProducePartition, then func()) {
	queue, busy := s.recompressing[p.TopicPartition]
	if _, needed := s.codecFor(p); !busy && !needed {
		then()
		return
	}
	if s.recompressing[p.TopicPartition] = append(queue, recompression{p, then}); !busy {
		s.recompressQueue(p.TopicPartition)
	}
}

func (s *Set) codecFor(p *proto.ProducePartition) (codec record.Compression, needed bool) {
	r := s.replicas[p.TopicPartition]
	if r == nil || r.leading == nil || len(p.Batch) < record.HeaderSize || len(p.Batch) > r.settings.MaxMessageBytes {
		return record.None, false
	}
	return r.settings.Compression, r.settings.Recompress && p.Batch.Compression() != r.settings.Compression
}

func (s *Set) recompressQueue(name proto.TopicPartition) {
	queue := s.recompressing[name]
	if len(queue) == 0 {
		delete(s.recompressing, name)
		return
	}
	s.recompressing[name] = nil
	host.Each(len(queue), func(i int, next func()) {
		s.recompress(queue[i].partition, func() {
			queue[i].then()
			next()
		})
	}, func() { s.recompressQueue(name) })
}

func (s *Set) recompress(p *proto.ProducePartition, done func()) {
	codec, needed := s.codecFor(p)
	if !needed {
		done()
		return
	}
	work, codecs := *p, s.Codecs
	s.Env.Go(host.JobRead, func() error {
		if _, err := work.Check(codecs); err != nil {
			return err
		}
		batch, err := work.Batch.Recompress(codec, codecs)
		if err == nil {
			work.Batch = batch
		}
		return err
	}, func(error) { // Check remembers its verdict, and a batch too large for a codec stays as it came.
		*p = work
		done()
	})
}
