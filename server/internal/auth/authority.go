// Package auth says who a caller is and what it may do. docs/security.md describes it for users.
//
// An Authority holds a process's users and the cluster's secret, and turns a login into a
// Principal. Principal.Screen is the one check of rights, for both protocols and the console.
// Credentials are the other side: what a client or a node connects with.
//
// No error or log line of this package holds a password, a secret, a verifier, or a name that is
// not a user's, which may be a password in the wrong field.
package auth

import (
	"bytes"
	"context"
	"crypto/rand"
	"fmt"
	"log/slog"
	"sync/atomic"
	"time"
)

const (
	minSecretBytes = 16
	maxSecretBytes = 4096
	reloadInterval = 500 * time.Millisecond
)

// Files names what a node is secured with. Any may be "". Errors name them by their flags.
type Files struct {
	Users, Secret string
	Cert, Key, CA string
}

// Authority is safe for concurrent use. Its zero value trusts everyone.
type Authority struct {
	usersFile *watched              // nil if there are no users
	users     atomic.Pointer[Users] // never changed in place
	secret    string
	nodes     verifier  // of the secret
	identity  *identity // nil without TLS

	pace                   pace
	failedLogins, refusals atomic.Uint64
}

// Open reads the files. With users and no secret, only this process's own nodes are peers.
func Open(files Files) (a *Authority, err error) {
	a = &Authority{}
	if files.Users != "" {
		a.usersFile, a.secret = watch(files.Users), rand.Text()
		if err := a.loadUsers(); err != nil {
			return nil, fmt.Errorf("--users: %w", err)
		}
	}
	if files.Secret != "" {
		if a.secret, err = readSecret(files.Secret); err != nil {
			return nil, fmt.Errorf("--cluster-secret-file: %w", err)
		}
	}
	if a.secret != "" {
		a.nodes = derive(ScramSHA256, a.secret, randomBytes(saltBytes), minIterations)
	}
	if a.identity, err = openIdentity(files); err != nil {
		return nil, err
	}
	return a, nil
}

func readSecret(path string) (string, error) {
	data, err := readFile(path, maxSecretBytes)
	if err != nil {
		return "", err
	}
	if data, err = decodeText(data); err != nil {
		return "", err
	}
	// Neither line ends nor wrapping may tell two copies of a secret apart.
	secret := bytes.Join(bytes.Fields(data), nil)
	if len(secret) < minSecretBytes {
		return "", fmt.Errorf("%s must hold at least %d bytes; `openssl rand -base64 32` makes a good secret", path, minSecretBytes)
	}
	return string(secret), nil
}

func (a *Authority) loadUsers() error {
	users, err := ReadUsers(a.usersFile.paths[0])
	if err == nil {
		a.users.Store(users)
	}
	return err
}

// HasUsers reports whether clients must log in.
func (a *Authority) HasUsers() bool { return a.usersFile != nil }

// Stranger is a caller who has not logged in.
func (a *Authority) Stranger() *Principal {
	switch {
	case a.HasUsers():
		return &Principal{authority: a, role: nobody}
	case a.secret != "":
		return &Principal{authority: a, role: anyone}
	}
	return &Principal{authority: a, role: peer}
}

// Counts gives the logins that have failed, and the requests refused in whole or in part.
func (a *Authority) Counts() (failedLogins, refusedRequests uint64) {
	return a.failedLogins.Load(), a.refusals.Load()
}

// Follow reads the users and the certificate again whenever their files change, until ctx ends.
func (a *Authority) Follow(ctx context.Context, logger *slog.Logger) {
	var followers []*follower
	if a.HasUsers() {
		followers = append(followers, &follower{what: "the users", files: a.usersFile, load: a.loadUsers})
	}
	if a.identity != nil {
		followers = append(followers, &follower{what: "the certificate", files: a.identity.files, load: a.identity.load})
	}
	ticker := time.NewTicker(reloadInterval)
	defer ticker.Stop()
	for len(followers) > 0 {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		for _, f := range followers {
			f.refresh(logger)
		}
	}
}

type follower struct {
	what  string
	files *watched
	load  func() error
	fault string // of the last load, which is tried again: mending a file's owner changes nothing that is watched
}

func (f *follower) refresh(logger *slog.Logger) {
	if !f.files.changed() && f.fault == "" {
		return
	}
	switch err := f.load(); {
	case err == nil:
		f.fault = ""
		logger.Info("reloaded " + f.what)
	case err.Error() != f.fault:
		f.fault = err.Error()
		logger.Warn("cannot reload "+f.what+", so nothing changes", "error", err)
	}
}
