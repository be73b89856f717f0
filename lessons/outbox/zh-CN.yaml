chapter: 不重复，不乱序
title: Kafka 事务能保护我的数据库吗？
summary: 让服务在写完数据库、还没写 Kafka 时崩溃，再核对两边的数据。
scaled:
  - 这里的数据库是一个模型：写入瞬间完成，任何故障都不会丢。
  - Kafka 保存事务状态的内部 topic 在这里只有 1 个分区，默认是 50 个。

steps:
  predict:
    title: 先猜一猜
    body: |
      服务 `shop` 要接五笔订单。每接一笔，先往数据库里插入一**行**订单数据，再发一个**事件**，也就是一条通知其他服务的消息。`shipping` 读到事件就发货。

      每个事件都是在 Kafka 事务里发的。很多人以为这样就做到了端到端的精确一次。

      处理第 3 笔时，`shop` 刚存完库、还没发消息就崩溃了。重启后它继续接第 4、5 笔。第 3 笔订单会留下什么？
    choices:
      neither: 什么都不留。事务会把数据库也回滚。
      both: 数据库和 Kafka 里都有。重启后事务会接着做完。
      row: 数据库里有，Kafka 里没有。事务管不到数据库。

  crash:
    title: 在两步之间崩溃
    body: |
      启动 `shop`，等它崩溃。

      页面上只画了 Kafka 这一侧。数据库是 `lab service` 模拟出来的：它记着存了多少行，进程崩溃也不会丢。下一步就能看到这个行数。
    actions:
      start: 启动 shop，在第 3 笔崩溃
    goals:
      crashed: 让服务刚存完一行就崩溃

  restart:
    title: 重启
    body: |
      下表第一行就代表数据库，两个数字都会随运行更新。

      | 位置 | 订单数 |
      |---|---|
      | 数据库里的行 | {{database.shop.rows}} |
      | Kafka 里的事件 | {{client.shop.stored}} |

      重启 `shop`。`orders-0` 里每个事件末尾的数字是订单编号，找一找 3 号。
    actions:
      restart: 重启 shop
    goals:
      restarted: 让它接完剩下的订单

  explain:
    title: 两个系统，两次提交
    outcome: 数据库里有 {{database.shop.rows@restarted}} 行，Kafka 里只有 {{client.shop.stored@restarted}} 个事件。
    body: |
      Kafka 事务只管 Kafka 自己的消息和 offset，别的一概不管。那一行早已在另一个系统里提交了。

      第 3 笔订单永远不会发货，而且没有任何报错。“消息统计”里的丢失数是 {{ledger.lost@restarted}}，因为 Kafka 压根没见过它。

      先后写两个系统，叫**双写**（dual write）。调换顺序也没用：那样崩溃后留下的，就是一个没有对应订单的事件。

  undo:
    title: 失败了就删掉那行数据？
    body: |
      常见的补救办法是**补偿**：捕获到失败，就把那一行删掉。

      用两个小服务试一试，它们各存一笔退款。第一个的 Kafka 事务被中止；第二个中途崩溃，随后重启。
    actions:
      abort: 事务中止后补偿
      crash: 崩溃后重启
    goals:
      undone: 事务中止后，那一行被删掉
      not-undone: 看看崩溃后留下了什么

  explain-undo:
    title: 进程都没了，catch 不会执行
    body: |
      | 故障 | 行数 | 事件数 |
      |---|---|---|
      | 事务中止 | {{database.aborts.rows@undone}} | {{client.aborts.stored@undone}} |
      | 崩溃 | {{database.crashes.rows@not-undone}} | {{client.crashes.stored@not-undone}} |

      进程还活着，补偿才有用。一旦崩溃，“还有件事没做完”这个信息就跟着进程一起消失了。

      所以这个信息必须存下来，而且要和那一行在同一次提交里。

  compare:
    title: 同样的崩溃，改用 outbox
    body: |
      **outbox**（本地消息表）是一张存放待发事件的表。服务在同一个**数据库**事务里写入业务行和事件，自己完全不碰 Kafka。

      另有一个**中继**（relay）进程把 outbox 里的事件发出去，等 Kafka 确认后再删除。中继常用 **CDC**（变更数据捕获）实现，也就是订阅数据库自己的日志，比如 binlog。
    original: 双写
    changed: outbox 加中继
    rows:
      rows: 数据库中的订单
      events: 有事件的订单
      shipped: 已发货的订单
    outcome: "{{database.shop.rows}} 行，{{client.shop.stored}} 个事件。`shop` 还是在同一个地方崩溃，但第 3 笔订单的事件已经在 outbox 里了。"

  relay:
    title: 中继也会崩溃
    body: |
      中继同样分两步：先发送，再删除。让它在两步之间崩溃。

      这次 `store` 用 outbox 存下五笔销售，中继 `cdc` 发出三笔后挂掉。consumer `points` 每读到一个事件，就给顾客加一次积分。
    actions:
      start: 启动一个会崩溃的中继
      restart: 重启中继
    goals:
      relay-crashed: 让中继在发送之后、删除之前崩溃
      drained: 清空 outbox

  compare-dedupe:
    title: 重复是可以补救的
    body: |
      {{database.store.rows@drained}} 笔销售变成了 {{partition.sales-0.end@drained}} 个事件，每个都加了积分。outbox 保证的是**至少一次**（at least once）：不会少，但可能多。

      少了的事件无从察觉，多出来的却认得出：它们的**业务主键**（比如订单号）相同。加上 `--dedupe`，实验里的 consumer 会把主键和处理结果存在一起，遇到见过的主键就忽略。
    original: 来一个处理一个
    changed: 按主键去重
    rows:
      rows: 数据库中的销售
      events: Kafka 中的事件
      applied: 加积分的次数
    outcome: Kafka 里仍有 {{partition.sales-0.end}} 个事件，但积分只加了 {{client.points.applied}} 次。至少一次投递加上按业务主键去重，每笔销售就恰好生效一次。

  challenge:
    title: 评审这条链路
    body: |
      `shop` 已经用上了 outbox，一共会存 30 笔订单。其余部分是同事配的，他说：“有 outbox，又有 `read_committed`，不可能出问题。”

      接下来会出两件事：先是 leader 在 follower 落后时宕机；之后中继在等待响应时被杀掉，随即重启。

      请改正中继和 consumer，让每笔订单恰好发货一次，名称不要改。outbox 里已有十笔订单等着发送。
    goals:
      at-risk: leader 宕机时，有事件还没复制给 follower
      relay-killed: 中继 `cdc` 在运行中被杀掉
      published: 每一行在 Kafka 里都有对应的事件
      shipped: 每笔订单都发了货，且没有发两次
    missed:
      published: "数据库里有 {{database.shop.rows}} 行，其中 {{client.shop.stored}} 行在 Kafka 里有事件；outbox 里还剩 {{database.shop.outbox}} 条。"
      shipped: "`shipping` 没能让 {{database.shop.rows}} 笔订单各发货一次。consumer 收到了 {{ledger.processed}} 笔，另有 {{ledger.repeated}} 次重复投递。"
    hints:
      - 这里有两个问题，第一个掩盖了第二个。先解决“消息统计”里的丢失，再跑一遍，看看还剩什么。
      - 中继一收到确认就把事件从 outbox 删掉，可这个确认靠得住吗？另外，中继重启后会重发，Kafka 认得出这种重复吗？
      - 中继改用 `acks=all`，`shipping` 加上 `--dedupe`。
    outcome: "{{database.shop.rows}} 笔订单，{{partition.orders-0.end}} 个事件，发货 {{client.shipping.applied}} 次。outbox 凭确认来清空，确认不可靠，它就不可靠。而中继重复发出的都是普通消息，`read_committed` 并不会拦。"

production: |
  在同一个数据库事务里写入业务数据和事件：

  ```sql
  BEGIN;
  INSERT INTO orders (id, total) VALUES ('order-1001', 42);
  INSERT INTO outbox (event_id, topic, record_key, payload)
    VALUES ('order-1001-created', 'orders', 'order-1001', '{"total":42}');
  COMMIT;
  ```

  用 Debezium 之类的 CDC 工具，或者一个简单的轮询任务，把 outbox 发出去。它的 producer 要配置 `acks=all` 和 `enable.idempotence=true`，并对最老一条记录的滞留时间设置告警。

  ```java
  for (var entry : outbox.oldest(100)) {
    producer.send(entry.toRecord()).get(); // 没得到确认就会抛异常
    outbox.remove(entry);
  }
  ```

  每个 consumer 都把事件 id 插入一张带唯一索引的表，并且和业务操作放在同一个事务里。id 已存在，就跳过业务操作。

  调用支付渠道之类的外部接口时，把这个 id 作为幂等键传过去。
