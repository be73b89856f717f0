package e2e

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io/fs"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// nodes is a real cluster: three processes of a binary with the course inside.
type nodes struct {
	t             *testing.T
	binary, dir   string
	brokers, webs []string // addresses, from node 1's
	processes     [3]*exec.Cmd
}

func must[T any](value T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

// buildBinary embeds the fresh wasm, and leaves the source tree as it is.
func buildBinary(t *testing.T, dir string) string {
	assets, _ := siteParts(t)
	wasm, overlay, binary := filepath.Join(dir, "app.wasm.gz"), filepath.Join(dir, "overlay.json"), filepath.Join(dir, "glasslog")
	replace := map[string]any{"Replace": map[string]string{must(filepath.Abs("../../static/files/app.wasm.gz"))(t): wasm}}
	for name, data := range map[string][]byte{wasm: must(fs.ReadFile(assets, "app.wasm.gz"))(t), overlay: must(json.Marshal(replace))(t)} {
		if err := os.WriteFile(name, data, 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if output, err := exec.Command("go", "build", "-overlay", overlay, "-ldflags=-s -w", "-o", binary, "../../server/cmd/glasslog").CombinedOutput(); err != nil {
		t.Fatalf("building the binary: %v\n%s", err, output)
	}
	return binary
}

func startNodes(t *testing.T) *nodes {
	n := &nodes{t: t, dir: t.TempDir()}
	n.binary = buildBinary(t, n.dir)
	var listeners []net.Listener
	var addresses []string
	for range 2 * len(n.processes) {
		listener := must(net.Listen("tcp", "127.0.0.1:0"))(t)
		listeners, addresses = append(listeners, listener), append(addresses, listener.Addr().String())
	}
	for _, listener := range listeners {
		listener.Close()
	}
	n.brokers, n.webs = addresses[:3], addresses[3:]
	t.Cleanup(func() {
		for id := range len(n.processes) {
			n.kill(id + 1)
		}
	})
	n.start(1, 2, 3)
	return n
}

// start returns once the nodes are ready.
func (n *nodes) start(ids ...int) {
	n.t.Helper()
	ready := make(chan bool, len(ids))
	for _, id := range ids {
		process := exec.Command(n.binary, "serve", "--data", filepath.Join(n.dir, fmt.Sprint(id)), "--node-id", fmt.Sprint(id), "--http", n.webs[id-1],
			"--peers", fmt.Sprintf("1@%s,2@%s,3@%s", n.brokers[0], n.brokers[1], n.brokers[2]),
			"--config", "offsets.topic.num.partitions=3", "--config", "group.initial.rebalance.delay.ms=0")
		output := must(process.StdoutPipe())(n.t)
		if err := process.Start(); err != nil {
			n.t.Fatal(err)
		}
		n.processes[id-1] = process
		go func() {
			lines := bufio.NewScanner(output)
			for lines.Scan() && !strings.HasPrefix(lines.Text(), "Ready.") {
				continue
			}
			ready <- strings.HasPrefix(lines.Text(), "Ready.")
		}()
	}
	for range ids {
		select {
		case ok := <-ready:
			if !ok {
				n.t.Fatal("a node ended before it was ready")
			}
		case <-time.After(patience):
			n.t.Fatal("a node did not become ready")
		}
	}
}

func (n *nodes) kill(id int) {
	if process := n.processes[id-1]; process != nil {
		_ = process.Process.Kill() // it may have ended already
		_ = process.Wait()         // which says that it was killed
		n.processes[id-1] = nil
	}
}

// tool runs one of Kafka's commands against node 1.
func (n *nodes) tool(input string, args ...string) {
	n.t.Helper()
	command := exec.Command(n.binary, append(args, "--bootstrap-server", n.brokers[0])...)
	command.Stdin = strings.NewReader(input)
	if output, err := command.CombinedOutput(); err != nil {
		n.t.Fatalf("%s: %v\n%s", args, err, output)
	}
}

// consume keeps a member in a group until the test ends.
func (n *nodes) consume(topic, group, client string) {
	n.t.Helper()
	command := exec.Command(n.binary, "console-consumer", "--bootstrap-server", n.brokers[0], "--topic", topic, "--group", group,
		"--from-beginning", "--consumer-property", "client.id="+client, "--consumer-property", "auto.commit.interval.ms=200")
	if err := command.Start(); err != nil {
		n.t.Fatal(err)
	}
	n.t.Cleanup(func() {
		_ = command.Process.Kill() // as in kill
		_ = command.Wait()
	})
}
