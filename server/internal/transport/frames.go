// Package transport carries requests over TCP: Server for the connections that a node accepts,
// in the msgpack protocol or in Kafka's, and Outbound for those that it or a client makes.
//
// Each connection has a goroutine that reads, decodes and checks CRCs, and one that encodes
// and writes. An event loop only ever queues, so no peer, however slow, can hold it up.
package transport

import (
	"bufio"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"time"

	"github.com/glasslog/glasslog/internal/core/disk"
	"github.com/glasslog/glasslog/server/internal/wire"
)

const (
	bufferBytes = 32 << 10
	// A peer gets one stall time-out for each chunk of a large frame.
	chunkBytes = 1 << 20
	// A span below this is cheaper to copy along with its header than to send on its own.
	minSendfileBytes = 16 << 10
	// A span that must be copied goes in steps that stay in a core's cache.
	copyBytes = 256 << 10
)

// violation is a fault of the peer that ends its connection, and that it should be told of.
type violation struct{ error }

func violationf(format string, args ...any) error { return violation{fmt.Errorf(format, args...)} }

// frameReader cuts a stream into frames.
type frameReader struct {
	socket net.Conn
	buffer *bufio.Reader
	limit  int
	stall  time.Duration
	// reserve, if set, is asked before memory is taken for a frame.
	reserve func(bytes int) error
	// mayBorrow, if set, says whether the next frame may lie in the arena.
	mayBorrow func() bool
	largest   int // of the frames that arrived whole
}

func newFrameReader(socket net.Conn, limit int, stall time.Duration) *frameReader {
	return &frameReader{socket: socket, buffer: bufio.NewReaderSize(socket, bufferBytes), limit: limit, stall: stall}
}

// next returns a frame, with its loan if it has one. It gives io.EOF only between frames.
func (r *frameReader) next() (frame []byte, lent *loan, err error) {
	size, err := r.size()
	if err != nil {
		return nil, nil, err
	}
	// A length is only a claim, so memory is granted in step with what the peer has really
	// sent. A steady stream of large frames is still read with no copy.
	for len(frame) < size {
		grown := min(size, max(2*bufferBytes, 2*r.largest, 4*len(frame)))
		if r.reserve != nil {
			if err := r.reserve(grown - len(frame)); err != nil {
				return nil, nil, err
			}
		}
		var larger []byte
		if grown == size && size >= minLoanBytes && r.mayBorrow != nil && r.mayBorrow() {
			lent = sharedArena().borrow(size)
		}
		if lent != nil {
			larger = lent.bytes
		} else {
			larger = make([]byte, grown)
		}
		if err := r.fill(larger[copy(larger, frame):]); err != nil {
			lent.repay()
			return nil, nil, err
		}
		frame = larger
	}
	r.largest = max(r.largest, size)
	return frame, lent, nil
}

func (r *frameReader) size() (int, error) {
	if _, err := r.buffer.Peek(1); err != nil {
		return 0, err
	}
	var prefix [wire.PrefixSize]byte
	if err := r.fill(prefix[:]); err != nil {
		return 0, err
	}
	claimed := binary.BigEndian.Uint32(prefix[:])
	if int64(claimed) > int64(r.limit) {
		return 0, violationf("a frame of %d bytes is above the limit of %d", claimed, r.limit)
	}
	return int(claimed), nil
}

func (r *frameReader) fill(p []byte) error {
	if len(p) <= r.buffer.Buffered() {
		_, err := io.ReadFull(r.buffer, p)
		return err
	}
	for len(p) > 0 {
		_ = r.socket.SetReadDeadline(time.Now().Add(r.stall)) // a dead socket fails the read
		n, err := io.ReadFull(r.buffer, p[:min(len(p), chunkBytes)])
		switch {
		case errors.Is(err, os.ErrDeadlineExceeded):
			return violationf("the rest of a frame did not arrive within %s", r.stall)
		case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
			return violationf("the connection ended inside a frame")
		case err != nil:
			return err
		}
		p = p[n:]
	}
	return r.socket.SetReadDeadline(time.Time{})
}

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
