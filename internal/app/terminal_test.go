package app

import (
	"strings"
	"testing"

	"github.com/glasslog/glasslog/internal/core/sim"
	"github.com/glasslog/glasslog/internal/core/view"
)

func printedBy(t *testing.T, lab *sim.Lab, script string) string {
	t.Helper()
	output, err := lab.Run(script)
	if err != nil {
		t.Fatalf("%s: %v", script, err)
	}
	return output
}

func TestHistoryKeepsTheDraftAndItsLatestEntries(t *testing.T) {
	var term terminal
	for i := range keptHistory + 5 {
		term.remember(strings.Repeat("x", i))
		term.remember(strings.Repeat("x", i))
	}
	text := "half typed"
	for range 2 * keptHistory {
		text = term.recall(text, 1)
	}
	if text != "xxxxx" {
		t.Errorf("the oldest entry is %q", text)
	}
	if text = term.recall(text, -keptHistory); text != "half typed" {
		t.Errorf("the draft came back as %q", text)
	}
}

func TestTabSoonLetsTheFocusGo(t *testing.T) {
	cluster := sim.New(sim.Options{Seed: 1}).View(view.Window{})
	for text, want := range map[string]int{"": 0, "nonsense": 0, "lab hea": 1, "kafka-conso": 1, "lab kil": 2} {
		var term terminal
		tabs, longer := 0, text
		for ; tabs < 10; tabs++ {
			var handled bool
			if longer, handled = term.complete(longer, cluster); !handled {
				break
			}
		}
		if tabs != want {
			t.Errorf("after %q, the prompt kept %d Tabs, not %d", text, tabs, want)
		}
	}
}

func TestAConsoleProducerTakesTheLinesThatAreTyped(t *testing.T) {
	lab, term := sim.New(sim.Options{Seed: 1}), terminal{}
	run, producer := term.interpret("kafka-console-producer.sh --topik t")
	if term.tried(producer, printedBy(t, lab, run)); term.producer != "" {
		t.Fatal("a producer that cannot run waits for lines")
	}
	run, producer = term.interpret("lab wait 1s\n$ bin/kafka-console-producer.sh --broker-list b:9092 --topic t")
	if term.tried(producer, printedBy(t, lab, run)); term.producer == "" {
		t.Fatalf("%q does not wait for lines: %s", run, lab.Result().Output)
	}
	lines := []string{"hello", "it's $1; -n | %s \\n", "ls", "lab results", "about kafka-topics"}
	for _, line := range lines {
		run, _ = term.interpret(line)
		printedBy(t, lab, run)
	}
	run, _ = term.interpret("kafka-console-consumer.sh --topic t --from-beginning")
	if got := printedBy(t, lab, run); !strings.HasPrefix(got, strings.Join(lines, "\n")+"\n") || term.producer != "" {
		t.Errorf("the topic holds %q, and the prompt still waits with %q", got, term.producer)
	}
	for _, fed := range []string{"echo a | kafka-console-producer.sh --topic t", "kafka-console-producer.sh --topic t\n>a", "kafka-console-producer.sh --help"} {
		if run, producer := term.interpret(fed); run != fed || producer != "" {
			t.Errorf("%q waits for more", fed)
		}
	}
}
