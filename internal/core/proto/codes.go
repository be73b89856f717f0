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
	NetworkException             ErrorCode = 13
	InvalidTopic                 ErrorCode = 17
	RecordListTooLarge           ErrorCode = 18
	NotEnoughReplicas            ErrorCode = 19
	NotEnoughReplicasAfterAppend ErrorCode = 20
	InvalidRequiredAcks          ErrorCode = 21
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
	KafkaStorageError            ErrorCode = 56
	FetchSessionIDNotFound       ErrorCode = 70
	TopicDeletionDisabled        ErrorCode = 73
	FencedLeaderEpoch            ErrorCode = 74
	UnknownLeaderEpoch           ErrorCode = 75
	UnsupportedCompressionType   ErrorCode = 76
	StaleBrokerEpoch             ErrorCode = 77
	OffsetNotAvailable           ErrorCode = 78
	PreferredLeaderNotAvailable  ErrorCode = 80
	EligibleLeadersNotAvailable  ErrorCode = 83
	ElectionNotNeeded            ErrorCode = 84
	InvalidRecord                ErrorCode = 87
	InvalidUpdateVersion         ErrorCode = 95
	UnknownTopicID               ErrorCode = 100
	DuplicateBrokerRegistration  ErrorCode = 101
	BrokerIDNotRegistered        ErrorCode = 102
	InconsistentTopicID          ErrorCode = 103
	InconsistentClusterID        ErrorCode = 104
	IneligibleReplica            ErrorCode = 107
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
	NetworkException:             {"NETWORK_EXCEPTION", retriable, "The server disconnected before a response was received."},
	InvalidTopic:                 {"INVALID_TOPIC_EXCEPTION", final, "The request attempted to perform an operation on an invalid topic."},
	RecordListTooLarge:           {"RECORD_LIST_TOO_LARGE", final, "The request included a batch larger than the configured segment size."},
	NotEnoughReplicas:            {"NOT_ENOUGH_REPLICAS", retriable, "Messages are rejected since there are fewer in-sync replicas than required."},
	NotEnoughReplicasAfterAppend: {"NOT_ENOUGH_REPLICAS_AFTER_APPEND", retriable, "Messages are written to the log, but to fewer in-sync replicas than required."},
	InvalidRequiredAcks:          {"INVALID_REQUIRED_ACKS", final, "Produce request specified an invalid value for required acks."},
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
	KafkaStorageError:            {"KAFKA_STORAGE_ERROR", retriable, "Disk error when trying to access log file on the disk."},
	FetchSessionIDNotFound:       {"FETCH_SESSION_ID_NOT_FOUND", retriable, "The fetch session ID was not found."},
	TopicDeletionDisabled:        {"TOPIC_DELETION_DISABLED", final, "Topic deletion is disabled."},
	FencedLeaderEpoch:            {"FENCED_LEADER_EPOCH", retriable, "The leader epoch in the request is older than the epoch on the broker."},
	UnknownLeaderEpoch:           {"UNKNOWN_LEADER_EPOCH", retriable, "The leader epoch in the request is newer than the epoch on the broker."},
	UnsupportedCompressionType:   {"UNSUPPORTED_COMPRESSION_TYPE", final, "The compression type is not supported."},
	StaleBrokerEpoch:             {"STALE_BROKER_EPOCH", final, "Broker epoch has changed."},
	OffsetNotAvailable:           {"OFFSET_NOT_AVAILABLE", retriable, "The new leader's high watermark has not caught up, so offsets could appear to go back."},
	PreferredLeaderNotAvailable:  {"PREFERRED_LEADER_NOT_AVAILABLE", retriable, "The preferred leader was not available."},
	EligibleLeadersNotAvailable:  {"ELIGIBLE_LEADERS_NOT_AVAILABLE", retriable, "Eligible topic partition leaders are not available."},
	ElectionNotNeeded:            {"ELECTION_NOT_NEEDED", retriable, "Leader election not needed for topic partition."},
	InvalidRecord:                {"INVALID_RECORD", final, "This record has failed the validation on broker and hence will be rejected."},
	InvalidUpdateVersion:         {"INVALID_UPDATE_VERSION", final, "The given update version was invalid."},
	UnknownTopicID:               {"UNKNOWN_TOPIC_ID", retriable, "This server does not host this topic ID."},
	DuplicateBrokerRegistration:  {"DUPLICATE_BROKER_REGISTRATION", final, "This broker ID is already in use."},
	BrokerIDNotRegistered:        {"BROKER_ID_NOT_REGISTERED", final, "The given broker ID was not registered."},
	InconsistentTopicID:          {"INCONSISTENT_TOPIC_ID", retriable, "The log's topic ID did not match the topic ID in the request."},
	InconsistentClusterID:        {"INCONSISTENT_CLUSTER_ID", final, "The cluster ID in the request does not match that found on the server."},
	IneligibleReplica:            {"INELIGIBLE_REPLICA", final, "The new ISR contains at least one ineligible replica."},
}
