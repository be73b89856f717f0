package osdisk

import (
	"errors"
	"io"
	"io/fs"
	"net"
	"os"
	"slices"
	"sync"
	"sync/atomic"
	"syscall"
	"time"
)

// handle is a disk.File. Any of its methods may overlap any other.
type handle struct {
	node   *node
	name   string // as opened
	closed atomic.Bool
}

func (h *handle) fail(op string, err error) error {
	return &fs.PathError{Op: op, Path: h.name, Err: err}
}

// use lends a descriptor to work. It also fails if the handle was closed meanwhile, because the
// owner may by then have cut the file and written other bytes in the same place.
func (h *handle) use(op string, work func(*os.File) error) error {
	if h.closed.Load() {
		return h.fail(op, fs.ErrClosed)
	}
	file, err := h.node.borrow()
	if err != nil {
		return err
	}
	err = work(file)
	h.node.giveBack()
	if h.closed.Load() {
		return h.fail(op, fs.ErrClosed)
	}
	return translate(err)
}

func (h *handle) ReadAt(p []byte, pos int64) (n int, err error) {
	err = h.use("read", func(file *os.File) (err error) {
		n, err = file.ReadAt(p, pos)
		return err
	})
	h.node.dir.meter.read.Add(int64(n))
	return n, err
}

func (h *handle) checkRange(op string, pos int64, n int) error {
	if pos < 0 || n < 0 || int64(n) > h.Size()-pos {
		return h.fail(op, io.ErrUnexpectedEOF)
	}
	return nil
}

func (h *handle) Bytes(pos int64, n int) ([]byte, error) {
	if err := h.checkRange("read", pos, n); err != nil {
		return nil, err
	}
	return h.readFull(make([]byte, n), pos)
}

func (h *handle) readFull(data []byte, pos int64) ([]byte, error) {
	if _, err := h.ReadAt(data, pos); errors.Is(err, io.EOF) {
		return nil, h.fail("read", io.ErrUnexpectedEOF)
	} else if err != nil {
		return nil, err
	}
	return data, nil
}

// lentBytes holds a batch of the default max.message.bytes.
const lentBytes = 1<<20 + 4<<10

var lentBuffers = sync.Pool{New: func() any { return new([lentBytes]byte) }}

func (h *handle) Lend(pos int64, n int, use func([]byte)) error {
	if err := h.checkRange("read", pos, n); err != nil {
		return err
	}
	buffer := lentBuffers.Get().(*[lentBytes]byte)
	defer lentBuffers.Put(buffer)
	data, err := h.readFull(slices.Grow(buffer[:0], n)[:n], pos)
	if err == nil {
		use(data)
	}
	return err
}

func (h *handle) Append(p []byte) error {
	h.node.writing.Lock()
	defer h.node.writing.Unlock()
	return h.use("append", func(file *os.File) error {
		n, err := file.Write(p)
		h.node.size.Add(int64(n))
		return err
	})
}

func (h *handle) Truncate(size int64) error {
	h.node.writing.Lock()
	defer h.node.writing.Unlock()
	return h.use("truncate", func(file *os.File) error {
		if size < 0 || size > h.Size() {
			return h.fail("truncate", fs.ErrInvalid)
		}
		err := file.Truncate(size)
		if err == nil {
			h.node.size.Store(size)
		}
		return err
	})
}

func (h *handle) Size() int64 { return h.node.size.Load() }

func (h *handle) Sync() error {
	defer h.node.dir.pool.slowTurn()()
	defer h.node.dir.meter.synced(time.Now())
	return h.use("sync", (*os.File).Sync)
}

func (h *handle) Close() error {
	if h.closed.Swap(true) {
		return nil
	}
	return h.node.dropHandle()
}

// SendTo writes n bytes from pos to w, by sendfile if w is a *net.TCPConn. The kernel may read
// those bytes after SendTo returns, so send only what will not be truncated. After an error
// part of them may have been written.
func (h *handle) SendTo(w io.Writer, pos int64, n int) error {
	if err := h.checkRange("send", pos, n); err != nil {
		return err
	}
	conn, isTCP := w.(*net.TCPConn)
	if !isTCP {
		_, err := io.CopyN(w, io.NewSectionReader(h, pos, int64(n)), int64(n))
		return err
	}
	raw, err := conn.SyscallConn()
	if err != nil {
		return err
	}
	end := pos + int64(n)
	var sendErr error
	// The descriptor is borrowed for each call, so a slow reader holds none while it is awaited.
	err = raw.Write(func(socket uintptr) (finished bool) {
		for sendErr = nil; pos < end && (sendErr == nil || errors.Is(sendErr, syscall.EINTR)); {
			sendErr = h.use("send", func(file *os.File) error {
				sent, err := sendfile(socket, file, pos, int(end-pos))
				pos += int64(sent)
				return err
			})
		}
		if pos == end && (errors.Is(sendErr, syscall.EINTR) || errors.Is(sendErr, syscall.EAGAIN)) {
			sendErr = nil
		}
		return !errors.Is(sendErr, syscall.EAGAIN)
	})
	if err != nil {
		return err
	}
	return sendErr
}

// sendfile leaves the descriptor's own position alone. On macOS it may send a part and also fail.
func sendfile(socket uintptr, file *os.File, pos int64, n int) (sent int, err error) {
	sent, err = syscall.Sendfile(int(socket), int(file.Fd()), &pos, n)
	if sent == 0 && err == nil {
		err = io.ErrUnexpectedEOF
	}
	return max(sent, 0), os.NewSyscallError("sendfile", err)
}
