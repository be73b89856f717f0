package words

import "github.com/glasslog/glasslog/internal/core/event"

var operatingEvents = map[string][]wording{
	"reassignment_started": {{nil, Plain,
		"{Partition} is moving to replicas {Target}: adding {Adding}, removing {Removing}. The old ones stay until the new ones are in sync.",
		"{Partition} 开始迁移到副本 {Target}：新增 {Adding}，移除 {Removing}。新副本追上之前，旧副本继续保留。"}},
	"reassignment_ended": {
		{when(func(e event.ReassignmentEnded) bool { return e.Cancelled }), Plain,
			"The move of {Partition} was cancelled, so its replicas are {Replicas} again.",
			"{Partition} 的迁移已取消，副本恢复为 {Replicas}。"},
		{nil, Plain,
			"The reassignment of {Partition} is complete: its replicas are now {Replicas}.",
			"{Partition} 的副本重分配已完成，现在的副本是 {Replicas}。"}},
	"voter_added": {{nil, Plain,
		"Controller {Controller} has caught up and may vote. The voters are now {Voters}.",
		"controller {Controller} 已追上元数据日志，获得投票权。现在的投票者是 {Voters}。"}},
	"voter_removed": {{nil, Plain,
		"Controller {Controller} has left the quorum and may be stopped. The voters are now {Voters}.",
		"controller {Controller} 已退出仲裁组，可以停机。现在的投票者是 {Voters}。"}},
}
