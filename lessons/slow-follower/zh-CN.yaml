chapter: 一次确认到底保证了什么
title: acks=all 到底在等谁？
summary: 把一个 follower 放到远处，测一测 min.insync.replicas 取三种值时的写入延迟。
scaled:
  - "`replica.lag.time.max.ms` 调成了 10 秒，Kafka 的默认值是 30 秒。"
  - 这里的延迟来自模拟，不是 Kafka 的性能测试数据。

steps:
  predict:
    title: 先猜一猜
    body: |
      `orders` 只有一个分区，leader 是 broker 1。数据传到 follower 2 要 5 毫秒；follower 3 在另一个地域，要 200 毫秒。

      topic 配置 `min.insync.replicas`（下面简称**最小 ISR**）规定了 `acks=all` 的写入至少需要几个同步副本，leader 自己也算一个。

      接下来把最小 ISR 分别设为 1、2、3，测量从发送到确认的**延迟**。结果会是怎样？
    choices:
      rising: 1 和 2 都很快，只有 3 超过 200 毫秒。
      quick: 三种都很快，follower 是在后台复制的。
      same: 三种都超过 200 毫秒。

  measure:
    title: 三种都测一遍
    body: |
      每个按钮都会先改配置，再用 `acks=all` 写 40 条。topic 配置改完立即生效，不用重启。

      留意高水位：它在跟着哪个 follower 走？
    actions:
      one: 测最小 ISR 为 1
      two: 测最小 ISR 为 2
      three: 测最小 ISR 为 3
    goals:
      one: producer `min1` 的 40 条得到确认
      two: "`min2` 的 40 条得到确认"
      three: "`min3` 的 40 条得到确认"

  explain:
    title: all 指的是整个 ISR
    outcome: 最小 ISR 为 1、2、3 时，平均延迟分别是 {{client.min1.latency_mean_ms@one}}、{{client.min2.latency_mean_ms@two}} 和 {{client.min3.latency_mean_ms@three}} 毫秒。
    body: |
      有个常见的说法：最小 ISR 设成几，`acks=all` 就等几个副本，所以设成 3 比 2 慢。

      实际上，高水位越过一条消息，它才会被确认；而高水位取决于 **ISR 里最慢的那个副本**。三次测量中，follower 3 一直都在 ISR 里。

      平均值比 200 毫秒还高，是因为消息往往得先等 follower 3 的下一次 fetch。

      最小 ISR 管的不是“等几个副本”，而是“什么时候拒绝写入”：ISR 的成员少于这个数，就拒绝。这里 ISR 始终有三个成员，所以设成几都一样。

  stall:
    title: 让慢的 follower 卡住
    body: |
      follower 慢，每次写入都跟着慢。那如果它彻底卡住，写入是不是就永远停了？

      先把最小 ISR 改回 2，再拦住 follower 3 的 fetch，就像它的磁盘卡住了一样。它的进程还活着，心跳也正常。

      看着未确认的消息越堆越多，同时留意 ISR 的变化。
    actions:
      back: 最小 ISR 改回 2
      stall: 卡住 follower 3，继续写入
    goals:
      dropped: 让 follower 3 一直卡到被移出 ISR
      flowing: 在没有它的情况下，`shop` 的 36 条得到确认
    hints:
      - 如果最小 ISR 还是 3，两个副本就不够。点第一个按钮，再等一会儿。

  explain-stall:
    title: 在不在 ISR，看的是时间
    body: |
      最倒霉的一条等了 {{client.shop.latency_max_ms@flowing}} 毫秒，最后一条只用了 {{client.shop.latency_last_ms@flowing}} 毫秒。

      这中间，leader 把 follower 3 移出了 ISR。从那以后，“all”就只剩 broker 1 和 2 了。

      follower 落后多少条并不重要。只要超过 `replica.lag.time.max.ms` 还没追上过 leader，它就会被移出。leader 每隔这个时长的一半检查一次，所以按 Kafka 的默认值，写入会卡 30 到 45 秒。

      卡死的 follower 只拖累一阵子；慢却总能追上的 follower，会一直拖累下去。

  compare:
    title: 同样的 follower，换成 acks=1
    body: |
      现在把刚才的过程重放一遍，距离一样远，也一样会卡住，只是 producer 改用 `acks=1`。
    original: acks=all
    changed: acks=1
    rows:
      far: follower 很远时的平均延迟（毫秒）
      stalled: follower 卡住时的最长等待（毫秒）
      after: 最后一条的延迟（毫秒）
    outcome: "`shop` 最多只等了 {{client.shop.latency_max_ms}} 毫秒，因为根本不用等 follower。不过变快的只是回复：consumer 照样要等高水位，已确认的消息也可能随 leader 一起丢掉。"

  challenge:
    title: 又快又稳
    body: |
      新集群有四台 broker。1、2、4 在同一个地域，broker 3 离它们都有 200 毫秒。

      请创建 topic `payments`。`--replica-assignment` 列出存放副本的 broker，排第一的是 leader。

      测试会先用 `acks=all` 写入；然后停掉 broker 1，再写；最后停掉 2 和 3，再试一次。
    goals:
      quick: broker 都正常时，每次写入都在 50 毫秒内得到确认
      survives: 至少三个副本，broker 1 停机后仍能写入
      never-alone: 只剩一台 broker 时，不确认任何写入
    missed:
      quick: broker 都正常时，10 次写入确认了 {{client.normal.acked}} 次，等确认最久的一次用了 {{client.normal.latency_max_ms}} 毫秒。
      survives: broker 1 停机后，10 次写入确认了 {{client.one-down.acked}} 次。要求是 10 次全部确认，且副本数至少为 3。
      never-alone: 只剩一台 broker 时确认了 {{client.alone.acked}} 次写入，要求是 0 次；broker 都正常时确认了 {{client.normal.acked}} 次，要求是 10 次。
    hints:
      - 不管最小 ISR 设成几，leader 都会等 ISR 里的每一个成员。
      - 如果一台 broker 上没有这个分区的副本，leader 就不会等它。
      - 把三个副本放在 broker 1、2、4 上，最小 ISR 保持 2。
    outcome: 最慢的一次写入用了 {{client.normal.latency_max_ms}} 毫秒。决定延迟的是副本放在哪里。代价是，所有副本现在都在同一个地域了。

production: |
  用三副本、最小 ISR 为 2。调低不会更快；调到 3 也不会更慢，但每次重启 broker 都会导致写入中断。

  ```
  kafka-configs.sh --bootstrap-server HOST:9092 --alter --entity-type topics \
    --entity-name orders --add-config min.insync.replicas=2
  ```

  `acks=all` 变慢时，去找最慢的那个 follower。在 leader 上，`Produce` 请求的 `RemoteTimeMs` 就是等 follower 的时间，`IsrShrinksPerSec` 是 ISR 收缩的频率。下面的命令列出有副本掉队的分区：

  ```
  kafka-topics.sh --bootstrap-server HOST:9092 --describe --under-replicated-partitions
  ```

  直接宕机的 follower 反而比卡住的更快被移出，只需一个 `broker.session.timeout.ms`，即 9 秒。producer 的超时要能撑过这两种情况，也不要每发一条就同步等待：

  ```java
  props.put("delivery.timeout.ms", 120000); // 默认值，足够撑过 45 秒的卡顿
  producer.send(record, callback);          // 不要写成 send(record).get()
  ```
