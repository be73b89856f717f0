package controller

import (
	"testing"
	"time"

	"github.com/glasslog/glasslog/internal/core/proto"
)

func TestADefaultTopicWaitsForANewClustersBrokers(t *testing.T) {
	r := newRig(t, 1, 3, 1, "durability=safe")
	r.want(ask[*proto.ForwardResponse](r, new(creation(proto.NewTopic{Name: "early"}))).Status, proto.LeaderNotAvailable)
	r.want(r.create(proto.NewTopic{Name: "chosen", ReplicationFactor: new(int32(1))}).Status, proto.NoError)
	r.wait(10 * time.Second)
	if late := r.create(proto.NewTopic{Name: "late"}); late.ReplicationFactor != 1 {
		t.Errorf("once no more brokers came: %+v", late)
	}
}
