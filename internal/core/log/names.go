package log

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/glasslog/glasslog/internal/core/disk"
	"github.com/glasslog/glasslog/internal/core/record"
)

const (
	segmentSuffix = ".log"
	indexSuffix   = ".seek"
	pointFile     = "/recovery-point"
	boundsFile    = "/bounds"
	topicIDFile   = "/partition.metadata"
)

// store is a partition's directory. It never changes, so jobs may use it. Its methods block.
type store struct {
	fs  disk.FS
	dir string
	tuning
}

func (st store) segmentName(base record.Offset) string {
	return fmt.Sprintf("%s/%020d%s", st.dir, base, segmentSuffix)
}

func (st store) indexName(base record.Offset) string {
	return fmt.Sprintf("%s/%020d%s", st.dir, base, indexSuffix)
}

// listSegments returns the base offsets of the segment files, in order.
func (st store) listSegments() ([]record.Offset, error) {
	entries, err := st.fs.List(st.dir)
	var bases []record.Offset
	for _, entry := range entries {
		digits, isSegment := strings.CutSuffix(entry.Name, segmentSuffix)
		if base, err := strconv.ParseUint(digits, 10, 63); isSegment && len(digits) == 20 && err == nil {
			bases = append(bases, record.Offset(base))
		}
	}
	return bases, err
}

// removeSegment is durable when it returns, so a run of removals cannot leave a hole.
func (st store) removeSegment(base record.Offset) error {
	for _, name := range []string{st.indexName(base), st.indexName(base) + disk.TempSuffix, st.segmentName(base)} {
		if err := st.fs.Remove(name); err != nil {
			return err
		}
	}
	return st.fs.SyncDir(st.dir)
}
