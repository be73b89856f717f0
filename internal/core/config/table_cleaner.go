package config

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/glasslog/glasslog/internal/core/record"
)

// PauseSetting is on in a cluster that has just been recovered or restored.
const PauseSetting = "log.cleanup.paused"

var cleanerEntries = []Setting{
	{
		Name: "cleanup.policy", Scope: TopicScope, Type: List, Default: "delete", Choices: []string{"compact", "delete"},
		Counterpart: "log.cleanup.policy",
		Help:        "delete removes old segments once past the retention time or size. compact keeps the latest record of each key. Both may be given.",
		topic: func(t *Topic, v value) {
			policies := strings.Split(v.text, ",")
			t.Compact, t.Delete = slices.Contains(policies, "compact"), slices.Contains(policies, "delete")
		},
	},
	{
		Name: "delete.retention.ms", Scope: TopicScope, Type: Long, Unit: ms, Default: "86400000",
		Counterpart: "log.cleaner.delete.retention.ms",
		Help:        "How long a tombstone stays after the first compaction that passes it. A reader that is away for longer can miss it.",
		topic:       func(t *Topic, v value) { t.TombstoneRetention = v.duration() },
	},
	{
		Name: "min.cleanable.dirty.ratio", Scope: TopicScope, Type: Double, Default: "0.5", Max: 1,
		Counterpart: "log.cleaner.min.cleanable.ratio",
		Help:        "Compact a log once more than this share of its closed segments has not been compacted.",
		topic:       func(t *Topic, v value) { t.MinDirty = v.ratio() },
	},
	{
		Name: "min.compaction.lag.ms", Scope: TopicScope, Type: Long, Unit: ms, Default: "0",
		Counterpart: "log.cleaner.min.compaction.lag.ms",
		Help:        "Compaction stops at the first segment with a record younger than this.",
		topic:       func(t *Topic, v value) { t.MinCompactionLag = v.duration() },
	},
	{
		Name: "max.compaction.lag.ms", Scope: TopicScope, Type: Long, Unit: ms, Default: maxLong, Min: 1,
		Counterpart: "log.cleaner.max.compaction.lag.ms",
		Help:        "Compact a log, however little of it is dirty, once a dirty segment is this old. It also caps segment.ms.",
		topic:       func(t *Topic, v value) { t.MaxCompactionLag = v.duration() },
	},
	{
		Name: "compression.type", Scope: TopicScope, Type: String, Default: "producer",
		Choices:     []string{"uncompressed", "zstd", "lz4", "snappy", "gzip", "producer"},
		Counterpart: "compression.type",
		Help:        "The codec in which batches are stored. producer keeps them as they came.",
		topic: func(t *Topic, v value) {
			if t.Recompress, t.Compression = v.text != "producer", record.None; t.Recompress && v.text != "uncompressed" {
				t.Compression = v.compression()
			}
		},
	},
	{
		Name: "message.timestamp.type", Scope: TopicScope, Type: String, Default: "CreateTime", Choices: []string{"CreateTime", "LogAppendTime"},
		Counterpart: "log.message.timestamp.type",
		Help:        "Whether records keep the producer's timestamp or get the leader's.",
		topic:       func(t *Topic, v value) { t.LogAppendTime = v.text == "LogAppendTime" },
	},
	{
		Name: "message.timestamp.before.max.ms", Scope: TopicScope, Type: Long, Unit: ms, Default: maxLong,
		Counterpart: "log.message.timestamp.before.max.ms",
		Help:        "Under CreateTime, refuse a batch with a timestamp more than this far behind the leader's clock.",
		topic:       func(t *Topic, v value) { t.TimestampBeforeMs = v.int64() },
	},
	{
		Name: "message.timestamp.after.max.ms", Scope: TopicScope, Type: Long, Unit: ms, Default: "3600000",
		Counterpart: "log.message.timestamp.after.max.ms",
		Help:        "Under CreateTime, refuse a batch with a timestamp more than this far ahead of the leader's clock.",
		topic:       func(t *Topic, v value) { t.TimestampAfterMs = v.int64() },
	},
	{
		Name: PauseSetting, Scope: clusterWide, Type: Boolean, Default: "false",
		Help:   "Pause retention, compaction, the expiry of offsets and automatic unclean elections. restore and recover-quorum set it. Not a Kafka setting.",
		broker: func(b *Broker, v value) { b.CleanupPaused = v.bool() },
	},
	{
		Name: "log.cleaner.enable", Scope: readOnly, Type: Boolean, Default: "true",
		Help:   "Run compaction. Without it compacted topics, the internal ones too, grow for ever.",
		broker: func(b *Broker, v value) { b.CleanerEnable = v.bool() },
	},
	{
		Name: "log.cleaner.backoff.ms", Scope: perBroker, Type: Long, Unit: ms, Default: "15000",
		Help:   "How long the cleaner rests when no log needs compacting.",
		broker: func(b *Broker, v value) { b.CleanerBackoff = v.duration() },
	},
	{
		Name: "log.cleaner.dedupe.buffer.size", Scope: perBroker, Type: Long, Default: "134217728", Min: 1024,
		Help:   "The most memory that one compaction uses for keys, at 64 bytes each. A log with more keys takes several passes.",
		broker: func(b *Broker, v value) { b.CleanerBufferBytes = v.int64() },
	},
	{Name: "log.cleaner.threads", Scope: readOnly, Type: Int, Min: 1, Ignored: true, Help: noThreadPools},
}

// Ratio is a share of a whole, in billionths: floating point could decide differently by CPU.
type Ratio int64

// Whole is the ratio 1.
const Whole Ratio = 1e9

const ratioDigits = 9

var decimal = regexp.MustCompile(`^[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d{1,3})?$`)

// parseDouble rounds to the precision of a Ratio, and spells the result as Java does.
func (s *Setting) parseDouble(text string) (canonical, problem string) {
	if !decimal.MatchString(text) {
		return "", "Not a number of type DOUBLE"
	}
	// Parsing and printing are exact, and so the same on every CPU. Too large a number is infinite.
	n, _ := strconv.ParseFloat(text, 64)
	switch {
	case n < float64(s.Min):
		return "", "Value must be at least " + strconv.FormatInt(s.Min, 10)
	case n > float64(s.largest()):
		return "", "Value must be no more than " + strconv.FormatInt(s.largest(), 10)
	}
	if canonical = strings.TrimRight(strconv.FormatFloat(max(n, 0), 'f', ratioDigits, 64), "0"); strings.HasSuffix(canonical, ".") {
		canonical += "0"
	}
	return canonical, ""
}

func (v value) ratio() Ratio {
	whole, fraction, _ := strings.Cut(v.text, ".")
	return Ratio(value{text: whole + fraction + strings.Repeat("0", ratioDigits-len(fraction))}.int64())
}
