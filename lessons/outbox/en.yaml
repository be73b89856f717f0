chapter: Once, and in order
title: Does a transaction protect my database?
summary: Crash a service between its database and Kafka, and compare rows with events.
scaled:
  - The database is a model. Its writes are instant, and survive every fault.
  - Kafka's internal topic for transactions has 1 partition here, not 50.

steps:
  predict:
    title: Make a guess
    body: |
      The service `shop` takes five orders. For each, it saves a **row** in its database. Then it
      publishes an **event**, a record that tells other services about the order. `shipping` reads
      those events and ships.

      Each event is sent in a Kafka transaction. Many people take that to mean exactly-once, from
      end to end.

      `shop` crashes on order 3, after the save and before the send. It restarts, and takes orders
      4 and 5. What is left of order 3?
    choices:
      neither: Nothing. The transaction rolls the row back.
      both: A row and an event. The transaction finishes after the restart.
      row: A row, but no event. The transaction never knew of the row.

  crash:
    title: Crash between the two
    body: |
      Start `shop`, and let it crash.

      The page draws only Kafka's side. The database is a model that `lab service` keeps: a count
      of saved rows, which survives every crash. The next step shows that count.
    actions:
      start: Start shop, to crash on order 3
    goals:
      crashed: Crash the service just after it saves a row

  restart:
    title: Restart it
    body: |
      The first line of this table stands for the database. Both lines follow your run.

      | Where | Orders |
      |---|---|
      | Rows in the database | {{database.shop.rows}} |
      | Events in Kafka | {{client.shop.stored}} |

      Restart `shop`. Each event in `orders-0` ends in its order's number. Look for order 3.
    actions:
      restart: Restart shop
    goals:
      restarted: Let it take the remaining orders

  explain:
    title: Two systems, two commits
    outcome: The database has {{database.shop.rows@restarted}} rows. Kafka has {{client.shop.stored@restarted}} events.
    body: |
      A Kafka transaction covers Kafka's records and offsets, and nothing else. The row was already
      committed in another system.

      Order 3 will never ship, and nothing reports it. The ledger shows {{ledger.lost@restarted}}
      lost, because Kafka never heard of it.

      Writing to two systems in turn is a **dual write**. Swapping the steps does not help. A crash
      then leaves an event for an order that does not exist.

  undo:
    title: Delete the row on failure?
    body: |
      A usual repair is a **compensating action**: catch the failure, and delete the row.

      Try it with two small services that each save one refund. In the first, the Kafka transaction
      aborts. The second crashes, and is restarted.
    actions:
      abort: Compensate after an abort
      crash: Crash, then restart
    goals:
      undone: See a row deleted after an abort
      not-undone: See what is left after a crash

  explain-undo:
    title: A dead process runs no catch block
    body: |
      | Failure | Rows | Events |
      |---|---|---|
      | Abort | {{database.aborts.rows@undone}} | {{client.aborts.stored@undone}} |
      | Crash | {{database.crashes.rows@not-undone}} | {{client.crashes.stored@not-undone}} |

      Compensation handles a failure that the process lives through. In a crash, the knowledge that
      something is unfinished dies with it.

      That knowledge has to be stored, in the same commit as the row.

  compare:
    title: Same crash, with an outbox
    body: |
      An **outbox** is a table of events still to be sent. The service saves the row and its event
      in one **database** transaction. It never talks to Kafka.

      A separate **relay** publishes what is in the outbox, and removes each entry once Kafka has
      confirmed it. Relays often work by **change data capture** (CDC): they follow the database's
      own log.
    original: Dual write
    changed: Outbox and relay
    rows:
      rows: Orders in the database
      events: Orders with an event
      shipped: Orders shipped
    outcome: >-
      {{database.shop.rows}} rows, {{client.shop.stored}} events. `shop` crashed at the same point,
      but the event of order 3 was already in the outbox.

  relay:
    title: The relay can crash too
    body: |
      The relay also has two steps: publish, then remove. Crash it between them.

      Here `store` saves five sales with an outbox, and the relay `cdc` dies after publishing three.
      The consumer `points` gives the customer loyalty points for each event.
    actions:
      start: Start a relay that crashes
      restart: Restart the relay
    goals:
      relay-crashed: Crash the relay after it publishes, and before it removes
      drained: Empty the outbox

  compare-dedupe:
    title: Repeats can be repaired
    body: |
      {{database.store.rows@drained}} sales became {{partition.sales-0.end@drained}} events, and each
      earned points. An outbox delivers **at least once**: never fewer, sometimes more.

      A missing event cannot be noticed, but a repeated one can. It has the same **business key**,
      such as the order number. With `--dedupe`, the lab's consumer stores each key together with
      its result, and ignores a key that it already has.
    original: Apply every event
    changed: Ignore known keys
    rows:
      rows: Sales in the database
      events: Events in Kafka
      applied: Times that points were given
    outcome: >-
      Kafka still holds {{partition.sales-0.end}} events, but points were given
      {{client.points.applied}} times. At-least-once delivery and a business key add up to one effect
      for each sale.

  challenge:
    title: Review this pipeline
    body: |
      `shop` now has an outbox, and will save 30 orders in all. A colleague set up the rest, and
      says: "With an outbox and `read_committed`, nothing can go wrong."

      Two things will. The leader dies while its followers are behind. Later the relay is killed
      while it waits for a reply, and is restarted.

      Fix the relay and the consumer, so that every order ships exactly once. Keep their names.
      Ten orders already wait in the outbox.
    goals:
      at-risk: The leader dies with events that no follower has
      relay-killed: The relay `cdc` is killed at work
      published: Every row has its event in Kafka
      shipped: Every order is shipped, and none twice
    missed:
      published: "Rows in the database: {{database.shop.rows}}. With an event in Kafka: {{client.shop.stored}}. Still in the outbox: {{database.shop.outbox}}."
      shipped: "`shipping` did not ship each of the {{database.shop.rows}} orders just once. Orders that reached a consumer: {{ledger.processed}}. Events delivered again: {{ledger.repeated}}."
    hints:
      - There are two problems, and the first hides the second. Fix what the failed run's Ledger shows as lost, and then run it again.
      - The relay removes an entry once it is confirmed. What is that confirmation worth? And does any Kafka setting know that a restarted relay is repeating itself?
      - Give the relay `acks=all`, and give `shipping` `--dedupe`.
    outcome: >-
      {{database.shop.rows}} orders, {{partition.orders-0.end}} events, {{client.shipping.applied}}
      shipments. An outbox is only as safe as the confirmation that empties it. And the relay's
      repeats are ordinary records, which `read_committed` lets through.

production: |
  Save the change and its event in one database transaction:

  ```sql
  BEGIN;
  INSERT INTO orders (id, total) VALUES ('order-1001', 42);
  INSERT INTO outbox (event_id, topic, record_key, payload)
    VALUES ('order-1001-created', 'orders', 'order-1001', '{"total":42}');
  COMMIT;
  ```

  Publish the outbox with a CDC tool such as Debezium, or with a small poller. Give its producer
  `acks=all` and `enable.idempotence=true`, and alert on the age of the oldest entry.

  ```java
  for (var entry : outbox.oldest(100)) {
    producer.send(entry.toRecord()).get(); // throws unless confirmed
    outbox.remove(entry);
  }
  ```

  In each consumer, insert the event's id into a table with a unique index, in the same transaction
  as the work. If the id is already there, skip the work.

  For an outside API, such as a payment provider's, pass the id as its idempotency key.
