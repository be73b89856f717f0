package controller

import (
	"time"

	"github.com/glasslog/glasslog/internal/core/host"
	"github.com/glasslog/glasslog/internal/core/proto"
)

const (
	voterChangePoll = 20 * time.Millisecond
	// voterChangeLimit is below the time for which a broker waits, so that the client hears the cause.
	voterChangeLimit = 15 * time.Second
)

// voterChange is the one request to add or remove a controller that is under way.
type voterChange struct {
	call     host.Call
	request  *proto.AlterControllersRequest
	deadline host.Time
	timer    host.Timer
}

// serveForwarded takes a client's request. The quorum's own do not wait in the queue.
func (c *Controller) serveForwarded(call host.Call, request *proto.ForwardRequest) {
	switch {
	case request.DescribeControllers != nil:
		report := c.quorum.Report()
		report.FencedBrokers = c.state.fencedBrokers()
		call.Reply(&proto.ForwardResponse{DescribeControllers: report})
	case request.AlterControllers != nil:
		c.changeVoters(call, request.AlterControllers)
	case request.CreateTopics != nil && c.brokersExpected(request.CreateTopics):
		refuse(call, proto.LeaderNotAvailable.Status("The cluster's brokers are still registering."))
	default:
		c.submit(call, func(ch *change) proto.Response { return ch.forwarded(request) })
	}
}

// brokersExpected reports whether a topic that is to get a replica per broker should wait for
// more of them. Nothing says how many will come, but a young cluster seldom ends up with fewer
// brokers than controllers.
func (c *Controller) brokersExpected(request *proto.CreateTopicsRequest) bool {
	settings := c.state.settings
	if !settings.Safe || len(c.state.image.Brokers()) >= min(safeReplicas, len(c.quorum.Seats())) ||
		c.env.Now().Sub(c.term.began) >= settings.SessionTimeout {
		return false
	}
	for _, t := range request.Topics {
		if _, given := orDefault(t.ReplicationFactor, 0); !given && len(t.Assignment) == 0 {
			return true
		}
	}
	return false
}

func (c *Controller) changeVoters(call host.Call, request *proto.AlterControllersRequest) {
	status := c.quorum.Check(request)
	if other := c.term.voterChange; other != nil {
		status = proto.InvalidRequest.Status("Controller %d is being added or removed. Change one at a time.", other.request.Controller)
	}
	if status.Failed() {
		c.answerVoterChange(call, status)
		return
	}
	c.term.voterChange = &voterChange{call: call, request: request, deadline: c.env.Now().Add(voterChangeLimit)}
	c.pursueVoterChange()
}

func (c *Controller) pursueVoterChange() {
	v := c.term.voterChange
	var awaited string
	var status proto.Status
	if v.request.Remove {
		awaited, status = c.quorum.Remove(v.request.Controller)
	} else if status = c.quorum.Check(v.request); !status.Failed() || status.Code == proto.DuplicateVoter {
		// The check is repeated because the controller may only now have made itself known.
		awaited, status = c.quorum.Add(v.request.Controller), proto.Status{}
	}
	switch {
	case c.term == nil:
		return // it is handing over in order to be removed, and has redirected the request
	case awaited == "":
	case c.env.Now() < v.deadline:
		v.timer = c.env.After(voterChangePoll, c.pursueVoterChange)
		return
	default:
		status = proto.RequestTimedOut.Status("The change to controller %d is not complete after %s: %s.", v.request.Controller, voterChangeLimit, awaited)
	}
	c.term.voterChange = nil
	c.answerVoterChange(v.call, status)
}

func (c *Controller) answerVoterChange(call host.Call, status proto.Status) {
	call.Reply(&proto.ForwardResponse{Offset: c.state.offset, AlterControllers: &proto.AlterControllersResponse{Status: status}})
}
