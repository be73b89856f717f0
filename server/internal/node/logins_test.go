package node

import (
	"encoding/binary"
	"fmt"
	"io"
	"net"
	"os"
	"reflect"
	"slices"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/glasslog/glasslog/internal/certtest"
	"github.com/glasslog/glasslog/internal/core/host"
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/record"
	"github.com/glasslog/glasslog/server/internal/auth"
)

func TestKafkaListingsAndCreationFollowTheRights(t *testing.T) {
	s := startSecured(t, nil)
	s.create("shop.x", "other.x", proto.OffsetsTopic)
	describe := func(user string, topics ...kmsg.MetadataRequestTopic) (described []string, ids [][16]byte) {
		request := &kmsg.MetadataRequest{Topics: topics, AllowAutoTopicCreation: true, IncludeTopicAuthorizedOperations: true}
		for _, t := range s.kafka(user).ask(12, request).(*kmsg.MetadataResponse).Topics {
			name := "?"
			if t.Topic != nil {
				name = *t.Topic
			}
			described = append(described, fmt.Sprintf("%s %s %x", name, proto.ErrorCode(t.ErrorCode), max(0, t.AuthorizedOperations)))
			ids = append(ids, t.TopicID)
		}
		return described, ids
	}
	expect := func(user string, topics []kmsg.MetadataRequestTopic, want ...string) {
		t.Helper()
		if got, _ := describe(user, topics...); !slices.Equal(got, want) {
			t.Errorf("%s is told %q, want %q", user, got, want)
		}
	}
	named := func(names ...string) (topics []kmsg.MetadataRequestTopic) {
		for _, name := range names {
			topics = append(topics, kmsg.MetadataRequestTopic{Topic: &name})
		}
		return topics
	}
	const denied = " TOPIC_AUTHORIZATION_FAILED "
	expect("reader", nil, "shop.x NONE 508")
	expect("writer", named("shop.new", "other.x", "shop.x", "other.none", "other.x"),
		"shop.new"+denied+"510", "other.x"+denied+"0", "shop.x NONE 510", "other.none"+denied+"0")
	expect("outsider", named("shop.new", "other.new"), "shop.new"+denied+"0", "other.new NONE df8")
	expect("watcher", nil, "__consumer_offsets NONE 500", "other.new NONE 500", "other.x NONE 500", "shop.x NONE 500")
	_, ids := describe("admin", named("other.x")...)
	expect("reader", []kmsg.MetadataRequestTopic{{TopicID: ids[0]}}, "? UNKNOWN_TOPIC_ID 0")
}

func TestRefusedWritesKeepTheirPlaceAmongKafkasReplies(t *testing.T) {
	s := startSecured(t, nil)
	s.create("shop.x", "other.x")
	var builder record.Builder
	builder.Add(record.Record{Value: []byte("v")})
	batch, err := builder.Build(record.None, nil)
	s.must(err)
	c := s.kafka("writer")
	const requests = 100
	for i := range int32(requests) {
		partitions := []kmsg.ProduceRequestTopicPartition{{Records: batch}}
		c.send(8, i, &kmsg.ProduceRequest{Acks: 1, Topics: []kmsg.ProduceRequestTopic{{Topic: []string{"shop.x", "other.x"}[i%2], Partitions: partitions}}})
	}
	for i := range requests {
		frame, response := c.readFrame(), &kmsg.ProduceResponse{Version: 8}
		s.must(response.ReadFrom(frame[4:]))
		if id, code := binary.BigEndian.Uint32(frame), denialIn(reflect.ValueOf(response)); int(id) != i || (code == noTopic) != (i%2 == 1) {
			t.Fatalf("reply %d is to request %d, with %v", i, id, code)
		}
	}
	ends, err := s.call(s.link("admin"), &proto.ListOffsetsRequest{Partitions: []proto.ListOffsetsPartition{
		{TopicPartition: proto.TopicPartition{Topic: "other.x"}, Timestamp: proto.LatestTimestamp},
	}})
	if s.must(err); ends.(*proto.ListOffsetsResponse).Partitions[0].Offset != 0 {
		t.Errorf("refused records were stored: %+v", ends)
	}
}

func TestKafkasFirstHandshakeAndItsRefusals(t *testing.T) {
	s := startSecured(t, func(o *Options) { o.TLSCert, o.TLSKey = "", "" })
	c := s.kafka(nobody)
	c.ask(0, &kmsg.SASLHandshakeRequest{Mechanism: auth.ScramSHA256})
	s.must(s.credentials("reader", everyPassword).LogIn(func(_ string, message []byte) ([]byte, error) {
		_, err := c.Write(append(binary.BigEndian.AppendUint32(nil, uint32(len(message))), message...))
		return c.readFrame(), err
	}))
	if c.ask(0, &kmsg.ListGroupsRequest{}) == nil {
		t.Error("a login by version 0 does not count")
	}
	s.contains(c.ask(1, &kmsg.SASLHandshakeRequest{Mechanism: auth.ScramSHA256}).(*kmsg.SASLHandshakeResponse).ErrorCode, "34")

	c = s.kafka(nobody)
	refusal := c.ask(1, &kmsg.SASLHandshakeRequest{Mechanism: auth.Plain}).(*kmsg.SASLHandshakeResponse)
	if s.contains(fmt.Sprint(refusal.ErrorCode, refusal.SupportedMechanisms), "33 [SCRAM-SHA-256 SCRAM-SHA-512]"); c.readFrame() != nil {
		t.Error("the connection stays open")
	}
	s.untilLogged("PLAIN sends the password itself")
}

func TestAFailedLoginNamesItsCauseAndNoSecret(t *testing.T) {
	s := startSecured(t, nil)
	try := func(c auth.Credentials) error {
		_, err := s.call(host.NewLink(s.loop.With(c), s.nodes[0].Address), &proto.MetadataRequest{})
		return err
	}
	s.contains(try(s.credentials(everyPassword, "reader")), "the user name or the password is wrong") // the two are swapped
	s.untilLogged(`"a login failed" node=1 user=""`)
	s.contains(try(auth.Credentials{}), "takes only TLS")
	s.ca = certtest.NewCA(t)
	s.contains(try(s.credentials("reader", everyPassword)), "certificate is not trusted: x509: certificate signed by unknown authority")

	plain, err := net.Dial("tcp", s.nodes[0].Address)
	s.must(err)
	defer plain.Close()
	kafkaCaller{plain, s}.send(0, 1, &kmsg.ApiVersionsRequest{})
	if answer, _ := io.ReadAll(plain); len(answer) == 0 || answer[0] != 0x15 {
		t.Errorf("a Kafka client in plain text gets % x, and no TLS alert", answer)
	}
}

func TestChangesToUsersAndCertificatesNeedNoRestart(t *testing.T) {
	s := startSecured(t, nil)
	link, kafka, dirs := s.link("reader"), s.kafka("reader"), &proto.DescribeLogDirsRequest{}
	verdict := func() proto.ErrorCode {
		response, err := s.call(link, dirs)
		return proto.StatusOf(err, pass).Code + denialIn(reflect.ValueOf(response))
	}
	s.contains(verdict(), noCluster.String())
	s.must(auth.EditUsers(s.plan.UsersFile, func(u *auth.Users) error {
		u.Find("reader").Grant(u.Find("watcher").Grants...)
		return nil
	}))
	s.until("the grant", func() bool { return verdict() == pass })
	s.must(auth.EditUsers(s.plan.UsersFile, func(u *auth.Users) error {
		u.Remove(u.Find("reader"))
		return nil
	}))
	s.until("the removal", func() bool { return verdict() == proto.AuthenticationFailed })
	if response := kafka.ask(0, &kmsg.ListGroupsRequest{}); response != nil {
		t.Errorf("a removed user gets %+v", response)
	}

	s.ca = certtest.NewCA(t)
	cert, key := s.ca.Issue(time.Hour, "127.0.0.1")
	s.must(os.Rename(cert, s.plan.TLSCert))
	s.must(os.Rename(key, s.plan.TLSKey))
	s.untilLogged("reloaded the certificate")
	s.create("under.the.new.certificate")
}
