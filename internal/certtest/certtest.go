// Package certtest makes certificates for tests.
package certtest

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"net"
	"os"
	"path/filepath"
	"testing"
	"time"
)

// CA is a certificate authority of its own.
type CA struct {
	// File holds its certificate as PEM.
	File string

	t    testing.TB
	cert *x509.Certificate
	key  *ecdsa.PrivateKey
}

// NewCA returns one whose files last as long as the test.
func NewCA(t testing.TB) *CA {
	ca := &CA{t: t}
	template := &x509.Certificate{IsCA: true, BasicConstraintsValid: true, KeyUsage: x509.KeyUsageCertSign}
	ca.cert, ca.key = ca.sign(template, time.Hour)
	ca.File = ca.write("CERTIFICATE", ca.cert.Raw)
	return ca
}

// Issue writes a certificate for some host names or IP addresses, and its key. With a negative
// life it has expired.
func (ca *CA) Issue(life time.Duration, hosts ...string) (certFile, keyFile string) {
	template := &x509.Certificate{KeyUsage: x509.KeyUsageDigitalSignature, ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth}}
	for _, host := range hosts {
		if ip := net.ParseIP(host); ip != nil {
			template.IPAddresses = append(template.IPAddresses, ip)
		} else {
			template.DNSNames = append(template.DNSNames, host)
		}
	}
	cert, key := ca.sign(template, life)
	encoded, err := x509.MarshalPKCS8PrivateKey(key)
	ca.must(err)
	return ca.write("CERTIFICATE", cert.Raw), ca.write("PRIVATE KEY", encoded)
}

// Trust is for a client that trusts this CA alone.
func (ca *CA) Trust() *tls.Config {
	roots := x509.NewCertPool()
	roots.AddCert(ca.cert)
	return &tls.Config{RootCAs: roots}
}

func (ca *CA) sign(template *x509.Certificate, life time.Duration) (*x509.Certificate, *ecdsa.PrivateKey) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	ca.must(err)
	template.Subject = pkix.Name{CommonName: rand.Text()}
	template.NotBefore, template.NotAfter = time.Now().Add(-24*time.Hour), time.Now().Add(life)
	parent, signer := ca.cert, ca.key
	if parent == nil {
		parent, signer = template, key
	}
	raw, err := x509.CreateCertificate(rand.Reader, template, parent, &key.PublicKey, signer)
	ca.must(err)
	cert, err := x509.ParseCertificate(raw)
	ca.must(err)
	return cert, key
}

func (ca *CA) write(kind string, data []byte) string {
	path := filepath.Join(ca.t.TempDir(), "file.pem")
	ca.must(os.WriteFile(path, pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: data}), 0o600))
	return path
}

func (ca *CA) must(err error) {
	if err != nil {
		ca.t.Fatal(err)
	}
}
