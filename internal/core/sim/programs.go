package sim

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/glasslog/glasslog/internal/core/shell"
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
		return found && strings.Contains(word, "kafka-")
	})
	return words[max(0, at):]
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
