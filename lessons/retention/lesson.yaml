format: 1
number: 20
chapter: 5
covers: [M2, M32, M34, G7, G8, G26, G32, G34, E10, F12]
seed: 1
setup: |
  lab cluster --config log.retention.check.interval.ms=1000 --config offsets.topic.num.partitions=1
  kafka-topics.sh --bootstrap-server localhost:9092 --create --topic events --replica-assignment 1:2:3 --config retention.ms=30000 --config segment.ms=10000
  lab consume audit --topic events --group audit --config auto.offset.reset=latest
  lab wait 5s
  lab produce app --topic events --rate 2
  lab wait 5s
  lab stop audit
  lab wait 1s

steps:
  - id: predict
    kind: predict
    settled_by: resumed
    right: end
    choices:
      - id: bookmark
        when: [group.audit.skipped == 0]
      - id: oldest
        when: [client.audit.read >= 50]
      - id: end
        when: [client.audit.read < 50]

  - id: away
    kind: act
    actions:
      - id: wait
        run: lab wait 90s
      - id: segments
        run: ls -l /var/lib/kafka/1/events-0
    goals:
      - id: passed
        when: [partition.events-0.start >= 100, offset.audit.events-0.committed < partition.events-0.start, client.audit.up == 0]

  - id: back
    kind: act
    actions:
      - id: start
        run: |
          lab start audit
          lab wait 10s
    goals:
      - id: resumed
        when: [client.audit.assigned == 1, client.audit.read > 12]

  - id: explain
    kind: explain
    reveals: predict
    expect: [ledger.lost == 0, group.audit.skipped > partition.events-0.start]

  - id: compare-earliest
    kind: compare
    counter:
      from: auto.offset.reset=latest
      to: auto.offset.reset=earliest
      rows: &rows
        - {id: written, figure: partition.events-0.end}
        - {id: start, figure: partition.events-0.start}
        - {id: processed, figure: group.audit.processed}
        - {id: skipped, figure: group.audit.skipped}
      expect: [group.audit.skipped > 0, group.audit.skipped < partition.events-0.start, group.audit.processed > 70]

  - id: compare
    kind: compare
    counter:
      from: retention.ms=30000
      to: retention.ms=120000
      rows: *rows
      expect: [group.audit.skipped == 0, group.audit.processed > 200]

  - id: size
    kind: act
    actions:
      - id: scans
        run: |
          kafka-topics.sh --bootstrap-server localhost:9092 --create --topic scans --replica-assignment 1:2:3 --config retention.bytes=1048576 --config segment.bytes=1048576
          lab produce scanner --topic scans --count 12 --size 300KB
          lab wait 3s
      - id: huge
        run: |
          lab produce poster --topic scans --count 1 --size 2MiB
          lab wait 1s
      - id: references
        run: |
          kafka-topics.sh --bootstrap-server localhost:9092 --create --topic scan-refs --replica-assignment 1:2:3 --config retention.bytes=1048576 --config segment.bytes=1048576
          lab produce indexer --topic scan-refs --count 13 --size 150
          lab wait 3s
    goals:
      - id: trimmed
        when: [partition.scans-0.end >= 12, partition.scans-0.start > 0]
      - id: refused
        when: [ledger.failed >= 1]
      - id: referred
        when: [partition.scan-refs-0.hw >= 13]

  - id: explain-size
    kind: explain
    expect: [partition.scans-0.bytes > 1048576, partition.scan-refs-0.start == 0]

  - id: challenge
    kind: challenge
    task:
      setup: lab cluster --config log.retention.check.interval.ms=1000 --config offsets.topic.num.partitions=1
      starter: |
        kafka-topics.sh --create --topic clicks --partitions 1 --config retention.ms=90000
      trial: |
        lab consume report --topic clicks --group report --config auto.offset.reset=earliest
        lab produce site --topic clicks --rate 1 --count 180 --size 10KB
        lab wait 80s..100s
        lab stop report
        lab wait 60s
        lab start report
        lab wait 45s
      solution: |
        kafka-topics.sh --create --topic clicks --partitions 1 --config retention.ms=75000 --config segment.ms=10000
      wrong:
        - kafka-topics.sh --create --topic clicks --config retention.ms=30000 --config segment.ms=10000
        - kafka-topics.sh --create --topic clicks --config retention.ms=120000 --config segment.ms=10000
        - kafka-topics.sh --create --topic clicks --config retention.bytes=1000000
        - kafka-topics.sh --create --topic clicks --config cleanup.policy=compact
      seeds: 2
    goals:
      - id: read
        at_end: true
        anytime: true
        when: [client.site.acked == 180, client.report.processed == 180, group.report.skipped == 0]
      - id: small
        at_end: true
        anytime: true
        when: [client.site.acked == 180, topic.clicks.records < 180, topic.clicks.bytes <= 1000000]
