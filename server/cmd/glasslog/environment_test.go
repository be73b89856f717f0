package main

import (
	"encoding/json"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/glasslog/glasslog/internal/core/config"
)

// startWith starts glasslog under env(1), so that parallel tests share no variables.
func startWith(t *testing.T, variables []string, args ...string) *process {
	t.Helper()
	return launch(t, "env", nil, append(append(variables, self(t)), args...)...)
}

func TestFlagsOverrideVariablesWhichOverrideTheFile(t *testing.T) {
	t.Parallel()
	file := write(t, filepath.Join(t.TempDir(), "server.properties"), "num.partitions=2\nlog.retention.hours=2\nmessage.max.bytes=2000\n")
	node := startWith(t, []string{
		"GLASSLOG_DATA=" + t.TempDir(), "GLASSLOG_CONFIG_FILE=" + file, "GLASSLOG_LISTEN=overridden", "GLASSLOG_HTTP=",
		"GLASSLOG_NUM_PARTITIONS=3", "GLASSLOG_LOG_RETENTION_HOURS= 3\r", "GLASSLOG_LOG_FORMAT=JSON", "GLASSLOG_LOG_RETENTON_MS=hunter2",
	}, "serve", "--listen", anyPort, "--config", "num.partitions=4")
	settings := run(t, "", "configs", "--bootstrap-server", node.ready(), "--describe", "--broker", "1", "--all")
	for _, want := range []string{" num.partitions=4 ", " log.retention.hours=3 ", " message.max.bytes=2000 "} {
		contains(t, settings, want)
	}
	node.signal(syscall.SIGTERM).expectExit(0, "")

	log := node.stderr.String()
	contains(t, log, `"variable":"GLASSLOG_LOG_RETENTON_MS","cause":"serve has no such flag or setting; did you mean GLASSLOG_LOG_RETENTION_MS?"`)
	contains(t, log, `"level":"INFO","msg":"broker_unfenced","node":1,"broker":1}`)
	for line := range strings.Lines(log) {
		if !json.Valid([]byte(line)) || strings.Contains(line, "hunter2") {
			t.Errorf("logged %q", line)
		}
	}
}

func TestLogLevel(t *testing.T) {
	t.Parallel()
	node := startWith(t, []string{"GLASSLOG_PORT=9092"}, "serve", "--data", t.TempDir(), "--listen", anyPort, "--log-level", "warn")
	node.ready()
	node.signal(syscall.SIGTERM).expectExit(0, "")
	if log := node.stderr.String(); strings.Contains(log, "level=INFO") || !strings.Contains(log, "variable=GLASSLOG_PORT") {
		t.Errorf("logged:\n%s", log)
	}
}

func TestBadVariablesAreNamed(t *testing.T) {
	t.Parallel()
	for variable, complaint := range map[string]string{
		"GLASSLOG_NODE_ID=one":      "GLASSLOG_NODE_ID: invalid argument",
		"GLASSLOG_NUM_PARTITIONS=0": "GLASSLOG_NUM_PARTITIONS: Invalid value 0",
		"GLASSLOG_LOG_LEVEL=loud":   `--log-level: "loud" is not debug, info, warn or error (set from the environment: GLASSLOG_LOG_LEVEL)`,
		"GLASSLOG_PEERS=1@a:1,b":    `--peers: "b" is not ID@HOST:PORT (set from the environment: GLASSLOG_PEERS)`,
	} {
		startWith(t, []string{variable}, "serve", "--data", t.TempDir(), "--listen", anyPort).expectExit(exitUsage, complaint)
	}
}

func TestVariablesWithNoEffectSayWhy(t *testing.T) {
	for variable, want := range map[string]string{
		"GLASSLOG_DATTA":        "did you mean GLASSLOG_DATA?",
		"GLASSLOG_RETENTION_MS": "did you mean log.retention.ms?",
		"GLASSLOG_LISTENERS":    "it is set with the flags of glasslog serve",
		"GLASSLOG_CONFIG":       "a variable of its own",
		"glasslog_data":         "capitals",
	} {
		_, unused, err := applyEnvironment(serveCommand().Flags(), []string{variable + "=1", "PATH=/bin"})
		if err != nil || len(unused) != 1 || unused[0].name != variable || !strings.Contains(unused[0].cause, want) {
			t.Errorf("%s: %v, %v", variable, unused, err)
		}
	}
}

// A variable's name cannot tell a dot from a dash or an underscore.
func TestEverySettingHasAVariableOfItsOwn(t *testing.T) {
	flags := configured(serveCommand()).Flags()
	for _, s := range config.Settings(config.StaticScope) {
		if !s.Refused() && (strings.ContainsAny(s.Name, "-_") || flags.Lookup(strings.ReplaceAll(s.Name, ".", "-")) != nil) {
			t.Errorf("no variable can give %s", s.Name)
		}
	}
}
