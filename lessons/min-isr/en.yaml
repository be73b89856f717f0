chapter: What an acknowledgement is worth
title: When should Kafka refuse a write?
summary: Stop one of two replicas, and see what two writers and a reader each get.
scaled:
  - "`careful` gives up after 10 s (`delivery.timeout.ms`), with a `request.timeout.ms` of 5 s. Kafka's defaults are 120 s and 30 s."

steps:
  predict:
    title: Make a guess
    body: |
      `orders` has two replicas, on brokers 1 and 2. To be safe, its min ISR (`min.insync.replicas`) is 2.

      Broker 2 stops for maintenance. The leader, broker 1, is fine.

      `careful` writes with `acks=all`, and `hasty` with `acks=1`. The consumer `billing` is reading.
      What happens?
    choices:
      both-work: Both writers succeed, since the leader is up.
      both-fail: Both writers fail.
      visible: Only `hasty` succeeds, and `billing` reads its records.
      hidden: Only `hasty` succeeds, but `billing` reads nothing.

  write:
    title: Write with one replica down
    body: |
      Stop broker 2. This is a **clean stop**: the broker tells the controller, and leaves the ISR at once.

      Then try each writer. Watch the leader's log, the high watermark, and the reasons in the Why list.

      Broker 2 will get a badge, `ELR`: it is out of the ISR, but could still be made leader. You do
      not need that until [a later lesson](/lessons/last-replica/).
    actions:
      stop: Stop broker 2
      hasty: Write 5 with acks=1
      careful: Write 5 with acks=all
    goals:
      stopped: Shrink the ISR to just the leader
      gave-up: Send 5 records with each writer, and wait for every outcome
    hints:
      - Stop broker 2 before you write, and leave it down. `careful` takes 10 seconds to reach an outcome.

  explain:
    title: Refused, again and again
    outcome: >-
      `careful` had {{client.careful.acked@gave-up}} records confirmed, and `hasty` had
      {{client.hasty.acked@gave-up}}. `billing` read {{client.billing.read@gave-up}}.
    body: |
      The ISR had one member, and the minimum is two. So the leader stored nothing from `careful`, and
      answered `NOT_ENOUGH_REPLICAS`. That is the setting's job: better no write than a write with one copy.

      You might expect the application to see that error. It does not. The error is **retriable**, so
      the producer quietly kept trying, {{events.batch_retried@gave-up}} times.

      It stopped only when `delivery.timeout.ms` ran out. What the application gets is a
      `TimeoutException`, by default two minutes later.

  explain-hidden:
    title: Confirmed, but invisible
    body: |
      The leader checks the minimum only for `acks=all`. It stored the records of `hasty`, from offset 0 on.

      Its **log end** is now {{partition.orders-0.end@gave-up}}. That is the offset which the next
      record will get, one past the last record's.

      But the high watermark is still {{partition.orders-0.hw@gave-up}}. Since Kafka 3.7, it does not
      move while the ISR is below the minimum. Consumers read only below it.

      This is easy to miss. The writer sees no error. And lag is measured to the high watermark, so
      it does not grow either.

  compare:
    title: One more replica
    body: |
      The same run now plays again, with one change: `orders` has a third replica, on broker 3.
      Min ISR is still 2, and broker 2 still stops.
    original: 2 replicas
    changed: 3 replicas
    rows:
      isr: Replicas in the ISR
      careful: Confirmed with acks=all
      hasty: Confirmed with acks=1
      read: Read by billing
    outcome: >-
      {{ledger.acked}} records were confirmed, and `billing` read {{client.billing.read}}. The promise
      is the same, two copies of each record. But now there is a replica to spare.

  return:
    title: End the maintenance
    body: |
      Back in the run with two replicas, the records of `hasty` are still waiting above the high watermark.

      Start broker 2, and watch `billing`. The records of `careful` will not turn up: the producer
      gave up, so only the application can send them again.
    actions:
      start: Start broker 2
    goals:
      visible: Get broker 2 back in the ISR, so that `billing` reads the hidden records

  grid:
    title: Try other combinations
    body: |
      Create four more topics. `r3-min2` has 3 replicas and min ISR 2, and so on. Broker 1 leads them all.

      Each round stops one more broker, and writes one record to each topic with `acks=all`. With
      `retries=0`, a refusal shows at once.

      Before each round, guess which topics will refuse.
    actions:
      create: Create the four topics
      one: Stop broker 2 and write
      two: Stop broker 3 too and write
    goals:
      one-down: Try all four topics with one broker down
      two-down: Try all four with two brokers down
    hints:
      - Create the topics first, while all three brokers are up. If you stopped broker 3 too early, start it and repeat the first round.

  explain-grid:
    title: Keep a replica to spare
    body: |
      This is what became of each write:

      | Replicas | Min ISR | One down | Two down |
      |---|---|---|---|
      | 2 | 1 | Confirmed | Confirmed |
      | 3 | 2 | Confirmed | **Refused** |
      | 3 | 3 | **Refused** | **Refused** |
      | 1 | 2 | Confirmed | Confirmed |

      Min ISR 1 never refused, but it confirmed records that had only one copy.

      Min ISR 3 sounds safest. With three replicas, it makes every restart an outage.

      The last row is a trap. The minimum is capped at the number of replicas, so a topic with one
      replica ignores it.

  challenge:
    title: A failure during maintenance
    body: |
      A new cluster has four brokers. Last month one was down for an upgrade when a second one failed,
      and payments stopped.

      Create `payments` so that writes go on with **any two** brokers down. A payment must still never
      be confirmed with only one copy.
    goals:
      first-pair: Writes succeed with brokers 1 and 2 down
      second-pair: Writes succeed with brokers 3 and 4 down
      never-alone: With only broker 1 left, it leads and refuses writes, and nothing is lost
    missed:
      first-pair: With brokers 1 and 2 down, {{client.first.acked}} of 5 writes were confirmed.
      second-pair: With brokers 3 and 4 down, {{client.second.acked}} of 5 writes were confirmed.
      never-alone: With only broker 1 left, {{client.alone.acked}} of 5 writes were confirmed and {{client.alone.failed}} refused. Over the whole run, {{ledger.lost}} confirmed records were lost. Broker 1 must be the leader, and refuse all 5.
    hints:
      - There are two numbers to choose. One sets the fewest copies that a confirmed record can have.
      - Min ISR must stay at 2. How many replicas do you need, so that two are left after two are gone?
      - Use `--replication-factor 4` with `min.insync.replicas=2`.
    outcome: >-
      Each pair of brokers confirmed its writes, and broker 1 alone refused {{client.alone.failed}}.
      Min ISR sets the safety. Replicas minus min ISR is how many brokers can be down while writes go on.

production: |
  Three replicas, min ISR 2 and `acks=all` let one broker be down. Set both numbers yourself:
  Kafka's default for each is 1.

  Before you restart a broker, make sure that this lists nothing. A partition at its minimum has no
  replica to spare. `--under-min-isr-partitions` lists those that already refuse writes.

  ```
  kafka-topics.sh --bootstrap-server HOST:9092 --describe --at-min-isr-partitions
  ```

  Alert on the brokers' `UnderMinIsrPartitionCount`, since lag stays flat in this outage.

  Endless `retries` do not make a send safe, because `delivery.timeout.ms` ends them. After a timeout
  the application cannot tell whether the record was stored. Keep it, and make a repeat harmless:

  ```java
  producer.send(record, (metadata, error) -> {
    if (error != null) keepForLater(record); // it may or may not be in the log
  });
  ```
