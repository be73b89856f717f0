chapter: Operating it
title: How do I move load without an outage?
summary: Do two routine chores on a cluster that is taking orders.
scaled:
  - Broker 1's network carries only 50 KB a second, and logs and `replica.fetch.max.bytes` are shrunk to match. Latencies are a model.
  - "`auto.leader.rebalance.enable` is off, so that you do its job. By default it runs every 5 minutes."

steps:
  predict:
    title: Make a guess
    body: |
      `checkout` writes to the topic `orders` all the time. It needs each write confirmed within one second.

      You have two chores. Broker 1 was restarted and leads no partition of `orders`, so make it
      the leader of its own partitions again.
      And `history`, an old topic that nobody writes to, has only one replica. Raise that to three.

      You have heard that the replication factor is fixed at creation. Is it? And will `checkout` notice?
    choices:
      nobody: It is fixed. `history` gets no new copies.
      own: It can be raised. `checkout` is fine, as it uses another topic.
      everyone: It can be raised, and `checkout` misses its one second.

  elect:
    title: Give the lead back
    body: |
      The first broker in a partition's list of replicas is its **preferred leader**. When broker 1
      stopped, another took over, and a restart does not undo that.

      Find the partition whose leader is not first in its list. Then ask for a **preferred election**.
    actions:
      describe: Describe orders
      elect: Elect the preferred leaders
    goals:
      elected: Make broker 1 the leader of `orders-0` again

  explain-elect:
    title: An election copies nothing
    body: |
      Broker 1 was already in sync, so only the role moved. Every write of `checkout` was still
      confirmed within its one second.

      Elections never look at load, disks or networks. They go by the list of replicas. If leaders
      keep drifting back to one broker, it is first in too many lists, and the cure is to reorder them.

  move:
    title: Add two replicas
    body: |
      A **reassignment** gives a partition a new list of replicas. `--generate` proposes a plan, but
      keeps the number of replicas. So edit its list to `[1,2,3]`, and execute that.

      Broker 1 can send 50 KB a second. Copying `orders` to two followers already takes 30 of those.
    actions:
      generate: Generate a plan
      execute: Edit it to 3 replicas, and execute
    goals:
      started: Give `history` three replicas
      copied: Wait until all three are in sync

  explain:
    title: The copy and the orders share one wire
    outcome: "`history` has {{partition.history-0.isr@copied}} replicas in sync. During the copy, the slowest write of `checkout` took {{client.checkout.latency_max_ms@copied}} ms."
    body: |
      Each new replica fetched the whole log, {{partition.history-0.bytes@copied}} bytes, as fast as
      it could. Both copies left through broker 1's network.

      The followers of `orders` fetch over that network too, and they fell behind. With `acks=all`,
      every write waits for them.

      Nothing failed and no broker was down. You moved `history`, and it was `orders` that became slow.

  compare:
    title: Same move, with a throttle
    body: |
      `--throttle` limits the bytes a second that a move may use. 20 KB a second are spare, so allow it
      15: `--throttle 15000`.

      Both columns are replays, taken 32 seconds into the move. Your own run may have gone on since.
    original: No throttle
    changed: 15 KB a second
    rows:
      slowest: Slowest checkout write (ms)
      copied: Records copied to broker 3, of 100
      isr: Replicas of history in sync
      throttled: Throttle set (1 is yes)
    outcome: The slowest write took {{client.checkout.latency_max_ms}} ms. The price is time, as only {{replica.history-0.3.end}} records are copied so far.

  verify:
    title: Clean up after a move
    body: |
      Now take `history` off the busy broker 1, with a throttle. Brokers 2 and 3 have the log
      already, so this move ends at once.

      But the throttle is a setting on the brokers, and it **stays**. Weeks later, it would slow a
      follower that is trying to catch up. `--verify` removes it, once the move is complete.
    actions:
      shrink: Move history to brokers 2 and 3
      look: Look at broker 2's settings
      verify: Verify the move
    goals:
      left: Finish a throttled move, which leaves `history` two replicas
      cleared: Remove the throttle from every broker

  challenge:
    title: Move a topic that is still growing
    body: |
      In this cluster broker 1 can send 100 KB a second. Copying `payments` to its follower takes 60 of those.

      `audit` has its only replica on broker 1. It holds 1,200 KB, and gets 10 KB more each second.
      Move it to broker 3 within 70 seconds, without hurting `payments`. Leave the producers and the network alone.

      The 70 seconds count from the start of your script, and it must do its own waiting. The run
      ends 2 seconds after your last line. `--throttle` is in bytes a second, and 1 KB is 1,000 bytes.
    goals:
      moved: "`audit` is on broker 3 alone, whole, within 70 seconds"
      quick: Payments go on, and each is confirmed within a second
      tidy: No throttle is left behind
    missed:
      quick: "The slowest payment took {{client.till.latency_max_ms}} ms. Records lost: {{ledger.lost}}. A run that stops a process or changes the network does not count."
      tidy: "At the end, at least one broker still had a throttle."
    hints:
      - The throttle has an upper bound and a lower one. How much of the network is spare? And how fast does the gap close, if the log grows meanwhile?
      - The move must carry 1,200 KB in 70 seconds, and the 10 KB a second of new records as well. At most 40 KB a second are spare.
      - Use a throttle of about 33000. After the wait, run the command again with `--verify` in place of `--execute` and the throttle.
    outcome: "`audit` has moved, and the slowest payment took {{client.till.latency_max_ms}} ms. A throttle belongs above the topic's own write rate and below the spare bandwidth."

production: |
  Move a few partitions at a time, and keep the old assignment that `--execute` prints: it is your
  way back. A move takes about size ÷ (throttle − write rate), so a throttle at or below the write
  rate never finishes. The in-sync followers of a moving partition use part of the throttle too.

  ```
  B='--bootstrap-server HOST:9092'
  kafka-reassign-partitions.sh $B --execute --reassignment-json-file plan.json --throttle 50000000
  kafka-reassign-partitions.sh $B --execute --additional --reassignment-json-file plan.json --throttle 80000000
  kafka-reassign-partitions.sh $B --verify --reassignment-json-file plan.json
  ```

  The second command changes the throttle of a running move. A new broker gets no existing
  partitions until you move some to it.

  Before you raise a topic from one replica, check that its `min.insync.replicas` is 1. Otherwise
  `acks=all` writes are refused until a copy has caught up. To watch a move from code:

  ```java
  admin.listPartitionReassignments().reassignments().get()
      .forEach((partition, move) -> log.info("{} is adding {}", partition, move.addingReplicas()));
  ```
