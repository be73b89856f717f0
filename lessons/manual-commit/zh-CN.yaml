chapter: 消费者
title: 手动提交就能精确一次吗？
summary: 照常见的建议手动提交，再让 consumer 崩溃，核对余额。
scaled:
  - 为了让重启的进程早点拿回分区，这里的 `session.timeout.ms` 是 6 秒，Kafka 默认 45 秒。
  - Kafka 保存消费组状态的内部 topic 在这里只有 1 个分区，默认是 50 个。

steps:
  predict:
    title: 先猜一猜
    body: |
      `deposits` 里有 100 笔充值，每笔 1 元。consumer `wallet` 把它们逐笔加到数据库里的余额上。页面上没有画出这个数据库，余额会在讲解里给出。

      它遵循了处理重要数据的常见建议：关闭自动提交，每次 poll 100 条，全部入账后再调用 `commitSync`，这个方法会一直等到协调者答复。

      就在调用之前，它崩溃了，随后重启。最终余额是多少？
    choices:
      exact: 100 元。手动提交不就是为了这个。
      one: 101 元。最后一笔会再入账一次。
      double: 200 元。整批都会再入账一次。

  crash:
    title: 在提交之前崩溃
    body: |
      运行 `wallet` 直到崩溃，看一眼已提交的 offset，然后重启它。
    actions:
      start: 入账 100 笔后崩溃
      restart: 重启 wallet
    goals:
      crashed: 在处理完、还没提交时崩溃
      finished: 让已提交的 offset 到达 100

  explain:
    title: 两步之间总有空隙
    outcome: 一共充值 100 元，余额却是 {{group.wallet.applied@finished}} 元。
    body: |
      崩溃时，数据库里的余额是 {{group.wallet.applied@crashed}}，Kafka 里已提交的 offset 是 {{offset.wallet.deposits-0.committed@crashed}}。新进程只知道后者。

      处理结果写在一个系统里，提交写在另一个系统里。手动提交只是让你决定谁先谁后，并不能把两步并成一步。

      先处理、后提交，就是**至少一次**。

  compare-small:
    title: 提交得勤一点呢？
    body: |
      每次只 poll 十条，每十条提交一次。崩溃仍然发生在最后一次提交之前。
    original: 每批 100 条
    changed: 每批 10 条
    rows:
      commits: 提交次数
      repeated: 重复投递的充值
      balance: 余额
    outcome: 提交了 {{client.wallet.commits}} 次，余额 {{group.wallet.applied}} 元。每次提交都是一次需要复制的写入，循环得等它完成。提交越勤，误差越小，但永远到不了零。

  compare:
    title: 让重复变得无害
    body: |
      回到每批 100 条，这次改的是处理逻辑。加上 `--dedupe` 后，数据库在更新余额的同一个事务里记下充值 id，遇到见过的 id 就忽略。
    original: 来一条入账一条
    changed: 按 id 去重
    rows:
      commits: 提交次数
      repeated: 重复投递的充值
      balance: 余额
    outcome: 仍有 {{group.wallet.repeated}} 笔被重复投递，但余额是 {{group.wallet.applied}} 元。精确一次靠的是数据库，而不是提交方式。

  first:
    title: 先提交呢？
    body: |
      把顺序反过来会怎样？`early` 用自己的消费组读同一批充值。它带着 `--commit before`，每批都**先提交**再入账，处理完 60 笔时崩溃。
    actions:
      run: 先提交，崩溃后重启
    goals:
      skipped: 让先提交的 consumer 崩溃，再恢复它

  explain-first:
    title: 绝不重复，但可能漏
    body: |
      `early` 重复了 {{group.early.repeated@skipped}} 笔，却跳过了 {{group.early.skipped@skipped}} 笔，余额只有 {{group.early.applied@skipped}} 元。

      先提交、后处理，就是**至多一次**（at most once）。它只适合宁可漏掉也不能重复的操作，入账显然不行。

  async:
    title: 提交但不等待
    body: |
      `commitAsync` 发出提交后立刻返回。循环因此更快，但提交失败了不会重试。

      `quick` 每批处理 50 条，所以先提交 50，再提交 100。让第一次提交失败。哪台 broker 都可能是它的协调者，所以按钮会给三台都设上这个故障。
    actions:
      run: 让两次提交中的第一次失败
    goals:
      failed: 看到一次异步提交失败
      healed: 看看已提交的 offset 最终停在哪里

  compare-retry:
    title: 要不要重试？
    body: |
      提交 50 失败了，却没有任何后果：下一次提交的是 {{offset.quick.deposits-0.committed@healed}}，之前的全都涵盖在内。

      不过，看到回调里报错，总让人忍不住想重试。下面这个版本会在三秒后把失败的提交再发一次。
    original: 不管它
    changed: 3 秒后重试
    rows:
      failures: 失败的提交
      commits: 成功的提交
      committed: 已提交的 offset
    outcome: 重试成功了，书签却**倒退**到了 {{offset.quick.deposits-0.committed}}。Kafka 保留的是最后一次提交，而不是最大的那个。此时重启，就会重复 {{group.quick.lag}} 笔。

  challenge:
    title: 余额与短信
    body: |
      两个 consumer 读取同样的 200 笔充值。它们都会被杀掉两次，第二次之前还会先断网两秒。

      - `wallet` 的最终余额必须分毫不差。
      - `sms` 负责通知用户，短信网关没法按 id 去重：每投递一次就发一条短信，`--dedupe` 帮不上忙。同一条短信绝不能发两遍，漏发不能超过 10 条。

      请启动这两个 consumer，名称不要改。每条 100 毫秒的处理时间不要改；6 秒的会话超时也请保留，这样重启后能很快拿回分区。
    goals:
      balance: 余额恰好是 200
      never-twice: 没有短信发了两遍
      few-missed: 至少发出 190 条短信
    missed:
      balance: "200 笔充值里 `wallet` 处理了 {{client.wallet.processed}} 笔，最终余额是 {{client.wallet.applied}} 元。每条处理时间不足 100 毫秒的不算数。"
      never-twice: "`sms` 为 {{client.sms.processed}} 笔充值发了短信，另外重复发了 {{client.sms.repeated}} 条。"
      few-missed: "200 笔充值里，`sms` 为 {{client.sms.processed}} 笔发了短信。每条处理时间不足 100 毫秒的不算数。"
    hints:
      - 对每个 consumer 来说，重复和遗漏哪个更糟？这决定了处理和提交谁先谁后。
      - 先提交的话，一次崩溃会跳过这一批剩下的消息。要崩溃两次，每批最多能有几条？
      - 给 `wallet` 加上 `--dedupe`；`sms` 改用 `--commit before`，并加上 `--config max.poll.records=5`。
    outcome: 虽然有 {{group.wallet.repeated}} 笔被重复投递，余额仍是 {{group.wallet.applied}} 元。`sms` 发出 {{group.sms.processed}} 条短信，重复 {{group.sms.repeated}} 条。先后顺序决定出哪种错，批量大小决定错多少。

production: |
  先处理、后提交，并让处理逻辑经得起重复。循环里用异步提交，退出时用同步提交。

  ```java
  props.put("enable.auto.commit", "false"); // 调用 commitSync 并不会关掉自动提交
  while (running) {
    for (var record : consumer.poll(Duration.ofSeconds(1))) applyOnce(record);
    consumer.commitAsync((offsets, error) -> {
      if (error != null) log.warn("commit failed", error); // 下一次提交会涵盖它
    });
  }
  consumer.commitSync(); // 别放进 finally：抛异常后再提交会跳过消息
  ```

  在 `onPartitionsRevoked` 里也要提交已完成的部分。在 PostgreSQL 中，`applyOnce` 一条语句就够了：

  ```sql
  WITH fresh AS (
    INSERT INTO applied (deposit_id) VALUES ($1) ON CONFLICT DO NOTHING RETURNING 1
  )
  UPDATE wallets SET balance = balance + $2 WHERE id = $3 AND EXISTS (SELECT 1 FROM fresh);
  ```

  去重要用充值自己的 id，不要用 offset。上游重新发送的消息 id 相同，offset 却是新的。
