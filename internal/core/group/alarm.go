package group

import (
	"time"

	"github.com/glasslog/glasslog/internal/core/host"
)

// alarm is a timer that is cheap to put off, as each heartbeat does. The zero value is unset.
type alarm struct {
	timer      host.Timer
	wakes, due host.Time
	ring       func()
}

// set replaces whatever the alarm was set for.
func (a *alarm) set(env host.Env, after time.Duration, ring func()) {
	a.due, a.ring = env.Now().Add(after), ring
	if a.timer == nil || a.wakes > a.due {
		a.stop()
		a.sleep(env)
	}
}

func (a *alarm) sleep(env host.Env) {
	a.wakes = a.due
	a.timer = env.After(a.due.Sub(env.Now()), func() {
		if a.timer = nil; a.wakes < a.due {
			a.sleep(env)
			return
		}
		a.ring()
	})
}

func (a *alarm) isSet() bool { return a.timer != nil }

func (a *alarm) stop() {
	if a.timer != nil {
		a.timer.Stop()
		a.timer = nil
	}
}
