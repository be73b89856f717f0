package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"
	"time"
)

// trial is one system's turn in one round. It owns a directory, and whatever is started for it.
type trial struct {
	options
	system  system
	variant variant
	scratch string
	ctx     context.Context
	// fail ends the trial from any goroutine. The first cause is the one reported.
	fail context.CancelCauseFunc
	// counted are the processes whose CPU and memory are the system's.
	counted  []*process
	cleanups []func() error
}

func runTrial(ctx context.Context, o options, s *scenario, r *row) (figures, error) {
	scratch, err := os.MkdirTemp(o.dir, "glasslog-bench-")
	if err != nil {
		return nil, err
	}
	t := &trial{options: o, system: r.system, variant: r.variant, scratch: scratch}
	t.ctx, t.fail = context.WithCancelCause(ctx)
	deadline := time.AfterFunc(o.timeout, func() { t.fail(fmt.Errorf("not done after %s", o.timeout)) })
	defer deadline.Stop()
	runtime.GC() // the last client's garbage is not this one's cost

	measured, err := s.measure(t)
	if cause := context.Cause(t.ctx); cause != nil && !errors.Is(err, cause) {
		err = errors.Join(cause, err)
	}
	t.fail(nil)
	for _, cleanup := range slices.Backward(t.cleanups) {
		err = errors.Join(err, cleanup())
	}
	if err = errors.Join(err, os.RemoveAll(scratch)); err != nil {
		return nil, err
	}
	// Otherwise the next system's first sync would pay for the removal.
	return measured, syncPath(o.dir)
}

// atEnd runs f when the trial is over, before whatever was registered earlier.
func (t *trial) atEnd(f func()) {
	t.cleanups = append(t.cleanups, func() error { f(); return nil })
}

func (t *trial) sleep(d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-t.ctx.Done():
		return context.Cause(t.ctx)
	}
}

// retry calls attempt until it succeeds or the trial ends.
func (t *trial) retry(pause time.Duration, attempt func() error) error {
	for {
		err := attempt()
		if err == nil {
			return nil
		}
		if cause := t.sleep(pause); cause != nil {
			return fmt.Errorf("%w, while waiting on: %w", cause, err)
		}
	}
}

// reserveAddresses returns loopback addresses that stay the trial's even while nothing listens on them.
func (t *trial) reserveAddresses(count int) ([]string, error) {
	addresses := make([]string, count)
	for i := range addresses {
		port, release, err := reservePort()
		if err != nil {
			return nil, err
		}
		t.cleanups = append(t.cleanups, release)
		addresses[i] = fmt.Sprint("127.0.0.1:", port)
	}
	return addresses, nil
}

func syncPath(path string) error {
	f, err := os.Open(path)
	if err != nil {
		return err
	}
	defer f.Close()
	return f.Sync()
}
