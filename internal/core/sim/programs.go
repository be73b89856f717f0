package sim

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/glasslog/glasslog/internal/core/shell"
	"github.com/glasslog/glasslog/internal/core/sim/script"
)

// wrappers are programs through which tutorials reach Kafka's tools.
var wrappers = []string{"sudo", "sh", "bash", "docker", "docker-compose", "podman", "kubectl"}

// unwrap drops what comes before a Kafka tool in a command such as docker exec.
func unwrap(words []string) []string {
	if !slices.Contains(wrappers, words[0]) {
		return words
	}
	at := slices.IndexFunc(words, func(word string) bool {
		_, found := shell.Find(word)
		return found && strings.Contains(word, "kafka-") || runsClass(word)
	})
	return words[max(0, at):]
}

func runsClass(program string) bool { return strings.HasPrefix(path.Base(program), "kafka-run-class") }

// NotePrefix begins a line in which the lab says how it has read a command.
const NotePrefix = "Note: "

// What tutorials say that Kafka 4, or a lab, would not take.
var (
	toolClasses = map[string]string{"GetOffsetShell": "kafka-get-offsets.sh", "DumpLogSegments": "kafka-dump-log.sh"}
	// oldFlags are by command, or "" for any.
	oldFlags = map[[2]string]string{
		{"", "--zookeeper"}:                   "--bootstrap-server",
		{"console-producer", "--broker-list"}: "--bootstrap-server",
		{"get-offsets", "--broker-list"}:      "--bootstrap-server",
		{"console-consumer", "--whitelist"}:   "--include",
	}
	usualDataDir = regexp.MustCompile(`(?:/tmp/kafka-logs|/tmp/kraft-combined-logs|/var/lib/kafka/data)/`)
)

// modernize gives a command as the lab runs it, with a note on each change that its reader could
// not guess.
func modernize(words []string) (modern, notes []string) {
	switch words = unwrap(words); {
	case len(words) == 1:
	case path.Base(words[0]) == "glasslog":
		if _, ok := shell.Find(words[1]); ok {
			words = words[1:]
		}
	case runsClass(words[0]):
		if program, ok := toolClasses[strings.TrimPrefix(path.Ext(words[1]), ".")]; ok {
			words = append([]string{program}, words[2:]...)
		}
	}
	command, ok := shell.Find(words[0])
	if !ok {
		return words, nil
	}
	modern = slices.Clone(words)
	note := func(format string, args ...any) {
		if text := NotePrefix + fmt.Sprintf(format, args...); !slices.Contains(notes, text) {
			notes = append(notes, text)
		}
	}
	for i, word := range words {
		flag, _, _ := strings.Cut(word, "=")
		if now := cmp.Or(oldFlags[[2]string{command.Name, flag}], oldFlags[[2]string{"", flag}]); now != "" {
			modern[i] = now + word[len(flag):]
			note("%s is from an older Kafka. The lab takes it as %s.", flag, now)
		} else if command.Name == "dump-log" && usualDataDir.MatchString(word) {
			modern[i] = usualDataDir.ReplaceAllString(word, dataRoot+"/1/")
			note("broker N's files are in %s/N here. The lab reads broker 1's.", dataRoot)
		}
	}
	return modern, notes
}

// AwaitsLines reports whether a command, at the head of a pipeline, is a console producer that has
// been given no input. It also gives the command as the lab runs it.
func AwaitsLines(c script.Command) (words []string, awaits bool) {
	words, _ = modernize(c.Args)
	command, _ := shell.Find(words[0])
	return words, command.Name == "console-producer" && c.Here == nil && c.Input == "" && !slices.Contains(words, "--help")
}

// unknownCommand says why a program cannot run, if it is one that tutorials use.
func unknownCommand(name string) error {
	base := path.Base(name)
	switch {
	case strings.HasPrefix(name, "--"):
		return fmt.Errorf("%q is a flag, not a command: end the line before it with \\", name)
	case slices.Contains(wrappers, name):
		return fmt.Errorf("unknown command %q: the lab has no containers or other shells, so give the Kafka command by itself", name)
	case strings.HasPrefix(base, "kafka-server-"), strings.HasPrefix(base, "kafka-storage"), strings.HasPrefix(base, "zookeeper-"):
		return errors.New(base + " is not needed: the lab's cluster is already running, and lab stop and lab start control its brokers")
	}
	return fmt.Errorf("unknown command %q: help lists what a script can use", name)
}
