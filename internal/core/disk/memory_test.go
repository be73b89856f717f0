package disk

import (
	"bytes"
	"errors"
	"io/fs"
	"math/rand/v2"
	"strings"
	"testing"
)

func must(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

// durableFile returns a disk on which the file "a" durably holds text.
func durableFile(t *testing.T, text string) (*Memory, File) {
	m := NewMemory()
	must(t, WriteFile(m.Mount(), "a", []byte(text)))
	file, err := m.Mount().Open("a")
	must(t, err)
	return m, file
}

func text(m *Memory, name string) string {
	data, err := ReadFile(m.Peek(), name)
	if err != nil {
		return "(missing)"
	}
	return string(data)
}

func wantText(t *testing.T, m *Memory, name, want string) {
	t.Helper()
	if got := text(m, name); got != want {
		t.Fatalf("%s holds %q, want %q", name, got, want)
	}
}

func TestCrashKeepsTheCacheAndPowerCutLosesIt(t *testing.T) {
	m, file := durableFile(t, "old")
	mount := m.Mount()
	_, err := mount.Lock()
	must(t, err, file.Append([]byte("new")))
	m.Crash()
	if !errors.Is(file.Append(nil), errCrashed) || !errors.Is(mount.Remove("a"), errCrashed) {
		t.Fatal("the dead process can still write")
	}
	_, err = m.Mount().Lock()
	must(t, err)
	if wantText(t, m, "a", "oldnew"); m.DurableSize("a") != 3 || m.Used() != 6 {
		t.Fatalf("%d durable of %d", m.DurableSize("a"), m.Used())
	}
	m.PowerCut(nil)
	if wantText(t, m, "a", "old"); m.Dirty() || m.Used() != 3 {
		t.Fatalf("dirty: %v, used: %d", m.Dirty(), m.Used())
	}
}

func TestPowerCutUndoesWhatWasNotSynced(t *testing.T) {
	for name, change := range map[string]func(FS, File) error{
		"rename":   func(fs FS, _ File) error { return fs.Rename("a", "b") },
		"remove":   func(fs FS, _ File) error { return fs.Remove("a") },
		"truncate": func(_ FS, a File) error { return errors.Join(a.Truncate(1), a.Append([]byte("x"))) },
		"replace": func(fs FS, _ File) error {
			file, err := fs.Create("a")
			return errors.Join(err, file.Append([]byte("x")), file.Sync())
		},
		"mkdir": func(fs FS, _ File) error { return errors.Join(fs.Mkdir("d"), WriteFile(fs, "d/b", []byte("x"))) },
	} {
		t.Run(name, func(t *testing.T) {
			m, file := durableFile(t, "old")
			must(t, change(m.Mount(), file))
			m.PowerCut(nil)
			if entries, _ := m.Peek().List("."); len(entries) != 1 || text(m, "a") != "old" {
				t.Fatalf("left %v, with %q", entries, text(m, "a"))
			}
		})
	}
}

func TestWriteBack(t *testing.T) {
	m, file := durableFile(t, "")
	notices := 0
	m.OnDirty(func() { notices++ })
	must(t, file.Append([]byte("x")), m.Mount().Rename("a", "b"))
	if m.WriteBack(); notices != 1 || m.Dirty() {
		t.Fatalf("%d notices, dirty: %v", notices, m.Dirty())
	}
	must(t, file.Append([]byte("y")))
	if m.PowerCut(nil); notices != 2 {
		t.Fatalf("%d notices", notices)
	}
	wantText(t, m, "b", "x")
}

func TestTornWritesFollowTheSeedAndSpareSyncedBytes(t *testing.T) {
	written := "synced" + strings.Repeat("x", 1000)
	tear := func(seed uint64) string {
		m, file := durableFile(t, "synced")
		payload := []byte(written[6:])
		must(t, file.Append(payload))
		if m.PowerCut(rand.New(rand.NewPCG(seed, 0))); string(payload) != written[6:] {
			t.Fatal("the caller's bytes were changed")
		}
		return text(m, "a")
	}
	kinds := map[[3]bool]bool{}
	for seed := range uint64(100) {
		left := tear(seed)
		if left != tear(seed) || !strings.HasPrefix(left, "synced") {
			t.Fatalf("seed %d left %q", seed, left)
		}
		kinds[[3]bool{len(left) == 6, len(left) == len(written), strings.HasPrefix(written, left)}] = true
	}
	if len(kinds) != 5 {
		t.Fatalf("want nothing, and a part or all, intact or garbled; got %v", kinds)
	}
}

func TestWriteFileIsAtomic(t *testing.T) {
	for seed := range uint64(200) {
		m, _ := durableFile(t, "old")
		left, torn := seed%6, rand.New(rand.NewPCG(seed, 0))
		m.SetFault(func(Op, string) error {
			if left == 0 {
				m.PowerCut(torn)
			}
			left--
			return nil
		})
		err := WriteFile(m.Mount(), "a", []byte("newer"))
		m.PowerCut(torn)
		if got := text(m, "a"); got != "newer" && (got != "old" || err == nil) {
			t.Fatalf("seed %d left %q after %v", seed, got, err)
		}
	}
}

func TestFailedFsyncDropsTheDirtyPages(t *testing.T) {
	m, file := durableFile(t, "a")
	must(t, file.Append([]byte("bb")))
	m.SetFault(func(Op, string) error { return fs.ErrInvalid })
	if err := file.Sync(); !errors.Is(err, fs.ErrInvalid) {
		t.Fatal(err)
	}
	m.SetFault(nil)
	must(t, file.Append([]byte("c")), file.Sync())
	if wantText(t, m, "a", "abbc"); m.DurableSize("a") != 1 {
		t.Fatalf("%d bytes count as durable", m.DurableSize("a"))
	}
	m.PowerCut(nil)
	wantText(t, m, "a", "a\x00\x00c")
}

func TestCapacity(t *testing.T) {
	m, file := durableFile(t, "abc")
	m.SetCapacity(5)
	if err := file.Append([]byte("def")); !errors.Is(err, ErrFull) {
		t.Fatal(err)
	}
	wantText(t, m, "a", "abcde")
	must(t, m.Mount().Remove("a"), WriteFile(m.Mount(), "b", []byte("12345")))
	if err := WriteFile(m.Mount(), "b", []byte("6")); !errors.Is(err, ErrFull) {
		t.Fatal(err)
	}
	wantText(t, m, "b", "12345")
}

func TestPayloadIsShared(t *testing.T) {
	_, file := durableFile(t, "head")
	payload := bytes.Repeat([]byte("x"), 100)
	must(t, file.Append(payload))
	if got, err := file.Bytes(14, 20); err != nil || &got[0] != &payload[10] {
		t.Fatalf("the bytes were copied: %v", err)
	}
}

func TestPeekChangesNothing(t *testing.T) {
	m, _ := durableFile(t, "a")
	m.SetFault(func(op Op, _ string) error { t.Errorf("peeking met the fault: %s", op); return nil })
	file, err := m.Peek().Open("a")
	must(t, err)
	for _, err := range []error{file.Append([]byte("b")), file.Truncate(0), file.Sync(), m.Peek().Remove("a"), m.Peek().Mkdir("d")} {
		if !errors.Is(err, fs.ErrPermission) {
			t.Fatal(err)
		}
	}
	wantText(t, m, "a", "a")
}
