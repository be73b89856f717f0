//go:build long

package procedures

import (
	"bufio"
	"errors"
	"flag"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"
)

// patience bounds a wait that should end long before, even on a busy machine.
const patience = 3 * time.Minute

var (
	upgradeFrom = flag.String("upgrade-from", "", "an earlier glasslog `binary` for the rolling restart to start from")
	binary      string
)

func TestMain(m *testing.M) {
	dir, err := os.MkdirTemp("", "glasslog")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(dir)
	binary = filepath.Join(dir, "glasslog")
	if output, err := exec.Command("go", "build", "-o", binary, "../../cmd/glasslog").CombinedOutput(); err != nil {
		panic(fmt.Sprintf("%v: %s", err, output))
	}
	m.Run()
}

// site is an operator's shell, in a directory and with addresses of its own.
type site struct {
	t         *testing.T
	dir       string
	addresses []string
	// login is the settings that a client needs here.
	login map[string]string

	manual manual

	input  io.Writer
	output *bufio.Reader
	pipe   *os.File
}

func newSite(t *testing.T) *site {
	s := &site{t: t, dir: t.TempDir(), addresses: freeAddresses(len(manualAddresses)), manual: readManual(t)}
	s.install(binary)
	shell := exec.Command("sh", "-eu")
	shell.Dir = s.dir
	shell.Env = []string{"PATH=" + s.dir + string(os.PathListSeparator) + os.Getenv("PATH")}
	shell.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	printed, printer, err := os.Pipe()
	s.must(err)
	defer printer.Close()
	shell.Stdout, shell.Stderr, s.output, s.pipe = printer, printer, bufio.NewReader(printed), printed
	s.input, err = shell.StdinPipe()
	s.must(err)
	s.must(shell.Start())
	t.Cleanup(func() {
		_ = syscall.Kill(-shell.Process.Pid, syscall.SIGKILL) // all of the group may have ended
		_ = shell.Wait()                                      // it was killed
		printed.Close()
		s.report()
	})
	s.follow(preamble, 0)
	return s
}

func (s *site) report() {
	if s.t.Failed() {
		logs, _ := filepath.Glob(s.path("*.log")) // the pattern is sound
		for _, name := range logs {
			text, _ := os.ReadFile(name) // only to explain a failure
			s.t.Logf("%s ends:\n%s", filepath.Base(name), text[max(len(text)-4000, 0):])
		}
	}
}

func (s *site) must(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

func (s *site) path(name string) string { return filepath.Join(s.dir, name) }

func (s *site) install(program string) {
	s.must(os.RemoveAll(s.path("glasslog")))
	s.must(os.Symlink(program, s.path("glasslog")))
}

// try runs commands in the shell, which ends at the first that fails.
func (s *site) try(commands string) (printed string, err error) {
	if commands, err = relocate(commands, s.addresses); err != nil {
		return "", err
	}
	const done = "-- done --\n"
	s.must(os.WriteFile(s.path("commands"), []byte(commands), 0o600))
	s.must(s.pipe.SetReadDeadline(time.Now().Add(patience)))
	_, err = fmt.Fprintf(s.input, ". ./commands </dev/null\necho %s", done)
	for err == nil && !strings.HasSuffix(printed, done) {
		var line string
		line, err = s.output.ReadString('\n')
		printed += line
	}
	if errors.Is(err, io.EOF) {
		err = errors.New("a command failed")
	}
	return strings.TrimSuffix(printed, done), err
}

func (s *site) run(commands string) string {
	s.t.Helper()
	printed, err := s.try(commands)
	if err != nil {
		s.t.Fatalf("%v:\n%s\nprinted:\n%s", err, commands, printed)
	}
	return printed
}

// refused runs a command that must fail, and say why.
func (s *site) refused(command, why string) {
	s.t.Helper()
	s.expect(s.run("if "+command+"; then exit 1; fi"), why)
}

// follow runs one block of the manual.
func (s *site) follow(heading string, block int) string {
	s.t.Helper()
	if block >= len(s.manual[heading]) {
		s.t.Fatalf("the manual has no block %d under %q", block, heading)
	}
	began := time.Now()
	printed := s.run(s.manual[heading][block])
	s.t.Logf("%s, block %d, took %s:\n%.1500s", heading, block, time.Since(began).Round(time.Millisecond), printed)
	return printed
}

func (s *site) expect(printed, want string) {
	s.t.Helper()
	if !strings.Contains(printed, want) {
		s.t.Fatalf("no %q in:\n%s", want, printed)
	}
}

func (s *site) startThree() {
	s.t.Helper()
	s.run("for n in 1 2 3; do start $n; done; glasslog cluster wait $B --brokers 3")
}

// crash ends nodes as a power cut would, and takes their directories away, to lostN.
func (s *site) crash(nodes ...int) {
	s.t.Helper()
	for _, n := range nodes {
		s.kill(n)
		s.run(fmt.Sprintf("rm -rf lost%d; mv data%[1]d lost%[1]d", n))
	}
}

func (s *site) kill(n int) {
	s.t.Helper()
	s.run(fmt.Sprintf("kill -9 $(cat node%d.pid); wait $(cat node%[1]d.pid) || true", n))
}

func (s *site) eventually(what string, holds func() bool) {
	s.t.Helper()
	poll := time.NewTicker(50 * time.Millisecond)
	defer poll.Stop()
	for deadline := time.Now().Add(patience); !holds(); <-poll.C {
		if time.Now().After(deadline) {
			s.t.Fatalf("gave up waiting for %s", what)
		}
	}
}

// awaitGone waits until the cluster has noticed that a broker is dead.
func (s *site) awaitGone(n int32) {
	s.t.Helper()
	admin := s.admin()
	s.eventually("the broker to be fenced", func() bool {
		brokers, err := admin.Brokers(s.t.Context())
		return err == nil && brokers[n] == ""
	})
}

// replicasOn counts each broker's replicas.
func (s *site) replicasOn() map[int32]int {
	s.t.Helper()
	topics, err := s.admin().Topics(s.t.Context())
	s.must(err)
	counts := map[int32]int{}
	for _, topic := range topics {
		for _, p := range topic.Partitions {
			for _, id := range p.Replicas {
				counts[id]++
			}
		}
	}
	return counts
}

var (
	portsMutex sync.Mutex
	// The ports are below the range that the system hands out, so that no outgoing connection
	// takes one while its node is down.
	nextPort = 12_000 + os.Getpid()%70*100
)

func freeAddresses(n int) (addresses []string) {
	portsMutex.Lock()
	defer portsMutex.Unlock()
	for ; len(addresses) < n; nextPort++ {
		address := fmt.Sprintf("localhost:%d", nextPort)
		if listener, err := net.Listen("tcp", address); err == nil {
			addresses = append(addresses, address)
			listener.Close()
		}
	}
	return addresses
}
