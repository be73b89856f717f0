package client

import (
	"context"
	"slices"
	"strconv"

	"github.com/glasslog/glasslog/internal/core/config"
	"github.com/glasslog/glasslog/internal/core/proto"
)

// Resource is something that has settings.
type Resource struct {
	name   proto.Resource
	server proto.NodeID // the broker that must be asked about it, if any
}

// TopicResource stands for a topic.
func TopicResource(name string) Resource {
	return Resource{proto.Resource{Type: proto.TopicResource, Name: name}, proto.NoNode}
}

// BrokerResource stands for one broker.
func BrokerResource(id int32) Resource {
	return Resource{proto.Resource{Type: proto.BrokerResource, Name: strconv.Itoa(int(id))}, proto.NodeID(id)}
}

// ClusterResource stands for the defaults of all brokers.
func ClusterResource() Resource {
	return Resource{proto.Resource{Type: proto.BrokerResource}, proto.NoNode}
}

// Setting is a value in force.
type Setting struct {
	Value string
	// Source is Kafka's name for where it comes from, such as DYNAMIC_TOPIC_CONFIG or DEFAULT_CONFIG.
	Source string
}

// Settings returns a topic's or a broker's settings by name. For the cluster it returns only
// those that were set.
func (a *Admin) Settings(ctx context.Context, of Resource) (map[string]Setting, error) {
	request := &proto.DescribeConfigsRequest{Resources: []proto.Resource{of.name}}
	response, err := ask[*proto.DescribeConfigsResponse](ctx, a, of.server, request)
	if err != nil {
		return nil, err
	}
	if err := response.Resources[0].Err(); err != nil {
		return nil, publicError(err)
	}
	settings := map[string]Setting{}
	for _, entry := range response.Resources[0].Configs {
		settings[entry.Name] = Setting{entry.Value, string(entry.Source)}
	}
	return settings, nil
}

// AlterSettings sets some overrides and removes others. It makes all the changes or none.
func (a *Admin) AlterSettings(ctx context.Context, of Resource, set map[string]string, remove ...string) error {
	changes := proto.ConfigChanges{Resource: of.name, Set: config.Values(set).List(), Delete: slices.Clone(remove)}
	request := &proto.AlterConfigsRequest{Resources: []proto.ConfigChanges{changes}}
	response, err := ask[*proto.AlterConfigsResponse](ctx, a, of.server, request)
	if err != nil {
		return err
	}
	return publicError(response.Resources[0].Err())
}
