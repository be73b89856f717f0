package shell

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"

	"github.com/glasslog/glasslog/internal/core/record"
)

// maxDumpedBatch is far above any real batch. It keeps a damaged length from pulling the rest
// of a segment into memory.
const maxDumpedBatch = 128 << 20

// dump prints one segment file.
type dump struct {
	*Session
	out      *bufio.Writer
	name     string
	records  bool
	payloads bool
	decode   func(record.Record) (string, error) // words a key and value, unless nil
	maxBytes int64

	last    record.Offset // of the latest record printed
	gaps    bool
	damaged bool
}

func runDumpLog(s *Session, o *options) (outcome error) {
	files := o.text("files", "segment `FILES`, with commas (required)")
	payloads := o.flag("print-data-log", "print each record, with its key and value")
	records := o.flag("deep-iteration", "print each record, without its key and value")
	offsets := o.flag("offsets-decoder", "print each record as one of __consumer_offsets")
	transactions := o.flag("transaction-log-decoder", "print each record as one of __transaction_state")
	maxBytes := o.number("max-bytes", 0, math.MaxInt64, "stop at the batch that ends beyond this many `BYTES`")
	o.refuse("only segments of plain records, offsets and transactions can be dumped", "cluster-metadata-decoder",
		"key-decoder-class", "value-decoder-class", "index-sanity-check", "verify-index-only")
	if err := o.parse(); err != nil {
		return err
	}
	if len(items(*files)) == 0 {
		return misuse(`Missing required argument "[files]"`)
	}
	if !o.has("max-bytes") {
		*maxBytes = math.MaxInt64
	}
	out := bufio.NewWriterSize(s.Stdout, 64<<10)
	for _, name := range items(*files) {
		d := &dump{Session: s, out: out, name: name, records: *records || *payloads, payloads: *payloads, maxBytes: *maxBytes, last: record.NoOffset}
		if *offsets {
			d.records, d.decode = true, dumpGroupRecord
		} else if *transactions {
			d.records, d.decode = true, dumpTransactionRecord
		}
		if err := d.file(); err != nil {
			d.complain("Cannot dump %s: %v\n", name, err)
		}
		if err := out.Flush(); err != nil {
			return err
		}
		if d.damaged {
			outcome = errReported
		}
	}
	return outcome
}

// note writes to standard error, in order with what is printed so far.
func (d *dump) note(format string, args ...any) {
	_ = d.out.Flush() // the error sticks, and the last flush reports it
	d.warnf(format, args...)
}

func (d *dump) complain(format string, args ...any) {
	d.damaged = true
	d.note(format, args...)
}

func (d *dump) file() error {
	base := d.name[strings.LastIndexAny(d.name, `/\`)+1:]
	stem, isSegment := strings.CutSuffix(base, ".log")
	if !isSegment {
		return errors.New("it is not a segment, whose name ends in .log")
	}
	file, err := d.Open(d.name)
	if err != nil {
		return err
	}
	defer file.Close()
	fmt.Fprintf(d.out, "Dumping %s\n", d.name)
	if start, err := strconv.ParseInt(stem, 10, 64); err == nil {
		fmt.Fprintf(d.out, "Log starting offset: %d\n", start)
	}
	in := bufio.NewReaderSize(file, 64<<10)
	var buffer bytes.Buffer
	for position := int64(0); ; position += int64(buffer.Len()) {
		batch, fault, err := readBatch(in, &buffer)
		switch {
		case err != nil || buffer.Len() == 0:
			return err
		case fault != nil:
			rest, err := io.Copy(io.Discard, in)
			fmt.Fprintf(d.out, "Found %d invalid bytes at the end of %s\n", int64(buffer.Len())+rest, base)
			d.complain("Damage in %s at position %d: %v\n", d.name, position, fault)
			return err
		case position+int64(len(batch)) > d.maxBytes:
			return nil
		}
		if err := d.batch(batch, position); err != nil {
			return err
		}
	}
}

// readBatch fills buffer with the next batch. A fault is in the bytes, and err in reading them.
func readBatch(in io.Reader, buffer *bytes.Buffer) (batch record.Batch, fault, err error) {
	buffer.Reset()
	if _, err := buffer.ReadFrom(io.LimitReader(in, record.HeaderSize)); err != nil {
		return nil, nil, err
	}
	batch, _, fault = record.Next(buffer.Bytes())
	if buffer.Len() < record.HeaderSize || !errors.Is(fault, record.ErrTorn) {
		return batch, fault, nil
	}
	size := record.Batch(buffer.Bytes()).Size()
	if size > maxDumpedBatch {
		return nil, fmt.Errorf("a batch claims %d bytes, above the limit of %d", size, maxDumpedBatch), nil
	}
	if _, err := buffer.ReadFrom(io.LimitReader(in, int64(size-record.HeaderSize))); err != nil {
		return nil, nil, err
	}
	batch, _, fault = record.Next(buffer.Bytes())
	return batch, fault, nil
}

func timestampType(logAppendTime bool) string {
	if logAppendTime {
		return "LogAppendTime"
	}
	return "CreateTime"
}

// batch returns an error only if the output fails.
func (d *dump) batch(b record.Batch, position int64) error {
	horizon := "OptionalLong.empty"
	if at, ok := b.DeleteHorizon(); ok {
		horizon = fmt.Sprintf("OptionalLong[%d]", at)
	}
	fault := b.Verify()
	_, err := fmt.Fprintf(d.out, "baseOffset: %d lastOffset: %d count: %d baseSequence: %d lastSequence: %d producerId: %d producerEpoch: %d "+
		"partitionLeaderEpoch: %d isTransactional: %t isControl: %t deleteHorizonMs: %s position: %d %s: %d size: %d magic: %d "+
		"compresscodec: %s crc: %d isvalid: %t\n",
		b.BaseOffset(), b.LastOffset(), b.Count(), b.BaseSequence(), b.LastSequence(), b.Producer().ID, b.Producer().Epoch,
		b.LeaderEpoch(), b.Transactional(), b.Control(), horizon, position, timestampType(b.LogAppendTime()), b.MaxTimestamp(), b.Size(), b.Magic(),
		b.Compression(), b.CRC(), fault == nil)
	if d.records {
		// What still parses in a damaged batch is worth seeing.
		for r, err := range b.Records(d.Codecs) {
			if fault = cmp.Or(fault, err); err == nil {
				d.record(b, r)
			}
		}
	}
	if fault != nil {
		d.complain("Damage in %s at position %d: %v\n", d.name, position, fault)
	}
	return err
}

func (d *dump) record(b record.Batch, r record.Record) {
	if d.last != record.NoOffset && r.Offset != d.last+1 {
		if !d.gaps {
			d.note("Non-consecutive offsets in %s\n", d.name)
		}
		d.gaps = true
		d.note("  %d is followed by %d\n", d.last, r.Offset)
	}
	d.last = r.Offset

	sequence := int64(b.BaseSequence())
	if sequence >= 0 {
		sequence = (sequence + int64(r.Offset-b.BaseOffset())) % (math.MaxInt32 + 1)
	}
	headerKeys := make([]string, len(r.Headers))
	for i, header := range r.Headers {
		headerKeys[i] = header.Key
	}
	fmt.Fprintf(d.out, "| offset: %d %s: %d keySize: %d valueSize: %d sequence: %d headerKeys: [%s]",
		r.Offset, timestampType(b.LogAppendTime()), r.Timestamp, sizeOf(r.Key), sizeOf(r.Value), sequence, strings.Join(headerKeys, ","))
	if b.Control() {
		fmt.Fprint(d.out, controlText(r))
	} else if d.decode != nil {
		text, err := d.decode(r)
		if err != nil {
			defer d.complain("Cannot decode offset %d of %s: %v\n", r.Offset, d.name, err)
		}
		fmt.Fprint(d.out, text)
	} else if d.payloads {
		if r.Key != nil {
			fmt.Fprintf(d.out, " key: %s", r.Key)
		}
		if r.Value != nil {
			fmt.Fprintf(d.out, " payload: %s", r.Value)
		}
	}
	fmt.Fprintln(d.out)
}

func sizeOf(field []byte) int {
	if field == nil {
		return -1
	}
	return len(field)
}

// controlText words a marker. Its key is a version and a type, of two bytes each; the value
// of one that ends a transaction is a version and the coordinator's epoch.
func controlText(r record.Record) string {
	if len(r.Key) < 4 {
		return " controlType: UNKNOWN"
	}
	kind := binary.BigEndian.Uint16(r.Key[2:])
	markers := []string{"ABORT", "COMMIT"}
	if int(kind) >= len(markers) || len(r.Value) < 6 {
		return fmt.Sprintf(" controlType: UNKNOWN(%d)", kind)
	}
	return fmt.Sprintf(" endTxnMarker: %s coordinatorEpoch: %d", markers[kind], int32(binary.BigEndian.Uint32(r.Value[2:])))
}
