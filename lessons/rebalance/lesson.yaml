format: 1
number: 15
chapter: 4
covers: [M24, M25, G18, G35, S15, S17, F10]
seed: 1
setup: |
  lab cluster --brokers 3 --config offsets.topic.num.partitions=1
  kafka-topics.sh --bootstrap-server localhost:9092 --create --topic emails --partitions 3
  lab wait 1s

steps:
  - id: predict-idle
    kind: predict
    settled_by: shared
    right: seven
    choices:
      - {id: none, when: [group.mail.idle == 0]}
      - {id: seven, when: [group.mail.idle == 7]}
      - {id: nine, when: [group.mail.idle == 9]}

  - id: crowd
    kind: act
    actions:
      - id: start
        run: |
          lab consume mail --topic emails --group mail --members 10
          lab wait 7s
          kafka-consumer-groups.sh --bootstrap-server localhost:9092 --group mail --describe --members
        prints: ["#PARTITIONS"]
    goals:
      - id: shared
        when: [group.mail.stable == 1, group.mail.members >= 10]

  - id: explain-idle
    kind: explain
    reveals: predict-idle
    expect: [group.mail.members == 10, group.mail.idle == 7]

  - id: predict
    kind: predict
    settled_by: rebalanced
    right: all
    choices:
      - {id: nothing, when: [client.billing-2.revoked == 0, client.billing-3.revoked == 0]}
      - {id: one, when: [client.billing-2.revoked <= 1, client.billing-3.revoked <= 1]}
      - {id: all, when: [client.billing-2.revoked >= 2, client.billing-3.revoked >= 2]}

  - id: kill
    kind: act
    actions:
      - id: start
        run: |
          kafka-topics.sh --bootstrap-server localhost:9092 --create --topic orders --partitions 6
          lab consume billing --topic orders --group billing --members 3 --commit after \
            --config partition.assignment.strategy=range \
            --config session.timeout.ms=6000 --config heartbeat.interval.ms=1000
          lab wait 7s
          lab produce shop --topic orders --rate 6 --keys amy,ben,ann,dan,joe,kim
          lab wait 2s
      - id: kill
        run: |
          lab kill billing-1
          lab wait 4s
          kafka-consumer-groups.sh --bootstrap-server localhost:9092 --describe --group billing
      - id: wait
        run: |
          lab wait 5s
          kafka-consumer-groups.sh --bootstrap-server localhost:9092 --describe --group billing
    goals:
      - id: formed
        when: [group.billing.stable == 1, group.billing.members == 3, offset.billing.orders-3.owner == client.billing-2.number]
      - id: orphaned
        when: [client.billing-1.up == 0, group.billing.members == 3, offset.billing.orders-0.lag >= 3]
      - id: rebalanced
        when: [group.billing.members == 2, client.billing-2.assigned == 3, client.billing-3.assigned == 3]

  - id: explain-wait
    kind: explain

  - id: explain
    kind: explain
    reveals: predict
    expect:
      - client.billing-2.revoked == 2
      - client.billing-3.revoked == 2
      - offset.billing.orders-3.owner == client.billing-3.number

  - id: compare
    kind: compare
    counter:
      from: partition.assignment.strategy=range
      to: partition.assignment.strategy=cooperative-sticky
      rows:
        - {id: second, figure: client.billing-2.revoked}
        - {id: third, figure: client.billing-3.revoked}
        - {id: rebalances, figure: group.billing.rebalances}
      expect:
        - client.billing-2.revoked == 0
        - client.billing-3.revoked == 0
        - client.billing-2.assigned == 3
        - client.billing-3.assigned == 3

  - id: storm
    kind: act
    actions:
      - id: flap
        run: |
          lab start billing-1; lab wait 3s
          lab stop billing-1; lab wait 3s
          lab start billing-1; lab wait 3s
          lab stop billing-1; lab wait 3s
          lab start billing-1; lab wait 3s
    goals:
      - id: stormed
        when: [group.billing.rebalances >= 7, group.billing.stable == 1, client.billing-1.assigned == 2]

  - id: explain-storm
    kind: explain
    expect: [group.billing.rebalances == 7]

  - id: challenge
    kind: challenge
    task:
      seeds: 2
      # The last versions of the members are down, ready for the answer.
      setup: |
        lab cluster --brokers 3 --config offsets.topic.num.partitions=1
        kafka-topics.sh --bootstrap-server localhost:9092 --create --topic orders --partitions 6
        lab consume a --topic orders --group billing; lab kill a
        lab consume b --topic orders --group billing; lab kill b
        lab consume c --topic orders --group billing; lab kill c
      starter: |
        lab consume a --topic orders --group billing
        lab consume b --topic orders --group billing
        lab consume c --topic orders --group billing
      trial: |
        lab wait 8s
        lab stop a
        lab wait 8s..10s
        lab start a
        lab wait 4s
        lab kill c
        lab wait 25s
      solution: |
        lab consume a --topic orders --group billing \
          --config group.instance.id=a --config session.timeout.ms=18000
        lab consume b --topic orders --group billing \
          --config group.instance.id=b --config session.timeout.ms=18000
        lab consume c --topic orders --group billing \
          --config group.instance.id=c --config session.timeout.ms=18000
      wrong:
        # Static, but a dead member is kept for 45 s.
        - |
          lab consume a --topic orders --group billing --config group.instance.id=a
          lab consume b --topic orders --group billing --config group.instance.id=b
          lab consume c --topic orders --group billing --config group.instance.id=c
        # Static, but the session ends during the restart.
        - |
          lab consume a --topic orders --group billing --config group.instance.id=a --config session.timeout.ms=6000
          lab consume b --topic orders --group billing --config group.instance.id=b --config session.timeout.ms=6000
          lab consume c --topic orders --group billing --config group.instance.id=c --config session.timeout.ms=6000
        # Under one id they fence each other.
        - |
          lab consume a --topic orders --group billing --config group.instance.id=billing --config session.timeout.ms=18000
          lab consume b --topic orders --group billing --config group.instance.id=billing --config session.timeout.ms=18000
          lab consume c --topic orders --group billing --config group.instance.id=billing --config session.timeout.ms=18000
        # Cheaper rebalances, but as many.
        - |
          lab consume a --topic orders --group billing --config partition.assignment.strategy=cooperative-sticky --config session.timeout.ms=18000
          lab consume b --topic orders --group billing --config partition.assignment.strategy=cooperative-sticky --config session.timeout.ms=18000
          lab consume c --topic orders --group billing --config partition.assignment.strategy=cooperative-sticky --config session.timeout.ms=18000
        # A member that never joins cannot be missed.
        - |
          lab consume a --topic orders --group billing --config group.instance.id=a
          lab consume b --topic orders --group billing --config group.instance.id=b
        - kafka-topics.sh --delete --topic orders
    goals:
      - id: together
        when: [trial.cluster.ms >= 0, client.a.assigned == 2, client.b.assigned == 2, client.c.assigned == 2]
      - id: undisturbed
        when:
          - trial.events.process_started >= 1
          - client.a.assigned == 2
          - trial.client.b.revoked == 0
          - trial.client.c.revoked == 0
          - client.c.up == 1
      - id: replaced
        anytime: true
        at_end: true
        when: [client.c.up == 0, group.billing.members == 2, client.a.assigned == 3, client.b.assigned == 3]
