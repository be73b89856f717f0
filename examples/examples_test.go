package examples

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/glasslog/glasslog/server/servertest"
)

func TestExamplesReadEachOthersGreetings(t *testing.T) {
	if _, err := os.Stat("node_modules"); err != nil {
		t.Fatalf("the npm packages are missing: run `npm ci` in examples, as `make test` does: %v", err)
	}
	bin := t.TempDir()
	run(t, "", "go", "build", "-o", bin, "./franz-go", "./msgpack-go")
	cluster := servertest.Start(t, 3)
	broker, all := cluster.Addrs()[0], strings.Join(cluster.Addrs(), ",")
	franzGo, msgpackGo := filepath.Join(bin, "franz-go"), filepath.Join(bin, "msgpack-go")
	log := []string{
		"0: hello\n", "1: 你好\n", "2: hello from franz-go\n", "3: hello from Go\n", "4: hello from kafkajs\n",
		"5: hello from franz-go\n", "6: hello from Go\n", "7: hello from kafkajs\n",
	}
	expect := func(got string, want ...string) {
		t.Helper()
		if got != strings.Join(want, "") {
			t.Fatalf("printed\n%sin place of\n%s", got, strings.Join(want, ""))
		}
	}

	expect(run(t, "hello\r\n你好", "node", "msgpack-js/produce.js", broker, "greetings"), "stored at offset 0\n", "stored at offset 1\n")
	expect(run(t, "", franzGo, broker), log[:3]...)
	expect(run(t, "", msgpackGo, broker), log[:4]...)
	expect(run(t, "", "node", "kafkajs/main.js", broker), log[:5]...)

	// Each goes on from its group's commit.
	expect(run(t, "", franzGo, broker), log[3:6]...)
	expect(run(t, "", msgpackGo, broker), log[4:7]...)
	expect(run(t, "", "node", "kafkajs/main.js", broker), log[5:]...)

	cluster.Stop(2) // which the consumer tries first
	expect(run(t, "", "node", "msgpack-js/consume.js", all, "greetings", "8"), log...)
}

// run returns what a command printed.
func run(t *testing.T, input string, command ...string) string {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), 5*time.Minute)
	defer cancel()
	var complaints strings.Builder
	cmd := exec.CommandContext(ctx, command[0], command[1:]...)
	cmd.Stdin, cmd.Stderr = strings.NewReader(input), &complaints
	output, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s%s", cmd, err, output, &complaints)
	}
	return string(output)
}
