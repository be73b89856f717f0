package clients

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"syscall"
	"testing"
	"time"
)

// process is a client in another program. It gets SIGTERM when its context ends.
type process struct {
	*exec.Cmd
	complaints bytes.Buffer
}

func newProcess(ctx context.Context, command ...string) *process {
	p := &process{Cmd: exec.CommandContext(ctx, command[0], command[1:]...)}
	p.Stderr = &p.complaints
	p.Cancel = func() error { return p.Process.Signal(syscall.SIGTERM) }
	p.WaitDelay = 30 * time.Second
	return p
}

// outcome adds the standard error to a failure. A clean exit after SIGTERM is none.
func (p *process) outcome(err error) error {
	if err == nil || errors.Is(err, context.Canceled) {
		return nil
	}
	return fmt.Errorf("%s: %w\n%s", p, err, &p.complaints)
}

// decode runs the process, and passes on each line of its output as JSON.
func decode[T any](p *process, take func(T)) error {
	output, err := p.StdoutPipe()
	if err == nil {
		err = p.Start()
	}
	if err != nil {
		return err
	}
	for lines := bufio.NewScanner(output); lines.Scan(); {
		var value T
		if bad := json.Unmarshal(lines.Bytes(), &value); bad != nil {
			err = errors.Join(err, fmt.Errorf("%w in %s", bad, lines.Bytes()))
			continue
		}
		take(value)
	}
	_, _ = io.Copy(io.Discard, output) // after a line that is too long, so that Wait can return
	return errors.Join(err, p.outcome(p.Wait()))
}

// script is the command of a driver in another language. It gets the name of a call, and its
// arguments as JSON on standard input. It prints the records that it reads as lines of JSON.
type script []string

type job struct {
	Topic                       topic
	As                          membership
	Codec                       string
	Records, Aborted, Committed []record
	AbortedOffset               int64
	CommittedOffset             int64
}

func (s script) call(ctx context.Context, name string, j job, read func(record)) error {
	input, err := json.Marshal(j)
	if err != nil {
		return err
	}
	p := newProcess(ctx, s...)
	p.Args, p.Stdin = append(p.Args, name), bytes.NewReader(input)
	return decode(p, read)
}

func (s script) createTopic(ctx context.Context, t topic) error {
	return s.call(ctx, "createTopic", job{Topic: t}, nil)
}

func (s script) produce(ctx context.Context, t topic, codec string, records []record) error {
	return s.call(ctx, "produce", job{Topic: t, Codec: codec, Records: records}, nil)
}

func (s script) transact(ctx context.Context, t topic, aborted, committed []record) error {
	j := job{Topic: t, Aborted: aborted, Committed: committed, AbortedOffset: abortedOffset, CommittedOffset: committedOffset}
	return s.call(ctx, "transact", j, nil)
}

func (s script) consume(ctx context.Context, t topic, as membership, read func(record)) error {
	return s.call(ctx, "consume", job{Topic: t, As: as}, read)
}

// kafkaJS has no codec but gzip without plug-ins. Its one assignor has a name of its own, so it
// shares a group with no other client.
func kafkaJS(t *testing.T) library {
	if _, err := os.Stat("node_modules/kafkajs"); err != nil {
		t.Fatalf("kafkajs is missing: run `npm ci` in compat/clients, as `make test` does: %v", err)
	}
	return library{
		name: "kafkajs", driver: script{"node", "drivers/kafkajs.js"}, codecs: []string{"none", "gzip"},
		createsTopics: true, transacts: true, sendsOffsets: true,
		writable: withoutNullHeaders,
	}
}

// withoutNullHeaders is for a producer that throws on one before it sends anything.
func withoutNullHeaders(r record) record {
	r.Headers = slices.DeleteFunc(slices.Clone(r.Headers), func(h header) bool { return h.Value == nil })
	return r
}
