package sim

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/glasslog/glasslog/internal/core/disk"
	"github.com/glasslog/glasslog/internal/core/proto"
)

const (
	// dataRoot has a directory for each broker, which shows its disk.
	dataRoot = "/var/lib/kafka"
	nullFile = "/dev/null"
)

var (
	errNoFile   = errors.New("no such file or directory")
	errReadOnly = errors.New("the brokers' files are read-only")
)

// folder is the files that a script has written, by their clean paths. Directories need no making.
type folder struct {
	files map[string][]byte
	bytes int64
}

func newFolder() folder { return folder{files: map[string][]byte{}} }

func (f *folder) write(name string, data []byte) {
	if name = path.Clean(name); name != nullFile {
		f.bytes += int64(len(data) - len(f.files[name]))
		f.files[name] = data
	}
}

func (f *folder) list(dir string) []disk.Entry {
	prefix := strings.TrimSuffix(dir, "/") + "/"
	if dir == "." {
		prefix = ""
	}
	var entries []disk.Entry
	for _, name := range slices.Sorted(maps.Keys(f.files)) {
		rest, inside := strings.CutPrefix(name, prefix)
		first, _, deeper := strings.Cut(rest, "/")
		if inside && first != "" && (len(entries) == 0 || entries[len(entries)-1].Name != first) {
			entries = append(entries, disk.Entry{Name: first, IsDir: deeper, Size: int64(len(f.files[prefix+first]))})
		}
	}
	return entries
}

func checkWritable(name string) error {
	if strings.HasPrefix(path.Clean(name)+"/", dataRoot+"/") {
		return fmt.Errorf("%s: %w", name, errReadOnly)
	}
	return nil
}

// onBroker returns the disk that a clean path leads to and the path on it, or nil.
func (l *Lab) onBroker(name string) (disk.FS, string) {
	rest, inside := strings.CutPrefix(name, dataRoot+"/")
	number, rest, _ := strings.Cut(rest, "/")
	if inside {
		for _, b := range l.cluster().brokers {
			if b.machine.Name() == number {
				return b.machine.Disk().Peek(), path.Clean(rest)
			}
		}
	}
	return nil, ""
}

// read returns a file's bytes, which the caller must not change.
func (l *Lab) read(name string) ([]byte, error) {
	clean := path.Clean(name)
	data, found := l.files.files[clean]
	if files, inner := l.onBroker(clean); files != nil {
		var err error
		data, err = disk.ReadFile(files, inner)
		found = err == nil
	}
	if found || clean == nullFile {
		l.meter.spend(0, len(data))
		return data, nil
	}
	if _, isDir := l.list(clean); isDir {
		return nil, fmt.Errorf("%s: is a directory", name)
	}
	return nil, fmt.Errorf("%s: %w", name, errNoFile)
}

func (l *Lab) open(name string) (io.ReadCloser, error) {
	data, err := l.read(name)
	if err != nil {
		return nil, err
	}
	return io.NopCloser(bytes.NewReader(data)), nil
}

// list returns the entries of a directory with a clean path, if it is one.
func (l *Lab) list(dir string) (entries []disk.Entry, isDir bool) {
	if dir == dataRoot {
		for i := range l.cluster().brokers {
			entries = append(entries, disk.Entry{Name: strconv.Itoa(i + 1), IsDir: true})
		}
		return entries, true
	}
	if files, inner := l.onBroker(dir); files != nil {
		entries, err := files.List(inner)
		return entries, err == nil
	}
	l.meter.spend(len(l.files.files), 0)
	entries = l.files.list(dir)
	return entries, len(entries) > 0 || dir == "."
}

// File is a file on a broker's disk.
type File struct {
	// Path is how scripts name it.
	Path string
	Size int64
}

// Files lists what is on a broker's disk, by path.
func (l *Lab) Files(broker proto.NodeID) []File {
	var files []File
	var walk func(dir string)
	walk = func(dir string) {
		entries, _ := l.list(dir)
		for _, entry := range entries {
			if name := dir + "/" + entry.Name; entry.IsDir {
				walk(name)
			} else {
				files = append(files, File{Path: name, Size: entry.Size})
			}
		}
	}
	if l.cluster().broker(broker) != nil {
		walk(dataRoot + "/" + strconv.Itoa(int(broker)))
	}
	return files
}
