package config

import (
	"slices"
	"strings"
	"testing"
	"time"
)

func TestAConsumersSettingsMustAgree(t *testing.T) {
	for want, values := range map[string]Values{
		"enable.auto.commit cannot be set to true": {"enable.auto.commit": "TRUE"},
		"Heartbeat must be set lower":              {"group.id": "g", "session.timeout.ms": "3000"},
		"configuration group.instance.id":          {"group.id": "g", "group.instance.id": "a b"},
		"only the classic group protocol":          {"group.protocol": "CONSUMER"},
		"one of: range, roundrobin, cooperative":   {"partition.assignment.strategy": assignorPackage + "StickyAssignor"},
	} {
		if _, err := NewConsumer(values); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%v gave %v, want %q", values, err, want)
		}
	}
	c, err := NewConsumer(Values{"partition.assignment.strategy": assignorPackage + "RoundRobinAssignor, Range"})
	if err != nil || c.AutoCommit || !slices.Equal(c.Assignors, []string{"roundrobin", "range"}) {
		t.Errorf("got %+v, %v", c, err)
	}
}

func TestResetByDurationTakesISO8601(t *testing.T) {
	for text, want := range map[string]time.Duration{
		"PT0S": 0, "P2D": 48 * time.Hour, "p1dt2h3m4.5s": 26*time.Hour + 3*time.Minute + 4500*time.Millisecond,
		"": -1, "P": -1, "PT": -1, "PD": -1, "P1M": -1, "PT5": -1, "PT5MS": -1, "PT-1S": -1, "1h": -1,
	} {
		c, err := NewConsumer(Values{"auto.offset.reset": "by_duration:" + text})
		if (err != nil) != (want < 0) || err == nil && c.ResetAge != want {
			t.Errorf("%q gave %+v, %v", text, c, err)
		}
	}
}
