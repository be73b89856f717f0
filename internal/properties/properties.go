// Package properties reads Java properties files, the format of Kafka's configuration.
package properties

import (
	"bytes"
	"fmt"

	library "github.com/magiconair/properties"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/glasslog/glasslog/internal/core/config"
)

// MaxBytes is the size of the largest file that Parse accepts.
const MaxBytes = 1 << 20

// Parse returns the settings in a file, unchecked. The file is UTF-8, or UTF-16 with a byte
// order mark. As in Java, the last of a name wins and ${...} is plain text.
func Parse(data []byte) (config.Values, error) {
	if len(data) > MaxBytes {
		return nil, fmt.Errorf("a properties file may hold at most %d bytes", MaxBytes)
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), data)
	if err != nil {
		return nil, err
	}
	// The library ends a continued line between the CR and the LF.
	text = bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n"))
	loader := library.Loader{Encoding: library.UTF8, DisableExpansion: true}
	parsed, err := loader.LoadBytes(text)
	if err != nil {
		return nil, err
	}
	return parsed.Map(), nil
}
