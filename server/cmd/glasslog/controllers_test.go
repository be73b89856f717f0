package main

import (
	"fmt"
	"strconv"
	"strings"
	"syscall"
	"testing"
)

func TestControllersChangeWhileTheClusterRuns(t *testing.T) {
	t.Parallel()
	addresses := freeAddresses(4)
	controller := func(id int, peers ...int) *process {
		var list []string
		for _, peer := range peers {
			list = append(list, fmt.Sprintf("%d@%s", peer, addresses[peer-1]))
		}
		return start(t, "serve", "--data", t.TempDir(), "--roles", "controller", "--node-id", strconv.Itoa(id), "--peers", strings.Join(list, ","))
	}
	first := controller(2, 2)
	broker := start(t, "serve", "--data", t.TempDir(), "--roles", "broker", "--node-id", "9", "--peers", "2@"+addresses[1], "--listen", anyPort)
	address := broker.ready()
	quorum := func(words string) string {
		return run(t, "", append([]string{"metadata-quorum", "--bootstrap-server", address}, strings.Fields(words)...)...)
	}
	run(t, "", "topics", "--bootstrap-server", address, "--create", "--topic", "t")
	load := startTraffic(t, []string{address})

	controller(1, 1, 2, 3)
	third := controller(3, 1, 2, 3)
	quorum("add-controller --controller-id 1")
	quorum("add-controller --controller-id 3")
	third.ready()
	load.awaitMore(200)

	// The only controller that the broker was told of is replaced, and then one more fails.
	controller(4, 1, 2, 3, 4)
	quorum("add-controller --controller-id 4")
	contains(t, quorum("remove-controller --controller-id 2"), "Removed controller 2")
	first.signal(syscall.SIGTERM).expectExit(0, "")
	third.kill()
	run(t, "", "topics", "--bootstrap-server", address, "--create", "--topic", "later")
	if status := quorum("describe --status"); strings.Count(status, "directoryId") < 3 || strings.Contains(strings.Split(status, "CurrentObservers")[0], `"id": 2,`) {
		t.Errorf("the voters should be 1, 3 and 4:\n%s", status)
	}
	load.awaitMore(200)
	load.stop()
	load.expectStored(address)
}

func TestALoneNodeGrowsIntoACluster(t *testing.T) {
	t.Parallel()
	addresses := freeAddresses(3)
	first := start(t, "serve", "--data", t.TempDir(), "--listen", addresses[0])
	run(t, "hello\n", "console-producer", "--bootstrap-server", first.ready(), "--topic", "t")
	peers := fmt.Sprintf("1@%s,2@%s,3@%s", addresses[0], addresses[1], addresses[2])
	for _, id := range []string{"2", "3"} {
		node := start(t, "serve", "--data", t.TempDir(), "--node-id", id, "--peers", peers)
		run(t, "", "metadata-quorum", "--bootstrap-server", addresses[0], "add-controller", "--controller-id", id)
		node.ready()
	}
	const plan = `{"partitions":[{"topic":"t","partition":0,"replicas":[1,2,3]}]}`
	run(t, plan, "reassign-partitions", "--bootstrap-server", addresses[0], "--execute", "--reassignment-json-file", "/dev/stdin")
	eventually(t, "a full ISR", func() bool { _, inSync := partition(t, addresses[0], "t"); return inSync == 3 })
	first.kill()
	contains(t, run(t, "", "console-consumer", "--bootstrap-server", addresses[1], "--topic", "t", "--from-beginning", "--max-messages", "1"), "hello")
}
