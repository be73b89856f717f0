package words

// The terminal.
var (
	TerminalKeys = Phrase{
		"Paste Kafka's commands as a tutorial prints them, or type help. Tab completes, Enter runs, Shift+Enter adds a line, ↑ and ↓ recall, Esc stops.",
		"教程里的 Kafka 命令可以原样粘贴，也可以输入 help。Tab 补全，Enter 运行，Shift+Enter 换行，↑ ↓ 翻历史，Esc 停止。",
	}
	PromptHint   = Phrase{"A command, or help. Tab completes.", "输入命令或 help，按 Tab 补全。"}
	RecordHint   = Phrase{"Each line becomes a record. Esc ends the producer.", "每一行都会成为一条消息，按 Esc 退出生产者。"}
	RecordPrompt = Phrase{"Record", "消息"}
	SendRecord   = Phrase{"Send", "发送"}
	EndProducer  = Phrase{"End", "退出"}
	CommandHelp  = Phrase{"Help", "帮助"}
	Choices      = Phrase{"%d choices. Type on, or press Tab and pick with the arrows.", "%d 个候选。可继续输入，或按 Tab 后用方向键选择。"}
	SomeChoices  = Phrase{"The first %d of %d choices. Type on to narrow them.", "共 %[2]d 个候选，只显示前 %[1]d 个。继续输入可缩小范围。"}
)
