package sim

import (
	"bytes"
	"iter"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/glasslog/glasslog/internal/core/disk"
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/record"
	"github.com/glasslog/glasslog/internal/core/sim/ledger"
	"github.com/glasslog/glasslog/internal/core/sim/logindex"
	"github.com/glasslog/glasslog/internal/core/view"
)

// searchBudget bounds one search. Each record costs 1, and 1 more for each 256 bytes.
const searchBudget = 50_000

// Records returns a page of a replica's records.
func (l *Lab) Records(q view.Query) view.Page {
	p, exists := l.cluster().partition(q.TopicPartition)
	if !exists {
		return view.Page{Broker: proto.NoNode}
	}
	if !slices.Contains(p.Replicas, q.Broker) {
		if q.Broker = p.Leader; q.Broker == proto.NoNode {
			q.Broker = p.Replicas[0]
		}
	}
	log := p.cluster.broker(q.Broker).log(p.name)
	page := view.Page{Broker: q.Broker, Start: log.Start(), End: log.End()}
	at := min(max(q.Offset, page.Start), page.End)
	page.From, page.Until = at, page.End
	if q.Backward {
		page.From, page.Until = page.Start, at
	}
	text, budget := bytes.ToLower([]byte(q.Text)), searchBudget
	for batch, r := range p.between(log, page.From, page.Until, q.Backward) {
		if len(page.Rows) == q.Count || budget <= 0 {
			if q.Backward {
				page.From = r.Offset + 1
			} else {
				page.Until = r.Offset
			}
			break
		}
		if budget -= 1 + (len(r.Key)+len(r.Value))>>8; len(text) == 0 || !batch.Control() && mentions(r, text) {
			page.Rows = append(page.Rows, p.row(batch, r))
		}
	}
	if q.Backward {
		slices.Reverse(page.Rows)
	}
	return page
}

func mentions(r record.Record, lower []byte) bool {
	has := func(field []byte) bool { return bytes.Contains(bytes.ToLower(field), lower) }
	return has(r.Key) || has(r.Value) || slices.ContainsFunc(r.Headers, func(h record.Header) bool { return has([]byte(h.Key)) || has(h.Value) })
}

// between yields the records of a log at offsets in [from, until).
func (p partitionIn) between(log *logindex.Index, from, until record.Offset, backward bool) iter.Seq2[record.Batch, record.Record] {
	return func(yield func(record.Batch, record.Record) bool) {
		batches := log.From(from)
		batches = batches[:min(len(batches), len(batches)-len(log.From(until))+1)]
		inOrder := slices.All(batches)
		if backward {
			inOrder = slices.Backward(batches)
		}
		for _, stored := range inOrder {
			var records []record.Record
			for r, err := range stored.Records(p.cluster.codecs) {
				if err == nil && from <= r.Offset && r.Offset < until {
					records = append(records, r)
				}
			}
			if backward {
				slices.Reverse(records)
			}
			for _, r := range records {
				if !yield(stored.Batch, r) {
					return
				}
			}
		}
	}
}

func (p partitionIn) rowAt(broker proto.NodeID, offset record.Offset) (ledger.ID, view.Row, bool) {
	log := p.cluster.broker(broker).log(p.name)
	if offset >= log.Start() && offset < log.End() {
		for batch, r := range p.between(log, offset, offset+1, false) {
			return p.cluster.ledger.Identify(p.name, batch)(r), p.row(batch, r), true
		}
	}
	return ledger.ID{}, view.Row{}, false
}

func (p partitionIn) row(b record.Batch, r record.Record) view.Row {
	const mostHeaders = 8
	c := p.cluster
	row := view.Row{
		Record: view.Record{Offset: r.Offset, Epoch: b.LeaderEpoch()},
		AtMs:   r.Timestamp - c.origin.Millis(), Producer: b.Producer().ID, Sequence: int64(b.BaseSequence()), Bytes: len(r.Key) + len(r.Value),
	}
	if marker, ok := b.Marker(); ok {
		row.Marker, row.Aborted = true, !marker.Commit
		return row
	}
	if row.Sequence >= 0 {
		row.Sequence = (row.Sequence + int64(r.Offset-b.BaseOffset())) % (math.MaxInt32 + 1)
	}
	row.Key, row.HasKey = printable(r.Key), r.Key != nil
	row.Value, row.Tombstone = printable(r.Value), r.Value == nil
	verdict := c.ledger.Judge(p.name)(b, r)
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

// Disk gives a broker's files as they are now, page cache included, and the directory in which
// scripts find them. The files are nil if there is no such broker.
func (l *Lab) Disk(broker proto.NodeID) (files disk.FS, dir string) {
	dir = dataRoot + "/" + strconv.Itoa(int(broker))
	files, _ = l.onBroker(dir)
	return files, dir
}
