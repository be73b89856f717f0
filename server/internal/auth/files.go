package auth

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/glasslog/glasslog/server/internal/wholefile"
)

func readFile(path string, limit int) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, int64(limit)+1))
	if err == nil && len(data) > limit {
		return nil, fmt.Errorf("%s is larger than the limit of %d bytes", path, limit)
	}
	return data, err
}

func decodeText(data []byte) ([]byte, error) {
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	return text, err
}

// ReadUsers reads the users file at path.
func ReadUsers(path string) (*Users, error) {
	data, err := readFile(path, maxUsersBytes)
	if err != nil {
		return nil, err
	}
	users, err := parseUsers(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return users, nil
}

// EditUsers applies a change to the users file, which starts out empty if it is missing or has
// no bytes. Nodes see the old file or the new one, and two edits at once both count.
func EditUsers(path string, change func(*Users) error) error {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	// The file itself is replaced, so it cannot carry the lock.
	lock := flock.New(filepath.Dir(path), flock.SetFlag(os.O_RDONLY))
	if err := lock.Lock(); err != nil {
		return err
	}
	defer lock.Close()
	users := &Users{Version: usersVersion, DecoyKey: randomBytes(decoyKeyBytes)}
	old, err := os.Stat(path)
	if err == nil && old.Size() > 0 {
		users, err = ReadUsers(path)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := change(users); err != nil {
		return err
	}
	var text bytes.Buffer
	if err := errors.Join(users.check(), users.encode(&text)); err != nil {
		return err
	}
	if text.Len() > maxUsersBytes {
		return fmt.Errorf("%s would be larger than the limit of %d bytes", path, maxUsersBytes)
	}
	return replace(path, text.Bytes(), old)
}

// replace keeps the old file's owner and mode, or an edit by root would shut a node out of it.
func replace(path string, data []byte, old fs.FileInfo) error {
	return wholefile.Write(path, "."+filepath.Base(path)+"-*", func(draft *os.File) (err error) {
		if old != nil {
			err = errors.Join(keepOwner(draft, old), draft.Chmod(old.Mode().Perm()))
		}
		_, written := draft.Write(data)
		return errors.Join(err, written)
	})
}

// watched is files whose change is to be noticed.
type watched struct {
	paths []string
	seen  []fs.FileInfo // nil for one that was missing
}

func watch(paths ...string) *watched {
	w := &watched{paths, make([]fs.FileInfo, len(paths))}
	w.changed()
	return w
}

// changed reports whether any of the files differs from the last call.
func (w *watched) changed() (changed bool) {
	for i, path := range w.paths {
		now, _ := os.Stat(path) // reading it will say why
		was := w.seen[i]
		if was == nil || now == nil {
			changed = changed || was != now
		} else {
			changed = changed || !os.SameFile(was, now) || !was.ModTime().Equal(now.ModTime()) || was.Size() != now.Size()
		}
		w.seen[i] = now
	}
	return changed
}
