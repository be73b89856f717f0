package client

import (
	"slices"
	"time"

	"github.com/glasslog/glasslog/internal/core/assignor"
	"github.com/glasslog/glasslog/internal/core/consumerproto"
	"github.com/glasslog/glasslog/internal/core/event"
	"github.com/glasslog/glasslog/internal/core/host"
	"github.com/glasslog/glasslog/internal/core/order"
	"github.com/glasslog/glasslog/internal/core/proto"
)

// joinGrace lets a coordinator that waits out the whole rebalance timeout still answer.
const joinGrace = 5 * time.Second

// rebalance is a member's way from one generation to the next: commit, give up partitions,
// join, assign if it leads, sync, take up its share. All but assigning and syncing, for which
// the whole group waits, happen only in a poll.
type rebalance struct {
	// round tells the replies to this attempt at joining from those to abandoned ones.
	round  int
	reason string // why it has to join; empty if it need not
	saving *commit
	// prepared says that it has committed and given up what it must before joining.
	prepared bool
	asking   bool // from sending a join until the sync is answered
	joinAt   host.Time

	toAssign *assigning
	share    *consumerproto.Assignment // synced, but not yet taken up

	// groupTopics and their counts of partitions are what this member, as leader, last shared out.
	groupTopics []string
	counts      map[string]int
}

// assigning is a leader's work, while it waits for metadata.
type assigning struct {
	joined  *proto.JoinGroupResponse
	members []assignor.Member
}

func (m *member) mustRejoin(reason string) {
	if m.reason == "" {
		m.reason = reason
	}
	m.alarm.soon()
}

// cooperative reports whether the member keeps its partitions while the group rebalances,
// which needs every assignor that it offers to allow for that.
func (m *member) cooperative() bool {
	return !slices.ContainsFunc(m.config.Assignors, func(name string) bool { return name != assignor.CooperativeSticky })
}

// withholds reports whether records have to wait, since their positions are being handed over.
func (m *member) withholds() bool { return m.listening || m.saving != nil }

func (m *member) advanceRebalance() (listen func()) {
	if !m.subscribed || m.asking {
		return nil
	}
	if m.share != nil {
		return m.takeShare()
	}
	changed := func(topic string) bool { return len(m.cluster.partitions(topic)) != m.counts[topic] }
	if m.counts != nil && slices.ContainsFunc(m.groupTopics, changed) {
		m.mustRejoin("cached metadata has changed")
		m.counts = nil
	}
	switch {
	case m.reason == "":
	case !m.prepared:
		return m.prepare()
	case m.coordinator.ready() && m.commitsAreOnTheirWay() && m.alarm.passed(m.joinAt):
		m.join()
	}
	return nil
}

func (m *member) prepare() (listen func()) {
	lost := m.self.Generation == proto.NoGeneration
	if !lost && m.saving == nil && !m.coordinator.ready() {
		return nil // it may as well go on reading
	}
	if m.config.AutoCommit && m.saving == nil {
		m.saving = &commit{retries: true, automatic: true, deadline: m.env.Now().Add(m.config.MaxPollInterval)}
		m.enqueue(m.saving)
	}
	if m.saving != nil && !m.saving.ended {
		return nil
	}
	m.saving, m.prepared = nil, true
	partitions := m.Assignment()
	if m.cooperative() && !lost {
		partitions = slices.DeleteFunc(partitions, m.wants)
	}
	m.alarm.soon()
	if len(partitions) == 0 {
		return nil
	}
	return m.giveUp(partitions, lost)
}

func (m *member) wants(tp proto.TopicPartition) bool {
	_, found := slices.BinarySearch(m.topics, tp.Topic)
	return found
}

// giveUp drops partitions once the listener has had its turn.
func (m *member) giveUp(partitions []proto.TopicPartition, lost bool) (listen func()) {
	hear := m.listener.Revoked
	if lost {
		hear = m.listener.Lost
	}
	return m.notify(hear, partitions, func() {
		m.setAssignment(without(m.Assignment(), partitions))
		m.env.Emit(event.PartitionsRevoked{Group: m.self.Group, Partitions: partitions, Lost: lost})
	})
}

func (m *member) notify(hear func([]proto.TopicPartition, func()), partitions []proto.TopicPartition, then func()) (listen func()) {
	m.listening = true
	done := func() {
		m.listening = false
		then()
		m.alarm.soon()
	}
	if hear == nil {
		return done
	}
	return func() { hear(slices.Clone(partitions), done) }
}

// without returns those of partitions that are not in sorted.
func without(partitions, sorted []proto.TopicPartition) []proto.TopicPartition {
	return slices.DeleteFunc(slices.Clone(partitions), func(tp proto.TopicPartition) bool {
		_, found := slices.BinarySearchFunc(sorted, tp, proto.ComparePartitions)
		return found
	})
}

func (m *member) join() {
	request := &proto.JoinGroupRequest{
		Group: m.self.Group, MemberName: m.self.MemberName, ClientID: m.config.ClientID,
		SessionTimeoutMs:   clamp32(m.config.SessionTimeout.Milliseconds()),
		RebalanceTimeoutMs: clamp32(m.config.MaxPollInterval.Milliseconds()),
		ProtocolType:       consumerproto.ProtocolType, Reason: m.reason,
		RequireMemberID: true, CanSkipAssignment: true,
	}
	if request.ClientID == "" {
		request.ClientID = "consumer" // the member id starts with it
	}
	for _, name := range m.config.Assignors {
		subscription := consumerproto.Subscription{
			Version: consumerproto.LatestVersion, Topics: m.topics, UserData: assignor.UserData(name, m.owner.Generation),
			Owned: m.Assignment(), Generation: m.self.Generation,
		}
		if name != assignor.CooperativeSticky {
			// The others need no later field, and a kafka-go leader refuses a member that sends one.
			subscription.Version = 0
		}
		request.Protocols = append(request.Protocols, proto.GroupProtocol{Name: name, Metadata: subscription.Encode()})
	}
	m.round++
	round := m.round
	m.phase, m.asking, m.reason, m.counts = joining, true, "", nil
	timeout := max(m.config.RequestTimeout, m.config.MaxPollInterval+joinGrace)
	askCoordinator(m.coordinator, request, timeout, func(response *proto.JoinGroupResponse, err error) {
		switch {
		case round != m.round:
		case codeOf(err) == proto.MemberIDRequired:
			m.self.MemberID, m.asking = response.MemberID, false
			m.mustRejoin(request.Reason)
		case err != nil:
			m.startOver(err)
		default:
			m.joined(response)
		}
	})
}

// startOver deals with a failure anywhere between joining and getting a share.
func (m *member) startOver(err error) {
	m.asking, m.toAssign = false, nil
	if m.noteExpulsion(err) {
		return
	}
	code := codeOf(err)
	m.mustRejoin("rebalance failed due to " + code.String())
	if code != proto.RebalanceInProgress {
		m.joinAt = m.env.Now().Add(m.config.RetryBackoff)
		if !code.Retriable() {
			m.failure = err
		}
	}
}

func (m *member) joined(response *proto.JoinGroupResponse) {
	now := m.env.Now()
	m.phase, m.self.MemberID, m.self.Generation = syncing, response.MemberID, response.Generation
	m.heardAt, m.beatAt = now, now.Add(m.config.HeartbeatInterval)
	m.groupTopics = nil
	work := &assigning{joined: response}
	for _, other := range response.Members {
		subscription, err := consumerproto.DecodeSubscription(other.Metadata)
		if err != nil {
			m.startOver(failure(proto.InconsistentGroupProtocol, "Member %s: %s", other.MemberID, err))
			return
		}
		work.members = append(work.members, assignor.Member{MemberName: other.MemberName, Subscription: subscription})
		m.groupTopics = append(m.groupTopics, subscription.Topics...)
	}
	slices.Sort(m.groupTopics)
	m.groupTopics, m.toAssign = slices.Compact(m.groupTopics), work
	if !m.knowsGroupTopics() {
		m.cluster.refreshNow()
	}
}

func (m *member) knowsGroupTopics() bool {
	return !slices.ContainsFunc(m.groupTopics, func(topic string) bool { return m.cluster.topics[topic] == nil })
}

// lead sends the sync of a member that has joined: at once for a follower, and for the leader
// once it can share out the partitions of every member's topics.
func (m *member) lead() {
	work := m.toAssign
	if work == nil {
		return
	}
	if !m.knowsGroupTopics() {
		m.cluster.refresh()
		return
	}
	if !m.coordinator.ready() {
		return
	}
	m.toAssign, m.counts = nil, map[string]int{}
	for _, topic := range m.groupTopics {
		m.counts[topic] = len(m.cluster.partitions(topic))
	}
	request := &proto.SyncGroupRequest{Membership: m.self, ProtocolType: consumerproto.ProtocolType, Protocol: work.joined.Protocol}
	if !work.joined.SkipAssignment {
		shares, known := assignor.Assign(work.joined.Protocol, work.members, m.counts)
		if !known {
			m.startOver(failure(proto.InconsistentGroupProtocol, "Coordinator selected invalid assignment protocol: %s", work.joined.Protocol))
			return
		}
		for i, other := range work.members {
			share := consumerproto.Assignment{Version: consumerproto.LatestVersion, Partitions: shares[i]}
			request.Assignments = append(request.Assignments, proto.MemberAssignment{MemberID: other.MemberID, Assignment: share.Encode()})
		}
	}
	m.sync(request)
}

func (m *member) sync(request *proto.SyncGroupRequest) {
	round := m.round
	askCoordinator(m.coordinator, request, m.config.RequestTimeout, func(response *proto.SyncGroupResponse, err error) {
		if round != m.round {
			return
		}
		if err != nil {
			m.startOver(err)
			return
		}
		share, err := consumerproto.DecodeAssignment(response.Assignment)
		if err != nil {
			m.startOver(failure(proto.InconsistentGroupProtocol, "The group's leader sent a %s", err))
			return
		}
		order.Sort(share.Partitions, proto.ComparePartitions)
		share.Partitions = slices.Compact(share.Partitions)
		m.phase, m.asking, m.prepared, m.share, m.heardAt = stable, false, false, &share, m.env.Now()
	})
}

// takeShare first gives up what a cooperative member has to pass on, and then adds what is new.
func (m *member) takeShare() (listen func()) {
	m.owner = m.self
	owned, share := m.Assignment(), m.share.Partitions
	if surplus := without(owned, share); len(surplus) > 0 {
		m.mustRejoin("need to revoke partitions and re-join")
		return m.giveUp(surplus, false)
	}
	m.share = nil
	wanted := slices.DeleteFunc(slices.Clone(share), func(tp proto.TopicPartition) bool { return !m.wants(tp) })
	if len(wanted) < len(share) {
		m.mustRejoin("received assignment does not match the current subscription")
	}
	added := without(wanted, owned)
	m.setAssignment(slices.Concat(owned, added))
	m.autoCommitAt = m.env.Now().Add(m.config.AutoCommitInterval)
	m.env.Emit(event.PartitionsAssigned{Group: m.self.Group, Generation: m.self.Generation, Added: added, Owned: len(m.cursors)})
	return m.notify(m.listener.Assigned, added, func() {})
}
