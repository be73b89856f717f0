package hosttest

import (
	"errors"
	"slices"
	"testing"
	"time"

	"github.com/glasslog/glasslog/internal/core/host"
)

func TestTheSeedOrdersJobs(t *testing.T) {
	run := func(seed uint64) (order []int) {
		env := New(seed)
		for i := range 8 {
			env.Go(host.JobRead, func() error { return nil }, func(error) { order = append(order, i) })
		}
		env.Settle()
		return order
	}
	if len(run(1)) != 8 || !slices.Equal(run(1), run(1)) || slices.Equal(run(1), run(2)) {
		t.Fatalf("seed 1 gave %v and seed 2 gave %v", run(1), run(2))
	}
}

func TestTimersFireInOrderUntilHalt(t *testing.T) {
	env := New(1)
	var fired []time.Duration
	note := func() { fired = append(fired, env.Now().Sub(Start)) }
	env.After(3, note)
	env.After(1, func() { env.After(1, note) })
	env.After(2, note).Stop()
	env.After(4, func() { env.Halt(errors.New("enough")) })
	env.After(5, note)
	if env.Advance(10); !slices.Equal(fired, []time.Duration{2, 3}) {
		t.Fatalf("fired at %v", fired)
	}
}
