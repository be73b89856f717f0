package node

import (
	"crypto/rand"
	"crypto/sha256"
	"net/http"
	"net/url"
	"sync"
	"time"

	"github.com/glasslog/glasslog/server/internal/auth"
)

const (
	sessionLife     = 12 * time.Hour
	sessionsPerUser = 32
)

// sessions are the browsers that have logged in. They end with the process.
type sessions struct {
	mutex   sync.Mutex
	byToken map[[sha256.Size]byte]session // hashed, so that the time of a lookup says nothing of a token
}

type session struct {
	principal *auth.Principal
	expires   time.Time
}

func (s session) live(now time.Time) bool { return now.Before(s.expires) && s.principal.Current() }

// open ends the user's oldest session if there would be too many.
func (s *sessions) open(p *auth.Principal, now time.Time) (token string) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.byToken == nil {
		s.byToken = map[[sha256.Size]byte]session{}
	}
	var oldest [sha256.Size]byte
	own := 0
	for key, other := range s.byToken {
		if !other.live(now) {
			delete(s.byToken, key)
		} else if other.principal.Name() == p.Name() {
			if own++; own == 1 || other.expires.Before(s.byToken[oldest].expires) {
				oldest = key
			}
		}
	}
	if own >= sessionsPerUser {
		delete(s.byToken, oldest)
	}
	token = rand.Text()
	s.byToken[sha256.Sum256([]byte(token))] = session{p, now.Add(sessionLife)}
	return token
}

// find returns nil unless the token is a live session's.
func (s *sessions) find(token string, now time.Time) *auth.Principal {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if found := s.byToken[sha256.Sum256([]byte(token))]; found.live(now) {
		return found.principal
	}
	return nil
}

func (s *sessions) close(token string) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	delete(s.byToken, sha256.Sum256([]byte(token)))
}

// sessionCookie is named for the port, since a host's ports share its cookies.
func sessionCookie(r *http.Request, token string) *http.Cookie {
	return &http.Cookie{
		Name: "glasslog" + (&url.URL{Host: r.Host}).Port(), Value: token, Path: consolePath,
		HttpOnly: true, SameSite: http.SameSiteLaxMode,
		Secure: r.TLS != nil || r.Header.Get("X-Forwarded-Proto") == "https",
	}
}

func sessionToken(r *http.Request) string {
	if cookie, err := r.Cookie(sessionCookie(r, "").Name); err == nil {
		return cookie.Value
	}
	return ""
}
