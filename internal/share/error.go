package share

import (
	"fmt"
	"strings"
)

// Fault is what is wrong with a link or a file.
type Fault int

// The faults.
const (
	CutShort      Fault = iota // the link ends before its data does
	Altered                    // its data fails the checksum, or is no run
	BadCharacter               // Detail is one that no link has
	LinkTooLong                // above MaxFragmentBytes
	ScriptTooLong              // above MaxFileBytes
	UnknownFormat              // Detail is its number
	BadHeader                  // Detail is the field
)

// Error is a fault, which the page words in the reader's language.
type Error struct {
	Fault  Fault
	Detail string
}

func (e *Error) Error() string {
	return [...]string{
		CutShort:      "the link is cut short",
		Altered:       "the link has been altered",
		BadCharacter:  fmt.Sprintf("the link has the stray character %q", e.Detail),
		LinkTooLong:   fmt.Sprintf("a link may have at most %d bytes after its #", MaxFragmentBytes),
		ScriptTooLong: fmt.Sprintf("a script may have at most %d bytes", MaxFileBytes-maxHeaderBytes),
		UnknownFormat: fmt.Sprintf("the run is in format %s, and this glasslog reads format %d", e.Detail, Format),
		BadHeader:     fmt.Sprintf("the line that begins %q has a bad or missing field: %q", heading, e.Detail),
	}[e.Fault]
}

func excerpt(text string) string {
	const most = 40
	if len(text) > most {
		return strings.ToValidUTF8(text[:most], "") + "…"
	}
	return text
}
