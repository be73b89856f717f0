package auth

import (
	"crypto/hmac"
	"crypto/pbkdf2"
	"crypto/rand"
	"crypto/sha256"
	"crypto/sha512"
	"errors"
	"fmt"
	"hash"
)

// The SASL mechanisms.
const (
	ScramSHA256 = "SCRAM-SHA-256"
	ScramSHA512 = "SCRAM-SHA-512"
	Plain       = "PLAIN"
)

var hashes = map[string]func() hash.Hash{ScramSHA256: sha256.New, ScramSHA512: sha512.New}

const (
	// Kafka's clients take iteration counts in this range, and pay for them at each connection.
	minIterations = 4096
	maxIterations = 16384
	iterations    = 8192

	saltBytes = 24
)

// verifier is what SCRAM keeps of a password (RFC 5802). It is not enough to log in with.
type verifier struct {
	Salt       []byte `json:"salt"`
	Iterations int    `json:"iterations"`
	StoredKey  []byte `json:"stored_key"`
	ServerKey  []byte `json:"server_key"`
}

func newVerifier(mechanism, password string) verifier {
	return derive(mechanism, password, randomBytes(saltBytes), iterations)
}

// derive takes the password's bytes as they are, without SASLprep, as Kafka's clients do.
func derive(mechanism, password string, salt []byte, rounds int) verifier {
	h := hashes[mechanism]
	salted, _ := pbkdf2.Key(h, password, salt, rounds, h().Size()) // only the key's length could be wrong
	return verifier{salt, rounds, digest(h, sign(h, salted, "Client Key")), sign(h, salted, "Server Key")}
}

func (v verifier) check(mechanism string) error {
	size := hashes[mechanism]().Size()
	switch {
	case len(v.Salt) < 16 || len(v.Salt) > 64 || len(v.StoredKey) != size || len(v.ServerKey) != size:
		return errors.New("it is missing or incomplete")
	case v.Iterations < minIterations || v.Iterations > maxIterations:
		return fmt.Errorf("its iterations are not between %d and %d", minIterations, maxIterations)
	}
	return nil
}

func sign(h func() hash.Hash, key []byte, text string) []byte {
	mac := hmac.New(h, key)
	mac.Write([]byte(text))
	return mac.Sum(nil)
}

func digest(h func() hash.Hash, data []byte) []byte {
	sum := h()
	sum.Write(data)
	return sum.Sum(nil)
}

func randomBytes(n int) []byte {
	data := make([]byte, n)
	_, _ = rand.Read(data) // it never fails
	return data
}
