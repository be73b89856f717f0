package transport

import (
	"bytes"
	"crypto/tls"
	"io"
	"net"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"
	"time"

	"github.com/glasslog/glasslog/internal/certtest"
	"github.com/glasslog/glasslog/internal/core/disk"
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/server/internal/auth"
	"github.com/glasslog/glasslog/server/internal/osdisk"
	"github.com/glasslog/glasslog/server/internal/wire"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// withUsers has the admin ann, and TLS unless ca is nil.
func withUsers(t *testing.T, ca *certtest.CA) *auth.Authority {
	files := auth.Files{Users: filepath.Join(t.TempDir(), "users.json")}
	must(t, auth.EditUsers(files.Users, func(users *auth.Users) error {
		ann, err := users.Add("ann", "ann's password")
		must(t, err)
		grant, err := auth.ParseGrant(auth.Admin, "all")
		ann.Grant(grant)
		return err
	}))
	if ca != nil {
		files.Cert, files.Key = ca.Issue(time.Hour, "127.0.0.1")
	}
	authority, err := auth.Open(files)
	must(t, err)
	return authority
}

// logIn connects as the given credentials say.
func (r *rig) logIn(credentials auth.Credentials) *peer {
	r.Helper()
	p := r.connect("")
	if config := credentials.TLS("127.0.0.1"); config != nil {
		p.Conn = tls.Client(p.Conn, config)
		p.frames = newFrameReader(p.Conn, wire.MaxResponseBytes, patience)
	}
	p.write([]byte(hello))
	must(r.T, (&Outbound{Credentials: credentials}).logIn(p.frames, &frameWriter{socket: p.Conn, stall: patience}))
	return p
}

func (r *rig) ann() auth.Credentials {
	p, _, err := r.server.Authority.Password(r.Context(), "", "ann", "ann's password")
	must(r.T, err)
	return p.Credentials()
}

func (r *rig) expectServed(p *peer, request proto.Request) {
	r.Helper()
	p.send(7, request)
	receive(r, r.calls).Reply(request.API().NewResponse())
	frame := p.next()
	must(r.T, frame.Refusal())
}

func TestFramesAreSmallUntilTheLogin(t *testing.T) {
	r := newRigUnder(t, withUsers(t, nil), nil)
	large := &proto.ProduceRequest{Acks: proto.AcksAll, Partitions: []proto.ProducePartition{{Batch: make([]byte, 17<<10)}}}
	stranger := r.connect(hello)
	stranger.send(1, large)
	stranger.expectFarewell("above the limit of 16384")
	r.connect("\x00\x00\x40\x01").expectEnd() // in Kafka's protocol
	r.expectServed(r.logIn(r.ann()), large)
}

func TestOnlyAStrangerRunsOutOfTime(t *testing.T) {
	r := newRigUnder(t, withUsers(t, nil), func(l *Limits) { l.Login = 2 * time.Second })
	user, stranger := r.logIn(r.ann()), r.connect(hello)
	stranger.send(1, &proto.MetadataRequest{})
	frame := stranger.next()
	contains(t, frame.Refusal(), "log in first")
	stranger.expectFarewell("did not log in within 2s")
	r.expectServed(user, &proto.MetadataRequest{})
}

func TestStrangersMakeWayForThoseWhoLogIn(t *testing.T) {
	r := newRigUnder(t, withUsers(t, nil), func(l *Limits) { l.Strangers = 1 })
	user, stranger := r.logIn(r.ann()), r.connect(hello)
	stranger.send(1, &proto.MetadataRequest{})
	stranger.next()
	later := r.logIn(r.ann())
	stranger.expectEnd()
	r.expectServed(user, &proto.MetadataRequest{})
	r.expectServed(later, &proto.MetadataRequest{})
}

func TestAFullNodeLetsInOnlyWhoProvesTheSecret(t *testing.T) {
	r := newRigUnder(t, withUsers(t, nil), func(l *Limits) { l.Connections, l.Trial = 1, patience })
	r.logIn(r.ann())
	r.expectServed(r.logIn(r.server.Authority.NodeCredentials()), &proto.ReplicaFetchRequest{})
	user := r.logIn(r.ann())
	user.send(1, &proto.ReplicaFetchRequest{})
	user.expectFarewell("limit of 1 connections")
}

// This is the exchange that docs/security.md gives for a script.
func TestALoginByPlainIsOneRequest(t *testing.T) {
	ca := certtest.NewCA(t)
	r := newRigUnder(t, withUsers(t, ca), nil)
	encrypted, _, err := auth.ClientCredentials(map[string]string{"security.protocol": "SSL", "ssl.ca.location": ca.File})
	must(t, err)
	attempt := func(p *peer, password string) *wire.LoginResponse {
		request := &wire.LoginRequest{Mechanism: "PLAIN", Data: []byte("\x00ann\x00" + password)}
		p.send(1, request)
		frame := p.next()
		response, err := frame.Response(request)
		must(t, err)
		return response.(*wire.LoginResponse)
	}
	right, wrong := r.logIn(encrypted), r.logIn(encrypted)
	if response := attempt(right, "ann's password"); !response.Done {
		t.Fatalf("the response is %+v", response)
	}
	r.expectServed(right, &proto.MetadataRequest{})
	contains(t, attempt(right, "ann's password").Err(), "logged in already")
	contains(t, attempt(wrong, "a guess").Err(), "password is wrong")
	wrong.expectEnd()
}

// watchedFile notes whether it is asked to send itself straight to a socket.
type watchedFile struct {
	disk.File
	direct *atomic.Bool
}

func (f watchedFile) SendTo(w io.Writer, pos int64, n int) error {
	_, direct := w.(*net.TCPConn)
	f.direct.Store(direct)
	return f.File.(rangeSender).SendTo(w, pos, n)
}

func TestSendfileServesUsersUnlessUnderTLS(t *testing.T) {
	dir, content := t.TempDir(), bytes.Repeat([]byte("0123456789"), chunkBytes/4)
	must(t, os.WriteFile(filepath.Join(dir, "segment"), content, 0o600))
	files, err := osdisk.Open(dir)
	must(t, err)
	file, err := files.Open("segment")
	must(t, err)
	defer file.Close()
	for _, ca := range []*certtest.CA{nil, certtest.NewCA(t)} {
		r, watched := newRigUnder(t, withUsers(t, ca), nil), watchedFile{file, new(atomic.Bool)}
		p, request := r.logIn(r.ann()), &proto.FetchRequest{Partitions: make([]proto.FetchPartition, 2)}
		p.send(1, request)
		receive(t, r.calls).Reply(&proto.FetchResponse{Partitions: []proto.FetchResult{
			{Batches: proto.Batches{Span: disk.Span{File: watched, Len: len(content)}}}, {Batches: proto.Batches{Bytes: content}},
		}})
		frame := p.next()
		response, err := frame.Response(request)
		must(t, err)
		for _, result := range response.(*proto.FetchResponse).Partitions {
			if !bytes.Equal(result.Batches.Bytes, content) || watched.direct.Load() != (ca == nil) {
				t.Errorf("TLS is %v: %d bytes came, and sendfile is %v", ca != nil, result.Batches.Len(), watched.direct.Load())
			}
		}
	}
}
