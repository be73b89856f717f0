package config

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/glasslog/glasslog/internal/core/proto"
)

// Unthrottled is the rate of a throttle that is not set.
const Unthrottled = math.MaxInt64

var throttleEntries = []Setting{
	{
		Name: "leader.replication.throttled.replicas", Scope: TopicScope, Type: List, parser: parseReplicas,
		Help:  "The replicas that are throttled as leaders: PARTITION:BROKER pairs, or * for all.",
		topic: func(t *Topic, v value) { t.LeaderThrottled = Replicas(v.text) },
	},
	{
		Name: "follower.replication.throttled.replicas", Scope: TopicScope, Type: List, parser: parseReplicas,
		Help:  "The replicas that are throttled as followers: PARTITION:BROKER pairs, or * for all.",
		topic: func(t *Topic, v value) { t.FollowerThrottled = Replicas(v.text) },
	},
	{
		Name: "leader.replication.throttled.rate", Scope: perBroker, Type: Long, Default: maxLong, Min: 1,
		Help:   "The bytes a second that a broker's throttled leaders send. In-sync followers count, but are never held back.",
		broker: func(b *Broker, v value) { b.LeaderThrottle = v.int64() },
	},
	{
		Name: "follower.replication.throttled.rate", Scope: perBroker, Type: Long, Default: maxLong, Min: 1,
		Help:   "The bytes a second that a broker's throttled followers fetch. In-sync ones count, but are never held back.",
		broker: func(b *Broker, v value) { b.FollowerThrottle = v.int64() },
	},
}

// Replicas is a checked list of a topic's replicas.
type Replicas string

// Has reports whether the list names a broker's replica of a partition.
func (r Replicas) Has(partition int32, broker proto.NodeID) bool {
	return r == "*" || r != "" && strings.Contains(","+string(r)+",", fmt.Sprintf(",%d:%d,", partition, broker))
}

func parseReplicas(text string) (canonical, problem string) {
	if text == "*" || text == "" {
		return text, ""
	}
	var pairs []string
	for item := range strings.SplitSeq(text, ",") {
		left, right, _ := strings.Cut(item, ":")
		partition, leftErr := strconv.ParseUint(strings.TrimSpace(left), 10, 31)
		broker, rightErr := strconv.ParseUint(strings.TrimSpace(right), 10, 31)
		if leftErr != nil || rightErr != nil {
			return "", "Value must be the literal '*' or a list of replicas in the following format: [partitionId]:[brokerId],[partitionId]:[brokerId],..."
		}
		pairs = append(pairs, fmt.Sprintf("%d:%d", partition, broker))
	}
	return strings.Join(pairs, ","), ""
}

// Conflict says why a node's settings, each valid alone, cannot hold together.
func (l Layers) Conflict() error {
	durability, _ := l.resolve(brokerSection.named["durability"])
	elr, _ := l.resolve(brokerSection.named["eligible.leader.replicas.version"])
	if durability.text == "safe" && elr.int() == 0 {
		return errors.New("durability=safe cannot go with eligible.leader.replicas.version=0, " +
			"which lets a replica that has lost records lead; set durability=kafka to do without eligible leader replicas")
	}
	return nil
}
