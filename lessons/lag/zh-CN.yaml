chapter: 消费者
title: 消费进度存在哪，积压又是什么？
summary: 处理完所有消息，找到 Kafka 记录消费进度的地方，再试一试积压告警。
scaled:
  - 这里积压超过 100 就告警，对应常见的 10000，流量也按比例缩小了。

steps:
  predict:
    title: 先猜一猜
    body: |
      消息读过之后仍留在日志里，所以消费组需要一个书签。consumer 保存书签的动作叫**提交** offset。监控面板上表示消费组落后多少的那个数，叫**积压**（lag）。

      `orders` 里有 100 条消息，`my-group` 已提交的 offset 是 0。

      它的 consumer 配置了 `enable.auto.commit=false`，作者却忘了手动提交。现在它把 100 条全部读完、处理完，积压是多少？
    choices:
      zero: 0。已经没有消息可读了。
      one: 1。最后一条的 offset 是 99，而日志末端是 100。
      hundred: 100。书签没有动过。

  process:
    title: 全部处理完
    body: |
      启动 consumer，留意日志下方的两个标记：一个是它的**消费位置**（position），即接下来要读的 offset；另一个是消费组**已提交的 offset**。

      然后像运维那样查看一下消费组。
    actions:
      start: 处理全部 100 条消息
      describe: 查看消费组
    goals:
      processed: 让 `my-group` 处理完 100 条消息

  explain:
    title: 你不提交，Kafka 就不知道
    outcome: 处理了 {{group.my-group.processed@processed}} 条，积压却是 {{group.my-group.lag@processed}}。
    body: |
      消费位置只存在于 consumer 的内存里，命令显示的是 broker 知道的情况：

      | 列 | 含义 | 当前值 |
      |---|---|---|
      | `CURRENT-OFFSET` | 已提交的 offset | {{offset.my-group.orders-0.committed@processed}} |
      | `LOG-END-OFFSET` | 名为日志末端，实为高水位 | {{partition.orders-0.hw@processed}} |
      | `LAG` | 两者之差 | {{group.my-group.lag@processed}} |

      所以积压的意思是“此刻重启的话要读多少”，它并不反映实际处理了多少。

  compare:
    title: 同样的过程，加上提交
    body: |
      这次 consumer 处理完消息后会提交。

      最后一条消息的 offset 是 99。你觉得它提交的会是几？
    original: 从不提交
    changed: 处理完再提交
    rows:
      processed: 已处理
      committed: CURRENT-OFFSET
      end: LOG-END-OFFSET
      lag: LAG
    outcome: 提交的是 {{offset.my-group.orders-0.committed}}，积压为 {{group.my-group.lag}}。提交的是**下一条**要读的 offset，而不是刚处理完的那一条。

  find:
    title: 找到书签
    body: |
      一次提交就是一条普通的消息，写在内部 topic `__consumer_offsets` 里。这个 topic 有 50 个分区，按组名的哈希值选其中一个，`my-group` 对应的是分区 {{group.my-group.partition@processed}}。

      该分区的 leader 就是这个组的协调者，这里是 broker 2。

      先把那条提交读出来，再杀掉 broker 2，看看书签会不会跟着丢。
    actions:
      read: 读取提交记录
      kill: 杀掉 broker 2，再查看消费组
    goals:
      found: 从 `__consumer_offsets` 读出这个组的提交
      moved: 杀掉协调者，等到新的协调者接任

  explain-find:
    title: 书签也有副本
    body: |
      分区 {{group.my-group.partition@moved}} 和这里的其他分区一样有三个副本。broker {{group.my-group.coordinator@moved}} 成了它的 leader，把日志读一遍，就接任了协调者。

      已提交的 offset 仍然是 {{offset.my-group.orders-0.committed@moved}}，消费组连 rebalance 都没有发生。

      这个 topic 不会无限增长：对每个组的每个分区，Kafka 保留最新的一次提交，旧的会被清理掉。

  predict-alert:
    title: 告警会抓到谁？
    body: |
      常见的做法是积压超过某个固定值就告警，这里定为 100。被监控的有两个组：

      - `clicks` 每秒来 40 条，来一条立刻处理一条，按默认配置每 5 秒提交一次。
      - `refunds` 每秒来一条，consumer 卡在第一条上，一整天都不会动。

      头十秒里，谁会触发告警？
    choices:
      refunds: 卡住的 `refunds`。
      clicks: 健康的 `clicks`。
      both: 两个都会。

  alert:
    title: 观察两个组的积压
    body: |
      恢复 broker 2，启动这两个组。先看终端里的 `LAG` 列，过一会儿再看一次，留意积压**怎么变**。
    actions:
      start: 运行两个组并查看
      again: 2 秒后再看一次
    goals:
      fired: 看到某个组的积压远超 100
      cleared: 看到它又降下来

  explain-alert:
    title: 只看大小，说明不了问题
    outcome: 健康的组积压超过了 150，触发告警；同一时刻，卡住的组只有 {{group.refunds.lag@fired}}。
    body: |
      `clicks` 的积压呈锯齿状：两次提交之间一路上涨，一提交就回落到 {{group.clicks.lag@cleared}}，随即又开始涨。终端里看到多少，取决于查看的时机。其实没有哪条消息等了很久。

      `refunds` 处理了 {{group.refunds.processed@cleared}} 条。它的积压很小，却只涨不跌。

      更可靠的信号有两个：有积压时已提交的 offset 却不动；以及最老的一条待处理消息已经等了多久。

  reset:
    title: 手动挪书签
    body: |
      回到 `my-group`。100 笔订单它都处理完了，可一重启还会再处理一遍。运维可以用 `kafka-consumer-groups.sh --reset-offsets` 挪动书签。

      | 参数 | 作用 |
      |---|---|
      | `--to-offset N` | 消费组接下来从 offset N 读起 |
      | `--to-earliest`、`--to-latest` | 挪到日志的起点或末端 |
      | `--execute` | 真正执行，不加就只是预览 |

      消费组里还有成员时，Kafka 会拒绝重置，所以先停掉 `app`。
    actions:
      stop: 停掉 app
      preview: 预览重置到 100
      execute: 加上 --execute 执行
    goals:
      emptied: 让 `my-group` 里没有成员
      repositioned: 把已提交的 offset 挪到 100

  challenge:
    title: 崩溃后从哪里接着读
    body: |
      消费组 `billing` 里的 `app` **刚刚**崩溃，没来得及提交。它的应用日志最后一行是“offset 59 的订单已扣款”。订单一共 100 笔。它的 `session.timeout.ms` 是 10 秒（Kafka 默认 45 秒）。

      你的脚本执行完后，`app` 会被重启。既不能重复扣款，也不能漏扣。

      同事为了消掉积压，起草了一条重置命令，请把它改对。可以先运行一下，看看 Kafka 怎么说；需要等待时，用 `lab wait 5s` 这样的命令。
    goals:
      no-lag: 积压最终为 0
      none-skipped: 100 笔订单全部扣款
      none-repeated: 没有订单被重复扣款
    missed:
      no-lag: "`app` 重启并运行之后，消费组已提交的 offset 并不在这 100 笔订单的末端。"
      none-skipped: "100 笔订单扣款了 {{ledger.processed}} 笔，跳过了 {{ledger.skipped}} 笔。"
      none-repeated: "有 {{ledger.repeated}} 笔订单被重复扣款。"
    hints:
      - 看看失败那次运行的终端输出，重置生效了吗？`help kafka-consumer-groups` 会列出所有参数。
      - 消费组里没有成员时才能重置，而崩溃的成员在会话超时前仍算在内。另外，不加 `--execute` 只是预览。
      - 先 `lab wait 11s`，再用 `--to-offset 60 --execute` 重置，因为提交的是下一条要读的 offset。
    outcome: 扣款 {{group.billing.processed}} 笔，重复 {{group.billing.repeated}} 笔。如果重置到最新位置，积压同样是 0，却会有 40 笔订单永远没人扣款。

production: |
  积压要按分区看，只看总数会掩盖单个卡住的分区。挪动书签时，先停掉消费组，预览无误后再换成 `--execute`。

  ```
  kafka-consumer-groups.sh --bootstrap-server HOST:9092 --group billing --describe
  kafka-consumer-groups.sh --bootstrap-server HOST:9092 --group billing \
    --topic orders:0 --reset-offsets --to-offset 60 --dry-run
  ```

  按某条消息提交时，记得加一：

  ```java
  var partition = new TopicPartition(record.topic(), record.partition());
  consumer.commitSync(Map.of(partition, new OffsetAndMetadata(record.offset() + 1)));
  ```

  告警要盯积压是否持续增长，以及最老的待处理消息等了多久。要从 consumer 外部测量，因为挂掉的 consumer 什么也不会上报。积压数的是 offset，事务标记也算在内。

  `offsets.topic.replication.factor` 要保持为 3，官方示例配置里写的是 1。消费组没有成员的时间超过 `offsets.retention.minutes`（默认一周），已提交的 offset 就会被删除。
