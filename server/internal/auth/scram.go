package auth

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/subtle"
	"encoding/base64"
	"errors"
	"fmt"
	"strings"
)

// This is the server's side of SCRAM (RFC 5802). It is not left to the library that has the
// client's, which refuses the final nonce that librdkafka sent before 2.6.1.

const maxNonceBytes = 512

var errScram = errors.New("Authentication failed: the SCRAM message is malformed.")

// challenge is an exchange that awaits the client's proof.
type challenge struct {
	name        string
	header      string // the client's, which its final message repeats
	clientNonce string
	nonce       string
	transcript  string
}

// parseFirst reads the client's first message.
func parseFirst(message string) (*challenge, error) {
	fields := strings.SplitN(message, ",", 5)
	if len(fields) < 4 {
		return nil, errScram
	}
	if strings.HasPrefix(fields[0], "p=") {
		return nil, errors.New("Authentication failed: SCRAM channel binding is not supported.")
	}
	name, named := strings.CutPrefix(fields[2], "n=")
	nonce, fresh := strings.CutPrefix(fields[3], "r=")
	if fields[0] != "n" && fields[0] != "y" || !named || !fresh || nonce == "" || len(nonce) > maxNonceBytes {
		return nil, errScram
	}
	if fields[1] != "" && fields[1] != "a="+name {
		return nil, errOtherIdentity
	}
	// A name that needs SCRAM's escapes is no user's, so they are left as they are.
	header := fields[0] + "," + fields[1] + ","
	return &challenge{name: name, header: header, clientNonce: nonce, nonce: nonce + rand.Text(), transcript: message[len(header):]}, nil
}

// pose returns the server's first message.
func (c *challenge) pose(v verifier) string {
	message := fmt.Sprintf("r=%s,s=%s,i=%d", c.nonce, base64.StdEncoding.EncodeToString(v.Salt), v.Iterations)
	c.transcript += "," + message
	return message
}

// settle checks the client's final message, and returns the server's own proof.
func (c *challenge) settle(mechanism string, v verifier, message string) (string, error) {
	signed, encoded, _ := strings.Cut(message, ",p=")
	proof, err := base64.StdEncoding.DecodeString(encoded)
	fields := strings.SplitN(signed, ",", 3)
	h := hashes[mechanism]
	switch {
	case err != nil || len(proof) != h().Size() || len(fields) < 2:
		return "", errScram
	case fields[0] != "c="+base64.StdEncoding.EncodeToString([]byte(c.header)):
		return "", errScram
	case fields[1] != "r="+c.nonce && fields[1] != "r="+c.clientNonce+c.nonce:
		return "", errScram
	}
	transcript := c.transcript + "," + signed
	subtle.XORBytes(proof, proof, sign(h, v.StoredKey, transcript))
	if !hmac.Equal(digest(h, proof), v.StoredKey) {
		return "", errWrongPassword
	}
	return "v=" + base64.StdEncoding.EncodeToString(sign(h, v.ServerKey, transcript)), nil
}
