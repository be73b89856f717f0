format: 1
number: 10
chapter: 2
covers: [M15, G37]
seed: 1
setup: |
  lab cluster --brokers 3 --config eligible.leader.replicas.version=0 \
    --config broker.session.timeout.ms=3000 --config broker.heartbeat.interval.ms=500
  kafka-topics.sh --bootstrap-server localhost:9092 --create --topic orders --replica-assignment 1:2:3 \
    --config min.insync.replicas=2 --config unclean.leader.election.enable=false
  lab wait 1s

steps:
  - id: predict
    kind: predict
    settled_by: rejoined
    right: lost
    choices:
      - id: safe
        when: [ledger.lost == 0, ledger.unavailable == 0]
      - id: offline
        when: [ledger.unavailable > 0]
      - id: lost
        when: [ledger.lost > 0]

  - id: shrink
    kind: act
    actions:
      - id: write
        run: |
          lab produce shop --topic orders --count 100 --config acks=all
          lab wait 1s
      - id: three
        run: |
          lab isolate 3
          lab wait 4s
      - id: two
        run: |
          lab isolate 2
          lab wait 4s
      - id: cut
        run: lab powercut 1
    goals:
      - id: copied
        when: [ledger.acked >= 100, replica.orders-0.2.end >= 100, replica.orders-0.3.end >= 100]
      - id: alone
        when: [partition.orders-0.isr == 1, partition.orders-0.leader == 1]
      - id: cut
        when: [broker.1.up == 0, replica.orders-0.1.end < ledger.acked, replica.orders-0.2.end >= 100]

  - id: recover
    kind: act
    actions:
      - id: start
        run: |
          lab start 1
          lab wait 5s
      - id: heal
        run: |
          lab heal
          lab wait 6s
    goals:
      - id: back
        when: [broker.1.ready == 1]
      - id: rejoined
        when: [partition.orders-0.isr == 3]

  - id: explain
    kind: explain
    reveals: predict
    expect:
      - ledger.lost == 100
      - cluster.unclean_elections == 0
      - partition.orders-0.leader == 1
      - replica.orders-0.2.end == 0
      - replica.orders-0.3.end == 0

  - id: explain-elr
    kind: explain

  - id: compare
    kind: compare
    counter:
      from: eligible.leader.replicas.version=0
      to: eligible.leader.replicas.version=1
      rows:
        - {id: leader, figure: partition.orders-0.leader}
        - {id: first, figure: replica.orders-0.1.end}
        - {id: second, figure: replica.orders-0.2.end}
        - {id: unclean, figure: cluster.unclean_elections}
        - {id: lost, figure: ledger.lost}
      expect:
        - partition.orders-0.leader == 2
        - replica.orders-0.1.end == 100
        - cluster.unclean_elections == 0
        - ledger.lost == 0

  - id: challenge
    kind: challenge
    task:
      setup: |
        lab cluster --brokers 4 --config broker.session.timeout.ms=3000 --config broker.heartbeat.interval.ms=500
      starter: |
        kafka-topics.sh --bootstrap-server localhost:9092 --create --topic payments \
          --replica-assignment 1:2:3:4 --config min.insync.replicas=2
      trial: |
        lab disk 1 --latency 30ms; lab disk 2 --latency 30ms; lab disk 3 --latency 30ms; lab disk 4 --latency 30ms
        lab wait 1s
        lab isolate 4
        lab wait 4s
        lab produce shop --topic payments --count 20 --rate 20 --config retries=0
        lab wait 2s
        lab isolate 3
        lab wait 4s..5s
        lab isolate 2
        lab wait 4s..5s
        lab powercut 1; lab powercut 2
        lab start 1; lab start 2
        lab wait 4s
        lab heal
        lab wait 6s
      solution: |
        kafka-topics.sh --bootstrap-server localhost:9092 --create --topic payments \
          --replica-assignment 1:2:3:4 --config min.insync.replicas=3
      wrong:
        - kafka-topics.sh --create --topic payments --replica-assignment 1:2:3:4 --config min.insync.replicas=4
        - kafka-topics.sh --create --topic payments --replica-assignment 1:2:3:4 --config flush.messages=1
        - kafka-topics.sh --create --topic payments --replica-assignment 4:3:2:1
        - kafka-topics.sh --create --topic payments --replica-assignment 1:2:3:4 --config unclean.leader.election.enable=true
        # Keeps the replicas away from the power cut.
        - kafka-topics.sh --create --topic payments --replica-assignment 3:4 --config min.insync.replicas=1
      seeds: 2
    goals:
      - id: available
        at_end: true
        anytime: true
        when: [topic.payments.replication_factor == 4, trial.client.shop.acked >= 20]
      - id: quick
        at_end: true
        anytime: true
        when: [trial.client.shop.acked >= 20, client.shop.latency_mean_ms <= 15]
      - id: whole
        at_end: true
        anytime: true
        when: [partition.payments-0.hw >= 20, ledger.lost == 0, ledger.unavailable == 0]
