package auth

import (
	"slices"

	"github.com/glasslog/glasslog/internal/core/proto"
)

// rules says who may send each kind of request. One that is not here is refused. They follow
// Kafka's, with admin for its Create, Alter and Delete, and any right for its Describe.
var rules = index(
	on(metadata),
	on(produce),
	on(fetch),
	on(listOffsets),
	on(epochEnds),
	on(describeProducers),

	on(createTopics),
	on(createPartitions),
	on(deleteTopics),
	on(deleteRecords),
	on(describeConfigs),
	on(alterConfigs),

	on(findCoordinator),
	on(func(s *screening, q *proto.JoinGroupRequest) { s.need(Read, Group, q.Group) }),
	on(func(s *screening, q *proto.SyncGroupRequest) { s.need(Read, Group, q.Group) }),
	on(func(s *screening, q *proto.HeartbeatRequest) { s.need(Read, Group, q.Group) }),
	on(func(s *screening, q *proto.LeaveGroupRequest) { s.need(Read, Group, q.Group) }),
	on(listGroups),
	on(describeGroups),
	on(deleteGroups),
	on(offsetCommit),
	on(offsetFetch),
	on(offsetDelete),

	on(initProducerID),
	on(addPartitionsToTxn),
	on(func(s *screening, q *proto.AddOffsetsToTxnRequest) {
		s.need(Write, TransactionalID, q.TransactionalID)
		s.need(Read, Group, q.Group)
	}),
	on(txnOffsetCommit),
	on(func(s *screening, q *proto.EndTxnRequest) { s.need(Write, TransactionalID, q.TransactionalID) }),

	on(func(s *screening, _ *proto.ObserveBrokerRequest) { s.amend = s.hideObserved }),
	on(func(s *screening, _ *proto.ObserveControllerRequest) { s.amend = s.hideObserved }),
	on(clusterReaders[proto.DescribeLogDirsRequest]),
	on(clusterReaders[proto.DescribeControllersRequest]),
	on(clusterAdmins[proto.AlterControllersRequest]),
	on(clusterAdmins[proto.UnregisterBrokerRequest]),
	on(clusterAdmins[proto.HoldTransactionsRequest]),
	on(clusterAdmins[proto.ElectLeadersRequest]),
	on(clusterAdmins[proto.ReassignPartitionsRequest]),

	on(nodesOnly[proto.ReplicaFetchRequest]),
	on(nodesOnly[proto.ReplicaLogsRequest]),
	on(nodesOnly[proto.ReplicaCopyRequest]),
	on(nodesOnly[proto.WriteTxnMarkersRequest]),
	on(nodesOnly[proto.VerifyTxnRequest]),
	on(nodesOnly[proto.RegisterBrokerRequest]),
	on(nodesOnly[proto.BrokerHeartbeatRequest]),
	on(nodesOnly[proto.FetchMetadataRequest]),
	on(nodesOnly[proto.AlterPartitionRequest]),
	on(nodesOnly[proto.ForwardRequest]), // the broker that forwards has checked what is inside
	on(nodesOnly[proto.RaftRequest]),
	on(nodesOnly[proto.DescribeQuorumRequest]),
	on(nodesOnly[proto.AllocateProducerIDsRequest]),
)

func index(list ...ruleFor) map[*proto.API]rule {
	byAPI := map[*proto.API]rule{}
	for _, r := range list {
		byAPI[r.api] = r.apply
	}
	return byAPI
}

func clusterReaders[Q any](s *screening, _ *Q) { s.need(Read, Cluster, "") }

func clusterAdmins[Q any](s *screening, _ *Q) { s.need(Admin, Cluster, "") }

func nodesOnly[Q any](s *screening, _ *Q) {
	s.refuse(proto.ClusterAuthorizationFailed.Status(
		"Not authorized: only a node may send %s, and it must have the cluster's secret in --cluster-secret-file.", s.request.API().Name))
}

func (s *screening) hideObserved(response proto.Response) {
	r, watcher := response.(*proto.ObserveResponse), s.grants.allow(Read, Cluster, "")
	r.Topics = slices.DeleteFunc(r.Topics, func(t proto.ObservedTopic) bool { return !s.sees(Topic, t.Name) })
	r.Events = slices.DeleteFunc(r.Events, func(e proto.ObservedEvent) bool {
		return e.Topic != "" && !s.sees(Topic, e.Topic) || e.Group != "" && !s.sees(Group, e.Group) || e.Restricted && !watcher
	})
}
