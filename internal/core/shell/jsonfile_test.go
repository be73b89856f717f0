package shell_test

import (
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/glasslog/glasslog/internal/core/shell"
)

func TestJSONFilesSavedOnWindows(t *testing.T) {
	const text = "{\r\n\"topics\":[{\"topic\":\"t\"}],\r\n\"partitions\":[{\"topic\":\"t\",\"partition\":0,\"replicas\":[1,2]}]\r\n}\r\n"
	c := newCluster(t, nil)
	c.must(shell.Session{}, "topics @B --create --topic t --replica-assignment 1:2")
	saved := []string{"\uFEFF" + text}
	for _, order := range []unicode.Endianness{unicode.LittleEndian, unicode.BigEndian} {
		wide, err := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(text)
		if err != nil {
			t.Fatal(err)
		}
		saved = append(saved, wide)
	}
	for _, line := range []string{
		"reassign-partitions @B --generate --topics-to-move-json-file f --broker-list 1,2,3",
		"reassign-partitions @B --verify --reassignment-json-file f",
		"leader-election @B --election-type preferred --path-to-json-file f",
	} {
		c.files["f"] = strings.ReplaceAll(text, "\r", "")
		want := c.must(shell.Session{}, line)
		for _, c.files["f"] = range saved {
			if got := c.must(shell.Session{}, line); got != want {
				t.Errorf("%s with %q: %+v", line, c.files["f"], got)
			}
		}
	}
}
