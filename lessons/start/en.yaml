chapter: Start here
title: Kafka in two minutes
summary: Never seen a broker? Send some orders through one, and then break it.

steps:
  write:
    title: Write something down
    body: |
      A shop must tell other programs about each new order. It could call them one by one, but any of
      them may be slow or down.

      So it hands each order to a **broker**: a server that stores messages. Kafka calls a message a
      **record**, and the sender a **producer**.

      Three brokers are running in this page. Each adds the record to the end of its copy of a list
      named `orders`. Such a list is a **topic**.

      Buttons type commands in the terminal. The `kafka-….sh` ones are Kafka's own. The `lab` ones
      exist only here: they run clients, break things and let time pass.
    actions:
      send: Send 3 orders
    goals:
      stored: Store 3 orders

  read:
    title: Read it
    body: |
      Each cell is one order. The number inside is the shop's order number, from 1. The number above
      is its place in the list, from 0: its **offset**.

      A program that reads records is a **consumer**. This one, `mailer`, sends an email for each order.

      Start it, and watch its marker move along the list.

      It saves its place under the name `mail`. That **group** shows as "Empty" even while the mailer
      runs: this mailer is told what to read, so it never joins as a member. Ignore the other labels for now.
    actions:
      start: Start the mailer
    goals:
      read: Let the mailer handle 3 orders

  predict:
    title: Make a guess
    body: |
      The mailer goes down for a while, and three more orders come in. What happens to them?
    choices:
      error: The shop gets an error, since nobody is listening.
      missed: The shop carries on, but those emails are never sent.
      waits: The shop carries on, and the mailer catches up later.

  away:
    title: Try it
    body: |
      Stop the mailer, and watch the list grow past its marker. Then bring it back.

      The row of counters is the **Ledger**. It counts orders sent by the shop, confirmed by a broker,
      and processed by the mailer.
    actions:
      stop: Stop the mailer and send 3 orders
      start: Start the mailer again
    goals:
      waiting: Store 3 more orders while the mailer is down
      caught-up: Bring the mailer back

  explain:
    title: Nobody waits for anybody
    outcome: The shop sent {{ledger.acked@caught-up}} orders, and the mailer handled {{group.mail.processed@caught-up}}.
    body: |
      The orders waited in the topic. The mailer had saved its place, and went on from there.

      That is what a broker is for. The writer and the reader need not be up at the same time, or
      work at the same speed.

  crash:
    title: Now break the broker
    body: |
      Doesn't everything now depend on one server? That is why there are three copies.

      One broker, the **leader**, takes the writes, and the others copy it. Kill the leader, and watch
      its badge. The cluster needs a few seconds to notice. The **Why** list says what it decides.
    actions:
      kill: Kill broker 1
      send: Send 3 more orders
    goals:
      replaced: Get another broker to lead
      carried-on: Get 3 more orders to the mailer

  next:
    title: That is Kafka
    body: |
      Broker {{partition.orders-0.leader@carried-on}} took over. Of {{ledger.acked@carried-on}} orders,
      {{ledger.lost@carried-on}} were lost.

      It does not always go so well. Kafka can lose an order, deliver it twice, or deliver it out of
      turn. In this course you cause each of those yourself, and then prevent it.

      Nothing here is a recording, and you can type your own commands. Chance, such as network delay,
      comes from one number, the **seed**. The same seed and commands always give the same run.

      Begin with [what an offset identifies](/lessons/offsets/).

production: |
  Kafka comes with tools that do what you just did. The first sends a record, and the
  second prints the topic. Both work in this page's terminal too.

  ```
  echo hello | kafka-console-producer.sh --bootstrap-server HOST:9092 --topic orders
  kafka-console-consumer.sh --bootstrap-server HOST:9092 --topic orders --from-beginning
  ```

  A program uses a client library. In Java:

  ```java
  producer.send(new ProducerRecord<>("orders", order));          // in the shop
  for (var record : consumer.poll(timeout)) email(record.value()); // in the mailer
  ```
