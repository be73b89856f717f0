// Package transport carries requests over TCP: Server for the connections that a node accepts,
// in the msgpack protocol or in Kafka's, and Outbound for those that it or a client makes.
//
// Each connection has a goroutine that reads, decodes and checks CRCs, and one that encodes
// and writes. An event loop only ever queues, so no peer, however slow, can hold it up.
package transport

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"time"

	"github.com/glasslog/glasslog/server/internal/wire"
)

const (
	bufferBytes = 32 << 10
	// A peer gets one stall time-out for each chunk of a large frame.
	chunkBytes = 1 << 20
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
