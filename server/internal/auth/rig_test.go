package auth

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const (
	password = "correct horse"
	remote   = "192.0.2.1:5000" // only ever a label
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func contains(t testing.TB, got any, want string) {
	t.Helper()
	if !strings.Contains(fmt.Sprint(got), want) {
		t.Errorf("got %v, want %q", got, want)
	}
}

func write(t testing.TB, content string) string {
	path := filepath.Join(t.TempDir(), "file")
	must(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

func parseGrants(t testing.TB, texts ...string) (all grants) {
	for _, text := range texts {
		var g Grant
		must(t, g.UnmarshalText([]byte(text)))
		all = append(all, g)
	}
	return all
}

// usersFile holds ann, with those grants, and bob, with none.
func usersFile(t testing.TB, grants ...string) string {
	path := filepath.Join(t.TempDir(), "users.json")
	must(t, EditUsers(path, func(users *Users) error {
		ann, err := users.Add("ann", password)
		must(t, err)
		ann.Grant(parseGrants(t, grants...)...)
		_, err = users.Add("bob", password)
		return err
	}))
	return path
}

func open(t testing.TB, files Files) *Authority {
	a, err := Open(files)
	must(t, err)
	return a
}

func ann(t testing.TB, grants ...string) *Principal {
	p, _, err := open(t, Files{Users: usersFile(t, grants...)}).Password(t.Context(), remote, "ann", password)
	must(t, err)
	return p
}

// logIn runs both sides of a login. sent is what the client said.
func logIn(ctx context.Context, a *Authority, c Credentials) (p *Principal, sent []string, err error) {
	l := &Login{authority: a, source: Source(remote), mechanism: c.mechanism}
	err = c.LogIn(func(_ string, message []byte) (reply []byte, err error) {
		sent = append(sent, string(message))
		reply, p, err = l.Step(ctx, message)
		return reply, err
	})
	return p, sent, err
}
