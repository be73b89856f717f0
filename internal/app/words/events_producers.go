package words

import "github.com/glasslog/glasslog/internal/core/event"

var producerStateEvents = map[string][]wording{
	"duplicate_dropped": {{nil, Plain,
		"Broker {Broker} already has the batch with sequence {Sequence} from producer {ProducerID}, at {From..To} of {Partition}. It answers with that position and stores no second copy (enable.idempotence).",
		"Broker {Broker} 已存有 producer id {ProducerID}、序列号 {Sequence} 的批次，位于 {Partition} 的 {From..To}，因此直接返回原位置，不再重复写入（enable.idempotence）。"}},
	"marker_written": {
		{when(func(e event.MarkerWritten) bool { return e.Commit }), Plain,
			"Broker {Broker} wrote a commit marker for producer {ProducerID} at offset {Offset} of {Partition}. Once it is replicated, read_committed consumers can get the transaction's records.",
			"Broker {Broker} 在 {Partition} 的 offset {Offset} 处写入了提交标记（producer id {ProducerID}）。标记复制完成后，read_committed 的 consumer 才能读到该事务的消息。"},
		{nil, Plain,
			"Broker {Broker} wrote an abort marker for producer {ProducerID} at offset {Offset} of {Partition}. The transaction's records stay in the log, and read_committed consumers skip them.",
			"Broker {Broker} 在 {Partition} 的 offset {Offset} 处写入了中止标记（producer id {ProducerID}）。该事务的消息仍留在日志中，read_committed 的 consumer 会跳过它们。"},
	},
	"producers_expired": {{nil, Plain,
		"Broker {Broker} forgot the producers that have not written to {Partition} for {LimitMs} (producer.id.expiration.ms), {Count} in all. It would no longer recognize their retries.",
		"Broker {Broker} 清除了 {Count} 个 producer 的状态：它们已有 {LimitMs}未向 {Partition} 写入（producer.id.expiration.ms）。此后无法再识别它们的重试。"}},
}
