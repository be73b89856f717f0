package client_test

import (
	"encoding/hex"
	"fmt"
	"math"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/glasslog/glasslog/internal/core/client"
	"github.com/glasslog/glasslog/internal/core/proto"
)

// The vectors were computed by Kafka's own murmur2 and partitionForKey.
func TestKeysLandWhereKafkaPutsThem(t *testing.T) {
	data, err := os.ReadFile("testdata/partitioner-vectors.tsv")
	if err != nil {
		t.Fatal(err)
	}
	rows := slices.Collect(strings.Lines(string(data)))[1:]
	equal(t, "vectors", len(rows), 24)
	for _, row := range rows {
		fields := strings.Split(strings.TrimRight(row, "\r\n"), "\t")
		key, err := hex.DecodeString(fields[1])
		if err != nil {
			t.Fatal(err)
		}
		for i, partitions := range []int32{math.MaxInt32, 6, 12, 18, 24} {
			equal(t, fmt.Sprintf("%q of %d", key, partitions), fmt.Sprint(client.PartitionForKey(key, partitions)), fields[5+i])
		}
	}
}

func (f *fake) placements(p *client.Producer, count int, r client.Outgoing) (partitions []int32) {
	r.Topic = "t"
	var deliveries []*client.Delivery
	for range count {
		deliveries = append(deliveries, f.deliver(p, r))
	}
	f.Advance(time.Second)
	for _, d := range deliveries {
		partitions = append(partitions, d.Partition)
	}
	return partitions
}

func TestPartitioners(t *testing.T) {
	key := []byte("order-1001")
	byLength := func(_ string, key, _ []byte, _ int32) int32 { return int32(len(key)) }
	for name, c := range map[string]struct {
		settings string
		custom   client.Partitioner
		record   client.Outgoing
		want     string
	}{
		"key":       {"", nil, client.Outgoing{Key: key}, "[6 6 6 6]"},
		"empty key": {"", nil, client.Outgoing{Key: []byte{}}, "[9 9 9 9]"},
		// The published MurmurHash3 of "hello" is 613153351.
		"murmur3":             {"partitioner.class=murmur3", nil, client.Outgoing{Key: []byte("hello")}, "[7 7 7 7]"},
		"round-robin":         {"partitioner.class=round-robin", nil, client.Outgoing{Key: key}, "[0 1 3 4]"},
		"custom":              {"", byLength, client.Outgoing{Key: key}, "[10 10 10 10]"},
		"custom out of range": {"", byLength, client.Outgoing{Key: make([]byte, 12)}, "[-1 -1 -1 -1]"},
		"explicit":            {"", byLength, client.Outgoing{Key: key, Partition: new(int32(5))}, "[5 5 5 5]"},
	} {
		f, o := newFake(t, 12), options()
		f.partition(2).elect(proto.NoNode)
		o.Partitioner = c.custom
		equal(t, name, fmt.Sprint(f.placements(f.producerWith(c.settings, o), 4, c.record)), c.want)
	}
}

func TestStickyPartitioner(t *testing.T) {
	f := newFake(t, 6)
	f.partition(2).elect(proto.NoNode)
	tiny := f.placements(f.producer(""), 30, client.Outgoing{Value: []byte("x")})
	equal(t, "partitions of 30 tiny records", len(slices.Compact(tiny)), 1)

	large := f.placements(f.producer("partitioner.ignore.keys=true"), 2000, client.Outgoing{Key: []byte("k"), Value: make([]byte, 1024)})
	run := 1
	for i := 1; i < len(large); i, run = i+1, run+1 {
		if large[i] != large[i-1] {
			if run < 16 {
				t.Fatalf("a run of %d records of 1 KB is less than batch.size", run)
			}
			run = 0
		}
	}
	slices.Sort(large)
	equal(t, "partitions used", fmt.Sprint(slices.Compact(large)), "[0 1 3 4 5]")
}
