// Package survey reads and changes a live cluster for the console, as one user.
//
// It is a client like any other, so each node's check of rights covers all that it does. It
// works only while it is asked to, and goes on with whichever nodes answer.
package survey

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/glasslog/glasslog/internal/core/host"
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/server/internal/auth"
	"github.com/glasslog/glasslog/server/internal/loop"
)

// A survey serves all of a user's pages for restFactor times as long as it took, within these
// bounds. So neither many tabs nor a large cluster keep the nodes busy.
const (
	leastRest  = 500 * time.Millisecond
	mostRest   = 5 * time.Second
	restFactor = 3
)

// Home is the nodes of this process, at addresses that work from here. The others are found
// through them.
type Home struct {
	Brokers, Controllers []proto.Node
}

// Surveyor is safe for concurrent use.
type Surveyor struct {
	client *client
	// These say what the user has done since the latest survey began.
	changed, reconfigured atomic.Bool

	mutex      sync.Mutex
	latest     *Cluster
	freshUntil time.Time
	roll       roll
	chronicle  chronicle
	settings   settingsCache
}

// New returns a surveyor, which must be closed. as gives a user's way to the nodes.
func New(user *auth.Principal, as func(*auth.Principal, *loop.Loop) host.Env, home Home) *Surveyor {
	l := loop.New(loop.Options{})
	return &Surveyor{
		client: &client{loop: l, env: as(user, l), user: user, links: map[route]*host.Link{}},
		latest: &Cluster{},
		roll:   roll{home: home, brokers: home.Brokers, controllers: home.Controllers, overdue: map[member]*probe{}},
	}
}

// Close drops the connections, and fails what is under way.
func (s *Surveyor) Close() { s.client.loop.Close() }

// Cluster gives the cluster as it is now, or was a moment ago. It reflects every change that
// this surveyor has made.
func (s *Surveyor) Cluster() *Cluster {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.changed.Swap(false) {
		s.freshUntil = time.Time{}
	}
	if s.reconfigured.Swap(false) {
		s.settings = settingsCache{}
	}
	if began := time.Now(); !began.Before(s.freshUntil) {
		// Other pages are waiting for it too, so no one reader's leaving ends it.
		s.latest = s.survey(context.Background())
		s.freshUntil = time.Now().Add(min(max(restFactor*time.Since(began), leastRest), mostRest))
	}
	return s.latest
}

func (s *Surveyor) survey(ctx context.Context) *Cluster {
	c := &Cluster{AtMs: time.Now().UnixMilli()}
	answers := s.roll.call(ctx, s.client, c, s.chronicle.cursors)
	for _, news := range s.chronicle.add(answers) {
		s.settings.notice(news)
	}
	c.Events, c.EventKeys, c.Abridged = s.chronicle.events, s.chronicle.keys, s.chronicle.abridged

	var steps sync.WaitGroup
	steps.Go(func() { c.Groups, c.Coordinators = surveyGroups(ctx, s.client, c) })
	disks := make([]*proto.DescribeLogDirsResponse, len(c.Brokers))
	steps.Go(func() { each(len(c.Brokers), func(i int) { disks[i] = askOfDisk(ctx, s.client, c.Brokers[i]) }) })
	var metadata *proto.MetadataResponse
	source, err := bestInformed(c, answers)
	if err == nil {
		metadata, err = ask[*proto.MetadataResponse](ctx, s.client, glance, source.Address, &proto.MetadataRequest{AllTopics: true})
	}
	if err == nil {
		s.settings.refresh(ctx, s.client, source, metadata.Topics)
	}
	steps.Wait()

	for i, disk := range disks {
		if disk != nil && disk.TotalBytes > 0 && disk.UsableBytes >= 0 {
			c.Brokers[i].DiskBytes, c.Brokers[i].FreeBytes = disk.TotalBytes, disk.UsableBytes
		}
	}
	if c.Trouble = err; err == nil {
		c.Defaults = s.settings.defaults
		c.Topics = assemble(metadata.Topics, s.holdings(ctx, c, answers, metadata, disks), s.settings.topics, s.latest)
	}
	return c
}

// bestInformed picks the serving broker that has come furthest in the metadata log.
func bestInformed(c *Cluster, answers map[member]*proto.ObserveResponse) (Node, error) {
	var best Node
	var furthest proto.MetadataOffset
	for _, broker := range c.Brokers {
		var offset proto.MetadataOffset
		if answer := answers[member{broker.ID, false}]; answer != nil {
			offset = answer.Offset
		}
		if broker.Serving && (!best.Serving || offset > furthest) {
			best, furthest = broker, offset
		}
	}
	if !best.Serving {
		return best, refusal(proto.BrokerNotAvailable, "No broker is serving.")
	}
	return best, nil
}

// askOfDisk gives nil if the broker does not tell, or not this user.
func askOfDisk(ctx context.Context, c *client, broker Node) *proto.DescribeLogDirsResponse {
	if !broker.Serving || !c.readsCluster() {
		return nil
	}
	request := &proto.DescribeLogDirsRequest{}
	if !broker.Older { // its replicas' sizes are known, and no topic has this name
		request.Topics = []string{"."}
	}
	response, err := ask[*proto.DescribeLogDirsResponse](ctx, c, glance, broker.Address, request)
	if err != nil {
		return nil
	}
	return response
}
