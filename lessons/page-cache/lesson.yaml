format: 1
number: 9
chapter: 2
covers: [M17, G5, G6, S6]
seed: 1
setup: |
  lab cluster --brokers 3
  kafka-topics.sh --bootstrap-server localhost:9092 --create --topic orders --replica-assignment 1:2:3 \
    --config min.insync.replicas=2
  lab wait 1s

steps:
  - id: predict
    kind: predict
    settled_by: powered
    right: power
    choices:
      - id: neither
        when: [ledger.lost == 0]
      - id: power
        when: [client.before-kill.lost == 0]
      - id: both
        when: [client.before-kill.lost > 0]

  - id: kill
    kind: act
    actions:
      - id: write
        run: |
          lab produce before-kill --topic orders --count 100 --rate 50 --config acks=all
          lab wait 3s
      - id: kill
        run: lab kill 1; lab kill 2; lab kill 3
      - id: start
        run: |
          lab start 1; lab start 2; lab start 3
          lab wait 15s
    goals:
      - id: killed
        when: [client.before-kill.acked >= 100, broker.1.up == 0, broker.2.up == 0, broker.3.up == 0]
      - id: restarted
        when: [broker.1.ready == 1, broker.2.ready == 1, broker.3.ready == 1, partition.orders-0.isr == 3, ledger.unavailable == 0]

  - id: cut
    kind: act
    actions:
      - id: write
        run: |
          lab produce before-cut --topic orders --count 100 --rate 50 --config acks=all
          lab wait 3s
      - id: cut
        run: lab powercut 1; lab powercut 2; lab powercut 3
      - id: start
        run: |
          lab start 1; lab start 2; lab start 3
          lab wait 15s
    goals:
      - id: cut
        when:
          - client.before-cut.acked >= 100
          - broker.1.up == 0
          - broker.2.up == 0
          - broker.3.up == 0
          - replica.orders-0.1.end < ledger.acked
      - id: powered
        when: [broker.1.ready == 1, broker.2.ready == 1, broker.3.ready == 1, partition.orders-0.isr == 3, ledger.unavailable == 0]

  - id: explain
    kind: explain
    reveals: predict
    expect: [client.before-kill.lost == 0, client.before-cut.lost == 100]

  - id: explain-survivors
    kind: explain
    expect: [partition.orders-0.end == 100, replica.orders-0.1.synced == 100]

  - id: explain-elections
    kind: explain
    expect: [cluster.unclean_elections == 2]

  - id: compare
    kind: compare
    counter:
      from: --config min.insync.replicas=2
      to: --config min.insync.replicas=2 --config flush.messages=1
      rows:
        - {id: confirmed, figure: ledger.acked}
        - {id: lost, figure: ledger.lost}
        - {id: latency, figure: client.before-cut.latency_mean_ms}
      expect: [ledger.acked == 200, ledger.lost == 0, ledger.unavailable == 0, client.before-cut.latency_mean_ms >= 10]

  - id: recipe
    kind: act
    actions:
      - id: write
        run: |
          kafka-topics.sh --bootstrap-server localhost:9092 --create --topic single --replica-assignment 1 \
            --config flush.messages=10000 --config flush.ms=2000
          lab produce recipe --topic single --count 100
          lab wait 3s
      - id: cut
        run: |
          lab powercut 1
          lab start 1
          lab wait 12s
    goals:
      - id: recipe-failed
        when: [client.recipe.acked >= 100, broker.1.ready == 1, partition.single-0.leader == 1, client.recipe.lost >= 1]

  - id: explain-recipe
    kind: explain
    expect: [client.recipe.lost == 100]

  - id: challenge
    kind: challenge
    task:
      setup: |
        lab cluster --brokers 1
        lab disk 1 --latency 30ms
      starter: |
        kafka-topics.sh --bootstrap-server localhost:9092 --create --topic sales --config flush.ms=1000
        kafka-topics.sh --bootstrap-server localhost:9092 --create --topic sensors --config flush.ms=1000
      # With 51 readings, any flush.messages that can leave more than 50 unsynced loses them all.
      trial: |
        lab disk 1 --latency 30ms
        lab wait 1s
        lab produce till --topic sales --count 23 --rate 10
        lab produce meter --topic sensors --count 51 --rate 20
        lab wait 3s..4s
        lab powercut 1
        lab start 1
        lab wait 12s
      solution: |
        kafka-topics.sh --bootstrap-server localhost:9092 --create --topic sales --config flush.messages=1
        kafka-topics.sh --bootstrap-server localhost:9092 --create --topic sensors --config flush.messages=40
      wrong:
        - |
          kafka-topics.sh --create --topic sales --config flush.messages=1
          kafka-topics.sh --create --topic sensors --config flush.messages=1
        - |
          kafka-topics.sh --create --topic sales --config flush.messages=1
          kafka-topics.sh --create --topic sensors --config flush.ms=1000
        - |
          kafka-topics.sh --create --topic sales --config flush.messages=1
          kafka-topics.sh --create --topic sensors --config flush.messages=100
        - |
          kafka-topics.sh --create --topic sales --config flush.messages=10
          kafka-topics.sh --create --topic sensors --config flush.messages=10
        - |
          lab disk 1 --latency 0s
          kafka-topics.sh --create --topic sales --config flush.messages=1
          kafka-topics.sh --create --topic sensors --config flush.messages=1
        # Nothing is lost if nothing is confirmed.
        - lab stop 1
      seeds: 2
    goals:
      - id: sales-safe
        at_end: true
        anytime: true
        when: [trial.client.till.acked >= 23, client.till.lost == 0, partition.sales-0.hw >= 23]
      - id: sensors-bounded
        at_end: true
        anytime: true
        when: [trial.client.meter.acked >= 51, client.meter.lost <= 50, partition.sensors-0.hw >= 1]
      - id: sensors-quick
        at_end: true
        anytime: true
        when: [trial.client.meter.acked >= 51, client.meter.latency_mean_ms <= 15]
