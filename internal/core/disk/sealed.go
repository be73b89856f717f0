package disk

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
)

// ErrUnsound is wrapped by ReadJSON if a file is not what was written.
var ErrUnsound = errors.New("the file is damaged")

const sealKey = `,"crc32c":`

func sealOf(body []byte) []byte {
	return fmt.Appendf(nil, `%s"%08x"}`, sealKey, crc32.Checksum(body, crc32.MakeTable(crc32.Castagnoli)))
}

// WriteJSON is WriteFile for a struct, with a checksum as the last field: a flipped bit mostly
// turns a digit into another, which JSON alone would not notice.
func WriteJSON(fs FS, name string, value any) error {
	data, err := json.Marshal(value)
	if err != nil {
		return err
	}
	body := data[:len(data)-1]
	return WriteFile(fs, name, append(append(body, sealOf(body)...), '\n'))
}

// ReadJSON reads what WriteJSON wrote, or the same without a checksum, if its field "version" is
// the one given. After an error, value is not to be used.
func ReadJSON(fs FS, name string, version int, value any) error {
	data, err := ReadFile(fs, name)
	if err != nil {
		return err
	}
	data = bytes.TrimSpace(bytes.TrimPrefix(data, []byte("\uFEFF")))
	if at := bytes.LastIndex(data, []byte(sealKey)); at >= 0 && !bytes.Equal(data[at:], sealOf(data[:at])) {
		return fmt.Errorf("%s: %w: its checksum is wrong", name, ErrUnsound)
	}
	var stored struct{ Version int }
	if json.Unmarshal(data, &stored) == nil && stored.Version > version {
		return fmt.Errorf("%s has version %d, and this glasslog reads version %d", name, stored.Version, version)
	}
	if stored.Version != version || json.Unmarshal(data, value) != nil {
		return fmt.Errorf("%s: %w: it is not the JSON of version %d", name, ErrUnsound, version)
	}
	return nil
}
