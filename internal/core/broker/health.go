package broker

import (
	"github.com/glasslog/glasslog/internal/core/group"
	"github.com/glasslog/glasslog/internal/core/metadata"
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/replica"
)

// Standing says that a broker is ready, or what keeps it from that.
type Standing uint8

// The standings.
const (
	Listing     Standing = iota // its directory
	Registering                 // no controller has accepted it yet
	Recovering                  // its logs
	Fenced
	InService
	CutOff // no heartbeat has been answered for a session
	Stopping
)

// Health is how a broker stands.
type Health struct {
	Standing Standing
	// Failure is why the latest request to the controllers failed, or nil if it did not.
	Failure               error
	OpenLogs, OpeningLogs int
	Safe                  bool // durability=safe
}

// HealthOf takes constant time. Like the others here it changes nothing, and is no method, so
// that a program which never asks does not carry it.
func HealthOf(b *Broker) Health {
	m := &b.membership
	h := Health{Failure: m.failure, Safe: b.settings.Safe}
	if b.replicas != nil {
		h.OpenLogs, h.OpeningLogs = replica.CountLogs(b.replicas)
	}
	switch {
	case b.Ready():
		h.Standing = InService
	case b.stopped || m.leaving != nil:
		h.Standing = Stopping
	case b.replicas == nil:
		h.Standing = Listing
	case m.epoch == proto.NoBrokerEpoch:
		h.Standing = Registering
	case !b.serving && h.OpeningLogs > 0:
		h.Standing = Recovering
	case m.heardAt != 0 && b.env.Now().Sub(m.heardAt) >= b.settings.SessionTimeout:
		h.Standing = CutOff
	default:
		h.Standing = Fenced
	}
	return h
}

// CensusOf counts the broker's replicas.
func CensusOf(b *Broker) replica.Census {
	if b.replicas == nil {
		return replica.Census{}
	}
	return replica.TakeCensus(b.replicas)
}

// ImageOf is the metadata that the broker has applied. It is good until the next input, and read-only.
func ImageOf(b *Broker) *metadata.Image { return b.image }

// GroupsOf is nil until the broker has read its directory.
func GroupsOf(b *Broker) *group.Coordinator { return b.groups }
