package datadir

import (
	"errors"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/glasslog/glasslog/internal/core/disk"
)

func random(seed uint64) *rand.Rand { return rand.New(rand.NewPCG(seed, 0)) }

func TestFormatsOnceAndLocks(t *testing.T) {
	m := disk.NewMemory()
	first, err := Open(m.Mount(), 1, random(1))
	if err != nil {
		t.Fatal(err)
	}
	if _, err := Open(m.Mount(), 1, random(2)); !errors.Is(err, disk.ErrLocked) {
		t.Fatalf("a second process got %v", err)
	}
	m.PowerCut(nil)
	for range 2 {
		again, err := Open(m.Mount(), 1, random(3))
		if err != nil || again.ID != first.ID || again.ID.IsZero() || again.Close() != nil {
			t.Fatalf("reopened as %+v, %v; first was %s", again, err, first.ID)
		}
	}
}

func TestWhatADirectoryMayHold(t *testing.T) {
	const id = `"directory_id": "AQAAAAAAAAAAAAAAAAAAAA"`
	for _, c := range []struct{ name, text, refusal string }{
		{"lost+found", "", ""},
		{".lock", "", ""},
		{"format.json.tmp", `{"vers`, ""},
		{"format.json", "\uFEFF{\r\n\"version\": 1, \"node_id\": 1,\r\n" + id + "}\r\n", ""},
		{"notes.txt", "mine", `holds "notes.txt" but no format.json`},
		{"format.json", `{"node_id": "one", "version": 2}`, "format version 2"},
		{"format.json", `{"version": 1, "node_id": 2, ` + id + `}`, "belongs to node 2, not to node 1"},
		{"format.json", `{"version": 1, ` + id + `}`, "needs a version and a node_id"},
		{"format.json", `{"version": 1, "node_id": 1}`, "directory_id"},
		{"format.json", ``, "format.json is damaged"},
	} {
		files := disk.NewMemory().Mount()
		if err := disk.WriteFile(files, c.name, []byte(c.text)); err != nil {
			t.Fatal(err)
		}
		_, err := Open(files, 1, random(1))
		if (err == nil) != (c.refusal == "") || err != nil && !strings.Contains(err.Error(), c.refusal) {
			t.Errorf("%s with %q gave %v, want %q", c.name, c.text, err, c.refusal)
		}
		if err == nil {
			continue
		}
		entries, _ := files.List(".")
		data, _ := disk.ReadFile(files, c.name)
		if _, err := files.Lock(); err != nil || len(entries) != 1 || string(data) != c.text {
			t.Errorf("refusing %q left %v, and the lock gave %v", c.text, entries, err)
		}
	}
}
