chapter: 不重复，不乱序
title: 中止的事务，谁会看到？
summary: worker 的事务写到一半就卡住了。换掉它，看看下游读到了什么。
scaled:
  - 为了让卡住的 worker 早点被替换，这里的 `session.timeout.ms` 是 6 秒，Kafka 默认 45 秒。
  - Kafka 的两个内部 topic 在这里各只有 1 个分区，默认是 50 个。

steps:
  predict:
    title: 先猜一猜
    body: |
      一个 worker 读取十笔订单，为每笔开一张发票，写入 `invoices` 的两个分区。它还要保存**输入 offset**，也就是 `orders` 读到了哪里。

      这些操作都放在一个**事务**里。事务只有两种结局：**提交**（commit），所有写入一起生效；**中止**（abort），全部作废。

      worker 写完五张发票后卡住了。它的事务被中止，新的 worker 把十笔订单从头做完并提交。

      `mailer` 是一个使用默认配置的 consumer，每读到一张发票就发一封邮件。它会读到几张？
    choices:
      once: 十张。中止的事务谁也看不到。
      both: 十五张。两次写入的都会读到。
      first: 只有前五张，之后就卡住了。

  hang:
    title: 写到一半卡住
    body: |
      启动 worker `old`。它写完第五张发票就会冻结，好比遇上了一次很长的 GC 停顿。

      它的 `transactional.id` 是 `orders-writer-01`。这个名字代表的是这份工作，与具体由哪个进程来做无关。

      留意 `invoices`：提交之前，这些消息会先暂存在别处吗？
    actions:
      start: 启动一个会卡住的 worker
    goals:
      hung: 写入 5 张发票，事务悬而未决

  replace:
    title: 换一个 worker
    body: |
      日志里已经有 {{topic.invoices.records@hung}} 张发票，输入 offset 却还是 {{offset.billing.orders-0.committed@hung}}，所以下一个 worker 会从第一笔订单做起。

      用同一个 `transactional.id` 启动 `new`。它会向**事务协调者**（transaction coordinator，负责管理这个 id 的 broker）申请接管。协调者会先中止上一任没做完的事务。
    actions:
      start: 用同一个 id 启动第二个 worker
    goals:
      replaced: 第一个事务被中止，10 笔订单全部提交

  explain:
    title: 中止并不删除消息
    outcome: 订单只有 10 笔，`mailer` 却读到 {{client.mailer.read@replaced}} 张发票，其中 {{ledger.aborted@replaced}} 张是已中止的。
    body: |
      事务里的消息和普通消息一样，一发出就写进日志。

      结束事务时，协调者往涉及的每个分区追加一个**事务标记**（marker），写明“提交”或“中止”。标记也占一个 offset，只是不会交给应用。

      | `invoices` 两个分区里的内容 | 占用的 offset |
      |---|---|
      | `old` 写的发票 | {{ledger.aborted@replaced}} |
      | 中止标记，每个分区一个 | 2 |
      | `new` 写的发票 | {{client.new.stored@replaced}} |
      | 提交标记，每个分区一个 | 2 |
      | 合计 | {{topic.invoices.records@replaced}} |

      理不理会这些标记，由读的一方决定。默认的 `isolation.level=read_uncommitted` 不理会，于是有五张发票发了两遍邮件。“消息统计”里的“重复处理”还算上了两个 worker 都处理过的那五笔订单。

  wake:
    title: 唤醒旧的 worker
    body: |
      `old` 没有死，只是冻住了。它手里还有五笔订单，并且以为自己的事务还开着。这样的进程叫**僵尸**（zombie）。

      唤醒它，看它还能不能写。
    actions:
      thaw: 唤醒旧的 worker
    goals:
      fenced: 让旧的 worker 试着把活干完

  explain-fenced:
    title: 僵尸写不进去了
    body: |
      `transactional.id` 每被接管一次，一个叫 **producer epoch** 的计数就会增加。每次写入都带着它，而 `old` 手里的还是旧值。

      于是 Kafka 拒绝了 `old`，它只能退出。这种机制叫 **fencing**（隔离旧实例）。报的错是 `INVALID_PRODUCER_EPOCH` 还是 `PRODUCER_FENCED`，取决于僵尸先做了哪个操作。

      `invoices` 仍然是 {{topic.invoices.records@fenced}} 个 offset。输入 offset 只前进了一次，到 {{offset.billing.orders-0.committed@fenced}}，和发票是在同一个事务里提交的。

  compare:
    title: 同样的过程，换个读法
    body: |
      写的一方没有做错任何事。这次只改读的一方。

      配置 `isolation.level=read_committed` 后，consumer 会跳过已中止事务里的消息。
    original: read_uncommitted
    changed: read_committed
    rows:
      offsets: invoices 用掉的 offset
      read: mailer 读到的发票
      aborted: 其中已中止的
      repeated: 发了两遍邮件的
    outcome: 日志完全一样，但 `mailer` 读到 {{client.mailer.read}} 张发票，重复 {{client.mailer.repeated}} 张。这就是 Kafka 所说的**精确一次**（exactly-once）：写的一方用事务，每个读的一方都用 `read_committed`，缺一不可。

  side-effects:
    title: 邮件不在事务里
    body: |
      精确一次只管写进 Kafka 的东西：消息和 offset。

      发邮件、扣款、写数据库都是**副作用**，事务中止也撤不回来。假如邮件是 worker 自己发的，照样会有五封发两遍。

      `mailer` 也不保险：发完邮件、还没保存 offset 就崩溃，重启后这封邮件会再发一遍。[下一课](/lessons/outbox/)会讲怎么对付这种重复。

  waiting:
    title: read_committed 的代价是等待
    body: |
      事务没结束，谁也不知道它会提交还是中止。所以 `read_committed` 的 consumer 只能停在这个事务的第一条消息之前，这个位置叫**最后稳定 offset**（last stable offset，LSO）。

      `old` 卡住时，`invoices-0` 的高水位是 {{partition.invoices-0.hw@hung}}，最后稳定 offset 却是 {{partition.invoices-0.lso@hung}}。

      consumer 要一直等到事务结束：要么发起者自己提交或中止，要么接任者中止它。如果都没有，就等 producer 配置的 `transaction.timeout.ms`（默认 60 秒）到期，由协调者中止。

  challenge:
    title: 没人来接班
    body: |
      订单每次来 50 笔，worker 处理一笔要 300 毫秒。处理第二拨时 worker 被杀掉，而且这次没有接任者。

      就在这时，另一个服务往 `invoices` 写了五条退款，没有用事务。

      `mailer` 必须在 35 秒内读到这些退款，并且不能读到任何已中止的发票。协调者每 10 秒检查一次有没有超时的事务。

      请启动这两个客户端，名称不要改。`--config` 配的是 consumer，`--producer-config` 配的是 worker 内部的 producer。
    goals:
      committed: worker 以每笔 300 毫秒的速度，提交前 50 张发票
      left-open: worker 挂掉时，有一个事务还没结束
      refunds: "`mailer` 及时读到这些发票和 5 条退款"
      clean: 未结束的事务被中止，其中的发票 `mailer` 一张也没读到
    missed:
      refunds: "35 秒过去，`mailer` 还没读全这 55 条。此时最后稳定 offset 是 {{partition.invoices-0.lso}}，高水位是 {{partition.invoices-0.hw}}。"
      clean: "到结束时，worker 留下的事务还没被中止，或者 `mailer` 读到了其中的消息。已中止的发票有 {{ledger.aborted}} 张，其中被读到的有 {{ledger.processed_aborted}} 张。"
    hints:
      - 先改读的一方，再看看失败那次运行的最后稳定 offset。是什么挡在了 `mailer` 和退款之间？
      - 没人管的事务默认要过 60 秒才超时。这里一个正常的事务需要多久？
      - 给 `mailer` 配上 `isolation.level=read_committed`；给 worker 加上 `--producer-config transaction.timeout.ms=20000`，比它 15 秒的处理时间长一些。
    outcome: "`mailer` 读到 {{client.mailer.processed}} 条，已中止的 {{ledger.aborted}} 条一条也没读到。一个未结束的事务会挡住分区里它之后的所有消息，不管是谁写的。所以事务超时要按下游能忍受卡多久来定。"

production: |
  每个 worker 都要有自己的 `transactional.id`，并且重启后保持不变。如果用随机 id，接任者就没法中止上一任留下的事务。

  ```java
  props.put("transactional.id", "orders-writer-01"); // 对应的 consumer 要设 enable.auto.commit=false
  producer.initTransactions();                       // 让上一任无法再写入
  while (true) {
    var orders = consumer.poll(Duration.ofSeconds(1));
    if (orders.isEmpty()) continue;
    producer.beginTransaction();
    for (var order : orders) producer.send(invoiceFor(order));
    producer.sendOffsetsToTransaction(orders.nextOffsets(), consumer.groupMetadata());
    producer.commitTransaction();
  }
  ```

  遇到 `ProducerFencedException`，关闭 producer 并退出。遇到可恢复的错误，调用 `abortTransaction`，再 seek 回已提交的 offset。

  下游的**每一个** consumer 都要配置 `isolation.level=read_committed`，命令行 consumer 也不例外：

  ```
  kafka-console-consumer.sh --bootstrap-server HOST:9092 --topic invoices \
    --from-beginning --isolation-level read_committed
  ```

  事务尽量短，`transaction.timeout.ms` 比最长的事务略大即可。
