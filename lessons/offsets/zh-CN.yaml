chapter: 日志与 key
title: offset 到底标识了什么？
summary: 建一个 topic，写两条消息，看看它们存到了哪里，读过之后又会怎样。

steps:
  predict:
    title: 先猜一猜
    body: |
      Kafka 用来存消息，一条消息也叫一条 **record**。**topic** 是一类消息的名字，比如“所有新订单”。每条存下来的消息都有一个编号，叫 **offset**。

      接下来你会往同一个 topic 写两条消息，再把它读两遍。

      这两条消息的 offset 可能都是 0 吗？读过之后，消息还在吗？
    choices:
      unique-removed: offset 一定不同；读完就没了。
      unique-kept: offset 一定不同；读完还在。
      shared-removed: offset 可以都是 0；读完就没了。
      shared-kept: offset 可以都是 0；读完还在。

  create:
    title: 创建两个 topic
    body: |
      **broker** 就是一台 Kafka 服务器。这个集群有三台，还没有任何 topic。

      一个 topic 分成若干个**分区**（partition）。每个分区可以在多台 broker 上各存一份，每一份叫一个**副本**（replica），份数就是**副本数**（replication factor）。

      每个按钮执行的都是真实的 Kafka 命令。`--bootstrap-server` 填任意一台 broker 即可，其余 broker 的地址由它告知。留意终端的输出。
    actions:
      small: 创建 order-event
      large: 创建 orders.created.v1
      describe: 查看它的分区
      configs: 查看它的覆盖配置
    goals:
      small-topic: 创建 `order-event`：6 个分区，3 副本
      large-topic: 创建 `orders.created.v1`：12 个分区，3 副本
    hints:
      - 按顺序点按钮，留意终端的输出。关于名字里 `.` 和 `_` 的警告可以忽略。

  explain-create:
    title: topic 可以有自己的配置
    body: |
      第二条命令用 `--config` 设了三项配置。它们会**覆盖** broker 的默认值，只对这个 topic 生效。

      `kafka-configs.sh --describe` 看起来像是列出 topic 的配置，其实只列覆盖项，所以拿它查 `order-event`，一项也不会有。加上 `--all`，才能看到实际生效的全部配置。

      这个实验环境有两项默认值和 Kafka 不同：副本数是 3，`min.insync.replicas`（[后面的课](/lessons/slow-follower/)会讲）是 2。在 Kafka 里，两者默认都是 1。

  write:
    title: 写两条消息
    body: |
      **producer** 是写消息的程序。每条消息有一个 **value**，还可以带一个 **key**。在 `order-1001|created` 里，竖线前面的就是 key。

      producer 对 key 做哈希来选分区。看看这两条消息各落在哪里。

      然后用后两个按钮，到 broker 1 的磁盘上把其中一条找出来。
    actions:
      first: 写入 order-1001
      second: 写入 key1
      list: 打开分区目录
      dump: 查看文件内容
    goals:
      first-stored: 写入一条 key 为 `order-1001` 的消息
      second-stored: 写入一条 key 为 `key1` 的消息
    hints:
      - 写入成功时 producer 没有任何输出。到分区 6 和分区 8 里找找。

  explain-files:
    title: 一个分区就是一个目录
    body: |
      两个 key 分别哈希到了分区 6 和分区 8，其余十个分区还是空的。

      在 broker 的磁盘上，每个副本是一个目录，比如 `orders.created.v1-6`。并没有哪个文件对应整个 topic。

      消息存在目录下的**日志段**（segment）文件里，新消息追加在最新那个文件的末尾。文件名是它的起始 offset，补足 20 位：`00000000000000000000.log`。

  read:
    title: 读两遍
    body: |
      **consumer** 是读消息的程序。broker 不会主动推送，而是 consumer 不断地来要“从某个 offset 起的消息”，这叫**拉取**（poll）。

      `--from-beginning` 表示从每个分区最早的消息读起。在这里，10 秒内没有新消息，consumer 就会退出。

      留意每行输出里的 `Partition` 和 `Offset`。
    actions:
      once: 从头读一遍
      again: 再读一遍
    goals:
      read-once: 读出 `orders.created.v1` 的全部消息
      read-twice: 再完整地读一遍
    hints:
      - 先把两条消息都写进去，再读两遍。

  explain:
    title: offset 是分区内的位置
    outcome: 分区 6 和分区 8 各有一个 offset 0。第一遍读到 {{console.last_read@read-once}} 条，第二遍读到 {{console.last_read@read-twice}} 条。
    body: |
      每个分区都是一份**日志**（log）：只能在末尾追加的列表。各分区自己从 0 开始编号，topic 层面没有统一的编号。

      所以，定位一条消息需要三样东西：**topic、分区和 offset**。光说“offset 0”，确定不了任何一条消息。

      读取不会改动日志，这个 topic 里仍然有 {{topic.orders.created.v1.records@read-twice}} 条消息。consumer 只是把自己的读取位置往后移。

      消息过期才会被删除，与读没读过无关。这个 topic 的 `retention.ms` 设的是七天。

  refuse:
    title: 试着搞点破坏
    body: |
      如果有人又创建一次 `orders.created.v1`，还只给 3 个分区，会怎样？只有三台 broker，却要四个副本呢？

      两个都试试，看看报什么错。topic 不能重名；同一个分区也不会在一台 broker 上放两个副本，否则一坏就是两份。

      被拒绝的命令不会改动任何东西。如果加了 `--if-not-exists`，重名时会直接跳过，即使配置不一样也不报错。
    actions:
      duplicate: 创建同名 topic
      four-copies: 要求四个副本
    goals:
      refused: 两条命令都被拒绝，而 12 个分区和已写入的消息都还在

  compare:
    title: 去掉一个参数
    body: |
      现在换一个新集群，把同样的命令再跑一遍。只改一处：consumer 不带 `--from-beginning`。

      它们能读到几条？
    original: 带 --from-beginning
    changed: 不带
    rows:
      stored: 已存消息数
      reads: consumer 运行次数
      printed: 累计读到的消息数
    outcome: topic 里有 {{topic.orders.created.v1.records}} 条消息，consumer 却读到了 {{console.read}} 条。新的 consumer 默认从每个分区的**末尾**开始，只等新消息，也就是 `auto.offset.reset=latest`。`--from-beginning` 的作用就是把它改成 `earliest`。

  challenge:
    title: 写到指定的位置
    body: |
      这是一个新集群，`orders.created.v1` 里已经有你刚才写的那两条消息。

      修改脚本，让分区 8 的**最后一条**消息正好是 **offset 3**，其他分区一条也不能多。然后把整个 topic 的消息都读出来。
    goals:
      address: 分区 8 的最后一条是 offset 3
      nothing-else: 原有的两条还在，新增的不多不少
      read-all: 最后一个 consumer 读出了全部消息
    missed:
      address: 分区 8 的最后一条消息不在 offset 3。
      nothing-else: 结束时，topic 里并不是原有的两条加上分区 8 恰好需要的那几条。算上原有的两条，一共写入了 {{ledger.acked}} 条。
      read-all: 最后一个 consumer 读出了 {{console.last_read}} 条，而一共写入了 {{ledger.acked}} 条。
    hints:
      - 只要分区数不变，同一个 key 总是落到同一个分区。刚才哪个 key 落到了分区 8？
      - offset 0 已经有了，还要写几条才到 offset 3？在 `printf` 里，每条消息以 `\n` 结尾。
      - 用 `key1` 作 key 写三条，再给 consumer 加上 `--from-beginning`。
    outcome: topic 里有 {{topic.orders.created.v1.records}} 条消息，你读到了 {{console.last_read}} 条。key 决定分区，到达的先后决定 offset。

production: |
  建 topic 时要明确写出分区数和副本数，Kafka 的默认值都是 1。

  ```
  kafka-topics.sh --bootstrap-server HOST:9092 --create \
    --topic orders --partitions 12 --replication-factor 3
  ```

  topic 的配置可以用 `kafka-configs.sh --alter` 修改，不需要重启。

  冒烟测试如果只用 `--max-messages 1` 读一条，说明不了什么：读到的可能是任意一条旧消息。应当把 key、分区和 offset 都打印出来核对。

  Java 客户端需要配置 `bootstrap.servers`，以及 key 和 value 的序列化器、反序列化器。打日志时，记下消息的完整位置：

  ```java
  var at = producer.send(new ProducerRecord<>("orders", key, value)).get();
  log.info("{}-{} offset {}", at.topic(), at.partition(), at.offset());
  producer.close();

  // 设置 auto.offset.reset=earliest，新的消费组才能读到已有的消息。
  consumer.subscribe(List.of("orders"));
  while (running)
    for (var record : consumer.poll(Duration.ofMillis(100))) handle(record);
  ```
