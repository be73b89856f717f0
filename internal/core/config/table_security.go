package config

import (
	"slices"
	"strings"
)

var securityEntries = []Setting{
	{
		Name: "security.protocol", Scope: anyClient, Type: String, Default: "PLAINTEXT", Choices: []string{"PLAINTEXT", "SSL", "SASL_PLAINTEXT", "SASL_SSL"},
		Help: "SSL encrypts connections, and SASL logs in. The lab has only PLAINTEXT.",
	},
	{
		Name: "sasl.mechanism", Scope: anyClient, Type: String, Choices: []string{"SCRAM-SHA-512", "SCRAM-SHA-256", "PLAIN"},
		Help: "How to log in. PLAIN needs SASL_SSL.",
	},
	{
		Name: "sasl.jaas.config", Scope: anyClient, Type: String,
		Help: "The user name and password, as a ScramLoginModule or PlainLoginModule.",
	},
	{Name: "sasl.username", Scope: anyClient, Type: String, Help: inPlaceOfJAAS},
	{Name: "sasl.password", Scope: anyClient, Type: String, Help: inPlaceOfJAAS},
	{
		Name: "ssl.truststore.location", Scope: anyClient, Type: String,
		Help: "A PEM file of the certificates to trust, in place of the system's.",
	},
	{Name: "ssl.ca.location", Scope: anyClient, Type: String, Help: "librdkafka's name for ssl.truststore.location."},
	{Name: "ssl.truststore.certificates", Scope: anyClient, Type: String, Help: "The certificates to trust, as PEM text."},
	{
		Name: "ssl.truststore.type", Scope: anyClient, Type: String, Default: "PEM", Choices: []string{"PEM"},
		RefusedValues: []string{"JKS", "PKCS12"}, Refusal: onlyPEM,
		Help: "The form of the certificates to trust. Kafka's default is JKS.",
	},
	{
		Name: "ssl.endpoint.identification.algorithm", Scope: anyClient, Type: String, Default: "https", Choices: []string{"https", "none"},
		Aliases: map[string]string{"": "none"},
		Help:    "Whether a broker's certificate must name its host. An empty value is none.",
	},
}

const (
	inPlaceOfJAAS = "As in librdkafka, in place of sasl.jaas.config."
	onlyPEM       = "glasslog reads only PEM, which keytool -exportcert -rfc writes"
)

// TakeSecurity parts a client's settings into those for the host that makes its connections,
// checked, and the rest. So no password is ever among those that the engine holds.
func TakeSecurity(values Values) (security, rest Values, err error) {
	security, rest = Values{}, Values{}
	for _, given := range values.List() {
		if name := strings.TrimSpace(given.Name); slices.ContainsFunc(securityEntries, func(s Setting) bool { return s.Name == name }) {
			security[name] = given.Value
		} else {
			rest[given.Name] = given.Value
		}
	}
	security, err = Check(AdminScope, security)
	return security, rest, err
}
