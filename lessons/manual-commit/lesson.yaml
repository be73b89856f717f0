format: 1
number: 18
chapter: 4
covers: [M22, M28, S10, S12]
seed: 1
setup: |
  lab cluster --brokers 3 --config offsets.topic.num.partitions=1
  kafka-topics.sh --bootstrap-server localhost:9092 --create --topic deposits --replica-assignment 1:2:3
  lab produce bank --topic deposits --count 100
  kafka-consumer-groups.sh --bootstrap-server localhost:9092 --group wallet --topic deposits --reset-offsets --to-offset 0 --execute
  lab wait 1s

steps:
  - id: predict
    kind: predict
    settled_by: finished
    right: double
    choices:
      - {id: exact, when: [group.wallet.applied == 100]}
      - {id: one, when: [group.wallet.applied == 101]}
      - {id: double, when: [group.wallet.applied == 200]}

  - id: crash
    kind: act
    actions:
      - id: start
        run: |
          lab consume wallet --topic deposits --group wallet --work 20ms \
            --commit after --config max.poll.records=100 \
            --crash-at 100 --config session.timeout.ms=6000
          lab wait 6s
      - id: restart
        run: |
          lab start wallet
          lab wait 10s
    goals:
      - id: crashed
        when: [client.wallet.up == 0, group.wallet.applied >= 100, offset.wallet.deposits-0.committed < 100]
      - id: finished
        when: [offset.wallet.deposits-0.committed >= 100]

  - id: explain
    kind: explain
    reveals: predict
    expect: [group.wallet.applied == 200, group.wallet.repeated == 100]

  - id: compare-small
    kind: compare
    counter:
      from: max.poll.records=100
      to: max.poll.records=10
      rows: &rows
        - {id: commits, figure: client.wallet.commits}
        - {id: repeated, figure: group.wallet.repeated}
        - {id: balance, figure: group.wallet.applied}
      expect: [client.wallet.commits == 10, group.wallet.applied == 110]

  - id: compare
    kind: compare
    counter:
      from: --commit after
      to: --commit after --dedupe
      rows: *rows
      expect: [group.wallet.repeated == 100, group.wallet.applied == 100]

  - id: first
    kind: act
    actions:
      - id: run
        run: |
          lab consume early --topic deposits --group early --work 20ms \
            --commit before --crash-at 60 \
            --config auto.offset.reset=earliest --config session.timeout.ms=6000
          lab wait 5s
          lab start early
          lab wait 9s
    goals:
      - id: skipped
        when: [group.early.skipped >= 1, group.early.generation >= 2, client.early.assigned == 1]

  - id: explain-first
    kind: explain
    expect: [group.early.applied == 60, group.early.skipped == 40, group.early.repeated == 0]

  - id: async
    kind: act
    actions:
      - id: run
        # Any broker may be the coordinator.
        run: |
          lab consume quick --topic deposits --group quick --work 20ms \
            --commit after --async \
            --config max.poll.records=50 --config auto.offset.reset=earliest
          lab refuse quick 1 --api offset_commit --error COORDINATOR_LOAD_IN_PROGRESS
          lab refuse quick 2 --api offset_commit --error COORDINATOR_LOAD_IN_PROGRESS
          lab refuse quick 3 --api offset_commit --error COORDINATOR_LOAD_IN_PROGRESS
          lab wait 9s
    goals:
      - id: failed
        when: [client.quick.commit_failures >= 1]
      - id: healed
        when: [offset.quick.deposits-0.committed >= 100]

  - id: compare-retry
    kind: compare
    counter:
      from: --async
      to: --async --retry-commit 3s
      rows:
        - {id: failures, figure: client.quick.commit_failures}
        - {id: commits, figure: client.quick.commits}
        - {id: committed, figure: offset.quick.deposits-0.committed}
      expect: [client.quick.commits == 2, offset.quick.deposits-0.committed == 50]

  - id: challenge
    kind: challenge
    task:
      seeds: 2
      # The last versions of the consumers are down, ready for the answer.
      setup: |
        lab cluster --brokers 3 --config offsets.topic.num.partitions=1
        kafka-topics.sh --bootstrap-server localhost:9092 --create --topic deposits --replica-assignment 1:2:3
        kafka-consumer-groups.sh --bootstrap-server localhost:9092 --group wallet --topic deposits --reset-offsets --to-offset 0 --execute
        kafka-consumer-groups.sh --bootstrap-server localhost:9092 --group sms --topic deposits --reset-offsets --to-offset 0 --execute
        lab consume wallet --topic deposits --group wallet --work 100ms; lab kill wallet
        lab consume sms --topic deposits --group sms --work 100ms; lab kill sms
      starter: |
        lab consume wallet --topic deposits --group wallet --work 100ms \
          --commit after --config session.timeout.ms=6000
        lab consume sms --topic deposits --group sms --work 100ms \
          --commit after --config session.timeout.ms=6000
      trial: |
        lab wait 4s
        lab produce bank --topic deposits --count 200
        lab wait 2s..3s
        lab kill wallet; lab kill sms
        lab start wallet; lab start sms
        lab wait 11s..12s
        lab isolate wallet; lab isolate sms
        lab wait 2s
        lab kill wallet; lab kill sms
        lab heal
        lab start wallet; lab start sms
        lab wait 32s
      solution: |
        lab consume wallet --topic deposits --group wallet --work 100ms \
          --commit after --dedupe --config session.timeout.ms=6000
        lab consume sms --topic deposits --group sms --work 100ms \
          --commit before --config max.poll.records=5 --config session.timeout.ms=6000
      wrong:
        # One commit covers every deposit, so the first crash skips most.
        - |
          lab consume wallet --topic deposits --group wallet --work 100ms --commit after --dedupe --config session.timeout.ms=6000
          lab consume sms --topic deposits --group sms --work 100ms --commit before --config session.timeout.ms=6000
        # A commit for each record still leaves a gap.
        - |
          lab consume wallet --topic deposits --group wallet --work 100ms --commit after --config max.poll.records=1 --config session.timeout.ms=6000
          lab consume sms --topic deposits --group sms --work 100ms --commit after --config max.poll.records=1 --config session.timeout.ms=6000
        # A commit that is not awaited has not come first.
        - |
          lab consume wallet --topic deposits --group wallet --work 100ms --commit after --dedupe --config session.timeout.ms=6000
          lab consume sms --topic deposits --group sms --work 100ms --commit before --async --config max.poll.records=5 --config session.timeout.ms=6000
        # The gateway has no keys to check.
        - |
          lab consume wallet --topic deposits --group wallet --work 100ms --commit after --dedupe --config session.timeout.ms=6000
          lab consume sms --topic deposits --group sms --work 100ms --commit after --dedupe --config session.timeout.ms=6000
        - |
          lab consume wallet --topic deposits --group wallet --work 100ms --commit before --dedupe --config session.timeout.ms=6000
          lab consume sms --topic deposits --group sms --work 100ms --commit before --config max.poll.records=5 --config session.timeout.ms=6000
        # Under other names they are never killed.
        - |
          lab consume a --topic deposits --group wallet --work 100ms --commit after
          lab consume b --topic deposits --group sms --work 100ms --commit after
        # Done before the first crash.
        - |
          lab consume wallet --topic deposits --group wallet --commit after
          lab consume sms --topic deposits --group sms --commit after
    goals:
      - id: balance
        anytime: true
        at_end: true
        when:
          - trial.client.wallet.processed >= 200
          - group.wallet.applied == group.wallet.processed
          - group.wallet.work_us >= 100000
      - id: never-twice
        anytime: true
        at_end: true
        when: [group.sms.processed >= 1, group.sms.repeated == 0]
      - id: few-missed
        anytime: true
        at_end: true
        when: [trial.client.sms.processed >= 190, group.sms.work_us >= 100000]
