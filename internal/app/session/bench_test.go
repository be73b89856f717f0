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

// All that playing takes in one frame of the page, but for the drawing. The page looks in every sixth.
func BenchmarkPlayedFrame(b *testing.B) {
	s := busySession(b, "")
	b.ReportAllocs()
	for frame := 0; b.Loop(); frame++ {
		if err := s.Main().execute(waitCommand(16 * time.Millisecond)); err != nil {
			b.Fatal(err)
		}
		if frame%6 == 0 {
			s.Look(stageWindow)
		} else {
			s.Glance()
		}
	}
}

func BenchmarkScrub(b *testing.B) {
	s := busySession(b, "lab wait 20s")
	b.ReportAllocs()
	at := int64(0)
	for b.Loop() {
		at = (at + 7919) % 30_000
		s.ScrubTo(at)
		s.Look(stageWindow)
	}
}

// Retention looks every five minutes, so the logs are at their longest just before it does.
func BenchmarkBusyMemory(b *testing.B) {
	for name, wait := range map[string]string{"10m": "lab wait 585s", "1h": "lab wait 3585s"} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				s := busySession(b, wait)
				var memory runtime.MemStats
				runtime.GC()
				runtime.ReadMemStats(&memory)
				b.ReportMetric(float64(memory.HeapAlloc)/1e6, "MB-live")
				b.ReportMetric(float64(len(s.Main().lab.Frames())), "frames")
			}
		})
	}
}
