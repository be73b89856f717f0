chapter: 哪些数据会留下来
title: 日志压实之后还剩什么？
summary: 趁缓存离线时删掉一个 key，再让缓存重新上线。
scaled:
  - "本课的 `delete.retention.ms` 是 5 秒，Kafka 默认 1 天。"
  - "`segment.ms` 是 2 秒，`retention.ms` 是 40 秒，默认都是 7 天。"
  - "`log.cleaner.backoff.ms` 是 0.5 秒，`log.retention.check.interval.ms` 是 1 秒，`min.cleanable.dirty.ratio` 是 0.01；默认分别为 15 秒、5 分钟和 0.5。"

steps:
  predict:
    title: 先猜一猜
    body: |
      topic `users` 配置了 `cleanup.policy=compact`。**压实**（compaction）的意思是：同一个 key 有了新消息，旧的就可以清掉。很多人因此把这种 topic 当成一张表。

      现在 `ann`、`bob`、`cat` 各有五个版本。consumer `cache` 已经全部读完，把每个 key 的最新值存在自己的磁盘上，然后下线了。

      接下来删除 `cat`，让压实跑两轮，再让 `cache` 从已提交的 offset 接着读。结果会怎样？
    choices:
      learns: 它读到删除操作，把 `cat` 去掉。
      fails: 它会报错，因为那个 offset 已经不在了。
      stale: 它一直留着 `cat`，也不报错。

  delete:
    title: 删除一个 key
    body: |
      日志只能追加，所以删除 key 的办法是再写一条**墓碑**（tombstone）：key 不变，value 为 null。

      负责压实的是 broker 里的 **cleaner** 线程。它从不碰最新的日志段，而新日志段只有在写入时才会创建。所以写完墓碑，还得随便再写一条占位消息。
    actions:
      tombstone: 给 cat 写一条墓碑
      roll: 写一条占位消息
      read: 看看还剩什么
    goals:
      written: 写入墓碑
      cleaned: 触发压实，只剩 4 条消息
    hints:
      - 占位消息要比墓碑晚 2 秒以上，否则两条会落进同一个日志段。

  explain-cleaned:
    title: 每个 key 留最新的一条，位置不变
    body: |
      {{partition.users-0.end@cleaned}} 条消息只剩 {{partition.users-0.stored@cleaned}} 条：最后的 `ann`、最后的 `bob`、墓碑和占位消息。

      看看它们的 offset，一个都没变。日志里只是多了些空洞，consumer 读到时直接跨过去。

      墓碑暂时还在，好让 consumer 知道这个 key 删了。从这第一轮压实算起，它会保留 `delete.retention.ms`，之后再压实时连它也会被清掉。

  expire:
    title: 回来晚了
    body: |
      等墓碑的 5 秒过去。日志有了新写入才会再次压实，所以还要补几条占位消息。

      然后启动 `cache`。作为对照，再从头读一遍日志，建一份新缓存 `fresh`。
    actions:
      again: 等一会儿，再写占位消息
      start: 启动 cache
      fresh: 等 45 秒，新建一份缓存
    goals:
      purged: 在 `cache` 离线期间让墓碑被清掉
      resumed: 让 `cache` 追上进度
      rebuilt: 用同一个 topic 填充 `fresh`
    hints:
      - 如果 `cache` 在第二轮压实之前就回来了，它已经读到了墓碑。请重新开始本课。

  explain:
    title: 同一个 topic，两份缓存对不上
    outcome: "`cache` 里有 {{client.cache.cached@rebuilt}} 个 key，`fresh` 里有 {{client.fresh.cached@rebuilt}} 个。多出来的正是 `cat`。"
    body: |
      `cache` 要读的正是墓碑原来所在的 offset。那里如今只是个普通的空洞，broker 就把后面的消息给了它。

      没有报错，积压也是零。这个已删除的用户会永远留在缓存里。

      只有 consumer 落后的时间从不超过 `delete.retention.ms`，压实的 topic 才能当表用。

  compare:
    title: 同样的过程，压实加过期删除
    body: |
      这个 topic 还配了 `retention.ms=40000`，只是单用 `compact` 时它不起作用。改成 `cleanup.policy=compact,delete`，两条规则就同时生效。

      `ann` 和 `bob` 已经 40 多秒没更新了，它们的最新值还保得住吗？
    original: compact
    changed: compact,delete
    rows:
      start: 日志起点
      stored: 日志中的消息
      old: cache 中的 key
      fresh: fresh 中的 key
    outcome: 保不住。`fresh` 只读到 {{client.fresh.cached}} 个 key，就是那条占位消息。日志段一过期就删，哪怕里面是某个 key 仅有的值。

  compare-lag:
    title: 同样的过程，推迟压实
    body: |
      `min.compaction.lag.ms` 规定消息写入多久之后才允许压实。把它设成十分钟。
    original: 不推迟
    changed: 推迟 10 分钟
    rows:
      start: 日志起点
      stored: 日志中的消息
      old: cache 中的 key
      fresh: fresh 中的 key
    outcome: "{{partition.users-0.stored}} 条消息全都还在，`cache` 读到了墓碑，两份缓存一致。consumer 需要看到每个版本时可以这么配，代价是日志更长。"

  keyless:
    title: 没有 key 会怎样？
    body: |
      压实是按 key 进行的。发一条不带 key 的消息，再看看 producer 的运行日志。

      `INVALID_RECORD` 是不可重试的错误。给已有的 topic 开启压实之前，要先确认每个 producer 都带了 key。
    actions:
      send: 发一条没有 key 的消息
    goals:
      refused: 让一条消息被拒绝

  challenge:
    title: 价目表
    body: |
      门店的收银机各自缓存着 topic `prices`。`gold` 的价格每秒变三次，30 秒后休市；`salt` 只定过一次价，再也没变过。

      有台收银机离线了一分钟，其间商品 `fax` 下架。随后它重新上线，店里还新装了一台，要求能很快启动。

      请把 topic 的配置改对，没写的配置都取 Kafka 的默认值。这里的 cleaner 每半秒检查一次，过期删除每秒检查一次。
    goals:
      forgets: 重新上线的收银机有 `salt`，并且删掉了 `fax`
      complete: 新收银机有 `salt` 和 `gold`，没有 `fax`
      short: 新收银机最多只需读 50 条消息
    missed:
      forgets: "重新上线的收银机还留着 `fax`，或者缺了 `salt`。它的缓存里有 {{client.till.cached}} 个 key。"
      complete: "新收银机缺了 `salt` 或 `gold`，或者多了 `fax`。它的缓存里有 {{client.new-till.cached}} 个 key。"
      short: "新收银机读了 {{client.new-till.read}} 条消息。`gold` 的 91 次报价确认了 {{client.market.acked}} 次。"
    hints:
      - 有两处错误：一处会丢掉虽然旧、但仍然有效的值，另一处会丢掉“已删除”这个信息。
      - 推迟压实能留住墓碑，可 `gold` 的历史价格也全留下了。哪个配置只管墓碑？
      - 改用 `cleanup.policy=compact`，并让 `delete.retention.ms` 大于离线时间。日志段要保持很短，否则根本不会压实。
    outcome: 新收银机只读了 {{client.new-till.read}} 条，而总共写入过 {{partition.prices-0.end}} 条，两台收银机的数据也一致。旧版本很快清掉，墓碑则留得够久。

production: |
  事件流用 `delete`，当前状态用 `compact`。`compact,delete` 只用于本来就该过期的状态，比如会话。

  ```
  kafka-topics.sh --bootstrap-server HOST:9092 --create --topic users \
    --config cleanup.policy=compact --config delete.retention.ms=604800000 \
    --config segment.ms=86400000
  ```

  `delete.retention.ms` 既要大于 consumer 可能离线的时间，也要大于把 topic 从头读完的时间。离线更久的缓存只能清空重建。

  压实不是实时的，默认要等一半日志是新数据才做，所以 consumer 仍会读到同一个 key 的多个版本。如果旧值必须限期清除，请设置 `max.compaction.lag.ms`。

  ```java
  producer.send(new ProducerRecord<>("users", "cat", null)); // 墓碑

  for (var record : consumer.poll(Duration.ofSeconds(1))) {
    if (record.value() == null) cache.remove(record.key());
    else cache.put(record.key(), record.value());
  }
  ```
