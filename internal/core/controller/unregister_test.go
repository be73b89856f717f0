package controller_test

import (
	"strings"
	"testing"

	"github.com/glasslog/glasslog/internal/core/clustertest"
	"github.com/glasslog/glasslog/internal/core/proto"
)

func TestOnlyAStoppedEmptyBrokerIsUnregistered(t *testing.T) {
	m := newMover(t, "")
	unregister := func(want string) {
		t.Helper()
		status := clustertest.Ask[*proto.UnregisterBrokerResponse](m.Cluster, 5, &proto.UnregisterBrokerRequest{Broker: 2}).Status
		if status.Failed() != (want != "") || !strings.Contains(status.Message, want) {
			t.Fatalf("got %+v, want %q", status, want)
		}
	}
	fenced := func() int {
		return len(clustertest.Ask[*proto.DescribeControllersResponse](m.Cluster, 5, &proto.DescribeControllersRequest{}).FencedBrokers)
	}
	m.Run("kafka-configs.sh --alter --entity-type brokers --entity-name 2 --add-config log.cleaner.backoff.ms=77")
	unregister("replica of t-0")
	m.move(proto.NoError, 1, 3)
	m.Run("lab wait 5s")
	unregister("stop it first")
	if m.Run("lab stop 2; lab wait 5s"); fenced() != 1 {
		t.Fatal("the stopped broker is not listed as fenced")
	}
	if unregister(""); fenced() != 0 {
		t.Fatal("the broker is still listed")
	}
	unregister("not registered")
	m.Run("lab stop controller; lab start controller; lab wait 5s")
	m.move(proto.InvalidReplicaAssignment, 1, 2)

	m.Run("lab start 2; lab wait 5s")
	m.move(proto.NoError, 1, 2)
	if settings := m.Run("lab wait 5s; lab expect ledger.lost == 0; kafka-configs.sh --describe --entity-type brokers --entity-name 2"); strings.Contains(settings, "=77") {
		t.Errorf("the new broker has the old one's settings:\n%s", settings)
	}
}
