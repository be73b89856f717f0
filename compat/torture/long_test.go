//go:build linux && long

package main

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

const root = "../.."

func TestTenFaults(t *testing.T) {
	output, code := runTorture(t, buildServer(t), "-faults", "10")
	if code != 0 || !strings.Contains(output, "PASS") || strings.Contains(output, "NOT run") {
		t.Errorf("it exited with %d", code)
	}
}

func TestPlantedBugsAreCaught(t *testing.T) {
	for _, bug := range []struct{ name, file, good, bad, kinds, rules string }{
		{
			name: "acks=all does not wait", file: "internal/core/replica/write.go",
			good: "r.awaitWatermark(write)", bad: "write.finish(proto.Status{})",
			kinds: "isolate-kill", rules: "confirmed",
		},
		{
			name: "a retry is stored again", file: "internal/core/replica/write.go",
			good: "!status.Failed() && !duplicate", bad: "!status.Failed() && (!duplicate || acks == proto.AcksAll)",
			kinds: "isolate,cut-clients", rules: "duplicate|order",
		},
	} {
		t.Run(bug.name, func(t *testing.T) {
			server := buildServer(t, "-overlay", overlay(t, bug.file, bug.good, bug.bad))
			output, code := runTorture(t, server, "-faults", "6", "-kinds", bug.kinds, "-patience", "40s")
			if code != exitViolation || !regexp.MustCompile(`FAIL, seed 1: (`+bug.rules+`):`).MatchString(output) {
				t.Errorf("it exited with %d, and was to report %s", code, bug.rules)
			}
		})
	}
}

// overlay returns a file for go build that replaces one piece of the source.
func overlay(t *testing.T, file, good, bad string) string {
	original, err := filepath.Abs(filepath.Join(root, file))
	must(t, err)
	source, err := os.ReadFile(original)
	must(t, err)
	if count := strings.Count(string(source), good); count != 1 {
		t.Fatalf("%s has %q %d times, not once", file, good, count)
	}
	planted, path := filepath.Join(t.TempDir(), "planted.go"), filepath.Join(t.TempDir(), "overlay.json")
	must(t, os.WriteFile(planted, []byte(strings.Replace(string(source), good, bad, 1)), 0o600))
	text, err := json.Marshal(map[string]any{"Replace": map[string]string{original: planted}})
	must(t, err)
	must(t, os.WriteFile(path, text, 0o600))
	return path
}

func buildServer(t *testing.T, flags ...string) string {
	return build(t, root, append(flags, "./server/cmd/glasslog")...)
}

func build(t *testing.T, dir string, args ...string) string {
	program := filepath.Join(t.TempDir(), "program")
	command := exec.CommandContext(t.Context(), "go", append([]string{"build", "-C", dir, "-o", program}, args...)...)
	if output, err := command.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	return program
}

func runTorture(t *testing.T, server string, flags ...string) (output string, code int) {
	command := exec.CommandContext(t.Context(), build(t, ".", "."), append(flags, "-binary", server)...)
	command.Env = append(os.Environ(), "TMPDIR="+t.TempDir())
	printed, err := command.CombinedOutput()
	if command.ProcessState == nil {
		t.Fatal(err)
	}
	t.Logf("%s", printed)
	return string(printed), command.ProcessState.ExitCode()
}
