chapter: 一次确认到底保证了什么
title: 确认了就等于落盘了吗？
summary: 先把三台 broker 全杀掉，再把它们全断电，数数每次还剩多少。
scaled:
  - 这里的延迟来自模拟，不是 Kafka 的性能测试数据。

steps:
  predict:
    title: 先猜一猜
    body: |
      `orders` 用的是推荐配置：三副本、最小 ISR 为 2、`acks=all`。

      先写 100 条并得到确认，然后像 `kill -9` 那样**杀掉**全部三个 broker 进程。

      接着再写 100 条，这次给三台机器同时**断电**。

      哪一种会丢掉已确认的消息？
    choices:
      neither: 都不会。确认过的消息已经在三块磁盘上了。
      power: 只有断电会丢。
      both: 都会丢。消息还只在 broker 的内存里。

  kill:
    title: 杀掉所有 broker
    body: |
      先写入，然后看看消息的下方：有横条的，才是已经落盘的。

      杀掉三个进程，再把它们启动起来。机器本身一直开着。
    actions:
      write: 写 100 条
      kill: 三个全杀掉
      start: 三个全启动
    goals:
      killed: 100 条得到确认后，让三台 broker 全部下线
      restarted: 让三台都回到 ISR

  cut:
    title: 断电
    body: |
      重启之后，日志里有 {{partition.orders-0.end@restarted}} 条消息。

      再来一遍，这次直接拔电源。写完就拔，趁新消息下面还没有横条。
    actions:
      write: 再写 100 条
      cut: 三台全断电
      start: 三台全启动
    goals:
      cut: 再确认 100 条，并在它们落盘之前全部断电
      powered: 让三台都回到 ISR
    hints:
      - 写完过了 30 秒，消息就落盘了。请启动 broker，重新写一次，然后早点断电。

  explain:
    title: 写了，不等于落盘了
    outcome: 杀进程丢了 {{client.before-kill.lost@powered}} 条，断电丢了 {{client.before-cut.lost@powered}} 条。
    body: |
      broker 写日志文件时，数据先进入**页缓存**（page cache）。这块内存归操作系统管，过一阵才会写回磁盘。这里是 30 秒，和 Linux 差不多。

      进程被杀，页缓存不受影响；机器断电，页缓存就全没了。

      所以 `acks=all` 的意思其实是“已经在每个同步副本所在机器的内存里”。Kafka 赌的是这些机器不会同时出事。

  explain-survivors:
    title: 前 100 条为什么还在
    body: |
      前 100 条躲过了断电，哪怕它们写入还不到 30 秒。

      是之前那次重启救了它们。broker 异常退出后再启动，会先检查自己的日志，这叫**日志恢复**（recovery）。在这里，恢复的最后一步就是把日志写到磁盘上。

      所以断电之前，前 100 条下面已经有横条了，后 100 条还没有。

  explain-elections:
    title: 两次 unclean 选举
    body: |
      你从没允许过 unclean 选举，“原因”列表里却两次都出现了。

      controller 分不清杀进程和断电。它只知道三台 broker 都没有正常停机，哪一台都可能丢过消息。

      既然没有哪个副本能确定是完整的，它就选最后一任已知的 leader。这不受配置控制，但毕竟没有把握，所以算 unclean 选举。

      杀进程那次，这个 leader 一条不少；断电那次，它确实丢了消息。

  compare:
    title: 每次写入都刷盘
    body: |
      程序可以要求操作系统立刻把数据写到磁盘，并等它写完。这叫**刷盘**，也就是 flush 或 `fsync`。

      Kafka 能不能等每个副本都刷完盘再确认？现在把刚才的过程重放一遍，只改一处：设置 `flush.messages=1`，每写一条就刷一次。
    original: 默认配置
    changed: flush.messages=1
    rows:
      confirmed: 已确认
      lost: 确认后丢失
      latency: 平均延迟（毫秒）
    outcome: 丢失 {{ledger.lost}} 条。follower 刷完盘才会发下一次 fetch，所以 `acks=all` 现在意味着“已经在每个同步副本的磁盘上”。代价是每次写入都要等磁盘，平均延迟涨到了 {{client.before-cut.latency_mean_ms}} 毫秒。

  recipe:
    title: 单副本加定时刷盘，行吗？
    body: |
      有个流传很广的做法，号称单副本也不丢数据：每 10000 条或者每 2 秒刷一次盘。

      照这样建一个 topic，写 100 条，等 3 秒，然后给它所在的 broker 断电。
    actions:
      write: 写 100 条，等 3 秒
      cut: 给 broker 1 断电再重启
    goals:
      recipe-failed: 写入后 30 秒内断一次电，检验这个做法
    hints:
      - 如果等得太久，操作系统已经把消息写回磁盘了。把两个按钮再各点一次。

  explain-recipe:
    title: 定时刷盘根本没运行
    body: |
      确认了 {{client.recipe.acked@recipe-failed}} 条，丢了 {{client.recipe.lost@recipe-failed}} 条。两项配置都没起作用。

      `flush.messages=10000`：条数还没到。

      `flush.ms=2000`：时间是到了，可没人去检查。负责检查的后台任务每隔 `log.flush.scheduler.interval.ms` 运行一次，而默认值相当于永不运行。这是 broker 配置，改了要重启。

      就算这个任务在运行，上次刷盘之后的消息也仍然有风险。

  challenge:
    title: 门店里的单机 broker
    body: |
      一家门店在库房里跑着唯一一台 broker，那里经常停电。磁盘也慢，刷一次盘要 30 多毫秒。broker 的配置不能改。

      - `sales`：已确认的消息一条都不能丢。
      - `sensors`：每秒 20 条读数，确认必须快，最多可以丢 50 条。

      请创建这两个 topic。测试会往两边写入，然后断电。
    goals:
      sales-safe: 已确认的销售记录全部保住
      sensors-bounded: 已确认的读数最多丢 50 条
      sensors-quick: 读数的平均确认时间不超过 15 毫秒
    missed:
      sales-safe: 23 条销售记录确认了 {{client.till.acked}} 条，断电后丢失 {{client.till.lost}} 条。
      sensors-bounded: 51 条读数确认了 {{client.meter.acked}} 条，断电后丢失 {{client.meter.lost}} 条。
      sensors-quick: 51 条读数确认了 {{client.meter.acked}} 条，平均用时 {{client.meter.latency_mean_ms}} 毫秒。
    hints:
      - 两项刷盘配置里，只有一项不依赖后台任务。
      - 只有触发刷盘的那次写入需要等磁盘，其余的不用。两次刷盘之间，最多可以隔多少条？
      - "`sales` 用 `flush.messages=1`；`sensors` 取 10 到 50 之间的值。"
    outcome: "`sales` 丢了 {{client.till.lost}} 条，每次写入 {{client.till.latency_mean_ms}} 毫秒；`sensors` 丢了 {{client.meter.lost}} 条，每次写入 {{client.meter.latency_mean_ms}} 毫秒。调 `flush.messages`，就是在延迟和断电时的损失之间做取舍。"

production: |
  大多数集群不动刷盘配置，而是设法不让副本同时出事。把 `broker.rack` 设成每台 broker 所在的机架或可用区，Kafka 就会把新分区的副本分散开。

  如果副本共用一路电源，或者只有一个副本，就给重要的 topic 开启刷盘。开之前，先在自己的磁盘上测一下开销。

  ```
  kafka-configs.sh --bootstrap-server HOST:9092 --alter --entity-type topics \
    --entity-name payments --add-config flush.messages=1
  ```

  一次刷盘覆盖整个批次，所以批次越大越划算。另外，producer 的 `flush()` 虽然叫这个名字，却和磁盘毫无关系：

  ```java
  props.put("linger.ms", 20); // 批次更满，刷盘次数更少
  producer.flush();           // 等的是确认，不是刷盘
  ```

  做故障演练要真的断电。`kill -9` 不影响页缓存，验证不了断电的情况。
