//go:build linux

package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/glasslog/glasslog/internal/core/sim/audit"
)

const (
	exitViolation = 1
	exitCannotRun = 2

	// The whole history is kept in memory, about 2 MB of it for each fault.
	maxFaults = 1000
)

type options struct {
	binary   string
	seed     uint64
	faults   int
	kinds    []string
	patience time.Duration
}

func (o options) fillsDisk() bool {
	return slices.Contains(o.kinds, fullDisk) || slices.Contains(o.kinds, lowDisk)
}

func main() {
	log.SetOutput(os.Stdout)
	log.SetFlags(log.Ltime | log.Lmicroseconds) // to be read beside the nodes' logs
	o, err := parse()
	if err == nil {
		err = execute(o)
	}
	if broken, ok := errors.AsType[*audit.Violation](err); ok {
		fmt.Printf("FAIL, seed %d: %v\n", o.seed, broken)
		os.Exit(exitViolation)
	} else if err != nil {
		fmt.Fprintln(os.Stderr, "torture:", err)
		os.Exit(exitCannotRun)
	}
}

func parse() (o options, err error) {
	all := strings.Join(kindNames(), ",")
	flag.StringVar(&o.binary, "binary", "", "the glasslog `PROGRAM` to test (required)")
	flag.Uint64Var(&o.seed, "seed", 1, "chooses the faults")
	flag.IntVar(&o.faults, "faults", 100, "how many to inject")
	flag.DurationVar(&o.patience, "patience", 90*time.Second, "how long a healed cluster may take to make progress")
	kinds := flag.String("kinds", all, "the kinds of fault, with commas")
	flag.Parse()
	for kind := range strings.SplitSeq(*kinds, ",") {
		if kind = strings.ToLower(strings.TrimSpace(kind)); faults[kind] == nil {
			return o, fmt.Errorf("-kinds: %q is not one of %s", kind, all)
		}
		o.kinds = append(o.kinds, kind)
	}
	switch {
	case flag.NArg() > 0:
		err = fmt.Errorf("%q is not a flag", flag.Arg(0))
	case o.binary == "":
		err = errors.New("-binary is required")
	case o.faults < 1 || o.faults > maxFaults:
		err = fmt.Errorf("-faults: %d is not between 1 and %d", o.faults, maxFaults)
	case o.patience <= 0:
		err = fmt.Errorf("-patience: %s is not above 0", o.patience)
	}
	return o, err
}

func execute(o options) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	if o.fillsDisk() && !inOwnNamespace() {
		code, err := againInOwnNamespace(ctx)
		if err != nil {
			return cannotMount(err)
		}
		os.Exit(code)
	}
	return torture(ctx, o)
}
