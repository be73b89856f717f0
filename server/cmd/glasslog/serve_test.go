package main

import (
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

const anyPort = "127.0.0.1:0"

func write(t *testing.T, path, text string) string {
	t.Helper()
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestRecordSurvivesKillAndRestart(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	node := start(t, "serve", "--data", dir, "--listen", anyPort)
	address := strings.Replace(node.ready(), "127.0.0.1", "localhost", 1)
	node.await("durability=safe: a write confirmed under acks=all survives")
	run(t, "", "topics", "--bootstrap-server", address, "--create", "--topic", "orders.created.v1", "--partitions", "12")
	run(t, "order-1001|created\n", "console-producer", "--bootstrap-server", address,
		"--topic", "orders.created.v1", "--property", "parse.key=true", "--property", "key.separator=|")

	for _, end := range []func(){
		func() { node.kill() },
		func() { node.signal(syscall.SIGTERM).expectExit(0, "controlled_shutdown") },
		nil,
	} {
		got := run(t, "", "console-consumer", "--bootstrap-server", address, "--topic", "orders.created.v1",
			"--from-beginning", "--max-messages", "1", "--property", "print.key=true", "--property", "print.partition=true")
		if want := "Partition:6\torder-1001\tcreated\n"; got != want {
			t.Fatalf("got %q, want %q", got, want)
		}
		if end != nil {
			end()
			node = start(t, "serve", "--data", dir, "--listen", anyPort)
			address = node.ready()
		}
	}
	node.await("broker_registered .* unclean=false")
}

func TestNodeOutlastsBadCallersAndASecondProcess(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	node := start(t, "serve", "--data", dir, "--listen", anyPort, "--http", anyPort)
	address, web := node.ready(), node.await(`(http://\S+)/`)
	run(t, "kept\n", "console-producer", "--bootstrap-server", address, "--topic", "t")

	for stream, want := range map[string]string{
		"GLOG\x01\xff\xff\xff\xff":                              "above the limit",
		"GLOG\x01\x00\x00\x00\x08\x81\xa1x\xdd\x7f\x00\x00\x00": "claims a length of 2130706432",
		"GLOG\x01\x00\x00\x00\x07\x81\xa3api\xa1x":              `unknown api "x"`,
		"GLOG\x01\x00\x00\x01\x00\x80":                          "ended inside a frame",
		"GLOG\x09":                                              "version 9 is not supported",
		"\x00\x00\x00\x08\x03\xe7\x00\x00\x00\x00\x00\x01":      "",
	} {
		contains(t, exchange(t, address, stream), want)
	}
	node.await("key 999 .* is not served")
	start(t, "topics", "--bootstrap-server", address, "--create", "--topic", "u", "--config", "nope=1").
		expectExit(1, "Unknown topic config name: nope")
	start(t, "serve", "--data", dir, "--listen", address).expectExit(1, "the data directory is in use by another process")
	start(t, "serve", "--data", t.TempDir(), "--listen", address).expectExit(1, "pick another port with --listen")

	for path, want := range map[string]string{"/healthz": "ok", "/readyz": "ready", "/": "<html", "/console": `.css"`} {
		status, body := get(t, web+path)
		if status != http.StatusOK || !strings.Contains(body, want) {
			t.Errorf("%s: %d %.100s", path, status, body)
		}
	}
	contains(t, run(t, "", "console-consumer", "--bootstrap-server", address, "--topic", "t", "--from-beginning", "--max-messages", "1"), "kept")
	node.signal(syscall.SIGINT).expectExit(0, "")
	start(t, "serve", "--data", dir, "--listen", anyPort, "--brokers", "3").expectExit(1, "start it without --brokers")
	start(t, "serve", "--data", dir, "--listen", anyPort, "--node-id", "2").expectExit(1, "belongs to node 1")
}

// exchange sends stream and returns all that comes back.
func exchange(t *testing.T, address, stream string) string {
	t.Helper()
	socket, err := net.Dial("tcp", address)
	if err != nil {
		t.Fatal(err)
	}
	defer socket.Close()
	if _, err := io.WriteString(socket, stream); err != nil {
		t.Fatal(err)
	}
	_ = socket.(*net.TCPConn).CloseWrite() // the node may have closed first
	answer, _ := io.ReadAll(socket)        // a reset also ends it
	return string(answer)
}

func TestBadCommandLinesNameTheCause(t *testing.T) {
	t.Parallel()
	dir := filepath.Join(t.TempDir(), "data")
	settings := write(t, filepath.Join(t.TempDir(), "server.properties"), "num.partitions=lots\n")
	for args, want := range map[string]string{
		"srve":                                                     "Did you mean this?",
		"serve":                                                    "--data is required",
		"serve D extra":                                            `unexpected argument "extra"`,
		"serve D --port 1":                                         "unknown flag: --port",
		"serve D --listen 9092":                                    `--listen: "9092" is not HOST:PORT`,
		"serve D --listen localhost:99999":                         "is not a number up to 65535",
		"serve D --listen :0":                                      "--listen: :0 is not a loopback address",
		"serve D --http 0.0.0.0:0":                                 "--http: 0.0.0.0:0 is not a loopback address",
		"serve D --advertise 0.0.0.0:1":                            "--advertise: nobody can connect",
		"serve D --config durability":                              `"durability" is not KEY=VALUE`,
		"serve D --config durability=maybe":                        "durability",
		"serve D --config num.partition=3":                         "num.partition",
		"serve D --config-file " + settings:                        "num.partitions",
		"serve D --config-file " + settings + ".no":                "no such file",
		"serve D --config broker.heartbeat.interval.ms=3000":       "must be below broker.session.timeout.ms",
		"serve D --brokers 0":                                      "--brokers: 0 is below 1",
		"serve D --brokers 10":                                     "not between 1 and 9",
		"serve D --brokers 3 --node-id 2":                          "cannot go with --node-id",
		"serve D --roles leader":                                   `"leader" is not a role`,
		"serve D --roles broker":                                   "needs --node-id and --peers",
		"serve D --peers localhost:1":                              "is not ID@HOST:PORT",
		"serve D --peers 1@localhost:1":                            "--peers needs --node-id",
		"serve D --peers 1@localhost:1,1@localhost:2":              "node 1 is named twice",
		"serve D --peers 1@localhost:1,2@localhost:1":              "have the same address",
		"serve D --peers 1@localhost:1 --node-id 2":                "use --roles broker",
		"serve D --peers 1@localhost:1 --node-id 1 --roles broker": "only a broker",
		"serve D --tls-cert x":                                     "TLS needs both --tls-cert and --tls-key",
		"serve D --tls-key x":                                      "TLS needs both --tls-cert and --tls-key",
		"serve D --users=":                                         "--users is empty",
		"serve D --users x":                                        "--users:",
		"serve D --cluster-secret-file x":                          "--cluster-secret-file:",
		"sim":                                                      "a script's file",
		"sim --seed x -":                                           "--seed",
		"sim " + settings + ".no":                                  "no such file",
		"site":                                                     "the directory to write",
		"lessons":                                                  "list or check",
	} {
		start(t, strings.Fields(strings.Replace(args, "serve D", "serve --data "+dir, 1))...).expectExit(exitUsage, want)
	}
	if _, err := os.Stat(dir); err == nil {
		t.Error("a refused command made the data directory")
	}
	start(t, "learn", "--http", ":0").expectExit(exitFailure, "not a loopback address")
	start(t, "serve", "--data", filepath.Dir(settings), "--listen", anyPort).expectExit(exitFailure, "server.properties")
}

func TestSettingsComeFromTheFileAndThenTheFlags(t *testing.T) {
	t.Parallel()
	file := write(t, filepath.Join(t.TempDir(), "server.properties"), "\uFEFFdurability = kafka \r\n\r\n# note\r\nnum.partitions=2\r\n")
	node := start(t, "serve", "--data", t.TempDir(), "--listen", anyPort, "--config-file", file, "--config", "num.partitions = 5")
	address := node.ready()
	node.await("durability=kafka: .* can lose confirmed records")

	link := filepath.Join(t.TempDir(), "kafka-topics.sh")
	if err := os.Symlink(self(t), link); err != nil {
		t.Fatal(err)
	}
	launch(t, link, nil, "--bootstrap-server", address, "--create", "--topic", "t").expectExit(0, "")
	contains(t, run(t, "", "topics", "--bootstrap-server", address, "--describe"), "PartitionCount: 5")
}

func TestInterruptedToolsWindUp(t *testing.T) {
	t.Parallel()
	address := start(t, "serve", "--data", t.TempDir(), "--listen", anyPort).ready()
	run(t, "", "topics", "--bootstrap-server", address, "--create", "--topic", "t")
	input, keyboard, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer keyboard.Close()
	defer input.Close()
	producer := launch(t, self(t), input, "console-producer", "--bootstrap-server", address, "--topic", "t")
	consumer := start(t, "console-consumer", "--bootstrap-server", address, "--topic", "t", "--from-beginning")
	if _, err := keyboard.WriteString("typed\n"); err != nil {
		t.Fatal(err)
	}
	consumer.await("typed\n")
	producer.signal(syscall.SIGINT).expectExit(130, "")
	consumer.signal(syscall.SIGINT).expectExit(0, "Processed a total of 1 messages")
}

func TestHaltExitsWithItsCause(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	node := start(t, "serve", "--data", dir, "--listen", anyPort)
	node.ready()
	node.signal(syscall.SIGTERM).expectExit(0, "")
	write(t, filepath.Join(dir, "broker.json"), `{"version":2}`)
	node = start(t, "serve", "--data", dir, "--listen", anyPort)
	node.expectExit(exitFailure, "broker.json")
	contains(t, node.stderr.String(), "broker 1 halted")
}
