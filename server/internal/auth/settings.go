package auth

import (
	"cmp"
	"crypto/x509"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/glasslog/glasslog/internal/core/config"
)

// ClientCredentials reads a client's security settings, under the names that Kafka's Java client
// and librdkafka have for them. It returns the other settings too.
func ClientCredentials(values config.Values) (c Credentials, rest config.Values, err error) {
	given, rest, err := config.TakeSecurity(values)
	if err != nil {
		return c, nil, err
	}
	protocol := given["security.protocol"]
	if strings.HasSuffix(protocol, "SSL") {
		t, err := clientTrust(given)
		if err != nil {
			return c, nil, err
		}
		c.trust = func() *trust { return t }
	}
	if strings.HasPrefix(protocol, "SASL") {
		err = c.readLogin(given)
	}
	return c, rest, err
}

func clientTrust(given config.Values) (t *trust, err error) {
	algorithm, chosen := given["ssl.endpoint.identification.algorithm"]
	t = &trust{anyHost: chosen && algorithm != "https"}
	for _, name := range []string{"ssl.truststore.location", "ssl.ca.location", "ssl.truststore.certificates"} {
		switch value := given[name]; {
		case value == "":
		case t.roots != nil:
			return nil, errors.New("give only one of ssl.truststore.location, ssl.ca.location and ssl.truststore.certificates")
		case strings.HasSuffix(name, "location"):
			t.roots, err = readRoots(value)
		default:
			t.roots, err = inlineRoots(value)
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
	}
	return t, nil
}

var pemMarker = regexp.MustCompile(`\s*(-----(?:BEGIN|END) CERTIFICATE-----)\s*`)

// inlineRoots reads PEM whose lines a properties file has joined.
func inlineRoots(text string) (*x509.CertPool, error) {
	roots := x509.NewCertPool()
	if !roots.AppendCertsFromPEM([]byte(pemMarker.ReplaceAllString(text, "\n$1\n"))) {
		return nil, errors.New("it holds no certificate in PEM form")
	}
	return roots, nil
}

func (c *Credentials) readLogin(given config.Values) (err error) {
	c.mechanism, c.name, c.password = given["sasl.mechanism"], given["sasl.username"], given["sasl.password"]
	if jaas := given["sasl.jaas.config"]; jaas != "" {
		if c.name != "" || c.password != "" {
			return errors.New("give sasl.jaas.config, or sasl.username and sasl.password, but not both")
		}
		if c.name, c.password, err = parseJAAS(jaas); err != nil {
			return fmt.Errorf("sasl.jaas.config: %w", err)
		}
	}
	switch protocol := given["security.protocol"]; {
	case c.mechanism == "":
		return fmt.Errorf("security.protocol=%s needs sasl.mechanism: SCRAM-SHA-512, SCRAM-SHA-256 or PLAIN", protocol)
	case c.name == "" || c.password == "":
		return fmt.Errorf("security.protocol=%s needs a user name and a password, in sasl.jaas.config or in sasl.username and sasl.password", protocol)
	case c.mechanism == Plain && c.trust == nil:
		return errors.New("sasl.mechanism=PLAIN sends the password itself, so it needs security.protocol=SASL_SSL")
	}
	return nil
}

const jaasValue = `"((?:[^"\\]|\\.)*)"|'((?:[^'\\]|\\.)*)'|([^\s;"']+)`

var (
	jaasModule = regexp.MustCompile(`^[\w.]*\b(?:Scram|Plain)LoginModule\s+(?i:required|requisite|sufficient|optional)\b`)
	jaasOption = regexp.MustCompile(`^\s*([\w.]+)\s*=\s*(?:` + jaasValue + `)`)
	jaasEscape = regexp.MustCompile(`\\(.)`)
)

// parseJAAS reads the one login module of a client. Its errors quote nothing of the text.
func parseJAAS(text string) (name, password string, err error) {
	module := jaasModule.FindString(text)
	options := map[string]string{}
	rest := text[len(module):]
	for match := jaasOption.FindStringSubmatch(rest); match != nil; match = jaasOption.FindStringSubmatch(rest) {
		options[match[1]] = cmp.Or(jaasEscape.ReplaceAllString(match[2]+match[3], "$1"), match[4])
		rest = rest[len(match[0]):]
	}
	if end := strings.TrimSpace(rest); module == "" || end != ";" && end != "" || options["username"] == "" || options["password"] == "" {
		return "", "", errors.New(`expected org.apache.kafka.common.security.scram.ScramLoginModule required username="NAME" password="PASSWORD"; ` +
			`on one line, or with a \ at the end of each line but the last`)
	}
	return options["username"], options["password"], nil
}
