package group_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/glasslog/glasslog/internal/core/clustertest"
	"github.com/glasslog/glasslog/internal/core/event"
	"github.com/glasslog/glasslog/internal/core/proto"
)

// A member that has lost its partitions commits over its successor.
func TestHazardCommitFencing(t *testing.T) {
	c := newCluster(t)
	p := c.producer("t")
	refused := func(code proto.ErrorCode, by proto.Membership) {
		t.Helper()
		c.want(code, c.commit(by, orders0, 1))
		c.want(code, p.commit(by, orders0, 1))
	}
	refused(proto.IllegalGeneration, proto.Membership{Group: "g", Generation: 4})

	a, b := c.static("a"), c.member("b")
	c.form(a, b)
	earlier := a.Membership
	a.join()
	c.want(ok, c.commit(b.Membership, orders0, 10)) // as it lets go of its partitions
	c.want(ok, a.joined())                          // without b, which took too long
	c.want(proto.RebalanceInProgress, c.commit(a.Membership, orders0, 1))
	c.want(ok, a.sync(a).Wait())
	c.want(ok, c.commit(a.Membership, orders0, 50))

	refused(proto.UnknownMemberID, b.Membership)
	c.equal(last[event.CommitRefused](c), event.CommitRefused{Group: "g", Member: b.MemberID, Code: proto.UnknownMemberID, Claimed: 1, Generation: 2})
	refused(proto.IllegalGeneration, earlier)
	c.want(ok, c.static("a").join().joined())
	refused(proto.FencedInstanceID, a.Membership)
	c.want(proto.UnknownMemberID, c.commit(outsider, orders0, 1))
	c.want(ok, p.commit(outsider, orders1, 3)) // as producers did before they knew of members
	p.end(true)
	c.wantOffset(orders0, 50)
	c.wantOffset(orders1, 3)
}

// A plain commit, a deletion or expiry falls between a transaction's offsets and its marker.
func TestHazardPendingOffsets(t *testing.T) {
	c := newCluster(t, shortRetention...)
	p, q := c.producer("p"), c.producer("q")
	c.want(ok, c.commit(outsider, orders0, 5))
	c.want(ok, p.commit(outsider, orders0, 10))
	c.Run("lab wait 2m")
	for range 2 {
		c.wantOffset(orders0, 5)
		c.equal(c.fetch(orders0, true).Code, proto.UnstableOffsetCommit)
		c.equal(c.fetch(orders1, true).Code, ok)
		c.failOver()
	}
	p.end(false)
	c.equal(c.fetch(orders0, true).Code, ok)
	c.Run("lab wait 2s")
	c.wantOffset(orders0, -1)

	c.want(ok, p.commit(outsider, orders0, 10))
	c.want(ok, c.commit(outsider, orders0, 20))
	c.want(ok, p.commit(outsider, orders1, 11))
	c.want(ok, q.commit(outsider, orders1, 21))
	c.want(ok, p.commit(outsider, other0, 12))
	c.want(ok, c.deleteOffsets(other0))
	q.end(true)
	p.end(true)
	for range 2 { // live, and then replayed
		c.wantOffset(orders0, 20)
		c.wantOffset(orders1, 21)
		c.wantOffset(other0, -1)
		c.failOver()
	}

	c.want(ok, p.commit(outsider, orders0, 30))
	c.failOver()
	p.end(true)
	c.equal(c.fetch(orders0, true).Commit, proto.Commit{TopicPartition: orders0, Offset: 30})

	// Offsets that come after the marker would be pending for ever.
	c.want(proto.InvalidTxnState, p.commitUnannounced(outsider, orders0, 40))
	c.equal(c.fetch(orders0, true).Code, ok)
}

// The next coordinator holds a confirmed commit above the high watermark that it knows of.
func TestHazardCoordinatorLoad(t *testing.T) {
	c := newCluster(t)
	a := c.member("a")
	c.form(a)
	bulk := slices.Repeat([]proto.Commit{{TopicPartition: orders0, Offset: 5, Metadata: strings.Repeat("m", 4000)}}, 70)
	for range 12 { // so that loading takes many reads
		c.want(ok, ask[*proto.OffsetCommitResponse](c, &proto.OffsetCommitRequest{Membership: a.Membership, Commits: bulk}))
	}
	c.Run("lab hold 1 3")
	committing := send[*proto.OffsetCommitResponse](c, commitOf(a.Membership, orders0, 42))
	c.Run("lab wait 1s; lab heal; lab hold 1 2")
	c.want(ok, committing.Wait())
	c.Run("lab kill 1; lab hold 3 2; lab until partition.__consumer_offsets-0.leader == 2")

	var fetches []*clustertest.Pending[*proto.OffsetFetchResponse]
	for len(events[event.CoordinatorLoaded](c)) == 0 {
		fetches = append(fetches, send[*proto.OffsetFetchResponse](c, fetchOf(orders0, false)))
		c.Run("lab wait 1ms")
	}
	waiting := send[*proto.OffsetFetchResponse](c, fetchOf(orders0, false))
	c.Run("lab wait 1s")
	watermark, _ := c.Lab.Figure("replica.__consumer_offsets-0.2.hw")
	end, _ := c.Lab.Figure("replica.__consumer_offsets-0.2.end")
	c.equal(watermark < end, true)
	early := waiting.Done()
	c.Run("lab heal")

	seen := map[proto.ErrorCode]int{}
	for _, fetch := range append(fetches, waiting) {
		response := fetch.Wait()
		if seen[response.Code]++; !response.Failed() && response.Partitions[0].Offset != 42 {
			t.Fatalf("the new coordinator gave offset %d", response.Partitions[0].Offset)
		}
	}
	if early {
		t.Error("it gave an offset before it knew that the offset was committed")
	}
	if seen[ok] == 0 || seen[proto.CoordinatorLoadInProgress] == 0 {
		t.Errorf("the answers were %v", seen)
	}
}

// A deposed coordinator's writes are cut, and the high watermark later passes their offsets.
func TestHazardFalseAckByACoordinator(t *testing.T) {
	c := newCluster(t, "offsets.commit.timeout.ms=120000")
	c.want(ok, c.commit(outsider, orders0, 5))
	a := c.member("a")
	a.request.Group, a.Group = "h", "h"
	a.join().joined()
	c.Run("lab isolate 1")
	committing, syncing := send[*proto.OffsetCommitResponse](c, commitOf(outsider, orders0, 99)), a.sync(a)
	c.Run("lab wait 1s")
	fetching := send[*proto.OffsetFetchResponse](c, fetchOf(orders0, false))
	c.Run("lab until partition.__consumer_offsets-0.leader == 2; lab wait 1s")
	for range 5 {
		c.want(ok, c.commit(outsider, orders1, 7))
	}
	c.Run("lab heal; lab until partition.__consumer_offsets-0.isr == 3; lab expect events.log_truncated > 0")
	c.want(proto.NotCoordinator, committing.Wait())
	c.want(proto.NotCoordinator, syncing.Wait())
	c.want(proto.NotCoordinator, fetching.Wait())

	c.Run("kafka-leader-election.sh --election-type preferred --all-topic-partitions; lab wait 1s")
	c.equal(c.coordinator(), proto.NodeID(1))
	c.wantOffset(orders0, 5)
	c.wantOffset(orders1, 7)
}
