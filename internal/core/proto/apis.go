package proto

// The requests. Each variable is the API of the request type with that name.
var (
	metadataAPI             = define[MetadataRequest, MetadataResponse]("metadata", ClientToBroker)
	produceAPI              = define[ProduceRequest, ProduceResponse]("produce", ClientToBroker)
	fetchAPI                = define[FetchRequest, FetchResponse]("fetch", ClientToBroker)
	listOffsetsAPI          = define[ListOffsetsRequest, ListOffsetsResponse]("list_offsets", ClientToBroker)
	offsetForLeaderEpochAPI = define[OffsetForLeaderEpochRequest, OffsetForLeaderEpochResponse]("offset_for_leader_epoch", ClientToBroker)
	createTopicsAPI         = define[CreateTopicsRequest, CreateTopicsResponse]("create_topics", ClientToBroker)
	createPartitionsAPI     = define[CreatePartitionsRequest, CreatePartitionsResponse]("create_partitions", ClientToBroker)
	deleteTopicsAPI         = define[DeleteTopicsRequest, DeleteTopicsResponse]("delete_topics", ClientToBroker)
	describeConfigsAPI      = define[DescribeConfigsRequest, DescribeConfigsResponse]("describe_configs", ClientToBroker)
	alterConfigsAPI         = define[AlterConfigsRequest, AlterConfigsResponse]("alter_configs", ClientToBroker)
	electLeadersAPI         = define[ElectLeadersRequest, ElectLeadersResponse]("elect_leaders", ClientToBroker)
	replicaFetchAPI         = define[ReplicaFetchRequest, ReplicaFetchResponse]("replica_fetch", NodeToBroker)
	replicaLogsAPI          = define[ReplicaLogsRequest, ReplicaLogsResponse]("replica_logs", NodeToBroker)
	registerBrokerAPI       = define[RegisterBrokerRequest, RegisterBrokerResponse]("register_broker", NodeToController)
	brokerHeartbeatAPI      = define[BrokerHeartbeatRequest, BrokerHeartbeatResponse]("broker_heartbeat", NodeToController)
	fetchMetadataAPI        = define[FetchMetadataRequest, FetchMetadataResponse]("fetch_metadata", NodeToController)
	alterPartitionAPI       = define[AlterPartitionRequest, AlterPartitionResponse]("alter_partition", NodeToController)
	forwardAPI              = define[ForwardRequest, ForwardResponse]("forward", NodeToController)
	raftAPI                 = define[RaftRequest, RaftResponse]("raft", NodeToController)
	describeQuorumAPI       = define[DescribeQuorumRequest, DescribeQuorumResponse]("describe_quorum", NodeToController)
)

// APIs lists every kind of request.
var APIs = []*API{
	metadataAPI, produceAPI, fetchAPI, listOffsetsAPI, offsetForLeaderEpochAPI,
	createTopicsAPI, createPartitionsAPI, deleteTopicsAPI, describeConfigsAPI, alterConfigsAPI, electLeadersAPI,
	replicaFetchAPI, replicaLogsAPI,
	registerBrokerAPI, brokerHeartbeatAPI, fetchMetadataAPI, alterPartitionAPI,
	forwardAPI, raftAPI, describeQuorumAPI,
}

func (*MetadataRequest) API() *API             { return metadataAPI }
func (*ProduceRequest) API() *API              { return produceAPI }
func (*FetchRequest) API() *API                { return fetchAPI }
func (*ListOffsetsRequest) API() *API          { return listOffsetsAPI }
func (*OffsetForLeaderEpochRequest) API() *API { return offsetForLeaderEpochAPI }
func (*CreateTopicsRequest) API() *API         { return createTopicsAPI }
func (*CreatePartitionsRequest) API() *API     { return createPartitionsAPI }
func (*DeleteTopicsRequest) API() *API         { return deleteTopicsAPI }
func (*DescribeConfigsRequest) API() *API      { return describeConfigsAPI }
func (*AlterConfigsRequest) API() *API         { return alterConfigsAPI }
func (*ElectLeadersRequest) API() *API         { return electLeadersAPI }
func (*ReplicaFetchRequest) API() *API         { return replicaFetchAPI }
func (*ReplicaLogsRequest) API() *API          { return replicaLogsAPI }
func (*RegisterBrokerRequest) API() *API       { return registerBrokerAPI }
func (*BrokerHeartbeatRequest) API() *API      { return brokerHeartbeatAPI }
func (*FetchMetadataRequest) API() *API        { return fetchMetadataAPI }
func (*AlterPartitionRequest) API() *API       { return alterPartitionAPI }
func (*ForwardRequest) API() *API              { return forwardAPI }
func (*RaftRequest) API() *API                 { return raftAPI }
func (*DescribeQuorumRequest) API() *API       { return describeQuorumAPI }
