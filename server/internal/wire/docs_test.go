package wire

import (
	"fmt"
	"os"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/glasslog/glasslog/internal/core/proto"
)

func specification(t *testing.T) string {
	text, err := os.ReadFile("../../../docs/protocol.md")
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func section(text, heading string) string {
	_, after, _ := strings.Cut(text, "# "+heading+"\n")
	body, _, _ := strings.Cut(after, "\n#")
	return body
}

func fieldNames(t reflect.Type) (names []string) {
	for t.Kind() == reflect.Slice || t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	if t.Kind() != reflect.Struct || t == batchesType {
		return nil
	}
	for name, f := range layoutOf(t).byName {
		names = append(append(names, name), fieldNames(t.FieldByIndex(f.index).Type)...)
	}
	return names
}

// undocumented lists what text does not name in the section where a reader would look.
func undocumented(text string) (missing []string) {
	check := func(heading string, messages ...any) {
		body := section(text, heading) + "`error_code` `error_message`"
		for _, message := range messages {
			for _, name := range fieldNames(reflect.TypeOf(message)) {
				if !regexp.MustCompile("[`.]" + name + "[`[]").MatchString(body) {
					missing = append(missing, heading+" "+name)
				}
			}
		}
	}
	check("Frames", envelope{})
	check("`produce`", producedRecord{})
	check("`fetch`", PlainFetchResponse{})
	for _, api := range proto.APIs {
		if api.Route == proto.ClientToBroker {
			check("`"+api.Name+"`", api.NewRequest(), api.NewResponse())
		} else if !strings.Contains(section(text, "Between nodes"), "`"+api.Name+"`") {
			missing = append(missing, api.Name)
		}
	}
	for code := proto.UnknownServerError; code < 1000; code++ {
		row := fmt.Sprintf("| %d | %s |", code, code)
		if code.Retriable() {
			row = fmt.Sprintf("| %d | **%s** |", code, code)
		}
		if code != proto.NoError && !strings.HasPrefix(code.String(), "ERROR_") && !strings.Contains(text, row) {
			missing = append(missing, row)
		}
	}
	return missing
}

func TestSpecificationNamesEveryRequestFieldAndCode(t *testing.T) {
	text := specification(t)
	if missing := undocumented(text); len(missing) > 0 {
		t.Errorf("docs/protocol.md lacks %q", missing)
	}
	if missing := undocumented(strings.ReplaceAll(text, "last_known_elr", "")); !slices.Contains(missing, "`metadata` last_known_elr") {
		t.Errorf("a field was taken out, and the check found %q", missing)
	}
}
