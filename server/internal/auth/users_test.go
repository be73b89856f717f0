package auth

import (
	"bytes"
	"context"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"golang.org/x/text/encoding/unicode"
)

func TestWhatGrantsAllow(t *testing.T) {
	for grant, want := range map[string]string{
		"read topic:a":               "read topic a, see topic a",
		"write topic:a*":             "write topic a, see topic a, write topic ab, see topic ab",
		"admin topic:ab":             "read topic ab, write topic ab, admin topic ab, see topic ab",
		"read group:a":               "read group a, see group a",
		" Write Transactional-ID: a": "write transactional-id a, see transactional-id a",
		"read cluster": "see topic a, see topic ab, see group a, see transactional-id a, " +
			"read cluster , see cluster ",
		"write all": "write topic a, see topic a, write topic ab, see topic ab, write transactional-id a, see transactional-id a",
	} {
		var got []string
		for _, thing := range []Grant{{kind: Topic, name: "a"}, {kind: Topic, name: "ab"}, {kind: Group, name: "a"}, {kind: TransactionalID, name: "a"}, {kind: Cluster}} {
			for _, level := range []Level{Read, Write, Admin, see} {
				if parseGrants(t, grant).allow(level, thing.kind, thing.name) {
					got = append(got, fmt.Sprint(level, " ", thing.kind, " ", thing.name))
				}
			}
		}
		if strings.Join(got, ", ") != want {
			t.Errorf("%q allows %q", grant, got)
		}
	}
}

func TestGrantsThatMakeNoSense(t *testing.T) {
	for text, want := range map[string]string{
		"read orders": "is not topic:NAME", "read topic": "is not topic:NAME", "read cluster:x": "is not topic:NAME",
		"read topic:": "topic:* stands for every one", "read topic:*x": "only prefixes", "read topic:a b": "can match no topic",
		"write group:a": "the rights are [read admin]", "see topic:a": "not a right", "read group:a\x1b": "not plain text",
		"read group:" + strings.Repeat("a", 256): "longer than 255",
	} {
		contains(t, new(Grant).UnmarshalText([]byte(text)), want)
	}
}

func TestPasswordsThatAreRefused(t *testing.T) {
	for text, want := range map[string]string{
		"short": "at least 8", "padded word ": "with a space", "two\nlines of it": "control", "\xff2345678": "UTF-8", strings.Repeat("x", 1025): "at most 1024",
	} {
		contains(t, new(User).SetPassword(text), want)
	}
}

func TestTheFileAsEditorsSaveIt(t *testing.T) {
	data, err := os.ReadFile(usersFile(t, "read topic:a*"))
	must(t, err)
	want, err := parseUsers(data)
	must(t, err)
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().Bytes(data)
	must(t, err)
	for _, variant := range [][]byte{wide, []byte("\uFEFF\r\n" + strings.ReplaceAll(string(data), "\n", " \r\n"))} {
		if got, err := parseUsers(variant); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%.40q reads as %+v, with %v", variant, got, err)
		}
	}
	if bytes.Contains(data, []byte(password)) || bytes.Equal(want.List[0].SHA256.StoredKey, want.List[1].SHA256.StoredKey) {
		t.Error("the file gives passwords away")
	}
	for _, c := range []struct{ old, new, want string }{
		{`"version": 1`, `"version": 2`, "version 2, and this build reads version 1"},
		{`"version": 1`, `"v": 1`, `no "version"`},
		{`"version": 1,`, `"version": 1`, "line 3"},
		{`"grants"`, `"rights"`, `unknown field "rights"`},
		{`"bob"`, `"ann"`, "ann is there twice"},
		{`"bob"`, `"node:"`, "not a user name"},
		{`topic:a*`, `topics:a*`, "is not topic:NAME"},
		{`8192`, `99999999`, "iterations are not between"},
		{`"stored_key": "`, `"stored_key": "AAAA`, "missing or incomplete"},
		{`"users": [`, `"users": [null,`, "null"},
	} {
		_, err := parseUsers(bytes.Replace(data, []byte(c.old), []byte(c.new), 1))
		if contains(t, err, c.want); regexp.MustCompile(`[\w+/]{30}`).MatchString(fmt.Sprint(err)) {
			t.Errorf("a key is in %q", err)
		}
	}
}

// A file that a released build wrote must go on opening.
func TestVersion1(t *testing.T) {
	p, _, err := open(t, Files{Users: "testdata/users-1.json"}).Password(t.Context(), remote, "ann", password)
	if err != nil || !p.Can(Write, Topic, "orders.eu") {
		t.Errorf("ann is %+v, with %v", p, err)
	}
}

func TestEditsKeepTheFileAndEachOther(t *testing.T) {
	path := usersFile(t)
	mode := func() os.FileMode {
		info, err := os.Stat(path)
		must(t, err)
		return info.Mode()
	}
	if mode() != 0o600 {
		t.Errorf("a new file has the mode %s", mode())
	}
	link := filepath.Join(t.TempDir(), "link")
	must(t, os.Symlink(path, link))
	must(t, os.Chmod(path, 0o640))
	var all sync.WaitGroup
	for i := range 8 {
		all.Go(func() {
			err := EditUsers(link, func(users *Users) error {
				users.Find("bob").Grant(Grant{level: Read, kind: Topic, name: fmt.Sprint(i)})
				return nil
			})
			if err != nil {
				t.Error(err)
			}
		})
	}
	all.Wait()
	users, err := ReadUsers(path)
	if must(t, err); len(users.Find("bob").Grants) != 8 || mode() != 0o640 {
		t.Errorf("bob has %v, and the file the mode %s", users.Find("bob").Grants, mode())
	}
	broken := write(t, "not JSON")
	contains(t, EditUsers(broken, func(*Users) error { return nil }), "not a users file")
	if left, _ := os.ReadFile(broken); string(left) != "not JSON" {
		t.Errorf("a file of something else now holds %q", left)
	}
}

func TestRightsFollowTheFile(t *testing.T) {
	path := usersFile(t, "read topic:a")
	a := open(t, Files{Users: path})
	synctest.Test(t, func(t *testing.T) {
		var log bytes.Buffer
		ctx, stop := context.WithCancel(t.Context())
		defer stop()
		go a.Follow(ctx, slog.New(slog.NewTextHandler(&log, nil)))
		settle := func(err error) {
			must(t, err)
			time.Sleep(2 * reloadInterval)
			synctest.Wait()
		}
		p, _, err := a.Password(ctx, remote, "ann", password)
		must(t, err)
		settle(EditUsers(path, func(u *Users) error {
			u.Find("ann").Grant(parseGrants(t, "read topic:b")...)
			return u.Find("ann").Revoke(parseGrants(t, "read topic:a")...)
		}))
		if p.Can(Read, Topic, "a") || !p.Can(Read, Topic, "b") {
			t.Error("the grants are still the old ones")
		}
		good, err := os.ReadFile(path)
		must(t, err)
		settle(os.WriteFile(path, good[:100], 0o600))
		if !p.Can(Read, Topic, "b") || strings.Count(log.String(), "cannot reload the users") != 1 {
			t.Errorf("half a file took rights away, or the log is %q", &log)
		}
		settle(os.WriteFile(path, good, 0o600))
		settle(EditUsers(path, func(u *Users) error { return u.Find("ann").SetPassword("another password") }))
		if p.Current() || p.Can(Read, Topic, "b") {
			t.Error("a login outlasts its password")
		}
	})
}
