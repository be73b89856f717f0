chapter: 一次确认到底保证了什么
title: 已确认的消息还会丢吗？
summary: leader 刚确认完十条消息就把它杀掉，数一数还剩几条。

steps:
  predict:
    title: 先猜一猜
    body: |
      topic `orders` 只有一个分区。三台 broker 各存一份，每一份叫一个**副本**（replica）。

      broker 1 是 **leader**，所有写入都发给它。broker 2 和 3 是 **follower**，它们主动向 leader 拉取新消息，这个请求叫 **fetch**。

      producer 的 `acks` 配置决定写入何时得到确认。`acks=1` 表示 leader 自己写完就确认。

      假设 follower 的 fetch 被耽搁了，这期间有十条消息以这种方式得到确认，随后 leader 宕机。这十条能剩下几条？
    choices:
      all: 十条都在。已经确认过了，何况还有三个副本。
      some: 剩下一部分。
      none: 一条也不剩。

  write:
    title: 让 follower 落后
    body: |
      follower 平时只落后几毫秒。先拦住它们的 fetch，把这一瞬间拉长，然后再写入。

      留意 **ISR**（in-sync replicas），也就是最近 30 秒内追上过 leader 的那些副本。follower 在 ISR 里，不代表它已经有最新的消息。
    actions:
      hold: 拦住 follower 的 fetch
      produce: 用 acks=1 写 10 条
    goals:
      confirmed: 让 10 条消息得到确认，此时 follower 一条都没有，而三个副本都还在 ISR 里
    hints:
      - 先拦住 fetch，再写入。如果 follower 已经拿到了消息，请重做这一步。
      - 被拦住超过 30 秒，follower 就会被移出 ISR。如果已经这样了，请重做这一步，并在两次点击之间保持暂停。

  crash:
    title: 杀掉 leader
    body: |
      producer 已经收到 {{ledger.acked@confirmed}} 条确认。在它看来，事情已经办完了。

      现在杀掉 broker 1，然后放行 follower，等上一会儿。

      **controller** 是负责选 leader 的节点。每台 broker 都定时向它发**心跳**，9 秒收不到，controller 就把这台 broker 标记为不可用（**fenced**）：将它移出 ISR，恢复心跳之前也不让它当 leader。
    actions:
      kill: 杀掉 broker 1
      release: 放行 follower 并等待
    goals:
      killed: 在 follower 复制到消息之前杀掉 leader
      elected: 等到新 leader 产生
    hints:
      - 先杀 leader，再放行。顺序反了，follower 会把消息全部复制过去，就只能重做这一步了。

  explain:
    title: 确认了，却没来得及复制
    outcome: 确认了 {{ledger.acked@elected}} 条，丢了 {{ledger.lost@elected}} 条。
    body: |
      `acks=1` 的确认只说明**一台** broker 有这条消息，而宕机的恰好就是这一台。

      broker {{partition.orders-0.leader@elected}} 还在 ISR 里，于是 controller 选它当 leader。这是一次**正常选举**（clean election），完全符合 Kafka 的规则。可是新 leader 日志里的消息数是 {{partition.orders-0.end@elected}}。

      consumer `billing` 读到了 {{client.billing.read@elected}} 条。consumer 只能读**高水位**（high watermark）之前的消息，也就是 ISR 里所有副本都已经有的那部分。当时高水位是 {{partition.orders-0.hw@confirmed}}，所以丢掉的消息从来没有对外可见过。

  return:
    title: 重启 broker 1
    body: |
      挂掉的只是进程，broker 1 的日志里还留着 {{replica.orders-0.1.end@elected}} 条消息。

      它们还救得回来吗？启动 broker 1，盯着它那一行看。
    actions:
      start: 启动 broker 1
    goals:
      truncated: 启动 broker 1，等它与新 leader 对齐

  explain-return:
    title: 以新 leader 的日志为准
    body: |
      broker 1 回来后成了 follower，而 follower 的日志必须和 leader 一致。

      每换一次 leader，就开始一个带编号的新任期，叫 **leader epoch**。broker 1 把自己最后的 epoch 和 offset 报给新 leader，从回复中得知两份日志从哪里开始分叉。

      分叉点之后的内容，broker 1 全部删掉，这叫**截断**（truncation）。它的日志从 {{replica.orders-0.1.end@elected}} 条变成了 {{replica.orders-0.1.end@truncated}} 条。最后一份也没了，而 producer 毫不知情。

  compare:
    title: 同样的故障，换成 acks=all
    body: |
      `acks=all` 表示 **ISR 里的每个副本**都有了这条消息，leader 才确认。

      现在把刚才的过程重放一遍，故障完全相同，只改这一处。
    original: acks=1
    changed: acks=all
    rows:
      sent: 已发送
      confirmed: 已确认
      unknown: 结果未知
      stored: leader 日志中的消息
      read: billing 读到的消息
      lost: 确认后丢失
    outcome: 确认 {{ledger.acked}} 条，丢失 {{ledger.lost}} 条。broker 1 宕机前一条都没来得及确认，消息还在 producer 手里。于是 producer 自动**重试**，这次发给了 broker {{partition.orders-0.leader}}。follower 慢，只会让 `acks=all` 的写入变慢，不会让它丢失。

  compare-zero:
    title: 同样的故障，换成 acks=0
    body: |
      `acks=0` 表示 broker 根本不回复，producer 发完就不管了。

      集群健康时，这些消息都能存下来。那么这一次呢？
    original: acks=1
    changed: acks=0
    rows:
      sent: 已发送
      confirmed: 已确认
      unknown: 结果未知
      stored: leader 日志中的消息
      read: billing 读到的消息
      lost: 确认后丢失
    outcome: 发了 {{ledger.sent}} 条，日志里剩 {{partition.orders-0.end}} 条，producer 收到 {{ledger.failed}} 个错误。之所以不算“确认后丢失”，只是因为从来没有确认过。用 `acks=0`，成功和失败看起来一模一样。

  challenge:
    title: 应用日志与支付
    body: |
      两个 producer 往一个新集群里写消息，follower 的 fetch 已经被拦住。几秒后 leader 宕机，follower 随即放行。

      - `logs` 需要知道 broker 收到了消息，但等不起慢的 follower，偶尔丢几条可以接受。
      - `payments` 可以等，但每笔支付最终都要得到确认，而且一笔都不能丢。

      现在的配置有问题，请改正。
    goals:
      logs-quick: follower 被拦住期间，`logs` 的 10 条消息得到确认
      payments-at-risk: leader 宕机时，有支付消息还没复制给 follower
      payments-safe: 每笔支付都得到确认，且没有丢失
    missed:
      payments-safe: 并非每笔支付都得到了确认，并留在新 leader 的日志里。两个 topic 合计：已发送 {{ledger.sent}} 条，已确认 {{ledger.acked}} 条，确认后丢失 {{ledger.lost}} 条。
    hints:
      - 哪种 `acks` 有回复，又不用等 follower？哪种 `acks` 的确认在 leader 宕机后依然算数？
      - "`acks` 选对了，支付就不会被过早确认。可是，由谁把这笔支付交给新 leader 呢？"
      - "`logs` 用 `acks=1`；`payments` 用 `acks=all`，并去掉 `retries=0`。"
    outcome: 支付确认了 {{client.payments.acked}} 笔，丢失 {{client.payments.lost}} 笔。`logs` 很快拿到了确认，代价是丢了 {{client.logs.lost}} 条。要想不丢，`acks=all` 和重试缺一不可。

production: |
  从 Kafka 3.0 起，默认值就是 `acks=all`。凡是没法重发的数据，都不要改它。`acks=1` 和 `acks=0` 只适合丢一点也无妨的数据，比如调试日志。

  `acks=all` 等的是当前的 ISR，而 ISR 可能缩到只剩 leader 自己。设置 `min.insync.replicas=2`，Kafka 就会在这种时候拒绝写入。副本数一般 3 个就够了。

  ```
  kafka-topics.sh --bootstrap-server HOST:9092 --create --topic payments \
    --replication-factor 3 --config min.insync.replicas=2
  ```

  `retries` 保持默认，用 `delivery.timeout.ms` 限制总的等待时间。这样遇到 `NOT_LEADER_OR_FOLLOWER`（leader 换了）或 `NOT_ENOUGH_REPLICAS_AFTER_APPEND`（写入途中 ISR 缩小了），producer 都会自动重试。发送结果一定要检查：

  ```java
  props.put("acks", "all");
  producer.send(record, (metadata, error) -> {
    if (error != null) keepForLater(record, error);
  });
  ```
