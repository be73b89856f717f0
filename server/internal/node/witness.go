package node

import (
	"github.com/glasslog/glasslog/internal/core/broker"
	"github.com/glasslog/glasslog/internal/core/controller"
	"github.com/glasslog/glasslog/internal/core/host"
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/server/internal/console/diary"
)

// witness is what a node shows of itself to any node's console.
type witness struct {
	node  *node
	diary *diary.Diary
}

// newWitness is called before the node's machines exist.
func newWitness(n *node) *witness { return &witness{node: n, diary: diary.New()} }

// answering wraps what handles a machine's requests.
func (w *witness) answering(handler host.Handler) host.Handler { return observable{w, handler} }

// observable answers a console's requests itself, since a machine keeps no events.
type observable struct {
	*witness
	next host.Handler
}

func (o observable) Handle(call host.Call) {
	switch request := call.Request().(type) {
	case *proto.ObserveBrokerRequest:
		if response := o.node.broker.engine.(*broker.Broker).Observe(request); len(request.Partitions) > 0 || request.Overrides {
			call.Reply(response)
		} else {
			o.reply(call, response, request.After)
		}
	case *proto.ObserveControllerRequest:
		c := o.node.controller.engine.(*controller.Controller)
		asked := &localCall{request: &proto.DescribeQuorumRequest{}, finish: func() {}}
		c.Handle(asked) // which a controller answers at once
		quorum := asked.response.(*proto.DescribeQuorumResponse)
		response := &proto.ObserveResponse{Serving: c.Active(), Offset: c.Offset(), Brokers: broker.Registered(c.Image()), Leader: proto.NoNode}
		if !quorum.Failed() {
			response.Leader = quorum.Leader
		}
		for _, voter := range quorum.Voters {
			response.Controllers = append(response.Controllers, voter.Node)
		}
		o.reply(call, response, request.After)
	default:
		o.next.Handle(call)
	}
}

func (w *witness) reply(call host.Call, response *proto.ObserveResponse, after proto.EventCursor) {
	response.Events, response.Cursor = w.diary.Since(after)
	call.Reply(response)
}
