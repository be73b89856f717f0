chapter: 不重复，不乱序
title: 重试会让同一个分区乱序吗？
summary: 后面还有两次写入在路上时，拒绝前面那一次，再看看日志。

steps:
  predict:
    title: 先猜一猜
    body: |
      producer 把消息打包成**批次**（batch）发送，而且不等上一批的响应就发下一批。已发出、还没收到响应的请求，叫**在途请求**（in flight）。

      在途请求的上限由 `max.in.flight.requests.per.connection` 决定，默认是 5。

      `shop` 往同一个分区依次发送消息 1、2、3、4，每条单独一批，幂等是关闭的。1 已经确认；随后 2、3、4 同时在途，其中 2 被拒绝了一次，错误是可重试的。

      日志里会是什么顺序？
    choices:
      ordered: 1、2、3、4。分区内永远保持发送顺序。
      missing: 1、3、4。被拒绝的那条没了。
      overtaken: 1、3、4、2。被拒绝的那条排到最后。

  send:
    title: 拒绝一个批次
    body: |
      第一个按钮发送这四条消息，并用 `NOT_ENOUGH_REPLICAS` 拒绝第二个请求。ISR 短暂不足时，leader 返回的就是这个错误。

      它还会把响应延迟一秒。真实网络里响应只要几毫秒，但繁忙的 producer 几乎总有请求在途。

      然后像 consumer 那样把分区读一遍。
    actions:
      send: 发 4 条，拒绝第二条
      read: 读取日志
    goals:
      confirmed: 有一条先被拒绝，但 4 条最终都得到确认
      read: 把 4 条都读出来

  explain:
    title: 重试排到了队尾
    outcome: "{{ledger.acked@confirmed}} 条都得到了确认，但有 {{ledger.reordered@confirmed}} 条后发的消息排到了被拒绝的那条前面。"
    body: |
      分区保持的是消息**到达**的顺序，它不一定等于发送的顺序。

      producer 得知 2 被拒绝时，3 和 4 早已写入，重试的 2 只能排在它们后面。

      应用没有看到任何错误。假如 2 是“订单已支付”，3 是“订单已退款”，所有 consumer 都会先看到退款。

  compare-one:
    title: 一次只发一个请求
    body: |
      老办法是只允许一个在途请求：上一批没有结果，producer 就不发下一批。
    original: 5 个在途
    changed: 1 个在途
    rows:
      confirmed: 已确认
      retried: 重试的批次
      reordered: 写入乱序
      latency: 平均确认耗时（毫秒）
    outcome: 写入乱序 {{ledger.reordered}} 条，因为谁也越不过重试的那一批。代价是即使一切正常，每个请求也得等上一个的响应。

  compare:
    title: 五个在途，开启幂等
    body: |
      常有人说，要严格有序就**必须**把在途请求数设为 1。验证一下：保持 5 不变，只开启幂等。

      这样每条消息都带着序列号，leader 只接受紧接着的那个号。
    original: 关闭幂等
    changed: 开启幂等
    rows:
      confirmed: 已确认
      retried: 重试的批次
      reordered: 写入乱序
    outcome: 写入乱序 {{ledger.reordered}} 条，重试了 {{events.batch_retried}} 个批次。2 没写进去，leader 发现序列号断档，就用 `OUT_OF_ORDER_SEQUENCE_NUMBER` 拒绝了 3 和 4，producer 再把三批按顺序重试。只有出错时才多花时间。

  limits:
    title: 保证到哪里为止
    body: |
      对每个 producer，leader 在每个分区上只记最近五个批次。所以开启幂等后，在途请求最多五个。

      序列号只属于**一个 producer** 和**一个分区**。两个 producer 之间、两个分区之间的顺序，任何配置都保证不了。

      也别忘了上一课：幂等依赖 `acks=all`。改成 `acks=1`，默认的幂等就会关闭，重试又可能乱序。

  challenge:
    title: 等不起的行情推送
    body: |
      `feed` 以每秒 25 条的速度发送 100 条报价。旧报价绝不能排在新报价后面，而且每条都要在 1.5 秒内得到确认。

      leader 的响应要 150 毫秒才能到达。有一个 follower 延迟高达 2 秒，但仍在 ISR 里。途中会有一个请求被拒绝。

      有人为了快调过 `feed` 的配置，其中 `batch.size=0` 让每条消息单独成批。请改正配置，条数和速率不要动。
    goals:
      refused: 推送过程中有一个请求被拒绝
      quick: 100 条报价全部得到确认，每条不超过 1.5 秒
      ordered: 每条报价在日志里恰好一份，且顺序正确
    missed:
      quick: 测试期间，100 条报价确认了 {{trial.client.feed.acked}} 条，等确认最久的一条用了 {{client.feed.latency_max_ms}} 毫秒。
      ordered: 测试期间，100 条报价写入了 {{trial.client.feed.stored}} 条；写入乱序 {{ledger.reordered}} 条，重复写入 {{ledger.duplicated}} 条。
    hints:
      - 保序的办法你见过两种。它们各自要等什么？
      - 幂等依赖 `acks=all`，得等那个很远的 follower。换另一种办法，一秒能发几个请求？每个请求得带几条消息？
      - 保留 `acks=1`，加上 `max.in.flight.requests.per.connection=1`，去掉 `batch.size=0`。
    outcome: 写入乱序 {{ledger.reordered}} 条，最慢的一条用了 {{client.feed.latency_max_ms}} 毫秒。在途数限制的是请求而不是消息，等待中的消息会合进下一批。不过 `acks=1` 的代价还在：故障切换可能丢消息，响应丢失可能造成重复。

production: |
  优先用幂等：在途请求不超过五个就能保序，还顺带消除了重试造成的重复。相关的消息要用同一个 key，让它们进同一个分区。

  ```java
  props.put("enable.idempotence", "true");
  props.put("max.in.flight.requests.per.connection", "5"); // 既是默认值，也是上限
  producer.send(new ProducerRecord<>("orders", orderId, "paid"));
  producer.send(new ProducerRecord<>("orders", orderId, "refunded"));
  ```

  用不了幂等时，设置 `max.in.flight.requests.per.connection=1`，再靠 `batch.size` 和 `linger.ms` 把吞吐找回来。

  某条消息最终失败时，后面的消息照样会写入。这时在回调里重发，它只能排到后面。对顺序要求极严的场景，应当先停掉这个 key 的发送。

  查看消息实际写入的顺序：

  ```
  kafka-console-consumer.sh --bootstrap-server HOST:9092 --topic orders \
    --partition 0 --offset earliest --property print.offset=true
  ```
