package client_test

import (
	"context"
	"fmt"
	"os"

	"github.com/glasslog/glasslog/server"
	"github.com/glasslog/glasslog/server/client"
)

func Example() {
	check := func(err error) {
		if err != nil {
			panic(err)
		}
	}
	ctx := context.Background()
	dir, err := os.MkdirTemp("", "glasslog")
	check(err)
	defer os.RemoveAll(dir)
	node, err := server.Start(ctx, server.Options{DataDir: dir, Listen: "127.0.0.1:0"})
	check(err)
	defer node.Close()
	check(node.WaitReady(ctx))

	admin, err := client.NewAdmin(client.Options{Bootstrap: node.Addrs()})
	check(err)
	defer admin.Close()
	check(admin.CreateTopic(ctx, client.NewTopic{Name: "orders", Partitions: 12}))

	producer, err := client.NewProducer(client.Options{Bootstrap: node.Addrs()})
	check(err)
	defer producer.Close(ctx)
	receipt, err := producer.Send(ctx, client.Record{Topic: "orders", Key: []byte("order-1001"), Value: []byte("created")})
	check(err)
	fmt.Println("stored in partition", receipt.Partition, "at offset", receipt.Offset)

	consumer, err := client.NewConsumer(client.Options{
		Bootstrap: node.Addrs(),
		Settings:  map[string]string{"auto.offset.reset": "earliest"},
	})
	check(err)
	defer consumer.Close()
	check(consumer.AssignTopic(ctx, "orders"))
	messages, err := consumer.Poll(ctx)
	check(err)
	fmt.Printf("read %s=%s\n", messages[0].Key, messages[0].Value)

	// Output:
	// stored in partition 6 at offset 0
	// read order-1001=created
}
