package shell

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/glasslog/glasslog/internal/core/client"
	"github.com/glasslog/glasslog/internal/core/config"
	"github.com/glasslog/glasslog/internal/core/record"
)

// formatter prints a record as one line of the chosen columns.
type formatter struct {
	timestamp, partition, offset, epoch, headers, key, value bool

	keySeparator     []byte // between all columns
	lineSeparator    []byte
	headersSeparator []byte
	nullLiteral      []byte
}

func (f *formatter) properties() []property {
	return []property{
		{"print.timestamp", &f.timestamp},
		{"print.partition", &f.partition},
		{"print.offset", &f.offset},
		{"print.epoch", &f.epoch},
		{"print.headers", &f.headers},
		{"print.key", &f.key},
		{"print.value", &f.value},
		{"key.separator", &f.keySeparator},
		{"line.separator", &f.lineSeparator},
		{"headers.separator", &f.headersSeparator},
		{"null.literal", &f.nullLiteral},
	}
}

func newFormatter(values config.Values) (*formatter, error) {
	values = withDefaults(values, config.Values{
		"print.value": "true", "key.separator": "\t", "line.separator": "\n", "headers.separator": ",", "null.literal": "null",
	})
	for _, name := range []string{"key.deserializer", "value.deserializer", "headers.deserializer"} {
		// This one class prints the bytes as they are.
		if class, ok := values[name]; ok && strings.TrimSpace(class) != "org.apache.kafka.common.serialization.StringDeserializer" {
			return nil, fmt.Errorf("Invalid value %s for property %s: glasslog cannot load Java classes", excerpt(class), name)
		}
		delete(values, name)
	}
	f := &formatter{}
	return f, applyProperties("formatter", values, f.properties())
}

func (f *formatter) append(out []byte, r *client.Incoming) []byte {
	columns := 0
	column := func(label string) {
		if columns++; columns > 1 {
			out = append(out, f.keySeparator...)
		}
		out = append(out, label...)
	}
	figure := func(label string, n int64) {
		column(label)
		out = strconv.AppendInt(append(out, ':'), n, 10)
	}
	if f.timestamp && r.Timestamp < 0 {
		column("NO_TIMESTAMP")
	} else if f.timestamp {
		figure(timestampType(r.LogAppendTime), r.Timestamp)
	}
	if f.partition {
		figure("Partition", int64(r.Partition))
	}
	if f.offset {
		figure("Offset", int64(r.Offset))
	}
	if f.epoch {
		figure("Epoch", int64(r.LeaderEpoch))
	}
	if f.headers {
		column("")
		out = f.appendHeaders(out, r.Headers)
	}
	if f.key {
		column("")
		out = f.appendField(out, r.Key)
	}
	if f.value {
		column("")
		out = f.appendField(out, r.Value)
	}
	if columns == 0 {
		return out
	}
	return append(out, f.lineSeparator...)
}

func (f *formatter) appendField(out, field []byte) []byte {
	if field == nil {
		field = f.nullLiteral
	}
	return append(out, field...)
}

func (f *formatter) appendHeaders(out []byte, headers []record.Header) []byte {
	if len(headers) == 0 {
		return append(out, "NO_HEADERS"...)
	}
	for i, header := range headers {
		if i > 0 {
			out = append(out, f.headersSeparator...)
		}
		out = f.appendField(append(append(out, header.Key...), ':'), header.Value)
	}
	return out
}
