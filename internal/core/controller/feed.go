package controller

import (
	"cmp"
	"slices"
	"time"

	"github.com/glasslog/glasslog/internal/core/host"
	"github.com/glasslog/glasslog/internal/core/proto"
)

// feed is the latest changes and the brokers that wait for the next.
type feed struct {
	// recent holds every change after base.
	base   proto.MetadataOffset
	recent []recentChange
	bytes  int
	polls  []*poll
}

type recentChange struct {
	offset proto.MetadataOffset
	data   []byte
}

type poll struct {
	call  host.Call
	after proto.MetadataOffset
	timer host.Timer
}

func (f *feed) add(offset proto.MetadataOffset, change []byte) {
	if len(change) == 0 {
		return
	}
	f.recent = append(f.recent, recentChange{offset, change})
	f.bytes += len(change)
	for f.bytes > maxRecentBytes && len(f.recent) > 1 {
		f.base, f.bytes = f.recent[0].offset, f.bytes-len(f.recent[0].data)
		f.recent[0], f.recent = recentChange{}, f.recent[1:]
	}
}

func (f *feed) takePolls() []*poll {
	polls := f.polls
	f.polls = nil
	for _, p := range polls {
		p.timer.Stop()
	}
	return polls
}

func (c *Controller) fetchMetadata(call host.Call, request *proto.FetchMetadataRequest) {
	switch status := c.checkClusterID(request.ClusterID); {
	case status.Failed():
		refuse(call, status)
	case request.After > c.state.offset:
		// The broker has heard from a later leader.
		c.redirect(call)
	case request.After < c.state.offset || request.MaxWaitMs <= 0:
		call.Reply(c.changesAfter(request.After))
	default:
		// Nothing says when a caller has gone, so the oldest makes room.
		if len(c.feed.polls) == maxPolls {
			c.endPoll(c.feed.polls[0])
		}
		p := &poll{call: call, after: request.After}
		p.timer = c.env.After(min(time.Duration(request.MaxWaitMs)*time.Millisecond, maxPollWait), func() { c.endPoll(p) })
		c.feed.polls = append(c.feed.polls, p)
	}
}

func (c *Controller) endPoll(p *poll) {
	p.timer.Stop()
	at := slices.Index(c.feed.polls, p)
	c.feed.polls = slices.Delete(c.feed.polls, at, at+1)
	p.call.Reply(c.changesAfter(p.after))
}

func (c *Controller) wakePolls() {
	for _, p := range c.feed.takePolls() {
		p.call.Reply(c.changesAfter(p.after))
	}
}

func (c *Controller) changesAfter(after proto.MetadataOffset) *proto.FetchMetadataResponse {
	response := &proto.FetchMetadataResponse{Offset: c.state.offset, Controllers: c.quorum.Seats()}
	// The log starts with a snapshot above offset 0, so a starting broker always gets one.
	if after < c.feed.base {
		response.Snapshot, response.Changes = true, [][]byte{machine{c}.Snapshot()}
		return response
	}
	from, _ := slices.BinarySearchFunc(c.feed.recent, after+1, func(r recentChange, offset proto.MetadataOffset) int {
		return cmp.Compare(r.offset, offset)
	})
	for _, r := range c.feed.recent[from:] {
		response.Changes = append(response.Changes, r.data)
	}
	return response
}

func (c *Controller) checkClusterID(id proto.UUID) proto.Status {
	switch own := c.state.image.Cluster.ID; {
	case id.IsZero() || id == own:
		return proto.Status{}
	case c.quorum.Supersedes(id):
		return proto.InconsistentClusterID.Status(
			"The quorum was recovered without this directory, as cluster %s. See \"A lost quorum\" in operations.md.", own)
	default:
		return proto.InconsistentClusterID.Status("The broker's data directory belongs to cluster %s, but this is cluster %s.", id, own)
	}
}
