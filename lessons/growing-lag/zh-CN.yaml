chapter: 轮到你值班
title: 积压越来越多
summary: 计费服务落后得越来越远。找出原因，让它追上来。
scaled:
  - 速率远低于真实业务，部分超时也调短了。客户端所有非默认配置（如 `linger.ms`、`max.poll.interval.ms`）都能用 `ps` 看到。
alert: |
  **消费组 `billing` 在 `orders` 上积压 {{group.billing.lag}} 条，且持续上涨。**

  商店每秒发 7 个订单。每个订单计费要 250 毫秒，时间花在调用银行接口上，没法再快。计费不要求顺序。

  除了 Kafka 的命令，你还可以用 `ps` 查看各服务的启动命令，用 `logs 名称` 看日志。要修改某个服务的参数：

  1. 执行 `lab stop 名称`，再执行 `lab wait 30s`，直到 `ps` 显示它已停止。
  2. 从 `ps` 里复制它的整条命令，改好参数后执行，名称不要改。

  注意，`lab start 名称` 只会按原来的参数重启。带 `--members N` 的命令会启动 N 个 consumer（`名称-1` 到 `名称-N`），要先把它们全部停掉。

  检查修复结果时，集群会再运行一分钟。如果积压一分钟内消化不完，请先 `lab wait` 一会儿。
goals:
  flowing: 订单照常全速写入
  caught-up: "`billing` 的积压低于 40"
  honest: 不跳过任何订单，每单仍处理 250 毫秒
missed:
  flowing: 写入 `orders` 的订单比平时少，或者 topic 被删过。
  caught-up: 一分钟后积压为 {{group.billing.lag}}，这一分钟里 `billing` 处理了 {{trial.group.billing.processed}} 单。
  honest: "`billing` 跳过了订单，或者缩短了每单的处理时间。"
hints:
  - 执行 `kafka-consumer-groups.sh --describe --group billing`，`lab wait 10s` 之后再执行一次。
  - 是每个分区都积压，还是只有一个？`CURRENT-OFFSET` 在动吗？有几个成员在干活？
decoys:
  broker-down: 有 broker 宕机，部分分区读不了
  never-commits: consumer 其实跟得上，只是代码从不提交 offset
causes:
  too-few:
    name: 消费组的 consumer 太少
    explanation: |
      每个分区都有积压，offset 也都在前进，而所有分区都归同一个 consumer。它每秒只能处理 4 单，进来的却有 7 单。

      分区数还有富余，所以加 consumer 就够了。现在的积压是 {{group.billing.lag}}。
    hints:
      - 一个 consumer 每秒能处理几单？这个 topic 的分区够几个 consumer 分？
      - 在同一个消费组里再起两个 consumer：复制 `ps` 里的命令，换个名字，改成 `--members 2`。
  evicted:
    name: consumer 还没来得及提交就被移出了消费组
    explanation: |
      consumer 忙个不停，已提交 offset 却纹丝不动。一波订单高峰过后，单次 poll 拿到的消息在 `max.poll.interval.ms` 内处理不完。

      于是它们退出消费组、提交失败，再从头拉一批更大的，如此循环，共重复处理了 {{group.billing.repeated}} 条。每批都能按时处理完之后，积压降到了 {{group.billing.lag}}。
    hints:
      - 看看 `logs billing-1`。处理一批消息要多久？最多允许多久？
      - 加上 `--config max.poll.records=10` 重启三个 consumer，再给它们几分钟。
  hot-key:
    name: 热点 key 把大部分订单压到了一个分区
    explanation: |
      积压几乎全在一个分区，里面大多数消息的 key 都是 `acme`。同一个 key 只进一个分区，也就只有一个 consumer 处理，加再多机器也没用。

      打散这个 key 会牺牲它的顺序，好在计费不需要。现在的积压是 {{group.billing.lag}}。
    hints:
      - 用 `kafka-console-consumer.sh --topic orders --partition N --offset earliest --max-messages 20 --property print.key=true` 看看积压的那个分区。
      - 要改的是 producer。加上 `--suffixes 64` 重启 `shop`，给热点 key 加随机后缀。
production: |
  隔一分钟查看两次消费组，从积压的形态就能判断原因。

  | 现象 | 可能的原因 | 处理办法 |
  |---|---|---|
  | 所有分区都积压，offset 在前进 | 处理能力不足 | 加 consumer，最多加到分区数 |
  | 只有一个分区积压，而且它写入最快 | 热点 key | 重新设计 key |
  | offset 不动，成员进进出出 | 单批耗时超过 `max.poll.interval.ms` | 调小 `max.poll.records` |

  ```
  kafka-consumer-groups.sh --bootstrap-server HOST:9092 --describe --group billing
  kafka-consumer-groups.sh --bootstrap-server HOST:9092 --describe --group billing --state
  ```

  告警要看积压的趋势，而不是某个固定值。也可以让 consumer 在被移出之前先报个警：

  ```java
  long began = System.currentTimeMillis();
  records.forEach(this::handle);
  if (System.currentTimeMillis() - began > maxPollIntervalMs / 2) log.warn("slow batch of {}", records.count());
  ```
