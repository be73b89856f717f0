package shell

import (
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/glasslog/glasslog/internal/core/client"
	"github.com/glasslog/glasslog/internal/core/config"
	"github.com/glasslog/glasslog/internal/core/host"
	"github.com/glasslog/glasslog/internal/core/proto"
)

// reachTimeout is how long a command looks for its first broker: enough for one that is just
// starting, and far less than the minute that Kafka's tools spend on a mistyped address.
const reachTimeout = 10 * time.Second

const bootstrapFlag = "bootstrap-server"

func (o *options) bootstrapServer() {
	o.text(bootstrapFlag, "a broker's `HOST:PORT`, or several with commas (required)")
	o.refuse("use --bootstrap-server", "zookeeper", "bootstrap-controller")
}

func (s *Session) clientOptions(o *options) (client.Options, error) {
	reach := client.Options{Bootstrap: s.Bootstrap, Codecs: s.Codecs}
	if len(s.Bootstrap) > 0 {
		return reach, nil
	}
	for _, given := range items(o.flags.Lookup(bootstrapFlag).Value.String()) {
		address := given
		for _, listener := range []string{"PLAINTEXT://", "SSL://", "SASL_PLAINTEXT://", "SASL_SSL://"} {
			address = strings.TrimPrefix(address, listener) // as in Kafka, security.protocol decides
		}
		colon := strings.LastIndexByte(address, ':')
		if _, err := parseNumber(address[colon+1:], 1, math.MaxUint16); err != nil || colon < 0 || strings.Contains(address, "/") {
			return reach, misuse("Invalid url in --%s: '%s' is not HOST:PORT", bootstrapFlag, excerpt(given))
		}
		reach.Bootstrap = append(reach.Bootstrap, address)
	}
	if len(reach.Bootstrap) == 0 {
		return reach, misuse(`Missing required argument "[%s]"`, bootstrapFlag)
	}
	return reach, nil
}

// admin is a blocking client.Admin.
type admin struct {
	s       *Session
	options client.Options
	timeout time.Duration
	machine *client.Admin // made on first use
}

func (a *admin) on(env host.Env) *client.Admin {
	if a.machine == nil {
		a.machine = client.NewAdmin(env, a.options, a.timeout)
	}
	return a.machine
}

func (a *admin) close() {
	// If even this is interrupted, the loop is ending and takes the connections with it.
	_ = a.s.wait(func(_ host.Env, finish func()) {
		if a.machine != nil {
			a.machine.Close()
		}
		finish()
	})
}

func ask[R proto.Response](a *admin, request proto.Request) (R, error) {
	return await(a.s, func(env host.Env, done func(R, error)) { client.Ask(a.on(env), request, done) })
}

// firstContact asks every bootstrap address for metadata at once, so that one that is silent
// costs no time, and notes in reach which answered. It says plainly if none does.
func (s *Session) firstContact(reach *client.Options, timeout time.Duration, request *proto.MetadataRequest) (*proto.MetadataResponse, error) {
	type answer struct {
		from     string
		response *proto.MetadataResponse
	}
	var admins []*admin
	for _, address := range reach.Bootstrap {
		a := &admin{s: s, options: client.Options{Bootstrap: []string{address}}, timeout: timeout}
		defer a.close()
		admins = append(admins, a)
	}
	first, err := await(s, func(env host.Env, done func(answer, error)) {
		left := len(admins)
		for _, a := range admins {
			client.Ask(a.on(env), request, func(response *proto.MetadataResponse, err error) {
				if left--; left == 0 || left > 0 && err == nil {
					left = 0
					done(answer{a.options.Bootstrap[0], response}, err)
				}
			})
		}
	})
	reach.First = first.from
	if unworded(err) {
		verb := "reach"
		if proto.StatusOf(err, proto.NetworkException).Code == proto.AuthenticationFailed {
			verb = "connect to"
		}
		err = fmt.Errorf("Cannot %s a broker at %s: %w", verb, strings.Join(reach.Bootstrap, ","), err)
	}
	return first.response, err
}

// adminFlags declares the flags of a command that administers a cluster.
func (o *options) adminFlags(otherNames ...string) settingFlags {
	o.bootstrapServer()
	return o.settings("admin client", append(otherNames, "command-config"), nil)
}

// withAdmin connects as the flags say, runs work and disconnects.
func (s *Session) withAdmin(flags settingFlags, work func(*admin) error) error {
	reach, err := s.clientOptions(flags.o)
	if err != nil {
		return err
	}
	values, err := flags.gatherClient(s)
	if err != nil {
		return err
	}
	settings, err := config.NewAdmin(values)
	if err != nil {
		return err
	}
	if _, err := s.firstContact(&reach, patience(values, "default.api.timeout.ms", settings.APITimeout), &proto.MetadataRequest{}); err != nil {
		return err
	}
	a := &admin{s: s, options: reach, timeout: settings.APITimeout}
	defer a.close()
	return work(a)
}

// patience is how long to look for the first broker: the named timeout if the user chose it.
func patience(values config.Values, name string, chosen time.Duration) time.Duration {
	if _, ok := values[name]; ok && chosen > 0 {
		return chosen
	}
	return reachTimeout
}

// warnIfMissing checks the one topic that a console client asked about. A missing one may
// yet be created, so it is only worth a warning.
func (s *Session) warnIfMissing(who string, topic proto.TopicMetadata) error {
	if !topic.Failed() {
		return nil
	}
	if !topic.Code.Retriable() {
		return topic.Err()
	}
	s.warnf("WARN [%s] The metadata response from the cluster reported a recoverable issue : {%s=%s}\n", who, topic.Name, topic.Code)
	return nil
}
