package kafka

import (
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/glasslog/glasslog/internal/core/proto"
)

// api is one of Kafka's APIs and the versions of it that are advertised.
type api struct {
	key      kmsg.Key
	min, max int16
	serve    func(*exchange, kmsg.Request) Response
}

// apis is by key. docs/clients.md lists the same.
var apis = []api{
	// Versions below 3 are refused, but librdkafka does not compress unless it sees version 0.
	{kmsg.Produce, 0, 9, nil},
	{kmsg.Fetch, 4, 12, fetch},
	{kmsg.ListOffsets, 1, 7, by(listOffsets)},
	{kmsg.Metadata, 0, 12, by(metadata)},
	{kmsg.OffsetCommit, 2, 8, by(offsetCommit)},
	{kmsg.OffsetFetch, 1, 8, by(offsetFetch)},
	{kmsg.FindCoordinator, 0, 4, by(findCoordinator)},
	{kmsg.JoinGroup, 0, 9, by(joinGroup)},
	{kmsg.Heartbeat, 0, 4, by(heartbeat)},
	{kmsg.LeaveGroup, 0, 5, by(leaveGroup)},
	{kmsg.SyncGroup, 0, 5, by(syncGroup)},
	{kmsg.DescribeGroups, 0, 5, by(describeGroups)},
	{kmsg.ListGroups, 0, 5, by(listGroups)},
	{kmsg.SASLHandshake, 0, 1, by(lateHandshake)},
	{kmsg.ApiVersions, 0, 4, by(apiVersions)},
	{kmsg.CreateTopics, 0, 7, by(createTopics)},
	{kmsg.DeleteTopics, 0, 6, by(deleteTopics)},
	{kmsg.DeleteRecords, 0, 2, by(deleteRecords)},
	{kmsg.InitProducerID, 0, 4, by(initProducerID)},
	{kmsg.OffsetForLeaderEpoch, 2, 4, by(offsetForLeaderEpoch)},
	{kmsg.AddPartitionsToTxn, 0, 3, by(addPartitionsToTxn)},
	{kmsg.AddOffsetsToTxn, 0, 3, by(addOffsetsToTxn)},
	{kmsg.EndTxn, 0, 3, by(endTxn)},
	{kmsg.TxnOffsetCommit, 0, 3, by(txnOffsetCommit)},
	{kmsg.DescribeConfigs, 0, 4, by(describeConfigs)},
	{kmsg.AlterConfigs, 0, 2, by(alterConfigs)},
	{kmsg.DescribeLogDirs, 1, 4, by(describeLogDirs)},
	{kmsg.SASLAuthenticate, 0, 2, by(lateAuthenticate)},
	{kmsg.CreatePartitions, 0, 3, by(createPartitions)},
	{kmsg.DeleteGroups, 0, 2, by(deleteGroups)},
	{kmsg.ElectLeaders, 0, 2, by(electLeaders)},
	{kmsg.IncrementalAlterConfigs, 0, 1, by(incrementalAlterConfigs)},
	{kmsg.AlterPartitionAssignments, 0, 0, by(alterReassignments)},
	{kmsg.ListPartitionReassignments, 0, 0, by(listReassignments)},
	{kmsg.OffsetDelete, 0, 0, by(offsetDelete)},
	{kmsg.DescribeCluster, 0, 1, by(describeCluster)},
	{kmsg.DescribeProducers, 0, 0, by(describeProducers)},
}

// advertised is apis as ApiVersions gives it. It is filled in by init, since the table refers
// to the handler that reads it.
var advertised []kmsg.ApiVersionsResponseApiKey

func init() {
	for _, a := range apis {
		advertised = append(advertised, kmsg.ApiVersionsResponseApiKey{ApiKey: a.key.Int16(), MinVersion: a.min, MaxVersion: a.max})
	}
}

func by[Q kmsg.Request, R kmsg.Response](handle func(*exchange, Q) R) func(*exchange, kmsg.Request) Response {
	return func(x *exchange, request kmsg.Request) Response { return x.respond(handle(x, request.(Q))) }
}

func apiFor(key kmsg.Key) *api {
	for i := range apis {
		if apis[i].key == key {
			return &apis[i]
		}
	}
	return nil
}

func apiVersions(*exchange, *kmsg.ApiVersionsRequest) *kmsg.ApiVersionsResponse {
	return versions(proto.NoError)
}

func versions(code proto.ErrorCode) *kmsg.ApiVersionsResponse {
	response := kmsg.NewPtrApiVersionsResponse()
	response.ErrorCode, response.ApiKeys = int16(code), advertised
	return response
}

// lateCode is an error code that old versions of an API do not know, and what they get instead.
type lateCode struct {
	code    proto.ErrorCode
	since   int16
	instead proto.ErrorCode
}

var lateCodes = map[kmsg.Key]lateCode{
	kmsg.Produce:            {proto.KafkaStorageError, 4, proto.NotLeaderOrFollower},
	kmsg.Fetch:              {proto.KafkaStorageError, 6, proto.NotLeaderOrFollower},
	kmsg.ListOffsets:        {proto.OffsetNotAvailable, 5, proto.LeaderNotAvailable},
	kmsg.JoinGroup:          {proto.CoordinatorLoadInProgress, 2, proto.CoordinatorNotAvailable},
	kmsg.TxnOffsetCommit:    {proto.CoordinatorLoadInProgress, 2, proto.CoordinatorNotAvailable},
	kmsg.InitProducerID:     {proto.ProducerFenced, 4, proto.InvalidProducerEpoch},
	kmsg.AddPartitionsToTxn: {proto.ProducerFenced, 2, proto.InvalidProducerEpoch},
	kmsg.AddOffsetsToTxn:    {proto.ProducerFenced, 2, proto.InvalidProducerEpoch},
	kmsg.EndTxn:             {proto.ProducerFenced, 2, proto.InvalidProducerEpoch},
}

// code gives a status as this version of the API knows it.
func (r *Request) code(status proto.Status) int16 {
	if !status.Failed() {
		return 0
	}
	if late := lateCodes[r.api.key]; status.Code == late.code && r.version < late.since {
		return int16(late.instead)
	}
	return int16(status.Code)
}
