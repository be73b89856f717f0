chapter: On call
title: Confirmed orders are missing
summary: Customers have confirmations for orders that the warehouse never saw. Find where they went.
scaled:
  - The night lasts a minute and a half, and the topic's timers are shortened to match, such as `segment.ms` or `retention.ms`.
  - "`log.retention.check.interval.ms` is 5 s; the default is 5 minutes."
alert: |
  **{{ledger.acked}} orders were confirmed, but the warehouse has shipped only {{group.warehouse.processed}}. Its lag is {{group.warehouse.lag}}.**

  It was a rough night. A broker crashed, there was a sale, and the warehouse service crashed
  and stayed down for a while. Everything is running again.

  Orders are numbered: `shop-1`, `shop-2` and so on. Each takes the warehouse 50 ms. Its `--dedupe`
  keeps it from shipping one twice.

  `ps` shows how each service was started, and `logs NAME` what happened to it.
  To change a service's flags:

  1. Run `lab stop NAME`, and then `lab wait 5s`.
  2. Copy its whole command from `ps`, edit the flags, and run it. Keep the name.

  `lab start NAME` would bring it back with the old flags.

  Let the warehouse catch up before the check, which replays the whole night.
goals:
  same-night: "`shop` keeps taking orders in the replayed night, and there is still only one `warehouse`"
  none-missing: This time, every confirmed order is shipped
  once: No order is shipped twice
  recovered: The orders that were missed last night are shipped too
missed:
  same-night: The night did not repeat. It needs `shop` at its full rate, one `warehouse`, and the replicas where they were.
  none-missing: Some of the night's confirmed orders were lost, skipped or still waiting at the end.
  once: "`warehouse` shipped {{group.warehouse.applied}} times for {{group.warehouse.processed}} orders."
  recovered: "`warehouse` has passed {{group.warehouse.skipped}} orders without shipping them."
hints:
  - First ask whether Kafka still has the orders. Read the topic with `kafka-console-consumer.sh --topic orders --from-beginning --timeout-ms 300`. The timeout error at its end is harmless.
  - Do the numbers have a gap? Do they start at 1? Or is everything there?
  - Try `logs | grep -E 'log_truncated|position_reset'`. A truncation is harmless if the producer sent those records again, and so is a reset from -1, which is a first start.
decoys:
  compacted: Compaction removed orders that had the same key
  unclean-election: A replica from outside the ISR was elected
causes:
  never-copied:
    name: The leader confirmed orders that no follower had, and then died
    explanation: |
      The numbers in the log had a gap, and broker 1 had truncated its log on return. With `acks=1`,
      it had confirmed {{ledger.lost}} orders that only it held.

      The election was clean, and `min.insync.replicas` does not hold back an `acks=1` reply. In the
      replayed night, {{trial.ledger.lost}} were lost. The old ones must come from the shop's own database.
    hints:
      - Look at the command of `shop` in `ps`. When does it count an order as confirmed?
      - Restart `shop` with `acks=all`.
  committed-early:
    name: The warehouse committed orders that it had not shipped yet
    explanation: |
      Every order was still in the log. The warehouse put records in a queue and polled on, so its
      automatic commit ran ahead of the work. The crash threw the queue away.

      Now it commits only finished work. Moving its offset back recovered the rest, and its
      deduplication made it safe to read orders again.
    hints:
      - There are two jobs. Stop it happening again, and have the warehouse read the missed orders. A group's offsets can be reset only while it has no members.
      - Stop `warehouse`, and run `kafka-consumer-groups.sh --group warehouse --topic orders --reset-offsets --to-earliest --execute`. Start it with `--commit after` in place of `--queue`, and wait until it has caught up.
  expired:
    name: The orders were deleted before the warehouse came back
    explanation: |
      The log no longer began at the first order, and the warehouse had logged a `position_reset`.
      It was down for longer than the topic kept records, and then jumped to the end.

      It missed {{group.warehouse.skipped}} orders that way, which must come from the shop's own
      database. In the replayed night, it missed {{trial.group.warehouse.skipped}}.
    hints:
      - Compare the length of the outage with `kafka-configs.sh --describe --topic orders`.
      - Raise the topic's `retention.ms` with `kafka-configs.sh --alter --topic orders --add-config retention.ms=604800000`.
production: |
  Start with one question: is the record in the log? If it is, a consumer passed over it, and you
  can replay it. If it is not, look at the log start, and then for a truncation in the brokers' logs.

  ```
  B='--bootstrap-server HOST:9092'
  kafka-get-offsets.sh $B --topic orders --time earliest
  kafka-consumer-groups.sh $B --group warehouse --topic orders \
    --reset-offsets --to-datetime 2026-01-01T00:00:00.000 --dry-run
  ```

  Lag shows none of these losses, so compare counts from end to end. Losing nothing takes all three
  parties: `acks=all` with `min.insync.replicas=2`, retention beyond your longest outage, and a
  commit that follows the work.

  ```java
  props.put("enable.auto.commit", "false");
  // In the poll loop:
  consumer.poll(Duration.ofSeconds(1)).forEach(this::shipUnlessShipped);
  consumer.commitSync();
  ```
