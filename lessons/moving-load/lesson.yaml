format: 1
number: 23
chapter: 6
covers: [M9, M10, M11, G30, K10, K11, S3, S20]
seed: 1
setup: |
  lab cluster --config replica.fetch.max.bytes=4000 --config auto.leader.rebalance.enable=false
  kafka-topics.sh --bootstrap-server localhost:9092 --create --topic orders --replica-assignment 1:2:3,2:3:1,3:1:2
  kafka-topics.sh --bootstrap-server localhost:9092 --create --topic history --replica-assignment 1 --config min.insync.replicas=1
  lab produce archive --topic history --count 100 --size 3000 --config batch.size=3500
  lab wait 1s
  lab stop 1
  lab wait 2s
  lab start 1
  lab wait 3s
  lab link 1 --speed 50KB
  lab produce checkout --topic orders --partition 0 --rate 5 --size 3000 --config batch.size=3500
  lab wait 2s

steps:
  - id: predict
    kind: predict
    settled_by: copied
    right: everyone
    choices:
      - id: nobody
        when: [client.checkout.latency_max_ms < 1000, replica.history-0.2.bytes == 0]
      - id: own
        when: [client.checkout.latency_max_ms < 1000]
      - id: everyone
        when: [client.checkout.latency_max_ms >= 1000]

  - id: elect
    kind: act
    actions:
      - id: describe
        run: kafka-topics.sh --bootstrap-server localhost:9092 --describe --topic orders
        prints: ["Leader: 2\tReplicas: 1,2,3"]
      - id: elect
        run: |
          kafka-leader-election.sh --bootstrap-server localhost:9092 --election-type preferred --all-topic-partitions
          lab wait 3s
    goals:
      - id: elected
        when: [partition.orders-0.leader == 1, partition.orders-0.epoch >= 2, partition.orders-0.isr == 3]

  - id: explain-elect
    kind: explain
    expect: [client.checkout.latency_max_ms < 1000, events.reassignment_started == 0]

  - id: move
    kind: act
    actions:
      - id: generate
        run: |
          echo '{"version":1,"topics":[{"topic":"history"}]}' > topics.json
          kafka-reassign-partitions.sh --bootstrap-server localhost:9092 --generate --topics-to-move-json-file topics.json --broker-list 1,2,3
      - id: execute
        run: |
          echo '{"version":1,"partitions":[{"topic":"history","partition":0,"replicas":[1,2,3]}]}' > plan.json
          kafka-reassign-partitions.sh --bootstrap-server localhost:9092 --execute --reassignment-json-file plan.json
          lab wait 32s
    goals:
      - id: started
        when: [partition.history-0.replicas == 3]
      - id: copied
        when: [partition.history-0.isr == 3]

  - id: explain
    kind: explain
    reveals: predict

  - id: compare
    kind: compare
    counter:
      from: --execute
      to: --execute --throttle 15000
      rows:
        - {id: slowest, figure: client.checkout.latency_max_ms}
        - {id: copied, figure: replica.history-0.3.end}
        - {id: isr, figure: partition.history-0.isr}
        - {id: throttled, figure: broker.1.throttled}
      expect: [client.checkout.latency_max_ms < 1000, replica.history-0.3.end > 60, replica.history-0.3.end < 100, broker.1.throttled == 1]

  - id: verify
    kind: act
    actions:
      - id: shrink
        run: |
          echo '{"version":1,"partitions":[{"topic":"history","partition":0,"replicas":[2,3]}]}' > plan.json
          kafka-reassign-partitions.sh --bootstrap-server localhost:9092 --execute --throttle 15000 --reassignment-json-file plan.json
          lab wait 3s
      - id: look
        run: kafka-configs.sh --bootstrap-server localhost:9092 --describe --entity-type brokers --entity-name 2
        prints: [leader.replication.throttled.rate=15000]
      - id: verify
        run: |
          kafka-reassign-partitions.sh --bootstrap-server localhost:9092 --verify --reassignment-json-file plan.json
          lab wait 1s
    goals:
      - id: left
        when: [partition.history-0.replicas == 2, broker.2.throttled == 1]
      - id: cleared
        when: [broker.1.throttled == 0, broker.2.throttled == 0, broker.3.throttled == 0]

  - id: challenge
    kind: challenge
    task:
      setup: |
        lab cluster --config replica.fetch.max.bytes=20000
        kafka-topics.sh --create --topic payments --replica-assignment 1:2
        kafka-topics.sh --create --topic audit --replica-assignment 1 --config min.insync.replicas=1
        lab produce earlier --topic audit --count 200 --size 6000 --config batch.size=6500
        lab wait 1s
        lab link 1 --speed 100KB
        lab produce till --topic payments --rate 10 --size 6000 --config batch.size=6500
        lab produce auditor --topic audit --rate 2 --size 5000 --config batch.size=6500
        lab wait 500ms..1500ms
      starter: |
        echo '{"version":1,"partitions":[{"topic":"audit","partition":0,"replicas":[3]}]}' > plan.json
        kafka-reassign-partitions.sh --execute --reassignment-json-file plan.json --throttle 15000
        lab wait 70s
      trial: lab wait 2s
      solution: |
        echo '{"version":1,"partitions":[{"topic":"audit","partition":0,"replicas":[3]}]}' > plan.json
        kafka-reassign-partitions.sh --execute --reassignment-json-file plan.json --throttle 33000
        lab wait 70s
        kafka-reassign-partitions.sh --verify --reassignment-json-file plan.json
      wrong:
        - |
          echo '{"version":1,"partitions":[{"topic":"audit","partition":0,"replicas":[3]}]}' > plan.json
          kafka-reassign-partitions.sh --execute --reassignment-json-file plan.json
          lab wait 40s
        - |
          echo '{"version":1,"partitions":[{"topic":"audit","partition":0,"replicas":[3]}]}' > plan.json
          kafka-reassign-partitions.sh --execute --reassignment-json-file plan.json --throttle 33000
          lab wait 60s
        - |
          lab stop till
          echo '{"version":1,"partitions":[{"topic":"audit","partition":0,"replicas":[3]}]}' > plan.json
          kafka-reassign-partitions.sh --execute --reassignment-json-file plan.json
          lab wait 20s
        - |
          lab link 1 --speed 0
          echo '{"version":1,"partitions":[{"topic":"audit","partition":0,"replicas":[3]}]}' > plan.json
          kafka-reassign-partitions.sh --execute --reassignment-json-file plan.json
        - |
          kafka-topics.sh --delete --topic audit
          kafka-topics.sh --create --topic audit --replica-assignment 3
      seeds: 2
    goals:
      - id: moved
        anytime: true
        when:
          - partition.audit-0.replicas == 1
          - partition.audit-0.leader == 3
          - partition.audit-0.stored >= 200
          - events.topic_deleted == 0
          - cluster.ms <= 73000
      - id: quick
        anytime: true
        at_end: true
        when: [client.till.latency_max_ms < 1000, trial.client.till.acked >= 15, events.fault_injected == 0, events.speed_set == 1, ledger.lost == 0]
      - id: tidy
        anytime: true
        at_end: true
        when: [broker.1.throttled == 0, broker.2.throttled == 0, broker.3.throttled == 0]
