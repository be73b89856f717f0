package clients

import (
	"fmt"
	"testing"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/glasslog/glasslog/server/servertest"
)

// One producer and one consumer live through the crash, which comes with records under way.
func TestStockClientSurvivesALeadersCrash(t *testing.T) {
	t.Parallel()
	cluster := servertest.Start(t, 3)
	x := newTrial(t, cluster.Addrs(), "failover")
	x.create(franzGo, 1)
	leader := func() int {
		topics, err := x.admin.Topics(x.ctx, x.topic.Name)
		x.must(err)
		return int(topics[0].Partitions[0].Leader)
	}
	consumer := x.join(franzGo, membership{Name: "reader"})
	producer, err := kgo.NewClient(kgo.SeedBrokers(cluster.Addrs()...))
	x.must(err)
	defer producer.Close()
	send := func(label string) {
		for i := range 200 {
			records := sample(0, fmt.Sprint(label, i))
			x.note(records)
			for _, r := range toFranz(x.topic, records) {
				producer.Produce(x.ctx, r, func(_ *kgo.Record, err error) {
					if err != nil {
						x.fail(err)
					}
				})
			}
		}
	}
	caughtUp := func() bool { return len(consumer.records()) >= len(x.written) }

	send("before")
	x.until("the consumer has read the first records", caughtUp)
	x.untilCommitted(x.ends())
	killed := leader()
	send("during")
	cluster.Kill(killed)
	send("after")
	x.must(producer.Flush(x.ctx))
	x.until("the consumer has read everything", caughtUp)
	x.untilCommitted(x.ends())
	x.leave(consumer)

	if now := leader(); now == killed {
		t.Errorf("broker %d still leads", now)
	}
	x.expect("franz-go", consumer.records(), x.written)
	x.expect("glasslog's consumer", x.stored(false), x.written)
}
