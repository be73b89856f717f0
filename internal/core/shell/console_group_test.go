package shell_test

import (
	"strings"
	"testing"
	"time"

	"github.com/glasslog/glasslog/internal/core/shell"
)

func TestAConsoleConsumerInAGroupCommitsOnlyWhatItPrinted(t *testing.T) {
	c, w := withTopic(t), &watcher{}
	c.must(shell.Session{Stdin: strings.NewReader("a\nb\nc\nd\n")}, produce)
	expect := func(what string, got result, want string) {
		t.Helper()
		if got.stdout != want {
			t.Fatalf("%s: got %+v, want %q", what, got, want)
		}
	}
	const inGroup = consume + "--group g "
	idle := shell.Session{IdleLimit: 20 * time.Second}

	expect("with a limit", c.must(idle, inGroup+"--max-messages 1"), "a\n")
	if got := c.run(shell.Session{Stdout: brokenPipe{}}, strings.Fields(inGroup)...); got.exit != 1 {
		t.Fatalf("with nobody to read its output: %+v", got)
	}
	expect("without committing", c.must(idle, inGroup+"--max-messages 1 --consumer-property enable.auto.commit=false"), "b\n")
	c.interrupt = func() bool { return w.received == 2 }
	expect("interrupted", c.must(shell.Session{Observer: w}, inGroup+"--consumer-property max.poll.records=2"), "b\nc\n")
	expect("by pattern", c.must(idle, "console-consumer @B --include .* --consumer-property group.id=g"), "d\n")
	expect("at the end", c.must(idle, inGroup), "")

	start := c.world.Now()
	expect("outside the group", c.must(idle, consume+"--max-messages 4"), "a\nb\nc\nd\n")
	if took := c.world.Now().Sub(start); took > time.Second {
		t.Errorf("with no group to wait for, it took %s", took)
	}
}
