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
	deleteRecordsAPI        = define[DeleteRecordsRequest, DeleteRecordsResponse]("delete_records", ClientToBroker)
	describeLogDirsAPI      = define[DescribeLogDirsRequest, DescribeLogDirsResponse]("describe_log_dirs", ClientToBroker)
	reassignPartitionsAPI   = define[ReassignPartitionsRequest, ReassignPartitionsResponse]("reassign_partitions", ClientToBroker)
	describeControllersAPI  = define[DescribeControllersRequest, DescribeControllersResponse]("describe_controllers", ClientToBroker)
	alterControllersAPI     = define[AlterControllersRequest, AlterControllersResponse]("alter_controllers", ClientToBroker)
	unregisterBrokerAPI     = define[UnregisterBrokerRequest, UnregisterBrokerResponse]("unregister_broker", ClientToBroker)
	holdTransactionsAPI     = define[HoldTransactionsRequest, HoldTransactionsResponse]("hold_transactions", ClientToBroker)
	findCoordinatorAPI      = define[FindCoordinatorRequest, FindCoordinatorResponse]("find_coordinator", ClientToBroker)
	joinGroupAPI            = define[JoinGroupRequest, JoinGroupResponse]("join_group", ClientToBroker)
	syncGroupAPI            = define[SyncGroupRequest, SyncGroupResponse]("sync_group", ClientToBroker)
	heartbeatAPI            = define[HeartbeatRequest, HeartbeatResponse]("heartbeat", ClientToBroker)
	leaveGroupAPI           = define[LeaveGroupRequest, LeaveGroupResponse]("leave_group", ClientToBroker)
	listGroupsAPI           = define[ListGroupsRequest, ListGroupsResponse]("list_groups", ClientToBroker)
	describeGroupsAPI       = define[DescribeGroupsRequest, DescribeGroupsResponse]("describe_groups", ClientToBroker)
	deleteGroupsAPI         = define[DeleteGroupsRequest, DeleteGroupsResponse]("delete_groups", ClientToBroker)
	offsetCommitAPI         = define[OffsetCommitRequest, OffsetCommitResponse]("offset_commit", ClientToBroker)
	offsetFetchAPI          = define[OffsetFetchRequest, OffsetFetchResponse]("offset_fetch", ClientToBroker)
	offsetDeleteAPI         = define[OffsetDeleteRequest, OffsetDeleteResponse]("offset_delete", ClientToBroker)
	initProducerIDAPI       = define[InitProducerIDRequest, InitProducerIDResponse]("init_producer_id", ClientToBroker)
	addPartitionsToTxnAPI   = define[AddPartitionsToTxnRequest, AddPartitionsToTxnResponse]("add_partitions_to_txn", ClientToBroker)
	addOffsetsToTxnAPI      = define[AddOffsetsToTxnRequest, AddOffsetsToTxnResponse]("add_offsets_to_txn", ClientToBroker)
	txnOffsetCommitAPI      = define[TxnOffsetCommitRequest, TxnOffsetCommitResponse]("txn_offset_commit", ClientToBroker)
	endTxnAPI               = define[EndTxnRequest, EndTxnResponse]("end_txn", ClientToBroker)
	describeProducersAPI    = define[DescribeProducersRequest, DescribeProducersResponse]("describe_producers", ClientToBroker)
	observeBrokerAPI        = define[ObserveBrokerRequest, ObserveResponse]("observe_broker", NodeToBroker)
	observeControllerAPI    = define[ObserveControllerRequest, ObserveResponse]("observe_controller", NodeToController)
	replicaFetchAPI         = define[ReplicaFetchRequest, ReplicaFetchResponse]("replica_fetch", NodeToBroker)
	replicaLogsAPI          = define[ReplicaLogsRequest, ReplicaLogsResponse]("replica_logs", NodeToBroker)
	replicaCopyAPI          = define[ReplicaCopyRequest, ReplicaCopyResponse]("replica_copy", NodeToBroker)
	writeTxnMarkersAPI      = define[WriteTxnMarkersRequest, WriteTxnMarkersResponse]("write_txn_markers", NodeToBroker)
	verifyTxnAPI            = define[VerifyTxnRequest, VerifyTxnResponse]("verify_txn", NodeToBroker)
	registerBrokerAPI       = define[RegisterBrokerRequest, RegisterBrokerResponse]("register_broker", NodeToController)
	brokerHeartbeatAPI      = define[BrokerHeartbeatRequest, BrokerHeartbeatResponse]("broker_heartbeat", NodeToController)
	fetchMetadataAPI        = define[FetchMetadataRequest, FetchMetadataResponse]("fetch_metadata", NodeToController)
	alterPartitionAPI       = define[AlterPartitionRequest, AlterPartitionResponse]("alter_partition", NodeToController)
	forwardAPI              = define[ForwardRequest, ForwardResponse]("forward", NodeToController)
	raftAPI                 = define[RaftRequest, RaftResponse]("raft", NodeToController)
	describeQuorumAPI       = define[DescribeQuorumRequest, DescribeQuorumResponse]("describe_quorum", NodeToController)
	allocateProducerIDsAPI  = define[AllocateProducerIDsRequest, AllocateProducerIDsResponse]("allocate_producer_ids", NodeToController)
)

// APIs lists every kind of request.
var APIs = []*API{
	metadataAPI, produceAPI, fetchAPI, listOffsetsAPI, offsetForLeaderEpochAPI, createTopicsAPI,
	createPartitionsAPI, deleteTopicsAPI, describeConfigsAPI, alterConfigsAPI, electLeadersAPI, deleteRecordsAPI,
	describeLogDirsAPI, reassignPartitionsAPI, findCoordinatorAPI, joinGroupAPI, syncGroupAPI, heartbeatAPI,
	leaveGroupAPI, listGroupsAPI, describeGroupsAPI, deleteGroupsAPI, offsetCommitAPI, offsetFetchAPI,
	offsetDeleteAPI, initProducerIDAPI, addPartitionsToTxnAPI, addOffsetsToTxnAPI, txnOffsetCommitAPI, endTxnAPI,
	describeProducersAPI, describeControllersAPI, alterControllersAPI, unregisterBrokerAPI, holdTransactionsAPI,

	replicaFetchAPI, replicaLogsAPI, replicaCopyAPI, writeTxnMarkersAPI, verifyTxnAPI, observeBrokerAPI,

	registerBrokerAPI, brokerHeartbeatAPI, fetchMetadataAPI, alterPartitionAPI, forwardAPI, raftAPI,
	describeQuorumAPI, allocateProducerIDsAPI, observeControllerAPI,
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
func (*DeleteRecordsRequest) API() *API        { return deleteRecordsAPI }
func (*DescribeLogDirsRequest) API() *API      { return describeLogDirsAPI }
func (*ReassignPartitionsRequest) API() *API   { return reassignPartitionsAPI }
func (*DescribeControllersRequest) API() *API  { return describeControllersAPI }
func (*AlterControllersRequest) API() *API     { return alterControllersAPI }
func (*UnregisterBrokerRequest) API() *API     { return unregisterBrokerAPI }
func (*HoldTransactionsRequest) API() *API     { return holdTransactionsAPI }
func (*FindCoordinatorRequest) API() *API      { return findCoordinatorAPI }
func (*JoinGroupRequest) API() *API            { return joinGroupAPI }
func (*SyncGroupRequest) API() *API            { return syncGroupAPI }
func (*HeartbeatRequest) API() *API            { return heartbeatAPI }
func (*LeaveGroupRequest) API() *API           { return leaveGroupAPI }
func (*ListGroupsRequest) API() *API           { return listGroupsAPI }
func (*DescribeGroupsRequest) API() *API       { return describeGroupsAPI }
func (*DeleteGroupsRequest) API() *API         { return deleteGroupsAPI }
func (*OffsetCommitRequest) API() *API         { return offsetCommitAPI }
func (*OffsetFetchRequest) API() *API          { return offsetFetchAPI }
func (*OffsetDeleteRequest) API() *API         { return offsetDeleteAPI }
func (*InitProducerIDRequest) API() *API       { return initProducerIDAPI }
func (*AddPartitionsToTxnRequest) API() *API   { return addPartitionsToTxnAPI }
func (*AddOffsetsToTxnRequest) API() *API      { return addOffsetsToTxnAPI }
func (*TxnOffsetCommitRequest) API() *API      { return txnOffsetCommitAPI }
func (*EndTxnRequest) API() *API               { return endTxnAPI }
func (*DescribeProducersRequest) API() *API    { return describeProducersAPI }
func (*ReplicaFetchRequest) API() *API         { return replicaFetchAPI }
func (*ReplicaLogsRequest) API() *API          { return replicaLogsAPI }
func (*ReplicaCopyRequest) API() *API          { return replicaCopyAPI }
func (*WriteTxnMarkersRequest) API() *API      { return writeTxnMarkersAPI }
func (*VerifyTxnRequest) API() *API            { return verifyTxnAPI }
func (*RegisterBrokerRequest) API() *API       { return registerBrokerAPI }
func (*BrokerHeartbeatRequest) API() *API      { return brokerHeartbeatAPI }
func (*FetchMetadataRequest) API() *API        { return fetchMetadataAPI }
func (*AlterPartitionRequest) API() *API       { return alterPartitionAPI }
func (*ForwardRequest) API() *API              { return forwardAPI }
func (*RaftRequest) API() *API                 { return raftAPI }
func (*DescribeQuorumRequest) API() *API       { return describeQuorumAPI }
func (*AllocateProducerIDsRequest) API() *API  { return allocateProducerIDsAPI }
func (*ObserveBrokerRequest) API() *API        { return observeBrokerAPI }
func (*ObserveControllerRequest) API() *API    { return observeControllerAPI }
