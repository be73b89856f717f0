package words

import (
	"github.com/glasslog/glasslog/internal/core/event"
	"github.com/glasslog/glasslog/internal/core/proto"
)

func decidedBy(cause event.DecisionCause) func(event.Event) bool {
	return when(func(e event.TransactionDecided) bool { return e.Cause == cause })
}

var transactionEvents = map[string][]wording{
	"producer_ids_allocated": {
		{nil, Plain,
			"Broker {Broker} may hand out the producer ids {First} to {Last}.",
			"Broker {Broker} 领到了 producer id {First} 至 {Last}，可以分发给 producer。"}},
	"transactional_id_claimed": {
		{when(func(e event.TransactionalIDClaimed) bool { return e.TakenOver }), Plain,
			"A new producer took over the transactional id {TransactionalID}, as producer {ProducerID} with epoch {Epoch}. Any earlier holder is fenced.",
			"新的 producer 接管了事务 id {TransactionalID}（producer id {ProducerID}，epoch {Epoch}），之前的持有者都无法再写入。"},
		{nil, Plain,
			"The transactional id {TransactionalID} now writes as producer {ProducerID} with epoch {Epoch}.",
			"事务 id {TransactionalID} 现在以 producer id {ProducerID}、epoch {Epoch} 写入。"}},
	"transaction_decided": {
		{decidedBy(event.DecisionTimedOut), Risk,
			"The transaction of {TransactionalID} has been open for {OpenMs}, longer than transaction.timeout.ms. Its coordinator aborts it and fences the producer.",
			"{TransactionalID} 的事务已开启 {OpenMs}，超过了 transaction.timeout.ms。协调者将它中止，并隔离这个 producer。"},
		{decidedBy(event.DecisionFenced), Risk,
			"The open transaction of {TransactionalID} is aborted, because a producer asked for a new epoch of that id.",
			"有 producer 为 {TransactionalID} 申请新的 epoch，它尚未结束的事务因此被中止。"},
		{decidedBy(event.DecisionResumed), Plain,
			"{Source} found the transaction of {TransactionalID} decided but unfinished, and sends its markers again.",
			"{Source} 发现 {TransactionalID} 的事务已有结论但还没收尾，于是重发事务标记。"},
		{when(func(e event.TransactionDecided) bool { return e.Commit }), Plain,
			"The transaction of {TransactionalID} is committed, and that can no longer change. Markers to write: {Partitions}.",
			"{TransactionalID} 的事务已提交，结论不会再变。接下来向 {Partitions} 个分区写入事务标记。"},
		{nil, Plain,
			"The transaction of {TransactionalID} is aborted, as its producer asked. Markers to write: {Partitions}.",
			"{TransactionalID} 的事务已按 producer 的要求中止。接下来向 {Partitions} 个分区写入事务标记。"}},
	"transaction_completed": {
		{when(func(e event.TransactionCompleted) bool { return e.Commit }), Plain,
			"Every partition has the commit marker of {TransactionalID}, so read_committed consumers can read its records.",
			"每个分区都写入了 {TransactionalID} 的提交标记，read_committed 的 consumer 可以读到这些消息了。"},
		{nil, Plain,
			"Every partition has the abort marker of {TransactionalID}. Its records stay in the logs, and read_committed consumers skip them.",
			"每个分区都写入了 {TransactionalID} 的中止标记。消息仍留在日志里，read_committed 的 consumer 会跳过它们。"}},
	"transaction_refused": {
		{when(func(e event.TransactionRefused) bool { return e.Code == proto.ProducerFenced }), Risk,
			"The coordinator refused {Request} with {Code}: the producer's epoch of {TransactionalID} is out of date.",
			"协调者以 {Code} 拒绝了 {Request}：这个 producer 持有的 {TransactionalID} 的 epoch 已经过期。"},
		{nil, Risk,
			"The coordinator refused {Request} for {TransactionalID} with {Code}.",
			"协调者以 {Code} 拒绝了 {TransactionalID} 的 {Request} 请求。"}},
	"marker_delayed": {
		{nil, Risk,
			"The marker of {TransactionalID} cannot be written to {Partition} yet ({Code}). The coordinator keeps trying, and read_committed consumers wait.",
			"{TransactionalID} 的事务标记暂时写不进 {Partition}（{Code}）。协调者会不断重试，read_committed 的 consumer 只能等待。"}},
	"transactional_ids_expired": {
		{nil, Plain,
			"{Source} forgot {Count} of the transactional ids in {Partition}, after {ExpiryMs} without use (transactional.id.expiration.ms).",
			"{Partition} 中有 {Count} 个事务 id 已闲置 {ExpiryMs}（transactional.id.expiration.ms），{Source} 将它们删除。"}},
	"sequences_restarted": {
		{nil, Risk,
			"A missing batch left a gap in the sequence numbers of {Source} for {Partition}. It starts again from 0, with epoch {Epoch}.",
			"{Source} 在 {Partition} 上的序列号因缺失一批消息而断档，于是改用 epoch {Epoch}，从 0 重新编号。"}},
	"transaction_failed": {
		{when(func(e event.TransactionFailed) bool { return e.Fatal }), Failure,
			"{Source} can no longer write as {TransactionalID}, and must close ({Error}).",
			"{Source} 不能再以 {TransactionalID} 的身份写入，只能关闭（{Error}）。"},
		{nil, Risk,
			"{Source} cannot commit its transaction, and must abort it ({Error}).",
			"{Source} 的事务已无法提交，只能中止（{Error}）。"}},
}
