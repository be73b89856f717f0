//go:build !js

package words

import (
	"strconv"
	"strings"
)

// The console's frame.
var (
	Console       = Phrase{"Console", "控制台"}
	ConsoleTopics = Phrase{"Topics", "Topic"}
	ConsoleGroups = Phrase{"Groups", "消费组"}
	Health        = Phrase{"Health", "健康检查"}
	Rehearse      = Phrase{"Rehearse", "演练"}
	LogOut        = Phrase{"Log out %s", "退出 %s"}
	KeepsUpdating = Phrase{"Live", "实时更新"}
	PausesUpdates = Phrase{"Press to pause or resume", "点击可暂停或继续"}
	NodeSilent    = Phrase{
		"This node has stopped answering, so what you see is out of date. Another node's console may still work.",
		"这个节点已不再响应，页面内容不是最新的。其他节点上的控制台也许还能用。",
	}
	NoBrokerTells   = Phrase{"No broker can tell of the topics now: %v", "目前没有 broker 能提供 topic 信息：%v"}
	NoSuchTopic     = Phrase{"There is no topic %s, or you may not see it.", "topic %s 不存在，或你无权查看。"}
	NoSuchPart      = Phrase{"There is no partition %s.", "分区 %s 不存在。"}
	CannotShow      = Phrase{"This cannot be shown", "无法显示"}
	ClusterRefused  = Phrase{"The cluster says: %v", "集群的答复：%v"}
	OutcomeOpen     = Phrase{"No answer came, so this may or may not have happened: %v", "没有收到答复，操作可能已生效，也可能没有：%v"}
	FormTooLarge    = Phrase{"The form could not be read. It may hold up to %s.", "无法读取表单。表单最大为 %s。"}
	NotANumber      = Phrase{"%s must be a whole number from %d to %d, and %q is not.", "%s 必须是 %d 到 %d 之间的整数，%q 不是。"}
	NotAPair        = Phrase{"Line %d is not NAME=VALUE: %q", "第 %d 行不是“名称=值”的形式：%q"}
	NotATime        = Phrase{"%q is not a time such as 2026-01-31 14:05, in UTC unless it names a zone.", "%q 不是有效的时间。请写成 2026-01-31 14:05 这样，未注明时区则按 UTC。"}
	NameFilter      = Phrase{"Name contains", "名称包含"}
	Show            = Phrase{"Show", "查看"}
	PageOf          = Phrase{"%d to %d of %d", "第 %d 至 %d 项，共 %d 项"}
	PreviousPage    = Phrase{"Previous", "上一页"}
	NextPage        = Phrase{"Next", "下一页"}
	NothingMatches  = Phrase{"No name contains that.", "没有匹配的名称。"}
	NoSuchChange    = Phrase{"The console makes no such change.", "控制台不支持这项改动。"}
	OnlyLooking     = Phrase{"You may look at this, but not change it.", "你可以查看，但不能修改。"}
	OffsetsHeld     = Phrase{"Offsets held", "现存 offset 数"}
	SizeOfLogs      = Phrase{"Size", "大小"}
	OffsetName      = Phrase{"Offset", "Offset"}
	StateName       = Phrase{"State", "状态"}
	CoordinatorName = Phrase{"Coordinator", "协调者"}
	NotKnown        = Phrase{"not known", "未知"}
)

// The console's view of the cluster.
var (
	BrokersUp        = Phrase{"Brokers serving", "在线 broker"}
	PartitionCount   = Phrase{"Partitions", "分区"}
	OfflineCount     = Phrase{"Offline", "离线"}
	UnderReplicated  = Phrase{"Under-replicated", "副本不足"}
	TotalLag         = Phrase{"Lag", "积压"}
	OnStage          = Phrase{"Topic on the stage", "图中显示的 topic"}
	AllTopics        = Phrase{"All topics", "全部 topic"}
	MoreGroups       = Phrase{"%d more groups are not drawn.", "另有 %d 个消费组未画出。"}
	BrokersTable     = Phrase{"Brokers", "Broker"}
	BrokerColumns    = Phrase{"Broker|Leads|Replicas|Logs|Disk", "Broker|Leader 数|副本数|日志大小|磁盘"}
	DiskFree         = Phrase{"%s free (%d%%)", "剩余 %s（%d%%）"}
	OlderBuild       = Phrase{"older build", "旧版本"}
	TimesInUTC       = Phrase{"Times are in UTC", "时间均为 UTC"}
	OlderTellNothing = Phrase{"UTC · none from nodes of an older build", "UTC · 不含旧版本节点的事件"}
	EventsAbridged   = Phrase{"Times are in UTC · the last %d of each kind", "时间均为 UTC · 每类只保留最近 %d 条"}
)

// The console's topics.
var (
	TopicColumns   = Phrase{"Topic|Partitions|Replicas|Minimum ISR|Offsets held|Size|State", "Topic|分区数|副本数|最小 ISR|现存 offset 数|大小|状态"}
	NoTopicsYet    = Phrase{"There are no topics yet.", "还没有 topic。"}
	InternalTopic  = Phrase{"internal", "内部"}
	InSync         = Phrase{"in sync", "已同步"}
	SomeOffline    = Phrase{"%d offline", "%d 个离线"}
	SomeBehind     = Phrase{"%d under-replicated", "%d 个副本不足"}
	Moving         = Phrase{"moving", "迁移中"}
	NameOfTopic    = Phrase{"Name", "名称"}
	ReplicaCount   = Phrase{"Replicas", "副本数"}
	ByDefault      = Phrase{"default", "默认"}
	SettingLines   = Phrase{"Settings, one NAME=VALUE a line", "配置，每行一个“名称=值”"}
	Create         = Phrase{"Create", "创建"}
	PartitionFacts = Phrase{"Partition|Leader|Replicas|ISR|Log start|High watermark|Size|State", "分区|Leader|副本|ISR|日志起点|高水位|大小|状态"}
	ShowOnStage    = Phrase{"Show on the stage", "在图中查看"}
	RehearseTopic  = Phrase{"Rehearse this topic", "演练这个 topic"}
	ReadBy         = Phrase{"Groups that read it", "读取它的消费组"}
	SettingColumns = Phrase{"Setting|Value|Source", "配置项|值|来源"}
	ChangeASetting = Phrase{"Change a setting", "修改配置"}
	SettingName    = Phrase{"Setting", "配置项"}
	SettingValue   = Phrase{"New value", "新值"}
	Review         = Phrase{"Review…", "查看改动…"}
	AddPartitions  = Phrase{"Add partitions", "增加分区"}
	NewTotal       = Phrase{"New total", "增加后的总数"}
	DeleteTopic    = Phrase{"Delete this topic…", "删除这个 topic…"}
	TypeItsName    = Phrase{"Type its name to confirm", "输入它的名称以确认"}
	NameDiffers    = Phrase{"That is not its name, so nothing was deleted.", "名称不符，没有删除任何内容。"}
	TopicReplaced  = Phrase{"The topic of that name has been deleted and created anew since you were asked. Nothing was changed.", "在你确认之前，同名 topic 已被删除并重建。没有做任何改动。"}

	AskToGrow = Phrase{"Grow %s from %d to %d partitions?", "把 %s 的分区从 %d 个增加到 %d 个？"}
	GrowMeans = Phrase{
		"Partitions cannot be removed again. Most keys will go to another partition from now on, so a key's new records can be read before its old ones.",
		"分区增加后无法再减少。此后大多数 key 会写到别的分区，同一个 key 的新消息可能比旧消息先被读到。",
	}
	GrowIt         = Phrase{"Add the partitions", "增加分区"}
	AskToConfigure = Phrase{"Change %s of %s?", "修改 %[2]s 的 %[1]s？"}
	ValueNow       = Phrase{"Now", "当前值"}
	ValueThen      = Phrase{"After the change", "修改后"}
	ClusterDefault = Phrase{"the cluster's default", "集群的默认值"}
	MayDelete      = Phrase{"This setting decides which records are kept. What it deletes cannot be brought back.", "这项配置决定保留哪些消息。被它删除的消息无法恢复。"}
	MayLose        = Phrase{"This setting decides whether a failure refuses writes or loses confirmed records.", "这项配置决定发生故障时是拒绝写入，还是丢失已确认的消息。"}
	AskToDelete    = Phrase{"Delete the topic %s?", "删除 topic %s？"}
	DeleteMeans    = Phrase{"Its records (%s) and every group's offsets in it will be gone for good.", "其中的消息（%s）以及各消费组在其中的 offset 将被永久删除。"}
	DeleteIt       = Phrase{"Delete", "删除"}
)

// Done has what the console says after each of its changes.
var Done = map[string]Phrase{
	"created":       {"The topic was created.", "topic 已创建。"},
	"grown":         {"The partitions were added.", "分区已增加。"},
	"configured":    {"The setting was changed.", "配置已修改。"},
	"deleted":       {"The topic was deleted.", "topic 已删除。"},
	"produced":      {"The record was written, and confirmed under acks=all.", "消息已写入，并按 acks=all 得到确认。"},
	"reset":         {"The offsets were reset.", "offset 已重置。"},
	"group-deleted": {"The group was deleted.", "消费组已删除。"},
}

// The console's records.
var (
	AllPartitions   = Phrase{"All", "全部"}
	PartitionRange  = Phrase{"%d to %d", "%d 至 %d"}
	Order           = Phrase{"Order", "顺序"}
	NewestFirst     = Phrase{"Newest first", "从新到旧"}
	OldestFirst     = Phrase{"Oldest first", "从旧到新"}
	StartAt         = Phrase{"From offset or time", "起始 offset 或时间"}
	ShownAs         = Phrase{"Shown as", "显示为"}
	AsText          = Phrase{"Text", "文本"}
	AsJSON          = Phrase{"JSON", "JSON"}
	AsHex           = Phrase{"Hex", "十六进制"}
	RowColumns      = Phrase{"Offset|Partition|Time (UTC)|Key|Value", "Offset|分区|时间（UTC）|Key|Value"}
	Tailing         = Phrase{"The newest records. Those that arrive appear at the top.", "最新的消息。新写入的会出现在最上面。"}
	Searched        = Phrase{"%s found in %s offsets.", "在 %[2]s 个 offset 中找到 %[1]s 条。"}
	NoRecordsHere   = Phrase{"There are no records here.", "这里没有消息。"}
	OlderRecords    = Phrase{"Older records", "更早的消息"}
	NewerRecords    = Phrase{"Newer records", "更新的消息"}
	SearchFurther   = Phrase{"Search further", "继续搜索"}
	ToNewest        = Phrase{"Back to the newest", "回到最新"}
	PartitionsFail  = Phrase{"Partitions that could not be read: %d. %v", "有 %d 个分区无法读取。%v"}
	BadPlace        = Phrase{"This link's place in the logs does not fit the topic's partitions.", "链接中的位置与这个 topic 的分区对不上。"}
	OffsetNeedsOne  = Phrase{"An offset means something in one partition only: choose one.", "offset 只在单个分区内有意义，请先选择一个分区。"}
	ProduceARecord  = Phrase{"Produce a record", "写入一条消息"}
	KeyField        = Phrase{"Key", "Key"}
	ValueField      = Phrase{"Value", "Value"}
	HeaderLines     = Phrase{"Headers, one NAME=VALUE a line", "消息头，每行一个“名称=值”"}
	ByKey           = Phrase{"by key", "按 key 选择"}
	TypedAs         = Phrase{"Key and value are", "Key 和 value 的格式"}
	NotHex          = Phrase{"%s is not pairs of hex digits.", "%s 不是成对的十六进制数字。"}
	NotJSON         = Phrase{"The value is not JSON: %v", "value 不是有效的 JSON：%v"}
	SendTombstone   = Phrase{"Tombstone…", "写入墓碑消息…"}
	TombstoneNeeds  = Phrase{"A tombstone needs a key.", "墓碑消息必须有 key。"}
	AskToEntomb     = Phrase{"Send a tombstone to %s?", "向 %s 写入墓碑消息？"}
	TombstoneMeans  = Phrase{"Compaction will delete every earlier record of this key:", "日志压实将删除这个 key 此前的所有消息："}
	Produce         = Phrase{"Produce", "写入"}
	RecordAt        = Phrase{"Offset %d of %s", "%[2]s 的 offset %[1]d"}
	NoRecordAt      = Phrase{"%s has no record at offset %d. Retention or compaction may have removed it.", "%s 在 offset %d 处没有消息，可能已被保留策略或日志压实清除。"}
	Timestamp       = Phrase{"Timestamp (UTC)", "时间戳（UTC）"}
	LeaderEpochName = Phrase{"Leader epoch", "Leader epoch"}
	HeadersName     = Phrase{"Headers", "消息头"}
	FirstBytes      = Phrase{"Only the first %s are shown.", "只显示前 %s。"}
	ShownAsText     = Phrase{"It is not JSON, or too long or deep to lay out, so it is shown as text.", "它不是 JSON，或因过长、嵌套过深而无法排版，因此按文本显示。"}
	AroundIt        = Phrase{"Records from here on", "从这里往后的消息"}
)

// The console's groups.
var (
	GroupListColumns = Phrase{"Group|State|Members|Topics|Lag|Coordinator", "消费组|状态|成员数|Topic|积压|协调者"}
	NoGroupsYet      = Phrase{"There are no groups yet.", "还没有消费组。"}
	GroupsMissing    = Phrase{"A broker is not serving. The groups that it coordinates are missing until they move.", "有 broker 不在线。由它协调的消费组在转移之前不会显示。"}
	MembersTable     = Phrase{"Members", "成员"}
	MemberColumns    = Phrase{"Client|Member id|Partitions", "客户端|成员 id|分区"}
	OffsetsTable     = Phrase{"Committed offsets", "已提交的 offset"}
	OffsetColumns    = Phrase{"Partition|Committed|High watermark|Lag|Owner", "分区|已提交|高水位|积压|负责的成员"}
	NoCommits        = Phrase{"It has committed no offset.", "它还没有提交过 offset。"}
	ResetOffsets     = Phrase{"Reset offsets", "重置 offset"}
	ItsTopics        = Phrase{"All that it has offsets in", "它有 offset 的全部分区"}
	ResetTo          = Phrase{"To", "重置到"}
	ToEarliest       = Phrase{"The earliest", "最早"}
	ToLatest         = Phrase{"The latest", "最新"}
	ToOffset         = Phrase{"An offset", "指定 offset"}
	ToTime           = Phrase{"A time, in UTC", "指定时间（UTC）"}
	ShiftBy          = Phrase{"A shift, such as -100", "相对移动，如 -100"}
	ResetValue       = Phrase{"Offset, time or shift", "offset、时间或移动量"}
	Preview          = Phrase{"Preview…", "预览…"}
	GroupIsActive    = Phrase{"Stop its consumers first: only a group without members can be reset or deleted.", "请先停掉它的 consumer：只有没有成员的消费组才能重置或删除。"}
	AskToReset       = Phrase{"Reset the offsets of %s?", "重置 %s 的 offset？"}
	ResetMeans       = Phrase{"Offsets to be read again: %s. To be skipped: %s. Nothing has been changed yet.", "将重新读取 %s 个 offset，跳过 %s 个。目前还没有做任何改动。"}
	PlanColumns      = Phrase{"Partition|Now|After the reset|Change", "分区|当前|重置后|变化"}
	NothingToShift   = Phrase{"It has no offset in %s to shift.", "它在 %s 上没有可移动的 offset。"}
	BadPlan          = Phrase{"The offsets that were sent are not those of a preview.", "提交的 offset 不是预览生成的。"}
	DeleteGroup      = Phrase{"Delete this group…", "删除这个消费组…"}
	AskToDeleteGroup = Phrase{"Delete the group %s?", "删除消费组 %s？"}
	DeleteGroupMeans = Phrase{
		"Its offsets will be gone for good. Its consumers will then begin where auto.offset.reset says.",
		"它的 offset 将被永久删除。之后它的 consumer 会从 auto.offset.reset 指定的位置开始读。",
	}
)

// Size words a number of bytes.
func Size(bytes int64) string {
	value, units := float64(bytes), []string{"B", "kB", "MB", "GB", "TB", "PB"}
	for value >= 999.5 && len(units) > 1 {
		value, units = value/1000, units[1:]
	}
	decimals := 0
	if value < 99.95 && bytes >= 1000 {
		decimals = 1
	}
	return strconv.FormatFloat(value, 'f', decimals, 64) + " " + units[0]
}

// Count words a whole number, with its thousands set apart.
func Count[N ~int | ~int32 | ~int64](n N) string {
	digits, negative := strings.CutPrefix(strconv.FormatInt(int64(n), 10), "-")
	for at := len(digits) - 3; at > 0; at -= 3 {
		digits = digits[:at] + "," + digits[at:]
	}
	if negative {
		return "−" + digits
	}
	return digits
}
