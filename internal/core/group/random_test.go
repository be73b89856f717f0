package group_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/glasslog/glasslog/internal/core/proto"
)

// Members act in any order, right or wrong. No call may be left waiting, and once all have
// fallen silent the group must end up empty and work again.
func TestRandomMembersAreAllAnswered(t *testing.T) {
	for seed := range uint64(10) {
		c, random := newCluster(t, "group.max.size=3", "group.initial.rebalance.delay.ms=500"), rand.New(rand.NewPCG(seed, 0))
		fresh := func(i int) *member {
			m := c.member(fmt.Sprint("m", i), [][]string{{"a"}, {"a", "b"}, {"b", "a"}, {"b"}}[random.IntN(4)]...)
			m.request.SessionTimeoutMs, m.request.RebalanceTimeoutMs, m.request.RequireMemberID = 6000, int32(random.IntN(4000)), i%2 == 0
			if i < 2 {
				m.InstanceID = m.request.ClientID
			}
			return m
		}
		members := []*member{fresh(0), fresh(1), fresh(2), fresh(3), fresh(4)}
		var calls []interface{ Done() bool }
		for range 400 {
			i := random.IntN(len(members))
			m := members[i]
			if m.joining != nil && m.joining.Done() && m.joined().Code == proto.UnknownMemberID {
				m.MemberID, m.joining = "", nil
			}
			switch n := random.IntN(20); {
			case n < 6:
				calls = append(calls, m.join().joining)
			case n < 12:
				calls = append(calls, m.sync(members...))
			case n < 14:
				m.heartbeat()
			case n < 15:
				c.leave(m.MemberName)
			case n < 16:
				members[i] = fresh(i)
			default:
				c.Run(fmt.Sprintf("lab wait %dms", 1+random.IntN(1500)))
			}
		}
		c.Run("lab wait 1m; lab expect events.rebalance_completed > 0")
		for i, call := range calls {
			if !call.Done() {
				t.Fatalf("seed %d: call %d was never answered", seed, i)
			}
		}
		c.equal(c.describe().State, proto.GroupEmpty)
		c.form(c.member("last"))
	}
}
