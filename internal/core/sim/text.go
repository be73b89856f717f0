package sim

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/glasslog/glasslog/internal/core/disk"
	"github.com/glasslog/glasslog/internal/core/sim/script"
)

// textTools are the few of a shell's own commands that Kafka's users reach for.
var textTools = map[string]tool{
	"echo": echo, "printf": printf, "cat": cat, "ls": ls, "head": head, "tail": tail,
	"grep": grep, "ps": ps, "df": df, "logs": logs,
}

func echo(_ *pipelineRun, args []string, _ io.Reader, out io.Writer) error {
	end, escapes := "\n", false
	for ; len(args) > 0 && slices.Contains([]string{"-n", "-e", "-ne", "-en"}, args[0]); args = args[1:] {
		if strings.Contains(args[0], "n") {
			end = ""
		}
		escapes = escapes || strings.Contains(args[0], "e")
	}
	text := strings.Join(args, " ")
	if escapes {
		text = script.Unescape(text)
	}
	_, err := io.WriteString(out, text+end)
	return err
}

// printf knows %s, %d and %%. As in a shell, it repeats the format until the arguments run out.
func printf(_ *pipelineRun, args []string, _ io.Reader, out io.Writer) error {
	if len(args) > 0 && args[0] == "--" {
		args = args[1:]
	}
	if len(args) == 0 {
		return errors.New("the format is missing")
	}
	format, args := args[0], args[1:]
	for {
		text, rest, err := formatOnce(format, args)
		if err == nil {
			_, err = io.WriteString(out, text)
		}
		if err != nil || len(rest) == 0 || len(rest) == len(args) {
			return err
		}
		args = rest
	}
}

func formatOnce(format string, args []string) (text string, rest []string, err error) {
	var out strings.Builder
	for {
		plain, after, more := strings.Cut(format, "%")
		out.WriteString(script.Unescape(plain))
		if !more {
			return out.String(), args, nil
		}
		verb, arg := after[:min(1, len(after))], ""
		format = after[len(verb):]
		if verb != "%" && len(args) > 0 {
			arg, args = args[0], args[1:]
		}
		switch verb {
		case "%":
			out.WriteByte('%')
		case "s":
			out.WriteString(arg)
		case "d":
			n, err := strconv.ParseInt(arg, 10, 64)
			if err != nil && arg != "" {
				return "", nil, fmt.Errorf("%q is not a number", arg)
			}
			out.WriteString(strconv.FormatInt(n, 10))
		default:
			return "", nil, fmt.Errorf("only %%s, %%d and %%%% are supported, not %q", "%"+verb)
		}
	}
}

func cat(p *pipelineRun, args []string, in io.Reader, out io.Writer) error {
	if len(args) == 0 {
		args = []string{"-"}
	}
	for _, name := range args {
		data, err := readInput(p, name, in)
		if err == nil {
			_, err = out.Write(data)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func readInput(p *pipelineRun, name string, in io.Reader) ([]byte, error) {
	if name == "" || name == "-" {
		return io.ReadAll(in)
	}
	return p.lab.read(name)
}

func head(p *pipelineRun, args []string, in io.Reader, out io.Writer) error {
	data, count, _, err := readLines(p, args, in)
	if err == nil {
		_, err = out.Write(data[:afterLines(data, count)])
	}
	return err
}

func tail(p *pipelineRun, args []string, in io.Reader, out io.Writer) error {
	data, count, fromStart, err := readLines(p, args, in)
	if err != nil {
		return err
	}
	skip := bytes.Count(bytes.TrimSuffix(data, []byte("\n")), []byte("\n")) + 1 - count
	if fromStart {
		skip = count - 1
	}
	_, err = out.Write(data[afterLines(data, skip):])
	return err
}

// readLines reads the arguments of head and tail: [-n N | -n +N | -N] [FILE].
func readLines(p *pipelineRun, args []string, in io.Reader) (data []byte, count int, fromStart bool, err error) {
	if len(args) > 0 && len(args[0]) > 1 && strings.TrimRight(args[0], "0123456789") == "-" {
		args = append([]string{"-n", args[0][1:]}, args[1:]...)
	}
	f := newFlags()
	lines := f.StringP("lines", "n", "10", "")
	if err = f.Parse(args); err != nil {
		return nil, 0, false, err
	}
	if f.NArg() > 1 {
		return nil, 0, false, errors.New("give one file at most")
	}
	if count, err = parseNumber(*lines, 0, math.MaxInt32); err == nil {
		data, err = readInput(p, f.Arg(0), in)
	}
	return data, count, strings.HasPrefix(*lines, "+"), err
}

// afterLines returns where the first n lines end.
func afterLines(data []byte, n int) int {
	end := 0
	for line := range bytes.Lines(data) {
		if n--; n < 0 {
			break
		}
		end += len(line)
	}
	return end
}

// ls prints one name a line, with -l after its size.
func ls(p *pipelineRun, args []string, _ io.Reader, out io.Writer) error {
	f := newFlags()
	long := f.BoolP("long", "l", false, "")
	for _, harmless := range []string{"1", "a", "h"} {
		f.BoolP(harmless, harmless, false, "")
	}
	if err := f.Parse(args); err != nil {
		return err
	}
	names := f.Args()
	if len(names) == 0 {
		names = []string{"."}
	}
	for _, name := range names {
		entries, isDir := p.lab.list(path.Clean(name))
		if !isDir {
			data, err := p.lab.read(name)
			if err != nil {
				return err
			}
			entries = []disk.Entry{{Name: name, Size: int64(len(data))}}
		} else if len(names) > 1 {
			fmt.Fprintf(out, "%s:\n", name)
		}
		if err := printEntries(out, entries, *long); err != nil {
			return err
		}
	}
	return nil
}

func printEntries(out io.Writer, entries []disk.Entry, long bool) error {
	var text bytes.Buffer
	for _, entry := range entries {
		switch {
		case !long:
			fmt.Fprintln(&text, entry.Name)
		case entry.IsDir:
			fmt.Fprintf(&text, "%10s %s/\n", "-", entry.Name)
		default:
			fmt.Fprintf(&text, "%10d %s\n", entry.Size, entry.Name)
		}
	}
	_, err := text.WriteTo(out)
	return err
}
