package controller

import (
	"errors"

	"github.com/glasslog/glasslog/internal/core/event"
	"github.com/glasslog/glasslog/internal/core/host"
	"github.com/glasslog/glasslog/internal/core/proto"
)

// probe tells a dead broker from a slow one, which a shorter session cannot. The system refuses
// connections for a process that has ended, and accepts them for one that has stalled.
type probe struct {
	timer host.Timer
	link  *host.Link
}

func (p *probe) cancel() {
	stop(p.timer)
	if p.link != nil {
		p.link.Close()
	}
	*p = probe{}
}

// probeIfSilent calls on a broker unless it is heard from in time.
func (c *Controller) probeIfSilent(id proto.NodeID, s *session) {
	settings := c.state.settings
	if s.probe.cancel(); settings.ProbeAfter == 0 {
		return
	}
	s.probe.timer = c.env.After(settings.ProbeAfter, func() {
		if !c.sessionLives(id) || !c.state.image.Active(id) {
			return
		}
		s.probe.link = host.NewLink(c.env, c.state.image.Broker(id).Address)
		s.probe.link.Call(&proto.ReplicaLogsRequest{}, settings.SessionTimeout, func(_ proto.Response, err error) {
			if !errors.Is(err, host.ErrRefused) { // any other failure may be the controller's own
				c.probeIfSilent(id, s)
				return
			}
			s.deadline = c.env.Now()
			c.endSession(id, event.Unreachable)
		})
	})
}
