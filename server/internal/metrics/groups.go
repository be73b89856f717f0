package metrics

import (
	"cmp"
	"strings"

	"github.com/glasslog/glasslog/internal/core/group"
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/record"
)

const (
	// maxLags pairs of a group and a topic have series of their own: those furthest behind.
	maxLags = 1000
	// maxGroupLabel is in bytes. A group's id can be far longer, and need not be UTF-8.
	maxGroupLabel = 255
)

// Groups is the groups that a broker coordinates.
type Groups struct {
	All []group.Tally
	// Ends has the high watermark of each partition whose leader gave it.
	Ends map[proto.TopicPartition]record.Offset
}

type reader struct{ group, topic string }

func compareReaders(a, b reader) int {
	return cmp.Or(cmp.Compare(a.group, b.group), cmp.Compare(a.topic, b.topic))
}

func (g *Groups) collect(out sink) {
	states := map[proto.GroupState]int64{proto.GroupStable: 0}
	lags, members := map[reader]int64{}, map[string]int64{}
	var unknown int64
	for _, tally := range g.All {
		// Groups that share a label are added up: a series given twice would fail the scrape.
		label := strings.ToValidUTF8(tally.Name[:min(len(tally.Name), maxGroupLabel)], "\uFFFD")
		states[tally.State]++
		members[label] += int64(tally.Members)
		for _, committed := range tally.Committed {
			if end, known := g.Ends[committed.TopicPartition]; !known {
				unknown++
			} else if committed.Offset >= 0 {
				lags[reader{label, committed.Topic}] += int64(max(end-committed.Offset, 0))
			}
		}
	}

	count := out.gauge("glasslog_groups", "Groups that this broker coordinates.", "state")
	for state, n := range states {
		count(n, string(state))
	}
	out.gauge("glasslog_consumer_lag_unknown_partitions", "Committed offsets left out of the lag, as no leader answered for them.")(unknown)
	lag := out.gauge("glasslog_consumer_lag_records", "High watermark less committed offset, over a topic's partitions.", "group", "topic")
	size := out.gauge("glasslog_group_members", "Members of a group whose lag is given.", "group")
	named, rest := largest(lags, maxLags, compareReaders)
	for _, r := range named {
		lag(lags[r], r.group, r.topic)
		if n, first := members[r.group]; first {
			size(n, r.group)
			delete(members, r.group)
		}
	}
	if len(named) < len(lags) {
		lag(rest, other, other)
	}
}
