format: 1
number: 21
chapter: 5
covers: [M33, G9, G10, G33, E10]
seed: 1
setup: |
  lab cluster --config log.retention.check.interval.ms=1000 --config log.cleaner.backoff.ms=500 --config offsets.topic.num.partitions=1
  kafka-topics.sh --bootstrap-server localhost:9092 --create --topic users --replica-assignment 1:2:3 --config cleanup.policy=compact --config retention.ms=40000 --config segment.ms=2000 --config delete.retention.ms=5000 --config min.cleanable.dirty.ratio=0.01 --config min.compaction.lag.ms=0
  lab produce app --topic users --count 15 --keys ann,bob,cat
  lab consume cache --topic users --group cache --cache --commit after --config auto.offset.reset=earliest
  lab wait 5s
  lab stop cache
  lab wait 1s

steps:
  - id: predict
    kind: predict
    settled_by: resumed
    right: stale
    choices:
      - id: learns
        when: [cache.cache.cat == -1]
      - id: fails
        when: [client.cache.halted == 1]
      - id: stale
        when: [cache.cache.cat > 0]

  - id: delete
    kind: act
    actions:
      - id: tombstone
        run: |
          lab produce app --topic users --count 1 --key cat --tombstones
          lab wait 3s
      - id: roll
        run: |
          lab produce app --topic users --count 1 --key filler
          lab wait 3s
      - id: read
        run: kafka-console-consumer.sh --bootstrap-server localhost:9092 --topic users --from-beginning --property print.offset=true --property print.key=true --max-messages 4
    goals:
      - id: written
        when: [partition.users-0.end >= 16]
      - id: cleaned
        when: [partition.users-0.cleaned >= 16, partition.users-0.stored == 4]

  - id: explain-cleaned
    kind: explain

  - id: expire
    kind: act
    actions:
      - id: again
        run: |
          lab wait 6s
          lab produce app --topic users --count 1 --key filler
          lab wait 3s
          lab produce app --topic users --count 1 --key filler
          lab wait 3s
      - id: start
        run: |
          lab start cache
          lab wait 5s
      - id: fresh
        run: |
          lab wait 45s
          lab produce app --topic users --count 1 --key filler
          lab consume fresh --topic users --cache --config auto.offset.reset=earliest
          lab wait 1s
    goals:
      - id: purged
        when: [partition.users-0.cleaned >= 18, partition.users-0.stored <= 4, client.cache.up == 0]
      - id: resumed
        when: [client.cache.processed > 15]
      - id: rebuilt
        when: [client.fresh.cached >= 3]

  - id: explain
    kind: explain
    reveals: predict
    expect: [cache.fresh.cat == -1, cache.fresh.ann == 13, cache.fresh.bob == 14, group.cache.lag == 0]

  - id: compare
    kind: compare
    counter:
      from: cleanup.policy=compact
      to: cleanup.policy=compact,delete
      rows: &rows
        - {id: start, figure: partition.users-0.start}
        - {id: stored, figure: partition.users-0.stored}
        - {id: old, figure: client.cache.cached}
        - {id: fresh, figure: client.fresh.cached}
      expect: [cache.fresh.ann == -1, cache.fresh.bob == -1, client.fresh.cached == 1]

  - id: compare-lag
    kind: compare
    counter:
      from: min.compaction.lag.ms=0
      to: min.compaction.lag.ms=600000
      rows: *rows
      expect: [partition.users-0.stored == 20, cache.cache.cat == -1]

  - id: keyless
    kind: act
    actions:
      - id: send
        run: |
          lab produce careless --topic users --count 1
          lab wait 1s
          logs careless
        prints: [INVALID_RECORD]
    goals:
      - id: refused
        when: [ledger.failed >= 1]

  - id: challenge
    kind: challenge
    task:
      setup: lab cluster --config log.retention.check.interval.ms=1000 --config log.cleaner.backoff.ms=500 --config offsets.topic.num.partitions=1
      starter: |
        kafka-topics.sh --create --topic prices --partitions 1 \
          --config cleanup.policy=compact,delete --config retention.ms=30000 \
          --config segment.ms=5000 --config delete.retention.ms=5000
      trial: |
        lab produce catalog --topic prices --count 2 --keys salt,fax
        lab produce market --topic prices --rate 3 --count 90 --key gold
        lab consume till --topic prices --group till --cache --commit after --config auto.offset.reset=earliest
        lab wait 6s..9s
        lab stop till
        lab wait 1s
        lab produce catalog --topic prices --count 1 --key fax --tombstones
        lab wait 59s
        lab produce market --topic prices --count 1 --key gold
        lab start till
        lab consume new-till --topic prices --cache --config auto.offset.reset=earliest
        lab wait 5s
      solution: |
        kafka-topics.sh --create --topic prices --partitions 1 \
          --config cleanup.policy=compact \
          --config segment.ms=5000 --config delete.retention.ms=120000
      wrong:
        - kafka-topics.sh --create --topic prices --config cleanup.policy=compact --config segment.ms=5000 --config delete.retention.ms=5000
        - kafka-topics.sh --create --topic prices --config cleanup.policy=compact --config segment.ms=5000 --config delete.retention.ms=5000 --config min.compaction.lag.ms=120000
        - kafka-topics.sh --create --topic prices --config cleanup.policy=compact,delete --config retention.ms=30000 --config segment.ms=5000 --config delete.retention.ms=120000
        - kafka-topics.sh --create --topic prices --config cleanup.policy=compact
      seeds: 2
    goals:
      - id: forgets
        at_end: true
        anytime: true
        when: [client.catalog.acked >= 3, cache.till.salt > 0, cache.till.fax == -1]
      - id: complete
        at_end: true
        anytime: true
        when: [cache.new-till.salt > 0, cache.new-till.gold > 0, cache.new-till.fax == -1]
      - id: short
        at_end: true
        anytime: true
        when: [client.market.acked >= 91, client.new-till.read <= 50]
