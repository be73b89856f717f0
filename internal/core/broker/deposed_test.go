package broker_test

import (
	"fmt"
	"testing"

	"github.com/glasslog/glasslog/internal/core/clustertest"
	"github.com/glasslog/glasslog/internal/core/event"
)

// A starting broker can get its first metadata from a controller that has been deposed and does
// not know it yet. That picture is from before the broker was given a partition.
func TestDeposedControllerCannotMakeABrokerDeleteItsLog(t *testing.T) {
	// The broker tries the controllers in turn, so one of these pauses ends at the deposed one.
	for pause := 1; pause <= 12; pause++ {
		c := clustertest.New(t, 1, `lab cluster --controllers 3
			kafka-topics.sh --create --topic t --replica-assignment 1
			lab freeze controller`)
		deposed := c.Lab.Events(c.Lab.EventCount() - 1)[0].Event.(event.FaultInjected).Who
		others := func(format string) {
			for _, other := range []string{"controller1", "controller2", "controller3"} {
				if other != deposed {
					c.Run(fmt.Sprintf(format, other))
				}
			}
		}
		others("lab hold %s " + deposed)
		c.Run(`lab until events.controller_elected == 1; lab wait 10s
			echo '{"version":1,"partitions":[{"topic":"t","partition":0,"replicas":[3]}]}' > plan.json
			kafka-reassign-partitions.sh --execute --reassignment-json-file plan.json
			lab until partition.t-0.leader == 3
			lab produce p --topic t --count 10; lab until ledger.acked == 10
			lab stop 3; lab until broker.3.up == 0
			lab start 3; lab until events.broker_registered == 1`)
		others("lab hold 3 %s")
		c.Run(fmt.Sprintf(`lab wait %ds; lab start %s; lab wait 1s; lab heal
			lab until broker.3.ready == 1; lab until partition.t-0.leader == 3; lab wait 1s
			lab expect ledger.lost == 0; lab expect events.broker_registered == 1`, pause, deposed))
	}
}
