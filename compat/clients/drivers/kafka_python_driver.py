"""Works kafka-python for the scenario."""

from kafka import KafkaAdminClient, KafkaConsumer, KafkaProducer, TopicPartition
from kafka.admin import NewTopic
from kafka.structs import OffsetAndMetadata

from job import brokers, fields, job, report, run, stop_on_signal, stopped, topic

connect = {"bootstrap_servers": brokers.split(",")}


def create_topic():
    admin = KafkaAdminClient(**connect)
    admin.create_topics([NewTopic(topic, job["Topic"]["Partitions"], job["Topic"]["Replicas"])])
    admin.close()


def send(producer, records):
    for future in [producer.send(topic, timestamp_ms=r["Timestamp"], **fields(r)) for r in records]:
        future.get()


def produce():
    producer = KafkaProducer(compression_type=None if job["Codec"] == "none" else job["Codec"], **connect)
    send(producer, job["Records"])
    producer.close()


def transact():
    producer = KafkaProducer(transactional_id=topic, **connect)

    def begin(records, partition, offset):
        producer.begin_transaction()
        send(producer, records)
        producer.send_offsets_to_transaction({TopicPartition(topic, partition): OffsetAndMetadata(offset, "", -1)}, topic)

    producer.init_transactions()
    begin(job["Aborted"], 0, job["AbortedOffset"])
    producer.abort_transaction()
    begin(job["Committed"], 1, job["CommittedOffset"])
    producer.commit_transaction()
    producer.close()


def consume():
    stop_on_signal()
    isolation = {"isolation_level": "read_committed"} if job["As"]["ReadCommitted"] else {}
    consumer = KafkaConsumer(
        topic, group_id=topic, client_id=job["As"]["Name"], auto_offset_reset="earliest", **isolation, **connect
    )
    while not stopped.is_set():
        for messages in consumer.poll(timeout_ms=200).values():
            for m in messages:
                report(m.partition, m.offset, m.timestamp, m.key, m.value, m.headers)
    consumer.close()


run(createTopic=create_topic, produce=produce, transact=transact, consume=consume)
