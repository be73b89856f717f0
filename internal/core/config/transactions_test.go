package config

import (
	"fmt"
	"strings"
	"testing"
)

func TestOtherSettingsSwitchIdempotenceOff(t *testing.T) {
	const inFlight = "max.in.flight.requests.per.connection"
	for _, c := range []struct {
		values Values
		want   string
	}{
		{nil, "true"},
		{Values{"acks": "-1", "retries": "1"}, "true"},
		{Values{"acks": "0"}, "false"},
		{Values{"acks": "1"}, "false"},
		{Values{"retries": "0"}, "false"},
		{Values{"enable.idempotence": "TRUE", "acks": "1"}, "Must set acks to all"},
		{Values{"enable.idempotence": "true", "retries": "0"}, "Must set retries to non-zero"},
		{Values{inFlight: "6"}, "must be set to at most 5. Current value is 6."},
		{Values{inFlight: "6", "enable.idempotence": "false"}, "false"},
		{Values{"transactional.id": "w"}, "true"},
		{Values{"transactional.id": ""}, "non-empty"},
		{Values{"transactional.id": "w", "acks": "1"}, "without also enabling idempotence"},
	} {
		p, err := NewProducer(c.values)
		got := fmt.Sprint(err)
		if err == nil {
			got = fmt.Sprint(p.Idempotent)
		}
		if !strings.Contains(got, c.want) {
			t.Errorf("%v: got %q, want %q", c.values, got, c.want)
		}
	}
}
