package words

import (
	"github.com/glasslog/glasslog/internal/core/event"
	"github.com/glasslog/glasslog/internal/core/proto"
)

func rebalanceFor(cause event.RebalanceCause) func(event.Event) bool {
	return when(func(e event.RebalanceStarted) bool { return e.Cause == cause })
}

func removalFor(cause event.RemovalCause) func(event.Event) bool {
	return when(func(e event.MemberRemoved) bool { return e.Cause == cause })
}

var groupEvents = map[string][]wording{
	"rebalance_started": {
		{rebalanceFor(event.RebalanceJoined), Plain,
			"Group {Group} begins a rebalance, because {Member} joined.",
			"消费组 {Group} 开始 rebalance，因为 {Member} 加入了。"},
		{rebalanceFor(event.RebalanceChanged), Plain,
			"Group {Group} begins a rebalance, because {Member} joined again with a changed subscription.",
			"消费组 {Group} 开始 rebalance，因为 {Member} 带着变化后的订阅信息重新加入。"},
		{rebalanceFor(event.RebalanceRemoved), Plain,
			"Group {Group} begins a rebalance, because {Member} is gone.",
			"消费组 {Group} 开始 rebalance，因为 {Member} 已不在组内。"},
		{rebalanceFor(event.RebalanceUnsaved), Risk,
			"Group {Group} begins another rebalance, because the coordinator could not store the assignment of generation {Generation}.",
			"消费组 {Group} 再次 rebalance，因为 coordinator 没能保存第 {Generation} 代的分配方案。"},
		{rebalanceFor(event.RebalanceTooLarge), Risk,
			"Group {Group} begins a rebalance, because it has more members than group.max.size.",
			"消费组 {Group} 开始 rebalance，因为成员数超过了 group.max.size。"},
		{nil, Plain,
			"Group {Group} begins a rebalance, because {Member} asked to join again.",
			"消费组 {Group} 开始 rebalance，因为 {Member} 请求重新加入。"}},
	"generation_formed": {
		{when(func(e event.GenerationFormed) bool { return e.Members == 0 }), Plain,
			"Group {Group} is now empty, in generation {Generation}. Its offsets stay.",
			"消费组 {Group} 进入第 {Generation} 代，已没有成员。已提交的 offset 仍然保留。"},
		{nil, Plain,
			"Group {Group} formed generation {Generation} after {WaitedMs}, with a membership of {Members}. {Leader} will assign the partitions by {Protocol} (partition.assignment.strategy).",
			"等待 {WaitedMs}后，消费组 {Group} 形成第 {Generation} 代，共 {Members} 个成员。将由 {Leader} 按 {Protocol} 策略分配分区（partition.assignment.strategy）。"}},
	"rebalance_completed": {{nil, Plain,
		"Group {Group} is stable in generation {Generation}, with a membership of {Members}. The rebalance took {TookMs}.",
		"消费组 {Group} 在第 {Generation} 代稳定下来，共 {Members} 个成员。这次 rebalance 用时 {TookMs}。"}},
	"member_removed": {
		{removalFor(event.RemovalSession), Risk,
			"Group {Group} evicted {Member}: no heartbeat came for {TimeoutMs} (session.timeout.ms).",
			"消费组 {Group} 踢出了 {Member}：已有 {TimeoutMs}没收到它的心跳（session.timeout.ms）。"},
		{removalFor(event.RemovalNoJoin), Risk,
			"Group {Group} evicted {Member}: it had not got through the rebalance after {TimeoutMs} (max.poll.interval.ms).",
			"消费组 {Group} 踢出了 {Member}：它没能在 {TimeoutMs}内完成加入（max.poll.interval.ms）。"},
		{removalFor(event.RemovalNoSync), Risk,
			"Group {Group} evicted {Member}: it did not fetch its assignment within {TimeoutMs} (max.poll.interval.ms).",
			"消费组 {Group} 踢出了 {Member}：它没有在 {TimeoutMs}内领取分配结果（max.poll.interval.ms）。"},
		{removalFor(event.RemovalReplaced), Plain,
			"Group {Group} fenced {Member}: another process joined with its group.instance.id, and takes its place.",
			"消费组 {Group} 不再承认 {Member}：另一个进程用相同的 group.instance.id 加入，接替了它。"},
		{removalFor(event.RemovalNoRoom), Risk,
			"Group {Group} evicted {Member}: the group is full (group.max.size).",
			"消费组 {Group} 踢出了 {Member}：成员数已达上限（group.max.size）。"},
		{nil, Plain, "{Member} left group {Group}.", "{Member} 退出了消费组 {Group}。"}},
	"join_refused": {{nil, Risk,
		"Group {Group} did not let {Client} in: {Code}.",
		"消费组 {Group} 拒绝了 {Client} 的加入请求：{Code}。"}},
	"commit_refused": {
		{when(func(e event.CommitRefused) bool { return e.Member == "" && e.Code == proto.UnknownMemberID }), Risk,
			"Group {Group} refused a commit from outside, because it has members ({Code}).",
			"消费组 {Group} 还有成员，因此拒绝了来自组外的 offset 提交（{Code}）。"},
		{when(func(e event.CommitRefused) bool { return e.Member == "" }), Risk,
			"Group {Group} refused a commit: {Code}.",
			"消费组 {Group} 拒绝了一次 offset 提交：{Code}。"},
		{nil, Risk,
			"Group {Group}, in generation {Generation}, refused a commit by {Member} of generation {Claimed}: {Code}.",
			"消费组 {Group}（当前第 {Generation} 代）拒绝了 {Member} 以第 {Claimed} 代身份提交的 offset：{Code}。"}},
	"offsets_removed": {
		{when(func(e event.OffsetsRemoved) bool { return e.Expired }), Risk,
			"The offsets of group {Group} in {Partitions} of the partitions of {Topic} expired, unused for {RetentionMs} (offsets.retention.minutes).",
			"消费组 {Group} 在 {Topic} 的 {Partitions} 个分区上的 offset 已闲置 {RetentionMs}，过期删除（offsets.retention.minutes）。"},
		{nil, Plain,
			"The offsets of group {Group} in {Topic} were removed, because the topic was deleted.",
			"topic {Topic} 已被删除，消费组 {Group} 在它上面的 offset 也随之删除。"}},
	"group_removed": {
		{when(func(e event.GroupRemoved) bool { return e.Expired }), Plain,
			"Group {Group} was removed: it has no members and no offsets.",
			"消费组 {Group} 既没有成员也没有 offset，已被清除。"},
		{nil, Plain, "Group {Group} was deleted, with its offsets.", "消费组 {Group} 连同它的 offset 已被删除。"}},
}
