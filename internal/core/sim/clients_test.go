package sim_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/glasslog/glasslog/internal/codec"
	"github.com/glasslog/glasslog/internal/core/sim"
	"github.com/glasslog/glasslog/internal/core/view"
)

func TestThePictureHasGroupsAndMarkers(t *testing.T) {
	lab := newLab(1)
	run(t, lab, `kafka-topics.sh --create --topic t
lab produce p --topic t --count 1 --txn --abort
lab consume c --topic t --group g
lab until offset.g.t-0.committed == 2`)
	picture := lab.View(view.Window{Records: 2})
	if g := picture.Groups; len(g) != 1 || g[0].Name != "g" || len(g[0].Members) != 1 || g[0].Members[0].ClientID != "c" {
		t.Errorf("groups: %+v", g)
	}
	r := picture.Topics[len(picture.Topics)-1].Partitions[0].Replicas[0].Records
	if len(r) != 2 || r[0].Marker || !r[0].Aborted || r[0].Confirmed || !r[1].Marker || !r[1].Aborted {
		t.Errorf("records: %+v", r)
	}
}

// withSomeOf adds a random few of the flags to a command, in a way that the lab accepts.
func withSomeOf(random *rand.Rand, command string, flags ...string) string {
	for {
		text := command
		for _, flag := range flags {
			if random.IntN(3) == 0 {
				text += " " + flag
			}
		}
		if sim.Check(text) == nil {
			return text + "\n"
		}
	}
}

// Whatever its flags and whatever has befallen it, a client stops when told to, and leaves
// nothing pending.
func TestAnyMixOfFlagsComesToAnEnd(t *testing.T) {
	clients := []string{"q", "s", "r", "c-1", "c-2"}
	for seed := range 2 * *seeds {
		a := trial{t, seed, rand.New(rand.NewPCG(seed, 1)), sim.New(sim.Options{Seed: seed, Codecs: codec.All, Witness: true})}
		sending := []string{"--txn", "--txn-size 4", "--abort", "--key-count 3", "--tombstones", "--suffixes 2", "--crash-at 9", "--hang-at 20"}
		a.run(`lab cluster --config offsets.topic.num.partitions=1 --config transaction.state.log.num.partitions=1
kafka-topics.sh --create --topic t --partitions 2
` + withSomeOf(a.random, "lab produce q --topic t --rate 5", sending...) +
			withSomeOf(a.random, "lab service s --topic t --rate 5", append(sending, "--outbox", "--compensate")...) +
			withSomeOf(a.random, "lab relay r --from s", "--crash-at 5", "--hang-at 12") +
			withSomeOf(a.random, "lab consume c --topic t --group g --members 2 --config session.timeout.ms=6000",
				"--work 30ms", "--commit before", "--commit after", "--async --retry-commit 1s", "--queue", "--queue --pause", "--throw-at 7",
				"--swallow", "--dedupe", "--cache", "--to out", "--to out --txn", "--crash-at 11", "--hang-at 25"))
		for range 25 {
			a.run(randomCommand(a.random, clients, false))
		}
		a.run(startNodes)
		// One that hangs while it stops is told again.
		for range 2 {
			for _, name := range clients {
				a.run("lab stop " + name)
			}
			a.run("lab wait 1m")
		}
		for _, name := range clients {
			a.run(fmt.Sprintf("lab until client.%s.up == 0", name))
		}
		a.run("lab expect ledger.pending == 0; lab expect ledger.lost == 0")
		a.compareWithUnread()
	}
}
