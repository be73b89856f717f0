package client_test

import (
	"context"
	"fmt"
	"os"

	"github.com/glasslog/glasslog/server"
	"github.com/glasslog/glasslog/server/client"
)

// Each run of the worker goes on from where the group's last one committed.
func ExampleConsumer_Subscribe() {
	check := func(err error) {
		if err != nil {
			panic(err)
		}
	}
	ctx := context.Background()
	dir, err := os.MkdirTemp("", "glasslog")
	check(err)
	defer os.RemoveAll(dir)
	node, err := server.Start(ctx, server.Options{
		DataDir: dir, Listen: "127.0.0.1:0",
		Config: map[string]string{"group.initial.rebalance.delay.ms": "0"},
	})
	check(err)
	defer node.Close()
	check(node.WaitReady(ctx))

	producer, err := client.NewProducer(client.Options{Bootstrap: node.Addrs()})
	check(err)
	defer producer.Close(ctx)

	work := func() {
		consumer, err := client.NewConsumer(client.Options{
			Bootstrap: node.Addrs(),
			Settings:  map[string]string{"group.id": "billing", "auto.offset.reset": "earliest", "enable.auto.commit": "false"},
		})
		check(err)
		defer consumer.Close()
		check(consumer.Subscribe(client.Subscription{Topics: []string{"orders"}}))
		messages, err := consumer.Poll(ctx)
		check(err)
		for _, m := range messages {
			fmt.Printf("billed %s at offset %d\n", m.Value, m.Offset)
		}
		check(consumer.Commit(ctx))
	}
	for _, order := range []string{"order-1", "order-2"} {
		_, err := producer.Send(ctx, client.Record{Topic: "orders", Value: []byte(order)})
		check(err)
		work()
	}

	// Output:
	// billed order-1 at offset 0
	// billed order-2 at offset 1
}
