format: 1
number: 5
chapter: 2
covers: [M9, M13, M15, G11, E7, S7, S21]
seed: 1
setup: setup.lab

steps:
  - id: predict
    kind: predict
    settled_by: elected
    right: none
    choices:
      - id: all
        when: [ledger.lost == 0]
      - id: some
        when: [ledger.lost > 0, ledger.lost < ledger.acked]
      - id: none
        when: [ledger.lost == ledger.acked]

  - id: write
    kind: act
    actions:
      - id: hold
        # The wait lets the fetches that are already at the leader come back empty.
        run: |
          lab hold 2 1
          lab hold 3 1
          lab wait 1s
      - id: produce
        run: |
          lab produce checkout --topic orders --count 10 --config acks=1
          lab wait 1s
    goals:
      - id: confirmed
        when:
          - ledger.acked >= 10
          - replica.orders-0.1.end >= 10
          - replica.orders-0.2.end == 0
          - replica.orders-0.3.end == 0
          - partition.orders-0.isr == 3

  - id: crash
    kind: act
    actions:
      - id: kill
        run: |
          lab kill 1
      - id: release
        run: |
          lab heal
          lab wait 12s
    goals:
      - id: killed
        when: [broker.1.up == 0, replica.orders-0.2.end == 0, replica.orders-0.3.end == 0]
      - id: elected
        when: [partition.orders-0.leader > 1]

  - id: explain
    kind: explain
    reveals: predict
    expect: [ledger.lost == 10, partition.orders-0.leader == 2, partition.orders-0.end == 0, client.billing.read == 0]

  - id: return
    kind: act
    actions:
      - id: start
        run: |
          lab start 1
          lab wait 5s
    goals:
      - id: truncated
        when:
          - broker.1.up == 1
          - events.log_truncated >= 1
          - replica.orders-0.1.end == partition.orders-0.end

  - id: explain-return
    kind: explain
    expect: [replica.orders-0.1.end == 0, ledger.lost == 10]

  - id: compare
    kind: compare
    counter:
      from: acks=1
      to: acks=all
      rows: &rows
        - {id: sent, figure: ledger.sent}
        - {id: confirmed, figure: ledger.acked}
        - {id: unknown, figure: ledger.unknown}
        - {id: stored, figure: partition.orders-0.end}
        - {id: read, figure: client.billing.read}
        - {id: lost, figure: ledger.lost}
      expect:
        - ledger.acked == 10
        - ledger.lost == 0
        - partition.orders-0.leader == 2
        - partition.orders-0.end == 10
        - client.billing.read == 10

  - id: compare-zero
    kind: compare
    counter:
      from: acks=1
      to: acks=0
      rows: *rows
      expect:
        - ledger.unknown == 10
        - ledger.acked == 0
        - ledger.failed == 0
        - ledger.lost == 0
        - partition.orders-0.end == 0

  - id: challenge
    kind: challenge
    task:
      setup: challenge-setup.lab
      starter: starter.lab
      trial: trial.lab
      solution: solution.lab
      wrong:
        - wrong-no-retries.lab
        - wrong-both-one.lab
        - wrong-both-all.lab
        - wrong-logs-zero.lab
        - wrong-skips-the-fault.lab
        - wrong-pays-afterwards.lab
        - wrong-no-payments.lab
        - wrong-deletes-the-topic.lab
      seeds: 3
    goals:
      - id: logs-quick
        anytime: true
        when:
          - client.logs.acked >= 10
          - replica.logs-0.1.end >= 10
          - replica.logs-0.2.end == 0
          - partition.logs-0.isr == 3
      - id: payments-at-risk
        when:
          - broker.1.up == 0
          - client.payments.sent >= 10
          - replica.payments-0.1.end >= 1
          - replica.payments-0.2.end == 0
          - replica.payments-0.3.end == 0
      - id: payments-safe
        at_end: true
        when:
          - partition.payments-0.leader > 1
          - partition.payments-0.hw >= 10
          - client.payments.acked == client.payments.sent
          - client.payments.lost == 0
          - events.topic_deleted == 0
