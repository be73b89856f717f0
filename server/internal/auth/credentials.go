package auth

import (
	"crypto/tls"
	"errors"
	"fmt"
	"regexp"
	"strconv"

	"github.com/xdg-go/scram"
)

// Credentials are what a connection is made with. The zero value is plain TCP and no login.
type Credentials struct {
	trust                     func() *trust // nil without TLS
	mechanism, name, password string
}

// NodeCredentials are for a node's connections to its peers.
func (a *Authority) NodeCredentials() Credentials { return a.credentials("") }

// Credentials let a node make requests for the principal, with no more than its rights.
func (p *Principal) Credentials() Credentials {
	c := p.authority.credentials(p.name)
	if p.role != someone {
		c.mechanism, c.name, c.password = "", "", ""
	}
	return c
}

func (a *Authority) credentials(user string) (c Credentials) {
	if a.secret != "" {
		c = Credentials{mechanism: ScramSHA256, name: nodeName + user, password: a.secret}
	}
	if a.identity != nil {
		c.trust = func() *trust {
			k := a.identity.current.Load()
			return &trust{roots: k.roots, own: k.own.Leaf}
		}
	}
	return c
}

// Format keeps the password out of whatever prints the credentials.
func (c Credentials) Format(w fmt.State, _ rune) { fmt.Fprintf(w, "credentials of %q", c.name) }

// TLS is for a connection to a host. It is nil if there is to be none.
func (c Credentials) TLS(host string) *tls.Config {
	if c.trust == nil {
		return nil
	}
	return c.trust().config(host)
}

var iterationCount = regexp.MustCompile(`^r=[^,]*,s=[^,]*,i=(\d+)(,|$)`)

// LogIn runs the client's side of a login, if there is to be one. exchange sends a message and
// returns the node's reply. Under SCRAM, the node must prove in turn that it knows the password.
func (c Credentials) LogIn(exchange func(mechanism string, message []byte) ([]byte, error)) error {
	switch c.mechanism {
	case "":
		return nil
	case Plain:
		_, err := exchange(Plain, []byte("\x00"+c.name+"\x00"+c.password))
		return err
	}
	client, err := scram.HashGeneratorFcn(hashes[c.mechanism]).NewClientUnprepped(c.name, c.password, "")
	if err != nil {
		return err
	}
	conversation := client.WithMinIterations(minIterations).NewConversation()
	var reply []byte
	for round := range 2 {
		if round == 1 && !affordable(reply) {
			return errImpostor
		}
		message, err := conversation.Step(string(reply))
		if err != nil {
			return errImpostor
		}
		if reply, err = exchange(c.mechanism, []byte(message)); err != nil {
			return err
		}
	}
	if _, err := conversation.Step(string(reply)); err != nil || !conversation.Valid() {
		return errImpostor
	}
	return nil
}

var errImpostor = errors.New("Authentication failed: the other end did not prove that it is a node of this cluster.")

// affordable bounds the hashing that a challenge asks for, which the library does not.
func affordable(challenge []byte) bool {
	match := iterationCount.FindSubmatch(challenge)
	if match == nil {
		return false
	}
	count, err := strconv.Atoi(string(match[1]))
	return err == nil && count <= maxIterations
}
