package survey

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"github.com/glasslog/glasslog/internal/core/proto"
)

// secondChance is how long a survey waits for a node that did not answer the one before.
const secondChance = 100 * time.Millisecond

// member is a node in one of its roles.
type member struct {
	id         proto.NodeID
	controller bool
}

// probe is one request to observe a member.
type probe struct {
	done     chan struct{}
	response *proto.ObserveResponse
	err      error
	// silence is why the member failed to answer before, if it did.
	silence error
}

// roll is who is in the cluster. It remembers that through times when few of them answer.
type roll struct {
	home                 Home
	brokers, controllers []proto.Node
	// overdue has the silent members. A frozen one costs one survey its timeout, and not each.
	overdue map[member]*probe
}

// call fills in the cluster's nodes, and returns what those that answered have said.
func (r *roll) call(ctx context.Context, c *client, cluster *Cluster, cursors map[proto.NodeID]proto.EventCursor) map[member]*proto.ObserveResponse {
	answers, failures := map[member]*proto.ObserveResponse{}, map[member]error{}
	var registered []proto.ObservedBroker
	for range 2 { // the second round is for those that the first has told of
		probes := map[member]*probe{}
		for m, address := range r.members() {
			if answers[m] == nil && failures[m] == nil {
				probes[m] = r.start(ctx, c, m, address, cursors[m.id])
			}
		}
		patience, cancel := context.WithTimeout(ctx, secondChance)
		for m, p := range probes {
			if response, err := r.await(patience, m, p); err == nil {
				answers[m] = response
			} else {
				failures[m] = err
			}
		}
		cancel()
		registered = r.learn(answers)
	}
	describe := func(m member, node proto.Node) Node {
		n := Node{Node: node, Silence: failures[m]}
		switch {
		case answers[m] != nil:
			n.Serving = answers[m].Serving
		case refusedWith(n.Silence, proto.UnsupportedVersion):
			n.Silence, n.Older, n.Serving = nil, true, !m.controller
		case n.Silence == nil:
			n.Silence = refusal(proto.BrokerNotAvailable, "Node %d has not been asked yet.", m.id)
		}
		return n
	}
	for _, node := range r.brokers {
		broker := describe(member{node.ID, false}, node)
		broker.Fenced = !slices.ContainsFunc(registered, func(b proto.ObservedBroker) bool { return b.ID == node.ID && !b.Fenced })
		cluster.Brokers = append(cluster.Brokers, broker)
	}
	for _, node := range r.controllers {
		cluster.Controllers = append(cluster.Controllers, describe(member{node.ID, true}, node))
	}
	findOlderLeader(ctx, c, cluster, answers)
	return answers
}

func (r *roll) members() map[member]string {
	addresses := map[member]string{}
	for _, n := range r.brokers {
		addresses[member{n.ID, false}] = n.Address
	}
	for _, n := range r.controllers {
		addresses[member{n.ID, true}] = n.Address
	}
	return addresses
}

func (r *roll) start(ctx context.Context, c *client, m member, address string, after proto.EventCursor) *probe {
	p := &probe{done: make(chan struct{})}
	if earlier := r.overdue[m]; earlier != nil {
		select {
		case <-earlier.done:
			p.silence = earlier.err // nil if it has answered since, and earned a full wait
		default:
			return earlier
		}
	}
	var request proto.Request = &proto.ObserveBrokerRequest{After: after}
	if m.controller {
		request = &proto.ObserveControllerRequest{After: after}
	}
	go func() {
		defer close(p.done)
		p.response, p.err = ask[*proto.ObserveResponse](ctx, c, glance, address, request)
	}()
	return p
}

func (r *roll) await(patience context.Context, m member, p *probe) (*proto.ObserveResponse, error) {
	if p.silence != nil {
		select {
		case <-p.done:
		case <-patience.Done():
		}
		select {
		case <-p.done:
		default:
			r.overdue[m] = p
			return nil, p.silence
		}
	}
	<-p.done
	if delete(r.overdue, m); p.err != nil && !refusedWith(p.err, proto.UnsupportedVersion) {
		r.overdue[m] = p
	}
	return p.response, p.err
}

// learn takes the members from the answer that has come furthest in the metadata log.
func (r *roll) learn(answers map[member]*proto.ObserveResponse) (registered []proto.ObservedBroker) {
	var best *proto.ObserveResponse
	for _, answer := range answers {
		if best == nil || answer.Offset > best.Offset {
			best = answer
		}
	}
	if best == nil {
		return nil
	}
	var brokers []proto.Node
	for _, b := range best.Brokers {
		brokers = append(brokers, b.Node)
	}
	r.brokers = byID(brokers, r.home.Brokers)
	// Only this process's own broker knows which of a controller's addresses works from here.
	controllers := best.Controllers
	if len(r.home.Brokers) > 0 {
		if own := answers[member{r.home.Brokers[0].ID, false}]; own != nil {
			controllers = own.Controllers
		}
	}
	if len(controllers) > 0 {
		r.controllers = byID(controllers, r.home.Controllers)
	}
	return best.Brokers
}

// byID sorts nodes. Of two with one id, the later stands.
func byID(lists ...[]proto.Node) []proto.Node {
	nodes := map[proto.NodeID]proto.Node{}
	for _, n := range slices.Concat(lists...) {
		nodes[n.ID] = n
	}
	return slices.SortedFunc(maps.Values(nodes), func(a, b proto.Node) int { return cmp.Compare(a.ID, b.ID) })
}

// findOlderLeader marks the active controller if that is of a build which does not say so itself.
func findOlderLeader(ctx context.Context, c *client, cluster *Cluster, answers map[member]*proto.ObserveResponse) {
	controllers := cluster.Controllers
	if slices.ContainsFunc(controllers, func(n Node) bool { return n.Serving }) || !slices.ContainsFunc(controllers, func(n Node) bool { return n.Older }) {
		return
	}
	leader, witnessed := proto.NoNode, false
	for m, answer := range answers {
		if m.controller {
			leader, witnessed = max(leader, answer.Leader), true
		}
	}
	if at := slices.IndexFunc(cluster.Brokers, func(n Node) bool { return n.Serving }); !witnessed && at >= 0 && c.readsCluster() {
		brief, cancel := context.WithTimeout(ctx, time.Second) // with no quorum, a broker keeps trying
		defer cancel()
		if quorum, err := ask[*proto.DescribeControllersResponse](brief, c, changing, cluster.Brokers[at].Address, &proto.DescribeControllersRequest{}); err == nil {
			leader = quorum.Leader
		}
	}
	for i := range controllers {
		controllers[i].Serving = controllers[i].Older && controllers[i].ID == leader
	}
}
