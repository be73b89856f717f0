chapter: 日志与 key
title: 哪些消息能保证顺序？
summary: 不带 key 发送同一个用户的点击，跟着每一条从写入看到处理。
scaled:
  - 发 60 次点击时，`batch.size` 调成了 4 KB，这样少量消息就能看出效果。Kafka 的默认值是 16 KB。

steps:
  predict:
    title: 先猜一猜
    body: |
      topic `clicks` 有六个分区。用户每点击一次，网站就发一条消息，每条 1 KB，**不带 key**。

      没有 key 就没法做哈希，producer 得用别的办法选分区。

      用户连点六次，这六条消息会落在哪里？
    choices:
      each: 轮流分配，每个分区一条。
      random: 每条各自随机选一个分区。
      one: 全部落在同一个分区。

  six:
    title: 发六次点击
    body: |
      点击之间相隔 0.2 秒，所以每条都是单独发出的。盯着六个分区看。

      消息按发送顺序编号：`web-1`、`web-2`，依此类推。
    actions:
      send: 不带 key 发 6 条
    goals:
      six-stored: 往 `clicks` 写入 6 条消息

  explain:
    title: producer 会“粘”在一个分区上
    outcome: "{{ledger.acked@six-stored}} 条消息只用到了 6 个分区中的 {{topic.clicks.used@six-stored}} 个。"
    body: |
      很多人以为没有 key 的消息是轮询分配的。其实从 Kafka 2.4 起就不是了。

      producer 按**批次**（batch）发送消息，一个批次只属于一个分区。批次攒得越满，开销越小。

      所以它先随机选一个分区，然后一直往里写，写够大约 `batch.size` 字节（默认 16 KB）才重新选。这就是**粘性分区器**（sticky partitioner）。

      于是，数据量小的测试往往全落在一个分区里，看上去顺序毫无问题。

  predict-order:
    title: 再来六十次
    body: |
      两个 consumer 组成一个**消费组**（consumer group）来读 `clicks`，也就是各自分走一部分分区。

      `fast` 负责分区 0 到 2，处理一条要 5 毫秒；`slow` 负责分区 3 到 5，处理一条要 150 毫秒。

      同一个用户又点了 60 次。这些点击会按发送顺序处理吗？
    choices:
      ordered: 会。都是同一个 producer 发的，Kafka 会保证顺序。
      across: 不会，不过每个分区内部是有序的。
      within: 不会，连分区内部都是乱的。

  sixty:
    title: 发六十次点击
    body: |
      留意消息是怎样一段一段落下去的：先写一个分区，再换下一个。

      再看两个 consumer。一个已经闲下来了，另一个手里还压着更早的点击。
    actions:
      send: 不带 key 发 60 条
    goals:
      handled: 再发 60 条，并等消费组全部处理完
    hints:
      - 如果已经发完，就让时间再走一会儿，`slow` 还需要几秒。

  explain-order:
    title: 顺序只在分区内有效
    outcome: 有 {{group.stats.processed_out_of_order@handled}} 次点击抢在更早的点击之前被处理，而分区内部的写入乱序是 {{ledger.reordered@handled}} 条。
    body: |
      这些点击分散在 {{topic.clicks.used@handled}} 个分区里。每个分区都按发送顺序存放，也按这个顺序被读取。

      但分区之间没有任何协调，`fast` 不会等 `slow`。于是“付款”可能比“加入购物车”先处理。

      只用一个 consumer 也解决不了，因为它同样是各个分区分开读的。

      **Kafka 只保证分区内有序。**

  compare:
    title: 给点击加上 key
    body: |
      现在把刚才的过程重放一遍，只改一处：每条消息都带上 key `user-42`。

      producer 用 **murmur2** 算出 key 的哈希值，再对分区数取余，余数就是分区号。
    original: 不带 key
    changed: key 为 user-42
    rows:
      processed: 已处理
      used: 用到的分区数
      slow: slow 处理的
      fast: fast 处理的
      early: 乱序处理
    outcome: "{{partition.clicks-4.end}} 次点击全部进了分区 4，乱序处理 {{group.stats.processed_out_of_order}} 条。代价是活全让 `slow` 干了：一个 key 只能由一个 consumer 处理。其他用户的 key 仍然会分散到别的分区。"

  steer:
    title: 不按 key 走的三种办法
    body: |
      负责选分区的那段代码叫**分区器**（partitioner）。它运行在 producer 里，可以替换。下面每个按钮都会新建一个 topic，试一种办法。

      - **轮询**（round-robin）：把消息依次分给各个分区。
      - `--partition 1`：直接在消息里指定分区。
      - `--route test=5`：相当于自定义分区器，以 `test` 开头的 key 进分区 5，其余的照常哈希。

      按哈希，`user-42` 应该在分区 4。看看它每次实际去了哪里。
    actions:
      round-robin: 使用轮询
      named: 指定分区
      rule: 使用自定义规则
    goals:
      dealt: 让 `dealt` 的六个分区都有消息
      named: 往 `named` 的分区 1 写入 6 条
      ruled: 在 `ruled` 里，让 `test` 开头的 key 进分区 5，`user-42` 仍进分区 4

  explain-steer:
    title: 谁说了算
    body: |
      轮询把同一个 key 打散到了 {{topic.dealt.used@dealt}} 个分区，顺序也就没了。指定分区和自定义规则则都让同一个 key 待在一处。

      producer 选分区的优先级是：

      1. 消息里指定的分区。
      2. `partitioner.class` 配置的分区器。
      3. key 的哈希。
      4. 粘性分区。

      key 只是保证顺序最常用的手段。关键在于，相关的消息要进同一个分区。

  challenge:
    title: VIP 专用通道
    body: |
      商店要往 `orders`（六个分区）写入六位客户的 60 个订单，key 是客户名。

      VIP 客服只读分区 0。它必须收到 `vip-1` 和 `vip-2` 的订单，而且不能混进别人的。另外四位客户也不能全挤在一个分区里。

      `--route` 可以写多条，以第一条匹配的为准。`--route 前缀=2-4` 表示把匹配的 key 哈希到分区 2 至 4。前缀留空则匹配所有 key。
    goals:
      all-sent: 60 个订单都已写入，key 仍是这六个
      vip-alone: 分区 0 里有两位 VIP，没有别人
      spread-in-order: 其他客户至少用到两个分区，且每位客户的订单都有序
    missed:
      all-sent: 写入了 {{client.audit.processed}} 个订单，用到 {{client.audit.cached}} 个 key。要求是 60 个订单，key 就是这六位客户的名字。
      vip-alone: 分区 0 里有 {{client.vip-desk.cached}} 位客户的订单。它应当有 `vip-1` 和 `vip-2` 的全部订单，而且没有别人的。
      spread-in-order: 收到订单的分区不足三个，或者有订单被乱序处理。乱序处理：{{client.audit.processed_out_of_order}} 条。
    hints:
      - 先给 `vip` 开头的 key 加一条规则，再看看分区 0 里还有谁。
      - 没有匹配到规则的 key 会在全部六个分区里哈希，其中也包括分区 0。
      - 先写 `--route vip=0`，后面再加一条规则，把其余所有 key 哈希到分区 1 至 5。
    outcome: VIP 客服收到了 {{client.vip-desk.cached}} 位客户的 {{client.vip-desk.processed}} 个订单。想独占一个分区，光把自己人送进去不够，还得把其他人挡在外面。

production: |
  选 key 时，取需要保序的最小单位，比如一个订单、一个账户、一台设备。只有 key 为 `null` 才走粘性分区；空字符串也算 key，会让所有消息挤进同一个分区。

  ```java
  props.put("batch.size", 16384); // 一个批次的字节数
  props.put("linger.ms", 5);      // 批次没满时最多等多久
  producer.send(new ProducerRecord<>("clicks", userId, click));
  ```

  同一个 topic 的所有 producer，分区器和 key 的序列化方式必须一致。其他语言的客户端默认可能用别的哈希算法。可以这样核对 key 的实际位置：

  ```
  kafka-console-consumer.sh --bootstrap-server HOST:9092 --topic clicks --from-beginning \
    --property print.key=true --property print.partition=true
  ```

  自定义规则要实现 `Partitioner` 接口，并把类名填进 `partitioner.class`。尽量别用 `RoundRobinPartitioner`：它不看 key，而且在 Kafka 3.9 上可能有一半分区分不到消息。
