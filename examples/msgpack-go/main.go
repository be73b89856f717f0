// This program writes a greeting with glasslog's own Go client, and prints those that its group
// has not read yet.
//
//	go run ./msgpack-go localhost:9092
package main

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/glasslog/glasslog/server/client"
)

func main() {
	if len(os.Args) < 2 {
		log.Fatal("usage: msgpack-go HOST:PORT...")
	}
	if err := run(context.Background(), os.Args[1:]); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, brokers []string) error {
	producer, err := client.NewProducer(client.Options{Bootstrap: brokers})
	if err != nil {
		return err
	}
	defer producer.Close(ctx)
	greeting, err := producer.Send(ctx, client.Record{Topic: "greetings", Value: []byte("hello from Go")})
	if err != nil {
		return err
	}

	consumer, err := client.NewConsumer(client.Options{
		Bootstrap: brokers,
		Settings:  map[string]string{"group.id": "msgpack-go", "auto.offset.reset": "earliest"},
	})
	if err != nil {
		return err
	}
	defer consumer.Close()
	if err := consumer.Subscribe(client.Subscription{Topics: []string{"greetings"}}); err != nil {
		return err
	}

	// Read up to that greeting. The commit makes the next run start after it.
	for done := false; !done; {
		messages, err := consumer.Poll(ctx)
		if err != nil {
			return err
		}
		for _, message := range messages {
			fmt.Printf("%d: %s\n", message.Offset, message.Value)
			done = done || message.Partition == greeting.Partition && message.Offset == greeting.Offset
		}
	}
	return consumer.Commit(ctx)
}
