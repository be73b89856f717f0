package config

import (
	"fmt"
	"maps"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/record"
)

const week = 7 * 24 * time.Hour

func TestDefaultsAreKafkas(t *testing.T) {
	want := Topic{
		MinInsyncReplicas: 1, FlushMessages: math.MaxInt64, FlushInterval: Never, SegmentBytes: 1 << 30, SegmentAge: week,
		MaxMessageBytes: 1048588, Retention: week, RetentionBytes: -1,
		Delete: true, TombstoneRetention: 24 * time.Hour, MaxCompactionLag: Never, MinDirty: Whole / 2,
		TimestampBeforeMs: math.MaxInt64, TimestampAfterMs: 3_600_000,
	}
	if got := *(Layers{}).ForTopic(); got != want {
		t.Errorf("topic: %+v", got)
	}
	if b := (Layers{}).ForBroker(); b.Safe || !b.ELR || b.SessionTimeout != 9*time.Second || b.LeaderImbalanceCheck != 5*time.Minute {
		t.Errorf("broker: %+v", b)
	}
	if p, err := NewProducer(nil); err != nil || p.Acks != proto.AcksAll || p.Linger != 5*time.Millisecond || p.Partitioner != "default" {
		t.Errorf("producer: %+v, %v", p, err)
	}
}

func TestHigherLayersWin(t *testing.T) {
	l := Layers{
		Topic:   Values{"retention.ms": "1"},
		Broker:  Values{"log.retention.ms": "2"},
		Cluster: Values{"log.retention.ms": "3"},
		Static:  Values{"log.retention.ms": "4", "log.retention.minutes": "5", "log.retention.hours": "6"},
	}
	for _, step := range []struct {
		want  time.Duration
		layer Values
		name  string
	}{
		{1 * ms, l.Topic, "retention.ms"},
		{2 * ms, l.Broker, "log.retention.ms"},
		{3 * ms, l.Cluster, "log.retention.ms"},
		{4 * ms, l.Static, "log.retention.ms"},
		{5 * time.Minute, l.Static, "log.retention.minutes"},
		{6 * time.Hour, l.Static, "log.retention.hours"},
	} {
		if got := l.ForTopic().Retention; got != step.want || !l.IsSet("retention.ms") {
			t.Errorf("retention is %s, want %s", got, step.want)
		}
		delete(step.layer, step.name)
	}
	if l.ForTopic().Retention != week || l.IsSet("retention.ms") || l.IsSet("nope") {
		t.Error("with nothing set, the default must apply")
	}
}

func TestTimes(t *testing.T) {
	if got := (Layers{Static: Values{"log.retention.hours": "-1"}}).ForTopic().Retention; got >= 0 {
		t.Errorf("unlimited retention is %s", got)
	}
	if got := (Layers{Static: Values{"log.roll.hours": maxInt}}).ForTopic().SegmentAge; got != Never {
		t.Errorf("a huge time is %s", got)
	}
	if got := (Layers{Static: Values{"log.flush.scheduler.interval.ms": "2000"}}).ForTopic().FlushInterval; got != 2*time.Second {
		t.Errorf("flush.ms fell back to %s", got)
	}
}

func described(entries []proto.ConfigEntry, name string) string {
	for _, e := range entries {
		if e.Name == name {
			var synonyms []string
			for _, s := range e.Synonyms {
				synonyms = append(synonyms, fmt.Sprintf("%s:%s=%s", s.Source, s.Name, s.Value))
			}
			return fmt.Sprintf("%s %s %t {%s}", e.Value, e.Source, e.ReadOnly, strings.Join(synonyms, ", "))
		}
	}
	return "absent"
}

func TestDescribe(t *testing.T) {
	l := Layers{
		Topic:   Values{"cleanup.policy": "delete", "retention.ms": "604800000"},
		Broker:  Values{"message.max.bytes": "100"},
		Cluster: Values{"min.insync.replicas": "2", "message.max.bytes": "200"},
		Static:  Values{"log.roll.hours": "1", "num.partitions": "3"},
	}
	topic, broker, cluster := l.DescribeTopic(), l.DescribeBroker(), l.DescribeCluster()
	for _, c := range []struct {
		entries    []proto.ConfigEntry
		name, want string
	}{
		{topic, "cleanup.policy", "delete DYNAMIC_TOPIC_CONFIG false {DYNAMIC_TOPIC_CONFIG:cleanup.policy=delete, DEFAULT_CONFIG:log.cleanup.policy=delete}"},
		{topic, "retention.ms", "604800000 DYNAMIC_TOPIC_CONFIG false {DYNAMIC_TOPIC_CONFIG:retention.ms=604800000}"},
		{topic, "min.insync.replicas", "2 DYNAMIC_DEFAULT_BROKER_CONFIG false {DYNAMIC_DEFAULT_BROKER_CONFIG:min.insync.replicas=2, DEFAULT_CONFIG:min.insync.replicas=1}"},
		{topic, "segment.ms", "3600000 STATIC_BROKER_CONFIG false {STATIC_BROKER_CONFIG:log.roll.hours=1, DEFAULT_CONFIG:log.roll.hours=168}"},
		{topic, "flush.ms", maxLong + " DEFAULT_CONFIG false {}"},
		{topic, "segment.jitter.ms", "absent"},
		{broker, "message.max.bytes", "100 DYNAMIC_BROKER_CONFIG false {DYNAMIC_BROKER_CONFIG:message.max.bytes=100, DYNAMIC_DEFAULT_BROKER_CONFIG:message.max.bytes=200, DEFAULT_CONFIG:message.max.bytes=1048588}"},
		{broker, "num.partitions", "3 STATIC_BROKER_CONFIG true {STATIC_BROKER_CONFIG:num.partitions=3, DEFAULT_CONFIG:num.partitions=1}"},
		{broker, "log.retention.ms", " DEFAULT_CONFIG false {}"},
		{cluster, "min.insync.replicas", "2 DYNAMIC_DEFAULT_BROKER_CONFIG false {DYNAMIC_DEFAULT_BROKER_CONFIG:min.insync.replicas=2}"},
		{cluster, "num.partitions", "absent"},
	} {
		if got := described(c.entries, c.name); got != c.want {
			t.Errorf("%s:\n got %s\nwant %s", c.name, got, c.want)
		}
	}
}

func TestSharedSettings(t *testing.T) {
	mine := Values{"durability": "safe", "min.insync.replicas": "2", "num.partitions": "3"}
	if got := mine.Shared(); !maps.Equal(got, Values{"durability": "safe", "min.insync.replicas": "2"}) {
		t.Errorf("Shared = %v", got)
	}
	got := mine.WithShared(Values{"durability": "kafka", "num.partitions": "9"})
	if !maps.Equal(got, Values{"durability": "kafka", "num.partitions": "3"}) || len(mine) != 3 {
		t.Errorf("WithShared = %v, and left %v", got, mine)
	}
	for _, s := range sharedSettings {
		if _, err := Find(BrokerScope, s.Name); err == nil {
			t.Errorf("%s can be set for one broker", s.Name)
		}
	}
}

func TestProducerSettings(t *testing.T) {
	p, err := NewProducer(Values{"acks": "-1", "compression.type": "ZSTD", "linger.ms": "200000"})
	if err != nil || p.Acks != proto.AcksAll || p.Compression != record.Zstd || p.DeliveryTimeout != 230*time.Second {
		t.Errorf("got %+v, %v", p, err)
	}
	if _, err := NewProducer(Values{"delivery.timeout.ms": "30000"}); err == nil || !strings.Contains(err.Error(), "30000 is less than 5 + 30000") {
		t.Errorf("a delivery timeout that is too short: %v", err)
	}
}

func BenchmarkForTopic(b *testing.B) {
	l := Layers{Topic: Values{"min.insync.replicas": "2"}, Static: Values{"durability": "safe", "num.partitions": "3"}}
	b.ReportAllocs()
	for b.Loop() {
		l.ForTopic()
	}
}
