package node

import (
	"bytes"
	"context"
	"crypto/tls"
	"encoding/binary"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/glasslog/glasslog/internal/certtest"
	"github.com/glasslog/glasslog/internal/core/config"
	"github.com/glasslog/glasslog/internal/core/host"
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/server/internal/auth"
	"github.com/glasslog/glasslog/server/internal/loop"
)

// This is the rig of the tests of security: a real node, and a caller of each protocol.

const (
	securedPatience = time.Minute
	everyPassword   = "correct horse battery"
	clusterSecret   = "the-secret-of-this-cluster"
	// nobody is the caller who does not log in.
	nobody = "nobody"
)

var grantsOf = map[string][]string{
	"reader":   {"read topic:shop.*", "read group:shop.*"},
	"writer":   {"write topic:shop.*", "write transactional-id:shop.*"},
	"watcher":  {"read cluster"},
	"outsider": {"admin topic:other.*", "admin group:other.*", "admin transactional-id:other.*"},
	"admin":    {"admin all"},
}

type secured struct {
	*Group
	t    *testing.T
	ca   *certtest.CA
	loop *loop.Loop

	mutex sync.Mutex
	log   bytes.Buffer
}

// bareCourse stands for the course, whose files the console only links to.
type bareCourse struct{}

func (bareCourse) ServeHTTP(http.ResponseWriter, *http.Request) {}
func (bareCourse) Asset(name string) string                     { return "/" + name }
func (bareCourse) Lesson(id, _ string) (address, title string)  { return "/" + id, id }

// startSecured starts a node with TLS, users and a secret, but for what adjust takes away.
func startSecured(t *testing.T, adjust func(*Options)) *secured {
	t.Parallel()
	s, dir := &secured{t: t, ca: certtest.NewCA(t), loop: loop.New(loop.Options{})}, t.TempDir()
	options := Options{
		DataDir: filepath.Join(dir, "data"), Listen: "127.0.0.1:0", HTTP: "127.0.0.1:0",
		UsersFile: filepath.Join(dir, "users.json"), ClusterSecretFile: filepath.Join(dir, "secret"),
		Config: map[string]string{"durability": "kafka", "offsets.topic.num.partitions": "1", "transaction.state.log.num.partitions": "1"},
		Logger: slog.New(slog.NewTextHandler(s, &slog.HandlerOptions{Level: slog.LevelDebug})),
	}
	options.TLSCert, options.TLSKey = s.ca.Issue(30*24*time.Hour, "127.0.0.1", "node.test")
	s.must(os.WriteFile(options.ClusterSecretFile, []byte(clusterSecret), 0o600))
	s.must(auth.EditUsers(options.UsersFile, func(users *auth.Users) error {
		for name, texts := range grantsOf {
			user, err := users.Add(name, everyPassword)
			s.must(err)
			user.Grants = make([]auth.Grant, len(texts))
			for i, text := range texts {
				s.must(user.Grants[i].UnmarshalText([]byte(text)))
			}
		}
		return nil
	}))
	if adjust != nil {
		adjust(&options)
	}
	ctx, cancel := context.WithTimeout(t.Context(), securedPatience)
	defer cancel()
	var err error
	s.Group, err = Start(ctx, options, bareCourse{})
	s.must(err)
	t.Cleanup(func() {
		s.loop.Close()
		s.must(s.Kill())
		if log := s.logged(); strings.Contains(log, everyPassword) || strings.Contains(log, clusterSecret) {
			t.Errorf("a secret is in the log:\n%s", log)
		}
	})
	s.must(s.WaitReady(ctx))
	return s
}

func (s *secured) Write(line []byte) (int, error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.log.Write(line)
}

func (s *secured) logged() string {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.log.String()
}

func (s *secured) must(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

func (s *secured) until(what string, holds func() bool) {
	s.t.Helper()
	poll := time.NewTicker(10 * time.Millisecond)
	defer poll.Stop()
	for deadline := time.Now().Add(securedPatience); !holds(); <-poll.C {
		if time.Now().After(deadline) {
			s.t.Fatalf("gave up waiting for %s; the log:\n%s", what, s.logged())
		}
	}
}

func (s *secured) untilLogged(text string) {
	s.t.Helper()
	s.until(text, func() bool { return strings.Contains(s.logged(), text) })
}

func (s *secured) credentials(user, password string) auth.Credentials {
	settings := config.Values{
		"security.protocol": "PLAINTEXT", "ssl.ca.location": s.ca.File,
		"sasl.mechanism": auth.ScramSHA256, "sasl.username": user, "sasl.password": password,
	}
	if s.plan.TLSCert != "" {
		settings["security.protocol"] = "SSL"
	}
	if user != nobody {
		settings["security.protocol"] = "SASL_" + settings["security.protocol"]
	}
	c, _, err := auth.ClientCredentials(settings)
	s.must(err)
	return c
}

// link speaks the msgpack protocol.
func (s *secured) link(user string) *host.Link {
	return host.NewLink(s.loop.With(s.credentials(user, everyPassword)), s.nodes[0].Address)
}

func (s *secured) call(link *host.Link, request proto.Request) (response proto.Response, err error) {
	s.must(s.loop.Await(func(_ host.Env, finish func()) {
		link.Call(request, securedPatience, func(r proto.Response, e error) {
			response, err = r, e
			finish()
		})
	}))
	return response, err
}

func (s *secured) create(topics ...string) {
	s.t.Helper()
	admin := s.link("admin")
	for _, topic := range topics {
		response, err := s.call(admin, &proto.CreateTopicsRequest{Topics: []proto.NewTopic{{Name: topic}}})
		s.must(err)
		s.must(response.(*proto.CreateTopicsResponse).Topics[0].Err())
	}
}

// kafkaCaller speaks Kafka's protocol.
type kafkaCaller struct {
	net.Conn
	s *secured
}

func (s *secured) kafka(user string) kafkaCaller {
	s.t.Helper()
	socket, err := net.Dial("tcp", s.nodes[0].Address)
	s.must(err)
	s.t.Cleanup(func() { socket.Close() })
	s.must(socket.SetDeadline(time.Now().Add(securedPatience)))
	c, credentials := kafkaCaller{socket, s}, s.credentials(user, everyPassword)
	if config := credentials.TLS("127.0.0.1"); config != nil {
		c.Conn = tls.Client(socket, config)
	}
	if user != nobody {
		c.ask(1, &kmsg.SASLHandshakeRequest{Mechanism: auth.ScramSHA256})
		s.must(credentials.LogIn(func(_ string, message []byte) ([]byte, error) {
			return c.ask(2, &kmsg.SASLAuthenticateRequest{SASLAuthBytes: message}).(*kmsg.SASLAuthenticateResponse).SASLAuthBytes, nil
		}))
	}
	return c
}

// readFrame gives nil if the node has closed the connection.
func (c kafkaCaller) readFrame() []byte {
	var size uint32
	err := binary.Read(c, binary.BigEndian, &size)
	if os.IsTimeout(err) {
		c.s.must(err)
	} else if err != nil {
		return nil
	}
	frame := make([]byte, size)
	_, err = io.ReadFull(c, frame)
	c.s.must(err)
	return frame
}

func (c kafkaCaller) send(version int16, correlation int32, request kmsg.Request) {
	request.SetVersion(version)
	_, err := c.Write(kmsg.NewRequestFormatter().AppendRequest(nil, request, correlation))
	c.s.must(err)
}

// ask gives nil if the node closes the connection.
func (c kafkaCaller) ask(version int16, request kmsg.Request) kmsg.Response {
	c.send(version, 1, request)
	frame, response := c.readFrame(), request.ResponseKind()
	if frame == nil {
		return nil
	}
	if frame = frame[4:]; response.IsFlexible() && request.Key() != kmsg.ApiVersions.Int16() {
		frame = frame[1:]
	}
	c.s.must(response.ReadFrom(frame))
	return response
}

// denialIn finds a refusal for want of a login or a right, anywhere in a response of either protocol.
func denialIn(v reflect.Value) proto.ErrorCode {
	switch v.Kind() {
	case reflect.Pointer:
		return denialIn(v.Elem())
	case reflect.Slice:
		for _, item := range v.Seq2() {
			if code := denialIn(item); code != proto.NoError {
				return code
			}
		}
	case reflect.Struct:
		for field, value := range v.Fields() {
			code := denialIn(value)
			if field.Name == "ErrorCode" || field.Name == "Code" {
				code = proto.ErrorCode(value.Int())
			}
			if strings.Contains(code.String(), "_AUTH") {
				return code
			}
		}
	default:
	}
	return proto.NoError
}

func (s *secured) contains(got any, want string) {
	s.t.Helper()
	if !strings.Contains(fmt.Sprint(got), want) {
		s.t.Errorf("got %v, want %q", got, want)
	}
}
