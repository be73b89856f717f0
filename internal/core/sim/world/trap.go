package world

import (
	"slices"

	"github.com/glasslog/glasslog/internal/core/event"
	"github.com/glasslog/glasslog/internal/core/proto"
)

// Traffic picks messages by their API.
type Traffic struct {
	API               *proto.API
	Requests, Replies bool
}

func (t Traffic) includes(p *packet) bool {
	return p.call != nil && p.call.request.API() == t.API && (p.kind == request && t.Requests || p.kind == reply && t.Replies)
}

// Trap catches messages as they arrive.
type Trap struct {
	Traffic
	// Skip messages pass, and then Count are caught.
	Skip, Count int
	// Refusal, if set, answers a request in its receiver's place. Otherwise the message is
	// lost in the only way that TCP loses one: with its connection.
	Refusal proto.ErrorCode
}

// SetTrap adds a trap to one direction of a link, until it is spent or Heal.
func (w *World) SetTrap(from, to *Machine, t Trap) {
	l := w.link(from, to)
	l.traps = append(l.traps, t)
}

// HoldOnly is a Hold of some messages, and of whatever follows them on their connections.
func (w *World) HoldOnly(from, to *Machine, t Traffic) {
	if l := w.link(from, to); !slices.Contains(l.stalled, t) {
		l.stalled = append(l.stalled, t)
	}
}

// park keeps an arriving packet that HoldOnly covers, and reports whether it did.
func (l *link) park(p *packet) bool {
	if len(l.stalled) == 0 {
		return false
	}
	if !slices.ContainsFunc(l.stalled, func(t Traffic) bool { return t.includes(p) }) && p.conn.parkedOn[p.way()] == 0 {
		return false
	}
	p.conn.parkedOn[p.way()]++
	l.parked = append(l.parked, p)
	return true
}

// unpark ends HoldOnly. What was parked is older than all that is still under way.
func (l *link) unpark() {
	l.stalled = nil
	if len(l.parked) == 0 {
		return
	}
	for _, p := range l.parked {
		p.conn.parkedOn[p.way()]--
		p.arrives = l.world.now.Add(latency.least)
	}
	l.packets, l.parked = append(l.parked, l.packets...), nil
	l.arm()
}

// catch gives a message to the oldest trap for its kind, and reports whether that took it.
func (l *link) catch(p *packet) bool {
	at := slices.IndexFunc(l.traps, func(t Trap) bool { return t.includes(p) })
	if at < 0 {
		return false
	}
	t := &l.traps[at]
	if t.Skip > 0 {
		t.Skip--
		return false
	}
	code, api := t.Refusal, t.API.Name
	if t.Count--; t.Count == 0 {
		l.traps = slices.Delete(l.traps, at, at+1)
	}
	if code == proto.NoError {
		l.world.Emit(Operator, event.MessageDropped{From: l.from.name, To: l.to.name, API: api, Reply: p.kind == reply})
		p.conn.sever()
		return true
	}
	l.world.Emit(Operator, event.RefusalInjected{From: l.from.name, To: l.to.name, API: api, Code: code})
	if proto.OneWay(p.call.request) {
		p.conn.sever()
	} else {
		p.call.Reply(refusalOf(p.call.request, code))
	}
	return true
}

// sever loses all that is under way on a connection, and tells its client.
func (c *conn) sever() {
	c.closeServer()
	for _, l := range []*link{c.out, c.back} {
		l.drop(func(p *packet) bool { return p.conn == c })
	}
	c.back.send(&packet{kind: reset, conn: c})
}

func refusalOf(r proto.Request, code proto.ErrorCode) proto.Response {
	status := proto.Status{Code: code}
	produce, ok := r.(*proto.ProduceRequest)
	if !ok {
		return proto.Refuse(r, status)
	}
	// A broker refuses writes partition by partition.
	response := &proto.ProduceResponse{}
	for _, p := range produce.Partitions {
		response.Partitions = append(response.Partitions,
			proto.ProduceResult{TopicPartition: p.TopicPartition, Status: status, BaseOffset: -1, LogStartOffset: -1})
	}
	return response
}
