package recovery

import (
	"context"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/glasslog/glasslog/internal/core/config"
	"github.com/glasslog/glasslog/internal/core/datadir"
	"github.com/glasslog/glasslog/internal/core/disk"
	"github.com/glasslog/glasslog/internal/core/metadata"
	"github.com/glasslog/glasslog/server/client"
	"github.com/glasslog/glasslog/server/internal/loop"
	"github.com/glasslog/glasslog/server/internal/node"
	"github.com/glasslog/glasslog/server/internal/osdisk"
)

const patience = 90 * time.Second

// rig is controllers 1 to 3, which are brokers too, and broker 4.
type rig struct {
	t         *testing.T
	root      string
	addresses []string
	nodes     map[int]*node.Group
}

func newRig(t *testing.T) *rig {
	r := &rig{t: t, root: t.TempDir(), nodes: map[int]*node.Group{}}
	// Below the range that the system hands out, so that nothing takes a port while its node is down.
	for port := 10_000 + os.Getpid()%100*20; len(r.addresses) < 4; port++ {
		if listener, err := net.Listen("tcp", fmt.Sprint("127.0.0.1:", port)); err == nil {
			r.addresses = append(r.addresses, listener.Addr().String())
			listener.Close()
		}
	}
	t.Cleanup(func() {
		for _, n := range r.nodes {
			_ = n.Kill() // the test has looked at those that were to halt
		}
	})
	return r
}

func (r *rig) must(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
}

func (r *rig) dir(id int) string { return filepath.Join(r.root, fmt.Sprint(id)) }

func (r *rig) launch(id int, dir string) {
	r.t.Helper()
	options := node.Options{
		DataDir: dir, NodeID: id, Listen: r.addresses[id-1], Peers: map[int]string{1: r.addresses[0], 2: r.addresses[1], 3: r.addresses[2]},
		Config: map[string]string{"log.retention.check.interval.ms": "10"},
	}
	if id == 4 {
		options.Roles = []string{"broker"}
	}
	var err error
	r.nodes[id], err = node.Start(r.t.Context(), options, nil)
	r.must(err)
}

func (r *rig) start(ids ...int) {
	r.t.Helper()
	for _, id := range ids {
		r.launch(id, r.dir(id))
	}
	ctx, cancel := context.WithTimeout(r.t.Context(), patience)
	defer cancel()
	for _, id := range ids {
		r.must(r.nodes[id].WaitReady(ctx))
	}
}

func (r *rig) admin() *client.Admin {
	admin, err := client.NewAdmin(client.Options{Bootstrap: r.addresses})
	r.must(err)
	r.t.Cleanup(admin.Close)
	return admin
}

func (r *rig) create(topic string, settings map[string]string, replicas ...int32) {
	r.t.Helper()
	r.must(r.admin().CreateTopic(r.t.Context(), client.NewTopic{Name: topic, ReplicationFactor: 1, Settings: settings}))
	r.move(topic, replicas...)
}

func (r *rig) move(topic string, replicas ...int32) {
	r.t.Helper()
	admin := r.admin()
	r.must(admin.Reassign(r.t.Context(), topic, 0, replicas))
	r.eventually("the move of "+topic, func() bool {
		topics, err := admin.Topics(r.t.Context(), topic)
		return err == nil && slices.Equal(topics[0].Partitions[0].Replicas, replicas) && len(topics[0].Partitions[0].ISR) == len(replicas)
	})
}

func (r *rig) send(topic string, age time.Duration) int64 {
	r.t.Helper()
	producer, err := client.NewProducer(client.Options{Bootstrap: r.addresses})
	r.must(err)
	defer producer.Close(r.t.Context())
	receipt, err := producer.Send(r.t.Context(), client.Record{Topic: topic, Value: []byte("in " + topic), Timestamp: time.Now().Add(-age)})
	r.must(err)
	return receipt.Offset
}

func (r *rig) eventually(what string, holds func() bool) {
	r.t.Helper()
	poll := time.NewTicker(10 * time.Millisecond)
	defer poll.Stop()
	for deadline := time.Now().Add(patience); !holds(); <-poll.C {
		if time.Now().After(deadline) {
			r.t.Fatalf("gave up waiting for %s", what)
		}
	}
}

func (r *rig) with(path string, work func(*datadir.Dir)) {
	r.t.Helper()
	files, err := osdisk.Open(path)
	r.must(err)
	defer files.(io.Closer).Close()
	dir, err := datadir.OpenExisting(files)
	r.must(err)
	defer dir.Close()
	work(dir)
}

func (r *rig) refused(err error, why string) {
	r.t.Helper()
	if err == nil || !strings.Contains(err.Error(), why) {
		r.t.Errorf("got %v, want an error with %q", err, why)
	}
}

func TestASurvivorThatMissedChangesDestroysNothing(t *testing.T) {
	r := newRig(t)
	r.start(1, 2, 3, 4)
	ctx, admin := t.Context(), r.admin()
	r.create("behind", map[string]string{"unclean.leader.election.enable": "true"}, 1, 4)
	r.create("moved", nil, 2)
	r.create("lengthened", map[string]string{"retention.ms": "60000"}, 4)
	r.send("behind", 0)
	r.send("moved", 0)
	r.must(admin.CreateTopic(ctx, client.NewTopic{Name: "last-heard"}))
	r.eventually("node 1 to have all that", func() bool {
		log, _ := os.ReadFile(filepath.Join(r.dir(1), "__metadata", "quorum.log")) // it is there by now
		return strings.Contains(string(log), "last-heard")
	})

	// Node 1 dies believing that it is in sync for "behind", and misses all of this.
	r.must(r.nodes[1].Kill())
	admin = r.admin()
	r.eventually("node 1 to be fenced", func() bool {
		brokers, err := admin.Brokers(ctx)
		return err == nil && brokers[1] == ""
	})
	r.send("behind", 0)
	r.move("moved", 4)
	r.must(admin.AlterSettings(ctx, client.TopicResource("lengthened"), map[string]string{"retention.ms": "-1"}))
	r.create("unheard", nil, 4)
	r.send("unheard", 0)
	r.send("lengthened", time.Hour)
	r.must(r.nodes[4].Close())
	var truth *metadata.Image
	for _, id := range []int{2, 3} {
		r.must(r.nodes[id].Kill())
		r.must(os.Rename(r.dir(id), r.dir(id)+"-lost"))
	}
	r.with(r.dir(2)+"-lost", func(dir *datadir.Dir) {
		stored, err := readLog(dir.FS)
		r.must(err)
		truth, err = replay(stored)
		r.must(err)
	})

	var recovered []byte
	r.with(r.dir(1), func(dir *datadir.Dir) {
		plan, err := Lead(dir, loop.NewRandom(), time.Now())
		r.must(err)
		if plan.Image.Topic("unheard") != nil {
			t.Fatal("the survivor is not stale")
		}
		if plan.Image.ProducerIDs.Next <= truth.ProducerIDs.Next || plan.New.Offset <= plan.Old.Offset+1000 ||
			plan.Image.Topic("behind").Partitions[0].LeaderEpoch <= truth.Topic("behind").Partitions[0].LeaderEpoch {
			t.Error("producer ids or epochs that the survivor missed would be used again")
		}
		// An attempt that is cut short is taken up under the same id.
		r.must(disk.WriteFile(dir.FS, FileName, plan.encoded))
		again, err := Lead(dir, loop.NewRandom(), time.Now())
		if r.must(err); again.New.ClusterID != plan.New.ClusterID {
			t.Error("the second attempt drew another cluster id")
		}
		r.must(again.Execute())
		_, err = Lead(dir, loop.NewRandom(), time.Now())
		r.refused(err, "only voter")
		recovered = plan.encoded
	})
	r.with(r.dir(4), func(dir *datadir.Dir) {
		_, err := Lead(dir, loop.NewRandom(), time.Now())
		r.refused(err, "takes --join")
		_, err = Join(dir, recovered[:len(recovered)-1])
		r.refused(err, "not a sound copy")
		plan, err := Join(dir, recovered)
		r.must(err)
		r.must(plan.Execute())
		_, err = Join(dir, recovered)
		r.refused(err, "already")
	})

	// The old majority comes back before its replacements.
	r.start(1)
	for _, id := range []int{2, 3} {
		r.launch(id, r.dir(id)+"-lost")
	}
	for _, id := range []int{2, 3} {
		<-r.nodes[id].Done()
		r.refused(r.nodes[id].Close(), "recovered without this directory")
	}
	r.start(2, 3, 4)

	if offset := r.send("behind", 0); offset != 2 {
		t.Errorf("the next offset is %d, so the survivor's shorter log has won", offset)
	}
	r.send("lengthened", time.Hour)
	admin = r.admin()
	start := func() int64 {
		starts, err := admin.StartOffsets(ctx, "lengthened")
		r.must(err)
		return starts[0]
	}
	if start() != 0 {
		t.Error("a stale retention.ms has deleted records")
	}
	for _, topic := range []string{"moved", "unheard"} {
		kept, _ := filepath.Glob(filepath.Join(r.dir(4), topic+"-0.*-stray", "*.log")) // the pattern is sound
		if len(kept) != 1 {
			t.Fatalf("the log of %s was not set aside", topic)
		} else if data, err := os.ReadFile(kept[0]); err != nil || !strings.Contains(string(data), "in "+topic) {
			t.Errorf("%s lacks its record: %v", kept[0], err)
		}
	}
	r.must(admin.AlterSettings(ctx, client.ClusterResource(), nil, config.PauseSetting))
	r.eventually("retention, once cleanup is resumed", func() bool { return start() > 0 })
}
