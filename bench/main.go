// Bench measures glasslog beside other brokers, and beside the bare cost of a socket and a file.
// Every system runs in processes of its own, on loopback, and they take turns within each round.
//
// It prints Markdown, and its progress on standard error. It exits with 0 if all was measured,
// whether or not the targets were met, 1 if a system failed, and 2 if it could not run. It needs Linux.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"syscall"
)

func main() {
	if runtime.GOOS != "linux" {
		exit(2, errors.New("it needs Linux, whose kernel tells it the CPU time and memory of other processes"))
	}
	if len(os.Args) > 2 && os.Args[1] == roleCommand {
		exit(1, playRole(os.Args[2], os.Args[3:]))
	}
	o, err := parseOptions(os.Args[1:], os.Stderr)
	if errors.Is(err, flag.ErrHelp) {
		return
	} else if err != nil {
		exit(2, err)
	}
	plan, err := planRun(o)
	if err != nil {
		exit(2, err)
	}
	// The clients share the cores with the brokers, so they trade memory for CPU.
	debug.SetGCPercent(400)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err = run(ctx, o, plan)
	stop()
	exit(1, err)
}

// exit ends the program, with the code if there is an error.
func exit(code int, err error) {
	if err == nil {
		os.Exit(0)
	}
	fmt.Fprintln(os.Stderr, "bench:", err)
	os.Exit(code)
}

func run(ctx context.Context, o options, plan []*table) error {
	fmt.Printf("%d cores, %s. Each figure is a median (min–max). MB and GB are powers of ten.\n", runtime.NumCPU(), runtime.Version())
	failures := 0
	for _, table := range plan {
		for round := range table.rounds {
			for i := range table.rows {
				// Each round starts one system later, so that none is always the first.
				row := table.rows[(round+i)%len(table.rows)]
				measured, err := runTrial(ctx, o, table.scenario, row)
				if ctx.Err() != nil {
					return errors.New("interrupted")
				}
				outcome := table.describe(measured)
				if err != nil {
					failures++
					outcome = fmt.Sprint("FAILED: ", err)
				}
				row.add(measured, err)
				fmt.Fprintf(os.Stderr, "%s %d/%d %s: %s\n", table.name, round+1, table.rounds, row, outcome)
			}
		}
		table.print(os.Stdout)
	}
	if failures > 0 {
		return fmt.Errorf("%d of the trials failed", failures)
	}
	return nil
}
