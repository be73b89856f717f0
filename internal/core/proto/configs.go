package proto

// ResourceType is the kind of thing that has settings.
type ResourceType string

// The kinds of resource.
const (
	TopicResource  ResourceType = "topic"
	BrokerResource ResourceType = "broker"
)

// Resource is a topic by name or a broker by id. The broker "" is the cluster-wide default.
type Resource struct {
	Type ResourceType `msgpack:"type"`
	Name string       `msgpack:"name"`
}

// ConfigValue is one setting.
type ConfigValue struct {
	Name  string `msgpack:"name"`
	Value string `msgpack:"value"`
}

// DescribeConfigsRequest reads settings. A broker's must be asked of that broker.
type DescribeConfigsRequest struct {
	Resources []Resource `msgpack:"resources"`
}

// DescribeConfigsResponse has one result per resource, in the request's order.
type DescribeConfigsResponse struct {
	Status    `msgpack:",inline"`
	Resources []DescribedResource `msgpack:"resources"`
}

// DescribedResource holds all of a resource's settings, by name. For the cluster-wide
// default it holds only those that were set.
type DescribedResource struct {
	Resource `msgpack:",inline"`
	Status   `msgpack:",inline"`
	Configs  []ConfigEntry `msgpack:"configs"`
}

// ConfigSource is where a value comes from.
type ConfigSource string

// The sources, from the highest priority to the lowest, under Kafka's names.
const (
	TopicSource   ConfigSource = "DYNAMIC_TOPIC_CONFIG"
	BrokerSource  ConfigSource = "DYNAMIC_BROKER_CONFIG"
	ClusterSource ConfigSource = "DYNAMIC_DEFAULT_BROKER_CONFIG"
	StaticSource  ConfigSource = "STATIC_BROKER_CONFIG"
	DefaultSource ConfigSource = "DEFAULT_CONFIG"
)

// ConfigEntry is the value in force and, in Synonyms, each place that sets it.
type ConfigEntry struct {
	ConfigValue `msgpack:",inline"`
	Source      ConfigSource    `msgpack:"source"`
	ReadOnly    bool            `msgpack:"read_only"`
	Synonyms    []ConfigSynonym `msgpack:"synonyms"`
}

// ConfigSynonym is a setting as one source gives it.
type ConfigSynonym struct {
	ConfigValue `msgpack:",inline"`
	Source      ConfigSource `msgpack:"source"`
}

// AlterConfigsRequest changes settings. A resource takes all of its changes or none.
type AlterConfigsRequest struct {
	Resources    []ConfigChanges `msgpack:"resources"`
	ValidateOnly bool            `msgpack:"validate_only"`
}

// ConfigChanges sets and removes overrides of one resource.
type ConfigChanges struct {
	Resource `msgpack:",inline"`
	Set      []ConfigValue `msgpack:"set,omitempty"`
	Delete   []string      `msgpack:"delete,omitempty"`
	// Append and Subtract add items to a list setting, and take items out of it.
	Append   []ConfigValue `msgpack:"append,omitempty"`
	Subtract []ConfigValue `msgpack:"subtract,omitempty"`
	// Replace first removes all of the resource's overrides.
	Replace bool `msgpack:"replace,omitempty"`
}

// AlterConfigsResponse has one result per resource, in the request's order.
type AlterConfigsResponse struct {
	Status    `msgpack:",inline"`
	Resources []ResourceResult `msgpack:"resources"`
}

// ResourceResult is the outcome of changing one resource.
type ResourceResult struct {
	Resource `msgpack:",inline"`
	Status   `msgpack:",inline"`
}
