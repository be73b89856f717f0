format: 1
number: 12
chapter: 3
covers: [M20, G15, E8]
seed: 1
setup: |
  lab cluster --brokers 3
  kafka-topics.sh --bootstrap-server localhost:9092 --create --topic orders --replica-assignment 1:2:3
  lab wait 1s

steps:
  - id: predict
    kind: predict
    settled_by: confirmed
    right: overtaken
    choices:
      - {id: ordered, when: [partition.orders-0.end == 4, ledger.reordered == 0]}
      - {id: overtaken, when: [ledger.reordered > 0]}
      - {id: missing, when: [partition.orders-0.end < 4]}

  - id: send
    kind: act
    actions:
      - id: send
        # The first record sets up the connection. Slow replies then keep the other three in flight.
        run: |
          lab produce shop --topic orders --count 4 --rate 5 \
            --config enable.idempotence=false \
            --config max.in.flight.requests.per.connection=5
          lab refuse shop 1 --api produce --error NOT_ENOUGH_REPLICAS --skip 1
          lab wait 100ms
          lab delay 1 shop 1s
          lab wait 8s
      - id: read
        run: kafka-console-consumer.sh --bootstrap-server localhost:9092 --topic orders --from-beginning --max-messages 4
        prints: ["shop-1\nshop-3\nshop-4\nshop-2"]
    goals:
      - id: confirmed
        when: [events.refusal_injected >= 1, client.shop.acked >= 4]
      - id: read
        when: [console.last_read >= 4]

  - id: explain
    kind: explain
    reveals: predict
    expect: [ledger.reordered == 2, ledger.acked == 4, ledger.failed == 0, ledger.duplicated == 0]

  - id: compare-one
    kind: compare
    counter:
      from: max.in.flight.requests.per.connection=5
      to: max.in.flight.requests.per.connection=1
      rows:
        - {id: confirmed, figure: ledger.acked}
        - {id: retried, figure: events.batch_retried}
        - {id: reordered, figure: ledger.reordered}
        - {id: latency, figure: client.shop.latency_mean_ms}
      expect: [ledger.acked == 4, ledger.reordered == 0, events.batch_retried == 1]

  - id: compare
    kind: compare
    counter:
      from: enable.idempotence=false
      to: enable.idempotence=true
      rows:
        - {id: confirmed, figure: ledger.acked}
        - {id: retried, figure: events.batch_retried}
        - {id: reordered, figure: ledger.reordered}
      expect: [ledger.acked == 4, ledger.reordered == 0, ledger.duplicated == 0, events.batch_retried == 3]

  - id: limits
    kind: explain

  - id: challenge
    kind: challenge
    task:
      seeds: 3
      # One test price has gone through.
      setup: |
        lab cluster --brokers 3
        kafka-topics.sh --bootstrap-server localhost:9092 --create --topic prices --replica-assignment 1:2:3
        lab produce feed --topic prices --count 1
        lab wait 1s
      starter: |
        lab produce feed --topic prices --count 100 --rate 25 \
          --config acks=1 \
          --config batch.size=0
      trial: |
        lab delay 1 3 2s
        lab delay 1 feed 150ms
        lab wait 1500ms..2500ms
        lab refuse feed 1 --api produce --error NOT_LEADER_OR_FOLLOWER
        lab wait 6s
      solution: |
        lab produce feed --topic prices --count 100 --rate 25 \
          --config acks=1 \
          --config max.in.flight.requests.per.connection=1
      wrong:
        # Idempotence waits for the far follower.
        - lab produce feed --topic prices --count 100 --rate 25 --config enable.idempotence=true
        # One record for each round trip cannot keep up.
        - lab produce feed --topic prices --count 100 --rate 25 --config acks=1 --config batch.size=0 --config max.in.flight.requests.per.connection=1
        - lab produce feed --topic prices --count 100 --rate 25 --config acks=1 --config retries=0
        - lab produce feed --topic prices --count 100 --rate 25 --config acks=1
        - lab produce feed --topic prices --count 100 --rate 25 --config acks=0
        # All at once, ahead of the fault.
        - lab produce feed --topic prices --count 100 --config acks=1
        # So slowly that only one is ever under way.
        - lab produce feed --topic prices --count 100 --rate 2 --config acks=1
        - kafka-topics.sh --delete --topic prices
    goals:
      - id: refused
        when: [trial.events.refusal_injected >= 1, trial.client.feed.sent >= 25]
      - id: quick
        anytime: true
        at_end: true
        when:
          - trial.client.feed.acked >= 100
          - client.feed.acked == client.feed.sent
          - client.feed.latency_max_ms <= 1500
      - id: ordered
        anytime: true
        at_end: true
        when: [trial.client.feed.stored >= 100, ledger.reordered == 0, ledger.duplicated == 0]
