// Package view is a read-only picture of a cluster, for any UI. A picture shares nothing
// that the engine will change, and its size does not grow with the length of a log.
package view

import (
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/record"
)

// Cluster is one moment of a run.
type Cluster struct {
	AtMs      int64
	Processes []Process // controllers, then brokers, then clients
	Topics    []Topic   // by name
	Groups    []Group   // by name
	Messages  []Message
	Flows     []Flow
	Links     []LinkFault
	Ledger    Ledger
}

// Role is what a process does.
type Role string

// The roles.
const (
	Controller Role = "controller"
	Broker     Role = "broker"
	Producer   Role = "producer"
	Consumer   Role = "consumer"
)

// State is whether a process runs and, if not, why.
type State string

// The states.
const (
	Running  State = "running"
	Starting State = "starting"
	Stopping State = "stopping"
	Stopped  State = "stopped"
	Killed   State = "killed"
	PowerCut State = "powercut"
	Wiped    State = "wiped"
	Frozen   State = "frozen"
	Halted   State = "halted"
	Finished State = "finished" // a client that has done its work
	// Unreachable is a real node that gives no answer, for a reason and since a time not known.
	Unreachable State = "unreachable"
)

// Process is a node or a client. Name is the one that lab commands take.
type Process struct {
	Name     string
	Role     Role
	State    State
	SinceMs  int64
	Isolated bool
	Fenced   bool       // brokers
	Active   bool       // controllers
	Topic    string     // clients
	Acks     string     // producers
	Group    string     // consumers
	Reading  []Position // consumers
}

// Position is the next offset that a consumer will be given.
type Position struct {
	proto.TopicPartition
	Offset record.Offset
}

// Topic is a topic and its partitions, in order.
type Topic struct {
	Name       string
	Partitions []Partition
}

// Partition is the controller's word on a partition, with each replica's own state.
type Partition struct {
	proto.TopicPartition
	Leader      proto.NodeID
	LeaderEpoch record.Epoch
	ISR         []proto.NodeID
	ELR         []proto.NodeID
	MinISR      int
	// HighWatermark is the leader's or, without a live leader, the highest of any replica.
	HighWatermark record.Offset
	Replicas      []Replica // by broker id, so that rows stay put during elections
	// Unstable says that an open transaction keeps the leader's LastStable below the watermark.
	Unstable bool
	// From and Until bound the offsets whose records the picture includes.
	From, Until record.Offset
}

// Replica is one broker's copy of a partition. For a broker that is down it is what its
// disk holds.
type Replica struct {
	TopicID       proto.UUID // as its running broker has it
	Broker        proto.NodeID
	Start, End    record.Offset
	HighWatermark record.Offset // as this replica knows it
	LastStable    record.Offset // where a read_committed consumer stops
	Synced        record.Offset // what a power cut would leave
	Cleaned       record.Offset // how far compaction has come
	Bytes         int64
	Epochs        []record.EpochStart
	Records       []Record    // those inside the Window
	Stragglers    []Straggler // on a leader
	// Unread counts the offsets at its end whose records a real cluster's picture cannot vouch for.
	Unread  record.Offset
	Unknown bool // its broker, a real one, has not told its figures
}

// Straggler is a follower in the ISR that has been behind for a second or more. Its leader drops
// it once that is longer than the limit.
type Straggler struct {
	Broker            proto.NodeID
	BehindMs, LimitMs int64
}

// Record is one stored record. Key and Value are cut to a length that suits a screen.
type Record struct {
	Offset    record.Offset
	Epoch     record.Epoch
	Key       string
	HasKey    bool
	Value     string
	Confirmed bool // its producer was told that it is stored
	Lost      bool // confirmed, and missing from the leader's log
	Marker    bool // it ends a transaction, and has no key or value
	Aborted   bool // it belongs to an aborted transaction, or is the marker of one
	Tombstone bool
	// ID is the ledger's name for it, such as shop-12. Only the lab's clients give one.
	ID         string
	Open       bool // its transaction has not ended
	Duplicated bool // the leader has it at more than one offset
}

// Message is a request or reply on its way.
type Message struct {
	From, To  string
	API       string
	Reply     bool
	Records   bool // it carries records
	Held      bool
	SentMs    int64
	ArrivesMs int64
	Percent   int // of the way that it has come; most messages take less than a millisecond
}

// Flow is a link that has just delivered records. It outlasts their message, which at normal
// speed is too quick to see.
type Flow struct{ From, To string }

// LinkFault is a fault on one direction of a link.
type LinkFault struct {
	From, To string
	Held     bool
	API      string // if set, only its messages are held
	DelayMs  int64
}

// Ledger is what became of the records that were sent. docs/lab.md defines each figure.
type Ledger struct {
	Sent                int64 `json:"sent"`
	Acked               int64 `json:"acked"`
	Failed              int64 `json:"failed"`
	Unknown             int64 `json:"unknown"`
	Pending             int64 `json:"pending"`
	Lost                int64 `json:"lost"`
	Unavailable         int64 `json:"unavailable"`
	Duplicated          int64 `json:"duplicated"`
	Reordered           int64 `json:"reordered"`
	Processed           int64 `json:"processed"`
	ProcessedOutOfOrder int64 `json:"processed_out_of_order"`
	Repeated            int64 `json:"repeated"`
	Skipped             int64 `json:"skipped"`
	Aborted             int64 `json:"aborted"`
	ProcessedAborted    int64 `json:"processed_aborted"`
}
