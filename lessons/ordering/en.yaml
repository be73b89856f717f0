chapter: The log and its keys
title: Which records stay in order?
summary: Send one user's clicks without a key, and follow each one to its consumer.
scaled:
  - For the 60 clicks `batch.size` is 4 KB, so that a short run is enough. Kafka's default is 16 KB.

steps:
  predict:
    title: Make a guess
    body: |
      The topic `clicks` has six partitions. A web app sends one record for each click that a user
      makes. Each record is 1 KB and has **no key**.

      With no key to hash, the producer must pick partitions some other way.

      The user clicks six times. Where do the six records go?
    choices:
      each: One to each partition, in turn.
      random: Each to a partition picked at random.
      one: All to the same partition.

  six:
    title: Send six clicks
    body: |
      The clicks come a fifth of a second apart, so each is sent on its own. Watch the six partitions.

      The records are numbered in the order of sending: `web-1`, `web-2` and so on.
    actions:
      send: Send 6 clicks with no key
    goals:
      six-stored: Store 6 records in `clicks`

  explain:
    title: The producer sticks to one partition
    outcome: "{{ledger.acked@six-stored}} records went to {{topic.clicks.used@six-stored}} of the 6 partitions."
    body: |
      Many people believe that records without a key are dealt out in turn. That ended with Kafka 2.4.

      A producer sends records in **batches**, one partition to a batch. Full batches are cheaper
      than many small ones.

      So it picks one partition at random and sticks to it. After about `batch.size` bytes, 16 KB
      by default, it picks again. This is the **sticky partitioner**.

      A small test therefore lands in one partition, and looks perfectly ordered.

  predict-order:
    title: Now sixty more
    body: |
      Two consumers read `clicks` as a **consumer group**: they split the partitions between them.

      `fast` reads partitions 0 to 2 and needs 5 ms for a record. `slow` reads 3 to 5 and needs 150 ms.

      The same user clicks 60 more times. Are the clicks processed in the order of sending?
    choices:
      ordered: Yes. One producer sent them, so Kafka keeps their order.
      across: No, although each partition holds its own records in order.
      within: No. They are out of order even inside a partition.

  sixty:
    title: Send sixty clicks
    body: |
      Watch runs of records land in one partition, and then in another.

      Then watch the two consumers. One is done while the other still has older clicks to process.
    actions:
      send: Send 60 clicks with no key
    goals:
      handled: Send 60 more records, and let the group process them all
    hints:
      - If all are sent, let time pass. `slow` needs a few more seconds.

  explain-order:
    title: Order ends at the partition
    outcome: >-
      {{group.stats.processed_out_of_order@handled}} clicks were processed ahead of an earlier one.
      Inside the partitions, {{ledger.reordered@handled}} were out of order.
    body: |
      The clicks ended up in {{topic.clicks.used@handled}} partitions. Each partition holds its
      share in the order of sending, and is read in that order.

      But nothing links one partition to another. `fast` does not wait for `slow`. So "pay" can be
      processed before "add to cart".

      Using only one consumer would not help. It, too, reads each partition separately.

      **Kafka keeps order inside a partition, and nowhere else.**

  compare:
    title: Give the clicks a key
    body: |
      The same run now plays again, with one change: every record has the key `user-42`.

      The producer hashes a key with the **murmur2** function. It divides the hash by the number of
      partitions, and the remainder is the partition.
    original: No key
    changed: Key user-42
    rows:
      processed: Processed
      used: Partitions used
      slow: Processed by slow
      fast: Processed by fast
      early: Processed out of order
    outcome: >-
      All {{partition.clicks-4.end}} clicks went to partition 4, and
      {{group.stats.processed_out_of_order}} were out of order. The price is that `slow` did all the
      work. One key gets one consumer. Other users' keys would still spread over the other partitions.

  steer:
    title: Three ways to overrule the key
    body: |
      The code that picks the partition is the **partitioner**. It runs in the producer, and you can
      replace it. Each button tries one way on a new topic.

      - **Round-robin** deals records out in turn.
      - `--partition 1` names the partition in each record.
      - `--route test=5` stands for a partitioner of your own: keys that begin with `test` go to
        partition 5. Other keys are hashed as usual.

      Watch where `user-42` goes each time. Its hash says partition 4.
    actions:
      round-robin: Use round-robin
      named: Name the partition
      rule: Use a rule of your own
    goals:
      dealt: Reach all six partitions of `dealt`
      named: Put 6 records in partition 1 of `named`
      ruled: In `ruled`, send the `test` keys to partition 5 and leave `user-42` in 4

  explain-steer:
    title: Who decides
    body: |
      Round-robin spread one key over {{topic.dealt.used@dealt}} partitions, which gives up its order.
      The named partition and your own rule each kept a key in one place.

      The producer takes the first of these that applies:

      1. The partition named in the record.
      2. The partitioner in `partitioner.class`.
      3. The hash of the key.
      4. The sticky partition.

      A key is only the usual way to keep order. What counts is that related records share a partition.

  challenge:
    title: A lane for VIPs
    body: |
      A shop writes 60 orders for six customers to `orders`, which has six partitions. The key is the customer.

      The VIP desk reads only partition 0. It must get the orders of `vip-1` and `vip-2`, and
      nobody else's. The other four customers must not all queue in one partition.

      You can repeat `--route`, and the first rule that matches wins. `--route PREFIX=2-4` hashes
      the matching keys over partitions 2 to 4. An empty prefix matches every key.
    goals:
      all-sent: 60 orders are stored, under the same six keys
      vip-alone: Partition 0 holds both VIPs and nobody else
      spread-in-order: The others use two or more partitions, and each customer's orders stay in order
    missed:
      all-sent: "Orders stored: {{client.audit.processed}}. Different keys: {{client.audit.cached}}. It takes 60 orders, under the six customers' own names."
      vip-alone: "Customers with orders in partition 0: {{client.vip-desk.cached}}. It must hold the orders of `vip-1` and `vip-2`, and no others."
      spread-in-order: "Fewer than three partitions got orders, or some orders were processed out of order. Out of order: {{client.audit.processed_out_of_order}}."
    hints:
      - Start with a rule for the keys that begin with `vip`. Then look at what else is in partition 0.
      - A key that matches no rule is hashed over all six partitions, and that includes 0.
      - Put `--route vip=0` first. Follow it with a rule that hashes every other key over partitions 1 to 5.
    outcome: >-
      The VIP desk got {{client.vip-desk.processed}} orders, from {{client.vip-desk.cached}} customers.
      To reserve a partition, a partitioner must also keep everyone else out of it.

production: |
  Use as the key the smallest thing whose events must stay in order: an order, an account, a device.
  Only a `null` key is sticky. An empty string is a key, and sends everything to one partition.

  ```java
  props.put("batch.size", 16384); // bytes in a batch
  props.put("linger.ms", 5);      // how long a batch waits to fill up
  producer.send(new ProducerRecord<>("clicks", userId, click));
  ```

  All producers of a topic must agree on the partitioner and on the key's bytes. Clients in other
  languages may use another hash by default. Check where your keys really are:

  ```
  kafka-console-consumer.sh --bootstrap-server HOST:9092 --topic clicks --from-beginning \
    --property print.key=true --property print.partition=true
  ```

  For a rule of your own, implement `Partitioner` and name the class in `partitioner.class`. Avoid
  `RoundRobinPartitioner`: it ignores keys, and in Kafka 3.9 it can skip half of the partitions.
