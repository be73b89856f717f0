chapter: 日志与 key
title: 为什么一个 consumer 忙不过来，另外五个却闲着？
summary: 一个大客户塞满了一个分区。把分区和 consumer 都翻倍，看看有没有用。
scaled:
  - 为了看得清，速率调得很低，高峰也只有 10 秒。重要的是比例，不是绝对值。
  - consumer 的 `metadata.max.age.ms` 调成了 2 秒，好让它们尽快发现新分区。Kafka 的默认值是 5 分钟。

steps:
  predict:
    title: 先猜一猜
    body: |
      topic `orders` 有六个分区，消费组 `billing` 有六个 consumer，一人一个。每个每秒能处理 10 条，加起来是 60 条。

      高峰期每秒也只有 30 个订单。key 是客户名，其中 60% 的订单来自同一个客户 `acme`。可是每到高峰，billing 都会积压。

      有人提议扩到 12 个分区、12 个 consumer。扩完之后，积压会怎样？
    choices:
      gone: 不再积压。
      half: 大约减半。
      same: 几乎不变。

  rush:
    title: 来一次高峰
    body: |
      先用周一的高峰，量一量问题有多大。

      消费组会记下自己在每个分区处理到了哪里，这叫**已提交的 offset**。这个位置之后还没处理的消息数，就是**积压**（lag）。

      高峰过后查看消费组，在终端里比较各个分区的 `LAG`。
    actions:
      send: 每秒 30 个订单，发 10 秒
      describe: 查看消费组
    goals:
      first-rush: 周一的 300 个订单全部得到确认

  explain-rush:
    title: 一个 key，一个分区，一个 consumer
    body: |
      最后一个订单得到确认时，消费组积压了 {{group.billing.lag@first-rush}} 条，其中 {{offset.billing.orders-0.lag@first-rush}} 条在分区 0。只要时间在走，billing 就还在处理，所以现在屏幕上的数字可能更小。

      `acme` 哈希到分区 0，于是 {{ledger.acked@first-rush}} 个订单里有 {{partition.orders-0.end@first-rush}} 个进了这个分区。流量占比这么大的 key，叫**热点 key**。

      另外五个 consumer 有空也帮不上忙。在一个消费组里，一个分区只由一个 consumer 读取，消息的顺序正是靠这一点保证的。

  double:
    title: 全部翻倍
    body: |
      先等 billing 把积压处理完，这样第二次高峰也从零开始。

      然后加六个分区、六个 consumer。消费组会重新分配分区，这个过程叫 **rebalance**。

      周二再来一次同样的高峰，盯着分区 0 看。
    actions:
      drain: 等 billing 处理完
      double: 扩到 12 个分区、12 个 consumer
      send: 再来一次同样的高峰
    goals:
      drained: 等 billing 处理完周一的订单
      doubled: 12 个 consumer 都分到了分区
      second-rush: 周二的 300 个订单全部得到确认
    hints:
      - 按顺序点按钮。如果点完目标还没达成，就再等几秒。

  explain:
    title: 加分区拆不开一个 key
    outcome: 高峰结束那一刻，分区 0 的积压在 6 个 consumer 时是 {{offset.billing.orders-0.lag@first-rush}} 条，12 个时是 {{offset.billing.orders-0.lag@second-rush}} 条。
    body: |
      不管有多少分区，一个 key 都只会哈希到其中一个。

      光是 `acme` 每秒就有 18 条，而负责它的 consumer 每秒只能处理 10 条。哪怕有一千个分区，积压每秒也至少涨 8 条。

      翻倍的效果，只是把几个小客户从它旁边挪开了。

      评估容量时，别拿总流量比总处理能力，要拿**最忙的分区**比**单个 consumer**。

  compare:
    title: 把 key 打散
    body: |
      现在把两次高峰重放一遍，只改一处：producer 给热点 key 随机加上 64 种后缀之一，比如 `acme-17`、`acme-3`。这种做法叫**加盐**。

      在 Kafka 看来，这是 64 个不同的 key。代价是什么？
    original: acme
    changed: acme-0 至 acme-63
    rows:
      sent: 已确认的订单
      hot: 分区 0 中的消息
      lag: 第二次高峰后所有分区的总积压
      early: 乱序处理
    outcome: 积压降到了 {{group.billing.lag}} 条，但 acme 有 {{group.billing.processed_out_of_order}} 个订单抢在更早的订单之前被处理了。加盐是拿顺序换吞吐，只能用在不在乎顺序的地方。

  challenge:
    title: 没有热点 key，也会堵
    body: |
      三家店往 `stock`（六个分区）发库存变更，每家每秒 8 条，持续五秒。你的脚本执行完后，会启动六个 consumer，它们入组要 6 秒左右，之后每个每秒能处理 10 条。

      单看哪一家，一个 consumer 都应付得来。可仓库还是积压了。

      找出原因并解决。每家店的变更必须保持有序，consumer 不能改。
    goals:
      all-sent: 120 条变更都已写入，key 仍是 `books`、`toys` 和 `games`
      keeps-up: 六个 consumer 开工后七秒内全部处理完
      in-order: 同一家店的变更没有乱序
    missed:
      all-sent: 写入了 {{client.audit.processed}} 条变更，用到 {{client.audit.cached}} 个 key。要求是 120 条，key 就是这三家店的名字。
      keeps-up: 时间到了，已确认 {{ledger.acked}} 条变更，这六个 consumer 处理了 {{trial.group.warehouse.processed}} 条。120 条必须全部由它们处理完。
      in-order: 仓库处理了 {{group.warehouse.processed}} 条变更，其中 {{group.warehouse.processed_out_of_order}} 条抢在同一家店更早的变更之前。
    hints:
      - 先原样跑一遍，数数有几个分区收到了消息。也可以用 [key 分区计算器](/reference/partitioner/)查一下这三个 key。
      - 有两个 key 哈希到了同一个分区，加起来每秒 16 条。要把它们分开，但每个 key 自己不能拆。
      - "`books` 和 `toys` 都在分区 0，`games` 在分区 1。用 `--route KEY=分区号` 把前两者之一挪到空闲的分区。"
    outcome: "{{group.warehouse.processed}} 条变更按时处理完，用到了 {{topic.stock.used}} 个分区。热点分区不一定是热点 key 造成的：key 很少时，两个 key 撞到一起并不稀奇。"

production: |
  积压要按分区看，不能只看总数。某一行远高于其他行，要么是热点分区，要么是 consumer 卡住了。如果它的 `LOG-END-OFFSET` 也涨得更快，那就是热点。

  ```
  kafka-consumer-groups.sh --bootstrap-server HOST:9092 --describe --group billing
  ```

  然后对这个分区抽样，统计各个 key 的条数：

  ```
  kafka-console-consumer.sh --bootstrap-server HOST:9092 --topic orders --partition 0 \
    --max-messages 10000 --property print.key=true --property print.value=false \
    | sort | uniq -c | sort -rn | head
  ```

  最好的办法是换一个粒度更细的 key，只保住真正需要的顺序。完全不需要顺序才加盐。如果整个 key 都必须有序，就只能提高 consumer 的处理速度。

  ```java
  String finer = customerId + ":" + orderId; // 同一个订单的事件仍然有序
  String salted = customerId + "-" + ThreadLocalRandom.current().nextInt(64); // 不保证顺序
  ```
