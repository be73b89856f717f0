//go:build linux

package main

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"sync/atomic"
	"syscall"
)

// node is an id, a directory and an advertised address, which outlive its processes.
type node struct {
	id           party
	dir, logPath string
	address      string // of its proxy
	life         atomic.Pointer[life]
	mayFill      atomic.Bool // its disk has no byte to spare, so it may halt
}

// life is one process.
type life struct {
	*exec.Cmd
	port      atomic.Int32 // 0 until it is seen to listen
	dismissed atomic.Bool  // it has been told to end
	ended     chan struct{}
}

// start runs a process, and calls halted if that ends of its own accord without an excuse.
func (n *node) start(binary string, args []string, halted func(lastWords string)) error {
	output, err := os.OpenFile(n.logPath, os.O_CREATE|os.O_APPEND|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	defer output.Close()
	l := &life{Cmd: exec.Command(binary, args...), ended: make(chan struct{})}
	l.Stdout, l.Stderr = output, output
	// A group of its own keeps the terminal's Ctrl-C from looking like a halt.
	l.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL, Setpgid: true}
	if err := l.Start(); err != nil {
		return err
	}
	n.life.Store(l)
	go func() {
		defer close(l.ended)
		_ = l.Wait() // ProcessState has the outcome
		if l.dismissed.Load() {
			return
		}
		words := n.lastWords()
		outOfSpace := l.ProcessState.ExitCode() == 1 && bytes.Contains(words, []byte(syscall.ENOSPC.Error()))
		if !outOfSpace || !n.mayFill.Load() {
			halted(fmt.Sprintf("%s: %s", l.ProcessState, words))
		}
	}()
	return nil
}

func (n *node) lastWords() []byte {
	text, _ := os.ReadFile(n.logPath) // it only adds to a message
	text = bytes.TrimSpace(text)
	return text[max(len(text)-600, 0):]
}

// running returns the node's process, or nil.
func (n *node) running() *life {
	if l := n.life.Load(); l != nil {
		select {
		case <-l.ended:
		default:
			return l
		}
	}
	return nil
}

func (n *node) signal(signal syscall.Signal) {
	if l := n.running(); l != nil {
		if signal == syscall.SIGKILL || signal == syscall.SIGTERM {
			l.dismissed.Store(true)
		}
		_ = l.Process.Signal(signal) // if it has just ended, start has reported that
	}
}

func (n *node) kill() {
	n.signal(syscall.SIGKILL)
	if l := n.life.Load(); l != nil {
		<-l.ended
	}
}
