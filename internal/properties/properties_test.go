package properties

import (
	"maps"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/glasslog/glasslog/internal/core/config"
)

const sample = `acks=0
# a comment
! another

  client.id : 订单-\u0041
list=a,\
     b
home ${HOME}${
acks = all
empty=
`

func TestEveryWayOfSavingReadsTheSame(t *testing.T) {
	want := config.Values{"acks": "all", "client.id": "订单-A", "list": "a,b", "home": "${HOME}${", "empty": ""}
	crlf := strings.ReplaceAll(sample, "\n", "\r\n")
	utf16 := func(order unicode.Endianness) string {
		text, err := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(crlf)
		if err != nil {
			t.Fatal(err)
		}
		return text
	}
	for name, text := range map[string]string{
		"clean":            sample,
		"CRLF":             crlf,
		"CR":               strings.ReplaceAll(sample, "\n", "\r"),
		"BOM":              "\ufeff" + sample,
		"no final newline": strings.TrimSpace(sample),
		"UTF-16LE":         utf16(unicode.LittleEndian),
		"UTF-16BE":         utf16(unicode.BigEndian),
	} {
		if got, err := Parse([]byte(text)); err != nil || !maps.Equal(got, want) {
			t.Errorf("%s: got %q, %v", name, got, err)
		}
	}
}

func TestBadFilesNameTheCause(t *testing.T) {
	for text, want := range map[string]string{
		"a=1\nb=\\u12\n":                "Line 2: invalid unicode literal",
		strings.Repeat("#", MaxBytes+1): "at most 1048576 bytes",
	} {
		if _, err := Parse([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
