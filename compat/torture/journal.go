//go:build linux

package main

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/glasslog/glasslog/internal/core/record"
	"github.com/glasslog/glasslog/internal/core/sim/audit"
)

// serial numbers all sends, from 1. A write's label is its serial.
type serial int

func serialOf(value []byte) serial {
	label, _, _ := bytes.Cut(value, []byte{'.'})
	number, _ := strconv.Atoi(string(label)) // the check of reads reports a foreign record
	return serial(number)
}

// journal is all that the clients did and were told. It is safe for concurrent use.
type journal struct {
	mutex    sync.Mutex
	history  audit.History
	writes   []*audit.Write
	readings []audit.Reading
	seen     map[string]map[serial]bool // by audience: a reader, or a whole group
	reached  map[lane]serial
}

// lane is a client's work on one partition.
type lane struct {
	who       string
	partition int32
}

func newJournal() *journal {
	return &journal{seen: map[string]map[serial]bool{}, reached: map[lane]serial{}}
}

// expect demands progress of a client from now on.
func (j *journal) expect(who string) {
	j.mutex.Lock()
	defer j.mutex.Unlock()
	for p := range int32(partitions) {
		j.reach(lane{who, p}, 0)
	}
}

func (j *journal) expectReader(audience string) {
	j.expect(audience)
	j.mutex.Lock()
	defer j.mutex.Unlock()
	j.seen[audience] = map[serial]bool{}
}

func (j *journal) reach(l lane, s serial) { j.reached[l] = max(j.reached[l], s) }

func (j *journal) send(w *audit.Write) {
	j.mutex.Lock()
	defer j.mutex.Unlock()
	j.writes = append(j.writes, w)
	w.Label = strconv.Itoa(len(j.writes))
	j.history.Add(w)
}

func (j *journal) confirm(who string, w *audit.Write, offset record.Offset) {
	j.mutex.Lock()
	defer j.mutex.Unlock()
	w.Confirmed, w.Offset = true, offset
	if w.Transaction == nil {
		j.reach(lane{who, w.Partition}, serialOf([]byte(w.Label)))
	}
}

// conclude notes how a transaction, made of writes, has ended.
func (j *journal) conclude(who string, writes []*audit.Write, commit, told bool) {
	j.mutex.Lock()
	defer j.mutex.Unlock()
	t := writes[0].Transaction
	t.CommitAsked, t.Committed, t.Aborted = commit, commit && told, !commit && told
	for _, w := range writes {
		if t.Committed {
			j.reach(lane{who, w.Partition}, serialOf([]byte(w.Label)))
		}
	}
}

func (j *journal) read(audience string, r audit.Reading) {
	j.mutex.Lock()
	defer j.mutex.Unlock()
	j.readings = append(j.readings, r)
	j.seen[audience][serialOf(r.Value)] = true
	j.reach(lane{audience, r.Partition.Partition}, serialOf(r.Value))
}

func (j *journal) latest() serial {
	j.mutex.Lock()
	defer j.mutex.Unlock()
	return serial(len(j.writes))
}

// passed returns nil once every lane has got beyond a send.
func (j *journal) passed(mark serial) error {
	j.mutex.Lock()
	defer j.mutex.Unlock()
	var stuck []string
	for l, reached := range j.reached {
		if reached <= mark {
			stuck = append(stuck, fmt.Sprintf("%s on partition %d", l.who, l.partition))
		}
	}
	if len(stuck) == 0 {
		return nil
	}
	slices.Sort(stuck)
	return violation(audit.Progress, "these are stuck: %s", strings.Join(stuck, ", "))
}

// allRead returns nil once every audience has had every record that is sure to be committed.
func (j *journal) allRead() error {
	j.mutex.Lock()
	defer j.mutex.Unlock()
	for _, audience := range slices.Sorted(maps.Keys(j.seen)) {
		for i, w := range j.writes {
			if w.Confirmed && (w.Transaction == nil || w.Transaction.Committed) && !j.seen[audience][serial(i+1)] {
				return violation(audit.Skipped, "%s has not read %s, at offset %d of partition %d", audience, w.Label, w.Offset, w.Partition)
			}
		}
	}
	return nil
}

// check holds the writes and reads so far to the logs, which are in the order of their partitions.
func (j *journal) check(logs []audit.Evidence) error {
	j.mutex.Lock()
	defer j.mutex.Unlock()
	if broken := j.history.Check(logs, true); broken != nil {
		return broken
	}
	for _, r := range j.readings {
		if broken := logs[r.Partition.Partition].CheckRead(r); broken != nil {
			return broken
		}
	}
	return nil
}

func (j *journal) figures() string {
	j.mutex.Lock()
	defer j.mutex.Unlock()
	var confirmed, committed, aborted, open int
	var last *audit.Transaction
	for _, w := range j.writes {
		if w.Confirmed {
			confirmed++
		}
		if t := w.Transaction; t != nil && t != last {
			switch last = t; {
			case t.Committed:
				committed++
			case t.Aborted:
				aborted++
			default:
				open++
			}
		}
	}
	return fmt.Sprintf("%d of %d writes confirmed; %d transactions committed, %d aborted and %d given up; %d reads",
		confirmed, len(j.writes), committed, aborted, open, len(j.readings))
}
