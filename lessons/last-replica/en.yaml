chapter: What an acknowledgement is worth
title: Can a clean election lose data?
summary: Use every recommended setting, cut off both followers, and then cut the leader's power.
scaled:
  - "`broker.session.timeout.ms` is 3 s and `broker.heartbeat.interval.ms` is 0.5 s here. Kafka's defaults are 9 s and 2 s."

steps:
  predict:
    title: Make a guess
    body: |
      Kafka 4.1 changed the default rule for who may become leader. The lessons so far used the
      **new rule**. This cluster uses the **old rule**, as any cluster created before 4.1 may.

      `orders` has the recommended settings: three replicas, min ISR 2, `acks=all`, and no
      unclean elections.

      All three brokers store 100 confirmed records. A network fault then cuts off both followers.
      The leader loses power, and restarts. At last the network heals.

      Only one machine lost power. What becomes of the 100 records?
    choices:
      safe: They are safe. Two brokers still have them.
      offline: They are safe, but the partition stays offline until someone steps in.
      lost: They are gone from all three brokers.

  shrink:
    title: Cut off both followers
    body: |
      To **isolate** a broker is to cut it off from the other brokers and the controller. It keeps
      running, and keeps its records. But its heartbeats stop arriving, so it is taken out of the ISR.

      Isolate the followers one at a time. Then cut the leader's power, while the records are still
      only in its page cache.
    actions:
      write: Write 100 records
      three: Isolate broker 3
      two: Isolate broker 2
      cut: Cut broker 1's power
    goals:
      copied: Get 100 records confirmed and onto all three brokers
      alone: Shrink the ISR to broker 1 alone
      cut: Cut its power before the records reach its disk
    hints:
      - The records reach the disk 30 seconds after you write them. If they have, redo this step and keep the clock paused between the buttons.

  recover:
    title: Put everything back
    body: |
      Broker 1's log now holds {{replica.orders-0.1.end@cut}} records. Broker 2 has
      {{replica.orders-0.2.end@cut}}, and broker 3 has {{replica.orders-0.3.end@cut}}.

      Start broker 1, and see whether it leads. Then heal the network, and watch the followers' rows.
    actions:
      start: Start broker 1
      heal: Heal the network
    goals:
      back: Start broker 1
      rejoined: Get all three replicas back in the ISR

  explain:
    title: The empty log won
    outcome: >-
      {{ledger.lost@rejoined}} confirmed records are gone. The count of unclean elections is
      {{cluster.unclean_elections@rejoined}}.
    body: |
      The controller does not look at logs. It goes by the ISR. Under the **old rule** the ISR is never
      empty: its last member stays listed, even after a crash.

      So when broker 1 returned, it was the only in-sync replica. It was elected, and by that rule
      the election was clean. Nobody asked what the power cut had taken.

      Followers match their leader. Brokers 2 and 3 truncated two good copies to
      {{replica.orders-0.2.end@rejoined}} records.

  explain-elr:
    title: What the new rule changes
    body: |
      Broker 2's leaving took the ISR below its minimum. From then on, the high watermark could not
      move. So broker 2 was sure to have every record below it.

      The **new rule** remembers this. Replicas that leave the ISR in this way go on a second list: the
      **eligible leader replicas**, or **ELR**. They can still be elected cleanly.

      It also notices when a broker comes back without having shut down cleanly. Such a broker may
      have lost records, so it is struck from both lists, even if that leaves the ISR empty.

      | | Old rule | New rule |
      |---|---|---|
      | Broker 2 is cut off | Cannot be elected | Goes on the ELR |
      | Broker 1 returns from its power cut | Still in the ISR | On neither list |

  compare:
    title: Same faults, with ELR
    body: |
      The same run now plays again, with one change: the new rule. ELR is on, as it is in a new Kafka 4.1 cluster.
    original: Old rule (ELR off)
    changed: New rule (ELR on)
    rows:
      leader: Which broker leads at the end
      first: Records on broker 1
      second: Records on broker 2
      unclean: Unclean elections
      lost: Confirmed, then lost
    outcome: >-
      Broker 1 was not trusted, and the partition stayed offline until the network healed. Then broker
      {{partition.orders-0.leader}} was elected from the ELR, and broker 1 copied its
      {{replica.orders-0.1.end}} records back. The outage was longer, and {{ledger.lost}} were lost.

  challenge:
    title: Two power cuts at once
    body: |
      A new cluster has four brokers, and ELR is on. Its disks are slow: a sync takes over 30 ms.
      An isolated broker leaves the ISR after 3 seconds (`broker.session.timeout.ms`).

      The test isolates broker 4 and writes 20 payments. It isolates 3, and then 2. Now brokers 1
      **and** 2 lose power. They restart, and the network heals.

      Broker 3 has every payment throughout, yet with this topic they are lost. Fix it.
    goals:
      available: The topic has four replicas, and confirms writes while broker 4 is away
      quick: Writes take at most 15 ms on average
      whole: The partition ends up online, with every confirmed payment
    missed:
      available: "{{client.shop.acked}} of 20 payments were confirmed while broker 4 was away. It takes all 20, on a topic with four replicas."
      quick: "{{client.shop.acked}} of 20 payments were confirmed, in {{client.shop.latency_mean_ms}} ms on average."
      whole: "{{ledger.acked}} of 20 payments were confirmed. At the end, {{ledger.lost}} were lost and {{ledger.unavailable}} could not be read."
    hints:
      - Run it as it is. When broker 3 leaves the ISR, does it go on the ELR list?
      - A replica becomes eligible only if the ISR is below its minimum once it has left. Brokers 1 and 2 will be struck off, so broker 3 must be on the list.
      - Set `min.insync.replicas=3`. With 4, the absence of broker 4 would stop writes.
    outcome: >-
      Broker {{partition.payments-0.leader}} took over, and {{ledger.lost}} payments were lost. Before a power cut, the ISR and the ELR together hold no fewer replicas than min ISR. So min ISR 2 survives a power cut on
      one broker, and min ISR 3 on two.

production: |
  ELR is on in clusters created with Kafka 4.1 or later. In 4.0, and in a cluster that was upgraded,
  check it and turn it on:

  ```
  kafka-features.sh --bootstrap-server HOST:9092 describe
  kafka-features.sh --bootstrap-server HOST:9092 upgrade --feature eligible.leader.replicas.version=1
  ```

  It needs min ISR 2 or more to protect anything. `kafka-topics.sh --describe` shows the list as
  `Elr`, and so does the Java client:

  ```java
  var topic = admin.describeTopics(List.of("orders")).allTopicNames().get().get("orders");
  for (var p : topic.partitions()) log.info("{} isr={} elr={}", p.partition(), p.isr(), p.elr());
  ```

  Without ELR, do not let the last member of an ISR restart by itself after a power cut. Copy the
  other replicas' directories first. `flush.messages=1` also closes the gap, at a cost in latency.

  No unclean elections does not mean no loss. Look for truncation in the followers' logs too.
