package sim

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode"

	"github.com/glasslog/glasslog/internal/core/client"
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/sim/ledger"
)

// labClient is a NAME. One producer or consumer at a time runs under it, and its figures
// cover them all.
type labClient struct {
	*actor
	number  int    // from 1, in order of first start
	id      string // its latest client.id
	command string // that last started it

	sender   *ledger.Sender
	sources  []*ledger.Source
	latency  latency   // of its latest program
	database *database // nil unless it has been a service

	alone                                  *team // its group when it reads without one
	team                                   *team // its latest
	handled                                ledger.Handled
	read, revoked, commits, commitFailures int64
	cache                                  map[string]int64 // nil unless it keeps one
}

// writesTo notes a series that the client's records belong to.
func (c *labClient) writesTo(source *ledger.Source) *ledger.Source {
	if !slices.Contains(c.sources, source) {
		c.sources = append(c.sources, source)
	}
	return source
}

// target is the arguments that the verbs that start a client share.
type target struct {
	name      string
	topic     string
	partition int // -1 if not given
}

// parse reads the shared arguments, and those that f has been told of.
func (t *target) parse(f flags, args []string) error {
	t.partition = -1
	f.StringVar(&t.topic, "topic", "", "")
	f.number(&t.partition, "partition", 0, math.MaxInt32)
	if err := f.parse(args, 1); err != nil {
		return err
	}
	t.name = f.Arg(0)
	if err := checkClientName(t.name); err != nil {
		return err
	}
	if !f.Changed("topic") {
		return errors.New("--topic is missing")
	}
	status := proto.CheckTopicName(t.topic)
	return status.Err()
}

func checkClientName(name string) error {
	const maxLength = 64
	reserved := []string{"lab", consoleName, controllerName, "controller1", "controller2", "controller3"}
	valid := name != "" && len(name) <= maxLength
	for i, r := range name {
		valid = valid && (unicode.IsLetter(r) || i > 0 && (unicode.IsDigit(r) || strings.ContainsRune("-_", r)))
	}
	switch {
	case !valid:
		return fmt.Errorf("the NAME %q must be a letter and then letters, digits, - or _, in at most %d bytes", name, maxLength)
	case slices.Contains(reserved, name):
		return fmt.Errorf("the NAME %q is reserved", name)
	}
	return nil
}

// client returns a client, or nil.
func (c *cluster) client(name string) *labClient {
	for _, known := range c.clients {
		if known.machine.Name() == name {
			return known
		}
	}
	return nil
}

// startClients runs a new program under each name, of which none may be in use.
func (l *Lab) startClients(build func(*labClient) program, names ...string) error {
	c := l.cluster()
	count := len(c.clients)
	for _, name := range names {
		if owner := c.client(name); owner == nil {
			count++
		} else if owner.up() {
			return fmt.Errorf("client %s is still running: stop it, or choose another NAME", name)
		}
	}
	if count > maxClients {
		return overLimit("a run may have at most %d clients", maxClients)
	}
	for _, name := range names {
		l.act().startClient(name, build)
		c.client(name).command = strings.TrimSpace(l.journal.current)
	}
	return nil
}

func (c *cluster) startClient(name string, build func(*labClient) program) {
	owner := c.client(name)
	if owner == nil {
		owner = &labClient{actor: c.addActor(c.world.AddClient(name), nil), number: len(c.clients) + 1, sender: c.ledger.Sender(), alone: c.newTeam(name)}
		owner.team = owner.alone
		c.clients = append(c.clients, owner)
	}
	owner.latency = latency{}
	owner.program = build(owner)
	owner.start()
}

func (c *cluster) clientOptions() client.Options {
	return client.Options{Bootstrap: c.bootstrap(), Codecs: c.codecs}
}
