chapter: What an acknowledgement is worth
title: Can a confirmed write vanish?
summary: Kill a leader just after it confirms ten records, and count what is left.

steps:
  predict:
    title: Make a guess
    body: |
      The topic `orders` has one partition. Three brokers each keep a copy of it, called a
      **replica**.

      Broker 1 is the **leader**: it takes every write. Brokers 2 and 3 are **followers**. They
      copy the leader by asking it for new records. That request is a **fetch**.

      A producer's `acks` setting says when a write is confirmed. With `acks=1`, the leader
      confirms as soon as it has the record.

      Ten records are confirmed this way while the followers' fetches are delayed. Then the leader
      dies. How many of the ten survive?
    choices:
      all: All ten. They were confirmed, and there are three replicas.
      some: Some of them.
      none: None of them.

  write:
    title: Get ahead of the followers
    body: |
      Followers normally trail by milliseconds. Hold back their fetches to stretch that moment.
      Then write.

      Watch the **ISR**, the in-sync replicas. It lists the replicas that have caught up with the
      leader in the last 30 seconds. A follower can be in the ISR and still lack the newest records.
    actions:
      hold: Hold the followers' fetches
      produce: Write 10 records with acks=1
    goals:
      confirmed: Get 10 records confirmed that no follower has, with all three replicas in the ISR
    hints:
      - Hold the fetches first, and then write. If the followers already have records, redo this step.
      - After 30 seconds of being held, the followers leave the ISR. If that has happened, redo this step and keep the clock paused between the buttons.

  crash:
    title: Kill the leader
    body: |
      The producer has {{ledger.acked@confirmed}} confirmations. As far as it knows, its work is done.

      Now kill broker 1. Then release the followers and let time pass.

      The **controller** is the node that picks leaders. Each broker sends it a regular
      **heartbeat**. After 9 seconds without one, the controller marks that broker as **fenced**:
      it is taken out of the ISR, and cannot lead until it is heard from again.
    actions:
      kill: Kill broker 1
      release: Release the followers and wait
    goals:
      killed: Kill the leader before a follower has copied the records
      elected: Wait for a new leader
    hints:
      - Kill first, and release second. The other way round, the followers copy everything, and you must redo this step.

  explain:
    title: Confirmed, but never copied
    outcome: "{{ledger.acked@elected}} records were confirmed. {{ledger.lost@elected}} of them are gone."
    body: |
      With `acks=1`, a confirmation means only that **one** broker has the record. That broker died.

      Broker {{partition.orders-0.leader@elected}} was still in the ISR, so the controller made it
      the leader. This is a **clean election**: nothing went wrong by Kafka's rules. But the new
      leader's log held {{partition.orders-0.end@elected}} records.

      The consumer `billing` had read {{client.billing.read@elected}} records. Consumers read only
      below the **high watermark**: the offset up to which the whole ISR has the log. It stood at
      {{partition.orders-0.hw@confirmed}}, so the lost records were never visible.

  return:
    title: Bring broker 1 back
    body: |
      Only the process died. Broker 1's log still holds {{replica.orders-0.1.end@elected}} records.

      Can they be saved? Start broker 1, and watch its row.
    actions:
      start: Start broker 1
    goals:
      truncated: Start broker 1 and let it catch up with the new leader

  explain-return:
    title: The new leader's log wins
    body: |
      Broker 1 came back as a follower, and a follower's log must match its leader's.

      Each new leader starts a numbered term, the **leader epoch**. Broker 1 told the new leader
      its last epoch and offset. The answer showed where the two logs part.

      Broker 1 cut off everything past that point. This is **truncation**. Its log went from
      {{replica.orders-0.1.end@elected}} records to {{replica.orders-0.1.end@truncated}}. The last
      copies are gone, and nobody told the producer.

  compare:
    title: Same faults, acks=all
    body: |
      With `acks=all`, the leader confirms a record only when **every replica in the ISR** has it.

      The same run now plays again, with the same faults and that one change.
    original: acks=1
    changed: acks=all
    rows:
      sent: Sent
      confirmed: Confirmed
      unknown: Outcome unknown
      stored: In the leader's log
      read: Read by billing
      lost: Confirmed, then lost
    outcome: >-
      {{ledger.acked}} confirmed, {{ledger.lost}} lost. Broker 1 died before it could confirm
      anything, so the producer still held the records. It **retried**: it sent them again, to
      broker {{partition.orders-0.leader}}. A slow follower delays an `acks=all` write, but does not lose it.

  compare-zero:
    title: Same faults, acks=0
    body: |
      With `acks=0`, the broker sends no reply at all. The producer sends each record and forgets it.

      A healthy cluster stores them all. What about this one?
    original: acks=1
    changed: acks=0
    rows:
      sent: Sent
      confirmed: Confirmed
      unknown: Outcome unknown
      stored: In the leader's log
      read: Read by billing
      lost: Confirmed, then lost
    outcome: >-
      {{ledger.sent}} were sent, and the log holds {{partition.orders-0.end}}. The producer saw
      {{ledger.failed}} errors. Nothing counts as lost only because nothing was promised. With
      `acks=0`, success and failure look the same.

  challenge:
    title: Application logs and payments
    body: |
      Two producers write to a new cluster, whose followers are already held. A few seconds later
      the leader dies, and the followers are released.

      - `logs` must hear that a broker has its records, but cannot wait for slow followers. It can
        afford to lose a few.
      - `payments` can wait. Every payment must be confirmed in the end, and none may be lost.

      Someone has set them up badly. Fix the settings.
    goals:
      logs-quick: While the followers are held, 10 records from `logs` are confirmed
      payments-at-risk: The leader dies with payments that no follower has
      payments-safe: Every payment is confirmed, and none is lost
    missed:
      payments-safe: Not every payment ended up confirmed and in the log of a new leader. Over both topics, {{ledger.sent}} records were sent, {{ledger.acked}} confirmed and {{ledger.lost}} then lost.
    hints:
      - Which `acks` gives a reply without waiting for followers? Which gives a reply that outlives the leader?
      - The right `acks` keeps a payment from being confirmed too early. But who brings that payment to the new leader?
      - Give `logs` `acks=1`. Give `payments` `acks=all`, and remove `retries=0`.
    outcome: >-
      {{client.payments.acked}} payments were confirmed and {{client.payments.lost}} lost. `logs` got
      its quick replies and lost {{client.logs.lost}} records. Safety takes both `acks=all` and retries.

production: |
  `acks=all` has been the default since Kafka 3.0. Keep it for anything that you cannot send again.
  Use `acks=1` or `acks=0` only where a gap is acceptable, such as debug logs.

  `acks=all` waits for the current ISR, which can shrink to the leader alone. Set
  `min.insync.replicas=2`, so that Kafka refuses such writes. Three replicas are usually enough.

  ```
  kafka-topics.sh --bootstrap-server HOST:9092 --create --topic payments \
    --replication-factor 3 --config min.insync.replicas=2
  ```

  Leave `retries` alone, and limit the wait with `delivery.timeout.ms`. The producer then retries
  `NOT_LEADER_OR_FOLLOWER` (the leader has moved) and `NOT_ENOUGH_REPLICAS_AFTER_APPEND` (the ISR
  shrank during the write) by itself. Always check the result:

  ```java
  props.put("acks", "all");
  producer.send(record, (metadata, error) -> {
    if (error != null) keepForLater(record, error);
  });
  ```
