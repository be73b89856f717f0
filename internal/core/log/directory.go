package log

import (
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"strconv"
	"strings"

	"github.com/glasslog/glasslog/internal/core/disk"
	"github.com/glasslog/glasslog/internal/core/order"
	"github.com/glasslog/glasslog/internal/core/proto"
)

const (
	deleteSuffix = "-delete"
	straySuffix  = "-stray"
	// A topic's name may fill a file name, so it is shortened to make room for a suffix.
	maxKeptName = 200
)

// Found is a partition's directory. TopicID is zero if it has none that can be read, as after
// a crash in Open.
type Found struct {
	proto.TopicPartition
	TopicID proto.UUID
}

// List returns the partitions on the disk, in order, and finishes interrupted removals.
// It ignores other names. It blocks.
func List(files disk.FS) ([]Found, error) {
	entries, err := files.List(".")
	if err != nil {
		return nil, err
	}
	var found []Found
	for _, entry := range entries {
		switch tp, isPartition := parseDirectory(entry.Name); {
		case !entry.IsDir:
		case isPartition:
			id, _, err := readTopicID(files, entry.Name)
			if err != nil {
				return nil, err
			}
			found = append(found, Found{tp, id})
		case isDoomed(entry.Name):
			if err := finishRemoval(files, entry.Name); err != nil {
				return nil, err
			}
		}
	}
	order.Sort(found, func(a, b Found) int { return proto.ComparePartitions(a.TopicPartition, b.TopicPartition) })
	return found, nil
}

func parseDirectory(name string) (proto.TopicPartition, bool) {
	dash := strings.LastIndexByte(name, '-')
	number, err := strconv.ParseInt(name[dash+1:], 10, 32)
	tp := proto.TopicPartition{Topic: name[:max(dash, 0)], Partition: int32(number)}
	return tp, err == nil && tp.String() == name && proto.CheckTopicName(tp.Topic) == proto.Status{}
}

// Remove deletes a closed log. A crash leaves all of it or none. It blocks.
func Remove(files disk.FS, tp proto.TopicPartition) error {
	name := tp.String()
	doomed := fmt.Sprintf("%.*s.%08x%s", maxKeptName, name, crc32.Checksum([]byte(name), castagnoli), deleteSuffix)
	if err := files.Remove(doomed); err != nil {
		return err
	}
	if err := files.Rename(name, doomed); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return finishRemoval(files, doomed)
}

func isDoomed(name string) bool {
	rest, doomed := strings.CutSuffix(name, deleteSuffix)
	hash := rest[strings.LastIndexByte(rest, '.')+1:]
	_, err := strconv.ParseUint(hash, 16, 32)
	return doomed && len(hash) == 8 && hash != rest && err == nil
}

func finishRemoval(files disk.FS, doomed string) error {
	// Unless the rename is durable first, a power cut could bring back half of a log.
	if err := files.SyncDir("."); err != nil {
		return err
	}
	if err := files.Remove(doomed); err != nil {
		return err
	}
	return files.SyncDir(".")
}

// SetAside renames a closed log so that List ignores it, and keeps its data. It blocks.
func SetAside(files disk.FS, found Found) (newName string, err error) {
	name := found.String()
	stem := fmt.Sprintf("%.*s.%s", maxKeptName, name, found.TopicID)
	for attempt := 1; ; attempt++ {
		if newName = stem + straySuffix; attempt > 1 {
			newName = fmt.Sprintf("%s.%d%s", stem, attempt, straySuffix)
		}
		if err := files.Rename(name, newName); err == nil {
			return newName, files.SyncDir(".")
		} else if !errors.Is(err, fs.ErrExist) {
			return "", err
		}
	}
}

// The topic id is kept in Kafka's file, in Kafka's form.
func writeTopicID(files disk.FS, dir string, id proto.UUID) error {
	return disk.WriteFile(files, dir+topicIDFile, fmt.Appendf(nil, "version: 0\ntopic_id: %s\n", id))
}

// readTopicID gives zero for a file that is missing or makes no sense.
func readTopicID(files disk.FS, dir string) (id proto.UUID, present bool, err error) {
	data, err := disk.ReadFile(files, dir+topicIDFile)
	if errors.Is(err, fs.ErrNotExist) {
		return id, false, nil
	}
	for _, word := range strings.Fields(string(data)) {
		if parsed, err := proto.ParseUUID(word); err == nil {
			id = parsed
		}
	}
	return id, true, err
}

// MayBelong reports whether a directory with the stored topic id can be this topic's. No checksum
// covers that id. But ids are random, so one that differs in a single character was damaged.
func MayBelong(stored, topic proto.UUID) bool {
	a, b, differing := stored.String(), topic.String(), 0
	for i := range len(a) {
		if a[i] != b[i] {
			differing++
		}
	}
	return stored.IsZero() || differing <= 1
}
