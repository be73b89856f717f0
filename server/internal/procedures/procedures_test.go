//go:build long

package procedures

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/glasslog/glasslog/server/client"
)

const pausedCleanup = "Paused cleanup"

// procedures has a test for each heading of the manual. next runs the heading's next block, at a site.
var procedures = map[string]func(s *site, next func(*site) string){
	"Three nodes with TLS and users":            secureCluster,
	"Rolling restart and upgrade":               rollingRestart,
	"Adding, draining and replacing a broker":   changeBrokers,
	"Replacing a controller that lost its disk": replaceController,
	"From one node to three":                    growToThree,
	"Backup and restore":                        backUpAndRestore,
	"A lost quorum":                             lostQuorum,
}

func TestProcedures(t *testing.T) {
	headings := slices.Sorted(maps.Keys(readManual(t)))
	if want := slices.Sorted(slices.Values(append(slices.Collect(maps.Keys(procedures)), preamble, pausedCleanup))); !slices.Equal(headings, want) {
		t.Fatalf("the manual has %q, and there are tests for %q", headings, want)
	}
	for heading, procedure := range procedures {
		t.Run(heading, func(t *testing.T) {
			t.Parallel()
			s, blocks := newSite(t), 0
			procedure(s, func(at *site) string {
				t.Helper()
				blocks++
				return at.follow(heading, blocks-1)
			})
			if blocks < len(s.manual[heading]) {
				t.Errorf("only %d of its %d blocks were run", blocks, len(s.manual[heading]))
			}
		})
	}
}

// outlasts takes one node's disk away for good, and uses records, groups and transactions without it.
func (s *site) outlasts(n int, want census) census {
	s.t.Helper()
	load := s.startLoad()
	s.crash(n)
	s.awaitGone(int32(n))
	load.finish()
	s.expectCensus(want)
	s.transact(fmt.Sprint("without ", n), true)
	s.must(s.admin().SetGroupOffsets(s.t.Context(), "shop", map[client.TopicPartition]int64{{Topic: "orders", Partition: 2}: int64(n)}))
	now := s.census()
	if changes := want.differences(now); len(changes) != 4 {
		s.t.Fatalf("three records and an offset should be new: %q", changes)
	}
	return now
}

func secureCluster(s *site, next func(*site) string) {
	s.run("ROOT_PASSWORD='correct horse' SHOP_PASSWORD=battery-staple")
	next(s)
	s.expect(next(s), "It outlasts the loss of any one node")
	s.login = map[string]string{
		"security.protocol": "SASL_SSL", "sasl.mechanism": "SCRAM-SHA-512", "ssl.ca.location": s.path("ca.pem"),
		"sasl.username": "root", "sasl.password": "correct horse",
	}
	want := s.stocked()
	s.run(`sed 's/=root/=shop/; s/=correct horse/=battery-staple/' root.properties >shop.properties
		sed 's/=correct horse/=wrong horse/' root.properties >wrong.properties
		AS="--bootstrap-server $N1 --command-config"`)
	s.expect(s.run("glasslog topics $AS shop.properties --list"), "orders")
	s.refused("glasslog cluster wait $AS wrong.properties", "password")
	s.refused("glasslog cluster unregister --id 3 $AS shop.properties", "shop")
	s.refused("glasslog backup --file partial.tar $AS shop.properties", "No backup was made")

	// The other procedures' tools work through TLS too.
	s.run("glasslog cluster balance $B; glasslog backup $B --file backup.tar")
	s.expect(s.run("glasslog restore --file backup.tar --dry-run"), "topics: 6,")
	s.outlasts(2, want)
}

func rollingRestart(s *site, next func(*site) string) {
	if *upgradeFrom != "" {
		s.install(*upgradeFrom)
	}
	s.run("for n in 1 2 3; do start $n; done")
	s.eventually("the nodes", func() bool { return s.run("cat node?.log | grep -c ^Ready || true") == "3\n" })
	s.install(binary)
	want, load := s.stocked(), s.startLoad()
	finishCommits := s.commitAll()
	printed := next(s)
	finishCommits()
	load.finish()
	s.expectCensus(want)
	if whole := strings.Count(printed, "The cluster is whole"); whole != 4 {
		s.t.Errorf("the cluster was found whole %d times, not before and after each of three restarts", whole)
	}
	if starts := s.run("cat node?.log | grep -c 'Shutting down'; cat node?.log | grep -c unclean=true || true"); starts != "3\n0\n" {
		s.t.Errorf("the counts of stops and of unclean starts are %q", starts)
	}

	// The procedure stops no node if that would stop writes.
	s.run("glasslog topics $B --create --topic lonely --replication-factor 1")
	s.refused("roll", "only one replica of lonely")
	s.expect(s.run("cat node?.log | grep -c 'Shutting down'"), "3\n")
}

func changeBrokers(s *site, next func(*site) string) {
	s.startThree()
	want, load, finishCommits := s.stocked(), s.startLoad(), s.commitAll()
	next(s)
	if counts := slices.Collect(maps.Values(s.replicasOn())); len(counts) != 4 || slices.Max(counts)-slices.Min(counts) > 1 {
		s.t.Errorf("the brokers' replicas are %v", counts)
	}
	s.expectCensus(want) // which has no throttle left

	s.crash(4)
	next(s)
	load.awaitMore()
	s.refused("glasslog cluster unregister $B --id 4", "drain it first")

	next(s)
	s.expect(s.run("glasslog cluster check $B"), "3 brokers")
	s.refused("glasslog topics $B --create --topic wide --replication-factor 4", "only 3 broker(s) are registered")
	finishCommits()
	load.finish()
	s.expectCensus(want)
}

func replaceController(s *site, next func(*site) string) {
	s.startThree()
	want, load := s.stocked(), s.startLoad()
	s.crash(3)
	s.refused("glasslog cluster wait $B --timeout 1", "not whole")
	next(s)
	load.finish()

	// Only if node 3 votes and has the records can the cluster do without node 1.
	want = s.outlasts(1, want)
	s.run("start 1; glasslog cluster wait $B")

	load = s.startLoad()
	s.crash(3)
	s.awaitGone(3)
	s.expect(next(s), "It outlasts the loss of any one node")
	load.finish()
	s.outlasts(2, want)
}

func growToThree(s *site, next func(*site) string) {
	s.run("glasslog serve --data data1 --listen $N1 >>node1.log 2>&1 & echo $! >node1.pid; glasslog cluster wait $B")
	want := s.stocked()
	s.refused("glasslog cluster check $B", "only one replica of __consumer_offsets and 5 more")
	load, finishCommits := s.startLoad(), s.commitAll()
	s.expect(next(s), "It outlasts the loss of any one node")
	finishCommits()
	load.finish()
	for _, topic := range stockedTopics {
		want["setting min.insync.replicas of "+topic] = "2"
	}
	for _, topic := range []string{"__consumer_offsets", "__transaction_state"} {
		s.expect(s.run("glasslog topics $B --describe --topic "+topic+" | sed 1q"), "min.insync.replicas=2")
	}
	for n := 1; n <= 3; n++ {
		want = s.outlasts(n, want)
		s.run(fmt.Sprintf("start %d; glasslog cluster wait $B", n))
	}
}

func backUpAndRestore(s *site, next func(*site) string) {
	s.startThree()
	want, load := s.stocked(), s.startLoad()
	before := load.snapshot()
	next(s)
	load.finish()
	s.crash(1, 2, 3)

	elsewhere := newSite(s.t)
	s.must(os.Rename(s.path("backup.tar"), elsewhere.path("backup.tar")))
	elsewhere.run("head -c 50000 backup.tar >short.tar")
	elsewhere.refused("glasslog restore --file short.tar --data data1", "cut off")
	next(elsewhere)
	elsewhere.follow(pausedCleanup, 0)
	elsewhere.expectCensus(want)
	s.must(elsewhere.holds(before))
	elsewhere.outlasts(1, want)
}

func lostQuorum(s *site, next func(*site) string) {
	s.startThree()
	s.run("start 4 --roles broker --listen $N4; glasslog cluster wait $B --brokers 4")
	want, load := s.stocked(), s.startLoad()
	load.finish()
	s.run("stop 1")
	s.refused("glasslog recover-quorum --data data1 --execute", "something is running")

	// Only the directory that is joined has this topic.
	s.run("glasslog topics $B --create --topic solo --replica-assignment 4; echo kept | glasslog console-producer $B --topic solo")
	s.run("start 1; glasslog cluster wait $B")
	s.crash(2, 3)
	s.expect(next(s), "What may be lost")
	next(s)
	next(s)
	s.follow(pausedCleanup, 0)
	s.expectCensus(want)
	s.must(s.holds(load.confirmed))
	if kept := s.read("solo"); len(kept) != 1 {
		s.t.Errorf("broker 4's own topic has %d records", len(kept))
	}

	// The old majority comes back, in the place of its replacements.
	s.run(`for n in 2 3; do stop $n; mv data$n new$n; mv lost$n data$n; done
		for n in 2 3; do start $n; done
		for n in 2 3; do if wait $(cat node$n.pid); then exit 1; fi; done`)
	s.refused("glasslog serve --data data2 --node-id 2 --peers $PEERS", "recovered without this directory")
	s.run("for n in 2 3; do mv data$n lost$n; mv new$n data$n; start $n; done; glasslog cluster wait $B")
	s.outlasts(1, want)
}

func TestTheRunnerCanFail(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.run("glasslog serve --data data1 --listen $N1 >>node1.log 2>&1 & glasslog cluster wait $B")
	want, load := s.stocked(), s.startLoad()
	load.finish()
	s.run(`echo '{"version":1,"partitions":[{"topic":"orders","partition":0,"offset":1},{"topic":"load","partition":0,"offset":1}]}' >cut.json
		glasslog delete-records $B --offset-json-file cut.json
		glasslog configs $B --alter --entity-type topics --entity-name orders --delete-config retention.ms
		glasslog consumer-groups $B --reset-offsets --group shop --topic orders:0 --to-offset 39 --execute`)
	differences := strings.Join(want.differences(s.census()), "\n")
	for _, harm := range []string{"record orders-0@0 was", "setting retention.ms of orders was", "offset of shop in orders-0 was"} {
		s.expect(differences, harm)
	}
	s.expect(fmt.Sprint(s.holds(load.confirmed)), "1 of ")

	for _, commands := range []string{"glasslog topics --bootstrap-server example.org:9092 --list", "glasslog serve --data data"} {
		if _, err := relocate(commands, s.addresses); err == nil {
			t.Errorf("%q would have been run", commands)
		}
	}
	// This ends the shell, so it comes last.
	mistyped := strings.Replace(s.manual["Backup and restore"][0], "--file", "--output", 1)
	if printed, err := s.try(mistyped); err == nil || !strings.Contains(printed, "unknown flag") || strings.Contains(printed, "restore") {
		t.Errorf("a wrong command in the manual gave %v:\n%s", err, printed)
	}
}
