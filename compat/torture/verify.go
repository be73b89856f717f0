//go:build linux

package main

import (
	"bytes"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/glasslog/glasslog/internal/codec"
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/record"
	"github.com/glasslog/glasslog/internal/core/sim/audit"
)

// verify judges a run whose writers have stopped, and returns its figures.
func (r *run) verify() string {
	var dirs []string
	for _, n := range r.cluster.nodes {
		dirs = append(dirs, n.dir)
	}
	var logs []audit.Evidence
	// A loss is to be reported as one, and not as a reader that waits for ever.
	r.until(func() (err error) {
		if logs, err = agreedLogs(dirs); err != nil {
			return err
		}
		return r.journal.check(logs)
	})
	r.until(r.journal.allRead)
	r.until(func() error { return agreeOnInternalTopics(dirs) })
	return r.journal.figures()
}

// agreedLogs returns the topic's partitions, if all replicas have the same bytes.
func agreedLogs(dirs []string) (logs []audit.Evidence, err error) {
	for number := range int32(partitions) {
		name := proto.TopicPartition{Topic: topic, Partition: number}
		replicas, err := readReplicas(dirs, name)
		if err != nil {
			return nil, err
		}
		for i, other := range replicas {
			if !slices.EqualFunc(replicas[0], other, func(a, b record.Batch) bool { return bytes.Equal(a, b) }) {
				return nil, violation(audit.Agreement, "nodes 1 and %d have different batches in %s", i+1, name)
			}
		}
		log := new(audit.Log)
		for _, batch := range replicas[0] {
			if broken := log.Append(batch, codec.All); broken != nil {
				return nil, violation(broken.Rule, "%s: %s", name, broken.Detail)
			}
		}
		logs = append(logs, audit.Evidence{Log: log, Partition: name})
	}
	return logs, nil
}

// agreeOnInternalTopics compares each key's last value, since each replica compacts when it will.
func agreeOnInternalTopics(dirs []string) error {
	for _, internal := range []string{proto.OffsetsTopic, proto.TransactionsTopic} {
		for number := range int32(internalPartitions) {
			name := proto.TopicPartition{Topic: internal, Partition: number}
			replicas, err := readReplicas(dirs, name)
			if err != nil {
				return err
			}
			var first map[string]string
			for i, batches := range replicas {
				values, err := lastValues(batches)
				if err != nil {
					return violation(audit.Agreement, "%s on node %d: %v", name, i+1, err)
				} else if i == 0 {
					first = values
				} else if !maps.Equal(first, values) {
					return violation(audit.Agreement, "nodes 1 and %d have different values in %s", i+1, name)
				}
			}
		}
	}
	return nil
}

func lastValues(batches []record.Batch) (map[string]string, error) {
	values := map[string]string{}
	for _, batch := range batches {
		for r, err := range batch.Records(codec.All) {
			if err != nil {
				return nil, err
			} else if r.Value == nil {
				delete(values, string(r.Key))
			} else {
				values[string(r.Key)] = string(r.Value)
			}
		}
	}
	return values, nil
}

// readReplicas returns the batches of a partition in each data directory.
func readReplicas(dirs []string, name proto.TopicPartition) ([][]record.Batch, error) {
	replicas := make([][]record.Batch, len(dirs))
	for i, dir := range dirs {
		dir = filepath.Join(dir, name.String())
		entries, err := os.ReadDir(dir)
		if err != nil {
			return nil, violation(audit.Agreement, "%v", err)
		}
		for _, entry := range entries {
			if filepath.Ext(entry.Name()) != ".log" {
				continue
			}
			batches, err := readSegment(filepath.Join(dir, entry.Name()))
			if err != nil {
				return nil, violation(audit.Agreement, "%v", err)
			}
			replicas[i] = append(replicas[i], batches...)
		}
	}
	return replicas, nil
}

func readSegment(path string) (batches []record.Batch, err error) {
	data, err := os.ReadFile(path)
	for err == nil && len(data) > 0 {
		var batch record.Batch
		if batch, data, err = record.Next(data); err == nil {
			batches, err = append(batches, batch), batch.Verify()
		}
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return batches, nil
}
