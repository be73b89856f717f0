chapter: 不重复，不乱序
title: 如果丢的只是响应呢？
summary: 让一条确认在返回途中丢失，再看看日志里有什么。

steps:
  predict:
    title: 先猜一猜
    body: |
      一次写入分一来一回：producer 发出带着消息的**请求**，leader 存好后返回**响应**。连接一断，两者都可能丢。

      producer `shop` 只调用了一次 `send`，发送一笔订单。请求到了，响应却没回来。

      `shop` 配置了 `enable.idempotence=false`，Kafka 3.0 之前这就是默认值。它的作用稍后就会看到。

      最后日志里会有几份这笔订单？
    choices:
      none: 一份也没有。没得到确认的写入会被撤销。
      one: 一份。应用只发了一次。
      two: 两份。producer 会再试一次。

  send:
    title: 丢掉响应
    body: |
      发送订单，同时丢掉 broker 1 的第一个响应。留意 `orders-0` 的方格。

      方格里末尾的数字是订单的编号，这笔订单是 1 号。
    actions:
      send: 发一笔订单，丢掉响应
    goals:
      confirmed: 丢掉一个响应，订单最终仍得到确认

  explain:
    title: producer 分不清
    outcome: "`send` 只调用了一次，日志里却有 {{partition.orders-0.end@confirmed}} 份。"
    body: |
      producer 只看到连接断了。丢的是请求还是响应？在它看来没有区别。

      于是客户端库自动**重试**（retry）：同一条消息再请求一次，应用并不知情。leader 当它是新消息，写到了下一个 offset。

      应用收到 {{client.shop.acked@confirmed}} 次确认，没有任何报错。而每个 consumer 都会把这笔订单读到两遍。

  compare:
    title: 同样丢响应，开启幂等
    body: |
      一个操作做两次和做一次效果相同，就叫**幂等**（idempotent）。

      幂等 producer 启动时会向 broker 领一个 **producer id**，并给每条消息编上**序列号**（sequence number），每个分区各自从 0 开始递增。

      这两个值随消息一起写入日志，leader 据此就能判断哪些已经收到过。
    original: 关闭幂等
    changed: 开启幂等
    rows:
      sent: send 调用次数
      retried: 重试次数
      recognised: 被 leader 识别的重试
      copies: 日志中的份数
    outcome: producer 照样重试了，但 leader 认出了这个 id 和序列号，没有再写，直接返回了第一份的 offset。日志里只有 {{partition.orders-0.end}} 份。

  resend:
    title: 重发：应用自己再发一次
    body: |
      应用自己也会重复：用户点了两下，或者任务崩溃后重跑。

      回到没开幂等的那次运行，重启 `shop`，让它把同一笔订单再发一次。这叫**重发**（resend）。

      别把两者弄混：**重试**是客户端库自动做的，`send` 只调用了一次；**重发**是应用又调用了一次 `send`。
    actions:
      resend: 重启 shop 并重发订单
    goals:
      resent: 让同一笔订单再次得到确认

  compare-resend:
    title: 幂等挡得住应用的重发吗？
    body: |
      现在日志里有 {{partition.orders-0.end@resent}} 份：最初的一份、客户端重试的一份、应用重发的一份。

      很多人以为开了幂等就再也不用操心重复。那就开启幂等，把整个过程重放一遍。
    original: 关闭幂等
    changed: 开启幂等
    rows:
      sent: send 调用次数
      recognised: 被 leader 识别的重试
      copies: 日志中的份数
    outcome: 还是有 {{partition.orders-0.end}} 份。客户端的重试被挡住了，应用的重发没有。leader 只比对 id 和序列号，从不看内容。再调一次 `send` 就是新的序列号，producer 重启后连 id 都是新的。

  quiet:
    title: 默认就是开着的？
    body: |
      从 Kafka 3.0 起幂等默认开启，所以大多数人从不配置它。

      producer `web` 也没配。为了响应快一点，它只改了一项：`acks=1`。丢掉它的一个响应试试。
    actions:
      send: 用 acks=1 发一次点击，丢掉响应
    goals:
      quiet: 让一个从未关闭幂等的 producer 写出重复消息

  explain-quiet:
    title: 它悄悄关掉了
    body: |
      `web` 发了 {{client.web.sent@quiet}} 条，`clicks-0` 里却有 {{partition.clicks-0.end@quiet}} 条。

      幂等依赖 `acks=all` 和重试。一旦配了 `acks=1`、`acks=0` 或 `retries=0`，默认开启的幂等就自动让步，而且不报错。

      所以请显式写上 `enable.idempotence=true`。这样配置一冲突，producer 就启动失败，你马上就能发现。

  challenge:
    title: 断电时的支付
    body: |
      `pay` 已经发过一笔测试支付，接下来以每秒十笔的速度再发 30 笔。发到一半，leader 的响应收不到了；接着 leader 断电，连连接都来不及关闭。选出新 leader 大约需要 9 秒。

      这里涉及两个超时：

      - `request.timeout.ms`：等一个响应最多等多久，默认 30 秒。
      - `delivery.timeout.ms`：算上重试，总共最多尝试多久，默认 120 秒。

      请修改配置，让每笔支付都在 20 秒内得到确认，并且只存一份。
    goals:
      in-doubt: leader 宕机时，有支付已经写入但还没确认
      all-confirmed: 所有支付都得到确认，每笔不超过 20 秒
      once: 每笔支付在日志里恰好一份
    missed:
      all-confirmed: 算上测试支付，已发送 {{ledger.sent}} 笔，已确认 {{ledger.acked}} 笔。要求是至少 31 笔，全部得到确认，且每笔不超过 20 秒。
      once: 算上测试支付，31 笔里有 {{client.pay.stored}} 笔在日志中；重复写入 {{ledger.duplicated}} 笔，确认后丢失 {{ledger.lost}} 笔。
    hints:
      - 看看失败那次运行的消息统计：producer 是放弃了一些支付，还是把一些写了两遍？
      - 只有 producer 自己的重试才是安全的。重试要撑过选举，而且不能有配置把幂等关掉。
      - 改用 `acks=all`，把 `delivery.timeout.ms` 调到 60000。较短的 `request.timeout.ms` 要保留，否则 producer 会对着宕机的 leader 干等 30 秒。
    outcome: 全部得到确认，最慢的一笔用了 {{client.pay.latency_max_ms}} 毫秒，重复写入 {{ledger.duplicated}} 笔。重试发给了 broker {{partition.payments-0.leader}}，它照样认得出来：id 和序列号就写在日志里，每个副本都有。

production: |
  显式开启幂等，把重试交给 producer。`retries` 保持默认，`delivery.timeout.ms` 要比一次故障切换更长。

  ```java
  props.put("enable.idempotence", "true"); // 配置冲突时会抛出 ConfigException
  props.put("acks", "all");
  props.put("delivery.timeout.ms", "120000");
  producer.send(new ProducerRecord<>("orders", order.id(), json), (metadata, error) -> {
    if (error != null) keepForLater(order, error); // 报错了，消息也可能已经写入
  });
  ```

  各客户端库的默认值并不一致：librdkafka 以及基于它的客户端默认不开幂等。想确认的话，可以 dump 一个日志段，显示 `producerId: -1` 的批次就没有幂等保护。

  ```
  kafka-dump-log.sh --files /var/lib/kafka/orders-0/00000000000000000000.log
  ```

  任何 producer 配置都挡不住应用的重发。请在每条消息里带上订单号之类的唯一 id，让 consumer 能够去重。
