package node

import (
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
)

// A login leads nowhere but into the console.
func FuzzAfterLogin(f *testing.F) {
	for _, seed := range []string{"/console/topic?topic=a", "//other.test/console/", "https://other.test/console", `/console/../\other.test`, "/x/../console", "/console/%2e%2e//a"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, next string) {
		request, reply := httptest.NewRequest(http.MethodGet, loginPath+"?next="+url.QueryEscape(next), nil), httptest.NewRecorder()
		http.Redirect(reply, request, afterLogin(request), http.StatusSeeOther)
		if to, err := url.Parse(reply.Header().Get("Location")); err != nil || to.Host+to.Scheme != "" || !strings.HasPrefix(to.Path, consolePath) {
			t.Fatalf("it leads to %v, with %v", to, err)
		}
	})
}
