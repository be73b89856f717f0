package kafka

import (
	"context"
	"fmt"

	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/server/internal/auth"
	"github.com/glasslog/glasslog/server/internal/wire"
)

const unsupportedMechanism, illegalSASLState = 33, 34

// Login takes a connection's frames until it has logged in.
type Login struct {
	Authority *auth.Authority
	Remote    string
	// Exchange is nil until the client has named its mechanism.
	Exchange *auth.Login
	bare     bool // after version 0 of the handshake, SASL's messages are frames of their own
}

// Step answers one frame. The principal is nil until the last. After an error the connection is
// to be closed, once the response has been sent.
func (l *Login) Step(ctx context.Context, frame []byte) (Response, *auth.Principal, error) {
	if l.bare {
		reply, p, err := l.Exchange.Step(ctx, frame)
		if err != nil {
			return nil, nil, err
		}
		return Response{{Head: append(make([]byte, wire.PrefixSize), reply...)}}.sized(), p, nil
	}
	r, err := Parse(frame)
	switch {
	case err != nil:
		return nil, nil, err
	case r.api.key == kmsg.ApiVersions:
		response, err := r.Serve(nil)
		return response, nil, err
	case r.api.key == kmsg.SASLHandshake && l.Exchange == nil:
		response, err := l.handshake(r)
		return response, nil, err
	case r.api.key == kmsg.SASLAuthenticate && l.Exchange != nil:
		return l.authenticate(ctx, r)
	}
	return nil, nil, fmt.Errorf("%s came before a login; this node has users, so the client needs security.protocol=SASL_SSL or SASL_PLAINTEXT", r)
}

func (l *Login) handshake(r *Request) (Response, error) {
	message, err := r.decode()
	if err != nil {
		return nil, err
	}
	response := &kmsg.SASLHandshakeResponse{SupportedMechanisms: l.Authority.Mechanisms()}
	if l.Exchange, err = l.Authority.Begin(message.(*kmsg.SASLHandshakeRequest).Mechanism, l.Remote); err != nil {
		response.ErrorCode = unsupportedMechanism
	}
	l.bare = err == nil && r.version == 0
	return r.respond(response), err
}

func (l *Login) authenticate(ctx context.Context, r *Request) (Response, *auth.Principal, error) {
	request, err := r.decode()
	if err != nil {
		return nil, nil, err
	}
	reply, p, err := l.Exchange.Step(ctx, request.(*kmsg.SASLAuthenticateRequest).SASLAuthBytes)
	status := proto.StatusOf(err, proto.AuthenticationFailed)
	return r.respond(&kmsg.SASLAuthenticateResponse{ErrorCode: r.code(status), ErrorMessage: message(status), SASLAuthBytes: reply}), p, err
}

// lateHandshake and lateAuthenticate answer a connection that has logged in, or has no need to.
func lateHandshake(*exchange, *kmsg.SASLHandshakeRequest) *kmsg.SASLHandshakeResponse {
	return &kmsg.SASLHandshakeResponse{ErrorCode: illegalSASLState}
}

func lateAuthenticate(*exchange, *kmsg.SASLAuthenticateRequest) *kmsg.SASLAuthenticateResponse {
	return &kmsg.SASLAuthenticateResponse{ErrorCode: illegalSASLState, ErrorMessage: new("The connection has logged in already, or this node has no users.")}
}
