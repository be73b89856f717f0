chapter: Once, and in order
title: Who sees an aborted transaction?
summary: Replace a worker that hangs halfway through a transaction, and see what its readers get.
scaled:
  - "`session.timeout.ms` is 6 s here, so that a hung worker is replaced sooner. Kafka's default is 45 s."
  - Kafka's two internal topics have 1 partition each here, not 50.

steps:
  predict:
    title: Make a guess
    body: |
      A worker reads ten orders, and writes an invoice for each to the two partitions of
      `invoices`. It also saves its **input offset**: how far it has read in `orders`.

      It does all this in a **transaction**. A transaction ends in one of two ways. After a
      **commit**, all its writes count. After an **abort**, none does.

      The worker hangs after five invoices. Its transaction is aborted, and a new worker does all
      ten orders and commits.

      `mailer` is a consumer with default settings, which sends an email for each invoice. How many
      invoices does it get?
    choices:
      once: Ten. Nobody sees an aborted transaction.
      both: Fifteen. It gets both attempts.
      first: Only the first five. Then it is stuck.

  hang:
    title: Hang halfway
    body: |
      Start the worker `old`. It freezes after its fifth invoice, as in a long pause for garbage
      collection.

      Its `transactional.id` is `orders-writer-01`. That name stands for the job, whichever process
      is doing it.

      Watch `invoices`. Do the records wait somewhere for the commit?
    actions:
      start: Start a worker that hangs
    goals:
      hung: Leave a transaction open, with 5 invoices written

  replace:
    title: Replace the worker
    body: |
      The log already holds {{topic.invoices.records@hung}} invoices, but the input offset is still
      {{offset.billing.orders-0.committed@hung}}. So the next worker starts from the first order.

      Start `new` with the same `transactional.id`. It claims that name from the **transaction
      coordinator**, the broker that keeps track of it. The coordinator first aborts whatever the
      last holder left open.
    actions:
      start: Start a second worker with the same id
    goals:
      replaced: Get the first transaction aborted, and all 10 orders committed

  explain:
    title: An abort erases nothing
    outcome: "`mailer` got {{client.mailer.read@replaced}} invoices for 10 orders. {{ledger.aborted@replaced}} of them were aborted."
    body: |
      A transaction's records go into the log at once, like any others.

      To end it, the coordinator appends a **marker** to each partition that it wrote to. The marker
      says "commit" or "abort". It takes an offset, but no application ever receives it.

      | In the two partitions of `invoices` | Offsets |
      |---|---|
      | Invoices from `old` | {{ledger.aborted@replaced}} |
      | Abort markers, one in each partition | 2 |
      | Invoices from `new` | {{client.new.stored@replaced}} |
      | Commit markers, one in each partition | 2 |
      | In all | {{topic.invoices.records@replaced}} |

      It is up to the reader to heed the markers. The default, `isolation.level=read_uncommitted`,
      does not. Five invoices were emailed twice. The Ledger's Repeated also counts the five orders
      that both workers handled.

  wake:
    title: Wake the old worker
    body: |
      `old` is not dead, only frozen. It has five orders left, and believes that its transaction is
      still open. Such a process is called a **zombie**.

      Wake it. Can it still write?
    actions:
      thaw: Wake the old worker
    goals:
      fenced: Let the old worker try to finish

  explain-fenced:
    title: The zombie is fenced
    body: |
      Each claim of a `transactional.id` raises a counter, the **producer epoch**. Every write
      carries it, and `old` still has the earlier one.

      So Kafka refused `old`, and it had to shut down. This is **fencing**. The error is
      `INVALID_PRODUCER_EPOCH` or `PRODUCER_FENCED`, depending on what the zombie tries first.

      `invoices` still has {{topic.invoices.records@fenced}} offsets. The input offset moved once, to
      {{offset.billing.orders-0.committed@fenced}}, in the same commit as the invoices.

  compare:
    title: Same run, a careful reader
    body: |
      The writers did everything right. Now change only the reader.

      With `isolation.level=read_committed`, a consumer leaves out the records of aborted
      transactions.
    original: read_uncommitted
    changed: read_committed
    rows:
      offsets: Offsets used in invoices
      read: Invoices that mailer got
      aborted: Aborted ones among them
      repeated: Emailed twice
    outcome: >-
      The log is the same, but `mailer` got {{client.mailer.read}} invoices and repeated
      {{client.mailer.repeated}}. This is what Kafka calls **exactly-once**. It takes a transaction
      in the writer and `read_committed` in every reader.

  side-effects:
    title: An email is not in the transaction
    body: |
      Exactly-once covers only what is written to Kafka: records and offsets.

      An email, a payment or a database write is a **side effect**. No abort can take it back. Had
      the worker sent the emails itself, five would have gone out twice.

      `mailer` is not safe either. If it crashes after an email and before saving its offset, it
      sends that email again. [The next lesson](/lessons/outbox/) deals with such repeats.

  waiting:
    title: The price of read_committed is waiting
    body: |
      While a transaction is open, nobody knows how it will end. So a `read_committed` consumer
      stops before that transaction's first record. That point is the **last stable offset**.

      While `old` hung, the high watermark of `invoices-0` was {{partition.invoices-0.hw@hung}}, but
      its last stable offset was {{partition.invoices-0.lso@hung}}.

      The wait ends when the transaction does. Its owner can end it, or a successor can. Failing
      both, the coordinator aborts it once it is older than the producer's `transaction.timeout.ms`.
      The default is 60 seconds.

  challenge:
    title: Nobody replaces the worker
    body: |
      Orders arrive 50 at a time, and each takes the worker 300 ms. During the second lot the worker
      is killed, and this time no successor comes.

      Just then, another service writes five refunds to `invoices`, with no transaction.

      `mailer` must get those refunds within 35 seconds, and must never see an aborted invoice. The
      coordinator looks for overdue transactions every 10 seconds.

      Your script starts both clients. Keep their names.
      `--config` is for a consumer, and `--producer-config` for the producer inside the worker.
    goals:
      committed: The worker commits the first 50 invoices, at 300 ms each
      left-open: The worker dies with a transaction open
      refunds: "`mailer` gets those invoices and the 5 refunds in time"
      clean: The open transaction is aborted, and `mailer` has seen none of it
    missed:
      refunds: "After 35 seconds, `mailer` did not have all 55 records. The last stable offset was {{partition.invoices-0.lso}}, and the high watermark {{partition.invoices-0.hw}}."
      clean: "The worker's last transaction had not been aborted by the end, or `mailer` had read from it. Invoices aborted: {{ledger.aborted}}. Aborted ones that were read: {{ledger.processed_aborted}}."
    hints:
      - Fix the reader first. Then look at the last stable offset in the failed run. What stands between `mailer` and the refunds?
      - An abandoned transaction stays open for 60 seconds by default. How long does an honest one take here?
      - Give `mailer` `isolation.level=read_committed`. Give the worker `--producer-config transaction.timeout.ms=20000`, which is more than its 15 seconds of work.
    outcome: >-
      `mailer` got {{client.mailer.processed}} records, and none of the {{ledger.aborted}} aborted
      ones. One open transaction holds back every later record in its partition, whoever wrote it.
      So set its timeout by how long your readers can stall.

production: |
  Give each worker a `transactional.id` that is its own and survives restarts. With a random id, a
  successor cannot abort what its predecessor left open.

  ```java
  props.put("transactional.id", "orders-writer-01"); // its consumer has enable.auto.commit=false
  producer.initTransactions();                       // fences the last holder
  while (true) {
    var orders = consumer.poll(Duration.ofSeconds(1));
    if (orders.isEmpty()) continue;
    producer.beginTransaction();
    for (var order : orders) producer.send(invoiceFor(order));
    producer.sendOffsetsToTransaction(orders.nextOffsets(), consumer.groupMetadata());
    producer.commitTransaction();
  }
  ```

  On `ProducerFencedException`, close the producer and exit. On an error that allows it, call
  `abortTransaction` and seek back to the committed offsets.

  Set `isolation.level=read_committed` in **every** consumer of the output. The console consumer
  needs it too:

  ```
  kafka-console-consumer.sh --bootstrap-server HOST:9092 --topic invoices \
    --from-beginning --isolation-level read_committed
  ```

  Keep transactions short, and `transaction.timeout.ms` a little above the longest.
