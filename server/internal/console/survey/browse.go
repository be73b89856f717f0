package survey

import (
	"bytes"
	"context"
	"slices"

	"github.com/glasslog/glasslog/internal/core/record"
	"github.com/glasslog/glasslog/internal/core/view"
)

const (
	// rowsPerPage is how many records a page lists, and rowBytes how much of each key and value.
	rowsPerPage = 50
	rowBytes    = 400
	// MostStrands is how many partitions one page can interleave.
	MostStrands = 100

	// A search reads ever longer stretches of a log, up to these bounds.
	longestStretch = 1024
	stretchBytes   = 1 << 20
)

// Search asks for a page of records.
type Search struct {
	Partitions []view.Partition
	// At has an offset for each partition: the page begins there or, if Backward, just before.
	At       []record.Offset
	Backward bool
	// Text, if set, must occur in a record's key, value or headers, in any letter case.
	Text string
}

// Found is a page of records. Those of several partitions are interleaved by their timestamps.
type Found struct {
	Rows []Row
	// Next is the At of the following page. It is nil if all logs have been read to their end.
	Next []record.Offset
	// Searched counts the offsets that lie between At and Next.
	Searched int64
	// Failures has one error for each partition that is missing from the page.
	Failures []error
}

// strand is one partition's part in a search.
type strand struct {
	p       *view.Partition
	at      record.Offset // what the page has used up
	fetched record.Offset // what has been read into ahead
	limit   record.Offset
	stretch int64
	ahead   []candidate
	failure error
}

// candidate is a record that has been read. Only one that matches keeps its content.
type candidate struct {
	Row
	matches bool
}

// Browse reads one page.
func (s *Surveyor) Browse(ctx context.Context, c *Cluster, search Search) Found {
	b := browsing{reader: s.reader(c), backward: search.Backward, text: bytes.ToLower([]byte(search.Text))}
	strands := make([]strand, len(search.Partitions))
	var found Found
	for i := range strands {
		p := &search.Partitions[i]
		start := min(Log(p).Start, p.HighWatermark)
		at := min(max(search.At[i], start), p.HighWatermark)
		strands[i] = strand{p: p, at: at, fetched: at, limit: p.HighWatermark, stretch: int64(max(2, rowsPerPage/len(strands)))}
		if b.backward {
			strands[i].limit = start
		}
		if Log(p).Unknown {
			strands[i].at, strands[i].failure = search.At[i], noLeader(p)
		}
	}
	each(len(strands), func(i int) { b.refill(ctx, &strands[i]) })
	for len(found.Rows) < rowsPerPage {
		next := b.earliest(strands)
		if next == nil {
			break
		}
		if row := next.ahead[0]; row.matches {
			found.Rows = append(found.Rows, row.Row)
		}
		if b.use(next); len(next.ahead) == 0 && next.fetched != next.limit {
			if len(found.Rows) == rowsPerPage || b.spent() {
				break
			}
			b.refill(ctx, next)
		}
	}
	more := false
	for i, s := range strands {
		found.Next = append(found.Next, s.at)
		if s.failure != nil {
			found.Failures = append(found.Failures, s.failure)
			continue
		}
		began := min(max(search.At[i], Log(s.p).Start), s.p.HighWatermark)
		found.Searched, more = found.Searched+int64(max(s.at-began, began-s.at)), more || s.at != s.limit
	}
	if !more {
		found.Next = nil
	}
	return found
}

type browsing struct {
	*reader
	backward bool
	text     []byte // in lower case
}

// earliest picks the strand whose next record comes first in the direction of travel.
func (b browsing) earliest(strands []strand) (first *strand) {
	for i := range strands {
		s := &strands[i]
		if len(s.ahead) == 0 {
			continue
		}
		if first == nil || b.backward == (s.ahead[0].Timestamp > first.ahead[0].Timestamp) && s.ahead[0].Timestamp != first.ahead[0].Timestamp {
			first = s
		}
	}
	return first
}

func (b browsing) use(s *strand) {
	if s.at = s.ahead[0].Offset; !b.backward {
		s.at++
	}
	if s.ahead = s.ahead[1:]; len(s.ahead) == 0 {
		s.at = s.fetched
	}
}

// refill reads on until a strand has a record ahead, or its log or the page's allowance has ended.
// It always reads once, so that every page gets somewhere.
func (b browsing) refill(ctx context.Context, s *strand) {
	for gap := int64(1); len(s.ahead) == 0 && s.fetched != s.limit && s.failure == nil; gap *= 2 {
		if gap > 1 && b.spent() {
			return
		}
		// Compaction leaves gaps of any length, which are crossed in ever longer strides.
		stride := record.Offset(min(s.stretch, 1+stretchBytes/recordBytes(s.p)) * gap)
		from, until := s.fetched, s.fetched+min(stride, s.limit-s.fetched)
		if b.backward {
			from, until = s.fetched-min(stride, s.fetched-s.limit), s.fetched
		}
		if _, s.failure = b.read(ctx, s.p, from, until, func(row Row) { s.ahead = append(s.ahead, b.judge(row)) }); s.failure != nil {
			s.ahead = nil
			return
		}
		if s.fetched, s.stretch = until, min(2*s.stretch, longestStretch); b.backward {
			s.fetched = from
			slices.Reverse(s.ahead)
		}
		if len(s.ahead) == 0 {
			s.at = s.fetched
		}
	}
}

func (b browsing) judge(row Row) candidate {
	contains := func(data []byte) bool { return bytes.Contains(bytes.ToLower(data), b.text) }
	inHeader := func(h record.Header) bool { return contains([]byte(h.Key)) || contains(h.Value) }
	if row.Marker || len(b.text) > 0 && !contains(row.Key) && !contains(row.Value) && !slices.ContainsFunc(row.Headers, inHeader) {
		return candidate{Row: row.cut(0)}
	}
	return candidate{row.cut(rowBytes), true}
}
