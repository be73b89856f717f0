# What to do about the errors that applications meet most.
- name: NOT_ENOUGH_REPLICAS
  en: Nothing was written. The producer retries until delivery.timeout.ms. Find the replicas that left the ISR and bring them back; lowering min.insync.replicas trades safety for availability.
  zh: 消息没有写入，生产者会一直重试到 delivery.timeout.ms。应找出离开 ISR 的副本并让它们恢复；调低 min.insync.replicas 则是用安全性换可用性。
  see: [min.insync.replicas, isr]
- name: NOT_ENOUGH_REPLICAS_AFTER_APPEND
  en: The ISR shrank while the write waited. The records are in the leader's log, so without idempotence a retry stores them twice.
  zh: 写入等待确认期间 ISR 缩小了。消息已经在 leader 的日志里，未开启幂等时，重试会把它们再存一遍。
  see: [min.insync.replicas, enable.idempotence]
- name: NOT_LEADER_OR_FOLLOWER
  en: Normal for a moment after an election or a reassignment. The client asks who leads now, and tries there.
  zh: 选举或分区迁移之后短暂出现是正常的。客户端会重新查询 leader，再向它重试。
  see: [leader]
- name: LEADER_NOT_AVAILABLE
  en: Normal for a moment after a topic is created. If it lasts, no replica that may be elected is alive.
  zh: topic 刚创建时短暂出现是正常的。若持续出现，说明有资格当选的副本都不在线。
  see: [unclean-election, elr]
- name: UNKNOWN_TOPIC_OR_PARTITION
  en: Check the spelling and the number of partitions. A new topic also takes a moment to reach every broker.
  zh: 请检查名称拼写和分区数。新建的 topic 也需要一点时间才能同步到所有 broker。
  see: [auto.create.topics.enable]
- name: REQUEST_TIMED_OUT
  en: The outcome is open, as the write may still be stored. Under acks=all the usual cause is a follower that has stalled but is still in the ISR.
  zh: 结果未知，这次写入仍有可能被保存。在 acks=all 下，常见原因是某个 follower 已经停滞却还留在 ISR 里。
  see: [request.timeout.ms, replica.lag.time.max.ms, idempotence]
- name: NETWORK_EXCEPTION
  en: The request may or may not have been carried out. An idempotent producer can retry it safely.
  zh: 请求可能执行了，也可能没有。开启幂等的生产者可以放心重试。
  see: [idempotence]
- name: MESSAGE_TOO_LARGE
  en: The limit applies to a batch after compression. To send larger records, raise the topic's limit and the producer's.
  zh: 这个上限针对的是压缩后的批次。要发送更大的消息，需同时调高 topic 和生产者的上限。
  see: [max.message.bytes, max.request.size]
- name: OFFSET_OUT_OF_RANGE
  en: Usually retention deleted records before the consumer read them. It jumps as auto.offset.reset says, and what it missed is gone.
  zh: 通常是消息还没被读到，就因保留期已过而被删除了。消费者会按 auto.offset.reset 跳转，错过的消息无法找回。
  see: [auto.offset.reset, retention]
- name: REBALANCE_IN_PROGRESS
  en: The consumer rejoins in its next poll. If it keeps happening, look for a member that restarts or polls too seldom.
  zh: 消费者会在下一次 poll 时重新加入。若反复出现，请查找频繁重启或 poll 间隔过长的成员。
  see: [rebalance, max.poll.interval.ms]
- name: UNKNOWN_MEMBER_ID
  en: The member was removed, for missing heartbeats or polls. Its commit fails, and the partition's next owner handles those records again.
  zh: 该成员因心跳或 poll 超时已被移出。它的提交会失败，分区的下一个持有者会把这些消息再处理一遍。
  see: [session.timeout.ms, max.poll.interval.ms, max.poll.records]
- name: ILLEGAL_GENERATION
  en: The group has rebalanced since this member last joined, so its partitions may have a new owner.
  zh: 该成员上次加入之后，消费者组又发生了 rebalance，它的分区可能已经易主。
  see: [generation]
- name: FENCED_INSTANCE_ID
  en: Two running consumers have the same static id. Give each its own.
  zh: 两个运行中的消费者使用了同一个静态 id。请为每个实例单独指定。
  see: [static-membership]
- name: NON_EMPTY_GROUP
  en: Stop its consumers first. One that crashed stays a member until session.timeout.ms has passed.
  zh: 请先停掉组内的消费者。崩溃的消费者要等 session.timeout.ms 过后才会被移出。
  see: [kafka-consumer-groups]
- name: PRODUCER_FENCED
  en: This producer must close. Either a newer instance has taken over, or two instances share a transactional.id by mistake.
  zh: 这个生产者必须关闭。要么是新的实例已经接管，要么是两个实例误用了同一个 transactional.id。
  see: [fencing, transactional.id]
- name: OUT_OF_ORDER_SEQUENCE_NUMBER
  en: The leader lacks the batch before this one. Either that batch failed and is being retried, or the log has lost it.
  zh: leader 上缺少前一个批次：要么那个批次失败了、正在重试，要么日志把它弄丢了。
  see: [idempotence]
- name: INVALID_REPLICATION_FACTOR
  en: Each replica of a partition needs a broker of its own.
  zh: 一个分区的每个副本都必须位于不同的 broker 上。
  see: [replica]
- name: INVALID_PARTITIONS
  en: A topic's partitions can be added to, but never reduced.
  zh: topic 的分区只能增加，不能减少。
  see: [partition]
- name: KAFKA_STORAGE_ERROR
  en: The broker's disk is full or failing. See what fills it, and free space or move replicas away.
  zh: broker 的磁盘已满或出现故障。先看看是什么占满了磁盘，再释放空间或迁走副本。
  see: [kafka-log-dirs, retention.bytes]
