package words

import "github.com/glasslog/glasslog/internal/core/event"

var cleanerEvents = map[string][]wording{
	"log_compacted": {
		{when(func(e event.LogCompacted) bool { return e.Held > 0 }), Plain,
			"Broker {Broker} compacted {Partition} with the keys of {From..To}. Records removed: {Removed}. Expired tombstones and markers kept until every replica has compacted that far: {Held}.",
			"Broker {Broker} 依据 {From..To} 中的 key 压实了 {Partition}，移除了 {Removed} 条记录。另有 {Held} 个已过期的墓碑或事务标记暂时保留，要等所有副本都压实到该位置。"},
		{when(func(e event.LogCompacted) bool { return e.Overdue }), Plain,
			"Broker {Broker} compacted {Partition} with the keys of {From..To}, as max.compaction.lag.ms has passed. Records removed: {Removed}; expired tombstones and markers among them: {Purged}.",
			"已超过 max.compaction.lag.ms，broker {Broker} 依据 {From..To} 中的 key 压实了 {Partition}，移除了 {Removed} 条记录，其中 {Purged} 条是过期的墓碑或事务标记。"},
		{nil, Plain,
			"Broker {Broker} compacted {Partition}, which was {DirtyPercent}% dirty (min.cleanable.dirty.ratio), with the keys of {From..To}. Records removed: {Removed}; expired tombstones and markers among them: {Purged}.",
			"Broker {Broker} 压实了 {Partition}，清掉 {Removed} 条记录，其中过期的墓碑或事务标记 {Purged} 条。这一轮处理的是 {From..To}，此前有 {DirtyPercent}% 尚未压实（min.cleanable.dirty.ratio）。"}},
	"compaction_failed": {{nil, Failure,
		"Broker {Broker} has given up compacting {Partition} until it restarts: {Error}",
		"Broker {Broker} 在重启之前不再压实 {Partition}：{Error}"}},
	"records_deleted": {
		{when(func(e event.RecordsDeleted) bool { return e.Following }), Plain,
			"Broker {Broker} deleted {From..To} of {Partition}, as its leader has.",
			"Broker {Broker} 跟随 leader 删除了 {Partition} 的 {From..To}。"},
		{nil, Plain,
			"Broker {Broker} deleted {From..To} of {Partition} on request.",
			"Broker {Broker} 按请求删除了 {Partition} 的 {From..To}。"}},
}
