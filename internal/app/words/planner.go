package words

import (
	"math"
	"strconv"
	"strings"
)

// The planner's fields and their problems.
var (
	Planner        = Phrase{"Topic planner", "Topic 容量规划"}
	PlannerSummary = Phrase{
		"From your rates to partitions, disk and a create command, with every step shown.",
		"根据你的流量算出分区数、磁盘用量和创建命令，每一步都列出来。",
	}
	PlanNeeds       = Phrase{"What you need", "你的需求"}
	PlanAssumptions = Phrase{"Assumptions", "前提假设"}
	PlanPeak        = Phrase{"Peak rate, records/s", "峰值流量（条/秒）"}
	PlanSize        = Phrase{"Record size", "每条消息大小"}
	PlanRetention   = Phrase{"Retention", "保留时间"}
	PlanSpeed       = Phrase{"One consumer, records/s", "单个消费者（条/秒）"}
	PlanAverage     = Phrase{"Average rate, records/s", "平均流量（条/秒）"}
	PlanWriteSpeed  = Phrase{"One partition's writes, records/s", "单分区写入上限（条/秒）"}
	PlanOutage      = Phrase{"Longest consumer outage", "消费者最长停机时间"}
	PlanHeadroom    = Phrase{"Headroom", "余量"}
	AsThePeak       = Phrase{"the peak", "同峰值"}
	IfMeasured      = Phrase{"if measured", "如已实测"}

	NotNumber     = Phrase{"give a number such as 6000 or 0.5.", "请填一个数字，如 6000 或 0.5。"}
	NotWhole      = Phrase{"give a whole number.", "请填一个整数。"}
	NotSize       = Phrase{"give a size such as 500 B, 1 KB or 2 MiB.", "请填一个大小，如 500 B、1 KB 或 2 MiB。"}
	NotDuration   = Phrase{"give one number and its unit, such as 30 min, 12 h or 7 d.", "请填一个数字并带上单位，如 30 分钟、12 小时或 7 天。"}
	OutOfRange    = Phrase{"it must be from %s to %s.", "必须在 %s 到 %s 之间。"}
	AbovePeak     = Phrase{"it cannot be above the peak.", "不能高于峰值。"}
	AboveBrokers  = Phrase{"each replica needs a broker of its own.", "每个副本都需要一个单独的 broker。"}
	NotTopic      = Phrase{"use up to 249 ASCII letters, digits, dots, _ and -, with no - first, and not an internal topic's name.", "最多 249 个字符，只能用 ASCII 字母、数字、点、_ 和 -；不能以 - 开头，也不能与内部 topic 同名。"}
	TooManyNeeded = Phrase{"at this speed it would take over %s partitions.", "按这个处理速度，需要超过 %s 个分区。"}
	FieldProblem  = Phrase{"%s: %s", "%s：%s"}
	MendFirst     = Phrase{"There is no plan until the marked fields are mended.", "请先改正标出的字段，才能给出方案。"}
)

// The plan and its working.
var (
	PlanDisk       = Phrase{"Disk in all", "磁盘总量"}
	PlanBrokerDisk = Phrase{"Disk per broker", "每个 broker 的磁盘"}
	PlanWorking    = Phrase{"The working", "计算过程"}

	StepBare     = Phrase{"One consumer reads each partition, so the peak takes this many at the very least.", "每个分区只能由组内一个消费者读取，所以扛住峰值至少需要这么多分区。"}
	StepBareSlow = Phrase{"A partition takes writes more slowly than a consumer reads them, so its speed sets the least number.", "单个分区的写入比消费者的处理还慢，所以最少的分区数由写入速度决定。"}
	StepPadded   = Phrase{
		"Add headroom, for growth and for catching up. Then round up to a multiple of the %d brokers, so that each leads as many.",
		"加上余量，用来应对增长和追赶积压；再向上取到 broker 数（%d）的整数倍，让每个 broker 当 leader 的分区一样多。",
	}
	StepCatchUp = Phrase{
		"An outage of %s at the peak leaves %s records. A consumer on every partition clears them with what it has to spare.",
		"峰值时停机 %s，会积压 %s 条消息。每个分区各配一个消费者，靠富余的处理能力把它们追平。",
	}
	Never    = Phrase{"never", "永远追不上"}
	StepDisk = Phrase{
		"Disk is rate × size × retention × replicas. Compression lowers it. Retention deletes whole segments, so allow up to 1 GiB more for each of a broker's %s replicas.",
		"磁盘用量 = 流量 × 消息大小 × 保留时间 × 副本数，开启压缩会更少。过期数据按整个日志段删除，所以每个 broker 上的 %s 个副本，每个还要再预留最多 1 GiB。",
	}
	StepGroups = Phrase{
		"Groups of these sizes keep up and share the partitions evenly. Counts such as 12, 24 and 60 give more choice; Kafka itself does not mind a prime.",
		"这些规模的消费者组既跟得上峰值，又能均分分区。12、24、60 这类分区数可选的规模更多；Kafka 本身并不在意分区数是不是质数。",
	}
	RetentionTooShort = Phrase{"Retention is no longer than the outage: records could be deleted before they are read.", "保留时间不长于停机时间：消息可能还没被读到就被删除了。"}
	NoSpare           = Phrase{"With no speed to spare, a backlog never shrinks. Add headroom.", "没有富余的处理能力，积压永远不会减少。请增加余量。"}
	LargeRecords      = Phrase{"Records this large also need a higher max.request.size in the producer.", "消息这么大，还需要调高 producer 的 max.request.size。"}
	PlanCaveat        = Phrase{
		"This assumes evenly spread keys: one hot key is still one partition. Rules such as 4,000 partitions a broker, 10 a disk or a fixed rate a partition are not limits in Kafka. Test throughput and recovery on your own hardware.",
		"以上假设 key 分布均匀：一个热点 key 终究只会落在一个分区里。“每个 broker 4,000 个分区”“每块磁盘 10 个分区”“每个分区固定多少吞吐”都只是经验之谈，并非 Kafka 的限制。请在自己的硬件上实测吞吐和故障恢复。",
	}
	OpenPlan    = Phrase{"Open in the sandbox", "在沙盒中打开"}
	ModelIsPlan = Phrase{
		"The sandbox runs the plan at full size. Brokers: %d. Partitions, each with a consumer: %d. Records a second: %s, of %s. Each consumer is busy %s%% of the time.",
		"沙盒按方案的实际规模运行：%d 个 broker，%d 个分区（各配一个消费者），每秒 %s 条 %s 的消息。每个消费者有 %s%% 的时间在忙。",
	}
	ModelIsScaled = Phrase{
		"The sandbox runs the plan scaled down, to fit a browser. Brokers: %d. Partitions, each with a consumer: %d. Records a second: %s, of %s. As in the plan, each consumer is busy %s%% of the time.",
		"为了能在浏览器里运行，沙盒缩小了方案的规模：%d 个 broker，%d 个分区（各配一个消费者），每秒 %s 条 %s 的消息。与原方案一样，每个消费者有 %s%% 的时间在忙。",
	}
)

// Number words a figure with its thousands marked, and with two decimals at most.
func Number(n float64) string {
	whole, fraction, _ := strings.Cut(strconv.FormatFloat(n, 'f', 2, 64), ".")
	for at := len(whole) - 3; at > 0; at -= 3 {
		whole = whole[:at] + "," + whole[at:]
	}
	return strings.TrimSuffix(whole+"."+strings.TrimRight(fraction, "0"), ".")
}

// DecimalBytes words a size in the units that disks are sold in.
func DecimalBytes(n float64) string {
	units := []string{"B", "KB", "MB", "GB", "TB", "PB"}
	for ; n >= 1000 && len(units) > 1; units = units[1:] {
		n /= 1000
	}
	return Number(n) + " " + units[0]
}

// Span words a length of time in the largest unit that it fills.
func (l Language) Span(seconds float64) string {
	units := timeUnits
	for len(units) > 1 && math.Round(seconds) < units[0].length.Seconds() {
		units = units[1:]
	}
	return l.count(Number(seconds/units[0].length.Seconds()), units[0])
}
