package sim

import (
	"errors"
	"slices"
	"time"

	"github.com/glasslog/glasslog/internal/core/client"
	"github.com/glasslog/glasslog/internal/core/config"
	"github.com/glasslog/glasslog/internal/core/host"
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/record"
	"github.com/glasslog/glasslog/internal/core/sim/ledger"
	"github.com/glasslog/glasslog/internal/core/sim/world"
	"github.com/glasslog/glasslog/internal/core/view"
)

const pollTimeout = time.Second

// consuming is an application with a poll loop and a handler. The loop waits for the handler
// unless they are joined by a queue.
type consuming struct {
	*consumeOrder
	settings *config.Consumer
	output   *config.Producer // nil unless it writes results
	owner    *labClient
	team     *team
	results  *ledger.Source
	handled  int64 // over all its lives
	thrown   bool
	life
}

// life is what a consumer loses with its process.
type life struct {
	env      host.Env
	consumer *client.Consumer // nil while down
	writer   *writer
	looping  bool   // it has polled
	stopped  func() // set once it is asked to stop, which waits for the work in hand
	draining bool   // the loop has ended, and waits for the queue
	closing  bool
	working  bool
	jobs     []job
	// expected is where each partition's next record should be. A poll that begins further on
	// has jumped.
	expected map[proto.TopicPartition]record.Offset
	// began is where the latest poll's records start, and finished where a queue's work has
	// come to since the last commit.
	began, finished []proto.Commit
}

// job is a record that awaits the handler.
type job struct {
	client.Incoming
	ledger.Work
}

func (c *consuming) adopt(owner *labClient) {
	cluster := owner.cluster
	owner.id, owner.team = c.settings.ClientID, owner.alone
	if c.group != "" {
		owner.team = cluster.team(c.group)
	}
	if c.to != "" {
		c.results = owner.writesTo(cluster.ledger.Results(c.group, c.to))
	}
	if c.cache && owner.cache == nil {
		owner.cache = map[string]int64{}
	}
	c.owner, c.team = owner, owner.team
	c.team.work = min(c.team.work, c.work)
}

func (c *consuming) begin(process *world.Process) {
	options := c.owner.cluster.clientOptions()
	options.OnCommit = func(offsets []proto.Commit, err error) {
		c.owner.commits += oneIf(err == nil && len(offsets) > 0)
		c.owner.commitFailures += oneIf(err != nil)
	}
	c.life = life{env: process, consumer: client.NewConsumer(process, c.settings, options), expected: map[proto.TopicPartition]record.Offset{}}
	switch {
	case c.partition >= 0:
		c.consumer.Assign([]proto.TopicPartition{{Topic: c.topic, Partition: int32(c.partition)}})
	case c.group == "":
		c.consumer.AssignTopic(c.topic)
	default:
		c.consumer.Subscribe([]string{c.topic}, client.Listener{Assigned: c.assigned, Revoked: c.revoked, Lost: c.lost})
	}
	if c.output == nil {
		c.pollAgain()
		return
	}
	c.writer = newWriter(c.owner, process, c.output)
	c.writer.prepare(c.pollAgain)
}

func (c *consuming) assigned(partitions []proto.TopicPartition, done func()) {
	if c.pause && len(c.jobs) > 0 {
		c.consumer.Pause(partitions...)
	}
	done()
}

func (c *consuming) revoked(partitions []proto.TopicPartition, done func()) {
	finished := c.finished
	c.finished = nil
	c.lost(partitions, func() {
		if len(finished) == 0 {
			done()
		} else {
			c.consumer.CommitSync(finished, func(error) { done() })
		}
	})
}

// lost drops the queued work in partitions that are no longer its own, if it is careful enough
// to commit only finished work.
func (c *consuming) lost(partitions []proto.TopicPartition, done func()) {
	c.owner.revoked += int64(len(partitions))
	for _, tp := range partitions {
		delete(c.expected, tp)
	}
	if c.commit == commitAfter {
		c.finished = slices.DeleteFunc(c.finished, func(x proto.Commit) bool { return slices.Contains(partitions, x.TopicPartition) })
		c.dropJobs(func(j job) bool { return slices.Contains(partitions, j.TopicPartition) })
	}
	done()
}

func (c *consuming) pollAgain() {
	if c.closing {
		return
	}
	if c.looping = true; c.stopped != nil {
		if c.draining = c.working; !c.draining {
			c.commitFinished(func() { c.close(c.stopped) })
		}
		return
	}
	if c.pause && len(c.jobs) > 0 {
		c.consumer.Pause(c.consumer.Assignment()...)
	} else if c.pause {
		c.consumer.Resume(c.consumer.Assignment()...)
	}
	c.consumer.Poll(pollTimeout, c.polled)
}

func (c *consuming) polled(records []client.Incoming, err error) {
	if c.closing {
		return
	}
	if err != nil {
		c.env.Halt(err) // as an application does that lets poll's exception through
		return
	}
	c.owner.read += int64(len(records))
	c.owner.cluster.meter.spendOn(records)
	c.auditReads(records)
	c.notice(records)
	if c.commit == commitBefore && len(records) > 0 {
		c.commitOffsets(c.consumer.Positions(), func() { c.dispatch(records) })
	} else {
		c.dispatch(records)
	}
}

// notice tells the ledger where reading began, and what it has jumped over.
func (c *consuming) notice(records []client.Incoming) {
	arrive := func(tp proto.TopicPartition, offset record.Offset) {
		if from, known := c.expected[tp]; known {
			c.team.Pass(tp, from, offset)
		} else {
			c.team.Reach(tp, offset)
		}
		c.expected[tp] = offset
	}
	c.began = c.began[:0]
	for i := range records {
		r := &records[i]
		if i == 0 || r.TopicPartition != records[i-1].TopicPartition {
			arrive(r.TopicPartition, r.Offset)
			c.began = append(c.began, proto.Commit{TopicPartition: r.TopicPartition, Offset: r.Offset})
		}
		if i+1 == len(records) || r.TopicPartition != records[i+1].TopicPartition {
			c.expected[r.TopicPartition] = r.Offset + 1
		}
	}
	c.positions(arrive)
}

func (c *consuming) dispatch(records []client.Incoming) {
	for i := range records {
		c.jobs = append(c.jobs, job{records[i], c.team.Read(&records[i])})
		c.owner.cluster.witness.read(c.jobs[len(c.jobs)-1], c.owner)
	}
	c.owner.cluster.footprint.bytes += jobBytes * int64(len(records))
	if len(records) == 0 && !c.queued {
		c.pollAgain()
		return
	}
	if !c.working && len(records) > 0 {
		c.working = true
		c.handle()
	}
	if c.queued && !c.closing {
		c.commitFinished(c.pollAgain)
	}
}

func (c *consuming) commitFinished(goOn func()) {
	finished := c.finished
	c.finished = nil
	c.commitOffsets(finished, goOn)
}

// finishBatch follows the last of a poll's records.
func (c *consuming) finishBatch() {
	switch {
	case c.txn && c.writer.open:
		c.writer.commit(c.consumer.Positions(), c.consumer.Membership(), func(committed bool) {
			if !committed {
				for _, start := range slices.Backward(c.began) {
					c.consumer.Seek(start.TopicPartition, start.Offset)
				}
			}
			c.pollAgain()
		})
	case c.commit == commitAfter:
		c.flush(func() { c.commitOffsets(c.consumer.Positions(), c.pollAgain) })
	default:
		c.flush(c.pollAgain)
	}
}

// commitOffsets goes on whether or not the commit succeeds, as an application does that logs
// the exception.
func (c *consuming) commitOffsets(offsets []proto.Commit, goOn func()) {
	switch {
	case len(offsets) == 0 || c.closing:
		goOn()
	case !c.async:
		c.consumer.CommitSync(offsets, func(error) { goOn() })
	default:
		c.consumer.CommitAsync(offsets, func(err error) {
			if err != nil && c.retryAfter > 0 && !errors.Is(err, client.ErrClosed) {
				c.env.After(c.retryAfter, func() { c.commitOffsets(offsets, func() {}) })
			}
		})
		goOn()
	}
}

// positions reports each position that is known.
func (c *consuming) positions(report func(proto.TopicPartition, record.Offset)) {
	for _, position := range c.consumer.Positions() {
		report(position.TopicPartition, position.Offset)
	}
}

func (c *consuming) poll() bool {
	c.writer.charge()
	return true
}

func (c *consuming) stop(done func()) {
	if c.stopped = done; c.looping {
		c.consumer.Wakeup()
	} else {
		c.close(done)
	}
}

func (c *consuming) close(done func()) {
	if c.closing {
		return
	}
	c.leave()
	c.consumer.Close(func() {
		if c.writer == nil {
			done()
		} else {
			c.writer.Close(done)
		}
	})
}

func (c *consuming) end() {
	c.leave()
	c.dropJobs(everyJob)
	c.writer.end()
	c.life = life{}
}

// leave tells the ledger of any position found since the last poll returned.
func (c *consuming) leave() {
	if !c.closing {
		c.notice(nil)
	}
	c.closing = true
}

func (c *consuming) describe(v *view.Process) {
	v.Role, v.Topic, v.Group = view.Consumer, c.topic, c.group
	if c.consumer != nil {
		c.positions(func(tp proto.TopicPartition, offset record.Offset) {
			v.Reading = append(v.Reading, view.Position{TopicPartition: tp, Offset: offset})
		})
	}
}
