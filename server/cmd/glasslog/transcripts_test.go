package main

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/glasslog/glasslog/internal/core/shell"
)

var rewrite = flag.Bool("rewrite", false, "replace the output in testdata/transcripts with the simulator's")

// kafkaSettings gives a server and a lab the same settings: those of a plain Kafka 3.9, on
// which these commands were recorded, with less waiting.
var kafkaSettings = strings.Fields(`--config durability=kafka --config eligible.leader.replicas.version=0
	--config default.replication.factor=1 --config min.insync.replicas=1 --config broker.session.timeout.ms=60000
	--config offsets.topic.num.partitions=1 --config group.initial.rebalance.delay.ms=0`)

// masks hide what differs between two runs of Kafka too.
var masks = []struct {
	pattern *regexp.Regexp
	with    string
}{
	{regexp.MustCompile(`TopicId: [\w-]{22}`), "TopicId: <id>"},
	{regexp.MustCompile(`console-consumer-[0-9a-f-]{36} /\S+ +`), "console-consumer-<id> /<host> "},
	{regexp.MustCompile(`CreateTime:\d{13}`), "CreateTime:<time>"},
	{regexp.MustCompile(`\S+:\d+ +\([123]\) +`), "<address> (<broker>) "},
	{regexp.MustCompile(`"logDir":"[^"]+"`), `"logDir":"<dir>"`},
	{regexp.MustCompile(`(order-event\tPartition: \d+)\tLeader: \d\tReplicas: \d,\d,\d\tIsr: \d,\d,\d`), "$1\tLeader: <n>\tReplicas: <n,n,n>\tIsr: <n,n,n>"},
	{regexp.MustCompile(`(Proposed .*\n.*?"replicas":)\[\d,\d\](.*"replicas":)\[\d,\d\]`), "$1[<n,n>]$2[<n,n>]"},
}

// step is a line of a transcript, and the standard output under it. By its first character:
//
//	$  a command line, in which $B stands for --bootstrap-server
//	~  the same, once the cluster has settled
//	@  stop, start or freeze WHO; consume NAME TOPIC GROUP; or segment NAME, which fetches one that Kafka wrote
//	#  a comment
type step struct {
	kind         byte
	line, output string
}

func readTranscript(t *testing.T, path string) (steps []step) {
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(text)) {
		if len(line) > 2 && strings.Contains("$~@#", line[:1]) && line[1] == ' ' {
			steps = append(steps, step{kind: line[0], line: strings.TrimSpace(line[2:])})
		} else {
			steps[len(steps)-1].output += line
		}
	}
	return steps
}

func masked(output string) string {
	for _, mask := range masks {
		output = mask.pattern.ReplaceAllString(output, mask.with)
	}
	if output != "" && !strings.HasSuffix(output, "\n") {
		output += "[no newline]\n"
	}
	return output
}

// TestTranscripts gives Kafka's commands to a simulated cluster and to four real processes.
// Both must print what the transcript has.
func TestTranscripts(t *testing.T) {
	t.Parallel()
	paths, err := filepath.Glob("testdata/transcripts/*")
	if err != nil || len(paths) == 0 {
		t.Fatalf("no transcripts: %v", err)
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			steps := readTranscript(t, path)
			var rewritten strings.Builder
			for i, got := range simulated(t, steps) {
				s := &steps[i]
				if got != s.output && !*rewrite {
					t.Errorf("in the simulator, %s printed:\n%s\nwant:\n%s", s.line, got, s.output)
				} else {
					s.output = got
				}
				fmt.Fprintf(&rewritten, "%c %s\n%s", s.kind, s.line, got)
			}
			if *rewrite {
				if err := os.WriteFile(path, []byte(rewritten.String()), 0o600); err != nil {
					t.Fatal(err)
				}
			}
			real := startBench(t)
			for _, s := range steps {
				real.play(s)
			}
		})
	}
}

// fetchSegment is a command, for either shell, that writes out a segment.
func fetchSegment(t *testing.T, name string) string {
	const file = "00000000000000000000.log"
	data, err := os.ReadFile(filepath.Join("../../../internal/core/record/testdata/kafka", name, file))
	if err != nil {
		t.Fatal(err)
	}
	var octal strings.Builder
	for _, b := range data {
		fmt.Fprintf(&octal, `\%03o`, b)
	}
	return fmt.Sprintf("printf '%s' > %s", &octal, file)
}

// simulated returns the standard output of each step inside glasslog sim.
func simulated(t *testing.T, steps []step) (outputs []string) {
	script := []string{"lab cluster " + strings.Join(kafkaSettings, " ")}
	for _, s := range steps {
		line, words := strings.ReplaceAll(s.line, "$B", "--bootstrap-server localhost:9092"), strings.Fields(s.line)
		script = append(script, "printf '' > stdout")
		switch {
		case s.kind == '#':
		case s.kind == '@' && words[0] == "segment":
			script = append(script, fetchSegment(t, words[1]))
		case s.kind == '@' && words[0] == "consume":
			script = append(script, fmt.Sprintf("lab consume %s --topic %s --group %s "+
				"--config client.id=console-consumer --config auto.offset.reset=earliest --config auto.commit.interval.ms=100", words[1], words[2], words[3]))
		case s.kind == '@':
			script = append(script, "lab "+line, "lab wait 1s")
		case strings.Contains(line, " > "):
			script = append(script, line)
		case s.kind == '~':
			script = append(script, "lab wait 2s", line+" > stdout")
		default:
			script = append(script, line+" > stdout")
		}
		// A lab prints standard error as it comes, which is outside these brackets.
		script = append(script, "printf '<<<'; cat stdout; printf '>>>'")
	}
	for _, match := range regexp.MustCompile(`(?s)<<<(.*?)>>>`).FindAllStringSubmatch(run(t, strings.Join(script, "\n"), "sim", "-"), -1) {
		outputs = append(outputs, masked(match[1]))
	}
	if len(outputs) != len(steps) {
		t.Fatalf("%d steps gave %d outputs", len(steps), len(outputs))
	}
	return outputs
}

// bench is three brokers and a controller, and a folder in which Kafka's commands are links to glasslog.
type bench struct {
	t         *testing.T
	dir       string
	bootstrap string
	commands  map[string][]string
	running   map[string]*process
}

func startBench(t *testing.T) *bench {
	addresses := freeAddresses(4)
	b := &bench{
		t: t, dir: t.TempDir(), bootstrap: strings.Join(addresses[:3], ","),
		commands: map[string][]string{}, running: map[string]*process{},
	}
	for _, tool := range shell.Commands {
		if err := os.Symlink(self(t), filepath.Join(b.dir, "kafka-"+tool.Name+".sh")); err != nil {
			t.Fatal(err)
		}
	}
	for i, role := range []string{"broker", "broker", "broker", "controller"} {
		id := fmt.Sprint(i + 1)
		b.commands[id] = append([]string{
			"serve", "--data", t.TempDir(), "--node-id", id, "--listen", addresses[i], "--roles", role, "--peers", "4@" + addresses[3],
		}, kafkaSettings...)
		b.running[id] = start(t, b.commands[id]...)
	}
	for _, node := range b.running {
		node.ready()
	}
	return b
}

func (b *bench) play(s step) {
	switch s.kind {
	case '#':
	case '@':
		b.act(strings.Fields(s.line))
	default:
		// Each broker answers from its own copy of the metadata, which can be a moment behind.
		again := s.kind == '~' || strings.Contains(s.line, "--describe") || strings.Contains(s.line, "--list")
		got, notes := b.sh(s.line)
		for deadline := time.Now().Add(patience / 3); again && got != s.output && time.Now().Before(deadline); {
			got, notes = b.sh(s.line)
		}
		if got != s.output {
			b.t.Fatalf("against a server, %s printed:\n%s\nwant:\n%s\nstandard error:\n%s", s.line, got, s.output, notes)
		}
	}
}

func (b *bench) act(words []string) {
	switch who := words[1]; words[0] {
	case "segment":
		b.sh(fetchSegment(b.t, who))
	case "consume":
		b.running[who] = start(b.t, "console-consumer", "--bootstrap-server", b.bootstrap, "--topic", words[2], "--group", words[3],
			"--from-beginning", "--consumer-property", "auto.commit.interval.ms=100")
	case "stop":
		b.running[who].signal(syscall.SIGTERM).expectExit(0, "")
	case "freeze":
		b.running[who].signal(syscall.SIGSTOP)
	case "start":
		b.running[who] = start(b.t, b.commands[who]...)
		b.running[who].ready()
	default:
		b.t.Fatalf("no such action: %q", words)
	}
}

// sh runs a command line, which may fail.
func (b *bench) sh(line string) (stdout, stderr string) {
	p := launch(b.t, "sh", nil, "-c", `cd "$1"; PATH=$1:$PATH; B="--bootstrap-server $2"; `+line, "sh", b.dir, b.bootstrap)
	select {
	case <-p.ended:
	case <-time.After(patience):
		b.t.Fatalf("%s did not end", line)
	}
	stdout, p.asExpected = p.stdout.String(), true
	p.stdout.text.Reset() // or a failure would log every command's output
	return masked(stdout), p.stderr.String()
}
