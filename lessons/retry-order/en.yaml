chapter: Once, and in order
title: Can retries reorder one partition?
summary: Refuse one write while two more are on their way, and read the log.

steps:
  predict:
    title: Make a guess
    body: |
      A producer packs records into **batches**, and sends the next batch without waiting for the
      last one's reply. A request that has no reply yet is **in flight**.

      `max.in.flight.requests.per.connection` limits how many there can be. The default is 5.

      `shop` sends records 1, 2, 3 and 4 to one partition, each in a batch of its own. Idempotence
      is off. Record 1 is confirmed. Then 2, 3 and 4 are in flight together, and 2 is refused once,
      with an error that the producer retries.

      What does the log read?
    choices:
      ordered: 1, 2, 3, 4. A partition always keeps the order of sending.
      missing: 1, 3, 4. The refused record is gone.
      overtaken: 1, 3, 4, 2. The refused record comes last.

  send:
    title: Refuse one batch
    body: |
      The first button sends the four records. It refuses the second request with
      `NOT_ENOUGH_REPLICAS`, as a leader does when its ISR is briefly too small.

      It also delays replies by a second. On a real network a reply takes milliseconds, but a busy
      producer nearly always has requests in flight.

      Then read the partition as a consumer would.
    actions:
      send: Send 4 records and refuse the second
      read: Read the log
    goals:
      confirmed: Get 4 records confirmed, though one is refused at first
      read: Read all 4 back

  explain:
    title: The retry joined the back of the queue
    outcome: All {{ledger.acked@confirmed}} were confirmed, and {{ledger.reordered@confirmed}} later ones overtook the one that was refused.
    body: |
      A partition keeps the order in which records **arrive**. That is not always the order in
      which they were sent.

      By the time the producer heard that 2 was refused, 3 and 4 were already stored. The retry of
      2 went in behind them.

      The application saw no error. If 2 was "order paid" and 3 was "order refunded", every
      consumer now sees the refund first.

  compare-one:
    title: One request at a time
    body: |
      The old cure is to allow one request in flight. The producer then sends nothing more until
      the last batch is settled.
    original: 5 in flight
    changed: 1 in flight
    rows:
      confirmed: Confirmed
      retried: Batches retried
      reordered: Reordered (overtook another)
      latency: Mean wait for confirmation (ms)
    outcome: >-
      {{ledger.reordered}} records are out of order, since nothing could pass the retry. But now
      every request waits for the reply to the one before, even when nothing fails.

  compare:
    title: Five in flight, with idempotence
    body: |
      It is often said that strict order **needs** one request in flight. Test that: keep five, and
      turn idempotence on.

      Each record now carries a sequence number. The leader accepts only the number that comes next.
    original: Idempotence off
    changed: Idempotence on
    rows:
      confirmed: Confirmed
      retried: Batches retried
      reordered: Reordered (overtook another)
    outcome: >-
      {{ledger.reordered}} records are out of order, and {{events.batch_retried}} batches were
      retried. With 2 missing, the leader saw a gap. It refused 3 and 4 with
      `OUT_OF_ORDER_SEQUENCE_NUMBER`, and the producer sent all three again, in order. Only a
      failure costs extra time.

  limits:
    title: Where the promise ends
    body: |
      A leader remembers a producer's last five batches in each partition. That is why idempotence
      allows at most five requests in flight.

      Sequence numbers belong to **one producer** and **one partition**. No setting orders records
      from two producers, or records in two partitions.

      And remember the last lesson: idempotence needs `acks=all`. With `acks=1`, the default
      idempotence is off, and a retry can change the order again.

  challenge:
    title: A price feed that cannot wait
    body: |
      `feed` sends 100 price updates, 25 a second. A stale price must never land after a newer one,
      and each must be confirmed within 1.5 seconds.

      The leader's replies take 150 ms to arrive. One follower is 2 seconds away, and still in the
      ISR. At some point, one request is refused.

      Someone has tuned `feed` for speed. `batch.size=0` puts every record in a batch of its own.
      Fix the settings, and keep the count and the rate.
    goals:
      refused: A request is refused while the feed is running
      quick: All 100 updates are confirmed, each within 1.5 seconds
      ordered: The log holds each update once, in order
    missed:
      quick: During the test, {{trial.client.feed.acked}} of 100 updates were confirmed. The longest wait for a confirmation was {{client.feed.latency_max_ms}} ms.
      ordered: "During the test, {{trial.client.feed.stored}} of 100 updates were stored. Out of order: {{ledger.reordered}}. Extra copies: {{ledger.duplicated}}."
    hints:
      - You have seen two ways to keep order. What does each of them wait for?
      - Idempotence needs `acks=all`, which waits for the far follower. With the other way, how many requests fit in a second, and how many records must each carry?
      - Keep `acks=1`, add `max.in.flight.requests.per.connection=1`, and remove `batch.size=0`.
    outcome: >-
      {{ledger.reordered}} updates are out of order, and the slowest took
      {{client.feed.latency_max_ms}} ms. One request in flight limits requests, not records: those
      that wait share the next batch. The price of `acks=1` remains. A failover can lose updates,
      and a lost reply can repeat some.

production: |
  Prefer idempotence. It keeps order with up to five requests in flight, and removes retry
  duplicates too. Give related records the same key, so that they share a partition.

  ```java
  props.put("enable.idempotence", "true");
  props.put("max.in.flight.requests.per.connection", "5"); // the default, and the most allowed
  producer.send(new ProducerRecord<>("orders", orderId, "paid"));
  producer.send(new ProducerRecord<>("orders", orderId, "refunded"));
  ```

  Where idempotence is not possible, set `max.in.flight.requests.per.connection=1`. Win back
  throughput with `batch.size` and `linger.ms`.

  A record that fails for good leaves a gap, and later ones still go through. If you send it again
  from the callback, it lands after them. Where order is vital, stop sending for that key instead.

  To see the order in which records were stored:

  ```
  kafka-console-consumer.sh --bootstrap-server HOST:9092 --topic orders \
    --partition 0 --offset earliest --property print.offset=true
  ```
