package shell

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/glasslog/glasslog/internal/core/client"
	"github.com/glasslog/glasslog/internal/core/config"
)

func readLines(input io.Reader, limit int) (all []string, err error) {
	source := newLineSource(input, limit)
	for {
		lines, err := source.next()
		if err != nil {
			return all, err
		}
		for line := range bytes.Lines(lines) {
			all = append(all, strings.TrimSuffix(string(line), "\n"))
		}
	}
}

func TestEveryLineEndReadsTheSame(t *testing.T) {
	want := []string{"a", "", " b c ", "单"}
	for name, text := range map[string]string{
		"LF":               "a\n\n b c \n单\n",
		"CRLF":             "a\r\n\r\n b c \r\n单\r\n",
		"CR":               "a\r\r b c \r单\r",
		"no final newline": "a\n\n b c \n单",
		"BOM":              "\ufeffa\n\n b c \n单\n",
		"UTF-16":           "\xff\xfea\x00\r\x00\n\x00\r\x00\n\x00 \x00b\x00 \x00c\x00 \x00\r\x00\n\x00\x55\x53",
	} {
		for _, input := range []io.Reader{strings.NewReader(text), iotest.OneByteReader(strings.NewReader(text)), iotest.DataErrReader(strings.NewReader(text))} {
			if got, err := readLines(input, 100); !errors.Is(err, io.EOF) || !slices.Equal(got, want) {
				t.Errorf("%s through %T: %q, %v", name, input, got, err)
			}
		}
	}
}

type readerFunc func([]byte) (int, error)

func (f readerFunc) Read(p []byte) (int, error) { return f(p) }

func TestALineDoesNotWaitForTheNext(t *testing.T) {
	blocked := readerFunc(func([]byte) (int, error) {
		t.Error("read past a whole line")
		return 0, io.EOF
	})
	if lines, err := newLineSource(io.MultiReader(strings.NewReader("a\n"), blocked), 100).next(); string(lines) != "a\n" || err != nil {
		t.Errorf("got %q, %v", lines, err)
	}
}

func TestLineLimit(t *testing.T) {
	got, err := readLines(strings.NewReader("12345\n123456\nx\n"), 5)
	if !errors.Is(err, bufio.ErrTooLong) || !slices.Equal(got, []string{"12345"}) {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestALineCutShortByAnErrorIsNotSent(t *testing.T) {
	failure := errors.New("input/output error")
	got, err := readLines(io.MultiReader(strings.NewReader("whole\nhal"), iotest.ErrReader(failure)), 100)
	if !errors.Is(err, failure) || !slices.Equal(got, []string{"whole"}) {
		t.Errorf("got %q, %v", got, err)
	}
}

func showRecord(r client.Outgoing) string {
	show := func(field []byte) string {
		if field == nil {
			return "null"
		}
		return fmt.Sprintf("%q", field)
	}
	text := ""
	for _, h := range r.Headers {
		text += h.Key + "=" + show(h.Value) + " "
	}
	return text + show(r.Key) + " " + show(r.Value)
}

func TestLineReader(t *testing.T) {
	for _, c := range []struct{ properties, line, want string }{
		{"", "a\tb", `null "a\tb"`},
		{"", "", `null ""`},
		{"parse.key=TRUE", "a\tb\tc", `"a" "b\tc"`},
		{"parse.key=true", "\t", `"" ""`},
		{"parse.key=true;key.separator= ", "a b", `"a" "b"`},
		{"parse.key=true;key.separator==>", "a=>b", `"a" "b"`},
		{"parse.key=true;null.marker=NULL", "NULL\tNULL", `null null`},
		{"parse.key=true;null.marker=", "k\t", `"k" null`},
		{"parse.key=true", "oops", "No key separator found on line number 1: 'oops'"},
		{"parse.key=true;ignore.error=true", "oops", `null "oops"`},
		{"parse.key=true;parse.headers=true;null.marker=-", "a:1,a:2:3,b:-\tk\tv", `a="1" a="2:3" b=null "k" "v"`},
		{"parse.headers=true;null.marker=-", "-\tv", `null "v"`},
		{"parse.headers=true;headers.separator=|", "a:1|b:\tv", `a="1" b="" null "v"`},
		{"parse.headers=true", "v", "No headers delimiter found on line number 1: 'v'"},
		{"parse.headers=true", "a\tv", "No header key separator found in pair 'a' on line number 1"},
		{"parse.headers=true;ignore.error=true", "a\tv", `a=null null "v"`},
		{"parse.headers=true;null.marker=-", "-:1\tv", "The header key on line number 1 is the null marker '-', but a header key can't be null"},
		{"parse.key=yes", "", "Invalid value yes for property parse.key: Expected value to be either true or false"},
		{"key.separator=", "", "key.separator may not be empty"},
		{"null.marker=,", "", "null.marker and headers.separator may not be equal"},
		{"headers.separator=:", "", "headers.separator and headers.key.separator may not be equal"},
	} {
		values := config.Values{}
		if err := addPairs(values, "property", strings.FieldsFunc(c.properties, func(r rune) bool { return r == ';' })); err != nil {
			t.Fatal(err)
		}
		var r client.Outgoing
		reader, err := newLineReader(values)
		if err == nil {
			r, err = reader.parse([]byte(c.line))
		}
		got := showRecord(r)
		if err != nil {
			got = err.Error()
		}
		if got != c.want {
			t.Errorf("%s on %q:\n got %s\nwant %s", c.properties, c.line, got, c.want)
		}
	}
}
