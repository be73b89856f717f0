package client

import (
	"context"
	"slices"

	core "github.com/glasslog/glasslog/internal/core/client"
	"github.com/glasslog/glasslog/internal/core/config"
	"github.com/glasslog/glasslog/internal/core/host"
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/server/internal/loop"
)

// Admin manages topics and settings, and looks up offsets. Each call takes at most
// default.api.timeout.ms. After a timeout or a lost connection, a change may have been made.
type Admin struct {
	loop    *loop.Loop
	machine *core.Admin // owned by the loop
}

// NewAdmin checks the options and returns an admin client.
func NewAdmin(options Options) (*Admin, error) {
	setup, err := options.setup()
	if err != nil {
		return nil, err
	}
	settings, err := config.NewAdmin(setup.settings)
	if err != nil {
		return nil, err
	}
	a := &Admin{}
	a.loop = setup.startLoop(func(env host.Env) { a.machine = core.NewAdmin(env, setup.Options, settings.APITimeout) })
	return a, nil
}

// Close frees the client. Calls under way return ErrClosed.
func (a *Admin) Close() { a.loop.Close() }

func ask[R proto.Response](ctx context.Context, a *Admin, broker proto.NodeID, request proto.Request) (R, error) {
	return await(ctx, a.loop, func(finish func(R, error)) { core.AskBroker(a.machine, broker, request, finish) })
}

// NewTopic describes a topic to create. A count of 0 takes the cluster's default.
type NewTopic struct {
	Name                          string
	Partitions, ReplicationFactor int32
	Settings                      map[string]string
}

// CreateTopic creates a topic.
func (a *Admin) CreateTopic(ctx context.Context, topic NewTopic) error {
	wanted := proto.NewTopic{Name: topic.Name, Configs: config.Values(topic.Settings).List()}
	if topic.Partitions != 0 {
		wanted.Partitions = &topic.Partitions
	}
	if topic.ReplicationFactor != 0 {
		wanted.ReplicationFactor = &topic.ReplicationFactor
	}
	request := &proto.CreateTopicsRequest{Topics: []proto.NewTopic{wanted}}
	response, err := ask[*proto.CreateTopicsResponse](ctx, a, proto.NoNode, request)
	if err != nil {
		return err
	}
	return publicError(response.Topics[0].Err())
}

// GrowTopic raises a topic's number of partitions to total. Keys then map to other partitions.
func (a *Admin) GrowTopic(ctx context.Context, name string, total int32) error {
	request := &proto.CreatePartitionsRequest{Topics: []proto.NewPartitions{{Name: name, Count: total}}}
	response, err := ask[*proto.CreatePartitionsResponse](ctx, a, proto.NoNode, request)
	if err != nil {
		return err
	}
	return publicError(response.Topics[0].Err())
}

// DeleteTopic deletes a topic and its records.
func (a *Admin) DeleteTopic(ctx context.Context, name string) error {
	response, err := ask[*proto.DeleteTopicsResponse](ctx, a, proto.NoNode, &proto.DeleteTopicsRequest{Topics: []string{name}})
	if err != nil {
		return err
	}
	return publicError(response.Topics[0].Err())
}

// Topic describes a topic. Partitions is indexed by partition number.
type Topic struct {
	Name       string
	Partitions []Partition
}

// Partition says which brokers hold a partition. Leader is -1 if there is none.
type Partition struct {
	Leader        int32
	Replicas, ISR []int32
}

// Topics describes the named topics or, given no name, all of them.
func (a *Admin) Topics(ctx context.Context, names ...string) ([]Topic, error) {
	request := &proto.MetadataRequest{Topics: slices.Clone(names), AllTopics: len(names) == 0}
	response, err := ask[*proto.MetadataResponse](ctx, a, proto.NoNode, request)
	if err != nil {
		return nil, err
	}
	topics := make([]Topic, len(response.Topics))
	for i, topic := range response.Topics {
		if topic.Failed() {
			return nil, publicError(topic.Err())
		}
		topics[i].Name = topic.Name
		for _, p := range topic.Partitions {
			topics[i].Partitions = append(topics[i].Partitions, Partition{int32(p.Leader), brokerIDs(p.Replicas), brokerIDs(p.ISR)})
		}
	}
	return topics, nil
}

func brokerIDs(nodes []proto.NodeID) []int32 {
	ids := make([]int32, len(nodes))
	for i, node := range nodes {
		ids[i] = int32(node)
	}
	return ids
}

// Brokers returns the address of each live broker, by id.
func (a *Admin) Brokers(ctx context.Context) (map[int32]string, error) {
	response, err := ask[*proto.MetadataResponse](ctx, a, proto.NoNode, &proto.MetadataRequest{})
	if err != nil {
		return nil, err
	}
	brokers := map[int32]string{}
	for _, node := range response.Brokers {
		brokers[int32(node.ID)] = node.Address
	}
	return brokers, nil
}
