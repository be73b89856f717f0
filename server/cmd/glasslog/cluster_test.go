package main

import (
	"fmt"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/glasslog/glasslog/internal/codec"
	"github.com/glasslog/glasslog/internal/core/client"
	"github.com/glasslog/glasslog/internal/core/config"
	"github.com/glasslog/glasslog/internal/core/host"
	"github.com/glasslog/glasslog/internal/core/record"
	"github.com/glasslog/glasslog/server/internal/loop"
)

// traffic keeps numbered records under way with acks=all, and notes where each was confirmed.
type traffic struct {
	t         *testing.T
	loop      *loop.Loop
	producer  *client.Producer
	sent      int
	stopped   bool
	confirmed map[record.Offset]string
}

func startTraffic(t *testing.T, bootstrap []string) *traffic {
	settings, err := config.NewProducer(config.Values{"acks": "all"})
	if err != nil {
		t.Fatal(err)
	}
	f := &traffic{t: t, loop: loop.New(loop.Options{}), confirmed: map[record.Offset]string{}}
	t.Cleanup(f.loop.Close)
	f.loop.Post(func() {
		f.producer = client.NewProducer(f.loop, settings, client.Options{Bootstrap: bootstrap, Codecs: codec.All})
		for range 200 {
			f.send()
		}
	})
	return f
}

func (f *traffic) send() {
	f.sent++
	value := fmt.Sprintf("%0200d", f.sent)
	f.producer.Send(client.Outgoing{Topic: "t", Value: []byte(value)}, func(delivery client.Delivery) {
		if delivery.Outcome == client.Acked {
			if _, taken := f.confirmed[delivery.Offset]; taken {
				f.t.Errorf("offset %d was confirmed twice", delivery.Offset)
			}
			f.confirmed[delivery.Offset] = value
		}
		if !f.stopped {
			f.send()
		}
	})
}

func (f *traffic) await(start func(finish func())) {
	if err := f.loop.Await(func(_ host.Env, finish func()) { start(finish) }); err != nil {
		f.t.Fatal(err)
	}
}

func (f *traffic) awaitMore(n int) {
	f.t.Helper()
	count := func() (n int) {
		f.await(func(finish func()) { n = len(f.confirmed); finish() })
		return n
	}
	goal := count() + n
	eventually(f.t, "confirmations", func() bool { return count() >= goal })
}

func (f *traffic) stop() {
	f.await(func(finish func()) { f.stopped = true; f.producer.Close(finish) })
	f.loop.Close()
}

// expectStored reads the topic, and finds each confirmed record at its offset.
func (f *traffic) expectStored(bootstrap string) {
	f.t.Helper()
	var end record.Offset
	for offset := range f.confirmed {
		end = max(end, offset+1)
	}
	stored := strings.Split(run(f.t, "", "console-consumer", "--bootstrap-server", bootstrap, "--topic", "t", "--from-beginning",
		"--max-messages", fmt.Sprint(end), "--timeout-ms", fmt.Sprint((patience/3).Milliseconds())), "\n")
	for offset, value := range f.confirmed {
		if int(offset) >= len(stored) || stored[offset] != value {
			f.t.Fatalf("record %s, confirmed at offset %d, is not among the %d read", strings.TrimLeft(value, "0"), offset, len(stored)-1)
		}
	}
	f.t.Logf("read back all %d confirmed records", len(f.confirmed))
}

// partition returns the leader and the size of the ISR of a topic's first partition.
func partition(t *testing.T, bootstrap, topic string) (leader, inSync int) {
	t.Helper()
	described := run(t, "", "topics", "--bootstrap-server", bootstrap, "--describe", "--topic", topic)
	match := regexp.MustCompile(`Leader: (\S+).*Isr: (\S*)`).FindStringSubmatch(described)
	if match == nil {
		t.Fatal(described)
	}
	leader, _ = strconv.Atoi(match[1]) // 0 for "none"
	return leader, len(strings.Split(match[2], ","))
}

// threeProcesses starts a cluster. It returns the addresses and the processes by id.
func threeProcesses(t *testing.T, flags ...string) ([]string, map[int]*process) {
	addresses := freeAddresses(3)
	peers := fmt.Sprintf("1@%s,2@%s,3@%s", addresses[0], addresses[1], addresses[2])
	nodes := map[int]*process{}
	for id := 1; id <= 3; id++ {
		nodes[id] = start(t, append([]string{"serve", "--data", t.TempDir(), "--node-id", strconv.Itoa(id), "--peers", peers}, flags...)...)
	}
	for _, node := range nodes {
		node.ready()
	}
	return addresses, nodes
}

// again starts a process that has ended anew.
func (p *process) again() *process { return start(p.t, p.command.Args[1:]...) }

func TestKilledLeaderLosesNoConfirmedRecord(t *testing.T) {
	t.Parallel()
	addresses, nodes := threeProcesses(t)
	all := strings.Join(addresses, ",")
	run(t, "", "topics", "--bootstrap-server", all, "--create", "--topic", "t", "--replication-factor", "3")
	load := startTraffic(t, addresses)
	load.awaitMore(2000)

	leader, _ := partition(t, all, "t")
	nodes[leader].kill()
	killed := time.Now()
	load.awaitMore(2000)
	t.Logf("2000 more writes were confirmed %s after the kill", time.Since(killed))

	nodes[leader] = nodes[leader].again()
	nodes[leader].ready()
	eventually(t, "a full ISR", func() bool { _, inSync := partition(t, all, "t"); return inSync == 3 })
	successor, _ := partition(t, all, "t")
	nodes[successor].signal(syscall.SIGTERM).expectExit(0, "")
	load.awaitMore(2000)
	load.stop()
	load.expectStored(all)
}

func TestSeparateRoles(t *testing.T) {
	t.Parallel()
	peers := "9@" + freeAddresses(1)[0]
	var brokers []*process
	for _, id := range []string{"1", "2"} {
		brokers = append(brokers, start(t, "serve", "--data", t.TempDir(), "--node-id", id, "--peers", peers,
			"--roles", "broker", "--listen", anyPort, "--http", anyPort))
	}
	web := brokers[0].await(`(http://\S+)/`)
	if status, body := get(t, web+"/readyz"); status != http.StatusServiceUnavailable || !strings.Contains(body, "broker 1 is not ready") {
		t.Errorf("with no controller, /readyz gave %d %s", status, body)
	}
	if status, _ := get(t, web+"/healthz"); status != http.StatusOK {
		t.Errorf("/healthz gave %d", status)
	}

	controller := start(t, "serve", "--data", t.TempDir(), "--node-id", "9", "--peers", peers, "--roles", "controller")
	first, second := brokers[0].ready(), brokers[1].ready()
	run(t, "", "topics", "--bootstrap-server", first, "--create", "--topic", "t", "--replica-assignment", "1:2")
	run(t, "hello\n", "console-producer", "--bootstrap-server", second, "--topic", "t")
	contains(t, exchange(t, controller.ready(), "GLOG\x01\x00\x00\x00\x0e\x81\xa3api\xa8metadata"), "go to a broker, and this node is not one")

	brokers[0].signal(syscall.SIGTERM).expectExit(0, "")
	controller.await("leader_elected .*partition=t-0 leader=2 .*cause=controlled_shutdown")
	contains(t, run(t, "", "console-consumer", "--bootstrap-server", second, "--topic", "t", "--from-beginning", "--max-messages", "1"), "hello")
}

func TestTrialCluster(t *testing.T) {
	t.Parallel()
	dir, addresses := t.TempDir(), freeAddresses(3)
	command := []string{"serve", "--data", dir, "--listen", addresses[0], "--brokers", "3"}
	cluster := start(t, command...)
	cluster.ready()
	cluster.await("Node 3 is at " + addresses[2])
	run(t, "hello\n", "console-producer", "--bootstrap-server", addresses[1], "--topic", "t")
	contains(t, run(t, "", "topics", "--bootstrap-server", addresses[2], "--describe"), "ReplicationFactor: 3")
	start(t, command...).expectExit(1, "in use by another process")
	cluster.signal(syscall.SIGINT).expectExit(0, "")

	start(t, "serve", "--data", dir, "--listen", anyPort).expectExit(1, "start it with --brokers 3")
	start(t, "serve", "--data", dir, "--listen", anyPort, "--brokers", "2").expectExit(1, "start it with --brokers 3")

	cluster = start(t, "serve", "--data", dir, "--listen", anyPort, "--brokers", "3")
	contains(t, run(t, "", "console-consumer", "--bootstrap-server", cluster.ready(), "--topic", "t", "--from-beginning", "--max-messages", "1"), "hello")
	if log := cluster.stderr.String(); strings.Contains(log, "unclean=true") {
		t.Error("a broker did not shut down cleanly")
	}
}
