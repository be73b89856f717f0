package controller

import (
	"slices"

	"github.com/glasslog/glasslog/internal/core/config"
	"github.com/glasslog/glasslog/internal/core/event"
	"github.com/glasslog/glasslog/internal/core/metadata"
	"github.com/glasslog/glasslog/internal/core/proto"
)

// What durability=safe gives a new topic, where nothing else is set.
const (
	safeReplicas = 3
	safeMinISR   = "2"
)

// eachTopic decides the items of a request, each of which succeeds or fails alone.
func eachTopic[T any](
	ch *change, request proto.Request, items []T, name func(T) string, decide func(T, *proto.TopicResult) proto.Status,
) ([]proto.TopicResult, proto.Status) {
	if status := checkCount(len(items), maxItemsPerRequest, "topics"); status.Failed() {
		return nil, status
	}
	results, mentions := make([]proto.TopicResult, len(items)), tally(items, name)
	for i, item := range items {
		result := &results[i]
		if result.Name = name(item); mentions[result.Name] > 1 {
			result.Status = proto.InvalidRequest.Status("Duplicate topic name.")
		} else {
			result.Status = decide(item, result)
		}
		ch.noteRefusal(request, result.Name, result.Status)
	}
	return results, proto.Status{}
}

func (ch *change) createTopics(request *proto.CreateTopicsRequest) *proto.CreateTopicsResponse {
	made := map[string]string{} // by stem
	results, status := eachTopic(ch, request, request.Topics, func(t proto.NewTopic) string { return t.Name },
		func(t proto.NewTopic, result *proto.TopicResult) proto.Status {
			status := ch.checkNewName(t.Name, made)
			if !status.Failed() {
				status = ch.createTopic(ch.completeInternal(t), result)
			}
			if !status.Failed() {
				made[stem(t.Name)] = t.Name
			}
			return status
		})
	ch.dropIf(request.ValidateOnly)
	return &proto.CreateTopicsResponse{Status: status, Topics: results}
}

func (s *state) checkNewName(name string, made map[string]string) proto.Status {
	if status := proto.CheckTopicName(name); status.Failed() {
		return status
	}
	rival, taken := s.byStem[stem(name)]
	if !taken {
		rival, taken = made[stem(name)]
	}
	switch {
	case name == "__cluster_metadata":
		return proto.InvalidRequest.Status("Creation of internal topic %s is prohibited.", name)
	case rival == name:
		return proto.TopicAlreadyExists.Status("Topic '%s' already exists.", name)
	case taken:
		return proto.InvalidTopic.Status("Topic '%s' collides with existing topic: %s", name, rival)
	}
	return proto.Status{}
}

func (ch *change) createTopic(t proto.NewTopic, result *proto.TopicResult) proto.Status {
	overrides, status := edit(config.TopicScope, nil, t.Configs, nil)
	if status.Failed() {
		return status
	}
	count, factor, status := ch.shape(t)
	if status.Failed() {
		return status
	}
	assignment, status := ch.assign(t.Assignment, 0, count, factor)
	if status.Failed() {
		return status
	}
	layers := ch.layers("")
	layers.Topic = overrides
	if ch.settings.Safe && factor >= safeReplicas && !layers.IsSet(minISRSetting) {
		overrides[minISRSetting] = safeMinISR
	}
	result.ID, result.Partitions, result.ReplicationFactor = proto.NewUUID(ch.random), int32(count), int32(factor)
	ch.write(metadata.Record{Topic: &metadata.TopicName{Name: t.Name, ID: result.ID}})
	if len(overrides) > 0 {
		ch.write(metadata.Record{Configs: &metadata.Configs{Resource: metadata.TopicResource(t.Name), Values: overrides.List()}})
	}
	ch.addPartitions(result.ID, 0, assignment)
	ch.emit(event.TopicCreated{Topic: t.Name, Partitions: result.Partitions, ReplicationFactor: result.ReplicationFactor})
	return proto.Status{}
}

// shape gives a new topic's number of partitions and of replicas.
func (s *state) shape(t proto.NewTopic) (count, factor int, status proto.Status) {
	factor = s.settings.DefaultReplicationFactor
	if s.settings.Safe && !s.layers("").IsSet("default.replication.factor") {
		factor = min(safeReplicas, max(len(s.image.Brokers()), 1))
	}
	count, countGiven := orDefault(t.Partitions, s.settings.NumPartitions)
	factor, factorGiven := orDefault(t.ReplicationFactor, factor)
	const manual = "A manual partition assignment was specified, but "
	switch {
	case len(t.Assignment) > 0 && factorGiven:
		status = proto.InvalidRequest.Status(manual + "replication factor was not set to -1.")
	case len(t.Assignment) > 0 && countGiven:
		status = proto.InvalidRequest.Status(manual + "numPartitions was not set to -1.")
	case len(t.Assignment) > 0:
		count, factor = len(t.Assignment), len(t.Assignment[0])
	case factor < 1:
		status = proto.InvalidReplicationFactor.Status("Replication factor must be larger than 0, or -1 to use the default value.")
	case count < 1:
		status = proto.InvalidPartitions.Status("Number of partitions was set to an invalid non-positive value.")
	}
	return count, factor, status
}

// orDefault takes Kafka's -1 for no value too.
func orDefault(value *int32, otherwise int) (n int, given bool) {
	if value == nil || *value == -1 {
		return otherwise, false
	}
	return int(*value), true
}

func (ch *change) addPartitions(topic proto.UUID, first int, assignment [][]proto.NodeID) {
	for i, replicas := range assignment {
		isr := slices.DeleteFunc(slices.Clone(replicas), func(id proto.NodeID) bool { return !ch.image.Active(id) })
		ch.write(metadata.Record{Partition: &metadata.Partition{
			PartitionID: proto.PartitionID{TopicID: topic, Partition: int32(first + i)},
			Leader:      isr[0], Replicas: replicas, ISR: isr,
		}})
	}
	ch.created += len(assignment)
}

func (ch *change) createPartitions(request *proto.CreatePartitionsRequest) *proto.CreatePartitionsResponse {
	results, status := eachTopic(ch, request, request.Topics, func(t proto.NewPartitions) string { return t.Name }, ch.growTopic)
	ch.dropIf(request.ValidateOnly)
	return &proto.CreatePartitionsResponse{Status: status, Topics: results}
}

func (ch *change) growTopic(t proto.NewPartitions, result *proto.TopicResult) proto.Status {
	topic := ch.image.Topic(t.Name)
	if topic == nil {
		return noSuchTopic(t.Name)
	}
	first := topic.Partitions[0]
	have, want, factor := len(topic.Partitions), int(t.Count), len(first.Replicas)-len(first.Adding)
	switch {
	case proto.IsInternalTopic(t.Name):
		return proto.InvalidRequest.Status("The internal topic %s cannot grow: its coordinators would look for their state in other partitions.", t.Name)
	case want == have:
		return proto.InvalidPartitions.Status("Topic already has %d partition(s).", have)
	case want < have:
		return proto.InvalidPartitions.Status("The topic %s currently has %d partition(s); %d would not be an increase.", t.Name, have, want)
	case len(t.Assignment) > 0 && len(t.Assignment) != want-have:
		return proto.InvalidReplicaAssignment.Status(
			"Attempted to add %d additional partition(s), but only %d assignment(s) were specified.", want-have, len(t.Assignment))
	}
	assignment, status := ch.assign(t.Assignment, have, want-have, factor)
	if status.Failed() {
		return status
	}
	result.ID, result.Partitions, result.ReplicationFactor = topic.ID, t.Count, int32(factor)
	ch.addPartitions(topic.ID, have, assignment)
	ch.emit(event.TopicGrown{Topic: t.Name, From: int32(have), To: t.Count})
	return proto.Status{}
}

func (ch *change) deleteTopics(request *proto.DeleteTopicsRequest) *proto.DeleteTopicsResponse {
	results, status := eachTopic(ch, request, request.Topics, func(name string) string { return name }, ch.deleteTopic)
	return &proto.DeleteTopicsResponse{Status: status, Topics: results}
}

func (ch *change) deleteTopic(name string, result *proto.TopicResult) proto.Status {
	topic := ch.image.Topic(name)
	if !ch.settings.DeleteTopicEnable {
		return proto.Status{Code: proto.TopicDeletionDisabled}
	} else if topic == nil {
		return noSuchTopic(name)
	} else if proto.IsInternalTopic(name) {
		return proto.InvalidRequest.Status("The internal topic %s cannot be deleted: its coordinators would lose their state.", name)
	}
	result.ID = topic.ID
	ch.write(metadata.Record{Deletion: &topic.TopicName})
	ch.emit(event.TopicDeleted{Topic: name})
	return proto.Status{}
}

func noSuchTopic(name string) proto.Status {
	return proto.UnknownTopicOrPartition.Status("The topic '%s' does not exist.", clip(name))
}
