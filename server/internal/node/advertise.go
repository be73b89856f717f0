package node

import (
	"context"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"time"

	"github.com/glasslog/glasslog/internal/core/proto"
)

const lookupTimeout = 5 * time.Second

// lookup gives a host's addresses, or none if it has none.
type lookup func(host string) []netip.Addr

// warnOfAdvertised logs why clients will fail after their first connection, if they will. It
// only warns, because a proxy or a container's port mapping can make an odd address right.
func (g *Group) warnOfAdvertised() {
	n := g.nodes[0]
	if n.broker == nil {
		return
	}
	ctx, cancel := context.WithTimeout(g.stopping, lookupTimeout)
	defer cancel()
	resolve := func(host string) []netip.Addr {
		addresses, _ := net.DefaultResolver.LookupNetIP(ctx, "ip", host) // none says enough
		return addresses
	}
	doubt := doubtAbout(n.Address, n.listener.Addr().(*net.TCPAddr).AddrPort(), g.plan.peers, resolve)
	if doubt != "" && g.stopping.Err() == nil {
		g.plan.Logger.Warn("the advertised address looks wrong; set --advertise to the HOST:PORT that clients can reach",
			"advertised", n.Address, "cause", doubt)
	}
}

// doubtAbout says why a node that is bound to one address cannot be reached at the advertised
// one, or returns "". A client uses its bootstrap address once, and the advertised ones after that.
func doubtAbout(advertised string, bound netip.AddrPort, peers []proto.Node, resolve lookup) string {
	elsewhere := func(address netip.Addr) bool { return !address.IsLoopback() }
	remote := func(peer proto.Node) bool {
		host, _, _ := net.SplitHostPort(peer.Address)
		return slices.ContainsFunc(resolve(host), elsewhere)
	}
	host, port, _ := splitAddress("--advertise", advertised)
	addresses := resolve(host)
	loopback := !slices.ContainsFunc(addresses, elsewhere)
	switch {
	case len(addresses) == 0:
		return fmt.Sprintf("the name %s does not resolve on this machine", host)
	case loopback && slices.ContainsFunc(peers, remote):
		return "it is a loopback address, so the brokers on other machines will connect to themselves"
	case loopback && !bound.Addr().IsLoopback():
		return fmt.Sprintf("the node listens on %s, but clients on other machines will be sent to their own loopback", bound)
	case !loopback && bound.Addr().IsLoopback():
		return fmt.Sprintf("the node listens only on %s, so nothing answers there unless a proxy forwards it", bound)
	case loopback && port != int(bound.Port()):
		return fmt.Sprintf("the node listens on port %d, so nothing answers on %d unless a proxy forwards it", bound.Port(), port)
	}
	return ""
}
