// Works kafkajs for the scenario. The type script in ../process_test.go says how it is called.
import { once } from "node:events";
import { json } from "node:stream/consumers";
import kafkajs from "kafkajs";

const job = await json(process.stdin);
const topic = job.Topic.Name;
const kafka = new kafkajs.Kafka({ brokers: job.Topic.Brokers, clientId: job.As.Name || undefined });
console.info = console.warn = console.log = console.error; // Its log must stay off standard output.

/** @param {?string} text */
const fromBase64 = (text) => (text === null ? null : Buffer.from(text, "base64"));
/** @param {?Buffer} data */
const toBase64 = (data) => data?.toString("base64") ?? null;

/** @param {any} record @returns {import("kafkajs").Message} */
function toMessage(record) {
  const headers = {};
  for (const { Key, Value } of record.Headers ?? []) (headers[Key] ??= []).push(fromBase64(Value));
  const { Partition: partition, Timestamp: timestamp } = record;
  return { partition, timestamp, key: fromBase64(record.Key), value: fromBase64(record.Value), headers };
}

/** @param {import("kafkajs").EachMessagePayload} payload */
async function print({ partition, message }) {
  const record = {
    Partition: partition,
    Offset: Number(message.offset),
    Timestamp: Number(message.timestamp),
    Key: toBase64(message.key),
    Value: toBase64(message.value),
    Headers: Object.entries(message.headers).flatMap(([Key, values]) =>
      [values].flat().map((value) => ({ Key, Value: toBase64(value) })),
    ),
  };
  process.stdout.write(JSON.stringify(record) + "\n");
}

/** @template {{connect(): Promise<void>, disconnect(): Promise<void>}} C @param {C} client @param {(client: C) => Promise<unknown>} use */
async function using(client, use) {
  await client.connect();
  await use(client);
  await client.disconnect();
}

const calls = {
  createTopic: () =>
    using(kafka.admin(), (admin) =>
      admin.createTopics({ topics: [{ topic, numPartitions: job.Topic.Partitions, replicationFactor: job.Topic.Replicas }] }),
    ),

  produce: () =>
    using(kafka.producer(), (producer) => {
      const compression = { none: kafkajs.CompressionTypes.None, gzip: kafkajs.CompressionTypes.GZIP }[job.Codec];
      return producer.send({ topic, compression, messages: job.Records.map(toMessage) });
    }),

  transact: () =>
    using(kafka.producer({ transactionalId: topic, idempotent: true, maxInFlightRequests: 1 }), async (producer) => {
      const begin = async (records, partition, offset) => {
        const transaction = await producer.transaction();
        await transaction.send({ topic, messages: records.map(toMessage) });
        await transaction.sendOffsets({ consumerGroupId: topic, topics: [{ topic, partitions: [{ partition, offset }] }] });
        return transaction;
      };
      await (await begin(job.Aborted, 0, job.AbortedOffset)).abort();
      await (await begin(job.Committed, 1, job.CommittedOffset)).commit();
    }),

  // It reads committed records whether asked to or not, as that is its default.
  consume: () =>
    using(kafka.consumer({ groupId: topic }), async (consumer) => {
      const stopped = once(process, "SIGTERM");
      consumer.on(consumer.events.CRASH, ({ payload }) => payload.restart || process.exit(1));
      await consumer.subscribe({ topic, fromBeginning: true });
      await consumer.run({ eachMessage: print });
      await stopped;
    }),
};

await calls[process.argv[2]]();
