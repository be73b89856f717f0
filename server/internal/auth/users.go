package auth

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	usersVersion  = 1
	maxUsersBytes = 16 << 20
	maxUsers      = 10_000
	maxGrants     = 1000 // of one user
	decoyKeyBytes = 32

	minPasswordLength = 8
	// MaxPasswordBytes is the length of the longest password.
	MaxPasswordBytes = 1024
)

var userName = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9._@-]{0,63}$`)

// Users is the content of a users file.
type Users struct {
	Version int `json:"version"`
	// DecoyKey makes up salts for names that are no user's. Being in the file, it gives the same
	// ones on every node and after a restart, as real salts are.
	DecoyKey []byte  `json:"decoy_key"`
	List     []*User `json:"users"` // by name
}

// User is one entry of the file.
type User struct {
	Name   string   `json:"name"`
	Grants []Grant  `json:"grants"`
	SHA256 verifier `json:"scram_sha_256"`
	SHA512 verifier `json:"scram_sha_512"`
}

// parseUsers reads a users file. Its errors quote no verifier.
func parseUsers(data []byte) (*Users, error) {
	text, err := decodeText(data)
	if err != nil {
		return nil, err
	}
	var head struct{ Version int }
	if err := json.Unmarshal(text, &head); err != nil || head.Version == 0 {
		return nil, fmt.Errorf("it is not a users file as `glasslog users add` writes one: %s", jsonFault(text, err))
	}
	if head.Version != usersVersion {
		return nil, fmt.Errorf("it is a users file of version %d, and this build reads version %d", head.Version, usersVersion)
	}
	u := &Users{}
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(u); err != nil {
		return nil, err
	}
	if slices.Contains(u.List, nil) {
		return nil, errors.New("one of its users is null")
	}
	slices.SortFunc(u.List, func(a, b *User) int { return strings.Compare(a.Name, b.Name) })
	return u, u.check()
}

func jsonFault(text []byte, err error) string {
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return fmt.Sprintf("its JSON breaks off in line %d", 1+bytes.Count(text[:syntax.Offset], []byte("\n")))
	}
	return `it has no "version" number`
}

func (u *Users) check() error {
	if len(u.DecoyKey) != decoyKeyBytes {
		return errors.New("its decoy_key is missing or incomplete")
	}
	if len(u.List) > maxUsers {
		return fmt.Errorf("%d users are above the limit of %d", len(u.List), maxUsers)
	}
	for i, user := range u.List {
		switch err := CheckName(user.Name); {
		case err != nil:
			return err
		case i > 0 && u.List[i-1].Name == user.Name:
			return fmt.Errorf("the user %s is there twice", user.Name)
		case len(user.Grants) > maxGrants:
			return fmt.Errorf("the user %s has %d grants, and the limit is %d", user.Name, len(user.Grants), maxGrants)
		case slices.Contains(user.Grants, Grant{}):
			return fmt.Errorf("one of the grants of %s is null", user.Name)
		}
		for _, mechanism := range []string{ScramSHA256, ScramSHA512} {
			if err := user.verifier(mechanism).check(mechanism); err != nil {
				return fmt.Errorf("the %s verifier of %s: %w", mechanism, user.Name, err)
			}
		}
	}
	return nil
}

func (u *Users) encode(w io.Writer) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(u)
}

// CheckName says why a user cannot have that name.
func CheckName(name string) error {
	if !userName.MatchString(name) {
		return fmt.Errorf("%.80q is not a user name: up to 64 ASCII letters, digits and . _ @ -, starting with a letter or digit", name)
	}
	return nil
}

func (u *Users) search(name string) (at int, found bool) {
	return slices.BinarySearchFunc(u.List, name, func(user *User, name string) int { return strings.Compare(user.Name, name) })
}

// Find returns nil if there is no such user.
func (u *Users) Find(name string) *User {
	if at, found := u.search(name); found {
		return u.List[at]
	}
	return nil
}

// Add makes a user who has no rights yet.
func (u *Users) Add(name, password string) (*User, error) {
	at, taken := u.search(name)
	if taken {
		return nil, fmt.Errorf("the user %s exists already", name)
	}
	user := &User{Name: name, Grants: []Grant{}}
	if err := errors.Join(CheckName(name), user.SetPassword(password)); err != nil {
		return nil, err
	}
	u.List = slices.Insert(u.List, at, user)
	return user, nil
}

// Remove takes a user out.
func (u *Users) Remove(user *User) {
	u.List = slices.DeleteFunc(u.List, func(other *User) bool { return other == user })
}

// SetPassword replaces the user's verifiers.
func (u *User) SetPassword(password string) error {
	if err := checkPassword(password); err != nil {
		return err
	}
	u.SHA256, u.SHA512 = newVerifier(ScramSHA256, password), newVerifier(ScramSHA512, password)
	return nil
}

func checkPassword(password string) error {
	switch {
	case len(password) > MaxPasswordBytes:
		return fmt.Errorf("a password may have at most %d bytes", MaxPasswordBytes)
	case !utf8.ValidString(password) || strings.ContainsFunc(password, unicode.IsControl):
		return errors.New("a password must be UTF-8 text without control characters")
	case strings.TrimSpace(password) != password:
		return errors.New("a password may not start or end with a space, which clients' settings would lose")
	case utf8.RuneCountInString(password) < minPasswordLength:
		return fmt.Errorf("a password needs at least %d characters", minPasswordLength)
	}
	return nil
}

// Grant adds the rights that the user lacks.
func (u *User) Grant(rights ...Grant) {
	for _, g := range rights {
		if !slices.Contains(u.Grants, g) {
			u.Grants = append(u.Grants, g)
		}
	}
}

// Revoke removes grants, each as it was given.
func (u *User) Revoke(rights ...Grant) error {
	for _, g := range rights {
		if !slices.Contains(u.Grants, g) {
			return fmt.Errorf("%s has no grant %q; the grants are %q", u.Name, g, u.Grants)
		}
	}
	u.Grants = slices.DeleteFunc(u.Grants, func(g Grant) bool { return slices.Contains(rights, g) })
	return nil
}

func (u *User) verifier(mechanism string) verifier {
	if mechanism == ScramSHA512 {
		return u.SHA512
	}
	return u.SHA256
}
