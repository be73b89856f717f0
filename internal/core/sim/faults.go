package sim

import (
	"errors"

	"github.com/glasslog/glasslog/internal/core/event"
	"github.com/glasslog/glasslog/internal/core/sim/world"
)

func compileFault(fault event.Fault) func(args []string) (action, error) {
	return func(args []string) (action, error) {
		f := newFlags()
		torn := false
		if fault == event.PowerCut {
			f.BoolVar(&torn, "torn", false, "")
		}
		err := f.parse(args, 1)
		who := f.Arg(0)
		return func(l *Lab) error {
			a, err := l.cluster().find(who)
			if err == nil {
				l.act()
				a.strike(fault, torn)
			}
			return err
		}, err
	}
}

func compileStart(args []string) (action, error) {
	if len(args) != 1 {
		return nil, errUsage
	}
	return func(l *Lab) error {
		if args[0] == controllerName {
			// The one that was active when it was struck no longer is.
			for _, node := range l.act().controllers {
				node.start()
			}
			return nil
		}
		a, err := l.cluster().find(args[0])
		if err == nil {
			l.act()
			a.start()
		}
		return err
	}, nil
}

func compileHold(args []string) (action, error) {
	if len(args) != 2 {
		return nil, errUsage
	}
	return onLink(args[0], args[1], func(c *cluster, from, to *world.Machine) {
		c.announce(event.LinkHeld{From: from.Name(), To: to.Name()})
		c.world.Hold(from, to)
	})
}

func compileDelay(args []string) (action, error) {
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

func compileHeal(args []string) (action, error) {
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
