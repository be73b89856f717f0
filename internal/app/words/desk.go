package words

// The terminal.
var (
	TerminalKeys = Phrase{
		"Paste Kafka's commands as a tutorial prints them, or type help. Tab completes, Enter runs, Shift+Enter adds a line, ↑ and ↓ recall, Esc stops.",
		"教程里的 Kafka 命令可以原样粘贴，也可以输入 help。Tab 补全，Enter 运行，Shift+Enter 换行，↑ ↓ 翻历史，Esc 停止。",
	}
	PromptHint  = Phrase{"A command, or help. Tab completes.", "输入命令或 help，按 Tab 补全。"}
	AllCommands = Phrase{"All commands and flags", "全部命令与选项"}
	Choices     = Phrase{"%d choices. Type on, or Tab to one:", "%d 个候选，可继续输入或按 Tab 选择："}
	SomeChoices = Phrase{"%d of %d choices. Type on, or Tab to one:", "共 %[2]d 个候选，显示前 %[1]d 个，可继续输入或按 Tab 选择："}
)

// The Settings inspector.
var (
	Settings       = Phrase{"Settings", "配置"}
	SettingsOf     = Phrase{"Settings of", "查看对象"}
	WholeCluster   = Phrase{"The cluster", "整个集群"}
	OneBroker      = Phrase{"Broker %s", "Broker %s"}
	OneTopic       = Phrase{"Topic %s", "Topic %s"}
	SearchSettings = Phrase{"Search names and help", "搜索名称或说明"}
	NoSuchSetting  = Phrase{"No setting matches. The reference also has those of producers and consumers.", "没有匹配的配置。生产者和消费者的配置请查阅参考手册。"}
	FromTopic      = Phrase{"set on this topic", "在此 topic 上设置"}
	FromBroker     = Phrase{"set on this broker", "在此 broker 上设置"}
	FromCluster    = Phrase{"set for the cluster", "在集群上设置"}
	FromStart      = Phrase{"set at start-up", "启动时设置"}
	FromDefault    = Phrase{"default", "默认值"}
	DefaultIs      = Phrase{"Default: %s.", "默认值：%s。"}
	NoValue        = Phrase{"not set", "未设置"}
	ChangeSetting  = Phrase{"Change", "修改"}
	ApplySetting   = Phrase{"Apply", "应用"}
	CancelSetting  = Phrase{"Cancel", "取消"}
	UnsetSetting   = Phrase{"Unset", "取消设置"}
	OnlyAtStart    = Phrase{"Set only as a cluster starts, with lab cluster --config.", "只能在集群启动时通过 lab cluster --config 设置。"}
	OnlyForCluster = Phrase{"All brokers must agree on it: change it for the cluster.", "所有 broker 必须一致，请在整个集群上修改。"}
	LatestSettings = Phrase{"These are the values at the end of the run, not at the moment on show.", "这里显示的是本次运行最新的配置，而不是当前回看时刻的配置。"}
)

// The sandbox's guide.
var (
	SandboxIntro = Phrase{
		"Every button runs a command, which the terminal shows. The same seed and commands always give the same run.",
		"每个按钮都会执行一条命令，并显示在终端里。种子和命令相同，运行结果就一定相同。",
	}
	FirstSteps      = Phrase{"First steps", "入门几步"}
	Presets         = Phrase{"Presets", "预设场景"}
	PresetsHelp     = Phrase{"Each is a lab script, and replaces this run. Then press Play.", "每个场景都是一段 lab 脚本，会替换当前的运行。载入后点击播放即可。"}
	NewCluster      = Phrase{"A new cluster", "新建集群"}
	StartCluster    = Phrase{"Replace this run", "替换当前运行"}
	BrokerCount     = Phrase{"Brokers", "Broker 数"}
	ControllerCount = Phrase{"Controllers", "控制器数"}
	FormSettings    = Phrase{"Settings: KEY=VALUE, one a line", "配置：每行一条 KEY=VALUE"}
	NewTopic        = Phrase{"A topic", "新建 topic"}
	NewProducer     = Phrase{"A producer", "启动生产者"}
	NewGroup        = Phrase{"A consumer group", "启动消费者组"}
	FormCreate      = Phrase{"Create", "创建"}
	FormStart       = Phrase{"Start and play", "启动并播放"}
	FormName        = Phrase{"Name", "名称"}
	FormTopic       = Phrase{"Topic", "Topic"}
	FormPartitions  = Phrase{"Partitions", "分区数"}
	FormReplicas    = Phrase{"Replicas", "副本数"}
	FormRate        = Phrase{"Records a second", "每秒消息数"}
	FormKeys        = Phrase{"Different keys", "不同 key 的个数"}
	FormMembers     = Phrase{"Members", "成员数"}
	FormWork        = Phrase{"Work per record", "每条处理耗时"}
	FormMissing     = Phrase{"Fill in “%s”.", "请填写“%s”。"}
)

// The reference and its calculator.
var (
	Reference       = Phrase{"Reference", "参考"}
	Calculator      = Phrase{"Which partition?", "key 会进哪个分区？"}
	CalculatorIntro = Phrase{
		"A producer hashes a key's UTF-8 bytes with murmur2, drops the sign bit, and takes the remainder by the number of partitions. Add partitions and many keys move, while their old records stay where they were: a key's order then no longer holds. This page runs the producer's own code.",
		"生产者用 murmur2 对 key 的 UTF-8 字节求哈希，去掉符号位，再对分区数取余。分区一增加，许多 key 就会换到别的分区，而旧消息仍留在原处，同一个 key 的顺序也就无法保证了。本页运行的正是生产者自己的代码。",
	}
	CalculatorKeys   = Phrase{"Keys, one a line. Spaces count.", "key，每行一个（空格也算）"}
	PartitionsBefore = Phrase{"Partitions before", "原分区数"}
	PartitionsAfter  = Phrase{"Partitions after", "新分区数"}
	KeyColumn        = Phrase{"Key", "Key"}
	WithPartitions   = Phrase{"Of %d", "%d 个分区时"}
	KeyFate          = Phrase{"Result", "结果"}
	KeyMoves         = Phrase{"moves", "换分区"}
	KeyStays         = Phrase{"stays", "不变"}
	KeysMove         = Phrase{"%d of %d keys move. Of all possible keys, about %d%% would.", "%[2]d 个 key 中有 %[1]d 个会换分区。就所有可能的 key 而言，这一比例约为 %[3]d%%。"}
	BadPartitions    = Phrase{"A number of partitions must be a whole number from 1 to %d.", "分区数必须是 1 到 %d 之间的整数。"}
	TooManyKeys      = Phrase{"At most %d keys.", "最多 %d 个 key。"}
)
