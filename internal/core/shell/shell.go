// Package shell is Kafka's command-line tools, with their flags and their output.
//
// A command is plain blocking code. It reaches the cluster only through Session.Driver and
// files only through Session.Open, so the same code serves a terminal and the simulator.
// Clients, and whatever their callbacks change, are touched only on the driver's loop.
//
// A command exits with 0, with 1 after any failure, or with 130 if it was interrupted.
package shell

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/glasslog/glasslog/internal/core/client"
	"github.com/glasslog/glasslog/internal/core/config"
	"github.com/glasslog/glasslog/internal/core/host"
	"github.com/glasslog/glasslog/internal/core/record"
)

// Session is all that a command knows of the world.
type Session struct {
	Driver host.Driver
	// Stdin should fail with ErrInterrupted when the user interrupts. Were it to end instead,
	// half a line would pass for a last one.
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	Open           func(name string) (io.ReadCloser, error)
	Codecs         record.Codecs

	// Bootstrap, if set, replaces --bootstrap-server.
	Bootstrap []string
	// Secure, if set, takes the security settings out of a client's, and has the Driver's Env
	// connect with them from then on.
	Secure func(config.Values) (rest config.Values, err error)
	// Prompt says that Stdin is a terminal.
	Prompt bool
	// IdleLimit, unless 0, ends a console consumer that has no --timeout-ms once it has been
	// idle for this long.
	IdleLimit time.Duration
	// Observer may be nil.
	Observer Observer
}

// Observer watches the console clients. It is called on the loop.
type Observer interface {
	// Sending returns the function, or nil, that is to learn what became of the record.
	Sending(client.Outgoing) func(client.Delivery)
	// Received is given the records that are about to be printed.
	Received([]client.Incoming)
}

// Command is one tool.
type Command struct {
	Name    string
	Summary string
	Run     func(s *Session, args []string) (exit int)

	run func(*Session, *options) error
}

// Commands lists the tools.
var Commands = []Command{
	command("topics", "Create, list, describe, grow or delete topics", runTopics),
	command("configs", "Show or change the settings of topics and brokers", runConfigs),
	command("console-producer", "Write each line of standard input to a topic", runProducer),
	command("console-consumer", "Print the records of a topic", runConsumer),
	command("consumer-groups", "List, describe or delete consumer groups, and reset their offsets", runConsumerGroups),
	command("reassign-partitions", "Move partitions between brokers, or change their number of replicas", runReassign),
	command("leader-election", "Elect preferred or unclean leaders", runLeaderElection),
	command("get-offsets", "Show where partitions start or end", runGetOffsets),
	command("delete-records", "Delete the records of partitions below given offsets", runDeleteRecords),
	command("log-dirs", "Show how much disk each replica takes", runLogDirs),
	command("metadata-quorum", "Describe, add or remove controllers, with describe, add-controller or remove-controller", runMetadataQuorum),
	command("dump-log", "Print the batches and records in segment files", runDumpLog),
}

// Find returns the command for a name such as topics, kafka-topics or bin/kafka-topics.sh.
func Find(program string) (Command, bool) {
	name := program[strings.LastIndexAny(program, `/\`)+1:]
	for _, c := range Commands {
		switch name {
		case c.Name, "kafka-" + c.Name, c.Program(), "kafka-" + c.Name + ".bat", "kafka-" + c.Name + ".exe":
			return c, true
		}
	}
	return Command{}, false
}

// ErrInterrupted ends a command quietly. Any error of the driver counts as one.
var ErrInterrupted = errors.New("interrupted")

var (
	// errReported is a failure that the command has already printed.
	errReported = errors.New("failed")
	errHelp     = errors.New("help was asked for")
)

func command(name, summary string, run func(*Session, *options) error) Command {
	return Command{Name: name, Summary: summary, run: run, Run: func(s *Session, args []string) int {
		o := newOptions(args)
		err := run(s, o)
		_, misused := errors.AsType[usageError](err)
		switch {
		case err == nil:
			return 0
		case errors.Is(err, errHelp):
			s.printf("%s: %s.\n\nOptions:\n%s", name, summary, o.help())
			return 0
		case errors.Is(err, ErrInterrupted):
			return 130
		case misused:
			s.warnf("%v\nRun it with --help to see the options.\n", err)
		case !errors.Is(err, errReported):
			s.warnf("%v\n", err)
		}
		return 1
	}}
}

func (s *Session) printf(format string, args ...any) { fmt.Fprintf(s.Stdout, format, args...) }

func (s *Session) warnf(format string, args ...any) { fmt.Fprintf(s.Stderr, format, args...) }

// unworded reports whether err is a failure that a command may still put in its own words.
func unworded(err error) bool {
	_, misused := errors.AsType[usageError](err)
	return err != nil && !misused && !errors.Is(err, ErrInterrupted) && !errors.Is(err, errReported)
}

// await runs start on the loop and returns what it, or a callback, passes to done.
func await[T any](s *Session, start func(env host.Env, done func(T, error))) (T, error) {
	var result T
	var failure error
	err := s.Driver.Await(func(env host.Env, finish func()) {
		start(env, func(value T, err error) {
			result, failure = value, err
			finish()
		})
	})
	if err != nil {
		// The loop may yet write result, so it must not be read.
		var none T
		return none, fmt.Errorf("%w: %w", ErrInterrupted, err)
	}
	return result, failure
}

// wait is await for work without a result.
func (s *Session) wait(start func(env host.Env, finish func())) error {
	if err := s.Driver.Await(start); err != nil {
		return fmt.Errorf("%w: %w", ErrInterrupted, err)
	}
	return nil
}

// excerpt cuts a user's text to a length that suits a message.
func excerpt[T string | []byte](text T) string {
	const most = 1000
	if len(text) > most {
		return strings.ToValidUTF8(string(text[:most]), "") + "..."
	}
	return string(text)
}
