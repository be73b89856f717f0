package ledger

import (
	"iter"
	"slices"

	"github.com/glasslog/glasslog/internal/core/record"
)

// run is consecutive records of one source at consecutive offsets.
type run struct {
	offset      record.Offset
	first       ID
	count       int32
	transaction *transaction // nil outside one
}

func (r run) row(p *pointers) row {
	return row{int64(r.offset), p.number(r.first.source), int64(r.first.seq), int64(r.count), p.number(r.transaction)}
}

func (run) from(r row, p pointers) run {
	return run{record.Offset(r[0]), ID{p[r[1]].(*Source), int(r[2])}, int32(r[3]), p[r[4]].(*transaction)}
}

func (r run) end() record.Offset { return r.offset + record.Offset(r.count) }

func (r run) idAt(offset record.Offset) ID {
	return ID{r.first.source, r.first.seq + int(offset-r.offset)}
}

func (r run) ids(yield func(ID) bool) {
	for offset := r.offset; offset < r.end() && yield(r.idAt(offset)); offset++ {
	}
}

// transaction is one partition's part of a transaction.
type transaction struct {
	producer record.ProducerID
	state    transactionState
	marker   record.Offset // unless it is open
	runs     []int         // while it is open
	readers  []reader
}

// reader is a group, and how often it has handled a transaction's records.
type reader struct {
	group *Group
	count int64
}

type transactionState uint8

const (
	open transactionState = iota
	committed
	aborted
)

// is treats a record outside any transaction as committed.
func (t *transaction) is(state transactionState) bool {
	return t == nil && state == committed || t != nil && t.state == state
}

// blame counts what has been handled of the transaction as aborted or, with -1, no longer so.
func (t *transaction) blame(sign int64) {
	for _, r := range t.readers {
		r.group.countAborted(sign * r.count)
	}
}

func (t *transaction) handledBy(g *Group) {
	at := slices.IndexFunc(t.readers, func(r reader) bool { return r.group == g })
	if at < 0 {
		at, t.readers = len(t.readers), append(t.readers, reader{group: g})
	}
	if t.readers[at].count++; t.state == aborted {
		g.countAborted(1)
	}
}

// store adds a record at the end of the mirror.
func (p *partition) store(in record.Batch, offset record.Offset, i ID) {
	if i.source == nil || i.entry().writtenOff {
		return
	}
	var t *transaction
	if producer := in.Producer().ID; in.Transactional() {
		if t = p.open[producer]; t == nil {
			t = &transaction{producer: producer}
			p.open[producer] = t
		}
	}
	p.count(i, t)
	p.noteExtra(i, offset)
	if p.runs.len > 0 {
		if last := p.runs.last(); last.end() == offset && last.idAt(offset) == i && last.transaction == t {
			last.count++
			return
		}
	}
	if t != nil {
		t.runs = append(t.runs, p.runs.len)
	}
	p.runs.add(run{offset: offset, first: i, count: 1, transaction: t})
}

// conclude applies a marker.
func (p *partition) conclude(producer record.ProducerID, offset record.Offset, commit bool) {
	t := p.open[producer]
	if t == nil {
		return
	}
	delete(p.open, producer)
	t.state, t.marker = committed, offset
	if !commit {
		t.state = aborted
		t.blame(1)
	}
	for _, at := range t.runs {
		r := *p.runs.at(at)
		for i := range r.ids {
			p.count(i, t)
			p.noteExtra(i, r.offset+record.Offset(i.seq-r.first.seq))
			i.release() // it was held while open
		}
	}
	t.runs = nil
}

// count enters one copy of a record in the figures.
func (p *partition) count(i ID, t *transaction) {
	if t.is(aborted) {
		p.aborted++
		return
	}
	e := i.entry()
	if e.missing() {
		i.miss(-1)
	}
	if e.held++; !e.confirmed {
		e.partition = p.name.Partition
	}
	if t.is(open) {
		return
	}
	if e.settled++; e.settled > 1 {
		p.duplicated++
		return
	}
	p.storedOf[i.source]++
	p.reordered += p.order.see(i)
}

// discount undoes count, but for the order.
func (p *partition) discount(i ID, t *transaction) {
	if t.is(aborted) {
		p.aborted--
		return
	}
	if i.release(); t.is(open) {
		return
	}
	e := i.entry()
	if e.settled--; e.settled > 0 {
		p.duplicated--
	} else {
		p.storedOf[i.source]--
	}
}

func (i ID) release() {
	if i.entry().held--; i.entry().missing() {
		i.miss(1)
	}
}

// cutAt forgets all from an offset on. Order cannot be taken back, so the rest is counted anew.
func (p *partition) cutAt(cut record.Offset) {
	for _, r := range p.runs.all {
		for i := range r.ids {
			p.discount(i, r.transaction)
		}
	}
	for _, r := range p.runs.all {
		if t := r.transaction; t != nil && (t.state == open || t.marker >= cut) {
			if t.state == aborted {
				t.blame(-1)
			}
			t.state, t.runs = open, nil
		}
	}
	if p.runs.cut(p.runs.search(func(r run) bool { return r.offset >= cut })); p.runs.len > 0 {
		last := p.runs.last()
		last.count = int32(min(last.end(), cut) - last.offset)
	}
	p.order, p.reordered = order{}, 0
	clear(p.open)
	for at, r := range p.runs.all {
		if t := r.transaction; t.is(open) {
			p.open[t.producer], t.runs = t, append(t.runs, at)
		}
		for i := range r.ids {
			p.count(i, r.transaction)
		}
	}
}

// stored is one copy of a record.
type stored struct {
	offset      record.Offset
	id          ID
	transaction *transaction
}

// between yields the records at offsets in [from, to).
func (p *partition) between(from, to record.Offset) iter.Seq[stored] {
	return func(yield func(stored) bool) {
		at := p.runs.search(func(r run) bool { return r.end() > from })
		for ; at < p.runs.len && p.runs.at(at).offset < to; at++ {
			r := *p.runs.at(at)
			for offset := max(from, r.offset); offset < min(to, r.end()); offset++ {
				if !yield(stored{offset, r.idAt(offset), r.transaction}) {
					return
				}
			}
		}
	}
}

// at returns the record at an offset, if the leader's is of that epoch.
func (p *partition) at(offset record.Offset, epoch record.Epoch) stored {
	for s := range p.between(offset, offset+1) {
		if p.epochAt(offset) == epoch {
			return s
		}
	}
	return stored{}
}
