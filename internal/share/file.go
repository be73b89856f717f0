// Package share writes a run down, as a script file or as a link, and reads it back.
//
// A file is a lab script whose first line, a comment, gives the format, the engine's version, the
// seed and the trace hash. A link is that file, gzipped, in the fragment of an address.
// docs/time.md describes both.
package share

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/glasslog/glasslog/internal/core/sim"
)

// Format is the version of what File and Fragment write.
const Format = 1

const (
	heading        = "# glasslog run:"
	maxHeaderBytes = 256
	// MaxFileBytes is the longest script with the longest header.
	MaxFileBytes = sim.MaxScriptBytes + maxHeaderBytes
)

// Run is all that it takes to play a run again, and to tell whether it came out the same.
type Run struct {
	Seed   uint64
	Script string
	Engine int    // the sim.Version that played it
	Hash   string // the trace hash at its end, if it has been played
	AtMs   *int64 // the moment to show, if not the end
}

// File is the run as a lab script.
func (r Run) File() string {
	header := fmt.Sprintf("%s format=%d engine=%d seed=%d", heading, Format, r.Engine, r.Seed)
	if r.Hash != "" {
		header += " hash=" + r.Hash
	}
	if r.AtMs != nil {
		header += fmt.Sprintf(" at=%d", *r.AtMs)
	}
	return header + "\n" + r.Script
}

// ReadFile reads a lab script. One that has no header gets the given seed. The error is an *Error.
func ReadFile(text string, seed uint64) (Run, error) {
	if len(text) > MaxFileBytes {
		return Run{}, &Error{Fault: ScriptTooLong}
	}
	first, script, _ := strings.Cut(strings.TrimLeft(text, "\uFEFF \t\r\n"), "\n")
	header, has := strings.CutPrefix(strings.ToLower(strings.Join(strings.Fields(first), " ")), heading)
	if !has {
		return Run{Seed: seed, Script: text}, nil
	}
	fields := map[string]string{}
	for field := range strings.FieldsSeq(strings.NewReplacer(" = ", "=", " =", "=", "= ", "=").Replace(header)) {
		name, value, _ := strings.Cut(field, "=")
		fields[name] = value
	}
	return fromHeader(fields, script)
}

// fromHeader ignores the fields that it does not know, so that format 1 can gain some.
func fromHeader(fields map[string]string, script string) (run Run, err error) {
	number := func(name string, bits int) uint64 {
		n, bad := strconv.ParseUint(fields[name], 10, bits)
		if bad != nil && err == nil {
			err = &Error{Fault: BadHeader, Detail: excerpt(name + "=" + fields[name])}
		}
		return n
	}
	if format := number("format", 31); err == nil && format != Format {
		return Run{}, &Error{Fault: UnknownFormat, Detail: strconv.FormatUint(format, 10)}
	}
	run = Run{Seed: number("seed", 64), Script: script, Engine: int(number("engine", 31)), Hash: fields["hash"]}
	if _, has := fields["at"]; has {
		run.AtMs = new(int64(number("at", 40)))
	}
	if len(run.Hash) > 64 || strings.Trim(run.Hash, "0123456789abcdef") != "" {
		err = &Error{Fault: BadHeader, Detail: excerpt("hash=" + run.Hash)}
	}
	if err != nil {
		return Run{}, err
	}
	return run, nil
}
