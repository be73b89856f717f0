package main

import (
	"os"
	"strings"
	"testing"
	"time"
)

// TestMain lets the test program play the roles, as the real one does.
func TestMain(m *testing.M) {
	if len(os.Args) > 1 && os.Args[1] == roleCommand {
		main()
	}
	m.Run()
}

func tryThroughput(t *testing.T, system, binary string) (figures, error) {
	t.Helper()
	o := options{binary: binary, dir: t.TempDir(), records: 2000, batchBytes: 64 << 10, window: 512, timeout: time.Minute}
	measured, err := runTrial(t.Context(), o, throughput, tableFor(t, "-only throughput -systems "+system).rows[0])
	if left, err := os.ReadDir(o.dir); err != nil || len(left) > 0 {
		t.Errorf("left behind: %v, %v", left, err)
	}
	return measured, err
}

func TestHostedSystemsAreMeasured(t *testing.T) {
	for _, system := range []string{"limit", "limit-sync", "kfake", "jetstream-1"} {
		t.Run(system, func(t *testing.T) {
			if measured, err := tryThroughput(t, system, ""); err != nil || measured[rate] <= 0 || measured[brokerCPU] <= 0 {
				t.Fatalf("got %v, %v", measured, err)
			}
		})
	}
}

func TestANodeThatEndsFailsTheTrial(t *testing.T) {
	measured, err := tryThroughput(t, "glasslog-kafka-1", "false")
	if err == nil || !strings.Contains(err.Error(), "node-1 ended with exit status 1") || measured != nil {
		t.Fatalf("got %v, %v", measured, err)
	}
}
