package shell

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"strings"

	"github.com/glasslog/glasslog/internal/core/disk"
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/record"
)

// DumpFlag is the flag with which dump-log prints a partition's directory as DumpPage does.
func DumpFlag(dir string) string {
	flag, _ := decoderFor(dir)
	return flag
}

func decoderFor(name string) (flag string, decode func(record.Record) (string, error)) {
	switch {
	case strings.HasPrefix(name, proto.OffsetsTopic+"-"):
		return "--offsets-decoder", dumpGroupRecord
	case strings.HasPrefix(name, proto.TransactionsTopic+"-"):
		return "--transaction-log-decoder", dumpTransactionRecord
	}
	return "--print-data-log", nil
}

// DumpPage gives what dump-log prints of a segment's batches from a position on, with their records,
// until it has about limit bytes of text. Next is where the following page begins, or the file's
// size. The name, which begins with the partition's directory, picks the decoder.
func DumpPage(file disk.File, name string, position int64, limit int, codecs record.Codecs) (text string, next int64, err error) {
	var page strings.Builder
	d := &dump{
		Session: &Session{Stderr: &page, Codecs: codecs}, out: bufio.NewWriter(&page),
		name: name, records: true, payloads: true, last: record.NoOffset,
	}
	_, d.decode = decoderFor(name)
	in := io.NewSectionReader(file, position, file.Size()-position)
	var buffer bytes.Buffer
	for position < file.Size() && page.Len() < limit {
		batch, fault, err := readBatch(in, &buffer)
		if err != nil {
			return "", position, err
		}
		if fault != nil {
			fmt.Fprintf(&page, "Found %d invalid bytes at the end of %s\n", file.Size()-position, name)
			return page.String(), file.Size(), nil
		}
		_ = d.batch(batch, position) // a Builder never fails
		_ = d.out.Flush()
		position += int64(len(batch))
	}
	return page.String(), position, nil
}
