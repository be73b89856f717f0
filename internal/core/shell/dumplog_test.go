package shell_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/glasslog/glasslog/internal/codec"
	"github.com/glasslog/glasslog/internal/core/shell"
)

const (
	kafkaSegments = "../record/testdata/kafka"
	segmentName   = "00000000000000000000.log"
)

type result struct {
	stdout, stderr string
	exit           int
}

// runIn runs a command, of which the first word is the program, in a session.
func runIn(t testing.TB, s shell.Session, words ...string) result {
	t.Helper()
	command, ok := shell.Find(words[0])
	if !ok {
		t.Fatalf("no command %s", words[0])
	}
	var stdout, stderr strings.Builder
	if s.Stdout == nil {
		s.Stdout = &stdout
	}
	s.Stderr, s.Codecs = &stderr, codec.All
	exit := command.Run(&s, words[1:])
	return result{stdout.String(), stderr.String(), exit}
}

func opener(files map[string]string) func(string) (io.ReadCloser, error) {
	return func(name string) (io.ReadCloser, error) {
		text, ok := files[name]
		if !ok {
			return nil, &fs.PathError{Op: "open", Path: name, Err: fs.ErrNotExist}
		}
		return io.NopCloser(iotest.HalfReader(strings.NewReader(text))), nil
	}
}

func readFile(t testing.TB, path ...string) []byte {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(path...))
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func dumpOf(t testing.TB, segment []byte, flags ...string) result {
	t.Helper()
	s := shell.Session{Open: opener(map[string]string{segmentName: string(segment)})}
	return runIn(t, s, append([]string{"kafka-dump-log.sh", "--files", segmentName}, flags...)...)
}

func TestDumpEqualsKafkas(t *testing.T) {
	for _, folder := range []string{"plain", "gzip", "snappy", "lz4", "zstd", "idempotent", "transactions", "compacted"} {
		want := result{stdout: string(readFile(t, kafkaSegments, folder, "expected.txt"))}
		if folder == "compacted" {
			want.stderr = "Non-consecutive offsets in " + segmentName + "\n  4 is followed by 6\n  6 is followed by 9\n"
		}
		if got := dumpOf(t, readFile(t, kafkaSegments, folder, segmentName), "--print-data-log"); got != want {
			t.Errorf("%s:\n got %+v\nwant %+v", folder, got, want)
		}
	}
}

// The plain segment has batches of 115 and 112 bytes.
const secondBatch = 115

func TestDumpDepth(t *testing.T) {
	segment := readFile(t, kafkaSegments, "plain", segmentName)
	for _, c := range []struct {
		flags            []string
		batches, records int
	}{
		{nil, 2, 0},
		{[]string{"--deep-iteration"}, 2, 5},
		{[]string{"--deep-iteration", "--max-bytes", "200"}, 1, 3},
	} {
		got := dumpOf(t, segment, c.flags...)
		if got.exit != 0 || strings.Count(got.stdout, "baseOffset") != c.batches || strings.Count(got.stdout, "| offset") != c.records ||
			strings.Contains(got.stdout, "payload") {
			t.Errorf("%v: %+v", c.flags, got)
		}
	}
}

func TestDumpReportsEveryTornTail(t *testing.T) {
	segment := readFile(t, kafkaSegments, "plain", segmentName)
	for size := range len(segment) {
		got, torn := dumpOf(t, segment[:size]), size%secondBatch
		if torn == 0 {
			if got.exit != 0 || got.stderr != "" {
				t.Errorf("whole batches of %d bytes: %+v", size, got)
			}
		} else if got.exit != 1 || !strings.HasSuffix(got.stdout, fmt.Sprintf("Found %d invalid bytes at the end of %s\n", torn, segmentName)) ||
			!strings.Contains(got.stderr, fmt.Sprintf("at position %d: ", size-torn)) {
			t.Errorf("cut to %d bytes: %+v", size, got)
		}
	}
}

func TestDumpReportsEveryDamagedByte(t *testing.T) {
	for _, folder := range []string{"plain", "gzip", "transactions"} {
		segment := readFile(t, kafkaSegments, folder, segmentName)
		for at := 8; at < 12+int(binary.BigEndian.Uint32(segment[8:])); at++ {
			if at >= 12 && at < 16 {
				continue // no checksum covers the leader epoch, or the base offset before it
			}
			damaged := bytes.Clone(segment)
			damaged[at] ^= 0x55
			if got := dumpOf(t, damaged, "--print-data-log"); got.exit != 1 || !strings.Contains(got.stderr, "at position 0: ") {
				t.Errorf("%s, byte %d: %+v", folder, at, got)
			}
		}
	}
}

func TestDumpGoesOnAfterABadChecksum(t *testing.T) {
	segment := readFile(t, kafkaSegments, "plain", segmentName)
	segment[secondBatch-2] ^= 1
	got := dumpOf(t, segment)
	if lines := strings.Split(got.stdout, "\n"); len(lines) != 5 || !strings.HasSuffix(lines[2], "isvalid: false") || !strings.HasSuffix(lines[3], "isvalid: true") {
		t.Errorf("got %+v", got)
	}
}

func TestDumpNamesFilesThatItCannotRead(t *testing.T) {
	s := shell.Session{Open: opener(map[string]string{"t-0/00000000000000000007.log": ""})}
	got := runIn(t, s, "dump-log", "--files", "gone.log, 0.index,t-0/00000000000000000007.log")
	want := result{
		stdout: "Dumping t-0/00000000000000000007.log\nLog starting offset: 7\n",
		stderr: "Cannot dump gone.log: open gone.log: file does not exist\nCannot dump 0.index: it is not a segment, whose name ends in .log\n",
		exit:   1,
	}
	if got != want {
		t.Errorf("got %+v", got)
	}
}

type brokenPipe struct{}

func (brokenPipe) Write([]byte) (int, error) { return 0, errors.New("broken pipe") }

func TestDumpStreamsAndStopsWhenOutputFails(t *testing.T) {
	input := bytes.NewReader(bytes.Repeat(readFile(t, kafkaSegments, "plain", segmentName), 10_000))
	s := shell.Session{Stdout: brokenPipe{}, Open: func(string) (io.ReadCloser, error) { return io.NopCloser(input), nil }}
	got := runIn(t, s, "dump-log", "--files", segmentName)
	if read := input.Size() - int64(input.Len()); got.exit != 1 || !strings.Contains(got.stderr, "broken pipe") || read > input.Size()/10 {
		t.Errorf("read %d of %d bytes: %+v", read, input.Size(), got)
	}
}
