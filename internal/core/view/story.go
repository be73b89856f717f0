package view

import (
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/record"
)

// Fate is what can go wrong with a record. Each is spelt as the ledger's figure.
type Fate string

// The fates.
const (
	Lost       Fate = "lost"
	Duplicated Fate = "duplicated"
	Repeated   Fate = "repeated"
	Skipped    Fate = "skipped"
)

// Finding says that the ledger has found more records of one partition with a fate. It can stand
// among the typed events, but is no part of the trace.
type Finding struct {
	Serial    int // from 1
	After     int // how many typed events came before it
	AtMs      int64
	Fate      Fate
	Partition proto.TopicPartition
	Count     int64
	// Example is the first of them. The other fields are about it, and are zero where unknown.
	Example RecordRef
	// Who is the client that last sent it or, if it is repeated, processed it, and First the one
	// that did so before, or else the same. For a skipped record Who is the group or lone consumer.
	Who, First      string
	LastMs, FirstMs int64
	// Again means that an application sent it more than once or, if it is repeated, that it was
	// read at another offset this time.
	Again bool
}

// Kind makes a Finding an event.
func (f Finding) Kind() string { return "records_" + string(f.Fate) }

// Act is a kind of Step.
type Act uint8

// The acts.
const (
	Sent       Act = iota // by Who, with Acks
	Confirmed             // at Offset
	Processed             // by Who, for Group
	Found                 // by the ledger: see Finding
	LeftBehind            // when it was found lost, Broker still held it at Offset
	Truncated             // from Offset, by Broker
)

// Step is one thing that happened to a record.
type Step struct {
	AtMs       int64
	Act        Act
	Who, Group string
	Acks       string
	Broker     proto.NodeID
	Partition  int32
	Offset     record.Offset
	Fate       Fate
	Finding    int // a Serial
}

// Story is all that is known of one record.
type Story struct {
	Row      *Row   // its content, unless no disk holds it
	Followed bool   // the ledger knows it
	Steps    []Step // old ones may be gone
	// The rest is as it stands now.
	Confirmed, Lost, Duplicated bool
	Copies                      []Copy
	Commits                     []Commit
}

// Copy is a record on one broker's disk.
type Copy struct {
	RecordRef
	Broker        proto.NodeID
	Leader, Up    bool
	Synced        bool
	Visible       bool // the live leader has it below its high watermark
	Aborted, Open bool
}

// Commit is a group's committed offset in the partition of a record that the leader holds.
type Commit struct {
	Group string
	Position
	Of record.Offset // the record's
}

// Row is a stored record with its batch's particulars. Its texts are cut to suit a screen.
type Row struct {
	Record
	AtMs          int64 // its timestamp, on the run's clock
	KeyBytes      int
	ValueBytes    int
	Headers       []string // as NAME=VALUE
	Producer      record.ProducerID
	Sequence      int64
	Transactional bool
}

// Page is some of a replica's records.
type Page struct {
	Broker     proto.NodeID
	Start, End record.Offset
	Rows       []Row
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
