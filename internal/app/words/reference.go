package words

import "github.com/glasslog/glasslog/internal/reference"

// ReferencePage names a section of the reference or, given none, the whole.
func ReferencePage(section reference.Section) (title, summary Phrase) {
	switch section {
	case reference.Settings:
		return Settings, SettingsSummary
	case reference.Errors:
		return ErrorCodes, ErrorsSummary
	case reference.Commands:
		return AllCommands, CommandsSummary
	case reference.Glossary:
		return Glossary, GlossarySummary
	case reference.Calculator:
		return Calculator, CalculatorSummary
	}
	return Reference, ReferenceSummary
}

// The reference.
var (
	Reference        = Phrase{"Reference", "参考"}
	ReferenceSummary = Phrase{
		"Every setting, error and command, listed from the engine's own tables, and the terms that the course uses.",
		"每一项配置、错误和命令都直接取自引擎自己的定义，另附课程用到的术语。",
	}
	SettingsSummary = Phrase{
		"Names and defaults are Kafka 4.1's, unless an entry says otherwise. A topic's own value wins, then the broker's, the cluster's, the one given at start-up, and last the default.",
		"除非另有说明，名称和默认值都与 Kafka 4.1 一致。优先级从高到低依次是：topic 上的值、broker 上的值、集群级的值、启动时给定的值、默认值。",
	}
	ErrorCodes      = Phrase{"Errors", "错误"}
	ErrorsSummary   = Phrase{"Kafka's error codes: what each means, and what to do about the common ones.", "Kafka 的错误码：各自的含义，以及常见错误的处理办法。"}
	AllCommands     = Phrase{"Commands", "命令"}
	CommandsSummary = Phrase{
		"All that the terminal takes. Kafka's commands need no --bootstrap-server here. The lab's own start clients, cause faults and move time; in them WHO, FROM and TO are a broker's id, controller or a client's name.",
		"终端支持的全部命令。Kafka 的命令在这里不必带 --bootstrap-server。lab 命令用来启动客户端、注入故障和推进时间，其中的 WHO、FROM、TO 是 broker 的 id、controller 或客户端的名称。",
	}
	Glossary        = Phrase{"Glossary", "术语表"}
	GlossarySummary = Phrase{"The terms that Kafka and this course use, each in a sentence or two.", "Kafka 和本课程用到的术语，每个都用一两句话讲清楚。"}
	SearchReference = Phrase{"Search", "搜索"}
	SearchExamples  = Phrase{"min insync, rebalance, --from-beginning…", "min insync、rebalance、--from-beginning…"}
	EntriesFound    = Phrase{"Entries: %d", "共 %d 条"}
	FoundElsewhere  = Phrase{"In other sections:", "其他部分的结果："}
	NoSuchEntry     = Phrase{"This page has no entry named %q.", "本页没有名为 %q 的条目。"}
	LoadingBook     = Phrase{"Loading…", "正在加载…"}
	BookMissing     = Phrase{"The reference could not be loaded (%v). Reload the page to try again.", "参考内容加载失败（%v），请刷新页面重试。"}
	SeeAlso         = Phrase{"See also:", "另见："}
	FlagCount       = Phrase{"Flags (%d)", "选项（%d 个）"}
	TryInSandbox    = Phrase{"Run this in the sandbox", "在沙盒中运行"}
)

// The key-to-partition calculator.
var (
	Calculator        = Phrase{"Key to partition", "key 分区计算器"}
	CalculatorSummary = Phrase{
		"Which partition a key goes to, and which keys move when partitions are added. This runs the producer's own code.",
		"算出一个 key 会进哪个分区，以及增加分区后哪些 key 会换分区。这里运行的正是生产者自己的代码。",
	}
	CalculatorMethod = Phrase{
		"A producer hashes the key's UTF-8 bytes with murmur2, drops the sign bit, and takes the remainder by the number of partitions. A key that moves leaves its old records behind, so a consumer may see its new records first.",
		"生产者用 murmur2 对 key 的 UTF-8 字节求哈希，去掉符号位，再对分区数取余。key 换了分区之后，旧消息仍留在原处，消费者就可能先看到它的新消息。",
	}
	CalculatorKeys   = Phrase{"Keys, one a line. Spaces are part of a key.", "key，每行一个（空格也是 key 的一部分）"}
	PartitionsBefore = Phrase{"Partitions before", "原分区数"}
	PartitionsAfter  = Phrase{"Partitions after", "新分区数"}
	KeyColumn        = Phrase{"Key", "Key"}
	HashColumn       = Phrase{"Hash", "哈希值"}
	WithPartitions   = Phrase{"With %d", "%d 分区"}
	KeyFate          = Phrase{"Result", "结果"}
	KeyMoves         = Phrase{"moves", "换分区"}
	KeyStays         = Phrase{"stays", "不变"}
	KeysMove         = Phrase{"Keys that move: %d of %d. Of all possible keys, %s%% would.", "%[2]d 个 key 中有 %[1]d 个会换分区。就所有可能的 key 而言，这一比例是 %[3]s%%。"}
	CannotShrink     = Phrase{"Kafka cannot remove partitions: fewer means a new topic.", "Kafka 不能减少分区，要想变少只能新建 topic。"}
	BadPartitions    = Phrase{"A number of partitions must be a whole number from 1 to %d.", "分区数必须是 1 到 %d 之间的整数。"}
	TooManyKeys      = Phrase{"The calculator takes at most %d keys, in %d KiB.", "最多只能计算 %d 个 key，总长不超过 %d KiB。"}
)
