format: 1
number: 3
chapter: 1
covers: [M7, S14]
seed: 1
setup: |
  lab cluster --brokers 3 --config offsets.topic.num.partitions=1
  kafka-topics.sh --bootstrap-server localhost:9092 --create --topic orders --partitions 6
  lab consume worker --members 6 --topic orders --group billing --work 100ms --commit after \
    --config max.poll.records=2 --config auto.offset.reset=earliest --config metadata.max.age.ms=2000
  lab wait 7s

steps:
  - id: predict
    kind: predict
    settled_by: second-rush
    right: same
    choices:
      - id: gone
        when: [offset.billing.orders-0.lag < 20]
      - id: half
        when: [offset.billing.orders-0.lag < 70]
      - id: same
        when: [offset.billing.orders-0.lag >= 70]

  - id: rush
    kind: act
    actions:
      - id: send
        # Ends as the goal is met, so that the screen shows the figures that the text quotes.
        run: |
          lab produce monday --topic orders --count 300 --rate 30 --key-count 120 --hot acme --share 60
          lab until client.monday.acked >= 300
      - id: describe
        run: kafka-consumer-groups.sh --bootstrap-server localhost:9092 --describe --group billing
        prints: [LAG, worker-6]
    goals:
      - id: first-rush
        when: [client.monday.acked >= 300]

  - id: explain-rush
    kind: explain
    expect: [offset.billing.orders-0.lag >= 80, offset.billing.orders-1.lag <= 2]

  - id: double
    kind: act
    actions:
      - id: drain
        run: lab wait 12s
      - id: double
        run: |
          kafka-topics.sh --bootstrap-server localhost:9092 --alter --topic orders --partitions 12
          lab consume extra --members 6 --topic orders --group billing --work 100ms --commit after \
            --config max.poll.records=2 --config auto.offset.reset=earliest --config metadata.max.age.ms=2000
          lab wait 7s
      - id: send
        run: |
          lab produce tuesday --topic orders --count 300 --rate 30 --key-count 120 --hot acme --share 60
          lab until client.tuesday.acked >= 300
    goals:
      - id: drained
        when: [group.billing.processed >= 300]
      - id: doubled
        when: [topic.orders.partitions == 12, group.billing.members == 12, group.billing.stable == 1, group.billing.idle == 0]
      - id: second-rush
        when: [client.tuesday.acked >= 300]

  - id: explain
    kind: explain
    reveals: predict
    expect: [offset.billing.orders-0.lag >= 80, group.billing.processed_out_of_order == 0]

  - id: compare
    kind: compare
    counter:
      from: --share 60
      to: --share 60 --suffixes 64
      rows:
        - {id: sent, figure: ledger.acked}
        - {id: hot, figure: partition.orders-0.end}
        - {id: lag, figure: group.billing.lag}
        - {id: early, figure: group.billing.processed_out_of_order}
      expect:
        - ledger.acked == 600
        - group.billing.lag <= 10
        - group.billing.processed_out_of_order > 1

  - id: challenge
    kind: challenge
    task:
      setup: |
        lab cluster --brokers 3 --config offsets.topic.num.partitions=1
        kafka-topics.sh --bootstrap-server localhost:9092 --create --topic stock --partitions 6
      starter: |
        lab produce shops --topic stock --count 120 --rate 24 --keys books,toys,games
      trial: |
        lab consume worker --members 6 --topic stock --group warehouse --work 100ms --commit after \
          --config max.poll.records=2 --config auto.offset.reset=earliest
        lab consume audit --topic stock --cache --config auto.offset.reset=earliest
        lab wait 12500ms..13s
      solution: |
        lab produce shops --topic stock --count 120 --rate 24 --keys books,toys,games --route toys=2
      wrong:
        - lab produce shops --topic stock --count 120 --rate 24 --keys books,toys,games --suffixes 64
        - lab produce shops --topic stock --count 120 --rate 24 --keys books,toys,games --config partitioner.class=round-robin
        # Keys that share a partition at 6 may well share one at 12.
        - |
          kafka-topics.sh --alter --topic stock --partitions 12
          lab produce shops --topic stock --count 120 --rate 24 --keys books,toys,games
        # Moves the jam to where games is.
        - lab produce shops --topic stock --count 120 --rate 24 --keys books,toys,games --route toys=1
        - lab produce shops --topic stock --count 60 --rate 12 --keys books,toys,games
        - lab produce shops --topic stock --count 120 --rate 24 --key-count 120
        # Has a faster consumer do the work beforehand.
        - |
          lab produce shops --topic stock --count 120 --keys books,toys,games
          lab consume quick --topic stock --group warehouse --config auto.offset.reset=earliest
          lab wait 5s
          lab stop quick
      seeds: 2
    goals:
      - id: all-sent
        at_end: true
        anytime: true
        when:
          - client.audit.processed >= 120
          - client.audit.cached == 3
          - cache.audit.books >= 1
          - cache.audit.toys >= 1
          - cache.audit.games >= 1
      - id: keeps-up
        at_end: true
        anytime: true
        when:
          - group.warehouse.processed >= 120
          - group.warehouse.members == 6
          - group.warehouse.work_us >= 100000
      - id: in-order
        at_end: true
        anytime: true
        when: [group.warehouse.processed >= 1, group.warehouse.processed_out_of_order == 0]
