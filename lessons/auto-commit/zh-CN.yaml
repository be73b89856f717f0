chapter: 消费者
title: 自动提交到底是丢消息，还是重复？
summary: 让 consumer 处理到一半时崩溃，看它重启后从哪里接着读。
scaled:
  - 为了让重启的进程早点拿回分区，这里的 `session.timeout.ms` 是 6 秒，Kafka 默认 45 秒。
  - Kafka 保存消费组状态的内部 topic 在这里只有 1 个分区，默认是 50 个。

steps:
  predict:
    title: 先猜一猜
    body: |
      consumer 就是一个循环：调用 `poll` 拿到一批消息，处理完，再调用 `poll`。

      默认情况下，客户端会替你提交 offset，这叫**自动提交**。间隔由 `auto.commit.interval.ms` 决定，默认 5 秒。实验里的 consumer 与 Kafka 官方 Java 客户端的行为一致。

      某次 poll 返回了 100 笔订单，每笔要处理 200 毫秒。处理完 60 笔，也就是第 12 秒时，进程崩溃了。重启后会怎样？
    choices:
      skipped: 剩下的 40 笔被跳过，因为第 5 秒时 100 笔就全提交了。
      few: 重复 10 笔左右，也就是上次提交之后处理的那些。
      all: 60 笔全部重复，因为一次都没提交过。

  crash:
    title: 处理到一半崩溃
    body: |
      启动 `app`，它处理完 60 条就会挂掉。

      这一批处理期间会经过两个 5 秒的提交间隔。日志下方已提交的 offset 会动吗？
    actions:
      start: 启动 app，处理 60 条后崩溃
    goals:
      crashed: 让 consumer 在一批消息处理到一半时崩溃

  restart:
    title: 重启
    body: |
      `app` 拿到了 {{client.app.read@crashed}} 条，处理了 {{ledger.processed@crashed}} 条，而已提交的 offset 是 {{offset.billing.orders-0.committed@crashed}}。

      重启它。同一条消息被消费组再次处理，“消息统计”里记为**重复处理**；提交已经越过了它，却从没处理过，记为**被跳过**。
    actions:
      restart: 重启 app，等它处理完
    goals:
      finished: 让已提交的 offset 到达 100

  explain:
    title: Java 客户端在 poll 里提交
    outcome: 重复处理 {{ledger.repeated@finished}} 条，跳过 {{ledger.skipped@finished}} 条。
    body: |
      在 Java 客户端里，自动提交是在 `poll` **里面**执行的：如果间隔已到，`poll` 会先把之前各次 poll 返回的消息全部提交。

      `app` 一直没回到 `poll`，所以那 12 秒里一次提交也没有。别的客户端未必如此，比如基于 librdkafka 的客户端就是在后台提交的。

      很多人认为自动提交遇到崩溃会丢消息。其实只要每批都处理完再 poll，结果就是重复，而不是丢。那这种说法从何而来？看下面两次对照。

  compare-close:
    title: 不是崩溃，而是抛异常
    body: |
      这次进程没有被杀掉。处理完 60 条后业务代码抛出异常，`finally` 块关闭了 consumer。看上去收场更体面。
    original: 崩溃
    changed: 抛异常后 close
    rows:
      processed: 处理过的订单
      repeated: 重复处理
      skipped: 被跳过
      lag: 积压
    outcome: "{{ledger.skipped}} 笔订单被跳过，积压却是 {{group.billing.lag}}，不会有任何告警。`close` 也会提交，而且提交的是 `poll` 返回过的全部消息。在整批之外捕获异常、接着 poll，结果也一样。"

  compare:
    title: 同样的崩溃，改用工作线程
    body: |
      耗时的处理常被挪出循环：循环只管把每批消息放进内存**队列**，然后继续 poll，由工作线程从队列里取出来处理。
    original: 在循环里处理
    changed: 交给队列处理
    rows:
      processed: 处理过的订单
      repeated: 重复处理
      skipped: 被跳过
      lag: 积压
    outcome: "{{ledger.skipped}} 笔订单被跳过。循环一直在 poll，工作线程还差得远，它就已经提交到了 {{offset.billing.orders-0.committed}}。进程一挂，队列也没了。"

  rule:
    title: 再次 poll，就等于说“做完了”
    body: |
      Kafka 看不到你的业务代码。开着自动提交时，调用 `poll` 或 `close` 就是在说：“之前给我的都处理完了。”

      如果确实如此，你得到的是**至少一次**：可能重复，但不会漏。否则就会漏，而且不报错。

      被跳过的订单其实还在日志里，错的只是已提交的 offset。

  challenge:
    title: 让工作线程不漏消息
    body: |
      150 笔订单同时到达，大约 8 秒后 `app` 被杀掉。要求一笔都不能跳过，重复不超过 10 笔。内存也很紧张，`app` 不能把积压一口气全读进来。

      请修改脚本。名称 `app` 和每笔 200 毫秒的处理时间不要改；6 秒的会话超时也请保留，这样重启后能很快拿回分区。

      可用的选项如下：

      | 选项 | 程序的行为 |
      |---|---|
      | `--queue` | 把消息交给工作线程 |
      | `--commit auto` | 由客户端自动提交 |
      | `--commit after` | 手动提交已处理完的部分 |
      | `--pause` | 队列不空就调用 `pause`，让 poll 不再返回消息 |
      | `--config max.poll.records=N` | 每次 poll 最多返回 N 条（默认 500） |
    goals:
      bounded: "`app` 在处理途中被杀掉，此时读入的订单不超过 100 笔"
      complete: 以每笔 200 毫秒的速度处理完全部 150 笔
      few-repeats: 重复不超过 10 笔
    missed:
      complete: "150 笔订单处理了 {{ledger.processed}} 笔，跳过了 {{ledger.skipped}} 笔。每笔处理时间不足 200 毫秒的不算数。"
      few-repeats: "处理了 {{ledger.processed}} 笔，重复处理 {{ledger.repeated}} 笔。"
    hints:
      - 这里有两个问题：一次提交覆盖了哪些消息？又靠什么阻止队列一直变长？
      - 暂停之后，自动提交照样会提交已经拿到的全部消息。另外，如果一次 poll 就拿到了所有消息，再暂停也晚了。
      - 使用 `--queue --commit after --pause`，再加上 `--config max.poll.records=50`。
    outcome: 处理 {{group.billing.processed}} 笔，跳过 {{group.billing.skipped}} 笔，重复 {{group.billing.repeated}} 笔。队列只要有界，并且只提交处理完的部分，就是安全的。不用队列、小批量处理并勤提交，同样能过关，代码还更少。

production: |
  如果每批都处理完才再次 `poll`，而且每条消息的失败都就地处理，用自动提交没有问题。如果异常可能跳出整批，或者消息交给了别的线程，就关掉它。

  ```java
  props.put("enable.auto.commit", "false");
  while (running) {
    worker.submit(consumer.poll(Duration.ofSeconds(1)));
    if (worker.isBusy()) consumer.pause(consumer.assignment());
    else consumer.resume(consumer.paused());
    consumer.commitSync(worker.takeFinished()); // 每个分区下一条待处理的 offset
  }
  ```

  多个线程处理同一个分区时，只能提交到第一条还没处理完的消息为止。在 `onPartitionsRevoked` 里，提交已完成的，丢弃其余的。

  被跳过的消息只要还在 topic 里，就能重新消费。先停掉消费组，再往回重置：

  ```
  kafka-consumer-groups.sh --bootstrap-server HOST:9092 --group billing \
    --topic orders --reset-offsets --by-duration PT1H --execute
  ```

  以上说的都是 Java 客户端。librdkafka 以及基于它的客户端确实是在后台提交的，使用它们时请设置 `enable.auto.offset.store=false`，每处理完一条再存它的 offset。
