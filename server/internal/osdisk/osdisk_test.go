package osdisk

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"net"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/glasslog/glasslog/internal/core/disk"
)

func TestThousandsOfFilesWithinTheLimitOnOpenFiles(t *testing.T) {
	descriptors := newPool(512)
	f, _ := onOS(t, descriptors)
	var limit syscall.Rlimit
	f.must(syscall.Getrlimit(syscall.RLIMIT_NOFILE, &limit))
	f.must(syscall.Setrlimit(syscall.RLIMIT_NOFILE, &syscall.Rlimit{Cur: min(1024, limit.Max), Max: limit.Max}))
	defer func() { f.must(syscall.Setrlimit(syscall.RLIMIT_NOFILE, &limit)) }()
	files := make([]disk.File, 4000)
	for i := range files {
		files[i] = f.create(fmt.Sprint(i), fmt.Sprint(i))
	}
	for i, file := range files {
		f.must(file.Append([]byte("+")))
		f.wantText(file, fmt.Sprint(i, "+"))
	}
	for _, file := range files {
		f.must(file.Close())
	}
	if descriptors.open != 0 {
		t.Fatalf("%d descriptors are left", descriptors.open)
	}
}

func TestHandleRefusesAFileThatAnotherProgramPutInItsPlace(t *testing.T) {
	f, path := onOS(t, newPool(1))
	file := f.create("a", "ours")
	f.create("b", "takes the descriptor")
	f.must(os.WriteFile(path+"/new", []byte("them"), 0o600))
	f.must(os.Rename(path+"/new", path+"/a"))
	f.wantError(second(file.Bytes(0, 4)), errReplaced)
	f.wantError(file.Append([]byte("x")), errReplaced)
}

func TestLinksDoNotLeadOutside(t *testing.T) {
	f, path := onOS(t, newPool(8))
	outside := t.TempDir()
	f.must(os.Symlink(outside, path+"/link"))
	f.must(os.Symlink(filepath.Join(outside, "lock"), filepath.Join(path, disk.LockName)))
	if second(f.Create("link/a")) == nil || f.Mkdir("link/d") == nil || second(f.Lock()) == nil {
		t.Fatal("a link was followed")
	}
	if entries, err := os.ReadDir(outside); err != nil || len(entries) != 0 {
		t.Fatalf("outside: %v, %v", entries, err)
	}
}

func TestNoSpaceIsErrFull(t *testing.T) {
	err := translate(&fs.PathError{Op: "write", Path: "orders-0/x.log", Err: syscall.ENOSPC})
	if !errors.Is(err, disk.ErrFull) || !strings.Contains(err.Error(), "orders-0/x.log") {
		t.Fatal(err)
	}
}

func (f fixture) socketPair() (sender, receiver net.Conn) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	f.must(err)
	defer listener.Close()
	sender, err = net.Dial("tcp", listener.Addr().String())
	f.must(err)
	receiver, err = listener.Accept()
	f.must(err)
	f.Cleanup(func() { _, _ = sender.Close(), receiver.Close() })
	f.must(sender.(*net.TCPConn).SetWriteBuffer(64 << 10))
	return sender, receiver
}

func noise(size int) []byte {
	data := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data)
	return data
}

func TestSendToBesideReadsAppendsAndEviction(t *testing.T) {
	f, _ := onOS(t, newPool(1))
	data := noise(4 << 20)
	file, other := f.create("a", string(data)).(*handle), f.create("b", "")
	var group sync.WaitGroup
	report := func(err error) {
		if err != nil {
			t.Error(err)
		}
	}
	for i := range 4 {
		sender, receiver := f.socketPair()
		var w io.Writer = sender
		if i == 0 {
			w = struct{ io.Writer }{sender} // As under TLS.
		}
		want := data[i*1001 : len(data)-i]
		group.Go(func() { report(errors.Join(file.SendTo(w, int64(i*1001), len(want)), sender.Close())) })
		group.Go(func() {
			if got, err := io.ReadAll(receiver); err != nil || !bytes.Equal(got, want) {
				t.Errorf("received %d bytes that differ from the %d sent: %v", len(got), len(want), err)
			}
		})
	}
	group.Go(func() {
		for range 300 {
			report(errors.Join(file.Append([]byte("x")), other.Append([]byte("y")), second(file.Bytes(5, 5))))
		}
	})
	group.Wait()
	f.wantText(file, string(data)+strings.Repeat("x", 300))
}

func TestSendToEndsWhenItsFileIsClosedOrCut(t *testing.T) {
	for want, interrupt := range map[error]func(*handle) error{
		fs.ErrClosed:        (*handle).Close,
		io.ErrUnexpectedEOF: func(h *handle) error { return h.Truncate(0) },
	} {
		f, _ := onOS(t, newPool(8))
		file := f.create("a", string(noise(16<<20))).(*handle)
		sender, receiver := f.socketPair()
		result := make(chan error)
		go func() {
			err := file.SendTo(sender, 0, 16<<20)
			result <- errors.Join(err, sender.Close())
		}()
		f.must(second(receiver.Read(make([]byte, 1))))
		f.must(interrupt(file))
		f.must(second(io.Copy(io.Discard, receiver)))
		f.wantError(<-result, want)
	}
}
