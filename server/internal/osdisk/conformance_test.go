package osdisk

import (
	"errors"
	"io"
	"io/fs"
	"slices"
	"testing"

	"github.com/glasslog/glasslog/internal/core/disk"
)

// fixture is one directory, and a way to mount it again as another process would.
type fixture struct {
	*testing.T
	disk.FS
	mount func() disk.FS
}

func onOS(t *testing.T, descriptors *pool) (f fixture, path string) {
	path = t.TempDir() + "/new/data"
	mount := func() disk.FS {
		files, err := open(path, descriptors)
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = files.(io.Closer).Close() })
		return files
	}
	return fixture{t, mount(), mount}, path
}

func (f fixture) must(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

func (f fixture) wantError(err, want error) {
	f.Helper()
	if !errors.Is(err, want) {
		f.Fatalf("got %v, want %v", err, want)
	}
}

func (f fixture) create(name, text string) disk.File {
	f.Helper()
	file, err := f.Create(name)
	f.must(err)
	f.must(file.Append([]byte(text)))
	return file
}

func (f fixture) wantText(file disk.File, want string) {
	f.Helper()
	got, err := file.Bytes(0, int(file.Size()))
	if f.must(err); string(got) != want {
		f.Fatalf("the file holds %q, want %q", got, want)
	}
	lent := "nothing"
	if f.must(file.Lend(0, len(want), func(data []byte) { lent = string(data) })); lent != want {
		f.Fatalf("the file lends %q, want %q", lent, want)
	}
}

func (f fixture) wantFile(name, want string) {
	f.Helper()
	got, err := disk.ReadFile(f.FS, name)
	if f.must(err); string(got) != want {
		f.Fatalf("%s holds %q, want %q", name, got, want)
	}
}

func second[T any](_ T, err error) error { return err }

// TestConformance holds the two disks to the same behaviour.
func TestConformance(t *testing.T) {
	disks := map[string]func(*testing.T) fixture{
		"memory": func(t *testing.T) fixture {
			m := disk.NewMemory()
			return fixture{t, m.Mount(), m.Mount}
		},
		"os":                     func(t *testing.T) fixture { f, _ := onOS(t, newPool(64)); return f },
		"os with one descriptor": func(t *testing.T) fixture { f, _ := onOS(t, newPool(1)); return f },
	}
	cases := map[string]func(fixture){
		"append, read and truncate": conformData,
		"names":                     conformNames,
		"bad names":                 conformBadNames,
		"handles keep their file":   conformHandles,
		"closed":                    conformClosed,
		"whole files":               conformWholeFiles,
		"lock":                      conformLock,
	}
	for diskName, newDisk := range disks {
		for name, run := range cases {
			t.Run(diskName+"/"+name, func(t *testing.T) { run(newDisk(t)) })
		}
	}
}

func conformData(f fixture) {
	file := f.create("a", "hello")
	f.must(file.Append([]byte(" world")))
	p := make([]byte, 5)
	if n, err := file.ReadAt(p, 3); n != 5 || err != nil || string(p) != "lo wo" {
		f.Fatalf("read %q, %v", p[:n], err)
	}
	if n, err := file.ReadAt(p, 9); string(p[:n]) != "ld" || !errors.Is(err, io.EOF) {
		f.Fatalf("read %q, %v at the end", p[:n], err)
	}
	f.wantError(second(file.ReadAt(p, 99)), io.EOF)
	f.wantError(second(file.Bytes(9, 3)), io.ErrUnexpectedEOF)
	f.wantError(file.Lend(9, 3, nil), io.ErrUnexpectedEOF)
	f.wantError(second(file.Bytes(-1, 1)), io.ErrUnexpectedEOF)
	f.wantError(file.Truncate(12), fs.ErrInvalid)
	held, err := file.Bytes(0, 5)
	f.must(err)
	other, err := f.Open("a")
	f.must(errors.Join(err, file.Truncate(4)))
	f.must(errors.Join(other.Append([]byte("!")), other.Sync(), other.Close()))
	if f.wantText(file, "hell!"); string(held) != "hello" {
		f.Fatalf("bytes read earlier became %q", held)
	}
}

func conformNames(f fixture) {
	f.must(errors.Join(f.Mkdir("d"), f.Mkdir("d"), f.Mkdir("d/sub"), f.Mkdir("e"), f.SyncDir("d"), f.SyncDir(".")))
	f.create("d/z", "123")
	f.create("d/a", "")
	entries, err := f.List("d")
	if want := []disk.Entry{{Name: "a"}, {Name: "sub", IsDir: true}, {Name: "z", Size: 3}}; err != nil || !slices.Equal(entries, want) {
		f.Fatalf("listed %v, %v", entries, err)
	}
	f.wantError(f.Mkdir("d/z"), fs.ErrExist)
	f.wantError(f.Rename("d", "e"), fs.ErrExist)
	if second(f.Create("e")) == nil || second(f.Open("e")) == nil || second(f.List("d/z")) == nil {
		f.Fatal("a file and a directory were taken for each other")
	}
	f.must(errors.Join(f.Rename("d/z", "e/y"), f.Remove("d"), f.Remove("d"), f.Remove("d/a")))
	f.wantFile("e/y", "123")
	for _, err := range []error{
		second(f.Open("d/a")), second(f.Create("d/a")), second(f.List("d")), f.SyncDir("d"), f.Mkdir("d/sub"), f.Rename("d", "e"),
	} {
		f.wantError(err, fs.ErrNotExist)
	}
}

func conformBadNames(f fixture) {
	f.create("a", "kept")
	for _, name := range []string{"", ".", "../outside", "x/../a"} {
		for _, err := range []error{second(f.Create(name)), second(f.Open(name)), f.Remove(name), f.Rename("a", name)} {
			if err == nil {
				f.Fatalf("%q was accepted", name)
			}
		}
	}
	f.wantFile("a", "kept")
}

func conformHandles(f fixture) {
	f.must(errors.Join(f.Mkdir("d"), f.Mkdir("gone")))
	var handles []disk.File
	names := []string{"recreated", "removed", "overwritten", "renamed", "d/moved", "gone/inside"}
	for _, name := range names {
		handles = append(handles, f.create(name, name))
	}
	f.must(errors.Join(f.Remove("removed"), f.Rename("renamed", "overwritten"), f.Rename("d", "e"), f.Remove("gone")))
	f.must(errors.Join(f.Mkdir("d"), f.Mkdir("gone")))
	for _, name := range []string{"recreated", "removed", "renamed", "d/moved", "gone/inside"} {
		f.create(name, "usurper")
	}
	for i, file := range handles {
		f.must(errors.Join(file.Append([]byte("+")), file.Sync()))
		f.wantText(file, names[i]+"+")
		f.must(file.Close())
	}
	f.wantFile("overwritten", "renamed+")
	f.wantFile("e/moved", "d/moved+")
	f.wantFile("recreated", "usurper")
}

func conformClosed(f fixture) {
	file := f.create("a", "x")
	f.must(errors.Join(file.Close(), file.Close()))
	for _, err := range []error{
		file.Append([]byte("y")), file.Sync(), file.Truncate(0), file.Lend(0, 1, nil), second(file.Bytes(0, 1)), second(file.ReadAt(make([]byte, 1), 0)),
	} {
		f.wantError(err, fs.ErrClosed)
	}
	f.wantFile("a", "x")
}

func conformWholeFiles(f fixture) {
	for _, text := range []string{"first", "", "third"} {
		f.must(disk.WriteFile(f.FS, "a", []byte(text)))
		f.wantFile("a", text)
	}
	if entries, err := f.List("."); err != nil || len(entries) != 1 {
		f.Fatalf("listed %v, %v", entries, err)
	}
}

func conformLock(f fixture) {
	lock, err := f.Lock()
	f.must(err)
	f.wantError(second(f.mount().Lock()), disk.ErrLocked)
	f.must(lock.Close())
	lock, err = f.mount().Lock()
	f.must(err)
	f.must(lock.Close())
}
