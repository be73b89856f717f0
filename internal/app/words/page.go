package words

// The frame and the home page.
var (
	Course       = Phrase{"Course", "课程"}
	Sandbox      = Phrase{"Sandbox", "沙盒"}
	SiteNav      = Phrase{"Site", "站点导航"}
	Headline     = Phrase{"See through Kafka", "把 Kafka 看个通透"}
	Introduction = Phrase{
		"A Kafka-compatible cluster runs in this tab. Predict what it will do, break it, and watch every replica to see whether you were right. Nothing is scripted: all that you see is read from the running brokers.",
		"这个页面里运行着一个兼容 Kafka 的集群。先预测它会怎么做，再亲手制造故障，盯着每个副本看看自己猜得对不对。这里没有预先编排的动画，你看到的一切都来自正在运行的 broker。",
	}
	Chapter        = Phrase{"Chapter %d · %s", "第 %d 章 · %s"}
	LessonNumber   = Phrase{"Lesson %d", "第 %d 课"}
	OnYourOwn      = Phrase{"On your own", "自由探索"}
	SandboxSummary = Phrase{
		"A cluster of your own and a terminal. Paste Kafka's commands, add faults, and see why each decision was made.",
		"一个属于你的集群，外加一个终端。粘贴 Kafka 命令、注入故障，看看集群的每个决定因何而来。",
	}
	NoSuchPage = Phrase{"There is no such page", "没有这个页面"}
)

// The lesson.
var (
	Predict        = Phrase{"Predict", "预测"}
	Act            = Phrase{"Try it", "动手"}
	Explain        = Phrase{"Explain", "解释"}
	Compare        = Phrase{"Compare", "对照"}
	Challenge      = Phrase{"Challenge", "挑战"}
	StepOf         = Phrase{"Step %d of %d", "第 %d 步，共 %d 步"}
	YourPrediction = Phrase{"Your prediction", "你的预测"}
	YouPredicted   = Phrase{"You predicted", "你的预测"}
	WhatHappened   = Phrase{"What happened", "实际结果"}
	YouWereRight   = Phrase{"You were right", "预测正确"}
	YouWereWrong   = Phrase{"Not this time", "与预测不符"}
	Goals          = Phrase{"Goals", "目标"}
	GoalMet        = Phrase{"met", "已达成"}
	GoalOpen       = Phrase{"not met", "未达成"}
	Hint           = Phrase{"Hint", "提示"}
	AnotherHint    = Phrase{"Another hint", "再给点提示"}
	Runs           = Phrase{"Runs", "将执行"}
	Back           = Phrase{"Back", "上一步"}
	Next           = Phrase{"Next: %s", "下一步：%s"}
	StartOver      = Phrase{"Start over", "重新开始"}
	ChooseFirst    = Phrase{"Choose an answer to go on.", "选一个答案才能继续。"}
	MeetGoalsFirst = Phrase{"Meet the goals to go on.", "达成目标后才能继续。"}
	CompareFirst   = Phrase{"Play both runs to go on.", "运行对照实验后才能继续。"}
	PlayBoth       = Phrase{"Play both runs", "运行对照实验"}
	OneChange      = Phrase{"Same commands, same random timings, one change:", "命令相同，随机时序也相同，只改一处："}
	WholeScript    = Phrase{"The whole script", "完整脚本"}
	PickAColumn    = Phrase{"Choose a column to see that run's cluster.", "点击列标题，可查看对应那次运行的集群状态。"}
	YourAnswer     = Phrase{"Your script", "你的脚本"}
	CheckAnswer    = Phrase{"Run and check", "运行并检查"}
	AroundAnswer   = Phrase{"What runs before and after it", "在它前后运行的命令"}
	YourScriptHere = Phrase{"# your script", "# 你的脚本"}
	ShowSolution   = Phrase{"A solution", "参考答案"}
	Passed         = Phrase{"Passed in %d runs, each with different random timings.", "通过！换了 %d 个随机种子各跑一遍，都达成了目标。"}
	NotPassed      = Phrase{"Not yet: your script fails with random seed %d.", "还没通过：随机种子为 %d 时，你的脚本没有达成目标。"}
	InProduction   = Phrase{"In production", "在生产环境中"}
	NextLesson     = Phrase{"Next lesson: %s", "下一课：%s"}
	AllLessons     = Phrase{"All lessons", "全部课程"}
	Showing        = Phrase{"On the stage: %s", "当前展示：%s"}
	YourAnswersRun = Phrase{"the run of your script", "你的脚本的运行结果"}
	ARunApart      = Phrase{"a separate run", "另一次运行"}
	BackToYourRun  = Phrase{"Back to the lesson's run", "回到本课的运行"}
)

// The inspectors.
var (
	Seed         = Phrase{"Seed", "种子"}
	TraceHash    = Phrase{"Trace", "轨迹哈希"}
	Why          = Phrase{"Why", "原因"}
	NoEvents     = Phrase{"Each decision of the cluster appears here, with its cause.", "集群的每个决定及其原因都会列在这里。"}
	Terminal     = Phrase{"Terminal", "终端"}
	Enlarge      = Phrase{"Enlarge", "展开"}
	Shrink       = Phrase{"Shrink", "收起"}
	Command      = Phrase{"Command", "命令"}
	RunCommand   = Phrase{"Run", "运行"}
	Stopped      = Phrase{"Stopped.", "已停止。"}
	Skipped      = Phrase{"Commands after it that did not run: %d.", "其后的 %d 条命令没有运行。"}
	OutputCut    = Phrase{"[the first %d bytes are not shown]", "[已省略开头的 %d 字节]"}
	ExpectFailed = Phrase{"Expected %s, but %s.", "条件 %s 不成立：%s"}
	NothingRan   = Phrase{"%v\nNone of these commands ran.", "%v\n以上命令均未运行。"}
	Crashed      = Phrase{
		"The engine crashed, which is a bug in glasslog: %s\nThis run cannot go on. With the same seed, this script reproduces it:\n%s",
		"引擎崩溃了，这是 glasslog 的缺陷：%s\n本次运行无法继续。用相同的种子执行以下脚本即可复现：\n%s",
	}
)
