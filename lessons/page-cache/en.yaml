chapter: What an acknowledgement is worth
title: Does confirmed mean on disk?
summary: Kill all three brokers, then cut their power, and count the survivors each time.
scaled:
  - Latencies come from the lab's model. They are not a benchmark of Kafka.

steps:
  predict:
    title: Make a guess
    body: |
      `orders` has the recommended settings: three replicas, min ISR 2 and `acks=all`.

      You will get 100 records confirmed, and then **kill** all three broker processes, as `kill -9` does.

      Then you will write 100 more, and **cut the power** to all three machines.

      Which of the two loses confirmed records?
    choices:
      neither: Neither. A confirmed record is on three disks.
      power: Only the power cut.
      both: Both. The records were only in the brokers' memory.

  kill:
    title: Kill every broker
    body: |
      Write, and then look under the records. A bar marks those that have reached the disk.

      Kill all three processes and start them again. The machines stay on.
    actions:
      write: Write 100 records
      kill: Kill all three
      start: Start all three
    goals:
      killed: Get 100 records confirmed, and then have all three brokers down
      restarted: Bring all three back into the ISR

  cut:
    title: Cut the power
    body: |
      The log came back with {{partition.orders-0.end@restarted}} records.

      Now do the same, but pull the plug. Do it soon after writing, while the new records have no bar.
    actions:
      write: Write 100 more
      cut: Cut the power to all three
      start: Start all three
    goals:
      cut: Get 100 more confirmed, and cut all power before they reach a disk
      powered: Bring all three back into the ISR
    hints:
      - If you let 30 seconds pass after writing, the records reach the disks. Start the brokers, write again, and cut the power sooner.

  explain:
    title: Written is not yet on disk
    outcome: >-
      The kill lost {{client.before-kill.lost@powered}} records. The power cut lost
      {{client.before-cut.lost@powered}}.
    body: |
      When a broker writes to its log file, the bytes go to the **page cache**. That is memory which
      belongs to the operating system. It writes them to disk later: here after 30 seconds, much like Linux.

      A killed process leaves the page cache as it is. A power cut empties it.

      So `acks=all` means "in the memory of every in-sync machine". Kafka counts on those machines
      not failing together.

  explain-survivors:
    title: Why the first 100 survived
    body: |
      The power cut spared the first 100 records, even if they were under 30 seconds old.

      The earlier restart saved them. A broker that starts after a crash checks its log. This is
      **recovery**, and here it ends by writing the log to disk.

      That is why those records had a bar before you cut the power, and the second 100 did not.

  explain-elections:
    title: Two unclean elections
    body: |
      The Why list shows an unclean election both times, although you never allowed one.

      The controller cannot tell a kill from a power cut. It knows only that no broker shut down
      cleanly, so any of them may have lost records.

      With no replica known to be complete, it elects the last known leader. That needs no setting.
      But it is a guess, so it counts as unclean.

      After the kill, that leader had everything. After the power cut, it did not.

  compare:
    title: Sync every write
    body: |
      A program can ask for its writes to reach the disk now, and wait. This is a **sync**, also
      called a flush or `fsync`.

      Can Kafka sync on every replica before it confirms? The same run now plays again,
      with one change: `flush.messages=1`, which syncs after every record.
    original: Default
    changed: flush.messages=1
    rows:
      confirmed: Confirmed
      lost: Confirmed, then lost
      latency: Mean latency (ms)
    outcome: >-
      {{ledger.lost}} records were lost. A follower syncs before it fetches again, so `acks=all` now
      means "on every in-sync disk". The price is a wait for the disks in every write: the mean rose to
      {{client.before-cut.latency_mean_ms}} ms.

  recipe:
    title: Is one replica with a timed flush enough?
    body: |
      A popular recipe promises safety with just one replica: sync every 10,000 records, or every 2 seconds.

      Create such a topic, write 100 records, and wait 3 seconds. Then cut the power to its broker.
    actions:
      write: Write 100 and wait 3 seconds
      cut: Cut broker 1's power and restart it
    goals:
      recipe-failed: Put the recipe through a power cut, within 30 seconds of writing
    hints:
      - If you waited too long, the operating system saved the records. Press both buttons again.

  explain-recipe:
    title: The timer never ran
    body: |
      {{client.recipe.lost@recipe-failed}} of the {{client.recipe.acked@recipe-failed}} confirmed
      records are gone. Neither setting did anything.

      `flush.messages=10000` was not reached.

      `flush.ms=2000` had passed, but nobody looked. A background task checks it every
      `log.flush.scheduler.interval.ms`, and by default that is never. It is a broker setting, and
      changing it takes a restart.

      Even with that task running, the records since the last sync would be at risk.

  challenge:
    title: One broker in a shop
    body: |
      A shop runs a single broker in its back room, and the power often fails. The disk is slow: a
      sync takes over 30 ms. You cannot change the broker's settings.

      - `sales` must never lose a confirmed record.
      - `sensors` gets 20 readings a second, and must confirm them quickly. It can afford to lose up to 50.

      Create the two topics. The test writes to both, and then cuts the power.
    goals:
      sales-safe: Every confirmed sale survives
      sensors-bounded: At most 50 confirmed readings are lost
      sensors-quick: Readings are confirmed within 15 ms on average
    missed:
      sales-safe: "{{client.till.acked}} of 23 sales were confirmed. Lost after the power cut: {{client.till.lost}}."
      sensors-bounded: "{{client.meter.acked}} of 51 readings were confirmed. Lost after the power cut: {{client.meter.lost}}."
      sensors-quick: "{{client.meter.acked}} of 51 readings were confirmed, in {{client.meter.latency_mean_ms}} ms on average."
    hints:
      - Only one of the two flush settings works without the background task.
      - A write that triggers a sync waits for it, and the others do not. How many records can go by between syncs?
      - Give `sales` `flush.messages=1`. Give `sensors` a value between 10 and 50.
    outcome: >-
      `sales` lost {{client.till.lost}} records, at {{client.till.latency_mean_ms}} ms a write. `sensors`
      lost {{client.meter.lost}}, at {{client.meter.latency_mean_ms}} ms. `flush.messages` is a dial
      between latency and how much a power cut can take.

production: |
  Most clusters leave the flush settings alone, and keep replicas from failing together. Set
  `broker.rack` to each broker's rack or zone, and Kafka spreads a new partition's replicas over them.

  Where replicas share a power supply, or there is only one, sync the topics that matter. Measure the
  cost on your own disks first.

  ```
  kafka-configs.sh --bootstrap-server HOST:9092 --alter --entity-type topics \
    --entity-name payments --add-config flush.messages=1
  ```

  One sync covers a whole batch, so bigger batches make it cheaper. And despite its name, the
  producer's `flush()` has nothing to do with disks:

  ```java
  props.put("linger.ms", 20); // fuller batches, fewer syncs
  producer.flush();           // waits for confirmations, not for a sync
  ```

  Test with real power cuts. `kill -9` leaves the page cache intact, and proves nothing about them.
