chapter: 消费者
title: consumer 明明活着，为什么被踢出去了？
summary: 给两个健康的 consumer 一堆耗时的活，观察消费组的变化。
scaled:
  - 时间大约缩短到十分之一：`max.poll.interval.ms` 是 30 秒（Kafka 默认 300 秒），`session.timeout.ms` 是 6 秒（默认 45 秒），`heartbeat.interval.ms` 是 1 秒（默认 3 秒）。
  - Kafka 保存消费组状态的内部 topic 在这里只有 1 个分区，默认是 50 个。

steps:
  predict:
    title: 先猜一猜
    body: |
      `billing` 的两个成员开始消化积压。每次 poll 返回 500 条，这是 `max.poll.records` 的默认值。每条要处理 70 毫秒，一批就是 35 秒，处理完再提交。

      成员要留在组里，得满足两个时限：

      - `session.timeout.ms`：两次心跳的最长间隔，这里是 6 秒。
      - `max.poll.interval.ms`：两次 poll 的最长间隔，这里是 30 秒。

      两个成员都很健康，正在全速干活。它们什么时候会失去成员资格？
    choices:
      session: 6 秒后。consumer 忙起来就不发心跳了。
      poll: 30 秒后。光有心跳还不够。
      never: 不会。心跳证明它们还活着。

  work:
    title: 盯住两个计时器
    body: |
      第一个按钮会运行到远远超过会话超时，第二个按钮运行到这一批处理完。

      留意消费组的成员，有变化时看看**原因**列表。
    actions:
      start: 启动两个成员
      wait: 等它们处理完这一批
    goals:
      working: 让成员连续工作，时间超过会话超时
      batch-done: 让它们各处理完 500 条，并再次 poll

  explain:
    title: 活着，却没来 poll
    outcome: 这一批处理到第 30 秒时，{{events.poll_overdue@batch-done}} 个成员退出了消费组。
    body: |
      心跳由**后台线程**发送，处理再慢也不影响。所以连续忙了 6 秒以上，组里当时仍有 {{group.billing.members@working}} 个成员。

      但心跳只能证明进程还在，业务代码可能早已卡死。所以这个线程还盯着另一件事：距离上次 `poll` 过了多久。

      `max.poll.interval.ms` 一到，它就主动退出了消费组。业务代码对此一无所知，还在继续处理。

  again:
    title: 它能自己恢复吗？
    body: |
      第 35 秒，两个成员都去提交。可它们已经不在组里，提交失败了。在 Java 里，这就是 `CommitFailedException`。

      现在它们都重新加入了。再跑一轮，留意已提交的 offset。
    actions:
      wait: 再处理一批
    goals:
      looped: 让两个成员都处理完第二批

  explain-loop:
    title: 一直在忙，原地踏步
    body: |
      它们从上次提交的位置重新开始，拿到同样的 500 条，然后再次超时。

      已经重复处理了 {{group.billing.repeated@looped}} 条，积压仍然是 {{group.billing.lag@looped}}。换哪个成员来接手，拿到的都是这一批，结局也一样。

      这种情况常常在故障恢复之后出现：平时一次 poll 只有寥寥几条，有了积压才会拉满。

  compare:
    title: 同样的活，每次少拿一些
    body: |
      规则很简单：每次 poll 的条数 × 每条的耗时，必须小于 poll 间隔的上限。

      改成 100 条，一批就是 7 秒。每条消息还是和原来一样慢。
    original: 每次 500 条
    changed: 每次 100 条
    rows:
      left: 成员退出的次数
      rebalances: rebalance 次数（含启动时那次）
      repeated: 重复处理的消息
      lag: 积压
    outcome: 没有成员退出，重复处理 {{group.billing.repeated}} 条，积压降到了 {{group.billing.lag}}。7 秒仍然比会话超时长，但这毫无影响。

  freeze:
    title: 会话超时管的是什么
    body: |
      作为对比，在另一个消费组里启动 `audit`，然后把整个进程冻结。长时间的 GC 停顿就是这个效果。

      这下连后台线程也停了，既发不了心跳，也没法主动退出。
    actions:
      freeze: 启动 audit 并冻结它
    goals:
      frozen: 冻结一个成员
      expired: 等协调者把它踢出去

  compare-session:
    title: 调大会话超时有用吗？
    body: |
      会话一超时，协调者就踢掉了 `audit`。这个计时器对付的是宕机、冻结和断网的进程。

      然而遇到消费慢，常见的建议却是调大 `session.timeout.ms`。把两个组的会话超时都放大十倍，从头重放一遍。
    original: 会话超时 6 秒
    changed: 会话超时 60 秒
    rows:
      left: 慢成员退出的次数
      lag: billing 的积压
      frozen: 仍留在 audit 组里的冻结成员
    outcome: 慢成员照样退出了 {{events.poll_overdue}} 次，积压还是 {{group.billing.lag}}。唯一的变化是，冻结的进程占着分区的时间更长了。

  challenge:
    title: 处理慢，接管要快
    body: |
      两个成员负责视频转码，每个视频一秒。它们以前总被踢出去，于是有人把两个超时都调得极大，rebalance 果然消失了。

      现在来了 200 个视频，随后 `app-2` 冻结。`app-1` 必须在 20 秒内接管两个分区，自己不能被踢出去，也不能跳过任何视频。

      请改正配置，名称和一秒的处理时间不要动。没写的配置取 Kafka 的默认值：

      | 配置 | 脚本里的值 | 默认值 |
      |---|---|---|
      | `session.timeout.ms` | 5 分钟 | 45 秒，最小可设 6 秒 |
      | `max.poll.interval.ms` | 1 小时 | 5 分钟 |
      | `heartbeat.interval.ms` | 未设置 | 3 秒 |
      | `max.poll.records` | 未设置 | 500 |
    goals:
      sharing: "`app-2` 冻结时，两个成员都在干活"
      taken-over: 20 秒后，两个分区都归 `app-1`
      stayed: "`app-1` 正常提交，不跳过消息，poll 也从未超时"
    missed:
      taken-over: "冻结 20 秒后，2 个分区里 `app-1` 负责 {{client.app-1.assigned}} 个，组里有 {{group.encode.members}} 个成员。"
      stayed: "`app-1` 提交了 {{client.app-1.commits}} 次；跳过了 {{ledger.skipped}} 个视频；成员 poll 超时 {{events.poll_overdue}} 次。"
    hints:
      - 两个计时器里，哪一个能发现进程冻结？先改它，再看看失败那次运行里消费组的状态。
      - rebalance 要等所有成员重新加入，而成员只在 `poll` 里才会加入。`app-1` 下一次 poll 是什么时候？
      - 设置 `session.timeout.ms=9000` 和 `max.poll.records=5`。
    outcome: "`app-1` 现在负责 {{client.app-1.assigned}} 个分区。接管的耗时，等于故障成员的会话超时，加上等其余成员下一次 poll 的时间。调大 `max.poll.interval.ms` 只是掩盖了批次太大的问题，每次 rebalance 照样得等这一批处理完。"

production: |
  按最坏的情况估算每次 poll：一批拉满，下游又正赶上最慢的时候。默认配置是 300 秒处理 500 条，平均每条只有 600 毫秒。

  ```java
  props.put("max.poll.records", "50");         // 最坏 50 × 2 秒 = 100 秒
  props.put("max.poll.interval.ms", "300000"); // 留足余量
  props.put("session.timeout.ms", "45000");    // 进程挂掉后多久被替换
  props.put("heartbeat.interval.ms", "3000");  // 不超过会话超时的三分之一
  ```

  业务代码里的每个外部调用都要设超时。如果单条消息就可能超过 poll 间隔，请像[自动提交那一课](/lessons/auto-commit/)一样，用工作线程加 `pause`。

  | 现象 | 对应的计时器 |
  |---|---|
  | consumer 日志出现“consumer poll timeout has expired” | poll 间隔 |
  | broker 日志出现某成员“has failed, removing it from the group” | 会话超时 |

  监控 consumer 的 `time-between-poll-max` 指标。陷入这种循环的消费组会不停地 rebalance，`CURRENT-OFFSET` 却纹丝不动：

  ```
  kafka-consumer-groups.sh --bootstrap-server HOST:9092 --group billing --describe
  ```
