format: 1
number: 19
chapter: 4
covers: [M25, M26, G21, G22, G23, G24, E3, S11, F7, F8]
seed: 1
setup: |
  lab cluster --brokers 3 --config offsets.topic.num.partitions=1
  kafka-topics.sh --bootstrap-server localhost:9092 --create --topic orders --replica-assignment 1:2:3,2:3:1
  lab produce shop --topic orders --count 2400 --keys ann,kim
  kafka-consumer-groups.sh --bootstrap-server localhost:9092 --group billing --topic orders --reset-offsets --to-offset 0 --execute
  lab wait 1s

steps:
  - id: predict
    kind: predict
    settled_by: batch-done
    right: poll
    choices:
      - {id: session, when: [events.poll_overdue == 0, events.member_removed >= 1]}
      - {id: poll, when: [events.poll_overdue >= 1]}
      - {id: never, when: [events.member_removed == 0]}

  - id: work
    kind: act
    actions:
      - id: start
        run: |
          lab consume app --topic orders --group billing --members 2 --work 70ms --commit after \
            --config max.poll.records=500 --config max.poll.interval.ms=30000 \
            --config session.timeout.ms=6000 --config heartbeat.interval.ms=1000
          lab wait 15s
      - id: wait
        run: lab wait 34s
    goals:
      - id: working
        when: [client.app-1.processed >= 120, client.app-1.processed < 400, group.billing.members == 2]
      - id: batch-done
        when: [group.billing.processed >= 1000, client.app-1.read > 500]

  - id: explain
    kind: explain
    reveals: predict
    expect: [events.poll_overdue == 2, client.app-1.commit_failures == 1, offset.billing.orders-0.committed == 0]

  - id: again
    kind: act
    actions:
      - id: wait
        run: lab wait 35s
    goals:
      - id: looped
        when: [group.billing.repeated >= 1000, client.app-1.commit_failures >= 2]

  - id: explain-loop
    kind: explain
    expect:
      - group.billing.processed == 1000
      - offset.billing.orders-0.committed == 0
      - offset.billing.orders-1.committed == 0

  - id: compare
    kind: compare
    counter:
      from: max.poll.records=500
      to: max.poll.records=100
      rows:
        - {id: left, figure: events.poll_overdue}
        - {id: rebalances, figure: group.billing.rebalances}
        - {id: repeated, figure: group.billing.repeated}
        - {id: lag, figure: group.billing.lag}
      expect: [events.poll_overdue == 0, group.billing.rebalances == 1, group.billing.repeated == 0, group.billing.lag <= 400]

  - id: freeze
    kind: act
    actions:
      - id: freeze
        run: |
          lab consume audit --topic orders --group audit \
            --config session.timeout.ms=6000 --config heartbeat.interval.ms=1000
          lab wait 4s
          lab freeze audit
          lab wait 8s
    goals:
      - id: frozen
        when: [client.audit.frozen == 1, group.audit.members == 1]
      - id: expired
        when: [client.audit.frozen == 1, group.audit.members == 0]

  - id: compare-session
    kind: compare
    counter:
      from: session.timeout.ms=6000
      to: session.timeout.ms=60000
      rows:
        - {id: left, figure: events.poll_overdue}
        - {id: lag, figure: group.billing.lag}
        - {id: frozen, figure: group.audit.members}
      expect: [events.poll_overdue == 4, group.billing.lag == 2400, group.audit.members == 1]

  - id: challenge
    kind: challenge
    task:
      seeds: 2
      # The last versions of the members are down, ready for the answer.
      setup: |
        lab cluster --brokers 3 --config offsets.topic.num.partitions=1
        kafka-topics.sh --bootstrap-server localhost:9092 --create --topic videos --replica-assignment 1:2:3,2:3:1
        kafka-consumer-groups.sh --bootstrap-server localhost:9092 --group encode --topic videos --reset-offsets --to-offset 0 --execute
        lab consume app --topic videos --group encode --members 2 --work 1s
        lab kill app-1; lab kill app-2
      starter: |
        lab consume app --topic videos --group encode --members 2 --work 1s --commit after \
          --config max.poll.interval.ms=3600000 \
          --config session.timeout.ms=300000
      trial: |
        lab wait 7s
        lab produce upload --topic videos --count 200 --keys ann,kim
        lab wait 12s..16s
        lab freeze app-2
        lab wait 20s
      solution: |
        lab consume app --topic videos --group encode --members 2 --work 1s --commit after \
          --config max.poll.records=5 \
          --config session.timeout.ms=9000
      wrong:
        # The death is noticed, but the rebalance waits for the survivor's batch.
        - lab consume app --topic videos --group encode --members 2 --work 1s --commit after --config session.timeout.ms=6000
        - lab consume app --topic videos --group encode --members 2 --work 1s --commit after --config session.timeout.ms=6000 --config max.poll.records=50
        # A short poll interval cannot catch a frozen process.
        - lab consume app --topic videos --group encode --members 2 --work 1s --commit after --config max.poll.records=5 --config max.poll.interval.ms=10000
        # It throws out the healthy member too.
        - lab consume app --topic videos --group encode --members 2 --work 1s --commit after --config session.timeout.ms=6000 --config max.poll.records=5 --config max.poll.interval.ms=4000
        - lab consume app --topic videos --group encode --members 2 --commit after --config session.timeout.ms=6000
        # A lone member has nothing to take over.
        - lab consume app-1 --topic videos --group encode --work 1s --commit after --config max.poll.records=5
    goals:
      - id: sharing
        when:
          - trial.client.app-1.processed >= 5
          - trial.client.app-2.processed >= 5
          - client.app-2.frozen == 1
          - client.app-2.assigned == 1
          - group.encode.work_us >= 1000000
      - id: taken-over
        anytime: true
        at_end: true
        when: [group.encode.members == 1, client.app-1.assigned == 2]
      - id: stayed
        anytime: true
        at_end: true
        when: [trial.events.poll_overdue == 0, client.app-1.commits >= 1, group.encode.skipped == 0]
