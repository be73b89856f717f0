package shell

import (
	"cmp"
	"encoding/csv"
	"fmt"
	"maps"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/glasslog/glasslog/internal/core/host"
	"github.com/glasslog/glasslog/internal/core/order"
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/record"
)

var resetModes = []string{"to-earliest", "to-latest", "to-current", "to-offset", "shift-by", "to-datetime", "by-duration", "from-file"}

// offsetReset is --reset-offsets.
type offsetReset struct {
	*groupsCommand
	offset, shift            *int64
	datetime, duration, file *string

	timestamp int64
	ago       time.Duration
	planned   resetPlan
}

func newOffsetReset(c *groupsCommand) *offsetReset {
	o, r := c.o, &offsetReset{groupsCommand: c}
	o.flag("all-topics", "reset in every partition where the group has an offset")
	o.flag("to-earliest", "reset to the start of each log")
	o.flag("to-latest", "reset to the end of each log")
	o.flag("to-current", "keep the offsets, and reset to the end where there is none")
	r.offset = o.number("to-offset", math.MinInt64, math.MaxInt64, "reset to this `OFFSET`")
	r.shift = o.number("shift-by", math.MinInt64, math.MaxInt64, "move the offsets by this `NUMBER`, which may be negative")
	r.datetime = o.text("to-datetime", "reset to the first record from a `TIME` such as 2025-01-31T12:00:00.000, in UTC unless it names a zone")
	r.duration = o.text("by-duration", "reset to the first record of the last `DURATION`, such as PT1H30M")
	r.file = o.text("from-file", "reset to all the offsets in a CSV `FILE`, as --export writes it")
	o.flag("dry-run", "only show the new offsets (the default)")
	o.flag("execute", "commit the new offsets")
	o.flag("export", "show the new offsets as CSV")
	return r
}

func (r *offsetReset) check() (err error) {
	switch o := r.o; {
	case o.count(resetModes...) != 1:
		return misuse("Option [reset-offsets] requires exactly one of the following scenarios: --%s", strings.Join(resetModes, ", --"))
	case o.has("dry-run") && o.has("execute"):
		return misuse("Option [reset-offsets] only accepts one of [execute] and [dry-run]")
	case !o.has("all-topics", "topic", "from-file"):
		return misuse("One of the reset scopes should be defined: --all-topics, --topic.")
	case o.has("to-datetime"):
		r.timestamp, err = parseDatetime(*r.datetime)
	case o.has("by-duration"):
		r.ago, err = parseISODuration(*r.duration)
	case o.has("from-file"):
		r.planned, err = r.readPlan(*r.file, *r.groups)
	}
	return cmp.Or(r.o.exclude("all-topics", "topic"), err)
}

func (r *offsetReset) run(scopes []topicScope) error {
	if !r.o.has("dry-run", "execute") {
		r.warnf("WARN: No action will be performed as the --execute option is missing. Add --dry-run if that is what you want.\n")
	}
	err := r.wait(func(env host.Env, finish func()) {
		if r.o.has("by-duration") {
			r.timestamp = max(env.Now().Millis()-r.ago.Milliseconds(), 0)
		}
		finish()
	})
	if err != nil {
		return err
	}
	t := newGrid(heading{"GROUP", 30}, heading{"TOPIC", 30}, heading{"PARTITION", 10}, heading{"NEW-OFFSET", 15})
	var lines [][]string
	err = r.each(func(group string) error {
		commits, err := r.reset(group, scopes)
		for _, c := range commits {
			t.add(group, c.Topic, c.Partition, c.Offset)
			line := []string{group, c.Topic, strconv.Itoa(int(c.Partition)), strconv.FormatInt(int64(c.Offset), 10)}
			if len(*r.groups) == 1 {
				line = line[1:]
			}
			lines = append(lines, line)
		}
		return err
	})
	if r.o.has("export") {
		return cmp.Or(err, csv.NewWriter(r.Stdout).WriteAll(lines))
	}
	if !t.isEmpty() {
		r.printf("\n%s", t)
	}
	return err
}

// reset returns the offsets that it has set, or would set.
func (r *offsetReset) reset(group string, scopes []topicScope) ([]proto.Commit, error) {
	g, err := r.lookUp(group)
	if err != nil {
		return nil, err
	}
	if g.State != proto.GroupEmpty && g.State != proto.GroupDead {
		return nil, fmt.Errorf("Assignments can only be reset if the group '%s' is inactive, but the current state is %s.", printable(group), g.State)
	}
	current, err := r.committed(group)
	if err != nil {
		return nil, err
	}
	partitions, err := r.partitions(group, scopes, current)
	if err != nil {
		return nil, err
	}
	commits, err := r.targets(group, partitions, current)
	if err != nil || !r.o.has("execute") || len(commits) == 0 {
		return commits, err
	}
	request := &proto.OffsetCommitRequest{Membership: proto.Membership{Group: group, Generation: proto.NoGeneration}, Commits: commits}
	response, err := askGroup[*proto.OffsetCommitResponse](r.admin, group, request)
	if err != nil {
		return nil, fmt.Errorf("Cannot commit the offsets of group '%s': %w", printable(group), err)
	}
	var stored []proto.Commit
	for i, result := range response.Partitions {
		if result.Failed() {
			r.report("Cannot commit the offset of group '%s' in %s: %v", printable(group), result.TopicPartition, result.Err())
			continue
		}
		stored = append(stored, commits[i])
	}
	return stored, nil
}

func (r *offsetReset) partitions(group string, scopes []topicScope, current map[proto.TopicPartition]proto.Commit) ([]proto.TopicPartition, error) {
	switch {
	case r.o.has("from-file") && len(r.planned[group]) == 0:
		return nil, fmt.Errorf("No reset plan for group %s found", printable(group))
	case r.o.has("from-file"):
		return order.Sorted(maps.Keys(r.planned[group]), proto.ComparePartitions), nil
	case r.o.has("topic"):
		return r.expand(scopes)
	case len(current) == 0 && r.o.has("group"):
		return nil, fmt.Errorf("Group '%s' has no offsets for --all-topics to find: name its topics with --topic.", printable(group))
	}
	return order.Sorted(maps.Keys(current), proto.ComparePartitions), nil
}

// locate gives the offset of a time, or of an edge, in each partition.
func (r *offsetReset) locate(partitions []proto.TopicPartition, timestamp int64) ([]record.Offset, error) {
	results, err := r.offsetsAt(partitions, timestamp)
	offsets := make([]record.Offset, len(results))
	for i, result := range results {
		if result.Failed() {
			return nil, fmt.Errorf("Cannot get the offsets of %s: %w", result.TopicPartition, result.Err())
		}
		offsets[i] = result.Offset
	}
	return offsets, err
}

func (r *offsetReset) targets(group string, partitions []proto.TopicPartition, current map[proto.TopicPartition]proto.Commit) ([]proto.Commit, error) {
	// The ends come first, so that a record written during the search by time is not skipped.
	ends, err := r.locate(partitions, proto.LatestTimestamp)
	if err != nil {
		return nil, err
	}
	from := proto.EarliestTimestamp
	if r.o.has("to-datetime", "by-duration") {
		from = r.timestamp
	}
	starts, err := r.locate(partitions, from)
	if err != nil {
		return nil, err
	}
	commits := make([]proto.Commit, len(partitions))
	for i, p := range partitions {
		now, hasOffset := current[p]
		target := ends[i]
		switch o := r.o; {
		case o.has("to-earliest", "to-datetime", "by-duration") && starts[i] != record.NoOffset:
			target = starts[i]
		case o.has("to-current") && hasOffset:
			target = now.Offset
		case o.has("to-offset"):
			target = r.within(p, record.Offset(*r.offset), starts[i], ends[i])
		case o.has("from-file"):
			target = r.within(p, r.planned[group][p], starts[i], ends[i])
		case o.has("shift-by") && !hasOffset:
			return nil, fmt.Errorf("Cannot shift offset for partition %s since there is no current committed offset", p)
		case o.has("shift-by"):
			target = r.within(p, now.Offset+min(record.Offset(*r.shift), math.MaxInt64-now.Offset), starts[i], ends[i])
		}
		commits[i] = proto.Commit{TopicPartition: p, Offset: target}
	}
	return commits, nil
}

func (r *offsetReset) within(p proto.TopicPartition, wanted, start, end record.Offset) record.Offset {
	const warning = "WARN New offset (%d) is %s offset for topic partition %s. Value will be set to %d\n"
	switch {
	case wanted > end:
		r.warnf(warning, wanted, "higher than latest", p, end)
		return end
	case wanted < start:
		r.warnf(warning, wanted, "lower than earliest", p, start)
		return start
	}
	return wanted
}
