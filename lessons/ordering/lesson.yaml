format: 1
number: 2
chapter: 1
covers: [M3, M4, M5, M6, G27, G28, S16]
seed: 1
setup: |
  lab cluster --brokers 3 --config offsets.topic.num.partitions=1
  kafka-topics.sh --bootstrap-server localhost:9092 --create --topic clicks --partitions 6
  lab consume fast --topic clicks --group stats --work 5ms --config auto.offset.reset=earliest
  lab consume slow --topic clicks --group stats --work 150ms --config auto.offset.reset=earliest
  lab wait 7s

steps:
  - id: predict
    kind: predict
    settled_by: six-stored
    right: one
    choices:
      - id: each
        when: [topic.clicks.used == 6]
      - id: random
        when: [topic.clicks.used > 1]
      - id: one
        when: [topic.clicks.used == 1]

  - id: six
    kind: act
    actions:
      - id: send
        run: |
          lab produce web --topic clicks --count 6 --rate 5 --size 1KB
          lab wait 2s
    goals:
      - id: six-stored
        when: [ledger.acked >= 6, topic.clicks.records >= 6]

  - id: explain
    kind: explain
    reveals: predict

  - id: predict-order
    kind: predict
    settled_by: handled
    right: across
    choices:
      - id: ordered
        when: [group.stats.processed_out_of_order == 0]
      - id: across
        when: [ledger.reordered == 0]
      - id: within
        when: [ledger.reordered > 0]

  - id: sixty
    kind: act
    actions:
      - id: send
        run: |
          lab produce web --topic clicks --count 60 --rate 30 --size 1KB --config batch.size=4096
          lab wait 10s
    goals:
      - id: handled
        when: [ledger.acked >= 66, group.stats.processed == ledger.acked]

  - id: explain-order
    kind: explain
    reveals: predict-order
    expect: [topic.clicks.used > 1, group.stats.processed_out_of_order > 1, ledger.reordered == 0]

  - id: compare
    kind: compare
    counter:
      from: --size 1KB
      to: --size 1KB --key user-42
      rows:
        - {id: processed, figure: group.stats.processed}
        - {id: used, figure: topic.clicks.used}
        - {id: slow, figure: client.slow.processed}
        - {id: fast, figure: client.fast.processed}
        - {id: early, figure: group.stats.processed_out_of_order}
      expect:
        - partition.clicks-4.end == 66
        - topic.clicks.used == 1
        - group.stats.processed == 66
        - client.slow.processed == 66
        - group.stats.processed_out_of_order == 0

  - id: steer
    kind: act
    actions:
      - id: round-robin
        run: |
          kafka-topics.sh --bootstrap-server localhost:9092 --create --topic dealt --partitions 6
          lab produce dealer --topic dealt --count 6 --key user-42 \
            --config partitioner.class=org.apache.kafka.clients.producer.RoundRobinPartitioner
          lab wait 1s
      - id: named
        run: |
          kafka-topics.sh --bootstrap-server localhost:9092 --create --topic named --partitions 6
          lab produce namer --topic named --count 6 --key user-42 --partition 1
          lab wait 1s
      - id: rule
        run: |
          kafka-topics.sh --bootstrap-server localhost:9092 --create --topic ruled --partitions 6
          lab produce ruler --topic ruled --count 6 --keys test-1,test-2,user-42 --route test=5
          lab wait 1s
    goals:
      - id: dealt
        anytime: true
        when: [topic.dealt.used == 6]
      - id: named
        anytime: true
        when: [partition.named-1.hw >= 6]
      - id: ruled
        anytime: true
        when: [partition.ruled-5.hw >= 4, partition.ruled-4.hw >= 2]

  - id: explain-steer
    kind: explain
    expect: [topic.dealt.used == 6, topic.named.used == 1, topic.ruled.used == 2]

  - id: challenge
    kind: challenge
    task:
      setup: |
        lab cluster --brokers 3
        kafka-topics.sh --bootstrap-server localhost:9092 --create --topic orders --partitions 6
      starter: |
        lab produce shop --topic orders --count 60 --keys vip-1,vip-2,ann,bob,cat,dan
      trial: |
        lab wait 3s..4s
        lab consume vip-desk --topic orders --partition 0 --cache --config auto.offset.reset=earliest
        lab consume audit --topic orders --cache --config auto.offset.reset=earliest
        lab wait 1s
      solution: |
        lab produce shop --topic orders --count 60 --keys vip-1,vip-2,ann,bob,cat,dan \
          --route vip=0 --route =1-5
      wrong:
        # bob hashes to partition 0.
        - lab produce shop --topic orders --count 60 --keys vip-1,vip-2,ann,bob,cat,dan --route vip=0
        # The first rule catches every key.
        - lab produce shop --topic orders --count 60 --keys vip-1,vip-2,ann,bob,cat,dan --route =1-5 --route vip=0
        - lab produce shop --topic orders --count 60 --keys vip-1,vip-2,ann,bob,cat,dan --route vip=0 --route =1
        - lab produce shop --topic orders --count 60 --keys vip-1,vip-2,ann,bob,cat,dan --partition 0
        - lab produce shop --topic orders --count 60 --keys vip-1,vip-2,ann,bob,cat,dan --config partitioner.class=round-robin
        # Leaves out the awkward customer.
        - lab produce shop --topic orders --count 60 --keys vip-1,vip-2,ann,cat,dan --route vip=0
      seeds: 2
    goals:
      - id: all-sent
        at_end: true
        anytime: true
        when:
          - client.audit.processed >= 60
          - client.audit.cached == 6
          - cache.audit.ann >= 1
          - cache.audit.bob >= 1
          - cache.audit.cat >= 1
          - cache.audit.dan >= 1
      - id: vip-alone
        at_end: true
        anytime: true
        when:
          - client.vip-desk.cached == 2
          - cache.vip-desk.vip-1 >= 1
          - cache.vip-desk.vip-2 >= 1
          - cache.vip-desk.vip-1 == cache.audit.vip-1
          - cache.vip-desk.vip-2 == cache.audit.vip-2
      - id: spread-in-order
        at_end: true
        anytime: true
        when: [topic.orders.used >= 3, client.audit.processed_out_of_order == 0]
