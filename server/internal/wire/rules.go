package wire

import (
	"errors"
	"fmt"

	"github.com/glasslog/glasslog/internal/core/proto"
)

// defaults holds, for each struct that has any, the values of the fields that a frame omits.
// They are those of Kafka's clients.
var defaults = []any{
	proto.ProduceRequest{Acks: proto.AcksAll, TimeoutMs: 30_000},
	proto.FetchRequest{MaxWaitMs: 500, MinBytes: 1, MaxBytes: 50 << 20},
	proto.InitProducerIDRequest{TransactionTimeoutMs: 60_000},
	proto.JoinGroupRequest{SessionTimeoutMs: 45_000, RebalanceTimeoutMs: 300_000},
	proto.OffsetCommitRequest{Membership: proto.Membership{Generation: proto.NoGeneration}},
	proto.TxnOffsetCommitRequest{Membership: proto.Membership{Generation: proto.NoGeneration}},
	proto.FetchPartition{MaxBytes: 1 << 20},
	proto.DeleteRecordsRequest{TimeoutMs: 30_000},
	proto.ListOffsetsPartition{Timestamp: proto.LatestTimestamp},
}

// maxFetchWaitMs bounds how long a broker keeps a fetch whose client may have gone.
const maxFetchWaitMs = 60_000

// admit applies the rules for requests that types alone do not give.
func admit(request proto.Request) error {
	switch request := request.(type) {
	case *proto.FetchRequest:
		request.MaxWaitMs = min(request.MaxWaitMs, maxFetchWaitMs)
	case *proto.DescribeConfigsRequest:
		// Or a short request could draw a huge response.
		seen := make(map[proto.Resource]bool, len(request.Resources))
		for i, resource := range request.Resources {
			if seen[resource] {
				return fmt.Errorf("resources[%d]: %s %.64q is named twice", i, resource.Type, resource.Name)
			}
			seen[resource] = true
		}
	}
	return nil
}

// checkShape makes sure of what the engine takes for granted in a response of the right type.
func checkShape(request proto.Request, response proto.Response) error {
	if response.Outcome().Failed() {
		return nil
	}
	switch q := request.(type) {
	case *proto.MetadataRequest:
		return checkNumbering(response.(*proto.MetadataResponse))
	case *proto.ProduceRequest:
		return oneEach(q.Partitions, response.(*proto.ProduceResponse).Partitions)
	case *proto.FetchRequest:
		return oneEach(q.Partitions, response.(*proto.FetchResponse).Partitions)
	case *proto.ListOffsetsRequest:
		return oneEach(q.Partitions, response.(*proto.ListOffsetsResponse).Partitions)
	case *proto.OffsetForLeaderEpochRequest:
		return oneEach(q.Partitions, response.(*proto.OffsetForLeaderEpochResponse).Partitions)
	case *proto.DeleteRecordsRequest:
		return oneEach(q.Partitions, response.(*proto.DeleteRecordsResponse).Partitions)
	case *proto.FindCoordinatorRequest:
		return oneEach(q.Keys, response.(*proto.FindCoordinatorResponse).Coordinators)
	case *proto.LeaveGroupRequest:
		return oneEach(q.Members, response.(*proto.LeaveGroupResponse).Members)
	case *proto.DescribeGroupsRequest:
		return oneEach(q.Groups, response.(*proto.DescribeGroupsResponse).Groups)
	case *proto.DeleteGroupsRequest:
		return oneEach(q.Groups, response.(*proto.DeleteGroupsResponse).Groups)
	case *proto.OffsetCommitRequest:
		return oneEach(q.Commits, response.(*proto.OffsetCommitResponse).Partitions)
	case *proto.TxnOffsetCommitRequest:
		return oneEach(q.Commits, response.(*proto.TxnOffsetCommitResponse).Partitions)
	case *proto.OffsetDeleteRequest:
		return oneEach(q.Partitions, response.(*proto.OffsetDeleteResponse).Partitions)
	case *proto.OffsetFetchRequest:
		if !q.AllPartitions {
			return oneEach(q.Partitions, response.(*proto.OffsetFetchResponse).Partitions)
		}
	case *proto.CreateTopicsRequest:
		return oneEach(q.Topics, response.(*proto.CreateTopicsResponse).Topics)
	case *proto.CreatePartitionsRequest:
		return oneEach(q.Topics, response.(*proto.CreatePartitionsResponse).Topics)
	case *proto.DeleteTopicsRequest:
		return oneEach(q.Topics, response.(*proto.DeleteTopicsResponse).Topics)
	case *proto.DescribeConfigsRequest:
		return oneEach(q.Resources, response.(*proto.DescribeConfigsResponse).Resources)
	case *proto.AlterConfigsRequest:
		return oneEach(q.Resources, response.(*proto.AlterConfigsResponse).Resources)
	case *proto.WriteTxnMarkersRequest:
		return oneEach(q.Markers, response.(*proto.WriteTxnMarkersResponse).Markers)
	case *proto.DescribeProducersRequest:
		return oneEach(q.Partitions, response.(*proto.DescribeProducersResponse).Partitions)
	case *proto.AddPartitionsToTxnRequest:
		return oneEach(q.Partitions, response.(*proto.AddPartitionsToTxnResponse).Partitions)
	case *proto.ElectLeadersRequest:
		if !q.AllPartitions {
			return oneEach(q.Partitions, response.(*proto.ElectLeadersResponse).Partitions)
		}
	case *proto.ReassignPartitionsRequest:
		return oneEach(q.Partitions, response.(*proto.ReassignPartitionsResponse).Partitions)
	case *proto.ReplicaLogsRequest:
		return oneEach(q.Partitions, response.(*proto.ReplicaLogsResponse).Partitions)
	case *proto.AlterPartitionRequest:
		return oneEach(q.Partitions, response.(*proto.AlterPartitionResponse).Partitions)
	case *proto.ForwardRequest:
		r := response.(*proto.ForwardResponse)
		return errors.Join(
			checkForwarded(q.CreateTopics, r.CreateTopics),
			checkForwarded(q.CreatePartitions, r.CreatePartitions),
			checkForwarded(q.DeleteTopics, r.DeleteTopics),
			checkForwarded(q.AlterConfigs, r.AlterConfigs),
			checkForwarded(q.ElectLeaders, r.ElectLeaders),
			checkForwarded(q.ReassignPartitions, r.ReassignPartitions),
			checkForwarded(q.DescribeControllers, r.DescribeControllers),
			checkForwarded(q.AlterControllers, r.AlterControllers),
			checkForwarded(q.UnregisterBroker, r.UnregisterBroker),
		)
	}
	return nil
}

func oneEach[Q, R any](asked []Q, results []R) error {
	if len(asked) != len(results) {
		return fmt.Errorf("it has %d results for %d items", len(results), len(asked))
	}
	return nil
}

func checkForwarded[Q, R any](request *Q, response *R) error {
	switch {
	case request == nil:
		return nil
	case response == nil:
		return errors.New("it lacks the response to what was forwarded")
	}
	return checkShape(any(request).(proto.Request), any(response).(proto.Response))
}

func checkNumbering(response *proto.MetadataResponse) error {
	for _, topic := range response.Topics {
		for i, partition := range topic.Partitions {
			if int(partition.Partition) != i {
				return fmt.Errorf("topic %.64q lists partition %d in place %d", topic.Name, partition.Partition, i)
			}
		}
	}
	return nil
}
