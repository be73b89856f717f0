package session

import (
	"errors"
	"strings"
	"testing"

	"github.com/glasslog/glasslog/internal/codec"
	"github.com/glasslog/glasslog/internal/core/record"
	"github.com/glasslog/glasslog/internal/core/sim"
	"github.com/glasslog/glasslog/internal/course"
)

// brokenCodecs panics in the depths of the engine, as soon as a producer compresses.
type brokenCodecs struct{ record.Codecs }

func (brokenCodecs) Compress(record.Compression, []byte) ([]byte, error) { panic("broken invariant") }

func breakCodecs(t *testing.T) {
	sound := codec.All
	codec.All = brokenCodecs{sound}
	t.Cleanup(func() { codec.All = sound })
}

func panics(script string, seed uint64) (cause any) {
	defer func() { cause = recover() }()
	_, _ = sim.New(sim.Options{Seed: seed, Codecs: codec.All}).Run(script)
	return nil
}

func TestAPanicGivesItsScriptAndLosesNoProgress(t *testing.T) {
	breakCodecs(t)
	lesson := &course.Lesson{
		Setup: "lab produce p --topic t --count 3\nlab wait 1s",
		Steps: []course.Step{{Kind: course.Act, Goals: []course.Goal{{ID: "written", When: []string{"ledger.acked == 3"}}}}},
	}
	for name, fatal := range map[string]string{
		"in a wait":          "lab produce z --topic t --count 1 --config compression.type=lz4 --config linger.ms=5000\nlab wait 1h",
		"in a Kafka command": "echo x | kafka-console-producer.sh --topic t --compression-codec lz4",
	} {
		s := New(7)
		s.Follow(lesson)
		s.do(fatal).do("lab kill 1")
		crashed, crash := s.Main(), s.Main().Crash()
		if crash == nil || crash.Cause != "broken invariant" || panics(crash.Script, 7) != crash.Cause {
			t.Fatalf("%s: the crash is %+v", name, crash)
		}
		if lines := crashed.Transcript(); !errors.Is(lines[len(lines)-1].Err, crash) || s.see().Cluster.Ledger.Acked != 3 {
			t.Errorf("%s: after the crash the transcript is %+v", name, lines)
		}
		if s.Rewind(); s.see().Cluster.Ledger.Acked != 0 {
			t.Errorf("%s: the crashed run cannot be rewound", name)
		}

		s.Recover()
		s.do("lab expect ledger.acked == 3")
		lines := s.Main().Transcript()
		if s.Main() == crashed || s.Main().Crash() != nil || !s.Main().Player.Met("written") || lines[len(lines)-1].Err != nil {
			t.Errorf("%s: the recovered run has %+v", name, lines)
		}
	}
}

func TestAPanicInALookEndsTheCommandUnderWay(t *testing.T) {
	s := New(1)
	s.Type("lab wait 700h")
	for s.Main().endMs() == 0 {
		s.Advance()
	}
	s.Main().Inspect(func(*sim.Lab) { panic("bad look") })
	finish(s)
	if crash := s.Main().Crash(); crash.Cause != "bad look" || !strings.HasSuffix(crash.Script, "lab wait 700h\n") {
		t.Errorf("the crash is %+v", crash)
	}
}
