chapter: 运维实战
title: ISR 不为空却没有 leader，怎么办？
summary: 查出分区为什么离线，再一条消息都不丢地把它恢复。
scaled:
  - 磁盘只有几百 KB，十几秒就能写满。
  - "`segment.ms` 是 5 秒，`log.retention.check.interval.ms` 是 1 秒；默认分别为 7 天和 5 分钟。"
  - 和 Kafka 4.1 之前建的集群一样，没有开启 ELR（eligible leader replicas）；`min.insync.replicas` 是 1。

steps:
  predict:
    title: 告警来了
    body: |
      **离线分区数：{{cluster.offline}}。** 商店写不进 `orders` 了。它的分区没有 leader，客户端收到的是 `LEADER_NOT_AVAILABLE`。

      页面上已经能看到，broker 1 磁盘写满，停了。可是 ISR（同步副本列表）并不是空的，另外两台 broker 也都在运行。

      同事说是选举卡住了，手动触发一下就好。假设你给磁盘扩了容。要恢复分区，又**不丢任何已确认的消息**，还需要做什么？
    choices:
      room: 什么都不用做。有了空间，broker 1 会自己恢复。
      preferred: 启动 broker 1，再发起首选 leader 选举，让列表里的第一个副本来当。
      unclean: 发起 unclean 选举，哪个副本活着就让谁当。
      restart: 启动 broker 1 就行，不用手动选举。

  look:
    title: 先排查，再动手
    body: |
      从外往里查。先看 ISR 里是谁。同事的办法也不妨一试，首选 leader 选举没有副作用。

      然后上机器看：`ps` 列出进程，`df` 列出磁盘，`logs` 显示进程做过的决定。
    actions:
      describe: 查看离线分区
      elect: 试试首选 leader 选举
      machines: 检查进程和磁盘
      logs: 查看日志
    goals:
      refused: 试一次首选 leader 选举，看看返回什么

  explain-cause:
    title: ISR 里的最后一个已经挂了
    body: |
      controller 的运行日志记下了经过：broker 2 和 3 停机，退出了 ISR。由于 `min.insync.replicas=1`，broker 1 独自继续确认写入。

      接着它的磁盘满了。Kafka 没有只读模式，一次写盘失败就会让整个数据目录下线；没有可用目录的 broker 会**直接退出**。

      在这个集群里，ISR 的最后一个成员即使挂了也不会被移除。所以 `Isr: 1` 并不表示 broker 1 还活着，只表示能确定数据完整的只有它。

      事实也是如此：它的日志有 {{replica.orders-0.1.end@refused}} 条消息，broker 2 只有 {{replica.orders-0.2.end@refused}} 条。选举没有卡住，只是没有安全的人选。

  repair:
    title: 腾出空间，再重启
    body: |
      现在缩短保留时间没有用，broker 没在运行，就不会删任何东西。也千万别手动删日志段文件，有些消息只剩这一份了。

      先给磁盘扩容，看看光这样够不够，然后再启动 broker。
    actions:
      space: 把磁盘扩到 500 KB
      start: 启动 broker 1
    goals:
      room: 给 broker 1 的磁盘腾出空间
      restored: 让三个副本全部同步，不丢消息，也不做 unclean 选举
    hints:
      - 只腾空间，broker 不会自己起来；只重启，下一次写入它又会退出。
      - 如果已经强制做了 unclean 选举，消息就找不回来了，请重新开始本课。

  explain:
    title: 选举不用手动触发
    outcome: 分区恢复了，共确认 {{ledger.acked@restored}} 条，丢失 {{ledger.lost@restored}} 条。
    body: |
      光有空间还不够，已经退出的 broker 得有人启动。broker 1 重新注册后，controller 自动让它当了 leader，follower 随后补齐了缺的消息。

      商店一直在重试，所以等着的那些写入也都成功了。重试最多持续 `delivery.timeout.ms`，默认两分钟，再久就会失败。

  compare-unclean:
    title: 同样的故障，强行选举
    body: |
      **unclean 选举**会从 ISR 之外挑一个副本。假如刚才发起的是这种选举，之后照样修好 broker 1，会怎样？

      第一列是你刚才的做法：首选 leader 选举被拒绝，分区一直等到 broker 1 恢复。
    original: 等 broker 1 恢复
    changed: 强制 unclean 选举
    rows:
      offline: 分区失去 leader 的次数
      slowest: 最慢写入（毫秒）
      confirmed: 已确认
      lost: 确认后丢失
    outcome: 服务恢复得更早，但丢了 {{ledger.lost}} 条已确认的消息。broker 1 上本来还有，可它为了和新 leader 保持一致，把它们截断了。

  compare:
    title: 同样磁盘写满，但 follower 正常
    body: |
      全怪磁盘吗？下面两次运行里，broker 1 的磁盘都会写满。第一列和你遇到的一样，broker 2 和 3 之前就停了；第二列里它们一直正常。

      改动只有一处：把两条 `lab stop` 换成了 `lab expect`。这条命令不会改动集群，只检查一个条件是否成立，这里检查的是 ISR 有三个成员。
    original: 盘满，2 和 3 已停机
    changed: 盘满，2 和 3 正常
    rows:
      offline: 分区失去 leader 的次数
      slowest: 最慢写入（毫秒）
      confirmed: 已确认
      lost: 确认后丢失
    outcome: 分区始终没有离线。写入最多等了 {{client.shop.latency_max_ms}} 毫秒，controller 收不到 broker 1 的心跳，就换了 leader。这次事故是两个故障叠加的结果，而第一个一直没人发现。

  prevent:
    title: 别让它再发生
    body: |
      扩容只是争取时间。现在 broker 起来了，过期删除也能工作了。缩短保留时间，看 broker 1 的日志起点往前走。

      注意，**刚救回来的订单也会被删掉**，所有副本都一样，不管有没有人读过。在真实集群上，要先确认每个消费组都已经读完。
    actions:
      retention: 改为保留 30 秒并等待
    goals:
      bounded: 让 broker 1 删掉旧的日志段

  challenge:
    title: 两个分区同时离线
    body: |
      另一个集群里，`invoices` 和 `views` 都没有 leader。broker 2 停过一阵，现在已经恢复；broker 1 和 3 还没起来，听说其中一台刚换了块空盘。

      请恢复这两个 topic，能保住的消息一条都不要丢。和刚才一样，`lab disk N --size 500KB` 给 broker N 的磁盘扩容，`lab start N` 启动它。

      先排查。现成的脚本不会改动任何东西：原样运行一次，再重放这次运行，看看终端的输出，然后写你的修复命令。脚本执行完后，集群有 15 秒的恢复时间。
    goals:
      serving: 两个 topic 都能写入，且各有两个同步副本
      invoices: 已确认的发票一条不丢
      views: "`views` 凡是还在某块磁盘上的消息都保住"
    missed:
      serving: "两个 topic 没能都做到正常写入且有两个同步副本。没有 leader 的分区有 {{cluster.offline}} 个；ISR 里 `invoices` 有 {{partition.invoices-0.isr}} 个副本，`views` 有 {{partition.views-0.isr}} 个。"
      invoices: "结束时 `invoices` 有 {{partition.invoices-0.hw}} 条消息，算上测试写入的 10 条，至少应有 50 条。已确认的发票丢了 {{client.billing.lost}} 条。删过 topic 的不算数。"
      views: "结束时 `views` 有 {{partition.views-0.hw}} 条消息，算上测试写入的 5 条，至少应有 55 条。已确认的浏览记录丢了 {{client.web.lost}} 条。删过 topic 的不算数。"
    hints:
      - 分别找出两个 topic 的 ISR 里最后一个成员。那台 broker 的数据还在吗？
      - ISR 的最后一个成员一回来就会当 leader，哪怕它的盘是空的。到时候 follower 会怎么做？
      - 启动 broker 3 之前，先只对 `views` 做 unclean 选举。至于 `invoices`，给 broker 1 腾出空间再启动即可。
    outcome: 发票丢了 {{client.billing.lost}} 条。浏览记录有 {{client.web.lost}} 条随旧盘一起没了，其余的靠 broker 2 保住了。只有更完整的那份副本确实回不来时，才该用 unclean 选举。

production: |
  告警要报在第一个故障上，别等第二个：`UnderReplicatedPartitions` 持续几分钟大于 0，或者磁盘用量到了 75%、预计一天内写满。各副本的数据相同，同样大的盘往往一起满。等到 `OfflinePartitionsCount` 大于 0，就已经是事故了。

  ```
  B='--bootstrap-server HOST:9092'
  kafka-topics.sh $B --describe --unavailable-partitions
  kafka-topics.sh $B --describe --under-replicated-partitions
  kafka-log-dirs.sh $B --describe
  ```

  设置 `min.insync.replicas=2`，就不会有 broker 独自确认 `acks=all` 的写入。如果开启了 ELR（Kafka 4.1 新建集群默认开启），这类故障下 `Isr` 会是空的，该救哪台 broker 要看 `Elr`。

  几行代码就能检查磁盘：

  ```java
  admin.describeLogDirs(brokerIds).allDescriptions().get().forEach((broker, dirs) ->
      dirs.forEach((path, dir) -> {
        if (dir.error() != null || dir.usableBytes().orElse(0) < dir.totalBytes().orElse(0) / 4) alert(broker, path);
      }));
  ```
