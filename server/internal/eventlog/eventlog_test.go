package eventlog

import (
	"bytes"
	"encoding/json"
	"log/slog"
	"reflect"
	"strings"
	"testing"

	"github.com/glasslog/glasslog/internal/core/event"
	"github.com/glasslog/glasslog/internal/core/proto"
)

func TestFieldsAreLoggedAndFloodsCounted(t *testing.T) {
	var out bytes.Buffer
	log := New(slog.New(slog.NewTextHandler(&out, nil)))
	log.Event(event.WriteRefused{
		Partition: proto.TopicPartition{Topic: "t", Partition: 3}, Code: proto.NotEnoughReplicas, Message: "a\nb", MinISR: 2,
	})
	for range 1000 {
		log.Event(event.LeaderElected{Rule: event.FromISR})
	}
	log.Event(event.LeaderElected{Rule: event.AnyReplica})
	log.Close()
	for _, want := range []string{
		`msg=write_refused partition=t-3 broker=0 code=NOT_ENOUGH_REPLICAS message="a\nb" isr=0 min_isr=2`,
		"level=INFO msg=leader_elected lines_omitted=990",
		"level=WARN msg=leader_elected",
	} {
		if !strings.Contains(out.String(), want) {
			t.Errorf("no %s in\n%s", want, &out)
		}
	}
	if lines := strings.Count(out.String(), "\n"); lines != linesPerPeriod+3 {
		t.Errorf("%d lines", lines)
	}
}

type stuckWriter chan struct{}

func (w stuckWriter) Write(p []byte) (int, error) { <-w; return len(p), nil }

func TestStuckLogHoldsNobodyUp(t *testing.T) {
	stuck := make(stuckWriter)
	log := New(slog.New(slog.NewTextHandler(stuck, nil)))
	for i := range 2 * queuedLines {
		log.Warn(strings.Repeat("x", i))
	}
	if queued := len(log.lines); queued < queuedLines-1 {
		t.Errorf("only %d lines are queued", queued)
	}
	close(stuck)
	log.Close()
}

// A key given twice would leave a reader of the log with one value or the other.
func TestEveryEventIsOneJSONObjectWithDistinctKeys(t *testing.T) {
	var out bytes.Buffer
	log := New(slog.New(slog.NewJSONHandler(&out, &slog.HandlerOptions{Level: slog.LevelDebug})).With("node", 1))
	for _, e := range event.All {
		log.Event(e)
	}
	log.Close()
	lines := json.NewDecoder(&out)
	for _, e := range event.All {
		var fields map[string]any
		if err := lines.Decode(&fields); err != nil || fields["msg"] != e.Kind() || len(fields) != 4+reflect.TypeOf(e).NumField() {
			t.Errorf("%s: %v, %v", e.Kind(), fields, err)
		}
	}
}
