package client

import "github.com/glasslog/glasslog/internal/core/proto"

// AskOnce is AskBroker for a caller that looks at the cluster again after a failure, and would
// otherwise wait for a broker that has gone. The broker is one of those in metadata.
func AskOnce[R proto.Response](a *Admin, metadata *proto.MetadataResponse, id proto.NodeID, request proto.Request, done func(R, error)) {
	a.cluster.apply(&proto.MetadataResponse{ClusterID: metadata.ClusterID, Brokers: metadata.Brokers})
	start(a, &call{request: request, broker: id, once: true, deadline: a.env.Now().Add(a.timeout)}, done)
}
