package node

import (
	"context"
	"errors"
	"strconv"

	"github.com/glasslog/glasslog/internal/core/host"
	"github.com/glasslog/glasslog/internal/core/proto"
)

// Durability is the setting in force on the group's brokers, or "" if it has none. It is the
// cluster's, which need not be what this process was started with.
func (g *Group) Durability(ctx context.Context) (string, error) {
	if len(g.brokers) == 0 {
		return "", nil
	}
	m, self := g.brokers[0], proto.Resource{Type: proto.BrokerResource, Name: strconv.Itoa(g.plan.NodeID)}
	call := &localCall{request: &proto.DescribeConfigsRequest{Resources: []proto.Resource{self}}}
	err := m.loop.AwaitUnless(ctx.Done(), func(_ host.Env, finish func()) {
		call.finish = finish
		m.Handle(call)
	})
	if err != nil {
		return "", err
	}
	if described, ok := call.response.(*proto.DescribeConfigsResponse); ok {
		for _, resource := range described.Resources {
			for _, entry := range resource.Configs {
				if entry.Name == "durability" {
					return entry.Value, nil
				}
			}
		}
	}
	return "", errors.New("the broker did not describe its durability")
}

// localCall is a request that crosses no network.
type localCall struct {
	request  proto.Request
	response proto.Response
	finish   func()
}

func (c *localCall) Request() proto.Request { return c.request }
func (c *localCall) From() string           { return "localhost" }
func (c *localCall) Spent()                 {}
func (c *localCall) Hangup()                { c.finish() }

func (c *localCall) Reply(response proto.Response) {
	c.response = response
	c.finish()
}
