chapter: 一次确认到底保证了什么
title: 继续停着，还是丢点数据先恢复？
summary: 唯一完整的副本挂了，活着的那个又落后。总得选一样。

steps:
  predict:
    title: 先猜一猜
    body: |
      `orders` 有三个副本，最小 ISR 为 1。offset 0 到 49 三个副本都有，之后 broker 2 和 3 停机了。

      broker 1 独自撑着，又确认了 offset 50 到 99，consumer `billing` 也都读到了。

      现在 broker 1 宕机，broker 2 恢复。谁来当 leader？
    choices:
      complete: broker 2，它会先把缺的消息找回来。
      stale: broker 2，缺的消息就不要了。
      nobody: 没有 leader，哪怕 broker 2 还活着。

  crash:
    title: 一台倒下，一台回来
    body: |
      杀掉 broker 1。9 秒收不到心跳，controller 就会把它标记为不可用（fenced）。

      然后启动 broker 2，让一个新的 producer `late` 试着写入。
    actions:
      kill: 杀掉 broker 1
      start: 启动 broker 2
      write: 试着写 10 条
    goals:
      swapped: broker 1 下线，broker 2 上线且只有 50 条消息
      tried: 在 broker 1 下线期间发送 10 条
    hints:
      - 先杀 broker 1。如果先启动 broker 2，它会把消息追平，就只能重做这一步了。

  explain:
    title: Kafka 选择了等
    outcome: 分区没有 leader。{{ledger.unavailable@tried}} 条已确认的消息暂时读不到，丢失 {{ledger.lost@tried}} 条。
    body: |
      broker 2 只有 {{replica.orders-0.2.end@tried}} 条，其余的只有 broker 1 才有，想补也没处补。

      controller 要找的，是确定拥有高水位之前全部消息的副本，broker 2 不符合条件。于是分区**离线**（offline），不能读也不能写。

      不能确定一个副本是完整的，却仍然选它当 leader，叫 **unclean 选举**（unclean election）。默认情况下，Kafka 不会选 broker 2 这种落后的副本。

  compare-up:
    title: 允许 unclean 选举
    body: |
      现在把刚才的过程重放一遍，只改一处：topic 从一开始就设置了 `unclean.leader.election.enable=true`。
    original: 等待
    changed: 强行选举
    rows:
      offline: 离线的分区
      late: 新确认的消息
      unavailable: 已确认，暂不可读
      lost: 确认后丢失
    outcome: broker {{partition.orders-0.leader}} 当上了 leader，`late` 的 {{client.late.acked}} 条也得到了确认。服务恢复了，但新 leader 的日志里少了 {{ledger.lost}} 条。它们还在 broker 1 的日志里，等它回来，能找回来吗？

  return:
    title: 重启 broker 1
    body: |
      先回到不允许 unclean 选举的集群。分区仍然离线，`late` 的消息还没写进去。

      启动 broker 1。
    actions:
      start: 启动 broker 1
    goals:
      restored: 分区重新有了 leader，等待中的 10 条得到确认并被读到
    hints:
      - producer 不会无限期地等。如果 `late` 已经放弃，请回到前面的步骤再写一次。

  explain-return:
    title: 晚了点，但一条不少
    body: |
      不需要你执行任何命令，broker 1 就重新成了 leader。broker 2 补上了缺的消息，`late` 也拿到了确认。

      日志里有 {{partition.orders-0.end@restored}} 条消息，丢失 {{ledger.lost@restored}} 条。等待的代价只是时间。

      不过，broker 1 离开多久，故障就持续多久。要是它的磁盘坏了，就永远等不到了。

  explain-last-leader:
    title: 算 unclean 选举，却没丢消息
    body: |
      `unclean.leader.election.enable` 明明是 `false`，“原因”列表却说 broker 1 这次当选也算 unclean 选举。

      broker 1 是被杀掉的，没有正常停机，controller 无法确定它的日志是否完好。这样一来，就没有哪个副本能确定是完整的了。

      这时 Kafka 会等**最后一任已知的 leader**（last known leader）回来再选它，因为它最有可能是完整的。这不受那项配置控制。但“最有可能”不等于“确定”，所以仍算 unclean 选举。

      unclean 的意思是**可能**丢消息。这一次并没有丢。

  compare-after:
    title: 强行选举之后，还找得回来吗？
    body: |
      再看允许 unclean 选举的那次运行：broker 1 带着 100 条消息回来，却发现 leader 已经是 broker 2 了。
    original: 等待
    changed: 强行选举
    rows:
      confirmed: 已确认
      kept: broker 1 日志中的消息
      lost: 确认后丢失
      read: billing 读到的消息
      rewound: billing 回退 offset 的次数
    outcome: broker 1 按新 leader 截断了日志，那 {{ledger.lost}} 条彻底没了。offset 50 现在对应的是另一条消息，`billing` 只好回退到这里重新读。它处理过 {{client.billing.read}} 条，而 Kafka 里只剩 {{partition.orders-0.end}} 条。

  challenge:
    title: 把损失降到最低
    body: |
      在一个新集群里，`orders` 一共确认了 100 条消息。期间两个 follower 先后停机，最后 leader broker 1 的磁盘彻底损坏。

      现在三台 broker 都没在运行。再等也没有用，只能手动触发 unclean 选举。

      下面的脚本能恢复服务，但丢的消息比必须丢的多，请改进它。
    goals:
      writable: 分区可以写入，ISR 里至少有两个副本
      least-lost: 凡是还留在某块磁盘上的消息，都保住了
    missed:
      writable: 10 条新消息确认了 {{client.late.acked}} 条。要求是 10 条全部确认，且结束时 ISR 里至少有两个副本。
      least-lost: 已确认的消息丢失 {{ledger.lost}} 条，暂不可读 {{ledger.unavailable}} 条。不删 topic、也不重发，原来的 100 条能保住 80 条。
    hints:
      - 先原样跑一遍，看看“原因”列表：当选的是谁？另一台随后做了什么？
      - unclean 选举不会去找最长的日志，它只选副本列表里第一个活着的。
      - 先只启动 broker 3，等它就绪后执行选举，然后再启动 broker 2。
    outcome: 保住了 {{client.shop.stored}} 条，另外 {{client.shop.lost}} 条随磁盘一起没了。unclean 选举不比较日志长短；让哪些 broker 在线，就等于你在指定谁当选。

production: |
  保持 `unclean.leader.election.enable=false`，除非数据的实时性比完整性更重要，比如监控指标。另外，如果最小 ISR 是 2，broker 1 一开始就不会独自确认消息。

  分区离线时，先设法恢复最后一任 leader。如果它的磁盘已经没了，不要让它空着启动：它可能再次当选，其他副本会跟着截断。先备份幸存的分区目录，用 `kafka-dump-log.sh` 找出最长的日志，再手动选举：

  ```
  kafka-topics.sh --bootstrap-server HOST:9092 --describe --unavailable-partitions
  kafka-leader-election.sh --bootstrap-server HOST:9092 --election-type unclean \
    --topic orders --partition 0
  ```

  出了故障再去打开这项配置反而更慢，因为 controller 每五分钟才检查一次。记得给它的 `UncleanLeaderElectionsPerSec` 配上告警。

  默认情况下，consumer 会悄悄退回去重读。想让它报错，可以这样：

  ```java
  props.put("auto.offset.reset", "none"); // 这样新的消费组要自己 seek 到起点
  try { consumer.poll(timeout); }
  catch (LogTruncationException e) { alert(e.divergentOffsets()); }
  ```
