package sim

import (
	"slices"

	"github.com/glasslog/glasslog/internal/core/client"
	"github.com/glasslog/glasslog/internal/core/event"
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/sim/ledger"
	"github.com/glasslog/glasslog/internal/core/view"
)

func (c *consuming) dropJobs(doomed func(job) bool) {
	before := len(c.jobs)
	c.jobs = slices.DeleteFunc(c.jobs, doomed)
	c.owner.cluster.footprint.bytes -= jobBytes * int64(before-len(c.jobs))
}

func everyJob(job) bool { return true }

// handle works through the jobs.
func (c *consuming) handle() {
	for !c.closing && len(c.jobs) > 0 {
		if !c.thrown && c.throwAt > 0 && c.handled == int64(c.throwAt) {
			c.throw()
			return
		}
		if c.work > 0 {
			c.env.After(c.work, func() {
				if c.closing || len(c.jobs) == 0 || c.finishJob() {
					c.handle()
				}
			})
			return
		}
		if !c.finishJob() {
			return
		}
	}
	c.working = false
	switch {
	case c.closing:
	case !c.queued:
		c.finishBatch()
	case c.draining:
		c.pollAgain()
	case c.pause:
		c.consumer.Wakeup()
	}
}

// finishJob does the first job, and reports whether the handler may go straight on.
func (c *consuming) finishJob() bool {
	j := c.jobs[0]
	c.jobs[0], c.jobs = job{}, c.jobs[1:]
	c.owner.cluster.footprint.bytes -= jobBytes
	first := c.team.Handle(j.Work, &c.owner.handled)
	c.owner.cluster.witness.handled(j, c.owner, first)
	if first || !c.dedupe {
		c.apply(j)
	}
	if c.queued && c.commit == commitAfter {
		c.finished = slices.DeleteFunc(c.finished, func(x proto.Commit) bool { return x.TopicPartition == j.TopicPartition })
		c.finished = append(c.finished, proto.Commit{TopicPartition: j.TopicPartition, Offset: j.Offset + 1, LeaderEpoch: new(j.LeaderEpoch)})
	}
	c.handled++
	fault := c.due(c.handled)
	if fault != "" {
		c.flush(func() { c.owner.suffer(fault, c.env, c.handle) })
	}
	return fault == ""
}

// apply is the effect of a record on the sink, the cache and the topic of results.
func (c *consuming) apply(j job) {
	c.team.applied++
	if cache := c.owner.cache; c.cache && j.Key != nil {
		before := len(cache)
		if j.Value == nil {
			delete(cache, string(j.Key))
		} else {
			cache[string(j.Key)] = j.ID.Number()
		}
		c.owner.cluster.footprint.bytes += int64((len(cache) - before) * (mapEntryBytes + len(j.Key)))
	}
	if c.writer != nil {
		c.writer.send(c.result(j), client.Outgoing{Topic: c.to, Key: j.Key}, len(j.Value), nil)
	}
}

// result is the id of what a record turns into, which is the same on every attempt.
func (c *consuming) result(j job) ledger.ID {
	made := derivation{j.ID, c.results}
	id, known := c.team.results[made]
	if !known || j.ID == (ledger.ID{}) {
		id = c.results.Add(j.Key)
		c.team.results[made] = id
		c.owner.cluster.footprint.bytes += mapEntryBytes
	}
	return id
}

// flush waits for the outcomes of the results that have been sent.
func (c *consuming) flush(done func()) {
	if c.writer == nil {
		done()
	} else {
		c.writer.Flush(done)
	}
}

// throw leaves the loop over a poll's records, which skips the commit that follows it.
func (c *consuming) throw() {
	j := c.jobs[0]
	c.env.Emit(event.HandlerThrew{Who: c.owner.machine.Name(), Partition: j.TopicPartition, Offset: j.Offset, Swallowed: c.swallow})
	c.thrown, c.working = true, false
	c.dropJobs(everyJob)
	if !c.swallow {
		c.close(func() { c.owner.leaving = view.Stopped })
		return
	}
	if c.group == "" {
		c.positions(c.team.Reach)
	}
	c.pollAgain()
}
