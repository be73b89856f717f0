chapter: Consumers
title: Does committing by hand give exactly-once?
summary: Follow the usual advice on commits, crash the consumer, and check the balance.
scaled:
  - "`session.timeout.ms` is 6 s here, so that a restart gets its partition back sooner. Kafka's default is 45 s."
  - Kafka's internal topic for groups has 1 partition here, not 50.

steps:
  predict:
    title: Make a guess
    body: |
      `deposits` holds 100 deposits of one coin each. The consumer `wallet` adds each to a balance
      in its database. The lab does not draw that database, so the text gives you the balance.

      It follows the usual advice for data that matters. Auto-commit is off. It polls a batch of
      100, applies them all, and then calls `commitSync`, which waits for the coordinator's answer.

      It crashes just before that call, and restarts. What is the balance in the end?
    choices:
      exact: 100 coins. That is what committing by hand is for.
      one: 101 coins. The last deposit is applied again.
      double: 200 coins. The whole batch is applied again.

  crash:
    title: Crash before the commit
    body: |
      Run `wallet` up to the crash, and look at the committed offset. Then restart it.
    actions:
      start: Apply 100 deposits and crash
      restart: Restart wallet
    goals:
      crashed: Crash with the work done and not committed
      finished: Get the committed offset to 100

  explain:
    title: Two steps, with a gap between
    outcome: 100 coins were deposited. The balance is {{group.wallet.applied@finished}}.
    body: |
      At the crash, the database had a balance of {{group.wallet.applied@crashed}}. Kafka had a
      committed offset of {{offset.wallet.deposits-0.committed@crashed}}. The new process knew only
      the offset.

      The work goes to one system, and the commit to another. Committing by hand lets you choose
      their order. It does not make them one step.

      Work first and commit second is **at least once**.

  compare-small:
    title: Commit more often?
    body: |
      Poll ten records at a time, with a commit after each ten. The crash again comes just before
      the last commit.
    original: Batches of 100
    changed: Batches of 10
    rows:
      commits: Commits
      repeated: Deposits delivered again
      balance: Balance
    outcome: >-
      {{client.wallet.commits}} commits, and a balance of {{group.wallet.applied}}. Each commit is a
      replicated write that the loop waits for. More of them make the error smaller, but never zero.

  compare:
    title: Make the repeat harmless
    body: |
      Go back to batches of 100, and change the work instead. With `--dedupe`, the database stores
      each deposit's id in the same transaction as the balance. It ignores an id that it already has.
    original: Apply every delivery
    changed: Ignore known ids
    rows:
      commits: Commits
      repeated: Deposits delivered again
      balance: Balance
    outcome: >-
      {{group.wallet.repeated}} deposits were still delivered again, but the balance is
      {{group.wallet.applied}}. Here exactly-once comes from the database, not from the commit.

  first:
    title: Commit first?
    body: |
      What about the other order? `early` reads the same deposits in a group of its own. With
      `--commit before`, it commits each batch **before** applying it. It crashes after 60 deposits.
    actions:
      run: Commit first, crash and restart
    goals:
      skipped: Crash a consumer that commits first, and bring it back

  explain-first:
    title: Never twice, sometimes never
    body: |
      `early` repeated {{group.early.repeated@skipped}} deposits. But it skipped
      {{group.early.skipped@skipped}}, and its balance is {{group.early.applied@skipped}}.

      Commit first and work second is **at most once**. It suits only work where a miss is better
      than a repeat. It is wrong for money.

  async:
    title: Commit without waiting
    body: |
      `commitAsync` sends the commit and goes straight on. The loop is quicker, but a failed commit
      is not retried.

      `quick` works in batches of 50, so it commits 50 and then 100. Make the first of those fail.
      Any broker may be its coordinator, so the button sets the fault on all three.
    actions:
      run: Fail the first of two commits
    goals:
      failed: See an asynchronous commit fail
      healed: See where the committed offset ends up

  compare-retry:
    title: Should you retry it?
    body: |
      The commit of 50 failed, and no harm was done. The next one said
      {{offset.quick.deposits-0.committed@healed}}, which covers everything before it.

      Still, an error in a callback invites a retry. This version sends a failed commit again, three
      seconds later.
    original: Let it go
    changed: Retry after 3 s
    rows:
      failures: Commits that failed
      commits: Commits that succeeded
      committed: Committed offset
    outcome: >-
      The retry succeeded, and moved the bookmark **back** to {{offset.quick.deposits-0.committed}}.
      Kafka keeps the latest commit, not the highest. A restart would now repeat
      {{group.quick.lag}} deposits.

  challenge:
    title: A balance and a text message
    body: |
      Two consumers read 200 deposits. Both are killed twice. Before the second time, they lose the
      network for two seconds.

      - `wallet` must end with the exact balance.
      - `sms` tells the customer, through a gateway that cannot check ids. Every delivery sends a
        text, so `--dedupe` is no help. Nobody may get the same text twice, and at most 10 may be
        missed.

      Your script starts both consumers, under these names. Keep the 100 ms
      of work. Keep the 6-second session too, so that a restart soon gets its partition back.
    goals:
      balance: The balance is exactly 200
      never-twice: No text is sent twice
      few-missed: At least 190 texts are sent
    missed:
      balance: "`wallet` handled {{client.wallet.processed}} of the 200 deposits, and the balance ended at {{client.wallet.applied}}. A run with less than 100 ms of work does not count."
      never-twice: "Deposits that `sms` sent a text for: {{client.sms.processed}}. Texts sent again: {{client.sms.repeated}}."
      few-missed: "`sms` sent a text for {{client.sms.processed}} of the 200 deposits. A run with less than 100 ms of work does not count."
    hints:
      - For each consumer, which is worse, a repeat or a miss? That decides the order of work and commit.
      - If you commit first, a crash skips the rest of the batch. How large can a batch be, with two crashes?
      - Add `--dedupe` to `wallet`. Give `sms` `--commit before` and `--config max.poll.records=5`.
    outcome: >-
      The balance is {{group.wallet.applied}}, though {{group.wallet.repeated}} deposits came again.
      `sms` sent {{group.sms.processed}} texts and repeated {{group.sms.repeated}}. The order of the
      steps picks the kind of error, and the batch size limits how many.

production: |
  Work first, commit second, and make the work safe to repeat. Commit without waiting in the loop,
  and with waiting on the way out.

  ```java
  props.put("enable.auto.commit", "false"); // calling commitSync does not turn it off
  while (running) {
    for (var record : consumer.poll(Duration.ofSeconds(1))) applyOnce(record);
    consumer.commitAsync((offsets, error) -> {
      if (error != null) log.warn("commit failed", error); // the next one covers it
    });
  }
  consumer.commitSync(); // not in a finally block: after an exception it would skip records
  ```

  Also commit finished work in `onPartitionsRevoked`. In PostgreSQL, `applyOnce` can be one statement:

  ```sql
  WITH fresh AS (
    INSERT INTO applied (deposit_id) VALUES ($1) ON CONFLICT DO NOTHING RETURNING 1
  )
  UPDATE wallets SET balance = balance + $2 WHERE id = $3 AND EXISTS (SELECT 1 FROM fresh);
  ```

  Use the deposit's own id, not its offset. A producer's resend has the same id and a new offset.
