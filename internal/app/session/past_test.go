package session

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/glasslog/glasslog/internal/core/event"
	"github.com/glasslog/glasslog/internal/core/view"
	"github.com/glasslog/glasslog/internal/course"
)

// The leader is killed, at about 2 s, with four records that only it has.
const (
	beforeTheKill = `kafka-topics.sh --create --topic t --replica-assignment 1:2:3
lab wait 1s
lab hold 1 2
lab hold 1 3
lab produce p --topic t --count 4 --config acks=1
lab wait 1s
`
	fromTheKill = "lab kill 1\nlab heal\nlab wait 12s\n"
	spared      = "lab heal\nlab wait 1s\nlab kill 1\nlab wait 12s\n"
)

func (s *Session) do(script string) *Session {
	s.Type(script)
	finish(s)
	return s
}

func (s *Session) see() Picture { return s.Look(view.Window{}) }

func indexOf(t *testing.T, s *Session, kind string) int {
	t.Helper()
	at := slices.IndexFunc(s.Shown().lab.Events(0), func(e event.Entry) bool { return e.Event.Kind() == kind })
	if at < 0 {
		t.Fatalf("the run has no %s", kind)
	}
	return at
}

// justBeforeTheKill has run to its end, and shows that moment.
func justBeforeTheKill(t *testing.T, s *Session) *Session {
	s.do(beforeTheKill + fromTheKill).ShowEvent(indexOf(t, s, "fault_injected"))
	s.Step(Back)
	return s
}

func TestSteppingGoesThroughTheSameMomentsEitherWay(t *testing.T) {
	s := New(1).do(beforeTheKill + fromTheKill)
	script, back := s.Main().Script(), []Picture{s.see()}
	for range s.Main().recorded() {
		s.Step(Back)
		back = append(back, s.see())
	}
	if s.Step(Back); !s.Past() || s.see().Cluster.AtMs != 0 || s.see().EventCount != 0 {
		t.Fatalf("stepping back ends at %d ms", s.see().Cluster.AtMs)
	}
	for _, want := range slices.Backward(back[:len(back)-1]) {
		s.Step(Forward)
		if got := s.see(); got.Hash != want.Hash || got.Cluster.AtMs != want.Cluster.AtMs {
			t.Fatalf("forward comes to %d ms, and back came to %d ms", got.Cluster.AtMs, want.Cluster.AtMs)
		}
	}
	if s.Past() || s.Busy() || s.Main().Script() != script {
		t.Fatalf("looking at the past has changed the run to:\n%s", s.Main().Script())
	}
	s.Step(Forward)
	if finish(s); s.Main().Script() != script+"lab step 1\n" {
		t.Errorf("a step from the present gives:\n%s", s.Main().Script())
	}
}

func TestScrubbingAndLeaping(t *testing.T) {
	s := New(1).do(beforeTheKill + fromTheKill)
	_, end := s.Extent()
	for at := int64(0); at < end-1000; at += 331 {
		if s.ScrubTo(at); !s.Past() || s.see().Cluster.AtMs < at || s.see().Cluster.AtMs > at+1500 {
			t.Errorf("scrubbing to %d ms shows %d ms", at, s.see().Cluster.AtMs)
		}
	}
	if s.ScrubTo(end); s.Past() || s.see().Cluster.Ledger.Lost != 4 {
		t.Errorf("the end is not the present: %+v", s.see().Cluster.Ledger)
	}
	for leaps := 0; s.see().Cluster.AtMs > 0; leaps++ {
		if s.Leap(Back); leaps == 20 {
			t.Fatalf("leaping is stuck at %d ms", s.see().Cluster.AtMs)
		}
	}
}

func TestJumpsStopAtNotableEvents(t *testing.T) {
	s := New(1).do(beforeTheKill + "lab kill 1\nlab heal")
	s.Jump(Forward) // from the present, it waits for the election
	finish(s)
	elected := indexOf(t, s, "leader_elected")
	if late := s.see().Cluster.AtMs - s.Main().lab.Events(elected)[0].AtMs; s.Past() || late > jumpStride.Milliseconds() {
		t.Errorf("the jump ended %d ms after the election", late)
	}
	var met []string
	for range 6 {
		if s.Jump(Back); s.past.Notable != nil {
			met = append(met, s.past.Notable.Event.Kind())
		}
	}
	if want := []string{"healed", "fault_injected", "link_held", "link_held"}; !slices.Equal(met[max(0, len(met)-4):], want) || s.see().Cluster.AtMs != 0 {
		t.Errorf("jumping back met %q, and ended at %d ms", met, s.see().Cluster.AtMs)
	}
	s.ShowEvent(elected)
	if count := s.see().EventCount; count <= elected || s.see().Cluster.Topics[0].Partitions[0].Leader != 2 {
		t.Errorf("the moment of event %d has %d events", elected, count)
	}
}

func TestPlayingThePastGoesOnIntoThePresent(t *testing.T) {
	s := New(1).do("lab kill 1\nlab wait 50ms")
	s.Rewind()
	s.Play(true)
	for s.Past() {
		if s.Advance(); s.Past() && s.Main().endMs() != 50 {
			t.Fatal("playing the past lets the run go on")
		}
	}
	for s.Glance().Cluster.AtMs <= 50 {
		s.Advance()
	}
	s.Stop()
	if glanced := s.Glance().Hash; len(s.Runs()) != 1 || glanced != s.see().Hash {
		t.Errorf("there are %d runs, and a glance has the hash %s", len(s.Runs()), glanced)
	}
	wantReplay(t, s.Main(), s.Main().Script())
}

func TestActingInThePastForks(t *testing.T) {
	s := justBeforeTheKill(t, New(3))
	first := s.Main()
	if s.do("lab kil 1"); s.Main() != first || !s.Past() {
		t.Error("a malformed command has left the past")
	}
	head, tail, _ := strings.Cut(spared, "\n")
	s.Type(head) // both are given before the fork is made
	s.do(tail)
	fork := s.Main()
	if fork == first || s.Past() || fork.ForkOf != first.Number || len(s.Runs()) != 2 || s.see().Cluster.Ledger.Lost != 0 {
		t.Fatalf("the fork is %+v", fork)
	}
	wantReplay(t, fork, beforeTheKill+spared)
	wantReplay(t, first, beforeTheKill+fromTheKill)
	if s.Show(s.Numbered(first.Number)); s.Main() != first || s.see().Cluster.Ledger.Lost != 4 {
		t.Error("the first run cannot be gone back to")
	}
}

func TestAStoppedForkLeavesAllAsItWas(t *testing.T) {
	s := New(1).do("lab produce p --topic t --rate 10\nlab wait 1s")
	s.slice = 0
	s.Step(Back)
	before := s.see().Hash
	s.Type("lab kill 1")
	for _, forking := s.Forking(); !forking; _, forking = s.Forking() {
		if _, _, more := s.Advance(); !more {
			t.Fatal("the fork was made without the page getting a turn")
		}
	}
	s.Stop()
	lines := s.Main().Transcript()
	if len(s.Runs()) != 1 || !s.Past() || s.see().Hash != before || !errors.Is(lines[len(lines)-1].Err, ErrStopped) {
		t.Errorf("there are %d runs, and the transcript is %+v", len(s.Runs()), lines)
	}
}

func TestOnlyTheLatestRunsAreKept(t *testing.T) {
	s := New(1)
	for seed := range uint64(keptRuns + 2) {
		s.Load(seed, "echo something")
		finish(s)
	}
	if runs := s.Runs(); len(runs) != keptRuns || runs[0].Number != 3 || runs[keptRuns-1] != s.Main() {
		t.Errorf("%d runs are kept, from number %d", len(runs), runs[0].Number)
	}
}

func TestComparingTwoBranches(t *testing.T) {
	s := justBeforeTheKill(t, New(3))
	first, partedMs := s.Main(), s.see().Cluster.AtMs
	s.do(spared).Compare(first, s.Main())
	c := s.Comparison()
	if at, _ := c.PartsAtMs(); at != partedMs || c.Command.Sides[0].Command != "lab kill 1" || c.Command.Sides[1].Command != "lab heal" ||
		c.Event.Sides[0].Event.Kind() != "fault_injected" || c.Ends[0].Lost != 4 || c.Ends[1].Lost != 0 || c.Partial {
		t.Fatalf("the runs part at %d ms, but the comparison is %+v", partedMs, c)
	}
	hashes := func() (same bool) {
		s.see()
		return c.Pictures[0].Hash == c.Pictures[1].Hash
	}
	if s.ScrubTo(partedMs - 1); !hashes() {
		t.Error("the pictures differ before the runs part")
	}
	if s.Jump(Forward); hashes() {
		t.Error("the pictures are the same after the runs part")
	}
	if _, end := s.Extent(); end != s.Main().endMs() || end <= first.endMs() {
		t.Errorf("the clock ends at %d ms, not with the longer run", end)
	}
	if s.do("lab start 1"); s.Comparison() != nil || len(s.Runs()) != 3 {
		t.Errorf("a command in a comparison's past leaves %d runs", len(s.Runs()))
	}
}

func TestWorkCanOpenAComparison(t *testing.T) {
	s := New(1)
	s.Aside(func(newLab course.NewLab) {
		for range 2 {
			if _, err := newLab(1).Run("lab kill 1\nlab wait 1s"); err != nil {
				t.Error(err)
			}
		}
	}, func(runs []*Run) { s.Compare(runs[0], runs[1]) })
	finish(s)
	if _, parts := s.Comparison().PartsAtMs(); parts || len(s.Runs()) != 1 {
		t.Errorf("two equal runs part (%v), or are listed among the learner's %d", parts, len(s.Runs()))
	}
}
