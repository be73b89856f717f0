package server_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/glasslog/glasslog/server"
	"github.com/glasslog/glasslog/server/client"
)

const (
	benchRecordBytes = 1024
	benchPartitions  = 3
)

// eachCluster runs a benchmark on one node and three, in both modes, with a topic "t" that
// has a replica on every node.
func eachCluster(b *testing.B, run func(b *testing.B, bootstrap []string)) {
	for _, nodes := range []int{1, 3} {
		for _, durability := range []string{"kafka", "safe"} {
			b.Run(fmt.Sprintf("nodes=%d/%s", nodes, durability), func(b *testing.B) {
				s := startReady(b, server.Options{Brokers: nodes, Config: map[string]string{"durability": durability}})
				admin := must(client.NewAdmin(client.Options{Bootstrap: s.Addrs()}))(b)
				defer admin.Close()
				check(b, admin.CreateTopic(deadline(b), client.NewTopic{
					Name: "t", Partitions: benchPartitions, ReplicationFactor: int32(nodes),
					Settings: map[string]string{"min.insync.replicas": fmt.Sprint(min(nodes, 2))},
				}))
				run(b, s.Addrs())
			})
		}
	}
}

// warmClients returns clients that have already carried a record through each partition.
func warmClients(b *testing.B, bootstrap []string, settings map[string]string) (*client.Producer, *client.Consumer, client.Record) {
	producer := must(client.NewProducer(client.Options{Bootstrap: bootstrap, Settings: settings}))(b)
	consumer := must(client.NewConsumer(client.Options{Bootstrap: bootstrap}))(b)
	b.Cleanup(func() {
		consumer.Close()
		check(b, producer.Close(context.Background()))
	})
	check(b, consumer.AssignTopic(deadline(b), "t"))
	for partition := range int32(benchPartitions) {
		must(producer.Send(deadline(b), client.Record{Topic: "t", Partition: &partition}))(b)
	}
	check(b, consume(deadline(b), consumer, benchPartitions))
	value := make([]byte, benchRecordBytes)
	_, _ = rand.NewChaCha8([32]byte{}).Read(value)
	return producer, consumer, client.Record{Topic: "t", Value: value}
}

func consume(ctx context.Context, consumer *client.Consumer, n int) error {
	for n > 0 {
		messages, err := consumer.Poll(ctx)
		if err != nil {
			return err
		}
		n -= len(messages)
	}
	return nil
}

// BenchmarkThroughput times records from a producer, with acks=all, to a consumer.
func BenchmarkThroughput(b *testing.B) {
	eachCluster(b, func(b *testing.B, bootstrap []string) {
		producer, consumer, record := warmClients(b, bootstrap, map[string]string{"acks": "all", "batch.size": "262144"})
		ctx, fail := context.WithCancelCause(b.Context())
		defer fail(nil)
		delivered := func(_ client.Receipt, err error) {
			if err != nil {
				fail(err)
			}
		}
		b.SetBytes(benchRecordBytes)
		b.ResetTimer()
		consumed := make(chan error, 1)
		go func() { consumed <- consume(ctx, consumer, b.N) }()
		var err error
		for i := 0; i < b.N && err == nil; i++ {
			err = producer.SendAsync(ctx, record, delivered)
		}
		if err != nil || producer.Flush(ctx) != nil || <-consumed != nil {
			b.Fatal(err, context.Cause(ctx))
		}
		b.StopTimer()
		b.ReportMetric(float64(b.N)/b.Elapsed().Seconds(), "records/s")
	})
}

// BenchmarkRoundTrip times one record at a time, from its send until it is confirmed and read.
func BenchmarkRoundTrip(b *testing.B) {
	eachCluster(b, func(b *testing.B, bootstrap []string) {
		producer, consumer, record := warmClients(b, bootstrap, map[string]string{"acks": "all", "linger.ms": "0"})
		var trips []time.Duration
		for b.Loop() {
			began := time.Now()
			must(producer.Send(b.Context(), record))(b)
			check(b, consume(b.Context(), consumer, 1))
			trips = append(trips, time.Since(began))
		}
		slices.Sort(trips)
		b.ReportMetric(float64(trips[len(trips)/2].Microseconds()), "p50-µs")
		b.ReportMetric(float64(trips[len(trips)*99/100].Microseconds()), "p99-µs")
	})
}
