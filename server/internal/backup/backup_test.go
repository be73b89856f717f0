package backup

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/glasslog/glasslog/internal/core/datadir"
	"github.com/glasslog/glasslog/internal/core/disk"
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/server/client"
	"github.com/glasslog/glasslog/server/internal/loop"
	"github.com/glasslog/glasslog/server/servertest"
)

func TestTransactionsAreWholeOrAbsent(t *testing.T) {
	t.Parallel()
	const writers = 4
	p := at(t, servertest.Start(t, 3).Addrs())
	p.create("t", 3)
	ctx, stop := context.WithCancel(t.Context())
	var all sync.WaitGroup
	defer all.Wait()
	defer stop()
	var committed [writers]atomic.Int64
	for w := range writers {
		producer := p.producer(fmt.Sprint("transactional.id=w", w))
		p.must(producer.InitTransactions(ctx))
		all.Go(func() {
			for n := int64(1); ctx.Err() == nil; n++ {
				err := producer.BeginTransaction()
				for partition := range int32(3) {
					_, sendErr := producer.Send(t.Context(), client.Record{Topic: "t", Partition: &partition, Value: fmt.Appendf(nil, "%d/%d", w, n)})
					err = errors.Join(err, sendErr)
				}
				if err = errors.Join(err, producer.CommitTransaction(t.Context())); err != nil {
					t.Errorf("the backup failed a transaction: %v", err)
					return
				}
				committed[w].Store(n)
			}
		})
	}
	var before [writers]int64
	for w := range writers {
		p.eventually("commits", func() bool { before[w] = committed[w].Load(); return before[w] >= 3 })
	}
	// Many transactions fit between two of the backup's requests.
	p.latency = 30 * time.Millisecond
	file := p.backUp(nil)
	stop()

	later := p.restored(file)
	for w := range writers {
		later.must(later.producer(fmt.Sprint("transactional.id=w", w)).InitTransactions(t.Context())) // which spares the wait for a timeout
	}
	parts := map[string]int{}
	for _, m := range later.read("t") {
		parts[string(m.Value)]++
	}
	for name, count := range parts {
		if count != 3 {
			t.Errorf("transaction %s has %d of its 3 records", name, count)
		}
	}
	for w, n := range before {
		if name := fmt.Sprintf("%d/%d", w, n); parts[name] == 0 {
			t.Errorf("transaction %s was committed before the backup, and is missing", name)
		}
	}
}

func TestAKeyThatIsCompactedDuringTheBackupIsKept(t *testing.T) {
	t.Parallel()
	p := at(t, servertest.Start(t, 1, "log.cleaner.backoff.ms=10").Addrs())
	p.create("t", 1, "cleanup.policy=compact", "segment.ms=1", "min.cleanable.dirty.ratio=0")
	producer, stamp := p.producer(), time.Now()
	write := func(key, value string) {
		stamp = stamp.Add(time.Second) // so that each record has a segment
		p.send(producer, client.Record{Topic: "t", Key: []byte(key), Value: []byte(value), Timestamp: stamp})
	}
	write("key", "old")
	// This fills the first fetch, so that t is read only in the second.
	p.create("a", 1, "max.message.bytes=9000000")
	p.send(p.producer("max.request.size=9000000"), client.Record{Topic: "a", Value: make([]byte, fetchBytes)})

	file := p.backUp(func() {
		write("key", "new")
		write("other", "x")
		p.eventually("compaction", func() bool { return string(p.read("t")[0].Value) == "new" })
	})
	got := p.restored(file).read("t")
	if len(got) != 2 || string(got[0].Value) != "new" || got[0].Offset != 1 {
		t.Errorf("the restored topic has %+v", got)
	}
}

func TestTheClusterChangesDuringTheBackup(t *testing.T) {
	t.Parallel()
	cluster := servertest.Start(t, 3)
	p := at(t, cluster.Addrs())
	producer := p.producer()
	for _, topic := range []string{"big", "emptied", "recreated"} {
		p.create(topic, 1)
		for range 6 {
			p.send(producer, client.Record{Topic: topic, Value: make([]byte, 900_000)})
		}
	}
	file := p.backUp(func() {
		_, err := p.admin.DeleteRecords(t.Context(), client.TopicPartition{Topic: "emptied"}, 6)
		p.must(err)
		p.must(p.admin.DeleteTopic(t.Context(), "recreated"))
		p.create("recreated", 1)
		p.send(p.producer(), client.Record{Topic: "recreated", Value: []byte("second life")})
		big, err := p.admin.Topics(t.Context(), "big")
		p.must(err)
		cluster.Stop(int(big[0].Partitions[0].Leader))
	})
	later := p.restored(file)
	if got := later.read("big"); len(got) != 6 {
		t.Errorf("the topic whose leader stopped has %d records", len(got))
	}
	if got := later.read("recreated"); len(got) != 1 || string(got[0].Value) != "second life" {
		t.Errorf("the topic that was made anew has %d records", len(got))
	}
	later.send(later.producer(), client.Record{Topic: "emptied"})
	if got := later.read("emptied"); len(got) != 1 || got[0].Offset != 6 {
		t.Errorf("the emptied topic should go on at offset 6, and has %d records", len(got))
	}
}

func TestStartUpSettingsStayWithTheTopics(t *testing.T) {
	t.Parallel()
	p := at(t, servertest.Start(t, 1, "log.retention.hours=9000").Addrs())
	p.create("t", 1)
	p.must(p.admin.AlterSettings(t.Context(), client.BrokerResource(1), map[string]string{"log.cleaner.backoff.ms": "77"}))
	file := p.backUp(nil)
	later := p.restored(file)
	for name, of := range map[string]client.Resource{
		"retention.ms=32400000000": client.TopicResource("t"), "log.cleaner.backoff.ms=77": client.BrokerResource(1), "log.cleanup.paused=true": client.ClusterResource(),
	} {
		settings, err := later.admin.Settings(t.Context(), of)
		if name, want, _ := strings.Cut(name, "="); err != nil || settings[name].Value != want {
			t.Errorf("%s is %+v, not %s: %v", name, settings[name], want, err)
		}
	}
	if manifest, err := Check(bytes.NewReader(file)); err != nil || manifest.Brokers[0].StartUp["log.retention.hours"] != "9000" {
		t.Errorf("the manifest is %+v: %v", manifest, err)
	}
}

func TestOnlyAWholeBackupIsRestored(t *testing.T) {
	t.Parallel()
	p := at(t, servertest.Start(t, 1).Addrs())
	p.create("t", 2)
	for partition := range int32(2) {
		p.send(p.producer(), client.Record{Topic: "t", Partition: &partition, Value: []byte("precious")})
	}
	file := p.backUp(nil)
	contents := func(data []byte) (all string, err error) {
		manifest, err := readArchive(bytes.NewReader(data), func(name string, batches []byte) error {
			all += name + string(batches)
			return nil
		})
		return fmt.Sprint(all, manifest), err
	}
	want, err := contents(file)
	p.must(err)
	restore := func(data []byte, files disk.FS) error {
		_, err := Restore(bytes.NewReader(data), files, Target{Node: proto.Node{ID: 1}}, loop.NewRandom())
		return err
	}

	for size := range len(bytes.TrimRight(file, "\x00")) {
		files := disk.NewMemory().Mount()
		err := restore(file[:size], files)
		if left, _ := files.List("."); err == nil || size > 1024 && !errors.Is(err, errCutOff) || len(left) > 0 {
			t.Fatalf("the first %d of %d bytes gave %v, and left %v", size, len(file), err, left)
		}
	}
	for at := range file {
		damaged := slices.Clone(file)
		damaged[at] ^= 1 << (at % 8)
		if got, err := contents(damaged); err == nil && got != want { // tar's padding means nothing
			t.Fatalf("a flipped bit in byte %d went unnoticed", at)
		}
	}

	used := disk.NewMemory().Mount()
	p.must(restore(file, used))
	if err := restore(file, used); err == nil || !strings.Contains(err.Error(), "use an empty one") {
		t.Errorf("a second restore to one directory gave %v", err)
	}
	if _, err := datadir.OpenExisting(used); err != nil {
		t.Errorf("the refused restore harmed the directory: %v", err)
	}
}
