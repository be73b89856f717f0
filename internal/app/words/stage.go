package words

import "github.com/glasslog/glasslog/internal/core/view"

// The cluster.
var (
	Stage      = Phrase{"Stage", "集群状态"}
	Cluster    = Phrase{"Cluster", "集群"}
	Controller = Phrase{"Controller", "Controller"}
	Broker     = Phrase{"Broker %v", "Broker %v"}
	LeadsOne   = Phrase{"leads %s", "%s 的 leader"}
	LeadsMany  = Phrase{"leads %d partitions", "%d 个分区的 leader"}
	Leads      = Phrase{"leader ×%d", "leader ×%d"}
	Follows    = Phrase{"follows", "follower"}
	NoReplicas = Phrase{"no replicas", "没有副本"}
	Fenced     = Phrase{"fenced", "暂不可用"}
	Isolated   = Phrase{"isolated", "网络隔离"}
	Consumer   = Phrase{"consumer", "consumer"}
	Since      = Phrase{"%s at %s", "%s（%s）"}
	Held       = Phrase{"held", "已拦住"}
	Reply      = Phrase{"%s reply", "%s 响应"}
)

var states = map[view.State]Phrase{
	view.Running:  {"running", "运行中"},
	view.Starting: {"starting", "启动中"},
	view.Stopping: {"stopping", "停机中"},
	view.Stopped:  {"stopped", "已停机"},
	view.Killed:   {"killed", "被杀掉"},
	view.PowerCut: {"power cut", "已断电"},
	view.Wiped:    {"disk wiped", "磁盘清空"},
	view.Frozen:   {"frozen", "已冻结"},
	view.Halted:   {"halted", "故障退出"},
	view.Finished: {"finished", "已完成"},

	view.Unreachable: {"no answer", "无响应"},
}

// State words whether a process runs.
func (l Language) State(state view.State) string { return l.pick(states[state]) }

// Topics and partitions.
var (
	NoTopics       = Phrase{"No topics yet. Their partitions will appear here.", "还没有 topic。创建之后，分区会显示在这里。"}
	Partitions     = Phrase{"partitions: %d", "%d 个分区"}
	MoreThanShown  = Phrase{"%d more are not drawn; kafka-topics.sh --describe lists them all.", "另有 %d 个未画出，可用 kafka-topics.sh --describe 查看全部。"}
	Empty          = Phrase{"empty", "空"}
	OneRecord      = Phrase{"1 record", "1 条"}
	Records        = Phrase{"%v records", "%v 条"}
	ISRCount       = Phrase{"ISR %d of %d, minimum %d", "ISR %d/%d，至少需要 %d"}
	ShortISR       = Phrase{"ISR %d/%d", "ISR %d/%d"}
	NoLeader       = Phrase{"No leader", "无 leader"}
	LeaderEpoch    = Phrase{"leader epoch %d", "leader epoch %d"}
	Epoch          = Phrase{"epoch %d", "epoch %d"}
	Legend         = Phrase{"dashed: not fully replicated · bar: on disk · ▼ own watermark", "虚线：尚未复制完成 · 横条：已落盘 · ▼ 副本所知的高水位"}
	HighWatermark  = Phrase{"High watermark %d", "高水位 %d"}
	Leader         = Phrase{"Leader", "Leader"}
	StoppedCleanly = Phrase{"Stopped", "已停机"}
	Down           = Phrase{"Down", "宕机"}
	Lost           = Phrase{"lost", "丢失"}
	LostHere       = Phrase{"confirmed, but not on the leader", "已确认，但 leader 上没有"}
	HoldsBack      = Phrase{"holds the watermark back", "高水位在等它"}
	EmptyLog       = Phrase{"no records", "没有消息"}
	NotTold        = Phrase{"its offsets are not known", "offset 未知"}
	Position       = Phrase{"position %d", "消费位置 %d"}
	RecordInFull   = Phrase{"offset %d, epoch %d, key %s, value %s", "offset %d，epoch %d，key %s，value %s"}
	ReplicaInWords = Phrase{"log end %d, high watermark %d, on disk up to %d", "日志末端 %d，高水位 %d，已落盘至 %d"}
)

// The ledger.
var (
	Ledger      = Phrase{"Ledger", "消息统计"}
	Sent        = Phrase{"Sent", "已发送"}
	Confirmed   = Phrase{"Confirmed", "已确认"}
	Pending     = Phrase{"Pending", "等待中"}
	Failed      = Phrase{"Refused", "被拒绝"}
	Unknown     = Phrase{"Unknown", "结果未知"}
	Unavailable = Phrase{"Unavailable", "暂不可读"}
	Processed   = Phrase{"Processed", "已处理"}
	Duplicated  = Phrase{"Duplicated", "重复写入"}
	Reordered   = Phrase{"Reordered", "写入乱序"}
	LostRecords = Phrase{"Lost", "丢失"}
)
