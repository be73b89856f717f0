"""What the Python drivers share. The type script in ../process_test.go says how they are called."""

import base64
import json
import signal
import sys
import threading

job = json.load(sys.stdin)
topic = job["Topic"]["Name"]
brokers = ",".join(job["Topic"]["Brokers"])

stopped = threading.Event()


def stop_on_signal():
    signal.signal(signal.SIGTERM, lambda *_: stopped.set())


def decode(text):
    return None if text is None else base64.b64decode(text)


def encode(data):
    return None if data is None else base64.b64encode(data).decode()


def fields(record):
    """The arguments that both clients' producers call by the same names."""
    return {
        "partition": record["Partition"],
        "key": decode(record["Key"]),
        "value": decode(record["Value"]),
        "headers": [(h["Key"], decode(h["Value"])) for h in record["Headers"] or []],
    }


def report(partition, offset, timestamp, key, value, headers):
    record = {
        "Partition": partition,
        "Offset": offset,
        "Timestamp": timestamp,
        "Key": encode(key),
        "Value": encode(value),
        "Headers": [{"Key": k, "Value": encode(v)} for k, v in headers or []],
    }
    print(json.dumps(record), flush=True)


def run(**calls):
    calls[sys.argv[1]]()
