package kafka_test

import (
	"bytes"
	"context"
	"encoding/binary"
	"path/filepath"
	"reflect"
	"testing"

	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/fuzztest"
	"github.com/glasslog/glasslog/server/internal/auth"
	"github.com/glasslog/glasslog/server/internal/kafka"
)

// populate gives every list one item and every string a letter.
func populate(v reflect.Value) {
	switch v.Kind() {
	case reflect.Struct:
		for field, member := range v.Fields() {
			if field.IsExported() {
				populate(member)
			}
		}
	case reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 1, 1))
		populate(v.Index(0))
	case reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		populate(v.Elem())
	case reflect.String:
		v.SetString("t")
	default:
	}
}

// A request that is served gets a frame of the stated length, under its own correlation id,
// which a client can read.
func FuzzRequests(f *testing.F) {
	for key := range kmsg.Key(kmsg.MaxKey + 1) {
		request := key.Request()
		if request == nil {
			continue
		}
		populate(reflect.ValueOf(request).Elem())
		for version := range request.MaxVersion() + 1 {
			request.SetVersion(version)
			frame := new(kmsg.RequestFormatter).AppendRequest(nil, request, 7)
			if _, err := kafka.Parse(frame[4:]); err == nil {
				f.Add(frame[4:])
			}
		}
	}
	f.Fuzz(func(t *testing.T, frame []byte) {
		var response kafka.Response
		fuzztest.Within(t, 1000*len(frame), func() { response, _ = answerRefusing(frame) })
		if len(response) == 0 {
			return
		}
		var sent []byte
		for _, part := range response {
			sent = append(sent, part.Head...)
		}
		if int(binary.BigEndian.Uint32(sent)) != len(sent)-4 || !bytes.Equal(sent[4:8], frame[4:8]) {
			t.Fatalf("the response is framed as % x", sent)
		}
		key := kmsg.Key(binary.BigEndian.Uint16(frame))
		read, body := key.Response(), sent[8:]
		read.SetVersion(int16(binary.BigEndian.Uint16(frame[2:])))
		if key == kmsg.ApiVersions && proto.ErrorCode(binary.BigEndian.Uint16(body)) == proto.UnsupportedVersion {
			read.SetVersion(0)
		} else if read.IsFlexible() && key != kmsg.ApiVersions {
			body = body[1:]
		}
		if err := read.ReadFrom(body); err != nil {
			t.Fatalf("%s: % x cannot be read: %v", key.Name(), body, err)
		}
	})
}

// A connection that has yet to log in is given no principal by any three frames, when nobody has a password.
func FuzzLogin(f *testing.F) {
	frameOf := func(request kmsg.Request) []byte {
		return new(kmsg.RequestFormatter).AppendRequest(nil, request, 7)[4:]
	}
	first, final := []byte("n,,n=ann,r=a"), []byte("c=biws,r=a,p=")
	f.Add(frameOf(&kmsg.SASLHandshakeRequest{Mechanism: auth.ScramSHA256}), first, final)
	f.Add(frameOf(&kmsg.ApiVersionsRequest{Version: 3}), frameOf(&kmsg.SASLHandshakeRequest{Version: 1, Mechanism: auth.ScramSHA512}),
		frameOf(&kmsg.SASLAuthenticateRequest{Version: 2, SASLAuthBytes: first}))
	users := filepath.Join(f.TempDir(), "users.json")
	if err := auth.EditUsers(users, func(*auth.Users) error { return nil }); err != nil {
		f.Fatal(err)
	}
	authority, err := auth.Open(auth.Files{Users: users})
	if err != nil {
		f.Fatal(err)
	}
	f.Fuzz(func(t *testing.T, a, b, c []byte) {
		ctx, cancel := context.WithCancel(t.Context())
		cancel() // which spares it the wait after a failure
		login := &kafka.Login{Authority: authority}
		for _, frame := range [][]byte{a, b, c} {
			response, p, err := login.Step(ctx, frame)
			if p != nil || err == nil && len(response) == 0 {
				t.Fatalf("it gives %+v and %+v", p, response)
			} else if err != nil {
				return
			}
		}
	})
}
