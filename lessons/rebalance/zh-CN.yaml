chapter: 消费者
title: 活儿怎么分，成员变动的代价是什么？
summary: 往消费组里多塞些成员，再杀掉一个，看看分区都归了谁。
scaled:
  - "`billing` 的 `session.timeout.ms` 是 6 秒，`heartbeat.interval.ms` 是 1 秒；Kafka 默认分别是 45 秒和 3 秒。"
  - Kafka 保存消费组状态的内部 topic 在这里只有 1 个分区，默认是 50 个。

steps:
  predict-idle:
    title: 先猜一猜
    body: |
      `group.id` 相同的 consumer 组成一个**消费组**（consumer group）。每个 consumer 是组里的一个**成员**，大家分摊一个 topic 的消息。

      topic `emails` 有三个分区。邮件发得太慢，有人把消费组扩到了十个成员。其中有几个会无事可做？
    choices:
      none: 一个也没有。消息会轮流分给十个成员。
      seven: 七个。每个分区只分给一个成员。
      nine: 九个。一个干活，其余待命。

  crowd:
    title: 启动十个成员
    body: |
      启动消费组，再问问 Kafka 是怎么分的。终端里最后一列是每个成员分到的分区数。
    actions:
      start: 启动 10 个成员并列出来
    goals:
      shared: 让 10 个成员加入消费组 `mail`

  explain-idle:
    title: 一个分区只归一个成员
    outcome: "{{group.mail.members@shared}} 个成员里，有 {{group.mail.idle@shared}} 个闲着。"
    body: |
      消费组分配的单位是分区，不是消息。同一时刻，一个分区只由**一个成员负责**，分区内的顺序正是这样保住的。

      所以分区数就是能干活的成员数的上限，多出来的只能当替补。

  predict:
    title: 有成员挂了会怎样
    body: |
      再看一个规模合适的组：`billing` 有三个成员，消费 `orders` 的六个分区。

      | 成员 | 分区 |
      |---|---|
      | `billing-1` | 0、1 |
      | `billing-2` | 2、3 |
      | `billing-3` | 4、5 |

      `billing-1` 被杀掉后，它的分区得有人接手。在这个过程中，两个健康的成员需要交出什么？
    choices:
      nothing: 什么都不用交，各自多接一个分区就行。
      one: 为了均衡，每人最多交出一个分区。
      all: 全部交出，从头再分。

  kill:
    title: 杀掉一个成员
    body: |
      成员名单由一台 broker 维护，它叫**组协调者**（group coordinator）。每个成员都定时向它发心跳。

      启动消费组和订单流量。杀掉 `billing-1`，然后再等一会儿。后两个按钮会在终端里列出各分区归谁负责，以及 `LAG`（等待处理的消息数）。重点看分区 0 和 1。
    actions:
      start: 启动 billing 和订单流量
      kill: 杀掉 billing-1
      wait: 等 5 秒
    goals:
      formed: 让 3 个成员分摊 6 个分区
      orphaned: 看到订单在挂掉的成员那里堆积
      rebalanced: 等另外两个成员接管全部 6 个分区

  explain-wait:
    title: 起初，毫无动静
    body: |
      杀掉几秒之后，协调者仍然认为组里有 {{group.billing.members@orphaned}} 个成员，分区 0 和 1 没人消费。

      被杀掉的进程来不及通知协调者。协调者要连续 `session.timeout.ms` 收不到心跳，才认定**会话**超时，这里是 6 秒。按 Kafka 的默认值，这两个分区要等大约 45 秒。

      到那时它才发起 **rebalance**，重新分配分区。

  explain:
    title: 接着，全员停工
    outcome: "`billing-2` 交出了 {{client.billing-2.revoked@rebalanced}} 个分区，`billing-3` 交出了 {{client.billing-3.revoked@rebalanced}} 个，一个都没留。"
    body: |
      默认的 rebalance 是 **eager** 模式：所有成员先交出全部分区，再重新加入。最慢的成员加入之前，哪个分区都没人消费。

      每 rebalance 一次，消费组就进入新的一**代**（generation）。这个组从第 {{group.billing.generation@formed}} 代进入了第 {{group.billing.generation@rebalanced}} 代。

      怎么分由**分配策略**（assignor）决定。默认的 `range` 每次都从头分：0 到 2 给一个成员，3 到 5 给另一个。于是连没受故障影响的分区 3，也换了一个成员负责。

  compare:
    title: 同样的故障，换个分配策略
    body: |
      常听人说 rebalance 一定会让整个组停下来。试试 `cooperative-sticky` 策略。

      **sticky**（粘性）是指尽量少挪动分区；**cooperative**（协作）是指不用挪的分区照常消费。
    original: range
    changed: cooperative-sticky
    rows:
      second: billing-2 交出的分区
      third: billing-3 交出的分区
      rebalances: rebalance 次数（含启动时那次）
    outcome: 存活的成员交出了 {{client.billing-2.revoked}} 个分区，各自多接了一个。不过挂掉的成员名下的分区还是等了那么久，任何分配策略都缩短不了会话超时。

  storm:
    title: 反复重启
    body: |
      现在 `billing-1` 回来了，可是健康检查没过，又被重启了两次。

      这几次都是正常停机。成员关闭时会主动通知协调者自己要退出，所以不用等会话超时。
    actions:
      flap: 启动 billing-1，再重启两次
    goals:
      stormed: 让 billing-1 经过两次重启后回到组里

  explain-storm:
    title: rebalance 风暴
    body: |
      每次退出、每次加入都会触发 rebalance，重启一次就是两回。这个组已经经历了 {{group.billing.rebalances@stormed}} 次。`billing-2` 从没出过故障，却累计交出了 {{client.billing-2.revoked@stormed}} 个分区。

      原因是协调者把每个新进程都当成新成员。**静态成员**（static member）则有一个固定的名字，即 `group.instance.id`。它停机时不退出消费组，只要在会话超时前回来，就能直接拿回原来的分区，不触发 rebalance。

  challenge:
    title: 悄无声息的发布
    body: |
      `a`、`b`、`c` 三个成员分摊六个分区，用的都是 Kafka 的默认配置：`session.timeout.ms` 是 45 秒，`heartbeat.interval.ms` 是 3 秒。

      先是一次发布：`a` 被停掉，最多 10 秒后重新启动。另外两个成员不能受到影响。

      随后 `c` 所在的机器彻底坏了。它的分区必须在 25 秒内有人接手。

      请启动这三个成员，名称不要改，按需要加上 `--config KEY=VALUE`。
    goals:
      together: 三个成员各分到 2 个分区
      undisturbed: "`a` 重启期间，`b` 和 `c` 没有交出任何分区"
      replaced: "`c` 挂掉 25 秒后，`a` 和 `b` 已接管全部 6 个分区"
    missed:
      replaced: "`c` 挂掉 25 秒后，6 个分区里 `a` 负责 {{client.a.assigned}} 个，`b` 负责 {{client.b.assigned}} 个。"
    hints:
      - rebalance 再轻量，也还是要挪分区。怎样才能让 `a` 回来时根本不触发 rebalance？
      - 在协调者看来，重启和宕机没有区别，全靠一个超时来区分。心跳间隔是 3 秒，两头都要留出这点余量。
      - 给每个成员配一个各不相同的 `group.instance.id`，再设置 `session.timeout.ms=18000`。
    outcome: 发布没有触发 rebalance，宕机触发了一次。静态成员的会话超时要比一次重启长，又要比你能忍受的中断短，因为这段时间里它的分区没人消费。

production: |
  除了替补，成员数不必超过分区数。停机时要关闭 consumer，并让 rebalance 又少又轻：

  ```java
  props.put("group.id", "billing");
  props.put("partition.assignment.strategy", CooperativeStickyAssignor.class.getName());
  props.put("group.instance.id", podName); // 各不相同，且重启后不变
  props.put("session.timeout.ms", "60000"); // 比一次重启更长
  ```

  默认的策略列表是 `RangeAssignor` 在前、`CooperativeStickyAssignor` 在后，实际效果就是 `range`。去掉 `RangeAssignor` 并滚动重启一次，即可完成切换。

  查看分区归谁、消费组是否稳定：

  ```
  kafka-consumer-groups.sh --bootstrap-server HOST:9092 --group billing --describe --members --verbose
  kafka-consumer-groups.sh --bootstrap-server HOST:9092 --group billing --describe --state
  ```

  从 Kafka 4.0 起可以使用 `group.protocol=consumer`，由 broker 逐个迁移分区，不再让整个组停下；分配策略和会话超时也改在 broker 上配置。本实验只有 classic 协议，它目前仍是默认值。
