// What a producer and a consumer both need of docs/protocol.md: frames, errors and finding a leader.
import { connect } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { decode, encode } from "@msgpack/msgpack";

// The retriable codes that metadata, produce, fetch and list_offsets can give.
const RETRIABLE = new Set([3, 5, 6, 7, 19, 20, 56, 78]);
const ATTEMPTS = 100;

class Refusal extends Error {
  /** @param {{error_code: number, error_message?: string}} result */
  constructor(result) {
    super(`error ${result.error_code} ${result.error_message ?? ""}`);
    this.retriable = RETRIABLE.has(result.error_code);
  }
}

/** Returns a response, or one result in it, unless it failed. @param {any} result */
function check(result) {
  if (result.error_code) throw new Refusal(result);
  return result;
}

/** One request at a time to one broker. */
class Connection {
  /** @param {string} address HOST:PORT */
  constructor(address) {
    const [, host, port] = address.match(/^\[?(.*?)\]?:(\d+)$/);
    this.socket = connect(Number(port), host).setNoDelay();
    this.socket.on("error", () => {}); // The next read reports it.
    this.socket.write("GLOG\x01");
    this.chunks = this.socket[Symbol.asyncIterator]();
  }

  /** @param {string} api @param {object} body @returns {Promise<any>} the response's body */
  async ask(api, body) {
    const header = encode({ id: 1, api, body });
    const length = Buffer.alloc(4);
    length.writeUInt32BE(header.length);
    this.socket.write(Buffer.concat([length, header]));

    const chunks = [];
    let size = Infinity;
    for (let received = 0; received < size; ) {
      const { value, done } = await this.chunks.next();
      if (done) throw new Error("the broker closed the connection");
      chunks.push(value);
      received += value.length;
      if (received >= 4) size = 4 + Buffer.concat(chunks, 4).readUInt32BE();
    }
    return check(decode(Buffer.concat(chunks).subarray(4)).body);
  }
}

/** One partition, followed from leader to leader. */
export class Partition {
  /** @param {string[]} bootstrap @param {string} topic @param {number} partition */
  constructor(bootstrap, topic, partition) {
    this.bootstrap = bootstrap;
    this.name = { topic, partition };
  }

  /**
   * Sends the leader a request about this partition. A retried produce can repeat records.
   * @param {string} api @param {object} item the partition's fields @returns {Promise<any>} its result
   */
  async ask(api, item) {
    for (let attempt = 1; ; attempt++) {
      try {
        this.leader ??= await this.#findLeader(this.bootstrap[attempt % this.bootstrap.length]);
        const response = await this.leader.ask(api, { partitions: [{ ...this.name, ...item }] });
        return check(response.partitions[0]);
      } catch (error) {
        this.close();
        if (error.retriable === false || attempt === ATTEMPTS) throw error;
        await sleep(100);
      }
    }
  }

  close() {
    this.leader?.socket.destroy();
    this.leader = undefined;
  }

  /** @param {string} address of any broker */
  async #findLeader(address) {
    const any = new Connection(address);
    try {
      const { brokers, topics } = await any.ask("metadata", { topics: [this.name.topic], auto_create: true });
      const { leader } = check(topics[0]).partitions[this.name.partition];
      const broker = brokers.find(({ id }) => id === leader);
      if (!broker) throw new Error("the partition has no leader");
      return new Connection(broker.address);
    } finally {
      any.socket.destroy();
    }
  }
}
