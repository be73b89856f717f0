package client_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/glasslog/glasslog/internal/core/client"
	"github.com/glasslog/glasslog/internal/core/clustertest"
	"github.com/glasslog/glasslog/internal/core/config"
	"github.com/glasslog/glasslog/internal/core/host"
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/record"
)

// groupLab is a simulated cluster with topic t, and an admin that looks at group g. The group's
// coordinator is broker 1 at first.
type groupLab struct {
	*clustertest.Cluster
	t       *testing.T
	admin   *client.Admin
	readers []*reader
}

func newGroupLab(t *testing.T, seed uint64, topicFlags string) *groupLab {
	g := &groupLab{t: t, Cluster: clustertest.New(t, seed, "lab cluster\n"+
		"kafka-topics.sh --create --topic __consumer_offsets --replica-assignment 1:2:3\n"+
		"kafka-topics.sh --create --topic t "+topicFlags)}
	g.Do(func(env host.Env) { g.admin = client.NewAdmin(env, g.options(), time.Minute) })
	return g
}

func (g *groupLab) options() client.Options {
	return client.Options{Bootstrap: []string{g.Lab.Address(1), g.Lab.Address(2), g.Lab.Address(3)}}
}

func (g *groupLab) write(count int, flags string) {
	g.t.Helper()
	g.Run(fmt.Sprintf("lab produce p --topic t --count %d %s\nlab until client.p.up == 0", count, flags))
}

func (g *groupLab) count(kind string) int64 {
	g.t.Helper()
	n, err := g.Lab.Figure("events." + kind)
	if err != nil {
		g.t.Fatal(err)
	}
	return n
}

func (g *groupLab) nowMs() int64 { return g.Lab.Result().SimMs }

func askGroup[R proto.Response](g *groupLab, request proto.Request) (response R) {
	g.t.Helper()
	answered := false
	g.Do(func(host.Env) {
		client.AskCoordinator(g.admin, "g", request, func(r R, err error) {
			if response, answered = r, true; err != nil {
				g.t.Error(err)
			}
		})
	})
	g.Until(func() bool { return answered })
	return response
}

// committed is the group's offset in t-0.
func (g *groupLab) committed() record.Offset {
	g.t.Helper()
	return askGroup[*proto.OffsetFetchResponse](g, &proto.OffsetFetchRequest{Group: "g", Partitions: []proto.TopicPartition{partitionOfT(0)}}).Partitions[0].Offset
}

func (g *groupLab) describe() proto.DescribedGroup {
	g.t.Helper()
	return askGroup[*proto.DescribeGroupsResponse](g, &proto.DescribeGroupsRequest{Groups: []string{"g"}}).Groups[0]
}

func (g *groupLab) want(what string, got, want any) {
	g.t.Helper()
	if fmt.Sprint(got) != fmt.Sprint(want) {
		g.t.Fatalf("%s: got %v, want %v", what, got, want)
	}
}

func partitionOfT(n int32) proto.TopicPartition {
	return proto.TopicPartition{Topic: "t", Partition: n}
}

// reader is a consumer in a process of its own, named as its client id.
type reader struct {
	*client.Consumer
	g       *groupLab
	do      func(func(host.Env))
	heard   []string // by its listener
	read    []string // values
	errs    []error  // of its polls
	looping bool
	// onRevoked, if set, runs inside the listener.
	onRevoked func(done func())
}

// assigned returns a consumer of group g that has not subscribed.
func (g *groupLab) assigned(name string, pairs ...string) *reader {
	g.t.Helper()
	values := config.Values{"group.id": "g", "client.id": name, "auto.offset.reset": "earliest"}
	for _, pair := range pairs {
		key, value, _ := strings.Cut(pair, "=")
		values[key] = value
	}
	checked, err := config.NewConsumer(values)
	if err != nil {
		g.t.Fatal(err)
	}
	r := &reader{g: g, do: g.Lab.Probe(name)}
	r.do(func(env host.Env) { r.Consumer = client.NewConsumer(env, checked, g.options()) })
	g.readers = append(g.readers, r)
	return r
}

func (g *groupLab) member(name string, pairs ...string) *reader {
	g.t.Helper()
	r := g.assigned(name, pairs...)
	r.subscribe("t")
	return r
}

func (r *reader) subscribe(topics ...string) {
	note := func(what string) func([]proto.TopicPartition, func()) {
		return func(partitions []proto.TopicPartition, done func()) {
			if r.heard = append(r.heard, fmt.Sprint(what, partitions)); what == "revoked" && r.onRevoked != nil {
				r.onRevoked(done)
			} else {
				done()
			}
		}
	}
	r.do(func(host.Env) {
		r.Subscribe(topics, client.Listener{Assigned: note("assigned"), Revoked: note("revoked"), Lost: note("lost")})
	})
}

func (r *reader) keep(records []client.Incoming, err error) {
	for _, record := range records {
		r.read = append(r.read, string(record.Value))
	}
	if err != nil {
		r.errs = append(r.errs, err)
	}
}

// loop polls over and over, until a poll fails.
func (r *reader) loop() *reader {
	var next func()
	next = func() {
		r.Poll(time.Second, func(records []client.Incoming, err error) {
			if r.keep(records, err); err == nil && r.looping {
				next()
			}
		})
	}
	r.looping = true
	r.do(func(host.Env) { next() })
	return r
}

func (r *reader) await(start func(done func(error))) (err error) {
	r.g.t.Helper()
	ended := false
	r.do(func(host.Env) { start(func(e error) { err, ended = e, true }) })
	r.g.Until(func() bool { return ended })
	return err
}

// poll returns how many records one poll gave.
func (r *reader) poll(timeout time.Duration) int {
	r.g.t.Helper()
	before := len(r.read)
	_ = r.await(func(done func(error)) {
		r.Poll(timeout, func(records []client.Incoming, err error) {
			r.keep(records, err)
			done(nil)
		})
	})
	return len(r.read) - before
}

func (r *reader) commit(offsets ...proto.Commit) error {
	r.g.t.Helper()
	return r.await(func(done func(error)) { r.CommitSync(offsets, done) })
}

func (r *reader) close() {
	r.g.t.Helper()
	r.looping = false
	_ = r.await(func(done func(error)) { r.Close(func() { done(nil) }) })
}

func (r *reader) kill() { r.do(func(env host.Env) { env.Halt(errors.New("killed")) }) }

func commitAt(offset record.Offset) proto.Commit {
	return proto.Commit{TopicPartition: partitionOfT(0), Offset: offset}
}

// settle waits until the readers own the partitions between them, each at least one.
func (g *groupLab) settle(partitions int, readers ...*reader) {
	g.t.Helper()
	g.Until(func() bool {
		var owned []proto.TopicPartition
		for _, r := range readers {
			if len(r.Assignment()) == 0 || r.Membership().Generation != readers[0].Membership().Generation {
				return false
			}
			owned = append(owned, r.Assignment()...)
		}
		slices.SortFunc(owned, proto.ComparePartitions)
		if len(slices.Compact(slices.Clone(owned))) != len(owned) {
			g.t.Fatalf("a partition has two owners in one generation: %v", owned)
		}
		return len(owned) == partitions
	})
	g.Run("lab wait 100ms")
}
