package node

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/glasslog/glasslog/internal/app/words"
	"github.com/glasslog/glasslog/server/internal/auth"
)

const (
	consolePath = "/console"
	loginPath   = consolePath + "/login"
	logoutPath  = consolePath + "/logout"

	// loginLimit is how long a password may wait for its turn to be checked.
	loginLimit = 9 * time.Second
)

var (
	errNoLogin = errors.New("Log in first: with HTTP basic authentication, or at " + loginPath + ".")
	errInClear = errors.New(words.English.Say(words.LoginInClear))
)

// guard stands before every HTTP route. It keeps other sites out, and says who the caller is.
type guard struct {
	authority *auth.Authority
	insecure  bool
	hosts     []string
	warn      func(message string, args ...any)
	origins   http.CrossOriginProtection
	sessions  sessions
}

func (g *Group) newGuard() *guard {
	p := g.plan
	hosts := []string{"localhost", g.hostname, p.HTTP, g.nodes[0].Address}
	hosts = append(hosts, p.HTTPHosts...)
	for i, address := range hosts {
		hosts[i] = hostOf(address)
	}
	return &guard{authority: p.authority, insecure: p.Insecure, hosts: hosts, warn: g.nodes[0].log.Warn}
}

// hostOf gives the one spelling of the host in HOST or HOST:PORT.
func hostOf(address string) string {
	return strings.TrimSuffix(strings.ToLower((&url.URL{Host: strings.TrimSpace(address)}).Hostname()), ".")
}

func (g *guard) protect(needed access, next http.Handler) http.Handler {
	if needed == public {
		return next
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("Cache-Control", "no-store")
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("X-Frame-Options", "DENY")
		header.Set("Cross-Origin-Resource-Policy", "same-origin")
		if err := g.checkSite(r); err != nil {
			g.warn("refused an HTTP request", "cause", err, "remote", r.RemoteAddr)
			http.Error(w, err.Error(), http.StatusForbidden)
			return
		}
		if needed == sameSite {
			next.ServeHTTP(w, r)
			return
		}
		p, err := g.identify(r)
		switch {
		case err != nil:
			challenge(w, r, err)
		case needed == watcher && !p.Can(auth.Read, auth.Cluster, ""):
			http.Error(w, fmt.Sprintf("The user %s lacks the right \"read cluster\".", p.Name()), http.StatusForbidden)
		default:
			next.ServeHTTP(w, r.WithContext(auth.With(r.Context(), p)))
		}
	})
}

// checkSite refuses what another site can make a browser send. Such a site can point a name of
// its own at this node, and is then the same origin; so the name must be known to be the node's.
func (g *guard) checkSite(r *http.Request) error {
	host := hostOf(r.Host)
	if _, err := netip.ParseAddr(host); err != nil && !slices.Contains(g.hosts, host) && !g.authority.Certifies(host) {
		return fmt.Errorf("This node does not answer to the name %.255q. If it should, start it with that name in --http-host.", host)
	}
	site := r.Header.Get("Sec-Fetch-Site")
	foreign := site == "cross-site" || site == "same-site" // another port of this host is another program
	if foreign && !opensPage(r) || g.origins.Check(r) != nil {
		return errors.New("Requests from other sites are refused.")
	}
	return nil
}

// opensPage reports whether a browser is following a link. Over plain HTTP to another machine,
// browsers send no Sec-Fetch headers.
func opensPage(r *http.Request) bool {
	if destination := r.Header.Get("Sec-Fetch-Dest"); destination != "" && r.Header.Get("Sec-Fetch-Site") != "same-origin" {
		return r.Method == http.MethodGet && destination == "document"
	}
	return r.Method == http.MethodGet && strings.HasPrefix(r.Header.Get("Accept"), "text/html")
}

func (g *guard) identify(r *http.Request) (*auth.Principal, error) {
	if !g.authority.HasUsers() {
		return g.authority.Stranger(), nil
	}
	if p := g.sessions.find(sessionToken(r), time.Now()); p != nil {
		return p, nil
	}
	if name, password, given := r.BasicAuth(); given {
		return g.checkPassword(r, name, password)
	}
	return nil, errNoLogin
}

func (g *guard) takesPasswords(r *http.Request) bool {
	remote, _ := netip.ParseAddrPort(r.RemoteAddr) // the zero address is not loopback
	return r.TLS != nil || g.insecure || remote.Addr().IsLoopback()
}

func (g *guard) checkPassword(r *http.Request, name, password string) (*auth.Principal, error) {
	if !g.takesPasswords(r) {
		return nil, errInClear
	}
	ctx, cancel := context.WithTimeout(r.Context(), loginLimit)
	defer cancel()
	p, user, err := g.authority.Password(ctx, r.RemoteAddr, name, password)
	if err != nil {
		g.warn("a login failed", "user", user, "cause", err, "remote", r.RemoteAddr)
	}
	return p, err
}

func statusOf(loginError error) int {
	switch {
	case errors.Is(loginError, errInClear):
		return http.StatusForbidden
	case errors.Is(loginError, auth.ErrBusy):
		return http.StatusTooManyRequests
	}
	return http.StatusUnauthorized
}

// challenge answers a caller who is not logged in.
func challenge(w http.ResponseWriter, r *http.Request, cause error) {
	inConsole := strings.HasPrefix(r.URL.Path, consolePath)
	if inConsole && opensPage(r) && errors.Is(cause, errNoLogin) {
		http.Redirect(w, r, loginPath+"?"+url.Values{"next": {r.URL.RequestURI()}}.Encode(), http.StatusSeeOther)
		return
	}
	if !inConsole { // where a browser would open its own dialog over the page
		w.Header().Set("WWW-Authenticate", `Basic realm="glasslog", charset="UTF-8"`)
	}
	http.Error(w, cause.Error(), statusOf(cause))
}
