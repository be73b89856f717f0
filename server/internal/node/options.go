package node

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"math"
	"net"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/glasslog/glasslog/internal/core/config"
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/server/internal/auth"
)

// Options is server.Options, where the fields are described. Errors name them by their flags.
type Options struct {
	DataDir   string
	Listen    string
	Advertise string
	HTTP      string
	HTTPHosts []string
	Insecure  bool

	TLSCert, TLSKey   string
	TLSCA             string
	UsersFile         string
	ClusterSecretFile string

	Config  map[string]string
	Brokers int
	Peers   map[int]string
	NodeID  int
	Roles   []string
	Logger  *slog.Logger
}

const (
	defaultListen = "127.0.0.1:9092"
	maxBrokers    = 9

	// A third of Kafka's wait before a dead broker's partitions move.
	defaultSession       = 3 * time.Second
	heartbeatsPerSession = 6
	sessionSetting       = "broker.session.timeout.ms"
	heartbeatSetting     = "broker.heartbeat.interval.ms"
	// A heartbeat that is this late has the controller look whether the broker's process has ended.
	probeMargin = 200 * time.Millisecond
	// Half of Kafka's. With the probe, it fits the loss of the active controller's node into 2 s.
	defaultElectionMs = "500"
)

// plan is Options, checked and with its defaults filled in.
type plan struct {
	Options
	static             config.Values
	peers              []proto.Node // by id; empty unless the cluster spans processes
	broker, controller bool
	memory             int // bytes, for each node
	authority          *auth.Authority
}

func newPlan(options Options) (*plan, error) {
	p := &plan{Options: options}
	if p.DataDir == "" {
		return nil, errors.New("--data is required: name a directory to keep the logs in")
	}
	for _, step := range []func() error{p.checkRoles, p.checkPeers, p.checkTrial, p.checkAdvertise, p.checkSettings, p.checkMemory, p.checkSecurity} {
		if err := step(); err != nil {
			return nil, err
		}
	}
	p.NodeID, p.Brokers = cmp.Or(p.NodeID, 1), cmp.Or(p.Brokers, 1)
	p.Listen = cmp.Or(p.Listen, p.Peers[p.NodeID], defaultListen)
	p.Logger = cmp.Or(p.Logger, slog.New(slog.DiscardHandler))
	if _, err := resolve("--listen", p.Listen, p.mayExpose()); err != nil {
		return nil, err
	}
	if p.HTTP != "" {
		if _, err := resolve("--http", p.HTTP, p.mayExpose()); err != nil {
			return nil, err
		}
	}
	return p, nil
}

func (p *plan) checkRoles() error {
	p.broker, p.controller = len(p.Roles) == 0, len(p.Roles) == 0
	for _, role := range p.Roles {
		switch strings.ToLower(strings.TrimSpace(role)) {
		case "broker":
			p.broker = true
		case "controller":
			p.controller = true
		default:
			return fmt.Errorf("--roles: %q is not a role; the roles are broker and controller", role)
		}
	}
	if len(p.Peers) == 0 && p.broker != p.controller {
		return errors.New("--roles: a node with one role is part of a cluster, so it needs --node-id and --peers")
	}
	return nil
}

func (p *plan) checkPeers() error {
	if p.NodeID < 0 || p.NodeID > math.MaxInt32 {
		return fmt.Errorf("--node-id: %d is not between 1 and %d", p.NodeID, math.MaxInt32)
	}
	if len(p.Peers) == 0 {
		return nil
	}
	for _, id := range slices.Sorted(maps.Keys(p.Peers)) {
		address := p.Peers[id]
		if id < 1 || id > math.MaxInt32 {
			return fmt.Errorf("--peers: the id %d is not between 1 and %d", id, math.MaxInt32)
		}
		if err := checkReachable("--peers", address); err != nil {
			return err
		}
		if at := slices.IndexFunc(p.peers, func(n proto.Node) bool { return n.Address == address }); at >= 0 {
			return fmt.Errorf("--peers: nodes %d and %d have the same address, %s", p.peers[at].ID, id, address)
		}
		p.peers = append(p.peers, proto.Node{ID: proto.NodeID(id), Address: address})
	}
	_, listed := p.Peers[p.NodeID]
	switch {
	case p.NodeID == 0:
		return errors.New("--peers needs --node-id, to say which node this is")
	case p.controller && !listed:
		return fmt.Errorf("--peers names the controllers, and node %d is not among them: add it, or use --roles broker", p.NodeID)
	case !p.controller && listed:
		return fmt.Errorf("--peers names node %d as a controller, but --roles makes it only a broker", p.NodeID)
	}
	return nil
}

func (p *plan) checkTrial() error {
	switch {
	case p.Brokers < 0 || p.Brokers > maxBrokers:
		return fmt.Errorf("--brokers: %d is not between 1 and %d", p.Brokers, maxBrokers)
	case p.Brokers > 1 && (len(p.Peers) > 0 || p.NodeID != 0):
		return errors.New("--brokers starts a whole cluster, so it cannot go with --node-id or --peers")
	}
	return nil
}

func (p *plan) checkAdvertise() error {
	if p.Advertise == "" {
		return nil
	}
	if err := checkReachable("--advertise", p.Advertise); err != nil {
		return err
	}
	_, port, _ := splitAddress("--advertise", p.Advertise)
	if port+p.Brokers-1 > math.MaxUint16 {
		return fmt.Errorf("--advertise: there are not %d ports from %d on", p.Brokers, port)
	}
	return nil
}

func (p *plan) checkSettings() (err error) {
	if p.static, err = config.Check(config.StaticScope, p.Config); err != nil {
		return err
	}
	given := config.Layers{Static: p.static}.ForBroker()
	session := defaultSession
	_, sessionChosen := p.static[sessionSetting]
	if sessionChosen {
		session = given.SessionTimeout
	}
	heartbeat := max(min(session, defaultSession)/heartbeatsPerSession, time.Millisecond)
	if _, set := p.static[heartbeatSetting]; set {
		heartbeat = given.HeartbeatInterval
	}
	if heartbeat >= session {
		return fmt.Errorf("%s (%d) must be below %s (%d)", heartbeatSetting, heartbeat.Milliseconds(), sessionSetting, session.Milliseconds())
	}
	static := config.Values{
		"durability":     "safe",
		sessionSetting:   strconv.FormatInt(session.Milliseconds(), 10),
		heartbeatSetting: strconv.FormatInt(heartbeat.Milliseconds(), 10),

		"controller.quorum.election.timeout.ms": defaultElectionMs,
	}
	// Whoever sets a session has said how long to wait for a broker. A lone node has nobody to
	// take over, and may advertise an address that only its clients can reach.
	if alone := len(p.Peers) == 0 && p.Brokers <= 1; !sessionChosen && !alone {
		static["broker.probe.after.ms"] = strconv.FormatInt((heartbeat + probeMargin).Milliseconds(), 10)
	}
	maps.Copy(static, p.static)
	p.static = static
	return config.Layers{Static: static}.Conflict()
}

func splitAddress(flag, address string) (host string, port int, err error) {
	host, digits, err := net.SplitHostPort(address)
	if err != nil || strings.ContainsAny(host, "/ ") {
		return "", 0, fmt.Errorf("%s: %q is not HOST:PORT", flag, address)
	}
	number, err := strconv.ParseUint(digits, 10, 16)
	if err != nil {
		return "", 0, fmt.Errorf("%s: the port in %q is not a number up to 65535", flag, address)
	}
	return host, int(number), nil
}

// checkReachable refuses an address that one can listen on but not connect to.
func checkReachable(flag, address string) error {
	host, port, err := splitAddress(flag, address)
	if err == nil && (host == "" || port == 0 || net.ParseIP(host).IsUnspecified()) {
		return fmt.Errorf("%s: nobody can connect to %q; name a host and a port", flag, address)
	}
	return err
}

func joinAddress(host string, port int) string { return net.JoinHostPort(host, strconv.Itoa(port)) }
