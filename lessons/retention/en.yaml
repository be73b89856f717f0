chapter: What is kept
title: Will Kafka wait for my reader?
summary: Keep a consumer away for longer than the topic keeps records, and see where it resumes.
scaled:
  - "`retention.ms` is 30 s here; Kafka's default is 7 days."
  - "`segment.ms` is 10 s, and later `segment.bytes` is 1 MiB; the defaults are 7 days and 1 GiB."
  - "`log.retention.check.interval.ms` is 1 s; the default is 5 minutes."

steps:
  predict:
    title: Make a guess
    body: |
      The topic `events` gets two records a second. Its **retention** is 30 seconds: that is how
      long it promises to keep a record.

      The consumer group `audit` has just stopped. Its **committed offset**, the bookmark that says
      where to go on, is saved in Kafka.

      It stays away for 90 seconds. Where does it go on reading?
    choices:
      bookmark: At its bookmark. Kafka keeps what a group has not read.
      oldest: At the oldest record that is left.
      end: At the very end. It misses even the records that are left.

  away:
    title: Stay away
    body: |
      On disk, a partition is a row of files called **segments**. Only the newest one takes writes.
      The topic's `segment.ms` says how soon a new one begins: here, after 10 seconds.

      Let time pass, and watch the **log start**: the oldest offset that can still be read. Does it
      slide or jump?
    actions:
      wait: Let 90 seconds pass
      segments: List the segment files
    goals:
      passed: Let the log start reach offset 100 while `audit` is stopped
    hints:
      - Leave `audit` stopped for the whole wait. If you have started it, start the lesson over.

  back:
    title: Bring the reader back
    body: |
      The log start jumped, a whole segment at a time. A segment goes once its **newest** record is
      older than `retention.ms`. Nobody asks whether it was read.

      The log start is now {{partition.events-0.start}}. While `audit` was away, its bookmark stayed at
      {{offset.audit.events-0.committed@passed}}. Start the consumer.
    actions:
      start: Start audit
    goals:
      resumed: Let `audit` read again

  explain:
    title: Kafka does not wait
    outcome: "`audit` skipped {{group.audit.skipped@resumed}} records. Yet retention had deleted only those before offset {{partition.events-0.start@resumed}}. The rest were still in the log."
    body: |
      The consumer asked for the offset in its bookmark. The broker answered `OFFSET_OUT_OF_RANGE`.

      The consumer then followed its setting `auto.offset.reset`. The default is `latest`: jump to
      the end. So it also passed over everything that retention had left.

      Your code gets no exception. The lag even drops to almost zero, so the dashboard looks better than before.

  compare-earliest:
    title: Same absence, reset to earliest
    body: |
      With `auto.offset.reset=earliest`, a consumer whose bookmark is gone goes to the log start.
      Does that save it?
    original: latest
    changed: earliest
    rows:
      written: Written
      start: Deleted by retention
      processed: Processed
      skipped: Skipped
    outcome: It read what was left, but still skipped {{group.audit.skipped}} records. No consumer setting brings back a deleted segment.

  compare:
    title: Same absence, longer retention
    body: |
      Now change only the topic. It keeps records for 120 seconds, longer than the reader is away.
    original: 30 s retention
    changed: 120 s retention
    rows:
      written: Written
      start: Deleted by retention
      processed: Processed
      skipped: Skipped
    outcome: "{{group.audit.skipped}} skipped. Retention is the time that you have to notice a dead consumer and mend it."

  size:
    title: Limit by size
    body: |
      `retention.bytes` is a second limit, for each partition. Whichever limit is reached first wins.

      Make a topic that keeps 7 days or 1 MiB, and send it scanned documents. Then try a very large one.

      Last, send **references** instead: each file stays in an object store, and the record holds
      only its address and checksum.
    actions:
      scans: Send 12 scans of 300 KB
      huge: Send one of 2 MiB
      references: Send 13 references of 150 bytes
    goals:
      trimmed: Make the size limit delete records from `scans`
      refused: Get a record refused
      referred: Store 13 references in `scan-refs`

  explain-size:
    title: Large records shorten the window
    body: |
      `scans` was set to keep 7 days. Within seconds, {{partition.scans-0.start@referred}} of its
      {{partition.scans-0.end@referred}} records were gone.

      It still held {{partition.scans-0.bytes@referred}} bytes, which is over its limit. A segment
      goes only if the rest would still fill `retention.bytes`. So leave room for one more segment.

      The producer itself refused the 2 MiB record with `MESSAGE_TOO_LARGE`: its `max.request.size`
      is 1 MiB. Raise that, and the broker refuses it instead, because of the topic's `max.message.bytes`.

      All {{partition.scan-refs-0.end@referred}} references fit in {{partition.scan-refs-0.bytes@referred}} bytes.

  challenge:
    title: A small disk and a late reader
    body: |
      The topic `clicks` will get one 10 KB record a second, for three minutes. At some point its
      reader, `report`, is down for 60 seconds. It needs a few more to rejoin its group.

      The reader must miss nothing. And at the end, the topic may hold at most 1 MB.

      A colleague reasons that 90 seconds of records make 900 KB, and proposes the command below.
      Try it, and then mend it.

      The brokers here look for old segments every second, not every 5 minutes. Any topic setting
      that you leave out has Kafka's default.
    goals:
      read: "`report` processes all 180 records"
      small: Old records are deleted, and the topic ends with at most 1 MB
    missed:
      read: "`report` processed {{client.report.processed}} of the 180 records, and skipped {{ledger.skipped}}."
      small: "Records confirmed: {{client.site.acked}} of 180. The topic ended with {{topic.clicks.records}} records, in {{topic.clicks.bytes}} bytes."
    hints:
      - How many records does the colleague's topic delete? What is the smallest thing that retention can delete?
      - By default a segment is closed after 1 GiB or 7 days. Until then, its newest record is always fresh.
      - The log holds up to `retention.ms` plus one segment. Keep that under 100 seconds, and `retention.ms` above 65. Close segments with `segment.ms`.
    outcome: The topic ended with {{topic.clicks.bytes}} bytes in {{topic.clicks.segments}} segments, and {{group.report.skipped}} records were skipped. Retention sets the least that is kept. The segments set how much more.

production: |
  Make retention longer than your worst outage plus the time to catch up. Think of a failure on the
  Friday before a holiday. The disk needed is about bytes a second × retention × replicas, plus one
  segment for each replica of each partition.

  ```
  kafka-configs.sh --bootstrap-server HOST:9092 --alter --entity-type topics --entity-name events \
    --add-config retention.ms=604800000,segment.ms=86400000
  kafka-get-offsets.sh --bootstrap-server HOST:9092 --topic events --time earliest
  ```

  Alert when a group's committed offset nears that earliest offset. An empty group's bookmarks
  expire too, after `offsets.retention.minutes` (7 days).

  Where a silent jump is worse than a stop, turn the reset off. A new group then needs its first
  offsets set with `kafka-consumer-groups.sh --reset-offsets`.

  ```java
  props.put("auto.offset.reset", "none");
  try {
    records = consumer.poll(Duration.ofSeconds(1));
  } catch (OffsetOutOfRangeException gap) {
    alert(gap.offsetOutOfRangePartitions());
    consumer.seekToBeginning(gap.partitions());
  }
  ```
