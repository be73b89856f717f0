package replica

import (
	"slices"

	"github.com/glasslog/glasslog/internal/core/event"
	"github.com/glasslog/glasslog/internal/core/host"
	"github.com/glasslog/glasslog/internal/core/log"
	"github.com/glasslog/glasslog/internal/core/metadata"
	"github.com/glasslog/glasslog/internal/core/proto"
)

// reconcile takes one partition's directory a step towards what the metadata asks for.
// A step that needs a job ends in another call.
func (s *Set) reconcile(name proto.TopicPartition) {
	if _, busy := s.busy[name]; busy || s.closing != nil {
		return
	}
	wanted := s.assigned(s.image.Topic(name.Topic).Partition(name.Partition))
	r := s.replicas[name]
	stored, onDisk := s.unopened[name]
	switch {
	case r != nil && wanted != nil && wanted.TopicID == r.state.TopicID:
		r.update(wanted, s.topicSettings(name.Topic))
	case r != nil:
		s.closeReplica(r, false, func(error) {})
	case !s.registered():
		// A deposed controller's metadata can be older than what the directory holds.
	case onDisk && s.released(stored, name.Partition):
		s.remove(name)
	case wanted == nil:
		// What the metadata does not account for stays: the metadata may be what is damaged.
	case onDisk && !log.MayBelong(stored, wanted.TopicID):
		s.setAside(log.Found{TopicPartition: name, TopicID: stored})
	case !s.unusable[name]:
		s.open(name, wanted)
	}
}

// assigned returns the partition if this broker is one of its replicas.
func (s *Set) assigned(p *metadata.Partition) *metadata.Partition {
	if p == nil || !slices.Contains(p.Replicas, s.Self) {
		return nil
	}
	return p
}

// released reports whether the metadata says outright that a copy is no longer needed here.
func (s *Set) released(topic proto.UUID, partition int32) bool {
	p := s.image.TopicByID(topic).Partition(partition)
	return s.image.Deleted(topic) || p != nil && s.assigned(p) == nil
}

// begin marks a directory as in the hands of a job, and returns what to call when that ends.
func (s *Set) begin(name proto.TopicPartition) (end func()) {
	s.busy[name] = nil
	delete(s.unopened, name)
	return func() {
		waiting := s.busy[name]
		delete(s.busy, name)
		s.reconcile(name)
		for _, then := range waiting {
			s.WhenOpen(name, then)
		}
		s.settle()
	}
}

// WhenOpen calls then as soon as no job has the partition's directory, keeping the order of
// calls. It spares the first writes to a new partition an error and a reordering retry.
func (s *Set) WhenOpen(name proto.TopicPartition, then func()) {
	if waiting, busy := s.busy[name]; busy {
		s.busy[name] = append(waiting, then)
		return
	}
	then()
}

func (s *Set) open(name proto.TopicPartition, state *metadata.Partition) {
	end := s.begin(name)
	settings := s.topicSettings(name.Topic)
	options := logOptions(settings)
	options.Expect = log.Expectation{Gapless: !settings.Compact, UnusedEpoch: state.LeaderEpoch + 1}
	log.Open(s.Env, s.FS, name, state.TopicID, options, s.Codecs, func(opened *log.Log, err error) {
		if err != nil {
			s.writeFailed(err)
			s.retryOpen(name, state.TopicID)
			end()
			return
		}
		if torn := opened.TornBytes(); torn > 0 {
			s.Env.Emit(event.TailCut{Partition: name, Broker: s.Self, End: opened.End(), Bytes: torn})
		}
		for _, file := range opened.Ignored() {
			s.Env.Emit(event.FileIgnored{Broker: s.Self, File: file})
		}
		saved := s.savedWatermarks[state.PartitionID]
		if opened.End() < saved.End {
			s.Env.Emit(event.LogShortened{Partition: name, Broker: s.Self, End: opened.End(), Was: saved.End})
			s.OnShortened()
		}
		opened.OnFailure(s.writeFailed)
		r := &Replica{set: s, name: name, log: opened, state: state, settings: settings, syncedAt: s.Env.Now()}
		r.setHighWatermark(saved.Offset)
		if s.closing != nil {
			r.close(true, func(error) { end() })
			return
		}
		delete(s.savedWatermarks, state.PartitionID)
		s.replicas[name] = r
		s.watermarksChanged = s.watermarksChanged || saved.End > 0
		opened.OnDamage(r.damaged)
		end()
	})
}

// retryOpen comes back to a log that had no room. Meanwhile nothing waits for it, since room
// may never come unless the broker goes on serving.
func (s *Set) retryOpen(name proto.TopicPartition, topic proto.UUID) {
	s.unopened[name], s.unusable[name] = topic, true
	s.Env.After(s.settings.ReplicaFetchBackoff, func() {
		delete(s.unusable, name)
		s.reconcile(name)
	})
}

func (s *Set) closeReplica(r *Replica, sync bool, done func(error)) {
	end := s.begin(r.name)
	delete(s.replicas, r.name)
	r.close(sync, func(err error) {
		s.unopened[r.name] = r.state.TopicID
		done(err)
		end()
	})
}

func (s *Set) remove(name proto.TopicPartition) {
	s.maintain(name, func() (event.Event, error) {
		return event.ReplicaRemoved{Partition: name, Broker: s.Self}, log.Remove(s.FS, name)
	})
}

func (s *Set) setAside(found log.Found) {
	s.maintain(found.TopicPartition, func() (event.Event, error) {
		directory, err := log.SetAside(s.FS, found)
		return event.ReplicaSetAside{Partition: found.TopicPartition, Broker: s.Self, Directory: directory}, err
	})
}

func (s *Set) maintain(name proto.TopicPartition, work func() (event.Event, error)) {
	end := s.begin(name)
	var outcome event.Event
	s.Env.Go(host.JobMaintain, func() (err error) {
		outcome, err = work()
		return err
	}, func(err error) {
		if err != nil {
			s.halt(err)
			return
		}
		s.Env.Emit(outcome)
		end()
	})
}
