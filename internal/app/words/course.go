package words

import "github.com/glasslog/glasslog/internal/course"

// ChapterOf names a lesson's chapter. The one before the first has no number.
func (l Language) ChapterOf(lesson *course.Lesson) string {
	if lesson.Chapter == 0 {
		return lesson.ChapterTitle[string(l)]
	}
	return l.Say(Chapter, lesson.Chapter, lesson.ChapterTitle[string(l)])
}

// LabelOf says what a lesson is to the course.
func (l Language) LabelOf(lesson *course.Lesson) string {
	switch lesson.Kind {
	case course.Opening:
		return l.Say(Phrase{"Opening", "开篇"})
	case course.OnCall:
		return l.Say(Phrase{"Incident", "故障演练"})
	}
	return l.Say(LessonNumber, lesson.Number)
}

// The home page and progress.
var (
	StartTheCourse  = Phrase{"Start the course", "开始学习"}
	ContinueWith    = Phrase{"Continue: %s", "继续：%s"}
	OpenTheSandbox  = Phrase{"Open the sandbox", "打开沙盒"}
	LiveCluster     = Phrase{"A live cluster", "正在运行的集群"}
	KillTheLeader   = Phrase{"Kill the leader", "杀掉 leader"}
	StartBroker     = Phrase{"Start broker %d", "启动 broker %d"}
	ShowcaseFigures = Phrase{"Sent %d · confirmed %d · lost %d", "已发送 %d · 已确认 %d · 丢失 %d"}
	ShowcaseCaption = Phrase{
		"Running now, in this tab: three brokers each keep a copy of the shop's orders. A dead one is noticed after 3 s here, and after 9 s in Kafka.",
		"此刻就运行在这个页面里：三个 broker 各保存一份商店的订单。这里 3 秒就能发现 broker 宕机，Kafka 默认是 9 秒。",
	}
	DoneOf       = Phrase{"%d of %d done", "已完成 %d/%d"}
	LessonDone   = Phrase{"✓ Done", "✓ 已完成"}
	LessonBegun  = Phrase{"Begun", "进行中"}
	CausesSolved = Phrase{"✓ Causes solved: %d", "✓ 已解决 %d 种原因"}

	YourProgress      = Phrase{"Your progress", "学习进度"}
	ProgressStaysHere = Phrase{
		"It stays in this browser. Export it to keep a copy or to go on elsewhere. An import adds to what is here, and removes nothing.",
		"进度只保存在这个浏览器里。导出后可以留作备份，或换台设备继续。导入只会合并进度，不会删除已有内容。",
	}
	ExportProgress       = Phrase{"Export progress", "导出进度"}
	ImportProgress       = Phrase{"Import progress", "导入进度"}
	ProgressImported     = Phrase{"The file's progress has been added to yours.", "文件里的进度已合并。"}
	ProgressFileForeign  = Phrase{"That is not a progress file. Choose the glasslog-progress.json that you exported. Nothing has changed.", "这不是进度文件，请选择之前导出的 glasslog-progress.json。现有进度未改动。"}
	ProgressFileDamaged  = Phrase{"That progress file is cut short or damaged. Export it again. Nothing has changed.", "进度文件不完整或已损坏，请重新导出。现有进度未改动。"}
	ProgressFileNewer    = Phrase{"That file comes from a newer glasslog. Import it there, or update this one. Nothing has changed.", "这个文件来自更新版本的 glasslog，请升级后再导入。现有进度未改动。"}
	ProgressFileTooLarge = Phrase{"That file is over 1 MiB, too large to be progress. Nothing has changed.", "文件超过 1 MiB，不可能是进度文件。现有进度未改动。"}
	StoredProgressNewer  = Phrase{
		"This browser holds progress from a newer glasslog, which is left as it is. What you do now is not saved: export it from the home page.",
		"浏览器里的进度来自更新版本的 glasslog，已原样保留。这次的进度不会自动保存，请在首页导出。",
	}
	StoredProgressDamaged = Phrase{
		"The progress in this browser could not be read. It has been set aside in local storage, as glasslog.progress.damaged.",
		"浏览器里的进度无法读取，已另存到 local storage 的 glasslog.progress.damaged。",
	}
	ProgressNotSaved = Phrase{
		"This browser's storage is full or switched off, so your progress is not saved. Export it from the home page before you leave.",
		"浏览器存储已满或被禁用，进度无法保存。离开前请在首页导出。",
	}
)

// The lesson's page.
var (
	ScaledHere      = Phrase{"Scaled for this lab", "本实验调整过的参数"}
	CatchingUp      = Phrase{"Replaying the steps before this one…", "正在重放之前的步骤……"}
	NoSuchStep      = Phrase{"This lesson has no step “%s”, so here is its first.", "本课没有“%s”这一步，已回到第一步。"}
	PartsOfLesson   = Phrase{"Parts of this lesson", "本课的各个环节"}
	RedoStep        = Phrase{"Redo this step", "重做这一步"}
	HintOf          = Phrase{"Hint %d of %d", "提示 %d/%d"}
	RevealSolution  = Phrase{"Show a solution", "查看参考答案"}
	PlaySolution    = Phrase{"Play the solution", "播放参考答案"}
	SolutionsRun    = Phrase{"the solution", "参考答案的运行"}
	ResetAnswer     = Phrase{"Reset the script", "还原脚本"}
	RangesVary      = Phrase{"# A range such as 1s..3s takes another value on each seed.", "# 1s..3s 这样的范围，每个种子会取不同的值。"}
	DidNotRun       = Phrase{"Not yet: the script stopped with an error.", "还没通过：脚本出错，没能运行完。"}
	FirstMissed     = Phrase{"Not met: ", "未达成："}
	ExactCheck      = Phrase{"The exact check", "具体的判定条件"}
	Needs           = Phrase{"Needs %s; at the end %s.", "要求 %s；结束时 %s。"}
	FigureWas       = Phrase{"%s was %d", "%s 为 %d"}
	ReplayRun       = Phrase{"Replay this run", "重放这次运行"}
	OpenRun         = Phrase{"Open it in the sandbox", "在沙盒中打开"}
	SkipChallenge   = Phrase{"Skip for now: %s", "先跳过：%s"}
	GoOnInSandbox   = Phrase{"Go on with this cluster in the sandbox", "带着这个集群去沙盒继续"}
	Finished        = Phrase{"✓ Done. That makes %d of %d.", "✓ 本课完成，总进度 %d/%d。"}
	ChallengeIsLeft = Phrase{"Pass the challenge to mark this lesson done", "通过挑战，本课才算完成"}
)

// An incident.
var (
	Alert          = Phrase{"Alert", "告警"}
	Paging         = Phrase{"Something is going wrong in production…", "生产环境正在出状况……"}
	IncidentHow    = Phrase{"You have the alert and a terminal. Find the cause, name it, and repair it. Type help for the commands.", "你手里只有这条告警和一个终端。请找出原因、确认诊断并修复。输入 help 可查看命令。"}
	NameTheCause   = Phrase{"1. Name the cause", "1. 确认原因"}
	Diagnose       = Phrase{"That is the cause", "就是这个原因"}
	WrongCause     = Phrase{"The evidence does not fit that. Look again.", "证据对不上，再查一查。"}
	RightCause     = Phrase{"Yes, that is the cause.", "没错，就是这个原因。"}
	RepairIt       = Phrase{"2. Repair it in the terminal", "2. 在终端里修复"}
	CheckRepair    = Phrase{"Check my repair", "检查修复结果"}
	CheckRepairHow = Phrase{"The check tries a copy of your cluster, so you can go on if it fails.", "检查时会另外克隆一个集群来跑，不影响现场，没通过可以接着修。"}
	NotRepaired    = Phrase{"Not repaired yet.", "还没修好。"}
	RepairedUnseen = Phrase{"The repair holds. Now name the cause.", "修复有效。还差确认原因。"}
	Resolved       = Phrase{"Resolved", "故障已解决"}
	HowItCameAbout = Phrase{"What ran before the alert", "告警之前运行的命令"}
	AnotherCause   = Phrase{"Same alert, another cause", "同样的告警，换一个原因"}
	WaitTenSeconds = Phrase{"Wait 10 s", "等待 10 秒"}
	ClockStands    = Phrase{"%s · time passes only while a command runs", "%s · 只有命令运行时，时间才会前进"}
)

// The last page.
var (
	ServeTitle   = Phrase{"From the lab to a real server", "从实验环境到真正的服务器"}
	ServeSummary = Phrase{
		"The brokers that you have been breaking also run on your own disk and network. Start them, and connect your own Kafka client.",
		"你一路折腾的这些 broker，同样能跑在你自己的磁盘和网络上。把它们启动起来，再连上你自己的 Kafka 客户端。",
	}
	ServeStart = Phrase{"Start three brokers", "启动三个 broker"}
	ServeBuild = Phrase{"You need Go 1.26, make and a clone of the glasslog repository. In the clone, run:", "需要 Go 1.26、make 和一份 glasslog 仓库的克隆。在仓库目录下运行："}
	ServeReady = Phrase{
		"It prints `Ready`, and listens on ports 9092 to 9094. If `make run` is serving this page, stop that first: it has port 9092.",
		"看到 `Ready` 就说明启动好了，监听端口是 9092 到 9094。如果这个页面是用 `make run` 启动的，它已经占用了 9092 端口，请先停掉它。",
	}
	ServeTools    = Phrase{"Use the commands you know", "用你已经熟悉的命令"}
	ServeToolsHow = Phrase{
		"In a second terminal. `glasslog topics` is `kafka-topics.sh`, with the same flags and output, and so are its siblings. The last command prints `hello`.",
		"另开一个终端。`glasslog topics` 就是 `kafka-topics.sh`，参数和输出都一样，其他命令同理。最后一条命令会打印 `hello`。",
	}
	ServeClient    = Phrase{"Connect your own client", "连上你自己的客户端"}
	ServeClientHow = Phrase{
		"Set `bootstrap.servers` to `localhost:9092`, and change nothing else. With kcat, for one:",
		"把 `bootstrap.servers` 设为 `localhost:9092`，其他都不用改。以 kcat 为例：",
	}
	ServeExamples = Phrase{
		"The `examples` folder has whole programs in Go and JavaScript to start from, and `docs/clients.md` lists the tested clients.",
		"`examples` 目录里有完整的 Go 和 JavaScript 程序，可以直接拿来改；测试过的客户端见 `docs/clients.md`。",
	}
	ServeInspect    = Phrase{"Look inside", "看看内部状态"}
	ServeInspectHow = Phrase{
		"Read the leaders, the ISR and your group's lag, as you did in the lessons. The console at `http://localhost:8081/console` shows the same on the stage that you know. Then stop the server with Ctrl+C and start it again: the records are still there.",
		"像课程里那样，查看 leader、ISR 和消费组的积压。也可以打开控制台 `http://localhost:8081/console`，在你熟悉的图上直接看。然后按 Ctrl+C 停掉服务器再启动，消息都还在。",
	}
	ServeDiffers    = Phrase{"What differs from the lab", "和实验环境有什么不同"}
	ServeDurability = Phrase{
		"The lab behaves as Kafka does, losses included. The server starts with `durability=safe`: a write confirmed under `acks=all` survives a power cut on any one machine. Add `--config durability=kafka` for Kafka's behaviour.",
		"实验环境的行为和 Kafka 一致，该丢的数据照样会丢。服务器默认使用 `durability=safe`：`acks=all` 确认过的写入，任何一台机器断电都不会丢。想要 Kafka 的行为，加上 `--config durability=kafka`。",
	}
	ServeOneMachine = Phrase{
		"These three brokers share a process and a disk, so they fail together, and there are no `lab` commands. `docs/server.md` shows a cluster on three machines.",
		"这三个 broker 共用一个进程和一块磁盘，要坏会一起坏，也没有 `lab` 命令可用。三台机器的集群怎么搭，见 `docs/server.md`。",
	}
)
