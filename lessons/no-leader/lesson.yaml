format: 1
number: 24
chapter: 6
covers: [M36, E2, E9, E12, S13]
seed: 1
setup: |
  lab cluster --config eligible.leader.replicas.version=0 --config log.retention.check.interval.ms=1000
  kafka-topics.sh --bootstrap-server localhost:9092 --create --topic orders --replica-assignment 1:2:3 --config min.insync.replicas=1 --config segment.ms=5000
  lab disk 1 --size 110KB; lab disk 2 --size 500KB; lab disk 3 --size 500KB
  lab produce shop --topic orders --rate 5 --count 160 --size 1000
  lab wait 8s
  lab stop 2; lab stop 3
  lab wait 21s
  lab start 2; lab start 3
  lab wait 3s

steps:
  - id: predict
    kind: predict
    settled_by: restored
    right: restart
    choices:
      - id: room
        when: [events.process_halted == 0]
      - id: preferred
        when: [broker.1.up == 1, partition.orders-0.leader == -1]
      - id: unclean
        when: [cluster.unclean_elections > 0, ledger.lost == 0]
      - id: restart
        when: [broker.1.up == 1, cluster.unclean_elections == 0]

  - id: look
    kind: act
    actions:
      - id: describe
        run: kafka-topics.sh --bootstrap-server localhost:9092 --describe --unavailable-partitions
        prints: ["Leader: none\tReplicas: 1,2,3\tIsr: 1\t"]
      - id: elect
        run: kafka-leader-election.sh --bootstrap-server localhost:9092 --election-type preferred --topic orders --partition 0
        prints: [The preferred leader was not available.]
      - id: machines
        run: ps; df
        prints: [halted, 100%]
      - id: logs
        run: |
          logs controller | grep -E 'isr_changed|leader_lost'
          logs 1 | tail -3
        prints: [leader_lost, KAFKA_STORAGE_ERROR]
    goals:
      - id: refused
        when: [events.request_refused >= 1, partition.orders-0.leader == -1]

  - id: explain-cause
    kind: explain
    expect: [replica.orders-0.1.end > replica.orders-0.2.end, client.shop.acked > replica.orders-0.2.end]

  - id: repair
    kind: act
    actions:
      - id: space
        run: |
          lab disk 1 --size 500KB
          lab wait 5s
      - id: start
        run: |
          lab start 1
          lab wait 10s
    goals:
      - id: room
        when: [broker.1.disk_free >= 1000]
      - id: restored
        when: [partition.orders-0.isr == 3, broker.1.up == 1, ledger.acked >= 100, ledger.pending == 0, ledger.lost == 0, cluster.unclean_elections == 0]

  - id: explain
    kind: explain
    reveals: predict

  - id: compare-unclean
    kind: compare
    counter:
      from: --election-type preferred
      to: --election-type unclean
      rows: &rows
        - {id: offline, figure: events.leader_lost}
        - {id: slowest, figure: client.shop.latency_max_ms}
        - {id: confirmed, figure: ledger.acked}
        - {id: lost, figure: ledger.lost}
      expect: [ledger.lost > 30, cluster.unclean_elections == 1, partition.orders-0.isr == 3]

  - id: compare
    kind: compare
    counter:
      from: lab stop 2; lab stop 3
      to: lab expect partition.orders-0.isr == 3
      rows: *rows
      expect: [events.disk_failed >= 1, events.leader_lost == 0, ledger.lost == 0, client.shop.latency_max_ms < 12000]

  - id: prevent
    kind: act
    actions:
      - id: retention
        run: |
          kafka-configs.sh --bootstrap-server localhost:9092 --alter --entity-type topics --entity-name orders --add-config retention.ms=30000
          lab wait 25s
          df
    goals:
      - id: bounded
        when: [replica.orders-0.1.start > 0, ledger.lost == 0]

  - id: challenge
    kind: challenge
    task:
      setup: |
        lab cluster --config eligible.leader.replicas.version=0 --config min.insync.replicas=1
        kafka-topics.sh --create --topic invoices --replica-assignment 1:2
        kafka-topics.sh --create --topic views --replica-assignment 3:2
        lab produce billing --topic invoices --count 20 --size 1000
        lab produce web --topic views --count 50
        lab wait 1s
        lab stop 2
        lab wait 2s
        lab disk 1 --free 15KB
        lab produce web --topic views --count 10
        lab produce billing --topic invoices --count 40 --rate 10 --size 1000
        lab wait 3s..5s
        lab wipe 3
        lab wait 10s
        lab start 2
        lab wait 2s
      starter: |
        kafka-topics.sh --describe
        ps
        df
      trial: |
        lab produce more --topic invoices --count 10 --size 1000
        lab produce web --topic views --count 5
        lab wait 15s
      solution: |
        kafka-leader-election.sh --election-type unclean --topic views --partition 0
        lab start 3
        lab disk 1 --free 1MB
        lab start 1
      wrong:
        - |
          lab disk 1 --free 1MB
          lab start 1
          lab start 3
        - |
          kafka-leader-election.sh --election-type unclean --all-topic-partitions
          lab disk 1 --free 1MB
          lab start 1
          lab start 3
        - |
          kafka-leader-election.sh --election-type unclean --topic views --partition 0
          lab start 1
          lab start 3
        - |
          kafka-topics.sh --delete --topic views
          lab disk 1 --free 1MB
          lab start 1
          lab start 3
          lab wait 2s
          kafka-topics.sh --create --topic views --replica-assignment 3:2
          lab produce filler --topic views --count 60
      seeds: 2
    goals:
      - id: serving
        at_end: true
        anytime: true
        when: [partition.invoices-0.isr >= 2, partition.views-0.isr >= 2, cluster.offline == 0, client.more.acked >= 10, trial.client.web.acked >= 5]
      - id: invoices
        at_end: true
        anytime: true
        when: [partition.invoices-0.hw >= 50, client.billing.lost == 0, events.topic_deleted == 0]
      - id: views
        at_end: true
        anytime: true
        when: [partition.views-0.hw >= 55, client.web.lost <= 10, events.topic_deleted == 0]
