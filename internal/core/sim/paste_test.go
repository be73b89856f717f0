package sim

import (
	"strings"
	"testing"

	"github.com/glasslog/glasslog/internal/core/shell"
)

// pasted runs a script, and checks that the lab's own account of it gives the same run.
func pasted(t *testing.T, text string) Result {
	t.Helper()
	lab, again := New(Options{Seed: 1}), New(Options{Seed: 1})
	if _, err := lab.Run(text); err != nil {
		t.Fatalf("%q: %v", text, err)
	}
	if _, err := again.Run(lab.Script()); err != nil || again.Result() != lab.Result() {
		t.Fatalf("%q does not replay from %q: %v", text, lab.Script(), err)
	}
	return lab.Result()
}

func TestACommandWorksAsTutorialsPrintIt(t *testing.T) {
	const flags = " --create --topic t --config retention.ms=5"
	want := pasted(t, "kafka-topics.sh"+flags)
	for _, text := range []string{
		"$ bin/kafka-topics.sh" + flags, "> bin/kafka-topics.sh" + flags, "% kafka-topics" + flags,
		"me@host:~/kafka$ ./kafka-topics.sh" + flags, "[root@node1 kafka]# kafka-topics.sh" + flags,
		`C:\kafka>.\bin\windows\kafka-topics.bat` + flags, `PS C:\kafka> bin\windows\kafka-topics.bat` + flags,
		`C:\kafka\bin\windows\kafka-topics.bat` + flags, `%KAFKA_HOME%\bin\windows\kafka-topics.bat` + flags,
		"$KAFKA_HOME/bin/kafka-topics.sh" + flags, `"${KAFKA_HOME}/bin/kafka-topics.sh"` + flags, "~/kafka/bin/kafka-topics.sh" + flags,
		"docker exec -it kafka-1 /opt/kafka/bin/kafka-topics.sh" + flags, "sudo docker compose exec broker kafka-topics" + flags,
		"$ kafka-topics.sh \\ \r\n>   --create \\\r\n  --topic t --config retention.ms=5\r\n",
		"kafka-topics.bat ^\r\n --create `\r\n --topic t --config retention.ms=5",
		`kafka-topics.sh \ --create \   --topic t --config retention.ms=5`,
		"kafka-topics.sh --create --topic “t” --config ‘retention.ms=5’",
		"kafka-topics.sh –create —topic ”t” –config retention.ms=“5”",
		"$\u00a0kafka-topics.sh\u00a0--create --topic\u3000t\u200b --config retention.ms=5",
	} {
		if got := pasted(t, text); got != want {
			t.Errorf("%q gave %+v, want %+v", text, got, want)
		}
	}
}

func TestPastingLeavesDataAlone(t *testing.T) {
	for text, want := range map[string]string{
		`echo '“a” –b <c>' "‘d’" it’s # “e`:            "“a” –b <c> ‘d’ it’s\n",
		"cat <<'EOF'\n$ “a” ^\n> <b>\nEOF\n$ echo c":   "$ “a” ^\n> <b>\nc\n",
		"echo 'a\n$ b' $'\\'“c”'":                      "a\n$ b '“c”\n",
		"echo ‘{“id”: 1}’":                             "{\"id\": 1}\n",
		`echo a\\kafka-b 'C:\x\kafka-topics.bat' a^ b`: "a\\kafka-b C:\\x\\kafka-topics.bat a^ b\n",
	} {
		if got := pasted(t, text).Output; got != want {
			t.Errorf("%q printed %q, want %q", text, got, want)
		}
	}
}

func TestLinesAfterAConsoleProducerAreItsInput(t *testing.T) {
	got := pasted(t, `$ bin/kafka-topics.sh --create --topic t
$ bin/kafka-console-producer.sh --topic t \
    --bootstrap-server localhost:9092
>It's my first event
>the "second" | $1
>^C
$ bin/kafka-console-consumer.sh --topic t --from-beginning`).Output
	if !strings.Contains(got, "It's my first event\nthe \"second\" | $1\nProcessed a total of 2") {
		t.Errorf("it printed %q", got)
	}
	if got := pasted(t, "kafka-console-producer.sh --topic t").Output; !strings.Contains(got, "given no input") {
		t.Errorf("with no input it printed %q", got)
	}
}

func TestWhatCannotBePastedNamesItsCause(t *testing.T) {
	for text, want := range map[string]string{
		"echo\nkafka-topics.sh --topic <topic name> --create": "line 2: <topic name> is a placeholder",
		"kafka-topics.sh --create\n  --topic t":               "end the line before it",
		"bin/kafka-server-start.sh config/server.properties":  "already running",
		"docker exec -it kafka bash":                          "no containers",
		"kafka-topics.sh --bootstrap-server $BROKERS --list":  "variables",
	} {
		if err := Check(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gave %v, want %q", text, err, want)
		}
	}
}

func TestHelpKnowsEveryCommandAndVerb(t *testing.T) {
	overview := pasted(t, "help").Output
	for _, c := range shell.Commands {
		flags, _ := c.Syntax()
		if !strings.Contains(overview, c.Program()) || !strings.Contains(pasted(t, "help "+c.Name).Output, flags[0].Name) {
			t.Errorf("help lacks %s or its flags", c.Name)
		}
	}
	for text, want := range map[string]string{
		"help lab kill": "lab kill WHO", "help acks": "(producer, default all)", "help broker.rack": "Refused", "help nope": "is none of",
	} {
		if got := pasted(t, text).Output; !strings.Contains(got, want) {
			t.Errorf("%q printed %q", text, got)
		}
	}
}
