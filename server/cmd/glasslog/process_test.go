package main

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"
)

// patience bounds a wait that should end long before, even on a busy machine.
const patience = 90 * time.Second

const runMain = "GLASSLOG_TEST_RUN_MAIN"

// TestMain lets the test binary stand in for glasslog, which saves linking a second one.
func TestMain(m *testing.M) {
	switch {
	case os.Getenv(runMain) == "":
		m.Run()
	case len(os.Args) == 3 && os.Args[1] == workerCommand:
		fmt.Println("failed:", work(os.Args[2]))
	default:
		os.Unsetenv(runMain) // serve warns of variables that it does not know
		main()
	}
}

// transcript is what a process has printed so far.
type transcript struct {
	mutex sync.Mutex
	text  bytes.Buffer
}

func (s *transcript) Write(p []byte) (int, error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.text.Write(p)
}

func (s *transcript) String() string {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.text.String()
}

type process struct {
	t              *testing.T
	command        *exec.Cmd
	stdout, stderr transcript
	ended          chan struct{}
	asExpected     bool
}

func self(t *testing.T) string {
	path, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	return path
}

func launch(t *testing.T, program string, stdin io.Reader, args ...string) *process {
	t.Helper()
	p := &process{t: t, command: exec.Command(program, args...), ended: make(chan struct{})}
	p.command.Env = append(os.Environ(), runMain+"=1")
	p.command.Stdin, p.command.Stdout, p.command.Stderr = stdin, &p.stdout, &p.stderr
	if err := p.command.Start(); err != nil {
		t.Fatal(err)
	}
	go func() {
		_ = p.command.Wait() // the exit code is read from ProcessState
		close(p.ended)
	}()
	t.Cleanup(func() {
		p.kill()
		if t.Failed() && (!p.asExpected || p.stdout.String() != "") {
			t.Logf("%q printed:\n%.4000s%.12000s", args, &p.stdout, &p.stderr)
		}
	})
	return p
}

func start(t *testing.T, args ...string) *process {
	t.Helper()
	return launch(t, self(t), nil, args...)
}

// run runs a command that must succeed, and returns its standard output.
func run(t *testing.T, stdin string, args ...string) string {
	t.Helper()
	p := launch(t, self(t), strings.NewReader(stdin), args...)
	p.expectExit(0, "")
	return p.stdout.String()
}

func (p *process) printed() string { return p.stdout.String() + p.stderr.String() }

func (p *process) kill() {
	_ = p.command.Process.Kill() // it may have ended already
	<-p.ended
}

func (p *process) signal(signal syscall.Signal) *process {
	if err := p.command.Process.Signal(signal); err != nil {
		p.t.Fatal(err)
	}
	return p
}

func (p *process) expectExit(code int, complaint string) {
	p.t.Helper()
	select {
	case <-p.ended:
	case <-time.After(patience):
		p.t.Fatalf("%q did not end", p.command.Args[1:])
	}
	if got := p.command.ProcessState.ExitCode(); got != code || !strings.Contains(p.printed(), complaint) {
		p.t.Fatalf("%q: exit %d, want %d with %q", p.command.Args[1:], got, code, complaint)
	}
	p.asExpected = true
}

// await returns the last group of pattern, once standard output or error has it.
func (p *process) await(pattern string) string {
	p.t.Helper()
	expression := regexp.MustCompile(pattern)
	var match []string
	eventually(p.t, pattern, func() bool {
		ended := false
		select {
		case <-p.ended:
			ended = true
		default:
		}
		match = expression.FindStringSubmatch(p.printed())
		if match == nil && ended {
			p.t.Fatalf("the process ended without printing %s", pattern)
		}
		return match != nil
	})
	return match[len(match)-1]
}

// ready waits for a server, and returns the address of its first node.
func (p *process) ready() string {
	p.t.Helper()
	p.await(`(?m)^Ready`)
	return p.await(`Node \d+ is at (\S+)\n`)
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	poll := time.NewTicker(10 * time.Millisecond)
	defer poll.Stop()
	for deadline := time.Now().Add(patience); !holds(); <-poll.C {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}

func contains(t *testing.T, text, want string) {
	t.Helper()
	if !strings.Contains(text, want) {
		t.Errorf("no %q in:\n%s", want, text)
	}
}

var (
	portsMutex sync.Mutex
	// Ports that must be known in advance come from below the range that the system hands
	// out, so that no outgoing connection takes one while its node is down.
	nextPort = 20_000 + os.Getpid()%100*100
)

// freeAddresses returns n free addresses with consecutive ports.
func freeAddresses(n int) (addresses []string) {
	portsMutex.Lock()
	defer portsMutex.Unlock()
	for ; len(addresses) < n; nextPort++ {
		listener, err := net.Listen("tcp", fmt.Sprintf("127.0.0.1:%d", nextPort))
		if err != nil {
			addresses = nil
			continue
		}
		addresses = append(addresses, listener.Addr().String())
		listener.Close()
	}
	return addresses
}

func get(t *testing.T, url string) (status int, body string) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		t.Fatal(err)
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	if err != nil {
		t.Fatal(err)
	}
	return response.StatusCode, string(text)
}
