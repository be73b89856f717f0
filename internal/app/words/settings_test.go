package words

import (
	"testing"

	"github.com/glasslog/glasslog/internal/core/config"
)

func TestDefaultsAreGivenInFamiliarUnits(t *testing.T) {
	for name, want := range map[string]string{
		"log.retention.hours": "168 (7 days)", "log.cleaner.backoff.ms": "15000 (15 seconds)", "replica.fetch.wait.max.ms": "500",
		"log.segment.bytes": "1073741824 (1 GiB)", "message.max.bytes": "1048588", "log.retention.bytes": "-1",
		"log.flush.scheduler.interval.ms": "9223372036854775807 (never)", "log.retention.minutes": "not set",
		"log.retention.ms": "log.retention.minutes, then log.retention.hours",
	} {
		s, _ := config.Find(config.StaticScope, name)
		if got := English.SettingDefault(s); got != "Default: "+want {
			t.Errorf("%s has %q, want %q", name, got, want)
		}
	}
}

func TestThePlannersFigures(t *testing.T) {
	for _, c := range [][2]string{
		{Number(0), "0"}, {Number(100), "100"}, {Number(1234567.5), "1,234,567.5"}, {Number(999.999), "1,000"},
		{DecimalBytes(999), "999 B"}, {DecimalBytes(10.8864e12), "10.89 TB"}, {DecimalBytes(2e18), "2,000 PB"},
		{English.Span(60), "1 minute"}, {English.Span(0.5), "0.5 seconds"}, {Chinese.Span(5400), "1.5 小时"},
	} {
		if c[0] != c[1] {
			t.Errorf("got %q, want %q", c[0], c[1])
		}
	}
}
