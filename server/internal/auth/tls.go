package auth

import (
	"bytes"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"sync/atomic"
	"time"
)

const maxPEMBytes = 4 << 20

// identity is a node's certificate, and what it checks its peers' against.
type identity struct {
	Files
	files   *watched
	current atomic.Pointer[keys]
}

type keys struct {
	own   tls.Certificate
	roots *x509.CertPool // nil for the system's
}

func openIdentity(files Files) (*identity, error) {
	switch {
	case files.Cert == "" && files.Key == "" && files.CA == "":
		return nil, nil
	case files.Cert == "" || files.Key == "":
		return nil, errors.New("TLS needs both --tls-cert and --tls-key")
	}
	id := &identity{Files: files, files: watch(files.Cert, files.Key, files.CA)}
	return id, id.load()
}

func (id *identity) load() error {
	cert, err := readPEM(id.Cert)
	if err != nil {
		return fmt.Errorf("--tls-cert: %w", err)
	}
	key, err := readPEM(id.Key)
	if err != nil {
		return fmt.Errorf("--tls-key: %w", err)
	}
	if bytes.Contains(key, []byte("ENCRYPTED")) {
		return fmt.Errorf("--tls-key: %s has a passphrase; `openssl pkey` writes a copy without one", id.Key)
	}
	k := &keys{}
	if k.own, err = tls.X509KeyPair(cert, key); err != nil {
		return fmt.Errorf("--tls-cert %s with --tls-key %s: %w", id.Cert, id.Key, err)
	}
	if id.CA != "" {
		if k.roots, err = readRoots(id.CA); err != nil {
			return fmt.Errorf("--tls-ca: %w", err)
		}
	}
	id.current.Store(k)
	return nil
}

func readPEM(path string) ([]byte, error) {
	data, err := readFile(path, maxPEMBytes)
	if err != nil {
		return nil, err
	}
	return decodeText(data)
}

func readRoots(path string) (*x509.CertPool, error) {
	data, err := readPEM(path)
	if err != nil {
		return nil, err
	}
	roots := x509.NewCertPool()
	if !roots.AppendCertsFromPEM(data) {
		return nil, fmt.Errorf("%s holds no certificate in PEM form", path)
	}
	return roots, nil
}

// ServerTLS is for a node's listeners. It is nil without a certificate.
func (a *Authority) ServerTLS() *tls.Config {
	if a.identity == nil {
		return nil
	}
	return &tls.Config{GetCertificate: func(*tls.ClientHelloInfo) (*tls.Certificate, error) { return &a.identity.current.Load().own, nil }}
}

// Certifies reports whether the node has a certificate that names a host.
func (a *Authority) Certifies(host string) bool {
	return a.identity != nil && a.identity.current.Load().own.Leaf.VerifyHostname(host) == nil
}

// Expiry is when the node's certificate runs out. It is zero without one.
func (a *Authority) Expiry() time.Time {
	if a.identity == nil {
		return time.Time{}
	}
	return a.identity.current.Load().own.Leaf.NotAfter
}

// trust is how the maker of a connection checks the other end.
type trust struct {
	roots *x509.CertPool
	// anyHost accepts a certificate that the roots vouch for, whichever host it names.
	anyHost bool
	// own is accepted under any name, since the other end proves that it has this node's key. So
	// a node reaches itself at 127.0.0.1, and a cluster can share one self-signed certificate.
	own *x509.Certificate
}

func (t *trust) config(host string) *tls.Config {
	return &tls.Config{
		ServerName:         host,
		InsecureSkipVerify: true, // VerifyConnection does it all
		VerifyConnection:   func(state tls.ConnectionState) error { return t.verify(host, state.PeerCertificates) },
	}
}

func (t *trust) verify(host string, chain []*x509.Certificate) error {
	if t.own != nil && t.own.Equal(chain[0]) {
		return nil
	}
	options := x509.VerifyOptions{Roots: t.roots, Intermediates: x509.NewCertPool()}
	if !t.anyHost {
		if options.DNSName = host; host == "" {
			options.DNSName = "localhost" // which is what an address without a host reaches
		}
	}
	for _, intermediate := range chain[1:] {
		options.Intermediates.AddCert(intermediate)
	}
	if _, err := chain[0].Verify(options); err != nil {
		return &tls.CertificateVerificationError{UnverifiedCertificates: chain, Err: err}
	}
	return nil
}
