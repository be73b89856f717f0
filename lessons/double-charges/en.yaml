chapter: On call
title: Customers are charged twice
summary: Some payments reach the bank two times. Find where the second one comes from.
scaled:
  - The day lasts 20 seconds, with two payments a second.
alert: |
  **Support reports customers who were charged twice for one payment.**

  `shop` writes payments to the topic `payments`, numbered `shop-1`, `shop-2` and so on. A daily
  job, `renewals`, adds more in a transaction, and runs again if it fails. The network was flaky today.

  The group `billing` is meant to charge each payment once. The bank cannot spot a repeat, so
  every record that a consumer handles is a charge, even with `--dedupe`.

  `ps` shows how each service was started, and `logs NAME` what happened to it.
  To change a service's flags:

  1. Run `lab stop NAME`, and then `lab wait 5s`.
  2. Copy its whole command from `ps`, edit the flags, and run it. Keep the name.

  `lab start NAME` would bring it back with the old flags.

  The check replays the whole day.
goals:
  same-day: "`shop` has every payment confirmed in the replayed day"
  charged: "`billing` charges every payment"
  once: No new double charges, in the replayed day or from your repair
missed:
  same-day: The day did not repeat in full, or `shop` was left with a payment that was not confirmed.
  charged: Some payments were skipped, or still waiting at the end.
  once: A payment was charged again, or a group other than `billing` was charging too.
hints:
  - First ask whether the log has a payment twice. Read it with `kafka-console-consumer.sh --topic payments --from-beginning --timeout-ms 300`. The timeout error at its end is harmless.
  - Read it again with `--isolation-level read_committed`. Which repeats are left? And which of the two views do the consumers have?
  - If the consumers see each payment once, ask who is reading. Try `kafka-consumer-groups.sh --list`.
decoys:
  crash-before-commit: A consumer crashed after charging and before committing
  replicas: The consumers read each payment from more than one replica
causes:
  retried:
    name: The producer's retries stored payments twice
    explanation: |
      The log held {{ledger.duplicated}} of the shop's payments twice. Their replies were lost, so the
      producer sent them again.

      Idempotence would have let the broker drop the copies, and it is on by default. But `acks=1`
      turns it off without a word. In the replayed day, the broker dropped {{trial.events.duplicate_dropped}} repeated batches.
    hints:
      - Read `logs shop`, and look at the field `Idempotent`. Nobody set `enable.idempotence`, so what turned it off?
      - Restart `shop` without `acks=1`. Turning retries off would only trade double charges for payments in doubt.
  aborted:
    name: The consumers charged records of an aborted transaction
    explanation: |
      Only renewals were doubled. The job's first run was aborted, and its second was committed.

      Aborted records stay in the log, and by default a consumer reads them. Billing had charged
      {{group.billing.processed_aborted}} of those. With `isolation.level=read_committed`, it sees only the committed run.
    hints:
      - By default a consumer reads aborted records too. Which setting makes it skip them?
      - Restart both consumers with `--config isolation.level=read_committed`. Leave their offsets alone.
  two-groups:
    name: The consumers are in two different groups
    explanation: |
      The log was fine. One consumer was started with the group `Billing`, and the other with `billing`.
      Group ids are case-sensitive, and each group gets **every** record.

      The stray group charged {{group.Billing.processed}} payments. Both groups had no lag and no errors, so each looked healthy.
    hints:
      - Compare the two consumers' commands in `ps`, letter by letter.
      - Stop `billing-2`, and start it again with `--group billing`.
production: |
  Log the group, partition and offset with every charge. Two such lines then name the cause.

  | The two charges have | Look at |
  |---|---|
  | Different offsets | The producer's retries or resends, or an aborted transaction |
  | One offset, two groups | `group.id` in each deployment |
  | One offset, one group | A crash or rebalance before the commit |

  ```
  kafka-consumer-groups.sh --bootstrap-server HOST:9092 --list
  ```

  Set `enable.idempotence=true` outright, so that `acks=1` is an error and not a silent change. Set
  `isolation.level=read_committed` wherever a producer uses transactions.

  No setting prevents the last row of the table. The bank must learn to spot a repeat, by an idempotency key:

  ```java
  for (var record : consumer.poll(Duration.ofSeconds(1))) {
    bank.charge(record.value(), /* idempotency key */ record.value().paymentId());
  }
  consumer.commitSync();
  ```
