chapter: The log and its keys
title: What does adding partitions break?
summary: Grow a busy topic from 6 partitions to 12, and follow two keys through the change.
scaled:
  - The consumers' `metadata.max.age.ms` is 2 s, so they notice new partitions quickly. Kafka's default is 5 minutes.

steps:
  predict:
    title: Make a guess
    body: |
      The topic `orders` has six partitions. The key `ORD-123` goes to partition 0, and `key1` goes to 2.

      You will grow the topic to 12 partitions while both keys have records waiting. Then you will
      send more.

      What happens to a key that is already in use?
    choices:
      stays: It keeps its partition. Only new keys use the new ones.
      with-history: It may get a new partition, and Kafka moves its old records there.
      new-only: It may get a new partition, but its old records stay behind.

  grow:
    title: Grow under load
    body: |
      The consumers of `billing` are slow: each needs a second for a record. So 15 records for each
      key make a backlog.

      Clients keep a copy of the topic's layout, called **metadata**, and refresh it now and then.
      After growing the topic, the button waits for that.

      Watch where each key's new records land, and when they are processed.
    actions:
      backlog: Write 15 records for each key
      grow: Grow to 12 partitions
      send: Write 5 more for each key
    goals:
      backlog: Write 15 records for each key while there are 6 partitions
      grown: Grow the topic to 12 partitions
      sent-again: Write 5 more for each key before the backlog is gone
      handled: Let billing process everything
    hints:
      - The backlog lasts 15 seconds. If it has run out, redo this step and keep the clock paused between the buttons.

  explain:
    title: The key moved, and its records did not
    outcome: >-
      `key1` now has {{partition.orders-2.stored@sent-again}} records in partition 2 and
      {{partition.orders-8.stored@sent-again}} in partition 8. `ORD-123` stayed in partition 0.
    body: |
      Kafka keeps no table of keys. The producer works out the partition for every record: the key's
      hash, divided by the number of partitions, leaves a remainder.

      The hash of `key1` is 28543940. Divided by 6 it leaves 2. Divided by 12 it leaves 8.

      Many people expect Kafka to spread the old data out. It moves nothing. Partition 2 held
      {{partition.orders-2.bytes@backlog}} bytes before, and {{partition.orders-2.bytes@handled}}
      after. New partitions start empty.

  explain-order:
    title: The new records jumped the queue
    body: |
      Partition 8 had no backlog, so its consumer took the new `key1` records at once. The older ones
      were still waiting in partition 2.

      {{group.billing.processed_out_of_order@handled}} records were processed ahead of an earlier one
      with the same key. For an order, that could be "shipped" before "paid".

      No client saw an error. Each partition was still in order. But one key now lives in two of them.

  compare:
    title: Let the backlog drain first
    body: |
      The same run now plays again, with one change. Before growing the topic, it waits 16 seconds
      and not 1. By then billing has processed the backlog.
    original: Grow at once
    changed: Drain, then grow
    rows:
      old: key1 in partition 2
      new: key1 in partition 8
      processed: Processed
      early: Processed out of order
    outcome: >-
      `key1` still moved, but {{group.billing.processed_out_of_order}} records were out of order: there
      was nothing left to overtake. Its history is still split, though. A group that later reads the
      topic from the start can mix it up again.

  further:
    title: Can you go back?
    body: |
      Try to return to 6 partitions, and read the error.

      Then grow twice more. Each time, the button writes one record for `ORD-123`, `key1` and a third
      key, `abcd`. Watch which of them move.
    actions:
      shrink: Shrink to 6
      eighteen: Grow to 18 and write
      twenty-four: Grow to 24 and write
    goals:
      refused: Have a smaller partition count refused
      at-eighteen: Write the three keys with 18 partitions
      at-twenty-four: Write the three keys with 24 partitions
    hints:
      - Go to 18 before 24. There is no way back, other than redoing this step.

  explain-further:
    title: The count only goes up
    body: |
      Kafka has no way to merge two logs, so it refuses to shrink a topic.

      This is the partition of each key at each count:

      | Key | 6 | 12 | 18 | 24 |
      |---|---|---|---|---|
      | `ORD-123` | 0 | 0 | 0 | 0 |
      | `key1` | 2 | 8 | 8 | 20 |
      | `abcd` | 2 | 8 | 2 | 20 |

      Doubling moves about half of all keys. Going from 12 to 18 moves two thirds, and from 12 to 13
      over nine tenths. So a test with one key proves nothing.

      Try your own keys in the [key calculator](/reference/partitioner/).

  challenge:
    title: Grow a live topic
    body: |
      The producer `shop` is running. It writes `key1` five times a second, and `billing` processes
      only two a second, so it is about 20 seconds behind.

      Grow `orders` from 6 to 12 partitions, and leave `shop` running at the end.

      - `shop` refreshes its metadata every second, and `billing` every 10 seconds.
      - `billing` has the default `auto.offset.reset=latest`.

      Besides Kafka's commands you have `lab stop shop`, `lab start shop` and waits such as `lab wait 5s`.
    goals:
      live: "`orders` has grown to 12 partitions, and `shop` is writing to it"
      complete: Billing processes every record
      in-order: No record is processed ahead of an earlier one
    missed:
      live: After your script, `shop` had {{trial.client.shop.acked}} more records confirmed. It must go on writing, as the only producer, to the original topic grown to 12 partitions.
      complete: "{{ledger.acked}} records were confirmed. Billing processed only {{group.billing.processed}}. The rest are still waiting, or lie before the point where billing began to read a partition."
      in-order: "Records processed ahead of an earlier one: {{group.billing.processed_out_of_order}}."
    hints:
      - Waiting is not enough this time. The backlog grows for as long as `shop` writes.
      - Are records missing? When billing discovers a partition, it has no committed offset there. Where does `latest` make it start?
      - Stop `shop` and grow the topic. Wait until billing has drained the backlog and found the new partitions, which takes under 30 seconds. Only then start `shop`.
    outcome: >-
      Billing processed {{group.billing.processed}} of {{ledger.acked}} records, all in order. Growing
      has two traps: new records can overtake old ones, and a consumer set to `latest` misses whatever
      reaches a new partition before it does.

production: |
  Give a keyed topic room to grow when you create it. If you must add partitions later, stop the
  producers and wait for `LAG` to reach 0 in every group. Then grow it:

  ```
  kafka-consumer-groups.sh --bootstrap-server HOST:9092 --describe --all-groups
  kafka-topics.sh --bootstrap-server HOST:9092 --alter --topic orders --partitions 12
  ```

  Start the producers once every group shows the new partitions. That can take
  `metadata.max.age.ms`, 5 minutes by default. This setting keeps a slow group from missing records:

  ```java
  props.put("auto.offset.reset", "earliest"); // read a new partition from its start
  ```

  If you cannot pause, use a partitioner that keeps existing keys where they were, or move to a new
  topic.

  A topic without keys has no order to lose, so it needs no pause. Its consumers still need
  `earliest`: a producer may find a new partition first, and `latest` skips what it wrote there.

  New partitions are placed without regard to disk space or load. Growing will not empty a full broker.
