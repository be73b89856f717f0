package words

import (
	"fmt"

	"github.com/glasslog/glasslog/internal/core/view"
)

// The Why list.
var (
	AskWhy       = Phrase{"Why?", "为什么？"}
	AskWhyOf     = Phrase{"Why? %s", "为什么？%s"}
	LedUpToIt    = Phrase{"What led to it", "前因"}
	AlikeEvents  = Phrase{"+%d like it", "另有 %d 条类似"}
	AlikeOmitted = Phrase{"And %d more.", "还有 %d 条未列出。"}
	ShowMoment   = Phrase{"%s: show this moment", "%s：回到这一刻"}
	ShowRoutine  = Phrase{"Show routine events too (%d)", "同时显示例行事件（%d）"}
	HideRoutine  = Phrase{"Hide routine events", "隐藏例行事件"}
	EarlierLines = Phrase{"Show earlier events", "显示更早的事件"}
)

// Inspectors names their tabs.
var Inspectors = Phrase{"Inspectors", "观察面板"}

// ShowsPresent is for an inspector that cannot follow the stage into the past.
var ShowsPresent = Phrase{"This shows the run's present, %s, and not the earlier moment on the stage.", "这里显示的是最新状态（%s），不是上方回看的那一刻。"}

// A record's story.
var (
	StoryTab      = Phrase{"Selected record", "选中的消息"}
	StoryOfID     = Phrase{"Record %s", "消息 %s"}
	StoryOfPlace  = Phrase{"Record at offset %d of %s", "%[2]s 中 offset %[1]d 的消息"}
	StoryOfLost   = Phrase{"A record of %s", "%s 的一条消息"}
	StoryContent  = Phrase{"key %s, value %s", "key 为 %s，value 为 %s"}
	StoryOnStage  = Phrase{"Show on the stage", "在图中定位"}
	StoryClose    = Phrase{"Close", "关闭"}
	StoryCopies   = Phrase{"Its copies", "它的副本"}
	StoryHistory  = Phrase{"Its whole history", "它的完整经历"}
	StoryLater    = Phrase{"after the moment on the stage", "晚于正在回看的那一刻"}
	StoryPartial  = Phrase{"Some of its steps are too old to be kept.", "有些步骤太久远，已不再保留。"}
	StoryNoCopies = Phrase{"No broker's disk has it.", "所有 broker 的磁盘上都没有它。"}
	StoryCleaned  = Phrase{"Compaction has removed it.", "它已被日志压实清除。"}
	StoryUnknown  = Phrase{"The ledger follows only what producers send. This record has no history here.", "这里只跟踪 producer 发送的消息，这条记录没有可显示的经历。"}
	CopyColumns   = Phrase{"Broker|Partition|Offset|Epoch|State", "Broker|分区|Offset|Epoch|状态"}
	CopySynced    = Phrase{"on disk", "已落盘"}
	CopyCached    = Phrase{"only in the page cache", "仅在页缓存中"}
	CopyVisible   = Phrase{"below the high watermark", "低于高水位"}
	CopyDown      = Phrase{"its broker is down", "所在 broker 已停机"}
)

// WhyItIs heads the chain of causes of a fate.
var WhyItIs = map[view.Fate]Phrase{
	view.Lost:       {"Why it is lost", "它为什么丢了"},
	view.Duplicated: {"Why it is stored more than once", "它为什么被重复写入"},
	view.Repeated:   {"Why it was handled more than once", "它为什么被重复处理"},
	view.Skipped:    {"Why it is skipped", "它为什么被跳过"},
}

// The Records inspector.
var (
	RecordsTab       = Phrase{"Records", "消息"}
	BrowseTopic      = Phrase{"Topic", "Topic"}
	BrowsePartition  = Phrase{"Partition", "分区"}
	BrowseReplica    = Phrase{"Replica", "副本"}
	BrowseLeader     = Phrase{"the leader", "leader"}
	BrowseOffset     = Phrase{"From offset", "起始 offset"}
	BrowseFilter     = Phrase{"Containing", "包含文本"}
	BrowseBadOffset  = Phrase{"An offset is a whole number, from 0 up. %q is not.", "offset 必须是不小于 0 的整数，%q 不是。"}
	BrowseFirst      = Phrase{"First", "最早"}
	BrowseEarlier    = Phrase{"Earlier", "上一页"}
	BrowseLater      = Phrase{"Later", "下一页"}
	BrowseLast       = Phrase{"Latest", "最新"}
	BrowseCaption    = Phrase{"Offsets %d to %d on broker %d, whose log holds %d to %d", "Broker %[3]d 上的 offset %[1]d 至 %[2]d（日志范围 %[4]d 至 %[5]d）"}
	BrowseColumns    = Phrase{"Offset|Key|Value|State|Bytes|Timestamp|Epoch|Producer id|Sequence|Headers", "Offset|Key|Value|状态|字节数|时间戳|Epoch|Producer id|序列号|消息头"}
	BrowseEmpty      = Phrase{"This replica holds no records.", "这个副本里没有消息。"}
	BrowseNoneHere   = Phrase{"No record here. The log holds offsets %d to %d.", "这里没有消息。日志范围是 offset %d 至 %d。"}
	BrowseNoMatch    = Phrase{"No record at offsets %d to %d contains that.", "offset %d 至 %d 中没有包含该文本的消息。"}
	BrowseOpenRecord = Phrase{"%d: show its history", "%d：查看它的经历"}
)

// The Files inspector.
var (
	FilesTab       = Phrase{"Files", "文件"}
	FilesBroker    = Phrase{"Broker", "Broker"}
	FilesDirectory = Phrase{"Directory", "目录"}
	FilesFile      = Phrase{"File", "文件"}
	FilesSized     = Phrase{"%s (%d bytes)", "%s（%d 字节）"}
	FilesDownload  = Phrase{"Download", "下载"}
	FilesNone      = Phrase{"There is no file here.", "这里没有文件。"}
	FilesEmpty     = Phrase{"The file is empty.", "文件是空的。"}
	FilesUndecoded = Phrase{"Only segments, whose names end in .log, are decoded here.", "这里只解码日志段，也就是以 .log 结尾的文件。"}
	FilesDecoded   = Phrase{"Bytes %d to %d of %d, page cache included. In the terminal:", "第 %d 至 %d 字节，共 %d 字节（含页缓存中的内容）。对应的终端命令："}
	FilesCut       = Phrase{"This batch is too large to show whole. The command above prints all of it.", "这个批次太大，没有显示完整。上面的命令可以打印全部内容。"}
)

// The Charts inspector.
var (
	ChartsTab       = Phrase{"Charts", "图表"}
	ChartsAreModel  = Phrase{"A model, not a benchmark: networks and disks take simulated time here.", "这是模型，不是性能测试：网络和磁盘的耗时都是模拟的。"}
	ChartsTooEarly  = Phrase{"The charts begin once time has passed.", "时间开始推进后，这里会出现图表。"}
	ChartsAsTable   = Phrase{"As a table", "显示为表格"}
	ChartThroughput = Phrase{"Throughput, records a second", "吞吐量（条/秒）"}
	ChartLatency    = Phrase{"Latency from send to confirmation, ms", "从发送到确认的延迟（毫秒）"}
	ChartLag        = Phrase{"Consumer lag, offsets", "消费积压（offset 数）"}
	ChartMean       = Phrase{"Mean", "平均"}
	ChartSlowest    = Phrase{"Slowest", "最慢"}
	ChartCommitted  = Phrase{"Not committed", "未提交"}
	ChartUnread     = Phrase{"Not read", "未读取"}
	ChartFigures    = Phrase{"(last %s, peak %s)", "（最近 %s，峰值 %s）"}
	ChartUpTo       = Phrase{"Up to", "截至"}
)

// ExactClock words a moment to the millisecond, for steps that lie close together.
func ExactClock(ms int64) string { return fmt.Sprintf("%d.%03d s", ms/1000, ms%1000) }
