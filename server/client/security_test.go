package client_test

import (
	"context"
	"maps"
	"path/filepath"
	"testing"
	"time"

	"github.com/glasslog/glasslog/internal/certtest"
	"github.com/glasslog/glasslog/server"
	"github.com/glasslog/glasslog/server/client"
	"github.com/glasslog/glasslog/server/internal/auth"
)

// Each refusal must come at once and under its own code, not as a timeout.
func TestClientsOfASecuredCluster(t *testing.T) {
	t.Parallel()
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Second)
	defer cancel()
	ca := certtest.NewCA(t)
	options := server.Options{DataDir: t.TempDir(), Listen: "127.0.0.1:0", Brokers: 3, UsersFile: filepath.Join(t.TempDir(), "users.json")}
	options.TLSCert, options.TLSKey = ca.Issue(time.Hour, "127.0.0.1")
	options.Config = settings{"group.initial.rebalance.delay.ms": "0", "offsets.topic.num.partitions": "1", "transaction.state.log.num.partitions": "1"}
	grant := func(name string, level auth.Level, what string) {
		check(t, auth.EditUsers(options.UsersFile, func(users *auth.Users) error {
			_, _ = users.Add(name, name+"'s password") // unless it is there
			g, err := auth.ParseGrant(level, what)
			users.Find(name).Grant(g)
			return err
		}))
	}
	grant("root", auth.Admin, "all")
	grant("writer", auth.Write, "all")
	grant("reader", auth.Read, "topic:t")
	node, err := server.Start(ctx, options)
	check(t, err)
	defer func() { check(t, node.Close()) }()
	check(t, node.WaitReady(ctx))

	as := func(user string, more settings) client.Options {
		all := settings{
			"security.protocol": "SASL_SSL", "ssl.truststore.location": ca.File,
			"sasl.mechanism": "SCRAM-SHA-512", "sasl.username": user, "sasl.password": user + "'s password",
		}
		maps.Copy(all, more)
		return client.Options{Bootstrap: node.Addrs(), Settings: all}
	}
	create := func(o client.Options) error {
		admin, err := client.NewAdmin(o)
		check(t, err)
		defer admin.Close()
		return admin.CreateTopic(ctx, client.NewTopic{Name: "t"})
	}
	send := func(o client.Options, topic string) error {
		producer, err := client.NewProducer(o)
		check(t, err)
		defer producer.Close(ctx)
		if o.Settings["transactional.id"] != "" {
			return producer.InitTransactions(ctx)
		}
		_, err = producer.Send(ctx, client.Record{Topic: topic, Value: []byte("v")})
		return err
	}
	subscribe := func(o client.Options, topic string) *client.Consumer {
		o.Settings["group.id"], o.Settings["auto.offset.reset"] = "g", "earliest"
		consumer, err := client.NewConsumer(o)
		check(t, err)
		check(t, consumer.Subscribe(client.Subscription{Topics: []string{topic}}))
		return consumer
	}
	poll := func(o client.Options, topic string) error {
		consumer := subscribe(o, topic)
		defer consumer.Close()
		_, err := consumer.Poll(ctx)
		return err
	}

	expectIs(t, create(as("writer", nil)), client.ErrTopicDenied)
	check(t, create(as("root", settings{"sasl.mechanism": "PLAIN"})))
	check(t, send(as("writer", nil), "t"))
	expectIs(t, send(as("writer", nil), "missing"), client.ErrTopicDenied)
	expectIs(t, send(as("reader", nil), "t"), client.ErrClusterDenied)
	expectIs(t, send(as("reader", settings{"enable.idempotence": "false"}), "t"), client.ErrTopicDenied)
	expectIs(t, send(as("reader", settings{"transactional.id": "x"}), "t"), client.ErrTransactionalIDDenied)
	check(t, send(as("writer", settings{"transactional.id": "x"}), "t"))
	for _, wrong := range []settings{{"security.protocol": "SSL"}, {"ssl.truststore.location": certtest.NewCA(t).File}, {"security.protocol": "SASL_PLAINTEXT"}} {
		expectIs(t, create(as("root", wrong)), client.ErrAuthentication)
		expectIs(t, send(as("root", wrong), "t"), client.ErrAuthentication)
		expectIs(t, poll(as("root", wrong), "t"), client.ErrAuthentication)
	}
	expectIs(t, send(as("root", settings{"sasl.password": "wrong", "transactional.id": "x"}), "t"), client.ErrAuthentication)

	// A consumer that was refused goes on once it has the right.
	consumer := subscribe(as("reader", nil), "t")
	records, err := consumer.Poll(ctx)
	expectIs(t, err, client.ErrGroupDenied)
	grant("reader", auth.Read, "group:g")
	for len(records) == 0 && ctx.Err() == nil {
		records, err = consumer.Poll(ctx)
	}
	check(t, err)
	consumer.Close()
	expectIs(t, poll(as("reader", nil), "other"), client.ErrTopicDenied)
}
