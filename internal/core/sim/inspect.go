package sim

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/glasslog/glasslog/internal/core/sim/world"
)

// The tools here show what an operator finds on the machines, and Kafka's commands do not tell.

var errNoArguments = errors.New("it takes no arguments")

// ps lists the processes, and the command that last started each client.
func ps(p *pipelineRun, args []string, _ io.Reader, out io.Writer) error {
	if len(args) > 0 {
		return errNoArguments
	}
	c := p.lab.cluster()
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "NAME\tSTATE\tSINCE\tCOMMAND")
	for _, a := range c.actors {
		process := a.view()
		command := string(process.Role)
		if client := c.client(process.Name); client != nil {
			command = client.command
		}
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\n", process.Name, process.State, seconds(process.SinceMs), command)
	}
	return table.Flush()
}

// df lists the brokers' disks, in bytes.
func df(p *pipelineRun, args []string, _ io.Reader, out io.Writer) error {
	if len(args) > 1 || len(args) == 1 && args[0] != "-h" {
		return errNoArguments
	}
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "BROKER\tSIZE\tUSED\tUSE%")
	for _, b := range p.lab.cluster().brokers {
		used, size, share := b.machine.Disk().Used(), "unlimited", "-"
		if limit := b.machine.Drive().Size; limit > 0 {
			size, share = strconv.FormatInt(limit, 10), fmt.Sprintf("%d%%", (100*used+limit-1)/limit)
		}
		fmt.Fprintf(table, "%d\t%s\t%d\t%s\n", b.node.ID, size, used, share)
	}
	return table.Flush()
}

// logs prints the typed events of one process, or of all. Injected faults are in no process's log.
func logs(p *pipelineRun, args []string, _ io.Reader, out io.Writer) error {
	c := p.lab.cluster()
	wanted := func(source string) bool { return source != world.Operator }
	switch {
	case len(args) > 1:
		return errors.New("give one name at most")
	case len(args) == 1:
		names := map[string]bool{}
		for _, a := range c.actors {
			_, isController := a.program.(*controllerNode)
			if name := a.machine.Name(); name == args[0] || isController && args[0] == controllerName {
				names[name] = true
			}
		}
		if len(names) == 0 {
			return fmt.Errorf("no process is called %q: ps lists them", args[0])
		}
		wanted = func(source string) bool { return names[source] }
	}
	for _, entry := range c.history.entries {
		if !wanted(entry.Source) {
			continue
		}
		fields := fmt.Sprintf("%+v", entry.Event)
		if _, err := fmt.Fprintf(out, "%s [%s] %s %s\n", seconds(entry.AtMs), entry.Source, entry.Event.Kind(), fields[1:len(fields)-1]); err != nil {
			return err
		}
	}
	return nil
}

// seconds writes a time in the run. What happened while the cluster was starting is at 0.
func seconds(ms int64) string {
	ms = max(ms, 0)
	return fmt.Sprintf("%d.%03ds", ms/1000, ms%1000)
}

// grep takes [-i] [-v] [-c] PATTERN [FILE]. Its patterns are always extended, as with -E.
func grep(p *pipelineRun, args []string, in io.Reader, out io.Writer) error {
	const maxPattern = 200
	f := newFlags()
	anyCase, invert, count := f.BoolP("ignore-case", "i", false, ""), f.BoolP("invert-match", "v", false, ""), f.BoolP("count", "c", false, "")
	f.BoolP("extended-regexp", "E", false, "")
	if err := f.Parse(args); err != nil {
		return err
	}
	text := f.Arg(0)
	switch {
	case f.NArg() < 1 || f.NArg() > 2:
		return errors.New("give a pattern, and one file at most")
	case len(text) > maxPattern || strings.Contains(text, "{"):
		// Matching costs the pattern's size for each byte, and a repeat count multiplies that size.
		return fmt.Errorf("a pattern may have %d bytes, and no {", maxPattern)
	case *anyCase:
		text = "(?i)" + text
	}
	pattern, err := regexp.Compile(text)
	if err != nil {
		return err
	}
	data, err := readInput(p, f.Arg(1), in)
	if err != nil {
		return err
	}
	var kept []byte
	for line := range bytes.Lines(data) {
		if line = bytes.TrimSuffix(line, []byte("\n")); pattern.Match(line) != *invert {
			kept = append(append(kept, line...), '\n')
		}
	}
	if *count {
		kept = fmt.Appendln(nil, bytes.Count(kept, []byte("\n")))
	}
	_, err = out.Write(kept)
	return err
}
