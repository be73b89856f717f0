chapter: Operating it
title: How many partitions?
summary: Size a topic for its load, and then put it through a short outage.
scaled:
  - Rates are 200 times lower than in a busy system. Read 30 records a second as 6,000.
  - The producer deals records out in turn, as evenly spread keys would. That is why some count as processed out of order, which you can ignore here. Its `linger.ms` is raised to send fewer requests.
  - "`auto.commit.interval.ms` is 1 s, so that lag is up to date; the default is 5 s. In the challenge, `group.initial.rebalance.delay.ms` is 0.5 s, not 3 s."

steps:
  predict:
    title: Make a guess
    body: |
      The shop writes 30 orders a second. One consumer handles 10 a second. So someone divided 30
      by 10, and gave the topic 3 partitions.

      To be safe, they also run 6 consumers in the group `billing`. It keeps up.

      Now the consumers' database hangs for 20 seconds. Orders pile up. That backlog is the group's
      **lag**. How long does it take to clear?
    choices:
      soon: About 20 seconds. There are twice as many consumers as needed.
      slowly: A few minutes.
      never: It never clears.

  outage:
    title: Cause a short outage
    body: |
      Freeze the consumers, and watch the lag grow. Then thaw them, and watch it again.
    actions:
      freeze: Freeze the consumers for 20 s
      thaw: Thaw them, and wait
      describe: Describe the group
    goals:
      behind: Build up a lag of 600
      worked: Let the group work until it has processed 700 records, while orders keep coming
    hints:
      - Leave the shop running. Real customers do not wait for your backlog.

  explain:
    title: Keeping up is not catching up
    outcome: The lag passed 600 in the outage. At the moment when the group had processed 700 records, it was still {{group.billing.lag@worked}}.
    body: |
      A partition has only one reader in a group. So {{group.billing.idle@worked}} of the consumers sat idle.

      The other three handle 30 records a second, and 30 more arrive. So the lag on screen wobbles with
      each commit, but never shrinks for long. Only **spare** capacity clears a backlog:

      time to catch up = backlog ÷ (capacity − arrival rate)

      A common rule adds half for spare, and rounds up to a multiple of the brokers. Here that is
      30 ÷ 10 × 1.5 = 4.5, and so 6 partitions.

  compare:
    title: Same outage, 6 partitions
    body: |
      The same six consumers can now handle 60 records a second. That leaves 30 to spare, so a
      backlog of 600 should take about 20 seconds.
    original: 3 partitions
    changed: 6 partitions
    rows:
      idle: Idle consumers
      sent: Sent
      processed: Processed
      lag: Lag at the end
    outcome: The lag is back to {{group.billing.lag}}, which is just the records under way. With twice the capacity needed, catching up takes as long as the outage did.

  share:
    title: Does the exact number matter?
    body: |
      You may have heard that a partition count should never be a prime. Try it: share 7
      partitions among six consumers, and then 12.
    actions:
      seven: Share 7 partitions
      twelve: Share 12 partitions
    goals:
      uneven: Give six consumers a topic of 7 partitions
      even: Give six consumers a topic of 12 partitions

  explain-share:
    title: The busiest consumer sets the pace
    body: |
      With 7, `s-1` got {{client.s-1.assigned@even}} partitions and `s-6` got {{client.s-6.assigned@even}}.
      With 12, `t-1` got {{client.t-1.assigned@even}} and `t-6` got {{client.t-6.assigned@even}}.

      Kafka has nothing against primes. But partitions are handed out whole, and the group is only
      as quick as its busiest member. This is that member's share of the work:

      | Consumers | 2 | 3 | 4 | 5 | 6 |
      |---|---|---|---|---|---|
      | 7 partitions | 4/7 | 3/7 | 2/7 | 2/7 | 2/7 |
      | 12 partitions | 1/2 | 1/3 | 1/4 | 1/4 | 1/6 |

      With 7 partitions, the fifth and sixth consumers do not relieve it at all.

  many:
    title: Why not 300?
    body: |
      If spare partitions are good, why not have plenty? Create a topic with 300, write nothing to
      it, and kill a broker.
    actions:
      create: Create 300 partitions
      kill: Kill broker 1, and wait
    goals:
      created: Create `huge` with 300 partitions
      elected: Kill broker 1, and wait until its partitions have new leaders

  explain-many:
    title: Even an empty partition costs something
    body: |
      `huge` holds no records, yet each broker keeps {{topic.huge.segments@created}} segment files
      for it. `orders` needs {{topic.orders.segments@created}}.

      Before the kill, broker 1 led {{broker.1.leaders@created}} partitions, so its death took
      {{events.leader_elected@elected}} elections. Without `huge`, it would have taken fewer than ten.

      You may have heard of limits: 4,000 partitions a broker, or ten a disk. Kafka has neither. The
      first is advice from the days of ZooKeeper, which Kafka 4 no longer uses.

      The cost just grows with the count, and a count can never be lowered. The
      [planner](/planner/) works one out from your own rates.

  challenge:
    title: One topic, two groups
    body: |
      The topic `trades` will get 10 records a second for a minute. Two groups read it, and neither
      can have more machines.

      - `risk` has 3 consumers, which take 280 ms a record. It must keep up.
      - `books` has 5 consumers, which take 300 ms a record. It starts 20 seconds late, and must
        have caught up by the end.

      The rule of thumb says 6 partitions. You may use up to 20. Choose a count that serves both.
    goals:
      risk: "`risk` has processed everything 2 seconds after the last trade"
      books: So has `books`
      few: The topic has at most 20 partitions
    missed:
      risk: "`risk` had processed {{group.risk.processed}} of the {{client.desk.acked}} trades. Extra or quicker consumers do not count."
      books: "`books` had processed {{group.books.processed}} of the {{client.desk.acked}} trades. Extra or quicker consumers do not count."
      few: "The topic had {{topic.trades.partitions}} partitions."
    hints:
      - Each group has just enough capacity in all. What does its busiest consumer get?
      - With 6 or 12 partitions, one `books` consumer has far more than a fifth of the work. With 5 or 10, one `risk` consumer has far more than a third.
      - Look for a count that both 3 and 5 divide.
    outcome: With {{topic.trades.partitions}} partitions, both groups processed all {{client.desk.acked}} trades in time. Capacity counts only if the work can be shared evenly.

production: |
  Measure your own consumer. Figures such as "2,000 records a second a partition" come from
  someone else's records and handler.

  Size for the peak rate and for catching up, and round up to a count with many divisors, such as
  12, 24 or 60. Adding partitions later moves keys, so allow for growth now. The
  [planner](/planner/) does this arithmetic, adds the disk, and opens the plan in the sandbox.

  ```
  kafka-topics.sh --bootstrap-server HOST:9092 --create --topic orders \
    --partitions 12 --replication-factor 3
  kafka-consumer-groups.sh --bootstrap-server HOST:9092 --describe --group billing --members
  ```

  To measure one consumer, time its handler while it has a backlog:

  ```java
  var records = consumer.poll(Duration.ofSeconds(1));
  long began = System.nanoTime();
  records.forEach(this::handle);
  double perSecond = records.count() * 1e9 / (System.nanoTime() - began);
  ```
