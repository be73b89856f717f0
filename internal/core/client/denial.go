package client

import (
	"time"

	"github.com/glasslog/glasslog/internal/core/event"
	"github.com/glasslog/glasslog/internal/core/proto"
)

// denialLife is how long a failed login or a refused topic fails work at once, as in the Java
// client. Later work asks again, since rights can change.
const denialLife = time.Second

// denial returns the failed login, or the refusal of one of the topics, that makes waiting pointless.
func (c *cluster) denial(topics ...string) error {
	if c.deniedAt == 0 || c.env.Now().Sub(c.deniedAt) > denialLife {
		return nil
	}
	if codeOf(c.fault) == proto.AuthenticationFailed {
		return c.fault
	}
	for _, name := range topics {
		if t := c.topics[name]; t != nil && t.Code == proto.TopicAuthorizationFailed {
			return t.Err()
		}
	}
	return nil
}

func (c *Consumer) denial() error {
	if c.cluster.deniedAt == 0 {
		return nil // without listing the topics, at every poll
	}
	return c.cluster.denial(c.usedTopics()...)
}

// noteLogin makes a failed login a denial, unless other brokers do let the client in.
func (c *cluster) noteLogin(err error) {
	if codeOf(err) != proto.AuthenticationFailed {
		return
	}
	for _, p := range c.peers {
		if p.state == peerUp {
			return
		}
	}
	c.deniedAt = c.env.Now()
}

// refuseUnsent fails the batches that wait for a producer id which the user may not have.
func (p *Producer) refuseUnsent(err error) {
	for _, q := range p.active {
		for len(q.unsent) > 0 && q.unsent[0].number.sequence == nil {
			p.giveUp(q.pop(), event.DeliveryRefused, err)
		}
	}
}
