// Package swarm hunts for broken promises. From each seed it derives a cluster, workloads and
// faults, as a lab script that begins with lab audit and ends with lab verify. A script that
// fails is cut down to a short one that fails in the same way.
package swarm

import (
	"context"
	"runtime"
	"sync"
	"sync/atomic"
)

// Options say which seeds to run.
type Options struct {
	First, Count uint64
	// MaxViolations ends the hunt early, since each takes a while to shrink. Zero is no limit.
	MaxViolations int
	// Whole leaves failed scripts as they were made.
	Whole bool
}

// Violation is a case that failed.
type Violation struct {
	Case
	Failure
}

// Branch is a rare turn of the engine, and how many seeds reached it.
type Branch struct {
	Name  string `json:"name"`
	Seeds int    `json:"seeds"`
}

// Report sums up a hunt.
type Report struct {
	Seeds      int
	Confirmed  int64 // records
	Excused    int   // seeds in which the audit gave up on a partition
	Branches   []Branch
	Violations []Violation // by seed
}

// outcome is that of one seed.
type outcome struct {
	*reach
	violation *Violation
}

func play(seed uint64, whole bool) outcome {
	o := outcome{reach: newReach()}
	if r, closing := generate(seed, o.reach); r.failure != nil {
		if !whole {
			r = shrink(r, closing)
		}
		o.violation = &Violation{r.Case, *r.failure}
	}
	return o
}

// Run hunts on every core, until it is done or ctx ends. It counts seeds in order, so that the
// report does not depend on the number of cores.
func Run(ctx context.Context, options Options) Report {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	var (
		report  Report
		next    atomic.Uint64
		mutex   sync.Mutex
		early   = map[uint64]outcome{} // done before a seed with a lower number
		workers sync.WaitGroup
	)
	for _, b := range branches {
		report.Branches = append(report.Branches, Branch{Name: b.name})
	}
	for range runtime.GOMAXPROCS(0) {
		workers.Go(func() {
			for n := next.Add(1) - 1; n < options.Count && ctx.Err() == nil; n = next.Add(1) - 1 {
				o := play(options.First+n, options.Whole)
				mutex.Lock()
				if early[n] = o; report.addInOrder(early, options.MaxViolations) {
					stop()
				}
				mutex.Unlock()
			}
		})
	}
	workers.Wait()
	return report
}

// addInOrder takes the outcomes whose turn has come, and reports whether there are enough violations.
func (r *Report) addInOrder(outcomes map[uint64]outcome, maxViolations int) (enough bool) {
	for maxViolations == 0 || len(r.Violations) < maxViolations {
		o, done := outcomes[uint64(r.Seeds)]
		if !done {
			return false
		}
		delete(outcomes, uint64(r.Seeds))
		r.Seeds++
		r.Confirmed += o.confirmed
		if o.excused {
			r.Excused++
		}
		for i, taken := range o.taken {
			if taken {
				r.Branches[i].Seeds++
			}
		}
		if o.violation != nil {
			r.Violations = append(r.Violations, *o.violation)
		}
	}
	return true
}
