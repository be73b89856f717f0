package sim_test

import (
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"testing"

	"github.com/glasslog/glasslog/internal/core/sim"
	"github.com/glasslog/glasslog/internal/core/sim/script"
	"github.com/glasslog/glasslog/internal/fuzztest"
)

// A faulty script is refused with a line. A sound one is printed, as a share link has it, into
// text that gives the same commands.
func FuzzScripts(f *testing.F) {
	for _, pattern := range []string{"shell*", "faults-*", "clients-*"} {
		names, _ := filepath.Glob("testdata/" + pattern + ".lab")
		for _, name := range names {
			text, err := os.ReadFile(name)
			if err != nil {
				f.Fatal(err)
			}
			f.Add(string(text))
		}
	}
	f.Add("\uFEFF$ bin/kafka-topics.sh –list \\\r\n> --topic “a b”\r\n")
	f.Add("cat > f <<EOF; printf $'a\\tb' | cat\n\\$x\nEOF\nlab expect ledger.lost<=0 # why\n")
	f.Add("kafka-console-producer.sh --topic t\n>one\n>^C\n")
	f.Add("kafka-console-producer.sh\n>\xfb")
	f.Add("kafka-console-producer.sh\n>a\x00b")
	f.Fuzz(func(t *testing.T, text string) {
		var err error
		fuzztest.Within(t, 4000*len(text), func() { err = sim.Check(text) })
		if err != nil {
			if fault, ok := errors.AsType[*sim.ScriptError](err); !ok || fault.Line < 1 || fault.Line > len(text)+1 {
				t.Fatalf("the refusal names no line of the script: %v", err)
			}
			return
		}
		pipelines, _ := script.Parse(text)
		for _, pipeline := range pipelines {
			again, fault := script.Parse(pipeline.String())
			if fault != nil || len(again) != 1 || !reflect.DeepEqual(unnumbered(again[0]), unnumbered(pipeline)) {
				t.Fatalf("%q came back as %q, %v", pipeline, again, fault)
			}
		}
	})
}

func unnumbered(pipeline script.Pipeline) []script.Command {
	for i := range pipeline.Commands {
		pipeline.Commands[i].Line = 0
	}
	return pipeline.Commands
}
