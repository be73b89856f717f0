package world

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/glasslog/glasslog/internal/core/event"
	"github.com/glasslog/glasslog/internal/core/host"
	"github.com/glasslog/glasslog/internal/core/proto"
)

// pair is a node that answers every request, and another that asks.
type pair struct {
	*testing.T
	*World
	asker, server *Machine
	seen          []string
}

func newPair(t *testing.T) *pair {
	w := New(1, func(string, event.Event) {})
	p := &pair{T: t, World: w, asker: w.AddNode("asker", "asker:1"), server: w.AddNode("server", "server:1")}
	p.asker.Start()
	p.server.Start().Handler = p
	return p
}

func (p *pair) Handle(call host.Call) {
	if r, ok := call.Request().(*proto.FetchRequest); ok {
		p.note(fmt.Sprint("request", r.MinBytes))()
	}
	call.Reply(call.Request().API().NewResponse())
}

func (p *pair) note(what string) func() { return func() { p.seen = append(p.seen, what) } }

func (p *pair) dial() host.Conn {
	return p.asker.Process().Dial("server:1", func(err error) { p.note(err.Error()[len("connection to server:1: "):])() })
}

func (p *pair) ask(c host.Conn, n int32) {
	c.Send(&proto.FetchRequest{MinBytes: n}, func(proto.Response) { p.note(fmt.Sprint("reply", n))() })
}

// connected returns a connection that has been used.
func (p *pair) connected() host.Conn {
	c := p.dial()
	p.ask(c, 0)
	p.expect("request0, reply0")
	return c
}

// expect lets everything happen that can, and checks what did.
func (p *pair) expect(want string) {
	p.Helper()
	for _, ok := p.Next(); ok; _, ok = p.Next() {
		p.Step()
	}
	if got := strings.Join(p.seen, ", "); got != want {
		p.Fatalf("got %q, want %q", got, want)
	}
	p.seen = nil
}

func TestAHeldLinkKeepsOrderAndWhatWasAlreadySent(t *testing.T) {
	p := newPair(t)
	c := p.connected()
	p.ask(c, 1)
	p.Hold(p.asker, p.server)
	p.ask(c, 2)
	p.expect("")
	p.Heal()
	p.expect("request1, request2, reply1, reply2")
}

func TestHealEndsADelayForWhatIsUnderWay(t *testing.T) {
	p := newPair(t)
	c := p.connected()
	p.Delay(p.asker, p.server, time.Hour)
	for _, heal := range []bool{false, true} {
		sent := p.Now()
		p.ask(c, 1)
		if heal {
			p.Heal()
		}
		p.expect("request1, reply1")
		if took := p.Now().Sub(sent); (took < time.Hour) != heal {
			t.Errorf("healed %t: took %s", heal, took)
		}
	}
}

func TestHowPeersLearnOfAnEnd(t *testing.T) {
	const closed = "closed by the other side"
	for name, c := range map[string]struct {
		end                func(*Machine)
		atOnce, afterStart string
	}{
		"exit":      {func(m *Machine) { m.Process().Exit() }, "reply1, " + closed, ""},
		"kill":      {(*Machine).Kill, closed, ""},
		"halt":      {func(m *Machine) { m.Process().Do(func() { m.Process().Halt(errors.New("bad")) }) }, closed, ""},
		"power cut": {func(m *Machine) { m.PowerCut(false) }, "", closed},
		"wipe":      {(*Machine).Wipe, "", closed},
	} {
		t.Run(name, func(t *testing.T) {
			p := newPair(t)
			conn := p.connected()
			p.Hold(p.server, p.asker)
			p.ask(conn, 1)
			p.expect("request1")
			c.end(p.server)
			p.Heal()
			p.ask(conn, 2)
			p.expect(c.atOnce)
			p.server.Start().Handler = p
			p.expect(c.afterStart)
			if p.inTransit != 0 {
				t.Errorf("%d bytes are still counted", p.inTransit)
			}
		})
	}
}

func TestADeadProcessRefusesAndADeadMachineIsSilent(t *testing.T) {
	p := newPair(t)
	p.server.Kill()
	p.ask(p.dial(), 1)
	p.expect("refused")

	p.server.PowerCut(false)
	abandoned := p.dial()
	p.ask(abandoned, 2)
	abandoned.Close()
	p.ask(p.dial(), 3)
	p.expect("")
	p.server.Start().Handler = p
	p.expect("request3, reply3")
}

func TestAnIsolatedNodeStillHearsClients(t *testing.T) {
	p := newPair(t)
	p.server.Isolate()
	p.ask(p.dial(), 1)
	p.asker = p.AddClient("client")
	p.asker.Start()
	p.ask(p.dial(), 2)
	p.expect("request2, reply2")
	p.Heal()
	p.expect("request1, reply1")
}

func TestAFrozenProcessTakesItsInputsLaterInOrder(t *testing.T) {
	p := newPair(t)
	process := p.server.Process()
	process.Freeze()
	process.After(time.Second, p.note("late"))
	process.After(0, p.note("early"))
	stopped := process.After(0, p.note("stopped"))
	p.ask(p.dial(), 1)
	p.expect("")
	stopped.Stop()
	process.Thaw()
	process.After(0, p.note("new"))
	p.expect("early, request1, late, new, reply1")
}

func TestJobsAndTimersDieWithTheirProcess(t *testing.T) {
	p := newPair(t)
	for _, m := range []*Machine{p.asker, p.server} {
		m.Process().After(0, p.note(m.name+" timer"))
		m.Process().Go(host.JobSync, func() error { p.note(m.name + " job")(); return nil }, func(error) {})
	}
	p.server.Kill()
	p.expect("asker timer, asker job")
}

func TestABlockedLinkStopsTakingOneWayRequests(t *testing.T) {
	p := newPair(t)
	c, written := p.connected(), 0
	p.server.Isolate()
	for range sendBuffer + 5 {
		c.Send(&proto.RaftRequest{}, func(proto.Response) { written++ })
	}
	if p.expect(""); written != sendBuffer {
		t.Errorf("%d written while isolated", written)
	}
	p.Heal()
	if p.expect(""); written != sendBuffer+5 {
		t.Errorf("%d written in the end", written)
	}
}

func TestAStreamDependsOnlyOnSeedAndName(t *testing.T) {
	draw := func(seed uint64, names ...string) (last uint64) {
		w := New(seed, nil)
		for _, name := range names {
			last = w.AddClient(name).Start().Rand().Uint64()
		}
		return last
	}
	want := draw(1, "a")
	if draw(1, "b", "c", "a") != want || slices.Contains([]uint64{draw(2, "a"), draw(1, "b")}, want) {
		t.Error("streams are shared")
	}
}
