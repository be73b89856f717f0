package main

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"sync/atomic"
)

// process is a program that a trial has started. If it ends by itself, the trial fails.
type process struct {
	pid       int
	cmd       *exec.Cmd
	dismissed atomic.Bool
	ended     chan struct{}
}

func (t *trial) start(name string, cmd *exec.Cmd) (*process, error) {
	logPath := filepath.Join(t.scratch, name+".out")
	output, err := os.Create(logPath)
	if err != nil {
		return nil, err
	}
	defer output.Close()
	cmd.Stderr = output
	if cmd.Stdout == nil {
		cmd.Stdout = output
	}
	cmd.SysProcAttr = childAttributes()
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	p := &process{pid: cmd.Process.Pid, cmd: cmd, ended: make(chan struct{})}
	if t.verbose {
		fmt.Fprintf(os.Stderr, "%s is process %d: %s\n", name, p.pid, cmd)
	}
	go func() {
		defer close(p.ended)
		_ = cmd.Wait()                  // ProcessState has the outcome
		text, _ := os.ReadFile(logPath) // it is only for messages
		text = bytes.TrimSpace(text)
		if t.verbose && len(text) > 0 {
			fmt.Fprintf(os.Stderr, "%s wrote:\n%s\n", name, text)
		}
		if !p.dismissed.Load() {
			t.fail(fmt.Errorf("%s ended with %s: %s", name, cmd.ProcessState, text[max(len(text)-600, 0):]))
		}
	}()
	t.atEnd(p.kill)
	return p, nil
}

func (p *process) kill() {
	p.dismissed.Store(true)
	_ = p.cmd.Process.Kill() // it may have ended already
	<-p.ended
}
