chapter: 运维实战
title: 怎样迁移负载才不影响线上？
summary: 在一个正在接单的集群上，做两件日常的运维操作。
scaled:
  - broker 1 的带宽只有每秒 50 KB，日志大小和 `replica.fetch.max.bytes` 也相应缩小了。延迟数字来自模型。
  - "`auto.leader.rebalance.enable` 已关闭，由你手动来做。默认每 5 分钟自动做一次。"

steps:
  predict:
    title: 先猜一猜
    body: |
      `checkout` 一直在往 topic `orders` 写消息，要求每次写入在一秒内得到确认。

      你手上有两件事。一是 broker 1 重启后不再是 `orders` 任何分区的 leader，得把原本归它的 leader 切回去。二是早已没人写的老 topic `history` 只有一个副本，要加到三个。

      听说副本数建好就不能改了，真是这样吗？`checkout` 会不会受影响？
    choices:
      nobody: 确实不能改，`history` 不会多出副本。
      own: 能改。`checkout` 用的是别的 topic，不受影响。
      everyone: 能改，但 `checkout` 的延迟会超过一秒。

  elect:
    title: 把 leader 还回去
    body: |
      分区副本列表里排第一的 broker 叫**首选 leader**（preferred leader）。broker 1 停机时由别人接了班，它重启之后并不会马上换回来。

      找出 leader 不在列表首位的那个分区，然后发起一次**首选 leader 选举**。
    actions:
      describe: 查看 orders
      elect: 选举首选 leader
    goals:
      elected: 让 broker 1 重新成为 `orders-0` 的 leader

  explain-elect:
    title: 选举不搬数据
    body: |
      broker 1 本来就已经追平了，换的只是角色。`checkout` 的每次写入仍然在一秒内得到了确认。

      选举从不考虑负载、磁盘或网络，只看副本列表。如果 leader 总是扎堆回到某台 broker，说明它在太多列表里排第一，调整顺序才能根治。

  move:
    title: 增加两个副本
    body: |
      **副本重分配**（reassignment）就是给分区换一份副本列表。`--generate` 能生成方案，但不会改变副本数，所以要手动把列表改成 `[1,2,3]` 再执行。

      broker 1 每秒能发出 50 KB，把 `orders` 复制给两个 follower 已经占了 30 KB。
    actions:
      generate: 生成方案
      execute: 改成 3 副本并执行
    goals:
      started: 给 `history` 配置三个副本
      copied: 等三个副本全部追平

  explain:
    title: 迁移和订单挤的是同一根网线
    outcome: "`history` 已有 {{partition.history-0.isr@copied}} 个同步副本，而复制期间 `checkout` 最慢的一次写入用了 {{client.checkout.latency_max_ms@copied}} 毫秒。"
    body: |
      每个新副本都要全速拉取整份日志，共 {{partition.history-0.bytes@copied}} 字节。两份流量都从 broker 1 的网卡出去。

      `orders` 的 follower 也走这块网卡，于是越落越远。而 `acks=all` 的每次写入都得等它们。

      没有报错，也没有 broker 宕机，你迁移的是 `history`，变慢的却是 `orders`。

  compare:
    title: 同样的迁移，加上限流
    body: |
      `--throttle` 限制迁移每秒能用多少字节。带宽每秒还剩 20 KB，就给它 15 KB，即 `--throttle 15000`。

      下面两列都是重放的结果，取自迁移开始后第 32 秒；你自己的运行可能已经走得更远。
    original: 不限流
    changed: 每秒 15 KB
    rows:
      slowest: checkout 最慢写入（毫秒）
      copied: 已复制到 broker 3（共 100 条）
      isr: history 的同步副本
      throttled: 是否限流（1 为是）
    outcome: 最慢的写入只用了 {{client.checkout.latency_max_ms}} 毫秒。代价是迁移更久，到现在才复制了 {{replica.history-0.3.end}} 条。

  verify:
    title: 迁移完要收尾
    body: |
      现在带上限流，把 `history` 从繁忙的 broker 1 上挪走。broker 2 和 3 已经有完整的日志，所以这次迁移立刻就会结束。

      但限流是写在 broker 配置里的，**不会自己消失**。几周后某个 follower 要追数据，就会被它拖慢。迁移完成后执行 `--verify` 才会清除。
    actions:
      shrink: 把 history 迁到 broker 2 和 3
      look: 查看 broker 2 的配置
      verify: 确认迁移结果
    goals:
      left: 完成一次带限流的迁移，让 `history` 只剩两个副本
      cleared: 清除所有 broker 上的限流

  challenge:
    title: 迁移一个还在写入的 topic
    body: |
      这个集群里，broker 1 每秒能发出 100 KB，把 `payments` 复制给 follower 占了 60 KB。

      `audit` 唯一的副本在 broker 1 上，现有 1200 KB，每秒还新增 10 KB。请在 70 秒内把它迁到 broker 3，且不能影响 `payments`。不许动 producer 和网络。

      70 秒从你的脚本开始执行算起，等待也要写在脚本里；最后一行执行完 2 秒后，运行就结束。`--throttle` 的单位是字节/秒，1 KB 按 1000 字节算。
    goals:
      moved: 70 秒内，`audit` 完整迁走，只留在 broker 3 上
      quick: 支付不中断，每笔都在一秒内确认
      tidy: 不留下任何限流配置
    missed:
      quick: "最慢的一笔支付用了 {{client.till.latency_max_ms}} 毫秒，丢失 {{ledger.lost}} 条消息。停过进程或改过网络的不算数。"
      tidy: "结束时，至少还有一台 broker 留着限流配置。"
    hints:
      - 限流值有上限也有下限。带宽还剩多少？日志一边迁一边涨，差距每秒实际能缩小多少？
      - 70 秒内要搬完 1200 KB，另外每秒还有 10 KB 的新消息。而剩余带宽最多是每秒 40 KB。
      - 限流设为 33000 左右。等待结束后再执行一次命令，去掉 `--execute` 和限流参数，换成 `--verify`。
    outcome: "`audit` 迁完了，最慢的一笔支付用了 {{client.till.latency_max_ms}} 毫秒。限流值要高于 topic 自身的写入速率，低于剩余带宽。"

production: |
  每次只迁少量分区，并保存 `--execute` 打印的原分配方案，回滚要靠它。迁移耗时约为数据量 ÷（限流值 − 写入速率），所以限流值不高于写入速率就永远迁不完。正在迁移的分区，它在 ISR 里的 follower 也会占用一部分限额。

  ```
  B='--bootstrap-server HOST:9092'
  kafka-reassign-partitions.sh $B --execute --reassignment-json-file plan.json --throttle 50000000
  kafka-reassign-partitions.sh $B --execute --additional --reassignment-json-file plan.json --throttle 80000000
  kafka-reassign-partitions.sh $B --verify --reassignment-json-file plan.json
  ```

  第二条命令用来在迁移途中调整限流。新加入的 broker 不会自动分到已有的分区，也得这样迁过去。

  给单副本的 topic 加副本之前，先确认它的 `min.insync.replicas` 是 1，否则在新副本追平之前，`acks=all` 的写入都会被拒绝。在代码里查看迁移进度：

  ```java
  admin.listPartitionReassignments().reassignments().get()
      .forEach((partition, move) -> log.info("{} is adding {}", partition, move.addingReplicas()));
  ```
