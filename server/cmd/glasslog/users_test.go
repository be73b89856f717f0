package main

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/glasslog/glasslog/internal/certtest"
)

func TestTheUsersCommand(t *testing.T) {
	t.Parallel()
	file := filepath.Join(t.TempDir(), "users.json")
	for _, step := range []struct {
		args, stdin string
		exit        int
		want        string
	}{
		{"list", "", exitFailure, "no such file"},
		{"add ann --admin all", "", exitFailure, "must be the password"},
		{"add ann", "short\n", exitFailure, "at least 8"},
		{"add ann hunter2hunter2", "", exitUsage, "expected one argument"},
		{"add ann --read orders", "", exitUsage, `--read: "orders" is not topic:NAME`},
		{"add a/b", "", exitUsage, "not a user name"},
		{"add ann --read topic:a*,group:g --write topic:b", "\uFEFFhunter2hunter2\r\n", 0, "Added ann: read topic:a*, read group:g, write topic:b\n"},
		{"add ann", "hunter2hunter2", exitFailure, "exists already"},
		{"add bob", "hunter2hunter2", 0, "Added bob: no rights"},
		{"grant bob", "", exitUsage, "expected --read"},
		{"grant eve --read all", "", exitFailure, "has no user eve"},
		{"grant bob --read cluster --read Cluster", "", 0, "bob: read cluster\n"},
		{"revoke ann --write topic:b --read topic:a", "", exitFailure, `has no grant "read topic:a"`},
		{"revoke ann --read topic:a*", "", 0, "ann: read group:g, write topic:b\n"},
		{"password ann", "hunter2hunter2!\n", 0, "Changed the password of ann"},
		{"list", "", 0, "ann: read group:g, write topic:b\nbob: read cluster\n"},
		{"remove ann", "", 0, "Removed ann"},
		{"remove ann", "", exitFailure, "has no user ann"},
	} {
		p := launch(t, self(t), strings.NewReader(step.stdin), append(strings.Fields("users "+step.args), "--users", file)...)
		if p.expectExit(step.exit, step.want); strings.Contains(p.printed(), "hunter2") {
			t.Errorf("%s prints the password", step.args)
		}
	}
	start(t, "serve", "--data", t.TempDir(), "--users", file, "--node-id", "1", "--peers", "1@localhost:1").expectExit(exitUsage, "needs --cluster-secret-file")
}

func TestTheSecretMayComeThroughAPipe(t *testing.T) {
	t.Parallel()
	secret := strings.NewReader("a secret of sixteen bytes\n")
	launch(t, self(t), secret, "serve", "--data", t.TempDir(), "--listen", "127.0.0.1:0", "--cluster-secret-file", "/dev/stdin").ready()
}

func TestSecuredNodesAndTheirTools(t *testing.T) {
	t.Parallel()
	dir, ca, addresses := t.TempDir(), certtest.NewCA(t), freeAddresses(3)
	users := filepath.Join(dir, "users.json")
	run(t, "root's password\n", "users", "add", "root", "--users", users, "--admin", "all")
	serve := func(id int, roles, secret string) *process {
		cert, key := ca.Issue(time.Hour, "127.0.0.1")
		return start(t, "serve", "--data", t.TempDir(), "--node-id", fmt.Sprint(id), "--roles", roles, "--peers", "1@"+addresses[0], "--listen", addresses[id-1],
			"--tls-cert", cert, "--tls-key", key, "--tls-ca", ca.File, "--users", users, "--cluster-secret-file", write(t, filepath.Join(t.TempDir(), "secret"), secret))
	}
	first, second := serve(1, "broker,controller", "a secret of sixteen bytes\n"), serve(2, "broker", "a secret of sixteen bytes\r\n")
	stranger := serve(3, "broker", "a secret of another cluster\n")
	first.ready()
	second.ready()
	stranger.await(`cannot log in to another node.*different cluster secrets`)
	stranger.kill()

	settings := func(password string) string {
		return write(t, filepath.Join(t.TempDir(), "client.properties"), "security.protocol=SASL_SSL\nsasl.mechanism=SCRAM-SHA-256\n"+
			"sasl.jaas.config=org.apache.kafka.common.security.scram.ScramLoginModule required \\\n  username=\"root\" password=\""+password+"\";\n"+
			"ssl.truststore.type=PEM\nssl.truststore.location="+ca.File+"\n")
	}
	root, bootstrap := settings("root's password"), "--bootstrap-server=SASL_SSL://"+addresses[1]
	run(t, "", "topics", bootstrap, "--command-config", root, "--create", "--topic", "t", "--replication-factor", "2", "--config", "min.insync.replicas=2")
	run(t, "replicated\n", "console-producer", bootstrap, "--producer.config", root, "--topic", "t")
	contains(t, run(t, "", "console-consumer", bootstrap, "--consumer.config", root, "--topic", "t", "--from-beginning", "--max-messages", "1"), "replicated")
	start(t, "topics", bootstrap, "--command-config", settings("a wrong password"), "--list").expectExit(exitFailure, "the user name or the password is wrong")
	start(t, "topics", bootstrap, "--list").expectExit(exitFailure, "security.protocol=SASL_SSL")
	if printed := first.printed() + second.printed() + stranger.printed(); strings.Contains(printed, "secret of") || strings.Contains(printed, "'s password") {
		t.Errorf("a secret is in:\n%s", printed)
	}
}
