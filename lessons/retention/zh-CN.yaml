chapter: 哪些数据会留下来
title: Kafka 会等我的 consumer 吗？
summary: 让 consumer 停得比保留时间还久，看它回来后从哪里接着读。
scaled:
  - "本课的 `retention.ms` 是 30 秒，Kafka 默认 7 天。"
  - "`segment.ms` 是 10 秒，后面用到的 `segment.bytes` 是 1 MiB；默认分别为 7 天和 1 GiB。"
  - "`log.retention.check.interval.ms` 是 1 秒，默认 5 分钟。"

steps:
  predict:
    title: 先猜一猜
    body: |
      topic `events` 每秒写入两条消息。它的**保留时间**（retention）是 30 秒，也就是每条消息保证存这么久。

      消费组 `audit` 刚刚停掉。它的**已提交 offset** 存在 Kafka 里，相当于一枚书签，记着下次从哪里读。

      如果它 90 秒后才回来，会从哪里接着读？
    choices:
      bookmark: 从书签处。还没消费的消息，Kafka 会留着。
      oldest: 从现存最早的那条消息。
      end: 从日志末端，连还没删的消息也不读了。

  away:
    title: 让它停一阵
    body: |
      分区在磁盘上是一串文件，每个文件叫一个**日志段**（segment），只有最新的那个接受写入。多久新开一个由 topic 的 `segment.ms` 决定，这里是 10 秒。

      让时间往前走，留意**日志起点**，也就是还能读到的最小 offset。它是一点点往前挪，还是一跳一跳的？
    actions:
      wait: 等 90 秒
      segments: 列出日志段文件
    goals:
      passed: 在 `audit` 停着的时候，让日志起点到达 offset 100
    hints:
      - 等待期间不要启动 `audit`。如果已经启动了，请重新开始本课。

  back:
    title: 让 consumer 回来
    body: |
      日志起点是跳着走的，一次删掉一整段。一个日志段里**最新**的消息超过了 `retention.ms`，这一段就会被删，不管有没有人读过。

      日志起点现在是 {{partition.events-0.start}}，而 `audit` 停着的这段时间，书签一直停在 {{offset.audit.events-0.committed@passed}}。请启动 consumer。
    actions:
      start: 启动 audit
    goals:
      resumed: 让 `audit` 重新读到消息

  explain:
    title: Kafka 不等人
    outcome: "`audit` 跳过了 {{group.audit.skipped@resumed}} 条。可过期删除的只是 offset {{partition.events-0.start@resumed}} 之前的那些，其余的当时都还在日志里。"
    body: |
      consumer 按书签上的 offset 去拉取，broker 回了一个 `OFFSET_OUT_OF_RANGE`。

      这时就看 consumer 的 `auto.offset.reset` 了。默认值是 `latest`，直接跳到末端，于是还没删的那些消息也一并跳过了。

      业务代码收不到任何异常。积压（lag）还会降到接近零，监控看上去反而更健康了。

  compare-earliest:
    title: 停同样久，改用 earliest
    body: |
      配置 `auto.offset.reset=earliest` 后，书签失效的 consumer 会回到日志起点。这样就没事了吗？
    original: latest
    changed: earliest
    rows:
      written: 已写入
      start: 过期删除
      processed: 已处理
      skipped: 被跳过
    outcome: 剩下的都读到了，但还是跳过了 {{group.audit.skipped}} 条。删掉的日志段，consumer 怎么配都找不回来。

  compare:
    title: 停同样久，延长保留时间
    body: |
      这次只改 topic：保留 120 秒，比 consumer 停的时间长。
    original: 保留 30 秒
    changed: 保留 120 秒
    rows:
      written: 已写入
      start: 过期删除
      processed: 已处理
      skipped: 被跳过
    outcome: 跳过 {{group.audit.skipped}} 条。保留时间有多长，留给你发现并修好 consumer 的时间就有多长。

  size:
    title: 按大小保留
    body: |
      `retention.bytes` 是另一道上限，按单个分区计算。时间和大小，哪个先到就按哪个删。

      建一个保留 7 天、上限 1 MiB 的 topic，往里写扫描件，再试一个特别大的。

      最后改成只发**引用**：文件放进对象存储，消息里只带地址和校验和。
    actions:
      scans: 发 12 份 300 KB 的扫描件
      huge: 发一份 2 MiB 的
      references: 发 13 条 150 字节的引用
    goals:
      trimmed: 让 `scans` 因为大小上限而删除消息
      refused: 让一条消息被拒绝
      referred: 往 `scan-refs` 写入 13 条引用

  explain-size:
    title: 消息越大，留得越短
    body: |
      `scans` 说是保留 7 天，可才过几秒就删了 {{partition.scans-0.start@referred}} 条，而总共只写了 {{partition.scans-0.end@referred}} 条。

      删完还剩 {{partition.scans-0.bytes@referred}} 字节，仍然高于上限。因为只有删掉一段之后剩余部分还不小于 `retention.bytes`，Kafka 才会删。所以磁盘要多留一个日志段的余量。

      那条 2 MiB 的消息是 producer 自己拒绝的（`MESSAGE_TOO_LARGE`），因为 `max.request.size` 只有 1 MiB。就算调大它，broker 也会按 topic 的 `max.message.bytes` 拒绝。

      而 {{partition.scan-refs-0.end@referred}} 条引用一条没删，总共才 {{partition.scan-refs-0.bytes@referred}} 字节。

  challenge:
    title: 磁盘很小，consumer 还会掉线
    body: |
      topic `clicks` 每秒写入一条 10 KB 的消息，持续三分钟。其间 consumer `report` 会停 60 秒，重新入组还要再花几秒。

      要求它一条都不漏，并且结束时 topic 最多占 1 MB。

      同事算了一下，90 秒的消息是 900 KB，于是写了下面这条命令。先跑一遍，再把它改对。

      这里的 broker 每秒检查一次过期的日志段（默认 5 分钟一次）。没写的 topic 配置都取 Kafka 的默认值。
    goals:
      read: "`report` 处理完全部 180 条消息"
      small: 旧消息被删除，结束时 topic 不超过 1 MB
    missed:
      read: "180 条消息里，`report` 处理了 {{client.report.processed}} 条，跳过了 {{ledger.skipped}} 条。"
      small: "180 条消息确认了 {{client.site.acked}} 条。结束时 topic 里还有 {{topic.clicks.records}} 条，占 {{topic.clicks.bytes}} 字节。"
    hints:
      - 同事建的 topic 删掉了几条消息？过期删除的最小单位是什么？
      - 日志段默认写满 1 GiB 或满 7 天才关闭。在那之前，它里面最新的消息永远不会过期。
      - 日志里最多有 `retention.ms` 再加一个日志段的数据。让两者之和小于 100 秒，同时 `retention.ms` 大于 65 秒。日志段的时长用 `segment.ms` 控制。
    outcome: 结束时 topic 占 {{topic.clicks.bytes}} 字节，共 {{topic.clicks.segments}} 个日志段，跳过 {{group.report.skipped}} 条。保留时间决定至少留多少，日志段决定还会多留多少。

production: |
  保留时间要大于“最长故障时间 + 追平积压的时间”，不妨按长假前一晚出故障来估。所需磁盘约为每秒字节数 × 保留时间 × 副本数，每个分区的每个副本再多算一个日志段。

  ```
  kafka-configs.sh --bootstrap-server HOST:9092 --alter --entity-type topics --entity-name events \
    --add-config retention.ms=604800000,segment.ms=86400000
  kafka-get-offsets.sh --bootstrap-server HOST:9092 --topic events --time earliest
  ```

  消费组的已提交 offset 接近这个最早 offset 时就该告警。另外，消费组没有成员超过 `offsets.retention.minutes`（7 天），书签本身也会过期。

  如果宁可停下也不能悄悄跳过，就关掉自动重置。这样一来，新消费组要先用 `kafka-consumer-groups.sh --reset-offsets` 设好初始 offset。

  ```java
  props.put("auto.offset.reset", "none");
  try {
    records = consumer.poll(Duration.ofSeconds(1));
  } catch (OffsetOutOfRangeException gap) {
    alert(gap.offsetOutOfRangePartitions());
    consumer.seekToBeginning(gap.partitions());
  }
  ```
