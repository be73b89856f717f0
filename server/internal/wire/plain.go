package wire

import (
	"errors"
	"reflect"

	"github.com/glasslog/glasslog/internal/core/producers"
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/record"
)

// MaxPlainBytes ends a plain fetch response, however well its batches were compressed.
// Each record and header counts plainOverhead on top of its bytes.
const (
	MaxPlainBytes = 16 << 20
	plainOverhead = 96
)

type plainHeader struct {
	Key   string `msgpack:"key"`
	Value []byte `msgpack:"value"`
}

type producedRecord struct {
	Key       []byte        `msgpack:"key"`
	Value     []byte        `msgpack:"value"`
	Headers   []plainHeader `msgpack:"headers"`
	Timestamp *int64        `msgpack:"timestamp"`
}

type fetchedRecord struct {
	Offset    record.Offset `msgpack:"offset"`
	Timestamp int64         `msgpack:"timestamp"`
	Key       []byte        `msgpack:"key"`
	Value     []byte        `msgpack:"value"`
	Headers   []plainHeader `msgpack:"headers"`
}

// PlainFetchResponse is a proto.FetchResponse with records in place of batches.
type PlainFetchResponse struct {
	proto.Status `msgpack:",inline"`
	Partitions   []plainFetchResult `msgpack:"partitions"`
}

type plainFetchResult struct {
	proto.FetchResult `msgpack:",inline"`
	Records           []fetchedRecord `msgpack:"records"`
	// NextOffset is where to fetch next. It passes offsets that hold no record for a reader.
	NextOffset record.Offset `msgpack:"next_offset"`
}

// plainBatch reads a list of plain records and builds their batch.
func (d *decoder) plainBatch() ([]byte, error) {
	var records []producedRecord
	start := d.position()
	if err := d.list(reflect.ValueOf(&records).Elem()); err != nil {
		return nil, err
	}
	if len(records) == 0 {
		return nil, errors.New("the list is empty")
	}
	if err := d.owe(d.position() - start); err != nil {
		return nil, err
	}
	var builder record.Builder
	for i, plain := range records {
		r := record.Record{Offset: record.Offset(i), Timestamp: d.nowMs, Key: plain.Key, Value: plain.Value}
		if plain.Timestamp != nil {
			r.Timestamp = *plain.Timestamp
		}
		for _, header := range plain.Headers {
			r.Headers = append(r.Headers, record.Header(header))
		}
		builder.Add(r)
	}
	return builder.Build(record.None, nil)
}

// Plain unpacks the response to a fetch, until about room bytes are used. It reads spans from their
// files, so it blocks.
func Plain(request *proto.FetchRequest, response *proto.FetchResponse, codecs record.Codecs, room int) (*PlainFetchResponse, error) {
	if err := checkShape(request, response); err != nil {
		return nil, err
	}
	plain := &PlainFetchResponse{Status: response.Status, Partitions: make([]plainFetchResult, len(response.Partitions))}
	for i, result := range response.Partitions {
		data := result.Batches.Bytes
		if span := result.Batches.Span; span.Len > 0 && room > 0 {
			var err error
			if data, err = span.File.Bytes(span.Pos, span.Len); err != nil {
				return nil, err
			}
		}
		result.Batches = proto.Batches{}
		out := &plain.Partitions[i]
		out.FetchResult, out.NextOffset = result, request.Partitions[i].Offset
		// Records before a fault are delivered, and the next fetch reports it.
		if err := out.unpack(data, codecs, &room); err != nil && len(out.Records) == 0 {
			out.Status = proto.CorruptMessage.Status("%v", err)
		}
	}
	return plain, nil
}

// unpack adds the records of data from NextOffset on, while there is room.
func (p *plainFetchResult) unpack(data []byte, codecs record.Codecs, room *int) error {
	filter := producers.NewFilter(p.Aborted)
	for len(data) > 0 && *room > 0 {
		batch, rest, err := record.Next(data)
		if err != nil {
			return err
		}
		if err := batch.Verify(); err != nil {
			return err
		}
		// Records that are passed over stay in memory with their batch. They count only after
		// it, so that they cannot keep a reader from making progress.
		passed, hidden := 0, filter.Hides(batch)
		for r, err := range batch.Records(codecs) {
			if err != nil || *room <= 0 {
				return err
			}
			if r.Offset < p.NextOffset || hidden {
				passed += plainSize(r)
				continue
			}
			p.add(r)
			*room -= plainSize(r)
		}
		*room -= passed
		data, p.NextOffset = rest, max(p.NextOffset, batch.NextOffset())
	}
	return nil
}

func (p *plainFetchResult) add(r record.Record) {
	plain := fetchedRecord{Offset: r.Offset, Timestamp: r.Timestamp, Key: r.Key, Value: r.Value}
	for _, header := range r.Headers {
		plain.Headers = append(plain.Headers, plainHeader(header))
	}
	p.Records, p.NextOffset = append(p.Records, plain), r.Offset+1
}

func plainSize(r record.Record) int {
	bytes := plainOverhead + len(r.Key) + len(r.Value)
	for _, header := range r.Headers {
		bytes += plainOverhead + len(header.Key) + len(header.Value)
	}
	return bytes
}
