//go:build linux

package main

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/glasslog/glasslog/internal/codec"
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/record"
	"github.com/glasslog/glasslog/internal/core/sim/audit"
)

// dataDir returns a directory whose first partition holds values, and whose others are empty.
func dataDir(t *testing.T, values ...string) string {
	dir := t.TempDir()
	for p := range int32(partitions) {
		must(t, os.Mkdir(filepath.Join(dir, proto.TopicPartition{Topic: topic, Partition: p}.String()), 0o700))
	}
	var builder record.Builder
	for _, value := range values {
		builder.Add(record.Record{Value: []byte(value)})
	}
	batch, err := builder.Build(0, codec.All)
	must(t, err)
	must(t, os.WriteFile(filepath.Join(dir, topic+"-0", "00000000000000000000.log"), batch, 0o600))
	return dir
}

func TestEachWrongIsReported(t *testing.T) {
	type poll struct {
		offset record.Offset
		value  string
	}
	both, inOrder := []string{"1", "2"}, []poll{{0, "1"}, {1, "2"}}
	for name, c := range map[string]struct {
		first, second []string
		polls         []poll
		want          audit.Rule
	}{
		"nothing":          {both, both, inOrder, ""},
		"replicas differ":  {both, []string{"1", "3"}, inOrder, audit.Agreement},
		"a loss":           {both[:1], both[:1], inOrder[:1], audit.Confirmed},
		"a second copy":    {[]string{"1", "2", "2"}, []string{"1", "2", "2"}, inOrder, audit.Duplicate},
		"a phantom read":   {both, both, []poll{{0, "1"}, {1, "3"}}, audit.Read},
		"a read skips":     {both, both, inOrder[1:], audit.Skipped},
		"a tail is unread": {both, both, inOrder[:1], audit.Skipped},
	} {
		j := newJournal()
		j.expectReader("reader")
		for offset := range record.Offset(2) {
			w := &audit.Write{Topic: topic, AcksAll: true, Idempotent: true}
			j.send(w)
			j.confirm("producer", w, offset)
		}
		next := record.Offset(0)
		for _, p := range c.polls {
			j.read("reader", audit.Reading{Record: record.Record{Offset: p.offset, Value: []byte(p.value)}, Expected: next})
			next = p.offset + 1
		}
		logs, err := agreedLogs([]string{dataDir(t, c.first...), dataDir(t, c.second...)})
		if err == nil {
			err = errors.Join(j.check(logs), j.allRead())
		}
		var got audit.Rule
		if broken, ok := errors.AsType[*audit.Violation](err); ok {
			got = broken.Rule
		}
		if got != c.want {
			t.Errorf("%s: got %v, want the rule %q", name, err, c.want)
		}
	}
}
