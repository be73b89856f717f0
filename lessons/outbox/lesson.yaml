format: 1
number: 14
chapter: 3
covers: [M22]
seed: 1
setup: |
  lab cluster --brokers 3 --config transaction.state.log.num.partitions=1
  kafka-topics.sh --bootstrap-server localhost:9092 --create --topic orders --replica-assignment 1:2:3
  lab consume shipping --topic orders --config auto.offset.reset=earliest --config isolation.level=read_committed
  lab wait 1s

steps:
  - id: predict
    kind: predict
    settled_by: restarted
    right: row
    choices:
      - {id: neither, when: [database.shop.rows == 4, client.shop.stored == 4]}
      - {id: row, when: [database.shop.rows > client.shop.stored]}
      - {id: both, when: [database.shop.rows == client.shop.stored]}

  - id: crash
    kind: act
    actions:
      - id: start
        run: |
          lab service shop --topic orders --count 5 --rate 2 --crash-at 3 --txn
          lab wait 3s
    goals:
      - id: crashed
        when: [client.shop.up == 0, database.shop.rows >= 3, events.fault_injected >= 1]

  - id: restart
    kind: act
    actions:
      - id: restart
        run: |
          lab start shop
          lab wait 3s
    goals:
      - id: restarted
        when:
          - database.shop.rows >= 5
          - client.shop.up == 0
          - client.shipping.processed == client.shop.acked

  - id: explain
    kind: explain
    reveals: predict
    expect: [database.shop.rows == 5, client.shipping.applied == 4, ledger.lost == 0, ledger.aborted == 0]

  - id: undo
    kind: act
    actions:
      - id: abort
        run: |
          kafka-topics.sh --bootstrap-server localhost:9092 --create --topic refunds --replica-assignment 2:3:1
          lab service aborts --topic refunds --count 1 --txn --compensate --abort
          lab wait 1s
      - id: crash
        run: |
          lab service crashes --topic refunds --count 1 --txn --compensate --crash-at 1
          lab wait 1s
          lab start crashes
          lab wait 1s
    goals:
      - id: undone
        anytime: true
        when: [ledger.aborted >= 1, database.aborts.rows == 0]
      - id: not-undone
        anytime: true
        when: [client.crashes.up == 0, database.crashes.rows > client.crashes.stored]

  - id: explain-undo
    kind: explain
    expect: [database.aborts.rows == 0, database.crashes.rows == 1, client.crashes.stored == 0]

  - id: compare
    kind: compare
    counter:
      from: --crash-at 3 --txn
      to: --crash-at 3 --outbox; lab relay relay --from shop
      rows:
        - {id: rows, figure: database.shop.rows}
        - {id: events, figure: client.shop.stored}
        - {id: shipped, figure: client.shipping.applied}
      expect: [database.shop.rows == 5, client.shop.stored == 5, client.shipping.applied == 5, database.shop.outbox == 0]

  - id: relay
    kind: act
    actions:
      - id: start
        run: |
          kafka-topics.sh --bootstrap-server localhost:9092 --create --topic sales --replica-assignment 3:1:2
          lab consume points --topic sales --config auto.offset.reset=earliest
          lab service store --topic sales --count 5 --outbox
          lab relay cdc --from store --crash-at 3
          lab wait 1s
      - id: restart
        run: |
          lab start cdc
          lab wait 1s
    goals:
      - id: relay-crashed
        when: [client.cdc.up == 0, client.store.stored >= 1, database.store.outbox >= 1]
      - id: drained
        when: [database.store.outbox == 0, client.points.read == partition.sales-0.end]

  - id: compare-dedupe
    kind: compare
    counter:
      from: lab consume points
      to: lab consume points --dedupe
      rows:
        - {id: rows, figure: database.store.rows}
        - {id: events, figure: partition.sales-0.end}
        - {id: applied, figure: client.points.applied}
      expect: [database.store.rows == 5, partition.sales-0.end == 8, client.points.applied == 5]

  - id: challenge
    kind: challenge
    task:
      seeds: 2
      # Ten orders wait in the outbox. The last version of the relay is down, ready for the answer.
      setup: |
        lab cluster --brokers 3
        kafka-topics.sh --bootstrap-server localhost:9092 --create --topic orders --replica-assignment 1:2:3
        lab service shop --topic orders --count 10 --outbox
        lab relay cdc --from shop
        lab kill cdc
      starter: |
        lab relay cdc --from shop --config acks=1
        lab consume shipping --topic orders \
          --config auto.offset.reset=earliest \
          --config isolation.level=read_committed
      trial: |
        lab wait 1s
        lab hold 2 1; lab hold 3 1
        lab wait 1s
        lab service shop --topic orders --count 10 --outbox
        lab wait 500ms..2s
        lab kill 1
        lab heal
        lab wait 13s
        lab hold 2 cdc; lab hold 3 cdc
        lab service shop --topic orders --count 10 --outbox
        lab wait 500ms..1s
        lab kill cdc
        lab heal
        lab start cdc
        lab wait 4s
      solution: |
        lab relay cdc --from shop --config acks=all
        lab consume shipping --topic orders --dedupe \
          --config auto.offset.reset=earliest
      wrong:
        - |
          lab relay cdc --from shop --config acks=1
          lab consume shipping --topic orders --dedupe --config auto.offset.reset=earliest
        # Idempotence does not outlive the relay's process.
        - |
          lab relay cdc --from shop --config enable.idempotence=true
          lab consume shipping --topic orders --config auto.offset.reset=earliest --config isolation.level=read_committed
        # Fire and forget repeats nothing, and loses some.
        - |
          lab relay cdc --from shop --config acks=0
          lab consume shipping --topic orders --dedupe --config auto.offset.reset=earliest
        - lab relay cdc --from shop
        - |
          lab relay cdc --from shop
          lab consume shipping --topic orders --dedupe --config auto.offset.reset=earliest
          lab kill 1
          lab wait 12s
        # A relay under another name is never killed.
        - |
          lab relay other --from shop
          lab consume shipping --topic orders --config auto.offset.reset=earliest
        - kafka-topics.sh --delete --topic orders
    goals:
      - id: at-risk
        when: [trial.events.fault_injected == 1, broker.1.up == 0, replica.orders-0.1.end > replica.orders-0.2.end]
      - id: relay-killed
        when: [trial.events.fault_injected == 2, client.cdc.up == 0]
      - id: published
        anytime: true
        at_end: true
        when: [database.shop.rows >= 30, client.shop.stored == database.shop.rows, database.shop.outbox == 0]
      - id: shipped
        anytime: true
        at_end: true
        when:
          - client.shipping.processed == database.shop.rows
          - client.shipping.applied == database.shop.rows
