# A whole lab script for each of Kafka's commands and the main verbs. The test runs them all.
kafka-topics: |
  kafka-topics.sh --create --topic orders --partitions 3 --replication-factor 3
  kafka-topics.sh --describe --topic orders
kafka-configs: |
  kafka-topics.sh --create --topic orders
  kafka-configs.sh --alter --topic orders --add-config retention.ms=3600000
  kafka-configs.sh --describe --topic orders
kafka-console-producer: |
  kafka-topics.sh --create --topic orders
  printf 'ann:paid\nbob:paid\n' | kafka-console-producer.sh --topic orders --property parse.key=true --property key.separator=:
  kafka-get-offsets.sh --topic orders
kafka-console-consumer: |
  lab produce shop --topic orders --keys ann,bob --count 4
  kafka-console-consumer.sh --topic orders --from-beginning --max-messages 4 --property print.key=true --property print.offset=true
kafka-consumer-groups: |
  lab produce shop --topic orders --count 10
  kafka-console-consumer.sh --topic orders --group billing --from-beginning --max-messages 4
  kafka-consumer-groups.sh --describe --group billing
  kafka-consumer-groups.sh --reset-offsets --group billing --topic orders --to-earliest --execute
kafka-reassign-partitions: |
  kafka-topics.sh --create --topic orders --replica-assignment 1:2
  echo '{"version":1,"partitions":[{"topic":"orders","partition":0,"replicas":[2,3]}]}' > plan.json
  kafka-reassign-partitions.sh --execute --reassignment-json-file plan.json
  lab wait 2s
  kafka-reassign-partitions.sh --verify --reassignment-json-file plan.json
kafka-leader-election: |
  kafka-topics.sh --create --topic orders --replica-assignment 1:2:3
  lab stop 1; lab wait 5s; lab start 1; lab wait 10s
  kafka-leader-election.sh --election-type preferred --topic orders --partition 0
kafka-get-offsets: |
  kafka-topics.sh --create --topic orders --partitions 3
  lab produce shop --topic orders --key-count 20 --count 20; lab wait 1s
  kafka-get-offsets.sh --topic orders --time latest
kafka-delete-records: |
  lab produce shop --topic orders --count 10; lab wait 1s
  echo '{"version":1,"partitions":[{"topic":"orders","partition":0,"offset":5}]}' > cut.json
  kafka-delete-records.sh --offset-json-file cut.json
kafka-log-dirs: |
  lab produce shop --topic orders --count 10; lab wait 1s
  kafka-log-dirs.sh --describe --topic-list orders --broker-list 1
kafka-metadata-quorum: |
  lab cluster --controllers 3
  kafka-metadata-quorum.sh describe --status
kafka-dump-log: |
  lab produce shop --topic orders --key ann --count 3; lab wait 1s
  kafka-dump-log.sh --print-data-log --files /var/lib/kafka/1/orders-0/00000000000000000000.log
lab-produce: |
  kafka-topics.sh --create --topic orders --partitions 3
  lab produce shop --topic orders --rate 10 --key-count 6 --config acks=all
  lab wait 2s
lab-consume: |
  kafka-topics.sh --create --topic orders --partitions 3
  lab produce shop --topic orders --rate 10 --key-count 6
  lab consume biller --topic orders --group billing --members 2 --work 50ms --config auto.offset.reset=earliest
  lab wait 15s
lab-hold: |
  kafka-topics.sh --create --topic orders --replica-assignment 1:2:3
  lab hold 1 2; lab hold 1 3
  lab produce shop --topic orders --count 5 --config acks=1
  lab until ledger.acked == 5
  lab expect partition.orders-0.hw == 0
