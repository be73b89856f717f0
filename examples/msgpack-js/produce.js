// Writes each line of standard input to partition 0 of a topic.
//
//   echo hello | node msgpack-js/produce.js localhost:9092 greetings
import { createInterface } from "node:readline";
import { Partition } from "./glasslog.js";

const [bootstrap = "localhost:9092", topic = "greetings"] = process.argv.slice(2);
const partition = new Partition(bootstrap.split(","), topic, 0);

for await (const value of createInterface({ input: process.stdin })) {
  const { base_offset } = await partition.ask("produce", { records: [{ value }] });
  console.log(`stored at offset ${base_offset}`);
}
partition.close();
