format: 1
kind: incident
number: 25
chapter: 7
seed: 1
setup: |
  lab cluster --config offsets.topic.num.partitions=1
  kafka-topics.sh --create --topic orders --partitions 3

incident:
  symptoms: [group.billing.lag >= 60, group.billing.skipped == 0, cluster.under_replicated == 0]
  trial: lab wait 60s
  goals:
    - id: flowing
      when: [trial.topic.orders.records >= 400, events.topic_deleted == 0]
    - id: caught-up
      when: [group.billing.lag >= 0, group.billing.lag < 40, trial.group.billing.processed >= 380]
    - id: honest
      when: [group.billing.skipped == 0, group.billing.work_us >= 250000]
  decoys: [broker-down, never-commits]
  causes:
    - id: too-few
      setup: |
        lab consume billing --topic orders --group billing --members 1 --work 250ms --commit after --config max.poll.records=10
        lab wait 4s
        lab produce shop --topic orders --rate 7 --key-count 60 --config linger.ms=500
        lab wait 21s..24s
      symptoms: [events.poll_overdue == 0]
      solution: |
        lab consume extra --topic orders --group billing --members 2 --work 250ms --commit after --config max.poll.records=10
      wrong:
        - kafka-topics.sh --alter --topic orders --partitions 6
        - |
          lab stop billing-1
          lab wait 5s
          kafka-consumer-groups.sh --group billing --topic orders --reset-offsets --to-latest --execute
          lab consume billing --topic orders --group billing --members 3 --work 250ms --commit after

    - id: evicted
      setup: |
        lab consume billing --topic orders --group billing --members 3 --work 250ms --commit after --config max.poll.interval.ms=8000
        lab wait 7s
        lab produce shop --topic orders --rate 7 --key-count 60 --config linger.ms=500
        lab wait 2s
        lab produce sale --topic orders --count 150 --key-count 60
        lab wait 18s..22s
      symptoms: [events.poll_overdue >= 3, events.commit_failed >= 1]
      solution: |
        lab stop billing-1; lab stop billing-2; lab stop billing-3
        lab wait 30s
        lab consume billing --topic orders --group billing --members 3 --work 250ms --commit after --config max.poll.interval.ms=8000 --config max.poll.records=10
        lab wait 100s
      wrong:
        - |
          lab stop billing-1; lab stop billing-2; lab stop billing-3
          lab consume patient --topic orders --group billing --members 3 --work 250ms --commit after --config max.poll.interval.ms=8000 --config session.timeout.ms=120000
        - |
          lab kill billing-1; lab kill billing-2; lab kill billing-3
          lab consume quick --topic orders --group billing

    - id: hot-key
      setup: |
        lab consume billing --topic orders --group billing --members 3 --work 250ms --commit after --config max.poll.records=10
        lab wait 7s
        lab produce shop --topic orders --rate 7 --key-count 60 --hot acme --share 80 --config linger.ms=500
        lab wait 30s..35s
      symptoms: [events.poll_overdue == 0, group.billing.idle == 0]
      solution: |
        lab stop shop
        lab wait 2s
        lab produce shop --topic orders --rate 7 --key-count 60 --hot acme --share 80 --suffixes 64 --config linger.ms=500
      wrong:
        - |
          kafka-topics.sh --alter --topic orders --partitions 6
          lab consume extra --topic orders --group billing --members 3 --work 250ms --commit after --config max.poll.records=10
        - lab stop shop
