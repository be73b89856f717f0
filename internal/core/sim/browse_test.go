package sim_test

import (
	"slices"
	"testing"

	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/record"
	"github.com/glasslog/glasslog/internal/core/view"
)

func offsetsOf(page view.Page) (offsets []record.Offset) {
	for _, row := range page.Rows {
		offsets = append(offsets, row.Offset)
	}
	return offsets
}

func TestPagesCoverALogInBothDirections(t *testing.T) {
	lab := witnessed(t, `kafka-topics.sh --create --topic t --config cleanup.policy=compact --config segment.ms=1000
		lab produce p --topic t --count 90 --rate 20 --key-count 30 --hot hot --share 60 --config linger.ms=200; lab wait 60s`)
	whole := offsetsOf(lab.Records(view.Query{TopicPartition: t0, Count: 100}))
	if stored, _ := lab.Figure("partition.t-0.stored"); int64(len(whole)) != stored || stored >= 90 {
		t.Fatalf("%d records are stored, with gaps, and the page has %v", stored, whole)
	}
	var forward, backward []record.Offset
	for page := (view.Page{End: 1}); page.Until < page.End; forward = append(forward, offsetsOf(page)...) {
		page = lab.Records(view.Query{TopicPartition: t0, Offset: page.Until, Count: 7})
	}
	for page := (view.Page{From: 1000}); page.From > page.Start; backward = append(offsetsOf(page), backward...) {
		page = lab.Records(view.Query{TopicPartition: t0, Offset: page.From, Count: 7, Backward: true})
	}
	if !slices.Equal(forward, whole) || !slices.Equal(backward, whole) {
		t.Errorf("whole: %v\nforward: %v\nbackward: %v", whole, forward, backward)
	}
}

func TestAFilterSeesWholeValuesAndHeaders(t *testing.T) {
	lab := witnessed(t, oneTopic+`printf 'h:x\tKey\tplain\nh:Needle\tk\tv\nh:x\tk\t%s needle\n' `+
		`0123456789012345678901234567890123456789012345678901234567890123456789 |`+
		`kafka-console-producer.sh --topic t --property parse.key=true --property parse.headers=true`)
	for text, want := range map[string][]record.Offset{"NEEDLE": {1, 2}, "key": {0}, "absent": nil} {
		if got := offsetsOf(lab.Records(view.Query{TopicPartition: t0, Count: 5, Text: text})); !slices.Equal(got, want) {
			t.Errorf("%q is at %v, want %v", text, got, want)
		}
	}
}

func TestASearchStopsAndCanGoOn(t *testing.T) {
	lab := witnessed(t, "lab cluster --brokers 1; lab produce p --topic t --count 50100; lab until ledger.acked == 50100")
	query := view.Query{TopicPartition: t0, Count: 5, Text: "p-50100"}
	first := lab.Records(query)
	query.Offset = first.Until
	if second := lab.Records(query); first.Until != 50_000 || first.Rows != nil || !slices.Equal(offsetsOf(second), []record.Offset{50_099}) {
		t.Errorf("first %+v, then %+v", first, second)
	}
}

func TestAPageIsOfTheReplicaAskedFor(t *testing.T) {
	lab := witnessed(t, oneTopic+"lab wait 1s; lab hold 1 2; lab produce p --topic t --count 3 --config acks=1; lab wait 1s")
	for broker, want := range map[proto.NodeID]int{proto.NoNode: 3, 2: 0, 3: 3} {
		if page := lab.Records(view.Query{TopicPartition: t0, Broker: broker, Count: 5}); len(page.Rows) != want {
			t.Errorf("broker %d: %+v", broker, page)
		}
	}
	if page := lab.Records(view.Query{TopicPartition: proto.TopicPartition{Topic: "none"}, Count: 5}); page.Broker != proto.NoNode {
		t.Errorf("a missing partition has %+v", page)
	}
}

func TestSamplesFollowTheRunAndStayFew(t *testing.T) {
	lab := witnessed(t, oneTopic+`lab produce p --topic t --rate 10 --count 100; lab delay 1 p 50ms
		lab consume c --topic t --group g --work 300ms --config auto.offset.reset=earliest; lab wait 100s`)
	samples := lab.Samples()
	last := samples[len(samples)-1]
	if len(samples) > 242 || last.AtMs != lab.Elapsed().Milliseconds() || last.Sent != 100 || last.Acked != 100 || last.Processed != 100 || last.Lag != 0 {
		t.Errorf("%d samples, the last %+v", len(samples), last)
	}
	if mean, _ := lab.Figure("client.p.latency_mean_ms"); last.LatencyMicros/last.Timed/1000 != mean || mean < 50 {
		t.Errorf("the mean latency is %d ms, and the last sample %+v", mean, last)
	}
	if !slices.ContainsFunc(samples, func(s view.Sample) bool { return s.Lag > 30 && s.Unread > 30 }) {
		t.Error("the slow consumer has no lag in any sample")
	}
}
