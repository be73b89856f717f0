format: 1
kind: incident
number: 27
chapter: 7
seed: 1
setup: |
  lab cluster --config offsets.topic.num.partitions=1 --config transaction.state.log.num.partitions=1
  kafka-topics.sh --create --topic payments --replica-assignment 1:2:3,1:3:2

# Every cause lives through the same day, and so does the trial. The logs show all of its
# faults, and at most one of them did harm.
incident:
  symptoms: [events.message_dropped == 3, ledger.aborted == 5, ledger.lost == 0, group.billing.lag < 10]
  trial: |
    lab drop 1 shop --api produce --only replies --skip 0..2; lab wait 3s
    lab drop 1 shop --api produce --only replies --skip 0..2; lab wait 3s
    lab drop 1 shop --api produce --only replies --skip 0..2; lab wait 3s
    lab produce renewals --topic payments --count 5 --key-count 5 --txn --abort; lab wait 3s
    lab produce renewals --topic payments --count 5 --txn --resend; lab wait 8s
  goals:
    - id: same-day
      when:
        - trial.events.message_dropped >= 3
        - trial.client.shop.acked >= 35
        - trial.client.shop.unknown == 0
        - trial.client.shop.failed == 0
        - events.topic_deleted == 0
    - id: charged
      when: [trial.group.billing.processed >= 40, group.billing.skipped == 0, group.billing.lag < 10]
    # The set-ups repeat up to 5 charges. More means that the repair itself charged again.
    - id: once
      when: [trial.ledger.repeated == 0, trial.ledger.processed == trial.group.billing.processed, group.billing.repeated <= 5]
  decoys: [crash-before-commit, replicas]
  causes:
    - id: retried
      setup: |
        lab consume billing-1 --group billing --topic payments --commit after --config isolation.level=read_committed
        lab consume billing-2 --group billing --topic payments --commit after --config isolation.level=read_committed
        lab wait 7s
        lab produce shop --topic payments --rate 2 --key-count 20 --config acks=1
        lab wait 2s
        lab drop 1 shop --api produce --only replies --skip 0..2; lab wait 3s
        lab drop 1 shop --api produce --only replies --skip 0..2; lab wait 3s
        lab drop 1 shop --api produce --only replies --skip 0..2; lab wait 3s
        lab produce renewals --topic payments --count 5 --key-count 5 --txn --abort; lab wait 3s
        lab produce renewals --topic payments --count 5 --txn --resend; lab wait 8s
      symptoms: [ledger.duplicated >= 3, ledger.processed_aborted == 0]
      solution: |
        lab stop shop
        lab wait 2s
        lab produce shop --topic payments --rate 2 --key-count 20
      wrong:
        - |
          lab stop shop
          lab wait 2s
          lab produce shop --topic payments --rate 2 --key-count 20 --config acks=1 --config retries=0
        - |
          lab stop shop
          lab wait 2s
          lab produce shop --topic payments --rate 2 --key-count 20 --config acks=1 --config max.in.flight.requests.per.connection=1
        - |
          lab stop shop
          lab produce dodger --topic payments --rate 2 --key-count 20 --config acks=1

    - id: aborted
      setup: |
        lab consume billing-1 --group billing --topic payments --commit after
        lab consume billing-2 --group billing --topic payments --commit after
        lab wait 7s
        lab produce shop --topic payments --rate 2 --key-count 20
        lab wait 2s
        lab drop 1 shop --api produce --only replies --skip 0..2; lab wait 3s
        lab drop 1 shop --api produce --only replies --skip 0..2; lab wait 3s
        lab drop 1 shop --api produce --only replies --skip 0..2; lab wait 3s
        lab produce renewals --topic payments --count 5 --key-count 5 --txn --abort; lab wait 3s
        lab produce renewals --topic payments --count 5 --txn --resend; lab wait 8s
      symptoms: [ledger.duplicated == 0, ledger.processed_aborted == 5, ledger.repeated == 5]
      solution: |
        lab stop billing-1; lab stop billing-2
        lab wait 2s
        lab consume billing --members 2 --group billing --topic payments --commit after --config isolation.level=read_committed
      wrong:
        - |
          lab stop billing-1; lab stop billing-2
          lab wait 2s
          lab consume billing --members 2 --group billing --topic payments --commit before
        - |
          lab stop billing-1; lab stop billing-2
          lab wait 2s
          kafka-consumer-groups.sh --group billing --topic payments --reset-offsets --to-earliest --execute
          lab consume billing --members 2 --group billing --topic payments --commit after --config isolation.level=read_committed
          lab wait 10s

    - id: two-groups
      setup: |
        lab consume billing-1 --group billing --topic payments --commit after --config isolation.level=read_committed
        lab consume billing-2 --group Billing --topic payments --commit after --config isolation.level=read_committed
        lab wait 7s
        lab produce shop --topic payments --rate 2 --key-count 20
        lab wait 2s
        lab drop 1 shop --api produce --only replies --skip 0..2; lab wait 3s
        lab drop 1 shop --api produce --only replies --skip 0..2; lab wait 3s
        lab drop 1 shop --api produce --only replies --skip 0..2; lab wait 3s
        lab produce renewals --topic payments --count 5 --key-count 5 --txn --abort; lab wait 3s
        lab produce renewals --topic payments --count 5 --txn --resend; lab wait 8s
      symptoms: [ledger.repeated == 0, group.Billing.processed >= 40, group.billing.processed >= 40]
      solution: |
        lab stop billing-2
        lab wait 2s
        lab consume billing-2 --group billing --topic payments --commit after --config isolation.level=read_committed
      wrong:
        - lab stop billing-1; lab stop billing-2
        - kafka-consumer-groups.sh --delete --group Billing
