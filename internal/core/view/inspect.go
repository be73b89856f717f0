package view

import (
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/record"
)

// Row is a stored record with its batch's particulars. Its texts are cut to suit a screen.
type Row struct {
	Record
	AtMs     int64    // its timestamp, on the run's clock
	Bytes    int      // of its key and value
	Headers  []string // as NAME=VALUE
	Producer record.ProducerID
	Sequence int64
}

// Query asks for a Page.
type Query struct {
	proto.TopicPartition
	// Broker, if it has no replica, stands for the leader or, without one, the first replica.
	Broker proto.NodeID
	// Offset is where the page begins or, if Backward, what it ends before.
	Offset   record.Offset
	Backward bool
	Count    int
	// Text, if set, must occur in a record's key, value or headers, in any letter case.
	Text string
}

// Page is some of a replica's records.
type Page struct {
	Broker     proto.NodeID
	Start, End record.Offset // of the log
	// From and Until bound the offsets that were searched. A search gives up after a while.
	From, Until record.Offset
	Rows        []Row
}

// Sample is a run's figures at one moment. All are totals so far, but for those that say otherwise.
type Sample struct {
	AtMs                   int64
	Sent, Acked, Processed int64
	// Timed counts the confirmations whose times, from send to outcome, add up to LatencyMicros.
	Timed, LatencyMicros int64
	// These are the highest since the sample before. Lag counts offsets from the groups' commits up
	// to the high watermarks, and Unread those from the running consumers' positions.
	SlowestMicros, Lag, Unread int64
}
