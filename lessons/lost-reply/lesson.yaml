format: 1
number: 11
chapter: 3
covers: [M19, G12, S4]
seed: 1
setup: |
  lab cluster --brokers 3
  kafka-topics.sh --bootstrap-server localhost:9092 --create --topic orders --replica-assignment 1:2:3
  lab wait 1s

steps:
  - id: predict
    kind: predict
    settled_by: confirmed
    right: two
    choices:
      - {id: none, when: [partition.orders-0.end == 0]}
      - {id: one, when: [partition.orders-0.end == 1]}
      - {id: two, when: [partition.orders-0.end >= 2]}

  - id: send
    kind: act
    actions:
      - id: send
        run: |
          lab produce shop --topic orders --count 1 --config enable.idempotence=false
          lab drop 1 shop --api produce
          lab wait 2s
    goals:
      - id: confirmed
        when: [events.message_dropped >= 1, client.shop.acked >= 1]

  - id: explain
    kind: explain
    reveals: predict
    expect: [client.shop.sent == 1, client.shop.acked == 1, partition.orders-0.end == 2]

  - id: compare
    kind: compare
    counter:
      from: enable.idempotence=false
      to: enable.idempotence=true
      rows:
        - {id: sent, figure: client.shop.sent}
        - {id: retried, figure: events.batch_retried}
        - {id: recognised, figure: events.duplicate_dropped}
        - {id: copies, figure: partition.orders-0.end}
      expect: [events.batch_retried == 1, events.duplicate_dropped == 1, partition.orders-0.end == 1]

  - id: resend
    kind: act
    actions:
      - id: resend
        run: |
          lab produce shop --topic orders --count 1 --resend --config enable.idempotence=false
          lab wait 1s
    goals:
      - id: resent
        when: [client.shop.acked >= 2, ledger.duplicated >= 2]

  - id: compare-resend
    kind: compare
    counter:
      from: enable.idempotence=false
      to: enable.idempotence=true
      rows:
        - {id: sent, figure: client.shop.sent}
        - {id: recognised, figure: events.duplicate_dropped}
        - {id: copies, figure: partition.orders-0.end}
      expect: [client.shop.sent == 2, events.duplicate_dropped == 1, partition.orders-0.end == 2]

  - id: quiet
    kind: act
    actions:
      - id: send
        run: |
          kafka-topics.sh --bootstrap-server localhost:9092 --create --topic clicks --replica-assignment 1:2:3
          lab produce web --topic clicks --count 1 --config acks=1
          lab drop 1 web --api produce
          lab wait 2s
    goals:
      - id: quiet
        when: [events.message_dropped >= 2, client.web.acked >= 1, partition.clicks-0.end > client.web.sent]

  - id: explain-quiet
    kind: explain
    expect: [client.web.sent == 1, client.web.failed == 0, partition.clicks-0.end == 2]

  - id: challenge
    kind: challenge
    task:
      seeds: 3
      # One test payment has gone through.
      setup: |
        lab cluster --brokers 3
        kafka-topics.sh --bootstrap-server localhost:9092 --create --topic payments --replica-assignment 1:2:3
        lab produce pay --topic payments --count 1
        lab wait 1s
      starter: |
        lab produce pay --topic payments --count 30 --rate 10 \
          --config acks=1 \
          --config request.timeout.ms=2000 \
          --config delivery.timeout.ms=5000
      trial: |
        lab wait 500ms..1500ms
        lab hold 1 pay
        lab wait 1s
        lab powercut 1
        lab wait 20s
      solution: |
        lab produce pay --topic payments --count 30 --rate 10 \
          --config acks=all \
          --config enable.idempotence=true \
          --config request.timeout.ms=2000 \
          --config delivery.timeout.ms=60000
      wrong:
        # Idempotent, but it gives up before there is a new leader.
        - lab produce pay --topic payments --count 30 --rate 10 --config request.timeout.ms=2000 --config delivery.timeout.ms=5000
        # Patient, but acks=1 keeps idempotence off.
        - lab produce pay --topic payments --count 30 --rate 10 --config acks=1 --config request.timeout.ms=2000
        - lab produce pay --topic payments --count 30 --rate 10 --config retries=0 --config request.timeout.ms=2000
        # The defaults wait 30 s for the silent leader.
        - lab produce pay --topic payments --count 30 --rate 10
        # All at once, ahead of the fault.
        - lab produce pay --topic payments --count 30
        - |
          lab produce pay --topic payments --count 30 --rate 10
          lab wait 5s
        - lab produce pay --topic payments --count 20 --rate 8 --config request.timeout.ms=2000
        - kafka-topics.sh --delete --topic payments
    goals:
      - id: in-doubt
        when:
          - broker.1.up == 0
          - trial.client.pay.acked >= 1
          - replica.payments-0.2.end > client.pay.acked
      - id: all-confirmed
        anytime: true
        at_end: true
        when:
          - client.pay.acked >= 31
          - client.pay.acked == client.pay.sent
          - client.pay.latency_max_ms <= 20000
      - id: once
        anytime: true
        at_end: true
        when:
          - client.pay.stored >= 31
          - ledger.duplicated == 0
          - ledger.lost == 0
