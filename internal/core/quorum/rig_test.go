package quorum

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/glasslog/glasslog/internal/core/datadir"
	"github.com/glasslog/glasslog/internal/core/event"
	"github.com/glasslog/glasslog/internal/core/host"
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/sim/world"
)

const electionTimeout = time.Second

// rig is a quorum of machines that each keep a list of words, and a judge of what they apply.
type rig struct {
	t             *testing.T
	world         *world.World
	nodes         []*node
	peers         []proto.Node
	snapshotBytes int64
	kinds         map[string]int

	history   []string // the longest list that anybody has applied
	leaders   map[uint64]proto.NodeID
	proposals int
	installs  int // snapshots taken from a leader
	faults    []string

	onRequest func(*proto.RaftRequest)
	onApply   func(*node)
}

type node struct {
	*rig
	id      proto.NodeID
	machine *world.Machine
	quorum  *Quorum
	words   []string
	leading bool
	led     uint64 // this process's term, which it may lead again after a handover fails
	halted  error
	struck  bool // its disk is set to lose power, so a halt is expected
}

func newRig(t *testing.T, seed uint64, size int) *rig {
	r := &rig{t: t, snapshotBytes: 1 << 20, kinds: map[string]int{}, leaders: map[uint64]proto.NodeID{}}
	r.world = world.New(seed, func(_ string, e event.Event) { r.kinds[e.Kind()]++ })
	for i := range size {
		r.add(proto.NodeID(i+1), fmt.Sprintf("c%d:1", i+1))
	}
	return r
}

func (r *rig) add(id proto.NodeID, address string) *node {
	n := &node{rig: r, id: id, machine: r.world.AddNode(address, address)}
	r.nodes, r.peers = append(r.nodes, n), append(r.peers, proto.Node{ID: id, Address: address})
	return n
}

func (r *rig) startAll() {
	for _, n := range r.nodes {
		if !n.up() {
			n.start()
		}
	}
}

func (n *node) up() bool { return n.machine.Process() != nil }

func (n *node) start() {
	p := n.machine.Start()
	dir, err := datadir.Open(n.machine.Disk().Mount(), n.id, p.Rand())
	if err != nil {
		n.t.Fatal(err)
	}
	n.words, n.leading, n.led, n.halted = nil, false, 0, nil
	p.Handler, p.OnHalt = n, func(cause error) { n.halted = cause }
	p.Do(func() {
		n.quorum = Start(p, Options{
			Dir: dir, Peers: n.peers, SnapshotBytes: n.snapshotBytes,
			ElectionTimeout: electionTimeout, RequestTimeout: 2 * time.Second,
		}, n)
	})
}

func (n *node) stop() {
	p := n.machine.Process()
	p.Do(func() { n.quorum.Stop(p.Exit) })
	n.until("a stop", func() bool { return !n.up() })
}

func (n *node) Handle(call host.Call) {
	if request, ok := call.Request().(*proto.RaftRequest); ok {
		if n.onRequest != nil {
			n.onRequest(request)
		}
		n.quorum.Receive(request)
		call.Reply(nil)
	} else {
		call.Reply(n.quorum.Describe())
	}
}

func (n *node) Apply(_ proto.MetadataOffset, change []byte) error {
	if len(change) > 0 {
		n.words = append(n.words, string(change))
		n.judge()
		if n.onApply != nil {
			n.onApply(n)
		}
	}
	return nil
}

func (n *node) Snapshot() []byte { return []byte(strings.Join(n.words, " ")) }

func (n *node) Restore(_ proto.MetadataOffset, snapshot []byte) error {
	if n.quorum.node != nil {
		n.installs++
	}
	n.words = strings.Fields(string(snapshot))
	n.judge()
	return nil
}

func (n *node) judge() {
	shared := min(len(n.words), len(n.history))
	if !slices.Equal(n.words[:shared], n.history[:shared]) {
		n.faults = append(n.faults, fmt.Sprintf("%d applied %v, but another applied %v", n.id, n.words, n.history))
	}
	n.history = append(n.history, n.words[shared:]...)
}

func (n *node) Lead(term uint64) {
	if other, taken := n.leaders[term]; taken && term != n.led {
		n.faults = append(n.faults, fmt.Sprintf("%d and %d both lead term %d", other, n.id, term))
	}
	n.leaders[term], n.leading, n.led = n.id, true, term
}

func (n *node) Resign() { n.leading = false }

func (n *node) propose() {
	n.proposals++
	n.machine.Process().Do(func() { n.quorum.Propose([]byte("w" + strconv.Itoa(n.proposals))) })
}

func (r *rig) leader() *node {
	for _, n := range r.nodes {
		if n.up() && n.leading {
			return n
		}
	}
	return nil
}

// run steps until done holds or d has passed, and reports which.
func (r *rig) run(d time.Duration, done func() bool) bool {
	end := r.world.Now().Add(d)
	for !done() {
		if next, ok := r.world.Next(); !ok || next > end {
			r.world.AdvanceTo(end)
			return false
		}
		r.world.Step()
	}
	return true
}

func (r *rig) wait(d time.Duration) { r.run(d, func() bool { return false }) }

func (r *rig) until(what string, done func() bool) {
	r.t.Helper()
	if !r.run(time.Minute, done) {
		for _, n := range r.nodes {
			r.t.Logf("%d: up %v, halted %v, %d words, %+v", n.id, n.up(), n.halted, len(n.words), n.quorum.roster.Members)
		}
		r.t.Fatalf("waited in vain for %s", what)
	}
}

// commit has the leader add count words, one after the other.
func (r *rig) commit(count int) {
	r.t.Helper()
	for range count {
		r.until("a leader", func() bool { return r.leader() != nil })
		leader := r.leader()
		leader.propose()
		r.until("a commit", func() bool { return !leader.leading || slices.Contains(leader.words, "w"+strconv.Itoa(r.proposals)) })
	}
}

// settled reports whether every node votes and has applied everything.
func (r *rig) settled() bool {
	return r.leader() != nil && !slices.ContainsFunc(r.nodes, func(n *node) bool {
		return !n.up() || !n.quorum.Voting() || len(n.words) < len(r.history) ||
			!slices.Equal(n.quorum.roster.Members, r.leader().quorum.roster.Members)
	})
}

func (r *rig) settle() {
	r.t.Helper()
	r.until("agreement", r.settled)
	if len(r.faults) > 0 {
		r.t.Fatal(r.faults[0])
	}
}
