package words

import "github.com/glasslog/glasslog/internal/core/event"

var consumerEvents = map[string][]wording{
	"partitions_assigned": {
		{when(func(e event.PartitionsAssigned) bool { return e.Owned == 0 }), Plain,
			"{Source} gets no partition in generation {Generation} of group {Group}, and stays idle.",
			"{Source} 在消费组 {Group} 的第 {Generation} 代中没有分到分区，只能闲着。"},
		{when(func(e event.PartitionsAssigned) bool { return len(e.Added) == 0 }), Plain,
			"{Source} gets nothing new in generation {Generation} of group {Group}, and goes on with the {Owned} it has.",
			"{Source} 在消费组 {Group} 的第 {Generation} 代中没有分到新分区，继续读手上的 {Owned} 个。"},
		{nil, Plain,
			"{Source} takes up {Added} in generation {Generation} of group {Group}, and now has {Owned}.",
			"{Source} 在消费组 {Group} 的第 {Generation} 代中分到 {Added}，现在共负责 {Owned} 个分区。"}},
	"partitions_revoked": {
		{when(func(e event.PartitionsRevoked) bool { return e.Lost }), Risk,
			"{Source} has lost {Partitions} with its place in group {Group}. What it had not committed will be read again.",
			"{Source} 已不在消费组 {Group} 中，失去了 {Partitions}。它还没提交的消息会被重新消费。"},
		{nil, Plain,
			"{Source} hands {Partitions} back to group {Group}.",
			"{Source} 把 {Partitions} 交还给消费组 {Group}。"}},
	"poll_overdue": {
		{when(func(e event.PollOverdue) bool { return e.Static }), Risk,
			"{Source} has not polled for {IntervalMs} (max.poll.interval.ms), so it stops its heartbeats. As a static member it sends no leave, and group {Group} waits for its session to end.",
			"{Source} 已有 {IntervalMs}没有调用 poll（max.poll.interval.ms），于是停止心跳。它是静态成员，不发离组请求，消费组 {Group} 要等它的会话超时。"},
		{nil, Risk,
			"{Source} has not polled for {IntervalMs} (max.poll.interval.ms), so it leaves group {Group} of its own accord.",
			"{Source} 已有 {IntervalMs}没有调用 poll（max.poll.interval.ms），于是主动退出消费组 {Group}。"}},
	"commit_failed": {
		{when(func(e event.CommitFailed) bool { return e.Automatic }), Risk,
			"An automatic commit (enable.auto.commit) by {Source} in group {Group} failed with {Error}.",
			"{Source} 在消费组 {Group} 中的自动提交（enable.auto.commit）失败：{Error}。"},
		{nil, Risk,
			"A commit by {Source} in group {Group} failed with {Error}.",
			"{Source} 在消费组 {Group} 中提交 offset 失败：{Error}。"}},
	"coordinator_lost": {
		{nil, Plain,
			"{Source} no longer takes broker {Broker} for the coordinator of {Key}, after {Error}, and looks for it again.",
			"{Source} 遇到 {Error}，不再把 broker {Broker} 当作 {Key} 的协调者，开始重新查找。"}},
}
