package node

import (
	"context"
	"net/http"

	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/server/internal/console"
)

// console serves /console and all below it. It draws with the course's styles, so without
// pages there is none.
func (g *Group) console(pages http.Handler) http.Handler {
	course, ok := pages.(console.Course)
	if !ok {
		return http.NotFoundHandler()
	}
	options := console.Options{As: g.as, Course: course}
	for _, n := range g.nodes {
		own := proto.Node{ID: n.ID, Address: localAddress(n.listener)}
		if n.broker != nil {
			options.Home.Brokers = append(options.Home.Brokers, own)
		}
		if n.controller != nil {
			options.Home.Controllers = append(options.Home.Controllers, own)
		}
	}
	c := console.New(options)
	context.AfterFunc(g.stopping, c.Close)
	return c
}
