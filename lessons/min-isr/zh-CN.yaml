chapter: 一次确认到底保证了什么
title: Kafka 什么时候该拒绝写入？
summary: 两个副本停掉一个，看看两个写入方和一个读取方各自遇到什么。
scaled:
  - "`careful` 10 秒后就放弃（`delivery.timeout.ms`），`request.timeout.ms` 是 5 秒。Kafka 的默认值分别是 120 秒和 30 秒。"

steps:
  predict:
    title: 先猜一猜
    body: |
      `orders` 有两个副本，分别在 broker 1 和 2 上。为了保险，最小 ISR（`min.insync.replicas`）设成了 2。

      现在 broker 2 要停机维护，leader broker 1 一切正常。

      `careful` 用 `acks=all` 写入，`hasty` 用 `acks=1` 写入，consumer `billing` 一直在读。结果会怎样？
    choices:
      both-work: 都能写成功，毕竟 leader 还在。
      both-fail: 都会失败。
      visible: 只有 `hasty` 成功，`billing` 能读到它的消息。
      hidden: 只有 `hasty` 成功，但 `billing` 什么也读不到。

  write:
    title: 少一个副本时写入
    body: |
      停掉 broker 2。这是**正常停机**：它会先通知 controller，随即退出 ISR。

      然后让两个 producer 各写一次。留意 leader 的日志和高水位，以及“原因”列表里的说明。

      broker 2 会带上一个 `ELR` 标记，意思是它虽然不在 ISR 里，但仍有资格当 leader。本课用不到，[后面的课](/lessons/last-replica/)会讲。
    actions:
      stop: 停掉 broker 2
      hasty: 用 acks=1 写 5 条
      careful: 用 acks=all 写 5 条
    goals:
      stopped: 让 ISR 里只剩 leader
      gave-up: 两个 producer 各发 5 条，并等到全部有结果
    hints:
      - 先停 broker 2 再写入，中途不要启动它。`careful` 要 10 秒才有结果。

  explain:
    title: 一次又一次被拒绝
    outcome: "`careful` 有 {{client.careful.acked@gave-up}} 条得到确认，`hasty` 有 {{client.hasty.acked@gave-up}} 条，`billing` 读到 {{client.billing.read@gave-up}} 条。"
    body: |
      ISR 里只有一个副本，而要求至少两个。所以 leader 没有保存 `careful` 的消息，直接返回 `NOT_ENOUGH_REPLICAS`。这正是这项配置的用意：宁可不写，也不能只写一份。

      你可能以为应用会收到这个错误，其实不会。它属于**可重试**的错误，producer 一直在默默重试，前后试了 {{events.batch_retried@gave-up}} 次。

      直到 `delivery.timeout.ms` 耗尽，它才罢休。应用最后拿到的是 `TimeoutException`，按默认配置，这已经是两分钟之后了。

  explain-hidden:
    title: 确认了，却读不到
    body: |
      leader 只对 `acks=all` 的写入检查最小 ISR。`hasty` 的消息它照收不误，从 offset 0 起依次存下。

      现在它的**日志末端**（log end）是 {{partition.orders-0.end@gave-up}}。这是下一条消息将要用的 offset，比最后一条的 offset 大 1。

      可高水位还停在 {{partition.orders-0.hw@gave-up}}。从 Kafka 3.7 起，ISR 低于最小值时高水位不再前进，而 consumer 只能读高水位之前的消息。

      这种故障很隐蔽：写入方没有报错；积压是按高水位算的，所以也不会上涨。

  compare:
    title: 多加一个副本
    body: |
      现在把刚才的过程重放一遍，只改一处：`orders` 在 broker 3 上多一个副本。最小 ISR 仍然是 2，broker 2 照样停机。
    original: 2 副本
    changed: 3 副本
    rows:
      isr: ISR 中的副本数
      careful: acks=all 已确认
      hasty: acks=1 已确认
      read: billing 读到的消息
    outcome: 确认了 {{ledger.acked}} 条，`billing` 读到 {{client.billing.read}} 条。保证没有变，仍是每条消息至少两份，只是现在有了一个副本的余量。

  return:
    title: 维护结束
    body: |
      回到两副本的集群，`hasty` 的消息还卡在高水位之后。

      启动 broker 2，盯着 `billing` 看。`careful` 的消息不会再出现了：producer 已经放弃，只能由应用自己重发。
    actions:
      start: 启动 broker 2
    goals:
      visible: 让 broker 2 回到 ISR，`billing` 读到之前看不见的消息

  grid:
    title: 试试别的组合
    body: |
      再建四个 topic。`r3-min2` 表示 3 副本、最小 ISR 为 2，其余类推。它们的 leader 都是 broker 1。

      每一轮多停一台 broker，再用 `acks=all` 往每个 topic 写一条。这里设了 `retries=0`，一被拒绝就能看到。

      每轮之前先猜一下：哪些 topic 会拒绝？
    actions:
      create: 创建四个 topic
      one: 停掉 broker 2 并写入
      two: 再停掉 broker 3 并写入
    goals:
      one-down: 停一台 broker，四个 topic 各试一次
      two-down: 停两台 broker，再各试一次
    hints:
      - 趁三台 broker 都在，先把 topic 建好。如果 broker 3 停早了，就启动它，重做第一轮。

  explain-grid:
    title: 副本要留余量
    body: |
      每次写入的结果如下：

      | 副本数 | 最小 ISR | 停一台 | 停两台 |
      |---|---|---|---|
      | 2 | 1 | 确认 | 确认 |
      | 3 | 2 | 确认 | **拒绝** |
      | 3 | 3 | **拒绝** | **拒绝** |
      | 1 | 2 | 确认 | 确认 |

      最小 ISR 为 1 时从不拒绝，但只有一份的消息它也照样确认。

      设成 3 听起来最安全，可在三副本下，每重启一台 broker 就是一次故障。

      最后一行是个坑：最小 ISR 实际不会超过副本数，所以对单副本的 topic，设了也白设。

  challenge:
    title: 维护期间又坏了一台
    body: |
      新集群有四台 broker。上个月，一台正在停机升级，另一台又坏了，支付因此中断。

      请创建 `payments`，做到**任意两台** broker 不可用时仍能写入。同时，只有一份的支付消息绝不能被确认。
    goals:
      first-pair: broker 1 和 2 停机时，写入成功
      second-pair: broker 3 和 4 停机时，写入成功
      never-alone: 只剩 broker 1 时，它是 leader 且拒绝写入，也没有消息丢失
    missed:
      first-pair: broker 1 和 2 停机时，5 次写入确认了 {{client.first.acked}} 次。
      second-pair: broker 3 和 4 停机时，5 次写入确认了 {{client.second.acked}} 次。
      never-alone: 只剩 broker 1 时，5 次写入确认了 {{client.alone.acked}} 次，被拒绝 {{client.alone.failed}} 次；全程丢失 {{ledger.lost}} 条。要求是 broker 1 担任 leader，并且 5 次全部拒绝。
    hints:
      - 有两个数要选。其中一个决定了已确认的消息最少有几份。
      - 最小 ISR 必须保持 2。要想少了两个之后还剩两个，一共得有几个副本？
      - 用 `--replication-factor 4`，配合 `min.insync.replicas=2`。
    outcome: 剩下任何一对 broker，写入都得到了确认；只剩 broker 1 时，它拒绝了 {{client.alone.failed}} 条。最小 ISR 决定有多安全；副本数减去最小 ISR，就是不影响写入的前提下最多能坏几台。

production: |
  三副本、最小 ISR 为 2、`acks=all`，可以容忍一台 broker 不可用。这两个数都要自己设，Kafka 的默认值都是 1。

  重启 broker 之前，先确认下面的命令没有输出：刚好处在最小值的分区已经没有余量了。换成 `--under-min-isr-partitions`，列出的就是已经在拒绝写入的分区。

  ```
  kafka-topics.sh --bootstrap-server HOST:9092 --describe --at-min-isr-partitions
  ```

  这类故障不会让积压上涨，所以要给 broker 的 `UnderMinIsrPartitionCount` 配上告警。

  `retries` 再大也不保险，因为 `delivery.timeout.ms` 一到，重试就结束了。超时之后，应用无法知道消息到底写进去没有。要把它留下来重发，并保证重复了也没关系：

  ```java
  producer.send(record, (metadata, error) -> {
    if (error != null) keepForLater(record); // 可能已经写入，也可能没有
  });
  ```
