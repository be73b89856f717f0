package auth

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/glasslog/glasslog/internal/core/proto"
)

// Level is what a grant allows. As in Kafka, Write does not imply Read. Admin implies both,
// and any level lets its holder see that the thing exists and how it is set up.
type Level string

// The levels.
const (
	Read  Level = "read"
	Write Level = "write"
	Admin Level = "admin"

	// see is what any level gives. It cannot be granted alone.
	see Level = "see"
)

// Kind is a kind of thing that rights apply to.
type Kind string

// The kinds.
const (
	Topic           Kind = "topic"
	Group           Kind = "group"
	TransactionalID Kind = "transactional-id"
	Cluster         Kind = "cluster"

	everything Kind = "all"
)

// levels are those that mean something for each kind.
var levels = map[Kind][]Level{
	Topic:           {Read, Write, Admin},
	Group:           {Read, Admin},
	TransactionalID: {Write, Admin},
	Cluster:         {Read, Admin},
	everything:      {Read, Write, Admin},
}

const maxPatternBytes = 255

// Grant is one right of one user.
type Grant struct {
	level  Level
	kind   Kind
	name   string
	prefix bool
}

// ParseGrant reads what a level applies to: KIND:NAME, KIND:PREFIX*, cluster or all.
func ParseGrant(level Level, what string) (Grant, error) {
	kind, pattern, named := strings.Cut(what, ":")
	g := Grant{level: level, kind: Kind(strings.ToLower(strings.TrimSpace(kind)))}
	pattern = strings.TrimSpace(pattern)
	g.name, g.prefix = strings.CutSuffix(pattern, "*")
	whole := g.kind == Cluster || g.kind == everything
	switch {
	case levels[g.kind] == nil || whole == named:
		return Grant{}, fmt.Errorf("%.80q is not topic:NAME, group:NAME, transactional-id:NAME, cluster or all", what)
	case !slices.Contains(levels[g.kind], level):
		return Grant{}, fmt.Errorf("%.80q is not a right on a %s; the rights are %s", level, g.kind, levels[g.kind])
	case whole:
		g.prefix = true
	case pattern == "":
		return Grant{}, fmt.Errorf("%q names nothing; %s:* stands for every one", what, g.kind)
	case len(pattern) > maxPatternBytes:
		return Grant{}, fmt.Errorf("the name in %.80q is longer than %d bytes", what, maxPatternBytes)
	case strings.Contains(g.name, "*"):
		return Grant{}, fmt.Errorf("%q has a * before its end, and only prefixes can be matched", what)
	case !utf8.ValidString(g.name) || strings.ContainsFunc(g.name, unicode.IsControl):
		return Grant{}, fmt.Errorf("the name in %q is not plain text", what)
	case g.kind == Topic && proto.CheckTopicName("x"+g.name).Code != proto.NoError:
		return Grant{}, fmt.Errorf("%q can match no topic, whose names have only ASCII letters, digits, '.', '_' and '-'", what)
	}
	return g, nil
}

// String gives the form that the users file holds, such as "read topic:orders*".
func (g Grant) String() string {
	text := string(g.level) + " " + string(g.kind)
	switch {
	case g.kind == Cluster || g.kind == everything:
		return text
	case g.prefix:
		return text + ":" + g.name + "*"
	}
	return text + ":" + g.name
}

// MarshalText is String.
func (g Grant) MarshalText() ([]byte, error) { return []byte(g.String()), nil }

// UnmarshalText is the reverse of String.
func (g *Grant) UnmarshalText(text []byte) (err error) {
	level, what, _ := strings.Cut(strings.TrimSpace(string(text)), " ")
	*g, err = ParseGrant(Level(strings.ToLower(level)), what)
	return err
}

// grants is all of a user's rights.
type grants []Grant

var allRights = grants{{level: Admin, kind: everything, prefix: true}}

func (all grants) allow(level Level, kind Kind, name string) bool {
	return slices.ContainsFunc(all, func(g Grant) bool { return g.allows(level, kind, name) })
}

func (all grants) writeAnyTopic() bool {
	return slices.ContainsFunc(all, func(g Grant) bool { return g.gives(Write, Topic) })
}

func (g Grant) allows(level Level, kind Kind, name string) bool {
	if level == see && g.gives(Read, Cluster) {
		return true // whoever watches the cluster sees all that is in it
	}
	return g.gives(level, kind) && (name == g.name || g.prefix && strings.HasPrefix(name, g.name))
}

// gives reports whether the grant gives a level on some thing of a kind.
func (g Grant) gives(level Level, kind Kind) bool {
	applies := g.kind == kind || g.kind == everything && slices.Contains(levels[kind], g.level)
	return applies && (g.level == level || g.level == Admin || level == see)
}
