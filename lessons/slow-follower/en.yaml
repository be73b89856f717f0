chapter: What an acknowledgement is worth
title: Whom does acks=all wait for?
summary: Put one follower far away, and time the writes at three values of min.insync.replicas.
scaled:
  - "`replica.lag.time.max.ms` is 10 s here. Kafka's default is 30 s."
  - Latencies come from the lab's model. They are not a benchmark of Kafka.

steps:
  predict:
    title: Make a guess
    body: |
      Broker 1 leads the only partition of `orders`. Its data takes 5 ms to reach follower 2.
      Follower 3 is in another region, 200 ms away.

      The topic setting `min.insync.replicas`, or **min ISR**, says how many in-sync replicas an
      `acks=all` write needs. The leader counts as one.

      You will measure the **latency**, the time from send to confirmation, at min ISR 1, 2 and 3.
      What will you find?
    choices:
      rising: Quick at 1 and 2. Over 200 ms only at 3.
      quick: Quick at all three. Followers copy in the background.
      same: Over 200 ms at all three.

  measure:
    title: Measure all three
    body: |
      Each button changes the setting and then writes 40 records with `acks=all`. A topic's settings
      change at once, with no restart.

      Watch the high watermark. Which follower does it keep pace with?
    actions:
      one: Measure at min ISR 1
      two: Measure at min ISR 2
      three: Measure at min ISR 3
    goals:
      one: Get 40 records confirmed for the producer `min1`
      two: Get 40 confirmed for `min2`
      three: Get 40 confirmed for `min3`

  explain:
    title: All means the whole ISR
    outcome: >-
      The mean latency was {{client.min1.latency_mean_ms@one}} ms at min ISR 1,
      {{client.min2.latency_mean_ms@two}} ms at 2, and {{client.min3.latency_mean_ms@three}} ms at 3.
    body: |
      It is often said that `acks=all` waits for min ISR replicas, so that 3 is slower than 2.

      In fact a write is confirmed when the high watermark passes it. And the high watermark follows
      the **slowest member of the ISR**. Follower 3 was a member all three times.

      The mean is above 200 ms because a record must often wait for follower 3's next fetch.

      Min ISR does not say how many replicas to wait for. It says when to refuse a write: when the
      ISR has fewer members than that. Here the ISR always had three, so the setting changed nothing.

  stall:
    title: Stall the slow follower
    body: |
      If a slow follower slows every write, does a stuck one stop them for good?

      Go back to min ISR 2. Then hold follower 3's fetches, as a stuck disk would. Its process stays
      up and still sends heartbeats.

      Watch the unconfirmed records pile up, and keep an eye on the ISR.
    actions:
      back: Go back to min ISR 2
      stall: Stall follower 3 and keep writing
    goals:
      dropped: Keep follower 3 stalled until it leaves the ISR
      flowing: Get the 36 records of `shop` confirmed without it
    hints:
      - With min ISR still at 3, two replicas are too few. Press the first button, and let time pass.

  explain-stall:
    title: The ISR is decided by a clock
    body: |
      The unluckiest write waited {{client.shop.latency_max_ms@flowing}} ms. The last one took
      {{client.shop.latency_last_ms@flowing}} ms.

      In between, the leader had follower 3 removed from the ISR. From then on, "all" meant brokers 1 and 2.

      How many records a follower lacks does not matter. It is removed when it has not caught up for
      `replica.lag.time.max.ms`. The leader checks twice in that time. With Kafka's defaults, such a
      stall lasts 30 to 45 seconds.

      So a stuck follower hurts for a while. A slow one that keeps catching up hurts for ever.

  compare:
    title: Same followers, acks=1
    body: |
      The same run now plays again, with the same distance and the same stall. The one change is
      that the producers use `acks=1`.
    original: acks=all
    changed: acks=1
    rows:
      far: Mean latency, follower far away (ms)
      stalled: Longest wait, follower stalled (ms)
      after: Last write (ms)
    outcome: >-
      No write of `shop` waited more than {{client.shop.latency_max_ms}} ms, because none waited for a
      follower. Only the reply is quicker, though. Consumers still wait for the high watermark, and a
      confirmed record can die with its leader.

  challenge:
    title: Quick and safe
    body: |
      A new cluster has four brokers. Brokers 1, 2 and 4 share a region. Broker 3 is 200 ms from them all.

      Create the topic `payments`. `--replica-assignment` lists the brokers that hold its replicas,
      the leader first.

      The test writes with `acks=all`. It then stops broker 1 and writes again. Last, it stops 2 and
      3, and tries once more.
    goals:
      quick: With all brokers up, every write is confirmed within 50 ms
      survives: There are at least three replicas, and writes go on when broker 1 stops
      never-alone: With only one broker left, nothing is confirmed
    missed:
      quick: With all brokers up, {{client.normal.acked}} of 10 writes were confirmed. The longest wait for a confirmation was {{client.normal.latency_max_ms}} ms.
      survives: With broker 1 stopped, {{client.one-down.acked}} of 10 writes were confirmed. It takes all 10, on a topic with at least three replicas.
      never-alone: "Writes confirmed with one broker left: {{client.alone.acked}}, which must be 0. With all brokers up: {{client.normal.acked}}, which must be 10."
    hints:
      - No value of min ISR makes the leader stop waiting for a member of the ISR.
      - The leader never waits for a broker that holds no replica of the partition.
      - Put the three replicas on brokers 1, 2 and 4, and keep min ISR 2.
    outcome: >-
      The slowest write took {{client.normal.latency_max_ms}} ms. Where the replicas are decides the
      latency. The price is that all copies now share a region.

production: |
  Use three replicas and min ISR 2. A minimum of 1 is no faster. A minimum of 3 is no slower,
  but then every broker restart stops writes.

  ```
  kafka-configs.sh --bootstrap-server HOST:9092 --alter --entity-type topics \
    --entity-name orders --add-config min.insync.replicas=2
  ```

  When `acks=all` turns slow, look for the slowest follower. On the leaders, `RemoteTimeMs` for
  `Produce` is the wait for followers, and `IsrShrinksPerSec` counts removals. This lists the
  partitions that have dropped a replica:

  ```
  kafka-topics.sh --bootstrap-server HOST:9092 --describe --under-replicated-partitions
  ```

  A follower that dies leaves sooner than one that stalls: after `broker.session.timeout.ms`, 9 seconds.
  Give the producer time to sit out both, and do not block on each send:

  ```java
  props.put("delivery.timeout.ms", 120000); // the default, well above a 45 s stall
  producer.send(record, callback);          // not send(record).get()
  ```
