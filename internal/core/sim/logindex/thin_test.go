package logindex

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/glasslog/glasslog/internal/core/disk"
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/record"
)

// A log of one record a batch grows, is synced, rolls, changes its epoch and loses either end.
func TestAThinnedIndexAnswersAsAWholeOne(t *testing.T) {
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	random, memory := rand.New(rand.NewPCG(3, 4)), disk.NewMemory()
	files, x := memory.Mount(), New(memory, proto.TopicPartition{Topic: "t"})
	must(files.Mkdir("t-0"))
	name := func(base int) string { return fmt.Sprintf("t-0/%020d.log", base) }
	var (
		active        disk.File
		bases         []int
		epochs        []record.Epoch // by offset
		durable, size int
		epoch         record.Epoch
		thinned       int
	)
	for round := range 150 {
		switch pick := random.IntN(12); {
		case round == 0, pick == 0 && bases[len(bases)-1] < len(epochs):
			var err error
			active, err = files.Create(name(len(epochs)))
			must(err)
			bases = append(bases, len(epochs))
		case pick == 1 && len(bases) > 3:
			must(files.Remove(name(bases[0])))
			bases = bases[1:]
		case pick == 2:
			keep := random.IntN(len(epochs) - bases[len(bases)-1] + 1)
			must(active.Truncate(int64(keep * size)))
			epochs, epoch = epochs[:bases[len(bases)-1]+keep], epoch+1
			durable = min(durable, len(epochs))
		case pick < 7:
			memory.WriteBack()
			durable = len(epochs)
		}
		for range 1 + random.IntN(600) {
			var builder record.Builder
			builder.Add(record.Record{Value: []byte("v")})
			b, err := builder.Build(record.None, nil)
			must(err)
			b.Stamp(record.Offset(len(epochs)), epoch)
			must(active.Append(b))
			epochs, size = append(epochs, epoch), len(b)
		}
		x.Touch("")
		x.Refresh()

		start, end := bases[0], len(epochs)
		if len(x.batches) < (end-start)/2 {
			thinned++
		}
		var starts []record.EpochStart
		for at := start; at < end; at++ {
			if at == start || epochs[at] != epochs[at-1] {
				starts = append(starts, record.EpochStart{Epoch: epochs[at], Start: record.Offset(at)})
			}
		}
		at := start + random.IntN(end-start)
		got := fmt.Sprint(x.Start(), x.End(), x.Durable(), x.Bytes(), x.Epochs(), x.EpochBefore(record.Offset(at+1)))
		if want := fmt.Sprint(start, end, max(start, durable), (end-start)*size, starts, epochs[at]); got != want {
			t.Fatalf("round %d: got %s, want %s", round, got, want)
		}
		if round%25 > 0 {
			at = max(at, end-keptWhole/2)
		}
		if from := x.From(record.Offset(at)); len(from) != end-at || from[0].BaseOffset() != record.Offset(at) {
			t.Fatalf("round %d: %d batches from offset %d of %d", round, len(from), at, end)
		}
	}
	if thinned < 20 {
		t.Errorf("the index was thin in only %d rounds", thinned)
	}
}
