format: 1
number: 1
chapter: 1
covers: [M1, M2, M23, M37, G1, G2, G17, G26, K1, K2, K3, K6, K7, K8, E11, S19]
seed: 1
setup: setup.lab

steps:
  - id: predict
    kind: predict
    settled_by: read-twice
    right: shared-kept
    choices:
      - id: unique-removed
        when: [partition.orders.created.v1-8.start > 0, console.last_read == 0]
      - id: unique-kept
        when: [partition.orders.created.v1-8.start > 0, console.last_read >= 2]
      - id: shared-removed
        when: [partition.orders.created.v1-8.end >= 1, console.last_read == 0]
      - id: shared-kept
        when:
          - partition.orders.created.v1-6.start == 0
          - partition.orders.created.v1-8.start == 0
          - console.last_read >= 2

  - id: create
    kind: act
    actions:
      - id: small
        run: |
          kafka-topics.sh --bootstrap-server localhost:9092 --create --topic order-event \
            --partitions 6 --replication-factor 3
      - id: large
        run: |
          kafka-topics.sh --bootstrap-server localhost:9092 --create --if-not-exists \
            --topic orders.created.v1 --partitions 12 --replication-factor 3 \
            --config min.insync.replicas=2 --config retention.ms=604800000 --config cleanup.policy=delete
      - id: describe
        run: |
          kafka-topics.sh --bootstrap-server localhost:9092 --describe --topic orders.created.v1
        prints: ["PartitionCount: 12", "Leader: ", "Replicas: "]
      - id: configs
        run: |
          kafka-configs.sh --bootstrap-server localhost:9092 --describe \
            --entity-type topics --entity-name orders.created.v1
        prints: [retention.ms=604800000 sensitive=false]
    goals:
      - id: small-topic
        anytime: true
        when: [topic.order-event.partitions == 6, topic.order-event.replication_factor == 3]
      - id: large-topic
        when: [topic.orders.created.v1.partitions == 12, topic.orders.created.v1.replication_factor == 3]

  - id: explain-create
    kind: explain

  - id: write
    kind: act
    actions:
      - id: first
        run: |
          printf 'order-1001|created\n' | kafka-console-producer.sh --bootstrap-server localhost:9092 \
            --topic orders.created.v1 --property parse.key=true --property key.separator='|'
      - id: second
        run: |
          printf 'key1|hello\n' | kafka-console-producer.sh --bootstrap-server localhost:9092 \
            --topic orders.created.v1 --property parse.key=true --property key.separator='|'
      - id: list
        run: |
          ls /var/lib/kafka/1
          ls /var/lib/kafka/1/orders.created.v1-6
          ls /var/lib/kafka/1/orders.created.v1-8
        prints: [orders.created.v1-6, 00000000000000000000.log]
      - id: dump
        run: |
          kafka-dump-log.sh --print-data-log --files /var/lib/kafka/1/orders.created.v1-6/00000000000000000000.log
        prints: ["payload: created"]
    goals:
      - id: first-stored
        anytime: true
        when: [partition.orders.created.v1-6.hw >= 1]
      - id: second-stored
        anytime: true
        when: [partition.orders.created.v1-8.hw >= 1]

  - id: explain-files
    kind: explain
    expect: [partition.orders.created.v1-6.segments == 1, topic.orders.created.v1.used == 2]

  - id: read
    kind: act
    actions:
      - id: once
        run: &read |
          kafka-console-consumer.sh --bootstrap-server localhost:9092 --topic orders.created.v1 \
            --from-beginning --property print.partition=true --property print.offset=true \
            --property print.key=true --property key.separator='|'
        prints: [Partition:6|Offset:0|order-1001|created, Partition:8|Offset:0|key1|hello]
      - id: again
        run: *read
    goals:
      - id: read-once
        when:
          - partition.orders.created.v1-6.hw >= 1
          - partition.orders.created.v1-8.hw >= 1
          - console.last_read == topic.orders.created.v1.records
      - id: read-twice
        when:
          - console.read > console.last_read
          - console.last_read == topic.orders.created.v1.records
          - console.read >= 4

  - id: explain
    kind: explain
    reveals: predict
    expect: [console.read == 4, topic.orders.created.v1.records == 2]

  - id: refuse
    kind: act
    actions:
      - id: duplicate
        run: |
          kafka-topics.sh --bootstrap-server localhost:9092 --create --topic orders.created.v1 --partitions 3
        prints: [already exists]
      - id: four-copies
        run: |
          kafka-topics.sh --bootstrap-server localhost:9092 --create --topic refunds \
            --partitions 1 --replication-factor 4
        prints: [replication factor of 4]
    goals:
      - id: refused
        when:
          - events.request_refused >= 2
          - topic.orders.created.v1.partitions == 12
          - topic.orders.created.v1.records >= 2

  - id: compare
    kind: compare
    counter:
      from: "--from-beginning "
      to: ""
      rows:
        - {id: stored, figure: topic.orders.created.v1.records}
        - {id: reads, figure: console.reads}
        - {id: printed, figure: console.read}
      expect:
        - topic.orders.created.v1.records == 2
        - console.reads == 2
        - console.read == 0
        - topics == 2

  - id: challenge
    kind: challenge
    task:
      setup: challenge-setup.lab
      starter: starter.lab
      solution: solution.lab
      wrong:
        - wrong-counts-from-one.lab
        - wrong-key.lab
        - wrong-reads-from-end.lab
        - wrong-only-reads.lab
        - wrong-recreates-the-topic.lab
      seeds: 2
    goals:
      - id: address
        at_end: true
        anytime: true
        when: [partition.orders.created.v1-8.end == 4]
      - id: nothing-else
        at_end: true
        anytime: true
        when:
          - partition.orders.created.v1-6.end == 1
          - topic.orders.created.v1.records == 5
          - events.topic_deleted == 0
      - id: read-all
        at_end: true
        anytime: true
        when: [console.last_read >= 2, console.last_read == topic.orders.created.v1.records]
