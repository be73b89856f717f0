package auth

import (
	"crypto/tls"
	"fmt"
	"io"
	"net"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/glasslog/glasslog/internal/certtest"
	"github.com/glasslog/glasslog/internal/properties"
)

const jaas = "sasl.jaas.config=org.apache.kafka.common.security.scram.ScramLoginModule required "

func fromFile(t *testing.T, text string) (Credentials, error) {
	values, err := properties.Parse([]byte(text + "\nacks=1"))
	must(t, err)
	c, rest, err := ClientCredentials(values)
	if _, kept := rest["sasl.jaas.config"]; err == nil && (rest["acks"] != "1" || kept) {
		t.Errorf("the other settings are %v", rest)
	}
	return c, err
}

func TestLoginSettingsAsPeopleWriteThem(t *testing.T) {
	for text, want := range map[string]string{
		jaas + `username="ann" password="pass; word=1";`:                       "pass; word=1",
		jaas + "\\\r\n  password = 'it\"s' \\\r\n  username = ann ;  \r\n":     `it"s`,
		jaas + `username="ann" password="a\\"b\\\\c" tokenauth="false"`:        `a"b\c`,
		"sasl.jaas.config=PlainLoginModule REQUIRED username=ann password=口令;": "口令",
		"sasl.username = ann \nsasl.password = open sesame ":                   "open sesame",
	} {
		c, err := fromFile(t, "\uFEFFsecurity.protocol = sasl_plaintext \r\nsasl.mechanism=scram-sha-512\r\n"+text)
		if err != nil || c.mechanism != ScramSHA512 || c.name != "ann" || c.password != want || c.TLS("host") != nil {
			t.Errorf("%s gives %s, %s and %q, with %v", text, c.mechanism, c.name, c.password, err)
		}
	}
}

func TestMistakesInSettingsAreNamedWithoutThePassword(t *testing.T) {
	const sasl = "security.protocol=SASL_SSL\nsasl.mechanism=SCRAM-SHA-256\n"
	for text, want := range map[string]string{
		"security.protocol=TLS":                                                                           "must be one of",
		"security.protocol=SASL_SSL\nsasl.password=hunter22":                                              "needs sasl.mechanism",
		"security.protocol=SASL_SSL\nsasl.mechanism=GSSAPI":                                               "SCRAM-SHA-512",
		sasl + "sasl.password=hunter22":                                                                   "needs a user name and a password",
		sasl + jaas + `username="ann" password="hunter22`:                                                 "expected org.apache",
		sasl + jaas + "\nusername=\"ann\"\npassword=\"hunter22\"":                                         "on one line",
		sasl + jaas + "username=a password=b;\nsasl.password=hunter22":                                    "not both",
		sasl + "ssl.truststore.type=JKS":                                                                  "only PEM",
		sasl + "ssl.truststore.location=/no/such.pem":                                                     "ssl.truststore.location: open /no/such.pem",
		sasl + "ssl.ca.location=" + write(t, "hunter22"):                                                  "no certificate in PEM form",
		"security.protocol=SASL_PLAINTEXT\nsasl.mechanism=PLAIN\nsasl.username=a\nsasl.password=hunter22": "needs security.protocol=SASL_SSL",
	} {
		_, err := fromFile(t, text)
		if contains(t, err, want); strings.Contains(fmt.Sprint(err), "hunter22") {
			t.Errorf("the password is in %q", err)
		}
	}
}

func handshake(a *Authority, c Credentials, host string) error {
	listener, err := tls.Listen("tcp", "127.0.0.1:0", a.ServerTLS())
	if err != nil {
		return err
	}
	defer listener.Close()
	go func() {
		if conn, err := listener.Accept(); err == nil {
			_, _ = io.Copy(io.Discard, conn) // the client's error is the one of interest
			conn.Close()
		}
	}()
	socket, err := net.Dial("tcp", listener.Addr().String())
	if err != nil {
		return err
	}
	defer socket.Close()
	return tls.Client(socket, c.TLS(host)).Handshake()
}

func TestWhichCertificatesAreTrusted(t *testing.T) {
	ca := certtest.NewCA(t)
	node := func(ca *certtest.CA, life time.Duration, trusted string) *Authority {
		cert, key := ca.Issue(life, "a.test")
		return open(t, Files{Cert: cert, Key: key, CA: trusted})
	}
	good, expired, foreign := node(ca, time.Hour, ca.File), node(ca, -time.Hour, ""), node(certtest.NewCA(t), time.Hour, "")
	client := func(text string) Credentials {
		c, err := fromFile(t, "security.protocol=SSL\n"+text)
		must(t, err)
		return c
	}
	text, err := os.ReadFile(ca.File)
	must(t, err)
	usual := client("ssl.truststore.type=pem\nssl.truststore.location=" + ca.File)
	anyHost := client("ssl.endpoint.identification.algorithm=\nssl.ca.location=" + ca.File)
	inline := client("ssl.truststore.certificates=" + strings.ReplaceAll(strings.TrimSpace(string(text)), "\n", " \\\n  "))
	for i, c := range []struct {
		node       *Authority
		caller     Credentials
		host, want string
	}{
		{good, usual, "a.test", "<nil>"},
		{good, inline, "a.test", "<nil>"},
		{good, anyHost, "b.test", "<nil>"},
		{good, usual, "b.test", "valid for a.test, not b.test"},
		{good, usual, "", "not localhost"},
		{good, client(""), "a.test", "unknown authority"},
		{expired, usual, "a.test", "expired"},
		{foreign, anyHost, "a.test", "unknown authority"},
		{node(ca, time.Hour, ""), good.NodeCredentials(), "a.test", "<nil>"},
		{node(ca, time.Hour, ""), good.NodeCredentials(), "127.0.0.1", "cannot validate certificate for 127.0.0.1"},
		{foreign, good.NodeCredentials(), "a.test", "unknown authority"},
		{foreign, foreign.NodeCredentials(), "127.0.0.1", "<nil>"},
	} {
		if err := handshake(c.node, c.caller, c.host); !strings.Contains(fmt.Sprint(err), c.want) {
			t.Errorf("row %d: got %v, want %s", i, err, c.want)
		}
	}
}

func TestFilesThatANodeRefuses(t *testing.T) {
	ca := certtest.NewCA(t)
	cert, key := ca.Issue(time.Hour, "a.test")
	_, otherKey := ca.Issue(time.Hour, "a.test")
	for want, files := range map[string]Files{
		"both --tls-cert and --tls-key": {CA: ca.File},
		"does not match":                {Cert: cert, Key: otherKey},
		"may have been switched":        {Cert: key, Key: cert},
		"has a passphrase":              {Cert: cert, Key: write(t, "-----BEGIN ENCRYPTED PRIVATE KEY-----")},
		"--tls-ca":                      {Cert: cert, Key: key, CA: key},
		"at least 16 bytes":             {Secret: write(t, "hunter22            \n")},
		"limit of 4096":                 {Secret: write(t, strings.Repeat("x", 4097))},
		"not a users file":              {Users: write(t, "ann:hunter22")},
	} {
		_, err := Open(files)
		if contains(t, err, want); strings.Contains(fmt.Sprint(err), "hunter22") {
			t.Errorf("a secret is in %q", err)
		}
	}
}
