package broker

import (
	"github.com/glasslog/glasslog/internal/core/host"
	"github.com/glasslog/glasslog/internal/core/proto"
)

// Limits on one request. They bound the time for which it can hold the event loop.
const (
	maxPartitionsPerRequest = 100_000
	maxNamesPerRequest      = 10_000
)

// Handle serves one request.
func (b *Broker) Handle(call host.Call) {
	if status := b.admit(call.Request()); status.Failed() {
		refuse(call, status)
		return
	}
	switch request := call.Request().(type) {
	case *proto.ProduceRequest:
		b.produce(call, request)
	case *proto.FetchRequest:
		b.fetch(call, request)
	case *proto.WriteTxnMarkersRequest:
		b.writeMarkers(call, request)
	case *proto.DescribeProducersRequest:
		call.Reply(b.describeProducers(request))
	case *proto.InitProducerIDRequest, *proto.AddPartitionsToTxnRequest, *proto.AddOffsetsToTxnRequest, *proto.EndTxnRequest, *proto.VerifyTxnRequest:
		if !b.putOff(call) {
			b.serveTransaction(call)
		}
	case *proto.HoldTransactionsRequest:
		b.holdTransactions(call, request)
	case *proto.ReplicaFetchRequest:
		b.replicas.ServeFollower(call, request)
	case *proto.ReplicaCopyRequest:
		b.replicas.ServeCopy(call, request)
	case *proto.ReplicaLogsRequest:
		call.Reply(b.describeLogs(request))
	case *proto.ListOffsetsRequest:
		b.listOffsets(call, request)
	case *proto.DeleteRecordsRequest:
		b.deleteRecords(call, request)
	case *proto.OffsetForLeaderEpochRequest:
		call.Reply(b.epochEnds(request))
	case *proto.FindCoordinatorRequest:
		b.findCoordinator(call, request)
	case *proto.DescribeLogDirsRequest:
		call.Reply(b.replicas.DescribeDir(request.Topics))
	case *proto.MetadataRequest:
		b.describeCluster(call, request)
	case *proto.DescribeConfigsRequest:
		call.Reply(b.describeConfigs(request))
	default:
		if !b.groups.Handle(call) {
			b.forwardCall(call)
		}
	}
}

func (b *Broker) admit(request proto.Request) proto.Status {
	switch {
	case b.stopped:
		return proto.LeaderNotAvailable.Status("Broker %d is stopping.", b.id)
	case b.replicas == nil || !b.serving && request.API().Route == proto.ClientToBroker:
		return proto.LeaderNotAvailable.Status("Broker %d is starting, and has not been let into the cluster yet.", b.id)
	}
	var partitions, names int
	switch request := request.(type) {
	case *proto.ProduceRequest:
		partitions = len(request.Partitions)
	case *proto.FetchRequest:
		partitions = len(request.Partitions)
	case *proto.ListOffsetsRequest:
		partitions = len(request.Partitions)
	case *proto.DeleteRecordsRequest:
		partitions = len(request.Partitions)
	case *proto.OffsetForLeaderEpochRequest:
		partitions = len(request.Partitions)
	case *proto.FindCoordinatorRequest:
		names = len(request.Keys)
	case *proto.SyncGroupRequest:
		names = len(request.Assignments)
	case *proto.LeaveGroupRequest:
		names = len(request.Members)
	case *proto.ListGroupsRequest:
		names = len(request.States)
	case *proto.DescribeGroupsRequest:
		names = len(request.Groups)
	case *proto.DeleteGroupsRequest:
		names = len(request.Groups)
	case *proto.OffsetCommitRequest:
		partitions = len(request.Commits)
	case *proto.TxnOffsetCommitRequest:
		partitions = len(request.Commits)
	case *proto.OffsetFetchRequest:
		partitions = len(request.Partitions)
	case *proto.OffsetDeleteRequest:
		partitions = len(request.Partitions)
	case *proto.AddPartitionsToTxnRequest:
		partitions = len(request.Partitions)
	case *proto.WriteTxnMarkersRequest:
		partitions = len(request.Markers)
	case *proto.DescribeProducersRequest:
		partitions = len(request.Partitions)
	case *proto.DescribeLogDirsRequest:
		names = len(request.Topics)
	case *proto.MetadataRequest:
		names = len(request.Topics)
	case *proto.DescribeConfigsRequest:
		names = len(request.Resources)
	}
	switch {
	case partitions > maxPartitionsPerRequest:
		return proto.InvalidRequest.Status("The request names %d partitions; the limit is %d.", partitions, maxPartitionsPerRequest)
	case names > maxNamesPerRequest:
		return proto.InvalidRequest.Status("The request names %d topics, brokers, groups or members; the limit is %d.", names, maxNamesPerRequest)
	}
	return proto.Status{}
}

// refuse fails a whole request. A caller that expects no reply can only be told by hanging up.
func refuse(call host.Call, status proto.Status) {
	if proto.OneWay(call.Request()) {
		call.Hangup()
		return
	}
	call.Reply(proto.Refuse(call.Request(), status))
}
