package sim

import (
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/glasslog/glasslog/internal/core/host"
)

const defaultUntilTimeout = 5 * time.Minute

// pump lets events happen until done, which is asked before each. It reports false if it stopped
// because no event is due by the deadline.
func (l *Lab) pump(deadline host.Time, done func() bool) (bool, error) {
	w := l.act().world
	first, began := w.Steps(), w.Now()
	for !done() {
		at, ok := w.Next()
		if !ok || at > deadline {
			return false, nil
		}
		l.recordWaiting(w.Now().Sub(began), at > w.Now())
		err := l.yield()
		if err == nil {
			err = l.step()
		}
		if err != nil {
			l.journal.stepped(w.Steps() - first)
			return false, err
		}
	}
	return true, nil
}

// waitFor lets d pass, unless done says to stop sooner.
func (l *Lab) waitFor(d time.Duration, done func() bool) (bool, error) {
	c := l.cluster()
	if c.elapsed()+d > maxTime {
		return false, errTooLong
	}
	deadline := c.world.Now().Add(d)
	early, err := l.pump(deadline, done)
	if err == nil && !early {
		c.world.AdvanceTo(deadline)
		l.journal.waited(d)
	}
	return early, err
}

func compileWait(_ flags, args []string) (action, error) {
	if len(args) != 1 {
		return nil, errUsage
	}
	d, err := parseDuration(args[0])
	return func(l *Lab) error {
		_, err := l.waitFor(d, func() bool { return false })
		return err
	}, err
}

func compileStep(_ flags, args []string) (action, error) {
	if len(args) != 1 {
		return nil, errUsage
	}
	n, err := parseNumber(args[0], 0, math.MaxInt32)
	return func(l *Lab) error {
		if limit := l.options.Limits.Events; int64(n) > limit {
			return overLimit("a run may have at most %d events", limit)
		}
		w := l.cluster().world
		last := w.Steps() + int64(n)
		_, err := l.pump(math.MaxInt64, func() bool { return w.Steps() == last })
		return err
	}, err
}

func compileUntil(f flags, args []string) (action, error) {
	// The flags come last, and a negative number in the condition is not one of them.
	at := 0
	for at < len(args) && !strings.HasPrefix(args[at], "--") {
		at++
	}
	timeout := defaultUntilTimeout
	f.duration(&timeout, "timeout")
	if err := f.parse(args[at:], 0); err != nil {
		return nil, err
	}
	goal, err := parseCondition(strings.Join(args[:at], " "))
	return func(l *Lab) error {
		c := l.cluster()
		met, err := l.waitFor(timeout, func() bool { return goal.holds(c) })
		if err == nil && !met {
			return &ExpectError{Condition: goal.String(), Got: fmt.Sprintf("%s after %s", goal.figures(c), timeout)}
		}
		return err
	}, err
}

func compileExpect(_ flags, args []string) (action, error) {
	goal, err := parseCondition(strings.Join(args, " "))
	return func(l *Lab) error {
		if c := l.cluster(); !goal.holds(c) {
			return &ExpectError{Condition: goal.String(), Got: goal.figures(c)}
		}
		return nil
	}, err
}

func compileInterrupt(_ flags, args []string) (action, error) {
	if len(args) != 1 {
		return nil, errUsage
	}
	n, err := parseNumber(args[0], 0, math.MaxInt32)
	return func(l *Lab) error {
		l.act().console.interruptAfter = new(int64(n))
		return nil
	}, err
}
