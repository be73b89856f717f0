package logindex

import (
	"fmt"
	"testing"

	"github.com/glasslog/glasslog/internal/core/disk"
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/record"
)

func TestIndexFollowsTheFiles(t *testing.T) {
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	batch := func(offset record.Offset, epoch record.Epoch) record.Batch {
		var builder record.Builder
		builder.Add(record.Record{Value: []byte("v")})
		b, err := builder.Build(record.None, nil)
		must(err)
		b.Stamp(offset, epoch)
		return b
	}
	memory := disk.NewMemory()
	files, x := memory.Mount(), New(memory, proto.TopicPartition{Topic: "t"})
	expect := func(want string) {
		t.Helper()
		x.Touch("")
		x.Refresh()
		if got := fmt.Sprintf("%d..%d durable %d epochs %v", x.Start(), x.End(), x.Durable(), x.Epochs()); got != want {
			t.Fatalf("got %s, want %s", got, want)
		}
	}
	expect("0..0 durable 0 epochs []")

	must(files.Mkdir("t-0"))
	first, err := files.Create("t-0/00000000000000000000.log")
	must(err)
	must(first.Append(batch(0, 0)))
	memory.WriteBack()
	must(first.Append(batch(1, 0)))
	expect("0..2 durable 1 epochs [{0 0}]")

	// Cut and rewritten to the same size between two looks.
	must(first.Truncate(first.Size() / 2))
	must(first.Append(batch(1, 3)))
	expect("0..2 durable 1 epochs [{0 0} {3 1}]")

	second, err := files.Create("t-0/00000000000000000002.log")
	must(err)
	must(second.Append(batch(2, 3)))
	must(second.Append(batch(3, 3)[:record.HeaderSize+1]))
	memory.WriteBack()
	expect("0..3 durable 3 epochs [{0 0} {3 1}]")

	must(files.Remove("t-0/00000000000000000000.log"))
	expect("2..3 durable 3 epochs [{3 2}]")

	// Compaction puts a file in a segment's place, and the start moves.
	cleaned, err := files.Create("t-0/00000000000000000002.cleaned")
	must(err)
	must(cleaned.Append(batch(2, 4)))
	must(cleaned.Append(batch(5, 4)))
	must(files.Rename("t-0/00000000000000000002.cleaned", "t-0/00000000000000000002.log"))
	bounds, err := files.Create("t-0/bounds")
	must(err)
	must(bounds.Append([]byte(`{"version":1,"start":4}`)))
	memory.WriteBack()
	x.Touch("00000000000000000002.cleaned")
	expect("4..6 durable 6 epochs [{4 2}]")

	must(files.Remove("t-0"))
	expect("0..0 durable 0 epochs []")
}
