package shell_test

import (
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"github.com/glasslog/glasslog/internal/core/client"
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/shell"
)

const (
	produce = "console-producer @B --topic t "
	consume = "console-consumer @B --topic t --from-beginning "
)

func withTopic(t testing.TB) *cluster {
	c := newCluster(t, nil)
	c.must(shell.Session{}, "topics @B --create --topic t --replica-assignment 1:2:3 --config min.insync.replicas=2")
	return c
}

func numbered(count int) string {
	var lines strings.Builder
	for i := range count {
		fmt.Fprintf(&lines, "%099d\n", i)
	}
	return lines.String()
}

// watcher counts what an Observer is told, and calls onSend for each record.
type watcher struct {
	sent, acked, received int
	onSend                func()
}

func (w *watcher) Sending(client.Outgoing) func(client.Delivery) {
	if w.sent++; w.onSend != nil {
		w.onSend()
	}
	return func(d client.Delivery) {
		if d.Outcome == client.Acked {
			w.acked++
		}
	}
}

func (w *watcher) Received(records []client.Incoming) { w.received += len(records) }

func TestALargeInputStreamsInOrder(t *testing.T) {
	const count, buffer = 30_000, 100_000
	c, text := withTopic(t), numbered(count)
	input, w, ahead := strings.NewReader(text), &watcher{}, 0
	w.onSend = func() { ahead = max(ahead, len(text)-input.Len()-100*w.acked) }
	c.must(shell.Session{Stdin: input, Observer: w}, produce+fmt.Sprint("--max-memory-bytes ", buffer))
	if w.acked != count || ahead > 4*buffer {
		t.Errorf("%d confirmed, with up to %d bytes read ahead", w.acked, ahead)
	}
	got := c.must(shell.Session{Observer: w}, consume+fmt.Sprint("--max-messages ", count-1))
	if got.stdout != text[:len(text)-100] || w.received != count-1 {
		t.Errorf("read back %d bytes and observed %d records", len(got.stdout), w.received)
	}
}

// The first batch is too large and must be sent again in parts, while the second would pass.
func TestARefusedBatchIsNotOvertaken(t *testing.T) {
	c, text := withTopic(t), numbered(200)
	c.must(shell.Session{}, "configs @B --alter --topic t --add-config max.message.bytes=8000")
	c.must(shell.Session{Stdin: strings.NewReader(text)}, produce+"--batch-size 16384")
	if got := c.must(shell.Session{IdleLimit: time.Second}, consume); got.stdout != text {
		t.Errorf("read back other lines, of %d bytes", len(got.stdout))
	}
}

func TestProducerOutlastsAnOutage(t *testing.T) {
	c, text := withTopic(t), numbered(6_000)
	c.stop(2)
	c.stop(3)
	// The input pauses until the first batches have been refused and the topic has healed.
	heal := readerFunc(func([]byte) (int, error) {
		c.wait(time.Second)
		c.start(2)
		return 0, io.EOF
	})
	input := io.MultiReader(strings.NewReader(text[:len(text)/2]), heal, strings.NewReader(text[len(text)/2:]))
	if got := c.must(shell.Session{Stdin: input}, produce+"--batch-size 1000 --message-send-max-retries 100"); !strings.Contains(got.stderr, "NOT_ENOUGH_REPLICAS") {
		t.Fatalf("nothing was retried: %+v", got)
	}
	if got := c.must(shell.Session{IdleLimit: time.Second}, consume); got.stdout != text {
		t.Errorf("read back other lines, of %d bytes", len(got.stdout))
	}
}

type readerFunc func([]byte) (int, error)

func (f readerFunc) Read(p []byte) (int, error) { return f(p) }

func TestProducerEndings(t *testing.T) {
	for name, e := range map[string]struct {
		rest io.Reader
		want result
	}{
		"interrupted": {iotest.ErrReader(shell.ErrInterrupted), result{exit: 130}},
		"unreadable":  {iotest.ErrReader(io.ErrClosedPipe), result{stderr: "Cannot read line number 2: io: read/write on closed pipe\n", exit: 1}},
		"long line": {
			strings.NewReader(strings.Repeat("x", 17<<20) + "\nmore\n"),
			result{stderr: "Line number 2 is longer than the limit of 16777216 bytes\n", exit: 1},
		},
	} {
		c := withTopic(t)
		if got := c.run(shell.Session{Stdin: io.MultiReader(strings.NewReader("whole\nhal"), e.rest)}, strings.Fields(produce)...); got != e.want {
			t.Errorf("%s: %+v", name, got)
		}
		if got := c.must(shell.Session{IdleLimit: time.Second}, consume); got.stdout != "whole\n" {
			t.Errorf("%s: the topic holds %q", name, got.stdout)
		}
	}
}

func TestInterruptingTheLastWaitGivesUp(t *testing.T) {
	c, w := withTopic(t), &watcher{}
	w.onSend = func() {
		c.machines[1].Process().Freeze()
		at := c.world.Now().Add(time.Second)
		c.interrupt = func() bool { return c.world.Now() > at }
	}
	got := c.run(shell.Session{Stdin: strings.NewReader("a\n"), Observer: w}, strings.Fields(produce)...)
	if got.exit != 130 || !strings.Contains(got.stderr, "Error when sending message to topic t with key: null, value: 1 bytes") {
		t.Errorf("got %+v", got)
	}
}

func TestFailuresDoNotFloodTheTerminal(t *testing.T) {
	got := withTopic(t).run(shell.Session{Stdin: strings.NewReader(numbered(500))}, strings.Fields(produce+"--producer-property max.request.size=80")...)
	if got.exit != 1 || strings.Count(got.stderr, "Error when sending") != 100 || !strings.Contains(got.stderr, "500 messages failed in all") {
		t.Errorf("exit %d, with %d bytes of errors", got.exit, len(got.stderr))
	}
}

func TestPromptOnATerminal(t *testing.T) {
	typed := io.MultiReader(strings.NewReader("a\n"), strings.NewReader("b\n"))
	if got := withTopic(t).must(shell.Session{Stdin: typed, Prompt: true}, produce); got.stdout != ">>>" {
		t.Errorf("got %+v", got)
	}
}

func TestConsumerEndings(t *testing.T) {
	c, w := withTopic(t), &watcher{}
	c.must(shell.Session{Stdin: strings.NewReader("a\nb\n")}, produce)
	want := result{stdout: "a\nb\n", stderr: "Processed a total of 2 messages\n"}

	c.interrupt = func() bool { return w.received == 2 }
	if got := c.must(shell.Session{Observer: w}, consume); got != want {
		t.Errorf("interrupted: %+v", got)
	}
	start := c.world.Now()
	got := c.must(shell.Session{IdleLimit: 25 * time.Second}, consume+"--max-messages 3")
	if took := c.world.Now().Sub(start); got != want || took.Truncate(time.Second) != 25*time.Second {
		t.Errorf("idle for %s: %+v", took, got)
	}
	got = c.run(shell.Session{Stdout: brokenPipe{}}, strings.Fields(consume)...)
	if got.exit != 1 || !strings.Contains(got.stderr, "Unable to write to standard out: broken pipe") {
		t.Errorf("with nobody to read its output: %+v", got)
	}
}

func TestAnUnreachableClusterFailsInTenSeconds(t *testing.T) {
	for name, fault := range map[string]func(*cluster, proto.NodeID){
		"killed": func(c *cluster, id proto.NodeID) { c.machines[id].Kill() },
		"frozen": func(c *cluster, id proto.NodeID) { c.machines[id].Process().Freeze() },
	} {
		c := newCluster(t, nil)
		fault(c, 1)
		for _, line := range []string{
			"topics --list", "configs --describe --topic t", "console-producer --topic t", "console-consumer --topic t",
			"get-offsets", "leader-election --election-type preferred --all-topic-partitions",
		} {
			start := c.world.Now()
			got := c.run(shell.Session{}, strings.Fields(line+" --bootstrap-server "+address(1))...)
			if took := c.world.Now().Sub(start); got.exit != 1 || took > 11*time.Second || !strings.Contains(got.stdout+got.stderr, "Cannot reach a broker at broker1:9092") {
				t.Errorf("%s, %s: after %s: %+v", name, line, took, got)
			}
		}
		c.must(shell.Session{Bootstrap: []string{address(1), address(2)}}, "topics --list --bootstrap-server ignored")
	}
}

func TestEveryCommandHasHelpAndKafkasNames(t *testing.T) {
	for _, command := range shell.Commands {
		for _, program := range []string{command.Name, "kafka-" + command.Name, "/opt/kafka/bin/kafka-" + command.Name + ".sh"} {
			if got := runIn(t, shell.Session{}, program, "--help"); got.exit != 0 || !strings.Contains(got.stdout, command.Summary) || !strings.Contains(got.stdout, "  --") {
				t.Errorf("%s --help: %+v", program, got)
			}
		}
		if got := runIn(t, shell.Session{}, command.Name, "--nope"); got.exit != 1 || !strings.HasPrefix(got.stderr, "unknown flag: --nope\n") {
			t.Errorf("%s --nope: %+v", command.Name, got)
		}
		if got := runIn(t, shell.Session{}, command.Name); got.exit != 1 || !strings.Contains(got.stderr, "--help") {
			t.Errorf("%s alone: %+v", command.Name, got)
		}
	}
	if _, found := shell.Find("kafka-nope.sh"); found {
		t.Error("found a command that does not exist")
	}
}
