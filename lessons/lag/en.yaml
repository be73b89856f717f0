chapter: Consumers
title: Where is the bookmark, and what is lag?
summary: Process every record, find where Kafka keeps the group's place, and test an alert on lag.
scaled:
  - The alert here fires at a lag of 100. It stands for the common 10,000, with traffic scaled down to match.

steps:
  predict:
    title: Make a guess
    body: |
      Reading removes nothing from a log, so a group needs a bookmark. A consumer saves one by
      **committing** an offset. The group's **lag** is the number that dashboards show for how far
      behind it is.

      `orders` holds 100 records, and `my-group` has committed offset 0.

      Its consumer has `enable.auto.commit=false`, and its author forgot to commit by hand. It reads
      and processes all 100. What is the lag now?
    choices:
      zero: Zero. Nothing is left to read.
      one: One. The last offset is 99, and the log ends at 100.
      hundred: A hundred. The bookmark has not moved.

  process:
    title: Process everything
    body: |
      Start the consumer. Watch two marks under the log: its **position**, which is the next offset
      that it will read, and the group's **committed offset**.

      Then describe the group, as an operator would.
    actions:
      start: Process all 100 records
      describe: Describe the group
    goals:
      processed: Have `my-group` process 100 records

  explain:
    title: Kafka knows only what you commit
    outcome: "{{group.my-group.processed@processed}} records were processed, and the lag is {{group.my-group.lag@processed}}."
    body: |
      The position lives in the consumer's memory. The command shows what the brokers know:

      | Column | Is | Here |
      |---|---|---|
      | `CURRENT-OFFSET` | The committed offset | {{offset.my-group.orders-0.committed@processed}} |
      | `LOG-END-OFFSET` | The high watermark, despite its name | {{partition.orders-0.hw@processed}} |
      | `LAG` | The difference | {{group.my-group.lag@processed}} |

      So lag is what the group would read if it restarted now. It does not say what has been done.

  compare:
    title: Same run, with a commit
    body: |
      Now the consumer commits after it has processed the records.

      The last record has offset 99. Which number do you expect it to commit?
    original: Never commit
    changed: Commit after the work
    rows:
      processed: Processed
      committed: CURRENT-OFFSET
      end: LOG-END-OFFSET
      lag: LAG
    outcome: >-
      It committed {{offset.my-group.orders-0.committed}}, and the lag is {{group.my-group.lag}}. A
      commit names the **next** offset to read, not the last one done.

  find:
    title: Find the bookmark
    body: |
      A commit is an ordinary record, in the internal topic `__consumer_offsets`. That topic has 50
      partitions. A hash of the group's name picks one, and for `my-group` it is
      {{group.my-group.partition@processed}}.

      The leader of that partition is the group's coordinator. Here that is broker 2.

      Read the commit. Then kill broker 2, and see whether the bookmark goes with it.
    actions:
      read: Read the commit
      kill: Kill broker 2 and describe the group
    goals:
      found: Read the group's commit from `__consumer_offsets`
      moved: Kill the coordinator, and wait for the next

  explain-find:
    title: The bookmark is replicated
    body: |
      Partition {{group.my-group.partition@moved}} has three replicas, like any other here. Broker
      {{group.my-group.coordinator@moved}} became its leader, read it through, and so became the
      coordinator.

      The committed offset is still {{offset.my-group.orders-0.committed@moved}}. The group did not
      even rebalance.

      The topic does not grow for ever. Kafka keeps the latest commit for each group and partition,
      and clears out older ones.

  predict-alert:
    title: Whom does the alert catch?
    body: |
      A common rule is to alert when lag passes a fixed number. Here that number is 100. Two groups
      are watched:

      - `clicks` gets 40 records a second, and handles each at once. It commits every 5 seconds,
        which is the default.
      - `refunds` gets one a second. Its consumer is stuck on the first, and will be all day.

      Which sets off the alert in the first ten seconds?
    choices:
      refunds: "`refunds`, the stuck one."
      clicks: "`clicks`, the healthy one."
      both: Both.

  alert:
    title: Watch both lags
    body: |
      Bring broker 2 back, and start both groups. Read the `LAG` column in the terminal. Then look
      again, to see which way each lag **moves**.
    actions:
      start: Run both groups and describe them
      again: Look again 2 seconds later
    goals:
      fired: See a lag go well past 100
      cleared: See it fall again

  explain-alert:
    title: The size of lag says little
    outcome: The healthy group's lag passed 150, which set off the alert. At that moment, the stuck group's was only {{group.refunds.lag@fired}}.
    body: |
      The lag of `clicks` is a sawtooth. It climbs between commits. Just after a commit,
      it was down to {{group.clicks.lag@cleared}}. Then it began to climb again. What the terminal
      shows depends on when you look. No record waited for long.

      `refunds` has processed {{group.refunds.processed@cleared}} records. Its lag is small, but it
      only ever grows.

      Better signs are a committed offset that stands still while there is lag, and the age of the
      oldest record that waits.

  reset:
    title: Move the bookmark by hand
    body: |
      Back to `my-group`. It has done all 100 orders, but a restart would do them again. An operator
      can move its bookmark with `kafka-consumer-groups.sh --reset-offsets`.

      | Flag | Effect |
      |---|---|
      | `--to-offset N` | The group reads offset N next |
      | `--to-earliest`, `--to-latest` | It goes to the start or the end of the log |
      | `--execute` | Makes the change. Without it, you get only a preview |

      Kafka refuses a reset while the group has members, so stop `app` first.
    actions:
      stop: Stop app
      preview: Preview a reset to 100
      execute: Run it with --execute
    goals:
      emptied: Leave `my-group` with no members
      repositioned: Move its committed offset to 100

  challenge:
    title: Resume after a crash
    body: |
      `app`, in the group `billing`, has **just** crashed without committing. Its own log ends with
      "charged the order at offset 59". There are 100 orders in all. Its `session.timeout.ms` is
      10 seconds, not Kafka's default of 45.

      `app` is restarted after your script. It must charge nobody twice, and miss nobody.

      A colleague has drafted a reset to make the lag go away. Fix it. Run it to see what Kafka says,
      and use `lab wait 5s` if you need time to pass.
    goals:
      no-lag: The lag ends at 0
      none-skipped: All 100 orders are charged
      none-repeated: No order is charged twice
    missed:
      no-lag: "After `app` had run again, the group's committed offset was not at the end of the 100 orders."
      none-skipped: "Orders charged: {{ledger.processed}} of 100. Skipped: {{ledger.skipped}}."
      none-repeated: "Orders charged a second time: {{ledger.repeated}}."
    hints:
      - Read the terminal in the failed run. Did the reset take effect? `help kafka-consumer-groups` lists the flags.
      - A reset needs a group with no members, and a crashed member counts until its session ends. Without `--execute`, a reset is only a preview.
      - Put `lab wait 11s` first. Then reset with `--to-offset 60 --execute`, since a commit names the next offset to read.
    outcome: >-
      {{group.billing.processed}} orders were charged, {{group.billing.repeated}} of them twice.
      Resetting to the latest offset would have shown a lag of 0 too, with 40 orders never charged.

production: |
  Look at lag for each partition, since one stuck partition can hide in a sum. To move a bookmark,
  stop the group, preview the reset, and then add `--execute`.

  ```
  kafka-consumer-groups.sh --bootstrap-server HOST:9092 --group billing --describe
  kafka-consumer-groups.sh --bootstrap-server HOST:9092 --group billing \
    --topic orders:0 --reset-offsets --to-offset 60 --dry-run
  ```

  When you commit a particular record, add one:

  ```java
  var partition = new TopicPartition(record.topic(), record.partition());
  consumer.commitSync(Map.of(partition, new OffsetAndMetadata(record.offset() + 1)));
  ```

  Alert on lag that keeps growing, and on the age of the oldest waiting record. Measure from outside
  the consumer: a dead one reports nothing. Lag counts offsets, so transaction markers add to it.

  Keep `offsets.topic.replication.factor` at 3; the sample configuration sets it to 1. A group that
  is empty for `offsets.retention.minutes`, a week by default, loses its commits.
