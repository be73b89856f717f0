package broker_test

import (
	"strings"
	"testing"

	"github.com/glasslog/glasslog/internal/core/clustertest"
	"github.com/glasslog/glasslog/internal/core/proto"
)

func TestAHoldPutsTransactionsOffOnce(t *testing.T) {
	c := clustertest.New(t, 1, "lab cluster --brokers 1")
	hold := func(ms int32) proto.ErrorCode {
		return clustertest.Ask[*proto.HoldTransactionsResponse](c, 1, &proto.HoldTransactionsRequest{Ms: ms}).Code
	}
	if hold(0) != proto.InvalidRequest || hold(5001) != proto.InvalidRequest || hold(1000) != proto.NoError {
		t.Fatal("a hold lasts from 1 to 5,000 ms")
	}
	end := clustertest.Send[*proto.EndTxnResponse](c, 1, &proto.EndTxnRequest{})
	if c.Run("lab wait 900ms"); end.Done() {
		t.Error("the request was not held")
	}
	hold(5000)
	if c.Run("lab wait 200ms"); !end.Done() {
		t.Error("the second hold prolonged the first")
	}
}

func TestPausedCleanupDeletesNothing(t *testing.T) {
	const defaults = "kafka-configs.sh --alter --entity-type brokers --entity-default "
	c := clustertest.New(t, 1, `lab cluster --brokers 1 --config offsets.retention.minutes=1
`+defaults+`--add-config log.cleanup.paused=true
kafka-topics.sh --create --topic old --config retention.ms=1000
kafka-topics.sh --create --topic keyed --config cleanup.policy=compact --config segment.ms=1 --config min.cleanable.dirty.ratio=0
lab produce p --topic old --count 3; lab produce q --topic keyed --key k --count 3; lab wait 1s; lab produce r --topic keyed --key other --count 1
kafka-consumer-groups.sh --reset-offsets --group g --topic old --to-earliest --execute`)
	left := func() (records int, offsets bool) {
		c.Run("lab wait 25m")
		for _, topic := range []string{"old", "keyed"} {
			records += strings.Count(c.Run("kafka-console-consumer.sh --partition 0 --offset earliest --property print.offset=true --topic "+topic), "Offset:")
		}
		return records, strings.Contains(c.Run("kafka-consumer-groups.sh --list"), "g\n")
	}
	if records, offsets := left(); records != 7 || !offsets {
		t.Errorf("while paused: %d of 7 records, and offsets %v", records, offsets)
	}
	c.Run(defaults + "--delete-config log.cleanup.paused")
	if records, offsets := left(); records != 2 || offsets {
		t.Errorf("once resumed: %d records, not 2, and offsets %v", records, offsets)
	}
}
