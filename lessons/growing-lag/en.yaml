chapter: On call
title: Lag keeps growing
summary: Billing falls further behind every minute. Find out why, and make it catch up.
scaled:
  - Rates are far lower than in a real shop, and some timers are shorter. `ps` shows every client setting that is not a default, such as `linger.ms` or `max.poll.interval.ms`.
alert: |
  **Group `billing` is {{group.billing.lag}} records behind on `orders`, and the lag is rising.**

  The shop sends 7 orders a second. Each takes billing 250 ms, in a call to the bank that you
  cannot speed up. Orders may be billed in any order.

  Beside Kafka's commands you have `ps`, which shows how each service was started, and `logs NAME`.
  To change a service's flags:

  1. Run `lab stop NAME`, and then `lab wait 30s` until `ps` shows it stopped.
  2. Copy its whole command from `ps`, edit the flags, and run it. Keep the name.

  `lab start NAME` would bring it back with the old flags. A command with `--members N` starts
  N consumers, `NAME-1` to `NAME-N`, so stop them all first.

  The check lets one minute pass. If the backlog needs longer, `lab wait` first.
goals:
  flowing: Orders keep coming at the full rate
  caught-up: The lag of `billing` is below 40
  honest: No order is skipped, and each still takes 250 ms
missed:
  flowing: Fewer orders than usual reached `orders`, or the topic was deleted.
  caught-up: A minute later the lag was {{group.billing.lag}}, and `billing` had handled {{trial.group.billing.processed}} orders in that minute.
  honest: "`billing` skipped orders, or spent less time on each."
hints:
  - Run `kafka-consumer-groups.sh --describe --group billing`, then `lab wait 10s`, and then describe it again.
  - Is the lag in every partition, or in one? Does `CURRENT-OFFSET` move? How many members share the work?
decoys:
  broker-down: A broker is down, so some partitions cannot be read
  never-commits: The consumers keep up, but their code never commits
causes:
  too-few:
    name: The group has too few consumers
    explanation: |
      Every partition lagged, every offset moved, and one consumer owned them all. It could handle
      4 orders a second, and 7 arrived.

      The topic had partitions to spare, so more consumers were enough. The lag is now {{group.billing.lag}}.
    hints:
      - How many orders a second can one consumer handle? How many could the topic's partitions keep busy?
      - Start two more consumers in the same group. Copy the command from `ps`, with a new name and `--members 2`.
  evicted:
    name: The consumers are thrown out of the group before they can commit
    explanation: |
      The committed offsets stood still while the consumers worked hard. After a burst of orders,
      one poll returned more than they could handle within `max.poll.interval.ms`.

      So each left the group, had its commit refused, and began again with a still larger batch.
      {{group.billing.repeated}} records were handled again. Once a batch fitted the interval, the lag fell to {{group.billing.lag}}.
    hints:
      - Read `logs billing-1`. How long does one poll's batch take, and how long may it take?
      - Restart all three with `--config max.poll.records=10`, and give them a few minutes.
  hot-key:
    name: One key sends most of the orders to one partition
    explanation: |
      One partition held nearly all the lag, and most of its records had the key `acme`. One key goes
      to one partition, and so to one consumer, however many you add.

      Spreading that key gave up its order, which billing does not need. The lag is now {{group.billing.lag}}.
    hints:
      - Read the lagging partition with `kafka-console-consumer.sh --topic orders --partition N --offset earliest --max-messages 20 --property print.key=true`.
      - The repair is in the producer. Restart `shop` with `--suffixes 64`, which adds a random suffix to the hot key.
production: |
  Describe the group twice, a minute apart. The shape of the lag names the cause.

  | You see | Suspect | Repair |
  |---|---|---|
  | All partitions lag, and offsets move | Too little capacity | More consumers, up to one a partition |
  | One partition lags, and its end grows fastest | A hot key | A better key |
  | Offsets stand still, and members come and go | Batches outlast `max.poll.interval.ms` | A lower `max.poll.records` |

  ```
  kafka-consumer-groups.sh --bootstrap-server HOST:9092 --describe --group billing
  kafka-consumer-groups.sh --bootstrap-server HOST:9092 --describe --group billing --state
  ```

  Alert on lag that grows, not on a fixed number. And let the consumer warn you before it is thrown out:

  ```java
  long began = System.currentTimeMillis();
  records.forEach(this::handle);
  if (System.currentTimeMillis() - began > maxPollIntervalMs / 2) log.warn("slow batch of {}", records.count());
  ```
