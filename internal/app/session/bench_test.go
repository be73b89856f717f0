package session

import (
	"runtime"
	"testing"
	"time"

	"github.com/glasslog/glasslog/internal/core/view"
)

// busyRun is the run of make bench-web, with a group that reads it all.
const busyRun = `kafka-topics.sh --create --topic orders --partitions 12 --config retention.ms=300000 --config segment.ms=60000
lab produce shop --topic orders --rate 1000 --key-count 100
lab consume billing --topic orders --group billing
lab wait 10s
`

var stageWindow = view.Window{Records: 20, Others: 4}

func busySession(b *testing.B, more string) *Session {
	s := New(1)
	s.Look(stageWindow)
	s.Type(busyRun + more)
	finish(s)
	for _, line := range s.Main().Transcript() {
		if line.Err != nil {
			b.Fatalf("%s: %v", line.Command, line.Err)
		}
	}
	return s
}

// All that playing takes in one frame of the page, but for the drawing.
func BenchmarkPlayedFrame(b *testing.B) {
	s := busySession(b, "")
	b.ReportAllocs()
	for b.Loop() {
		if err := s.Main().execute(waitCommand(16 * time.Millisecond)); err != nil {
			b.Fatal(err)
		}
		s.Look(stageWindow)
	}
}

func BenchmarkScrub(b *testing.B) {
	s := busySession(b, "lab wait 2m")
	b.ReportAllocs()
	at := int64(0)
	for b.Loop() {
		at = (at + 7919) % 130_000
		s.ScrubTo(at)
		s.Look(stageWindow)
	}
}

func BenchmarkBusyHour(b *testing.B) {
	for b.Loop() {
		s := busySession(b, "lab wait 1h")
		var memory runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&memory)
		b.ReportMetric(float64(memory.HeapAlloc)/1e6, "MB-live")
		b.ReportMetric(float64(len(s.Main().lab.Frames())), "frames")
	}
}
