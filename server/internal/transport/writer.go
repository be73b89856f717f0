package transport

import (
	"cmp"
	"errors"
	"io"
	"net"
	"os"
	"time"

	"github.com/glasslog/glasslog/internal/core/disk"
	"github.com/glasslog/glasslog/server/internal/wire"
)

const (
	// A span below this is cheaper to copy along with its header than to send on its own.
	minSendfileBytes = 16 << 10
	// A span that must be copied goes in steps that stay in a core's cache.
	copyBytes = 256 << 10
)

// frameWriter gathers frames, so that those which are ready together share a system call.
type frameWriter struct {
	socket  net.Conn
	stall   time.Duration
	encoder wire.Encoder
	buffer  []byte      // copies of small pieces
	pieces  net.Buffers // what to send, in order, before buffer[sealed:]
	sealed  int
}

// rangeSender is a file that can send part of itself without a copy.
type rangeSender interface {
	SendTo(w io.Writer, pos int64, n int) error
}

// write queues a frame, and sends what is queued if that is much.
func (w *frameWriter) write(frame wire.Encoded) error {
	defer w.encoder.Release()
	if len(frame.Head) < bufferBytes {
		w.buffer = append(w.buffer, frame.Head...)
	} else {
		// The encoder may reuse the head, so it cannot wait.
		w.borrow(frame.Head)
		if err := w.flush(); err != nil {
			return err
		}
	}
	for _, batches := range frame.Batches {
		w.borrow(batches.Bytes)
		if err := w.writeSpan(batches.Span); err != nil {
			return err
		}
	}
	if len(w.buffer) >= bufferBytes {
		return w.flush()
	}
	return nil
}

// borrow queues bytes that stay unchanged until the next flush.
func (w *frameWriter) borrow(p []byte) {
	if len(p) == 0 {
		return
	}
	if w.sealed < len(w.buffer) {
		w.pieces = append(w.pieces, w.buffer[w.sealed:])
		w.sealed = len(w.buffer)
	}
	w.pieces = append(w.pieces, p)
}

func (w *frameWriter) writeSpan(span disk.Span) error {
	sender, direct := span.File.(rangeSender)
	switch {
	case span.Len == 0:
		return nil
	case span.Len < minSendfileBytes:
		if len(w.buffer) >= bufferBytes {
			if err := w.flush(); err != nil {
				return err
			}
		}
		return span.File.Lend(span.Pos, span.Len, func(data []byte) { w.buffer = append(w.buffer, data...) })
	case span.Volatile || !direct:
		return inSteps(span, copyBytes, func(pos int64, n int) (err error) {
			unread := span.File.Lend(pos, n, func(data []byte) {
				w.borrow(data)
				err = w.flush()
			})
			return cmp.Or(unread, err)
		})
	}
	if err := w.flush(); err != nil {
		return err
	}
	return inSteps(span, chunkBytes, func(pos int64, n int) error {
		w.extendDeadline()
		return sender.SendTo(w.socket, pos, n)
	})
}

func inSteps(span disk.Span, step int, send func(pos int64, n int) error) (err error) {
	for done := 0; done < span.Len && err == nil; done += step {
		err = send(span.Pos+int64(done), min(step, span.Len-done))
	}
	return err
}

func (w *frameWriter) flush() error {
	left := append(w.pieces, w.buffer[w.sealed:]) //nolint:gocritic // pieces is reset below
	if len(w.pieces) == 0 && len(w.buffer) == 0 {
		return nil
	}
	defer func() {
		clear(w.pieces)
		w.pieces, w.buffer, w.sealed = w.pieces[:0], w.buffer[:0], 0
	}()
	for {
		w.extendDeadline()
		n, err := left.WriteTo(w.socket)
		if !errors.Is(err, os.ErrDeadlineExceeded) || n < chunkBytes {
			return err
		}
	}
}

func (w *frameWriter) extendDeadline() {
	_ = w.socket.SetWriteDeadline(time.Now().Add(w.stall)) // a dead socket fails the write
}
