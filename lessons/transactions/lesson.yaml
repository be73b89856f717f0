format: 1
number: 13
chapter: 3
covers: [M21, G16, G25, E4]
seed: 1
setup: |
  lab cluster --brokers 3 --config offsets.topic.num.partitions=1 --config transaction.state.log.num.partitions=1
  kafka-topics.sh --bootstrap-server localhost:9092 --create --topic orders --replica-assignment 1:2:3
  kafka-topics.sh --bootstrap-server localhost:9092 --create --topic invoices --replica-assignment 2:3:1,3:1:2
  lab produce shop --topic orders --count 10 --keys ann,kim
  kafka-consumer-groups.sh --bootstrap-server localhost:9092 --group billing --topic orders --reset-offsets --to-offset 0 --execute
  lab consume mailer --topic invoices --config auto.offset.reset=earliest --config isolation.level=read_uncommitted
  lab wait 1s

steps:
  - id: predict
    kind: predict
    settled_by: replaced
    right: both
    choices:
      - {id: once, when: [client.mailer.read == 10]}
      - {id: both, when: [client.mailer.read > 10]}
      - {id: first, when: [client.mailer.read < 10]}

  - id: hang
    kind: act
    actions:
      - id: start
        run: |
          lab consume old --topic orders --group billing --work 200ms --to invoices --txn \
            --producer-config transactional.id=orders-writer-01 \
            --config session.timeout.ms=6000 --hang-at 5
          lab wait 6s
    goals:
      - id: hung
        when: [client.old.frozen == 1, topic.invoices.records >= 5, offset.billing.orders-0.committed == 0]

  - id: replace
    kind: act
    actions:
      - id: start
        run: |
          lab consume new --topic orders --group billing --work 200ms --to invoices --txn \
            --producer-config transactional.id=orders-writer-01 \
            --config session.timeout.ms=6000
          lab wait 10s
    goals:
      - id: replaced
        when:
          - ledger.aborted >= 5
          - offset.billing.orders-0.committed == 10
          - partition.invoices-0.lso == partition.invoices-0.end
          - partition.invoices-1.lso == partition.invoices-1.end

  - id: explain
    kind: explain
    reveals: predict
    expect: [client.mailer.read == 15, ledger.aborted == 5, topic.invoices.records == 19, topic.invoices.used == 2]

  - id: wake
    kind: act
    actions:
      - id: thaw
        run: |
          lab start old
          lab wait 3s
    goals:
      - id: fenced
        when: [client.old.halted == 1]

  - id: explain-fenced
    kind: explain
    expect: [topic.invoices.records == 19, client.old.commits == 0, offset.billing.orders-0.committed == 10]

  - id: compare
    kind: compare
    counter:
      from: isolation.level=read_uncommitted
      to: isolation.level=read_committed
      rows:
        - {id: offsets, figure: topic.invoices.records}
        - {id: read, figure: client.mailer.read}
        - {id: aborted, figure: client.mailer.processed_aborted}
        - {id: repeated, figure: client.mailer.repeated}
      expect:
        - topic.invoices.records == 19
        - client.mailer.read == 10
        - client.mailer.processed_aborted == 0
        - client.mailer.repeated == 0

  - id: side-effects
    kind: explain

  - id: waiting
    kind: explain

  - id: challenge
    kind: challenge
    task:
      seeds: 3
      # The last version of the worker is down, ready for the answer.
      setup: |
        lab cluster --brokers 3 --config offsets.topic.num.partitions=1 --config transaction.state.log.num.partitions=1
        kafka-topics.sh --bootstrap-server localhost:9092 --create --topic orders --replica-assignment 1:2:3
        kafka-topics.sh --bootstrap-server localhost:9092 --create --topic invoices --replica-assignment 2:3:1
        kafka-consumer-groups.sh --bootstrap-server localhost:9092 --group billing --topic orders --reset-offsets --to-offset 0 --execute
        lab consume worker --topic orders --group billing --work 300ms
        lab kill worker
      starter: |
        lab consume worker --topic orders --group billing --work 300ms --to invoices --txn \
          --producer-config transactional.id=orders-writer-01
        lab consume mailer --topic invoices --config auto.offset.reset=earliest
      trial: |
        lab wait 4s..13s
        lab produce shop --topic orders --count 50
        lab wait 16s
        lab produce shop --topic orders --count 50
        lab wait 1s..2s
        lab kill worker
        lab produce refunds --topic invoices --count 5
        lab wait 35s
      solution: |
        lab consume worker --topic orders --group billing --work 300ms --to invoices --txn \
          --producer-config transactional.id=orders-writer-01 \
          --producer-config transaction.timeout.ms=20000
        lab consume mailer --topic invoices --config auto.offset.reset=earliest \
          --config isolation.level=read_committed
      wrong:
        # The refunds wait a minute behind the open transaction.
        - |
          lab consume worker --topic orders --group billing --work 300ms --to invoices --txn
          lab consume mailer --topic invoices --config isolation.level=read_committed
        - |
          lab consume worker --topic orders --group billing --work 300ms --to invoices --txn --producer-config transaction.timeout.ms=20000
          lab consume mailer --topic invoices
        # So short that an honest batch is aborted.
        - |
          lab consume worker --topic orders --group billing --work 300ms --to invoices --txn --producer-config transaction.timeout.ms=1000
          lab consume mailer --topic invoices --config isolation.level=read_committed
        # No transaction, so nothing to abort.
        - |
          lab consume worker --topic orders --group billing --work 300ms --to invoices --commit after
          lab consume mailer --topic invoices --config isolation.level=read_committed
        # Done before the fault.
        - |
          lab consume worker --topic orders --group billing --to invoices --txn
          lab consume mailer --topic invoices --config isolation.level=read_committed
    goals:
      - id: committed
        when: [trial.client.worker.stored >= 50, offset.billing.orders-0.committed >= 50, group.billing.work_us >= 300000]
      - id: left-open
        when: [client.worker.up == 0, partition.invoices-0.lso < partition.invoices-0.hw]
      - id: refunds
        anytime: true
        at_end: true
        when: [trial.client.refunds.acked == 5, trial.client.mailer.processed >= 55]
      - id: clean
        anytime: true
        at_end: true
        when: [trial.ledger.aborted >= 1, client.mailer.processed_aborted == 0]
