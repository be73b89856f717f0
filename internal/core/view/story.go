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

// Finding says that the ledger has found records of one partition with a fate, one after another.
// It can stand among the typed events, but is no part of the trace.
type Finding struct {
	Serial        int // from 1
	After         int // how many typed events came before it
	AtMs, UntilMs int64
	Fate          Fate
	Partition     proto.TopicPartition
	Count         int64
	Leader        proto.NodeID // when it began
	// Who is the consumer that repeated them or, unless it is in a Group, skipped them.
	Who, Group string
	// Example is one of them, whose story is kept. Amended means that it no longer has the fate.
	Example RecordRef
	Amended bool
}

// Kind makes a Finding an event.
func (f Finding) Kind() string { return "records_" + string(f.Fate) }

// Act is a kind of Step.
type Act uint8

// The acts.
const (
	Handed    Act = iota // by the application Who, to its producer
	Shipped              // by Who, to Broker, with Acks
	Appended             // by Broker, as the leader
	Copied               // by Broker, as a follower
	Confirmed            // to Who, while Holders had it
	Refused              // Who was told that it is not stored
	InDoubt              // Who will never learn whether it is stored
	Read                 // by Who, for Group
	Handled              // by Who, for Group
	Committed            // Group's offset passed it, and is now To
	Rewound              // Group's offset came back to To, which is not past it
	Truncated            // by Broker, to match its leader
	Erased               // from Broker's page cache, by a power cut
	Destroyed            // with Broker's disk
	Deleted              // by Broker, as retention, a request or a reassignment asked
	Found                // by the ledger, with a Fate
)

// Step is one thing that happened to a record. Like a Finding, it can stand among the typed events.
type Step struct {
	AtMs       int64
	After      int // how many typed events came before it
	Act        Act
	Who, Group string
	Acks       string
	Broker     proto.NodeID
	Holders    []proto.NodeID
	Partition  proto.TopicPartition
	Offset, To record.Offset
	Epoch      record.Epoch
	Fate       Fate
	// Times counts this act: shipments since the record was handed over, a group's reads and
	// handlings, or else all of the record's.
	Times int
	// Uncommitted says that a group reads an offset again, and has not committed past it.
	Uncommitted bool
	// Outside says that a commit came from no member of the group.
	Outside bool
}

// Kind makes a Step an event.
func (Step) Kind() string { return "record_step" }

// Story is all that is known of one record.
type Story struct {
	Ref      RecordRef
	Row      *Row // its content, unless no disk holds it
	Followed bool // the ledger knows it
	Steps    []Step
	Partial  bool // some of its steps are no longer kept
	// The rest is as it stands now.
	Fates     []Fate
	Copies    []Copy
	Compacted bool // that is why it has no copy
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
