// Package audit checks a cluster against its promises, while it runs and once it has come to rest.
//
// It keeps its own copy of all that each partition has ever committed, taken from the replicas'
// bytes as their high watermarks pass them. Every replica, and all that a client is told, must
// agree with that copy, unless a rule in excuses.go says that the partition may lose records.
// docs/guarantees.md states the rules.
package audit

import (
	"fmt"

	"github.com/glasslog/glasslog/internal/core/config"
	"github.com/glasslog/glasslog/internal/core/metadata"
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/record"
	"github.com/glasslog/glasslog/internal/core/sim/logindex"
	"github.com/glasslog/glasslog/internal/core/view"
)

// Rule names a promise.
type Rule string

// The rules.
const (
	Bounds     Rule = "bounds"     // log start ≤ last stable offset ≤ high watermark ≤ log end
	Agreement  Rule = "agreement"  // below its watermark, every replica has the same records
	Electable  Rule = "electable"  // a member of the ISR or ELR has all that is committed
	Compaction Rule = "compaction" // only what is superseded or aborted goes, and in a safe order
	Read       Rule = "read"       // a consumer gets what is committed, in order
	Confirmed  Rule = "confirmed"  // a write confirmed under acks=all is committed, at that offset
	Refused    Rule = "refused"    // a write that definitely failed is never committed
	Duplicate  Rule = "duplicate"  // an idempotent write is committed at most once
	Retry      Rule = "retry"      // a leader knows the retry of a batch that it has
	Order      Rule = "order"      // an idempotent producer's confirmed writes keep their order
	Atomicity  Rule = "atomicity"  // a transaction ends the same way everywhere, as its producer was told
	Skipped    Rule = "skipped"    // a consumer passes no record that the log still holds
	Offsets    Rule = "offsets"    // a coordinator's offsets are a replay of its log
	Metadata   Rule = "metadata"   // controllers agree on every change
	Halt       Rule = "halt"       // only a node whose disk has failed or filled ends itself
	Progress   Rule = "progress"   // once faults end, the cluster comes to rest
)

// Violation is a broken promise.
type Violation struct {
	Rule   Rule
	Detail string
}

func (v *Violation) Error() string { return fmt.Sprintf("%s: %s", v.Rule, v.Detail) }

func violation(rule Rule, format string, args ...any) *Violation {
	return &Violation{rule, fmt.Sprintf(format, args...)}
}

// Cluster is what an Auditor looks at.
type Cluster interface {
	// Image is the newest metadata that a controller has had.
	Image() *metadata.Image
	Settings(topic string) config.Layers
	// Replica is a running broker's account of a replica that it has open.
	Replica(proto.NodeID, proto.TopicPartition) (view.Replica, bool)
	Files(proto.NodeID, proto.TopicPartition) *logindex.Index
}

// Auditor watches one cluster. A nil one ignores Observe and Halted.
type Auditor struct {
	cluster    Cluster
	codecs     record.Codecs
	partitions []*partition
	byName     map[proto.TopicPartition]*partition
	history    History
	agreed     map[proto.MetadataOffset]uint32 // a checksum of the image
	badDisks   map[string]bool
	first      *Violation
}

// New returns an auditor for a cluster in which no record has been written.
func New(cluster Cluster, codecs record.Codecs) *Auditor {
	a := &Auditor{
		cluster:  cluster,
		codecs:   codecs,
		byName:   map[proto.TopicPartition]*partition{},
		agreed:   map[proto.MetadataOffset]uint32{},
		badDisks: map[string]bool{},
	}
	a.Follow()
	return a
}

// Take returns the first violation since the last call, or nil.
func (a *Auditor) Take() *Violation {
	v := a.first
	a.first = nil
	return v
}

func (a *Auditor) report(v *Violation) {
	if a.first == nil {
		a.first = v
	}
}
