package client

import (
	"cmp"
	"slices"
	"time"

	"github.com/glasslog/glasslog/internal/core/host"
	"github.com/glasslog/glasslog/internal/core/proto"
)

// After this many answers in a row with no news, other brokers are asked as readily as the
// connected ones, which may be cut off from the controller.
const staleAnswers = 3

type clusterSettings struct {
	bootstrap      []string
	first          string
	rebootstrap    bool
	autoCreate     bool
	requestTimeout time.Duration
	maxAge         time.Duration
	retry          backoff
	// used lists the topics whose metadata is to be kept.
	used func() []string
}

// cluster is what a client knows of the brokers and topics, and its connections to them.
// A refresh is tried once: the owner, which is woken by every change, asks for another for
// as long as it lacks something.
type cluster struct {
	clusterSettings
	env   host.Env
	owner *alarm

	peers   []*peer
	brokers []proto.Node
	topics  map[string]*proto.TopicMetadata
	fault   error // the latest connection failure, until some broker answers
	// deniedAt is when a login last failed or a topic was last refused, or 0.
	deniedAt host.Time

	next      *alarm // for the next refresh
	age       *alarm
	asking    bool
	askAgain  bool      // a new topic came up while asking
	allowedAt host.Time // the earliest time for the next refresh
	unchanged int       // refreshes in a row that brought no news
}

func newCluster(env host.Env, owner *alarm, settings clusterSettings) *cluster {
	c := &cluster{clusterSettings: settings, env: env, owner: owner}
	c.next = newAlarm(env, c.askMetadata)
	c.age = newAlarm(env, c.refreshIfUsed)
	return c
}

func (c *cluster) close() {
	c.next.stop()
	c.age.stop()
	for _, p := range c.peers {
		p.link.Close()
	}
}

// partitions is empty if the topic is not known.
func (c *cluster) partitions(topic string) []proto.PartitionMetadata {
	if t := c.topics[topic]; t != nil {
		return t.Partitions
	}
	return nil
}

// trouble says why a topic's metadata may be missing, unless it simply does not exist.
func (c *cluster) trouble(topic string) error {
	if t := c.topics[topic]; c.fault == nil && t != nil && !t.Code.Retriable() {
		return t.Err()
	}
	return c.fault
}

// leader returns the partition's leader if it can take requests now. Otherwise it returns
// nil, and works on finding the leader and connecting to it.
func (c *cluster) leader(tp proto.TopicPartition) (*peer, *proto.PartitionMetadata) {
	partitions := c.partitions(tp.Topic)
	if tp.Partition < 0 || int(tp.Partition) >= len(partitions) {
		c.refresh()
		return nil, nil
	}
	partition := &partitions[tp.Partition]
	return c.broker(partition.Leader), partition
}

// broker is like leader, for a broker by id.
func (c *cluster) broker(id proto.NodeID) *peer {
	p := c.peerOf(id)
	if p != nil && p.ready() {
		return p
	}
	if p == nil || p.failures > 0 {
		c.refresh()
	}
	return nil
}

func (c *cluster) peerOf(id proto.NodeID) *peer {
	for _, node := range c.brokers {
		if node.ID == id {
			return c.peerAt(node.Address)
		}
	}
	return nil
}

func (c *cluster) peerAt(address string) *peer {
	for _, p := range c.peers {
		if p.link.Address() == address {
			return p
		}
	}
	p := &peer{Env: c.env, cluster: c}
	p.link = host.NewLink(p, address)
	c.peers = append(c.peers, p)
	return p
}

// pick chooses whom to ask when any broker will do. It returns nil if there is no address.
func (c *cluster) pick() *peer {
	if c.first != "" && len(c.brokers) == 0 && c.peerAt(c.first).failures == 0 {
		return c.peerAt(c.first)
	}
	var candidates []*peer
	for _, node := range c.brokers {
		candidates = append(candidates, c.peerAt(node.Address))
	}
	allFailed := !slices.ContainsFunc(candidates, func(p *peer) bool { return p.failures == 0 })
	if len(candidates) == 0 || allFailed && c.rebootstrap {
		for _, address := range c.bootstrap {
			candidates = append(candidates, c.peerAt(address))
		}
	}
	if len(candidates) == 0 {
		c.fault = failure(proto.BrokerNotAvailable, "No bootstrap server was given.")
		return nil
	}
	c.env.Rand().Shuffle(len(candidates), func(i, j int) { candidates[i], candidates[j] = candidates[j], candidates[i] })
	return slices.MinFunc(candidates, func(a, b *peer) int {
		return cmp.Or(cmp.Compare(c.rank(a), c.rank(b)), cmp.Compare(a.link.InFlight(), b.link.InFlight()),
			cmp.Compare(a.failedUntil(), b.failedUntil()))
	})
}

// rank is lower for a peer that is likelier to answer soon.
func (c *cluster) rank(p *peer) int {
	switch {
	case p.state == peerUp && c.unchanged < staleAnswers:
		return 0
	case p.state == peerConnecting:
		return 2
	}
	return 1
}

func (p *peer) failedUntil() host.Time {
	if p.failures == 0 {
		return 0
	}
	return p.retryAt
}

// refresh asks for metadata as soon as the backoff allows.
func (c *cluster) refresh() {
	if !c.asking {
		c.next.set(c.allowedAt)
	}
}

// refreshNow is for a topic that has not been asked about, which need not wait.
func (c *cluster) refreshNow() {
	c.allowedAt, c.unchanged, c.askAgain = 0, 0, c.asking
	c.refresh()
}

func (c *cluster) refreshIfUsed() {
	if len(c.used()) > 0 {
		c.refresh()
	}
}

func (c *cluster) askMetadata() {
	p := c.pick()
	if p == nil || !c.next.passed(p.failedUntil()) {
		return
	}
	c.asking = true
	request := &proto.MetadataRequest{Topics: c.used(), AutoCreate: c.autoCreate}
	p.askMetadata(request, func(response *proto.MetadataResponse) {
		now := c.env.Now()
		c.asking = false
		c.age.clear()
		if len(request.Topics) > 0 {
			c.age.set(now.Add(max(c.maxAge, c.retry.first, time.Millisecond)))
		}
		if response != nil {
			c.unchanged++
			if c.apply(response) {
				c.unchanged = 0
			}
			c.allowedAt = now.Add(c.retry.after(c.env, c.unchanged))
		}
		if c.askAgain {
			c.refreshNow()
		}
	})
}

// apply takes in a response and reports whether any leader changed. A broker can lag behind
// the one asked before, so a partition never goes back to an earlier leader epoch.
func (c *cluster) apply(response *proto.MetadataResponse) (news bool) {
	topics := make(map[string]*proto.TopicMetadata, len(response.Topics))
	for _, topic := range response.Topics {
		var known []proto.PartitionMetadata
		if old := c.topics[topic.Name]; old != nil && old.ID == topic.ID {
			known = old.Partitions
		}
		merged := slices.Clone(known)
		for i, partition := range topic.Partitions {
			switch {
			case i >= len(known):
				merged, news = append(merged, partition), true
			case partition.LeaderEpoch >= known[i].LeaderEpoch:
				merged[i], news = partition, news || partition.LeaderEpoch > known[i].LeaderEpoch
			}
		}
		if topic.Code == proto.TopicAuthorizationFailed {
			c.deniedAt = c.env.Now()
		}
		topic.Partitions = merged
		topics[topic.Name] = &topic
	}
	c.brokers, c.topics = response.Brokers, topics
	return news
}
