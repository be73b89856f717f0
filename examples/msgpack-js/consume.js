// Prints partition 0 of a topic from its start, until it has printed COUNT records or for ever.
//
//   node msgpack-js/consume.js localhost:9092 greetings [COUNT]
import { Partition } from "./glasslog.js";

const [bootstrap = "localhost:9092", topic = "greetings", count = Infinity] = process.argv.slice(2);
const partition = new Partition(bootstrap.split(","), topic, 0);
const EARLIEST = -2;

let { offset } = await partition.ask("list_offsets", { timestamp: EARLIEST });
for (let left = Number(count); left > 0; ) {
  const { records, next_offset } = await partition.ask("fetch", { offset });
  for (const record of records.slice(0, left)) {
    console.log(`${record.offset}: ${record.value && Buffer.from(record.value)}`);
  }
  left -= records.length;
  offset = next_offset;
}
partition.close();
