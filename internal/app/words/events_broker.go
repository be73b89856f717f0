package words

import (
	"github.com/glasslog/glasslog/internal/core/event"
	"github.com/glasslog/glasslog/internal/core/proto"
)

var brokerEvents = map[string][]wording{
	"follower_lagging": {{nil, Risk,
		"The leader of {Partition} wants broker {Follower} out of the ISR: it is at {FollowerEnd} of {LeaderEnd} and has not caught up for {BehindMs} (replica.lag.time.max.ms is {LimitMs}).",
		"{Partition} 的 leader 请求把 broker {Follower} 移出 ISR：它只复制到 {FollowerEnd}（leader 为 {LeaderEnd}），已有 {BehindMs}没有追上（replica.lag.time.max.ms 为 {LimitMs}）。"}},
	"follower_caught_up": {{nil, Plain,
		"The leader of {Partition} wants broker {Follower} in the ISR: its log end, {FollowerEnd}, has reached the high watermark, {HighWatermark}.",
		"{Partition} 的 leader 请求让 broker {Follower} 加入 ISR：它的日志末端 {FollowerEnd} 已追上高水位 {HighWatermark}。"}},
	"log_truncated": {
		{when(func(e event.LogTruncated) bool { return e.HighWatermark > e.To }), Failure,
			"Broker {Broker} cut {To..From} from {Partition} to match its leader, broker {Leader}. That reaches below its high watermark, {HighWatermark}: readers may have seen them.",
			"Broker {Broker} 截掉了 {Partition} 的 {To..From}，以便与 leader（broker {Leader}）一致。截断位置低于它的高水位 {HighWatermark}，consumer 可能已经读到过这些消息。"},
		{nil, Risk,
			"Broker {Broker} cut {To..From} from {Partition}: its leader, broker {Leader}, has a log that parts from its own at offset {To}.",
			"Broker {Broker} 截掉了 {Partition} 的 {To..From}：从 offset {To} 起，它的日志与 leader（broker {Leader}）不再一致。"}},
	"log_reset": {{nil, Risk,
		"Broker {Broker} emptied its copy of {Partition}: it ended at {OldEnd}, and the leader's log now starts at {Start}.",
		"Broker {Broker} 清空了 {Partition} 的副本：它的日志止于 {OldEnd}，而 leader 的日志现在从 {Start} 开始。"}},
	"tail_cut": {{nil, Risk,
		"Broker {Broker} found a torn write in {Partition} and removed {Bytes} bytes. The log now ends at {End}.",
		"Broker {Broker} 发现 {Partition} 末尾有一次没写完的写入，删除了 {Bytes} 字节，日志现在止于 {End}。"}},
	"write_refused": {
		{when(func(e event.WriteRefused) bool { return e.Code == proto.NotEnoughReplicas }), Risk,
			"Broker {Broker} refused a write to {Partition} with {Code}: the ISR has {ISR}, and min.insync.replicas is {MinISR}.",
			"Broker {Broker} 拒绝写入 {Partition}（{Code}）：ISR 只有 {ISR} 个副本，而 min.insync.replicas 为 {MinISR}。"},
		{nil, Risk,
			"Broker {Broker} refused a write to {Partition} with {Code}. {Message}",
			"Broker {Broker} 拒绝写入 {Partition}（{Code}）。{Message}"}},
	"write_unconfirmed": {{nil, Risk,
		"Broker {Broker} stored {From..To} of {Partition} but answered {Code}, with the high watermark at {HighWatermark}. The write may or may not survive.",
		"Broker {Broker} 已写入 {Partition} 的 {From..To}，但返回了 {Code}，此时高水位为 {HighWatermark}。这次写入能否保留尚无定论。"}},
	"segments_expired": {
		{when(func(e event.SegmentsExpired) bool { return e.ByAge }), Plain,
			"Broker {Broker} deleted {From..To} of {Partition}, {Bytes} bytes: they are older than retention.ms.",
			"Broker {Broker} 删除了 {Partition} 的 {From..To}，共 {Bytes} 字节：存放时间已超过 retention.ms。"},
		{nil, Plain,
			"Broker {Broker} deleted {From..To} of {Partition}, {Bytes} bytes: the log is larger than retention.bytes.",
			"Broker {Broker} 删除了 {Partition} 的 {From..To}，共 {Bytes} 字节：日志大小已超过 retention.bytes。"}},
	"fetch_failed": {{nil, Risk,
		"Broker {Broker} could not use what broker {Leader} sent for {Partition}, and will fetch again: {Error}",
		"Broker {Broker} 无法使用 broker {Leader} 发来的 {Partition} 数据，将重新拉取：{Error}"}},
	"replica_removed": {{nil, Plain,
		"Broker {Broker} deleted its copy of {Partition}, which is no longer assigned to it.",
		"{Partition} 不再分配给 broker {Broker}，它已删除本地副本。"}},
	"replica_set_aside": {{nil, Risk,
		"Broker {Broker} found an unknown directory in the place of {Partition} and renamed it to {Directory}.",
		"Broker {Broker} 发现 {Partition} 的位置被一个来历不明的目录占用，已将其改名为 {Directory}。"}},
	"coordinator_loaded": {
		{nil, Plain,
			"Broker {Broker} has replayed {Partition} up to offset {End}, and is now the coordinator for what it holds.",
			"Broker {Broker} 已把 {Partition} 回放到 offset {End}，现在由它担任 coordinator。"},
	},
	"disk_failed": {
		{when(func(e event.DiskFailed) bool { return e.Halting }), Failure,
			"Broker {Broker} halts, because its disk failed: {Error}",
			"Broker {Broker} 因磁盘故障而停止运行：{Error}"},
		{nil, Failure,
			"Broker {Broker} had a disk error and goes on: {Error}",
			"Broker {Broker} 遇到磁盘错误，但仍在运行：{Error}"}},
	"controller_unreachable": {{nil, Risk,
		"Broker {Broker} has lost touch with the controller: {Error}",
		"Broker {Broker} 与 controller 失去联系：{Error}"}},
}
