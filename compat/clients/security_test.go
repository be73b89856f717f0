package clients

import (
	"context"
	"crypto/tls"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/IBM/sarama"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/sasl"
	"github.com/twmb/franz-go/pkg/sasl/plain"
	"github.com/twmb/franz-go/pkg/sasl/scram"

	"github.com/glasslog/glasslog/internal/certtest"
	"github.com/glasslog/glasslog/server"
)

// testdata/users.json has the user shop, who is admin of the topics, groups and transactional ids
// that start with "shop", under this password. It has what SCRAM escapes, and is not ASCII.
const shopPassword = "p=ss,wörd 口令"

// secured is three brokers that take only TLS, and only that user.
type secured struct {
	*testing.T
	ctx     context.Context
	ca      *certtest.CA
	brokers []string
}

func TestStockClientsOverTLSWithSASL(t *testing.T) {
	t.Parallel()
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	t.Cleanup(cancel)
	ca, users := certtest.NewCA(t), filepath.Join(t.TempDir(), "users.json")
	data, err := os.ReadFile("testdata/users.json")
	options := server.Options{DataDir: t.TempDir(), Listen: "127.0.0.1:0", Brokers: 3, UsersFile: users, Config: map[string]string{
		"group.initial.rebalance.delay.ms": "0", "offsets.topic.num.partitions": "1", "transaction.state.log.num.partitions": "1",
	}}
	options.TLSCert, options.TLSKey = ca.Issue(time.Hour, "127.0.0.1")
	s := secured{t, ctx, ca, nil}
	s.must(errors.Join(err, os.WriteFile(users, data, 0o600)))
	node, err := server.Start(ctx, options)
	s.must(err)
	t.Cleanup(func() { s.must(node.Close()) })
	s.must(node.WaitReady(ctx))
	for name, test := range map[string]func(secured){"franz-go": secured.franz, "kcat": secured.kcat, "sarama": secured.sarama} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(secured{t, ctx, ca, node.Addrs()})
		})
	}
}

func (s secured) must(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func (s secured) expect(err error, cause string) {
	s.Helper()
	if err == nil || !strings.Contains(err.Error(), cause) {
		s.Errorf("got %v, want an error with %q", err, cause)
	}
}

func (s secured) franz() {
	connect := func(trust *tls.Config, login sasl.Mechanism, more ...kgo.Opt) *kgo.Client {
		c, err := kgo.NewClient(append(more, kgo.SeedBrokers(s.brokers...), kgo.DialTLSConfig(trust), kgo.SASL(login), kgo.AllowAutoTopicCreation())...)
		s.must(err)
		s.Cleanup(c.Close)
		return c
	}
	right := scram.Auth{User: "shop", Pass: shopPassword}
	for _, login := range []sasl.Mechanism{right.AsSha256Mechanism(), right.AsSha512Mechanism(), plain.Auth{User: "shop", Pass: shopPassword}.AsMechanism()} {
		name := "shop.franz." + login.Name()
		producer := connect(s.ca.Trust(), login, kgo.TransactionalID(name))
		s.must(producer.BeginTransaction())
		s.must(producer.ProduceSync(s.ctx, &kgo.Record{Topic: name, Value: []byte(name)}).FirstErr())
		s.must(producer.EndTransaction(s.ctx, kgo.TryCommit))
		consumer := connect(s.ca.Trust(), login, kgo.ConsumerGroup(name), kgo.ConsumeTopics(name), kgo.FetchIsolationLevel(kgo.ReadCommitted()))
		fetches := consumer.PollFetches(s.ctx)
		if s.must(fetches.Err()); string(fetches.Records()[0].Value) != name {
			s.Errorf("it read %+v", fetches.Records())
		}
		s.must(consumer.CommitUncommittedOffsets(s.ctx))
	}
	login := right.AsSha512Mechanism()
	s.expect(connect(s.ca.Trust(), login).ProduceSync(s.ctx, &kgo.Record{Topic: "payroll"}).FirstErr(), kerr.TopicAuthorizationFailed.Message)
	s.expect(connect(s.ca.Trust(), scram.Auth{User: "shop", Pass: "a guess"}.AsSha512Mechanism()).Ping(s.ctx), "the user name or the password is wrong")
	s.expect(connect(certtest.NewCA(s).Trust(), login).Ping(s.ctx), "certificate signed by unknown authority")
	s.expect(connect(nil, login).Ping(s.ctx), "tls")
}

func (s secured) kcat() {
	kcat(s.T)
	command := func(ctx context.Context, mechanism, password, ca string, flags ...string) *process {
		return newKcat(ctx, topic{Brokers: s.brokers}, append([]string{
			"-X", "security.protocol=SASL_SSL", "-X", "ssl.ca.location=" + ca,
			"-X", "sasl.mechanism=" + mechanism, "-X", "sasl.username=shop", "-X", "sasl.password=" + password,
		}, flags...)...)
	}
	for _, mechanism := range []string{"SCRAM-SHA-256", "SCRAM-SHA-512", "PLAIN"} {
		name := "shop.kcat." + mechanism
		p := command(s.ctx, mechanism, shopPassword, s.ca.File, "-P", "-t", name)
		p.Stdin = strings.NewReader(name + "\n")
		s.must(p.outcome(p.Run()))
		p = command(s.ctx, mechanism, shopPassword, s.ca.File, "-X", "auto.offset.reset=earliest", "-c", "1", "-G", name, name)
		read, err := p.Output()
		if s.must(p.outcome(err)); string(read) != name+"\n" {
			s.Errorf("it read %q", read)
		}
	}
	for cause, p := range map[string]*process{
		"the user name or the password is wrong": command(s.ctx, "SCRAM-SHA-512", "a guess", s.ca.File, "-L"),
		"certificate verify failed":              command(s.ctx, "SCRAM-SHA-512", shopPassword, certtest.NewCA(s).File, "-L"),
		"Topic authorization failed":             command(s.ctx, "SCRAM-SHA-512", shopPassword, s.ca.File, "-C", "-t", "payroll"),
	} {
		s.must(p.Start())
		defer func() { s.expect(errors.Join(p.Wait(), errors.New(p.complaints.String())), cause) }()
	}
}

// sarama can still log in by version 0 of the handshake.
func (s secured) sarama() {
	for _, version := range []int16{sarama.SASLHandshakeV0, sarama.SASLHandshakeV1} {
		config := sarama.NewConfig()
		config.Net.TLS.Enable, config.Net.TLS.Config = true, s.ca.Trust()
		config.Net.SASL.Enable, config.Net.SASL.Version, config.Net.SASL.User, config.Net.SASL.Password = true, version, "shop", shopPassword
		config.Producer.Return.Successes, config.ApiVersionsRequest = true, version > 0
		producer, err := sarama.NewSyncProducer(s.brokers, config)
		s.must(err)
		_, _, err = producer.SendMessage(&sarama.ProducerMessage{Topic: "shop.sarama", Value: sarama.StringEncoder("v")})
		s.must(errors.Join(err, producer.Close()))
	}
}
