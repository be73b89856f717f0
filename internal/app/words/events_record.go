package words

import (
	"github.com/glasslog/glasslog/internal/core/event"
	"github.com/glasslog/glasslog/internal/core/view"
)

func did(act view.Act) func(event.Event) bool {
	return when(func(s view.Step) bool { return s.Act == act })
}

func didAgain(act view.Act) func(event.Event) bool {
	return when(func(s view.Step) bool { return s.Act == act && s.Times > 1 })
}

func confirmedWith(acks string) func(event.Event) bool {
	return when(func(s view.Step) bool { return s.Act == view.Confirmed && s.Acks == acks })
}

func foundTo(fate view.Fate) func(event.Event) bool {
	return when(func(s view.Step) bool { return s.Fate == fate })
}

// uncounted is for a finding that is still growing at the moment on show.
var uncounted = when(func(f view.Finding) bool { return f.Count == 0 })

// recordEvents words the ledger's findings, and the steps of one record.
var recordEvents = map[string][]wording{
	"records_lost": {
		{uncounted, Failure,
			"Confirmed records of {Partition} are lost: its leader, broker {Leader}, does not have them.",
			"{Partition} 有已确认的消息丢失了：它的 leader（broker {Leader}）上没有这些消息。"},
		{nil, Failure,
			"Confirmed records of {Partition} are lost, {Count} in all: its leader, broker {Leader}, does not have them.",
			"{Partition} 有 {Count} 条已确认的消息丢失了：它的 leader（broker {Leader}）上没有这些消息。"}},
	"records_duplicated": {
		{uncounted, Risk,
			"{Partition} holds second copies of records.",
			"{Partition} 中有消息被重复写入。"},
		{nil, Risk,
			"{Partition} holds second copies of records, {Count} in all.",
			"{Partition} 中有 {Count} 条消息被重复写入。"}},
	"records_repeated": {
		{uncounted, Risk,
			"{Who} is handling records of {Partition} that were handled before.",
			"{Who} 正在重复处理 {Partition} 中已处理过的消息。"},
		{nil, Risk,
			"{Who} handled records of {Partition} that had been handled before, {Count} in all.",
			"{Who} 重复处理了 {Partition} 中 {Count} 条已处理过的消息。"}},
	"records_skipped": {
		{when(func(f view.Finding) bool { return f.Group == "" }), Risk,
			"{Who} moved past records of {Partition} that it had not handled.",
			"{Who} 越过了 {Partition} 中它还没处理的消息。"},
		{uncounted, Risk,
			"Group {Group} moved past records of {Partition} that it had not handled.",
			"消费组 {Group} 越过了 {Partition} 中它还没处理的消息。"},
		{nil, Risk,
			"Group {Group} moved past records of {Partition} that it had not handled, {Count} in all.",
			"消费组 {Group} 越过了 {Partition} 中 {Count} 条它还没处理的消息。"}},
	"record_step": {
		{didAgain(view.Handed), Risk,
			"The application {Who} sent it once more. To a producer that is a new record, which enable.idempotence does not cover.",
			"应用 {Who} 又发送了一次。对 producer 来说这是一条新消息，enable.idempotence 管不到。"},
		{did(view.Handed), Plain,
			"The application {Who} gave it to its producer.",
			"应用 {Who} 把它交给了 producer。"},
		{didAgain(view.Shipped), Risk,
			"{Who} retried: attempt {Times} went to broker {Broker}.",
			"{Who} 重试：第 {Times} 次尝试发往 broker {Broker}。"},
		{did(view.Shipped), Plain,
			"{Who} sent it to broker {Broker} for {Partition}, with acks={Acks}.",
			"{Who} 以 acks={Acks} 把它发往 broker {Broker} 上的 {Partition}。"},
		{didAgain(view.Appended), Risk,
			"Broker {Broker}, the leader in epoch {Epoch}, stored it again, at offset {Offset} of {Partition}.",
			"Leader（broker {Broker}，epoch {Epoch}）又把它写了一遍，位于 {Partition} 的 offset {Offset}。"},
		{did(view.Appended), Plain,
			"Broker {Broker}, the leader in epoch {Epoch}, stored it at offset {Offset} of {Partition}.",
			"Leader（broker {Broker}，epoch {Epoch}）把它写入 {Partition} 的 offset {Offset}。"},
		{did(view.Copied), Plain,
			"Broker {Broker} fetched its copy of offset {Offset}.",
			"Broker {Broker} 拉取到了 offset {Offset} 的副本。"},
		{confirmedWith("1"), Plain,
			"{Who} was told that it is stored: acks=1 waits for no follower. The brokers that had it then: {Holders}.",
			"{Who} 收到了写入成功的确认：acks=1 不等任何 follower。此时存有它的 broker：{Holders}。"},
		{confirmedWith("all"), Plain,
			"{Who} was told that it is stored: acks=all waits for the ISR. The brokers that had it then: {Holders}.",
			"{Who} 收到了写入成功的确认：acks=all 会等 ISR 中的副本。此时存有它的 broker：{Holders}。"},
		{did(view.Confirmed), Plain,
			"Its producer was told that it is stored at offset {Offset}.",
			"它的 producer 收到了确认：已写入 offset {Offset}。"},
		{did(view.Refused), Risk,
			"{Who} was told that it is not stored.",
			"{Who} 得知它没有写入。"},
		{when(func(s view.Step) bool { return s.Act == view.InDoubt && s.Acks == "0" }), Plain,
			"With acks=0, {Who} waits for no answer, and never learns whether it is stored.",
			"由于 acks=0，{Who} 不等待响应，也就无从得知它是否已写入。"},
		{did(view.InDoubt), Risk,
			"{Who} gave up, without learning whether it is stored.",
			"{Who} 放弃了发送，无从得知它是否已写入。"},
		{when(func(s view.Step) bool { return s.Uncommitted }), Risk,
			"{Who} read offset {Offset} again, as the committed offset of group {Group} was not past it.",
			"消费组 {Group} 已提交的 offset 还没越过它，于是 {Who} 又读了一遍 offset {Offset}。"},
		{did(view.Read), Plain,
			"{Who} read it at offset {Offset}.",
			"{Who} 在 offset {Offset} 读到了它。"},
		{didAgain(view.Handled), Risk,
			"{Who} handled it again (offset {Offset}). That makes {Times} times.",
			"{Who} 又处理了它（offset {Offset}），这已是第 {Times} 次。"},
		{did(view.Handled), Plain,
			"{Who} handled it (offset {Offset}).",
			"{Who} 处理了它（offset {Offset}）。"},
		{when(func(s view.Step) bool { return s.Act == view.Committed && s.Outside }), Plain,
			"A client outside group {Group} set the group's offset to {To}, which is past the record.",
			"一个组外的客户端把消费组 {Group} 的 offset 设为 {To}，越过了它。"},
		{did(view.Committed), Plain,
			"Group {Group} committed offset {To}, which is past the record.",
			"消费组 {Group} 提交了 offset {To}，越过了它。"},
		{when(func(s view.Step) bool { return s.Act == view.Rewound && s.Outside }), Risk,
			"A client outside group {Group} set the group's offset back to {To}.",
			"一个组外的客户端把消费组 {Group} 的 offset 退回到 {To}。"},
		{did(view.Rewound), Risk,
			"Group {Group} committed offset {To}, which takes back an earlier commit past it.",
			"消费组 {Group} 提交了 offset {To}，之前越过它的那次提交因此作废。"},
		{did(view.Truncated), Risk,
			"Broker {Broker} cut its copy at offset {Offset}, to match its leader.",
			"Broker {Broker} 为了与 leader 一致，截掉了 offset {Offset} 上的副本。"},
		{did(view.Erased), Risk,
			"Broker {Broker} had it only in the page cache, so that copy is gone. An earlier sync would have saved it (flush.messages).",
			"Broker {Broker} 上的副本还只在页缓存里，随断电丢失。如果先落了盘就不会丢（flush.messages）。"},
		{did(view.Destroyed), Risk,
			"The copy on broker {Broker} went with its disk.",
			"Broker {Broker} 上的副本随磁盘一起被清空。"},
		{did(view.Deleted), Plain,
			"Broker {Broker} deleted its copy at offset {Offset}.",
			"Broker {Broker} 删除了 offset {Offset} 上的副本。"},
		{foundTo(view.Lost), Failure,
			"It is lost: it was confirmed, and the leader of {Partition}, broker {Broker}, does not have it.",
			"它丢失了：写入已经确认，{Partition} 的 leader（broker {Broker}）上却没有它。"},
		{foundTo(view.Duplicated), Risk,
			"It is duplicated: offset {Offset} of {Partition} is a second copy.",
			"它重复了：{Partition} 的 offset {Offset} 是第二份。"},
		{when(func(s view.Step) bool { return s.Group == "" }), Risk,
			"{Who} is past it without having handled it, and will not read it again.",
			"{Who} 没有处理它就越了过去，也不会再读到它。"},
		{nil, Risk,
			"Group {Group} is past it without having handled it, and will not read it again.",
			"消费组 {Group} 没有处理它就越了过去，也不会再读到它。"}},
}
