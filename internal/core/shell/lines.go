package shell

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/glasslog/glasslog/internal/core/client"
	"github.com/glasslog/glasslog/internal/core/config"
	"github.com/glasslog/glasslog/internal/core/record"
)

const readSize = 64 << 10

// lineSource hands over all the whole lines that have arrived, so that a pipe costs one trip
// to the loop per read while a typed line still leaves at once. As in Kafka, LF, CRLF and CR
// all end a line.
type lineSource struct {
	scanner  *bufio.Scanner
	searched int  // bytes of the unfinished line that hold no line end
	afterCR  bool // so an LF that comes next ends no line
}

// newLineSource blocks until the input starts or ends.
func newLineSource(input io.Reader, maxLine int) *lineSource {
	buffered := bufio.NewReaderSize(input, readSize)
	first, err := buffered.Peek(1)
	input = buffered
	switch {
	case err != nil:
		input = failedReader{err}
	case first[0] >= 0xEF:
		// The decoder holds back the first three bytes, so a short line would wait for the
		// next. Only what can be a byte order mark goes through it.
		input = transform.NewReader(buffered, unicode.BOMOverride(transform.Nop))
	}
	l := &lineSource{scanner: bufio.NewScanner(input)}
	l.scanner.Buffer(make([]byte, min(readSize, maxLine)), maxLine+1)
	l.scanner.Split(l.split)
	return l
}

// failedReader repeats an error, which a terminal would not.
type failedReader struct{ err error }

func (r failedReader) Read([]byte) (int, error) { return 0, r.err }

func (l *lineSource) split(data []byte, atEnd bool) (advance int, token []byte, err error) {
	if at := bytes.LastIndexAny(data[l.searched:], "\r\n"); at >= 0 {
		advance, l.searched = l.searched+at+1, 0
		return advance, data[:advance], nil
	}
	// A last line needs no line end, unless it was an error that cut it short.
	if atEnd && len(data) > 0 && l.scanner.Err() == nil {
		l.searched = 0
		return len(data), data, nil
	}
	l.searched = len(data)
	return 0, nil, nil
}

// next returns lines that the caller may keep, with LF between them, or io.EOF.
func (l *lineSource) next() ([]byte, error) {
	if !l.scanner.Scan() {
		return nil, cmp.Or(l.scanner.Err(), io.EOF)
	}
	lines := l.scanner.Bytes()
	endsInCR := lines[len(lines)-1] == '\r'
	if l.afterCR {
		lines = bytes.TrimPrefix(lines, []byte("\n"))
	}
	l.afterCR = endsInCR
	if bytes.IndexByte(lines, '\r') < 0 {
		return bytes.Clone(lines), nil
	}
	lines = bytes.ReplaceAll(lines, []byte("\r\n"), []byte("\n"))
	return bytes.ReplaceAll(lines, []byte("\r"), []byte("\n")), nil
}

// lineReader turns a line, which is [headers][key]value, into a record.
type lineReader struct {
	parseKey, parseHeaders, ignoreError bool

	keySeparator        []byte
	headersDelimiter    []byte
	headersSeparator    []byte
	headersKeySeparator []byte
	nullMarker          []byte // nil if there is none

	number int // of the latest line
}

func (r *lineReader) properties() []property {
	return []property{
		{"parse.key", &r.parseKey},
		{"key.separator", &r.keySeparator},
		{"parse.headers", &r.parseHeaders},
		{"headers.delimiter", &r.headersDelimiter},
		{"headers.separator", &r.headersSeparator},
		{"headers.key.separator", &r.headersKeySeparator},
		{"ignore.error", &r.ignoreError},
		{"null.marker", &r.nullMarker},
	}
}

func newLineReader(values config.Values) (*lineReader, error) {
	values = withDefaults(values, config.Values{
		"key.separator": "\t", "headers.delimiter": "\t", "headers.separator": ",", "headers.key.separator": ":",
	})
	r := &lineReader{}
	if err := applyProperties("reader", values, r.properties()); err != nil {
		return nil, err
	}
	for _, name := range []string{"key.separator", "headers.delimiter", "headers.separator", "headers.key.separator"} {
		if values[name] == "" {
			return nil, errors.New(name + " may not be empty")
		}
		if r.nullMarker != nil && values[name] == values["null.marker"] {
			return nil, fmt.Errorf("null.marker and %s may not be equal", name)
		}
	}
	for _, pair := range [][2]string{
		{"headers.delimiter", "headers.separator"}, {"headers.delimiter", "headers.key.separator"}, {"headers.separator", "headers.key.separator"},
	} {
		if values[pair[0]] == values[pair[1]] {
			return nil, fmt.Errorf("%s and %s may not be equal", pair[0], pair[1])
		}
	}
	return r, nil
}

// parse returns a record whose fields are slices of line.
func (r *lineReader) parse(line []byte) (out client.Outgoing, err error) {
	r.number++
	rest := line
	cut := func(separator []byte, what string) []byte {
		field, after, found := bytes.Cut(rest, separator)
		if found {
			rest = after
			return r.orNull(field)
		}
		if !r.ignoreError && err == nil {
			err = fmt.Errorf("No %s found on line number %d: '%s'", what, r.number, excerpt(line))
		}
		return nil
	}
	var headers []byte
	if r.parseHeaders {
		headers = cut(r.headersDelimiter, "headers delimiter")
	}
	if r.parseKey {
		out.Key = cut(r.keySeparator, "key separator")
	}
	out.Value = r.orNull(rest)
	if err == nil && len(headers) > 0 {
		out.Headers, err = r.splitHeaders(headers)
	}
	return out, err
}

func (r *lineReader) orNull(field []byte) []byte {
	if r.nullMarker != nil && bytes.Equal(field, r.nullMarker) {
		return nil
	}
	return field
}

func (r *lineReader) splitHeaders(text []byte) ([]record.Header, error) {
	var headers []record.Header
	for pair := range bytes.SplitSeq(bytes.TrimSuffix(text, r.headersSeparator), r.headersSeparator) {
		key, value, found := bytes.Cut(pair, r.headersKeySeparator)
		switch {
		case !found && !r.ignoreError:
			return nil, fmt.Errorf("No header key separator found in pair '%s' on line number %d", excerpt(pair), r.number)
		case r.orNull(key) == nil:
			return nil, fmt.Errorf("The header key on line number %d is the null marker '%s', but a header key can't be null", r.number, r.nullMarker)
		}
		headers = append(headers, record.Header{Key: string(key), Value: r.orNull(value)})
	}
	return headers, nil
}
