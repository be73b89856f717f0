package sim_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/glasslog/glasslog/internal/codec"
	"github.com/glasslog/glasslog/internal/core/sim"
)

func wantScriptError(t *testing.T, err error, line int, cause string) {
	t.Helper()
	got, ok := errors.AsType[*sim.ScriptError](err)
	if !ok || got.Line != line || !strings.Contains(got.Cause.Error(), cause) || sim.ExitCode(err) != 2 {
		t.Errorf("got %v, want line %d: ...%s...", err, line, cause)
	}
}

func TestFaultsInTheTextAreFoundBeforeAnythingRuns(t *testing.T) {
	for command, cause := range map[string]string{
		"rm -rf /":                               `unknown command "rm"`,
		"glasslog serve":                         `unknown command "serve"`,
		"echo 'open":                             "closing quote",
		"lab explode 1":                          `no verb "explode"`,
		"lab kill":                               "usage: lab kill WHO",
		"lab kill 1 2":                           `"2" is one too many`,
		"lab kill 1 --torn":                      "unknown flag: --torn",
		"lab wait 5":                             `"5" is not a duration`,
		"lab wait -1s":                           "not a duration",
		"lab wait 1s > f":                        "cannot be piped or redirected",
		"echo | lab heal":                        "cannot be piped or redirected",
		"lab step x":                             "not a whole number",
		"lab hold 1 1":                           "must differ",
		"lab cluster --brokers 0":                "from 1 to 9",
		"lab cluster --controllers 2":            "1 or 3",
		"lab cluster --config nope=1":            "nope",
		"lab cluster --config nope":              "KEY=VALUE",
		"lab produce p --count 1":                "--topic is missing",
		"lab produce p --topic t":                "--count or --rate",
		"lab produce 1 --topic t --rate 1":       "must be a letter",
		"lab consume controller --topic t":       "reserved",
		"lab consume c --topic ../x":             "Topic name is invalid",
		"lab consume c --topic t --commit after": "--commit needs --group",
		"lab expect":                             "not a condition",
		"lab expect ledger.lost = 0":             `"=" is not one of the comparisons`,
		"lab expect ledger.lots == 0":            `ledger has no figure "lots"`,
		"lab expect events.nope == 0":            `no kind of event "nope"`,
		"lab expect partition.t.hw == 0":         "neither a whole number nor a figure",
		"lab until topics > 1 --timeout":         "needs an argument",

		"lab produce p --topic t --rate 1 --key a --keys b":            "not both",
		"lab produce p --topic t --rate 1 --hot a":                     "--hot needs --share",
		"lab produce p --topic t --rate 1 --route 3":                   "PREFIX=PARTITION",
		"lab produce p --topic t --rate 1 --route a=3-1":               "PREFIX=PARTITION",
		"lab produce p --topic t --rate 1 --resend":                    "--resend needs --count",
		"lab produce p --topic t --rate 1 --abort":                     "--abort needs --txn",
		"lab produce p --topic t --rate 1 --size 1TB":                  "not a size",
		"lab produce p --topic t --rate 1 --config transactional.id=a": "needs --txn",
		"lab service s --topic t --rate 1 --outbox --txn":              "not both",
		"lab relay r": "--from is missing",
		"lab consume c --topic t --group g --commit soon": "auto, before, after, never",
		"lab consume c --topic t --group g --async":       "--async needs",
		"lab consume c --topic t --config group.id=g":     "as --group",
		"lab consume c --topic t --group g --txn":         "--txn needs --to",
		"lab drop 1 2":                                     "--api is missing",
		"lab drop 1 2 --api send":                          "replica_fetch",
		"lab refuse 1 2 --api produce --error OOPS":        "error names",
		"lab link 1 --speed 5":                             "at least 1000",
		"lab disk 1":                                       "usage: lab disk",
		"lab disk 1 --fail --repair":                       "not both",
		"lab expect group.g.lags == 0":                     `group has no figure "lags"`,
		"lab produce p --topic t --rate 1 --config acks=7": "acks",
	} {
		t.Run(command, func(t *testing.T) {
			script := "echo first\n\n" + command
			output, err := newLab(1).Run(script)
			wantScriptError(t, err, 3, cause)
			wantScriptError(t, sim.Check(script), 3, cause)
			if output != "" {
				t.Errorf("it printed %q", output)
			}
		})
	}
}

func TestFaultsThatDependOnTheRun(t *testing.T) {
	for script, cause := range map[string]string{
		"lab wait 1s\nlab cluster":                                              "must come once",
		"lab cluster --brokers 2\nlab kill 3":                                   `"3", only controller, 1, 2`,
		"lab wait 1s\nlab delay 1 nobody 1s":                                    `"nobody"`,
		"lab consume c --topic t\nlab disk c --fail":                            "has no disk",
		"lab consume c --topic t\nlab relay r --from c":                         "no service",
		"lab wait 1s\nlab produce p --topic t --count 1 --resend":               "has not just sent 1",
		"lab consume c --topic t\nlab consume c --topic t":                      "still running",
		"lab cluster --controllers 3; lab kill controller\nlab kill controller": "no controller is active",
	} {
		_, err := newLab(1).Run(script)
		wantScriptError(t, err, 2, cause)
	}
}

func TestFailedExpectations(t *testing.T) {
	for script, want := range map[string]string{
		"\nlab expect ledger.sent > topics\necho late":       "line 2: expected ledger.sent > topics, but ledger.sent is 0 and topics is 0",
		"lab until broker.4.up != -1 --timeout 2s;echo late": "line 1: expected broker.4.up != -1, but broker.4.up is -1 after 2s",
	} {
		output, err := newLab(1).Run(script)
		if sim.ExitCode(err) != 1 || err.Error() != want || output != "" {
			t.Errorf("got %v and output %q, want %s", err, output, want)
		}
	}
}

func TestLimits(t *testing.T) {
	var clients strings.Builder
	for i := range 65 {
		fmt.Fprintf(&clients, "lab consume c%d --topic t;", i)
	}
	for _, c := range []struct{ script, cause string }{
		{strings.Repeat("#", 10_001), "10000 bytes"},
		{"lab cluster --brokers 10", "more than 9"},
		{clients.String(), "64 clients"},
		{"lab produce p --topic t --rate 1000001", "more than 1000000"},
		{"lab produce p --topic t --count 99999999999999999999", "more than 10000000"},
		{"lab produce p --topic t --count 1 --size 9000000", "more than 8388608"},
		{"lab wait 721h", "720 hours"},
		{"lab wait 1s; lab wait 720h", "720 hours"},
		{"lab wait 700h", "50000 events"},
		{"lab step 50001", "50000 events"},
		{"lab produce p --topic t --rate 100; kafka-console-consumer.sh --topic t", "50000 events"},
		{"lab produce p --topic t --rate 1000000 --size 2000 --config max.request.size=1000; lab wait 1h", "50000 events"},
		{"lab produce p --topic t --rate 1000 --size 10000; lab wait 1h", "4000000 bytes"},
		{"kafka-topics.sh --create --topic t --partitions 1000", "4000000 bytes"},
		{"echo 0123456789 > f;" + strings.Repeat("cat f f f f > f;", 30), "4000000 bytes"},
		{"echo 0123456789 > f;" + strings.Repeat("cat f f f f > f;", 8) + strings.Repeat("cat f;", 9), "4000000 bytes"},
	} {
		t.Run(c.script[:min(len(c.script), 60)], func(t *testing.T) {
			lab := sim.New(sim.Options{Codecs: codec.All, Limits: sim.Limits{ScriptBytes: 10_000, Events: 50_000, Bytes: 4_000_000}})
			_, err := lab.Run(c.script)
			wantScriptError(t, err, 1, c.cause)
			if !errors.Is(err, sim.ErrLimit) {
				t.Errorf("%v is not ErrLimit", err)
			}
			look(lab)
		})
	}
}

func TestAScriptCannotTouchTheHostsFiles(t *testing.T) {
	dir := filepath.ToSlash(t.TempDir())
	if err := os.WriteFile(dir+"/mine", []byte("secret"), 0o600); err != nil {
		t.Fatal(err)
	}
	output := run(t, newLab(1), strings.ReplaceAll(`cat DIR/mine; cat < DIR/mine; ls DIR
cat /var/lib/kafka/1/../../../..DIR/mine; kafka-dump-log.sh --files DIR/mine
echo written > DIR/mine; echo written > DIR/new; cat DIR/new`, "DIR", dir))
	if strings.Contains(output, "secret") || strings.Count(output, "no such file") < 4 || !strings.HasSuffix(output, "written\n") {
		t.Errorf("output:\n%s", output)
	}
	entries, _ := os.ReadDir(dir)
	if data, _ := os.ReadFile(dir + "/mine"); string(data) != "secret" || len(entries) != 1 {
		t.Errorf("the host's folder holds %v, and its file %q", entries, data)
	}
}

func TestTextTools(t *testing.T) {
	for script, want := range map[string]string{
		`echo a   'b  c'; echo -n d; echo -e 'e\tf'`: "a b  c\nde\tf\n",
		`printf '%s=%d%%\n' a 1 b`:                   "a=1%\nb=0%\n",
		`printf 'x\n' unused`:                        "x\n",
		`printf '%x' 1`:                              "printf: only %s, %d and %% are supported, not \"%x\"\n",
		`printf '1\n2\n3' | head -2`:                 "1\n2\n",
		`printf '1\n2\n3' | tail -n 2`:               "2\n3",
		`printf '1\n2\n3\n' > f; tail -n +3 f`:       "3\n",
		`printf '1\n2\n' | tail -n 0`:                "",
		`echo a > ./d/f; echo b | cat d/f - d//f`:    "a\nb\na\n",
		`echo a > d/f; echo bc > g; ls -l; ls d`:     "         - d/\n         3 g\nf\n",
		`cat nope; echo on`:                          "cat: nope: no such file or directory\non\n",
		`cat /var/lib/kafka/1`:                       "cat: /var/lib/kafka/1: is a directory\n",
		`ls /var/lib/kafka/`:                         "1\n2\n3\n",
		`echo x > /var/lib/kafka/1/f`:                "echo: /var/lib/kafka/1/f: the brokers' files are read-only\n",
	} {
		if got := run(t, newLab(1), script); got != want {
			t.Errorf("%s: got %q, want %q", script, got, want)
		}
	}
}
