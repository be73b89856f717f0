format: 1
number: 16
chapter: 4
covers: [M30, M31, G31, K9, F11]
seed: 1
# Put the group's coordinator on broker 2.
setup: |
  lab cluster --brokers 3
  kafka-topics.sh --bootstrap-server localhost:9092 --create --topic orders --replica-assignment 1:2:3
  lab produce shop --topic orders --count 100
  kafka-consumer-groups.sh --bootstrap-server localhost:9092 --group my-group --topic orders --reset-offsets --to-offset 0 --execute
  echo '{"version":1,"partitions":[{"topic":"__consumer_offsets","partition":12,"replicas":[2,3,1]}]}' > plan.json
  kafka-reassign-partitions.sh --bootstrap-server localhost:9092 --reassignment-json-file plan.json --execute > /dev/null
  kafka-leader-election.sh --bootstrap-server localhost:9092 --election-type preferred --topic __consumer_offsets --partition 12 > /dev/null
  lab wait 1s

steps:
  - id: predict
    kind: predict
    settled_by: processed
    right: hundred
    choices:
      - {id: zero, when: [group.my-group.lag == 0]}
      - {id: one, when: [group.my-group.lag == 1]}
      - {id: hundred, when: [group.my-group.lag >= 100]}

  - id: process
    kind: act
    actions:
      - id: start
        run: |
          lab consume app --topic orders --group my-group --work 20ms --commit never
          lab wait 6s
      - id: describe
        run: kafka-consumer-groups.sh --bootstrap-server localhost:9092 --group my-group --describe
        prints: ["0          0               100             100"]
    goals:
      - id: processed
        when: [group.my-group.processed >= 100]

  - id: explain
    kind: explain
    reveals: predict
    expect: [group.my-group.lag == 100, offset.my-group.orders-0.committed == 0]

  - id: compare
    kind: compare
    counter:
      from: --commit never
      to: --commit after
      rows:
        - {id: processed, figure: group.my-group.processed}
        - {id: committed, figure: offset.my-group.orders-0.committed}
        - {id: end, figure: partition.orders-0.hw}
        - {id: lag, figure: group.my-group.lag}
      expect: [offset.my-group.orders-0.committed == 100, group.my-group.lag == 0]

  - id: find
    kind: act
    actions:
      - id: read
        run: |
          kafka-console-consumer.sh --bootstrap-server localhost:9092 --topic __consumer_offsets \
            --partition 12 --offset earliest --max-messages 1 \
            --formatter org.apache.kafka.tools.consumer.OffsetsMessageFormatter
        prints: ['"group":"my-group","topic":"orders","partition":0', '"offset":0']
      - id: kill
        run: |
          lab kill 2
          lab wait 12s
          kafka-consumer-groups.sh --bootstrap-server localhost:9092 --group my-group --describe
        prints: ["0          0               100             100"]
    goals:
      - id: found
        when: [console.last_read >= 1, group.my-group.coordinator == 2]
      - id: moved
        when: [broker.2.up == 0, group.my-group.coordinator != 2, offset.my-group.orders-0.committed >= 0]

  - id: explain-find
    kind: explain
    expect:
      - group.my-group.partition == 12
      - group.my-group.coordinator == partition.__consumer_offsets-12.leader
      - group.my-group.rebalances == 1

  - id: predict-alert
    kind: predict
    settled_by: fired
    right: clicks
    choices:
      - {id: refunds, when: [group.refunds.lag > 100, group.clicks.lag <= 100]}
      - {id: clicks, when: [group.clicks.lag > 100, group.refunds.lag <= 100]}
      - {id: both, when: [group.clicks.lag > 100, group.refunds.lag > 100]}

  - id: alert
    kind: act
    actions:
      - id: start
        run: |
          lab start 2
          lab wait 2s
          kafka-topics.sh --bootstrap-server localhost:9092 --create --topic clicks --replica-assignment 3:1:2
          kafka-topics.sh --bootstrap-server localhost:9092 --create --topic refunds --replica-assignment 1:3:2
          kafka-consumer-groups.sh --bootstrap-server localhost:9092 --group refunds --topic refunds --reset-offsets --to-offset 0 --execute
          lab consume counter --topic clicks --group clicks
          lab consume refunder --topic refunds --group refunds --work 24h
          lab wait 4s
          lab produce web --topic clicks --rate 40
          lab produce desk --topic refunds --rate 1
          lab wait 8s
          kafka-consumer-groups.sh --bootstrap-server localhost:9092 --describe --group clicks --group refunds
      - id: again
        run: |
          lab wait 2s
          kafka-consumer-groups.sh --bootstrap-server localhost:9092 --describe --group clicks --group refunds
    goals:
      - id: fired
        when: [group.clicks.lag > 150, group.refunds.lag >= 1]
      - id: cleared
        when: [group.clicks.lag < 50, group.refunds.lag >= 1]

  - id: explain-alert
    kind: explain
    reveals: predict-alert
    expect: [group.refunds.processed == 0, ledger.skipped == 0, group.refunds.lag < 100, group.clicks.processed >= 350]

  - id: reset
    kind: act
    actions:
      - id: stop
        run: |
          lab stop app
          lab wait 2s
      - id: preview
        run: |
          kafka-consumer-groups.sh --bootstrap-server localhost:9092 --group my-group --topic orders --reset-offsets --to-offset 100
          kafka-consumer-groups.sh --bootstrap-server localhost:9092 --group my-group --describe
        prints: [NEW-OFFSET, "0          0               100             100"]
      - id: execute
        run: |
          kafka-consumer-groups.sh --bootstrap-server localhost:9092 --group my-group --topic orders --reset-offsets --to-offset 100 --execute
          kafka-consumer-groups.sh --bootstrap-server localhost:9092 --group my-group --describe
        prints: ["0          100             100             0"]
    goals:
      - id: emptied
        when: [group.my-group.empty == 1]
      - id: repositioned
        when: [offset.my-group.orders-0.committed == 100]

  - id: challenge
    kind: challenge
    task:
      seeds: 2
      setup: |
        lab cluster --brokers 3 --config offsets.topic.num.partitions=1
        kafka-topics.sh --bootstrap-server localhost:9092 --create --topic orders --replica-assignment 1:2:3
        lab produce shop --topic orders --count 100
        kafka-consumer-groups.sh --bootstrap-server localhost:9092 --group billing --topic orders --reset-offsets --to-offset 0 --execute
        lab consume app --topic orders --group billing --work 20ms --commit after --crash-at 60 --config session.timeout.ms=10000
        lab until client.app.up == 0
      starter: |
        kafka-consumer-groups.sh --bootstrap-server localhost:9092 \
          --group billing --topic orders --reset-offsets --to-latest
      trial: |
        kafka-consumer-groups.sh --bootstrap-server localhost:9092 --group billing --describe
        lab start app
        lab wait 18s
      solution: |
        lab wait 11s
        kafka-consumer-groups.sh --bootstrap-server localhost:9092 \
          --group billing --topic orders --reset-offsets --to-offset 60 --execute
      wrong:
        # The dead member is still in the group.
        - kafka-consumer-groups.sh --group billing --topic orders --reset-offsets --to-offset 60 --execute
        - lab wait 11s; kafka-consumer-groups.sh --group billing --topic orders --reset-offsets --to-offset 60
        - lab wait 11s; kafka-consumer-groups.sh --group billing --topic orders --reset-offsets --to-offset 59 --execute
        - lab wait 11s; kafka-consumer-groups.sh --group billing --topic orders --reset-offsets --to-offset 61 --execute
        - lab wait 11s; kafka-consumer-groups.sh --group billing --topic orders --reset-offsets --to-latest --execute
        - lab wait 11s; kafka-consumer-groups.sh --group billing --delete
        - kafka-topics.sh --delete --topic orders
    goals:
      - id: no-lag
        anytime: true
        at_end: true
        when: [offset.billing.orders-0.committed >= 100, group.billing.lag == 0]
      - id: none-skipped
        anytime: true
        at_end: true
        when: [group.billing.processed >= 100, group.billing.skipped == 0]
      - id: none-repeated
        anytime: true
        at_end: true
        when: [group.billing.repeated == 0]
