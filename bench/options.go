package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"strings"
	"time"
)

type options struct {
	binary, dir, kafka string
	only, systems      []string
	serveFlags         []string
	serveEnv           []string
	rounds, records    int
	batchBytes, window int
	duration, timeout  time.Duration
	verbose            bool
}

func parseOptions(args []string, usage io.Writer) (options, error) {
	var o options
	flags := flag.NewFlagSet("bench", flag.ContinueOnError)
	flags.SetOutput(usage)
	list := func(into *[]string, split func(string) []string, name, help string) {
		flags.Func(name, help, func(value string) error {
			*into = append(*into, split(value)...)
			return nil
		})
	}
	commas := func(value string) []string { return strings.Split(value, ",") }
	whole := func(value string) []string { return []string{value} }

	flags.StringVar(&o.binary, "binary", "bin/glasslog", "the glasslog `program`")
	flags.StringVar(&o.dir, "dir", os.TempDir(), "the `directory` under which data is written, and then removed")
	flags.StringVar(&o.kafka, "kafka", "", "also measure the Kafka at `HOST:PORT`, in topics that are created and deleted")
	list(&o.only, commas, "only", "the `scenarios` to run, of "+strings.Join(scenarioNames(), ", "))
	list(&o.systems, commas, "systems", "the `systems` to run in place of each scenario's own, of "+strings.Join(systemNames(), ", "))
	list(&o.serveFlags, strings.Fields, "serve", "further `flags` for glasslog serve; may be repeated")
	list(&o.serveEnv, whole, "env", "a `KEY=VALUE` for the environment of glasslog serve; may be repeated")
	flags.IntVar(&o.rounds, "rounds", 0, "how often each system is measured (default: the scenario's own number)")
	flags.IntVar(&o.records, "records", 1_000_000, "the records of 1 KiB in one run at full load")
	flags.IntVar(&o.batchBytes, "batch", 1_000_012, "the `bytes` in a producer's largest batch; the default is franz-go's")
	flags.IntVar(&o.window, "window", 32<<10, "the `records` that a producer may have unconfirmed; the default is the Java client's 32 MiB")
	flags.DurationVar(&o.duration, "duration", 5*time.Second, "how long a steady or idle state is measured")
	flags.DurationVar(&o.timeout, "timeout", 5*time.Minute, "how long one system may take over one round")
	flags.BoolVar(&o.verbose, "v", false, "print each process's id and command when it starts, and its output when it ends")
	if err := flags.Parse(args); err != nil {
		return o, err
	}
	switch {
	case flags.NArg() > 0:
		return o, fmt.Errorf("%q is not a flag", flags.Arg(0))
	case o.rounds < 0 || o.records < 1 || o.timeout <= 0:
		return o, errors.New("-rounds, -records and -timeout must be above 0")
	case o.duration < 10*time.Millisecond:
		return o, errors.New("-duration must be at least 10ms")
	case o.batchBytes < 2*recordSize || o.window*recordSize < 2*o.batchBytes:
		return o, errors.New("-batch must hold two records, and -window two batches")
	}
	return o, nil
}
