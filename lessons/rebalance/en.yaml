chapter: Consumers
title: How is work shared, and what does a change cost?
summary: Crowd a group, kill one of its members, and follow the partitions.
scaled:
  - "For `billing`, `session.timeout.ms` is 6 s and `heartbeat.interval.ms` is 1 s. Kafka's defaults are 45 s and 3 s."
  - Kafka's internal topic for groups has 1 partition here, not 50.

steps:
  predict-idle:
    title: Make a guess
    body: |
      Consumers with the same `group.id` form a **consumer group**. Each is a **member**, and they
      share a topic's records among them.

      The topic `emails` has three partitions. Sending is slow, so someone scales its group up to
      ten members. How many of them have nothing to do?
    choices:
      none: None. The records are dealt out among all ten.
      seven: Seven. Each partition goes to one member.
      nine: Nine. One works, and the rest stand by.

  crowd:
    title: Start ten members
    body: |
      Start the group, and ask Kafka who has what. The terminal's last column counts each member's
      partitions.
    actions:
      start: Start 10 members and list them
    goals:
      shared: Get 10 members into the group `mail`

  explain-idle:
    title: One owner for each partition
    outcome: "{{group.mail.idle@shared}} of the {{group.mail.members@shared}} members are idle."
    body: |
      A group shares out whole partitions, not records. Each partition has one **owner** at a time.
      That is how its records stay in order.

      So the number of partitions caps the number of members that can work. The rest are spares.

  predict:
    title: When a member dies
    body: |
      Next, a group that fits: `billing` has three members on the six partitions of `orders`.

      | Member | Partitions |
      |---|---|
      | `billing-1` | 0, 1 |
      | `billing-2` | 2, 3 |
      | `billing-3` | 4, 5 |

      `billing-1` is killed, so its partitions need new owners. What must the two healthy members
      give up on the way?
    choices:
      nothing: Nothing. Each just gains a partition.
      one: At most one partition each, to even things out.
      all: Everything. The sharing starts from scratch.

  kill:
    title: Kill a member
    body: |
      One broker, the **group coordinator**, keeps the list of members. Each member sends it regular
      heartbeats.

      Start the group and some orders. Kill `billing-1`, and then let more time pass. The last two
      buttons list every partition's owner and its `LAG`, the records that wait. Look at 0 and 1.
    actions:
      start: Start billing and the orders
      kill: Kill billing-1
      wait: Wait 5 seconds
    goals:
      formed: Have 3 members share 6 partitions
      orphaned: See orders pile up behind a dead member
      rebalanced: Wait until the other two have all 6

  explain-wait:
    title: First, nothing happened
    body: |
      Seconds after the kill, the coordinator still counted {{group.billing.members@orphaned}}
      members. Nobody read partitions 0 and 1.

      A killed process says no goodbye. The coordinator waits until it has had no heartbeat for
      `session.timeout.ms`. That time is the member's **session**, 6 seconds here. With Kafka's default,
      those partitions would wait about 45 seconds.

      Only then did it start a **rebalance**: a new sharing-out of the partitions.

  explain:
    title: Then, everybody stopped
    outcome: "`billing-2` gave up {{client.billing-2.revoked@rebalanced}} partitions and `billing-3` gave up {{client.billing-3.revoked@rebalanced}}: all that they had."
    body: |
      By default a rebalance is **eager**. Every member hands back everything and joins again. No
      partition is read until the slowest has done so.

      Each result is a numbered **generation**. The group went from generation
      {{group.billing.generation@formed}} to {{group.billing.generation@rebalanced}}.

      The rule that shares out partitions is the **assignor**. The default, `range`, starts afresh:
      0 to 2 for one member, 3 to 5 for the other. So partition 3 moved between two healthy members.

  compare:
    title: Same death, another assignor
    body: |
      It is often said that a rebalance always stops the whole group. Try the assignor
      `cooperative-sticky`.

      **Sticky** means that it moves as few partitions as it can. **Cooperative** means that members
      go on reading the ones that stay.
    original: range
    changed: cooperative-sticky
    rows:
      second: Partitions that billing-2 gave up
      third: Partitions that billing-3 gave up
      rebalances: Rebalances, counting the one at start-up
    outcome: >-
      The survivors gave up {{client.billing-2.revoked}} partitions, and each gained one. The dead
      member's partitions waited just as long, though. No assignor shortens a session.

  storm:
    title: Restart it, again and again
    body: |
      Now `billing-1` comes back, fails its health check, and is restarted. Twice.

      These are clean stops. A member that closes tells the coordinator that it is leaving, so there
      is no session to wait out.
    actions:
      flap: Start billing-1, and restart it twice
    goals:
      stormed: Bring billing-1 back through two more restarts

  explain-storm:
    title: A rebalance storm
    body: |
      Every leave and every join is a rebalance, so one restart costs two. The group has now had
      {{group.billing.rebalances@stormed}}. `billing-2` never failed, yet it has handed back
      {{client.billing-2.revoked@stormed}} partitions.

      The coordinator took each new process for a stranger. A **static member** has a lasting name,
      its `group.instance.id`. It does not leave when it stops. If it returns within its session, it
      gets its partitions back with no rebalance.

  challenge:
    title: A quiet deploy
    body: |
      Three members, `a`, `b` and `c`, share six partitions. They have Kafka's default settings:
      `session.timeout.ms` is 45 seconds, and `heartbeat.interval.ms` is 3 seconds.

      First a deploy stops `a`, and starts it again up to 10 seconds later. The other two must not
      notice.

      Then the machine of `c` dies for good. Its partitions must have new owners within 25 seconds.

      Your script starts the members. Keep their names, and add
      `--config KEY=VALUE` as needed.
    goals:
      together: Each of the three members has 2 partitions
      undisturbed: "`a` restarts, and `b` and `c` give up nothing"
      replaced: 25 seconds after `c` dies, `a` and `b` have all 6
    missed:
      replaced: "25 seconds after `c` died, `a` had {{client.a.assigned}} of the 6 partitions and `b` had {{client.b.assigned}}."
    hints:
      - A cheaper rebalance still moves partitions. What would let `a` come back with no rebalance at all?
      - To the coordinator, a restart and a death look the same. One timer tells them apart. Allow a heartbeat of 3 seconds on each side.
      - Give each member a `group.instance.id` of its own, and `session.timeout.ms=18000`.
    outcome: >-
      The deploy caused no rebalance, and the death caused one. For a static member, the session must
      be longer than a restart and shorter than the outage that you can bear. Nobody reads its
      partitions in the meantime.

production: |
  Run no more members than partitions, apart from spares. Close the consumer on shutdown, and make
  rebalances cheap and rare:

  ```java
  props.put("group.id", "billing");
  props.put("partition.assignment.strategy", CooperativeStickyAssignor.class.getName());
  props.put("group.instance.id", podName); // unique, and the same after a restart
  props.put("session.timeout.ms", "60000"); // longer than a restart
  ```

  The default list, `RangeAssignor` and then `CooperativeStickyAssignor`, acts as `range`. One
  rolling restart that removes `RangeAssignor` switches a group over.

  See who owns what, and whether the group is stable:

  ```
  kafka-consumer-groups.sh --bootstrap-server HOST:9092 --group billing --describe --members --verbose
  kafka-consumer-groups.sh --bootstrap-server HOST:9092 --group billing --describe --state
  ```

  Since Kafka 4.0, `group.protocol=consumer` lets the broker move partitions one by one, with no
  stop for the whole group. The assignor and the session are then set on the broker. This lab has
  only the classic protocol, which is still the default.
