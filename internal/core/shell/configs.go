package shell

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/glasslog/glasslog/internal/core/client"
	"github.com/glasslog/glasslog/internal/core/config"
	"github.com/glasslog/glasslog/internal/core/host"
	"github.com/glasslog/glasslog/internal/core/proto"
)

type configsCommand struct {
	*Session
	o      *options
	entity proto.Resource
	every  bool // no entity is named, so all of its type are meant
}

func runConfigs(s *Session, o *options) error {
	connection := o.adminFlags()
	o.flag("describe", "show the settings that were set on the entity")
	o.flag("all", "with --describe, show every setting")
	o.flag("alter", "change settings")
	o.text("entity-type", "the `TYPE` of entity: topics or brokers")
	o.text("entity-name", "the topic's `NAME` or the broker's id; without one, --describe shows all")
	o.flag("entity-default", "the default of all brokers")
	o.text("topic", "short for --entity-type topics --entity-name `NAME`")
	o.text("broker", "short for --entity-type brokers --entity-name `ID`")
	o.flag("broker-defaults", "short for --entity-type brokers --entity-default")
	added := o.repeated("add-config", "`SETTINGS` to set, as in k1=v1,k2=[v1,v2]")
	addedFile := o.settings("new", []string{"add-config-file"}, nil)
	deleted := o.repeated("delete-config", "`SETTINGS` to remove, as in k1,k2")
	o.refuse("only topics and brokers have settings", "user", "client", "ip", "group", "broker-logger", "client-metrics")
	if err := o.parse(); err != nil {
		return err
	}
	c := &configsCommand{Session: s, o: o}
	if err := cmp.Or(c.checkFlags(), c.findEntity()); err != nil {
		return err
	}
	action := c.describe
	if o.has("alter") {
		if c.every {
			return misuse("An entity name or default entity must be specified with --alter")
		}
		set, err := addedFile.gather(s)
		if err = cmp.Or(err, addConfigs(set, strings.Join(*added, ","))); err != nil {
			return err
		}
		changes := proto.ConfigChanges{Resource: c.entity, Set: set.List(), Delete: items(strings.Join(*deleted, ","))}
		if len(changes.Set)+len(changes.Delete) == 0 {
			return misuse("At least one of --add-config, --add-config-file, or --delete-config must be specified with --alter")
		}
		action = func(a *admin) error { return c.alter(a, changes) }
	}
	err := s.withAdmin(connection, action)
	if unworded(err) {
		return fmt.Errorf("Error while executing config command with args '%s'\n%w", excerpt(strings.Join(o.args, " ")), err)
	}
	return err
}

func (c *configsCommand) checkFlags() error {
	o := c.o
	if o.count("describe", "alter") != 1 {
		return misuse("Command must include exactly one action: --describe, --alter")
	}
	if !o.has("topic", "broker", "broker-defaults", "entity-type") {
		return o.require("entity-type")
	}
	return cmp.Or(
		o.exclude("describe", "add-config", "add-config-file", "delete-config"),
		o.exclude("alter", "all"),
		o.exclude("entity-name", "entity-default"),
		o.exclude("topic", "broker", "broker-defaults", "entity-type", "entity-name", "entity-default"),
		o.exclude("broker", "broker-defaults", "entity-type", "entity-name", "entity-default"),
		o.exclude("broker-defaults", "entity-type", "entity-name"),
	)
}

func (c *configsCommand) findEntity() error {
	o := c.o
	value := func(flag string) string { return strings.TrimSpace(o.flags.Lookup(flag).Value.String()) }
	named := o.has("topic", "broker", "entity-name")
	name := cmp.Or(value("topic"), value("broker"), value("entity-name"))
	c.every = !named && !o.has("entity-default", "broker-defaults")
	switch kind := strings.ToLower(value("entity-type")); {
	case kind == "topics" || o.has("topic"):
		c.entity = proto.Resource{Type: proto.TopicResource, Name: name}
		if o.has("entity-default") {
			return misuse("Topics have no --entity-default: set the default of --entity-type brokers")
		}
		if status := proto.CheckTopicName(name); named {
			return status.Err()
		}
	case kind == "brokers" || o.has("broker", "broker-defaults"):
		c.entity = proto.Resource{Type: proto.BrokerResource}
		if named {
			id, err := parseNumber(name, 0, math.MaxInt32)
			if err != nil {
				return misuse("The entity name for brokers must be a valid integer broker id, but it is: '%s'", excerpt(name))
			}
			c.entity.Name = strconv.FormatInt(id, 10)
		}
	default:
		return misuse("Invalid entity type '%s', --entity-type must be one of topics, brokers", excerpt(kind))
	}
	return nil
}

// addConfigs reads k1=v1,k2=[v1,v2], in which brackets protect a list's commas.
func addConfigs(values config.Values, text string) error {
	bracketed := false
	for pair := range strings.FieldsFuncSeq(text, func(r rune) bool {
		bracketed = r == '[' || bracketed && r != ']'
		return r == ',' && !bracketed
	}) {
		name, value, found := strings.Cut(pair, "=")
		name, value = strings.TrimSpace(name), strings.TrimSpace(value)
		switch {
		case name == "" && !found:
		case name == "" || !found:
			return misuse(`Invalid entity config '%s': all configs to be added must be in the format "key=val", with a list as key=[a,b]`, excerpt(pair))
		case strings.HasPrefix(value, "[") && strings.HasSuffix(value, "]"):
			values[name] = value[1 : len(value)-1]
		default:
			values[name] = value
		}
	}
	return nil
}

// ownSource is the source of what was set on the resource itself.
func ownSource(r proto.Resource) proto.ConfigSource {
	switch {
	case r.Type == proto.TopicResource:
		return proto.TopicSource
	case r.Name == "":
		return proto.ClusterSource
	}
	return proto.BrokerSource
}

func (c *configsCommand) alter(a *admin, changes proto.ConfigChanges) error {
	if len(changes.Delete) > 0 {
		described, err := a.describe(c.entity)
		if err = cmp.Or(err, described.Err()); err != nil {
			return err
		}
		unset := slices.DeleteFunc(slices.Clone(changes.Delete), func(name string) bool {
			return slices.ContainsFunc(described.Configs, func(e proto.ConfigEntry) bool {
				return e.Name == name && e.Source == ownSource(c.entity)
			})
		})
		if len(unset) > 0 {
			c.warnf("Invalid config(s): %s\n", excerpt(strings.Join(unset, ",")))
			return errReported
		}
	}
	response, err := ask[*proto.AlterConfigsResponse](a, &proto.AlterConfigsRequest{Resources: []proto.ConfigChanges{changes}})
	if err != nil {
		return err
	}
	switch result := response.Resources[0]; {
	case result.Failed():
		return result.Err()
	case c.entity.Name == "":
		c.printf("Completed updating default config for brokers in the cluster.\n")
	default:
		c.printf("Completed updating config for %s %s.\n", c.entity.Type, c.entity.Name)
	}
	return nil
}

func (c *configsCommand) describe(a *admin) error {
	described, err := c.fetch(a)
	if err != nil {
		return err
	}
	for _, resource := range described {
		switch {
		case resource.Name == "":
			c.printf("Default configs for brokers in the cluster are:\n")
		case c.o.has("all"):
			c.printf("All configs for %s %s are:\n", resource.Type, resource.Name)
		default:
			c.printf("Dynamic configs for %s %s are:\n", resource.Type, resource.Name)
		}
		if resource.Failed() {
			return resource.Err()
		}
		for _, entry := range resource.Configs {
			if c.o.has("all") || entry.Source == ownSource(resource.Resource) {
				c.printEntry(entry)
			}
		}
	}
	return nil
}

func (c *configsCommand) printEntry(entry proto.ConfigEntry) {
	synonyms := make([]string, len(entry.Synonyms))
	for i, s := range entry.Synonyms {
		synonyms[i] = fmt.Sprintf("%s:%s=%s", s.Source, s.Name, s.Value)
	}
	c.printf("  %s=%s sensitive=false synonyms={%s}\n", entry.Name, cmp.Or(entry.Value, "null"), strings.Join(synonyms, ", "))
}

func (c *configsCommand) fetch(a *admin) ([]proto.DescribedResource, error) {
	if !c.every {
		described, err := a.describe(c.entity)
		return []proto.DescribedResource{described}, err
	}
	ofTopics := c.entity.Type == proto.TopicResource
	cluster, err := ask[*proto.MetadataResponse](a, &proto.MetadataRequest{AllTopics: ofTopics})
	if err != nil {
		return nil, err
	}
	if ofTopics {
		return a.describeTopics(topicNames(cluster.Topics))
	}
	var names []string
	for _, broker := range cluster.Brokers {
		names = append(names, strconv.Itoa(int(broker.ID)))
	}
	var all []proto.DescribedResource
	for _, name := range append(names, "") {
		described, err := a.describe(proto.Resource{Type: proto.BrokerResource, Name: name})
		if err != nil {
			return nil, err
		}
		all = append(all, described)
	}
	return all, nil
}

// describe fetches one resource's settings. Only a broker itself knows what it started with.
func (a *admin) describe(resource proto.Resource) (proto.DescribedResource, error) {
	request := &proto.DescribeConfigsRequest{Resources: []proto.Resource{resource}}
	var response *proto.DescribeConfigsResponse
	var err error
	if id, notID := strconv.Atoi(resource.Name); resource.Type == proto.BrokerResource && notID == nil {
		response, err = askBroker[*proto.DescribeConfigsResponse](a, proto.NodeID(id), request)
	} else {
		response, err = ask[*proto.DescribeConfigsResponse](a, request)
	}
	if err != nil {
		return proto.DescribedResource{}, err
	}
	return response.Resources[0], nil
}

// askBroker fails at once for a broker that is not live, where the client would wait for it.
func askBroker[R proto.Response](a *admin, id proto.NodeID, request proto.Request) (response R, err error) {
	cluster, err := ask[*proto.MetadataResponse](a, &proto.MetadataRequest{})
	if err != nil {
		return response, err
	}
	if !slices.ContainsFunc(cluster.Brokers, func(b proto.Node) bool { return b.ID == id }) {
		return response, fmt.Errorf("Broker %d is not among the cluster's live brokers", id)
	}
	return await(a.s, func(env host.Env, done func(R, error)) { client.AskBroker(a.on(env), id, request, done) })
}
