package auth

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// A node logs in by SCRAM-SHA-256 under nodeName, with the cluster's secret as its password. If a
// user's name follows, it acts for that user of its console, with that user's rights.
const nodeName = "node:"

var (
	// errWrongPassword does not say which of the two is wrong, so that names cannot be tried out.
	errWrongPassword = errors.New("Authentication failed: the user name or the password is wrong.")
	// errNoUsers is the answer to a user's login where there is nothing to log in to.
	errNoUsers = errors.New("Authentication failed: this node has no users, so connect without SASL.")

	errWrongSecret   = errors.New("Authentication failed: the two nodes have different cluster secrets.")
	errNoSecret      = errors.New("Authentication failed: this node was started without --cluster-secret-file.")
	errOtherIdentity = errors.New("Authentication failed: the authorization id must be the user's own name, or empty.")
)

// Mechanisms lists what a user can log in with.
func (a *Authority) Mechanisms() []string {
	if a.identity == nil {
		return []string{ScramSHA256, ScramSHA512}
	}
	return []string{ScramSHA256, ScramSHA512, Plain}
}

// Login is one SASL exchange. It cannot go on after an error, or once it has given a principal.
type Login struct {
	authority *Authority
	source    string
	mechanism string
	challenge *challenge
	verifier  verifier
	user      *User // nil if the name is nobody's
}

// Begin starts the login of the caller at a remote address.
func (a *Authority) Begin(mechanism, remote string) (*Login, error) {
	switch offered := a.Mechanisms(); {
	case slices.Contains(offered, mechanism):
		return &Login{authority: a, source: Source(remote), mechanism: mechanism}, nil
	case mechanism == Plain:
		return nil, errors.New("Authentication failed: PLAIN sends the password itself, so it needs TLS. Use SCRAM-SHA-512 or SCRAM-SHA-256.")
	default:
		return nil, fmt.Errorf("Authentication failed: the mechanism must be one of %s.", strings.Join(offered, ", "))
	}
}

// User is the name that the caller gave, if it is a user's, for the log. l may be nil.
func (l *Login) User() string {
	if l == nil || l.user == nil {
		return ""
	}
	return l.user.Name
}

// Step takes the caller's next message and returns the reply. The principal is nil until the
// last one. It may wait, for as long as ctx lets it.
func (l *Login) Step(ctx context.Context, message []byte) (reply []byte, p *Principal, err error) {
	var text string
	switch {
	case l.mechanism == Plain:
		p, err = l.plain(ctx, string(message))
	case l.challenge == nil:
		text, err = l.pose(string(message))
	case strings.HasPrefix(l.challenge.name, nodeName):
		text, p, err = l.settleNode(ctx, string(message))
	default:
		err = l.authority.pace.guess(ctx, l.source, l.challenge.name, func() (err error) {
			text, err = l.challenge.settle(l.mechanism, l.verifier, string(message))
			return err
		})
		p = l.principal()
	}
	if err != nil {
		l.authority.failedLogins.Add(1)
		return nil, nil, err
	}
	return []byte(text), p, nil
}

// Password logs in a caller that has sent the password itself. user is as Login.User.
func (a *Authority) Password(ctx context.Context, remote, name, password string) (p *Principal, user string, err error) {
	l := &Login{authority: a, source: Source(remote), mechanism: Plain}
	_, p, err = l.Step(ctx, []byte("\x00"+name+"\x00"+password))
	return p, l.User(), err
}

// plain is RFC 4616.
func (l *Login) plain(ctx context.Context, message string) (*Principal, error) {
	fields := strings.SplitN(message, "\x00", 3)
	if len(fields) < 3 {
		return nil, errors.New("Authentication failed: the PLAIN message is malformed.")
	}
	as, name, password := fields[0], fields[1], fields[2]
	if as != "" && as != name {
		return nil, errOtherIdentity
	}
	if err := l.find(ScramSHA256, name); err != nil {
		return nil, err
	}
	pace, v := &l.authority.pace, l.verifier
	err := pace.guess(ctx, l.source, name, func() error {
		return pace.hash(ctx, l.source, func() error {
			// HMAC pads its key with zeros, so they would otherwise go unnoticed at a password's end.
			if !hmac.Equal(derive(ScramSHA256, password, v.Salt, v.Iterations).StoredKey, v.StoredKey) || strings.Contains(password, "\x00") {
				return errWrongPassword
			}
			return nil
		})
	})
	return l.principal(), err
}

// find looks a name up. One that is nobody's gets a verifier that no password matches.
func (l *Login) find(mechanism, name string) error {
	if !l.authority.HasUsers() {
		return errNoUsers
	}
	users := l.authority.users.Load()
	l.verifier = verifier{Salt: sign(sha256.New, users.DecoyKey, mechanism+name)[:saltBytes], Iterations: iterations}
	if l.user = users.Find(name); l.user != nil {
		l.verifier = l.user.verifier(mechanism)
	}
	return nil
}

func (l *Login) pose(message string) (reply string, err error) {
	if l.challenge, err = parseFirst(message); err != nil {
		return "", err
	}
	switch {
	case !strings.HasPrefix(l.challenge.name, nodeName):
		err = l.find(l.mechanism, l.challenge.name)
	case l.authority.secret == "":
		err = errNoSecret
	default:
		l.verifier = l.authority.nodes
	}
	if err != nil {
		return "", err
	}
	return l.challenge.pose(l.verifier), nil
}

// settleNode waits in no line, so that nobody can keep the nodes apart. The secret is too long to guess.
func (l *Login) settleNode(ctx context.Context, message string) (string, *Principal, error) {
	reply, err := l.challenge.settle(l.mechanism, l.verifier, message)
	if err != nil {
		linger(ctx)
		return "", nil, errWrongSecret
	}
	name := strings.TrimPrefix(l.challenge.name, nodeName)
	if name == "" {
		return reply, &Principal{authority: l.authority, role: peer}, nil
	}
	if err := l.find(l.mechanism, name); err != nil || l.user == nil {
		return "", nil, fmt.Errorf("Authentication failed: this node's users file lacks the user %s.", name)
	}
	return reply, l.principal(), nil
}

func (l *Login) principal() *Principal {
	if l.user == nil {
		return nil
	}
	return &Principal{authority: l.authority, role: someone, name: l.user.Name, salt: l.user.SHA256.Salt}
}
