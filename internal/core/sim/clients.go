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
	sources []*ledger.Source
	group   *ledger.Group
	read    int64
}

// target is the arguments that lab produce and lab consume share.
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

// startClient runs a new program under a name, which must not be in use.
func (l *Lab) startClient(name string, build func(*labClient) program) error {
	c := l.act()
	owner := c.client(name)
	switch {
	case owner != nil && owner.up():
		return fmt.Errorf("client %s is still running: stop it, or choose another NAME", name)
	case owner == nil && len(c.clients) == maxClients:
		return overLimit("a run may have at most %d clients", maxClients)
	case owner == nil:
		owner = &labClient{actor: c.addActor(c.world.AddClient(name), nil), group: c.ledger.Group()}
		c.clients = append(c.clients, owner)
	}
	owner.program = build(owner)
	owner.start()
	return nil
}

func (c *cluster) clientOptions() client.Options {
	return client.Options{Bootstrap: c.bootstrap(), Codecs: c.codecs}
}
