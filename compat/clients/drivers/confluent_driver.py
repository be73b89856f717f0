"""Works confluent-kafka for the scenario."""

from confluent_kafka import Consumer, KafkaException, Producer, TopicPartition
from confluent_kafka.admin import AdminClient, NewTopic

from job import brokers, fields, job, report, run, stop_on_signal, stopped, topic

connect = {"bootstrap.servers": brokers}


def create_topic():
    admin = AdminClient(connect)
    admin.create_topics([NewTopic(topic, job["Topic"]["Partitions"], job["Topic"]["Replicas"])])[topic].result()


def send(producer, records):
    def check(error, _):
        if error:
            raise KafkaException(error)

    for record in records:
        producer.produce(topic, timestamp=record["Timestamp"], on_delivery=check, **fields(record))
    producer.flush()


def produce():
    send(Producer(connect | {"compression.type": job["Codec"]}), job["Records"])


def transact():
    producer = Producer(connect | {"transactional.id": topic})
    consumer = Consumer(connect | {"group.id": topic})

    def begin(records, partition, offset):
        producer.begin_transaction()
        send(producer, records)
        offsets = [TopicPartition(topic, partition, offset)]
        producer.send_offsets_to_transaction(offsets, consumer.consumer_group_metadata())

    producer.init_transactions()
    begin(job["Aborted"], 0, job["AbortedOffset"])
    producer.abort_transaction()
    begin(job["Committed"], 1, job["CommittedOffset"])
    producer.commit_transaction()
    consumer.close()


def consume():
    """It reads committed records whether asked to or not, as that is librdkafka's default."""
    stop_on_signal()
    settings = {"group.id": topic, "client.id": job["As"]["Name"], "auto.offset.reset": "earliest"}
    if job["As"]["Assignor"] == "cooperative-sticky":  # the other is its default
        settings["partition.assignment.strategy"] = "cooperative-sticky"
    consumer = Consumer(connect | settings)
    consumer.subscribe([topic])
    while not stopped.is_set():
        if (m := consumer.poll(0.2)) is None:
            continue
        if m.error():
            raise KafkaException(m.error())
        report(m.partition(), m.offset(), m.timestamp()[1], m.key(), m.value(), m.headers())
    consumer.close()


run(createTopic=create_topic, produce=produce, transact=transact, consume=consume)
