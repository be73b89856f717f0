// Writes a greeting with kafkajs, and prints those that its group has not read yet.
// Nothing here is particular to glasslog.
//
//   node kafkajs/main.js localhost:9092
import { Kafka, logLevel, Partitioners } from "kafkajs";

const kafka = new Kafka({ brokers: process.argv.slice(2), logLevel: logLevel.ERROR });

const producer = kafka.producer({ createPartitioner: Partitioners.DefaultPartitioner });
await producer.connect();
const [greeting] = await producer.send({ topic: "greetings", messages: [{ value: "hello from kafkajs" }] });
await producer.disconnect();

const consumer = kafka.consumer({ groupId: "kafkajs" });
await consumer.connect();
await consumer.subscribe({ topic: "greetings", fromBeginning: true });

// Read up to that greeting. kafkajs commits what it has handled, so the next run starts after it.
await new Promise((done) =>
  consumer.run({
    eachMessage: async ({ partition, message }) => {
      console.log(`${message.offset}: ${message.value}`);
      if (partition === greeting.partition && message.offset === greeting.baseOffset) done();
    },
  }),
);
await consumer.disconnect();
