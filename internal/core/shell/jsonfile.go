package shell

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// maxJSONBytes has room for a plan that moves every partition of the largest cluster.
const maxJSONBytes = 32 << 20

// readJSON decodes a file that is UTF-8, or UTF-16 with a byte order mark.
func (s *Session) readJSON(name string, into any) error {
	data, err := s.readUpTo(name, maxJSONBytes)
	if err != nil {
		return err
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), data)
	if err != nil {
		return err
	}
	if len(bytes.TrimSpace(text)) == 0 {
		return errors.New("it is empty")
	}
	err = json.Unmarshal(text, into)
	line := func(offset int64) int { return 1 + bytes.Count(text[:min(int(offset), len(text))], []byte("\n")) }
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return fmt.Errorf("it is not valid JSON: line %d: %w", line(syntax.Offset), err)
	}
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		wanted, place := "a whole number", "the file"
		switch wrong.Type.Kind() {
		case reflect.Slice:
			wanted = "a list"
		case reflect.Struct:
			wanted = "an object"
		case reflect.String:
			wanted = "a string"
		default:
		}
		if wrong.Field != "" {
			place = `"` + wrong.Field + `"`
		}
		return fmt.Errorf("line %d: %s needs %s, not this %s", line(wrong.Offset), place, wanted, excerpt(wrong.Value))
	}
	return err
}

func (s *Session) printJSON(value any) {
	encoder := json.NewEncoder(s.Stdout)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // as with printf, a failed write has nobody to tell
}
