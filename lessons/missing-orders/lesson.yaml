format: 1
kind: incident
number: 26
chapter: 7
seed: 1
setup: |
  lab cluster --config offsets.topic.num.partitions=1 --config log.retention.check.interval.ms=5000
  kafka-topics.sh --create --topic orders --replica-assignment 1:2:3 --config segment.ms=5000

# Every cause lives through the same night, and so does the trial. The logs show all of its
# faults, and only one of them did harm.
incident:
  symptoms: [group.warehouse.lag < 15, ledger.acked > group.warehouse.processed, cluster.under_replicated == 0]
  trial: |
    kafka-leader-election.sh --election-type preferred --topic orders --partition 0
    lab wait 1s
    lab hold 2 1; lab hold 3 1; lab wait 4s..6s
    lab kill 1; lab heal; lab wait 11s; lab start 1; lab wait 3s
    lab produce sale --topic orders --count 160; lab wait 6500ms..7s
    lab kill warehouse; lab wait 46s; lab start warehouse; lab wait 20s
  goals:
    - id: same-night
      when:
        - trial.client.shop.acked >= 170
        - trial.partition.orders-0.epoch >= 1
        - events.reassignment_started == 0
        - events.topic_deleted == 0
        - group.warehouse.members == 1
        - group.warehouse.work_us >= 50000
    - id: none-missing
      when: [trial.ledger.lost <= 0, trial.group.warehouse.skipped <= 0, trial.client.warehouse.processed >= 320, group.warehouse.lag < 15]
    - id: once
      when: [group.warehouse.applied == group.warehouse.processed]
  decoys: [compacted, unclean-election]
  causes:
    - id: never-copied
      setup: |
        lab consume warehouse --topic orders --group warehouse --work 50ms --dedupe --commit after
        lab wait 4s
        lab produce shop --topic orders --rate 2 --config acks=1
        lab wait 3s
        lab hold 2 1; lab hold 3 1; lab wait 4s..6s
        lab kill 1; lab heal; lab wait 11s; lab start 1; lab wait 3s
        lab produce sale --topic orders --count 160; lab wait 6500ms..7s
        lab kill warehouse; lab wait 46s; lab start warehouse; lab wait 20s
      symptoms: [ledger.lost >= 5, ledger.skipped == 0, events.log_truncated >= 1]
      solution: |
        lab stop shop
        lab wait 2s
        lab produce shop --topic orders --rate 2 --config acks=all
      wrong:
        - kafka-configs.sh --alter --topic orders --add-config min.insync.replicas=3
        - |
          lab stop shop
          lab wait 2s
          lab produce shop --topic orders --rate 2 --config acks=0

    - id: committed-early
      setup: |
        lab consume warehouse --topic orders --group warehouse --work 50ms --dedupe --queue
        lab wait 4s
        lab produce shop --topic orders --rate 2
        lab wait 3s
        lab hold 2 1; lab hold 3 1; lab wait 4s..6s
        lab kill 1; lab heal; lab wait 11s; lab start 1; lab wait 3s
        lab produce sale --topic orders --count 160; lab wait 6500ms..7s
        lab kill warehouse; lab wait 46s; lab start warehouse; lab wait 20s
      symptoms: [ledger.lost == 0, ledger.skipped >= 10, partition.orders-0.start == 0]
      goals:
        - id: recovered
          when: [group.warehouse.skipped == 0]
      solution: |
        lab stop warehouse
        lab wait 5s
        kafka-consumer-groups.sh --group warehouse --topic orders --reset-offsets --to-earliest --execute
        lab consume warehouse --topic orders --group warehouse --work 50ms --dedupe --commit after
        lab wait 25s
      wrong:
        - |
          lab stop warehouse
          lab wait 5s
          lab consume warehouse --topic orders --group warehouse --work 50ms --dedupe --commit after
        - |
          lab stop warehouse
          lab wait 5s
          kafka-consumer-groups.sh --group warehouse --topic orders --reset-offsets --to-earliest --execute
          lab start warehouse
          lab wait 25s

    - id: expired
      setup: |
        kafka-configs.sh --alter --topic orders --add-config retention.ms=25000
        lab consume warehouse --topic orders --group warehouse --work 50ms --dedupe --commit after
        lab wait 4s
        lab produce shop --topic orders --rate 2
        lab wait 3s
        lab hold 2 1; lab hold 3 1; lab wait 4s..6s
        lab kill 1; lab heal; lab wait 11s; lab start 1; lab wait 3s
        lab produce sale --topic orders --count 160; lab wait 6500ms..7s
        lab kill warehouse; lab wait 46s; lab start warehouse; lab wait 20s
      symptoms: [ledger.lost == 0, ledger.skipped >= 50, partition.orders-0.start > 0]
      solution: kafka-configs.sh --alter --topic orders --add-config retention.ms=604800000
      wrong:
        - |
          lab stop warehouse
          lab wait 5s
          lab consume warehouse --topic orders --group warehouse --work 50ms --dedupe --commit after --config auto.offset.reset=earliest
