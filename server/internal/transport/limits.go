package transport

import (
	"runtime"
	"time"

	"github.com/glasslog/glasslog/internal/core/record"
	"github.com/glasslog/glasslog/server/internal/wire"
)

// Limits bound what callers can cost a node.
type Limits struct {
	// Connections is for clients. NodeConnections more are kept for other nodes, and Trial is the
	// time in which a caller past the first limit must show that it is one.
	Connections, NodeConnections int
	Trial                        time.Duration
	// Handshake is the time in which a connection must name its protocol.
	Handshake time.Duration
	// Login is the time in which it must log in, if the node has users. Until then its frames
	// may have LoginBytes, and one address may have Strangers such connections.
	Login                 time.Duration
	LoginBytes, Strangers int
	// Stall is the time in which each MiB of a frame that has begun must arrive, or be read.
	Stall time.Duration
	// Idle is how long a connection may have nothing under way.
	Idle time.Duration

	RequestBytes      int
	DecompressedBytes int // of one batch
	PlainBytes        int // of the records in one response, if they are not raw batches
	// Unpackers is how many produced batches, and how many fetches, are decompressed at once.
	Unpackers int

	// A connection is not read from while it has InFlight requests unanswered, or holds
	// PauseBytes of requests and responses. It is closed if it would hold over ConnectionBytes.
	InFlight        int
	PauseBytes      int
	ConnectionBytes int
	// All connections share NodeBytes, and one waits up to Patience for its share. Each may hold
	// ReservedBytes regardless, which keeps heartbeats and other small requests going.
	NodeBytes     int
	Patience      time.Duration
	ReservedBytes int
}

// LimitsFor gives the limits of a node that may use this much memory, as docs/server.md states them.
func LimitsFor(memory int) Limits {
	return Limits{
		Connections:     min(4096, memory/(512<<10)),
		NodeConnections: min(512, max(32, memory/(4<<20))),
		Trial:           time.Second,
		Handshake:       10 * time.Second,
		Login:           10 * time.Second,
		LoginBytes:      16 << 10,
		Strangers:       min(4096, memory/(512<<10)) / 4,
		Stall:           30 * time.Second,
		Idle:            10 * time.Minute,

		RequestBytes:      min(wire.MaxRequestBytes, memory/16),
		DecompressedBytes: min(record.MaxDecompressed, memory/16),
		PlainBytes:        min(wire.MaxPlainBytes, memory/64),
		Unpackers:         min(runtime.GOMAXPROCS(0), max(1, memory>>30)),

		InFlight:        128,
		PauseBytes:      min(4<<20, memory/32),
		ConnectionBytes: min(256<<20, memory/8),
		NodeBytes:       min(1<<30, memory/4),
		Patience:        5 * time.Second,
		ReservedBytes:   64 << 10,
	}
}

// cappedCodecs decompress no more than limit, whatever their caller would allow.
type cappedCodecs struct {
	record.Codecs
	limit int
}

func (c cappedCodecs) Decompress(compression record.Compression, data []byte, limit int) ([]byte, error) {
	return c.Codecs.Decompress(compression, data, min(limit, c.limit))
}
