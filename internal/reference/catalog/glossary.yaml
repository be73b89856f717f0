# The glossary, in the order of the page. A name is the term's anchor, and a title has both languages.
- name: acknowledgement
  title: [Acknowledgement, 确认（ack）]
  en: The leader's word to a producer that a write is stored. With acks=1 it means that the leader has it; with acks=all, that every in-sync replica has it. By default neither means that it is on disk.
  zh: leader 告诉生产者“写入已保存”的答复。acks=1 表示 leader 已收到；acks=all 表示所有同步副本都已收到。默认情况下，两者都不代表已经落盘。
  see: [acks, isr, page-cache]
- name: assignor
  title: [Assignor, 分配策略（assignor）]
  en: The rule by which a group shares its partitions among its members. It decides how many of them change hands in a rebalance.
  zh: 消费者组把分区分给各个成员的规则。它决定了一次 rebalance 会有多少分区易主。
  see: [partition.assignment.strategy, rebalance]
- name: at-least-once
  title: [At least once, 至少一次]
  en: Handle a record, then commit its offset. A crash between the two repeats the record, and skips none.
  zh: 先处理消息，再提交 offset。若在两步之间崩溃，消息会被重复处理，但不会漏掉。
  see: [committed-offset, at-most-once, exactly-once]
- name: at-most-once
  title: [At most once, 至多一次]
  en: Commit a record's offset, then handle it. A crash between the two skips the record, and repeats none.
  zh: 先提交 offset，再处理消息。若在两步之间崩溃，消息会被漏掉，但不会重复。
  see: [committed-offset, at-least-once]
- name: batch
  title: [Batch, 批次（batch）]
  en: Records for one partition that a producer sends together. A batch is compressed, stored, copied and fetched as one piece.
  zh: 生产者一并发往同一个分区的一组消息。压缩、存储、复制和拉取都以批次为单位。
  see: [batch.size, linger.ms]
- name: broker
  title: [Broker, Broker]
  en: A server that stores partitions, and serves producers and consumers.
  zh: 存储分区并为生产者和消费者提供服务的服务器。
  see: [controller, replica]
- name: committed-offset
  title: [Committed offset, 已提交的 offset]
  en: "The offset at which a group will resume a partition: that of the next record to read. It is stored in the topic __consumer_offsets."
  zh: 消费者组恢复消费时的起点，即下一条要读的消息的 offset。它保存在 __consumer_offsets 这个 topic 里。
  see: [position, lag, enable.auto.commit]
- name: compaction
  title: [Compaction, 压实（compaction）]
  en: Removing, in the background, records that a later record with the same key has replaced. The rest keep their offsets, so gaps appear. The active segment is never compacted.
  zh: 在后台移除那些已被同 key 的新消息取代的旧消息。留下的消息 offset 不变，因此会出现空洞。正在写入的日志段不会被压实。
  see: [cleanup.policy, tombstone, segment]
- name: consumer
  title: [Consumer, 消费者（consumer）]
  en: A client that fetches records from partitions, in order. Reading removes nothing.
  zh: 按顺序从分区拉取消息的客户端。读取不会删除任何消息。
  see: [consumer-group, position, lab-consume]
- name: consumer-group
  title: [Consumer group, 消费者组（consumer group）]
  en: Consumers that share a topic's partitions, each partition going to one member. Members beyond the number of partitions stay idle. Each group reads the whole topic for itself.
  zh: 共同分担一个 topic 的各个分区的一组消费者，每个分区只归一个成员。超出分区数的成员会闲置。不同的组各自完整地读取 topic，互不影响。
  see: [group.id, rebalance, coordinator]
- name: controller
  title: [Controller, Controller]
  en: The node that keeps the cluster's metadata, notices failed brokers and elects leaders. With three, one is active and a majority must agree to each change (KRaft).
  zh: 保存集群元数据、发现故障 broker 并选举 leader 的节点。有三个时，其中一个是活跃的，每次变更都需多数同意（KRaft）。
  see: [fencing, kafka-metadata-quorum]
- name: coordinator
  title: [Coordinator, 协调者（coordinator）]
  en: The broker that keeps a group's members and commits, or a transactional id's state. It is the leader of the internal partition that the name hashes to.
  zh: 负责某个消费者组的成员与提交、或某个 transactional id 的状态的 broker。名称哈希到哪个内部分区，该分区的 leader 就是协调者。
  see: [consumer-group, transaction]
- name: elr
  title: [Eligible leader replicas (ELR), ELR（有资格当选的副本）]
  en: Replicas that left the ISR as it fell below its minimum. The high watermark has stood still since, so they hold every committed record and can be elected without loss.
  zh: 在 ISR 跌破最小值时离开 ISR 的副本。此后高水位不再前进，所以它们持有全部已提交的消息，当选也不会丢数据。
  see: [isr, eligible.leader.replicas.version]
- name: exactly-once
  title: [Exactly once, 精确一次]
  en: Writing results and committing the offsets of their inputs in one transaction, so that both count or neither does. It covers only what is written to Kafka, not a database or an email.
  zh: 在同一个事务里写出结果并提交输入的 offset，两者要么都生效，要么都不生效。它只覆盖写入 Kafka 的部分，管不到数据库或邮件。
  see: [transaction, isolation.level, outbox]
- name: fencing
  title: [Fencing, Fencing（隔离旧实例）]
  en: Shutting out a process that may have been replaced. The controller fences a broker whose heartbeats stop; a new transactional producer fences the last one with its id.
  zh: 把可能已被取代的进程挡在门外。broker 心跳中断时会被 controller 标记为 fenced；新的事务生产者会让使用同一 id 的旧生产者失效。
  see: [broker.session.timeout.ms, PRODUCER_FENCED]
- name: follower
  title: [Follower, Follower]
  en: A replica that copies the leader's log by fetching from it. Its next fetch tells the leader how far it has come.
  zh: 通过向 leader 拉取来复制日志的副本。它的下一次拉取同时告诉 leader 自己复制到了哪里。
  see: [leader, isr]
- name: generation
  title: [Generation, Generation（代）]
  en: A group's count of completed rebalances. A commit from an earlier generation is refused.
  zh: 消费者组已完成的 rebalance 次数。来自旧 generation 的提交会被拒绝。
  see: [rebalance, ILLEGAL_GENERATION]
- name: high-watermark
  title: [High watermark, 高水位（high watermark）]
  en: The offset below which every in-sync replica has the records. Those are committed, and consumers can read only those.
  zh: 所有同步副本都已拥有其之前全部消息的那个 offset。它之前的消息才算已提交，消费者也只能读到这些。
  see: [isr, log-end-offset]
- name: idempotence
  title: [Idempotence, 幂等（idempotence）]
  en: The producer numbers its batches, so that the leader can spot a retry and keep the order. It does not cover a record that the application sends again.
  zh: 生产者给批次编号，leader 据此识别重试并保持顺序。应用自己重新发送的消息不在保护范围内。
  see: [enable.idempotence]
- name: isr
  title: [In-sync replicas (ISR), ISR（同步副本集合）]
  en: The leader, and the followers that have caught up with it lately. An acks=all write waits for all of them. A follower leaves after lagging for a time, not by a number of records.
  zh: leader 加上最近追上过它的那些 follower。acks=all 的写入要等它们全部收到。follower 是否被移出，看的是落后了多久，而不是落后多少条。
  see: [min.insync.replicas, replica.lag.time.max.ms, high-watermark]
- name: key
  title: [Key, Key]
  en: The optional part of a record that picks its partition. Records with one key stay in order as long as the number of partitions stays the same.
  zh: 消息中用来决定分区的可选部分。只要分区数不变，同一个 key 的消息就保持有序。
  see: [partitioner, compaction]
- name: lag
  title: [Lag, 积压（lag）]
  en: The high watermark less a group's committed offset. It counts offsets, including work that is done but not yet committed.
  zh: 高水位减去消费者组已提交的 offset。它数的是 offset，其中也包括已处理但尚未提交的部分。
  see: [committed-offset, kafka-consumer-groups]
- name: last-stable-offset
  title: [Last stable offset (LSO), LSO（最后稳定 offset）]
  en: Where the oldest open transaction begins or, with none, the high watermark. A read_committed consumer waits there.
  zh: 最早的未结束事务的起点；没有这样的事务时等于高水位。read_committed 的消费者会停在这里等待。
  see: [transaction, isolation.level]
- name: leader
  title: [Leader, Leader]
  en: The one replica of a partition that takes its writes and serves its reads.
  zh: 分区中唯一负责接收写入、提供读取的那个副本。
  see: [follower, leader-epoch, preferred-leader]
- name: leader-epoch
  title: [Leader epoch, Leader epoch]
  en: A number that rises when a partition's leader changes, and is stamped on every batch. Replicas compare epochs to find where their logs diverge.
  zh: 分区每换一次 leader 就会增大的编号，每个批次上都带着它。副本通过比较 epoch 找出日志从哪里开始分叉。
  see: [truncation]
- name: ledger
  title: [Ledger, 账本（ledger）]
  en: "The lab's account of every record: sent, confirmed, lost, duplicated, processed. It judges from what clients were told and from what the logs hold. Kafka has no such thing."
  zh: lab 为每条消息记的账：已发送、已确认、丢失、重复、已处理。它依据的是客户端收到的答复和日志里的实际内容。Kafka 本身没有这个东西。
  see: [lab-expect]
- name: log-end-offset
  title: [Log end offset (LEO), LEO（日志末端 offset）]
  en: The offset that a replica's next record will get.
  zh: 副本的下一条消息将得到的 offset。
  see: [high-watermark]
- name: offset
  title: [Offset, Offset]
  en: A record's number within its partition, from 0. It says nothing about order across partitions.
  zh: 消息在所属分区内的编号，从 0 开始。它不能说明不同分区之间的先后。
  see: [partition, committed-offset]
- name: outbox
  title: [Outbox, Outbox（发件箱）]
  en: A table in which a service saves a record in the same database transaction as its own data. A relay publishes it later, at least once.
  zh: 服务在同一个数据库事务里，把待发消息和业务数据一起存下的那张表。之后由中继程序发布，至少发布一次。
  see: [lab-service, lab-relay]
- name: page-cache
  title: [Page cache, 页缓存（page cache）]
  en: The operating system's memory for file data that may not be on disk yet. It outlives a killed process, but not a power cut.
  zh: 操作系统用来暂存文件数据的内存，其中的数据可能还没落盘。进程被杀后它还在，断电则会丢失。
  see: [flush.messages, lab-powercut]
- name: partition
  title: [Partition, 分区（partition）]
  en: One ordered log of a topic. It is the unit of order, of replication and of sharing among consumers.
  zh: topic 中的一条有序日志。顺序保证、复制以及消费者之间的分工，都以分区为单位。
  see: [topic, offset, replica]
- name: partitioner
  title: [Partitioner, 分区器（partitioner）]
  en: The producer's rule for choosing a partition. By default it hashes the key, and records without one stick to a partition for about a batch at a time.
  zh: 生产者选择分区的规则。默认对 key 求哈希；没有 key 的消息会集中写入一个分区，大约写满一个批次再换。
  see: [partitioner.class, key]
- name: position
  title: [Position, 消费位置（position）]
  en: The next offset that a consumer's poll will return. It lives in memory, so a crash goes back to the committed offset.
  zh: 消费者下一次 poll 将返回的 offset。它只存在于内存中，崩溃后会回到已提交的 offset。
  see: [committed-offset]
- name: preferred-leader
  title: [Preferred leader, 首选 leader]
  en: The first replica in a partition's list. Leadership returns to it, which keeps the load even.
  zh: 分区副本列表中的第一个副本。leader 身份会交还给它，以保持负载均衡。
  see: [auto.leader.rebalance.enable, kafka-leader-election]
- name: producer
  title: [Producer, 生产者（producer）]
  en: A client that writes records. It picks each one's partition, gathers batches and retries failures.
  zh: 写入消息的客户端。它负责选择分区、攒批次，并在失败时重试。
  see: [acknowledgement, batch, lab-produce]
- name: reassignment
  title: [Reassignment, 分区重分配（reassignment）]
  en: Moving a partition's replicas to other brokers while it stays in use. The new ones catch up before the old ones are deleted.
  zh: 在不停止服务的情况下把分区的副本迁到其他 broker。新副本追上之后，旧副本才会被删除。
  see: [kafka-reassign-partitions]
- name: rebalance
  title: [Rebalance, Rebalance（再均衡、重平衡）]
  en: Sharing a group's partitions anew, when a member comes or goes or a topic grows. In an eager one every member stops; in a cooperative one only the partitions that move do.
  zh: 成员加入、离开或 topic 扩容时，消费者组重新分配分区的过程。eager 方式下所有成员都会停下；cooperative 方式下只有易主的分区会停。
  see: [assignor, generation, static-membership]
- name: record
  title: [Record, 消息（record）]
  en: "One entry of a log: a value, with an optional key, headers and a timestamp. Also called a message or an event."
  zh: 日志中的一个条目：一个 value，加上可选的 key、header 和时间戳。也叫记录或事件。
  see: [key, batch]
- name: replica
  title: [Replica, 副本（replica）]
  en: One broker's copy of a partition. The replication factor is how many there are, the leader included.
  zh: 分区在某个 broker 上的一份拷贝。副本数（replication factor）包含 leader 在内。
  see: [leader, follower]
- name: retention
  title: [Retention, 保留策略（retention）]
  en: Deleting a partition's oldest segments by age or size, whether or not anyone has read them.
  zh: 按时间或大小删除分区里最旧的日志段，不管有没有人读过。
  see: [retention.ms, retention.bytes, segment]
- name: seed
  title: [Seed, 种子（seed）]
  en: The number from which the lab draws every delay and random choice. One seed and one list of commands always give the same run, and so the same trace hash.
  zh: lab 里所有延迟和随机选择都由这个数决定。种子和命令相同，运行过程就一定相同，轨迹哈希也相同。
- name: segment
  title: [Segment, 日志段（segment）]
  en: One file of a partition's log, named after its first offset. Only the last, the active one, is written to. Retention and compaction work on whole segments.
  zh: 分区日志中的一个文件，以其第一个 offset 命名。只有最后一个（活跃的）日志段会被写入。删除和压实都以整个日志段为单位。
  see: [segment.bytes, segment.ms, kafka-dump-log]
- name: static-membership
  title: [Static membership, 静态成员]
  en: A consumer with a fixed id gets its partitions back after a quick restart, with no rebalance. Nobody reads them meanwhile.
  zh: 带固定 id 的消费者快速重启后能直接拿回原来的分区，无需 rebalance。在此期间这些分区无人消费。
  see: [group.instance.id, session.timeout.ms]
- name: tombstone
  title: [Tombstone, 墓碑（tombstone）]
  en: A record with a key and a null value. On a compacted topic it deletes the key, and is later removed itself.
  zh: 有 key 而 value 为 null 的消息。在启用压实的 topic 里，它表示删除这个 key，之后它自己也会被移除。
  see: [compaction, delete.retention.ms]
- name: topic
  title: [Topic, Topic]
  en: A named stream of records, split into partitions.
  zh: 一条有名字的消息流，由若干分区组成。
  see: [partition, kafka-topics]
- name: transaction
  title: [Transaction, 事务（transaction）]
  en: Writes to several partitions that commit or abort together. A marker in each partition records which. Aborted records stay in the log, and only read_committed consumers leave them out.
  zh: 对多个分区的一组写入，要么一起提交，要么一起中止，结果由各分区里的事务标记记录。被中止的消息仍留在日志里，只有 read_committed 的消费者会跳过它们。
  see: [transactional.id, last-stable-offset]
- name: truncation
  title: [Truncation, 截断（truncation）]
  en: A follower cutting off the end of its log, where that differs from the new leader's. Records that only it had are gone.
  zh: follower 把日志末尾与新 leader 不一致的部分切掉。只有它才有的那些消息就此消失。
  see: [leader-epoch]
- name: unclean-election
  title: [Unclean election, 不完全（unclean）选举]
  en: Electing a replica that may lack committed records. The partition comes back sooner, and loses them.
  zh: 把可能缺少已提交消息的副本选为 leader。分区能更快恢复，代价是丢掉这些消息。
  see: [unclean.leader.election.enable, elr]
- name: under-replicated
  title: [Under-replicated partition, 副本不足的分区]
  en: A partition whose ISR is smaller than its list of replicas. It still works, with less to spare.
  zh: ISR 比副本列表小的分区。它仍能工作，但容错余地变小了。
  see: [isr, kafka-topics]
