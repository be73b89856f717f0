package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/glasslog/glasslog/server/client"
)

const (
	workerCommand = "test-worker"
	// pauseValue makes the worker stop in the middle of its transaction until it is signalled.
	pauseValue = "pause"
)

// work copies topic in to topic out in transactions, as a process of its own.
func work(bootstrap string) error {
	ctx, resume := context.Background(), make(chan os.Signal, 1)
	signal.Notify(resume, syscall.SIGUSR1)
	with := func(settings map[string]string) client.Options {
		return client.Options{Bootstrap: strings.Split(bootstrap, ","), Settings: settings}
	}
	producer, err := client.NewProducer(with(map[string]string{"transactional.id": "worker"}))
	if err != nil {
		return err
	}
	consumer, err := client.NewConsumer(with(map[string]string{
		"group.id": "workers", "group.instance.id": "only", "enable.auto.commit": "false",
		"isolation.level": "read_committed", "auto.offset.reset": "earliest", "max.poll.records": "20",
	}))
	if err != nil {
		return err
	}
	err = errors.Join(producer.InitTransactions(ctx), consumer.Subscribe(client.Subscription{Topics: []string{"in"}}))
	for err == nil {
		if err = copyOnce(ctx, consumer, producer, resume); errors.Is(err, client.ErrMustAbort) {
			err = errors.Join(producer.AbortTransaction(ctx), consumer.Rewind())
		}
	}
	return err
}

func copyOnce(ctx context.Context, consumer *client.Consumer, producer *client.Producer, resume <-chan os.Signal) error {
	messages, err := consumer.Poll(ctx)
	if err != nil {
		return err
	}
	checkpoint, err := consumer.Checkpoint(ctx)
	if err = errors.Join(err, producer.BeginTransaction()); err != nil {
		return err
	}
	for _, m := range messages {
		if err := producer.SendAsync(ctx, client.Record{Topic: "out", Value: m.Value}, nil); err != nil {
			return err
		}
	}
	if err := errors.Join(producer.Flush(ctx), producer.SendOffsets(ctx, checkpoint)); err != nil {
		return err
	}
	for _, m := range messages {
		if strings.HasPrefix(string(m.Value), pauseValue) {
			fmt.Printf("open at %s\n", m.Value)
			<-resume
		}
	}
	if err := producer.CommitTransaction(ctx); err != nil {
		return err
	}
	fmt.Printf("committed %s\n", messages[len(messages)-1].Value)
	return nil
}

// Each kill falls while a transaction has written its results and its offsets, and not committed.
func TestEachResultOnceWhileEveryPartIsKilled(t *testing.T) {
	t.Parallel()
	addresses, nodes := threeProcesses(t, "--config", "group.initial.rebalance.delay.ms=0",
		"--config", "offsets.topic.num.partitions=1", "--config", "transaction.state.log.num.partitions=1")
	all := strings.Join(addresses, ",")
	for _, topic := range []string{"in", "out"} {
		run(t, "", "topics", "--bootstrap-server", all, "--create", "--topic", topic, "--replication-factor", "3")
	}
	worker := start(t, workerCommand, all)

	var want []string
	for _, victim := range []string{"worker", "out", "__consumer_offsets", "__transaction_state"} {
		round := make([]string, 200)
		for i := range round {
			round[i] = fmt.Sprint(victim, i)
		}
		round[110] = pauseValue + victim
		want = append(want, round...)
		run(t, strings.Join(round, "\n"), "console-producer", "--bootstrap-server", all, "--topic", "in")
		worker.await("open at " + round[110])

		killed := 0
		if victim == "worker" {
			worker.kill()
			worker = worker.again()
			worker.await("open at " + round[110])
		} else {
			killed, _ = partition(t, all, victim)
			nodes[killed].kill()
		}
		resumed := 0 // an aborted transaction comes to the pause again
		eventually(t, "the end of the round", func() bool {
			printed := worker.printed()
			if pauses := strings.Count(printed, "open at "+round[110]); pauses > resumed {
				resumed = pauses
				worker.signal(syscall.SIGUSR1)
			}
			return strings.Contains(printed, "committed "+round[199]) || strings.Contains(printed, "failed:")
		})
		if killed != 0 {
			nodes[killed] = nodes[killed].again()
			nodes[killed].ready()
			eventually(t, "full ISRs", func() bool {
				return run(t, "", "topics", "--bootstrap-server", all, "--describe", "--under-replicated-partitions") == ""
			})
		}
	}

	// A last record shows that nothing lies between it and the results.
	run(t, "end", "console-producer", "--bootstrap-server", all, "--topic", "out")
	want = append(want, "end")
	read := func(isolation string) []string {
		return strings.Fields(run(t, "", "console-consumer", "--bootstrap-server", all, "--topic", "out", "--from-beginning",
			"--isolation-level", isolation, "--max-messages", fmt.Sprint(len(want)), "--timeout-ms", "30000"))
	}
	if got := read("read_committed"); !slices.Equal(got, want) {
		t.Errorf("a committed reader got %d results, want each of %d once and in order:\n%s", len(got), len(want), got)
	}
	if slices.Equal(read("read_uncommitted"), want) {
		t.Error("no attempt was aborted, so the kills proved nothing")
	}
}
