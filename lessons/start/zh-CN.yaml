chapter: 从这里开始
title: 两分钟认识 Kafka
summary: 从没接触过 broker？先用它传几个订单，再把它弄坏。

steps:
  write:
    title: 先记下来
    body: |
      商店每来一个订单，都要通知其他几个程序。挨个调用当然可以，但其中任何一个都可能很慢，或者干脆挂了。

      于是商店把订单交给 **broker**，一种专门存放消息的服务器。在 Kafka 里，一条消息也叫一条 **record**，发消息的一方叫 **producer**。

      这个页面里正运行着三台 broker。它们各存一份名叫 `orders` 的列表，新消息都追加在末尾。这样的列表叫 **topic**。

      点按钮就是在终端里输入命令。`kafka-….sh` 是 Kafka 自带的；`lab` 开头的只有这里才有，用来运行客户端、制造故障、推进时间。
    actions:
      send: 发送 3 个订单
    goals:
      stored: 存入 3 个订单

  read:
    title: 再读出来
    body: |
      每个方格是一个订单。格子里的数字是商店的订单号，从 1 开始；上方的数字是它在列表里的位置，从 0 开始，叫 **offset**。

      读消息的程序叫 **consumer**。这里的 `mailer` 就是一个，它为每个订单发一封邮件。

      启动它，看它的标记怎样沿着列表往前走。

      它把读到的位置记在**消费组** `mail` 名下。mailer 运行时，这个组也显示“无成员”：命令里直接指定了它读哪里，所以它不用加入消费组。其他标签暂时不用管。
    actions:
      start: 启动 mailer
    goals:
      read: 等 mailer 处理完 3 个订单

  predict:
    title: 猜一猜
    body: |
      mailer 停了一阵子，这期间又来了三个订单。它们会怎样？
    choices:
      error: 没人接收，商店会收到报错。
      missed: 商店不受影响，但这几封邮件永远发不出去了。
      waits: 商店不受影响，mailer 回来后会补上。

  away:
    title: 试一下
    body: |
      停掉 mailer，看着列表越过它的标记继续变长。然后再把它启动起来。

      那一排计数是**消息统计**：商店发送了多少，broker 确认了多少，mailer 处理了多少。
    actions:
      stop: 停掉 mailer，再发 3 个订单
      start: 重新启动 mailer
    goals:
      waiting: 在 mailer 停止期间，再存入 3 个订单
      caught-up: 让 mailer 恢复工作

  explain:
    title: 谁也不用等谁
    outcome: 商店发了 {{ledger.acked@caught-up}} 个订单，mailer 处理了 {{group.mail.processed@caught-up}} 个。
    body: |
      订单一直在 topic 里等着。mailer 记下了自己读到哪里，回来后接着往下读。

      这就是 broker 的用处：写的一方和读的一方，不必同时在线，也不必一样快。

  crash:
    title: 把 broker 弄坏
    body: |
      这样一来，岂不是全指望一台服务器了？所以才要存三份。

      其中一台 broker 是 **leader**，负责接收写入，另外两台从它那里复制。杀掉 leader，留意 Leader 标记的去向。集群要过几秒才会发现，它的每个决定都写在“**原因**”列表里。
    actions:
      kill: 杀掉 broker 1
      send: 再发 3 个订单
    goals:
      replaced: 等另一台 broker 成为 leader
      carried-on: 再把 3 个订单送到 mailer

  next:
    title: 这就是 Kafka
    body: |
      broker {{partition.orders-0.leader@carried-on}} 接了班。{{ledger.acked@carried-on}} 个订单，丢了 {{ledger.lost@carried-on}} 个。

      但并不是每次都这么顺利。Kafka 也可能丢消息、重复投递，或者把顺序弄乱。在这门课里，这些故障你都会亲手制造一遍，再亲手防住。

      这里没有预先录好的动画，你也可以自己输入命令。网络延迟之类的随机因素都由一个数决定，叫**种子**（seed）。种子和命令相同，运行结果就完全相同。

      下一课：[offset 到底标识了什么？](/lessons/offsets/)

production: |
  刚才这些事，用 Kafka 自带的工具就能做。第一条命令发送一条消息，第二条把 topic 的内容打印出来。它们在本页的终端里也能用。

  ```
  echo hello | kafka-console-producer.sh --bootstrap-server HOST:9092 --topic orders
  kafka-console-consumer.sh --bootstrap-server HOST:9092 --topic orders --from-beginning
  ```

  程序里则使用客户端库。以 Java 为例：

  ```java
  producer.send(new ProducerRecord<>("orders", order));          // 商店
  for (var record : consumer.poll(timeout)) email(record.value()); // mailer
  ```
