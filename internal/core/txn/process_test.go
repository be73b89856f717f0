package txn_test

import (
	"time"

	"github.com/glasslog/glasslog/internal/core/host"
	"github.com/glasslog/glasslog/internal/core/proto"
)

// process is an Env whose inputs can be held back: for a while, or for good.
type process struct {
	host.Env
	frozen  bool
	backlog []func()
	// The next request of the kind delay does not arrive, and is left in delayed.
	delay   *proto.API
	delayed proto.Request
}

type revocable struct {
	host.Timer
	host.Conn
	over bool
}

func (r *revocable) Stop()  { r.over = true; r.Timer.Stop() }
func (r *revocable) Close() { r.over = true; r.Conn.Close() }

func (p *process) input(from *revocable, run func()) {
	if p.frozen {
		p.backlog = append(p.backlog, func() { p.input(from, run) })
	} else if !from.over {
		run()
	}
}

func (p *process) thaw() {
	p.frozen = false
	for _, run := range p.backlog {
		run()
	}
	p.backlog = nil
}

func (p *process) After(d time.Duration, fire func()) host.Timer {
	r := &revocable{}
	r.Timer = p.Env.After(d, func() { p.input(r, fire) })
	return r
}

type heldConn struct {
	*revocable
	process *process
}

func (p *process) Dial(address string, broken func(error)) host.Conn {
	r := &revocable{}
	r.Conn = p.Env.Dial(address, func(err error) { p.input(r, func() { broken(err) }) })
	return heldConn{r, p}
}

func (c heldConn) Send(request proto.Request, reply func(proto.Response)) {
	if p := c.process; request.API() == p.delay {
		p.delay, p.delayed = nil, request
		return
	}
	c.Conn.Send(request, func(response proto.Response) { c.process.input(c.revocable, func() { reply(response) }) })
}
