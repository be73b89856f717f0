chapter: 运维实战
title: 分区数该定多少？
summary: 按流量定好分区数，再让它经历一次短暂的故障。
scaled:
  - 速率缩小到了繁忙系统的 1/200，每秒 30 条可以理解为每秒 6000 条。
  - producer 轮流往各分区写，相当于 key 分布得很均匀；“乱序处理”的计数由此而来，本课不用管。为了少发请求，调大了 `linger.ms`。
  - "`auto.commit.interval.ms` 是 1 秒（默认 5 秒），好让积压数字更及时。挑战中的 `group.initial.rebalance.delay.ms` 是 0.5 秒（默认 3 秒）。"

steps:
  predict:
    title: 先猜一猜
    body: |
      商店每秒写入 30 个订单，一个 consumer 每秒能处理 10 个。有人拿 30 除以 10，给 topic 定了 3 个分区。

      保险起见，消费组 `billing` 还部署了 6 个 consumer。平时完全跟得上。

      现在下游数据库卡了 20 秒，订单堆了起来，这就是消费组的**积压**（lag）。要多久才能消化完？
    choices:
      soon: 20 秒左右，consumer 的数量可是所需的两倍。
      slowly: 得几分钟。
      never: 永远消化不完。

  outage:
    title: 制造一次短暂故障
    body: |
      冻结所有 consumer，看积压涨起来。然后解冻，继续观察。
    actions:
      freeze: 冻结 consumer 20 秒
      thaw: 解冻并等待
      describe: 查看消费组
    goals:
      behind: 让积压达到 600
      worked: 在订单不停的情况下，让消费组累计处理 700 条
    hints:
      - 不要停掉商店，真实的用户可不会等你消化积压。

  explain:
    title: 跟得上，不等于追得上
    outcome: 故障期间积压突破了 600。消费组累计处理完 700 条的那一刻，积压仍有 {{group.billing.lag@worked}}。
    body: |
      在一个消费组里，一个分区只能由一个 consumer 读，所以有 {{group.billing.idle@worked}} 个 consumer 一直闲着。

      剩下三个每秒处理 30 条，同时又新来 30 条，所以页面上的积压只会随着提交小幅波动，降不下去。能用来消化积压的，只有**富余**的那部分处理能力：

      追平时间 = 积压 ÷（处理能力 − 写入速率）

      常见的经验公式是多留一半余量，再向上取整到 broker 数的倍数。这里是 30 ÷ 10 × 1.5 = 4.5，取 6 个分区。

  compare:
    title: 同样的故障，6 个分区
    body: |
      还是那六个 consumer，现在每秒能处理 60 条，富余 30 条。600 条积压应该 20 秒左右就能追平。
    original: 3 个分区
    changed: 6 个分区
    rows:
      idle: 闲置的 consumer
      sent: 已发送
      processed: 已处理
      lag: 结束时的积压
    outcome: 积压回落到 {{group.billing.lag}}，只剩正在处理的那几条。处理能力是写入速率的两倍时，停多久，就要追多久。

  share:
    title: 具体取几，有讲究吗？
    body: |
      你也许听说过“分区数不要用质数”。来试一下：让六个 consumer 先分 7 个分区，再分 12 个。
    actions:
      seven: 分 7 个分区
      twelve: 分 12 个分区
    goals:
      uneven: 让六个 consumer 消费 7 个分区的 topic
      even: 让六个 consumer 消费 12 个分区的 topic

  explain-share:
    title: 快慢取决于最忙的那个
    body: |
      7 个分区时，`s-1` 分到 {{client.s-1.assigned@even}} 个，`s-6` 分到 {{client.s-6.assigned@even}} 个。12 个分区时，`t-1` 分到 {{client.t-1.assigned@even}} 个，`t-6` 也是 {{client.t-6.assigned@even}} 个。

      Kafka 并不忌讳质数。只是分区没法切开分，而整个组的进度取决于最忙的成员。下表是它承担的比例：

      | consumer 数 | 2 | 3 | 4 | 5 | 6 |
      |---|---|---|---|---|---|
      | 7 个分区 | 4/7 | 3/7 | 2/7 | 2/7 | 2/7 |
      | 12 个分区 | 1/2 | 1/3 | 1/4 | 1/4 | 1/6 |

      7 个分区时，加到第五、第六个 consumer，最忙的那个一点也没变轻松。

  many:
    title: 干脆来 300 个？
    body: |
      既然分区要留余量，何不多多益善？建一个 300 个分区的 topic，什么都不写，然后杀掉一台 broker。
    actions:
      create: 创建 300 个分区
      kill: 杀掉 broker 1 并等待
    goals:
      created: 创建有 300 个分区的 `huge`
      elected: 杀掉 broker 1，等它负责的分区都选出新 leader

  explain-many:
    title: 空分区也有成本
    body: |
      `huge` 里一条消息都没有，每台 broker 却要为它维护 {{topic.huge.segments@created}} 个日志段文件，而 `orders` 只要 {{topic.orders.segments@created}} 个。

      被杀掉之前，broker 1 是 {{broker.1.leaders@created}} 个分区的 leader，它一宕机就触发了 {{events.leader_elected@elected}} 次选举。没有 `huge` 的话，还不到十次。

      你可能听过“每台 broker 最多 4000 个分区”“每块盘最多 10 个”之类的说法。Kafka 并没有这些限制。前一条是 ZooKeeper 时代的建议，而 Kafka 4 已经不用 ZooKeeper 了。

      成本只是随分区数一路增加，而且分区数只能加、不能减。可以用[容量规划器](/planner/)按自己的流量算一算。

  challenge:
    title: 一个 topic，两个消费组
    body: |
      topic `trades` 每秒写入 10 条，持续一分钟。有两个消费组要读它，而且都加不了机器。

      - `risk` 有 3 个 consumer，每条处理 280 毫秒，必须一直跟得上。
      - `books` 有 5 个 consumer，每条处理 300 毫秒。它晚 20 秒启动，结束前必须追平。

      按经验公式该用 6 个分区，而你最多可以用 20 个。请选一个两边都满足的数。
    goals:
      risk: 最后一笔交易的 2 秒后，`risk` 已全部处理完
      books: "`books` 也已全部处理完"
      few: 分区数不超过 20
    missed:
      risk: "{{client.desk.acked}} 笔交易里，`risk` 处理了 {{group.risk.processed}} 笔。另加 consumer 或缩短处理时间的不算数。"
      books: "{{client.desk.acked}} 笔交易里，`books` 处理了 {{group.books.processed}} 笔。另加 consumer 或缩短处理时间的不算数。"
      few: "topic 有 {{topic.trades.partitions}} 个分区。"
    hints:
      - 两个组的总处理能力都是刚刚够。各自最忙的 consumer 分到了多少？
      - 6 个或 12 个分区时，`books` 里有人承担的远不止五分之一；5 个或 10 个时，`risk` 里有人承担的远不止三分之一。
      - 找一个既能被 3 整除、又能被 5 整除的数。
    outcome: 用 {{topic.trades.partitions}} 个分区，两个组都按时处理完了全部 {{client.desk.acked}} 笔交易。活分得匀，处理能力才算数。

production: |
  处理速度要自己测。“单分区每秒 2000 条”这类数字，测的是别人的消息和别人的业务逻辑。

  按峰值流量加上追积压所需的余量来估，再向上取一个约数多的数，比如 12、24、60。以后再加分区会改变 key 的去向，所以现在就要给增长留出空间。[容量规划器](/planner/)会替你算好分区数和磁盘，还能把方案直接放进沙盒里跑。

  ```
  kafka-topics.sh --bootstrap-server HOST:9092 --create --topic orders \
    --partitions 12 --replication-factor 3
  kafka-consumer-groups.sh --bootstrap-server HOST:9092 --describe --group billing --members
  ```

  测单个 consumer 的速度，可以在有积压时给处理逻辑计时：

  ```java
  var records = consumer.poll(Duration.ofSeconds(1));
  long began = System.nanoTime();
  records.forEach(this::handle);
  double perSecond = records.count() * 1e9 / (System.nanoTime() - began);
  ```
