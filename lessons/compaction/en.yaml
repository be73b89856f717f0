chapter: What is kept
title: What does compaction keep?
summary: Delete a key while a cache is offline, and then bring the cache back.
scaled:
  - "`delete.retention.ms` is 5 s here; Kafka's default is 1 day."
  - "`segment.ms` is 2 s and `retention.ms` 40 s; both default to 7 days."
  - "`log.cleaner.backoff.ms` is 0.5 s, `log.retention.check.interval.ms` 1 s and `min.cleanable.dirty.ratio` 0.01; the defaults are 15 s, 5 minutes and 0.5."

steps:
  predict:
    title: Make a guess
    body: |
      The topic `users` has `cleanup.policy=compact`. **Compaction** removes a record once a later
      one has the same key. Many people think of such a topic as a table.

      It holds five versions each of `ann`, `bob` and `cat`. The consumer `cache` has read them
      all, and keeps the latest of each on its own disk. It has just gone offline.

      You will delete `cat`, and let compaction run twice. Then `cache` comes back and goes on from
      its committed offset. What happens?
    choices:
      learns: It reads the deletion, and drops `cat`.
      fails: It gets an error, because its offset is gone.
      stale: It keeps `cat`, and sees no error.

  delete:
    title: Delete a key
    body: |
      A log only grows at its end. So to delete a key, you write a **tombstone**: a record with
      that key and a null value.

      The **cleaner** is the broker's thread that compacts. It never touches the newest segment
      file, and only a write can begin a new one. So follow the tombstone with any other record.
    actions:
      tombstone: Write a tombstone for cat
      roll: Write a filler record
      read: Read what is left
    goals:
      written: Write the tombstone
      cleaned: Get it compacted, so that 4 records are left
    hints:
      - Write the filler at least 2 seconds after the tombstone. Sooner, it joins the same segment.

  explain-cleaned:
    title: The latest of each key, where it was
    body: |
      Of {{partition.users-0.end@cleaned}} records, {{partition.users-0.stored@cleaned}} are left:
      the last `ann`, the last `bob`, the tombstone and the filler.

      Look at their offsets. None has changed. The log has gaps now, and a reader simply steps over them.

      The tombstone is still there, so that readers can learn of the deletion. It stays for
      `delete.retention.ms` after this first cleaning. Then a later cleaning removes it too.

  expire:
    title: Come back late
    body: |
      Let the tombstone's 5 seconds run out. An idle log is not cleaned again, so write more filler.

      Then start `cache`. For comparison, also build a second cache, `fresh`, from the log's beginning.
    actions:
      again: Wait, and write more filler
      start: Start cache
      fresh: Wait 45 s, and build a fresh cache
    goals:
      purged: Get the tombstone removed while `cache` is offline
      resumed: Let `cache` catch up
      rebuilt: Fill `fresh` from the same topic
    hints:
      - If `cache` came back before the second cleaning, it has seen the tombstone. Start the lesson over.

  explain:
    title: Two caches, one topic, different answers
    outcome: "`cache` holds {{client.cache.cached@rebuilt}} keys and `fresh` holds {{client.fresh.cached@rebuilt}}. The extra one is `cat`."
    body: |
      `cache` asked for the offset where the tombstone had been. That is a gap like any other, so
      the broker gave it the next record.

      There was no error, and its lag is zero. It will serve the deleted user for ever.

      A compacted topic is a table only for a reader that is never further behind than `delete.retention.ms`.

  compare:
    title: Same run, compact and delete
    body: |
      The topic has `retention.ms=40000`, which `compact` alone ignores. With
      `cleanup.policy=compact,delete`, both rules apply.

      Nobody has changed `ann` or `bob` for over 40 seconds. Are their latest values safe?
    original: compact
    changed: compact,delete
    rows:
      start: Log start
      stored: Records in the log
      old: Keys in cache
      fresh: Keys in fresh
    outcome: No. `fresh` found {{client.fresh.cached}} key, the filler. Retention deletes old segments even if they hold a key's only value.

  compare-lag:
    title: Same run, with a compaction lag
    body: |
      `min.compaction.lag.ms` keeps the cleaner away from young records. Set it to ten minutes.
    original: Compact at once
    changed: Compact after 10 min
    rows:
      start: Log start
      stored: Records in the log
      old: Keys in cache
      fresh: Keys in fresh
    outcome: All {{partition.users-0.stored}} records are still there, so `cache` saw the tombstone and the two agree. Use this when readers need every version. The price is a longer log.

  keyless:
    title: What about no key?
    body: |
      Compaction works by key. Send a record that has none, and read what the producer logged.

      The error, `INVALID_RECORD`, is final: the producer does not retry. Check every producer
      before you turn compaction on for an existing topic.
    actions:
      send: Send a record with no key
    goals:
      refused: Get a record refused

  challenge:
    title: The price list
    body: |
      Shop tills keep a cache of the topic `prices`. The price of `gold` changes three times a
      second for 30 seconds, and then the market goes quiet. The price of `salt` is set once.

      One till is offline for a minute. Meanwhile the product `fax` is deleted. Then that till
      comes back, and a new one is installed, which must start quickly.

      Mend the topic's settings. Any that you leave out has Kafka's default. The cleaner here looks
      for work every half second, and retention is checked every second.
    goals:
      forgets: The returning till has `salt`, and has dropped `fax`
      complete: The new till has `salt` and `gold`, but not `fax`
      short: The new till has to read at most 50 records
    missed:
      forgets: "The returning till still had `fax`, or lacked `salt`. Keys in its cache: {{client.till.cached}}."
      complete: "The new till lacked `salt` or `gold`, or had `fax`. Keys in its cache: {{client.new-till.cached}}."
      short: "Records that the new till read: {{client.new-till.read}}. Prices of `gold` confirmed: {{client.market.acked}} of 91."
    hints:
      - There are two mistakes. One loses a value that is old but current. The other loses the news of a deletion.
      - A compaction lag would keep the tombstone, but also every price of `gold`. Which setting keeps only tombstones?
      - Use `cleanup.policy=compact`, and make `delete.retention.ms` longer than the till is away. Keep the short segments, or nothing is cleaned.
    outcome: The new till read {{client.new-till.read}} records of the {{partition.prices-0.end}} ever written, and both tills agree. Old versions went quickly, while the tombstone stayed.

production: |
  Use `delete` for events, `compact` for current state, and `compact,delete` only for state that
  should expire, such as sessions.

  ```
  kafka-topics.sh --bootstrap-server HOST:9092 --create --topic users \
    --config cleanup.policy=compact --config delete.retention.ms=604800000 \
    --config segment.ms=86400000
  ```

  Make `delete.retention.ms` longer than any reader's outage, and than a full read of the topic.
  A cache that was away for longer must be emptied and rebuilt.

  Compaction runs when it is worth it, by default once half of the log is new. So readers must
  still expect several versions of a key. If old values must go by a deadline, set `max.compaction.lag.ms`.

  ```java
  producer.send(new ProducerRecord<>("users", "cat", null)); // a tombstone

  for (var record : consumer.poll(Duration.ofSeconds(1))) {
    if (record.value() == null) cache.remove(record.key());
    else cache.put(record.key(), record.value());
  }
  ```
