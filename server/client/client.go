// Package client is a blocking Go client for glasslog's own protocol: a Producer, a Consumer
// and an Admin.
//
// They behave as Kafka's Java clients do, and take settings by Kafka's names. Each is safe for
// concurrent use, connects when first needed, and must be closed. A call returns when its
// context ends, with an error that wraps the context's; what it had started may still happen.
package client

import (
	"context"
	"errors"
	"fmt"
	"net"
	"strings"

	"github.com/glasslog/glasslog/internal/codec"
	core "github.com/glasslog/glasslog/internal/core/client"
	"github.com/glasslog/glasslog/internal/core/config"
	"github.com/glasslog/glasslog/internal/core/host"
	"github.com/glasslog/glasslog/server/internal/auth"
	"github.com/glasslog/glasslog/server/internal/loop"
)

// Options configures a client.
type Options struct {
	// Bootstrap lists brokers as HOST:PORT. The others are found through any one of them.
	Bootstrap []string
	// Settings are named as in Kafka, such as "acks". One that is not honoured is an error.
	// TLS and logins are among them: "security.protocol", "sasl.mechanism", "sasl.username",
	// "sasl.password" and "ssl.truststore.location".
	Settings map[string]string
	// Partitioner, if set, places a Producer's records that name no partition. It returns a
	// number below partitions, and is bound by the same rules as SendAsync's callback.
	Partitioner func(topic string, key, value []byte, partitions int32) int32
}

// TopicPartition names one partition.
type TopicPartition struct {
	Topic     string
	Partition int32
}

// Header is a record header. Keys may repeat.
type Header struct {
	Key   string
	Value []byte
}

// setup is Options, checked and parted between the client's state machine and its loop.
type setup struct {
	core.Options
	settings    config.Values
	credentials auth.Credentials
}

func (o Options) setup() (options setup, err error) {
	options.Options = core.Options{Codecs: codec.All, Partitioner: o.Partitioner}
	if len(o.Bootstrap) == 0 {
		return options, errors.New("Options.Bootstrap names no broker")
	}
	for _, address := range o.Bootstrap {
		address = strings.TrimSpace(address)
		if _, _, err := net.SplitHostPort(address); err != nil {
			return options, fmt.Errorf("bootstrap server %q is not HOST:PORT: %w", address, err)
		}
		options.Bootstrap = append(options.Bootstrap, address)
	}
	options.credentials, options.settings, err = auth.ClientCredentials(o.Settings)
	return options, err
}

// startLoop starts the goroutine on which a client's state machine lives.
func (s setup) startLoop(build func(host.Env)) *loop.Loop {
	l := loop.New(loop.Options{Credentials: s.credentials})
	l.Post(func() { build(l) })
	return l
}

// await runs start on the loop, and waits for what it passes to finish.
func await[T any](ctx context.Context, l *loop.Loop, start func(finish func(T, error))) (T, error) {
	var none T
	if err := ctx.Err(); err != nil {
		return none, err
	}
	var value T
	var failure error
	err := l.AwaitUnless(ctx.Done(), func(_ host.Env, finish func()) {
		start(func(v T, err error) {
			value, failure = v, err
			finish()
		})
	})
	switch {
	case errors.Is(err, loop.ErrInterrupted):
		return none, ctx.Err()
	case err != nil:
		return none, ErrClosed
	}
	return value, publicError(failure)
}

// do runs work on the loop.
func do(l *loop.Loop, work func() error) error {
	_, err := await(context.Background(), l, func(finish func(struct{}, error)) { finish(struct{}{}, work()) })
	return err
}
