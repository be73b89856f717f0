package controller

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/glasslog/glasslog/internal/core/event"
	"github.com/glasslog/glasslog/internal/core/metadata"
	"github.com/glasslog/glasslog/internal/core/proto"
)

func sized(name string, partitions, factor int32) proto.NewTopic {
	return proto.NewTopic{Name: name, Partitions: &partitions, ReplicationFactor: &factor}
}

func assigned(replicas ...[]proto.NodeID) proto.NewTopic {
	return proto.NewTopic{Name: "x", Assignment: replicas}
}

// wantRefusal checks the start of "CODE message", and that nothing was written.
func (r *rig) wantRefusal(want string, attempt func() proto.Status) {
	r.t.Helper()
	offset, refusals := r.controllers[0].Offset(), len(eventsOf[event.RequestRefused](r))
	status := attempt()
	if got := fmt.Sprint(status.Code, " ", status.Err()); !strings.HasPrefix(got, want) {
		r.t.Errorf("got %q, want %q", got, want)
	}
	if r.controllers[0].Offset() != offset || len(eventsOf[event.RequestRefused](r)) != refusals+1 {
		r.t.Errorf("%q: the refusal wrote to the log, or gave no event", want)
	}
}

func TestCreateRefusals(t *testing.T) {
	r := newRig(t, 1, 1, 3, "")
	r.create(sized("a.b", 1, 1))
	r.stop(3)
	const manual = "INVALID_REPLICA_ASSIGNMENT The manual partition assignment includes "
	for want, topic := range map[string]proto.NewTopic{
		"TOPIC_ALREADY_EXISTS Topic 'a.b' already exists.":                      {Name: "a.b"},
		"INVALID_TOPIC_EXCEPTION Topic 'a_b' collides with existing topic: a.b": {Name: "a_b"},
		"INVALID_TOPIC_EXCEPTION Topic name is invalid: 'a b' contains":         {Name: "a b"},
		"INVALID_REQUEST Creation of internal topic":                            {Name: "__cluster_metadata"},
		"INVALID_CONFIG Unknown topic config name: nope":                        {Name: "x", Configs: settingsOf("nope=1")},
		"INVALID_PARTITIONS Number of partitions was set to an invalid":         sized("x", 0, 1),
		"INVALID_REPLICATION_FACTOR Replication factor must be larger than 0":   sized("x", 1, 0),
		"POLICY_VIOLATION Excessively large number of partitions":               sized("x", 1<<31-1, 1),
		"INVALID_REPLICATION_FACTOR Unable to replicate the partition 4 time(s): The target replication factor of 4 " +
			"cannot be reached because only 3 broker(s) are registered.": sized("x", 1, 4),

		manual + "an empty replica list.":                      assigned(nil),
		manual + "broker 9, but no such broker is registered.": assigned(digits("19")),
		manual + "the broker 1 more than once.":                assigned(digits("121")),
		manual + "a partition with 1 replica(s)":               assigned(digits("12"), digits("1")),

		"INVALID_REPLICA_ASSIGNMENT All brokers specified in the manual partition assignment for partition 1": assigned(digits("1"), digits("3")),
		"INVALID_REQUEST A manual partition assignment was specified, but numPartitions": {
			Name: "x", Assignment: [][]proto.NodeID{{1}}, Partitions: new(int32(1)),
		},
	} {
		r.wantRefusal(want, func() proto.Status { return r.create(topic).Status })
	}
	r.stop(1)
	r.stop(2)
	r.wantRefusal("INVALID_REPLICATION_FACTOR Unable to replicate the partition 1 time(s): All brokers are currently fenced.",
		func() proto.Status { return r.create(proto.NewTopic{Name: "x"}).Status })
}

func TestEachTopicOfARequestStandsAlone(t *testing.T) {
	r := newRig(t, 1, 1, 1, "")
	request := creation(sized("a.b", 6000, 1), sized("a_b", 1, 1), sized("c", 1, 1), sized("c", 1, 1), sized("d", 4001, 1), sized("e", -1, -1))
	for _, validateOnly := range []bool{true, false} {
		request.CreateTopics.ValidateOnly = validateOnly
		results := r.forward(request).CreateTopics.Topics
		for i, want := range []proto.ErrorCode{0, proto.InvalidTopic, proto.InvalidRequest, proto.InvalidRequest, proto.PolicyViolation, 0} {
			r.want(results[i].Status, want)
		}
		if made := len(r.image().Topics()); validateOnly && made != 0 || !validateOnly && made != 2 {
			t.Fatalf("validate only %v made %d topics", validateOnly, made)
		}
	}
	r.want(r.forward(creation(make([]proto.NewTopic, maxItemsPerRequest+1)...)).CreateTopics.Status, proto.PolicyViolation)
}

func (r *rig) delete(name string) proto.Status {
	return r.forward(proto.ForwardRequest{DeleteTopics: &proto.DeleteTopicsRequest{Topics: []string{name}}}).DeleteTopics.Topics[0].Status
}

func TestTheClusterLimitCountsWhatExists(t *testing.T) {
	r := newRig(t, 1, 1, 1, "")
	for i := range maxPartitions / maxPartitionsPerRequest {
		r.want(r.create(sized("t."+strconv.Itoa(i), maxPartitionsPerRequest, 1)).Status, proto.NoError)
	}
	r.wantRefusal("POLICY_VIOLATION The cluster has 100000 partitions", func() proto.Status { return r.create(sized("x", 1, 1)).Status })
	r.want(r.delete("t.0"), proto.NoError)
	r.want(r.create(sized("t_0", 1, 1)).Status, proto.NoError)
}

func TestPlacementIsEven(t *testing.T) {
	firsts := map[proto.NodeID]bool{}
	for seed := range uint64(20) {
		r := newRig(t, seed, 1, 5, "")
		r.stop(5)
		r.create(sized("t", 12, 3))
		r.create(sized("wide", 4, 5))
		leads, holds := map[proto.NodeID]int{}, map[proto.NodeID]int{}
		for _, p := range r.image().Topic("t").Partitions {
			leads[p.Leader]++
			for _, id := range sortedSet(slices.Clone(p.Replicas)) {
				holds[id]++
			}
		}
		if fmt.Sprint(leads, holds) != "map[1:3 2:3 3:3 4:3] map[1:9 2:9 3:9 4:9]" {
			t.Fatalf("seed %d: leaders %v, replicas %v", seed, leads, holds)
		}
		for _, p := range r.image().Topic("wide").Partitions {
			if p.Replicas[4] != 5 || !slices.Equal(p.ISR, p.Replicas[:4]) || p.Leader != p.Replicas[0] {
				t.Fatalf("seed %d: with broker 5 fenced, %+v", seed, p)
			}
		}
		firsts[r.partition().Leader] = true
	}
	if len(firsts) != 4 {
		t.Fatalf("only %v ever led partition 0", firsts)
	}
}

func TestDefaultsOfANewTopic(t *testing.T) {
	for _, c := range []struct {
		brokers               int
		static, configs, want string
	}{
		{3, "num.partitions=2", "", "2x1 map[]"},
		{1, safe, "", "1x1 map[]"},
		{2, safe, "", "1x2 map[]"},
		{4, safe, "", "1x3 map[min.insync.replicas:2]"},
		{4, safe + "default.replication.factor=1", "", "1x1 map[]"},
		{4, safe + "default.replication.factor=4", "", "1x4 map[min.insync.replicas:2]"},
		{3, safe + "min.insync.replicas=1", "", "1x3 map[]"},
		{3, safe, "min.insync.replicas=03", "1x3 map[min.insync.replicas:3]"},
	} {
		r := newRig(t, 1, 1, c.brokers, c.static)
		result := r.create(proto.NewTopic{Name: "t", Configs: settingsOf(c.configs)})
		if got := fmt.Sprintf("%dx%d %v", result.Partitions, len(r.partition().Replicas), r.image().Overrides(metadata.TopicResource("t"))); got != c.want {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}

// Kafka's reassignment tool clears throttles by deleting every one that Kafka has, set or not.
func TestDeletingASettingThatCannotBeSet(t *testing.T) {
	r := newRig(t, 1, 1, 1, "")
	r.create(sized("t", 1, 1))
	for resource, name := range map[proto.Resource]string{
		metadata.TopicResource("t"): "flush.ms",
		metadata.BrokerResource(1):  "leader.replication.throttled.rate",
		metadata.ClusterResource:    "follower.replication.throttled.rate",
	} {
		r.want(r.alter(proto.ConfigChanges{Resource: resource, Set: settingsOf(name + "=5")}), proto.NoError)
		names := []string{"replica.alter.log.dirs.io.max.bytes.per.second", "preallocate", "num.partitions", name}
		r.want(r.alter(proto.ConfigChanges{Resource: resource, Delete: names}), proto.NoError)
		if left, set := r.image().Overrides(resource)[name]; set {
			t.Errorf("%s is still %s", name, left)
		}
	}
}

func TestGrowAndDelete(t *testing.T) {
	r := newRig(t, 1, 1, 3, "")
	id := r.create(sized("t", 12, 2)).ID
	grow := func(name string, count int32, assignment ...[]proto.NodeID) func() proto.Status {
		return func() proto.Status {
			request := &proto.CreatePartitionsRequest{Topics: []proto.NewPartitions{{Name: name, Count: count, Assignment: assignment}}}
			return r.forward(proto.ForwardRequest{CreatePartitions: request}).CreatePartitions.Topics[0].Status
		}
	}
	r.wantRefusal("INVALID_PARTITIONS The topic t currently has 12 partition(s); 6 would not be an increase.", grow("t", 6))
	r.wantRefusal("INVALID_PARTITIONS Topic already has 12 partition(s).", grow("t", 12))
	r.wantRefusal("UNKNOWN_TOPIC_OR_PARTITION", grow("nope", 12))
	r.wantRefusal("POLICY_VIOLATION", grow("t", 1<<31-1))
	r.wantRefusal("INVALID_REPLICA_ASSIGNMENT Attempted to add 2", grow("t", 14, digits("12")))
	r.wantRefusal("INVALID_REPLICA_ASSIGNMENT The manual partition assignment includes a partition with 3", grow("t", 13, digits("123")))
	r.want(grow("t", 13, digits("31"))(), proto.NoError)
	r.want(grow("t", 18)(), proto.NoError)
	if all := r.image().Topic("t").Partitions; len(all) != 18 || all[12].Leader != 3 || len(all[17].ISR) != 2 {
		t.Fatalf("after growing: %d partitions, %+v", len(all), all[12])
	}

	r.want(r.delete("t"), proto.NoError)
	r.wantRefusal("UNKNOWN_TOPIC_OR_PARTITION", func() proto.Status { return r.delete("t") })
	r.restartController("delete.topic.enable=false")
	if again := r.create(sized("t", 1, 1)); again.Failed() || again.ID == id || !r.image().Deleted(id) {
		t.Fatalf("creating it again gave %+v", again)
	}
	r.wantRefusal("TOPIC_DELETION_DISABLED", func() proto.Status { return r.delete("t") })
}

func TestAlterConfigs(t *testing.T) {
	r := newRig(t, 1, 1, 1, "")
	r.create(proto.NewTopic{Name: "t", Configs: settingsOf("flush.messages=1 flush.ms=5")})
	topic, broker := metadata.TopicResource("t"), metadata.BrokerResource(1)
	for want, changes := range map[string]proto.ConfigChanges{
		"INVALID_CONFIG Unknown topic config name: nope":  {Resource: topic, Set: settingsOf("flush.ms=9 nope=1")},
		"INVALID_CONFIG Invalid value 0":                  {Resource: topic, Set: settingsOf("min.insync.replicas=0")},
		"INVALID_CONFIG Broker-level min.insync.replicas": {Resource: broker, Set: settingsOf(two)},
		"INVALID_REQUEST Error due to duplicate config":   {Resource: topic, Set: settingsOf("flush.ms=9"), Delete: []string{"flush.ms"}},
		"INVALID_REQUEST Invalid broker name 01":          {Resource: proto.Resource{Type: proto.BrokerResource, Name: "01"}},
		"INVALID_REQUEST Unknown resource type":           {Resource: proto.Resource{Type: "group"}},
		"BROKER_ID_NOT_REGISTERED":                        {Resource: metadata.BrokerResource(2)},
		"UNKNOWN_TOPIC_OR_PARTITION":                      {Resource: metadata.TopicResource("nope")},
	} {
		r.wantRefusal(want, func() proto.Status { return r.alter(changes) })
	}
	changes := proto.ConfigChanges{Resource: topic, Set: settingsOf("unclean.leader.election.enable=TRUE"), Delete: []string{" flush.ms"}}
	r.want(r.alter(changes), proto.NoError)
	offset := r.controllers[0].Offset()
	r.want(r.alter(changes), proto.NoError)
	got := fmt.Sprint(r.image().Overrides(topic))
	if got != "map[flush.messages:1 unclean.leader.election.enable:true]" || r.controllers[0].Offset() != offset || len(eventsOf[event.ConfigChanged](r)) != 2 {
		t.Fatalf("overrides %s, events %+v", got, eventsOf[event.ConfigChanged](r))
	}
	r.want(r.alter(proto.ConfigChanges{Resource: broker, Set: settingsOf("message.max.bytes=2000")}), proto.NoError)
	if got := r.image().Layers(nil, 1, "t").ForTopic().MaxMessageBytes; got != 2000 {
		t.Fatalf("the broker's limit is %d", got)
	}
}

// BenchmarkFailure fences a broker that holds every partition and brings it back.
func BenchmarkFailure(b *testing.B) {
	for _, shape := range [][2]int32{{1, 400}, {1, 4000}, {400, 1}, {4000, 1}} {
		b.Run(fmt.Sprintf("%d topics of %d", shape[0], shape[1]), func(b *testing.B) {
			for b.Loop() {
				b.StopTimer()
				r := newRig(b, 1, 1, 3, two)
				var topics []proto.NewTopic
				for i := range int(shape[0]) {
					topics = append(topics, sized(strconv.Itoa(i), shape[1], 3))
				}
				r.forward(creation(topics...))
				b.StartTimer()
				r.start(1, false)
			}
		})
	}
}
