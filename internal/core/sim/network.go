package sim

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/glasslog/glasslog/internal/core/event"
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/sim/world"
)

var errNoAPI = errors.New("--api is missing")

// api adds --api, which picks both requests and replies.
func (f flags) api(t *world.Traffic) {
	t.Requests, t.Replies = true, true
	f.Func("api", "", func(name string) error {
		var names []string
		for _, api := range proto.APIs {
			if strings.EqualFold(api.Name, name) {
				t.API = api
				return nil
			}
			names = append(names, api.Name)
		}
		slices.Sort(names)
		return fmt.Errorf("it must be one of %s", strings.Join(names, ", "))
	})
}

// only adds --only, which narrows what --api picks.
func (f flags) only(t *world.Traffic) {
	f.choice("only", func(kind string) { t.Requests, t.Replies = kind == "requests", kind == "replies" }, "requests", "replies")
}

func (f flags) trap(t *world.Trap) {
	t.Count = 1
	f.api(&t.Traffic)
	f.number(&t.Count, "count", 1, maxCount)
	f.number(&t.Skip, "skip", 0, maxCount)
}

func compileHold(f flags, args []string) (action, error) {
	var only world.Traffic
	f.api(&only)
	f.only(&only)
	if err := f.parse(args, 2); err != nil {
		return nil, err
	}
	if only.API == nil && f.Changed("only") {
		return nil, errNoAPI
	}
	return onLink(f.Arg(0), f.Arg(1), func(c *cluster, from, to *world.Machine) {
		if only.API == nil {
			c.announce(event.LinkHeld{From: from.Name(), To: to.Name()})
			c.world.Hold(from, to)
			return
		}
		c.announce(event.LinkHeld{From: from.Name(), To: to.Name(), API: only.API.Name})
		c.world.HoldOnly(from, to, only)
	})
}

func compileDrop(f flags, args []string) (action, error) {
	var t world.Trap
	f.trap(&t)
	f.only(&t.Traffic)
	if err := f.parse(args, 2); err != nil {
		return nil, err
	}
	return setTrap(f, t)
}

func compileRefuse(f flags, args []string) (action, error) {
	var t world.Trap
	f.trap(&t)
	t.Replies = false
	f.Func("error", "", func(name string) error {
		for code := proto.UnknownServerError; code <= math.MaxUint8; code++ {
			if code != proto.NoError && strings.EqualFold(code.String(), name) {
				t.Refusal = code
				return nil
			}
		}
		return errors.New("it must be one of Kafka's error names, such as NOT_ENOUGH_REPLICAS")
	})
	if err := f.parse(args, 2); err != nil {
		return nil, err
	}
	if t.Refusal == proto.NoError {
		return nil, errors.New("--error is missing")
	}
	return setTrap(f, t)
}

func setTrap(f flags, t world.Trap) (action, error) {
	if t.API == nil {
		return nil, errNoAPI
	}
	return onLink(f.Arg(0), f.Arg(1), func(c *cluster, from, to *world.Machine) { c.world.SetTrap(from, to, t) })
}

func compileDelay(_ flags, args []string) (action, error) {
	if len(args) != 3 {
		return nil, errUsage
	}
	d, err := parseDuration(args[2])
	if err != nil {
		return nil, err
	}
	return onLink(args[0], args[1], func(c *cluster, from, to *world.Machine) {
		c.announce(event.LinkDelayed{From: from.Name(), To: to.Name(), DelayMs: d.Milliseconds()})
		c.world.Delay(from, to, d)
	})
}

func onLink(from, to string, change func(c *cluster, from, to *world.Machine)) (action, error) {
	if from == to {
		return nil, errors.New("FROM and TO must differ")
	}
	return func(l *Lab) error {
		var ends [2]*world.Machine
		for i, name := range []string{from, to} {
			ends[i] = l.cluster().console.machine
			if name != consoleName {
				a, err := l.cluster().find(name)
				if err != nil {
					return err
				}
				ends[i] = a.machine
			}
		}
		change(l.act(), ends[0], ends[1])
		return nil
	}, nil
}

func compileHeal(_ flags, args []string) (action, error) {
	if len(args) != 0 {
		return nil, errUsage
	}
	return func(l *Lab) error {
		c := l.act()
		c.announce(event.Healed{})
		c.world.Heal()
		return nil
	}, nil
}
