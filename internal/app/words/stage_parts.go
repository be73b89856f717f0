package words

import (
	"strconv"

	"github.com/glasslog/glasslog/internal/core/proto"
)

// The stage's switches and faults.
var (
	BreakHint         = Phrase{"Pick a process or a link to break it", "点选进程或连线，即可制造故障"}
	ShowHeartbeats    = Phrase{"Heartbeats", "心跳"}
	ShowInternal      = Phrase{"Internal topics", "内部 topic"}
	ShowTable         = Phrase{"Table", "表格"}
	ShowKey           = Phrase{"Legend", "图例"}
	Lagging           = Phrase{"lagging", "落后"}
	ActiveController  = Phrase{"active", "主控"}
	StandbyController = Phrase{"standby", "备用"}
	InGroup           = Phrase{"group %s", "消费组 %s"}
	FaultsOf          = Phrase{"Faults for %s", "对 %s 制造故障"}
	WhatToHit         = Phrase{"What to hit", "故障对象"}
	TheProcess        = Phrase{"the process", "进程本身"}
	LinkTo            = Phrase{"link to %s", "到 %s 的连线"}
	FaultStop         = Phrase{"Stop", "停机"}
	FaultKill         = Phrase{"Kill", "杀掉"}
	FaultPowerCut     = Phrase{"Cut power", "断电"}
	FaultWipe         = Phrase{"Wipe disk", "清空磁盘"}
	FaultFreeze       = Phrase{"Freeze", "冻结"}
	FaultIsolate      = Phrase{"Isolate", "隔离"}
	FaultStart        = Phrase{"Start", "启动"}
	FaultHeal         = Phrase{"Heal network", "恢复网络"}
	FaultHold         = Phrase{"Hold %s → %s", "拦住 %s → %s"}
	FaultDelay        = Phrase{"Delay %s → %s", "延迟 %s → %s"}
	CloseFaults       = Phrase{"Close", "关闭"}
	LostSoFar         = Phrase{"Confirmed records lost: %d.", "已确认却丢失的消息：%d 条。"}
	SheetFigures      = Phrase{"%s · sent %d · confirmed %d · lost %d", "%s · 已发送 %d · 已确认 %d · 丢失 %d"}
)

// A partition's ruler and lanes.
var (
	RulerOf              = Phrase{"Replicas of %s. Arrow keys select a record.", "%s 的副本。用方向键选择消息。"}
	LogStartsAt          = Phrase{"log start %d", "日志起点 %d"}
	ReplicaFigures       = Phrase{"end %d · watermark %d", "末端 %d · 高水位 %d"}
	BehindLeader         = Phrase{"%d behind the leader", "比 leader 少 %d 条"}
	Straggles            = Phrase{"behind for %d s; limit %s", "已落后 %d 秒，上限 %s"}
	CutHere              = Phrase{"truncated offsets %d to %d", "截掉了 offset %d 到 %d"}
	AllReplicas          = Phrase{"All %d replicas", "全部 %d 个副本"}
	RecordDuplicated     = Phrase{"duplicate", "重复"}
	OffsetsSpanned       = Phrase{"%v offsets", "%v 个 offset"}
	WholeLog             = Phrase{"Place in the whole log", "在整个日志中的位置"}
	OffsetsShown         = Phrase{"offsets %d to %d", "offset %d 到 %d"}
	ToLogStart           = Phrase{"Go to the log start", "回到日志起点"}
	EarlierOffsets       = Phrase{"Earlier offsets", "更早的 offset"}
	LaterOffsets         = Phrase{"Later offsets", "更晚的 offset"}
	ToLogEnd             = Phrase{"Follow the log end", "跟随日志末端"}
	ZoomRulerOut         = Phrase{"Zoom out", "缩小"}
	ZoomRulerIn          = Phrase{"Zoom in", "放大"}
	CompactedGap         = Phrase{"compacted", "已压实"}
	CommitMarker         = Phrase{"commit", "提交"}
	AbortMarker          = Phrase{"abort", "中止"}
	RecordAborted        = Phrase{"aborted", "已中止"}
	RecordOpen           = Phrase{"open", "未决"}
	RecordTombstone      = Phrase{"tombstone", "墓碑"}
	AboveWatermark       = Phrase{"not fully replicated", "尚未复制完成"}
	TransactionsLane     = Phrase{"Transactions", "事务"}
	LastStableAt         = Phrase{"last stable offset %d", "最后稳定 offset %d"}
	OpenTransactionHides = Phrase{"open: read_committed waits", "事务未决：read_committed 在等待"}
)

// Groups.
var (
	GroupNamed     = Phrase{"Group %s", "消费组 %s"}
	GroupFacts     = Phrase{"generation %d · coordinator: broker %d", "第 %d 代 · 协调者：broker %d"}
	CommittedAt    = Phrase{"committed %d", "已提交 %d"}
	RepeatsOnCrash = Phrase{"%d would repeat after a crash", "崩溃后会重复 %d 条"}
	RepeatsBriefly = Phrase{"%d may repeat", "可能重复 %d"}
	LagOf          = Phrase{"lag %v", "积压 %v"}
	NoOwner        = Phrase{"no owner", "无人负责"}
	IdleMember     = Phrase{"no partitions", "没有分区"}
	MoreReaders    = Phrase{"The table has %d more readers.", "另有 %d 个读取者，见表格。"}
)

var groupStates = map[proto.GroupState]Phrase{
	proto.GroupEmpty:               {"Empty", "无成员"},
	proto.GroupPreparingRebalance:  {"Preparing a rebalance", "准备 rebalance"},
	proto.GroupCompletingRebalance: {"Completing a rebalance", "正在完成 rebalance"},
	proto.GroupStable:              {"Stable", "稳定"},
	proto.GroupDead:                {"Dead", "已删除"},
}

// GroupState words what a group is doing.
func (l Language) GroupState(state proto.GroupState) string { return l.pick(groupStates[state]) }

// TileCount words a number of records in the few letters that a tile has room for.
func (l Language) TileCount(n int64, withUnit bool) string {
	switch {
	case n == 0:
		return l.Say(Empty)
	case !withUnit:
		return l.Briefly(n)
	case n == 1:
		return l.Say(OneRecord)
	}
	return l.Say(Records, l.Briefly(n))
}

// Briefly words a count in at most five digits, rounded down.
func (l Language) Briefly(n int64) string {
	switch {
	case n < 100_000:
		return strconv.FormatInt(n, 10)
	case l == Chinese:
		return strconv.FormatInt(n/10_000, 10) + "万"
	case n < 10_000_000:
		return strconv.FormatInt(n/1000, 10) + "k"
	}
	return strconv.FormatInt(n/1_000_000, 10) + "M"
}

// The ledger's figures about readers and transactions.
var (
	LedgerRepeated         = Phrase{"Repeated", "重复处理"}
	LedgerSkipped          = Phrase{"Skipped", "被跳过"}
	LedgerOutOfOrder       = Phrase{"Processed out of order", "乱序处理"}
	LedgerAborted          = Phrase{"Aborted", "已中止"}
	LedgerProcessedAborted = Phrase{"Aborted, yet processed", "已中止却被处理"}
)

// The table view. A bar separates the headings of columns.
var (
	ProcessesTable   = Phrase{"Processes", "进程"}
	ProcessColumns   = Phrase{"Process|Role|State|Since|Work", "进程|角色|状态|起始时间|职责"}
	LinksTable       = Phrase{"Faults on links", "连线故障"}
	LinkColumns      = Phrase{"From|To|Fault", "起点|终点|故障"}
	MessagesTable    = Phrase{"Messages in flight", "传输中的请求与响应"}
	MessageColumns   = Phrase{"Message|From|To|Progress", "类型|起点|终点|进度"}
	PartitionsTable  = Phrase{"Partitions", "分区"}
	PartitionColumns = Phrase{
		"Partition|Leader|Leader epoch|ISR|Minimum ISR|ELR|Log start|Log end|High watermark|Last stable offset",
		"分区|Leader|Leader epoch|ISR|最小 ISR|ELR|日志起点|日志末端|高水位|最后稳定 offset",
	}
	GroupsTable    = Phrase{"Groups", "消费组"}
	GroupColumns   = Phrase{"Group|State|Generation|Coordinator|Lag|Members", "消费组|状态|代数|协调者|积压|成员"}
	ReadersTable   = Phrase{"Readers", "消费进度"}
	ReaderColumns  = Phrase{"Reader|Partition|Owner|Position|Committed|Would repeat|Lag", "读取者|分区|负责的成员|消费位置|已提交|崩溃后重复|积压"}
	ReplicasTable  = Phrase{"Replicas of %s", "%s 的副本"}
	ReplicaColumns = Phrase{"Replica|Role|Log start|Log end|Its high watermark|On disk up to|Epochs|Note", "副本|角色|日志起点|日志末端|它所知的高水位|已落盘至|Epoch|备注"}
	EpochFrom      = Phrase{"%d from offset %d", "%d（从 offset %d 起）"}
	RecordsTable   = Phrase{"Records of %s", "%s 的消息"}
	RecordColumns  = Phrase{"Offset|Epoch|Key|Value|On brokers|Note", "Offset|Epoch|Key|Value|所在 broker|备注"}
)

// StageKey pairs each mark of the stage with its meaning.
var StageKey = [][2]Phrase{
	{{"● ○", "● ○"}, {"A request and a reply. A large one carries records.", "请求与响应。较大的带有消息。"}},
	{{"Blue line", "蓝色连线"}, {"Records have just crossed it, the way that its arrow points.", "刚有消息沿箭头方向通过。"}},
	{{"✕ ‖ ⊘ ◔ ■", "✕ ‖ ⊘ ◔ ■"}, {"Down, frozen, isolated, lagging out of an ISR, and finished.", "宕机、冻结、网络隔离、落后而不在 ISR 中、已结束。"}},
	{{"Cell", "方格"}, {"A record's key, or else its value. Pick it to see every copy.", "消息的 key，没有则显示 value。点选可看到它的每份拷贝。"}},
	{{"Dashed cell", "虚线方格"}, {"At or above the high watermark: no consumer gets it yet.", "位于高水位或其后，consumer 还读不到。"}},
	{{"▼", "▼"}, {"The high watermark as that follower knows it.", "该 follower 所知的高水位。"}},
	{{"[ ]", "[ ]"}, {"A replica's log start and log end.", "副本的日志起点与末端。"}},
	{{"Band, bar", "色带、横条"}, {"The leader epoch that wrote the records, and what is synced to disk.", "写入这些消息时的 leader epoch，以及已落盘的部分。"}},
	{{"◆ ✕ … ∅ = !", "◆ ✕ … ∅ = !"}, {"In a small cell: a marker, aborted, open, a tombstone, a duplicate, lost.", "小方格中依次表示：事务标记、已中止、未决、墓碑、重复、丢失。"}},
	{{"Ring", "圆环"}, {"The time that a follower has left to catch up and stay in the ISR.", "follower 还剩多少时间可以追上，否则将被移出 ISR。"}},
	{{"Tile", "小卡片"}, {"A partition: its number and its records. Pick it to open it.", "一个分区：编号和消息条数。点选即可展开。"}},
	{{"▲ △", "▲ △"}, {"A group's committed offset and position. What lies between repeats after a crash.", "消费组已提交的 offset 与消费位置。两者之间的消息在崩溃后会重复。"}},
	{{"Keys", "按键"}, {"On a ruler: arrows, Page Up, Page Down, Home, End, + and −.", "在标尺上可用：方向键、Page Up、Page Down、Home、End、+ 和 −。"}},
}

// RealStageKey is the legend for a server's cluster.
var RealStageKey = [][2]Phrase{
	{{"✕ ◔ ! ★", "✕ ◔ ! ★"}, {"No answer, lagging out of an ISR, fenced, and the active controller.", "无响应、掉出 ISR、暂不可用、当前的 controller。"}},
	{{"Cell", "方格"}, {"A record's key, or else its value. Pick it to read the record.", "消息的 key，没有则显示 value。点选可查看整条消息。"}},
	StageKey[5], StageKey[6], StageKey[7], StageKey[9], StageKey[10],
	{{"▲", "▲"}, {"A group's committed offset.", "消费组已提交的 offset。"}},
	{{"Keys", "按键"}, {"On a ruler: Page Up, Page Down, Home, End, + and −.", "在标尺上可用：Page Up、Page Down、Home、End、+ 和 −。"}},
}
