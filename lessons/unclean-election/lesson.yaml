format: 1
number: 8
chapter: 2
covers: [M16, G4, E6, S8]
seed: 1
setup: |
  lab cluster --brokers 3
  kafka-topics.sh --bootstrap-server localhost:9092 --create --topic orders --replica-assignment 1:2:3 \
    --config min.insync.replicas=1 --config unclean.leader.election.enable=false
  lab consume billing --topic orders --config auto.offset.reset=earliest
  lab produce shop --topic orders --count 50
  lab wait 1s
  lab stop 2
  lab stop 3
  lab wait 2s
  lab produce shop --topic orders --count 50
  lab wait 1s

steps:
  - id: predict
    kind: predict
    settled_by: tried
    right: nobody
    choices:
      - id: complete
        when: [partition.orders-0.leader == 2, ledger.lost == 0]
      - id: stale
        when: [partition.orders-0.leader == 2]
      - id: nobody
        when: [cluster.offline == 1]

  - id: crash
    kind: act
    actions:
      - id: kill
        run: |
          lab kill 1
          lab wait 10s
      - id: start
        run: |
          lab start 2
          lab wait 3s
      - id: write
        run: |
          lab produce late --topic orders --count 10
          lab wait 3s
    goals:
      - id: swapped
        when: [broker.1.up == 0, broker.1.fenced == 1, broker.2.ready == 1, replica.orders-0.2.end == 50]
      - id: tried
        when: [broker.1.up == 0, client.late.sent >= 10]

  - id: explain
    kind: explain
    reveals: predict
    expect: [ledger.unavailable == 100, ledger.lost == 0, client.late.pending == 10]

  - id: compare-up
    kind: compare
    counter:
      from: unclean.leader.election.enable=false
      to: unclean.leader.election.enable=true
      rows:
        - {id: offline, figure: cluster.offline}
        - {id: late, figure: client.late.acked}
        - {id: unavailable, figure: ledger.unavailable}
        - {id: lost, figure: ledger.lost}
      expect: [partition.orders-0.leader == 2, cluster.unclean_elections == 1, client.late.acked == 10, ledger.lost == 50]

  - id: return
    kind: act
    actions:
      - id: start
        run: |
          lab start 1
          lab wait 6s
    goals:
      - id: restored
        when: [partition.orders-0.leader == 1, client.late.acked >= 10, partition.orders-0.isr >= 2, client.billing.read >= 110]

  - id: explain-return
    kind: explain
    expect: [ledger.lost == 0, partition.orders-0.end == 110]

  - id: explain-last-leader
    kind: explain
    expect: [cluster.unclean_elections == 1, partition.orders-0.leader == 1, ledger.lost == 0]

  - id: compare-after
    kind: compare
    counter:
      from: unclean.leader.election.enable=false
      to: unclean.leader.election.enable=true
      rows:
        - {id: confirmed, figure: ledger.acked}
        - {id: kept, figure: replica.orders-0.1.end}
        - {id: lost, figure: ledger.lost}
        - {id: read, figure: client.billing.read}
        - {id: rewound, figure: events.truncation_noticed}
      expect:
        - replica.orders-0.1.end == 60
        - ledger.lost == 50
        - client.billing.read == 110
        - events.truncation_noticed == 1

  - id: challenge
    kind: challenge
    task:
      setup: |
        lab cluster --brokers 3
        kafka-topics.sh --bootstrap-server localhost:9092 --create --topic orders --replica-assignment 1:2:3 \
          --config min.insync.replicas=1
        lab produce shop --topic orders --count 50
        lab wait 1s
        lab stop 2
        lab wait 1s
        lab produce shop --topic orders --count 30
        lab wait 1s
        lab stop 3
        lab wait 1s
        lab produce shop --topic orders --count 20
        lab wait 1s
        lab wipe 1
        lab wait 10s..15s
      starter: |
        lab start 2
        lab start 3
        lab wait 5s
        kafka-leader-election.sh --bootstrap-server localhost:9092 --election-type unclean \
          --topic orders --partition 0
      trial: |
        lab wait 5s
        lab produce late --topic orders --count 10
        lab wait 25s
      solution: |
        lab start 3
        lab wait 5s
        kafka-leader-election.sh --bootstrap-server localhost:9092 --election-type unclean \
          --topic orders --partition 0
        lab start 2
      wrong:
        # Broker 1 leads again, with nothing.
        - lab start 1; lab start 2; lab start 3
        - lab start 2; lab start 3
        # The setting does nothing until broker 2 is up, and then broker 2 wins.
        - |
          lab start 3
          lab wait 5s
          kafka-configs.sh --alter --topic orders --add-config unclean.leader.election.enable=true
          lab start 2
        - |
          lab start 3
          lab wait 5s
          kafka-leader-election.sh --election-type unclean --topic orders --partition 0
        - |
          lab start 2; lab start 3
          lab wait 5s
          kafka-topics.sh --delete --topic orders
          kafka-topics.sh --create --topic orders --replica-assignment 2:3
          lab produce shop --topic orders --count 80
      seeds: 2
    goals:
      - id: writable
        at_end: true
        anytime: true
        when: [trial.client.late.acked >= 10, partition.orders-0.isr >= 2]
      - id: least-lost
        at_end: true
        anytime: true
        when: [client.shop.sent == 100, client.shop.stored >= 80, ledger.unavailable == 0, events.topic_deleted == 0]
