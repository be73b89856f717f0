package kafka_test

import (
	"fmt"
	"net"
	"testing"

	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/server/servertest"
)

func describing(topics ...string) *kmsg.MetadataRequest {
	request := &kmsg.MetadataRequest{Topics: []kmsg.MetadataRequestTopic{}}
	for _, topic := range topics {
		request.Topics = append(request.Topics, kmsg.MetadataRequestTopic{Topic: &topic})
	}
	return request
}

func (c *conn) partitions(topic string) []kmsg.MetadataResponseTopicPartition {
	return call[*kmsg.MetadataResponse](c, 12, describing(topic)).Topics[0].Partitions
}

func TestClientIDMayBeNullOrEmpty(t *testing.T) {
	c := broker(t)
	for _, c.clientID = range []*string{nil, new("")} {
		c.eachVersion(kmsg.ApiVersions, func(version int16, what string) {
			equal(c, what, len(ok[*kmsg.ApiVersionsResponse](c, version, &kmsg.ApiVersionsRequest{}).ApiKeys), 37)
		})
		c.eachVersion(kmsg.Metadata, func(version int16, what string) {
			equal(c, what, len(ok[*kmsg.MetadataResponse](c, version, describing()).Brokers), 1)
		})
	}
}

func TestApiVersionsFromTheFutureGetsOurRange(t *testing.T) {
	c := broker(t)
	frame := c.frame(3, &kmsg.ApiVersionsRequest{})
	frame[7] = 99
	c.write(frame)
	_, body := c.read()
	var got kmsg.ApiVersionsResponse
	if err := got.ReadFrom(body); err != nil {
		t.Fatal(err)
	}
	equal(c, "code", proto.ErrorCode(got.ErrorCode), proto.UnsupportedVersion)
	equal(c, "ranges", got.ApiKeys, ok[*kmsg.ApiVersionsResponse](c, 3, &kmsg.ApiVersionsRequest{}).ApiKeys)
}

func TestMetadataAtEveryVersion(t *testing.T) {
	c := broker(t, "auto.create.topics.enable=false")
	id := c.create("t", 2)
	c.eachVersion(kmsg.Metadata, func(version int16, what string) {
		all := ok[*kmsg.MetadataResponse](c, version, &kmsg.MetadataRequest{})
		equal(c, what, net.JoinHostPort(all.Brokers[0].Host, fmt.Sprint(all.Brokers[0].Port)), c.address)
		second := all.Topics[0].Partitions[1]
		equal(c, what, []any{*all.Topics[0].Topic, second.Partition, second.Leader, second.ISR}, []any{"t", int32(1), int32(1), []int32{1}})
		// An empty list means all topics in version 0, and none after that.
		equal(c, what+" of no topic", len(ok[*kmsg.MetadataResponse](c, version, describing()).Topics) == 1, version == 0)
		expect[*kmsg.MetadataResponse](c, proto.UnknownTopicOrPartition, version, describing("missing"))
		expect[*kmsg.MetadataResponse](c, proto.InvalidTopic, version, describing("a b"))
	})
	byID := ok[*kmsg.MetadataResponse](c, 12, &kmsg.MetadataRequest{Topics: []kmsg.MetadataRequestTopic{{TopicID: id}}})
	equal(c, "by id", *byID.Topics[0].Topic, "t")
	expect[*kmsg.MetadataResponse](c, proto.UnknownTopicID, 12, &kmsg.MetadataRequest{Topics: []kmsg.MetadataRequestTopic{{TopicID: [16]byte{1}}}})
	c.eachVersion(kmsg.DescribeCluster, func(version int16, what string) {
		got := ok[*kmsg.DescribeClusterResponse](c, version, kmsg.NewPtrDescribeClusterRequest())
		equal(c, what, []any{got.ClusterID, got.ControllerID, len(got.Brokers)}, []any{*byID.ClusterID, int32(1), 1})
	})
}

func TestNewTopicsTakeWritesAtOnce(t *testing.T) {
	t.Parallel()
	addresses := servertest.Start(t, 3, "durability=kafka").Addrs()
	c := dial(t, addresses[0])
	write := func(topic string) {
		c := dial(t, addresses[c.partitions(topic)[0].Leader-1])
		c.produce(topic, plain(1)) // which fails on any error that is not retriable
		equal(c, topic, c.end(topic), 1)
	}
	for i := range 5 {
		c.create(fmt.Sprint("made", i), 3)
		write(fmt.Sprint("made", i))
	}
	c.eachVersion(kmsg.Metadata, func(version int16, topic string) {
		request := describing(topic)
		if version >= 4 { // before that it cannot be declined
			expect[*kmsg.MetadataResponse](c, proto.UnknownTopicOrPartition, version, request)
		}
		request.AllowAutoTopicCreation = true
		ok[*kmsg.MetadataResponse](c, version, request)
		write(topic)
	})
}

func TestTopicLifeAtEveryVersion(t *testing.T) {
	c := broker(t)
	c.eachVersion(kmsg.CreateTopics, func(version int16, topic string) {
		request := creation(topic, 2)
		request.Topics = append(request.Topics,
			kmsg.CreateTopicsRequestTopic{Topic: topic + "-gap", NumPartitions: -1, ReplicationFactor: -1,
				ReplicaAssignment: []kmsg.CreateTopicsRequestTopicReplicaAssignment{{Partition: 1, Replicas: []int32{1}}}},
			creation(topic+"-none", 0).Topics[0])
		got := call[*kmsg.CreateTopicsResponse](c, version, request).Topics
		equal(c, topic, []int16{got[0].ErrorCode, got[1].ErrorCode, got[2].ErrorCode}, []int16{0, 39, 37})
		equal(c, topic+" has settings", len(got[0].Configs) > 0, version >= 5)
		equal(c, topic, len(c.partitions(topic)), 2)
		expect[*kmsg.CreateTopicsResponse](c, proto.TopicAlreadyExists, version, creation(topic, 1))
	})
	c.eachVersion(kmsg.CreatePartitions, func(version int16, topic string) {
		c.create(topic, 1)
		request := &kmsg.CreatePartitionsRequest{Topics: []kmsg.CreatePartitionsRequestTopic{{Topic: topic, Count: 3}}}
		ok[*kmsg.CreatePartitionsResponse](c, version, request)
		equal(c, topic, len(c.partitions(topic)), 3)
		expect[*kmsg.CreatePartitionsResponse](c, proto.InvalidPartitions, version, request)
	})
	c.eachVersion(kmsg.DeleteTopics, func(version int16, topic string) {
		id := c.create(topic, 1)
		request := &kmsg.DeleteTopicsRequest{TopicNames: []string{topic}, Topics: []kmsg.DeleteTopicsRequestTopic{{TopicID: id}}}
		ok[*kmsg.DeleteTopicsResponse](c, version, request)
		equal(c, topic, len(c.partitions(topic)), 0)
		if c.create(topic, 1); version >= 6 { // the old id does not name the new topic
			expect[*kmsg.DeleteTopicsResponse](c, proto.UnknownTopicID, version, request)
		}
	})
}

func (c *conn) settings(version int16, topic string) map[string]*string {
	request := &kmsg.DescribeConfigsRequest{
		IncludeSynonyms: true, IncludeDocumentation: true,
		Resources: []kmsg.DescribeConfigsRequestResource{{ResourceType: kmsg.ConfigResourceTypeTopic, ResourceName: topic}},
	}
	values := map[string]*string{}
	for _, entry := range ok[*kmsg.DescribeConfigsResponse](c, version, request).Resources[0].Configs {
		values[entry.Name] = entry.Value
	}
	return values
}

func increment(topic string, configs ...kmsg.IncrementalAlterConfigsRequestResourceConfig) *kmsg.IncrementalAlterConfigsRequest {
	return &kmsg.IncrementalAlterConfigsRequest{Resources: []kmsg.IncrementalAlterConfigsRequestResource{{
		ResourceType: kmsg.ConfigResourceTypeTopic, ResourceName: topic, Configs: configs,
	}}}
}

func replacement(topic string, values map[string]*string) *kmsg.AlterConfigsRequest {
	resource := kmsg.AlterConfigsRequestResource{ResourceType: kmsg.ConfigResourceTypeTopic, ResourceName: topic}
	for name, value := range values {
		resource.Configs = append(resource.Configs, kmsg.AlterConfigsRequestResourceConfig{Name: name, Value: value})
	}
	return &kmsg.AlterConfigsRequest{Resources: []kmsg.AlterConfigsRequestResource{resource}}
}

func TestDescribedSettingsCanBeWrittenBack(t *testing.T) {
	c := broker(t)
	c.create("t", 1)
	want := c.settings(4, "t")
	equal(c, "cleanup.policy", *want["cleanup.policy"], "delete")
	c.eachVersion(kmsg.DescribeConfigs, func(version int16, what string) { equal(c, what, c.settings(version, "t"), want) })
	c.eachVersion(kmsg.AlterConfigs, func(version int16, topic string) {
		c.create(topic, 1)
		ok[*kmsg.AlterConfigsResponse](c, version, replacement(topic, want))
		equal(c, topic, c.settings(4, topic), want)
	})
	c.eachVersion(kmsg.IncrementalAlterConfigs, func(version int16, topic string) {
		c.create(topic, 1)
		var all []kmsg.IncrementalAlterConfigsRequestResourceConfig
		for name, value := range want {
			all = append(all, kmsg.IncrementalAlterConfigsRequestResourceConfig{Name: name, Value: value})
		}
		ok[*kmsg.IncrementalAlterConfigsResponse](c, version, increment(topic, all...))
		equal(c, topic, c.settings(4, topic), want)
	})
}

func TestWaysToChangeASetting(t *testing.T) {
	c := broker(t)
	c.create("t", 1)
	change := func(want proto.ErrorCode, op kmsg.IncrementalAlterConfigOp, name, value, after string) {
		t.Helper()
		expect[*kmsg.IncrementalAlterConfigsResponse](c, want, 1, increment("t", kmsg.IncrementalAlterConfigsRequestResourceConfig{Name: name, Op: op, Value: &value}))
		equal(c, name, *c.settings(4, "t")[name], after)
	}
	change(proto.NoError, kmsg.IncrementalAlterConfigOpAppend, "cleanup.policy", "compact", "delete,compact")
	change(proto.NoError, kmsg.IncrementalAlterConfigOpSubtract, "cleanup.policy", "delete", "compact")
	change(proto.NoError, kmsg.IncrementalAlterConfigOpSet, "retention.ms", "5", "5")
	change(proto.InvalidConfig, kmsg.IncrementalAlterConfigOpAppend, "retention.ms", "6", "5")
	change(proto.InvalidRequest, 9, "retention.ms", "6", "5")
	change(proto.NoError, kmsg.IncrementalAlterConfigOpDelete, "retention.ms", "", "604800000")
	ok[*kmsg.AlterConfigsResponse](c, 2, replacement("t", map[string]*string{"retention.ms": new("7")}))
	after := c.settings(4, "t")
	equal(c, "after a replacement", []string{*after["retention.ms"], *after["cleanup.policy"]}, []string{"7", "delete"})
}

func TestMovingReplicas(t *testing.T) {
	t.Parallel()
	cluster := servertest.Start(t, 3, "durability=kafka")
	c := dial(t, cluster.Addrs()[0])
	request := creation("t", -1)
	request.Topics[0].ReplicaAssignment = []kmsg.CreateTopicsRequestTopicReplicaAssignment{{Replicas: []int32{1, 2}}}
	ok[*kmsg.CreateTopicsResponse](c, 7, request)
	c.produce("t", plain(1))
	move := func(want proto.ErrorCode, replicas []int32) {
		t.Helper()
		expect[*kmsg.AlterPartitionAssignmentsResponse](c, want, 0, &kmsg.AlterPartitionAssignmentsRequest{Topics: []kmsg.AlterPartitionAssignmentsRequestTopic{{
			Topic: "t", Partitions: []kmsg.AlterPartitionAssignmentsRequestTopicPartition{{Replicas: replicas}},
		}}})
	}
	c.eachVersion(kmsg.DescribeLogDirs, func(version int16, what string) {
		got := ok[*kmsg.DescribeLogDirsResponse](c, version, &kmsg.DescribeLogDirsRequest{})
		equal(c, what, got.Dirs[0].Topics[0].Partitions[0].Size, int64(len(plain(1))))
	})

	cluster.Stop(3) // so that a move to it cannot finish
	move(proto.NoError, []int32{1, 3})
	moving := ok[*kmsg.ListPartitionReassignmentsResponse](c, 0, &kmsg.ListPartitionReassignmentsRequest{}).Topics[0].Partitions[0]
	equal(c, "the move", [][]int32{moving.AddingReplicas, moving.RemovingReplicas}, [][]int32{{3}, {2}})
	equal(c, "offline", c.partitions("t")[0].OfflineReplicas, []int32{3})
	move(proto.NoError, nil)
	move(proto.NoReassignmentInProgress, nil)

	c.eachVersion(kmsg.ElectLeaders, func(version int16, what string) {
		leader := 3 - c.partitions("t")[0].Leader
		move(proto.NoError, []int32{leader, 3 - leader})
		election := &kmsg.ElectLeadersRequest{Topics: []kmsg.ElectLeadersRequestTopic{{Topic: "t", Partitions: []int32{0}}}}
		ok[*kmsg.ElectLeadersResponse](c, version, election)
		equal(c, what, c.partitions("t")[0].Leader, leader)
		expect[*kmsg.ElectLeadersResponse](c, proto.ElectionNotNeeded, version, election)
	})
}
