package share

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"errors"
	"io"
	"strconv"
	"strings"
)

// MaxFragmentBytes bounds a link, below what every current browser takes in an address.
const MaxFragmentBytes = 64 << 10

const prefix = "run="

// Fragment is the run as the part of an address after the #, which a browser sends to no server.
// ReadFragment refuses one above MaxFragmentBytes.
func (r Run) Fragment() string {
	var packed bytes.Buffer
	packer := gzip.NewWriter(&packed)
	_, _ = io.WriteString(packer, r.File()) // a Buffer takes all
	_ = packer.Close()
	return prefix + strconv.Itoa(Format) + "." + base64.RawURLEncoding.EncodeToString(packed.Bytes())
}

// IsFragment reports whether a fragment is meant to hold a run, rather than name a place in the page.
func IsFragment(fragment string) bool { return strings.HasPrefix(strings.ToLower(fragment), prefix) }

// ReadFragment reads a run from a fragment for which IsFragment holds. The error is an *Error.
func ReadFragment(fragment string) (Run, error) {
	if len(fragment) > MaxFragmentBytes {
		return Run{}, &Error{Fault: LinkTooLong}
	}
	// Mail wraps a long link, and a selection takes in the punctuation after it.
	fragment = strings.TrimRight(strings.Join(strings.Fields(fragment), ""), `.,;:!?)]>"'。，）`)
	format, encoded, _ := strings.Cut(fragment[min(len(prefix), len(fragment)):], ".")
	if n, err := strconv.ParseUint(format, 10, 31); err == nil && n != Format {
		return Run{}, &Error{Fault: UnknownFormat, Detail: strconv.FormatUint(n, 10)}
	} else if err != nil && format != "" {
		return Run{}, &Error{Fault: Altered}
	}
	for _, c := range encoded {
		if !strings.ContainsRune("ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_", c) {
			return Run{}, &Error{Fault: BadCharacter, Detail: string(c)}
		}
	}
	file, err := unpack(base64.NewDecoder(base64.RawURLEncoding, strings.NewReader(encoded)))
	switch {
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF), errors.As(err, new(base64.CorruptInputError)):
		return Run{}, &Error{Fault: CutShort}
	case err != nil, len(file) <= MaxFileBytes && !bytes.HasPrefix(file, []byte(heading)):
		return Run{}, &Error{Fault: Altered}
	}
	return ReadFile(string(file), 0)
}

// unpack stops one byte past the limit, however much the data would give.
func unpack(packed io.Reader) ([]byte, error) {
	reader, err := gzip.NewReader(packed)
	if err != nil {
		return nil, err
	}
	reader.Multistream(false)
	return io.ReadAll(io.LimitReader(reader, MaxFileBytes+1))
}
