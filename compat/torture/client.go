//go:build linux

package main

import (
	"context"
	"net"
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
)

const (
	topic      = "torture"
	partitions = 6
)

// newClient returns a client with short timeouts, so that it gives up and retries within a fault.
func (r *run) newClient(ctx context.Context, options ...kgo.Opt) *kgo.Client {
	dialer := net.Dialer{LocalAddr: &net.TCPAddr{IP: clientIP}, Timeout: 2 * time.Second}
	client, err := kgo.NewClient(append(options,
		kgo.WithContext(ctx),
		kgo.SeedBrokers(r.cluster.addresses()...),
		kgo.Dialer(dialer.DialContext),
		kgo.AlwaysRetryEOF(), // a proxy accepts and then hangs up while its node is down
		kgo.RequestTimeoutOverhead(2*time.Second),
		kgo.ProduceRequestTimeout(2*time.Second),
		kgo.MetadataMinAge(250*time.Millisecond),
		kgo.RetryBackoffFn(func(int) time.Duration { return 200 * time.Millisecond }),
		kgo.RecordPartitioner(kgo.ManualPartitioner()),
	)...)
	if err != nil {
		panic(err) // the options are constants
	}
	return client
}

// background runs tasks until the function that it returns is called, which waits for them.
func (r *run) background(tasks ...func(context.Context)) (stop func()) {
	ctx, cancel := context.WithCancel(r.ctx)
	var running sync.WaitGroup
	for _, task := range tasks {
		running.Go(func() { task(ctx) })
	}
	return func() {
		cancel()
		running.Wait()
	}
}
