package shell

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/glasslog/glasslog/internal/core/host"
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/record"
)

// selection is the partitions from first up to but not including end, of the matching topics.
type selection struct {
	topics     pattern
	first, end int64
}

func runGetOffsets(s *Session, o *options) error {
	connection := o.adminFlags()
	topic := o.text("topic", "a topic's `NAME` or a regular expression; all topics if absent")
	partitions := o.text("partitions", "partition `NUMBERS`, with commas; all if absent")
	both := o.text("topic-partitions", "a `LIST` such as a:0,b:1-3,c.*:2-, in which a range leaves out its end")
	when := o.text("time", "`WHEN`: latest (the default), earliest, max-timestamp, or milliseconds since 1970")
	o.flag("exclude-internal-topics", "leave out internal topics")
	if err := o.parse(); err != nil {
		return err
	}
	timestamp, timeErr := parseTime(*when)
	selections, err := parseSelections(o, *topic, *partitions, *both)
	if err = cmp.Or(o.exclude("topic-partitions", "topic", "partitions"), timeErr, err); err != nil {
		return err
	}
	err = s.withAdmin(connection, func(a *admin) error {
		topics, err := a.topics(pattern{})
		if err != nil {
			return err
		}
		if o.has("exclude-internal-topics") {
			topics = withoutInternal(topics)
		}
		return a.printOffsets(topics, selections, timestamp)
	})
	if unworded(err) {
		return fmt.Errorf("Error occurred: %w", err)
	}
	return err
}

func parseTime(text string) (int64, error) {
	switch strings.ToLower(strings.TrimSpace(text)) {
	case "", "latest":
		return proto.LatestTimestamp, nil
	case "earliest":
		return proto.EarliestTimestamp, nil
	case "max-timestamp":
		return proto.MaxTimestamp, nil
	}
	timestamp, err := parseNumber(text, proto.MaxTimestamp, math.MaxInt64)
	if err != nil {
		return 0, misuse("Malformed time argument '%s'. Please use -1 or latest / -2 or earliest / -3 or max-timestamp, or a timestamp in milliseconds", excerpt(text))
	}
	return timestamp, nil
}

func parseSelections(o *options, topic, partitions, both string) ([]selection, error) {
	var selections []selection
	add := func(flag string, topics pattern, span string) error {
		first, end, err := parseSpan(span)
		if err != nil {
			return misuse("Invalid argument of option --%s: %v", flag, err)
		}
		selections = append(selections, selection{topics, first, end})
		return nil
	}
	if o.has("topic-partitions") {
		for _, item := range items(both) {
			name, span, _ := strings.Cut(item, ":")
			topics, err := parsePattern("topic-partitions", cmp.Or(name, ".*"))
			if err = cmp.Or(err, add("topic-partitions", topics, span)); err != nil {
				return nil, err
			}
		}
		return selections, nil
	}
	topics, err := parsePattern("topic", cmp.Or(topic, ".*"))
	for _, span := range items(cmp.Or(partitions, "-")) {
		err = cmp.Or(err, add("partitions", topics, span))
	}
	return selections, err
}

// parseSpan reads N, N-M, N- or -M.
func parseSpan(span string) (first, end int64, err error) {
	from, to, isRange := strings.Cut(span, "-")
	if first, err = parseNumber(cmp.Or(from, "0"), 0, math.MaxInt32); err != nil {
		return 0, 0, err
	}
	switch {
	case !isRange && from != "":
		return first, first + 1, nil
	case to == "":
		return first, math.MaxInt64, nil
	}
	end, err = parseNumber(to, 0, math.MaxInt32)
	return first, end, err
}

func (a *admin) printOffsets(topics []proto.TopicMetadata, selections []selection, timestamp int64) (outcome error) {
	skip := func(tp proto.TopicPartition, cause error) {
		a.s.warnf("Skip getting offsets for topic-partition %s due to error: %v\n", tp, cause)
		outcome = errReported
	}
	var queries []proto.ListOffsetsPartition
	for _, topic := range topics {
		matching := slices.DeleteFunc(slices.Clone(selections), func(s selection) bool { return !s.topics.matches(topic.Name) })
		for _, p := range topic.Partitions {
			tp := proto.TopicPartition{Topic: topic.Name, Partition: p.Partition}
			switch n := int64(p.Partition); {
			case !slices.ContainsFunc(matching, func(s selection) bool { return s.first <= n && n < s.end }):
			case p.Leader == proto.NoNode:
				skip(tp, errors.New("it has no leader"))
			default:
				queries = append(queries, proto.ListOffsetsPartition{TopicPartition: tp, Timestamp: timestamp})
			}
		}
	}
	if len(queries) == 0 {
		return cmp.Or(outcome, errors.New("Could not match any topic-partitions with the specified filters"))
	}
	results, err := await(a.s, func(env host.Env, done func([]proto.ListOffsetsResult, error)) { a.on(env).ListOffsets(queries, done) })
	if err != nil {
		return err
	}
	for _, result := range results {
		if result.Failed() {
			skip(result.TopicPartition, result.Err())
		} else if result.Offset != record.NoOffset {
			a.s.printf("%s:%d:%d\n", result.Topic, result.Partition, result.Offset)
		}
	}
	return outcome
}
