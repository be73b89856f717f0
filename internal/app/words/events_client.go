package words

import "github.com/glasslog/glasslog/internal/core/event"

var deliveryCauses = map[event.DeliveryCause]Phrase{
	event.DeliveryRefused:      {"the refusal is final", "被拒绝且不可重试"},
	event.DeliveryOutOfRetries: {"its retries ran out", "重试次数（retries）已用完"},
	event.DeliveryExpired:      {"delivery.timeout.ms passed", "已超过 delivery.timeout.ms"},
	event.DeliveryBlocked:      {"max.block.ms passed without metadata or buffer memory", "等待元数据或缓冲区超过了 max.block.ms"},
	event.DeliveryAborted:      {"it was closed without waiting", "producer 没等发送完成就关闭了"},
	event.DeliveryDropped:      {"its transaction cannot commit", "所属的事务已无法提交"},
	event.DeliveryInDoubt:      {"sending it under a new epoch could store it twice", "换用新的 epoch 重试可能造成重复"},
}

var clientEvents = map[string][]wording{
	"batch_retried": {
		{when(func(e event.BatchRetried) bool { return e.MayBeStored && e.Idempotent }), Plain,
			"{Source} will send a batch of {Records} to {Partition} again in {BackoffMs}: attempt {Attempts} ended in {Error}. If broker {Broker} stored it, its sequence number will prevent a second copy (enable.idempotence).",
			"{Source} 将在 {BackoffMs}后重试发往 {Partition} 的 {Records} 条消息：第 {Attempts} 次尝试遇到 {Error}。即使 broker {Broker} 已经写入，序列号也能避免重复（enable.idempotence）。"},
		{when(func(e event.BatchRetried) bool { return e.MayBeStored }), Risk,
			"{Source} will send a batch of {Records} to {Partition} again in {BackoffMs}: attempt {Attempts} ended in {Error}. Broker {Broker} may have stored it and enable.idempotence is off, so a duplicate is possible.",
			"{Source} 将在 {BackoffMs}后重试发往 {Partition} 的 {Records} 条消息：第 {Attempts} 次尝试遇到 {Error}。broker {Broker} 可能已经写入，而 enable.idempotence 未开启，因此可能出现重复。"},
		{nil, Plain,
			"{Source} will send a batch of {Records} to {Partition} again in {BackoffMs}: attempt {Attempts}, at broker {Broker}, ended in {Error}.",
			"{Source} 将在 {BackoffMs}后重试发往 {Partition} 的 {Records} 条消息：第 {Attempts} 次尝试（broker {Broker}）遇到 {Error}。"}},
	"delivery_failed": {
		{when(func(e event.DeliveryFailed) bool { return e.MayBeStored }), Risk,
			"{Source} gave up on a batch of {Records} for {Partition}, because {Cause}. It may or may not be stored. The last error: {Error}",
			"{Source} 放弃了发往 {Partition} 的 {Records} 条消息，原因：{Cause}。它们是否已写入无从得知。最后的错误：{Error}"},
		{nil, Risk,
			"{Source} gave up on a batch of {Records} for {Partition}, because {Cause}. It is not stored. The last error: {Error}",
			"{Source} 放弃了发往 {Partition} 的 {Records} 条消息，原因：{Cause}。它们实际并未写入。最后的错误：{Error}"}},
	"position_reset": {
		{when(func(e event.PositionReset) bool { return e.From < 0 }), Plain,
			"{Source} had no committed offset in {Partition}, so it starts at offset {To} (auto.offset.reset={Policy}).",
			"{Source} 在 {Partition} 上没有已提交的 offset，于是从 offset {To} 开始读（auto.offset.reset={Policy}）。"},
		{nil, Risk,
			"{Source} was at offset {From}, which {Partition} does not hold, so it moves to {To} (auto.offset.reset={Policy}).",
			"{Source} 的消费位置 {From} 不在 {Partition} 的日志范围内，于是跳到 {To}（auto.offset.reset={Policy}）。"}},
	"truncation_noticed": {
		{when(func(e event.TruncationNoticed) bool { return e.Rewound }), Failure,
			"{Source} had read {Partition} up to {Position}, but the log of the new leader, broker {Leader}, parts from that at {End}. It goes back there.",
			"{Source} 已把 {Partition} 读到 {Position}，但新 leader（broker {Leader}）的日志从 {End} 起就不同了，于是把消费位置回退到那里。"},
		{nil, Failure,
			"{Source} had read {Partition} up to {Position}, but the log of the new leader, broker {Leader}, parts from that at {End}. It stops reading.",
			"{Source} 已把 {Partition} 读到 {Position}，但新 leader（broker {Leader}）的日志从 {End} 起就不同了，于是停止读取。"}},
}
