chapter: 一次确认到底保证了什么
title: 正常选举也会丢数据吗？
summary: 推荐配置全用上，先让两个 follower 失联，再给 leader 断电。
scaled:
  - "`broker.session.timeout.ms` 调成了 3 秒，`broker.heartbeat.interval.ms` 调成了 0.5 秒。Kafka 的默认值分别是 9 秒和 2 秒。"

steps:
  predict:
    title: 先猜一猜
    body: |
      哪些副本能当 leader，Kafka 4.1 改了默认规则。前几课用的都是**新规则**。这个集群用的是**旧规则**，4.1 之前建的集群都可能如此。

      `orders` 用的全是推荐配置：三副本、最小 ISR 为 2、`acks=all`、不允许 unclean 选举。

      三台 broker 都存好了 100 条已确认的消息。随后网络故障，两个 follower 失联；leader 断电，又重启；最后网络恢复。

      从头到尾只有一台机器断过电。这 100 条消息会怎样？
    choices:
      safe: 没事，另外两台 broker 上还有。
      offline: 消息没事，但分区会一直离线，直到人工介入。
      lost: 三台 broker 上全都没了。

  shrink:
    title: 隔离两个 follower
    body: |
      **隔离**一台 broker，就是切断它与其他 broker 以及 controller 的网络。它还在运行，消息也都在，但心跳送不到了，所以会被移出 ISR。

      把两个 follower 逐个隔离。然后趁消息还只在页缓存里，给 leader 断电。
    actions:
      write: 写 100 条
      three: 隔离 broker 3
      two: 隔离 broker 2
      cut: 给 broker 1 断电
    goals:
      copied: 100 条得到确认，三台 broker 上都有
      alone: 让 ISR 里只剩 broker 1
      cut: 在消息落盘之前给它断电
    hints:
      - 写入 30 秒后消息就落盘了。如果已经落盘，请重做这一步，并在两次点击之间保持暂停。

  recover:
    title: 全部恢复
    body: |
      现在 broker 1 的日志里有 {{replica.orders-0.1.end@cut}} 条，broker 2 有 {{replica.orders-0.2.end@cut}} 条，broker 3 有 {{replica.orders-0.3.end@cut}} 条。

      启动 broker 1，看它会不会当上 leader。然后恢复网络，盯着两个 follower 那两行看。
    actions:
      start: 启动 broker 1
      heal: 恢复网络
    goals:
      back: 启动 broker 1
      rejoined: 让三个副本都回到 ISR

  explain:
    title: 空日志赢了
    outcome: "{{ledger.lost@rejoined}} 条已确认的消息没了，而 unclean 选举的次数是 {{cluster.unclean_elections@rejoined}}。"
    body: |
      controller 不看日志，只看 ISR。按**旧规则**，ISR 永远不会变空：最后一个成员即使宕机，也仍然留在名单上。

      所以 broker 1 回来时，它是唯一的“同步副本”，顺理成章地当选。按旧规则，这是一次正常选举，没有人过问断电让它丢了什么。

      follower 必须向 leader 看齐。于是 broker 2 和 3 把两份完好的日志截断到了 {{replica.orders-0.2.end@rejoined}} 条。

  explain-elr:
    title: 新规则改了什么
    body: |
      broker 2 一走，ISR 就低于最小值了，高水位从此不再前进。所以可以肯定，高水位之前的消息 broker 2 全都有。

      **新规则**会记住这一点。在这种情况下离开 ISR 的副本，会进入另一份名单：**可当选副本**（eligible leader replicas，简称 **ELR**）。选它们当 leader，仍然算正常选举。

      新规则还会留意一台 broker 上次是不是正常停机。如果不是，它就可能丢过消息，会从两份名单里同时除名，哪怕 ISR 因此变空。

      | | 旧规则 | 新规则 |
      |---|---|---|
      | broker 2 失联 | 失去当选资格 | 进入 ELR |
      | broker 1 断电后重启 | 仍在 ISR 里 | 两份名单里都没有它 |

  compare:
    title: 同样的故障，开启 ELR
    body: |
      现在把刚才的过程重放一遍，只改一处：开启 ELR，也就是改用新规则。新建的 Kafka 4.1 集群默认就是这样。
    original: 旧规则（关闭 ELR）
    changed: 新规则（开启 ELR）
    rows:
      leader: 最后由哪台 broker 当 leader
      first: broker 1 上的消息
      second: broker 2 上的消息
      unclean: unclean 选举次数
      lost: 确认后丢失
    outcome: broker 1 不再被信任，分区一直离线到网络恢复。随后 ELR 里的 broker {{partition.orders-0.leader}} 当选，broker 1 从它那里补回了 {{replica.orders-0.1.end}} 条。停的时间更长，但丢失是 {{ledger.lost}} 条。

  challenge:
    title: 两台同时断电
    body: |
      新集群有四台 broker，已开启 ELR。磁盘很慢，刷一次盘要 30 多毫秒。broker 被隔离 3 秒后就会被移出 ISR（`broker.session.timeout.ms`）。

      测试会先隔离 broker 4，写入 20 笔支付；再依次隔离 3 和 2；接着 broker 1 和 2 **同时**断电；最后它们重启，网络恢复。

      broker 3 自始至终都有全部支付，可按下面的配置，它们还是丢了。请改正。
    goals:
      available: topic 有四个副本，broker 4 失联期间仍能确认写入
      quick: 写入的平均延迟不超过 15 毫秒
      whole: 分区最终在线，已确认的支付一笔不少
    missed:
      available: broker 4 失联期间，20 笔支付确认了 {{client.shop.acked}} 笔。要求是 20 笔全部确认，且副本数为 4。
      quick: 20 笔支付确认了 {{client.shop.acked}} 笔，平均用时 {{client.shop.latency_mean_ms}} 毫秒。
      whole: 20 笔支付确认了 {{ledger.acked}} 笔。结束时丢失 {{ledger.lost}} 笔，暂不可读 {{ledger.unavailable}} 笔。
    hints:
      - 先原样跑一遍。broker 3 离开 ISR 时，进 ELR 名单了吗？
      - 一个副本离开之后 ISR 低于最小值，它才会进 ELR。broker 1 和 2 都会被除名，所以名单里必须有 broker 3。
      - 设置 `min.insync.replicas=3`。如果设成 4，broker 4 一失联就写不进去了。
    outcome: broker {{partition.payments-0.leader}} 接任，支付丢失 {{ledger.lost}} 笔。断电之前，ISR 和 ELR 里的副本数加起来不会少于最小 ISR。所以最小 ISR 为 2 能扛住一台断电，为 3 能扛住两台。

production: |
  用 Kafka 4.1 及以上版本新建的集群，默认开启 ELR。4.0 的集群和从旧版本升级上来的集群，需要自己检查并开启：

  ```
  kafka-features.sh --bootstrap-server HOST:9092 describe
  kafka-features.sh --bootstrap-server HOST:9092 upgrade --feature eligible.leader.replicas.version=1
  ```

  最小 ISR 至少为 2，ELR 才起保护作用。`kafka-topics.sh --describe` 输出里的 `Elr` 就是这份名单，Java 客户端也能查到：

  ```java
  var topic = admin.describeTopics(List.of("orders")).allTopicNames().get().get("orders");
  for (var p : topic.partitions()) log.info("{} isr={} elr={}", p.partition(), p.isr(), p.elr());
  ```

  没有 ELR 时，ISR 的最后一个成员断电后，不要让它自动重启，先把其他副本的目录备份下来。`flush.messages=1` 也能堵上这个漏洞，代价是延迟。

  没有 unclean 选举，不代表没丢数据。还要看看 follower 的运行日志里有没有截断记录。
