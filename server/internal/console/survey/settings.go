package survey

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/glasslog/glasslog/internal/core/event"
	"github.com/glasslog/glasslog/internal/core/metadata"
	"github.com/glasslog/glasslog/internal/core/proto"
)

const (
	// settingsLast is for changes that no event tells this user of.
	settingsLast = time.Minute
	// topicsPerRequest bounds how long a broker's loop is held.
	topicsPerRequest = 100
)

// Settings is what the console needs of every topic's settings.
type Settings struct {
	Overrides []proto.ConfigValue // those set on the topic itself
	MinISR    int
	// RetentionMs and RetentionBytes are negative for no limit, as on a topic that is only compacted.
	RetentionMs, RetentionBytes int64
	Compacted, Unclean          bool
}

func settingsOf(entries []proto.ConfigEntry) *Settings {
	s, values := &Settings{}, map[string]string{}
	for _, entry := range entries {
		if values[entry.Name] = entry.Value; entry.Source == proto.TopicSource {
			s.Overrides = append(s.Overrides, entry.ConfigValue)
		}
	}
	number := func(name string) int64 {
		n, _ := strconv.ParseInt(values[name], 10, 64) // the broker has checked it
		return n
	}
	s.MinISR, s.RetentionMs, s.RetentionBytes = int(number("min.insync.replicas")), -1, -1
	if strings.Contains(values["cleanup.policy"], "delete") {
		s.RetentionMs, s.RetentionBytes = number("retention.ms"), number("retention.bytes")
	}
	s.Compacted, s.Unclean = strings.Contains(values["cleanup.policy"], "compact"), values["unclean.leader.election.enable"] == "true"
	return s
}

// settingsCache spares the brokers from describing every topic at each survey.
type settingsCache struct {
	topics   map[string]*Settings // nil for one that this user may not read
	defaults []proto.ConfigValue
	since    time.Time
}

func (c *settingsCache) notice(e event.Event) {
	switch e := e.(type) {
	case event.TopicCreated:
		delete(c.topics, e.Topic)
	case event.ConfigChanged:
		if delete(c.topics, e.Resource.Name); e.Resource.Type == proto.BrokerResource {
			c.since = time.Time{}
		}
	}
}

// refresh reads what is missing. What cannot be read now is tried again at the next survey.
func (c *settingsCache) refresh(ctx context.Context, via *client, source Node, topics []proto.TopicMetadata) {
	var wanted []proto.Resource
	if time.Since(c.since) > settingsLast {
		*c = settingsCache{topics: map[string]*Settings{}, since: time.Now()}
		if via.readsCluster() {
			wanted = append(wanted, metadata.ClusterResource)
		}
	}
	var missing []string
	for _, topic := range topics {
		if _, known := c.topics[topic.Name]; !known {
			missing = append(missing, topic.Name)
		}
	}
	alike := sortAlike(ctx, via, source, missing)
	for name := range alike {
		wanted = append(wanted, metadata.TopicResource(name))
	}
	for resources := range slices.Chunk(wanted, topicsPerRequest) {
		response, err := ask[*proto.DescribeConfigsResponse](ctx, via, glance, source.Address, &proto.DescribeConfigsRequest{Resources: resources})
		if err != nil {
			return
		}
		for _, described := range response.Resources {
			switch {
			case described.Resource == metadata.ClusterResource:
				if !described.Failed() {
					c.defaults = []proto.ConfigValue{}
				}
				for _, entry := range described.Configs {
					c.defaults = append(c.defaults, entry.ConfigValue)
				}
			case described.Failed():
				c.topics[described.Name] = nil
			default:
				settings := settingsOf(described.Configs)
				for _, name := range alike[described.Name] {
					c.topics[name] = settings
				}
			}
		}
	}
}

// sortAlike puts together the topics that have the same overrides, each set under the name of its
// first. Describing that one is far cheaper than describing thousands.
func sortAlike(ctx context.Context, via *client, source Node, topics []string) map[string][]string {
	overrides := map[string]string{}
	if len(topics) > topicsPerRequest && !source.Older {
		// Without an answer, each topic is described on its own.
		if answer, err := ask[*proto.ObserveResponse](ctx, via, glance, source.Address, &proto.ObserveBrokerRequest{Overrides: true}); err == nil {
			for _, topic := range answer.Topics {
				overrides[topic.Name] = fmt.Sprintf("%q", topic.Overrides)
			}
		}
	}
	alike, firsts := map[string][]string{}, map[string]string{}
	for _, name := range topics {
		first := name
		if set, told := overrides[name]; told {
			firsts[set] = cmp.Or(firsts[set], name)
			first = firsts[set]
		}
		alike[first] = append(alike[first], name)
	}
	return alike
}

// TopicSettings gives all of a topic's settings as they are now.
func (s *Surveyor) TopicSettings(ctx context.Context, c *Cluster, topic string) ([]proto.ConfigEntry, error) {
	broker, err := c.anyBroker()
	if err != nil {
		return nil, err
	}
	return s.describe(ctx, broker, metadata.TopicResource(topic))
}

// BrokerSettings gives the settings of each broker that tells them.
func (s *Surveyor) BrokerSettings(ctx context.Context, c *Cluster) map[proto.NodeID][]proto.ConfigEntry {
	found := make([][]proto.ConfigEntry, len(c.Brokers))
	each(len(c.Brokers), func(i int) {
		if broker := c.Brokers[i]; broker.Serving && s.client.readsCluster() {
			found[i], _ = s.describe(ctx, broker, metadata.BrokerResource(broker.ID)) // the caller sees which are missing
		}
	})
	byBroker := map[proto.NodeID][]proto.ConfigEntry{}
	for i, entries := range found {
		byBroker[c.Brokers[i].ID] = entries
	}
	maps.DeleteFunc(byBroker, func(_ proto.NodeID, entries []proto.ConfigEntry) bool { return entries == nil })
	return byBroker
}

func (s *Surveyor) describe(ctx context.Context, broker Node, resource proto.Resource) ([]proto.ConfigEntry, error) {
	response, err := ask[*proto.DescribeConfigsResponse](ctx, s.client, glance, broker.Address, &proto.DescribeConfigsRequest{Resources: []proto.Resource{resource}})
	if err != nil {
		return nil, err
	}
	return response.Resources[0].Configs, response.Resources[0].Err()
}
