package backup

import (
	"bytes"
	"context"
	"io"
	"strings"
	"testing"
	"time"

	core "github.com/glasslog/glasslog/internal/core/client"
	"github.com/glasslog/glasslog/internal/core/host"
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/server"
	"github.com/glasslog/glasslog/server/client"
	"github.com/glasslog/glasslog/server/internal/loop"
	"github.com/glasslog/glasslog/server/internal/osdisk"
)

const testPatience = 90 * time.Second

// place is a running cluster. It is a Cluster whose every request takes latency longer.
type place struct {
	t         *testing.T
	addresses []string
	admin     *client.Admin
	loop      *loop.Loop
	machine   *core.Admin
	latency   time.Duration
}

func at(t *testing.T, addresses []string) *place {
	p := &place{t: t, addresses: addresses, loop: loop.New(loop.Options{})}
	t.Cleanup(p.loop.Close)
	var err error
	p.admin, err = client.NewAdmin(p.options())
	p.must(err)
	t.Cleanup(p.admin.Close)
	return p
}

func (p *place) Await(start func(host.Env, *core.Admin, func())) error {
	return p.loop.Await(func(env host.Env, finish func()) {
		if p.machine == nil {
			p.machine = core.NewAdmin(env, core.Options{Bootstrap: p.addresses}, testPatience)
		}
		env.After(p.latency, func() { start(env, p.machine, finish) })
	})
}

func (p *place) must(err error) {
	p.t.Helper()
	if err != nil {
		p.t.Fatal(err)
	}
}

func valuesOf(settings []string) map[string]string {
	values := map[string]string{}
	for _, setting := range settings {
		name, value, _ := strings.Cut(setting, "=")
		values[name] = value
	}
	return values
}

func (p *place) options(settings ...string) client.Options {
	return client.Options{Bootstrap: p.addresses, Settings: valuesOf(settings)}
}

func (p *place) producer(settings ...string) *client.Producer {
	producer, err := client.NewProducer(p.options(append(settings, "linger.ms=0")...))
	p.must(err)
	p.t.Cleanup(func() { _ = producer.Close(p.t.Context()) }) // the context has ended, so it does not wait
	return producer
}

func (p *place) create(topic string, partitions int32, settings ...string) {
	p.t.Helper()
	p.must(p.admin.CreateTopic(p.t.Context(), client.NewTopic{Name: topic, Partitions: partitions, Settings: valuesOf(settings)}))
}

func (p *place) send(producer *client.Producer, r client.Record) {
	p.t.Helper()
	_, err := producer.Send(p.t.Context(), r)
	p.must(err)
}

func (p *place) eventually(what string, holds func() bool) {
	p.t.Helper()
	poll := time.NewTicker(10 * time.Millisecond)
	defer poll.Stop()
	for deadline := time.Now().Add(testPatience); !holds(); <-poll.C {
		if time.Now().After(deadline) {
			p.t.Fatalf("gave up waiting for %s", what)
		}
	}
}

// read returns a topic's committed records. It cannot get past a transaction that is never ended.
func (p *place) read(topic string) (messages []client.Message) {
	p.t.Helper()
	ends, err := p.admin.EndOffsets(p.t.Context(), topic)
	p.must(err)
	consumer, err := client.NewConsumer(p.options("isolation.level=read_committed", "auto.offset.reset=earliest", "fetch.max.wait.ms=10"))
	p.must(err)
	defer consumer.Close()
	p.must(consumer.AssignTopic(p.t.Context(), topic))
	p.eventually("the end of "+topic, func() bool {
		ctx, cancel := context.WithTimeout(p.t.Context(), 20*time.Millisecond)
		defer cancel()
		some, err := consumer.Poll(ctx)
		if messages = append(messages, some...); ctx.Err() == nil {
			p.must(err)
		}
		positions, err := consumer.Positions(p.t.Context())
		p.must(err)
		for partition, position := range positions {
			if position < ends[partition.Partition] {
				return false
			}
		}
		return true
	})
	return messages
}

// backUp calls midway once, after the first fetch.
func (p *place) backUp(midway func()) []byte {
	p.t.Helper()
	var file bytes.Buffer
	_, err := Write(p, &file, func(int64) {
		if midway != nil {
			midway()
			midway = nil
		}
	})
	p.must(err)
	return file.Bytes()
}

// restored starts a single node from a backup.
func (p *place) restored(file []byte, settings ...string) *place {
	p.t.Helper()
	dir := p.t.TempDir()
	files, err := osdisk.Open(dir)
	p.must(err)
	_, err = Restore(bytes.NewReader(file), files, Target{Node: proto.Node{ID: 1}}, loop.NewRandom())
	p.must(err)
	p.must(files.(io.Closer).Close())
	node, err := server.Start(p.t.Context(), server.Options{DataDir: dir, Listen: "127.0.0.1:0", Config: valuesOf(settings)})
	p.must(err)
	p.t.Cleanup(func() { p.must(node.Close()) })
	p.must(node.WaitReady(p.t.Context()))
	return at(p.t, node.Addrs())
}
