package auth

import (
	"bytes"
	"context"
	"os"
	"reflect"
	"strings"
	"testing"

	"github.com/glasslog/glasslog/internal/fuzztest"
)

// A file that is read is written back as one that reads the same.
func FuzzUsers(f *testing.F) {
	data, err := os.ReadFile("testdata/users-1.json")
	must(f, err)
	f.Add(data)
	f.Fuzz(func(t *testing.T, data []byte) {
		var users *Users
		var err error
		if fuzztest.Within(t, 1000*len(data), func() { users, err = parseUsers(data) }); err != nil {
			return
		}
		var written bytes.Buffer
		must(t, users.encode(&written))
		if again, err := parseUsers(written.Bytes()); err != nil || !reflect.DeepEqual(again, users) {
			t.Fatalf("%s reads back as %+v, with %v", &written, again, err)
		}
	})
}

func FuzzGrant(f *testing.F) {
	for _, seed := range []string{"read topic:a*", "admin all", "write transactional-id: a b", "read group:*"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		var g, again Grant
		if g.UnmarshalText([]byte(text)) != nil {
			return
		}
		if err := again.UnmarshalText([]byte(g.String())); err != nil || again != g || !g.allows(g.level, g.kind, g.name) {
			t.Fatalf("%#v reads back as %#v, with %v", g, again, err)
		}
	})
}

// Nothing logs in without the password.
func FuzzLogin(f *testing.F) {
	a := open(f, Files{Users: "testdata/users-1.json"})
	f.Add(uint8(0), "n,,n=ann,r=abc", "c=biws,r=NONCE,p="+strings.Repeat("A", 43)+"=")
	f.Add(uint8(1), "y,a=node:,n=node:,r=abc,x=y", "c=eSw=,r=abcNONCE,e=f,p=")
	f.Add(uint8(2), "ann\x00ann\x00guess", "")
	f.Fuzz(func(t *testing.T, mechanism uint8, first, final string) {
		fresh := &Authority{usersFile: a.usersFile, secret: a.secret, nodes: a.nodes} // with no line to wait in
		fresh.users.Store(a.users.Load())
		ctx, cancel := context.WithTimeout(t.Context(), failureDelay/1000)
		defer cancel()
		l := &Login{authority: fresh, mechanism: []string{ScramSHA256, ScramSHA512, Plain}[mechanism%3]}
		_, p, err := l.Step(ctx, []byte(first))
		if p == nil && err == nil {
			_, p, err = l.Step(ctx, []byte(strings.ReplaceAll(final, "NONCE", l.challenge.nonce)))
		}
		if (p != nil || err == nil) && !strings.HasSuffix(first, "\x00"+password) {
			t.Fatalf("logged in as %+v", p)
		}
	})
}

// No node passes for one that knows the password.
func FuzzChallenge(f *testing.F) {
	f.Add("r=NONCEx,s=c2FsdA==,i=4096", "v=AAAA")
	f.Add("r=NONCEx,s=,i=99999999999999999999", "e=other-error")
	f.Fuzz(func(t *testing.T, challenge, proof string) {
		err := Credentials{mechanism: ScramSHA256, name: "ann", password: password}.LogIn(func(_ string, message []byte) ([]byte, error) {
			if nonce, first := strings.CutPrefix(string(message), "n,,n=ann,r="); first {
				return []byte(strings.ReplaceAll(challenge, "NONCE", nonce)), nil
			}
			return []byte(proof), nil
		})
		if err == nil {
			t.Fatal("the client was satisfied")
		}
	})
}

// Any text is read or refused, and any password can be quoted.
func FuzzJAAS(f *testing.F) {
	f.Add(`PlainLoginModule required username=a password='b\'';`)
	f.Fuzz(func(t *testing.T, text string) {
		if name, password, err := parseJAAS(text); err == nil && (name == "" || password == "") {
			t.Fatalf("it gives %q and %q", name, password)
		}
		if checkPassword(text) != nil {
			return
		}
		quoted := strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(text)
		if _, got, err := parseJAAS(`ScramLoginModule required username="a" password="` + quoted + `";`); got != text {
			t.Fatalf("it reads as %q, with %v", got, err)
		}
	})
}
