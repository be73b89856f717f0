chapter: Operating it
title: "No leader, but the ISR is not empty: what now?"
summary: Find out why a partition is offline, and bring it back without losing a record.
scaled:
  - The disks hold a few hundred KB, so that one fills in seconds.
  - "`segment.ms` is 5 s and `log.retention.check.interval.ms` 1 s; the defaults are 7 days and 5 minutes."
  - Eligible leader replicas are off, as in clusters created before Kafka 4.1, and `min.insync.replicas` is 1.

steps:
  predict:
    title: The alert
    body: |
      **Offline partitions: {{cluster.offline}}.** The shop cannot write to `orders`. Its partition
      has no leader, so clients are told `LEADER_NOT_AVAILABLE`.

      You can already see that broker 1 is down, with a full disk. Yet the ISR, the list of in-sync
      replicas, is not empty. And the other two brokers are running.

      A colleague says that the election is stuck and needs a push. Suppose that you enlarge the disk.
      What else will it take to bring the partition back **without losing a confirmed record**?
    choices:
      room: Nothing. Broker 1 carries on by itself once there is room.
      preferred: Start broker 1, and then ask for a preferred election, which picks the first replica in the list.
      unclean: Ask for an unclean election, which takes any running replica.
      restart: Start broker 1, and ask for no election.

  look:
    title: Look before you repair
    body: |
      Work from the outside in. Which replica is in the ISR? Try your colleague's idea too: a
      preferred election does no harm.

      Then look at the machines. `ps` lists the processes, `df` the disks, and `logs` what a process has decided.
    actions:
      describe: Describe the offline partitions
      elect: Try a preferred election
      machines: Check processes and disks
      logs: Read the logs
    goals:
      refused: Try a preferred election, and read the answer

  explain-cause:
    title: The last one in the ISR is dead
    body: |
      The controller's log tells the story. Brokers 2 and 3 stopped, and left the ISR. Broker 1 went
      on confirming writes alone, which `min.insync.replicas=1` allows.

      Then its disk filled. Kafka has no read-only mode: a failed write takes the whole data directory
      offline, and a broker with none left **exits**.

      In this cluster, the last member of an ISR stays listed even when it is dead. So `Isr: 1`
      does not say that broker 1 is alive. It says that only broker 1 is sure to have everything.

      And so it is: its log has {{replica.orders-0.1.end@refused}} records, and broker 2's has
      {{replica.orders-0.2.end@refused}}. The election is not stuck. It has no safe candidate.

  repair:
    title: Make room, and restart
    body: |
      Shorter retention cannot help yet, because a broker that is down deletes nothing. And never
      delete segment files by hand: these are the only copies.

      Enlarge the disk. See whether that is enough by itself, and then start the broker.
    actions:
      space: Enlarge the disk to 500 KB
      start: Start broker 1
    goals:
      room: Make room on broker 1's disk
      restored: Get all three replicas in sync, with nothing lost and no unclean election
    hints:
      - Room alone does not bring a broker back. And a restart alone lasts only until the next write.
      - If you have forced an unclean election, the records are gone. Start the lesson over.

  explain:
    title: The election needed no push
    outcome: The partition is back, with {{ledger.acked@restored}} records confirmed and {{ledger.lost@restored}} lost.
    body: |
      Room alone was not enough: a broker that has exited must be started. Once broker 1 had
      registered again, the controller made it the leader without being asked. The followers then copied what they lacked.

      The shop had kept retrying, so its waiting writes went through. It does that for
      `delivery.timeout.ms`, two minutes by default. After that, they fail.

  compare-unclean:
    title: Same outage, with a harder push
    body: |
      An **unclean election** picks a replica from outside the ISR. Suppose you had asked for that
      one, and then repaired broker 1 just the same.

      The first column is what you did: the preferred election was refused, so the partition waited.
    original: Wait for broker 1
    changed: Force an unclean election
    rows:
      offline: Times left with no leader
      slowest: Slowest write (ms)
      confirmed: Confirmed
      lost: Confirmed, then lost
    outcome: Service came back sooner, but {{ledger.lost}} confirmed records are gone. Broker 1 still had them, and cut them off to match the new leader.

  compare:
    title: Same full disk, healthy followers
    body: |
      Was the disk the whole cause? Broker 1's disk fills in both runs. In the first, as in yours,
      brokers 2 and 3 had stopped before that. In the second, they never stop.

      That is the one change: `lab expect` takes the place of the two `lab stop` commands. It does
      nothing to the cluster. It only checks a fact, here that the ISR has three members.
    original: Disk full, 2 and 3 stopped
    changed: Disk full, 2 and 3 running
    rows:
      offline: Times left with no leader
      slowest: Slowest write (ms)
      confirmed: Confirmed
      lost: Confirmed, then lost
    outcome: The partition never went offline. Writes waited up to {{client.shop.latency_max_ms}} ms, until the controller missed broker 1's heartbeats and chose another leader. The outage took two faults, and nobody had noticed the first.

  prevent:
    title: Keep it from coming back
    body: |
      A larger disk only buys time. Now that the broker runs, retention can work. Shorten it, and
      watch the log start move on broker 1.

      **This deletes the orders that you have just rescued**, on every replica, whether or not
      anyone has read them. On a real cluster, first check that every group has read them.
    actions:
      retention: Keep 30 seconds, and wait
    goals:
      bounded: Get broker 1 to delete old segments

  challenge:
    title: Two partitions down
    body: |
      In another cluster, `invoices` and `views` both have no leader. Broker 2 was away for a
      while, and is back. Brokers 1 and 3 are down. You hear that one of them has had its disk
      replaced with an empty one.

      Bring both topics back, and keep every record that can still be kept. As before, `lab disk N --size 500KB`
      enlarges broker N's disk, and `lab start N` starts it.

      Look first. The given script changes nothing: run it as it is, replay that run, and read the
      terminal. Then write your repair. The cluster gets 15 seconds to recover after your last line.
    goals:
      serving: Both topics take writes, with two replicas in sync
      invoices: No confirmed invoice is lost
      views: "`views` keeps all that any disk still holds"
    missed:
      serving: "The two topics did not both take their new writes with two replicas in sync. Partitions with no leader: {{cluster.offline}}. ISR size: {{partition.invoices-0.isr}} for `invoices`, {{partition.views-0.isr}} for `views`."
      invoices: "`invoices` ended with {{partition.invoices-0.hw}} records, and needs at least 50, counting 10 that the test writes. Confirmed invoices lost: {{client.billing.lost}}. A run that deletes a topic does not count."
      views: "`views` ended with {{partition.views-0.hw}} records, and needs at least 55, counting 5 that the test writes. Confirmed views lost: {{client.web.lost}}. A run that deletes a topic does not count."
    hints:
      - For each topic, find the last member of the ISR. Does that broker still have its data?
      - The last member of an ISR becomes the leader when it returns, even with an empty disk. What will its follower do then?
      - Force an unclean election for `views` alone, before you start broker 3. For `invoices`, make room on broker 1 and start it.
    outcome: "{{client.billing.lost}} invoices were lost. {{client.web.lost}} views went with the old disk, and broker 2 saved the rest. An unclean election is right only when the better copy is gone for good."

production: |
  Alert on the first fault, not the second: on `UnderReplicatedPartitions` above 0 for some minutes,
  and on a disk that is 75% full or will fill within a day. Replicas hold the same data, so equal
  disks fill together. `OfflinePartitionsCount` above 0 is already an outage.

  ```
  B='--bootstrap-server HOST:9092'
  kafka-topics.sh $B --describe --unavailable-partitions
  kafka-topics.sh $B --describe --under-replicated-partitions
  kafka-log-dirs.sh $B --describe
  ```

  With `min.insync.replicas=2`, no broker confirms `acks=all` writes alone. With eligible leader
  replicas on, as in a new Kafka 4.1 cluster, such an outage shows an empty `Isr`. The brokers to
  bring back are then listed under `Elr`.

  A disk check in a few lines:

  ```java
  admin.describeLogDirs(brokerIds).allDescriptions().get().forEach((broker, dirs) ->
      dirs.forEach((path, dir) -> {
        if (dir.error() != null || dir.usableBytes().orElse(0) < dir.totalBytes().orElse(0) / 4) alert(broker, path);
      }));
  ```
