package node

import (
	"errors"
	"fmt"
	"net"
	"os"
	"time"

	"github.com/glasslog/glasslog/internal/core/host"
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/server/internal/auth"
	"github.com/glasslog/glasslog/server/internal/eventlog"
	"github.com/glasslog/glasslog/server/internal/loop"
)

const expiryNotice = 14 * 24 * time.Hour

func (p *plan) checkSecurity() (err error) {
	p.authority, err = auth.Open(auth.Files{Users: p.UsersFile, Secret: p.ClusterSecretFile, Cert: p.TLSCert, Key: p.TLSKey, CA: p.TLSCA})
	if err == nil && p.UsersFile != "" && p.ClusterSecretFile == "" && len(p.Peers) > 0 {
		return errors.New("--users with --peers needs --cluster-secret-file, by which the nodes know each other from clients")
	}
	return err
}

// mayExpose reports whether listeners may be beyond loopback.
func (p *plan) mayExpose() bool { return p.Insecure || p.authority.HasUsers() }

// as gives clients on l that reach the cluster with a principal's rights and no others.
func (g *Group) as(p *auth.Principal, l *loop.Loop) host.Env { return l.With(p.Credentials()) }

// amongPeers is a machine's world. To the engine a failed login is a broken connection like any
// other, which it tries again: it may be the other node that is set up wrongly.
type amongPeers struct {
	host.Env
	log *eventlog.Log
}

func (env amongPeers) Dial(address string, broken func(error)) host.Conn {
	return env.Env.Dial(address, func(err error) {
		if denial, ok := errors.AsType[*proto.Error](err); ok {
			env.log.Warn("cannot log in to another node", "address", address, "cause", denial)
			err = fmt.Errorf("connection to %s: %s", address, denial.Error())
		}
		broken(err)
	})
}

// warnOfSecurity logs what starts all the same, but is weaker than it looks or will fail clients.
func (g *Group) warnOfSecurity() {
	p, n := g.plan, g.nodes[0]
	expiry := p.authority.Expiry()
	switch exposed := !n.listener.Addr().(*net.TCPAddr).IP.IsLoopback(); {
	case expiry.IsZero() && exposed && p.authority.HasUsers():
		p.Logger.Warn("without --tls-cert, whoever is on the network can read records and take over connections")
	case expiry.IsZero():
	case time.Until(expiry) < expiryNotice:
		p.Logger.Warn("the certificate has expired, or soon will", "expiry", expiry)
	case !p.authority.Certifies(hostOf(n.Address)):
		p.Logger.Warn("the certificate does not name the advertised host, so clients will refuse it", "advertised", n.Address)
	}
	for _, path := range []string{p.UsersFile, p.ClusterSecretFile, p.TLSKey} {
		if info, err := os.Stat(path); err == nil && info.Mode().Perm()&0o006 != 0 {
			p.Logger.Warn("a file of secrets is open to every user of this machine; chmod o-rw mends that", "file", path)
		}
	}
}
