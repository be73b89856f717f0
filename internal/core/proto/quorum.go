package proto

// RaftRequest carries raft messages from one controller to another. It gets no response.
type RaftRequest struct {
	ClusterID UUID `msgpack:"cluster_id"`
	// Messages are in etcd raft's own encoding.
	Messages [][]byte `msgpack:"messages"`
}

// RaftResponse is never sent.
type RaftResponse struct {
	Status `msgpack:",inline"`
}

// DescribeQuorumRequest asks any controller who it is and which quorum it belongs to.
type DescribeQuorumRequest struct{}

// DescribeQuorumResponse has a zero ClusterID and no voters from a controller that is still blank.
type DescribeQuorumResponse struct {
	Status    `msgpack:",inline"`
	Self      Voter   `msgpack:"self"`
	ClusterID UUID    `msgpack:"cluster_id"`
	Voters    []Voter `msgpack:"voters"`
	Leader    NodeID  `msgpack:"leader"`
}

// Voter is a controller. Its vote belongs to its directory, not to its node id.
type Voter struct {
	Node        `msgpack:",inline"`
	DirectoryID UUID `msgpack:"directory_id"`
}
