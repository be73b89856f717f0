package clients

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/glasslog/glasslog/server/client"
)

func kcat(t *testing.T) library {
	if _, err := exec.LookPath("kcat"); err != nil {
		t.Fatalf("kcat is missing: install the package of that name: %v", err)
	}
	return library{
		name: "kcat", driver: kcatDriver{}, codecs: everyCodec, assignors: bothAssignors, transacts: true,
		// One run gives all its records the same headers and the current time, and empty stands for null.
		writable: func(r record) record {
			r.Timestamp, r.Key, r.Value = 0, nullIfEmpty(r.Key), nullIfEmpty(r.Value)
			r.Headers = []header{{"trace", []byte("a")}, {"trace", []byte("b")}, {"null", nil}}
			return r
		},
	}
}

type kcatDriver struct{ driver }

func newKcat(ctx context.Context, t topic, flags ...string) *process {
	return newProcess(ctx, append([]string{"kcat", "-b", strings.Join(t.Brokers, ",")}, flags...)...)
}

// kcatProducer is for records of one partition, and reads them from the input that it returns.
func kcatProducer(ctx context.Context, t topic, records []record, flags ...string) (*process, io.Reader) {
	flags = append(flags, "-P", "-t", t.Name, "-p", fmt.Sprint(records[0].Partition), "-K", "\t", "-Z")
	for _, h := range records[0].Headers {
		if h.Value != nil {
			h.Key += "=" + string(h.Value)
		}
		flags = append(flags, "-H", h.Key)
	}
	input := &bytes.Buffer{}
	for _, r := range records {
		fmt.Fprintf(input, "%s\t%s\n", r.Key, r.Value)
	}
	return newKcat(ctx, t, flags...), input
}

func (kcatDriver) produce(ctx context.Context, t topic, codec string, records []record) error {
	p, input := kcatProducer(ctx, t, records, "-X", "compression.codec="+codec)
	p.Stdin = input
	return p.outcome(p.Run())
}

// transact relies on kcat to commit at the end of its input, and to abort on a signal.
func (kcatDriver) transact(ctx context.Context, t topic, aborted, committed []record) error {
	p, input := kcatProducer(ctx, t, aborted, "-X", "transactional.id="+t.Name)
	stdin, err := p.StdinPipe()
	if err == nil {
		err = p.Start()
	}
	if err != nil {
		return err
	}
	// It reads in blocks, and dies if the signal finds a record unsent. Empty lines fill the last block.
	_, err = io.Copy(stdin, io.MultiReader(input, strings.NewReader(strings.Repeat("\n", 4096))))
	err = errors.Join(err, untilStored(ctx, t, len(aborted)), p.Process.Signal(syscall.SIGINT), stdin.Close(), p.outcome(p.Wait()))
	if err != nil {
		return err
	}
	p, input = kcatProducer(ctx, t, committed, "-X", "transactional.id="+t.Name)
	p.Stdin = input
	return p.outcome(p.Run())
}

func untilStored(ctx context.Context, t topic, count int) error {
	admin, err := client.NewAdmin(client.Options{Bootstrap: t.Brokers})
	if err != nil {
		return err
	}
	defer admin.Close()
	for ; ; time.Sleep(100 * time.Millisecond) {
		if ends, err := admin.EndOffsets(ctx, t.Name); err != nil || ends[0] >= int64(count) {
			return err
		}
	}
}

// consume reads committed records whether asked to or not, as that is librdkafka's default.
func (kcatDriver) consume(ctx context.Context, t topic, as membership, read func(record)) error {
	flags := []string{"-J", "-u", "-X", "auto.offset.reset=earliest", "-X", "client.id=" + as.Name}
	if as.Assignor == "cooperative-sticky" { // the other is its default
		flags = append(flags, "-X", "partition.assignment.strategy="+as.Assignor)
	}
	type envelope struct {
		Partition    int32
		Offset, Ts   int64
		Key, Payload *string
		Headers      []*string // a name, its value, and so on
	}
	return decode(newKcat(ctx, t, append(flags, "-G", t.Name, t.Name)...), func(e envelope) {
		r := record{Partition: e.Partition, Offset: e.Offset, Timestamp: e.Ts, Key: bytesOf(e.Key), Value: bytesOf(e.Payload)}
		for i := 0; i < len(e.Headers); i += 2 {
			r.Headers = append(r.Headers, header{*e.Headers[i], bytesOf(e.Headers[i+1])})
		}
		read(r)
	})
}

func bytesOf(text *string) []byte {
	if text == nil {
		return nil
	}
	return []byte(*text)
}
