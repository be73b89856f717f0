//go:build compat

package clients

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/glasslog/glasslog/server/servertest"
)

// The console producer can choose no partition, so the tools have a scenario of their own.
func TestKafkasOwnTools(t *testing.T) {
	if os.Getenv("KAFKA_HOME") == "" {
		t.Skip("Kafka's own tools were NOT tested: set KAFKA_HOME to an unpacked release of Kafka")
	}
	for _, nodes := range []int{1, 3} {
		t.Run(fmt.Sprint("nodes=", nodes), func(t *testing.T) {
			brokers := servertest.Start(t, nodes, patientBrokers...).Addrs()
			toolsWrite(newTrial(t, brokers, "written"))
			toolsRead(newTrial(t, brokers, "read"))
		})
	}
}

func toolsWrite(x *trial) {
	name := x.topic.Name
	x.tool("", "topics", "--create", "--topic", name, "--replication-factor", fmt.Sprint(x.topic.Replicas), "--config", "retention.ms=3600000")
	for offset, codec := range everyCodec {
		x.tool("trace:a,null:NULL\tNULL\t"+codec+padding+"\n", "console-producer", "--topic", name, "--compression-codec", codec,
			"--property", "parse.key=true", "--property", "parse.headers=true", "--property", "null.marker=NULL")
		x.note([]record{{Value: []byte(codec + padding), Headers: []header{{"trace", []byte("a")}, {"null", nil}}}})
		if used := x.codecOf(0, int64(offset)); used != codec {
			x.Errorf("the batch that was to have the codec %s has %s", codec, used)
		}
	}
	x.expect("glasslog's consumer", x.stored(false), x.written)
	x.match(x.tool("", "topics", "--describe", "--topic", name),
		fmt.Sprintf(`PartitionCount: 1\s+ReplicationFactor: %d\s+Configs: \S*retention.ms=3600000`, x.topic.Replicas))
	x.match(x.tool("", "get-offsets", "--topic", name), fmt.Sprintf(`(?m)^%s:0:%d$`, name, len(x.written)))
}

func toolsRead(x *trial) {
	name := x.topic.Name
	x.create(own, 1)
	for _, codec := range everyCodec {
		x.write(own, codec, sample(0, codec))
	}
	var want strings.Builder
	for _, r := range x.written {
		headers := []string{}
		for _, h := range r.Headers {
			headers = append(headers, h.Key+":"+orNull(h.Value))
		}
		if len(headers) == 0 {
			headers = []string{"NO_HEADERS"}
		}
		fmt.Fprintf(&want, "CreateTime:%d\t%s\t%s\t%s\n", r.Timestamp, strings.Join(headers, ","), orNull(r.Key), orNull(r.Value))
	}
	count := fmt.Sprint(len(x.written))
	x.match(x.tool("", "console-consumer", "--topic", name, "--group", name, "--from-beginning", "--max-messages", count,
		"--property", "print.timestamp=true", "--property", "print.headers=true", "--property", "print.key=true"),
		regexp.QuoteMeta(want.String()))
	x.untilCommitted(x.ends())
	x.match(x.tool("", "consumer-groups", "--describe", "--group", name), fmt.Sprintf(`%s +%[1]s +0 +%s +%[2]s +0 `, name, count))
}

// tool runs one of Kafka's scripts, and returns its standard output.
func (x *trial) tool(input, name string, flags ...string) string {
	x.Helper()
	path := filepath.Join(os.Getenv("KAFKA_HOME"), "bin", "kafka-"+name+".sh")
	p := newProcess(x.ctx, append([]string{path, "--bootstrap-server", strings.Join(x.topic.Brokers, ",")}, flags...)...)
	p.Stdin = strings.NewReader(input)
	output, err := p.Output()
	x.must(p.outcome(err))
	return string(output)
}

func (x *trial) match(output, pattern string) {
	x.Helper()
	if !regexp.MustCompile(pattern).MatchString(output) {
		x.Errorf("the output %s does not match %s", show([]byte(output)), show([]byte(pattern)))
	}
}

func orNull(data []byte) string {
	if data == nil {
		return "null"
	}
	return string(data)
}
