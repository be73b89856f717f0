package proto

// RaftRequest carries raft messages from one controller to another. It gets no response.
type RaftRequest struct {
	ClusterID UUID  `msgpack:"cluster_id"`
	From      Voter `msgpack:"from"`
	// Messages are in etcd raft's own encoding. A controller that has no vote sends none, to
	// make itself known to the leader.
	Messages [][]byte `msgpack:"messages"`
	// Supersedes answers a controller of the cluster from whose remains the sender's was recovered.
	Supersedes *UUID `msgpack:"supersedes,omitempty"`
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
	// Founders are the first voters, from which every controller's log starts.
	Founders []Voter `msgpack:"founders"`
}

// Voter is a controller. Its vote belongs to its directory, not to its node id.
type Voter struct {
	Node        `msgpack:",inline"`
	DirectoryID UUID `msgpack:"directory_id"`
}
