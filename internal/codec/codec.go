// Package codec implements record.Codecs in the framings that Kafka's clients use.
//
// Decompress never produces more than its limit, whatever sizes the data claims. Compress
// gives the same bytes on amd64 and in wasm, because a simulated run depends on their length.
package codec

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"sync"

	"github.com/klauspost/compress/zstd"
	"github.com/pierrec/lz4/v4"

	"github.com/glasslog/glasslog/internal/core/record"
)

// All has every codec. It is safe for concurrent use, and holds no memory while unused.
var All record.Codecs = all{}

type all struct{}

func (all) Compress(c record.Compression, data []byte) ([]byte, error) {
	switch c {
	case record.None:
		return bytes.Clone(data), nil
	case record.Gzip:
		return compressStream(&gzipWriters, data)
	case record.Snappy:
		return compressSnappy(data), nil
	case record.LZ4:
		return compressStream(&lz4Writers, data)
	case record.Zstd:
		encoder := zstdEncoders.Get().(*zstd.Encoder)
		defer zstdEncoders.Put(encoder)
		return encoder.EncodeAll(data, nil), nil
	}
	return nil, fmt.Errorf("unknown %s", c)
}

func (all) Decompress(c record.Compression, data []byte, limit int) ([]byte, error) {
	switch c {
	case record.None:
		return readAtMost(bytes.NewReader(data), limit)
	case record.Gzip:
		return decompressStream(&gzipReaders, data, limit)
	case record.Snappy:
		return decompressSnappy(data, limit)
	case record.LZ4:
		return decompressStream(&lz4Readers, data, limit)
	case record.Zstd:
		return decompressStream(&zstdReaders, data, limit)
	}
	return nil, fmt.Errorf("unknown %s", c)
}

const (
	zstdWindow = 1 << 20
	// A zstd reader allocates the window that a frame asks for. Streaming encoders ask for
	// no more than this up to level 19; the "ultra" levels above it are refused.
	zstdMaxWindow = 8 << 20
)

var (
	gzipWriters = sync.Pool{New: func() any { return gzip.NewWriter(nil) }}
	gzipReaders = sync.Pool{New: func() any { return new(gzip.Reader) }}
	lz4Readers  = sync.Pool{New: func() any { return lz4Reader{lz4.NewReader(nil)} }}
	lz4Writers  = sync.Pool{New: func() any {
		w := lz4.NewWriter(nil)
		must(w.Apply(lz4.BlockSizeOption(lz4.Block64Kb), lz4.ChecksumOption(false)))
		return w
	}}
	zstdEncoders = sync.Pool{New: func() any {
		encoder, err := zstd.NewWriter(nil, zstd.WithEncoderConcurrency(1), zstd.WithEncoderCRC(false),
			zstd.WithWindowSize(zstdWindow), zstd.WithLowerEncoderMem(true))
		must(err)
		return encoder
	}}
	// With a concurrency of 1 a decoder starts no goroutine, so it needs no closing.
	zstdReaders = sync.Pool{New: func() any {
		decoder, err := zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecoderLowmem(true),
			zstd.WithDecoderMaxWindow(zstdMaxWindow))
		must(err)
		return decoder
	}}
)

// must is for constant options, which only a mistake in this file can make invalid.
func must(err error) {
	if err != nil {
		panic(err)
	}
}

type streamWriter interface {
	io.WriteCloser
	Reset(io.Writer)
}

type streamReader interface {
	io.Reader
	Reset(io.Reader) error
}

type lz4Reader struct{ *lz4.Reader }

func (r lz4Reader) Reset(source io.Reader) error {
	r.Reader.Reset(source)
	return nil
}

func compressStream(pool *sync.Pool, data []byte) ([]byte, error) {
	w := pool.Get().(streamWriter)
	var out bytes.Buffer
	w.Reset(&out)
	if _, err := w.Write(data); err != nil {
		return nil, err
	}
	if err := w.Close(); err != nil {
		return nil, err
	}
	pool.Put(w)
	return out.Bytes(), nil
}

func decompressStream(pool *sync.Pool, data []byte, limit int) ([]byte, error) {
	r := pool.Get().(streamReader)
	defer pool.Put(r)
	if err := r.Reset(bytes.NewReader(data)); err != nil {
		return nil, err
	}
	return readAtMost(r, limit)
}

func readAtMost(r io.Reader, limit int) ([]byte, error) {
	out, err := io.ReadAll(io.LimitReader(r, int64(limit)+1))
	if err != nil {
		return nil, err
	}
	if len(out) > limit {
		return nil, errTooLarge(limit)
	}
	return out, nil
}

func errTooLarge(limit int) error {
	return fmt.Errorf("%w: the data expands to more than the limit of %d bytes", record.ErrTooLarge, limit)
}
