package words

// The sandbox's guide.
var (
	SandboxIntro = Phrase{
		"Every button runs commands, which the terminal shows. The same seed and commands always give the same run.",
		"每个按钮执行的命令都会显示在终端里。种子和命令相同，运行结果就一定相同。",
	}
	BadSeed = Phrase{"The seed %q is not a whole number from 0 to 18446744073709551615.", "种子 %q 无效：必须是 0 到 18446744073709551615 之间的整数。"}

	Presets       = Phrase{"Start from a preset", "从预设场景开始"}
	FirstSteps    = Phrase{"Or take it a step at a time", "或者一步一步来"}
	CreateATopic  = Phrase{"Create a topic", "创建 topic"}
	WriteRecords  = Phrase{"Write ten records", "写入十条消息"}
	ReadRecords   = Phrase{"Read them", "读取消息"}
	KillABroker   = Phrase{"Kill broker 1", "杀掉 broker 1"}
	StartABroker  = Phrase{"Start broker 1", "启动 broker 1"}
	DescribeTopic = Phrase{"Describe the topic", "查看 topic 详情"}

	BuildYourOwn    = Phrase{"Build your own", "自己搭建"}
	NewCluster      = Phrase{"A new cluster", "新建集群"}
	NewTopic        = Phrase{"Add a topic", "添加 topic"}
	NewProducer     = Phrase{"Add a producer", "添加生产者"}
	NewGroup        = Phrase{"Add consumers", "添加消费者"}
	StartCluster    = Phrase{"Start a new run", "开始新的运行"}
	FormCreate      = Phrase{"Create", "创建"}
	FormStart       = Phrase{"Start and play", "启动并播放"}
	BrokerCount     = Phrase{"Brokers", "Broker 数"}
	ControllerCount = Phrase{"Controllers", "Controller 数"}
	FormDurability  = Phrase{"Durability", "持久性"}
	FormSettings    = Phrase{"Settings, if any: KEY=VALUE, one a line", "配置（可选）：每行一条 KEY=VALUE"}
	FormName        = Phrase{"Name", "名称"}
	FormTopic       = Phrase{"Topic", "Topic"}
	FormGroup       = Phrase{"Group", "消费者组"}
	FormPartitions  = Phrase{"Partitions", "分区数"}
	FormReplicas    = Phrase{"Replicas", "副本数"}
	FormRate        = Phrase{"Records a second", "每秒消息数"}
	FormKeys        = Phrase{"Different keys", "key 的个数"}
	FormMembers     = Phrase{"Members", "成员数"}
	FormWork        = Phrase{"Work per record", "每条处理耗时"}
	FormMissing     = Phrase{"Fill in “%s”.", "请填写“%s”。"}
)

// PresetNames has each preset's title and what there is to see in it, by its id.
var PresetNames = map[string][2]Phrase{
	"quiet":        {{"A quiet cluster", "安静的集群"}, {"Three partitions, a few records", "三个分区，少量消息"}},
	"traffic":      {{"Steady traffic", "持续的流量"}, {"A group of two keeps up", "两个成员的消费者组"}},
	"lag":          {{"A slow consumer", "慢消费者"}, {"Its lag keeps growing", "积压不断增长"}},
	"failover":     {{"A broker dies", "broker 宕机"}, {"Leaders move, ISRs shrink", "leader 切换，ISR 缩小"}},
	"transactions": {{"Transactions", "事务"}, {"Committed, aborted and open", "已提交、已中止、未结束"}},
	"compaction":   {{"Compaction", "压实"}, {"Gaps and a tombstone", "offset 空洞与墓碑"}},
	"sixty":        {{"60 partitions", "60 个分区"}, {"On nine brokers", "分布在九个 broker 上"}},
	"million":      {{"A million records", "一百万条消息"}, {"Takes a moment to write", "写入需要稍等片刻"}},
}
