package words

import (
	"github.com/glasslog/glasslog/internal/core/event"
	"github.com/glasslog/glasslog/internal/core/proto"
)

var causes = map[event.Cause]Phrase{
	event.SessionExpired:     {"a broker's session expired", "有 broker 的会话超时"},
	event.Unreachable:        {"a silent broker refused a connection", "有 broker 没有心跳且拒绝连接"},
	event.ControlledShutdown: {"a broker is shutting down cleanly", "有 broker 正常停机"},
	event.UncleanRestart:     {"a broker restarted without a clean shutdown", "有 broker 异常退出后重启"},
	event.BrokerReturned:     {"a broker came back", "有 broker 恢复服务"},
	event.LeaderProposed:     {"the leader asked for it", "leader 提出了请求"},
	event.Requested:          {"an operator asked for it", "运维人员提出了请求"},
	event.PeriodicCheck:      {"the controller's periodic check ran", "controller 执行了定期检查"},
	event.Reassigned:         {"the partition's replicas were reassigned", "分区的副本被重新分配"},
	event.SettingChanged:     {"a setting changed", "配置发生了变化"},
}

var elections = map[event.Election]Phrase{
	event.FromISR:         {"it is the first live replica in the ISR", "它是 ISR 中第一个存活的副本"},
	event.Preferred:       {"it is the preferred replica", "它是首选副本"},
	event.FromELR:         {"the ISR is empty and it is an eligible leader replica (eligible.leader.replicas.version)", "ISR 已空，而它在可当选副本（ELR）之列（eligible.leader.replicas.version）"},
	event.LongestLog:      {"it has the longest of the remaining logs", "剩余副本中它的日志最长"},
	event.LastKnownLeader: {"it was the last known leader", "它是最后一任已知的 leader"},
	event.AnyReplica:      {"it is alive, and unclean.leader.election.enable or an operator allows it", "它还活着，且 unclean.leader.election.enable 或运维人员允许它当选"},
}

func (l Language) resource(r proto.Resource) string {
	switch {
	case r.Type == proto.TopicResource:
		return l.Say(Phrase{"topic %s", "topic %s"}, r.Name)
	case r.Name == "":
		return l.Say(Phrase{"the cluster", "集群"})
	}
	return "broker " + r.Name
}

var controllerEvents = map[string][]wording{
	"controller_elected": {{nil, Plain,
		"Controller {Controller} is the active controller in term {Term}.",
		"controller {Controller} 在任期 {Term} 成为当前的 controller。"}},
	"broker_registered": {
		{when(func(e event.BrokerRegistered) bool { return e.Unclean }), Risk,
			"Broker {Broker} registered without proof of a clean shutdown, so it may have lost data.",
			"Broker {Broker} 已注册，但无法证明上次是正常停机，可能丢过数据。"},
		{nil, Plain,
			"Broker {Broker} registered with the controller.",
			"Broker {Broker} 已向 controller 注册。"}},
	"broker_fenced": {
		{when(func(e event.BrokerFenced) bool { return e.Cause == event.SessionExpired }), Risk,
			"The controller fenced broker {Broker}: no heartbeat for {SessionTimeoutMs} (broker.session.timeout.ms).",
			"controller 将 broker {Broker} 标记为不可用（fenced）：已有 {SessionTimeoutMs}没有收到心跳（broker.session.timeout.ms）。"},
		{when(func(e event.BrokerFenced) bool { return e.Cause == event.Unreachable }), Risk,
			"The controller fenced broker {Broker}: its heartbeat was late, and it refused a connection.",
			"controller 将 broker {Broker} 标记为不可用（fenced）：心跳迟迟未到，连接也被拒绝。"},
		{nil, Plain,
			"The controller fenced broker {Broker}, because {Cause}.",
			"controller 将 broker {Broker} 标记为不可用（fenced），原因：{Cause}。"}},
	"broker_unfenced": {{nil, Plain,
		"Broker {Broker} is in service.",
		"Broker {Broker} 已投入服务。"}},
	"broker_unregistered": {{nil, Plain,
		"Broker {Broker} is no longer registered.",
		"Broker {Broker} 已注销。"}},
	"leader_elected": {
		{when(func(e event.LeaderElected) bool { return e.Rule == event.LastKnownLeader }), Risk,
			"Broker {Leader} leads {Partition} in epoch {Epoch}: no replica is sure to be complete, and {Rule}. That counts as an unclean election, and needs no setting. Any confirmed record that it lacks is lost.",
			"Broker {Leader} 成为 {Partition} 的 leader（epoch {Epoch}）：没有哪个副本能确定是完整的，而{Rule}。这也算 unclean 选举，且不受配置控制；它若缺少已确认的消息，这些消息就丢了。"},
		{when(func(e event.LeaderElected) bool { return e.Rule.Unclean() }), Failure,
			"Broker {Leader} leads {Partition} in epoch {Epoch}: {Rule}. This unclean election can lose confirmed records.",
			"Broker {Leader} 成为 {Partition} 的 leader（epoch {Epoch}）：{Rule}。这是一次 unclean 选举，已确认的消息可能丢失。"},
		{when(func(e event.LeaderElected) bool { return e.Rule == event.Preferred && e.Cause == event.PeriodicCheck }), Plain,
			"Broker {Leader} leads {Partition} in epoch {Epoch}: {Rule}, and auto.leader.rebalance.enable hands the lead back to it.",
			"Broker {Leader} 成为 {Partition} 的 leader（epoch {Epoch}）：{Rule}，auto.leader.rebalance.enable 让它重新担任 leader。"},
		{nil, Plain,
			"Broker {Leader} leads {Partition} in epoch {Epoch}: {Rule}.",
			"Broker {Leader} 成为 {Partition} 的 leader（epoch {Epoch}）：{Rule}。"}},
	"leader_lost": {{nil, Failure,
		"{Partition} has no leader, because {Cause} and no live replica may lead (ISR {ISR}, ELR {ELR}).",
		"{Partition} 没有 leader：{Cause}，存活的副本都没有资格接任（ISR {ISR}，ELR {ELR}）。"}},
	"isr_changed": {
		{when(func(e event.ISRChanged) bool { return len(e.To) < e.MinISR }), Risk,
			"The ISR of {Partition} went from {From} to {To}, because {Cause}. That is below min.insync.replicas={MinISR}; the eligible leader replicas are {ELR}.",
			"{Partition} 的 ISR 由 {From} 变为 {To}，原因：{Cause}。现已低于 min.insync.replicas={MinISR}，可当选副本（ELR）为 {ELR}。"},
		{when(func(e event.ISRChanged) bool { return e.Cause == event.LeaderProposed && len(e.To) > len(e.From) }), Plain,
			"The ISR of {Partition} went from {From} to {To}, because the leader reported that a follower had caught up.",
			"{Partition} 的 ISR 由 {From} 变为 {To}，原因：leader 报告有 follower 已追上。"},
		{when(func(e event.ISRChanged) bool { return e.Cause == event.LeaderProposed && len(e.To) < len(e.From) }), Plain,
			"The ISR of {Partition} went from {From} to {To}, because the leader reported that a follower was not keeping up.",
			"{Partition} 的 ISR 由 {From} 变为 {To}，原因：leader 报告有 follower 跟不上。"},
		{nil, Plain,
			"The ISR of {Partition} went from {From} to {To}, because {Cause}.",
			"{Partition} 的 ISR 由 {From} 变为 {To}，原因：{Cause}。"}},
	"topic_created": {{nil, Plain,
		"Topic {Topic} was created with partition count {Partitions} and replication factor {ReplicationFactor}.",
		"已创建 topic {Topic}：{Partitions} 个分区，副本数为 {ReplicationFactor}。"}},
	"topic_grown": {{nil, Plain,
		"Topic {Topic} grew from {From} to {To} partitions. No stored record moves.",
		"topic {Topic} 的分区数由 {From} 增加到 {To}，已有消息不会迁移。"}},
	"topic_deleted": {{nil, Plain,
		"Topic {Topic} was deleted.",
		"已删除 topic {Topic}。"}},
	"config_changed": {
		{when(func(e event.ConfigChanged) bool { return e.Removed }), Plain,
			"The override of {Name} was removed from {Resource}.",
			"已删除配置项 {Name}（作用范围：{Resource}）。"},
		{nil, Plain,
			"The setting {Name}={Value} now applies to {Resource}.",
			"已设置 {Name}={Value}（作用范围：{Resource}）。"}},
	"voter_replaced": {{nil, Plain,
		"Controller {Controller} has caught up in a new data directory, {Directory}, and votes again.",
		"controller {Controller} 已在新的数据目录 {Directory} 中追上进度，恢复了投票资格。"}},
	"foreign_controller_ignored": {{nil, Risk,
		"Controller {Controller} belongs to another cluster, {Cluster}, so its messages are ignored.",
		"controller {Controller} 属于另一个集群 {Cluster}，它的请求一律忽略。"}},
	"metadata_tail_cut": {{nil, Risk,
		"{Source} found an unfinished write in the metadata log and dropped {Bytes} bytes.",
		"{Source} 发现元数据日志末尾有一次没写完的写入，丢弃了 {Bytes} 字节。"}},
	"request_refused": {{nil, Risk,
		"The controller refused {Request} for {Subject} with {Code}: {Message}",
		"controller 拒绝了针对 {Subject} 的 {Request} 请求（{Code}）：{Message}"}},
}
