package sim

import (
	"strconv"

	"github.com/glasslog/glasslog/internal/core/event"
	"github.com/glasslog/glasslog/internal/core/proto"
)

const maxControllers = 9

// compileProvision starts a controller on a new machine, with peers that name it and all before it.
func compileProvision(_ flags, args []string) (action, error) {
	if len(args) != 1 || args[0] != controllerName {
		return nil, errUsage
	}
	return func(l *Lab) error {
		count := len(l.cluster().controllers)
		name := controllerName + strconv.Itoa(count+1)
		if count == maxControllers {
			return overLimit("a lab has at most %d controllers", maxControllers)
		}
		c := l.act()
		c.addController(firstControllerID+proto.NodeID(count), name)
		c.announce(event.ProcessStarted{Who: name})
		c.controllers[count].launch()
		return nil
	}, nil
}
