package journal_test

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/glasslog/glasslog/internal/core/disk"
	"github.com/glasslog/glasslog/internal/core/event"
	"github.com/glasslog/glasslog/internal/core/host/hosttest"
	"github.com/glasslog/glasslog/internal/core/journal"
	"github.com/glasslog/glasslog/internal/core/metadata"
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/record"
	"github.com/glasslog/glasslog/internal/core/replica"
)

func TestPartitionForIsKafkas(t *testing.T) {
	for key, want := range map[string]int32{
		"my-group": 12, "orders": 31, "billing": 9, "订单组": 31, "polygenelubricants": 0,
		"😀": (0xd83d*31 + 0xde00) % 50, // Java hashes its two UTF-16 units
	} {
		if got := journal.PartitionFor(key, 50); got != want {
			t.Errorf("%s: got %d, want %d", key, got, want)
		}
	}
}

var name = proto.TopicPartition{Topic: "state"}

// tape is a state that remembers the offset of each batch, and each change of its role.
type tape struct {
	*journal.Journal
	rig     *rig
	batches []record.Offset
	roles   string
}

func (s *tape) Apply(b record.Batch) error {
	s.batches = append(s.batches, b.BaseOffset())
	return s.rig.applyError
}

func (s *tape) Activate()   { s.roles += "+" }
func (s *tape) Deactivate() { s.roles += "-" }

// rig is broker 1's replica of one partition. Its follower, broker 2, never fetches.
type rig struct {
	*hosttest.Env
	t          *testing.T
	disk       *disk.Memory
	image      *metadata.Image
	set        *replica.Set
	shards     *journal.Shards[*tape]
	state      *tape // the latest
	epoch      record.Epoch
	applyError error
}

func newRig(t *testing.T) *rig {
	r := &rig{Env: hosttest.New(1), t: t, disk: disk.NewMemory(), image: metadata.NewImage()}
	r.set = replica.NewSet(replica.Options{Env: r.Env, FS: r.disk.Mount(), Self: 1, OnSettled: func() {}}, replica.Stored{})
	r.shards = journal.NewShards(r.set, name.Topic, func(j *journal.Journal) *tape {
		r.state = &tape{Journal: j, rig: r}
		return r.state
	})
	r.apply(metadata.Record{Broker: &metadata.Broker{Node: proto.Node{ID: 1}, Epoch: 1}})
	r.apply(metadata.Record{Topic: &metadata.TopicName{Name: name.Topic, ID: proto.UUID{1}}})
	r.elect(1, 1)
	r.Settle()
	return r
}

func (r *rig) apply(change metadata.Record) {
	if err := r.image.Apply(change); err != nil {
		r.t.Fatal(err)
	}
}

func (r *rig) elect(leader proto.NodeID, isr ...proto.NodeID) {
	r.epoch++
	r.apply(metadata.Record{Partition: &metadata.Partition{
		PartitionID: proto.PartitionID{TopicID: proto.UUID{1}}, Leader: leader, LeaderEpoch: r.epoch, Replicas: []proto.NodeID{1, 2}, ISR: isr,
	}})
	r.set.Reset(r.image, 1)
}

func (r *rig) wantCode(want proto.ErrorCode) {
	r.t.Helper()
	if _, status := r.shards.For("key"); status.Code != want {
		r.t.Fatalf("the shard's status is %s, want %s", status.Code, want)
	}
}

// outcomes collects what one callback is told.
type outcomes []proto.ErrorCode

func (o *outcomes) note(status proto.Status) { *o = append(*o, status.Code) }

func (r *rig) want(got outcomes, want ...proto.ErrorCode) {
	r.t.Helper()
	if !slices.Equal(got, want) {
		r.t.Fatalf("the outcomes are %v, want %v", got, want)
	}
}

func (r *rig) batch(size int) record.Batch {
	return r.state.Batch(record.Record{Key: []byte("k"), Value: make([]byte, size)})
}

func TestAWriteIsAppliedAtOnceAndAnsweredLater(t *testing.T) {
	r := newRig(t)
	var got outcomes
	if !r.state.Append(r.batch(1), got.note) || r.state.Append(r.batch(2<<20), got.note) || len(r.state.batches) != 1 {
		t.Fatalf("applied %v, want only the batch that fits", r.state.batches)
	}
	r.state.Committed(got.note)
	r.want(got)
	r.Settle()
	r.want(got, proto.NoError, proto.MessageTooLarge, proto.NoError)
}

func TestAnUncommittedWriteTimesOutOrEndsWithItsEpoch(t *testing.T) {
	r := newRig(t)
	r.elect(1, 1, 2)
	r.Settle()
	var got outcomes
	r.state.Append(r.batch(1), got.note)
	r.Advance(4 * time.Second)
	r.state.Committed(got.note)
	r.want(got)
	r.Advance(2 * time.Second)
	r.want(got, proto.CoordinatorNotAvailable)

	// The same broker leads again, and commits that offset. It is still another coordinator.
	old := r.state
	r.elect(1, 1)
	if old.Append(r.batch(1), got.note) {
		t.Error("a journal that has ended took a write")
	}
	r.Advance(10 * time.Second)
	r.want(got, proto.CoordinatorNotAvailable, proto.NotCoordinator, proto.NotCoordinator)
	if old.roles != "+-" || r.state.roles != "+" || len(r.state.batches) != 1 {
		t.Errorf("the old state has %q, and the new %q and %v", old.roles, r.state.roles, r.state.batches)
	}
	r.elect(proto.NoNode, 1)
	r.wantCode(proto.NotCoordinator)
}

// fill writes more than a log keeps in memory, and more than one read loads.
func (r *rig) fill() {
	for range 30 {
		r.state.Append(r.batch(200<<10), func(proto.Status) {})
	}
	r.Settle()
}

func TestLoadingAppliesEachBatchOnceEvenIfTheLogGrows(t *testing.T) {
	r := newRig(t)
	r.fill()
	r.elect(1, 1)
	for range 10 {
		r.Step()
		r.wantCode(proto.CoordinatorLoadInProgress)
		if _, all := r.shards.Loaded(); all {
			t.Fatal("Loaded says that nothing is loading")
		}
		// As a marker does, which comes from another coordinator.
		r.set.Replica(name).Append(&proto.ProducePartition{TopicPartition: name, Batch: r.batch(1)}, proto.AcksAll, func(proto.ProduceResult) {})
	}
	r.Settle()
	r.wantCode(proto.NoError)
	if got := r.state.batches; len(got) != 40 || got[39] != 39 || len(slices.Compact(got)) != 40 {
		t.Errorf("applied %v", got)
	}
}

func TestAStateThatResignsWhileLoadingIsNeverActive(t *testing.T) {
	r := newRig(t)
	r.fill()
	r.elect(1, 1)
	for len(r.state.batches) == 0 {
		r.Step()
	}
	applied := len(r.state.batches)
	r.elect(proto.NoNode, 1)
	r.Settle()
	if r.state.roles != "-" || len(r.state.batches) != applied {
		t.Errorf("it has %q and %v", r.state.roles, r.state.batches)
	}
}

func TestLoadingOutlastsAFailingDisk(t *testing.T) {
	r := newRig(t)
	r.fill()
	r.disk.SetFault(func(op disk.Op, _ string) error {
		if op == disk.OpRead {
			return errors.New("bad sector")
		}
		return nil
	})
	r.elect(1, 1)
	r.Advance(2 * time.Second)
	r.wantCode(proto.CoordinatorLoadInProgress)
	if !slices.ContainsFunc(r.Events, func(e event.Event) bool { return e.Kind() == "disk_failed" }) {
		t.Error("the failure was not reported")
	}
	r.disk.SetFault(nil)
	r.Advance(2 * time.Second)
	r.wantCode(proto.NoError)
}

func TestARecordThatCannotBeAppliedHaltsTheBroker(t *testing.T) {
	r := newRig(t)
	r.state.Append(r.batch(1), func(proto.Status) {})
	r.applyError = errors.New("from the future")
	r.elect(1, 1)
	r.Settle()
	if r.Halted == nil || !strings.Contains(r.Halted.Error(), "state-0") || !errors.Is(r.Halted, r.applyError) {
		t.Errorf("halted with %v", r.Halted)
	}
}
