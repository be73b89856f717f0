package sim

import (
	"github.com/glasslog/glasslog/internal/core/event"
)

func compileFault(fault event.Fault) func(flags, []string) (action, error) {
	return func(f flags, args []string) (action, error) {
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

func compileStart(_ flags, args []string) (action, error) {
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
