package console_test

import (
	"bytes"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/glasslog/glasslog/internal/certtest"
	"github.com/glasslog/glasslog/server/internal/auth"
	"github.com/glasslog/glasslog/server/internal/node"
)

type logBuffer struct {
	mutex sync.Mutex
	text  bytes.Buffer
}

func (b *logBuffer) Write(line []byte) (int, error) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	return b.text.Write(line)
}

func (b *logBuffer) String() string {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	return b.text.String()
}

const password = "a long enough password"

// startSecured starts a node that is only a controller and one that is only a broker. Their
// certificate has their host name, and not their IP address.
func startSecured(t *testing.T, log io.Writer, grants map[string][]string) (consoles []string, client *http.Client) {
	r, dir, ca := &rig{TB: t}, t.TempDir(), certtest.NewCA(t)
	options := node.Options{TLSCA: ca.File, UsersFile: filepath.Join(dir, "users"), ClusterSecretFile: filepath.Join(dir, "secret"), HTTP: "127.0.0.1:0"}
	options.TLSCert, options.TLSKey = ca.Issue(time.Hour, "localhost")
	options.Logger = slog.New(slog.NewTextHandler(log, nil))
	r.check(os.WriteFile(options.ClusterSecretFile, []byte(strings.Repeat("s3cret", 8)), 0o600))
	r.check(auth.EditUsers(options.UsersFile, func(users *auth.Users) error {
		for name, rights := range grants {
			user, err := users.Add(name, password)
			r.check(err)
			for _, right := range rights {
				var grant auth.Grant
				r.check(grant.UnmarshalText([]byte(right)))
				user.Grant(grant)
			}
		}
		return nil
	}))
	for i, role := range []string{"controller", "broker"} {
		free, err := net.Listen("tcp", "127.0.0.1:0")
		r.check(err)
		r.check(free.Close())
		options.NodeID, options.Roles, options.DataDir = i+1, []string{role}, filepath.Join(dir, role)
		options.Listen, options.Advertise = free.Addr().String(), strings.Replace(free.Addr().String(), "127.0.0.1", "localhost", 1)
		if i == 0 {
			options.Peers = map[int]string{1: options.Advertise}
		}
		group, err := node.Start(t.Context(), options, course{})
		r.check(err)
		t.Cleanup(func() { r.check(group.Close()) })
		r.check(group.WaitReady(r.patience()))
		consoles = append(consoles, "https://"+strings.Replace(group.HTTPAddr(), "127.0.0.1", "localhost", 1))
	}
	client = &http.Client{Transport: &http.Transport{TLSClientConfig: ca.Trust()}, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	t.Cleanup(client.CloseIdleConnections)
	return consoles, client
}

func TestEachUserSeesAndChangesOnlyWhatTheyMayFromANodeOfEitherRole(t *testing.T) {
	t.Parallel()
	log := &logBuffer{}
	consoles, client := startSecured(t, log, map[string][]string{
		"root": {"admin cluster", "admin topic:*"}, "clerk": {"read topic:orders"}, "monitor": {"read cluster"},
	})
	as := func(user, origin string) *rig {
		return &rig{TB: t, remote: func(method, target string, form url.Values) *httptest.ResponseRecorder {
			request, _ := http.NewRequestWithContext(t.Context(), method, origin+target, strings.NewReader(form.Encode()))
			request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
			request.SetBasicAuth(user, password)
			response, err := client.Do(request)
			if err != nil {
				t.Fatal(err)
			}
			defer response.Body.Close()
			recorded := httptest.NewRecorder()
			recorded.Header().Set("Location", response.Header.Get("Location"))
			recorded.WriteHeader(response.StatusCode)
			_, _ = io.Copy(recorded, response.Body) // a page that is cut short fails its check
			return recorded
		}}
	}
	admin := as("root", consoles[0])
	for _, topic := range []string{"orders", "payroll"} {
		admin.post("topics", "name", topic).want(200, "done", "created")
		admin.post("records?topic="+topic, "value", topic[:1]+"42").want(200, "done", "written")
	}
	for _, origin := range consoles {
		as("root", origin).await("", "main", "Brokers serving 1/1", "Topic payroll was created", "p42", "free (")
		clerk, monitor := as("clerk", origin), as("monitor", origin)
		clerk.await("", "main", "Brokers serving 1/1", "Topic orders was created", "o42")
		monitor.await("", "main", "Brokers serving 1/1", "payroll-0")
		for _, page := range []string{"", "topics", "topic?topic=orders", "groups", "health", "rehearse"} {
			if got := clerk.get(page); got.Code != 200 || strings.Contains(got.Body.String(), "payroll") {
				t.Errorf("the clerk's %q has status %d, and says: %s", page, got.Code, got.text("main"))
			}
			if got := monitor.get(page); got.Code != 200 || strings.Contains(got.text("main"), "p42") {
				t.Errorf("the monitor's %q has status %d, and says: %s", page, got.Code, got.text("main"))
			}
		}
	}
	if strings.Contains(log.String(), "denied") {
		t.Errorf("looking has drawn refusals:\n%s", log)
	}
	clerk, monitor := as("clerk", consoles[1]), as("monitor", consoles[1])
	clerk.get("records?topic=payroll").want(404, "trouble", "no topic payroll")
	monitor.get("records?topic=payroll").want(403, "trouble", "Not authorized")
	monitor.get("record?in=payroll-0&offset=0&download=value").want(403, "trouble", "Not authorized")
	clerk.post("records?topic=orders", "value", "v").want(403, "trouble", "Not authorized")
	clerk.post("topics", "name", "mine").want(403, "trouble", "Not authorized")
	clerk.get("topic?topic=orders&ask=delete").confirm("sure", "orders").want(403, "trouble", "Not authorized")
	if !strings.Contains(log.String(), "denied") {
		t.Errorf("the log does not show refusals as this test expects:\n%s", log)
	}
}
