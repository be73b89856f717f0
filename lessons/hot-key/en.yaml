chapter: The log and its keys
title: Why is one consumer drowning while five idle?
summary: One big customer fills one partition. Double everything, and see what that buys.
scaled:
  - Rates are tiny and a rush lasts 10 seconds, so that you can follow it. The ratios are what matters.
  - The consumers' `metadata.max.age.ms` is 2 s, so they notice new partitions quickly. Kafka's default is 5 minutes.

steps:
  predict:
    title: Make a guess
    body: |
      The topic `orders` has six partitions. The group `billing` has six consumers, one for each.
      Each can process 10 records a second, so together they can do 60.

      In a rush, only 30 orders arrive a second. The key is the customer, and 60% of the orders come
      from one customer, `acme`. Billing falls behind in every rush.

      Someone proposes 12 partitions and 12 consumers. What will that do to the backlog?
    choices:
      gone: It goes away.
      half: It is about half as big.
      same: It stays nearly as big.

  rush:
    title: Run a rush
    body: |
      First measure the problem, with Monday's rush.

      A group saves its place in each partition. This is its **committed offset**. The records past
      that place are its **lag**: the work still to do.

      After the rush, describe the group. In the terminal, compare the `LAG` of each partition.
    actions:
      send: Send 30 orders a second for 10 seconds
      describe: Describe the group
    goals:
      first-rush: Get Monday's 300 orders confirmed

  explain-rush:
    title: One key, one partition, one consumer
    body: |
      When the last order was confirmed, the group was {{group.billing.lag@first-rush}} records behind.
      {{offset.billing.orders-0.lag@first-rush}} of them were in partition 0. Billing works on while
      the clock runs, so the screen may show fewer by now.

      `acme` hashes to partition 0, which got {{partition.orders-0.end@first-rush}} of the
      {{ledger.acked@first-rush}} orders. A key with such a share is a **hot key**.

      The other five consumers had time to spare, but could not help. In a group, only one consumer
      reads a partition. That is what keeps its records in order.

  double:
    title: Double everything
    body: |
      Let billing catch up, so that the second rush starts from zero too.

      Then add six partitions and six consumers. The group shares out the partitions again, which is
      called a **rebalance**.

      Send the same rush for Tuesday, and watch partition 0.
    actions:
      drain: Let billing catch up
      double: Go to 12 partitions and 12 consumers
      send: Send the same rush again
    goals:
      drained: Let billing process Monday's orders
      doubled: Have 12 consumers, each with a partition
      second-rush: Get Tuesday's 300 orders confirmed
    hints:
      - Press the buttons in order. If a goal is still open after its button, let a few more seconds pass.

  explain:
    title: You cannot split a key by adding partitions
    outcome: >-
      With 6 consumers, partition 0 was {{offset.billing.orders-0.lag@first-rush}} records behind as the rush ended.
      With 12, it was {{offset.billing.orders-0.lag@second-rush}} behind.
    body: |
      A hash sends one key to one partition, however many there are.

      `acme` alone brings 18 records a second, and its consumer does 10. So its lag grows by at least
      8 a second, even with a thousand partitions.

      Doubling only moved a few small customers out of its way.

      Do not compare the total rate with the total capacity. Compare the **busiest partition** with
      **one consumer**.

  compare:
    title: Split the key
    body: |
      Both rushes now play again, with one change. The producer adds one of 64 random suffixes to
      the hot key: `acme-17`, `acme-3` and so on. This is called **salting**.

      To Kafka these are 64 different keys. What does it cost?
    original: acme
    changed: acme-0 to acme-63
    rows:
      sent: Orders confirmed
      hot: Stored in partition 0
      lag: Lag of all partitions after the second rush
      early: Processed out of order
    outcome: >-
      The lag is down to {{group.billing.lag}}. But {{group.billing.processed_out_of_order}} of acme's
      orders were processed ahead of an earlier one. Salting trades a key's order for speed. Use it
      only where that order does not matter.

  challenge:
    title: A jam without a hot key
    body: |
      Three shops send stock updates to `stock`, which has six partitions. Each shop sends 8 a
      second, for five seconds. Six consumers start after your script. They take about 6 seconds
      to join their group, and then each can do 10 a second.

      No shop is too much for one consumer. Yet the warehouse falls behind.

      Find out why, and fix it. Each shop's updates must stay in order, and the consumers cannot be changed.
    goals:
      all-sent: 120 updates are stored, under the keys `books`, `toys` and `games`
      keeps-up: The six consumers process them all within seven seconds of starting work
      in-order: No update is processed ahead of an earlier one from its shop
    missed:
      all-sent: "Updates stored: {{client.audit.processed}}. Different keys: {{client.audit.cached}}. It takes 120 updates, under the three shops' own names."
      keeps-up: When time ran out, {{ledger.acked}} updates were confirmed, and the six consumers had processed {{trial.group.warehouse.processed}}. They must process all 120 themselves.
      in-order: "The warehouse processed {{group.warehouse.processed}} updates. Ahead of an earlier one from the same shop: {{group.warehouse.processed_out_of_order}}."
    hints:
      - Run it as it is, and count the partitions that get records. Or look up the three keys in the [key calculator](/reference/partitioner/).
      - Two of the keys hash to the same partition, and together they bring 16 a second. They need to be parted, and each kept whole.
      - "`books` and `toys` share partition 0, and `games` has 1. Send one of the pair to a free partition, with `--route KEY=PARTITION`."
    outcome: >-
      {{group.warehouse.processed}} updates were processed in time, from {{topic.stock.used}} partitions.
      A hot partition does not always mean a hot key. With few keys, two of them can simply collide.

production: |
  Look at lag for each partition, never only at the total. One line far above the rest means a
  hot partition or a stuck consumer. If its `LOG-END-OFFSET` also grows faster, it is hot.

  ```
  kafka-consumer-groups.sh --bootstrap-server HOST:9092 --describe --group billing
  ```

  Then count the keys in a sample of that partition:

  ```
  kafka-console-consumer.sh --bootstrap-server HOST:9092 --topic orders --partition 0 \
    --max-messages 10000 --property print.key=true --property print.value=false \
    | sort | uniq -c | sort -rn | head
  ```

  The best cure is a finer key that keeps the order you really need. Salt only when you need none.
  If the whole key must stay in order, make its consumer faster.

  ```java
  String finer = customerId + ":" + orderId; // each order's events stay in order
  String salted = customerId + "-" + ThreadLocalRandom.current().nextInt(64); // no order
  ```
