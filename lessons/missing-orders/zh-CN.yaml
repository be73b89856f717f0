chapter: 轮到你值班
title: 已确认的订单不见了
summary: 用户收到了下单确认，仓库却从没见过这些订单。查清它们去了哪里。
scaled:
  - 这“一夜”只有一分半钟，topic 的 `segment.ms`、`retention.ms` 等时间配置也按需缩短了。
  - "`log.retention.check.interval.ms` 是 5 秒，默认 5 分钟。"
alert: |
  **已确认 {{ledger.acked}} 个订单，仓库只发出了 {{group.warehouse.processed}} 个，可它的积压却是 {{group.warehouse.lag}}。**

  昨晚不太平：一台 broker 宕机，赶上一场促销，仓库服务还崩溃了，停了好一阵。现在都已恢复运行。

  订单按顺序编号：`shop-1`、`shop-2`……仓库处理一单要 50 毫秒，它的 `--dedupe` 保证同一单不会发两次货。

  用 `ps` 查看各服务的启动命令，用 `logs 名称` 看它经历了什么。要修改某个服务的参数：

  1. 执行 `lab stop 名称`，再执行 `lab wait 5s`。
  2. 从 `ps` 里复制它的整条命令，改好参数后执行，名称不要改。

  注意，`lab start 名称` 只会按原来的参数重启。

  请等仓库追平积压再检查修复结果，检查时会把昨晚的故障全部重演一遍。
goals:
  same-night: "重演昨晚的故障时，`shop` 照常下单，`warehouse` 仍只有一个"
  none-missing: 这一次，每个已确认的订单都发了货
  once: 没有订单重复发货
  recovered: 昨晚漏掉的订单也都补发了
missed:
  same-night: 这一夜没有原样重演：`shop` 要全速写入，`warehouse` 只能有一个，副本也不能挪动。
  none-missing: 这一夜确认过的订单，有的丢了、被跳过了，或者到最后还没发货。
  once: "`warehouse` 发了 {{group.warehouse.applied}} 次货，订单却是 {{group.warehouse.processed}} 个。"
  recovered: 还有 {{group.warehouse.skipped}} 个订单被 `warehouse` 跳过，没有发货。
hints:
  - 先确认订单还在不在 Kafka 里：`kafka-console-consumer.sh --topic orders --from-beginning --timeout-ms 300`。最后的超时报错可以忽略。
  - 编号中间有没有断档？是从 1 开始的吗？还是一条都不少？
  - 试试 `logs | grep -E 'log_truncated|position_reset'`。被截断的消息只要 producer 重试成功就没事；从 -1 开始的重置只是首次启动，也没事。
decoys:
  compacted: key 相同的订单被压实清掉了
  unclean-election: ISR 之外的副本当选了 leader
causes:
  never-copied:
    name: leader 确认了还没复制给 follower 的订单，随后宕机
    explanation: |
      日志里的编号有断档，broker 1 恢复时还截断过日志。由于用的是 `acks=1`，它确认了 {{ledger.lost}} 个只有自己才有的订单。

      那是一次正常选举，而 `min.insync.replicas` 也拦不住 `acks=1` 的确认。重演的这一夜丢了 {{trial.ledger.lost}} 单。之前丢的，只能从商店自己的数据库里补。
    hints:
      - 在 `ps` 里看看 `shop` 的启动命令。它什么时候就认为订单已确认？
      - 改用 `acks=all` 重启 `shop`。
  committed-early:
    name: 仓库还没发货就提交了 offset
    explanation: |
      订单全都还在日志里。仓库把消息丢进队列就继续 poll，自动提交跑到了实际处理的前面。进程一崩溃，队列里的消息就没了。

      现在它只提交处理完的消息。回拨 offset 补上了漏掉的订单；因为有去重，重读一遍也不会出问题。
    hints:
      - 有两件事要做：防止再次发生，以及让仓库重新读到漏掉的订单。消费组没有成员时才能重置 offset。
      - 停掉 `warehouse`，执行 `kafka-consumer-groups.sh --group warehouse --topic orders --reset-offsets --to-earliest --execute`。把 `--queue` 换成 `--commit after` 再启动，等它追平。
  expired:
    name: 仓库恢复之前，订单已经过期删除
    explanation: |
      topic 里最早的那些订单已经没了，仓库的运行日志里还有一条 `position_reset`。它停机的时间超过了 topic 的保留时间，回来后直接跳到了末端。

      这样漏掉的 {{group.warehouse.skipped}} 单，只能从商店自己的数据库里补。重演的这一夜漏了 {{trial.group.warehouse.skipped}} 单。
    hints:
      - 拿停机时长和 `kafka-configs.sh --describe --topic orders` 的结果比一比。
      - 调大保留时间：`kafka-configs.sh --alter --topic orders --add-config retention.ms=604800000`。
production: |
  先问一个问题：消息还在日志里吗？在，就是 consumer 跳过了它，可以重放。不在，就先看日志起点，再到 broker 日志里找截断记录。

  ```
  B='--bootstrap-server HOST:9092'
  kafka-get-offsets.sh $B --topic orders --time earliest
  kafka-consumer-groups.sh $B --group warehouse --topic orders \
    --reset-offsets --to-datetime 2026-01-01T00:00:00.000 --dry-run
  ```

  这几种丢失从积压上都看不出来，所以要做端到端对账。想一条不丢，三方都得做对：`acks=all` 加 `min.insync.replicas=2`，保留时间长于最久的故障，先处理再提交。

  ```java
  props.put("enable.auto.commit", "false");
  // poll 循环里：
  consumer.poll(Duration.ofSeconds(1)).forEach(this::shipUnlessShipped);
  consumer.commitSync();
  ```
