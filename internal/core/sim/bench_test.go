package sim_test

import (
	"testing"

	"github.com/glasslog/glasslog/internal/core/view"
)

func benchmark(b *testing.B, script string) {
	b.ReportAllocs()
	var events int64
	for b.Loop() {
		lab := newLab(1)
		run(b, lab, "kafka-topics.sh --create --topic t --partitions 3\n"+script)
		events = lab.Result().Events
	}
	b.ReportMetric(float64(events), "events")
}

// The topic makes each broker fetch from both of the others.
func BenchmarkIdleHour(b *testing.B) { benchmark(b, "lab wait 1h") }

func Benchmark100000Records(b *testing.B) {
	benchmark(b, `lab produce p --topic t --count 100000 --size 100
lab consume c --topic t --config auto.offset.reset=earliest
lab until ledger.processed == 100000
lab expect ledger.lost == 0`)
}

// lab until reads the ledger after every event.
func BenchmarkUntilLostOn1000Partitions(b *testing.B) {
	benchmark(b, `kafka-topics.sh --alter --topic t --partitions 1000
lab produce p --topic t --rate 1000 --count 5000 --config partitioner.class=round-robin
lab until ledger.lost >= client.p.up`)
}

// One frame of a UI that plays a busy run with long logs.
func BenchmarkFrame(b *testing.B) {
	lab := newLab(1)
	run(b, lab, `kafka-topics.sh --create --topic t --partitions 3
lab produce old --topic t --count 100000; lab until ledger.pending == 0; lab wait 1s
lab produce p --topic t --rate 100 --keys a,b,c`)
	b.ReportAllocs()
	for b.Loop() {
		run(b, lab, "lab wait 16ms")
		lab.View(view.Window{Records: 30})
	}
}
