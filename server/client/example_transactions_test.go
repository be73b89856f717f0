package client_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/glasslog/glasslog/server"
	"github.com/glasslog/glasslog/server/client"
)

// shout reads once, and writes the results and its progress in one transaction.
func shout(ctx context.Context, consumer *client.Consumer, producer *client.Producer) error {
	messages, err := consumer.Poll(ctx)
	if err != nil {
		return err
	}
	checkpoint, err := consumer.Checkpoint(ctx)
	if err != nil {
		return err
	}
	if err := producer.BeginTransaction(); err != nil {
		return err
	}
	for _, m := range messages {
		if err := producer.SendAsync(ctx, client.Record{Topic: "shouts", Value: bytes.ToUpper(m.Value)}, nil); err != nil {
			return err
		}
	}
	if err = producer.SendOffsets(ctx, checkpoint); err == nil {
		err = producer.CommitTransaction(ctx)
	}
	if errors.Is(err, client.ErrMustAbort) {
		// The next Poll returns the same messages.
		return errors.Join(producer.AbortTransaction(ctx), consumer.Rewind())
	}
	return err
}

// A read-process-write loop gives each result exactly once, however often it is restarted.
func Example_transactions() {
	check := func(err error) {
		if err != nil {
			panic(err)
		}
	}
	ctx := context.Background()
	dir, err := os.MkdirTemp("", "glasslog")
	check(err)
	defer os.RemoveAll(dir)
	node, err := server.Start(ctx, server.Options{DataDir: dir, Listen: "127.0.0.1:0", Config: map[string]string{
		// These only make the example quick.
		"group.initial.rebalance.delay.ms": "0", "offsets.topic.num.partitions": "1", "transaction.state.log.num.partitions": "1",
	}})
	check(err)
	defer node.Close()
	check(node.WaitReady(ctx))
	with := func(settings map[string]string) client.Options {
		return client.Options{Bootstrap: node.Addrs(), Settings: settings}
	}

	source, err := client.NewProducer(with(nil))
	check(err)
	defer source.Close(ctx)
	_, err = source.Send(ctx, client.Record{Topic: "words", Value: []byte("hello")})
	check(err)

	producer, err := client.NewProducer(with(map[string]string{"transactional.id": "shouter-1"}))
	check(err)
	defer producer.Close(ctx)
	check(producer.InitTransactions(ctx))
	consumer, err := client.NewConsumer(with(map[string]string{
		"group.id": "shouters", "enable.auto.commit": "false", "isolation.level": "read_committed", "auto.offset.reset": "earliest",
	}))
	check(err)
	defer consumer.Close()
	check(consumer.Subscribe(client.Subscription{Topics: []string{"words"}}))
	check(shout(ctx, consumer, producer)) // a real worker does this in a loop

	reader, err := client.NewConsumer(with(map[string]string{"isolation.level": "read_committed", "auto.offset.reset": "earliest"}))
	check(err)
	defer reader.Close()
	check(reader.AssignTopic(ctx, "shouts"))
	results, err := reader.Poll(ctx)
	check(err)
	fmt.Printf("%s\n", results[0].Value)

	// Output:
	// HELLO
}
