package shell

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/glasslog/glasslog/internal/core/host"
	"github.com/glasslog/glasslog/internal/core/order"
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/record"
)

func runDeleteRecords(s *Session, o *options) error {
	connection := o.adminFlags()
	file := o.text("offset-json-file",
		`a `+"`FILE`"+` like {"partitions":[{"topic":"a","partition":0,"offset":5}],"version":1}; offset -1 is the high watermark (required)`)
	if err := o.parse(); err != nil {
		return err
	}
	if err := o.require("offset-json-file"); err != nil {
		return err
	}
	wanted, err := s.readDeletions(*file)
	if err != nil {
		return fmt.Errorf("Cannot read --offset-json-file %s: %w", *file, err)
	}
	return s.withAdmin(connection, func(a *admin) error {
		s.printf("Executing records delete operation\n")
		results, err := await(s, func(env host.Env, done func([]proto.DeleteRecordsResult, error)) {
			a.on(env).DeleteRecords(wanted, done)
		})
		if err != nil {
			return err
		}
		s.printf("Records delete operation completed:\n")
		for _, result := range results {
			if result.Failed() {
				s.printf("partition: %s\terror: %v\n", result.TopicPartition, result.Err())
				err = errReported
			} else {
				s.printf("partition: %s\tlow_watermark: %d\n", result.TopicPartition, result.LowWatermark)
			}
		}
		return err
	})
}

func (s *Session) readDeletions(name string) ([]proto.DeleteBefore, error) {
	data, err := s.readFile(name)
	if err != nil {
		return nil, err
	}
	file := struct {
		Version    int
		Partitions []struct {
			Topic     string
			Partition *int32
			Offset    *record.Offset
		}
	}{Version: 1}
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	switch err = cmp.Or(err, json.Unmarshal(text, &file)); {
	case err != nil:
		return nil, err
	case file.Version != 1:
		return nil, fmt.Errorf("Not supported version field value %d", file.Version)
	case len(file.Partitions) == 0:
		return nil, errors.New(`it lists no "partitions"`)
	}
	var wanted []proto.DeleteBefore
	for i, entry := range file.Partitions {
		if entry.Topic == "" || entry.Partition == nil || entry.Offset == nil {
			return nil, fmt.Errorf(`entry %d needs "topic", "partition" and "offset"`, i+1)
		}
		tp := proto.TopicPartition{Topic: entry.Topic, Partition: *entry.Partition}
		wanted = append(wanted, proto.DeleteBefore{TopicPartition: tp, Offset: *entry.Offset})
	}
	order.Sort(wanted, func(a, b proto.DeleteBefore) int { return proto.ComparePartitions(a.TopicPartition, b.TopicPartition) })
	for i, next := range wanted[1:] {
		if next.TopicPartition == wanted[i].TopicPartition {
			return nil, fmt.Errorf("Offset json file contains duplicate topic partitions: %s", excerpt(next.String()))
		}
	}
	return wanted, nil
}
