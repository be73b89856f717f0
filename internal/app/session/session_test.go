package session

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/glasslog/glasslog/internal/codec"
	"github.com/glasslog/glasslog/internal/core/sim"
	"github.com/glasslog/glasslog/internal/core/view"
	"github.com/glasslog/glasslog/internal/course"
)

func finish(s *Session) {
	for s.Busy() {
		s.Advance()
	}
}

func commands(r *Run) (all []string) {
	for _, line := range r.Transcript() {
		all = append(all, line.Command)
	}
	return all
}

func wantReplay(t *testing.T, r *Run, script string) {
	t.Helper()
	lab := sim.New(sim.Options{Seed: r.Seed, Codecs: codec.All})
	if _, err := lab.Run(script); err != nil {
		t.Fatal(err)
	}
	if got := r.Look(view.Window{}).Hash; got != lab.TraceHash() {
		t.Errorf("the session's hash is %s, but %s in a replay of:\n%s", got, lab.TraceHash(), script)
	}
}

func TestAButtonsWaitIsSpreadOutWithoutChangingTheRun(t *testing.T) {
	script := []string{"lab produce p --topic t --count 5", "lab wait 1s", "lab wait 333ms", "lab kill 1", "lab wait 12s"}
	s := New(4)
	s.Press(strings.Join(script, "\r\n"))
	moments := map[int64]bool{}
	for s.Busy() {
		s.Advance()
		moments[s.Main().Look(view.Window{}).Cluster.AtMs] = true
	}
	if len(moments) < 2*pacedFrames {
		t.Errorf("saw only %d moments", len(moments))
	}
	if got := commands(s.Main()); !slices.Equal(got, script) {
		t.Errorf("the transcript is %q", got)
	}
	wantReplay(t, s.Main(), strings.Join(script, "\n"))
}

func TestAStoppedRunGoesOnAndReplays(t *testing.T) {
	s := New(1)
	s.Type("lab produce p --topic t --rate 100\nlab wait 100h\nlab kill 1")
	s.Type("lab kill 2")
	for s.Main().Look(view.Window{}).Cluster.Ledger.Acked == 0 {
		s.Advance()
	}
	s.Stop()
	lines := s.Main().Transcript()
	if last := lines[len(lines)-1]; s.Busy() || !errors.Is(last.Err, ErrStopped) || last.Skipped != 1 {
		t.Fatalf("busy %v, last line %+v", s.Busy(), last)
	}
	s.Type("lab wait 1s\nlab expect broker.1.up == broker.2.up\nlab expect broker.2.up == 1")
	finish(s)
	if lines = s.Main().Transcript(); len(lines) != 5 || lines[4].Err != nil {
		t.Errorf("the transcript is %+v", lines)
	}
	wantReplay(t, s.Main(), s.Main().Script())
}

func TestNothingOfAMalformedScriptRuns(t *testing.T) {
	s := New(1)
	s.Type("lab kill 1\nlab kil 2")
	finish(s)
	lines := s.Main().Transcript()
	if up, _ := s.Main().Figure("broker.1.up"); up != 1 || len(lines) != 1 || !strings.Contains(fmt.Sprint(lines[0].Err), "line 2") {
		t.Errorf("broker.1.up is %d after %+v", up, lines)
	}
}

func TestAnAsideLeavesTheMainRunAlone(t *testing.T) {
	s := New(1)
	var made []*Run
	s.Aside(func(newLab course.NewLab) {
		if _, err := newLab(9).Run("lab kill 1"); err != nil {
			t.Error(err)
		}
	}, func(runs []*Run) { made = runs })
	finish(s)
	if len(made) != 1 || s.Shown() != made[0] || made[0].Seed != 9 || len(commands(s.Main())) > 0 {
		t.Errorf("made %v; the main run has %q", made, commands(s.Main()))
	}
}

// Each takes long in its own way: checking, waiting, sending, and reading in a Kafka command.
func TestNoScriptKeepsThePageFromItsTurn(t *testing.T) {
	for _, script := range []string{
		strings.Repeat("lab heal\n", sim.MaxScriptBytes/9),
		"lab wait 700h",
		"lab step 40000000",
		"lab until ledger.lost > 0 --timeout 700h",
		"lab produce p --topic t --count 10000000\nlab wait 1h",
		"lab produce p --topic t --rate 1000\nkafka-console-consumer.sh --topic t",
	} {
		s := New(1)
		s.Type(script)
		for range 3 {
			s.Advance()
		}
		busy := s.Busy()
		s.Stop()
		if lines := s.Main().Transcript(); !busy || s.Busy() || !errors.Is(lines[len(lines)-1].Err, ErrStopped) {
			t.Errorf("%.50q: busy %v, and then the last error is %v", script, busy, lines[len(lines)-1].Err)
		}
		wantReplay(t, s.Main(), s.Main().Script())
	}
}

func TestTheTranscriptIsBounded(t *testing.T) {
	var said transcript
	for range keptLines + 5 {
		said.command(course.Command{Text: "ls"})
	}
	fmt.Fprint(&said, strings.Repeat("键", keptOutputBytes))
	fmt.Fprint(&said, "end")
	last := said.copy()[keptLines-1]
	if len(said.lines) != keptLines || len(last.Output) > keptOutputBytes || last.Cut == 0 || !strings.HasSuffix(last.Output, "键end") {
		t.Errorf("%d lines; the last has %d bytes, %d cut", len(said.lines), len(last.Output), last.Cut)
	}
}
