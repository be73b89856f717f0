chapter: Consumers
title: Does auto-commit lose or repeat?
summary: Crash a consumer in the middle of a batch, and see where it starts again.
scaled:
  - "`session.timeout.ms` is 6 s here, so that a restart gets its partition back sooner. Kafka's default is 45 s."
  - Kafka's internal topic for groups has 1 partition here, not 50.

steps:
  predict:
    title: Make a guess
    body: |
      A consumer is a loop. It calls `poll`, which returns a batch of records. It handles them, and
      calls `poll` again.

      By default the client commits for you. This is **auto-commit**, and
      `auto.commit.interval.ms` sets it to every 5 seconds. The lab's consumer behaves like Kafka's
      own Java client.

      One poll returns 100 orders, and each takes 200 ms. The process crashes after 60 of them, 12
      seconds in. What happens when it restarts?
    choices:
      skipped: The other 40 are skipped. All 100 were committed after 5 seconds.
      few: About 10 are repeated, those done since the last commit.
      all: All 60 are repeated. Nothing was committed.

  crash:
    title: Crash in mid-batch
    body: |
      Start `app`. It is set to die after 60 records.

      Its batch runs past two intervals of 5 seconds. Does the committed offset, under the log, move?
    actions:
      start: Start app, to crash after 60
    goals:
      crashed: Crash the consumer with part of its batch done

  restart:
    title: Restart it
    body: |
      `app` had been handed {{client.app.read@crashed}} records and had processed
      {{ledger.processed@crashed}}. The committed offset is {{offset.billing.orders-0.committed@crashed}}.

      Restart it. The ledger counts a record as **repeated** if the group handles it again. It is
      **skipped** if the group commits past it and never handles it.
    actions:
      restart: Restart app and let it finish
    goals:
      finished: Get the committed offset to 100

  explain:
    title: The Java client commits inside poll
    outcome: "{{ledger.repeated@finished}} records were repeated, and {{ledger.skipped@finished}} skipped."
    body: |
      In the Java client, auto-commit runs **inside** `poll`. If the interval has passed, `poll` first
      commits everything that earlier polls returned.

      `app` never got back to `poll`, so nothing was committed in those 12 seconds. Other clients
      differ: those built on librdkafka do commit in the background.

      It is widely believed that auto-commit loses records in a crash. In a loop that finishes each
      batch before it polls again, it repeats them instead. The next two runs show where the belief
      comes from.

  compare-close:
    title: An exception instead of a crash
    body: |
      This time the process is not killed. After 60 records the handler throws an exception, and a
      `finally` block closes the consumer. That looks like the tidier ending.
    original: Crash
    changed: Exception, then close
    rows:
      processed: Orders processed
      repeated: Repeated
      skipped: Skipped
      lag: Lag
    outcome: >-
      {{ledger.skipped}} orders are skipped, and the lag is {{group.billing.lag}}, so no alert fires.
      `close` commits too, and it commits all that `poll` returned. Catching the exception outside
      the batch and polling again does the same.

  compare:
    title: The same crash, with a worker thread
    body: |
      Slow work is often moved off the loop. The loop puts each batch on a **queue** in memory, and
      polls on. A worker thread takes records from the queue.
    original: Work in the loop
    changed: Work behind a queue
    rows:
      processed: Orders processed
      repeated: Repeated
      skipped: Skipped
      lag: Lag
    outcome: >-
      {{ledger.skipped}} orders are skipped. The loop kept polling, so it committed
      {{offset.billing.orders-0.committed}} while the worker was far behind. The queue died with the
      process.

  rule:
    title: Polling again means "done"
    body: |
      Kafka cannot see your handler. With auto-commit, calling `poll` or `close` says: "I have
      finished everything that you gave me."

      Where that is true, you get **at least once**: repeats, but no gaps. Where it is not, you get
      gaps, and no error.

      The skipped orders are still in the log. Only the committed offset is wrong.

  challenge:
    title: Make the worker safe
    body: |
      150 orders arrive at once, and `app` is killed about 8 seconds later. No order may be skipped,
      and at most 10 repeated. Memory is tight too: `app` must not take in the whole backlog.

      Your script starts `app`, under that name. Keep the 200 ms of work.
      Keep the 6-second session too, so that a restart soon gets its partition back.

      These are your building blocks:

      | Flag | The program |
      |---|---|
      | `--queue` | Hands records to a worker |
      | `--commit auto` | Leaves commits to the client |
      | `--commit after` | Commits finished work by hand |
      | `--pause` | Calls `pause` while the queue has work, so that polls return nothing |
      | `--config max.poll.records=N` | Gets at most N from a poll (default 500) |
    goals:
      bounded: "`app` is killed at work, having taken in at most 100 orders"
      complete: All 150 orders are processed, at 200 ms each
      few-repeats: At most 10 are repeated
    missed:
      complete: "Orders processed: {{ledger.processed}} of 150. Skipped: {{ledger.skipped}}. A run with less than 200 ms of work does not count."
      few-repeats: "Orders processed: {{ledger.processed}}. Repeated: {{ledger.repeated}}."
    hints:
      - There are two questions. What does a commit cover? And what stops the queue from growing?
      - A paused consumer still auto-commits all that it was given. And a pause comes too late if one poll has already returned everything.
      - Use `--queue --commit after --pause`, with `--config max.poll.records=50`.
    outcome: >-
      {{group.billing.processed}} orders were processed, {{group.billing.skipped}} skipped and
      {{group.billing.repeated}} repeated. A queue is safe if you bound it and commit only finished
      work. A plain loop with small batches and frequent commits passes too, with less code.

production: |
  Auto-commit is fine for a loop that finishes each batch before the next `poll`, and that deals
  with each record's failure on the spot. If an exception can leave the batch, or other threads do
  the work, turn it off.

  ```java
  props.put("enable.auto.commit", "false");
  while (running) {
    worker.submit(consumer.poll(Duration.ofSeconds(1)));
    if (worker.isBusy()) consumer.pause(consumer.assignment());
    else consumer.resume(consumer.paused());
    consumer.commitSync(worker.takeFinished()); // for each partition, the next offset to do
  }
  ```

  With several workers on one partition, commit only up to the first record that is not finished.
  In `onPartitionsRevoked`, commit what is finished and drop the rest.

  Skipped records can be read again while the topic still has them. Stop the group, and go back:

  ```
  kafka-consumer-groups.sh --bootstrap-server HOST:9092 --group billing \
    --topic orders --reset-offsets --by-duration PT1H --execute
  ```

  All this describes the Java client. librdkafka, and the clients built on it, do commit in the
  background. There, set `enable.auto.offset.store=false` and store each offset after its work.
