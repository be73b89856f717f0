package proto

// DescribeControllersRequest asks how the active controller sees its quorum.
type DescribeControllersRequest struct{}

// DescribeControllersResponse lists the controllers by id.
type DescribeControllersResponse struct {
	Status        `msgpack:",inline"`
	ClusterID     string            `msgpack:"cluster_id"`
	Leader        NodeID            `msgpack:"leader"`
	Term          int64             `msgpack:"term"`
	HighWatermark MetadataOffset    `msgpack:"high_watermark"`
	Controllers   []ControllerState `msgpack:"controllers"`
	// FencedBrokers are registered and not in service.
	FencedBrokers []NodeID `msgpack:"fenced_brokers,omitempty"`
}

// ControllerState is one controller's progress. The times are milliseconds since 1970, or
// -1 for never. EndOffset is 0 until the leader has heard it.
type ControllerState struct {
	Node         `msgpack:",inline"`
	DirectoryID  string         `msgpack:"directory_id"`
	Voter        bool           `msgpack:"voter"`
	EndOffset    MetadataOffset `msgpack:"end_offset"`
	HeardAtMs    int64          `msgpack:"heard_at_ms"`
	CaughtUpAtMs int64          `msgpack:"caught_up_at_ms"`
}

// AlterControllersRequest gives a running controller a vote, or takes a controller's away.
type AlterControllersRequest struct {
	Controller NodeID `msgpack:"controller"`
	Remove     bool   `msgpack:"remove"`
	// DirectoryID, unless empty, must be that controller's.
	DirectoryID string `msgpack:"directory_id"`
}

// AlterControllersResponse is sent once a majority of the new voters knows of the change.
type AlterControllersResponse struct {
	Status `msgpack:",inline"`
}
