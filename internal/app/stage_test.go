package app

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/maxence-charriere/go-app/v10/pkg/app"
	"pgregory.net/rapid"

	"github.com/glasslog/glasslog/internal/app/words"
	"github.com/glasslog/glasslog/internal/codec"
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/record"
	"github.com/glasslog/glasslog/internal/core/sim"
	"github.com/glasslog/glasslog/internal/core/view"
)

func labAfter(t *testing.T, script string) *sim.Lab {
	t.Helper()
	lab := sim.New(sim.Options{Seed: 1, Codecs: codec.All})
	if _, err := lab.Run(script); err != nil {
		t.Fatal(err)
	}
	return lab
}

func cardOf(lab *sim.Lab, through lens) string {
	const width = 1000
	tp := proto.TopicPartition{Topic: "t"}
	w := workbench{width: width, scene: scene{lenses: map[proto.TopicPartition]lens{tp: through}}}
	w.picture.Cluster = lab.View(w.window())
	p, _ := w.partitionNamed(tp.String())
	return app.HTMLString(partitionCard{l: words.English, cluster: w.picture.Cluster, p: p, ruler: w.rulerOf(p), live: true}.draw())
}

func TestALensStaysOnTheLog(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		width := rapid.IntRange(300, 1900).Draw(t, "width")
		start := record.Offset(rapid.IntRange(0, 1_000_000).Draw(t, "start"))
		end := start + record.Offset(rapid.IntRange(0, 10_000_000).Draw(t, "length"))
		p := view.Partition{Replicas: []view.Replica{{Start: start, End: end}}}
		r := newRuler(p, width, lens{})
		for _, move := range rapid.SliceOf(rapid.SampledFrom([]string{toStart, pageBack, pageOn, toEnd, zoomOut, zoomIn})).Draw(t, "moves") {
			r = newRuler(p, width, r.moved(move))
			if r.from < start || r.from > end || move == toStart && r.from != start || move == toEnd && !r.shows(end) {
				t.Fatalf("after %s: %+v", move, r)
			}
			if printed := r.slots / int64(r.every()); printed > int64(mostSlots(width)) {
				t.Fatalf("%d offsets are printed on %+v", printed, r)
			}
		}
		if offset := record.Offset(rapid.Int64Range(int64(start), int64(end)).Draw(t, "offset")); !newRuler(p, width, r.around(offset, 0)).shows(offset) {
			t.Fatalf("%d is out of sight", offset)
		}
	})
}

func TestACardDoesNotGrowWithItsLog(t *testing.T) {
	lab := labAfter(t, "lab produce p --topic t --count 100\nlab until ledger.acked == 100")
	short := strings.Count(cardOf(lab, lens{zoom: 1}), "<")
	if _, err := lab.Run("lab wait 1s\nlab produce p --topic t --count 50000\nlab until ledger.acked == 50100"); err != nil {
		t.Fatal(err)
	}
	for zoom := range 8 {
		if long := strings.Count(cardOf(lab, lens{pinned: true, from: 20_000, zoom: zoom}), "<"); long > short+short/10 {
			t.Errorf("at zoom %d a long log takes %d tags, and a short one at most %d", zoom, long, short)
		}
	}
	if card := cardOf(lab, lens{pinned: true, from: 20_000}); strings.Count(card, `data-on="20000"`) != 3 {
		t.Errorf("offset 20000 is not on three replicas:\n%s", card)
	}
}

func TestCompactionLeavesAGap(t *testing.T) {
	lab := labAfter(t, `kafka-topics.sh --create --topic t --config cleanup.policy=compact --config segment.ms=1000
lab produce p --topic t --count 8 --keys a,b
lab wait 5s
lab produce p --topic t --count 1 --key c
lab until partition.t-0.cleaned > 0
lab wait 1m`)
	card := cardOf(lab, lens{})
	if cells, gaps := strings.Count(card, `class="cell`), strings.Count(card, ">compacted<"); cells != 9 || gaps != 3 {
		t.Errorf("%d cells and %d gaps, want three cells and a gap on each replica:\n%s", cells, gaps, card)
	}
}

func TestEveryFaultOnOfferIsACommandThatActs(t *testing.T) {
	const setUp = "lab produce p --topic t --rate 1\nlab wait 1s\nlab freeze 2\nlab kill 3"
	cluster := labAfter(t, setUp).View(view.Window{})
	for _, aimed := range []target{{name: "1"}, {name: "2"}, {name: "3"}, {name: "p"}, {name: "controller"}, {"p", "1"}} {
		for _, f := range aimed.faults(words.English, cluster) {
			lab := labAfter(t, setUp)
			before := lab.EventCount()
			if _, err := lab.Run(f.command); err != nil || f.id != "heal" && f.enabled != (lab.EventCount() > before) {
				t.Errorf("%s: enabled is %v, and it led to %d events and the error %v", f.command, f.enabled, lab.EventCount()-before, err)
			}
		}
	}
}

func TestHeartbeatsShowOnRequestOrOnAFaultyLink(t *testing.T) {
	m := clusterMap{cluster: view.Cluster{
		Messages: []view.Message{{From: "1", To: "c", API: "broker_heartbeat"}, {From: "2", To: "c", API: "broker_heartbeat"}, {From: "p", To: "1", API: "produce"}},
		Links:    []view.LinkFault{{From: "2", To: "c", Held: true}},
	}}
	if got := m.inFlight(); !slices.Equal(got, m.cluster.Messages[1:]) {
		t.Errorf("shown: %v", got)
	}
	if m.heartbeats = true; len(m.inFlight()) != 3 {
		t.Errorf("shown on request: %v", m.inFlight())
	}
	for _, name := range heartbeatAPIs {
		if !slices.ContainsFunc(proto.APIs, func(api *proto.API) bool { return api.Name == name }) {
			t.Errorf("there is no API %s", name)
		}
	}
}

func TestThePainterTakesTurnsOnlyWhileTimePasses(t *testing.T) {
	var p painter
	now := time.Now()
	frame := func(after time.Duration, moving bool) (drawn string) {
		now = now.Add(after)
		p.beginAt(now, moving)
		for _, name := range []string{"a", "b", "c"} {
			drawn += only(p.turn(name), name)
		}
		return drawn
	}
	if first, soon := frame(0, true), frame(time.Millisecond, true); first != "abc" || soon != "" {
		t.Errorf("the first frames drew %q and %q", first, soon)
	}
	turns := []string{frame(repaintEvery, true), frame(time.Millisecond, true), frame(time.Millisecond, true)}
	if slices.Sort(turns); !slices.Equal(turns, []string{"a", "b", "c"}) {
		t.Errorf("the turns were %q", turns)
	}
	if atRest := frame(0, false); atRest != "abc" {
		t.Errorf("at rest it drew %q", atRest)
	}
}

func TestAssignmentsAreRanges(t *testing.T) {
	var partitions []proto.TopicPartition
	for _, n := range []int32{7, 0, 2, 1} {
		partitions = append(partitions, proto.TopicPartition{Topic: "a", Partition: n})
	}
	if got := assignment(words.English, append(partitions, proto.TopicPartition{Topic: "b", Partition: 8})); got != "a 0–2, 7; b 8" {
		t.Error(got)
	}
}
