chapter: 日志与 key
title: 增加分区会破坏什么？
summary: 把一个正忙的 topic 从 6 个分区扩到 12 个，跟踪两个 key 的去向。
scaled:
  - consumer 的 `metadata.max.age.ms` 调成了 2 秒，好让它们尽快发现新分区。Kafka 的默认值是 5 分钟。

steps:
  predict:
    title: 先猜一猜
    body: |
      topic `orders` 有六个分区。key `ORD-123` 落在分区 0，`key1` 落在分区 2。

      接下来，趁这两个 key 都还有消息没处理完，把分区扩到 12 个，然后继续发送。

      已经在用的 key 会怎样？
    choices:
      stays: 留在原来的分区，只有新的 key 才会进新分区。
      with-history: 可能换分区，Kafka 会把它的旧消息一起搬过去。
      new-only: 可能换分区，但旧消息留在原地。

  grow:
    title: 带着积压扩分区
    body: |
      `billing` 的 consumer 很慢，处理一条要一秒。每个 key 写 15 条，就形成了积压。

      客户端会缓存 topic 的分区信息，也就是**元数据**（metadata），隔一段时间刷新一次。扩分区的按钮会顺便等它们刷新完。

      留意每个 key 的新消息落在哪里，又是什么时候被处理的。
    actions:
      backlog: 每个 key 写 15 条
      grow: 扩到 12 个分区
      send: 每个 key 再写 5 条
    goals:
      backlog: 在 6 个分区时，每个 key 写入 15 条
      grown: 把 topic 扩到 12 个分区
      sent-again: 趁积压还在，每个 key 再写 5 条
      handled: 等 billing 全部处理完
    hints:
      - 积压只能维持 15 秒。如果已经处理完了，请重做这一步，并在两次点击之间保持暂停。

  explain:
    title: key 搬走了，旧消息没动
    outcome: "`key1` 现在有 {{partition.orders-2.stored@sent-again}} 条在分区 2，{{partition.orders-8.stored@sent-again}} 条在分区 8。`ORD-123` 仍在分区 0。"
    body: |
      Kafka 并不记录哪个 key 属于哪个分区。每发一条，producer 都现算一次：key 的哈希值对分区数取余。

      `key1` 的哈希值是 28543940，除以 6 余 2，除以 12 余 8。

      很多人以为扩分区后 Kafka 会把旧数据重新摊开，其实一个字节都不会动。分区 2 扩容前是 {{partition.orders-2.bytes@backlog}} 字节，扩容后还是 {{partition.orders-2.bytes@handled}} 字节。新分区都是从空的开始。

  explain-order:
    title: 新消息插队了
    body: |
      分区 8 没有积压，`key1` 的新消息一到就被处理了，而更早的消息还在分区 2 里排队。

      有 {{group.billing.processed_out_of_order@handled}} 条消息抢在同一个 key 更早的消息之前被处理。放到订单上，就是先“发货”后“付款”。

      整个过程没有任何报错，每个分区内部也依然有序。问题在于，一个 key 现在分在了两个分区里。

  compare:
    title: 先把积压消费完
    body: |
      现在把刚才的过程重放一遍，只改一处：扩分区之前不是等 1 秒，而是等 16 秒，足够 billing 把积压处理完。
    original: 立即扩
    changed: 消费完再扩
    rows:
      old: 分区 2 里的 key1
      new: 分区 8 里的 key1
      processed: 已处理
      early: 乱序处理
    outcome: "`key1` 照样换了分区，但乱序处理是 {{group.billing.processed_out_of_order}} 条，因为前面已经没有队可插了。不过它的历史仍然分在两处，以后如果有消费组从头重放，还是可能乱序。"

  further:
    title: 还能改回去吗？
    body: |
      试着改回 6 个分区，看看报什么错。

      然后再扩两次。每次扩完，按钮都会用 `ORD-123`、`key1` 和第三个 key `abcd` 各写一条。看看谁换了分区。
    actions:
      shrink: 缩回 6 个
      eighteen: 扩到 18 个并写入
      twenty-four: 扩到 24 个并写入
    goals:
      refused: 减少分区的请求被拒绝
      at-eighteen: 在 18 个分区时写入这三个 key
      at-twenty-four: 在 24 个分区时写入这三个 key
    hints:
      - 先扩到 18，再扩到 24。扩过头就回不去了，只能重做这一步。

  explain-further:
    title: 分区数只增不减
    body: |
      Kafka 没有办法合并两份日志，所以不允许减少分区。

      不同分区数下，各个 key 所在的分区是：

      | Key | 6 | 12 | 18 | 24 |
      |---|---|---|---|---|
      | `ORD-123` | 0 | 0 | 0 | 0 |
      | `key1` | 2 | 8 | 8 | 20 |
      | `abcd` | 2 | 8 | 2 | 20 |

      分区数翻倍，大约一半的 key 会换分区；从 12 扩到 18 是三分之二；从 12 扩到 13 则超过九成。所以只拿一个 key 做测试，说明不了问题。

      可以在 [key 分区计算器](/reference/partitioner/)里试试你自己的 key。

  challenge:
    title: 给线上 topic 扩分区
    body: |
      producer `shop` 正在运行，每秒写 5 条 `key1`，而 `billing` 每秒只能处理 2 条，已经积压了大约 20 秒的量。

      请把 `orders` 从 6 个分区扩到 12 个，结束时 `shop` 必须仍在运行。

      - `shop` 每秒刷新一次元数据，`billing` 每 10 秒刷新一次。
      - `billing` 用的是默认的 `auto.offset.reset=latest`。

      除了 Kafka 的命令，你还可以用 `lab stop shop`、`lab start shop`，以及 `lab wait 5s` 这样的等待。
    goals:
      live: "`orders` 已扩到 12 个分区，`shop` 仍在写入"
      complete: billing 处理了每一条消息
      in-order: 没有消息被乱序处理
    missed:
      live: 你的脚本结束后，`shop` 又有 {{trial.client.shop.acked}} 条得到确认。要求是原来的 topic 扩到 12 个分区，并且只由 `shop` 继续写入。
      complete: 已确认 {{ledger.acked}} 条，billing 只处理了 {{group.billing.processed}} 条。其余的要么还在积压，要么排在它开始读那个分区的位置之前。
      in-order: 有 {{group.billing.processed_out_of_order}} 条消息抢在更早的消息之前被处理。
    hints:
      - 这次光等没有用。只要 `shop` 还在写，积压就只增不减。
      - 有消息漏掉了？billing 刚发现一个新分区时，那里还没有已提交的 offset。`latest` 会让它从哪里开始读？
      - 先停掉 `shop`，再扩分区。等 billing 消费完积压、也发现了新分区（30 秒足够），然后才启动 `shop`。
    outcome: "{{ledger.acked}} 条消息，billing 处理了 {{group.billing.processed}} 条，全部有序。扩分区有两个坑：一是新消息可能插队；二是配置为 `latest` 的 consumer，会漏掉在它发现新分区之前写进去的消息。"

production: |
  带 key 的 topic，创建时就要给分区数留足余量。如果以后非扩不可，先停掉 producer，等所有消费组的 `LAG` 都降到 0，再扩：

  ```
  kafka-consumer-groups.sh --bootstrap-server HOST:9092 --describe --all-groups
  kafka-topics.sh --bootstrap-server HOST:9092 --alter --topic orders --partitions 12
  ```

  等每个消费组都显示出新分区，再恢复 producer。这最长要等一个 `metadata.max.age.ms`，默认 5 分钟。加上下面这项配置，发现得晚也不会漏消息：

  ```java
  props.put("auto.offset.reset", "earliest"); // 新分区从头读起
  ```

  如果不能停写，可以用自定义分区器把已有的 key 固定在原来的分区，或者迁到一个新 topic。

  不带 key 的 topic 本来就不保证顺序，扩分区不用停写。但它的 consumer 仍然要设 `earliest`：producer 可能先发现新分区，而 `latest` 会跳过这期间写进去的消息。

  分配新分区时，Kafka 不看磁盘空间，也不看负载。指望扩分区给快满的 broker 腾地方，是行不通的。
