package assignor_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/glasslog/glasslog/internal/core/assignor"
	"github.com/glasslog/glasslog/internal/core/proto"
)

const seeds = 500

type group struct {
	members []assignor.Member
	counts  map[string]int
}

func member(id string, topics ...string) assignor.Member {
	var m assignor.Member
	m.MemberID, m.Topics, m.Generation = id, topics, proto.NoGeneration
	return m
}

// randomGroup has members that all read the same topics, if uniform.
func randomGroup(r *rand.Rand, uniform bool) *group {
	g := &group{counts: map[string]int{"a": r.IntN(13), "b": r.IntN(5), "c": r.IntN(30)}}
	for range 1 + r.IntN(9) {
		g.add(r, uniform)
	}
	return g
}

func (g *group) add(r *rand.Rand, uniform bool) {
	topics := slices.DeleteFunc([]string{"a", "b", "c", "missing"}, func(string) bool { return !uniform && r.IntN(2) == 0 })
	g.members = append(g.members, member(fmt.Sprint(r.Uint64()), topics...))
}

// assign also checks that no partition has two owners, or one that does not read it.
func (g *group) assign(t *testing.T, name string) (shares [][]proto.TopicPartition, unowned int) {
	t.Helper()
	shares, _ = assignor.Assign(name, g.members, g.counts)
	owned := map[proto.TopicPartition]bool{}
	for i, share := range shares {
		for _, tp := range share {
			if owned[tp] || !slices.Contains(g.members[i].Topics, tp.Topic) || int(tp.Partition) >= g.counts[tp.Topic] {
				t.Fatalf("%s gave %s to member %d in %v of %+v", name, tp, i, shares, g)
			}
			owned[tp] = true
		}
	}
	for topic, count := range g.counts {
		if slices.ContainsFunc(g.members, func(m assignor.Member) bool { return slices.Contains(m.Topics, topic) }) {
			unowned += count
		}
	}
	return shares, unowned - len(owned)
}

// converge plays cooperative rounds until every partition has an owner.
func (g *group) converge(t *testing.T) (rounds, revoked int) {
	t.Helper()
	for unowned := 1; unowned > 0; {
		if rounds++; rounds > 5 {
			t.Fatalf("no end to rebalancing: %+v", g)
		}
		var shares [][]proto.TopicPartition
		shares, unowned = g.assign(t, assignor.CooperativeSticky)
		for i, m := range g.members {
			for _, tp := range m.Owned {
				if slices.Contains(shares[i], tp) {
					continue
				}
				if revoked++; slices.Contains(slices.Concat(shares...), tp) {
					t.Fatalf("%s was handed on while %s still reads it", tp, m.MemberID)
				}
			}
			g.members[i].Owned, g.members[i].Generation = shares[i], 1
		}
	}
	for _, from := range g.members {
		for _, to := range g.members {
			for _, tp := range from.Owned {
				if slices.Contains(to.Topics, tp.Topic) && len(to.Owned)+1 < len(from.Owned) {
					t.Fatalf("%s could even out the load of %+v", tp, g)
				}
			}
		}
	}
	return rounds, revoked
}

func TestEveryPartitionHasOneOwnerWhateverTheOrder(t *testing.T) {
	for seed := range uint64(seeds) {
		for _, name := range []string{assignor.Range, assignor.RoundRobin, assignor.CooperativeSticky} {
			g := randomGroup(rand.New(rand.NewPCG(seed, 0)), seed%2 == 0)
			shares, unowned := g.assign(t, name)
			slices.Reverse(g.members)
			again, _ := g.assign(t, name)
			if slices.Reverse(again); unowned != 0 || fmt.Sprint(again) != fmt.Sprint(shares) {
				t.Fatalf("%s, seed %d: %d unowned in %v, and in reverse %v", name, seed, unowned, shares, again)
			}
		}
	}
}

func TestSharesDifferByOneAtMost(t *testing.T) {
	for seed := range uint64(seeds) {
		for _, name := range []string{assignor.RoundRobin, assignor.CooperativeSticky, assignor.Range} {
			g := randomGroup(rand.New(rand.NewPCG(seed, 0)), true)
			if name == assignor.Range {
				g.counts = map[string]int{"c": g.counts["c"]} // it balances each topic alone
			}
			shares, _ := g.assign(t, name)
			slices.SortFunc(shares, func(a, b []proto.TopicPartition) int { return len(a) - len(b) })
			if len(shares[len(shares)-1])-len(shares[0]) > 1 {
				t.Fatalf("%s, seed %d: %v", name, seed, shares)
			}
		}
	}
}

// fewestMoves is what members with one subscription must give up to be balanced.
func (g *group) fewestMoves() (moves int) {
	total := g.counts["a"] + g.counts["b"] + g.counts["c"]
	least, extra := total/len(g.members), total%len(g.members)
	for _, m := range g.members {
		if over := len(m.Owned) - least; over > 0 {
			moves += over - min(extra, 1)
			extra = max(extra-1, 0)
		}
	}
	return moves
}

func TestStickyMovesAsLittleAsBalanceAllows(t *testing.T) {
	for seed := range uint64(seeds) {
		r, uniform := rand.New(rand.NewPCG(seed, 0)), seed%2 == 0
		g := randomGroup(r, uniform)
		for range 8 {
			fewest := g.fewestMoves()
			if rounds, revoked := g.converge(t); uniform && (rounds > 2 || revoked != fewest) {
				t.Fatalf("seed %d: %d rounds revoked %d, where %d would do", seed, rounds, revoked, fewest)
			}
			if _, revoked := g.converge(t); revoked > 0 {
				t.Fatalf("seed %d: %d were revoked though nothing had changed", seed, revoked)
			}
			g.counts["b"] += r.IntN(3)
			g.members = slices.DeleteFunc(g.members, func(assignor.Member) bool { return r.IntN(4) == 0 })
			for n := r.IntN(3); n > 0 || len(g.members) == 0; n-- {
				g.add(r, uniform)
			}
		}
	}
}

func TestKnownAssignments(t *testing.T) {
	owner := func(id string, generation proto.Generation, userData []byte) assignor.Member {
		m := member(id, "b")
		m.Owned, m.Generation, m.UserData = []proto.TopicPartition{{Topic: "b"}}, generation, userData
		return m
	}
	static := member("z", "a")
	static.InstanceID = "one"
	both := []assignor.Member{member("x", "a", "c"), member("y", "c", "a", "a")}
	for _, c := range []struct {
		name    string
		members []assignor.Member
		want    string
	}{
		{assignor.Range, both, "[[a-0 a-1 c-0 c-1] [a-2 c-2]]"},
		{assignor.RoundRobin, both, "[[a-0 a-2 c-1] [a-1 c-0 c-2]]"},
		{assignor.RoundRobin, []assignor.Member{member("x", "b"), member("y", "a", "b"), member("z", "a", "b", "c")}, "[[] [a-0 a-2] [a-1 b-0 c-0 c-1 c-2]]"},
		{assignor.Range, []assignor.Member{member("x", "a"), static}, "[[a-2] [a-0 a-1]]"},
		{assignor.CooperativeSticky, []assignor.Member{owner("x", 1, nil), owner("y", 2, nil)}, "[[] [b-0]]"},
		{assignor.CooperativeSticky, []assignor.Member{owner("x", 2, nil), owner("y", 2, nil)}, "[[] []]"},
		{assignor.CooperativeSticky, []assignor.Member{owner("x", 2, nil), owner("y", -1, assignor.UserData(assignor.CooperativeSticky, 3))}, "[[] [b-0]]"},
	} {
		if got, _ := assignor.Assign(c.name, c.members, map[string]int{"a": 3, "b": 1, "c": 3}); fmt.Sprint(got) != c.want {
			t.Errorf("%s of %+v gave %v, want %s", c.name, c.members, got, c.want)
		}
	}
	if _, known := assignor.Assign("sticky", both, nil); known {
		t.Error("an unknown assignor was accepted")
	}
}

// One member that owns everything is joined by 999 others.
func BenchmarkStickyScaleOut(b *testing.B) {
	members, counts := []assignor.Member{member("first", "a")}, map[string]int{"a": 10_000}
	shares, _ := assignor.Assign(assignor.CooperativeSticky, members, counts)
	members[0].Owned = shares[0]
	for i := range 999 {
		members = append(members, member(fmt.Sprint(i), "a"))
	}
	for b.Loop() {
		assignor.Assign(assignor.CooperativeSticky, members, counts)
	}
}
