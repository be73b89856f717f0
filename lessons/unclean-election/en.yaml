chapter: What an acknowledgement is worth
title: Stay down, or come back with less?
summary: The only complete replica is dead, and a stale one is alive. Somebody has to choose.

steps:
  predict:
    title: Make a guess
    body: |
      `orders` has three replicas and min ISR 1. All three stored offsets 0 to 49. Then brokers 2 and
      3 stopped.

      Broker 1 carried on alone. It confirmed offsets 50 to 99, and the consumer `billing` read them.

      Now broker 1 dies, and broker 2 comes back. Who leads the partition?
    choices:
      complete: Broker 2, once it has recovered the missing records.
      stale: Broker 2, with only the records that it has.
      nobody: Nobody, although broker 2 is up.

  crash:
    title: Swap the survivors
    body: |
      Kill broker 1. After 9 seconds without a heartbeat, the controller fences it.

      Then start broker 2, and let a new producer, `late`, try to write.
    actions:
      kill: Kill broker 1
      start: Start broker 2
      write: Try to write 10 records
    goals:
      swapped: Have broker 1 down, and broker 2 up with only 50 records
      tried: Send 10 records while broker 1 is down
    hints:
      - Kill broker 1 first. If broker 2 starts before that, it catches up, and you must redo this step.

  explain:
    title: Kafka waits
    outcome: >-
      The partition has no leader. {{ledger.unavailable@tried}} confirmed records cannot be read, and
      {{ledger.lost@tried}} are lost.
    body: |
      Broker 2 has {{replica.orders-0.2.end@tried}} records. The rest are only on broker 1, so
      there is nobody to copy them from.

      The controller wants a replica that is known to have everything up to the high watermark.
      Broker 2 is not one. So the partition is **offline**: no reads and no writes.

      Electing a replica without that certainty is an **unclean election**. By default, Kafka does not
      elect a stale replica such as broker 2.

  compare-up:
    title: Allow an unclean election
    body: |
      The same run now plays again, with one change: the topic has
      `unclean.leader.election.enable=true` from the start.
    original: Wait
    changed: Elect anyway
    rows:
      offline: Partitions offline
      late: New records confirmed
      unavailable: Confirmed, unreadable for now
      lost: Confirmed, then lost
    outcome: >-
      Broker {{partition.orders-0.leader}} leads, and `late` got {{client.late.acked}} records confirmed.
      The outage is over, but {{ledger.lost}} records are missing from the new leader's log. Broker 1
      still has them in its log. Will they come back with it?

  return:
    title: Bring broker 1 back
    body: |
      Go back to the cluster that allows no unclean election. The partition is still offline, and
      `late` is still holding its records.

      Start broker 1.
    actions:
      start: Start broker 1
    goals:
      restored: Get a leader back, and the 10 waiting records confirmed and read
    hints:
      - A producer holds a record for only so long. If `late` has given up, press its button in the earlier step again.

  explain-return:
    title: Late, but whole
    body: |
      Broker 1 leads again, with no command from you. Broker 2 copied what it had missed, and `late`
      got its confirmations.

      The log holds {{partition.orders-0.end@restored}} records, and {{ledger.lost@restored}} were lost.
      Waiting cost time, and nothing else.

      But the outage lasted as long as broker 1 was away. Had its disk died, waiting would never have ended.

  explain-last-leader:
    title: Unclean, yet nothing was lost
    body: |
      The Why list calls broker 1's election unclean too, although `unclean.leader.election.enable` is `false`.

      Broker 1 was killed. It did not shut down cleanly, so the controller cannot be sure that its
      log is whole. That left no replica known to be complete.

      In that case Kafka waits for the **last known leader**, as the best guess, and elects it. This
      needs no setting. It is still a guess, so it counts as unclean.

      "Unclean" means that records **may** be lost. This time none were.

  compare-after:
    title: After a forced election, do the records come back?
    body: |
      Now take the run that allowed an unclean election. Broker 1 returns with its 100 records, and finds
      broker 2 leading.
    original: Wait
    changed: Elect anyway
    rows:
      confirmed: Confirmed
      kept: In broker 1's log
      lost: Confirmed, then lost
      read: Read by billing
      rewound: Times billing was sent back
    outcome: >-
      Broker 1 truncated its log to match, so the {{ledger.lost}} records are gone for good. Offset 50
      now names a different record, and `billing` was sent back to read from there. It has processed
      {{client.billing.read}} records, of which Kafka now knows {{partition.orders-0.end}}.

  challenge:
    title: Lose as little as you can
    body: |
      In a new cluster, `orders` confirmed 100 records. Along the way its two followers stopped, at
      different times. Then the disk of the leader, broker 1, was destroyed.

      All three brokers are down. Waiting cannot help now, so you will force an unclean election by hand.

      The script below ends the outage, but loses more than it has to. Do better.
    goals:
      writable: The partition takes writes, with at least two replicas in the ISR
      least-lost: Every record that was still on some disk is kept
    missed:
      writable: "{{client.late.acked}} of 10 new records were confirmed. It takes all 10, and at least two replicas in the ISR at the end."
      least-lost: Of the confirmed records, {{ledger.lost}} were lost and {{ledger.unavailable}} could not be read. 80 of the original 100 can be saved, without deleting the topic or sending them again.
    hints:
      - Run it as it is, and read the Why list. Who is elected, and what does the other broker do next?
      - An unclean election does not look for the longest log. It takes the first replica in the list that is alive.
      - Start only broker 3, wait, and run the election. Start broker 2 afterwards.
    outcome: >-
      {{client.shop.stored}} records were saved, and {{client.shop.lost}} died with the disk. Kafka does
      not compare logs in an unclean election. You pick the winner by choosing which brokers are up.

production: |
  Leave `unclean.leader.election.enable=false`, unless fresh data matters more than complete data, as
  with metrics. Min ISR 2 would have kept broker 1 from confirming alone.

  When a partition is offline, first try to bring back its last leader. If its disk is gone, do not
  start it empty: it can be elected, and the others will truncate to match. Copy the surviving
  partition directories, find the longest log with `kafka-dump-log.sh`, and elect by hand:

  ```
  kafka-topics.sh --bootstrap-server HOST:9092 --describe --unavailable-partitions
  kafka-leader-election.sh --bootstrap-server HOST:9092 --election-type unclean \
    --topic orders --partition 0
  ```

  Turning the setting on during an outage is slower: the controller checks only every five minutes.
  Alert on its `UncleanLeaderElectionsPerSec`.

  A consumer goes back silently by default. To be told:

  ```java
  props.put("auto.offset.reset", "none"); // a new group must then seek to its start itself
  try { consumer.poll(timeout); }
  catch (LogTruncationException e) { alert(e.divergentOffsets()); }
  ```
