package txn

import (
	"time"

	"github.com/glasslog/glasslog/internal/core/host"
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/record"
)

const (
	// idPatience is how long a request waits for a block before it is refused.
	idPatience   = time.Second
	maxIDWaiters = 4096
)

var noIDs = proto.CoordinatorLoadInProgress.Status("The broker is waiting for the controller to give it producer ids.")

type block struct{ next, end record.ProducerID }

// idPool hands out producer ids. It asks for the next block when half of one is used.
// What is left when the broker stops is never used.
type idPool struct {
	env      host.Env
	allocate func(done func(first record.ProducerID, count int32))

	current, spare block
	low            record.ProducerID // the id at which to ask for more
	asking         bool
	waiting        []func(proto.Status)
	patience       host.Timer
}

func (p *idPool) prefetch() {
	if p.asking || p.spare.next < p.spare.end || p.current.next < p.low {
		return
	}
	p.asking = true
	p.allocate(func(first record.ProducerID, count int32) {
		p.asking, p.spare = false, block{first, first + record.ProducerID(count)}
		p.release(proto.Status{})
	})
}

// take reports false if there is none at hand.
func (p *idPool) take() (record.ProducerID, bool) {
	defer p.prefetch()
	if p.current.next == p.current.end {
		p.current, p.spare = p.spare, block{}
		p.low = p.current.next + (p.current.end-p.current.next)/2
	}
	if p.current.next == p.current.end {
		return 0, false
	}
	p.current.next++
	return p.current.next - 1, true
}

// await calls then with success when a block has come, or with noIDs.
func (p *idPool) await(then func(proto.Status)) {
	if len(p.waiting) >= maxIDWaiters {
		then(noIDs)
		return
	}
	if p.waiting = append(p.waiting, then); len(p.waiting) == 1 {
		p.patience = p.env.After(idPatience, func() { p.release(noIDs) })
	}
}

func (p *idPool) release(status proto.Status) {
	waiting := p.waiting
	if p.waiting = nil; len(waiting) > 0 {
		p.patience.Stop()
	}
	for _, then := range waiting {
		then(status)
	}
}
