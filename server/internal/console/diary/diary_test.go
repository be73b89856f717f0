package diary

import (
	"reflect"
	"strings"
	"testing"

	"github.com/glasslog/glasslog/internal/core/event"
	"github.com/glasslog/glasslog/internal/core/proto"
)

var orders = proto.TopicPartition{Topic: "orders", Partition: 3}

func TestEveryKindIsReadBackAsItWasNoted(t *testing.T) {
	d := New()
	noted := append([]event.Event{event.ISRChanged{Partition: orders, From: []proto.NodeID{1, 2}, Cause: event.SessionExpired}}, event.All...)
	for _, e := range noted {
		d.Note(e)
	}
	events, _ := d.Since(proto.EventCursor{})
	if len(events) != len(noted) {
		t.Fatalf("%d events came back, of %d", len(events), len(noted))
	}
	for i, observed := range events {
		if got, ok := Read(observed); !ok || !reflect.DeepEqual(got, noted[i]) {
			t.Errorf("%#v came back as %#v", noted[i], got)
		}
	}
	if e, ok := Read(proto.ObservedEvent{Kind: "from_a_later_build", Fields: "{}"}); ok {
		t.Errorf("an unknown kind was read as %#v", e)
	}
}

func TestABurstSparesItsCauseAndStaysWithinItsRoom(t *testing.T) {
	d := New()
	d.Note(event.BrokerFenced{Broker: 2})
	for range 10_000 {
		d.Note(event.LeaderElected{Partition: orders})
	}
	d.Note(event.GroupRemoved{Group: strings.Repeat("g", largestEvent)})
	events, cursor := d.Since(proto.EventCursor{})
	if n := len(events); events[0].Kind != "broker_fenced" || events[n-1].Serial != 10_001 || n < 100 || n > bytesPerKind/overhead {
		t.Errorf("%d events, from %+v to %+v", n, events[0], events[n-1])
	}
	if later, _ := d.Since(cursor); len(later) != 0 {
		t.Errorf("%d events came twice", len(later))
	}
	cursor.StartedAtMs--
	if all, _ := d.Since(cursor); len(all) != len(events) {
		t.Errorf("the cursor of an earlier life got %d events, want all %d", len(all), len(events))
	}
}

func TestAnEventSaysWhomItConcerns(t *testing.T) {
	for _, c := range []struct {
		event        event.Event
		topic, group string
		restricted   bool
	}{
		{event.BrokerFenced{Cause: event.SessionExpired}, "", "", false},
		{event.WriteRefused{Partition: orders, Message: "why"}, "orders", "", false},
		{event.OffsetsRemoved{Group: "g", Topic: "orders"}, "orders", "g", false},
		{event.ConfigChanged{Resource: proto.Resource{Type: proto.TopicResource, Name: "orders"}}, "orders", "", false},
		{event.ConfigChanged{Resource: proto.Resource{Type: proto.BrokerResource, Name: "1"}}, "", "", true},
		{event.RequestRefused{Subject: "payroll"}, "", "", true},
		{event.MarkerDelayed{TransactionalID: "t", Partition: orders}, "orders", "", true},
	} {
		if topic, group, restricted := subjects(c.event); topic != c.topic || group != c.group || restricted != c.restricted {
			t.Errorf("%#v concerns topic %q and group %q, restricted: %v", c.event, topic, group, restricted)
		}
	}
}
