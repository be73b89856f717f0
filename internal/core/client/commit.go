package client

import (
	"cmp"
	"errors"
	"slices"

	"github.com/glasslog/glasslog/internal/core/event"
	"github.com/glasslog/glasslog/internal/core/host"
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/record"
)

// ErrCommitFailed matches the error of a commit by a consumer that is not, or no longer, a
// member of its group. Retrying cannot help: the partitions' next owner repeats the records.
var ErrCommitFailed = errors.New("the consumer is not a member of its group")

// The texts of the Java consumer, by which people search for these failures.
const (
	notActiveText = "Offset commit cannot be completed since the consumer is not part of an active group for auto partition assignment; " +
		"it is likely that the consumer was kicked out of the group."
	rebalancedText = "Commit cannot be completed since the group has already rebalanced and assigned the partitions to another member. " +
		"If handling one poll's records takes too long, lower max.poll.records or raise max.poll.interval.ms."
	rebalancingText = "Offset commit cannot be completed since the consumer is undergoing a rebalance for auto partition assignment. " +
		"Poll to complete it, and commit again."
)

type expelledError struct{ error }

func (e expelledError) Unwrap() []error { return []error{ErrCommitFailed, e.error} }

// commit is one call's offsets. They are sent under the membership of the moment they were
// asked for, so that a late one cannot pass for the work of the next generation.
type commit struct {
	offsets   []proto.Commit // nil for the positions
	retries   bool
	automatic bool
	deadline  host.Time
	done      func(error)

	claim        proto.Membership
	failuresThen int // the coordinator's
	attempts     int
	retryAt      host.Time
	inFlight     bool
	ended        bool
	err          error
}

// commitQueue sends commits, and reports their outcomes, in the order they were asked for.
type commitQueue struct {
	commits      []*commit
	autoCommitAt host.Time

	restoring       bool // committed offsets are being fetched
	restoreFailures int
	restoreAt       host.Time
}

// Positions lists the known positions, as they would be committed.
func (c *Consumer) Positions() []proto.Commit {
	positions := []proto.Commit{}
	for _, cur := range c.cursors {
		if cur.offset == record.NoOffset {
			continue
		}
		position := proto.Commit{TopicPartition: cur.TopicPartition, Offset: cur.offset}
		if epoch := cur.readEpoch; epoch != record.NoEpoch {
			position.LeaderEpoch = &epoch
		}
		positions = append(positions, position)
	}
	return positions
}

// CommitSync commits offsets or, given nil, the positions. It retries for default.api.timeout.ms,
// and later commits wait for it.
func (c *Consumer) CommitSync(offsets []proto.Commit, done func(error)) {
	c.commit(&commit{offsets: slices.Clone(offsets), retries: true, deadline: c.env.Now().Add(c.config.APITimeout), done: done})
}

// CommitAsync is CommitSync with a single attempt, since a retry could undo a later commit.
// Its done may be nil.
func (c *Consumer) CommitAsync(offsets []proto.Commit, done func(error)) {
	c.commit(&commit{offsets: slices.Clone(offsets), deadline: c.env.Now().Add(c.config.APITimeout), done: done})
}

func (c *Consumer) commit(x *commit) {
	var err error
	switch m := c.group; {
	case m == nil:
		err = ErrNoGroup
	case m.leaving != nil && !m.listening:
		err = ErrClosed
	default:
		m.enqueue(x)
	}
	if err != nil && x.done != nil {
		c.env.After(0, func() { x.done(err) })
	}
}

func (m *member) enqueue(x *commit) {
	if x.offsets == nil {
		x.offsets = m.Positions()
	}
	x.claim, x.failuresThen = m.self, m.coordinator.failures
	switch {
	case len(x.offsets) == 0:
		x.end(nil)
	case !m.subscribed || m.phase == stable:
	case codeOf(m.failure) == proto.FencedInstanceID:
		x.end(m.failure)
	case m.phase == unjoined:
		x.end(expelledError{failure(proto.UnknownMemberID, notActiveText)})
	default:
		x.end(failure(proto.RebalanceInProgress, rebalancingText))
	}
	m.commits = append(m.commits, x)
	m.alarm.soon()
}

func (x *commit) end(err error) { x.ended, x.err = true, err }

// worthRepeating spares a rebalance the wait for a topic that has been deleted.
func (x *commit) worthRepeating(code proto.ErrorCode) bool {
	return code.Retriable() && (!x.automatic || code != proto.UnknownTopicOrPartition)
}

// autoCommit runs in a poll before it takes any record, so it covers only what earlier polls returned.
func (m *member) autoCommit() {
	if !m.config.AutoCommit || m.saving != nil || m.subscribed && m.phase != stable ||
		slices.ContainsFunc(m.commits, func(x *commit) bool { return x.automatic }) {
		return
	}
	// With no interval at all, every poll commits once.
	if m.poll.committed && m.config.AutoCommitInterval == 0 || !m.alarm.passed(m.autoCommitAt) {
		return
	}
	m.poll.committed, m.autoCommitAt = true, m.env.Now().Add(m.config.AutoCommitInterval)
	x := &commit{automatic: true, deadline: m.env.Now().Add(m.config.APITimeout)}
	x.done = func(err error) {
		if x.worthRepeating(codeOf(err)) {
			m.autoCommitAt = min(m.autoCommitAt, m.env.Now().Add(m.config.RetryBackoff))
			m.alarm.soon()
		}
	}
	m.enqueue(x)
}

// commitsAreOnTheirWay reports whether a request sent now would follow every commit for good.
func (m *member) commitsAreOnTheirWay() bool {
	return !slices.ContainsFunc(m.commits, func(x *commit) bool { return !x.ended && (x.retries || !x.inFlight) })
}

func (m *member) advanceCommits() (callbacks []func()) {
	blocked := false
	for _, x := range m.commits {
		if m.leaving != nil {
			x.deadline = min(x.deadline, m.leaving.deadline)
		}
		switch k := m.coordinator; {
		case x.ended:
		case m.alarm.passed(x.deadline):
			x.end(withCause(failure(proto.RequestTimedOut, "Timeout expired before successfully committing offsets."),
				cmp.Or(x.err, k.trouble, m.cluster.fault)))
		case blocked || x.inFlight || !m.alarm.passed(x.retryAt):
		case k.ready():
			m.sendCommit(x)
		case k.refusal != nil:
			x.end(k.refusal)
		case !x.retries && k.failures > x.failuresThen:
			x.end(withCause(failure(proto.CoordinatorNotAvailable, "The offsets were not sent, as the coordinator is not available."), k.trouble))
		}
		blocked = blocked || !x.ended && (x.retries || !x.inFlight)
	}
	for len(m.commits) > 0 && m.commits[0].ended {
		callbacks = append(callbacks, m.report(m.commits[0]))
		m.commits = m.commits[1:]
		m.alarm.soon()
	}
	return callbacks
}

func (m *member) report(x *commit) func() {
	if x.err != nil {
		m.env.Emit(event.CommitFailed{Group: m.self.Group, Error: codeOf(x.err).String(), Automatic: x.automatic})
	}
	return func() {
		if m.onCommit != nil && len(x.offsets) > 0 {
			m.onCommit(x.offsets, x.err)
		}
		if x.done != nil {
			x.done(x.err)
		}
	}
}

func (m *member) sendCommit(x *commit) {
	x.inFlight = true
	x.attempts++
	request := &proto.OffsetCommitRequest{Membership: x.claim, Commits: x.offsets}
	askCoordinator(m.coordinator, request, m.config.RequestTimeout, func(response *proto.OffsetCommitResponse, err error) {
		for i := 0; err == nil && i < len(response.Partitions); i++ {
			if result := &response.Partitions[i]; result.Failed() {
				err = failure(result.Code, "Partition %s: %s", result.TopicPartition, result.Err())
			}
		}
		x.inFlight = false
		code := codeOf(err)
		movedOn := x.claim != m.self && m.phase != unjoined
		m.heed(x.claim, err)
		switch expelled := code == proto.UnknownMemberID || code == proto.IllegalGeneration; {
		case x.ended:
		case x.retries && x.worthRepeating(code):
			x.err, x.retryAt = err, m.env.Now().Add(m.cluster.retry.after(m.env, x.attempts))
		case code == proto.RebalanceInProgress || expelled && movedOn:
			x.end(failure(proto.RebalanceInProgress, rebalancingText))
		case expelled:
			x.end(expelledError{failure(code, rebalancedText)})
		default:
			x.end(err)
		}
	})
}

// Rewind moves every position back to the group's committed offset, which is looked up when next needed.
func (c *Consumer) Rewind() error {
	if c.group == nil {
		return ErrNoGroup
	}
	for _, cur := range c.cursors {
		c.move(cur, record.NoOffset)
		cur.lookup.committed = true
	}
	return nil
}

// restore fetches the committed offsets of the cursors that wait for them. It asks for stable
// ones, or it could start before what a transaction is about to commit, and repeat that.
func (m *member) restore() {
	if m.restoring {
		return
	}
	var queries []query
	request := &proto.OffsetFetchRequest{Group: m.self.Group, RequireStable: true}
	for _, cur := range m.cursors {
		if cur.lookup.committed && cur.fault == nil {
			queries = append(queries, query{cursor: cur, movesThen: cur.moves})
			request.Partitions = append(request.Partitions, cur.TopicPartition)
		}
	}
	if len(queries) == 0 || !m.alarm.passed(m.restoreAt) || !m.coordinator.ready() {
		return
	}
	m.restoring = true
	askCoordinator(m.coordinator, request, m.config.RequestTimeout, func(response *proto.OffsetFetchResponse, err error) {
		failures := m.restoreFailures + 1
		m.restoring, m.restoreFailures = false, 0
		for i, q := range queries {
			found := proto.FetchedCommit{Status: proto.StatusOf(err, proto.NetworkException)}
			if err == nil {
				found = response.Partitions[i]
			}
			switch {
			case q.moves != q.movesThen:
			case found.Code.Retriable():
				m.restoreFailures = failures
			case found.Failed():
				q.stop(record.NoOffset, found.Err())
			case found.Offset < 0:
				m.resetByPolicy(q.cursor, record.NoOffset, ErrNoOffset)
			default:
				m.move(q.cursor, found.Offset)
				if found.LeaderEpoch != nil {
					q.readEpoch = max(*found.LeaderEpoch, record.NoEpoch)
				}
			}
		}
		if m.restoreFailures > 0 {
			m.restoreAt = m.env.Now().Add(m.cluster.retry.after(m.env, failures))
		}
	})
}
