package txn

import (
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/glasslog/glasslog/internal/core/event"
	"github.com/glasslog/glasslog/internal/core/host"
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/replica"
)

const (
	// markerTimeout is longer than a leader waits for its replicas, so that it answers first.
	markerTimeout     = 40 * time.Second
	markerRetryDelay  = 100 * time.Millisecond
	markersPerRequest = 1000
)

var errLeaderGone = errors.New("the broker is no longer in service at that address")

// ending is a decided transaction whose markers are under way.
type ending struct {
	shard   *shard
	id      string
	state   *State
	owed    int
	delayed bool
}

type marker struct {
	*ending
	partition proto.TopicPartition
}

// courier takes markers to their partitions' leaders, one request per leader for all that
// came up together. It tries until a marker is written, or its shard or topic is gone.
type courier struct {
	env      host.Env
	replicas *replica.Set
	local    func(*proto.WriteTxnMarkersRequest, func(*proto.WriteTxnMarkersResponse, error))

	links map[proto.NodeID]*host.Link
	// A request waits for its slowest marker, so those in trouble travel apart.
	fresh, failed outbox
	closed        bool
}

type outbox struct{ markers []marker }

func (c *courier) deliver(e *ending) {
	if e.owed = len(e.state.Partitions); e.owed == 0 {
		e.shard.complete(e.id)
	}
	for _, tp := range e.state.Partitions {
		c.post(&c.fresh, 0, marker{e, tp})
	}
}

func (c *courier) post(box *outbox, delay time.Duration, m marker) {
	if box.markers = append(box.markers, m); len(box.markers) == 1 {
		c.env.After(delay, func() { c.empty(box) })
	}
}

func (c *courier) empty(box *outbox) {
	markers, image := box.markers, c.replicas.Image()
	box.markers = nil
	byLeader := map[proto.NodeID][]marker{}
	for _, m := range markers {
		switch partition := image.Topic(m.partition.Topic).Partition(m.partition.Partition); {
		case m.shard.ended || c.closed:
		case partition == nil:
			// The topic was in the metadata before this coordinator was elected, so it is deleted.
			c.conclude(m, proto.NoError)
		case !image.Active(partition.Leader):
			c.conclude(m, proto.LeaderNotAvailable)
		default:
			byLeader[partition.Leader] = append(byLeader[partition.Leader], m)
		}
	}
	for _, leader := range slices.Sorted(maps.Keys(byLeader)) {
		for some := range slices.Chunk(byLeader[leader], markersPerRequest) {
			c.send(image.Broker(leader).Node, some)
		}
	}
}

func (c *courier) send(leader proto.Node, markers []marker) {
	request := &proto.WriteTxnMarkersRequest{Markers: make([]proto.TxnMarker, len(markers))}
	for i, m := range markers {
		request.Markers[i] = proto.TxnMarker{
			TopicPartition: m.partition, Producer: m.state.Producer,
			Commit: m.state.Phase == PrepareCommit, CoordinatorEpoch: m.shard.journal.Epoch(),
		}
	}
	done := func(response *proto.WriteTxnMarkersResponse, err error) {
		for i, m := range markers {
			code := proto.StatusOf(err, proto.NetworkException).Code
			if err == nil {
				code = response.Markers[i].Code
			}
			c.conclude(m, code)
		}
	}
	if leader.ID == c.replicas.Self {
		c.local(request, done)
		return
	}
	if c.links[leader.ID] == nil {
		c.links[leader.ID] = host.NewLink(c.env, leader.Address)
	}
	host.Ask(c.links[leader.ID], request, markerTimeout, done)
}

func (c *courier) conclude(m marker, code proto.ErrorCode) {
	switch {
	case m.shard.ended || c.closed:
	// A partition that knows a later epoch has no transaction open under this one.
	case code == proto.NoError || code == proto.InvalidProducerEpoch:
		if m.owed--; m.owed == 0 {
			m.shard.complete(m.id)
		}
	default:
		if !m.delayed {
			m.delayed = true
			c.env.Emit(event.MarkerDelayed{TransactionalID: m.id, Partition: m.partition, Code: code})
		}
		c.post(&c.failed, markerRetryDelay, m)
	}
}

// reroute stops waiting for brokers that have been fenced or have moved.
func (c *courier) reroute() {
	image := c.replicas.Image()
	for _, id := range slices.Sorted(maps.Keys(c.links)) {
		if link := c.links[id]; !image.Active(id) || image.Broker(id).Address != link.Address() {
			delete(c.links, id)
			link.Fail(errLeaderGone)
		}
	}
}

func (c *courier) close() {
	c.closed = true
	for _, id := range slices.Sorted(maps.Keys(c.links)) {
		c.links[id].Close()
	}
}
