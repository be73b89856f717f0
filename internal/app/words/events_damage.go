package words

import (
	"github.com/glasslog/glasslog/internal/core/event"
	"github.com/glasslog/glasslog/internal/core/proto"
)

var damageEvents = map[string][]wording{
	"bit_flipped": {{nil, Failure,
		"A bit flipped on the disk of broker {Broker}, in the batch that holds {From..To} of {Partition} ({Field}).",
		"Broker {Broker} 的磁盘上有一个比特翻转了，位置在 {Partition} 存放 {From..To} 的批次里（{Field}）。"}},
	"damage_found": {{nil, Failure,
		"Broker {Broker} found {From..To} of {Partition} damaged, and will not serve that: {Error}",
		"Broker {Broker} 发现 {Partition} 的 {From..To} 已损坏，不会把它返回给任何人：{Error}"}},
	"damage_repaired": {
		{when(func(e event.DamageRepaired) bool { return e.Source == proto.NoNode }), Plain,
			"Broker {Broker} dropped the damaged {From..To} of {Partition}, which had been deleted anyway.",
			"Broker {Broker} 丢弃了 {Partition} 中损坏的 {From..To}，这部分本来就已被删除。"},
		{nil, Plain,
			"Broker {Broker} repaired {From..To} of {Partition} with {Bytes} bytes from broker {Source}.",
			"Broker {Broker} 从 broker {Source} 复制了 {Bytes} 字节，修复了 {Partition} 的 {From..To}。"}},
	"repair_delayed": {{nil, Failure,
		"Broker {Broker} cannot repair {From..To} of {Partition} yet. It deletes nothing and keeps trying: {Error}",
		"Broker {Broker} 暂时无法修复 {Partition} 的 {From..To}。它不会删除任何数据，并会继续尝试：{Error}"}},
	"file_ignored": {{nil, Risk,
		"Broker {Broker} found {File} damaged. That file holds no records, so it goes on without.",
		"Broker {Broker} 发现 {File} 已损坏。这个文件不存放消息，因此忽略它继续运行。"}},
	"log_shortened": {{nil, Failure,
		"Broker {Broker} closed {Partition} at offset {Was}, and now it ends at {End}. It registers again, as after a crash, so as not to be elected as if it were whole.",
		"Broker {Broker} 关闭时 {Partition} 止于 offset {Was}，现在却只到 {End}。它会像崩溃后那样重新注册，以免被当作完整的副本选为 leader。"}},
}
