package config

import (
	"maps"
	"reflect"
	"strconv"
	"strings"
	"testing"
)

func TestCheckGivesCanonicalValues(t *testing.T) {
	for _, c := range []struct {
		scope    Scope
		in, want Values
	}{
		{TopicScope, Values{" min.insync.replicas ": " +02\t"}, Values{"min.insync.replicas": "2"}},
		{TopicScope, Values{"unclean.leader.election.enable": "TRUE "}, Values{"unclean.leader.election.enable": "true"}},
		{TopicScope, Values{"min.cleanable.dirty.ratio": "1E-2"}, Values{"min.cleanable.dirty.ratio": "0.01"}},
		{TopicScope, Values{"cleanup.policy": " Delete , delete"}, Values{"cleanup.policy": "delete"}},
		{TopicScope, Values{"message.timestamp.type": "createtime"}, Values{"message.timestamp.type": "CreateTime"}},
		{TopicScope, Values{"retention.ms": "-1"}, Values{"retention.ms": "-1"}},
		{ClusterScope, Values{"min.insync.replicas": "2"}, Values{"min.insync.replicas": "2"}},
		{BrokerScope, Values{"log.retention.ms": "1000"}, Values{"log.retention.ms": "1000"}},
		{StaticScope, Values{"durability": "Safe", "num.io.threads": "8"}, Values{"durability": "safe", "num.io.threads": "8"}},
		{ProducerScope, Values{"acks": "ALL", "enable.idempotence": "False"}, Values{"acks": "all", "enable.idempotence": "false"}},
		{ProducerScope, Values{"partitioner.class": "org.apache.kafka.clients.producer.RoundRobinPartitioner"}, Values{"partitioner.class": "round-robin"}},
		{ConsumerScope, Values{"bootstrap.servers": "a:1, b:2"}, Values{"bootstrap.servers": "a:1,b:2"}},
	} {
		if got, err := Check(c.scope, c.in); err != nil || !maps.Equal(got, c.want) {
			t.Errorf("Check(%q) = %q, %v; want %q", c.in, got, err, c.want)
		}
	}
}

func TestCheckNamesTheCause(t *testing.T) {
	for _, c := range []struct {
		scope             Scope
		name, value, want string
	}{
		{TopicScope, "nope", "1", "Unknown topic config name: nope"},
		{TopicScope, "a\nb", "1", `Unknown topic config name: "a\nb"`},
		{TopicScope, "Retention.ms", "1", "Unknown topic config name: Retention.ms (did you mean retention.ms?)"},
		{TopicScope, "log.retention.ms", "1", "Unknown topic config name: log.retention.ms (did you mean retention.ms?)"},
		{StaticScope, "flush.ms", "1", "Unknown broker config name: flush.ms (did you mean log.flush.interval.ms?)"},
		{ConsumerScope, "acks", "1", "Unknown consumer config name: acks"},
		{TopicScope, "retention.ms", "7d", "Invalid value 7d for configuration retention.ms: Not a number of type LONG"},
		{TopicScope, "retention.ms", "", `Invalid value "" for configuration retention.ms: Not a number of type LONG`},
		{TopicScope, "retention.ms", "9223372036854775808", "Invalid value 9223372036854775808 for configuration retention.ms: Value must be no more than 9223372036854775807"},
		{TopicScope, "min.insync.replicas", "0", "Invalid value 0 for configuration min.insync.replicas: Value must be at least 1"},
		{TopicScope, "segment.bytes", "2147483648", "Invalid value 2147483648 for configuration segment.bytes: Value must be no more than 2147483647"},
		{TopicScope, "unclean.leader.election.enable", "yes", "Invalid value yes for configuration unclean.leader.election.enable: Expected value to be either true or false"},
		{ProducerScope, "acks", "2", "Invalid value 2 for configuration acks: String must be one of: all, -1, 0, 1"},
		{TopicScope, "cleanup.policy", "delete,shred", "Invalid value delete,shred for configuration cleanup.policy: String must be one of: compact, delete"},
		{TopicScope, "min.cleanable.dirty.ratio", "1.01", "Invalid value 1.01 for configuration min.cleanable.dirty.ratio: Value must be no more than 1"},
		{TopicScope, "min.cleanable.dirty.ratio", "0,5", "Invalid value 0,5 for configuration min.cleanable.dirty.ratio: Not a number of type DOUBLE"},
		{ProducerScope, "metadata.max.idle.ms", "1", "Unsupported producer config metadata.max.idle.ms: glasslog has no such control"},
		{ConsumerScope, "group.remote.assignor", "uniform", "Unsupported consumer config group.remote.assignor: glasslog has only the classic group protocol"},
		{ClusterScope, "num.partitions", "3", "Cannot update these configs dynamically: [num.partitions]"},
		{BrokerScope, "min.insync.replicas", "2", "Broker-level min.insync.replicas cannot be altered: all brokers must agree on it, so set it as the cluster's default"},
		{ProducerScope, "client.id", strings.Repeat("x", maxValueBytes+1), "the value of client.id is longer than 32767 bytes"},
	} {
		if _, err := Check(c.scope, Values{c.name: c.value}); err == nil || err.Error() != c.want {
			t.Errorf("%s: got %v\nwant %s", c.name, err, c.want)
		}
	}
	if _, err := Check(ProducerScope, Values{"acks": "1", "acks ": "0"}); err == nil || err.Error() != "acks is given twice, as 1 and as 0" {
		t.Errorf("one name in two spellings: %v", err)
	}
}

func TestEntriesAreComplete(t *testing.T) {
	for _, s := range table {
		if s.Refused() {
			continue
		}
		if !strings.HasSuffix(s.Help, ".") {
			t.Errorf("%s: its help is not a sentence", s.Name)
		}
		if canonical, problem := s.parse(s.Default); s.Default != "" && canonical != s.Default {
			t.Errorf("%s: its default reads as %q %s", s.Name, canonical, problem)
		}
		if n := len(s.Fallbacks); n > 0 && s.Default != "" {
			last := brokerSection.named[s.Fallbacks[n-1]]
			if got := (value{last.Default, last.Unit}).in(s.Unit); got != s.Default || !last.ReadOnly() {
				t.Errorf("%s: %s must be read-only and give the same default, but gives %s", s.Name, last.Name, got)
			}
		}
	}
}

// typedWith returns every struct that a setting can reach, with just that setting given.
func typedWith(scope Scope, values Values) []any {
	switch scope {
	case TopicScope:
		return []any{*Layers{Topic: values}.ForTopic()}
	case StaticScope:
		return []any{*Layers{Static: values}.ForTopic(), *Layers{Static: values}.ForBroker()}
	case ProducerScope:
		p, _, _ := newClient(scope, values, func(s *Setting) func(*Producer, value) { return s.producer })
		return []any{*p}
	case ConsumerScope:
		c, _, _ := newClient(scope, values, func(s *Setting) func(*Consumer, value) { return s.consumer })
		return []any{*c}
	}
	a, _ := NewAdmin(values)
	return []any{*a}
}

// otherValues lists accepted values that are not the default.
func otherValues(s *Setting) (others []string) {
	for _, text := range append([]string{"true", "false", strconv.FormatInt(s.Min, 10), "12345", "12345678", "*", "by_duration:PT1H"}, s.Choices...) {
		if canonical, problem := s.parse(text); problem == "" && canonical != s.Default {
			others = append(others, canonical)
		}
	}
	return others
}

// A setting that is accepted but changes no field would be silently ignored, and a field that
// no setting changes would always be zero.
func TestSettingsAndFieldsPairUp(t *testing.T) {
	topicOnly := map[string]bool{} // the fields of settings that have no broker's default
	for _, scope := range []Scope{TopicScope, StaticScope, ProducerScope, ConsumerScope, AdminScope} {
		defaults, reached := typedWith(scope, nil), map[string]bool{}
		for _, s := range Settings(scope) {
			// The host's settings fill no field here: server/internal/auth tests what each does.
			if _, rest, _ := TakeSecurity(Values{s.Name: s.Default}); s.Refused() || s.Ignored || len(rest) == 0 {
				continue
			}
			others, changes := otherValues(s), 0
			for _, text := range others {
				for i, typed := range typedWith(scope, Values{s.Name: text}) {
					for field, v := range reflect.ValueOf(typed).Fields() {
						if field.IsExported() && !reflect.DeepEqual(v.Interface(), reflect.ValueOf(defaults[i]).FieldByIndex(field.Index).Interface()) {
							reached[field.Name] = true
							if scope == TopicScope && s.Counterpart == "" {
								topicOnly[field.Name] = true
							}
							changes++
						}
					}
				}
			}
			if len(others) > 0 && changes == 0 {
				t.Errorf("the %s setting %s changes no field", scope.owner(), s.Name)
			}
		}
		for _, typed := range defaults {
			for field := range reflect.TypeOf(typed).Fields() {
				if field.IsExported() && !reached[field.Name] && !topicOnly[field.Name] {
					t.Errorf("no %s setting fills %T.%s", scope.owner(), typed, field.Name)
				}
			}
		}
	}
}
