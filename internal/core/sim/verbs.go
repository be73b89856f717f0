package sim

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/glasslog/glasslog/internal/core/event"
	"github.com/glasslog/glasslog/internal/core/sim/script"
)

// verb is one of the lab's own commands.
type verb struct {
	name, arguments, summary string
	compile                  func(f flags, args []string) (action, error)
}

var verbs = []verb{
	{"cluster", "[--brokers 3] [--controllers 1] [--config KEY=VALUE]...", "choose the cluster, before anything else happens", compileCluster},
	{"produce", "NAME --topic T (--count N | --rate PER_SECOND) [--key K] [--size BYTES] [--config KEY=VALUE]...", "start a producer", compileProduce},
	{"consume", "NAME --topic T [--group G] [--work DURATION_PER_RECORD] [--config KEY=VALUE]...", "start a consumer", compileConsume},
	{"service", "NAME --topic T (--count N | --rate PER_SECOND) [--outbox | --compensate]", "start a producer that first saves each record in a database", compileService},
	{"relay", "NAME --from SERVICE [--config KEY=VALUE]...", "publish what is in a service's outbox", compileRelay},
	{"stop", "WHO", "shut a process down cleanly", compileFault(event.Stop)},
	{"kill", "WHO", "end a process at once; the page cache stays", compileFault(event.Kill)},
	{"powercut", "WHO [--torn]", "end a process and lose what is not synced", compileFault(event.PowerCut)},
	{"wipe", "WHO", "end a process and lose its disk", compileFault(event.Wipe)},
	{"freeze", "WHO", "pause a process", compileFault(event.Freeze)},
	{"start", "WHO", "restart or thaw a process", compileStart},
	{"provision", "controller", "start a further controller, which has no vote until metadata-quorum adds it", compileProvision},
	{"isolate", "WHO", "cut a node off from the other nodes, or a client from all", compileFault(event.Isolate)},
	{"delay", "FROM TO DURATION", "slow one direction of a link", compileDelay},
	{"hold", "FROM TO [--api API [--only requests|replies]]", "queue all that would arrive over one direction of a link", compileHold},
	{"drop", "FROM TO --api API [--only requests|replies] [--count 1] [--skip 0]", "lose the next such message, and its connection", compileDrop},
	{"refuse", "FROM TO --api API --error NAME [--count 1] [--skip 0]", "answer the next such request with an error", compileRefuse},
	{"heal", "", "end every isolate, delay, hold, drop and refuse", compileHeal},
	{"link", "(WHO | FROM TO) --speed BYTES", "limit a network interface, or one direction of a link, to so many bytes a second", compileLink},
	{"disk", "WHO [--size BYTES | --free BYTES] [--speed BYTES] [--latency DURATION] [--fail | --repair]", "change a node's disk", compileDisk},
	{"corrupt", "BROKER --topic T [--partition P] [--offset N] [--in PART] [--bit N]", "flip a bit in a batch that a broker has stored", compileCorrupt},
	{"wait", "DURATION", "let simulated time pass: 200ms, 45s, 3h", compileWait},
	{"step", "N", "let N events happen", compileStep},
	{"until", "CONDITION [--timeout 5m]", "wait for a condition, such as ledger.acked >= 10", compileUntil},
	{"expect", "CONDITION", "fail unless a condition holds, such as ledger.lost == 0", compileExpect},
	{"audit", "", "from now on, fail as soon as the cluster breaks one of its promises", compileAudit},
	{"verify", "", "end all faults, stop the producers, wait for rest, and check all that clients were told", compileVerify},
	{"interrupt", "N", "press Ctrl-C in the next Kafka command after N events", compileInterrupt},
}

// errUsage makes a verb's error show how the verb is used.
var errUsage = errors.New("wrong arguments")

var errVerbAlone = errors.New("a lab command cannot be piped or redirected")

func compileVerb(pipeline script.Pipeline) (action, error) {
	c := pipeline.Commands[0]
	if len(pipeline.Commands) > 1 || c.Input != "" || c.Output != "" || c.Here != nil {
		return nil, errVerbAlone
	}
	at := slices.IndexFunc(verbs, func(v verb) bool { return v.name == c.Args[1] })
	if at < 0 {
		return nil, fmt.Errorf("lab has no verb %q: lab help lists them", c.Args[1])
	}
	v := verbs[at]
	run, err := v.compile(newFlags(), c.Args[2:])
	if errors.Is(err, errUsage) {
		return nil, fmt.Errorf("%w; usage: %s", err, v.usage())
	}
	if err != nil {
		return nil, fmt.Errorf("lab %s: %w", v.name, err)
	}
	return run, nil
}

func (v verb) usage() string {
	if v.arguments == "" {
		return "lab " + v.name
	}
	return "lab " + v.name + " " + v.arguments
}

// flagNames lists every flag that the verb takes.
func (v verb) flagNames() (names []string) {
	f := newFlags()
	_, _ = v.compile(f, nil) // it declares its flags before it misses its arguments
	f.VisitAll(func(flag *pflag.Flag) { names = append(names, "--"+flag.Name) })
	return names
}

// otherFlags lists those that its usage leaves out.
func (v verb) otherFlags() []string {
	words := strings.FieldsFunc(v.arguments, func(r rune) bool { return strings.ContainsRune(" []()", r) })
	return slices.DeleteFunc(v.flagNames(), func(name string) bool { return slices.Contains(words, name) })
}

func asksForHelp(args []string) bool {
	return len(args) == 0 || args[0] == "help" || args[0] == "--help" || args[0] == "-h"
}

func (v verb) writeHelp(out io.Writer) {
	fmt.Fprintf(out, "%s\n    %s\n", v.usage(), v.summary)
	if more := v.otherFlags(); len(more) > 0 {
		fmt.Fprintf(out, "    also %s\n", strings.Join(more, " "))
	}
}

func writeHelp(out io.Writer) {
	for _, v := range verbs {
		v.writeHelp(out)
	}
	fmt.Fprint(out, `
WHO, FROM and TO are a broker's id, controller, or a client's NAME.
Kafka's tools work too, such as kafka-topics.sh, and so do printf, echo, cat, ls, head, tail and grep.
ps lists the processes, df the disks, and logs [WHO] what a process has decided.
`)
}
