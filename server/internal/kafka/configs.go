package kafka

import (
	"slices"
	"strconv"

	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/glasslog/glasslog/internal/core/config"
	"github.com/glasslog/glasslog/internal/core/proto"
)

var sources = map[proto.ConfigSource]kmsg.ConfigSource{
	proto.TopicSource:   kmsg.ConfigSourceDynamicTopicConfig,
	proto.BrokerSource:  kmsg.ConfigSourceDynamicBrokerConfig,
	proto.ClusterSource: kmsg.ConfigSourceDynamicDefaultBrokerConfig,
	proto.StaticSource:  kmsg.ConfigSourceStaticBrokerConfig,
	proto.DefaultSource: kmsg.ConfigSourceDefaultConfig,
}

var configTypes = map[config.Type]kmsg.ConfigType{
	config.Boolean: kmsg.ConfigTypeBoolean,
	config.Short:   kmsg.ConfigTypeShort,
	config.Int:     kmsg.ConfigTypeInt,
	config.Long:    kmsg.ConfigTypeLong,
	config.Double:  kmsg.ConfigTypeDouble,
	config.String:  kmsg.ConfigTypeString,
	config.List:    kmsg.ConfigTypeList,
}

// resource passes an unknown type on by its number, for the engine to refuse.
func resource(kind kmsg.ConfigResourceType, name string) proto.Resource {
	switch kind {
	case kmsg.ConfigResourceTypeTopic:
		return proto.Resource{Type: proto.TopicResource, Name: name}
	case kmsg.ConfigResourceTypeBroker:
		return proto.Resource{Type: proto.BrokerResource, Name: name}
	default:
		return proto.Resource{Type: proto.ResourceType(strconv.Itoa(int(kind))), Name: name}
	}
}

func (x *exchange) configsOf(r proto.Resource) ([]proto.ConfigEntry, proto.Status) {
	described := ask[*proto.DescribeConfigsResponse](x, &proto.DescribeConfigsRequest{Resources: []proto.Resource{r}})
	result := results(described.Status, described.Resources)()
	return result.Configs, result.Status
}

func describeConfigs(x *exchange, q *kmsg.DescribeConfigsRequest) *kmsg.DescribeConfigsResponse {
	response := kmsg.NewPtrDescribeConfigsResponse()
	resourceOf := func(r kmsg.DescribeConfigsRequestResource) proto.Resource {
		return resource(r.ResourceType, r.ResourceName)
	}
	for _, asked := range distinct(q.Resources, resourceOf) {
		r := resourceOf(asked)
		entries, status := x.configsOf(r)
		out := kmsg.DescribeConfigsResponseResource{
			ErrorCode: x.code(status), ErrorMessage: message(status), ResourceType: asked.ResourceType, ResourceName: asked.ResourceName,
		}
		for _, entry := range entries {
			if len(asked.ConfigNames) == 0 || slices.Contains(asked.ConfigNames, entry.Name) {
				out.Configs = append(out.Configs, describeEntry(q, r, entry))
			}
		}
		response.Resources = append(response.Resources, out)
	}
	return response
}

func describeEntry(q *kmsg.DescribeConfigsRequest, r proto.Resource, entry proto.ConfigEntry) kmsg.DescribeConfigsResponseResourceConfig {
	out := kmsg.DescribeConfigsResponseResourceConfig{
		Name: entry.Name, Value: &entry.Value, ReadOnly: entry.ReadOnly,
		IsDefault: entry.Source == proto.DefaultSource, Source: sources[entry.Source],
	}
	scope := config.TopicScope
	if r.Type == proto.BrokerResource {
		scope = config.StaticScope
	}
	if setting, err := config.Find(scope, entry.Name); err == nil {
		out.ConfigType = configTypes[setting.Type]
		if entry.Value == "" && setting.Type != config.List {
			out.Value = nil
		}
		if q.IncludeDocumentation {
			out.Documentation = &setting.Help
		}
	}
	if q.IncludeSynonyms {
		out.ConfigSynonyms = each(entry.Synonyms, func(s proto.ConfigSynonym) kmsg.DescribeConfigsResponseResourceConfigConfigSynonym {
			return kmsg.DescribeConfigsResponseResourceConfigConfigSynonym{Name: s.Name, Value: &s.Value, Source: sources[s.Source]}
		})
	}
	return out
}

// edits gathers the changes of either of Kafka's two requests.
type edits struct {
	request proto.AlterConfigsRequest
	faults  []proto.Status // of each resource; those that have one are left out of the request
}

func (e *edits) add(changes proto.ConfigChanges, fault proto.Status) {
	if e.faults = append(e.faults, fault); !fault.Failed() {
		e.request.Resources = append(e.request.Resources, changes)
	}
}

// apply returns the status of each resource.
func (e *edits) apply(x *exchange) []proto.Status {
	altered := ask[*proto.AlterConfigsResponse](x, &e.request)
	next := results(altered.Status, altered.Resources)
	return each(e.faults, func(fault proto.Status) proto.Status {
		if fault.Failed() {
			return fault
		}
		return next().Status
	})
}

func alterConfigs(x *exchange, q *kmsg.AlterConfigsRequest) *kmsg.AlterConfigsResponse {
	e := edits{request: proto.AlterConfigsRequest{ValidateOnly: q.ValidateOnly}}
	for _, r := range q.Resources {
		changes := proto.ConfigChanges{Resource: resource(r.ResourceType, r.ResourceName), Replace: true}
		for _, c := range r.Configs {
			if c.Value != nil {
				changes.Set = append(changes.Set, proto.ConfigValue{Name: c.Name, Value: *c.Value})
			}
		}
		e.add(changes, proto.Status{})
	}
	response := kmsg.NewPtrAlterConfigsResponse()
	for i, status := range e.apply(x) {
		response.Resources = append(response.Resources, kmsg.AlterConfigsResponseResource{
			ErrorCode: x.code(status), ErrorMessage: message(status), ResourceType: q.Resources[i].ResourceType, ResourceName: q.Resources[i].ResourceName,
		})
	}
	return response
}

func incrementalAlterConfigs(x *exchange, q *kmsg.IncrementalAlterConfigsRequest) *kmsg.IncrementalAlterConfigsResponse {
	e := edits{request: proto.AlterConfigsRequest{ValidateOnly: q.ValidateOnly}}
	for _, r := range q.Resources {
		e.add(increments(r))
	}
	response := kmsg.NewPtrIncrementalAlterConfigsResponse()
	for i, status := range e.apply(x) {
		response.Resources = append(response.Resources, kmsg.IncrementalAlterConfigsResponseResource{
			ErrorCode: x.code(status), ErrorMessage: message(status), ResourceType: q.Resources[i].ResourceType, ResourceName: q.Resources[i].ResourceName,
		})
	}
	return response
}

func increments(r kmsg.IncrementalAlterConfigsRequestResource) (proto.ConfigChanges, proto.Status) {
	changes := proto.ConfigChanges{Resource: resource(r.ResourceType, r.ResourceName)}
	for _, c := range r.Configs {
		switch value := (proto.ConfigValue{Name: c.Name, Value: text(c.Value)}); {
		case c.Op == kmsg.IncrementalAlterConfigOpDelete:
			changes.Delete = append(changes.Delete, c.Name)
		case c.Value == nil:
			return changes, proto.InvalidRequest.Status("Null value not supported for : %s", c.Name)
		case c.Op == kmsg.IncrementalAlterConfigOpSet:
			changes.Set = append(changes.Set, value)
		case c.Op == kmsg.IncrementalAlterConfigOpAppend:
			changes.Append = append(changes.Append, value)
		case c.Op == kmsg.IncrementalAlterConfigOpSubtract:
			changes.Subtract = append(changes.Subtract, value)
		default:
			return changes, proto.InvalidRequest.Status("Unknown operation %d on %s", c.Op, c.Name)
		}
	}
	return changes, proto.Status{}
}
