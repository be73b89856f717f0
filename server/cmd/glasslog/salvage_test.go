package main

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
)

const firstSegment = "t-0/00000000000000000000.log"

// flipIn flips a bit of some text in a node's first segment, and returns what that held before.
func flipIn(t *testing.T, dir, text string) []byte {
	t.Helper()
	name := filepath.Join(dir, firstSegment)
	sound, err := os.ReadFile(name)
	at := bytes.Index(sound, []byte(text))
	if err != nil || at < 0 {
		t.Fatalf("no %q in %s: %v", text, name, err)
	}
	damaged := slices.Clone(sound)
	damaged[at] ^= 1
	if err := os.WriteFile(name, damaged, 0o600); err != nil {
		t.Fatal(err)
	}
	return sound
}

func TestDamageIsRepairedFromAPeerOrElseSalvaged(t *testing.T) {
	t.Parallel()
	root := t.TempDir()
	dirs := []string{filepath.Join(root, "node-1"), filepath.Join(root, "node-2")}
	var cluster *process
	var address string
	serve := func() {
		cluster = start(t, "serve", "--data", root, "--brokers", "2", "--listen", freeAddresses(2)[0], "--config", "log.scrub.interval.ms=200")
		address = cluster.ready()
	}
	stop := func() { cluster.signal(syscall.SIGTERM).expectExit(0, "") }
	expectRead := func(want string) {
		t.Helper()
		got := run(t, "", "console-consumer", "--bootstrap-server", address, "--topic", "t", "--from-beginning",
			"--max-messages", "3", "--property", "print.offset=true")
		if got = strings.Join(strings.Fields(got), " "); got != want {
			t.Fatalf("read %q, want %q", got, want)
		}
	}
	write := func(line string) {
		run(t, line+"\n", "console-producer", "--bootstrap-server", address, "--topic", "t")
	}

	serve()
	run(t, "", "topics", "--bootstrap-server", address, "--create", "--topic", "t", "--replica-assignment", "1:2", "--config", "min.insync.replicas=2")
	for _, line := range []string{"first", "second", "third"} {
		write(line)
	}
	start(t, "salvage", "--data", dirs[0]).expectExit(1, "in use by another process")
	stop()

	sound := flipIn(t, dirs[0], "first")
	flipIn(t, dirs[1], "third")
	serve()
	expectRead("Offset:0 first Offset:1 second Offset:2 third")
	cluster.await(`(?s)damage_repaired.*damage_repaired`)
	stop()

	for _, dir := range dirs {
		if !bytes.Equal(flipIn(t, dir, "second"), sound) {
			t.Fatalf("%s was not restored byte for byte", dir)
		}
	}
	serve()
	cluster.await(`damage_found .*` + firstSegment + ` at offset 1`)
	cluster.await(`repair_delayed`)
	stop()

	start(t, "salvage", "--data", dirs[0], "--dry-run").expectExit(1, firstSegment+": offsets 1 to 1 are damaged")
	start(t, "salvage", "--data", root).expectExit(1, "not one node's data directory")
	for _, dir := range dirs {
		contains(t, run(t, "", "salvage", "--data", dir, "--partition", "t-0"), "Moved to t-0/00000000000000000001.damaged")
		kept, _ := os.ReadFile(filepath.Join(dir, "t-0/00000000000000000001.damaged"))
		contains(t, string(kept), "recond")
		contains(t, run(t, "", "salvage", "--data", dir, "--dry-run"), "Damaged places: 0.")
	}
	serve()
	write("fourth")
	expectRead("Offset:0 first Offset:2 third Offset:3 fourth")
}
