package main

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
)

// roleCommand is the first argument when the program runs itself, to give something a process of its own.
const roleCommand = "role"

func playRole(role string, args []string) error {
	switch role {
	case "kfake":
		return hostKfake(args[0], args[1])
	case "jetstream":
		return hostJetStream(args[0], args[1], args[2:])
	case "receiver":
		return receiveBytes(args[0], args[1], args[2] == "true")
	case "sender":
		return sendBytes(args[0], args[1])
	case "idlers":
		return keepIdlers(args[0], args[1])
	case "cold-reader":
		return readCold(args[0], args[1], args[2], args[3])
	case "file-reader":
		return readFiles(args[0], args[1], args[2])
	}
	return fmt.Errorf("there is no role %q", role)
}

// actor is a process that plays a role. It prints a line when it is ready, and when it has done as told.
type actor struct {
	*process
	orders  io.Writer
	answers *bufio.Reader
}

// startRole returns once the actor is ready.
func (t *trial) startRole(role string, args ...string) (*actor, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	// With the context, an actor that never answers cannot hold the trial up.
	cmd := exec.CommandContext(t.ctx, self, append([]string{roleCommand, role}, args...)...)
	orders, err := cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	answers, err := cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	p, err := t.start(fmt.Sprint(role, "-", len(t.counted)+1), cmd)
	if err != nil {
		return nil, err
	}
	a := &actor{p, orders, bufio.NewReader(answers)}
	return a, a.await()
}

func (a *actor) await() error {
	_, err := a.answers.ReadString('\n')
	if err != nil {
		<-a.ended // by then the trial has its last words
	}
	return err
}

func answer() { fmt.Println("ok") }

// serveUntilKilled is for a role whose work is done by other goroutines.
func serveUntilKilled() error {
	answer()
	_, err := io.Copy(io.Discard, os.Stdin)
	return err
}
