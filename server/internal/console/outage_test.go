package console_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/glasslog/glasslog/server/client"
)

func TestPagesStayUsefulWithoutAQuorumAndComeBack(t *testing.T) {
	t.Parallel()
	r := newRig(t, 3)
	r.create("orders", 3, 3, nil)
	r.write(r.producer(nil), 3, func(i int) client.Record {
		return client.Record{Topic: "orders", Partition: new(int32(i)), Value: fmt.Appendf(nil, "r-%d", i)}
	})
	r.await("", "main", "Brokers serving 3/3", "Topic orders was created", " r-0 ", " r-1 ", " r-2 ")
	r.Kill(2)
	r.Kill(3)
	r.await("health", "risks", "No controller is active", "1 of 3 controllers answer", "Broker 2 at", "Partitions are offline")
	r.get("").want(200, "main", "Brokers serving 1/3", "Offline 2", "✕ Broker 2 no answer", "Topic orders was created")
	if page := r.get("records?topic=orders").want(200, "records", "could not be read: 2"); len(page.rows("rows")) != 1 {
		t.Errorf("the live leader's record is not listed alone: %v", page.rows("rows"))
	}
	r.get("rehearse").want(200, "script", "--controllers", "--topic=orders")

	r.Kill(1)
	r.await("", "main", "Brokers serving 0/3", "No broker can tell", "Topic orders was created")
	r.get("topic?topic=orders").want(503, "trouble", "No broker is serving")
	r.Restart(1, 2, 3)
	r.await("", "figures", "Brokers serving 3/3", "Offline 0")
}

func TestANodeOfAnOlderBuildIsUpAndItsPartitionsCanBeRead(t *testing.T) {
	t.Parallel()
	r := newRig(t, 3)
	r.create("orders", 3, 3, nil)
	r.write(r.producer(nil), 30, func(i int) client.Record {
		return client.Record{Topic: "orders", Partition: new(int32(i % 3)), Value: []byte("v")}
	})
	for _, address := range r.Addrs()[1:] {
		r.older.Store(address)
		r.await("", "table brokers", "older build "+address).want(200, "main", "Brokers serving 3/3", "Offline 0", "★ controller")
		r.await("topic?topic=orders", "figure-offsets", "30")
		if rows := r.get("records?topic=orders").rows("rows"); len(rows) != 30 {
			t.Errorf("with %s older, %d records are listed", address, len(rows))
		}
		r.get("health").want(200, "passed", "A controller is active", "Every broker is in service", "Every partition has a leader")
	}
}

func TestLagIsARiskByTheAgeOfTheOldestUnreadRecord(t *testing.T) {
	t.Parallel()
	r := newRig(t, 1)
	r.create("orders", 1, 1, map[string]string{"retention.ms": "36000000"})
	ages := []time.Duration{9 * time.Hour, 9 * time.Hour, 7 * time.Hour, time.Hour}
	r.write(r.producer(nil), len(ages), func(i int) client.Record {
		return client.Record{Topic: "orders", Value: []byte("v"), Timestamp: time.Now().Add(-ages[i])}
	})
	for group, offset := range map[string]int64{"late": 1, "timely": 2} {
		r.check(r.admin.SetGroupOffsets(t.Context(), group, map[client.TopicPartition]int64{{Topic: "orders"}: offset}))
	}
	r.await("groups", "list", "late", "timely")
	if risks := r.await("health", "risks", "nearing retention", "late in orders-0: lag 3", "Lesson: retention").text("risks"); strings.Contains(risks, "timely") {
		t.Errorf("a group that is in time is named: %s", risks)
	}
}
