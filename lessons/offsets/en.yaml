chapter: The log and its keys
title: What does an offset identify?
summary: Create a topic, write two records, and see where they go and what reading does to them.

steps:
  predict:
    title: Make a guess
    body: |
      Kafka stores messages, which it calls **records**. A **topic** is a named set of records,
      such as all new orders. Each stored record gets a number, its **offset**.

      You will write two records to one topic, and then read the topic twice.

      Can both records have offset 0? And does reading remove them?
    choices:
      unique-removed: Their offsets must differ. Reading removes them.
      unique-kept: Their offsets must differ. They stay after reading.
      shared-removed: Both can have offset 0. Reading removes them.
      shared-kept: Both can have offset 0. They stay after reading.

  create:
    title: Create two topics
    body: |
      A **broker** is a Kafka server. This cluster has three, and no topics yet.

      A topic is split into **partitions**. The **replication factor** says how many brokers keep
      a copy of each partition. Each copy is a **replica**.

      Each button runs a real Kafka command. Its `--bootstrap-server` names any one broker, which
      tells the command about the rest. Read what the terminal prints.
    actions:
      small: Create order-event
      large: Create orders.created.v1
      describe: List its partitions
      configs: List its overrides
    goals:
      small-topic: Create `order-event` with 6 partitions and 3 replicas of each
      large-topic: Create `orders.created.v1` with 12 partitions and 3 replicas of each
    hints:
      - Press the buttons in order, and read what the terminal prints. The warning about `.` and `_` in a name is harmless.

  explain-create:
    title: A topic can have its own settings
    body: |
      The second command set three values with `--config`. They **override** the brokers' defaults,
      for this topic only.

      `kafka-configs.sh --describe` looks as if it shows a topic's settings. It lists only the
      overrides, so for `order-event` it would list nothing. Add `--all` to see every setting in force.

      Two of this lab's defaults differ from Kafka's. The replication factor is 3, and
      `min.insync.replicas`, which [a later lesson](/lessons/slow-follower/) explains, is 2. In Kafka both are 1.

  write:
    title: Write two records
    body: |
      A **producer** is a program that writes records. A record has a **value** and may have a
      **key**. In `order-1001|created`, the key comes before the bar.

      The producer hashes the key to pick a partition. Watch where each record lands.

      Then use the last two buttons to find one of them on broker 1's disk.
    actions:
      first: Write order-1001
      second: Write key1
      list: Open the directories
      dump: Look inside a file
    goals:
      first-stored: Store a record with the key `order-1001`
      second-stored: Store a record with the key `key1`
    hints:
      - The producer prints nothing when it succeeds. Look for the records in partitions 6 and 8.

  explain-files:
    title: A partition is a directory
    body: |
      Your two keys hashed to partitions 6 and 8. The other ten are empty.

      On a broker's disk, each replica is a directory, such as `orders.created.v1-6`. There is no
      file for the topic as a whole.

      The records are in **segment** files, and a new record is added to the end of the newest one.
      A segment is named after its first offset, in 20 digits: `00000000000000000000.log`.

  read:
    title: Read them twice
    body: |
      A **consumer** is a program that reads records. Brokers push nothing to it. It asks for
      the records from some offset on, again and again. This is called **polling**.

      `--from-beginning` starts at the oldest record of each partition. Here the consumer stops
      after 10 seconds with nothing new.

      Look at `Partition` and `Offset` on each line that it prints.
    actions:
      once: Read from the beginning
      again: Read again
    goals:
      read-once: Read every record in `orders.created.v1`
      read-twice: Read them all a second time
    hints:
      - Write both records first. Then read twice.

  explain:
    title: An offset is a place in one partition
    outcome: >-
      Partitions 6 and 8 each hold an offset 0. The first read returned
      {{console.last_read@read-once}} records. The second returned {{console.last_read@read-twice}}.
    body: |
      Each partition is a **log**: a list that grows only at its end. It numbers its own records,
      from 0. The topic as a whole has no numbering.

      So a record's address has three parts: **topic, partition and offset**. "Offset 0" alone
      names nothing.

      Reading changes nothing in the log. The topic still holds
      {{topic.orders.created.v1.records@read-twice}} records. A consumer only moves its own
      position forward.

      Records leave when they grow too old, read or not. For this topic that is after seven days,
      as `retention.ms` says.

  refuse:
    title: Try to break it
    body: |
      What if someone creates `orders.created.v1` again, with 3 partitions? What if they ask three
      brokers for four replicas?

      Try both, and read the errors. A name can be used only once. And a broker never holds two
      replicas of one partition, because both would fail together.

      A refused command changes nothing. With `--if-not-exists`, a duplicate is skipped without an
      error, even if its settings differ.
    actions:
      duplicate: Create the same name again
      four-copies: Ask for four replicas
    goals:
      refused: Have two commands refused, and still have 12 partitions and your records

  compare:
    title: Leave out one flag
    body: |
      Now the same commands run again on a new cluster. There is one change: the consumers start
      without `--from-beginning`.

      How many records will they print?
    original: With --from-beginning
    changed: Without it
    rows:
      stored: Records stored
      reads: Consumers run
      printed: Records printed in all
    outcome: >-
      The topic holds {{topic.orders.created.v1.records}} records, but the consumers printed
      {{console.read}}. A new consumer starts at the **end** of each partition and waits for new
      records. That is the default, `auto.offset.reset=latest`. `--from-beginning` sets it to `earliest`.

  challenge:
    title: Hit an exact address
    body: |
      This is a new cluster. Its `orders.created.v1` holds the same two records that you wrote.

      Edit the script so that the **last** record of partition 8 has **offset 3**. Add nothing to
      any other partition. Then print every record in the topic.
    goals:
      address: Partition 8 ends with offset 3
      nothing-else: The topic keeps its two records, and gains only those needed
      read-all: The last consumer prints every record
    missed:
      address: The last record of partition 8 was not at offset 3.
      nothing-else: "The topic did not end with its first two records and just the ones that partition 8 needs. Records written, counting those two: {{ledger.acked}}."
      read-all: "Records printed by the last consumer: {{console.last_read}}. Records written in all: {{ledger.acked}}."
    hints:
      - The same key always goes to the same partition, as long as the number of partitions stays the same. Which key went to partition 8?
      - Offset 0 is already taken. How many more records does it take to reach offset 3? In `printf`, end each with `\n`.
      - Write three records with the key `key1`. Give the consumer `--from-beginning`.
    outcome: >-
      The topic holds {{topic.orders.created.v1.records}} records, and you read
      {{console.last_read}}. The key chose the partition, and the order of arrival chose the offset.

production: |
  Give the partitions and the replication factor yourself. Kafka's default for both is 1.

  ```
  kafka-topics.sh --bootstrap-server HOST:9092 --create \
    --topic orders --partitions 12 --replication-factor 3
  ```

  Change an override with `kafka-configs.sh --alter`. It needs no restart.

  A smoke test that reads one record with `--max-messages 1` proves little: it may get any old
  record. Print the key, the partition and the offset, and check them.

  A Java client needs `bootstrap.servers`, and serializers that turn keys and values into bytes and
  back. Log the whole address of each record:

  ```java
  var at = producer.send(new ProducerRecord<>("orders", key, value)).get();
  log.info("{}-{} offset {}", at.topic(), at.partition(), at.offset());
  producer.close();

  // With auto.offset.reset=earliest, a new group sees older records too.
  consumer.subscribe(List.of("orders"));
  while (running)
    for (var record : consumer.poll(Duration.ofMillis(100))) handle(record);
  ```
