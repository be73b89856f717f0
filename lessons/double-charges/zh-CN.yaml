chapter: 轮到你值班
title: 用户被重复扣款
summary: 有些支付被提交给银行两次。查出第二次是从哪儿来的。
scaled:
  - 这“一天”只有 20 秒，每秒两笔支付。
alert: |
  **客服反馈：有用户一笔支付被扣了两次款。**

  `shop` 把支付写入 topic `payments`，编号依次为 `shop-1`、`shop-2`……每日任务 `renewals` 还会用事务写入一批续费，失败了就重跑。今天网络有些抖动。

  按设计，消费组 `billing` 对每笔支付扣一次款。银行那边识别不了重复请求，所以 consumer 每处理一条消息就是一次扣款，加 `--dedupe` 也没用。

  用 `ps` 查看各服务的启动命令，用 `logs 名称` 看它经历了什么。要修改某个服务的参数：

  1. 执行 `lab stop 名称`，再执行 `lab wait 5s`。
  2. 从 `ps` 里复制它的整条命令，改好参数后执行，名称不要改。

  注意，`lab start 名称` 只会按原来的参数重启。

  检查修复结果时，会把今天的情况重演一遍。
goals:
  same-day: "重演今天的情况时，`shop` 的每笔支付都得到确认"
  charged: "`billing` 对每笔支付都扣了款"
  once: 不再有人被重复扣款，修复过程中也不行
missed:
  same-day: 这一天没有完整重演，或者 `shop` 还有支付没得到确认。
  charged: 有的支付被跳过了，或者到最后还没扣款。
  once: 又有支付被重复扣款，或者 `billing` 之外还有消费组在扣款。
hints:
  - 先看日志里有没有重复的支付：`kafka-console-consumer.sh --topic payments --from-beginning --timeout-ms 300`。最后的超时报错可以忽略。
  - 加上 `--isolation-level read_committed` 再读一遍。还剩哪些重复？consumer 看到的是哪一种？
  - 如果 consumer 看到的每笔支付都只有一条，那就查查都有谁在读：`kafka-consumer-groups.sh --list`。
decoys:
  crash-before-commit: consumer 扣完款、还没提交就崩溃了
  replicas: consumer 从多个副本各读了一遍
causes:
  retried:
    name: producer 重试，导致支付被重复写入
    explanation: |
      商店有 {{ledger.duplicated}} 笔支付在日志里存了两份。broker 的响应丢了，producer 就重试了一次。

      有幂等的话，broker 会丢弃重复的那份，而且幂等默认是开着的。可 `acks=1` 会悄悄把它关掉。重演的这一天，broker 丢弃了 {{trial.events.duplicate_dropped}} 个重复批次。
    hints:
      - 看看 `logs shop` 里的 `Idempotent` 字段。没人配过 `enable.idempotence`，是什么把它关掉的？
      - 去掉 `acks=1` 重启 `shop`。关掉重试不是办法，那只是把重复扣款换成了结果未知。
  aborted:
    name: consumer 对已中止事务里的消息也扣了款
    explanation: |
      重复的只有续费。任务第一次运行时事务中止了，第二次才提交成功。

      已中止的消息仍然留在日志里，consumer 默认照读不误，计费服务因此多扣了 {{group.billing.processed_aborted}} 笔。配置 `isolation.level=read_committed` 后，它就只能看到已提交的那一次。
    hints:
      - consumer 默认连已中止的消息也会读。哪项配置能让它跳过？
      - 加上 `--config isolation.level=read_committed` 重启两个 consumer，不要动 offset。
  two-groups:
    name: consumer 分属两个不同的消费组
    explanation: |
      日志没有问题。一个 consumer 的消费组写成了 `Billing`，另一个是 `billing`。消费组名区分大小写，而每个消费组都会收到**全部**消息。

      多出来的那个组扣了 {{group.Billing.processed}} 笔。两个组都没有积压、没有报错，单看哪个都很健康。
    hints:
      - 在 `ps` 里逐个字母对比两个 consumer 的启动命令。
      - 停掉 `billing-2`，改用 `--group billing` 重新启动。
production: |
  每次扣款都把消费组、分区和 offset 打进日志。对比两条扣款日志，就能定位原因。

  | 两次扣款 | 排查方向 |
  |---|---|
  | offset 不同 | producer 重试、业务重发，或已中止的事务 |
  | offset 相同，消费组不同 | 各个部署里的 `group.id` |
  | offset 和消费组都相同 | 提交之前发生了崩溃或 rebalance |

  ```
  kafka-consumer-groups.sh --bootstrap-server HOST:9092 --list
  ```

  显式配置 `enable.idempotence=true`，这样再配 `acks=1` 会直接报错，而不是悄悄关掉幂等。只要上游用了事务，就配置 `isolation.level=read_committed`。

  表里的最后一种情况，靠配置是防不住的。只能让银行支持幂等键，由它来识别重复：

  ```java
  for (var record : consumer.poll(Duration.ofSeconds(1))) {
    bank.charge(record.value(), /* 幂等键 */ record.value().paymentId());
  }
  consumer.commitSync();
  ```
