package main

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/glasslog/glasslog/internal/course"
)

// The commands of the course's last page, typed into a shell, with only the ports changed.
func TestTheLastPagesCommandsWork(t *testing.T) {
	t.Parallel()
	dir, address := t.TempDir(), freeAddresses(3)[0]
	examples, err := filepath.Abs("../../../examples")
	if err != nil || os.Mkdir(filepath.Join(dir, "bin"), 0o755) != nil ||
		os.Symlink(self(t), filepath.Join(dir, "bin", "glasslog")) != nil || os.Symlink(examples, filepath.Join(dir, "examples")) != nil {
		t.Fatal("cannot lay out the clone")
	}
	shell := func(commands string) *process {
		commands = strings.NewReplacer("localhost:9092", address, "127.0.0.1:9092", address, "127.0.0.1:8081", "127.0.0.1:0").Replace(commands)
		return launch(t, "sh", nil, "-ec", "cd \"$0\"\n"+commands, dir)
	}
	prints := func(commands string, texts ...string) {
		t.Helper()
		p := shell(commands)
		p.expectExit(0, "")
		for _, text := range texts {
			contains(t, p.stdout.String(), text)
		}
	}
	server := shell("exec " + course.ServeCommand)
	server.ready()
	prints(course.TopicCommands, "Created topic greetings.\nhello\n")
	prints(course.ClientCommands, "hello from kcat")
	prints(course.ExampleCommand, "hello from franz-go")
	prints(course.InspectCommands, "ReplicationFactor: 3", "LAG")

	server.signal(syscall.SIGINT).expectExit(0, "")
	shell("exec " + course.ServeCommand).ready()
	prints(course.ClientCommands, "hello\n", "hello from franz-go")
}
