// Package config is the one table of settings. The table drives validation, the typed structs
// that the engine reads, DescribeConfigs and docs/settings.md.
//
// Names and defaults are Kafka 4.1's. A setting is honoured, marked as unable to matter, or
// refused by name. Text from a user passes through Check once; everything else in the package
// takes checked values and cannot fail.
//
// To add a setting, add its entry to the table and its field to the struct it fills.
package config

import (
	"slices"
	"strings"
	"time"

	"github.com/glasslog/glasslog/internal/core/order"
)

// Scope is a place where settings are given. A Setting holds a union of them.
type Scope uint8

// The scopes.
const (
	TopicScope    Scope = 1 << iota
	BrokerScope         // one broker, while it runs
	ClusterScope        // the default of all brokers, while they run
	StaticScope         // a node, as it starts
	ProducerScope       // a producer, as it is created
	ConsumerScope       // a consumer, as it is created
	AdminScope          // a command's --command-config file
)

const (
	readOnly    = StaticScope
	clusterWide = StaticScope | ClusterScope
	perBroker   = StaticScope | ClusterScope | BrokerScope
	anyClient   = ProducerScope | ConsumerScope | AdminScope
)

// owner names what a scope's settings belong to. A name is unique within its owner.
func (s Scope) owner() string {
	switch {
	case s&TopicScope != 0:
		return "topic"
	case s&perBroker != 0:
		return "broker"
	case s&ProducerScope != 0:
		return "producer"
	case s&ConsumerScope != 0:
		return "consumer"
	}
	return "admin"
}

// Type is the kind of value a setting takes, under Kafka's name for it.
type Type string

// The types.
const (
	Boolean Type = "boolean"
	Short   Type = "short"
	Int     Type = "int"
	Long    Type = "long"
	Double  Type = "double"
	String  Type = "string"
	List    Type = "list" // comma-separated
)

// Setting is one entry of the table.
type Setting struct {
	Name    string
	Scope   Scope // every place where it may be given
	Type    Type
	Default string // "" if it has none
	Help    string

	Min, Max int64         // a number's range; a Max of 0 is the type's largest
	Unit     time.Duration // what a number counts, if it is a length of time

	Choices []string          // if any, the only values, in their canonical spelling
	Aliases map[string]string // other spellings of Choices
	// alsoValid accepts values beside Choices, which Help describes.
	alsoValid func(text string) bool
	// parser, if set, checks a whole value in place of the rules of its Type.
	parser func(text string) (canonical, problem string)

	// Counterpart is the broker setting that gives a topic setting its default. Its entry is
	// derived from this one.
	Counterpart string
	// Fallbacks are read-only broker settings that apply, in order, if Counterpart is not set.
	Fallbacks []string
	// Shared marks what all nodes must agree on, which is never set for one broker.
	Shared bool

	// Ignored marks what tools set out of habit and cannot matter here.
	Ignored bool
	// Refusal says why the setting is refused or, if RefusedValues has any, why those are.
	Refusal       string
	RefusedValues []string

	// Each copies the value into the struct of its scope.
	topic    func(*Topic, value)
	broker   func(*Broker, value)
	producer func(*Producer, value)
	consumer func(*Consumer, value)
	admin    func(*Admin, value)
}

// Refused reports whether no value at all is accepted.
func (s *Setting) Refused() bool { return s.Refusal != "" && len(s.RefusedValues) == 0 }

// ReadOnly reports whether a broker setting can change only with a restart.
func (s *Setting) ReadOnly() bool { return s.Scope == readOnly }

// counterpart derives the broker's entry from a topic's.
func (s Setting) counterpart() Setting {
	s.Name, s.Counterpart, s.topic = s.Counterpart, "", nil
	s.Scope = perBroker
	if s.Shared {
		s.Scope = clusterWide
	}
	if len(s.Fallbacks) > 0 {
		s.Default = ""
	}
	return s
}

// section is one owner's part of the table, by name.
type section struct {
	all      []*Setting
	accepted []*Setting
	named    map[string]*Setting
}

var (
	table = withCounterparts(slices.Concat(topicEntries, throttleEntries, cleanerEntries, brokerEntries, partitionEntries, groupEntries, transactionEntries, clientEntries, consumerEntries, securityEntries, refusedEntries))

	topicSection    = newSection(TopicScope)
	brokerSection   = newSection(perBroker)
	producerSection = newSection(ProducerScope)
	consumerSection = newSection(ConsumerScope)
	adminSection    = newSection(AdminScope)
)

func withCounterparts(entries []Setting) []Setting {
	all := slices.Clone(entries)
	for _, s := range entries {
		if s.Counterpart != "" {
			all = append(all, s.counterpart())
		}
	}
	order.Stable(all, func(a, b Setting) int { return strings.Compare(a.Name, b.Name) })
	return all
}

func newSection(scope Scope) *section {
	part := &section{named: map[string]*Setting{}}
	for i := range table {
		s := &table[i]
		if s.Scope&scope == 0 {
			continue
		}
		if part.named[s.Name] != nil {
			panic("config: two entries for " + s.Name)
		}
		part.named[s.Name] = s
		part.all = append(part.all, s)
		if !s.Refused() {
			part.accepted = append(part.accepted, s)
		}
	}
	return part
}

func (s Scope) section() *section {
	switch {
	case s&TopicScope != 0:
		return topicSection
	case s&perBroker != 0:
		return brokerSection
	case s&ProducerScope != 0:
		return producerSection
	case s&ConsumerScope != 0:
		return consumerSection
	}
	return adminSection
}

// Settings lists the entries of a scope by name, refused ones included. The caller must not
// change them.
func Settings(scope Scope) []*Setting {
	return slices.DeleteFunc(slices.Clone(scope.section().all), func(s *Setting) bool { return s.Scope&scope == 0 })
}
