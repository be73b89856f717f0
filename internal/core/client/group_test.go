package client_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/glasslog/glasslog/internal/core/client"
	"github.com/glasslog/glasslog/internal/core/host"
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/record"
)

const (
	manual      = "enable.auto.commit=false"
	cooperative = "partition.assignment.strategy=org.apache.kafka.clients.consumer.CooperativeStickyAssignor"
)

// The shares are those that Kafka's Java client was seen to give.
func TestWhatADeathCostsTheSurvivors(t *testing.T) {
	for strategy, want := range map[string]string{
		"client.id=": "[assigned[t-2 t-3] revoked[t-2 t-3] assigned[t-0 t-1 t-2]] [assigned[t-4 t-5] revoked[t-4 t-5] assigned[t-3 t-4 t-5]]",
		cooperative:  "[assigned[t-1 t-4] assigned[t-0]] [assigned[t-2 t-5] assigned[t-3]]",
	} {
		g := newGroupLab(t, 1, "--partitions 6")
		member := func(name string) *reader { return g.member(name, strategy, "client.id="+name).loop() }
		a, b, c := member("a"), member("b"), member("c")
		g.settle(6, a, b, c)
		died := g.nowMs()
		a.kill()
		g.settle(6, b, c)
		g.want(strategy, fmt.Sprint(b.heard, c.heard), want)
		g.want("the partitions waited about a session", (g.nowMs()-died)/10_000, 4)
	}
}

func TestACooperativeMemberPassesOnOnlyWhatMustMove(t *testing.T) {
	g := newGroupLab(t, 2, "--partitions 4")
	a := g.member("a", cooperative).loop()
	g.settle(4, a)
	b := g.member("b", cooperative).loop()
	g.settle(4, a, b)
	g.want("a", a.heard, "[assigned[t-0 t-1 t-2 t-3] revoked[t-2 t-3] assigned[] assigned[]]")
	g.want("b", b.heard, "[assigned[] assigned[t-2 t-3]]")

	// While b, which is not polling, holds up a rebalance, a goes on reading.
	b.looping = false
	g.Run("lab wait 2s")
	g.member("c", cooperative).loop()
	g.Run("lab wait 10s")
	g.write(3, "--partition 0")
	g.Until(func() bool { return len(a.read) == 3 })
	g.want("the group", g.describe().State, proto.GroupPreparingRebalance)
	g.want("its commit", proto.StatusOf(a.commit(), 0).Code, proto.RebalanceInProgress)
}

func TestJoiningAndTheListenerWaitForAPoll(t *testing.T) {
	g := newGroupLab(t, 3, "--partitions 2")
	g.write(5, "--partition 1")
	a := g.member("a", manual)
	g.Run("lab wait 10s")
	g.want("rebalances before any poll", g.count("rebalance_started"), 0)
	g.want("the first poll", a.poll(time.Minute), 5)

	b := g.member("b", manual).loop()
	g.Run("lab wait 2m")
	g.want("between polls", fmt.Sprint(a.heard, b.heard), "[assigned[t-0 t-1]] []")
	a.onRevoked = func(done func()) {
		a.CommitSync(nil, func(err error) {
			g.want("the listener's commit", err, nil)
			done()
		})
	}
	g.settle(2, a.loop(), b)
	g.write(1, "--partition 1")
	g.Run("lab wait 1s")
	g.want("the next owner", b.read, "[p-6]")
}

func TestAutoCommitCoversOnlyWhatEarlierPollsReturned(t *testing.T) {
	g := newGroupLab(t, 4, "--partitions 1")
	g.write(100, "")
	a := g.member("a", "max.poll.records=40")
	g.want("the first poll", a.poll(time.Minute), 40)
	g.Run("lab wait 20s")
	g.want("with no later poll", g.committed(), -1)
	g.want("the second poll", a.poll(time.Minute), 40)
	g.want("the third poll", a.poll(time.Minute), 20)
	g.Run("lab wait 20s")
	g.want("within one interval", g.committed(), 40)
	a.close()
	g.want("after closing", g.committed(), 100)
	g.want("the group", g.describe().State, proto.GroupEmpty)
	g.want("the listener", a.heard, "[assigned[t-0] revoked[t-0]]")
}

func TestAutoCommitComesBeforeARebalance(t *testing.T) {
	g := newGroupLab(t, 5, "--partitions 2")
	g.write(10, "--partition 1")
	a := g.member("a", "auto.commit.interval.ms=3600000").loop()
	g.Until(func() bool { return len(a.read) == 10 })
	b := g.member("b").loop()
	g.settle(2, a, b)
	g.Run("lab wait 5s")
	g.want("records read again", len(a.read)+len(b.read)-10, 0)
}

func TestASlowMemberLeavesByItself(t *testing.T) {
	for _, instance := range []string{"", "one"} {
		g := newGroupLab(t, 6, "--partitions 1")
		g.write(10, "")
		a := g.member("a", manual, "group.instance.id="+instance)
		a.poll(time.Minute)
		g.Run("lab wait 299s")
		g.want("members long after a session", len(g.describe().Members), 1)
		g.Run("lab wait 2s")
		g.want("poll_overdue", g.count("poll_overdue"), 1)
		g.want("it is still listed", len(g.describe().Members) == 1, instance != "")
		g.Run("lab wait 49s")
		g.want("members a session later", len(g.describe().Members), 0)

		err := a.commit()
		if !errors.Is(err, client.ErrCommitFailed) || !strings.Contains(err.Error(), "not part of an active group") {
			t.Fatalf("the commit gave %v", err)
		}
		g.want("the generation that a transaction would claim", a.Membership().Generation, 1)
		g.want("records read again", a.poll(time.Minute), 10)
		g.want("the listener", a.heard, "[assigned[t-0] lost[t-0] assigned[t-0]]")
	}
}

func TestAnEvictedMemberCannotCommit(t *testing.T) {
	g := newGroupLab(t, 7, "--partitions 1")
	a := g.member("a", manual)
	a.poll(10 * time.Second)
	askGroup[*proto.LeaveGroupResponse](g, &proto.LeaveGroupRequest{Group: "g", Members: []proto.MemberName{a.Membership().MemberName}})
	err := a.commit(commitAt(3))
	if !errors.Is(err, client.ErrCommitFailed) || !strings.HasPrefix(err.Error(), "Commit cannot be completed since the group has already rebalanced") {
		t.Fatalf("the commit gave %v", err)
	}
	g.want("commit_failed", g.count("commit_failed"), 1)
}

func TestAStaticMemberComesBackWithoutARebalance(t *testing.T) {
	g := newGroupLab(t, 8, "--partitions 4")
	a, b := g.member("a", "group.instance.id=y").loop(), g.member("b", "group.instance.id=x").loop()
	g.settle(4, a, b)
	a.close()
	a2, b2 := g.member("a2", "group.instance.id=y").loop(), g.member("b2", "group.instance.id=x").loop()
	g.settle(4, a2, b2)
	g.Run("lab wait 1m")
	g.want("shares", fmt.Sprint(a2.heard, b2.heard), "[assigned[t-2 t-3]] [assigned[t-0 t-1]]")
	b.poll(time.Minute)
	g.want("failed polls of the replaced one", len(b.errs), 2)
	g.want("their error", proto.StatusOf(b.errs[1], 0).Code, proto.FencedInstanceID)
	g.want("rebalances", g.count("rebalance_completed"), 1)
}

func TestTheLeaderNoticesNewPartitionsOfAnyMembersTopic(t *testing.T) {
	g := newGroupLab(t, 9, "--partitions 1")
	a := g.member("a", "metadata.max.age.ms=5000", "allow.auto.create.topics=false").loop()
	g.settle(1, a)
	b := g.assigned("b", "allow.auto.create.topics=false")
	b.subscribe("u")
	b.loop()
	g.Until(func() bool { return len(b.heard) == 1 })
	g.Run("kafka-topics.sh --create --topic u --partitions 1")
	g.settle(2, a, b)
	g.Run("lab wait 10s; kafka-topics.sh --alter --topic u --partitions 3")
	g.settle(4, a, b)
	g.want("b", b.Assignment(), "[u-0 u-1 u-2]")
}

func TestADeletedTopicDoesNotHoldUpTheGroup(t *testing.T) {
	g := newGroupLab(t, 19, "--partitions 1")
	a := g.member("a", "allow.auto.create.topics=false").loop()
	g.settle(1, a)
	g.Run("kafka-topics.sh --delete --topic t; lab wait 10s")
	g.want("the listener", a.heard, "[assigned[t-0] revoked[t-0] assigned[]]")
}

func TestMembersFollowTheirCoordinator(t *testing.T) {
	for _, fault := range []string{"stop", "kill", "freeze"} {
		g := newGroupLab(t, 10, "--replica-assignment 2:3")
		g.write(10, "")
		a := g.member("a", manual)
		a.poll(time.Minute)
		g.Run("lab " + fault + " 1")
		g.want("a commit after a "+fault, a.commit(), nil)
		g.Run("lab wait 2m")
		g.want("the offset", g.committed(), 10)
		a.poll(time.Second)
		g.want("the listener", a.heard, "[assigned[t-0]]")
	}
}

func TestAsyncCommitsKeepTheirOrderAndAreNotRetried(t *testing.T) {
	g := newGroupLab(t, 11, "--replica-assignment 2:3")
	a := g.member("a", manual)
	a.poll(10 * time.Second)
	var outcomes []string
	async := func(offset record.Offset) {
		a.do(func(host.Env) {
			a.CommitAsync([]proto.Commit{commitAt(offset)}, func(err error) { outcomes = append(outcomes, fmt.Sprint(offset, err == nil)) })
		})
	}
	async(30)
	async(20)
	g.Until(func() bool { return len(outcomes) == 2 })
	g.Run("lab kill 1")
	async(100)
	g.Run("lab wait 30s")
	g.want("after a failure", g.committed(), 20)
	async(200)
	g.Run("lab wait 1s")
	g.want("outcomes", outcomes, "[30 true 20 true 100 false 200 true]")
	g.want("after a later success", g.committed(), 200)
}

func TestARetriedCommitNeverUndoesALaterOne(t *testing.T) {
	g := newGroupLab(t, 12, "--replica-assignment 2:3")
	a := g.member("a", manual)
	a.poll(10 * time.Second)
	// Every attempt stores the first offset, and is refused the second.
	missing := proto.Commit{TopicPartition: partitionOfT(9)}
	a.do(func(host.Env) { a.CommitSync([]proto.Commit{commitAt(1), missing}, func(error) {}) })
	g.Run("lab wait 1s")
	g.want("the later commit", a.commit(commitAt(2)), nil)
	g.Run("lab wait 1m")
	g.want("the offset", g.committed(), 2)
}

func TestAnAssignedConsumerUsesItsGroupsOffsets(t *testing.T) {
	g := newGroupLab(t, 13, "--partitions 1")
	g.write(10, "")
	a := g.assigned("a", manual, "auto.offset.reset=none")
	g.want("a commit", a.commit(commitAt(7)), nil)
	a.do(func(host.Env) { a.AssignTopic("t") })
	g.want("records", a.poll(time.Minute), 3)
	a.do(func(host.Env) { g.want("rewinding", a.Rewind(), nil) })
	g.want("records after rewinding", a.poll(time.Minute), 3)

	g.settle(1, g.member("b").loop())
	g.want("a commit while the group has members", errors.Is(a.commit(), client.ErrCommitFailed), true)
}

func TestPauseHoldsRecordsBackAndLosesNone(t *testing.T) {
	g := newGroupLab(t, 14, "--partitions 1")
	g.write(4, "")
	a := g.member("a", "max.poll.records=2")
	a.poll(time.Minute)
	a.do(func(host.Env) { a.Pause(partitionOfT(0)) })
	g.want("while paused", a.poll(10*time.Second), 0)
	g.want("committed", g.committed(), 2)
	a.do(func(host.Env) { a.Resume(partitionOfT(0)) })
	a.poll(time.Second)
	g.want("read", a.read, "[p-1 p-2 p-3 p-4]")
}

func TestResetByDuration(t *testing.T) {
	g := newGroupLab(t, 15, "--partitions 1")
	g.write(2, "")
	g.Run("lab wait 2m")
	g.write(1, "")
	g.Run("lab wait 30s")
	recent := g.member("a", manual, "auto.offset.reset=by_duration:PT1M")
	recent.poll(time.Minute)
	g.want("the last minute", recent.read, "[p-3]")
	recent.close()
	b := g.member("b", "auto.offset.reset=by_duration:PT1S").loop()
	g.Run("lab wait 10s")
	g.write(1, "")
	g.Run("lab wait 1s")
	g.want("with nothing that recent", b.read, "[p-4]")
}

func TestARefusedJoinFailsThePoll(t *testing.T) {
	g := newGroupLab(t, 16, "--partitions 1")
	a := g.member("a", "session.timeout.ms=5000")
	a.poll(time.Minute)
	g.settle(1, g.member("b").loop())
	c := g.member("c", "partition.assignment.strategy=roundrobin")
	c.poll(time.Minute)
	g.want("a short session", proto.StatusOf(errors.Join(a.errs...), 0).Code, proto.InvalidSessionTimeout)
	g.want("no assignor in common", proto.StatusOf(errors.Join(c.errs...), 0).Code, proto.InconsistentGroupProtocol)
	d := g.member("d", "group.id=")
	d.poll(time.Minute)
	g.want("no group", d.errs, []error{client.ErrNoGroup})
}

func TestCloseGivesUpOnAClusterThatIsGone(t *testing.T) {
	g := newGroupLab(t, 17, "--partitions 1")
	a := g.member("a")
	a.poll(10 * time.Second)
	g.Run("lab freeze 1; lab freeze 2; lab freeze 3")
	began := g.nowMs()
	a.close()
	g.want("seconds", (g.nowMs()-began)/1000, 30)
	g.want("commit_failed", g.count("commit_failed"), 1)
}

// The group commits offset 10 of a log that an unclean election then cuts to 5 and fills again.
// Only the epoch in the commit tells the next member that offsets 5 to 9 are other records now.
func TestHazardKIP320CommittedOffsetInARewrittenLog(t *testing.T) {
	g := newGroupLab(t, 18, "--replica-assignment 2:3 --config min.insync.replicas=1 --config unclean.leader.election.enable=true")
	g.Run("kafka-configs.sh --alter --topic __consumer_offsets --add-config min.insync.replicas=1")
	g.write(5, "")
	g.Run("lab stop 3; lab until broker.3.up == 0")
	g.write(5, "")
	a := g.member("a")
	g.want("the first member", a.poll(time.Minute), 10)
	a.close()
	g.Run("lab kill 2; lab start 3; lab until partition.t-0.leader == 3 --timeout 6m")
	g.write(7, "")

	strict := g.member("strict", manual, "auto.offset.reset=none")
	strict.poll(time.Minute)
	g.want("with no reset policy", errors.Is(errors.Join(strict.errs...), client.ErrTruncated), true)
	strict.close()
	b := g.member("b")
	b.poll(time.Minute)
	g.want("the next member", b.read, "[p-11 p-12 p-13 p-14 p-15 p-16 p-17]")
}

// Members come and go while brokers fail. Every record is read, and the group ends up whole.
func TestAGroupSurvivesChurn(t *testing.T) {
	for seed := range uint64(6) {
		g := newGroupLab(t, seed, "--partitions 6")
		strategy := []string{cooperative, "partition.assignment.strategy=range", "partition.assignment.strategy=roundrobin"}[seed%3]
		var live []*reader
		g.Run("lab produce p --topic t --count 600 --rate 5 --keys a,b,c,d,e,f,g,h,i,j")
		for round := range 8 {
			live = append(live, g.member(fmt.Sprint("m", round), strategy, "session.timeout.ms=10000").loop())
			g.Run(fmt.Sprintf("lab wait %dms", 1+(int(seed)*811+round*1237)%4000))
			broker := (int(seed)+round)%3 + 1
			g.Run(fmt.Sprintf("lab %s %d; lab wait 12s; lab start %[2]d; lab until broker.%[2]d.ready == 1; lab wait 2s", []string{"kill", "stop", "freeze"}[round%3], broker))
			switch round % 4 {
			case 1:
				live[0].kill()
				live = live[1:]
			case 3:
				live[0].close()
				live = live[1:]
			}
		}
		g.Run("lab until client.p.up == 0; lab wait 1m")
		g.settle(6, live...)
		seen := map[string]bool{}
		for _, r := range g.readers {
			for _, value := range r.read {
				seen[value] = true
			}
		}
		g.want(fmt.Sprint("distinct records, seed ", seed), len(seen), 600)
	}
}

// A kafka-go leader drops out of a group in which a subscription has more than version 0's fields.
func TestARangeMemberSendsOnlyVersionZero(t *testing.T) {
	g := newGroupLab(t, 1, "--partitions 2")
	g.settle(2, g.member("a").loop())
	g.want("the subscription", fmt.Sprintf("%x", g.describe().Members[0].Metadata), "0000"+"00000001"+"000174"+"ffffffff")
}
