chapter: Consumers
title: Why was a living consumer thrown out?
summary: Give two healthy consumers a backlog of slow work, and watch their group.
scaled:
  - "Time is cut to about a tenth. `max.poll.interval.ms` is 30 s (Kafka's default is 300 s), `session.timeout.ms` is 6 s (45 s) and `heartbeat.interval.ms` is 1 s (3 s)."
  - Kafka's internal topic for groups has 1 partition here, not 50.

steps:
  predict:
    title: Make a guess
    body: |
      Two members of `billing` start on a backlog. Each poll returns 500 records, the default for
      `max.poll.records`. A record takes 70 ms, so a batch takes 35 seconds. Then they commit.

      Two settings limit how long a member may be quiet:

      - `session.timeout.ms`, 6 seconds here, is the longest time between heartbeats.
      - `max.poll.interval.ms`, 30 seconds here, is the longest time between polls.

      Both members are healthy, and working flat out. When do they lose their place in the group?
    choices:
      session: After 6 seconds. A busy consumer sends no heartbeats.
      poll: After 30 seconds. Heartbeats are not enough.
      never: Never. Their heartbeats show that they are alive.

  work:
    title: Watch both clocks
    body: |
      The first button runs well past the session timeout. The second runs to the end of the batch.

      Watch the group's members, and read the **Why** list as things change.
    actions:
      start: Start both members
      wait: Let them finish the batch
    goals:
      working: Let the members work for longer than a session
      batch-done: Let them finish 500 records each, and poll again

  explain:
    title: Alive, but not polling
    outcome: "{{events.poll_overdue@batch-done}} members left the group, 30 seconds into their batch."
    body: |
      Heartbeats come from a **background thread**, so slow work does not stop them. After more than
      6 seconds of work, the group still had {{group.billing.members@working}} members.

      But a heartbeat proves only that the process runs. Its handler might be stuck for good. So the
      same thread also watches the time since the last `poll`.

      When `max.poll.interval.ms` ran out, that thread left the group. The handler knew nothing of
      it, and worked on.

  again:
    title: Does it recover?
    body: |
      At 35 seconds each member tried to commit. It was no longer in the group, so the commit failed.
      In Java, that is `CommitFailedException`.

      Both have now joined again. Give them another round, and watch the committed offsets.
    actions:
      wait: Run another batch
    goals:
      looped: Let both members finish a second batch

  explain-loop:
    title: Busy for ever, and going nowhere
    body: |
      They started again from the last commit, got the same 500 records, and were late again.

      {{group.billing.repeated@looped}} records have been repeated. The lag is still
      {{group.billing.lag@looped}}. A member that takes over a partition gets the same batch, and
      fails in the same way.

      This often begins after an outage. On a normal day a poll returns a handful of records. Only a
      backlog fills it.

  compare:
    title: Same work, smaller polls
    body: |
      The rule is: records per poll × time per record must stay below the poll interval.

      With 100 records, a batch takes 7 seconds. Each record is as slow as before.
    original: 500 per poll
    changed: 100 per poll
    rows:
      left: Times that a member left
      rebalances: Rebalances, counting the one at start-up
      repeated: Records repeated
      lag: Lag
    outcome: >-
      Nobody left, {{group.billing.repeated}} records were repeated, and the lag is down to
      {{group.billing.lag}}. Seven seconds is still longer than the session, and that does not matter.

  freeze:
    title: What the session is for
    body: |
      For contrast, start `audit` in a group of its own, and freeze the whole process. A long pause
      for garbage collection does this.

      Its background thread stops too. It can neither send heartbeats nor leave.
    actions:
      freeze: Start audit and freeze it
    goals:
      frozen: Freeze a member
      expired: Wait until the coordinator removes it

  compare-session:
    title: Does a longer session help?
    body: |
      The coordinator removed `audit` when its session ran out. That clock is for dead, frozen and
      disconnected processes.

      Yet the common advice for slow consumers is to raise `session.timeout.ms`. Replay everything
      with ten times the session, in both groups.
    original: Session of 6 s
    changed: Session of 60 s
    rows:
      left: Times that a slow member left
      lag: Lag of billing
      frozen: Frozen members still in audit
    outcome: >-
      The slow members still left {{events.poll_overdue}} times, and their lag is still
      {{group.billing.lag}}. Only one thing changed: the frozen process keeps its partitions for longer.

  challenge:
    title: Slow work, quick takeover
    body: |
      Two members encode videos, at one second each. They used to be thrown out, so someone made
      both timeouts huge. That ended the rebalances.

      Now 200 videos arrive, and `app-2` freezes. `app-1` must own both partitions within 20 seconds.
      It must never be thrown out itself, and no video may be skipped.

      Start the members with better settings.
      Keep their name and the second of work. A setting that you leave out has Kafka's default:

      | Setting | In the script | Default |
      |---|---|---|
      | `session.timeout.ms` | 5 minutes | 45 s; at least 6 s |
      | `max.poll.interval.ms` | 1 hour | 5 minutes |
      | `heartbeat.interval.ms` | Not set | 3 s |
      | `max.poll.records` | Not set | 500 |
    goals:
      sharing: Both members are at work when `app-2` freezes
      taken-over: 20 seconds later, `app-1` owns both partitions
      stayed: "`app-1` commits its work, skips nothing and is never late to poll"
    missed:
      taken-over: "20 seconds after the freeze, `app-1` owned {{client.app-1.assigned}} of the 2 partitions. Members in the group: {{group.encode.members}}."
      stayed: "Commits by `app-1`: {{client.app-1.commits}}. Videos skipped: {{ledger.skipped}}. Times that a member was late to poll: {{events.poll_overdue}}."
    hints:
      - Which of the two clocks notices a frozen process? Fix that one, and look at the group's state in the failed run.
      - A rebalance waits for every member to join again, and a member does that only inside `poll`. When does `app-1` next poll?
      - Set `session.timeout.ms=9000` and `max.poll.records=5`.
    outcome: >-
      `app-1` owns {{client.app-1.assigned}} partitions. A takeover costs the dead member's session,
      plus the wait for the survivors' next poll. A huge `max.poll.interval.ms` hides long batches, but every
      rebalance still waits for them.

production: |
  Size a poll for a bad day: a full batch, with your slowest dependency. With the defaults, 500
  records in 300 seconds allows only 600 ms each.

  ```java
  props.put("max.poll.records", "50");         // 50 × 2 s at worst = 100 s
  props.put("max.poll.interval.ms", "300000"); // well above that
  props.put("session.timeout.ms", "45000");    // how soon a dead process is replaced
  props.put("heartbeat.interval.ms", "3000");  // at most a third of the session
  ```

  Put a timeout on every call that the handler makes. If one record can take longer than the
  interval, use a worker with `pause`, as in [the lesson on auto-commit](/lessons/auto-commit/).

  | Sign | Clock |
  |---|---|
  | The consumer logs "consumer poll timeout has expired" | Poll interval |
  | The broker logs that a member "has failed, removing it from the group" | Session |

  Watch the consumer's `time-between-poll-max` metric. A group in this loop keeps rebalancing, and
  its `CURRENT-OFFSET` stands still:

  ```
  kafka-consumer-groups.sh --bootstrap-server HOST:9092 --group billing --describe
  ```
