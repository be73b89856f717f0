package client

import (
	"errors"
	"slices"
	"time"

	"github.com/glasslog/glasslog/internal/core/event"
	"github.com/glasslog/glasslog/internal/core/host"
	"github.com/glasslog/glasslog/internal/core/proto"
)

// Misuse of a consumer, which its polls and commits report.
var (
	ErrNoGroup = errors.New("to subscribe or commit, a consumer needs the setting group.id")
	ErrMixed   = errors.New("a consumer cannot both subscribe to topics and be assigned partitions")
)

// closeTimeout is how long the Java consumer's close waits for its coordinator.
const closeTimeout = 30 * time.Second

// Listener hears of changes to a subscriber's partitions, only during Poll and Close, which
// go on once done is called. Meanwhile it may seek, pause and commit, but not poll. Any of the
// functions may be nil.
type Listener struct {
	// Assigned ends every rebalance, with the partitions that are new, if any.
	Assigned func(partitions []proto.TopicPartition, done func())
	// Revoked is the last chance to commit in these partitions.
	Revoked func(partitions []proto.TopicPartition, done func())
	// Lost takes the place of Revoked when others may already own them.
	Lost func(partitions []proto.TopicPartition, done func())
}

// phase is where a member stands with its coordinator.
type phase uint8

const (
	unjoined phase = iota
	joining        // has asked to join, and has no generation yet
	syncing        // has a generation, but no share
	stable
)

// member is a consumer's dealings with its group. One that does not subscribe never joins,
// and only fetches and commits offsets.
type member struct {
	*Consumer
	coordinator *coordinator
	onCommit    func([]proto.Commit, error)

	subscribed bool
	topics     []string // in order
	listener   Listener
	listening  bool

	phase phase
	self  proto.Membership
	// owner is self as of the latest share taken up. It stays when the member is thrown out,
	// so that a transaction which commits in its name is refused.
	owner proto.Membership
	// failure is for the next poll to report. Being fenced is reported by all of them.
	failure error

	rebalance
	heart
	commitQueue
	leaving *departure
}

// heart is a member's two clocks.
type heart struct {
	polledAt host.Time
	heardAt  host.Time // from the coordinator
	beatAt   host.Time // when the next heartbeat is due
	beating  bool
}

// departure is a Close under way.
type departure struct {
	deadline    host.Time
	saved, left bool
	waiting     bool // for the reply to its leave
	done        []func()
}

func newMember(c *Consumer, options Options) *member {
	m := &member{Consumer: c, onCommit: options.OnCommit, coordinator: &coordinator{cluster: c.cluster, key: c.config.GroupID}}
	m.self = proto.Membership{Group: c.config.GroupID, Generation: proto.NoGeneration}
	m.owner = m.self
	m.autoCommitAt = c.env.Now().Add(c.config.AutoCommitInterval)
	return m
}

// Subscribe has the consumer share the topics' partitions with the rest of its group, from the
// next Poll on. It replaces an earlier subscription.
func (c *Consumer) Subscribe(topics []string, listener Listener) {
	if err := c.CheckSubscribe(topics); err != nil {
		c.misuse = err
		return
	}
	m := c.group
	topics = slices.Compact(slices.Sorted(slices.Values(topics)))
	if !m.subscribed || !slices.Equal(topics, m.topics) {
		m.mustRejoin("its subscription has changed")
	}
	m.subscribed, m.topics, m.listener = true, topics, listener
	m.self.InstanceID = c.config.InstanceID
	c.cluster.refreshNow()
}

// CheckSubscribe says why Subscribe would make the consumer fail, if it would.
func (c *Consumer) CheckSubscribe(topics []string) error {
	switch {
	case c.group == nil:
		return ErrNoGroup
	case !c.group.subscribed && len(c.usedTopics()) > 0:
		return ErrMixed
	}
	for _, topic := range topics {
		if status := proto.CheckTopicName(topic); status.Failed() {
			return status.Err()
		}
	}
	return nil
}

// Subscribed reports whether the group decides what the consumer reads.
func (c *Consumer) Subscribed() bool { return c.group != nil && c.group.subscribed }

// Membership is the claim under which the consumer got its partitions, for a transaction to
// commit their offsets with.
func (c *Consumer) Membership() proto.Membership {
	if c.group == nil {
		return proto.Membership{Generation: proto.NoGeneration}
	}
	return c.group.owner
}

// advance does what is due, and returns the callbacks to run.
func (m *member) advance() []func() {
	polling := m.poll != nil && !m.poll.woken && !m.listening
	if polling {
		m.polledAt = m.env.Now()
	}
	if err := m.coordinator.refusal; err != nil && polling {
		m.failure = err
		if codeOf(err) == proto.GroupAuthorizationFailed { // the right may yet be granted
			m.coordinator.refusal = nil
			m.coordinator.backOff(err)
		}
	}
	m.watchClocks()
	m.lead()
	var listen func()
	switch {
	case m.listening:
	case m.leaving != nil:
		listen = m.depart()
	case polling && m.failure == nil:
		if listen = m.advanceRebalance(); listen == nil {
			m.autoCommit()
		}
	}
	callbacks := m.advanceCommits()
	if listen != nil {
		callbacks = append(callbacks, listen)
	}
	return callbacks
}

// takeFailure returns what a poll is to fail with, if anything.
func (m *member) takeFailure() error {
	err := m.failure
	if codeOf(err) != proto.FencedInstanceID {
		m.failure = nil
	}
	return err
}

// watchClocks keeps the session alive, polled or not, until max.poll.interval.ms runs out.
func (m *member) watchClocks() {
	if m.phase == unjoined {
		return
	}
	if m.alarm.passed(m.polledAt.Add(m.config.MaxPollInterval)) {
		m.env.Emit(event.PollOverdue{Group: m.self.Group, IntervalMs: m.config.MaxPollInterval.Milliseconds(), Static: m.self.InstanceID != ""})
		m.leave("consumer poll timeout has expired.", func() {})
		return
	}
	if m.phase == joining {
		return
	}
	switch {
	case !m.coordinator.ready():
		m.heardAt = m.env.Now()
	case m.beating && m.alarm.passed(m.heardAt.Add(m.config.SessionTimeout)):
		m.heardAt = m.env.Now()
		m.coordinator.forget(failure(proto.RequestTimedOut, "No heartbeat was answered for session.timeout.ms."))
	case !m.beating && m.alarm.passed(m.beatAt):
		m.beat()
	}
}

func (m *member) beat() {
	claim := m.self
	m.beating, m.beatAt = true, m.env.Now().Add(m.config.HeartbeatInterval)
	m.alarm.set(m.heardAt.Add(m.config.SessionTimeout))
	askCoordinator(m.coordinator, &proto.HeartbeatRequest{Membership: claim}, m.config.RequestTimeout, func(_ *proto.HeartbeatResponse, err error) {
		m.beating = false
		if code := codeOf(err); code.Retriable() {
			m.beatAt = min(m.beatAt, m.env.Now().Add(m.config.RetryBackoff))
			return
		}
		m.heardAt = m.env.Now()
		m.heed(claim, err)
	})
}

// heed acts on what the answer to a heartbeat or a commit says of the membership that it
// claimed, unless the member has moved on since.
func (m *member) heed(claim proto.Membership, err error) {
	if claim != m.self || m.phase < syncing {
		return
	}
	if codeOf(err) == proto.RebalanceInProgress && m.phase == stable {
		m.mustRejoin("group is already rebalancing")
	}
	m.noteExpulsion(err)
}

// noteExpulsion reports whether err says that the member is out of its group, and if so starts afresh.
func (m *member) noteExpulsion(err error) bool {
	code, id := codeOf(err), m.self.MemberID
	if code != proto.UnknownMemberID && code != proto.IllegalGeneration && code != proto.FencedInstanceID {
		return false
	}
	m.reset("encountered " + code.String())
	if code == proto.IllegalGeneration {
		m.self.MemberID = id
	}
	if code == proto.FencedInstanceID {
		m.failure = err
	}
	return true
}

// reset forgets the membership. The partitions are lost in the next poll.
func (m *member) reset(reason string) {
	m.phase, m.self.MemberID, m.self.Generation = unjoined, "", proto.NoGeneration
	m.rebalance = rebalance{round: m.round + 1}
	m.mustRejoin(reason)
}

// leave tells the coordinator, if it is at hand, and reports whether done will be called.
// A static member goes in silence, so that its partitions wait for it.
func (m *member) leave(reason string, done func()) bool {
	tell := m.self.InstanceID == "" && m.self.MemberID != "" && m.coordinator.ready()
	if tell {
		request := &proto.LeaveGroupRequest{Group: m.self.Group, Members: []proto.MemberName{m.self.MemberName}, Reason: reason}
		askCoordinator(m.coordinator, request, m.config.RequestTimeout, func(*proto.LeaveGroupResponse, error) { done() })
	}
	m.reset(reason)
	return tell
}

func (m *member) close(done func()) {
	if m.leaving == nil {
		m.leaving = &departure{deadline: m.env.Now().Add(min(closeTimeout, m.config.RequestTimeout))}
	}
	m.leaving.done = append(m.leaving.done, done)
}

// depart takes the next step of closing: commit, tell the listener, leave, hang up.
func (m *member) depart() (callback func()) {
	d := m.leaving
	if !d.saved && m.config.AutoCommit {
		m.enqueue(&commit{retries: true, automatic: true, deadline: d.deadline})
	}
	d.saved = true
	switch {
	case len(m.commits) > 0:
	case m.subscribed && len(m.cursors) > 0:
		return m.giveUp(m.Assignment(), m.phase != stable)
	case !d.left:
		d.left, d.waiting = true, m.leave("the consumer is being closed", func() { d.waiting = false })
	case !d.waiting || m.alarm.passed(d.deadline):
		m.coordinator.close()
		m.cluster.close()
		m.alarm.clear()
		done := d.done
		d.done, d.waiting = nil, false
		return func() { run(done) }
	}
	return nil
}
