format: 1
kind: opening
number: 0
chapter: 0
seed: 1
setup: |
  lab cluster --brokers 3 --config offsets.topic.num.partitions=1
  kafka-topics.sh --bootstrap-server localhost:9092 --create --topic orders --replica-assignment 1:2:3
  lab wait 1s

steps:
  - id: write
    kind: act
    actions:
      - id: send
        run: |
          lab produce shop --topic orders --count 3 --rate 2
          lab wait 2s
    goals:
      - id: stored
        when: [ledger.acked >= 3]

  - id: read
    kind: act
    actions:
      - id: start
        run: |
          lab consume mailer --topic orders --group mail --partition 0 --work 500ms --commit after \
            --config auto.offset.reset=earliest --config max.poll.records=1
          lab wait 3s
    goals:
      - id: read
        when: [group.mail.processed >= 3]

  - id: predict
    kind: predict
    settled_by: caught-up
    right: waits
    choices:
      - id: error
        when: [ledger.failed > 0]
      - id: missed
        when: [group.mail.processed < ledger.acked]
      - id: waits
        when: [group.mail.processed == ledger.acked]

  - id: away
    kind: act
    actions:
      - id: stop
        run: |
          lab stop mailer
          lab wait 500ms
          lab produce shop --topic orders --count 3 --rate 2
          lab wait 2s
      - id: start
        run: |
          lab start mailer
          lab wait 3s
    goals:
      - id: waiting
        when: [client.mailer.up == 0, ledger.acked >= 6, group.mail.processed < ledger.acked]
      - id: caught-up
        when: [client.mailer.up == 1, group.mail.processed == ledger.acked]

  - id: explain
    kind: explain
    reveals: predict
    expect: [group.mail.processed == 6, group.mail.repeated == 0]

  - id: crash
    kind: act
    actions:
      - id: kill
        run: |
          lab kill 1
          lab wait 10s
      - id: send
        run: |
          lab produce shop --topic orders --count 3 --rate 2
          lab wait 4s
    goals:
      - id: replaced
        when: [partition.orders-0.leader > 1]
      - id: carried-on
        when: [ledger.acked >= 9, group.mail.processed == ledger.acked]

  - id: next
    kind: explain
    expect: [ledger.lost == 0, partition.orders-0.leader == 2]
