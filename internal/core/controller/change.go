package controller

import (
	"math/rand/v2"
	"strings"

	"github.com/glasslog/glasslog/internal/core/config"
	"github.com/glasslog/glasslog/internal/core/event"
	"github.com/glasslog/glasslog/internal/core/host"
	"github.com/glasslog/glasslog/internal/core/metadata"
	"github.com/glasslog/glasslog/internal/core/proto"
)

// change collects what one operation decides. The state under it is the committed one, and
// does not reflect the records collected.
type change struct {
	*state
	random *rand.Rand

	records []metadata.Record
	events  []event.Event
	// then runs once the records are applied.
	then func()

	policies map[*metadata.Topic]policy
	// What the records do, as far as later decisions of the same change depend on it.
	created   int // partitions
	overrides map[proto.Resource]config.Values
	newShared bool
}

func newChange(s *state, random *rand.Rand) *change {
	return &change{
		state: s, random: random,
		policies: map[*metadata.Topic]policy{}, overrides: map[proto.Resource]config.Values{},
	}
}

func (ch *change) write(r metadata.Record) { ch.records = append(ch.records, r) }

func (ch *change) emit(e event.Event) { ch.events = append(ch.events, e) }

// noteRefusal emits an event if status is a failure.
func (ch *change) noteRefusal(request proto.Request, subject string, status proto.Status) {
	if status.Failed() {
		ch.emit(event.RequestRefused{
			Request: request.API().Name, Subject: clip(subject), Code: status.Code, Message: clip(status.Err().Error()),
		})
	}
}

func clip(text string) string {
	if len(text) <= maxNameBytes {
		return text
	}
	return strings.ToValidUTF8(text[:maxNameBytes], "") + "..."
}

// operation is a request, or work of the controller's own if it has no call.
type operation struct {
	call   host.Call
	decide func(*change) proto.Response

	change   *change
	response proto.Response
}

func (c *Controller) submit(call host.Call, decide func(*change) proto.Response) {
	t := c.term
	if call != nil && len(t.queue) >= maxQueued {
		refuse(call, proto.RequestTimedOut.Status("The controller has %d requests waiting, and did not take this one.", maxQueued))
		return
	}
	t.queue = append(t.queue, &operation{call: call, decide: decide})
	c.work()
}

// work decides operations until one has records to commit.
func (c *Controller) work() {
	t := c.term
	for t.inFlight == nil && len(t.queue) > 0 {
		op := t.queue[0]
		t.queue[0], t.queue = nil, t.queue[1:]
		t.inFlight = op
		op.change = newChange(c.state, c.env.Rand())
		op.response = op.decide(op.change)
		if len(op.change.records) > 0 {
			c.quorum.Propose(metadata.Encode(op.change.records))
			return
		}
		c.finish(op)
		t.inFlight = nil
	}
}

// finish runs while op is still the one in flight, so that whatever it submits only queues.
func (c *Controller) finish(op *operation) {
	for _, e := range op.change.events {
		c.env.Emit(e)
	}
	if op.change.then != nil {
		op.change.then()
	}
	switch response := op.response.(type) {
	case *proto.ForwardResponse:
		response.Offset = c.state.offset
	case *proto.BrokerHeartbeatResponse:
		response.Offset = c.state.offset
	}
	if op.call != nil {
		op.call.Reply(op.response)
	}
}

// forwarded decides a client's request.
func (ch *change) forwarded(request *proto.ForwardRequest) *proto.ForwardResponse {
	response := &proto.ForwardResponse{}
	switch {
	case request.CreateTopics != nil:
		response.CreateTopics = ch.createTopics(request.CreateTopics)
	case request.CreatePartitions != nil:
		response.CreatePartitions = ch.createPartitions(request.CreatePartitions)
	case request.DeleteTopics != nil:
		response.DeleteTopics = ch.deleteTopics(request.DeleteTopics)
	case request.AlterConfigs != nil:
		response.AlterConfigs = ch.alterConfigs(request.AlterConfigs)
	case request.ElectLeaders != nil:
		response.ElectLeaders = ch.electLeaders(request.ElectLeaders)
	case request.ReassignPartitions != nil:
		response.ReassignPartitions = ch.reassignPartitions(request.ReassignPartitions)
	case request.UnregisterBroker != nil:
		response.UnregisterBroker = &proto.UnregisterBrokerResponse{Status: ch.unregister(request.UnregisterBroker.Broker)}
	default:
		response.Status = proto.InvalidRequest.Status("The forwarded request is of no kind that this controller knows.")
	}
	return response
}

// dropIf forgets what was decided, for a request that asked for validation only.
func (ch *change) dropIf(validateOnly bool) {
	if validateOnly {
		ch.records, ch.events = nil, nil
	}
}

func checkCount(count, limit int, things string) proto.Status {
	if count > limit {
		return proto.PolicyViolation.Status("The request names %d %s, and the limit is %d.", count, things, limit)
	}
	return proto.Status{}
}

// tally counts how often each key occurs. A request that names a thing twice is refused for
// it, since both mentions would be decided against the same state.
func tally[T any, K comparable](items []T, key func(T) K) map[K]int {
	counts := make(map[K]int, len(items))
	for _, item := range items {
		counts[key(item)]++
	}
	return counts
}
