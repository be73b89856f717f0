chapter: Once, and in order
title: What if only the reply is lost?
summary: Lose one confirmation on its way back, and then look at the log.

steps:
  predict:
    title: Make a guess
    body: |
      A write is two messages. The producer sends a **request** with the record. The leader stores
      the record and sends a **reply**. Either can be lost when a connection breaks.

      The producer `shop` calls `send` once, for one order. The request arrives, but the reply
      does not.

      `shop` has `enable.idempotence=false`, as all producers had by default before Kafka 3.0. You
      will see shortly what that setting does.

      How many copies of the order end up in the log?
    choices:
      none: None. A write that was not confirmed is undone.
      one: One. The application sent it once.
      two: Two. The producer tries again.

  send:
    title: Lose the reply
    body: |
      Send the order, and drop the first reply from broker 1. Watch the cells of `orders-0`.

      Each cell ends in its order's number. This is order 1.
    actions:
      send: Send one order and drop the reply
    goals:
      confirmed: Drop a reply, and still get the order confirmed

  explain:
    title: The producer cannot tell
    outcome: "`send` was called once. The log holds {{partition.orders-0.end@confirmed}} copies."
    body: |
      The producer saw only a broken connection. Was the request lost, or the reply? From its
      side, the two look the same.

      So the client library **retried**: it sent the same record again, without asking the
      application. The leader took it for a new record, and stored it at the next offset.

      The application got {{client.shop.acked@confirmed}} confirmation and no error. Every consumer
      will now read this order twice.

  compare:
    title: Same lost reply, with idempotence
    body: |
      An operation is **idempotent** if doing it twice has the effect of doing it once.

      An idempotent producer gets a **producer id** from a broker when it starts. It also gives
      each record a **sequence number**: 0, 1, 2 and so on, in each partition.

      Both are stored with the record, so a leader can tell what it already has.
    original: Idempotence off
    changed: Idempotence on
    rows:
      sent: Calls of send
      retried: Retries
      recognised: Retries that the leader recognised
      copies: Copies in the log
    outcome: >-
      The producer still retried. But the leader knew that id and number. It stored nothing, and
      replied with the first copy's offset. The log holds {{partition.orders-0.end}} copy.

  resend:
    title: Send it again yourself
    body: |
      Applications repeat things too. A user clicks twice, or a job crashes and runs again.

      Back in the run without idempotence, restart `shop` and have it send the same order again. This is a
      **resend**.

      Keep the two apart. A **retry** is the client library's own, within one call of `send`. A
      **resend** is the application calling `send` again.
    actions:
      resend: Restart shop and resend the order
    goals:
      resent: Get the same order confirmed a second time

  compare-resend:
    title: Does idempotence stop a resend?
    body: |
      Your log now holds {{partition.orders-0.end@resent}} copies: the first, the retry and the resend.

      A common belief says that with idempotence on, duplicates are no longer your concern. Replay
      all of it with idempotence on.
    original: Idempotence off
    changed: Idempotence on
    rows:
      sent: Calls of send
      recognised: Retries that the leader recognised
      copies: Copies in the log
    outcome: >-
      {{partition.orders-0.end}} copies. The retry was caught, and the resend was not. The leader
      compares ids and numbers, never contents. A second `send` gets a new number, and a restarted
      producer gets a new id.

  quiet:
    title: On by default?
    body: |
      Since Kafka 3.0, idempotence is on by default. So most people never set it.

      The producer `web` leaves it unset. It has one setting only, `acks=1`, for quicker replies.
      Lose one of those replies.
    actions:
      send: Send one click with acks=1 and drop the reply
    goals:
      quiet: Get a duplicate from a producer that never turned idempotence off

  explain-quiet:
    title: It switched itself off
    body: |
      `web` sent {{client.web.sent@quiet}} record, and `clicks-0` holds {{partition.clicks-0.end@quiet}}.

      Idempotence needs `acks=all` and retries. Set `acks=1`, `acks=0` or `retries=0`, and the
      default gives way. No error is raised.

      So write `enable.idempotence=true` yourself. A producer with a conflicting setting then
      refuses to start, and you find out at once.

  challenge:
    title: Payments through a power cut
    body: |
      After one test payment, `pay` sends 30 more, ten a second. Partway through, the leader's
      replies stop arriving. Then the leader loses power, so it does not even close its connections.
      Electing a new leader takes about 9 seconds.

      Two timers matter here:

      - `request.timeout.ms` is how long the producer waits for one reply. The default is 30 s.
      - `delivery.timeout.ms` is how long it keeps trying in all. The default is 120 s.

      Change the settings so that every payment is confirmed within 20 seconds, and stored once.
    goals:
      in-doubt: The leader dies with payments that are stored but not confirmed
      all-confirmed: All the payments are confirmed, each within 20 seconds
      once: Every payment is in the log exactly once
    missed:
      all-confirmed: Counting the test payment, {{ledger.sent}} were sent and {{ledger.acked}} confirmed. It takes at least 31, all confirmed, and none after more than 20 seconds.
      once: "Counting the test payment, {{client.pay.stored}} of 31 were in the log. Extra copies: {{ledger.duplicated}}. Confirmed, then lost: {{ledger.lost}}."
    hints:
      - Look at the Ledger of the failed run. Did the producer give up on some payments, or store some twice?
      - Only the producer's own retries are safe. They must last longer than the election, and nothing may switch idempotence off.
      - Use `acks=all`, and raise `delivery.timeout.ms` to 60000. Keep the short `request.timeout.ms`, or the producer waits 30 seconds for the dead leader.
    outcome: >-
      All were confirmed, the slowest after {{client.pay.latency_max_ms}} ms, with
      {{ledger.duplicated}} duplicates. The retries went to broker {{partition.payments-0.leader}},
      and it recognised them. Ids and numbers are in the log, so every replica has them.

production: |
  Turn idempotence on by name, and let the producer do the retrying. Leave `retries` alone, and
  make `delivery.timeout.ms` longer than a failover.

  ```java
  props.put("enable.idempotence", "true"); // a conflict now throws ConfigException
  props.put("acks", "all");
  props.put("delivery.timeout.ms", "120000");
  producer.send(new ProducerRecord<>("orders", order.id(), json), (metadata, error) -> {
    if (error != null) keepForLater(order, error); // it may be in the log all the same
  });
  ```

  Defaults differ between client libraries: librdkafka, and the clients built on it, leave
  idempotence off. To check, dump a segment. A batch with `producerId: -1` is not protected.

  ```
  kafka-dump-log.sh --files /var/lib/kafka/orders-0/00000000000000000000.log
  ```

  No producer setting stops a resend. Put a unique id, such as the order number, in every record,
  so that consumers can ignore a repeat.
