package words

// The transport and the timeline.
var (
	TimeControls = Phrase{"Time", "时间控制"}
	Play         = Phrase{"Play", "播放"}
	Pause        = Phrase{"Pause", "暂停"}
	Stop         = Phrase{"Stop", "停止"}
	StepBack     = Phrase{"Step back", "后退一步"}
	StepOn       = Phrase{"Step forward", "前进一步"}
	JumpBack     = Phrase{"Previous fault or election", "上一次故障或选举"}
	JumpOn       = Phrase{"Next fault or election", "下一次故障或选举"}
	Speed        = Phrase{"Speed", "速度"}
	Time         = Phrase{"Simulated time", "模拟时间"}
	Timeline     = Phrase{"Timeline", "时间轴"}
	TimelineKeys = Phrase{
		"Drag to rewind. ← → step, Shift+← → go to a fault or election, Home and End go to the ends, Space plays.",
		"拖动即可回看。← → 单步，Shift+← → 跳到故障或选举，Home、End 跳到两端，空格键播放。",
	}
	MomentOf = Phrase{"%s of %s", "%s，共 %s"}

	Elected          = Phrase{"%d elected", "%d 当选"}
	Truncated        = Phrase{"%d truncates", "%d 截断日志"}
	MarkController   = Phrase{"new controller", "新控制器"}
	MarkHalted       = Phrase{"%s halts", "%s 故障退出"}
	MarkThrew        = Phrase{"%s throws", "%s 抛异常"}
	MarkRebalanced   = Phrase{"rebalance", "rebalance"}
	InThePast        = Phrase{"This is the past. A command here starts a new branch, and this run is kept.", "正在回看。此时执行命令会开出一条新分支，原来的运行仍会保留。"}
	BackToThePresent = Phrase{"Back to the present", "回到当前"}
	Forking          = Phrase{"Replaying the run up to here for a new branch: %d%%", "正在重放到此刻，以开出新分支：%d%%"}
)

// Branches and their comparison.
var (
	RunList     = Phrase{"Runs", "各次运行"}
	RunNumber   = Phrase{"Run %d", "运行 %d"}
	BranchedAt  = Phrase{"from %d at %s", "于 %[2]s 从 %[1]d 分出"}
	CompareRuns = Phrase{"Compare", "对比"}
	CompareWith = Phrase{"Compare with %s", "与%s 对比"}
	SideBySide  = Phrase{"Show them side by side", "并排查看"}

	TwoRuns          = Phrase{"Two runs on one clock", "两次运行，同一个时钟"}
	CloseComparison  = Phrase{"Close the comparison", "关闭对比"}
	FirstCommand     = Phrase{"First different command", "第一条不同的命令"}
	FirstDecision    = Phrase{"First different event", "第一个不同的事件"}
	GoToMoment       = Phrase{"Go to %s", "跳到 %s"}
	NothingFurther   = Phrase{"None: this run has no more.", "无：这次运行到此就没有了。"}
	NothingUntil     = Phrase{"None until %s: ", "此时没有，直到 %s 才有："}
	SameRuns         = Phrase{"The two runs have the same commands and the same events.", "两次运行的命令和事件完全相同。"}
	SeedsDiffer      = Phrase{"Their seeds differ (%d and %d), so chance also tells them apart.", "两者的种子不同（%d 和 %d），部分差异来自随机性。"}
	EarlyEventsGone  = Phrase{"The earliest events are no longer kept, and may have differed too.", "最早的事件已不再保留，其中可能也有差异。"}
	HowLedgersEnd    = Phrase{"The counters at the end", "最终的消息统计"}
	Differs          = Phrase{"differs", "不同"}
	FirstDifference  = Phrase{"first difference", "首个差异"}
	FiguresAtTheTime = Phrase{"At %s: %d sent, %d confirmed, %d processed, %d lost", "%s 时：已发送 %d，已确认 %d，已处理 %d，丢失 %d"}
)

// Sharing, export and import.
var (
	Share        = Phrase{"Share", "分享"}
	ShareThisRun = Phrase{"Share this run", "分享本次运行"}
	ImportExport = Phrase{"Import or export a script", "导入或导出脚本"}
	CloseDialog  = Phrase{"Close", "关闭"}
	ShareLink    = Phrase{"Link", "链接"}
	ShareHelp    = Phrase{
		"The link holds this run's seed and commands, and plays them again in the sandbox. Nothing is uploaded.",
		"链接里带着本次运行的种子和命令，打开后会在沙盒里重放。不会上传任何内容。",
	}
	ShareOpensAt = Phrase{"It opens at %s, the moment on show.", "打开后会停在当前回看的时刻 %s。"}
	TooLongALink = Phrase{"This run is too long for a link. Send its script instead.", "这次运行太长，放不进链接，请改为发送脚本文件。"}
	CopyLink     = Phrase{"Copy", "复制"}
	LinkCopied   = Phrase{"Copied.", "已复制。"}
	CopyByHand   = Phrase{"The browser would not copy it. The link is selected: copy it yourself.", "浏览器不允许自动复制。链接已选中，请手动复制。"}
	ScriptFile   = Phrase{"Script", "脚本"}
	ExportScript = Phrase{"Download the script", "下载脚本"}
	ExportHelp   = Phrase{"The file carries the seed. This command plays it to the same trace hash:", "文件里记录了种子。用下面的命令重放，会得到相同的轨迹哈希："}

	Import        = Phrase{"Import", "导入"}
	ImportFile    = Phrase{"Open a script file", "打开脚本文件"}
	ImportText    = Phrase{"Or paste a script", "或粘贴一段脚本"}
	ImportScript  = Phrase{"Import as a new run", "导入为新的运行"}
	ImportEmpty   = Phrase{"The script has no commands.", "脚本里没有任何命令。"}
	ImportRefused = Phrase{"Nothing was imported. %s", "没有导入任何内容。%s"}

	SameHash  = Phrase{"This run was played again from its commands, and has the same trace hash as the original.", "已按原来的命令重放这次运行，轨迹哈希与原运行一致。"}
	OtherHash = Phrase{
		"This run did not play as the original did: its trace hash is %s, not %s. Its seed or commands must have been edited.",
		"这次重放与原运行不一致：轨迹哈希是 %s，而不是 %s。种子或命令应该被改动过。",
	}
	OtherEngine = Phrase{
		"This run was recorded with version %d of the engine, and version %d plays it differently. The commands are the same, but the outcome may not be.",
		"这次运行是用第 %d 版引擎录制的，当前第 %d 版引擎的重放过程与之不同。命令没有变，但结果可能不一样。",
	}
	EndedEarly = Phrase{"The script did not run to its end: %s", "脚本没有运行完：%s"}

	LinkRefused   = Phrase{"This link cannot be opened. %s", "无法打开这个链接。%s"}
	LinkCutShort  = Phrase{"Its end is missing. Copy the whole link, or ask for the script file.", "链接的末尾缺失了。请复制完整的链接，或请对方发送脚本文件。"}
	LinkAltered   = Phrase{"Some of its characters have changed since it was made. Ask for it again.", "链接生成后有字符被改动了，请让对方重新发送。"}
	LinkStray     = Phrase{"It contains %q, which a share link never does.", "其中含有字符 %q，而分享链接里不会出现这个字符。"}
	LinkTooLong   = Phrase{"A link may have at most %d KiB.", "链接不能超过 %d KiB。"}
	ScriptTooLong = Phrase{"A script may have at most %d MiB.", "脚本不能超过 %d MiB。"}
	UnknownFormat = Phrase{"It is in format %s, and this glasslog reads format %d. A newer one may open it.", "它使用第 %s 版格式，而当前的 glasslog 只支持第 %d 版。请尝试更新的版本。"}
	BadHeader     = Phrase{"A field of its first line is bad or missing: %q.", "第一行中有字段缺失或无效：%q。"}
)

// A panic of the engine.
var (
	CrashTitle = Phrase{"The engine crashed. This is a bug in glasslog, not your mistake.", "引擎崩溃了。这是 glasslog 的缺陷，不是你的操作有误。"}
	CrashHelp  = Phrase{"This script reproduces it. Your progress is kept, and you can still rewind this run.", "下面的脚本可以复现这个问题。你的进度已保留，这次运行也仍然可以回看。"}
	CrashGoOn  = Phrase{"Go on from just before the crash", "从崩溃前继续"}
)
