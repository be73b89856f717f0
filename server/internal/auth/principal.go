package auth

import (
	"bytes"
	"context"
)

type role uint8

const (
	nobody  role = iota // has not logged in, and must
	someone             // a user
	anyone              // any client of a node that has no users
	peer                // has proved the cluster's secret, or there is none to prove
)

// Principal is who makes a request. A user's rights are looked up at each use, so they follow
// the users file.
type Principal struct {
	authority *Authority
	role      role
	name      string
	salt      []byte // of the password that the user logged in with
}

// Nobody has no rights on any node.
var Nobody = &Principal{authority: &Authority{}}

// Name is the user's, or "" for a caller who is not a user.
func (p *Principal) Name() string { return p.name }

// Nobody reports whether the caller has yet to log in.
func (p *Principal) Nobody() bool { return p.role == nobody }

// Current turns false once the user is removed or gets another password.
func (p *Principal) Current() bool { return p.role != someone || p.user() != nil }

// Can reports whether the caller has a right. The cluster's name is "".
func (p *Principal) Can(level Level, kind Kind, name string) bool {
	return p.grants().allow(level, kind, name)
}

// Sees reports whether the caller may know of a thing, its settings and its offsets.
func (p *Principal) Sees(kind Kind, name string) bool { return p.Can(see, kind, name) }

// Produces reports whether the caller may write to any topic at all.
func (p *Principal) Produces() bool { return p.grants().writeAnyTopic() }

// IsPeer reports whether the caller may make a node's requests.
func (p *Principal) IsPeer() bool { return p.role == peer }

func (p *Principal) user() *User {
	user := p.authority.users.Load().Find(p.name)
	if user == nil || !bytes.Equal(user.SHA256.Salt, p.salt) {
		return nil
	}
	return user
}

func (p *Principal) grants() grants {
	switch p.role {
	case anyone, peer:
		return allRights
	case someone:
		if user := p.user(); user != nil {
			return user.Grants
		}
	case nobody:
	}
	return nil
}

type contextKey struct{}

// With returns a context that carries the principal.
func With(ctx context.Context, p *Principal) context.Context {
	return context.WithValue(ctx, contextKey{}, p)
}

// From returns the principal of an HTTP request. Outside the guard that is nobody.
func From(ctx context.Context) *Principal {
	if p, ok := ctx.Value(contextKey{}).(*Principal); ok {
		return p
	}
	return Nobody
}
