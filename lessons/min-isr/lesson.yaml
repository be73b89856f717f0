format: 1
number: 7
chapter: 2
covers: [M14, M18, G3, G13, G14, E1, E5, S5, S18, F9]
seed: 1
setup: |
  lab cluster --brokers 3
  kafka-topics.sh --bootstrap-server localhost:9092 --create --topic orders --replica-assignment 1:2 \
    --config min.insync.replicas=2
  lab consume billing --topic orders --config auto.offset.reset=earliest
  lab wait 1s

steps:
  - id: predict
    kind: predict
    settled_by: gave-up
    right: hidden
    choices:
      - id: both-work
        when: [client.careful.acked > 0]
      - id: both-fail
        when: [client.hasty.acked == 0]
      - id: visible
        when: [client.billing.read > 0]
      - id: hidden
        when: [client.billing.read == 0]

  - id: write
    kind: act
    actions:
      - id: stop
        run: |
          lab stop 2
          lab wait 2s
      - id: hasty
        run: |
          lab produce hasty --topic orders --count 5 --config acks=1
          lab wait 1s
      - id: careful
        run: |
          lab produce careful --topic orders --count 5 --config acks=all \
            --config delivery.timeout.ms=10000 --config request.timeout.ms=5000
          lab wait 11s
    goals:
      - id: stopped
        when: [broker.2.up == 0, partition.orders-0.isr == 1]
      - id: gave-up
        when: [broker.2.up == 0, client.hasty.sent >= 5, client.careful.sent >= 5, ledger.pending == 0]

  - id: explain
    kind: explain
    reveals: predict
    expect: [client.careful.acked == 0, client.careful.stored == 0, events.batch_retried > 5, events.write_refused >= 1]

  - id: explain-hidden
    kind: explain
    expect: [client.hasty.acked == 5, partition.orders-0.end == 5, partition.orders-0.hw == 0]

  - id: compare
    kind: compare
    counter:
      from: --replica-assignment 1:2
      to: --replica-assignment 1:2:3
      rows:
        - {id: isr, figure: partition.orders-0.isr}
        - {id: careful, figure: client.careful.acked}
        - {id: hasty, figure: client.hasty.acked}
        - {id: read, figure: client.billing.read}
      expect: [partition.orders-0.isr == 2, ledger.acked == 10, client.billing.read == 10]

  - id: return
    kind: act
    actions:
      - id: start
        run: |
          lab start 2
          lab wait 4s
    goals:
      - id: visible
        when: [partition.orders-0.isr == 2, client.billing.read >= 5]

  - id: grid
    kind: act
    actions:
      - id: create
        run: |
          kafka-topics.sh --create --topic r2-min1 --replica-assignment 1:2 --config min.insync.replicas=1
          kafka-topics.sh --create --topic r3-min2 --replica-assignment 1:2:3 --config min.insync.replicas=2
          kafka-topics.sh --create --topic r3-min3 --replica-assignment 1:2:3 --config min.insync.replicas=3
          kafka-topics.sh --create --topic r1-min2 --replica-assignment 1 --config min.insync.replicas=2
      - id: one
        run: |
          lab stop 2
          lab wait 2s
          lab produce r2-min1 --topic r2-min1 --count 1 --config retries=0
          lab produce r3-min2 --topic r3-min2 --count 1 --config retries=0
          lab produce r3-min3 --topic r3-min3 --count 1 --config retries=0
          lab produce r1-min2 --topic r1-min2 --count 1 --config retries=0
          lab wait 1s
      - id: two
        run: |
          lab stop 3
          lab wait 2s
          lab produce r2-min1 --topic r2-min1 --count 1 --config retries=0
          lab produce r3-min2 --topic r3-min2 --count 1 --config retries=0
          lab produce r3-min3 --topic r3-min3 --count 1 --config retries=0
          lab produce r1-min2 --topic r1-min2 --count 1 --config retries=0
          lab wait 1s
    goals:
      - id: one-down
        when:
          - partition.r3-min2-0.isr == 2
          - client.r2-min1.acked >= 1
          - client.r3-min2.acked >= 1
          - client.r3-min3.failed >= 1
          - client.r1-min2.acked >= 1
      - id: two-down
        when:
          - partition.r3-min2-0.isr == 1
          - client.r2-min1.acked >= 2
          - client.r3-min2.failed >= 1
          - client.r3-min3.failed >= 2
          - client.r1-min2.acked >= 2

  - id: explain-grid
    kind: explain
    expect:
      - client.r2-min1.acked == 2
      - client.r3-min2.acked == 1
      - client.r3-min3.failed == 2
      - client.r1-min2.acked == 2
      - client.billing.read == 5

  - id: challenge
    kind: challenge
    task:
      setup: lab cluster --brokers 4
      starter: |
        kafka-topics.sh --bootstrap-server localhost:9092 --create --topic payments \
          --replication-factor 3 --config min.insync.replicas=2
      # Every replica is in one of the two pairs, so no placement of three replicas dodges both.
      trial: |
        lab stop 1; lab wait 1s; lab stop 2
        lab wait 1s..2s
        lab produce first --topic payments --count 5 --config retries=0
        lab wait 1s
        lab start 1; lab start 2
        lab wait 5s
        lab stop 3; lab wait 1s; lab stop 4
        lab wait 1s..2s
        lab produce second --topic payments --count 5 --config retries=0
        lab wait 1s
        lab stop 2
        lab wait 1s
        lab produce alone --topic payments --count 5 --config retries=0
        lab wait 1s
      solution: |
        kafka-topics.sh --bootstrap-server localhost:9092 --create --topic payments \
          --replication-factor 4 --config min.insync.replicas=2
      wrong:
        - kafka-topics.sh --create --topic payments --replica-assignment 1:2:3 --config min.insync.replicas=1
        - kafka-topics.sh --create --topic payments --replica-assignment 2:3:4 --config min.insync.replicas=1
        - kafka-topics.sh --create --topic payments --replication-factor 4 --config min.insync.replicas=3
        - kafka-topics.sh --create --topic payments --replication-factor 4 --config min.insync.replicas=1
        - kafka-topics.sh --create --topic payments --replica-assignment 3:4 --config min.insync.replicas=2
      seeds: 2
    goals:
      - id: first-pair
        at_end: true
        anytime: true
        when: [trial.client.first.acked >= 5]
      - id: second-pair
        at_end: true
        anytime: true
        when: [trial.client.second.acked >= 5]
      - id: never-alone
        at_end: true
        anytime: true
        when: [partition.payments-0.leader == 1, client.alone.failed >= 5, client.alone.acked == 0, ledger.lost == 0]
