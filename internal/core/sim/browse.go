package sim

import (
	"fmt"
	"io/fs"
	"iter"
	"math"
	"slices"
	"strings"

	"github.com/glasslog/glasslog/internal/core/disk"
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/record"
	"github.com/glasslog/glasslog/internal/core/sim/ledger"
	"github.com/glasslog/glasslog/internal/core/view"
)

// Records returns up to count of a replica's records from an offset on or, if backward, the last
// ones below it. A broker that has no replica stands for the leader or, without one, the first replica.
func (l *Lab) Records(tp proto.TopicPartition, broker proto.NodeID, offset record.Offset, count int, backward bool) view.Page {
	p, exists := l.cluster().partition(tp)
	if !exists {
		return view.Page{Broker: proto.NoNode}
	}
	if !slices.Contains(p.Replicas, broker) {
		if broker = p.Leader; broker == proto.NoNode {
			broker = p.Replicas[0]
		}
	}
	log := p.cluster.broker(broker).log(tp)
	page := view.Page{Broker: broker, Start: log.Start(), End: log.End()}
	from, until := max(offset, page.Start), page.End
	if backward {
		until = min(offset, page.End)
		from = p.startOfLast(broker, until, count)
	}
	for _, row := range p.rows(broker, from) {
		if row.Offset >= until || len(page.Rows) == count {
			break
		}
		page.Rows = append(page.Rows, row)
	}
	return page
}

// startOfLast is where the last count records below an offset begin, whatever gaps compaction has left.
func (p partitionIn) startOfLast(broker proto.NodeID, until record.Offset, count int) record.Offset {
	log := p.cluster.broker(broker).log(p.name)
	all := log.From(log.Start())
	for _, stored := range slices.Backward(all[:min(len(all), len(all)-len(log.From(until))+1)]) {
		var offsets []record.Offset
		for r, err := range stored.Records(p.cluster.codecs) {
			if err == nil && r.Offset < until {
				offsets = append(offsets, r.Offset)
			}
		}
		if len(offsets) >= count && count > 0 {
			return max(offsets[len(offsets)-count], log.Start())
		}
		count -= len(offsets)
	}
	return log.Start()
}

func (p partitionIn) rowAt(broker proto.NodeID, offset record.Offset) (ledger.ID, view.Row, bool) {
	for id, row := range p.rows(broker, offset) {
		return id, row, row.Offset == offset
	}
	return ledger.ID{}, view.Row{}, false
}

// rows yields a replica's records from an offset on.
func (p partitionIn) rows(broker proto.NodeID, from record.Offset) iter.Seq2[ledger.ID, view.Row] {
	return func(yield func(ledger.ID, view.Row) bool) {
		c := p.cluster
		judge, log := c.ledger.Judge(p.name), c.broker(broker).log(p.name)
		from := max(from, log.Start())
		for _, stored := range log.From(from) {
			for r, err := range stored.Records(c.codecs) {
				if err != nil {
					return
				}
				if r.Offset >= from && !yield(c.ledger.Identify(p.name, stored.Batch, r), c.row(stored.Batch, r, judge(stored.Batch, r))) {
					return
				}
			}
		}
	}
}

func (c *cluster) row(b record.Batch, r record.Record, verdict ledger.Verdict) view.Row {
	const mostHeaders = 8
	row := view.Row{
		Record: view.Record{Offset: r.Offset, Epoch: b.LeaderEpoch()},
		AtMs:   r.Timestamp - c.origin.Millis(), Producer: b.Producer().ID, Sequence: int64(b.BaseSequence()), Transactional: b.Transactional(),
	}
	if marker, ok := b.Marker(); ok {
		row.Marker, row.Aborted = true, !marker.Commit
		return row
	}
	if row.Sequence >= 0 {
		row.Sequence = (row.Sequence + int64(r.Offset-b.BaseOffset())) % (math.MaxInt32 + 1)
	}
	row.Key, row.HasKey, row.KeyBytes = printable(r.Key), r.Key != nil, len(r.Key)
	row.Value, row.Tombstone, row.ValueBytes = printable(r.Value), r.Value == nil, len(r.Value)
	row.ID, row.Confirmed, row.Lost, row.Aborted, row.Open = verdict.Label, verdict.Confirmed, verdict.Lost, verdict.Aborted, verdict.Open
	for _, h := range r.Headers[:min(len(r.Headers), mostHeaders)] {
		row.Headers = append(row.Headers, printable([]byte(h.Key))+"="+printable(h.Value))
	}
	if len(r.Headers) > mostHeaders {
		row.Headers = append(row.Headers, "…")
	}
	return row
}

// printable is forScreen with a dot for each control character.
func printable(data []byte) string {
	return strings.Map(func(r rune) rune {
		if r < ' ' {
			return '·'
		}
		return r
	}, forScreen(data))
}

// Disk gives a broker's files as they are now, page cache included. Do not write to it.
func (l *Lab) Disk(broker proto.NodeID) (disk.FS, error) {
	if b := l.cluster().broker(broker); b != nil {
		return b.machine.Disk().Peek(), nil
	}
	return nil, fmt.Errorf("broker %d: %w", broker, fs.ErrNotExist)
}
