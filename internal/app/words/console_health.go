//go:build !js

package words

// Danger is a risk in words: its name, its opposite, what it means and what to do, and how to
// name one case of it.
type Danger struct{ Title, Absent, Meaning, Case Phrase }

// The health page.
var (
	NoRisks       = Phrase{"No risk was found", "没有发现风险"}
	RisksFound    = Phrase{"Risks found: %d", "发现 %d 项风险"}
	ChecksPassed  = Phrase{"Checks that pass", "已通过的检查"}
	ChecksSkipped = Phrase{"Could not be checked in full", "未能完整检查"}
	SkippedWhy    = Phrase{"A node did not tell, you lack the right to ask, or there are more groups than the console reads.", "原因可能是节点没有答复、你没有权限，或消费组数量超出了控制台的读取上限。"}
	HappeningNow  = Phrase{"Happening now", "正在发生"}
	AtRisk        = Phrase{"Risk", "风险"}
	MoreCases     = Phrase{"and %s more", "另有 %s 项"}
	LessonOnIt    = Phrase{"Lesson: %s", "相关课程：%s"}
)

// The risks.
var (
	DangerNoQuorum = Danger{
		Phrase{"No controller is active", "没有在任的 controller"},
		Phrase{"A controller is active", "有在任的 controller"},
		Phrase{
			"No leader can be elected and no topic changed. Partitions whose leader is up go on. Bring a majority of the controllers back.",
			"现在无法选举 leader，也无法修改 topic。leader 仍在线的分区照常工作。请让过半数的 controller 恢复运行。",
		},
		Phrase{"%d of %d controllers answer", "%[2]d 个 controller 中有 %[1]d 个响应"},
	}
	DangerBrokerOut = Danger{
		Phrase{"A broker is out of service", "有 broker 不在服务中"},
		Phrase{"Every broker is in service", "所有 broker 都在服务中"},
		Phrase{
			"It does not answer this node, is starting, or has been fenced. Its partitions have one copy less until it is back. Its own log says why.",
			"它没有响应本节点、正在启动，或已被 controller 标为不可用。在它恢复之前，它的分区都少一份副本。原因请看它自己的日志。",
		},
		Phrase{"Broker %d at %s: %s", "Broker %d（%s）：%s"},
	}
	DangerControllerOut = Danger{
		Phrase{"A controller does not answer", "有 controller 没有响应"},
		Phrase{"Every controller answers", "所有 controller 都有响应"},
		Phrase{"The controllers work only while a majority is up, so the next failure may stop all elections.", "controller 必须过半数在线才能工作，再出一次故障就可能无法进行任何选举。"},
		Phrase{"Controller %d at %s: %s", "Controller %d（%s）：%s"},
	}
	DangerOffline = Danger{
		Phrase{"Partitions are offline", "有分区离线"},
		Phrase{"Every partition has a leader", "每个分区都有 leader"},
		Phrase{
			"They have no leader that answers, so nobody can write or read them. Start a broker that was in their ISR. An unclean election would lose records.",
			"它们没有能响应的 leader，既不能写也不能读。请启动一个原先在 ISR 中的 broker。unclean 选举会丢消息。",
		},
		Phrase{"%s, on brokers %s", "%s，副本位于 %s"},
	}
	DangerBelowMinISR = Danger{
		Phrase{"Partitions refuse writes", "有分区拒绝写入"},
		Phrase{"Every ISR is at or above its minimum", "每个 ISR 都不低于下限"},
		Phrase{
			"Fewer replicas are in sync than min.insync.replicas asks for, so every write under acks=all fails until another catches up.",
			"同步中的副本少于 min.insync.replicas，在别的副本追上之前，acks=all 的写入都会失败。",
		},
		Phrase{"%s: ISR %s, minimum %d", "%s：ISR %s，至少需要 %d"},
	}
	DangerUnderReplicated = Danger{
		Phrase{"Partitions are under-replicated", "有分区副本不足"},
		Phrase{"All replicas are in sync", "所有副本都已同步"},
		Phrase{
			"A replica is down or behind, and has left the ISR. These partitions can take fewer further failures than you planned for.",
			"有副本宕机或落后，已离开 ISR。这些分区还能承受的故障比你预想的少。",
		},
		Phrase{"%s: ISR %s of %s", "%s：ISR %s，副本 %s"},
	}
	DangerDiskFull = Danger{
		Phrase{"A disk is full", "有磁盘已满"},
		Phrase{"No disk is full", "没有已满的磁盘"},
		Phrase{
			"Under durability=safe its broker refuses writes, and otherwise it halts when nothing is left. Shorten a topic's retention, delete records or move replicas away.",
			"durability=safe 时这个 broker 会拒绝写入，否则它会在空间耗尽时退出。请缩短 topic 的保留期、删除消息或迁走副本。",
		},
		Phrase{"Broker %d: %s free of %s", "Broker %d：剩余 %s，共 %s"},
	}
	DangerDiskFilling = Danger{
		Phrase{"A disk is filling", "有磁盘快满了"},
		Phrase{"No disk is nearly full", "没有快满的磁盘"},
		Phrase{
			"Less than a tenth of it is left for records. Shorten a topic's retention, move replicas away or add space before writes stop.",
			"可存放消息的空间已不足一成。请在写入停止之前缩短 topic 的保留期、迁走副本或扩容。",
		},
		DangerDiskFull.Case,
	}
	DangerLagPast = Danger{
		Phrase{"Records were deleted before a group read them", "有消息在被消费之前就被删除了"},
		Phrase{"No group has missed deleted records", "没有消费组错过已删除的消息"},
		Phrase{
			"The group's offset lies before the start of the log. Its consumers will go where auto.offset.reset says, which by default skips all that is left as well.",
			"消费组的 offset 已落在日志起点之前。它的 consumer 会跳到 auto.offset.reset 指定的位置，默认情况下连剩下的消息也会跳过。",
		},
		Phrase{"%s in %s, offsets gone: %s", "%s 在 %s 上错过了 %s 个 offset"},
	}
	DangerLagNear = Danger{
		Phrase{"A group's lag is nearing retention", "有消费组的积压接近保留上限"},
		Phrase{"No group's lag is near retention", "没有积压接近保留上限"},
		Phrase{
			"What it has yet to read has used up four fifths of retention.ms or retention.bytes. Retention waits for no reader: speed the group up, or keep records longer.",
			"它还没读的消息已达到 retention.ms 或 retention.bytes 的八成。保留策略不会等待读者：请加快消费，或延长保留期。",
		},
		Phrase{"%s in %s: lag %s", "%s 在 %s 上积压 %s"},
	}
	DangerOneReplica = Danger{
		Phrase{"Topics have only one replica", "有 topic 只有一个副本"},
		Phrase{"Every topic has several replicas", "每个 topic 都有多个副本"},
		Phrase{
			"They are offline whenever that broker is, and their records are lost with its disk. With more brokers, glasslog cluster balance can add replicas.",
			"那个 broker 一停它们就离线，磁盘一坏消息就丢失。如果有更多 broker，可以用 glasslog cluster balance 增加副本。",
		},
		Phrase{"%s", "%s"},
	}
	DangerMinISRAll = Danger{
		Phrase{"The minimum ISR equals the number of replicas", "最小 ISR 等于副本数"},
		Phrase{"No minimum ISR needs every replica", "没有 topic 要求全部副本都在 ISR 中"},
		Phrase{
			"Writes under acks=all stop whenever any one of these replicas is down, even for a restart. Three replicas with min.insync.replicas=2 is the usual choice.",
			"只要有一个副本停机，哪怕只是重启，acks=all 的写入就会中断。通常的做法是三个副本加 min.insync.replicas=2。",
		},
		Phrase{"%s: %d of %d", "%s：%d/%d"},
	}
	DangerUnclean = Danger{
		Phrase{"Unclean elections are allowed", "允许 unclean 选举"},
		Phrase{"Unclean elections are off", "unclean 选举已关闭"},
		Phrase{
			"With unclean.leader.election.enable=true, a replica that lacks confirmed records may lead, and those records are then lost.",
			"unclean.leader.election.enable=true 时，缺少已确认消息的副本也能当选 leader，那些消息会因此丢失。",
		},
		Phrase{"%s", "%s"},
	}
	DangerLeaderSkew = Danger{
		Phrase{"Leaders are unevenly spread", "leader 分布不均"},
		Phrase{"Leaders are evenly spread", "leader 分布均匀"},
		Phrase{
			"One broker leads over twice as many partitions as another, and leaders do most of the work. After a restart a preferred election evens that out; a new broker needs glasslog cluster balance.",
			"有 broker 担任 leader 的分区数超过另一个的两倍，而大部分工作由 leader 承担。重启造成的不均可用首选副本选举恢复；新加入的 broker 则需要运行 glasslog cluster balance。",
		},
		Phrase{"Broker %d leads %s", "Broker %d 是 %s 个分区的 leader"},
	}
	DangerKeySkew = Danger{
		Phrase{"Records are unevenly spread over partitions", "消息在分区间分布不均"},
		Phrase{"No partition is hot", "没有热点分区"},
		Phrase{
			"One partition holds over three times as much as the others do on average. A hot key is the usual cause. Only one consumer can read that partition, so adding more will not help.",
			"有一个分区的消息量超过其余分区平均值的三倍，通常是热点 key 造成的。一个分区只能由一个 consumer 读取，所以增加 consumer 没有用。",
		},
		Phrase{"%s holds %d%% of a topic of %d partitions", "%s 占了 %d%%，该 topic 共 %d 个分区"},
	}
	DangerCleanupPaused = Danger{
		Phrase{"Retention and compaction are paused", "保留策略和日志压实已暂停"},
		Phrase{"Retention and compaction run", "保留策略和日志压实在运行"},
		Phrase{
			"A restore or a recovered quorum pauses them, so that wrong settings delete nothing. Disks fill until you check the topics' settings and remove this default.",
			"恢复备份或重建 quorum 之后会暂停它们，以免错误的配置删掉数据。在你核对 topic 配置并移除这项默认值之前，磁盘会一直增长。",
		},
		Phrase{"%s", "%s"},
	}
)

// Rehearsing.
var (
	RehearseLead = Phrase{
		"The sandbox runs this cluster's shape on the same engine, in your browser. Break it there: nothing reaches the real cluster.",
		"沙盒会在你的浏览器里，用同一个引擎运行一个结构相同的模拟集群。尽管去破坏它，真实集群不受任何影响。",
	}
	OpenInSandbox = Phrase{"Open in the sandbox", "在沙盒中打开"}
	DownloadLab   = Phrase{"Download the script", "下载脚本"}
	NotCarried    = Phrase{"What cannot be carried over", "无法照搬的部分"}
	TheScript     = Phrase{"The script", "脚本"}
	ScriptCut     = Phrase{"Only its beginning is shown.", "这里只显示开头部分。"}
	AlwaysDiffers = Phrase{
		"This copy has no records or secrets. Every broker is up, with its preferred leaders, on a machine of its own. Controllers are separate processes: to lose a node that is both, strike both.",
		"模拟集群不含消息和任何机密。所有 broker 都在线，各占一台机器，分区由首选副本担任 leader。controller 是独立的进程：要模拟身兼两职的节点宕机，请对两者都施加故障。",
	}
	LinkTooLongToRehearse = Phrase{
		"The script does not fit a link, which holds %s. Download it, and import it under Share in the sandbox or give it to glasslog sim. Or rehearse one topic, from its page.",
		"脚本太长，放不进链接（上限 %s）。请下载后在沙盒的“分享”里导入，或交给 glasslog sim 运行。也可以在某个 topic 的页面上只演练它。",
	}
	NoSandbox = Phrase{
		"This binary was built without the course, so it has no sandbox. Download the script, and give it to glasslog sim or import it into any sandbox.",
		"这个程序构建时没有包含课程，因此没有沙盒。请下载脚本，交给 glasslog sim 运行，或导入任意一个沙盒。",
	}
	GapBrokers     = Phrase{"A lab has at most %d brokers, and this cluster has %d. The replicas of the others are spread over the first %[1]d.", "实验最多支持 %d 个 broker，而这个集群有 %d 个。多出的 broker 上的副本已分散到前 %[1]d 个上。"}
	GapIDs         = Phrase{"A lab numbers its brokers from 1. Yours become: %s.", "实验中的 broker 从 1 开始连续编号，对应关系为：%s。"}
	GapControllers = Phrase{"A lab starts with 1 or 3 controllers. This cluster has %d, and the copy has %d.", "实验只能以 1 个或 3 个 controller 启动。这个集群有 %d 个，模拟集群有 %d 个。"}
	GapPartitions  = Phrase{"A rehearsal has at most %d partitions, so these topics are left out: %s. Each can be rehearsed from its own page.", "一次演练最多 %d 个分区，因此略去了这些 topic：%s。可以在各自的页面上单独演练。"}
	GapCutTopic    = Phrase{"A rehearsal has at most %d partitions, so %s has only its first %d.", "一次演练最多 %d 个分区，因此 %s 只保留前 %d 个。"}
	GapUneven      = Phrase{"A new topic's partitions must have equally many replicas. In these topics, all get as many as the one with the fewest: %s.", "新建 topic 的各分区副本数必须相同。这些 topic 统一按副本最少的分区处理：%s。"}
	GapMoving      = Phrase{"These topics are being reassigned, and are copied as they will be afterwards: %s.", "这些 topic 正在迁移，模拟集群按迁移完成后的样子生成：%s。"}
	GapBrokerSetup = Phrase{"No broker has told you its settings, so the lab's own apply, such as durability=kafka.", "没有 broker 向你提供配置，因此使用实验的默认值，例如 durability=kafka。"}
	GapTopicSetup  = Phrase{"The settings of these topics could not be read: %s.", "无法读取这些 topic 的配置：%s。"}
	GapStartUp     = Phrase{"A lab's brokers all start with the same settings. These differ between yours, and have the values of broker %d: %s.", "实验中所有 broker 的启动配置相同。你的 broker 在这些配置上不一致，现采用 broker %d 的值：%s。"}
	GapSettings    = Phrase{"These settings hold free text or name brokers, and are left out: %s.", "这些配置含有自由文本或 broker 编号，已略去：%s。"}
	GapMembers     = Phrase{"A rehearsal starts at most %d consumers, so these groups have fewer members or none: %s.", "一次演练最多启动 %d 个 consumer，因此这些消费组的成员较少或没有：%s。"}
	GapPadded      = Phrase{"A lab's consumer cannot join a group whose name begins or ends with a space, so these have no members: %s.", "实验中的 consumer 无法加入名称首尾带空白的消费组，因此这些消费组没有成员：%s。"}
	GapManyTopics  = Phrase{"A lab's consumer reads one topic, so these groups have separate members for each of theirs: %s.", "实验中的一个 consumer 只读一个 topic，因此这些消费组为每个 topic 各配一批成员：%s。"}
	GapGroups      = Phrase{"These groups are left out, as the console has not read them or they have no topic in the copy: %s.", "这些消费组已略去，因为控制台没有读取它们，或模拟集群中没有它们的 topic：%s。"}
)
