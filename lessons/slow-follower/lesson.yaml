format: 1
number: 6
chapter: 2
covers: [M12, G29, K5, S12]
seed: 1
setup: |
  lab cluster --brokers 3 --config replica.lag.time.max.ms=10000
  kafka-topics.sh --bootstrap-server localhost:9092 --create --topic orders --replica-assignment 1:2:3
  lab wait 1s
  lab delay 1 2 5ms
  lab delay 1 3 200ms

steps:
  - id: predict
    kind: predict
    settled_by: three
    right: same
    choices:
      - id: rising
        when: [client.min1.latency_mean_ms < 200, client.min2.latency_mean_ms < 200, client.min3.latency_mean_ms >= 200]
      - id: quick
        when: [client.min3.latency_mean_ms < 200]
      - id: same
        when: [client.min1.latency_mean_ms >= 200, client.min2.latency_mean_ms >= 200, client.min3.latency_mean_ms >= 200]

  - id: measure
    kind: act
    actions:
      - id: one
        run: |
          kafka-configs.sh --bootstrap-server localhost:9092 --alter --entity-type topics \
            --entity-name orders --add-config min.insync.replicas=1
          lab produce min1 --topic orders --count 40 --rate 12 --config acks=all
          lab wait 4s
      - id: two
        run: |
          kafka-configs.sh --bootstrap-server localhost:9092 --alter --entity-type topics \
            --entity-name orders --add-config min.insync.replicas=2
          lab produce min2 --topic orders --count 40 --rate 12 --config acks=all
          lab wait 4s
      - id: three
        run: |
          kafka-configs.sh --bootstrap-server localhost:9092 --alter --entity-type topics \
            --entity-name orders --add-config min.insync.replicas=3
          lab produce min3 --topic orders --count 40 --rate 12 --config acks=all
          lab wait 4s
    goals:
      - id: one
        when: [client.min1.acked >= 40, partition.orders-0.isr == 3]
      - id: two
        when: [client.min2.acked >= 40, partition.orders-0.isr == 3]
      - id: three
        when: [client.min3.acked >= 40, partition.orders-0.isr == 3]

  - id: explain
    kind: explain
    reveals: predict
    expect:
      - client.min1.latency_mean_ms > 270
      - client.min1.latency_mean_ms < 350
      - client.min2.latency_mean_ms > 270
      - client.min2.latency_mean_ms < 350
      - client.min3.latency_mean_ms > 270
      - client.min3.latency_mean_ms < 350

  - id: stall
    kind: act
    actions:
      - id: back
        run: |
          kafka-configs.sh --bootstrap-server localhost:9092 --alter --entity-type topics \
            --entity-name orders --add-config min.insync.replicas=2
      - id: stall
        run: |
          lab hold 3 1 --api replica_fetch --only requests
          lab produce shop --topic orders --count 36 --rate 2 --config acks=all
          lab wait 18s
    goals:
      - id: dropped
        when: [events.follower_lagging >= 1, replica.orders-0.3.in_isr == 0, broker.3.up == 1]
      - id: flowing
        when: [client.shop.acked >= 36, partition.orders-0.isr == 2]

  - id: explain-stall
    kind: explain
    expect:
      - client.shop.latency_max_ms >= 9000
      - client.shop.latency_max_ms <= 15100
      - client.shop.latency_last_ms < 30
      - events.broker_fenced == 0

  - id: compare
    kind: compare
    counter:
      from: acks=all
      to: acks=1
      rows:
        - {id: far, figure: client.min2.latency_mean_ms}
        - {id: stalled, figure: client.shop.latency_max_ms}
        - {id: after, figure: client.shop.latency_last_ms}
      expect: [client.min2.latency_max_ms < 20, client.shop.latency_max_ms < 20, client.shop.acked == 36]

  - id: challenge
    kind: challenge
    task:
      setup: lab cluster --brokers 4
      starter: |
        kafka-topics.sh --bootstrap-server localhost:9092 --create --topic payments \
          --replica-assignment 1:2:3 --config min.insync.replicas=2
      # Whatever the answer did, all four brokers are up, and broker 3 is far from the others.
      trial: |
        lab heal
        lab start 1; lab start 2; lab start 3; lab start 4
        lab wait 5s
        lab delay 1 3 200ms; lab delay 2 3 200ms; lab delay 4 3 200ms
        lab produce normal --topic payments --count 10 --rate 10
        lab wait 2s..3s
        lab stop 1
        lab wait 2s
        lab produce one-down --topic payments --count 10
        lab wait 2s
        lab stop 2; lab stop 3
        lab wait 3s
        lab produce alone --topic payments --count 1
        lab wait 1s
      solution: |
        kafka-topics.sh --bootstrap-server localhost:9092 --create --topic payments \
          --replica-assignment 1:2:4 --config min.insync.replicas=2
      wrong:
        - kafka-topics.sh --create --topic payments --replica-assignment 1:2:3 --config min.insync.replicas=1
        # Two quick followers do not excuse the slow one.
        - kafka-topics.sh --create --topic payments --replica-assignment 1:2:4:3 --config min.insync.replicas=2
        - kafka-topics.sh --create --topic payments --replica-assignment 3:1:2 --config min.insync.replicas=2
        - kafka-topics.sh --create --topic payments --replica-assignment 1:2 --config min.insync.replicas=2
        - kafka-topics.sh --create --topic payments --replica-assignment 1:2:4 --config min.insync.replicas=1
        - kafka-topics.sh --create --topic payments --replica-assignment 1:2:4 --config min.insync.replicas=3
        - |
          kafka-topics.sh --create --topic payments --replica-assignment 1:2:3
          lab stop 3
          lab wait 2s
      seeds: 2
    goals:
      - id: quick
        at_end: true
        anytime: true
        when: [trial.client.normal.acked >= 10, client.normal.latency_max_ms < 50]
      - id: survives
        at_end: true
        anytime: true
        when: [topic.payments.replication_factor >= 3, trial.client.one-down.acked >= 10]
      - id: never-alone
        at_end: true
        anytime: true
        when: [client.normal.acked >= 10, client.alone.acked == 0]
