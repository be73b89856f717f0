format: 1
number: 22
chapter: 6
covers: [M35, S1, F1, F2, F3, F4, F5, F6, F12]
seed: 1
setup: |
  lab cluster --config offsets.topic.num.partitions=1
  kafka-topics.sh --bootstrap-server localhost:9092 --create --topic orders --partitions 3
  lab consume c --topic orders --group billing --members 6 --work 100ms --config max.poll.records=5 --config auto.commit.interval.ms=1000
  lab wait 7s
  lab produce shop --topic orders --rate 30 --config linger.ms=400 --config partitioner.class=round-robin
  lab wait 2s

steps:
  - id: predict
    kind: predict
    settled_by: worked
    right: never
    choices:
      - id: soon
        when: [group.billing.lag < 100]
      - id: slowly
        when: [group.billing.lag < 500]
      - id: never
        when: [group.billing.lag >= 500]

  - id: outage
    kind: act
    actions:
      - id: freeze
        run: |
          lab freeze c-1; lab freeze c-2; lab freeze c-3; lab freeze c-4; lab freeze c-5; lab freeze c-6
          lab wait 20s
      - id: thaw
        run: |
          lab start c-1; lab start c-2; lab start c-3; lab start c-4; lab start c-5; lab start c-6
          lab wait 24s
      - id: describe
        run: kafka-consumer-groups.sh --bootstrap-server localhost:9092 --describe --group billing
    goals:
      - id: behind
        when: [group.billing.lag >= 600]
      - id: worked
        when: [group.billing.processed >= 700, client.shop.up == 1, client.c-1.frozen == 0]

  - id: explain
    kind: explain
    reveals: predict
    expect: [group.billing.idle == 3]

  - id: compare
    kind: compare
    counter:
      from: --partitions 3
      to: --partitions 6
      rows:
        - {id: idle, figure: group.billing.idle}
        - {id: sent, figure: ledger.sent}
        - {id: processed, figure: group.billing.processed}
        - {id: lag, figure: group.billing.lag}
      expect: [group.billing.idle == 0, group.billing.lag < 60]

  - id: share
    kind: act
    actions:
      - id: seven
        run: |
          lab stop shop
          kafka-topics.sh --bootstrap-server localhost:9092 --create --topic seven --partitions 7
          lab consume s --topic seven --group seven --members 6
          lab wait 7s
          kafka-consumer-groups.sh --bootstrap-server localhost:9092 --describe --group seven --members
      - id: twelve
        run: |
          kafka-topics.sh --bootstrap-server localhost:9092 --create --topic twelve --partitions 12
          lab consume t --topic twelve --group twelve --members 6
          lab wait 7s
          kafka-consumer-groups.sh --bootstrap-server localhost:9092 --describe --group twelve --members
    goals:
      - id: uneven
        when: [client.s-1.assigned >= 1, client.s-6.assigned >= 1]
      - id: even
        when: [client.t-1.assigned >= 1, client.t-6.assigned >= 1]

  - id: explain-share
    kind: explain
    expect: [client.s-1.assigned == 2, client.s-6.assigned == 1, client.t-1.assigned == 2, client.t-6.assigned == 2]

  - id: many
    kind: act
    actions:
      - id: create
        run: |
          kafka-topics.sh --bootstrap-server localhost:9092 --create --topic huge --partitions 300
          lab wait 1s
      - id: kill
        run: |
          lab kill 1
          lab wait 10s
    goals:
      - id: created
        when: [topic.huge.partitions >= 300, topic.huge.segments >= 300, broker.1.up == 1]
      - id: elected
        when: [broker.1.up == 0, broker.1.leaders == 0]

  - id: explain-many
    kind: explain
    expect: [events.leader_elected >= 100]

  - id: challenge
    kind: challenge
    task:
      setup: lab cluster --config offsets.topic.num.partitions=1 --config group.initial.rebalance.delay.ms=500
      starter: kafka-topics.sh --create --topic trades --partitions 6
      trial: |
        lab consume risk --topic trades --group risk --members 3 --work 280ms --config max.poll.records=5 --config auto.offset.reset=earliest
        lab produce desk --topic trades --rate 10 --config linger.ms=1000 --config partitioner.class=round-robin
        lab wait 20s
        lab consume books --topic trades --group books --members 5 --work 300ms --config max.poll.records=5 --config auto.offset.reset=earliest
        lab wait 40s
        lab stop desk
        lab wait 2s
      solution: kafka-topics.sh --create --topic trades --partitions 15
      wrong:
        - kafka-topics.sh --create --topic trades --partitions 5
        - kafka-topics.sh --create --topic trades --partitions 12
        - kafka-topics.sh --create --topic trades --partitions 30
        - |
          kafka-topics.sh --create --topic trades --partitions 6
          lab consume quick --topic trades --group books
      seeds: 2
    goals:
      - id: risk
        at_end: true
        anytime: true
        when: [client.desk.acked >= 600, group.risk.processed == client.desk.acked, group.risk.members == 3, group.risk.work_us >= 280000]
      - id: books
        at_end: true
        anytime: true
        when: [client.desk.acked >= 600, group.books.processed == client.desk.acked, group.books.members == 5, group.books.work_us >= 300000]
      - id: few
        at_end: true
        anytime: true
        when: [topic.trades.partitions >= 1, topic.trades.partitions <= 20]
