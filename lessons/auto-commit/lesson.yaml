format: 1
number: 17
chapter: 4
covers: [M27, M29, G19, G20, S9]
seed: 1
setup: |
  lab cluster --brokers 3 --config offsets.topic.num.partitions=1
  kafka-topics.sh --bootstrap-server localhost:9092 --create --topic orders --replica-assignment 1:2:3
  lab produce shop --topic orders --count 100
  kafka-consumer-groups.sh --bootstrap-server localhost:9092 --group billing --topic orders --reset-offsets --to-offset 0 --execute
  lab wait 1s

steps:
  - id: predict
    kind: predict
    settled_by: finished
    right: all
    choices:
      - {id: skipped, when: [ledger.skipped > 0]}
      - {id: all, when: [ledger.repeated > 25]}
      - {id: few, when: [ledger.repeated <= 25]}

  - id: crash
    kind: act
    actions:
      - id: start
        run: |
          lab consume app --topic orders --group billing --work 200ms --crash-at 60 \
            --config session.timeout.ms=6000
          lab wait 16s
    goals:
      - id: crashed
        when: [client.app.up == 0, ledger.processed >= 60, ledger.processed < 100]

  - id: restart
    kind: act
    actions:
      - id: restart
        run: |
          lab start app
          lab wait 32s
    goals:
      - id: finished
        when: [client.app.up == 1, offset.billing.orders-0.committed >= 100]

  - id: explain
    kind: explain
    reveals: predict
    expect: [ledger.processed == 100, ledger.repeated == 60, ledger.skipped == 0]

  - id: compare-close
    kind: compare
    counter:
      from: --crash-at 60
      to: --throw-at 60
      rows: &rows
        - {id: processed, figure: ledger.processed}
        - {id: repeated, figure: ledger.repeated}
        - {id: skipped, figure: ledger.skipped}
        - {id: lag, figure: group.billing.lag}
      expect: [ledger.processed == 60, ledger.repeated == 0, ledger.skipped == 40, group.billing.lag == 0]

  - id: compare
    kind: compare
    counter:
      from: --work 200ms
      to: --work 200ms --queue
      rows: *rows
      expect: [ledger.processed == 60, ledger.repeated == 0, ledger.skipped == 40, group.billing.lag == 0]

  - id: rule
    kind: explain

  - id: challenge
    kind: challenge
    task:
      seeds: 3
      # The last version of the consumer is down, ready for the answer.
      setup: |
        lab cluster --brokers 3 --config offsets.topic.num.partitions=1
        kafka-topics.sh --bootstrap-server localhost:9092 --create --topic orders --replica-assignment 1:2:3
        kafka-consumer-groups.sh --bootstrap-server localhost:9092 --group billing --topic orders --reset-offsets --to-offset 0 --execute
        lab consume app --topic orders --group billing --work 200ms
        lab kill app
      starter: |
        lab consume app --topic orders --group billing --work 200ms \
          --queue --commit auto \
          --config session.timeout.ms=6000
      trial: |
        lab wait 4s..9s
        lab produce shop --topic orders --count 150
        lab wait 7500ms..8500ms
        lab kill app
        lab start app
        lab wait 42s
      solution: |
        lab consume app --topic orders --group billing --work 200ms \
          --queue --commit after --pause --config max.poll.records=50 \
          --config session.timeout.ms=6000
      wrong:
        # Pausing does not stop the automatic commit.
        - lab consume app --topic orders --group billing --work 200ms --queue --pause --config max.poll.records=50 --config session.timeout.ms=6000
        # Without a pause the whole backlog ends up in the queue.
        - lab consume app --topic orders --group billing --work 200ms --queue --commit after --config max.poll.records=50 --config session.timeout.ms=6000
        - lab consume app --topic orders --group billing --work 200ms --queue --commit after --pause --config session.timeout.ms=6000
        # Inline, the whole batch so far repeats.
        - lab consume app --topic orders --group billing --work 200ms --config max.poll.records=50 --config session.timeout.ms=6000
        - lab consume app --topic orders --group billing --work 200ms --queue --config auto.commit.interval.ms=100 --config session.timeout.ms=6000
        # Done before the crash.
        - lab consume app --topic orders --group billing --config max.poll.records=5 --config session.timeout.ms=6000
        - kafka-topics.sh --delete --topic orders
    goals:
      - id: bounded
        when:
          - client.app.up == 0
          - trial.client.app.processed >= 20
          - trial.client.app.read <= 100
      - id: complete
        anytime: true
        at_end: true
        when: [trial.group.billing.processed >= 150, group.billing.skipped == 0, group.billing.work_us >= 200000]
      - id: few-repeats
        anytime: true
        at_end: true
        when: [group.billing.processed >= 20, group.billing.repeated <= 10]
