package client_test

import (
	"errors"
	"testing"

	"github.com/glasslog/glasslog/server/client"
)

func TestReassignAndElect(t *testing.T) {
	c := start(t, 2, 1)
	partition := func() client.Partition {
		topics, err := c.admin.Topics(c.ctx, "t")
		check(t, err)
		return topics[0].Partitions[0]
	}
	before := partition()
	reversed := []int32{before.Replicas[1], before.Replicas[0]}
	check(t, c.admin.ElectPreferredLeader(c.ctx, "t", 0))
	check(t, c.admin.Reassign(c.ctx, "t", 0, reversed))
	expectEqual(t, partition(), client.Partition{Leader: before.Leader, Replicas: reversed, ISR: before.ISR})
	check(t, c.admin.ElectPreferredLeader(c.ctx, "t", 0))
	expectEqual(t, partition().Leader, reversed[0])
	if refusal, ok := errors.AsType[*client.Error](c.admin.CancelReassignment(c.ctx, "t", 0)); !ok || refusal.Name != "NO_REASSIGNMENT_IN_PROGRESS" {
		t.Errorf("a cancel with no move gave %v", refusal)
	}
}
