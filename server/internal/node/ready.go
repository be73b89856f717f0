package node

import (
	"context"
	"fmt"
	"net/http"
	"slices"

	"github.com/glasslog/glasslog/internal/core/broker"
	"github.com/glasslog/glasslog/internal/core/proto"
)

// readyz answers with one line. Under it come each node's progress and disk, if the answer is no
// or ?verbose asks. They are from the latest look, so that a caller cannot keep a loop busy.
func (g *Group) readyz(w http.ResponseWriter, r *http.Request) {
	ctx, cancel := context.WithTimeout(r.Context(), readyzLimit)
	defer cancel()
	err := g.Ready(ctx)
	if err != nil {
		http.Error(w, err.Error(), http.StatusServiceUnavailable)
	} else {
		fmt.Fprintln(w, "ready")
	}
	if err == nil && !r.URL.Query().Has("verbose") {
		return
	}
	for _, n := range g.nodes {
		if seen := n.watch.latest.Load(); seen != nil {
			for _, line := range seen.remarks() {
				fmt.Fprintf(w, "node %d: %s\n", n.ID, line)
			}
		}
	}
}

// unready returns nil, or why the machine cannot serve. It runs on the machine's loop.
func (m *machine) unready() error {
	if m.engine.Ready() {
		return nil
	}
	if b, ok := m.engine.(*broker.Broker); ok {
		return fmt.Errorf("%s is not ready: %s", m.name, brokerHindrance(broker.HealthOf(b)))
	}
	call := &localCall{request: &proto.DescribeQuorumRequest{}, finish: func() {}}
	m.Handle(call) // which a controller answers at once
	return fmt.Errorf("%s is not ready: %s", m.name, controllerHindrance(call.response.(*proto.DescribeQuorumResponse)))
}

func brokerHindrance(h broker.Health) string {
	failure := ""
	if h.Failure != nil {
		failure = fmt.Sprintf(" (%v)", h.Failure)
	}
	switch h.Standing {
	case broker.Listing:
		return "it is reading its data directory"
	case broker.Registering:
		return "no controller has accepted it yet" + failure
	case broker.Recovering:
		return fmt.Sprintf("it is recovering its logs, and has opened %d of %d", h.OpenLogs, h.OpenLogs+h.OpeningLogs)
	case broker.CutOff:
		return "it has lost touch with the active controller, or there is none" + failure
	case broker.Stopping:
		return "it is stopping"
	}
	return "it is fenced until the controller lets it in" + failure
}

func controllerHindrance(q *proto.DescribeQuorumResponse) string {
	switch {
	case len(q.Voters) == 0:
		return "it has not joined a quorum yet; a new cluster needs every controller in --peers to be up"
	case !slices.ContainsFunc(q.Voters, func(v proto.Voter) bool { return v.ID == q.Self.ID && v.DirectoryID == q.Self.DirectoryID }):
		return "it has no vote; a controller gets one from `glasslog metadata-quorum add-controller`, or takes its old one back once it has caught up"
	case q.Leader == q.Self.ID:
		return "it is taking over as the active controller"
	}
	return fmt.Sprintf("the quorum has no leader, and needs %d of its %d controllers to elect one", len(q.Voters)/2+1, len(q.Voters))
}
