//go:build compat

package franz

import (
	"bytes"
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	_ "github.com/twmb/franz-go/pkg/kgo" // keeps the module in go.mod

	"github.com/glasslog/glasslog/server/servertest"
)

const (
	theirPackage = "github.com/twmb/franz-go/pkg/kgo"
	// theirVersion is the one whose tests were read for what they dial. Read the new ones before
	// you raise it, and leave out any that dials a port which the run does not own.
	theirVersion = "v1.22.3"

	// Fewer passes mean that tests went missing, or that the exclusions grew.
	minPassed       = 123
	minPassedBroker = 27

	runTimeout = 20 * time.Minute
)

func TestFranzGo(t *testing.T) {
	s := build(t)
	text, err := os.ReadFile("exclusions.txt")
	check(t, "reading the exclusions", err)
	excluded, err := parseExclusions(string(text))
	check(t, "exclusions.txt", err)
	all := s.list(t)
	tests, err := excluded.toRun(all)
	check(t, "exclusions.txt", err)
	connecting := slices.DeleteFunc(slices.Clone(tests), func(name string) bool { return !s.connects(t, name) })
	t.Log("these connect to a broker:", strings.Join(connecting, " "))

	summary := fmt.Sprintf("franz-go %s has %d tests in pkg/kgo, of which %d are left out\n", theirVersion, len(all), len(all)-len(tests))
	for _, nodes := range []int{1, 3} {
		t.Run(fmt.Sprintf("nodes=%d", nodes), func(t *testing.T) {
			started := time.Now()
			r := s.run(t, tests, servertest.Start(t, nodes).Addrs())
			for _, fault := range r.faults(tests, excluded) {
				t.Error(fault)
			}
			total, withBroker := r.count(tests, passed), r.count(connecting, passed)
			if total < minPassed || withBroker < minPassedBroker {
				t.Errorf("too few passed: %d, and %d with a broker; want %d and %d", total, withBroker, minPassed, minPassedBroker)
			}
			summary += fmt.Sprintf("%d-node cluster: %s, in %s. %d of the passes connect to a broker. Subtests: %s\n",
				nodes, r.tally(tests), time.Since(started).Round(time.Second), withBroker, r.tally(r.subtests()))
		})
	}
	fmt.Print(summary)
}

// suite is their tests, compiled.
type suite struct{ binary, dir string }

func build(t *testing.T) suite {
	version, dir, _ := strings.Cut(output(t, exec.Command("go", "list", "-f", "{{.Module.Version}} {{.Dir}}", theirPackage)), " ")
	if version != theirVersion {
		t.Fatalf("go.mod has franz-go %s, but the exclusions are for %s", version, theirVersion)
	}
	s := suite{filepath.Join(t.TempDir(), "kgo.test"), dir}
	output(t, exec.Command("go", "test", "-c", "-vet=off", "-o", s.binary, theirPackage))
	return s
}

// list includes the fuzz targets, which run their seed inputs as tests.
func (s suite) list(t *testing.T) []string {
	return strings.Fields(output(t, exec.Command(s.binary, "-test.list", "^(Test|Fuzz|Example)")))
}

// prepare points a command at these brokers. Of their other variables it passes on only the log
// level, since the rest would shrink the tests or aim them elsewhere.
func (s suite) prepare(command *exec.Cmd, tests, brokers []string) *exec.Cmd {
	command.Args = append(command.Args, "-test.run=^("+strings.Join(tests, "|")+")$", "-test.timeout="+runTimeout.String())
	command.Dir = s.dir // as go test would
	command.Env = slices.DeleteFunc(os.Environ(), func(v string) bool {
		return strings.HasPrefix(v, "KGO_") && !strings.HasPrefix(v, "KGO_LOG_LEVEL=")
	})
	command.Env = append(command.Env, "KGO_SEEDS="+strings.Join(brokers, ","), fmt.Sprint("KGO_TEST_RF=", len(brokers)))
	return command
}

// connects finds out whether a test uses a broker, by running it alone against a bare listener.
func (s suite) connects(t *testing.T, test string) bool {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, "listening", err)
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	connected := make(chan bool)
	go func() {
		conn, err := listener.Accept()
		if stop(); err == nil {
			_ = conn.Close()
		}
		connected <- err == nil
	}()
	// How it ends does not matter here: the real runs judge it.
	_ = s.prepare(exec.CommandContext(ctx, s.binary), []string{test}, []string{listener.Addr().String()}).Run()
	_ = listener.Close()
	return <-connected
}

func (s suite) run(t *testing.T, tests, brokers []string) results {
	toJSON := output(t, exec.Command("go", "tool", "-n", "test2json"))
	command := s.prepare(exec.Command(toJSON, s.binary, "-test.v=test2json"), tests, brokers)
	command.Stderr = t.Output()
	events, err := command.StdoutPipe()
	check(t, "opening a pipe", err)
	check(t, "starting their tests", command.Start())
	r, err := readResults(events)
	check(t, "reading their results", err)
	if err := command.Wait(); err != nil {
		t.Errorf("their tests ended with %v\n%s", err, strings.Join(r.output[""], ""))
	}
	return r
}

func output(t *testing.T, command *exec.Cmd) string {
	t.Helper()
	command.Stderr = t.Output()
	out, err := command.Output()
	check(t, command.String(), err)
	return string(bytes.TrimSpace(out))
}

func check(t *testing.T, doing string, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("%s: %v", doing, err)
	}
}
