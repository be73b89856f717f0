format: 1
number: 4
chapter: 1
covers: [M8, G36, K4, S2, F13]
seed: 1
# One worker starts first. Six at once would race to create the offsets topic, and the refusals of
# the five that lose would meet the goal `refused`.
setup: |
  lab cluster --brokers 3 --config offsets.topic.num.partitions=1
  kafka-topics.sh --bootstrap-server localhost:9092 --create --topic orders --partitions 6
  lab consume worker-0 --topic orders --group billing --work 1s --commit after \
    --config max.poll.records=1 --config auto.offset.reset=earliest --config metadata.max.age.ms=2000
  lab wait 500ms
  lab consume worker --members 5 --topic orders --group billing --work 1s --commit after \
    --config max.poll.records=1 --config auto.offset.reset=earliest --config metadata.max.age.ms=2000
  lab wait 7s

steps:
  - id: predict
    kind: predict
    settled_by: sent-again
    right: new-only
    choices:
      - id: stays
        when: [topic.orders.used == 2, partition.orders-2.end >= 20]
      - id: with-history
        when: [partition.orders-2.stored == 0]
      - id: new-only
        when: [partition.orders-2.stored >= 15, partition.orders-8.end >= 5]

  - id: grow
    kind: act
    actions:
      - id: backlog
        run: |
          lab produce shop --topic orders --count 30 --keys ORD-123,key1
          lab wait 1s
      - id: grow
        run: |
          kafka-topics.sh --bootstrap-server localhost:9092 --alter --topic orders --partitions 12
          lab wait 6s
      - id: send
        run: |
          lab produce shop --topic orders --count 10 --keys ORD-123,key1
          lab wait 16s
    goals:
      - id: backlog
        when: [topic.orders.partitions == 6, partition.orders-0.hw >= 15, partition.orders-2.hw >= 15]
      - id: grown
        when: [topic.orders.partitions == 12]
      - id: sent-again
        when: [partition.orders-0.hw >= 20, partition.orders-8.hw >= 5, group.billing.processed < 35]
      - id: handled
        when: [group.billing.processed == ledger.acked]

  - id: explain
    kind: explain
    reveals: predict
    expect: [partition.orders-2.stored == 15, partition.orders-8.stored == 5, topic.orders.used == 3]

  - id: explain-order
    kind: explain
    expect: [group.billing.processed_out_of_order == 5, ledger.reordered == 0, events.request_refused == 0]

  - id: compare
    kind: compare
    counter:
      from: "lab wait 1s\n"
      to: "lab wait 16s\n"
      rows:
        - {id: old, figure: partition.orders-2.end}
        - {id: new, figure: partition.orders-8.end}
        - {id: processed, figure: group.billing.processed}
        - {id: early, figure: group.billing.processed_out_of_order}
      expect:
        - partition.orders-8.end == 5
        - group.billing.processed == 40
        - group.billing.processed_out_of_order == 0

  - id: further
    kind: act
    actions:
      - id: shrink
        run: kafka-topics.sh --bootstrap-server localhost:9092 --alter --topic orders --partitions 6
        prints: [would not be an increase]
      - id: eighteen
        run: |
          kafka-topics.sh --bootstrap-server localhost:9092 --alter --topic orders --partitions 18
          lab wait 500ms
          lab produce shop --topic orders --count 3 --keys ORD-123,key1,abcd
          lab wait 500ms
      - id: twenty-four
        run: |
          kafka-topics.sh --bootstrap-server localhost:9092 --alter --topic orders --partitions 24
          lab wait 500ms
          lab produce shop --topic orders --count 3 --keys ORD-123,key1,abcd
          lab wait 500ms
    goals:
      - id: refused
        anytime: true
        when: [events.request_refused >= 1, topic.orders.partitions >= 12]
      - id: at-eighteen
        when: [topic.orders.partitions == 18, partition.orders-8.hw >= 6, partition.orders-2.hw >= 16]
      - id: at-twenty-four
        when: [topic.orders.partitions == 24, partition.orders-20.hw >= 2]

  - id: explain-further
    kind: explain
    expect:
      - partition.orders-0.end == 22
      - partition.orders-2.end == 16
      - partition.orders-8.end == 6
      - partition.orders-20.end == 2

  - id: challenge
    kind: challenge
    task:
      setup: |
        lab cluster --brokers 3 --config offsets.topic.num.partitions=1
        kafka-topics.sh --bootstrap-server localhost:9092 --create --topic orders --partitions 6
        lab consume worker --members 2 --topic orders --group billing --work 500ms --commit after \
          --config max.poll.records=1 --config metadata.max.age.ms=10000
        lab wait 7s
        lab produce shop --topic orders --rate 5 --key key1 --config metadata.max.age.ms=1000
        lab wait 12s..14s
      starter: |
        kafka-topics.sh --bootstrap-server localhost:9092 --alter --topic orders --partitions 12
      trial: |
        lab wait 2s
        lab stop shop
        lab wait 30s
      solution: |
        lab stop shop
        kafka-topics.sh --bootstrap-server localhost:9092 --alter --topic orders --partitions 12
        lab wait 30s
        lab start shop
      wrong:
        # The backlog only grows while the shop writes.
        - |
          lab wait 10s
          kafka-topics.sh --alter --topic orders --partitions 12
        # The shop is back before the consumers know of partition 8.
        - |
          lab stop shop
          lab wait 25s
          kafka-topics.sh --alter --topic orders --partitions 12
          lab start shop
        # They know of it by now, but the backlog is still there.
        - |
          lab stop shop
          kafka-topics.sh --alter --topic orders --partitions 12
          lab wait 14s
          lab start shop
        # The shop never comes back.
        - |
          lab stop shop
          kafka-topics.sh --alter --topic orders --partitions 12
        - |
          lab stop shop
          kafka-topics.sh --delete --topic orders
          kafka-topics.sh --create --topic orders --partitions 12
          lab wait 25s
          lab start shop
      seeds: 2
    goals:
      - id: live
        at_end: true
        anytime: true
        when:
          - topic.orders.partitions == 12
          - events.topic_deleted == 0
          - trial.client.shop.acked >= 5
          - client.shop.acked == ledger.acked
      - id: complete
        at_end: true
        anytime: true
        when: [group.billing.processed == ledger.acked]
      - id: in-order
        at_end: true
        anytime: true
        when: [group.billing.processed_out_of_order == 0]
