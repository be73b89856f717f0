package replica

import (
	"slices"
	"time"

	"github.com/glasslog/glasslog/internal/core/proto"
)

const proposalRetryDelay = 100 * time.Millisecond

// proposal is an ISR that a leader has asked for. It stands until the metadata shows a later
// partition epoch, because until then a copy of it could still reach the controller.
type proposal struct {
	replica *Replica
	base    proto.PartitionEpoch
	isr     []proto.NodeID

	joining      *follower
	joiningEpoch proto.BrokerEpoch
}

func (r *Replica) propose(isr []proto.NodeID, joining *follower) {
	p := &proposal{replica: r, base: r.state.Epoch, isr: isr, joining: joining}
	if joining != nil {
		p.joiningEpoch = joining.brokerEpoch
	}
	r.leading.proposal = p
	p.queue()
}

// proposeOnceSynced ends a move that leaves only this replica. Until then it blocks other
// proposals, since the controller takes any as the word that the other copies may go.
func (r *Replica) proposeOnceSynced() {
	p := &proposal{replica: r, base: r.state.Epoch, isr: r.state.ISR}
	r.leading.proposal = p
	r.sync(p.queue)
}

func (p *proposal) queue() {
	proposer := &p.replica.set.proposer
	proposer.queued = append(proposer.queued, p)
	proposer.sendAfter(0)
}

func (p *proposal) outdated() bool {
	return p.replica.leading == nil || p.replica.leading.proposal != p
}

func (p *proposal) message() proto.ISRProposal {
	r := p.replica
	message := proto.ISRProposal{PartitionID: r.state.PartitionID, LeaderEpoch: r.leading.epoch, PartitionEpoch: p.base}
	for _, id := range p.isr {
		member := proto.ISRMember{Broker: id, Epoch: p.joiningEpoch}
		if r.inISR(id) {
			member.Epoch = r.set.image.Broker(id).Epoch
		}
		message.ISR = append(message.ISR, member)
	}
	return message
}

// proposer sends all of a broker's proposals, one request at a time.
type proposer struct {
	set    *Set
	queued []*proposal
	busy   bool
}

func (s *proposer) sendAfter(delay time.Duration) {
	if !s.busy && len(s.queued) > 0 {
		s.busy = true
		s.set.Env.After(delay, s.send)
	}
}

func (s *proposer) send() {
	sent := slices.DeleteFunc(s.queued, (*proposal).outdated)
	s.queued = nil
	if len(sent) == 0 {
		s.busy = false
		return
	}
	request := &proto.AlterPartitionRequest{Broker: s.set.Self, Epoch: s.set.epoch}
	for _, p := range sent {
		request.Partitions = append(request.Partitions, p.message())
	}
	s.set.AlterPartition(request, func(response *proto.AlterPartitionResponse, err error) {
		var delay time.Duration
		for i, p := range sent {
			answered := err == nil && i < len(response.Partitions)
			if answered && !response.Partitions[i].Failed() {
				continue
			}
			if answered && response.Partitions[i].Code == proto.IneligibleReplica {
				// An earlier copy could yet be accepted. Asking for the ISR as it is
				// raises the partition's epoch, which rules that out.
				p.isr = p.replica.state.ISR
			}
			s.queued = append(s.queued, p)
			delay = proposalRetryDelay
		}
		s.busy = false
		s.sendAfter(delay)
	})
}
