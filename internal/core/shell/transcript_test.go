package shell_test

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/cockroachdb/datadriven"

	"github.com/glasslog/glasslog/internal/core/config"
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/shell"
	"github.com/glasslog/glasslog/internal/core/sim/script"
)

// What differs from run to run in Kafka's own output too.
var varying = regexp.MustCompile(`(TopicId: |"topicId":")[\w-]{22}|(CreateTime:|"commitTimestamp":)\d{13}`)

// TestTranscripts plays the files in testdata, each on a new cluster. Their directives are:
//
//	cluster [KEY=VALUE]...  starts the cluster
//	run                     runs commands; "2>" marks standard error
//	stop ID, start ID       stops or starts a broker, and lets the cluster settle
func TestTranscripts(t *testing.T) {
	datadriven.Walk(t, "testdata", func(t *testing.T, path string) {
		var c *cluster
		datadriven.RunTest(t, path, func(t *testing.T, d *datadriven.TestData) string {
			switch d.Cmd {
			case "cluster":
				static := config.Values{}
				for _, arg := range d.CmdArgs {
					static[arg.Key] = arg.Vals[0]
				}
				c = newCluster(t, static)
			case "run":
				return varying.ReplaceAllString(c.play(d.Input+"\n"), "$1$2...")
			case "stop", "start":
				id, err := strconv.Atoi(d.CmdArgs[0].Key)
				if err != nil {
					t.Fatal(err)
				}
				map[string]func(proto.NodeID){"stop": c.stop, "start": c.start}[d.Cmd](proto.NodeID(id))
				c.wait(15 * time.Second)
			default:
				t.Fatalf("unknown directive %s", d.Cmd)
			}
			return ""
		})
	})
}

// play runs the Kafka commands, printf and grep.
func (c *cluster) play(text string) string {
	pipelines, fault := script.Parse(text)
	if fault != nil {
		c.t.Fatal(fault)
	}
	var transcript strings.Builder
	for _, pipeline := range pipelines {
		var piped, notes string
		for _, command := range pipeline.Commands {
			switch args := command.Args; args[0] {
			case "printf":
				piped = script.Unescape(args[1])
			case "grep":
				piped = strings.Join(regexp.MustCompile(".*(?:"+args[1]+").*\n").FindAllString(piped, -1), "")
			default:
				got := c.run(shell.Session{Stdin: strings.NewReader(piped)}, args...)
				piped = got.stdout
				for line := range strings.Lines(got.stderr) {
					notes += "2> " + line
				}
				if got.exit != 0 {
					notes += fmt.Sprintf("[exit %d]\n", got.exit)
				}
			}
			if command.Output != "" {
				c.files[command.Output], piped = piped, ""
			}
		}
		transcript.WriteString(piped + notes)
	}
	return transcript.String()
}
