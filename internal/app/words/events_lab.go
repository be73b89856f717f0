package words

import "github.com/glasslog/glasslog/internal/core/event"

var faults = map[event.Fault]Phrase{
	event.Stop:     {"it was told to stop cleanly", "收到正常停机的指令"},
	event.Kill:     {"its process was killed; what it wrote stays in the page cache", "进程被杀掉，已写入的数据仍留在页缓存中"},
	event.PowerCut: {"its power was cut; whatever was not synced to disk is gone", "机器断电，尚未落盘的数据全部丢失"},
	event.Wipe:     {"its process was ended and its disk erased", "进程被终止，磁盘被清空"},
	event.Freeze:   {"its process was frozen; it does nothing until it is started", "进程被冻结，解冻之前不再有任何动作"},
	event.Isolate:  {"it was cut off from the network", "网络被隔离"},
}

var labEvents = map[string][]wording{
	"fault_injected": {{nil, Risk,
		"A fault struck {Who}: {Fault}.",
		"向 {Who} 注入了故障：{Fault}。"}},
	"process_started": {
		{when(func(e event.ProcessStarted) bool { return e.Thawed }), Plain,
			"{Who} was thawed and goes on where it left off.",
			"{Who} 已解冻，从停下的地方继续运行。"},
		{nil, Plain,
			"{Who} started.",
			"{Who} 已启动。"}},
	"process_stopped": {
		{when(func(e event.ProcessStopped) bool { return e.Finished }), Plain,
			"{Who} has done its work.",
			"{Who} 已完成任务。"},
		{nil, Plain,
			"{Who} has stopped cleanly.",
			"{Who} 已正常停止。"}},
	"process_halted": {{nil, Failure,
		"{Who} could not go on: {Error}",
		"{Who} 无法继续运行：{Error}"}},
	"link_held": {{nil, Risk,
		"Whatever {From} sends to {To} is held until the network heals.",
		"{From} 发往 {To} 的请求和响应都会被拦住，直到网络恢复。"}},
	"link_delayed": {{nil, Risk,
		"Whatever {From} sends to {To} is delayed by {DelayMs}.",
		"{From} 发往 {To} 的请求和响应都会延迟 {DelayMs}。"}},
	"healed": {{nil, Plain,
		"The network healed: nothing is isolated, delayed or held any more.",
		"网络已恢复，所有隔离、延迟和拦截均已解除。"}},
}
