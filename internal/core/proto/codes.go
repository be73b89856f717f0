package proto

// The error codes in use, with Kafka's numbers.
const (
	UnknownServerError           ErrorCode = -1
	NoError                      ErrorCode = 0
	OffsetOutOfRange             ErrorCode = 1
	CorruptMessage               ErrorCode = 2
	UnknownTopicOrPartition      ErrorCode = 3
	LeaderNotAvailable           ErrorCode = 5
	NotLeaderOrFollower          ErrorCode = 6
	RequestTimedOut              ErrorCode = 7
	BrokerNotAvailable           ErrorCode = 8
	MessageTooLarge              ErrorCode = 10
	OffsetMetadataTooLarge       ErrorCode = 12
	NetworkException             ErrorCode = 13
	CoordinatorLoadInProgress    ErrorCode = 14
	CoordinatorNotAvailable      ErrorCode = 15
	NotCoordinator               ErrorCode = 16
	InvalidTopic                 ErrorCode = 17
	RecordListTooLarge           ErrorCode = 18
	NotEnoughReplicas            ErrorCode = 19
	NotEnoughReplicasAfterAppend ErrorCode = 20
	InvalidRequiredAcks          ErrorCode = 21
	IllegalGeneration            ErrorCode = 22
	InconsistentGroupProtocol    ErrorCode = 23
	InvalidGroupID               ErrorCode = 24
	UnknownMemberID              ErrorCode = 25
	InvalidSessionTimeout        ErrorCode = 26
	RebalanceInProgress          ErrorCode = 27
	InvalidCommitOffsetSize      ErrorCode = 28
	TopicAuthorizationFailed     ErrorCode = 29
	GroupAuthorizationFailed     ErrorCode = 30
	ClusterAuthorizationFailed   ErrorCode = 31
	InvalidTimestamp             ErrorCode = 32
	UnsupportedVersion           ErrorCode = 35
	TopicAlreadyExists           ErrorCode = 36
	InvalidPartitions            ErrorCode = 37
	InvalidReplicationFactor     ErrorCode = 38
	InvalidReplicaAssignment     ErrorCode = 39
	InvalidConfig                ErrorCode = 40
	NotController                ErrorCode = 41
	InvalidRequest               ErrorCode = 42
	PolicyViolation              ErrorCode = 44
	OutOfOrderSequenceNumber     ErrorCode = 45
	InvalidProducerEpoch         ErrorCode = 47
	InvalidTxnState              ErrorCode = 48
	InvalidProducerIDMapping     ErrorCode = 49
	InvalidTransactionTimeout    ErrorCode = 50
	ConcurrentTransactions       ErrorCode = 51
	TransactionCoordinatorFenced ErrorCode = 52
	TransactionalIDUnauthorized  ErrorCode = 53
	OperationNotAttempted        ErrorCode = 55
	KafkaStorageError            ErrorCode = 56
	AuthenticationFailed         ErrorCode = 58
	UnknownProducerID            ErrorCode = 59
	NonEmptyGroup                ErrorCode = 68
	GroupIDNotFound              ErrorCode = 69
	FetchSessionIDNotFound       ErrorCode = 70
	TopicDeletionDisabled        ErrorCode = 73
	FencedLeaderEpoch            ErrorCode = 74
	UnknownLeaderEpoch           ErrorCode = 75
	UnsupportedCompressionType   ErrorCode = 76
	StaleBrokerEpoch             ErrorCode = 77
	OffsetNotAvailable           ErrorCode = 78
	MemberIDRequired             ErrorCode = 79
	PreferredLeaderNotAvailable  ErrorCode = 80
	GroupMaxSizeReached          ErrorCode = 81
	FencedInstanceID             ErrorCode = 82
	EligibleLeadersNotAvailable  ErrorCode = 83
	ElectionNotNeeded            ErrorCode = 84
	NoReassignmentInProgress     ErrorCode = 85
	GroupSubscribedToTopic       ErrorCode = 86
	InvalidRecord                ErrorCode = 87
	UnstableOffsetCommit         ErrorCode = 88
	ProducerFenced               ErrorCode = 90
	InvalidUpdateVersion         ErrorCode = 95
	UnknownTopicID               ErrorCode = 100
	DuplicateBrokerRegistration  ErrorCode = 101
	BrokerIDNotRegistered        ErrorCode = 102
	InconsistentTopicID          ErrorCode = 103
	InconsistentClusterID        ErrorCode = 104
	IneligibleReplica            ErrorCode = 107
	DuplicateVoter               ErrorCode = 126
	VoterNotFound                ErrorCode = 127
)

var codes = map[ErrorCode]codeInfo{
	UnknownServerError:           {"UNKNOWN_SERVER_ERROR", final, "The server experienced an unexpected error when processing the request."},
	NoError:                      {"NONE", final, ""},
	OffsetOutOfRange:             {"OFFSET_OUT_OF_RANGE", final, "The requested offset is not within the range of offsets maintained by the server."},
	CorruptMessage:               {"CORRUPT_MESSAGE", retriable, "The batch has failed its CRC check or is otherwise corrupt."},
	UnknownTopicOrPartition:      {"UNKNOWN_TOPIC_OR_PARTITION", retriable, "This server does not host this topic-partition."},
	LeaderNotAvailable:           {"LEADER_NOT_AVAILABLE", retriable, "There is no leader for this topic-partition as we are in the middle of a leadership election."},
	NotLeaderOrFollower:          {"NOT_LEADER_OR_FOLLOWER", retriable, "This broker is not the current leader of the topic-partition."},
	RequestTimedOut:              {"REQUEST_TIMED_OUT", retriable, "The request timed out."},
	BrokerNotAvailable:           {"BROKER_NOT_AVAILABLE", final, "The broker is not available."},
	MessageTooLarge:              {"MESSAGE_TOO_LARGE", final, "The request included a message larger than the max message size the server will accept."},
	OffsetMetadataTooLarge:       {"OFFSET_METADATA_TOO_LARGE", final, "The metadata field of the offset request was too large."},
	NetworkException:             {"NETWORK_EXCEPTION", retriable, "The server disconnected before a response was received."},
	CoordinatorLoadInProgress:    {"COORDINATOR_LOAD_IN_PROGRESS", retriable, "The coordinator is loading and hence can't process requests."},
	CoordinatorNotAvailable:      {"COORDINATOR_NOT_AVAILABLE", retriable, "The coordinator is not available."},
	NotCoordinator:               {"NOT_COORDINATOR", retriable, "This is not the correct coordinator."},
	InvalidTopic:                 {"INVALID_TOPIC_EXCEPTION", final, "The request attempted to perform an operation on an invalid topic."},
	RecordListTooLarge:           {"RECORD_LIST_TOO_LARGE", final, "The request included a batch larger than the configured segment size."},
	NotEnoughReplicas:            {"NOT_ENOUGH_REPLICAS", retriable, "Messages are rejected since there are fewer in-sync replicas than required."},
	NotEnoughReplicasAfterAppend: {"NOT_ENOUGH_REPLICAS_AFTER_APPEND", retriable, "Messages are written to the log, but to fewer in-sync replicas than required."},
	InvalidRequiredAcks:          {"INVALID_REQUIRED_ACKS", final, "Produce request specified an invalid value for required acks."},
	IllegalGeneration:            {"ILLEGAL_GENERATION", final, "Specified group generation id is not valid."},
	InconsistentGroupProtocol:    {"INCONSISTENT_GROUP_PROTOCOL", final, "The member's protocols are empty or do not match those of the group."},
	InvalidGroupID:               {"INVALID_GROUP_ID", final, "The group id is invalid."},
	UnknownMemberID:              {"UNKNOWN_MEMBER_ID", final, "The coordinator is not aware of this member."},
	InvalidSessionTimeout:        {"INVALID_SESSION_TIMEOUT", final, "The session timeout is outside group.min.session.timeout.ms and group.max.session.timeout.ms."},
	RebalanceInProgress:          {"REBALANCE_IN_PROGRESS", final, "The group is rebalancing, so a rejoin is needed."},
	InvalidCommitOffsetSize:      {"INVALID_COMMIT_OFFSET_SIZE", final, "The committing offset data size is not valid."},
	TopicAuthorizationFailed:     {"TOPIC_AUTHORIZATION_FAILED", final, "The user lacks a right on the topic."},
	GroupAuthorizationFailed:     {"GROUP_AUTHORIZATION_FAILED", final, "The user lacks a right on the group."},
	ClusterAuthorizationFailed:   {"CLUSTER_AUTHORIZATION_FAILED", final, "The user lacks a right on the cluster."},
	InvalidTimestamp:             {"INVALID_TIMESTAMP", final, "The timestamp of the message is out of acceptable range."},
	UnsupportedVersion:           {"UNSUPPORTED_VERSION", final, "The version of API is not supported."},
	TopicAlreadyExists:           {"TOPIC_ALREADY_EXISTS", final, "Topic with this name already exists."},
	InvalidPartitions:            {"INVALID_PARTITIONS", final, "Number of partitions is below 1."},
	InvalidReplicationFactor:     {"INVALID_REPLICATION_FACTOR", final, "Replication factor is below 1 or larger than the number of available brokers."},
	InvalidReplicaAssignment:     {"INVALID_REPLICA_ASSIGNMENT", final, "Replica assignment is invalid."},
	InvalidConfig:                {"INVALID_CONFIG", final, "Configuration is invalid."},
	NotController:                {"NOT_CONTROLLER", retriable, "This is not the correct controller for this cluster."},
	InvalidRequest:               {"INVALID_REQUEST", final, "The request is malformed or was sent to a node that cannot serve it."},
	PolicyViolation:              {"POLICY_VIOLATION", final, "Request parameters do not satisfy the configured policy."},
	OutOfOrderSequenceNumber:     {"OUT_OF_ORDER_SEQUENCE_NUMBER", final, "The broker received an out of order sequence number."},
	InvalidProducerEpoch:         {"INVALID_PRODUCER_EPOCH", final, "Producer attempted to produce with an old epoch."},
	InvalidTxnState:              {"INVALID_TXN_STATE", final, "The producer attempted a transactional operation in an invalid state."},
	InvalidProducerIDMapping:     {"INVALID_PRODUCER_ID_MAPPING", final, "The producer id is not the one that the transactional id has now."},
	InvalidTransactionTimeout:    {"INVALID_TRANSACTION_TIMEOUT", final, "The transaction timeout is larger than transaction.max.timeout.ms."},
	ConcurrentTransactions:       {"CONCURRENT_TRANSACTIONS", retriable, "Another operation on the same transaction is still under way."},
	TransactionCoordinatorFenced: {"TRANSACTION_COORDINATOR_FENCED", final, "The coordinator that sent the marker has been replaced."},
	TransactionalIDUnauthorized:  {"TRANSACTIONAL_ID_AUTHORIZATION_FAILED", final, "The transactional id is missing, or the user lacks a right on it."},
	OperationNotAttempted:        {"OPERATION_NOT_ATTEMPTED", final, "The operation was not attempted, because another part of the request failed."},
	KafkaStorageError:            {"KAFKA_STORAGE_ERROR", retriable, "Disk error when trying to access log file on the disk."},
	AuthenticationFailed:         {"SASL_AUTHENTICATION_FAILED", final, "The login failed."},
	UnknownProducerID:            {"UNKNOWN_PRODUCER_ID", final, "The broker has no state for this producer id."},
	NonEmptyGroup:                {"NON_EMPTY_GROUP", final, "The group is not empty."},
	GroupIDNotFound:              {"GROUP_ID_NOT_FOUND", final, "The group id does not exist."},
	FetchSessionIDNotFound:       {"FETCH_SESSION_ID_NOT_FOUND", retriable, "The fetch session ID was not found."},
	TopicDeletionDisabled:        {"TOPIC_DELETION_DISABLED", final, "Topic deletion is disabled."},
	FencedLeaderEpoch:            {"FENCED_LEADER_EPOCH", retriable, "The leader epoch in the request is older than the epoch on the broker."},
	UnknownLeaderEpoch:           {"UNKNOWN_LEADER_EPOCH", retriable, "The leader epoch in the request is newer than the epoch on the broker."},
	UnsupportedCompressionType:   {"UNSUPPORTED_COMPRESSION_TYPE", final, "The compression type is not supported."},
	StaleBrokerEpoch:             {"STALE_BROKER_EPOCH", final, "Broker epoch has changed."},
	OffsetNotAvailable:           {"OFFSET_NOT_AVAILABLE", retriable, "The new leader's high watermark has not caught up, so offsets could appear to go back."},
	MemberIDRequired:             {"MEMBER_ID_REQUIRED", final, "The member needs to join again with the member id it has been given."},
	PreferredLeaderNotAvailable:  {"PREFERRED_LEADER_NOT_AVAILABLE", retriable, "The preferred leader was not available."},
	GroupMaxSizeReached:          {"GROUP_MAX_SIZE_REACHED", final, "The group has reached its maximum size."},
	FencedInstanceID:             {"FENCED_INSTANCE_ID", final, "Another member has registered with the same group.instance.id."},
	EligibleLeadersNotAvailable:  {"ELIGIBLE_LEADERS_NOT_AVAILABLE", retriable, "Eligible topic partition leaders are not available."},
	ElectionNotNeeded:            {"ELECTION_NOT_NEEDED", retriable, "Leader election not needed for topic partition."},
	DuplicateVoter:               {"DUPLICATE_VOTER", final, "The voter is already part of the set of voters."},
	VoterNotFound:                {"VOTER_NOT_FOUND", final, "The voter is not part of the set of voters."},
	NoReassignmentInProgress:     {"NO_REASSIGNMENT_IN_PROGRESS", final, "No partition reassignment is in progress."},
	GroupSubscribedToTopic:       {"GROUP_SUBSCRIBED_TO_TOPIC", final, "The offsets of a topic cannot be deleted while the group subscribes to it."},
	InvalidRecord:                {"INVALID_RECORD", final, "This record has failed the validation on broker and hence will be rejected."},
	UnstableOffsetCommit:         {"UNSTABLE_OFFSET_COMMIT", retriable, "There are unstable offsets that need to be cleared."},
	ProducerFenced:               {"PRODUCER_FENCED", final, "There is a newer producer with the same transactionalId which fences the current one."},
	InvalidUpdateVersion:         {"INVALID_UPDATE_VERSION", final, "The given update version was invalid."},
	UnknownTopicID:               {"UNKNOWN_TOPIC_ID", retriable, "This server does not host this topic ID."},
	DuplicateBrokerRegistration:  {"DUPLICATE_BROKER_REGISTRATION", final, "This broker ID is already in use."},
	BrokerIDNotRegistered:        {"BROKER_ID_NOT_REGISTERED", final, "The given broker ID was not registered."},
	InconsistentTopicID:          {"INCONSISTENT_TOPIC_ID", retriable, "The log's topic ID did not match the topic ID in the request."},
	InconsistentClusterID:        {"INCONSISTENT_CLUSTER_ID", final, "The cluster ID in the request does not match that found on the server."},
	IneligibleReplica:            {"INELIGIBLE_REPLICA", final, "The new ISR contains at least one ineligible replica."},
}
