// This program writes a greeting with franz-go, and prints those that its group has not read yet.
// Nothing in it is particular to glasslog.
//
//	go run ./franz-go localhost:9092
package main

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/twmb/franz-go/pkg/kgo"
)

func main() {
	if len(os.Args) < 2 {
		log.Fatal("usage: franz-go HOST:PORT...")
	}
	if err := run(context.Background(), os.Args[1:]); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, brokers []string) error {
	client, err := kgo.NewClient(
		kgo.SeedBrokers(brokers...),
		kgo.AllowAutoTopicCreation(),
		kgo.ConsumerGroup("franz-go"),
		kgo.ConsumeTopics("greetings"),
	)
	if err != nil {
		return err
	}
	defer client.Close()

	greeting := &kgo.Record{Topic: "greetings", Value: []byte("hello from franz-go")}
	if err := client.ProduceSync(ctx, greeting).FirstErr(); err != nil {
		return err
	}

	// Read up to that greeting. The commit makes the next run start after it.
	for done := false; !done; {
		fetches := client.PollFetches(ctx)
		if err := fetches.Err(); err != nil {
			return err
		}
		for record := range fetches.RecordsAll() {
			fmt.Printf("%d: %s\n", record.Offset, record.Value)
			done = done || record.Partition == greeting.Partition && record.Offset == greeting.Offset
		}
	}
	return client.CommitUncommittedOffsets(ctx)
}
