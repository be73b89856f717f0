package node

import (
	"crypto/tls"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/server/internal/auth"
	"github.com/glasslog/glasslog/server/internal/console"
)

// visit makes a request such as "GET /metrics". Headers come as name and value in turn.
func (s *secured) visit(user, line, form string, headers ...string) (status int, header http.Header, body string) {
	s.t.Helper()
	method, path, _ := strings.Cut(line, " ")
	scheme := "http"
	if s.plan.TLSCert != "" {
		scheme = "https"
	}
	request, err := http.NewRequestWithContext(s.t.Context(), method, scheme+"://"+s.HTTPAddr()+path, strings.NewReader(form))
	s.must(err)
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	if request.Host = request.Header.Get("Host"); user != nobody {
		request.SetBasicAuth(user, everyPassword)
	}
	response, err := (&http.Transport{TLSClientConfig: s.ca.Trust(), DisableKeepAlives: true}).RoundTrip(request)
	s.must(err)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	if s.must(err); strings.Contains(fmt.Sprint(response.Header, string(text)), everyPassword) {
		s.t.Errorf("%s gives the password back", line)
	}
	return response.StatusCode, response.Header, string(text)
}

func (s *secured) status(user, line, form string, headers ...string) int {
	s.t.Helper()
	status, _, _ := s.visit(user, line, form, headers...)
	return status
}

// probe is a request, and the status that it gets for nobody and then for each of testUsers.
type probe struct {
	query, form string
	want        [6]int
}

func TestEveryRouteAsEveryCaller(t *testing.T) {
	s := startSecured(t, nil)
	s.create("shop.x", proto.OffsetsTopic)
	described, err := s.call(s.link("admin"), &proto.MetadataRequest{Topics: []string{"shop.x"}})
	s.must(err)
	id := described.(*proto.MetadataResponse).Topics[0].ID.String()
	admin, commit := s.link("admin"), sampleOf((&proto.OffsetCommitRequest{}).API()).(*proto.OffsetCommitRequest)
	commit.Membership = proto.Membership{Group: "shop.x", Generation: proto.NoGeneration}
	s.until("an offset", func() bool {
		response, err := s.call(admin, commit)
		return err == nil && !response.Outcome().Failed()
	})
	s.until("a record", func() bool { return s.status("admin", "POST /console/records?topic=shop.x", "value=v") == 303 })
	s.until("the group to be seen", func() bool { return s.status("admin", "GET /console/group?group=shop.x", "") == 200 })
	open, loggedIn := probe{want: [6]int{200, 200, 200, 200, 200, 200}}, probe{want: [6]int{401, 200, 200, 200, 200, 200}}
	table := map[string]probe{
		// nobody, reader, writer, watcher, outsider, admin
		"/": open, "GET /healthz": open, "GET /readyz": open, "GET /console/login": open,
		"POST /console/login":  {"", "name=reader&password=" + url.QueryEscape(everyPassword), [6]int{303, 303, 303, 303, 303, 303}},
		"POST /console/logout": {"", "", [6]int{303, 303, 303, 303, 303, 303}},
		"GET /metrics":         {"", "", [6]int{401, 403, 403, 200, 403, 200}},
		"/console":             {"", "", [6]int{401, 307, 307, 307, 307, 307}},
		"/console/":            {"assets/console.css", "", loggedIn.want},

		"GET /console/": loggedIn, "GET /console/topics": loggedIn, "GET /console/groups": loggedIn,
		"GET /console/health": loggedIn, "GET /console/rehearse": loggedIn,
		"GET /console/topic":    {"?topic=shop.x", "", [6]int{401, 200, 200, 200, 404, 200}},
		"GET /console/records":  {"?topic=shop.x", "", [6]int{401, 200, 403, 403, 404, 200}},
		"GET /console/record":   {"?in=shop.x-0&offset=0", "", [6]int{401, 200, 403, 403, 404, 200}},
		"GET /console/group":    {"?group=shop.x", "", [6]int{401, 200, 404, 200, 404, 200}},
		"POST /console/topics":  {"", "name=shop.y", [6]int{401, 403, 403, 403, 403, 303}},
		"POST /console/topic":   {"?topic=shop.x", "do=set&name=retention.ms&value=-1&id=" + id, [6]int{401, 403, 403, 403, 404, 303}},
		"POST /console/records": {"?topic=shop.x", "value=v", [6]int{401, 403, 303, 403, 404, 303}},
		"POST /console/group":   {"?group=shop.x", "do=reset&plan=shop.x+0+0", [6]int{401, 303, 404, 403, 404, 303}},
	}
	var patterns []string
	for _, r := range s.routeTable(s.newGuard(), bareCourse{}) {
		patterns = append(patterns, r.pattern)
	}
	for _, r := range console.Routes {
		patterns = append(patterns, r.Method+" "+r.Path)
	}
	for _, pattern := range patterns {
		row, listed := table[pattern]
		if !listed {
			t.Errorf("%s needs a row here", pattern)
			continue
		}
		line := pattern + row.query
		if line[0] == '/' {
			line = "GET " + line
		}
		var got [6]int
		for i, user := range append([]string{nobody}, testUsers...) {
			status, _, body := s.visit(user, line, row.form)
			if got[i] = status; user == "outsider" && row.query+row.form == "" && strings.Contains(body, "shop.x") {
				t.Errorf("%s shows an outsider what is not theirs", line)
			}
		}
		if got != row.want {
			t.Errorf("%s: nobody and %q get %v, want %v", line, testUsers, got, row.want)
		}
	}
}

func TestOtherSitesAreKeptOutOnLoopbackToo(t *testing.T) {
	s := startSecured(t, func(o *Options) {
		o.UsersFile, o.ClusterSecretFile, o.TLSCert, o.TLSKey, o.HTTPHosts = "", "", "", "", []string{" Ops.Test "}
	})
	const site, dest = "Sec-Fetch-Site", "Sec-Fetch-Dest"
	for _, c := range []struct {
		line    string
		want    int
		headers []string
	}{
		{"GET /metrics", 200, nil},
		{"GET /metrics", 200, []string{"Host", "LOCALHOST.:1"}},
		{"GET /metrics", 200, []string{"Host", "[::1]:1"}},
		{"GET /metrics", 200, []string{"Host", "ops.test"}},
		{"GET /metrics", 403, []string{"Host", "rebound.test:8080"}},
		{"GET /metrics", 403, []string{site, "cross-site", dest, "script"}},
		{"GET /console/topics", 403, []string{"Host", "127.0.0.1.rebound.test"}},
		{"GET /console/topics", 403, []string{"Host", "localhost.rebound.test"}},
		{"GET /console/topics", 403, []string{site, "cross-site", dest, "iframe", "Accept", "text/html"}},
		{"GET /console/topics", 403, []string{site, "same-site", dest, "empty"}},
		{"GET /console/topics", 200, []string{site, "cross-site", dest, "document"}},
		{"GET /console/login", 403, []string{"Host", "rebound.test"}},
		{"GET /healthz", 200, []string{"Host", "rebound.test"}},
		{"GET /", 200, []string{"Host", "rebound.test", site, "cross-site"}},
		{"POST /console/topics", 403, []string{site, "cross-site", dest, "document"}},
		{"POST /console/topics", 403, []string{site, "same-site"}},
		{"POST /console/topics", 403, []string{"Origin", "http://127.0.0.1:1"}},
		{"POST /console/topics", 403, []string{"Origin", "null"}},
		{"POST /console/topics", 403, []string{"Host", "rebound.test", "Origin", "http://rebound.test", site, "same-origin"}},
		{"POST /console/login", 403, []string{site, "cross-site"}},
		// It would exist already if any of those had been carried out.
		{"POST /console/topics", 303, []string{site, "same-origin", "Origin", "http://" + s.HTTPAddr()}},
	} {
		if got := s.status(nobody, c.line, "name=planted", c.headers...); got != c.want {
			t.Errorf("%s with %q: status %d, want %d", c.line, c.headers, got, c.want)
		}
	}
	_, header, _ := s.visit(nobody, "GET /console/topics", "")
	s.contains(header.Get("X-Frame-Options"), "DENY")
}

func TestABrowserLogsInAndOut(t *testing.T) {
	s := startSecured(t, nil)
	_, header, _ := s.visit(nobody, "GET /console/topics?q=%3Cb%3E", "", "Accept", "text/html")
	form := header.Get("Location")
	_, _, page := s.visit(nobody, "GET "+form, "", "Accept-Language", "zh-CN,zh;q=0.9")
	s.contains(page, "登录控制台")
	status, header, page := s.visit(nobody, "POST "+form, "name=<b>&password="+url.QueryEscape(everyPassword))
	if s.contains(page, "The user name or the password is wrong."); status != 401 || header.Get("Set-Cookie") != "" || strings.Contains(page, "<b>") {
		t.Errorf("a wrong login gets %d, %v and %s", status, header, page)
	}
	logIn := func() string {
		_, header, _ := s.visit(nobody, "POST "+form, "name=+reader&password="+url.QueryEscape(everyPassword))
		s.contains(header.Get("Location"), "/console/topics?q=%3Cb%3E")
		cookie, attributes, _ := strings.Cut(header.Get("Set-Cookie"), "; ")
		s.contains(attributes, "Path=/console; HttpOnly; Secure; SameSite=Lax")
		return cookie
	}
	statusWith := func(cookie string) int { return s.status(nobody, "GET /console/topics", "", "Cookie", cookie) }
	one, two := logIn(), logIn()
	s.visit(nobody, "POST /console/logout", "", "Cookie", one)
	if statusWith(one) != 401 || statusWith(two) != 200 || statusWith(two+"x") != 401 {
		t.Errorf("after the first of two logs out they get %d and %d", statusWith(one), statusWith(two))
	}
	s.must(auth.EditUsers(s.plan.UsersFile, func(u *auth.Users) error { return u.Find("reader").SetPassword("another password") }))
	s.until("the session to end", func() bool { return statusWith(two) == 401 })
	s.contains(s.status("watcher", "GET /metrics", "", "Host", "node.test"), "200") // which the certificate names

	var all sessions
	now := time.Now()
	p, _, err := s.plan.authority.Password(t.Context(), "", "admin", everyPassword)
	s.must(err)
	var tokens []string
	for i := range sessionsPerUser + 1 {
		tokens = append(tokens, all.open(p, now.Add(time.Duration(i))))
	}
	if all.find(tokens[0], now) != nil || all.find(tokens[1], now) != p || all.find(tokens[1], now.Add(sessionLife+1)) != nil {
		t.Error("sessions are not bounded in number and in time")
	}

	// The caller's address is made up here, and nothing is sent to it.
	for _, c := range []struct {
		tls      *tls.ConnectionState
		insecure bool
		want     string
	}{{nil, false, "no password over plain HTTP"}, {nil, true, "<nil>"}, {&tls.ConnectionState{}, false, "<nil>"}} {
		guard, request := s.newGuard(), httptest.NewRequest(http.MethodGet, "/metrics", nil)
		guard.insecure, request.TLS = c.insecure, c.tls
		_, err := guard.checkPassword(request, "admin", everyPassword)
		s.contains(err, c.want)
	}
}
