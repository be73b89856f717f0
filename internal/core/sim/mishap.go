package sim

import (
	"github.com/glasslog/glasslog/internal/core/event"
	"github.com/glasslog/glasslog/internal/core/host"
)

// mishap is a fault that a client meets once, when it has dealt with a number of records.
type mishap struct {
	crashAt, hangAt int // 0: never
}

func (m *mishap) declare(f flags) {
	f.number(&m.crashAt, "crash-at", 1, maxCount)
	f.number(&m.hangAt, "hang-at", 1, maxCount)
}

// due is the fault that follows record number n, from 1, if any.
func (m mishap) due(n int64) event.Fault {
	switch n {
	case int64(m.crashAt):
		return event.Kill
	case int64(m.hangAt):
		return event.Freeze
	}
	return ""
}

// suffer goes on at once if there is no fault, after the thaw if it is a freeze, and never if
// it is a kill.
func (a *actor) suffer(fault event.Fault, env host.Env, goOn func()) {
	if fault == "" {
		goOn()
		return
	}
	a.befalls = fault
	env.After(0, goOn)
}
