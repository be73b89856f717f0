package controller

import (
	"bytes"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/glasslog/glasslog/internal/core/event"
	"github.com/glasslog/glasslog/internal/core/metadata"
	"github.com/glasslog/glasslog/internal/core/proto"
)

func TestRegistration(t *testing.T) {
	r := newRig(t, 1, 1, 2, "")
	attempt := func(edit func(*proto.RegisterBrokerRequest)) *proto.RegisterBrokerResponse {
		request := r.brokers[1].registration
		request.Incarnation = r.uuid()
		edit(&request)
		return ask[*proto.RegisterBrokerResponse](r, &request)
	}
	again := ask[*proto.RegisterBrokerResponse](r, new(r.brokers[1].registration))
	if again.Epoch != r.brokers[1].epoch || again.ClusterID.IsZero() || !r.image().Active(1) {
		t.Fatalf("a repeated registration gave %+v", again)
	}
	elsewhere := func(q *proto.RegisterBrokerRequest) { q.Address = "elsewhere:1" }
	r.want(attempt(elsewhere).Status, proto.DuplicateBrokerRegistration)
	r.want(attempt(func(q *proto.RegisterBrokerRequest) { q.DirectoryID = r.uuid() }).Status, proto.DuplicateBrokerRegistration)
	r.want(attempt(func(q *proto.RegisterBrokerRequest) { q.ClusterID = r.uuid() }).Status, proto.InconsistentClusterID)
	r.want(attempt(func(q *proto.RegisterBrokerRequest) { q.ID = -1 }).Status, proto.InvalidRequest)
	r.want(attempt(func(q *proto.RegisterBrokerRequest) { q.Machine = strings.Repeat("m", 513) }).Status, proto.InvalidRequest)

	r.play("silence", "1")
	if moved := attempt(elsewhere); moved.Failed() || moved.Epoch <= r.brokers[2].epoch || r.image().Active(1) {
		t.Fatalf("after the session: %+v", moved)
	}
	old := &proto.BrokerHeartbeatRequest{Broker: 1, Epoch: r.brokers[1].epoch, Ready: true}
	r.want(ask[*proto.BrokerHeartbeatResponse](r, old).Status, proto.StaleBrokerEpoch)
	r.want(ask[*proto.BrokerHeartbeatResponse](r, &proto.BrokerHeartbeatRequest{Broker: 9}).Status, proto.StaleBrokerEpoch)
}

func TestASessionEndsOnTimeAndSaysWhy(t *testing.T) {
	r := newRig(t, 1, 1, 1, "")
	r.create(proto.NewTopic{Name: "t"})
	offset := r.controllers[0].Offset()
	r.wait(time.Minute)
	if response := r.heartbeat(1, false); response.Offset != offset {
		t.Fatalf("heartbeats took the log from %d to %d", offset, response.Offset)
	}
	r.events = nil
	if r.idle(8990 * time.Millisecond); !r.image().Active(1) {
		t.Fatal("fenced early")
	}
	r.idle(30 * time.Millisecond)
	name, one := proto.TopicPartition{Topic: "t"}, []proto.NodeID{1}
	want := []event.Event{
		event.BrokerFenced{Broker: 1, Cause: event.SessionExpired, SessionTimeoutMs: 9000},
		event.ISRChanged{Partition: name, From: one, ELR: one, MinISR: 1, Cause: event.SessionExpired},
		event.LeaderLost{Partition: name, Previous: 1, ELR: one, Cause: event.SessionExpired},
	}
	if !reflect.DeepEqual(r.events, want) {
		t.Fatalf("got %+v, want %+v", r.events, want)
	}
}

func TestANewControllerGivesFreshSessionsButNoSecondLife(t *testing.T) {
	r := newRig(t, 1, 1, 2, "")
	r.stop(2)
	r.idle(8 * time.Second)
	r.restartController("")
	if response := r.heartbeat(2, false); !response.Fenced || !response.MayStop {
		t.Fatalf("a late heartbeat gave %+v", response)
	}
	if r.idle(8 * time.Second); !r.image().Active(1) {
		t.Fatal("the session was not fresh")
	}
	if r.idle(2 * time.Second); r.image().Active(1) {
		t.Fatal("the session never ended")
	}
}

// follower keeps an image as a broker would.
type follower struct {
	image  *metadata.Image
	offset proto.MetadataOffset
}

func (f *follower) take(t testing.TB, response *proto.FetchMetadataResponse) {
	if response.Snapshot {
		f.image = metadata.NewImage()
	}
	for _, change := range response.Changes {
		records, err := metadata.Decode(change)
		for i := 0; err == nil && i < len(records); i++ {
			err = f.image.Apply(records[i])
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	f.offset = response.Offset
}

func sameImage(a, b *metadata.Image) bool {
	return bytes.Equal(metadata.Encode(a.Snapshot()), metadata.Encode(b.Snapshot()))
}

func TestFetchMetadata(t *testing.T) {
	r := newRig(t, 1, 1, 3, "")
	var f follower
	fetch := func() *proto.Response {
		return r.send(0, &proto.FetchMetadataRequest{After: f.offset, MaxWaitMs: 500})
	}
	catchUp := func(pending *proto.Response, snapshot bool, changes int) {
		t.Helper()
		response := await[*proto.FetchMetadataResponse](r, pending)
		if f.take(t, response); response.Snapshot != snapshot || len(response.Changes) != changes || !sameImage(f.image, r.image()) {
			t.Fatalf("got %d changes, snapshot %v, same image %v", len(response.Changes), response.Snapshot, sameImage(f.image, r.image()))
		}
	}
	catchUp(fetch(), true, 1)
	pending := fetch()
	if r.idle(490 * time.Millisecond); *pending != nil {
		t.Fatal("the fetch did not wait")
	}
	catchUp(pending, false, 0)
	pending = fetch()
	r.idle(10 * time.Millisecond)
	r.create(proto.NewTopic{Name: "t"})
	catchUp(pending, false, 1)
	r.stop(1)
	r.stop(2)
	catchUp(fetch(), false, 2)

	for _, name := range []string{"a", "b", "c", "d", "e"} {
		r.create(proto.NewTopic{Name: name, Partitions: new(int32(10_000))})
	}
	catchUp(fetch(), true, 1)
	if held := r.controllers[0].feed.bytes; held > maxRecentBytes {
		t.Fatalf("the feed holds %d bytes", held)
	}
	r.want(ask[*proto.FetchMetadataResponse](r, &proto.FetchMetadataRequest{After: f.offset + 1}).Status, proto.NotController)
	r.want(ask[*proto.FetchMetadataResponse](r, &proto.FetchMetadataRequest{ClusterID: r.uuid()}).Status, proto.InconsistentClusterID)
}

func TestALoneControllerHoldsRequestsUntilItIsActive(t *testing.T) {
	r := newRig(t, 1, 1, 1, "")
	r.machines[0].Kill()
	r.startController(0)
	r.want(await[*proto.FetchMetadataResponse](r, r.send(0, &proto.FetchMetadataRequest{})).Status, proto.NoError)
	r.want(ask[*proto.MetadataResponse](r, &proto.MetadataRequest{}).Status, proto.InvalidRequest)
	r.want(ask[*proto.ForwardResponse](r, &proto.ForwardRequest{}).Status, proto.InvalidRequest)
}
